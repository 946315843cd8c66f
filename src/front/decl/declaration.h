/* Declarations (GLSL 4.60, chapter 4 and 6.1). */
#ifndef FRONT_DECL_DECLARATION_H
#define FRONT_DECL_DECLARATION_H

#include "front/expr/expression.h"

/* What a layout qualifier sets, if that is not one of the stage's modes. */
typedef enum Slot {
    SLOT_LOCATION,
    SLOT_COMPONENT,
    SLOT_INDEX,
    SLOT_SET,
    SLOT_BINDING,
    SLOT_INPUT_ATTACHMENT,
    SLOT_OFFSET,
    SLOT_ALIGN,
    SLOT_XFB_BUFFER,
    SLOT_XFB_OFFSET,
    SLOT_XFB_STRIDE,
    SLOT_STREAM,
    SLOT_CONSTANT_ID,
    SLOT_PACKING,
    SLOT_ROW_MAJOR,
    SLOT_FORMAT,
    SLOT_BLOCK_STORAGE,
    SLOT_BUFFER_REFERENCE,
    SLOT_REFERENCE_ALIGN,
    SLOT_SAMPLER_FLAGS,
    SLOT_IMAGE_FLAGS,
    SLOT_NONCOHERENT,
    SLOT_PRIMITIVE,
    SLOT_SIZE_X_ID,
    SLOT_SIZE_Y_ID,
    SLOT_SIZE_Z_ID,
    SLOT_DESCRIPTOR_HEAP,
    SLOT_DESCRIPTOR_STRIDE,
    SLOT_DESCRIPTOR_SIZE,
    SLOT_HEAP_OFFSET, /* a Value */
    SLOT_BUFFER_TYPE,
    /* These only ask for something in the SPIR-V. */
    SLOT_TILE_ATTACHMENT,
    SLOT_BANK,
    SLOT_MEMBER_OFFSET,
    SLOT_PASSTHROUGH,
    SLOT_COUNT
} Slot;

typedef uint64_t SlotSet;
_Static_assert(SLOT_COUNT <= 64 && MODE_COUNT <= 64, "Specifiers has a bit for each");

#define SLOT_BIT(name) ((SlotSet)1 << SLOT_##name)
#define MODE_BIT(name) ((uint64_t)1 << MODE_##name)
#define HEAP_SLOTS (SLOT_BIT(DESCRIPTOR_HEAP) | SLOT_BIT(DESCRIPTOR_STRIDE))
#define LOCAL_SIZE_MODES (MODE_BIT(LOCAL_SIZE_X) | MODE_BIT(LOCAL_SIZE_Y) | MODE_BIT(LOCAL_SIZE_Z))
#define XFB_SLOTS (SLOT_BIT(XFB_BUFFER) | SLOT_BIT(XFB_OFFSET) | SLOT_BIT(XFB_STRIDE))

typedef struct LayoutValue {
    const char *name;
    int32_t value;
    Position position;
} LayoutValue;

/* The qualifiers before a type. */
typedef struct Specifiers {
    Range range;    /* empty if there are none */
    uint32_t flags; /* QualifierFlag */
    SlotSet slots;  /* a bit for each that is given */
    uint64_t modes;
    uint8_t storage; /* a Storage or a StorageWord; STORAGE_PRIVATE if none */
    uint8_t precision;
    bool is_const, is_subroutine, defines_struct;
    bool has_misfit;                               /* one that does not apply was reported */
    bool by_reference, is_literal, is_instruction; /* of GL_EXT_spirv_intrinsics, as are the next three */
    uint32_t opcode;
    Value instruction_set;
    const Annotation *annotations;
    Array(const Symbol *) subroutine_types;
    LayoutValue given[SLOT_COUNT + MODE_COUNT]; /* only where `slots` and `modes` say */
} Specifiers;

static inline bool has_specifiers(const Specifiers *specifiers) {
    return specifiers->range.end != 0;
}

static inline bool has_slot(const Specifiers *specifiers, Slot slot) {
    return specifiers->slots >> slot & 1;
}

static inline int32_t slot_or(const Specifiers *specifiers, Slot slot, int32_t otherwise) {
    return has_slot(specifiers, slot) ? specifiers->given[slot].value : otherwise;
}

static inline Range slot_range(const Specifiers *specifiers, Slot slot) {
    return at(specifiers->given[slot].position);
}

/* A variable, a block or a member that is being declared. */
typedef struct Declarator {
    Specifiers *specifiers;
    Identifier *name; /* NULL for a block with no instance name */
    Range range;
    const Type *type;
    Storage storage;
    Qualifiers qualifiers;
} Declarator;

/* ---- specifiers.c ---- */

void parse_specifiers(Parser *parser, Specifiers *specifiers);

/* Each reports and drops whatever is not allowed. `what` names the thing declared: "a local variable". */
void allow_flags(Parser *parser, Specifiers *specifiers, uint32_t flags, const char *what);
void allow_layout(Parser *parser, Specifiers *specifiers, SlotSet slots, uint64_t modes, const char *what);
void allow_no_storage(Parser *parser, Specifiers *specifiers, const char *what);

/* The storage that the specifiers mean at global scope, in this stage. */
Storage global_storage(Parser *parser, Specifiers *specifiers);

const char *storage_word(unsigned storage);

/* ---- layout.c ---- */

void parse_layout(Parser *parser, Specifiers *specifiers);

/* Copies the numbers and the format that are given. */
void apply_layout(const Specifiers *specifiers, Qualifiers *qualifiers);

/* ---- stage_layout.c ---- */

/* A declaration of qualifiers alone: `layout(triangles) in;` */
void declare_defaults(Parser *parser, Specifiers *specifiers);

/* Records the modes that are given, and reports any that contradicts an earlier one. */
void apply_modes(Parser *parser, const Specifiers *specifiers);
void record_mode(Parser *parser, Mode mode, int32_t value, Position position);

/* Whether inputs or outputs with these flags are arrays by vertex in this stage. */
bool is_per_vertex(const Parser *parser, Storage storage, uint32_t flags);

/* Sizes such an array, now or when the layout comes. */
void size_per_vertex_array(Parser *parser, Variable *variable);

/* A geometry shader that passes its primitive through need not say what it emits. */
void finish_passthrough(Parser *parser);

/* A mesh shader has an array of indices for each kind of primitive, and may use only its own kind's. */
void check_primitive_indices(Parser *parser);

/* ---- workgroups.c ---- */

bool has_workgroups(const Parser *parser);
void apply_local_size(Parser *parser, const Specifiers *specifiers);

/* At the end of the source: a size that is not given is 1. */
void finish_local_size(Parser *parser);
Expr *make_workgroup_size(Parser *parser, Range range);

/* ---- types.c ---- */

static inline bool at_type(const Parser *parser) {
    return (parser->token.kind >= TOKEN_TYPE && parser->token.kind <= TOKEN_SPIRV_TYPE) ||
           next_is(parser, TOKEN_UNSIGNED);
}

/* With the array sizes that follow it. A struct can be defined only where there are specifiers. */
const Type *parse_type(Parser *parser, Specifiers *specifiers);
const Type *parse_array_sizes(Parser *parser, const Type *element);

typedef Array(Member) Members;

/* Reads '{' members '}'. `check` is given each member with its precision set, and adds its other qualifiers. */
typedef void MemberCheck(Parser *parser, Declarator *member, void *user);
Members parse_members(Parser *parser, MemberCheck *check, void *user);

void check_type_size(Parser *parser, const Type *type, Range range);

/* ---- templates.c ---- */

const Type *parse_template(Parser *parser);

/* From its parameters, in angle brackets or as the arguments of createTensorLayoutNV() and createTensorViewNV(). */
const Type *tensor_addressing_type(Parser *parser, SpelledType opcode, Expr *arguments, Range range);

/* ---- precision.c ---- */

void parse_precision_statement(Parser *parser);

/* After a mistake in what may have been a precision statement, so that its loss is not reported too. */
COLD void assume_float_precision(Parser *parser);

/* The stated or default precision of something of this type. */
Precision resolve_precision(Parser *parser, const Specifiers *specifiers, const Type *type, Range range);

/* ---- declaration.c, variables.c ---- */

/* False if it was the start of a constructor after all: the type is then pending. */
bool parse_declaration(Parser *parser);

/* At the end of the source: settles what no declaration did, and checks what only all of them can show. */
void finish_declarations(Parser *parser);

/* The rest of one declarator, after its name. */
void declare_variable(Parser *parser, Specifiers *specifiers, const Type *base, Identifier *name, Range range);

/* With the declarator's constant_id. It is a plain constant if the options fix its value. */
Value specialization_constant(Parser *parser, const Declarator *declarator, const Expr *initializer);

/* NULL if there is none. An array takes its missing sizes from it. */
Expr *parse_variable_initializer(Parser *parser, Declarator *declarator);
void initialize_variable(Parser *parser, Variable *variable, const Expr *initializer);

/* In OpenGL and ES, what is read before it is written is zero. */
bool starts_at_zero(const Parser *parser, const Type *type);

/* Reports a type that only a private variable may have. */
void check_storable(Parser *parser, const Declarator *declarator);

/* Makes the module's variable for a declarator. */
Variable *new_global(Parser *parser, const Declarator *declarator);

/* ---- interface.c: inputs and outputs ---- */

/* The flags and layout that an input or an output may have here. */
uint32_t varying_flags(const Parser *parser, Storage storage);
SlotSet varying_slots(const Parser *parser, Storage storage);

void check_interface_variable(Parser *parser, Declarator *declarator);

/* For a variable without its per-vertex array, and for a block's member. */
void check_varying_type(Parser *parser, Declarator *declarator, const Type *type, bool is_member);
void check_location(Parser *parser, const Declarator *declarator);

/* Reports one that must be an array by vertex and is not. Gives the type of one vertex's part. */
const Type *check_per_vertex(Parser *parser, const Declarator *declarator);

/* Gives an output its stream and capture buffer, stated or default, and checks its capture layout. */
void apply_capture(Parser *parser, Declarator *declarator, int32_t default_buffer, int32_t default_stream);

/* ---- resources.c: uniforms and opaque types ---- */

void check_uniform(Parser *parser, Declarator *declarator);

/* Marks an array of descriptors that lies in a heap. */
void check_descriptor_heap(Parser *parser, Declarator *declarator);
void check_binding(Parser *parser, const Declarator *declarator);

/* The flags and layout that the type brings, wherever it is declared. */
uint32_t opaque_flags(const Type *type);
SlotSet opaque_slots(const Type *type);
void check_image_format(Parser *parser, const Declarator *declarator, bool is_required);

/* Reports an opaque type where only a uniform or a parameter may have one. */
void check_not_opaque(Parser *parser, const Declarator *declarator, const char *what);

/* `layout(binding = 1, offset = 8) uniform atomic_uint;` */
void set_counter_defaults(Parser *parser, const Specifiers *specifiers);

/* ---- blocks.c ---- */

void parse_block(Parser *parser, Specifiers *specifiers);
void declare_buffer_reference(Parser *parser, const Specifiers *specifiers, Identifier *name, Range range);

/* A reference that was only ever declared points at a block with no members. */
void finish_buffer_references(Module *module);

/* A member's `layout(buffer_reference) buffer { ... }`, from the brace on. */
const Type *parse_unnamed_reference(Parser *parser, Specifiers *specifiers);

/* ---- heaps.c ---- */

/* A constant expression, or a private variable that holds the offset. NO_VALUE after an error. */
Value parse_heap_offset(Parser *parser);
void check_heap_member(Parser *parser, Declarator *member);
void declare_buffer_type(Parser *parser, Identifier *name, Range range, const Declarator *instance);

/* ---- builtin_constants.c ---- */

/* `layout(constant_id = 1) gl_MaxLights;`, from the name on. */
void specialize_builtin_constant(Parser *parser, Specifiers *specifiers);

/* `const bool gl_EnableOpacityMicromapEXT = true;`, after the name. False for any other name. */
bool redeclare_micromap_mode(Parser *parser, Declarator *declarator);

/* ---- redeclare.c ---- */

void adopt_builtin_variable(Parser *parser, Symbol *symbol, Variable *variable);

/* True if the declarator names an existing built-in or unsized array, which it then changes. */
bool redeclare_variable(Parser *parser, Declarator *declarator);

/* gl_PerVertex and its kin. */
void redeclare_block(Parser *parser, const Declarator *block);

/* `invariant x, y;` and `precise x;` */
void parse_requalification(Parser *parser, Specifiers *specifiers);
void check_invariant(Parser *parser, Storage storage, Range range);

/* ---- functions.c ---- */

/* In a list of parameters or arguments, `(void)` means `()`. */
static inline void skip_lone_void(Parser *parser) {
    if (next_is(parser, TOKEN_TYPE) && current_word(parser)->type == VOID_TYPE &&
        peek(parser)->kind == TOKEN_RIGHT_PAREN)
        advance(parser);
}

/* From the parameters' opening parenthesis on. */
void parse_function(Parser *parser, Specifiers *specifiers, const Type *return_type, Identifier *name, Range range);

/* ---- spirv_intrinsics.c ---- */

void parse_spirv_qualifier(Parser *parser, Specifiers *specifiers);
const Type *parse_spirv_type(Parser *parser);

/* For the slots from SLOT_TILE_ATTACHMENT on. */
void annotate_layout(Parser *parser, Specifiers *specifiers, Slot slot, int32_t value);

bool has_spelled_storage(const Specifiers *specifiers);
bool is_spelled_builtin(const Qualifiers *qualifiers);

#endif
