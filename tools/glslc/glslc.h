/* A stand-in for shaderc's glslc. Its messages about the command line are glslc's, since builds match on them. */
#ifndef TOOLS_GLSLC_GLSLC_H
#define TOOLS_GLSLC_GLSLC_H

#include "common/settings.h"

typedef enum Format { FORMAT_BINARY, FORMAT_C, FORMAT_NUMBERS, FORMAT_UNSTATED } Format;

typedef struct SourceArgument {
    const char *path;
    swz_stage forced_stage; /* SWZ_STAGE_COUNT for none */
    bool forced_glsl;       /* by -x */
} SourceArgument;

typedef struct Invocation {
    Settings settings;
    SourceArgument *sources;
    size_t source_count;
    const char *output;
    bool compiles_each, disassembles, preprocesses; /* -c, -S, -E */
    bool prints_rule, writes_rule;                  /* -M, -MD */
    const char *rule_file, *rule_target;
    Format format;
    uint32_t id_bound;
} Invocation;

/* Exits if the command line is wrong, or asks only for help. */
void parse_invocation(Invocation *invocation, char **words);

/* Prints "glslc: error: ...", and gives false. */
bool print_error(const char *format, ...) PRINTF_LIKE(1);

#endif
