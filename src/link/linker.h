/* What the linker's files share. What it chooses is kept here, apart from what the source states, until a target asks
 * for it to be written into the qualifiers. */
#ifndef LINK_LINKER_H
#define LINK_LINKER_H

#include "ir/constant.h"
#include "ir/layout.h"
#include "link/link.h"

/* A uniform, or a uniform, storage or push constant block, across the stages that declare it. */
typedef struct Resource {
    const char *name;  /* of a block: the block's, not the instance's */
    Variable declared; /* a copy, with all that any stage states; the port does not change it */
    Module *module;    /* that the copy's type and initializer belong to */
    Variable *variables[SWZ_STAGE_COUNT];
    uint32_t stages;          /* those that use it */
    uint32_t *element_stages; /* likewise for each element of an array of blocks, in OpenGL's dialect */
    int32_t location, binding;

    /* Set by the port to Vulkan. */
    const Type *data_type; /* of a loose uniform: its type without what is opaque, or NULL if nothing is left */
    uint32_t offset;       /* of that, in the default block */
    int32_t *bindings;     /* of each opaque leaf of a loose uniform */
} Resource;

typedef struct AtomicBuffer {
    int32_t opengl_binding, binding;
    uint32_t stages;
    Array(const Resource *) words; /* the counter that holds each, if any */
} AtomicBuffer;

/* An output and the input that it feeds. Either may be missing. */
typedef struct Connection {
    Variable *output, *input;
    bool irregular;     /* in Vulkan: the output feeds inputs of another shape */
    bool only_captured; /* the output was added for transform feedback */
    uint8_t from_top;   /* of a compatibility varying: its place, counted back from the last location */
} Connection;

/* What lies between two stages. A side is NULL where the program does not have it. */
typedef struct Interface {
    Module *producer, *consumer;
    Array(Connection) connections;
} Interface;

/* The place chosen for a vertex input or a fragment output. */
typedef struct Attribute {
    Variable *variable;
    int32_t location, index;
} Attribute;

/* A part of an output that transform feedback records; without a variable, a gap or a change of buffer. */
typedef struct Capture {
    const char *name;
    Variable *variable;
    const Type *type;
    const uint32_t *path; /* members and indices */
    uint32_t depth;
    uint32_t buffer, offset, size; /* in bytes */
} Capture;

enum { XFB_BUFFER_COUNT = MODE_XFB_STRIDE_3 - MODE_XFB_STRIDE_0 + 1 };

typedef struct Feedback {
    Module *module; /* NULL if nothing is captured */
    bool by_name;
    Array(Capture) captures;
    uint32_t strides[XFB_BUFFER_COUNT]; /* 0 for a buffer that is not used */
    int32_t streams[XFB_BUFFER_COUNT];
} Feedback;

typedef struct SubroutineUniform {
    swz_subroutine_uniform reflected;
    Module *module;
    Variable *variable;
} SubroutineUniform;

/* What a ported program asks of a Vulkan device, beyond what its source shows. */
typedef enum Feature {
    FEATURE_DRAW_PARAMETERS = 1 << 0,
    FEATURE_CLIP_DISTANCE = 1 << 1,
    FEATURE_LATE_POINT_SIZE = 1 << 2,
    FEATURE_TRANSFORM_FEEDBACK = 1 << 3,
    FEATURE_LAST_PROVOKING_VERTEX = 1 << 4,
    FEATURE_VERTEX_ATOMICS = 1 << 5,
    FEATURE_FRAGMENT_ATOMICS = 1 << 6,
    FEATURE_ORDERED_COLOR_ACCESS = 1 << 7
} Feature;

typedef struct Linker {
    Array(Resource *) resources;
    Array(AtomicBuffer) atomic_buffers;
    Array(Interface) interfaces;
    Array(Attribute) attributes;
    Feedback feedback;
    Array(swz_subroutine) subroutines;
    Array(SubroutineUniform) subroutine_uniforms;
    uint32_t next_uniform_location; /* above all that are taken */

    bool has_sets;          /* bindings are Vulkan's */
    bool has_default_block; /* or would have, if there were loose uniforms */
    uint32_t features;      /* a set of Feature */
    uint32_t default_size;  /* of the block of loose uniforms; 0 if there is none */
    int32_t default_set, default_binding;
} Linker;

/* As in GL_EXT_vulkan_glsl_relaxed. */
#define DEFAULT_BLOCK_NAME "gl_DefaultUniformBlock"
#define COUNTER_BLOCK_NAME "gl_AtomicCounterBlock_%ld"

#define FOR_EACH_RESOURCE(resource, linker) FOR_EACH_HELD (Resource, resource, &(linker)->resources)

static inline bool is_block(const Variable *variable) {
    return without_arrays(variable->type)->kind == TYPE_BLOCK;
}

/* The name that it is matched by. */
static inline const char *interface_name(const Variable *variable) {
    return is_block(variable) ? without_arrays(variable->type)->name : variable->name;
}

static inline bool is_used(const Variable *variable) {
    return variable && variable->use.flags;
}

static inline bool is_written(const Variable *variable) {
    return variable && variable->use.flags & USE_WRITTEN;
}

/* Of one vertex. */
static inline const Type *interface_type(const Variable *variable) {
    return variable->per_vertex ? variable->type->element : variable->type;
}

static inline int32_t stated_or(int32_t number, int32_t otherwise) {
    return number == UNSET ? otherwise : number;
}

static inline uint32_t variable_index(const Module *module, const Variable *variable) {
    return global_inst(module, variable->value)->immediate;
}

/* Those that have no meaning to a driver that takes SPIR-V. */
static inline bool is_compatibility_attribute(Builtin builtin) {
    return builtin >= BUILTIN_VERTEX && builtin <= BUILTIN_MULTI_TEX_COORD_7;
}

static inline bool is_compatibility_varying(Builtin builtin) {
    return builtin >= BUILTIN_CLIP_VERTEX && builtin <= BUILTIN_FOG_FRAG_COORD;
}

/* ---- link.c ---- */

/* Matches stages and resources, if that is still to do: link_alone() puts it off for a Vulkan shader. */
Linker *complete_link(Program *program);

Variable *find_builtin(const Module *module, Storage storage, Builtin builtin);

/* The stage whose outputs are rasterised and captured, or NULL. */
Module *last_geometry_stage(const Program *program);

/* For a number that a stage compiled alone does not state: reports that, unless `allowed`. Gives whether to choose. */
bool may_choose(const Program *program, bool allowed, const Variable *variable, const char *what);

/* ---- Within a stage: merge.c, calls.c, stage.c and subroutines.c ---- */

/* Copies the units, which all have this stage, into one new module. */
Module *merge_units(Job *job, swz_stage stage, const Unit *units, uint32_t count);

/* Reports recursion and missing bodies, and leaves in the module's list the functions that main reaches, in order.
 * Gives each one's new index by its old one; NULL if that changes nothing. */
const uint32_t *order_functions(Module *module);
void renumber_calls(Module *module, const uint32_t *new_indices);

/* Puts the bodies of initializers, each of which ends in its only return, at the start of main. */
void prepend_to_main(Module *module, const Stream *bodies, uint32_t count);

void check_stage_layout(Module *module);

/* Gives implicit arrays their sizes, and folds `length()` on them. */
void size_arrays(Module *module);
void fold_known_lengths(Function *function);

void zero_uninitialized_globals(Module *module);
void check_single_payloads(const Module *module);
void check_builtin_use(const Module *module);

typedef Array(Function *) FunctionArray;

/* The functions that some subroutine uniform may choose. */
FunctionArray list_subroutines(const Module *module);
bool implements_subroutine(const Function *function, const Type *subroutine_type);
void link_subroutines(Program *program, Module *module);

/* ---- Uniforms and blocks: resources.c and limits.c ---- */

void share_uniform_lengths(Program *program);
void link_resources(Program *program);
Resource *add_resource(Program *program, Module *module, Variable *variable);

/* For a loose uniform that is added after linking. */
void give_next_location(Program *program, Resource *resource);

AtomicBuffer *atomic_buffer_of(const Linker *linker, const Resource *counter);
void warn_of_shared_bindings(const Program *program);
void check_resource_limits(const Program *program);
void check_varying_limits(const Program *program, const Interface *interface);

/* How many locations the device has there, and which limit says so. */
uint32_t varying_location_limit(const Program *program, const Interface *interface, Limit *limit);

static inline bool is_loose(const Resource *resource) {
    return !is_block(&resource->declared);
}

static inline bool is_atomic_counter(const Resource *resource) {
    return without_arrays(resource->declared.type)->kind == TYPE_ATOMIC_COUNTER;
}

/* OpenGL 4.6, 7.6: only `packed` lets an unused block go. */
static inline bool is_active(const Program *program, const Resource *resource) {
    return resource->stages || program->dialect.vulkan ||
           (!is_loose(resource) && without_arrays(resource->declared.type)->packing != PACKING_PACKED);
}

/* ---- Inputs and outputs: attributes.c, varyings.c and feedback.c ---- */

void place_attributes(Program *program);
void match_varyings(Program *program);

/* Whether anything needs the output or the input. */
bool connection_is_live(const Program *program, const Interface *interface, const Connection *connection);

/* Fills program->varyings. */
void publish_varyings(Program *program);

void link_feedback(Program *program);
bool is_captured(const Linker *linker, const Variable *output);

/* Where a block's next member is captured, or UNSET. `end` starts at the block's offset, and is moved past it. */
int32_t member_xfb_offset(const Variable *block, const Member *member, uint32_t *end);

#endif
