/* The linker: units into a program. A target takes these steps, in this order:
 *
 *     link_program() or link_alone()        the rules; the code and the qualifiers stay as the source has them
 *     at most one prepare_for_*()           gives out locations and bindings, and removes what the target lacks
 *     reflect_program()                     if wanted, and before any pass runs
 *
 * Each reports its errors and then ends the job, so what returns has succeeded.
 *
 * The rules are in this folder, the second step in prepare/, and the third in reflect/.
 *
 * A linked module has only the functions that main reaches, callees before callers and main last. Its initializer is
 * part of main. Implicit arrays are sized, and their OP_ARRAY_LENGTH is folded. */
#ifndef LINK_LINK_H
#define LINK_LINK_H

#include "ir/ir.h"

/* One source, as the front end gave it. */
typedef struct Unit {
    Module *module;
    /* The map of the job that compiled it; the module is then only read, and must outlast this job. NULL if this job
     * compiled it, and the linker may use it up. */
    const SourceMap *sources;
} Unit;

/* An output that only the program's next stage can see. Outputs that are not listed must stay. */
typedef struct Varying {
    Module *producer, *consumer;
    Variable *output;
    Variable *input; /* NULL if the next stage does not declare it. Apart from per-vertex arrays, of the same shape. */
    bool pinned;     /* transform feedback captures it, or its own stage reads it between invocations: it must stay */
} Varying;

typedef struct Program {
    Job *job;
    Module *stages[SWZ_STAGE_COUNT]; /* NULL where there is none; the order is the pipeline's */
    Dialect dialect;                 /* with the highest version among the units */
    bool alone;                      /* from link_alone() */
    bool separable;                  /* other programs may supply the stages before and after */
    Array(Varying) varyings;         /* in the order of the stages */
    swz_reflection *reflection;      /* once reflect_program() has run */

    /* The linker's own: see linker.h. */
    struct Linker *linker;
} Program;

Program *link_program(Job *job, const Unit *units, uint32_t count);

/* For a stage compiled by itself, by this job, and changed in place. The prepare_for_*() steps then refuse to choose
 * what another stage must share, except under the options auto_bindings and auto_locations. */
Program *link_alone(Job *job, Module *module);

/* For a unit that is only checked: linking does this itself. */
void refuse_recursion(Module *module);

/* After each of the three below:
 *   - Every input and output that is not built in has a location, or is a block whose members all have one. Varyings
 *     take whole locations where that fits the device, and are packed otherwise. Those that the next stage does not
 *     read have become private variables, and inactive uniforms and inputs of an OpenGL program are `removed`.
 *   - Whatever transform feedback captures has xfb_buffer and xfb_offset, on the variable or on members of its block,
 *     and the stage has MODE_XFB and the stride of each buffer in use.
 *   - Subroutine uniforms are loose uint uniforms, and their calls are switches. */

/* For the vec4 and R600 targets. The compatibility profile's built-ins stay, and its attributes have locations. */
void prepare_for_machine(Program *program);

/* Ports an OpenGL program, once lower_subroutines() has run and functions with opaque parameters are inlined: no loose
 * uniforms, opaque members, rectangle samplers, atomic counters, gl_VertexID, gl_InstanceID or compatibility built-ins
 * remain, and each resource has a set and a binding. A Vulkan program gets only what the options ask for. Bools in
 * blocks, and `shared` and `packed` blocks, are left to the back end. */
void prepare_for_vulkan(Program *program);

/* For ARB_gl_spirv. Compatibility built-ins and state become ordinary variables; loose uniforms have locations and keep
 * their initializers; blocks have bindings. A Vulkan program is ported. */
void prepare_for_opengl(Program *program);

/* After that, and after reflecting: a struct uniform that several stages use becomes one uniform for each leaf. */
void split_shared_uniforms(Program *program);

/* For targets that keep the source's interface, but lack subroutines. */
void lower_subroutines(Program *program);

/* Builds the reflection in the job's results arena, once, and gives it. Back ends may add to it. */
swz_reflection *reflect_program(Program *program);

/* The members of a JSON object, without its braces. */
void print_reflection(Text *text, const swz_reflection *reflection);

#define FOR_EACH_STAGE(module, program)                                                                                \
    for (Module *const *module##_slot = (program)->stages, *module;                                                    \
         module##_slot != (program)->stages + SWZ_STAGE_COUNT; module##_slot++)                                        \
        if ((module = *module##_slot) != NULL)

#endif
