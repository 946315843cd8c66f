/* The types of shaderc's C ABI. Its enumerations are passed as ints. Programs use shaderc's own header. */
#ifndef TOOLS_SHADERC_ABI_H
#define TOOLS_SHADERC_ABI_H

#include "compat/compat.h"

#define EXPORT __attribute__((visibility("default")))

typedef struct IncludeResult {
    const char *name; /* empty on failure, when the content is the reason */
    size_t name_length;
    const char *content;
    size_t content_length;
    void *user;
} IncludeResult;

typedef IncludeResult *IncludeResolver(void *user, const char *requested, int angled, const char *includer,
                                       size_t depth);
typedef void IncludeReleaser(void *user, IncludeResult *result);

enum { LIMIT_COUNT = 102, RESOURCE_COUNT = SWZ_RESOURCE_STORAGE_BLOCK + 1 };

/* shaderc_compile_options */
typedef struct Options {
    swz_options library; /* it owns `macros`, and each macro's name, which is followed by its value */
    swz_limit limits[LIMIT_COUNT];
    swz_binding_shift shifts[SWZ_STAGE_COUNT * RESOURCE_COUNT];
    IncludeResolver *resolve;
    IncludeReleaser *release;
    void *include_user;
    uint32_t id_bound;
    unsigned refusals; /* a set of Refusal: the setters cannot fail, so the compile does */
} Options;

typedef enum Refusal {
    REFUSE_HLSL,
    REFUSE_HLSL_MAPPING,
    REFUSE_HLSL_OFFSETS,
    REFUSE_COMBINED_SAMPLERS,
    REFUSE_ENVIRONMENT,
    REFUSE_LIMIT,
    REFUSE_NO_MEMORY,
    REFUSAL_COUNT
} Refusal;

/* What a shaderc_shader_kind means. */
typedef struct Kind {
    swz_stage stage;
    bool yields_to_pragma;
} Kind;

Kind find_kind(int kind);

#endif
