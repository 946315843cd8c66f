/* Finds rows, and says whether this language has them. */
#include "front/builtins/tables.h"

typedef enum Restriction {
    ONLY_OPENGL = 1 << 0,
    ONLY_VULKAN = 1 << 1,
    ONLY_RELAXED_VULKAN = 1 << 2,
    ONLY_COMPATIBILITY = 1 << 3,
    NOT_ES_3 = 1 << 4,
    BEFORE_130 = 1 << 5,
    /* On paper these left the core profile in 1.40. Drivers keep them until 4.20, and shaders rely on that. */
    NOT_CORE_420 = 1 << 6,
    ONLY_DROP_IN = 1 << 7, /* what Vulkan GLSL forbids, but builds that use glslang may rely on */
    DEPRECATED = ONLY_OPENGL | NOT_ES_3 | NOT_CORE_420
} Restriction;

typedef struct GateRow {
    uint16_t restrictions;
    Availability availability;
} GateRow;

#define ES_AND_EXTENSIONS(es, ...)                                                                                     \
    es, {                                                                                                              \
        __VA_ARGS__                                                                                                    \
    }
static const GateRow gates[] = {
#define GATE(id, restrictions, desktop, ...) {restrictions, {desktop, ES_AND_EXTENSIONS(__VA_ARGS__, NO_EXTENSION)}},
#include "front/builtins/gates.def"
#undef GATE
};

unsigned table_find(const Table *table, const char *name) {
    unsigned low = 0, high = table->count, found = table->count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        const char *other = row_name(table, middle);
        int order = name[0] != other[0] ? (unsigned char)name[0] - other[0] : strcmp(name, other);
        if (!order)
            found = middle;
        if (order <= 0)
            high = middle;
        else
            low = middle + 1;
    }
    return found;
}

static bool is_of_other_dialect(const Language *language, unsigned restrictions) {
    return restrictions &
           (language->dialect.vulkan ? ONLY_OPENGL | ONLY_COMPATIBILITY : ONLY_VULKAN | ONLY_RELAXED_VULKAN);
}

/* The rest of a sentence about the built-in, or NULL if no restriction shuts it out. */
static const char *broken_restriction(const Language *language, unsigned restrictions) {
    Dialect dialect = language->dialect;
    if (is_of_other_dialect(language, restrictions))
        return dialect.vulkan
                   ? "is not in Vulkan GLSL; an OpenGL shader needs --dialect opengl"
                   : "is only in Vulkan GLSL, which needs --dialect vulkan and #version 140 or 310 es or later";
    if (restrictions & ONLY_RELAXED_VULKAN && !language->job->options->relaxed_vulkan_rules)
        return "needs Vulkan's relaxed rules";
    if (restrictions & ONLY_DROP_IN && !language->job->options->never_port)
        return "is not in Vulkan GLSL";
    if (restrictions & (NOT_ES_3 | BEFORE_130) && has_version(language, 0, 300))
        return "was removed in #version 300 es";
    if (restrictions & BEFORE_130 && has_version(language, 130, 0))
        return "was removed in #version 130";
    if (!dialect.es && !dialect.compatibility &&
        (restrictions & ONLY_COMPATIBILITY || (restrictions & NOT_CORE_420 && dialect.version >= 420)))
        return "needs the compatibility profile";
    return NULL;
}

bool named_gate_is_open(const Language *language, Gate gate) {
    const GateRow *row = &gates[gate - FIRST_GATE];
    return is_available(language, &row->availability) &&
           !(row->restrictions && broken_restriction(language, row->restrictions));
}

static GateRow gate_row(Gate gate) {
    return gate < FIRST_GATE ? (GateRow){0, {0, 0, {gate}}} : gates[gate - FIRST_GATE];
}

void report_needs(const Language *language, Needs needs, Range range, const char *what, const char *note) {
    if (!suits_stage(language, needs.stages)) {
        report_error(language->job, range, "%s is not available in the %s stage", what,
                     stage_description(language->stage));
        return;
    }
    FOR_RANGE (i, MOST_GATES) {
        if (gate_is_open(language, needs.gates[i]))
            continue;
        GateRow row = gate_row(needs.gates[i]);
        const char *broken = broken_restriction(language, row.restrictions);
        if (broken)
            report_error(language->job, range, "%s %s", what, broken);
        else
            report_unavailable(language, &row.availability, range, what);
        if (note)
            report_note(language->job, range, "%s", note);
        if (is_of_other_dialect(language, row.restrictions))
            stop_for_dialect(language);
        return;
    }
}

void warn_of_gate(const Language *language, Gate gate, Range range, const char *name) {
    uint64_t warned = 0;
    FOR_RANGE (word, EXTENSION_WORDS)
        warned |= language->warned[word];
    if (UNLIKELY(warned) && gate != ALWAYS) {
        GateRow row = gate_row(gate);
        check_available(language, &row.availability, range, arena_printf(language->job->results, "'%s'", name));
    }
}
