/* What the stand-ins for glslc, glslangValidator and shaderc share. A library uses it, so it never prints or exits. */
#ifndef TOOLS_COMPAT_COMPAT_H
#define TOOLS_COMPAT_COMPAT_H

#include <stdio.h>

#include "swizzle.h"

typedef struct Tally {
    size_t errors, warnings;
} Tally;

/* glslang's range of texel offsets, which is Vulkan's least. Its other limits mostly bound nothing, so ours stand. */
extern const swz_limit compat_limits[2];

/* Those tools' defaults: these limits, no optimisation, and no porting. */
#define COMPAT_OPTIONS                                                                                                 \
    ((swz_options){.optimization = SWZ_OPTIMIZE_NONE,                                                                  \
                   .never_port = true,                                                                                 \
                   .limits = compat_limits,                                                                            \
                   .limit_count = sizeof compat_limits / sizeof *compat_limits})

/* With a newline, and in glslang's words where those are what programs and people look for. */
void print_message(FILE *stream, const char *message);

/* As "file:line: error: message". One that has no place is given the file `name`. */
void print_glslc_messages(FILE *stream, const swz_result *result, const char *name, Tally *tally);

/* False if a module's bound on ids, which 0 leaves free, is too high. */
bool fits_id_bound(const swz_output *module, uint32_t bound);

/* Our name for one of glslang's limits; "" for one that bounds only what Swizzle does not have; NULL if unknown. */
const char *translate_limit(const char *name);

/* What a program printed: from malloc, with a NUL after it. */
typedef struct ToolOutput {
    char *data;
    size_t size;
} ToolOutput;

typedef enum SpirvTool { SPIRV_DISASSEMBLER, SPIRV_ASSEMBLER, SPIRV_VALIDATOR } SpirvTool;

/* Runs one of SPIRV-Tools' programs, so that a run which needs none pays nothing. On failure the output is the reason,
 * or NULL if there was no memory for it. */
bool run_spirv_tool(SpirvTool tool, const swz_options *options, const void *input, size_t size, ToolOutput *output);

#endif
