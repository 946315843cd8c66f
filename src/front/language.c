/* Versions, dialects and #extension (GLSL 4.60, 3.3). */
#include "front/language.h"

enum { IN_OPENGL = 1, IN_VULKAN = 2, IN_BOTH = IN_OPENGL | IN_VULKAN, MOST_IMPLIED = 12, MOST_EXTENSIONS_NAMED = 2 };

typedef struct ExtensionRow {
    char name[48];
    uint16_t desktop, es;
    uint8_t dialects;
    uint16_t implied[MOST_IMPLIED];
} ExtensionRow;

#define DIALECTS_AND_IMPLIED(dialects, ...)                                                                            \
    IN_##dialects, {                                                                                                   \
        __VA_ARGS__                                                                                                    \
    }
static const ExtensionRow extensions[EXTENSION_COUNT] = {
    {""},
#define EXTENSION(name, desktop, es, ...) {"GL_" #name, desktop, es, DIALECTS_AND_IMPLIED(__VA_ARGS__, NO_EXTENSION)},
#include "front/extensions.def"
#undef EXTENSION
};

/* ---- Extensions ---- */

const char *extension_name(Extension extension) {
    return extensions[extension].name;
}

static Extension find_extension(const char *name) {
    unsigned low = 1, high = EXTENSION_COUNT;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        int order = strcmp(name, extensions[middle].name);
        if (!order)
            return middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NO_EXTENSION;
}

static bool is_disabled(const Language *language, Extension extension) {
    const swz_options *options = language->job->options;
    const char *name = extension_name(extension);
    FOR_RANGE (i, options->disabled_extension_count)
        if (same_string(options->disabled_extensions[i], name) ||
            same_string(options->disabled_extensions[i], name + strlen("GL_")))
            return true;
    return false;
}

static bool suits_dialect(const Language *language, Extension extension) {
    return extensions[extension].dialects & (language->dialect.vulkan ? IN_VULKAN : IN_OPENGL);
}

bool language_offers(const Language *language, Extension extension) {
    return suits_dialect(language, extension) &&
           has_version(language, extensions[extension].desktop, extensions[extension].es) &&
           !is_disabled(language, extension);
}

/* Vulkan shaders are written for glslang, which lets any version ask for any extension. */
static bool may_enable(const Language *language, Extension extension) {
    return language->dialect.vulkan ? suits_dialect(language, extension) && !is_disabled(language, extension)
                                    : language_offers(language, extension);
}

static void set_bit(uint64_t *set, Extension extension, bool on) {
    uint64_t bit = (uint64_t)1 << (extension % 64);
    set[extension / 64] = on ? set[extension / 64] | bit : set[extension / 64] & ~bit;
}

static void add_with_implied(uint64_t *set, Extension extension) {
    set_bit(set, extension, true);
    for (unsigned i = 0; i < MOST_IMPLIED && extensions[extension].implied[i]; i++)
        add_with_implied(set, extensions[extension].implied[i]);
}

static void add_all_with_implied(uint64_t *set, const uint64_t *asked) {
    FOR_RANGE (word, EXTENSION_WORDS)
        for (uint64_t bits = asked[word]; bits; bits &= bits - 1)
            add_with_implied(set, word * 64 + __builtin_ctzll(bits));
}

/* Starts again from what was asked for, so that disabling one extension keeps what another implies. */
static void update_enabled(Language *language) {
    uint64_t quiet[EXTENSION_WORDS] = {0}, warned[EXTENSION_WORDS] = {0};
    add_all_with_implied(quiet, language->asked);
    add_all_with_implied(warned, language->asked_to_warn);
    FOR_RANGE (word, EXTENSION_WORDS) {
        language->enabled[word] = quiet[word] | warned[word];
        language->warned[word] = warned[word] & ~quiet[word];
    }
}

static void ask_for(Language *language, Extension extension, ExtensionBehavior behavior) {
    set_bit(language->asked, extension, behavior >= BEHAVIOR_ENABLE);
    set_bit(language->asked_to_warn, extension, behavior == BEHAVIOR_WARN);
}

static const char *version_words(Arena *arena, unsigned version, bool es) {
    return arena_printf(arena, "#version %u%s", version, es && version > 100 ? " es" : "");
}

static COLD void report_unsupported(Language *language, const char *name, ExtensionBehavior behavior, Range range) {
    Job *job = language->job;
    (behavior == BEHAVIOR_REQUIRE ? report_error : report_warning)(job, range, "extension not supported: %s", name);
    Extension extension = find_extension(name);
    if (!extension)
        return;
    bool es = language->dialect.es;
    unsigned least = es ? extensions[extension].es : extensions[extension].desktop;
    if (is_disabled(language, extension))
        report_note(job, range, "the options disable it");
    else if (!suits_dialect(language, extension))
        report_note(job, range, "it needs --dialect %s", language->dialect.vulkan ? "opengl" : "vulkan");
    else if (least)
        report_note(job, range, "it needs %s", version_words(job->scratch, least, es));
    else
        report_note(job, range, "it is an extension of %s", es ? "desktop GLSL" : "GLSL ES");
}

void language_set_extension(Language *language, const char *name, ExtensionBehavior behavior, Range range) {
    if (same_string(name, "all")) {
        if (behavior >= BEHAVIOR_ENABLE) {
            report_error(language->job, range, "'all' extensions can only be set to 'warn' or 'disable'");
            return;
        }
        for (Extension extension = 1; extension < EXTENSION_COUNT; extension++)
            if (behavior == BEHAVIOR_DISABLE || language_offers(language, extension))
                ask_for(language, extension, behavior);
    } else {
        Extension extension = find_extension(name);
        if (!extension || !may_enable(language, extension)) {
            report_unsupported(language, name, behavior, range);
            return;
        }
        ask_for(language, extension, behavior);
        if (extension == ARB_compatibility && behavior != BEHAVIOR_DISABLE)
            language->dialect.compatibility = true;
    }
    update_enabled(language);
}

/* ---- Features ---- */

/* The extension itself, or else a twin that this source could enable. */
static Extension offered_form(const Language *language, Extension wanted) {
    if (language_offers(language, wanted))
        return wanted;
    for (Extension twin = 1; twin < EXTENSION_COUNT; twin++)
        if (extensions[twin].implied[0] == wanted && language_offers(language, twin))
            return twin;
    return NO_EXTENSION;
}

void report_unavailable(const Language *language, const Availability *availability, Range range, const char *what) {
    Job *job = language->job;
    Dialect dialect = language->dialect;
    Text ways = {.arena = job->results};
    unsigned least = dialect.es ? availability->es : availability->desktop;
    if (least)
        text_string(&ways, version_words(job->results, least, dialect.es));

    unsigned named_count = 0;
    Extension later = NO_EXTENSION, elsewhere = NO_EXTENSION;
    for (unsigned i = 0; i < MOST_EXTENSIONS_PER_FEATURE && availability->extensions[i]; i++) {
        Extension named = availability->extensions[i], offered = offered_form(language, named);
        if (offered && named_count++ >= MOST_EXTENSIONS_NAMED)
            break;
        if (offered)
            text_printf(&ways, "%s#extension %s", ways.count ? " or " : "", extension_name(offered));
        else if (!suits_dialect(language, named))
            elsewhere = named;
        else if (!is_disabled(language, named) && (dialect.es ? extensions[named].es : extensions[named].desktop))
            later = named;
    }

    if (ways.count)
        report_error(job, range, "%s needs %s", what, text_finish(&ways));
    else if (later)
        report_error(
            job, range, "%s needs %s and #extension %s", what,
            version_words(job->results, dialect.es ? extensions[later].es : extensions[later].desktop, dialect.es),
            extension_name(later));
    else if (elsewhere)
        report_error(job, range, "%s needs --dialect %s and #extension %s", what, dialect.vulkan ? "opengl" : "vulkan",
                     extension_name(elsewhere));
    else
        report_error(job, range, "%s is not available in %s", what,
                     version_words(job->results, dialect.version, dialect.es));
    if (language->version_is_assumed)
        report_note(job, at(0), "the source has no #version line, so it is taken as %s",
                    version_words(job->results, dialect.version, dialect.es));
}

bool check_available(const Language *language, const Availability *availability, Range range, const char *what) {
    if (is_quietly_available(language, availability))
        return true;
    Extension warned = NO_EXTENSION;
    for (unsigned i = 0; i < MOST_EXTENSIONS_PER_FEATURE && availability->extensions[i]; i++)
        warned = warns_of(language, availability->extensions[i]) ? availability->extensions[i] : warned;
    if (warned)
        report_warning(language->job, range, "%s uses the extension %s", what, extension_name(warned));
    else
        report_unavailable(language, availability, range, what);
    return warned != NO_EXTENSION;
}

/* ---- Versions ---- */

bool is_es_version(unsigned version) {
    return version == 100 || version == 300 || version == 310 || version == 320;
}

bool is_desktop_version(unsigned version) {
    return version % 10 == 0 &&
           ((version >= 110 && version <= 150) || version == 330 || (version >= 400 && version <= 460));
}

/* Gives the version to go on with. */
static unsigned check_version(Job *job, unsigned version, swz_profile profile, Range range) {
    if (!is_es_version(version) && !is_desktop_version(version)) {
        report_error(job, range, "GLSL has no version %u: it has 110 to 150, 330, 400 to 460, 100, and 300 to 320 es",
                     version);
        return profile == SWZ_PROFILE_ES ? 320 : 460;
    }
    if (version < 150 && profile != SWZ_PROFILE_NONE)
        report_error(job, range, "version %u takes no profile", version);
    else if (version > 100 && is_es_version(version) && profile != SWZ_PROFILE_ES)
        report_error(job, range, "version %u is one of GLSL ES: write '#version %u es'", version, version);
    else if (is_desktop_version(version) && profile == SWZ_PROFILE_ES)
        report_error(job, range, "GLSL ES has no version %u: it has 100, and 300 to 320 es", version);
    return version;
}

void language_set_version(Language *language, unsigned version, swz_profile profile, Range range) {
    const swz_options *options = language->job->options;
    language->version_is_assumed = !version;
    if (!version || options->force_version) {
        version = options->default_version ? options->default_version : 110;
        profile = version < 150 ? SWZ_PROFILE_NONE : is_es_version(version) ? SWZ_PROFILE_ES : options->default_profile;
    }
    version = check_version(language->job, version, profile, range);

    Dialect dialect = {.version = version, .es = is_es_version(version)};
    dialect.compatibility = !dialect.es && (version < 140 || profile == SWZ_PROFILE_COMPATIBILITY);
    dialect.vulkan = options->dialect == SWZ_DIALECT_DEFAULT ? options->target == SWZ_TARGET_VULKAN
                                                             : options->dialect == SWZ_DIALECT_VULKAN;
    if (dialect.vulkan && (dialect.compatibility || (dialect.es && version < 310))) {
        if (options->never_port)
            fail(language->job, range,
                 "Vulkan GLSL needs #version 140 or 310 es or later, and no compatibility profile");
        dialect.vulkan = false;
    }
    language->dialect = dialect;
    language->version_range = range;

    /* This one is older than the rule that extensions start disabled. */
    if (version < 140 && language_offers(language, ARB_texture_rectangle)) {
        ask_for(language, ARB_texture_rectangle, BEHAVIOR_ENABLE);
        update_enabled(language);
    }
}

void language_finish(Language *language) {
    static const Availability tessellation = {400, 320, {ARB_tessellation_shader, OES_tessellation_shader}},
                              geometry = {150, 320, {OES_geometry_shader}}, compute = {430, 310, {ARB_compute_shader}},
                              mesh = {0, 0, {EXT_mesh_shader, NV_mesh_shader}}, ray = {0, 0, {EXT_ray_tracing}};
    const Availability *needed = NULL;
    switch (language->stage) {
    case SWZ_STAGE_VERTEX:
    case SWZ_STAGE_FRAGMENT: return;
    case SWZ_STAGE_TESS_CONTROL:
    case SWZ_STAGE_TESS_EVALUATION: needed = &tessellation; break;
    case SWZ_STAGE_GEOMETRY: needed = &geometry; break;
    case SWZ_STAGE_COMPUTE: needed = &compute; break;
    case SWZ_STAGE_TASK:
    case SWZ_STAGE_MESH:
        if (language->stage == SWZ_STAGE_TASK && has_extension(language, NV_mesh_shader))
            fail_not_implemented(language->job, language->version_range, "the task stage of GL_NV_mesh_shader");
        needed = &mesh;
        break;
    default:
        /* As with glslang, a ray shader that uses nothing of the extension need not name it. */
        if (language_offers(language, EXT_ray_tracing))
            return;
        needed = &ray;
    }
    /* Desktop OpenGL has these stages by the context's version, and only their words by the shader's. */
    if ((needed == &tessellation || needed == &geometry) && !language->dialect.es && !language->dialect.vulkan)
        return;
    if (!is_available(language, needed))
        report_unavailable(language, needed, language->version_range,
                           arena_printf(language->job->results, "the %s stage", stage_description(language->stage)));
}

/* ---- Macros ---- */

static bool defines_as_one(const Language *language, const char *name) {
    Dialect dialect = language->dialect;
    if (same_string(name, "GL_ES"))
        return dialect.es;
    if (same_string(name, "GL_FRAGMENT_PRECISION_HIGH"))
        return has_version(language, 130, 100);
    if (same_string(name, "GL_core_profile"))
        return has_version(language, 150, 0);
    if (same_string(name, "GL_compatibility_profile"))
        return has_version(language, 150, 0) && dialect.compatibility;
    if (same_string(name, "GL_es_profile"))
        return has_version(language, 0, 300);
    Extension extension = find_extension(name);
    return extension && language_offers(language, extension);
}

bool language_macro(const Language *language, const char *name, int *value) {
    *value = 100;
    switch (name[0]) {
    case '_': *value = language->dialect.version; return same_string(name, "__VERSION__");
    case 'V': return language->dialect.vulkan && same_string(name, "VULKAN");
    case 'G':
        if (same_string(name, "GL_SPIRV"))
            return language->job->options->target == SWZ_TARGET_OPENGL;
        *value = 1;
        return starts_with(name, "GL_") && defines_as_one(language, name);
    default: return false;
    }
}
