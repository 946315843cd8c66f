/* A stand-in for glslangValidator. */
#ifndef TOOLS_GLSLANG_GLSLANG_H
#define TOOLS_GLSLANG_GLSLANG_H

#include "common/settings.h"

enum { EXIT_USAGE = 1, EXIT_COMPILE = 2, EXIT_LINK = 3 };

typedef struct Invocation {
    Settings settings;
    Buffer preamble;
    const char **files;
    size_t file_count;
    swz_stage stage; /* by -S, or SWZ_STAGE_COUNT */
    const char *output, *depfile, *array_name, *entry_point, *source_entry_point;
    bool makes_spirv, links, preprocesses, reads_standard_input;
    bool writes_hexadecimal, disassembles, validates;
    bool is_quiet, is_silent, shows_columns, shows_absolute_paths;
    bool defaults_to_desktop;
} Invocation;

/* Exits if the command line is wrong, or asks only for help. */
void parse_invocation(Invocation *invocation, char **words);

_Noreturn void refuse(const char *format, ...) PRINTF_LIKE(1);

#endif
