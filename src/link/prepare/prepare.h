/* The steps that fit a linked program to a target, and the tools that they share. prepare.c puts them in order. */
#ifndef LINK_PREPARE_PREPARE_H
#define LINK_PREPARE_PREPARE_H

#include "ir/rewrite.h"
#include "link/leaves.h"
#include "link/linker.h"

/* ---- edit.c ---- */

typedef void (*Emitter)(Builder *builder, void *user);

/* Adds code before all else in main. */
void emit_at_entry(Module *module, Emitter emit, void *user);

/* Adds code wherever the outputs leave the stage: before each EmitVertex(), or else before each return from main. */
void emit_at_output(Module *module, Emitter emit, void *user);

/* Adds a variable that counts as used, and has the other's position. */
Variable *add_beside(Module *module, const Variable *other, const char *name, const Type *type, Storage storage);

/* Finds or adds it. */
Variable *need_builtin(Module *module, Storage storage, Builtin builtin, const char *name, const Type *type);

/* Finds or adds a uniform that holds OpenGL's state. */
Variable *need_state(Program *program, Module *module, const char *name, const Type *type);

/* Turns an input or output into a private variable, at first zero. For a block, retype_module() must follow. */
void make_private(Module *module, Variable *variable);
void retype_module(Module *module);

/* Gives a block variable a type of its own, and that type's members to change, though not in their types. Then
 * retype_module() must follow. */
Member *edit_members(Module *module, Variable *variable);

/* By variable: whether interpolateAt*() names it, so that it must stay an input. */
const bool *find_interpolants(Module *module);

static inline bool is_interpolation(const Inst *inst) {
    return inst->op >= OP_INTERPOLATE_AT_CENTROID && inst->op <= OP_INTERPOLATE_AT_OFFSET;
}

/* Makes the variable private, and gives a new one that takes its place in the interface. */
Variable *shadow_variable(Module *module, Variable *variable);

static inline void clear_mode(Modes *modes, Mode mode) {
    modes->stated &= ~((uint64_t)1 << mode);
    modes->values[mode] = 0;
}

/* The interface that the stage's outputs go to. */
Interface *interface_after(const Linker *linker, const Module *producer);

/* Builds a switch whose cases each give a value of one type, or none. The first case is also the default. */
typedef struct Dispatch {
    Builder *builder;
    Value selector, result;
    bool has_default;
} Dispatch;

Dispatch dispatch_start(Builder *builder, Value selector, const Type *type);
void dispatch_begin_case(Dispatch *dispatch, uint32_t label);
void dispatch_end_case(const Dispatch *dispatch, Value value);
Value dispatch_finish(const Dispatch *dispatch);

/* ---- The steps ---- */

/* compatibility.c: the compatibility profile's inputs and outputs become ordinary ones. */
void replace_compatibility_builtins(Program *program);

/* gl_FragColor, gl_FragData and declared outputs want the same locations, and only one of the three can be written. */
void retire_unwritten_colors(Module *module);

/* The two halves of replace_compatibility_builtins(). */
void replace_fragment_outputs(Module *module);
void replace_fixed_function_variables(Program *program);

/* capture.c: gives all that is captured an output, and the qualifiers that SPIR-V needs. */
void realize_captures(Program *program);

/* conventions.c: what the same words mean differently in OpenGL and in Vulkan. */
void adopt_vulkan_conventions(Program *program);
void adopt_opengl_conventions(Program *program);

/* One step of those. For a program that is already in the target's dialect, it serves only the option flip_y. */
void convert_position(const Program *program, bool to_vulkan);

/* locations.c */
void assign_locations(Program *program);
void separate_attributes(Module *module);

/* packing.c: packs no more than would fill `locations`. */
void pack_varyings(Program *program, Interface *interface, uint32_t locations);

/* bindings.c */
void assign_vulkan_bindings(Program *program);
void assign_opengl_bindings(Program *program);

/* default_block.c, and then descriptors.c */
void lay_out_default_block(Program *program);
Variable *add_default_block(const Program *program, Module *module, uint32_t *members);
const Type *without_opaque(Module *module, const Type *type);
void move_uniforms(Program *program, Module *module);

/* fetch.c, once outputs have locations */
void replace_framebuffer_fetch(Program *program, Module *module);

/* rectangles.c */
void replace_rectangle_textures(Module *module);

#endif
