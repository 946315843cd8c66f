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

typedef uint32_t Id;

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

typedef struct Flow Flow;

typedef struct Writer {
    Job *job;
    Module *module;
    Arena *arena;
    unsigned version, vulkan_version; /* as in SpirvTarget */
    bool memory_model;                /* Vulkan's */
    bool storage_buffer_class;
    bool names, debug_info;

    WordArray sections[SECTION_COUNT];
    Id next_id, entry_point, standard_set;
    uint64_t core_capabilities; /* a bit for each below 64 */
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
    Array(Import) files;   /* the OpString of each source file, by name */
    Id line_file, line;    /* of the OpLine in force */

    /* The function being written. */
    const Function *function;
    Slot *slots;      /* by Value */
    uint8_t *demands; /* by Value: see Demand */
    Flow *flow;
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

/* Appends an instruction, and gives the place of its `count` operands. */
static inline uint32_t *spirv_begin(Writer *writer, Section section, SpvOp op, uint32_t count) {
    WordArray *words = &writer->sections[section];
    array_reserve(writer->arena, words, count + 1);
    uint32_t *instruction = words->items + words->count;
    words->count += count + 1;
    instruction[0] = (count + 1) << SpvWordCountShift | op;
    return instruction + 1;
}

void spirv_emit(Writer *writer, Section section, SpvOp op, const uint32_t *words, uint32_t count);
void spirv_emit_string(Writer *writer, Section section, SpvOp op, const uint32_t *words, uint32_t count,
                       const char *text, size_t length);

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

/* ---- types.c ---- */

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

/* A constant of a Scope or of MemorySemantics, with the capabilities that it needs. */
Id spirv_scope(Writer *writer, uint32_t scope);
Id spirv_semantics(Writer *writer, uint32_t semantics);

Id spirv_define_global(Writer *writer, Value value);

static inline Slot *spirv_slot(const Writer *writer, Value value) {
    return is_global(value) ? &writer->global_slots[value & ~GLOBAL_VALUE] : &writer->slots[value];
}

/* The id of a constant, a string or an operand of the instruction being written. That of a place is a pointer. */
static inline Id spirv_value(Writer *writer, Value value) {
    Id id = spirv_slot(writer, value)->id;
    return LIKELY(id) ? id : spirv_define_global(writer, value);
}

/* ---- memory.c ---- */

/* Both convert between the place's form and that of values. A sampler, an image or an acceleration structure may be
 * loaded too, and if it is no place it is given back as it is. */
Id spirv_load(Writer *writer, Value place);
void spirv_store(Writer *writer, Value place, Id value);

/* Writes the Memory Operands for reading or writing the place, if it needs any, and gives their number. */
enum { MOST_MEMORY_OPERANDS = 3 };
uint32_t spirv_memory_operands(Writer *writer, Value place, bool writing, uint32_t *words);

/* ---- images.c ---- */

/* Loads the OpTypeImage of a sampler's, a texture's or an image's place. */
Id spirv_image(Writer *writer, Value place);

/* ---- functions.c ---- */

Id spirv_function(Writer *writer, uint32_t index);

/* ---- intrinsics.c ---- */

/* Writes an OP_INTRINSIC of `writer->function`, and gives its result or 0. */
Id spirv_intrinsic(Writer *writer, const Inst *inst);

/* ---- builtins.c ---- */

/* The BuiltIn of a variable or a member; one that SPIR-V lacks is refused by `name`. */
SpvBuiltIn spirv_builtin(Writer *writer, Builtin builtin, const char *name);

/* Declares the capabilities and execution modes that go with using it, as an input or an output of this stage. */
void spirv_use_builtin(Writer *writer, Builtin builtin, Storage storage);

/* Before writing: computes gl_SubGroupEqMaskARB, gl_ObjectToWorld3x4EXT and their kin from inputs that SPIR-V has. */
void spirv_derive_inputs(Module *module);

#endif
