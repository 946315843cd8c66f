/* Operations that are spelled as calls. */
#include "back/glsl/printer.h"

static const Type *operand_type(const Printer *printer, const Inst *inst, unsigned index) {
    return glsl_inst(printer, operand(inst, index))->type;
}

static GlslFeature feature_of(Op op) {
    if (op == OP_LDEXP || (op >= OP_BITFIELD_EXTRACT && op <= OP_FIND_MSB))
        return GLSL_INTEGER_FUNCTIONS;
    if (op >= OP_PACK_UNORM_2X16 && op <= OP_UNPACK_HALF_2X16)
        return strstr(op_spelling(op), "4x8") ? GLSL_PACK_4X8 : GLSL_PACK_2X16;
    if (op >= OP_DFDX && op <= OP_INTERPOLATE_AT_OFFSET)
        return op <= OP_FWIDTH          ? GLSL_DERIVATIVES
               : op <= OP_FWIDTH_COARSE ? GLSL_DERIVATIVE_CONTROL
                                        : GLSL_INTERPOLATION;
    return GLSL_ALWAYS;
}

/* A bit for each operand that may be a scalar beside vectors, provided that they all are. */
static unsigned scalar_operands(Op op) {
    switch (op) {
    case OP_STEP: return 1;
    case OP_MOD:
    case OP_MIN:
    case OP_MAX: return 2;
    case OP_SMOOTHSTEP: return 1 | 2;
    case OP_MIX: return 4;
    case OP_CLAMP:
    case OP_BITFIELD_EXTRACT: return 2 | 4;
    case OP_BITFIELD_INSERT: return 4 | 8;
    default: return 0;
    }
}

static const char *function_name(Op op) {
    static const char relations[][20] = {"equal",         "notEqual",    "lessThan",
                                         "lessThanEqual", "greaterThan", "greaterThanEqual"};
    if (op >= OP_EQUAL && op <= OP_GREATER_EQUAL)
        return relations[op - OP_EQUAL];
    return op == OP_NOT ? "not" : op == OP_MULTIPLY ? "matrixCompMult" : op_spelling(op);
}

static void print_function(Printer *printer, const Inst *inst) {
    unsigned scalars = scalar_operands(inst->op);
    FOR_RANGE (i, inst->count)
        if (scalars >> i & 1 && operand_type(printer, inst, i)->kind != TYPE_SCALAR)
            scalars = 0;
    unsigned components = op_traits[inst->op] & TRAIT_BY_COMPONENT ? inst->type->rows : 1;
    glsl_need(printer, feature_of(inst->op));
    if (inst->op >= OP_INTERPOLATE_AT_CENTROID &&
        place_variable(printer->function, inst->few[0])->type->contents & HOLDS_STRUCT)
        glsl_need_as(printer, GLSL_DESKTOP, "interpolating a member of a struct");
    if (!*function_name(inst->op))
        fail_not_implemented(printer->job, at(printer->position),
                             arena_printf(printer->arena, "%s in GLSL", op_name(inst->op)));
    glsl_print(printer, "%s(", function_name(inst->op));
    FOR_RANGE (i, inst->count) {
        text_string(printer->out, i ? ", " : "");
        glsl_spread(printer, inst->few[i], scalars >> i & 1 ? 1 : components);
    }
    text_char(printer->out, ')');
}

static void print_mix(Printer *printer, const Inst *inst) {
    glsl_print(printer, "mix(");
    glsl_spread(printer, inst->few[2], inst->type->rows);
    glsl_print(printer, ", ");
    glsl_spread(printer, inst->few[1], inst->type->rows);
    glsl_print(printer, ", %v)", inst->few[0]);
}

/* ---- Bits ---- */

static const char *bit_word(Scalar scalar, bool capital) {
    static const char words[SCALAR_COUNT][2][8] = {
        [SCALAR_INT16] = {"int16", "Int16"},    [SCALAR_UINT16] = {"uint16", "Uint16"},
        [SCALAR_INT] = {"int", "Int"},          [SCALAR_UINT] = {"uint", "Uint"},
        [SCALAR_INT64] = {"int64", "Int64"},    [SCALAR_UINT64] = {"uint64", "Uint64"},
        [SCALAR_HALF] = {"float16", "Float16"}, [SCALAR_FLOAT] = {"float", "Float"},
        [SCALAR_DOUBLE] = {"double", "Double"}};
    return words[scalar][capital];
}

static void print_bitcast(Printer *printer, const Inst *inst) {
    const Type *from = operand_type(printer, inst, 0), *to = inst->type;
    glsl_use_type(printer, from);
    glsl_use_type(printer, to);
    if (!is_numeric(from) || !is_numeric(to) ||
        (from->rows == to->rows && scalar_is_integer(from->scalar) && scalar_is_integer(to->scalar))) {
        glsl_type(printer, to);
    } else if (from->rows == to->rows) {
        glsl_need(printer, GLSL_BIT_ENCODING);
        glsl_print(printer, "%sBitsTo%s", bit_word(from->scalar, false), bit_word(to->scalar, true));
    } else {
        const Type *whole = from->rows < to->rows ? from : to, *pieces = whole == from ? to : from;
        unsigned bits = scalar_bits(pieces->scalar);
        glsl_print(printer, whole == from ? "unpack" : "pack");
        if (bits == 8)
            glsl_print(printer, "%u", scalar_bits(to->scalar));
        else
            glsl_print(printer, "%s%ux%u",
                       whole->scalar == SCALAR_DOUBLE     ? "Double"
                       : scalar_is_float(pieces->scalar)  ? "Float"
                       : scalar_is_signed(pieces->scalar) ? "Int"
                                                          : "Uint",
                       pieces->rows, bits);
    }
    glsl_arguments(printer, inst, 0);
}

/* ---- Atomic operations ---- */

static void print_atomic_name(Printer *printer, AtomicOp atomic, const Inst *place) {
    static const char names[][12] = {"Add",   "Subtract",  "Min",       "Max",      "And",
                                     "Or",    "Xor",       "Exchange",  "CompSwap", "Load",
                                     "Store", "Increment", "Decrement", "IncWrap",  "DecWrap"};
    if (place->type->kind == TYPE_ATOMIC_COUNTER) {
        bool is_later = atomic <= ATOMIC_COMPARE_EXCHANGE;
        if (is_later)
            glsl_need(printer, GLSL_COUNTER_OPERATIONS);
        glsl_print(printer, "atomicCounter%s%s", atomic == ATOMIC_LOAD ? "" : names[atomic],
                   is_later && printer->target.dialect.version < 460 ? "ARB" : "");
        return;
    }
    if (place->op == OP_TEXEL)
        glsl_need(printer, GLSL_IMAGE_ATOMICS);
    if (scalar_is_float(place->type->scalar) && place->op == OP_TEXEL && atomic == ATOMIC_EXCHANGE)
        glsl_need(printer, GLSL_FLOAT_EXCHANGE);
    else if (scalar_is_float(place->type->scalar))
        glsl_need_as(printer, atomic == ATOMIC_ADD || atomic == ATOMIC_EXCHANGE ? GLSL_FLOAT_ATOMICS : GLSL_NEVER,
                     "this atomic operation on floats");
    else if (scalar_bits(place->type->scalar) == 64)
        glsl_need(printer, GLSL_INT64_ATOMICS);
    glsl_print(printer, "%s%s", place->op == OP_TEXEL ? "imageAtomic" : "atomic", names[atomic]);
}

static void print_atomic(Printer *printer, const Inst *inst) {
    enum { PLACE, DATA, COMPARATOR, SCOPE };
    const Inst *place = glsl_inst(printer, operand(inst, PLACE));
    if (operand(inst, SCOPE))
        glsl_refuse(printer, "memory scopes and semantics");
    print_atomic_name(printer, inst->immediate, place);
    if (place->op == OP_TEXEL)
        glsl_print(printer, place->few[2] ? "(%v, %v, %v" : "(%v, %v", place->few[0], place->few[1], place->few[2]);
    else
        glsl_print(printer, "(%v", operand(inst, PLACE));
    if (operand(inst, COMPARATOR))
        glsl_print(printer, ", %v", operand(inst, COMPARATOR));
    if (operand(inst, DATA))
        glsl_print(printer, ", %v", operand(inst, DATA));
    text_char(printer->out, ')');
}

/* ---- The rest ---- */

static void print_intrinsic(Printer *printer, const Inst *inst) {
    const char *name = intrinsic_name(inst->immediate);
    if (inst->immediate == INTRINSIC_SPARSE_TEXELS_RESIDENT)
        glsl_need(printer, GLSL_SPARSE);
    else if (inst->immediate == INTRINSIC_BEGIN_INVOCATION_INTERLOCK ||
             inst->immediate == INTRINSIC_END_INVOCATION_INTERLOCK)
        glsl_need(printer, GLSL_INTERLOCK);
    else if (inst->immediate > INTRINSIC_GROUP_MEMORY_BARRIER)
        glsl_need_source_extensions(printer, name);
    else if (inst->immediate != INTRINSIC_BARRIER)
        glsl_need_as(printer, GLSL_IMAGES, "memory barriers");
    text_string(printer->out, name);
    glsl_arguments(printer, inst, 0);
}

static void print_emission(Printer *printer, const Inst *inst) {
    Value stream = operand(inst, 0);
    if (!stream || !constant_integer(printer->module, stream)) {
        glsl_print(printer, "%s()", op_spelling(inst->op));
        return;
    }
    glsl_need(printer, GLSL_STREAMS);
    glsl_print(printer, "%s(%v)", inst->op == OP_EMIT_VERTEX ? "EmitStreamVertex" : "EndStreamPrimitive", stream);
}

void glsl_call(Printer *printer, const Inst *inst) {
    switch (inst->op) {
    case OP_SELECT: print_mix(printer, inst); break;
    case OP_BITCAST: print_bitcast(printer, inst); break;
    case OP_ATOMIC: print_atomic(printer, inst); break;
    case OP_INTRINSIC: print_intrinsic(printer, inst); break;
    case OP_EMIT_VERTEX:
    case OP_END_PRIMITIVE: print_emission(printer, inst); break;
    case OP_SPIRV: glsl_refuse(printer, "SPIR-V instructions");
    case OP_DEMOTE:
        glsl_need(printer, GLSL_DEMOTE);
        glsl_print(printer, "demote");
        break;
    case OP_CALL:
        text_string(printer->out, printer->function_names[inst->immediate]);
        glsl_arguments(printer, inst, 0);
        break;
    case OP_CALL_SUBROUTINE:
        glsl_value(printer, operand(inst, 0), PRECEDENCE_POSTFIX);
        glsl_arguments(printer, inst, 1);
        break;
    default: print_function(printer, inst);
    }
}
