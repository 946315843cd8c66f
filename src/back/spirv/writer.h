/* The state of the SPIR-V writer, and what its files share.
 *
 * Words go straight into one buffer for each section of the module. Types, constants, variables and functions are
 * declared when their ids are first asked for. Asking may therefore write, and take ids: never ask twice among the
 * arguments of one call, whose order of evaluation differs between hosts. The macros below take braced lists, which
 * are evaluated in order. */
#ifndef BACK_SPIRV_WRITER_H
#define BACK_SPIRV_WRITER_H

#include "back/spirv/numbers.h"
#include "back/spirv/spirv.h"
#include "ir/constant.h"
#include "ir/layout.h"

typedef uint32_t Id;

/* That of GLSL.std.450, if it is imported. Scripts that read other compilers' listings expect it. */
enum { STANDARD_SET_ID = 1 };

/* In the order of the module (SPIR-V 1.6, 2.4). */
typedef enum Section {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_ENTRY_POINT,
    SECTION_MODES,
    SECTION_SOURCES,
    SECTION_NAMES,
    SECTION_DECORATIONS,
    SECTION_GLOBALS,
    SECTION_CODE,
    SECTION_COUNT
} Section;

/* How a type is held. One IR type has a SPIR-V type for each form in which it differs. */
typedef struct Form {
    uint8_t layout; /* Layout */
    uint8_t packing;
    bool row_major;
    uint8_t format; /* of an image */
} Form;

typedef enum Layout {
    LAYOUT_VALUE,
    LAYOUT_INTERFACE, /* between stages: numbers have their true width */
    LAYOUT_EXPLICIT   /* likewise, with offsets and strides; a bool is a uint */
} Layout;

#define VALUE_FORM ((Form){0})

/* What has been written for a Value. All but `id` is only for places, and for values that keep a place's form. */
typedef struct Slot {
    Id id;
    uint32_t flags; /* the QualifierFlags on the way to it */
    Form form;
    uint16_t storage_class;
    uint16_t alignment; /* behind a buffer reference */
} Slot;

typedef struct Import {
    const char *name;
    Id id;
} Import;

/* What the users of an instruction need of it. Paths and extractions that nothing needs merge into their users. */
typedef enum Demand {
    DEMAND_PART = 1, /* an EXTRACT reads it */
    DEMAND_ID = 2,   /* in any form */
    DEMAND_VALUE = 4 /* in VALUE_FORM */
} Demand;

typedef struct Flow Flow;

typedef struct Writer {
    Job *job;
    Module *module;
    Arena *arena;
    unsigned version, vulkan_version; /* as in SpirvTarget */
    bool memory_model;                /* Vulkan's */
    bool storage_buffer_class, has_plain_shared;
    bool nv_rays;   /* SPV_NV_ray_tracing stands in for SPV_KHR_ray_tracing */
    bool nv_meshes; /* likewise for meshes */
    Id heaps[2];    /* of resources and of samplers */
    bool names, debug_info;

    WordArray sections[SECTION_COUNT];
    uint32_t instruction_count;
    Id next_id, entry_point, standard_set;
    uint64_t core_capabilities; /* a bit for each below 64 */
    WordArray capabilities;     /* the others */
    Array(const char *) extensions;
    Array(Import) imports;
    WordArray interface;

    Id *type_ids; /* by Type.id, in VALUE_FORM */
    HashIndex declarations;
    WordArray declaration_keys;
    Array(const Type *) forward_pointers;
    uint32_t type_depth;
    Id indices[32];        /* small 32-bit integer constants, of either signedness */
    uint32_t widened;      /* a bit for each Scalar whose values are held in 32 bits: see narrow.c */
    bool widening_decided; /* on meeting the first 8- or 16-bit type */
    bool specializing;     /* operations become OpSpecConstantOp */
    Slot *global_slots;    /* by Value */
    Id *function_ids;      /* by index */
    WordArray called;      /* indices of functions, in the order in which they are written */
    StringMap files;       /* the Id of each source file's OpString */
    Id line_file, line;    /* of the OpLine in force */

    /* The function being written. */
    const Function *function;
    Slot *slots;      /* by Value */
    uint8_t *demands; /* by Value: see Demand */
    Flow *flow;
    Id first_parameter;
    Id block;             /* the label of the open block, or 0 */
    Position position;    /* of the instruction being written */
    uint8_t result_flags; /* its InstFlags that become decorations */
} Writer;

/* A braced list of words, as the two arguments `words, count`. */
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

/* ---- writer.c: words ---- */

static inline Id spirv_new_id(Writer *writer) {
    return writer->next_id++;
}

COLD _Noreturn void spirv_too_long(Writer *writer);

/* Appends an instruction, and gives the place of its `count` operands. */
static inline uint32_t *spirv_begin(Writer *writer, Section section, SpvOp op, uint32_t count) {
    if (UNLIKELY(count >= UINT16_MAX))
        spirv_too_long(writer);
    WordArray *words = &writer->sections[section];
    array_reserve(writer->arena, words, count + 1);
    uint32_t *instruction = words->items + words->count;
    words->count += count + 1;
    writer->instruction_count++;
    instruction[0] = (count + 1) << SpvWordCountShift | op;
    return instruction + 1;
}

/* Appends an instruction with a new result. `words` are its type and then its operands. */
static inline Id spirv_emit_result(Writer *writer, Section section, SpvOp op, const uint32_t *words, uint32_t count) {
    Id id = spirv_new_id(writer);
    uint32_t *out = spirv_begin(writer, section, op, count + 1);
    out[0] = words[0];
    out[1] = id;
    for (uint32_t i = 1; i < count; i++)
        out[i + 1] = words[i];
    return id;
}

void spirv_emit(Writer *writer, Section section, SpvOp op, const uint32_t *words, uint32_t count);
void spirv_emit_string(Writer *writer, Section section, SpvOp op, const uint32_t *words, uint32_t count,
                       const char *text, size_t length);

void spirv_append_string(Writer *writer, WordArray *words, const char *text, size_t length);

/* Code with a result. `words` are its type and then its operands. */
Id spirv_result(Writer *writer, SpvOp op, const uint32_t *words, uint32_t count);

#define SPIRV_RESULT(writer, op, ...) spirv_result(writer, op, WORDS(__VA_ARGS__))
#define SPIRV_STATEMENT(writer, op, ...) spirv_emit(writer, SECTION_CODE, op, WORDS(__VA_ARGS__))
#define SPIRV_DECORATE(writer, ...) spirv_emit(writer, SECTION_DECORATIONS, SpvOpDecorate, WORDS(__VA_ARGS__))

/* The mode, then its literals. Asking again for the same mode does nothing. */
void spirv_mode(Writer *writer, const uint32_t *words, uint32_t count);
#define SPIRV_MODE(writer, ...) spirv_mode(writer, WORDS(__VA_ARGS__))

/* Also declares the extension that capabilities.def gives it, and refuses it if the target's version is too old. */
void spirv_capability(Writer *writer, uint32_t capability);
void spirv_extension(Writer *writer, const char *name);
Id spirv_import(Writer *writer, const char *set); /* "GLSL.std.450" */

/* Both end the job, pointing at `writer->position`. The second only if the target's SPIR-V is older than `version`. */
COLD _Noreturn void spirv_refuse(Writer *writer, const char *what);
void spirv_need_version(Writer *writer, unsigned version, const char *what);

/* A table of what has been declared, by any list of words. The first gives 0 for a key that is absent. */
Id spirv_find(const Writer *writer, const uint32_t *key, uint32_t count);
void spirv_remember(Writer *writer, Id id, const uint32_t *key, uint32_t count);

/* The first word of a key that is not an instruction. */
enum { KEY_RECORD = 1 << 16, KEY_HEAP_VIEW, KEY_HEAP_TYPE, KEY_TEXT, KEY_REFERENCE, KEY_OFFSET, KEY_DECORATION };

bool spirv_has_capability(const Writer *writer, uint32_t capability);

static inline uint32_t *spirv_words(Writer *writer, uint32_t count) {
    return NEW_UNINITIALIZED(writer->arena, uint32_t, count);
}

static inline const Inst *spirv_inst(const Writer *writer, Value value) {
    return is_global(value) ? global_inst(writer->module, value) : &writer->function->body.insts[value];
}

/* ---- types.c ---- */

static inline Form member_form(const Member *member, Form form) {
    form.row_major = member_is_row_major(member, form.row_major);
    form.format = member->qualifiers.format;
    return form;
}

static inline Form part_form(const Type *type, uint32_t index, Form form) {
    return is_record(type) ? member_form(&type->members[index], form) : form;
}

static inline Form block_form(const Type *block) {
    return (Form){LAYOUT_EXPLICIT, block->packing < LAYOUT_RULE_COUNT ? block->packing : PACKING_STD140};
}

/* Declares the struct of a variable's block, which the caller decorates further. 0 if that has been done. */
Id spirv_declare_block(Writer *writer, const Type *block, Form form, SpvDecoration kind);

/* Gives a member that is a matrix, or an array of them, its order and stride. */
void spirv_decorate_matrix(Writer *writer, Id record, uint32_t index, const Member *member, Form form);

Id spirv_cooperative_matrix_type(Writer *writer, const Type *type);
Id spirv_image_type(Writer *writer, const Type *type, ImageFormat format);
uint32_t spirv_member_offset(Writer *writer, const Type *record, uint32_t index, Form form);

Id spirv_type_in_form(Writer *writer, const Type *type, Form form);

static inline Id spirv_type(Writer *writer, const Type *type) {
    Id id = writer->type_ids[type->id];
    return LIKELY(id) ? id : spirv_type_in_form(writer, type, VALUE_FORM);
}

Id spirv_pointer_type(Writer *writer, SpvStorageClass storage_class, Id pointee);

/* Finds or declares a type from its operands, such as a struct of two results. */
Id spirv_declare_type(Writer *writer, SpvOp op, const uint32_t *words, uint32_t count);

/* ---- constants.c ---- */

Id spirv_scalar_constant(Writer *writer, Scalar scalar, uint64_t bits);

static inline Id spirv_uint(Writer *writer, uint32_t number) {
    return spirv_scalar_constant(writer, SCALAR_UINT, number);
}

/* A 32-bit integer, of whichever signedness costs less. */
Id spirv_index(Writer *writer, uint32_t number);

/* `words` are its type and then its parts. */
Id spirv_composite_constant(Writer *writer, const uint32_t *words, uint32_t count);

/* A scalar or a vector with this number in every component. */
Id spirv_number(Writer *writer, const Type *type, double number);

/* Writes the literal words of a scalar constant, and gives their number: 1 or 2. */
uint32_t spirv_literal(Scalar scalar, uint64_t bits, uint32_t *words);

/* Appends a constant's or a string's literal words. */
void spirv_append_literal(Writer *writer, WordArray *words, Value value);

/* What spirv_result() does while `specializing`. */
Id spirv_specialized_result(Writer *writer, SpvOp op, const uint32_t *words, uint32_t count);

/* A constant of a Scope or of MemorySemantics, with the capabilities that it needs. */
Id spirv_scope(Writer *writer, uint32_t scope);
Id spirv_semantics(Writer *writer, uint32_t semantics);

/* For a scope that the source chose. Where Vulkan bars it, in this stage or with these semantics, a wider one serves.
 */
Id spirv_memory_scope(Writer *writer, uint32_t scope, uint32_t semantics);

enum {
    SEMANTICS_ORDERS =
        SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask,
    SEMANTICS_STORAGE = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask |
                        SpvMemorySemanticsImageMemoryMask | SpvMemorySemanticsOutputMemoryMask
};

static inline bool stage_has_workgroups(swz_stage stage) {
    return stage == SWZ_STAGE_COMPUTE || stage == SWZ_STAGE_TASK || stage == SWZ_STAGE_MESH ||
           stage == SWZ_STAGE_TESS_CONTROL;
}

Id spirv_define_global(Writer *writer, Value value);

static inline Slot *spirv_slot(const Writer *writer, Value value) {
    return is_global(value) ? &writer->global_slots[value & ~GLOBAL_VALUE] : &writer->slots[value];
}

/* The id of a constant, a string or an operand of the instruction being written. That of a place is a pointer. */
static inline Id spirv_value(Writer *writer, Value value) {
    Id id = spirv_slot(writer, value)->id;
    return LIKELY(id) ? id : spirv_define_global(writer, value);
}

/* ---- narrow.c ---- */

void spirv_decide_widening(Writer *writer);

static inline bool is_narrow(const Type *type) {
    return type->contents & (HOLDS_8_BIT | HOLDS_16_BIT);
}

/* The kind that values of this one are held in. */
static inline Scalar spirv_held_as(Writer *writer, Scalar scalar) {
    if (LIKELY(!is_narrow(scalar_type(scalar))))
        return scalar;
    if (!writer->widening_decided)
        spirv_decide_widening(writer);
    return !(writer->widened >> scalar & 1) ? scalar
           : scalar_is_float(scalar)        ? SCALAR_FLOAT
           : scalar_is_signed(scalar)       ? SCALAR_INT
                                            : SCALAR_UINT;
}

/* Declares what it takes to keep the type's narrow numbers in that storage. */
void spirv_narrow_storage(Writer *writer, const Type *type, Storage storage);
void spirv_finish_narrow_types(Writer *writer);

/* ---- variables.c ---- */

void spirv_define_variable(Writer *writer, const Variable *variable);
void spirv_define_kept_variables(Writer *writer);

static inline void spirv_use_storage_buffer_class(Writer *writer) {
    if (writer->version < 130)
        spirv_extension(writer, "SPV_KHR_storage_buffer_storage_class");
}

/* Of a variable, a parameter or, with an `index` other than UNSET, a member. */
void spirv_decorate(Writer *writer, Id id, int32_t index, const uint32_t *words, uint32_t count);
void spirv_decorate_memory(Writer *writer, Id id, int32_t index, uint32_t flags);
void spirv_decorate_precision(Writer *writer, Id id, int32_t index, const Type *type, Precision precision);
void spirv_decorate_aliasing(Writer *writer, Id id, const Type *type, uint32_t flags, bool is_place);
void spirv_annotate(Writer *writer, Id id, int32_t index, const Annotation *annotations);

/* gl_PerVertex always has these, so they need their capabilities only where they are accessed. */
static inline bool is_optional_builtin(Builtin builtin) {
    return builtin == BUILTIN_POINT_SIZE || builtin == BUILTIN_CLIP_DISTANCE || builtin == BUILTIN_CULL_DISTANCE;
}

/* ---- modes.c ---- */

void spirv_write_entry_point(Writer *writer);
void spirv_write_modes(Writer *writer);

/* ---- debug.c ---- */

void spirv_name(Writer *writer, Id id, const char *name);
void spirv_write_sources(Writer *writer);
void spirv_line(Writer *writer);

/* ---- arithmetic.c and composites.c: operations with no effect, also on specialization constants ---- */

Id spirv_compute(Writer *writer, const Inst *inst);
Id spirv_compose(Writer *writer, const Inst *inst);
void spirv_extract(Writer *writer, Value value);
void spirv_convert(Writer *writer, Value value);
Id spirv_bitcast(Writer *writer, const Inst *inst);

/* The value, repeated if it is a scalar. */
Id spirv_spread(Writer *writer, Value value, unsigned components);

/* A scalar or a vector, between kinds that are taken as they are, not as they are held. */
Id spirv_change_scalar(Writer *writer, Id value, const Type *from, Scalar to);

/* ---- memory.c ---- */

/* The local that holds the result of accelerationStructureEXT(address). It is stored once, and stands for that value.
 */
static inline bool is_converted_structure(const Inst *place) {
    return place->op == OP_LOCAL && place->type->kind == TYPE_ACCELERATION_STRUCTURE;
}

Id spirv_change_form(Writer *writer, Id value, const Type *type, Form from, Form to);

/* Fills the slot of an instruction whose result has this form, converting it if its users need that. */
void spirv_set_result(Writer *writer, Value value, Id id, Form form);

/* The index of an OP_INDEX. An access chain takes it as signed, so an unsigned one may need widening. */
Id spirv_element_index(Writer *writer, const Inst *step);

void spirv_place(Writer *writer, Value value);
void spirv_write_load(Writer *writer, Value value);
void spirv_write_store(Writer *writer, const Inst *inst);
Id spirv_array_length(Writer *writer, const Inst *inst);
void spirv_mark_nonuniform(Writer *writer, Id id);

/* Under Vulkan's memory model, the scope in which accesses with these QualifierFlags are coherent, or 0. */
Id spirv_coherence(Writer *writer, uint32_t flags);

/* Samplers, images and their like go to instructions by value. Ray queries and hit objects go as pointers. */
static inline bool is_handle(const Type *type) {
    return is_opaque(type) && type->kind < TYPE_RAY_QUERY;
}

/* Converts from the place's form to that of values. A sampler, an image or an acceleration structure may be
 * loaded too, and if it is no place it is given back as it is. */
Id spirv_load(Writer *writer, Value place);

/* Writes the Memory Operands for reading or writing the place, if it needs any, and gives their number. */
enum { MOST_MEMORY_OPERANDS = 3 };
uint32_t spirv_memory_operands(Writer *writer, Value place, bool writing, uint32_t *words);

/* ---- atomics.c ---- */

Id spirv_atomic(Writer *writer, const Inst *inst);

/* ---- images.c ---- */

static inline bool has_derivatives(const Module *module) {
    return module->stage == SWZ_STAGE_FRAGMENT || has_mode(&module->modes, MODE_DERIVATIVE_GROUP);
}

Id spirv_texture(Writer *writer, const Inst *inst);

/* Loads the OpTypeImage of a sampler's, a texture's or an image's place. */
Id spirv_image(Writer *writer, Value place);

/* ---- functions.c ---- */

Id spirv_function(Writer *writer, uint32_t index);
void spirv_write_functions(Writer *writer);

/* ---- flow.c ---- */

void spirv_start_flow(Writer *writer);
void spirv_finish_flow(Writer *writer);
void spirv_control(Writer *writer, Value value);
Id spirv_phi(Writer *writer, const Inst *inst);

/* ---- heaps.c ---- */

Id spirv_heap(Writer *writer, bool of_samplers);
Id spirv_heap_pointer_type(Writer *writer);
Id spirv_descriptor_size(Writer *writer, Id descriptor);

/* Pointers for an OP_INDEX on an array in a heap, whose slot is filled in, and for an OP_TEXEL of one of its images. */
Id spirv_heap_element(Writer *writer, const Inst *inst, const Slot *slot);
Id spirv_heap_texel(Writer *writer, const Inst *inst, Id sample);

/* ---- heap_blocks.c ---- */

static inline SpvStorageClass buffer_storage_class(const Type *buffer) {
    return buffer->length == STORAGE_BUFFER ? SpvStorageClassStorageBuffer : SpvStorageClassUniform;
}

/* For an OP_DEREFERENCE of an offset in a heap, and of a buffer's descriptor. */
Slot spirv_enter_heap_block(Writer *writer, const Inst *inst);
Slot spirv_enter_buffer(Writer *writer, const Inst *inst);

/* For an OP_MEMBER or an OP_INDEX, whose slot is still its parent's. */
void spirv_step_in_heap_block(Writer *writer, Value place);

/* ---- abort.c ---- */

void spirv_abort(Writer *writer, const Inst *inst);

/* ---- intrinsics.c ---- */

/* Writes an OP_INTRINSIC of `writer->function`, and gives its result or 0. */
Id spirv_intrinsic(Writer *writer, const Inst *inst);

/* ---- builtins.c ---- */

/* The BuiltIn of a variable or a member; one that SPIR-V lacks is refused by `name`. */
SpvBuiltIn spirv_builtin(Writer *writer, Builtin builtin, const char *name);

/* Declares the capabilities and execution modes that go with using it in this stage. */
void spirv_use_builtin(Writer *writer, Builtin builtin);

/* Before writing: computes gl_SubGroupEqMaskARB, gl_ObjectToWorld3x4EXT and their kin from inputs that SPIR-V has. */
void spirv_derive_inputs(Module *module);

#endif
