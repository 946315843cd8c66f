/* The stages, targets and versions that exist, and their names. */
#include "api/pipeline.h"
#include "front/language.h"

static const char stage_names[SWZ_STAGE_COUNT][6] = {"vert", "tesc", "tese", "geom",  "task",  "mesh",  "frag",
                                                     "comp", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall"};

const char *swz_stage_name(swz_stage stage) {
    return (unsigned)stage < SWZ_STAGE_COUNT ? stage_names[stage] : NULL;
}

/* Whether the last part of a name, after any dot, is the lower-case `ending` in either case. */
static bool has_ending(const char *name, size_t length, const char *ending) {
    size_t start = length - strlen(ending);
    if (start > length || (start && name[start - 1] != '.'))
        return false;
    while (start < length && (name[start] | 0x20) == *ending)
        start++, ending++;
    return start == length;
}

swz_stage swz_stage_from_name(const char *name) {
    size_t length = strlen(name);
    if (length > strlen("glsl") && has_ending(name, length, "glsl"))
        length -= strlen(".glsl");
    swz_stage stage = 0;
    while (stage < SWZ_STAGE_COUNT && !has_ending(name, length, stage_names[stage]))
        stage++;
    return stage;
}

static bool is_vulkan_version(unsigned version) {
    return version % 10 == 0 && version >= 100 && version <= 140;
}

static bool has_target_version(swz_target target, unsigned version) {
    switch (target) {
    case SWZ_TARGET_VULKAN: return version == 0 || is_vulkan_version(version);
    case SWZ_TARGET_GLSL: return version == 0 || (version >= 120 && is_desktop_version(version));
    case SWZ_TARGET_ESSL: return is_es_version(version);
    default: return version == 0;
    }
}

/* Three digits, or 0. */
static unsigned read_version(const char *text) {
    return strspn(text, "0123456789") == 3 ? (text[0] - '0') * 100u + (text[1] - '0') * 10u + (text[2] - '0') : 0;
}

bool swz_set_target(swz_options *options, const char *name) {
    static const char names[][8] = {"vulkan", "opengl", "glsl", "essl", "tgsi", "arb", "r600", "r700", "gx2"};
    _Static_assert(COUNT_OF(names) == SWZ_TARGET_GX2 + 1, "a name for each target");
    FOR_RANGE (target, COUNT_OF(names)) {
        if (!starts_with(name, names[target]))
            continue;
        const char *rest = name + strlen(names[target]);
        unsigned version = 0;
        if (strlen(rest) == 3)
            version = target != SWZ_TARGET_VULKAN ? read_version(rest)
                      : starts_with(rest, "1.")   ? 100u + (rest[2] - '0') * 10u
                                                  : 0;
        if ((*rest && !version) || !has_target_version(target, version))
            return false;
        options->target = target;
        options->target_version = version;
        return true;
    }
    return false;
}

bool swz_set_default_version(swz_options *options, const char *name) {
    static const char profiles[][16] = {"", "core", "compatibility", "es"};
    unsigned version = read_version(name);
    bool is_es = is_es_version(version);
    if (!is_es && !is_desktop_version(version))
        return false;
    FOR_RANGE (profile, COUNT_OF(profiles)) {
        bool suits = profile == SWZ_PROFILE_NONE || is_es == (profile == SWZ_PROFILE_ES);
        if (suits && same_string(name + 3, profiles[profile])) {
            options->default_version = version;
            options->default_profile = profile;
            return true;
        }
    }
    return false;
}

bool swz_get_limit(size_t index, swz_limit *limit) {
    if (index < LIMIT_COUNT)
        *limit = (swz_limit){limit_name((Limit)index), limit_default((Limit)index)};
    return index < LIMIT_COUNT;
}

void check_target(Job *job) {
    const swz_options *options = job->options;
    if ((unsigned)options->target > SWZ_TARGET_GX2)
        fail_usage(job, "there is no target numbered %d", (int)options->target);
    if (!has_target_version(options->target, options->target_version))
        fail_usage(job, "the target has no version %u", options->target_version);
    unsigned spirv = options->spirv_version;
    if (spirv && (spirv % 10 || spirv < 100 || spirv > 160))
        fail_usage(job, "SPIR-V has no version %u: it has 100 to 160", spirv);
    if (options->place_default_block && (options->default_block_set | options->default_block_binding) > INT32_MAX)
        fail_usage(job, "the set or binding of the default block is too large");
    if (options->dump == SWZ_DUMP_VEC4 && options->target != SWZ_TARGET_TGSI && options->target != SWZ_TARGET_ARB)
        fail_usage(job, "--dump vec4 needs the target tgsi or arb");
}
