/* Operations that only compute. */
#include "back/spirv/writer.h"

/* A code is an opcode or, with this bit, an instruction of GLSL.std.450. */
enum { EXTENDED = 0x8000 };
#define GLSL(name) (EXTENDED | GLSLstd450##name)
#define EVERY(code)                                                                                                    \
    { code, code, code, code }

/* By the kind of the first operand. */
static const struct Codes {
    uint16_t of_float, of_signed, of_unsigned, of_bool;
} codes[OP_COUNT] = {
    [OP_EXTRACT_DYNAMIC] = EVERY(SpvOpVectorExtractDynamic),
    [OP_INSERT_DYNAMIC] = EVERY(SpvOpVectorInsertDynamic),
    [OP_NEGATE] = {SpvOpFNegate, SpvOpSNegate, SpvOpSNegate},
    [OP_ADD] = {SpvOpFAdd, SpvOpIAdd, SpvOpIAdd},
    [OP_SUBTRACT] = {SpvOpFSub, SpvOpISub, SpvOpISub},
    [OP_MULTIPLY] = {SpvOpFMul, SpvOpIMul, SpvOpIMul},
    [OP_DIVIDE] = {SpvOpFDiv, SpvOpSDiv, SpvOpUDiv},
    [OP_REMAINDER] = {0, SpvOpSMod, SpvOpUMod},
    [OP_MOD] = {SpvOpFMod},
    [OP_BIT_NOT] = EVERY(SpvOpNot),
    [OP_BIT_AND] = EVERY(SpvOpBitwiseAnd),
    [OP_BIT_OR] = EVERY(SpvOpBitwiseOr),
    [OP_BIT_XOR] = EVERY(SpvOpBitwiseXor),
    [OP_SHIFT_LEFT] = EVERY(SpvOpShiftLeftLogical),
    [OP_SHIFT_RIGHT] = {0, SpvOpShiftRightArithmetic, SpvOpShiftRightLogical},
    [OP_NOT] = EVERY(SpvOpLogicalNot),
    [OP_AND] = EVERY(SpvOpLogicalAnd),
    [OP_OR] = EVERY(SpvOpLogicalOr),
    [OP_EQUAL] = {SpvOpFOrdEqual, SpvOpIEqual, SpvOpIEqual, SpvOpLogicalEqual},
    [OP_NOT_EQUAL] = {SpvOpFUnordNotEqual, SpvOpINotEqual, SpvOpINotEqual, SpvOpLogicalNotEqual},
    [OP_LESS] = {SpvOpFOrdLessThan, SpvOpSLessThan, SpvOpULessThan},
    [OP_LESS_EQUAL] = {SpvOpFOrdLessThanEqual, SpvOpSLessThanEqual, SpvOpULessThanEqual},
    [OP_GREATER] = {SpvOpFOrdGreaterThan, SpvOpSGreaterThan, SpvOpUGreaterThan},
    [OP_GREATER_EQUAL] = {SpvOpFOrdGreaterThanEqual, SpvOpSGreaterThanEqual, SpvOpUGreaterThanEqual},
    [OP_IS_NAN] = {SpvOpIsNan},
    [OP_IS_INFINITE] = {SpvOpIsInf},
    [OP_ANY] = EVERY(SpvOpAny),
    [OP_ALL] = EVERY(SpvOpAll),
    [OP_RADIANS] = {GLSL(Radians)},
    [OP_DEGREES] = {GLSL(Degrees)},
    [OP_SIN] = {GLSL(Sin)},
    [OP_COS] = {GLSL(Cos)},
    [OP_TAN] = {GLSL(Tan)},
    [OP_ASIN] = {GLSL(Asin)},
    [OP_ACOS] = {GLSL(Acos)},
    [OP_ATAN] = {GLSL(Atan)},
    [OP_ATAN2] = {GLSL(Atan2)},
    [OP_SINH] = {GLSL(Sinh)},
    [OP_COSH] = {GLSL(Cosh)},
    [OP_TANH] = {GLSL(Tanh)},
    [OP_ASINH] = {GLSL(Asinh)},
    [OP_ACOSH] = {GLSL(Acosh)},
    [OP_ATANH] = {GLSL(Atanh)},
    [OP_POW] = {GLSL(Pow)},
    [OP_EXP] = {GLSL(Exp)},
    [OP_LOG] = {GLSL(Log)},
    [OP_EXP2] = {GLSL(Exp2)},
    [OP_LOG2] = {GLSL(Log2)},
    [OP_SQRT] = {GLSL(Sqrt)},
    [OP_INVERSE_SQRT] = {GLSL(InverseSqrt)},
    [OP_ABS] = {GLSL(FAbs), GLSL(SAbs)},
    [OP_SIGN] = {GLSL(FSign), GLSL(SSign)},
    [OP_FLOOR] = {GLSL(Floor)},
    [OP_TRUNC] = {GLSL(Trunc)},
    [OP_ROUND] = {GLSL(Round)},
    [OP_ROUND_EVEN] = {GLSL(RoundEven)},
    [OP_CEIL] = {GLSL(Ceil)},
    [OP_FRACT] = {GLSL(Fract)},
    [OP_MIN] = {GLSL(FMin), GLSL(SMin), GLSL(UMin)},
    [OP_MAX] = {GLSL(FMax), GLSL(SMax), GLSL(UMax)},
    [OP_CLAMP] = {GLSL(FClamp), GLSL(SClamp), GLSL(UClamp)},
    [OP_MIX] = {GLSL(FMix)},
    [OP_STEP] = {GLSL(Step)},
    [OP_SMOOTHSTEP] = {GLSL(SmoothStep)},
    [OP_FMA] = {GLSL(Fma)},
    [OP_LDEXP] = {GLSL(Ldexp)},
    [OP_MODF_FRACTION] = {GLSL(ModfStruct)},
    [OP_FREXP_SIGNIFICAND] = {GLSL(FrexpStruct)},
    [OP_FREXP_EXPONENT] = {GLSL(FrexpStruct)},
    [OP_ADD_CARRY] = EVERY(SpvOpIAddCarry),
    [OP_SUBTRACT_BORROW] = EVERY(SpvOpISubBorrow),
    [OP_MULTIPLY_HIGH] = {0, SpvOpSMulExtended, SpvOpUMulExtended},
    [OP_BITFIELD_EXTRACT] = {0, SpvOpBitFieldSExtract, SpvOpBitFieldUExtract},
    [OP_BITFIELD_INSERT] = EVERY(SpvOpBitFieldInsert),
    [OP_BITFIELD_REVERSE] = EVERY(SpvOpBitReverse),
    [OP_BIT_COUNT] = EVERY(SpvOpBitCount),
    [OP_FIND_LSB] = EVERY(GLSL(FindILsb)),
    [OP_FIND_MSB] = {0, GLSL(FindSMsb), GLSL(FindUMsb)},
    [OP_PACK_UNORM_2X16] = EVERY(GLSL(PackUnorm2x16)),
    [OP_PACK_SNORM_2X16] = EVERY(GLSL(PackSnorm2x16)),
    [OP_PACK_UNORM_4X8] = EVERY(GLSL(PackUnorm4x8)),
    [OP_PACK_SNORM_4X8] = EVERY(GLSL(PackSnorm4x8)),
    [OP_PACK_HALF_2X16] = EVERY(GLSL(PackHalf2x16)),
    [OP_UNPACK_UNORM_2X16] = EVERY(GLSL(UnpackUnorm2x16)),
    [OP_UNPACK_SNORM_2X16] = EVERY(GLSL(UnpackSnorm2x16)),
    [OP_UNPACK_UNORM_4X8] = EVERY(GLSL(UnpackUnorm4x8)),
    [OP_UNPACK_SNORM_4X8] = EVERY(GLSL(UnpackSnorm4x8)),
    [OP_UNPACK_HALF_2X16] = EVERY(GLSL(UnpackHalf2x16)),
    [OP_LENGTH] = {GLSL(Length)},
    [OP_DISTANCE] = {GLSL(Distance)},
    [OP_DOT] = {SpvOpDot},
    [OP_CROSS] = {GLSL(Cross)},
    [OP_NORMALIZE] = {GLSL(Normalize)},
    [OP_FACE_FORWARD] = {GLSL(FaceForward)},
    [OP_REFLECT] = {GLSL(Reflect)},
    [OP_REFRACT] = {GLSL(Refract)},
    [OP_MATRIX_MULTIPLY] = {SpvOpMatrixTimesMatrix},
    [OP_OUTER_PRODUCT] = {SpvOpOuterProduct},
    [OP_TRANSPOSE] = {SpvOpTranspose},
    [OP_DETERMINANT] = {GLSL(Determinant)},
    [OP_INVERSE] = {GLSL(MatrixInverse)},
    [OP_DFDX] = {SpvOpDPdx},
    [OP_DFDY] = {SpvOpDPdy},
    [OP_FWIDTH] = {SpvOpFwidth},
    [OP_DFDX_FINE] = {SpvOpDPdxFine},
    [OP_DFDY_FINE] = {SpvOpDPdyFine},
    [OP_FWIDTH_FINE] = {SpvOpFwidthFine},
    [OP_DFDX_COARSE] = {SpvOpDPdxCoarse},
    [OP_DFDY_COARSE] = {SpvOpDPdyCoarse},
    [OP_FWIDTH_COARSE] = {SpvOpFwidthCoarse},
    [OP_INTERPOLATE_AT_CENTROID] = {GLSL(InterpolateAtCentroid)},
    [OP_INTERPOLATE_AT_SAMPLE] = {GLSL(InterpolateAtSample)},
    [OP_INTERPOLATE_AT_OFFSET] = {GLSL(InterpolateAtOffset)},
};

static unsigned code_for(Writer *writer, Op op, Scalar scalar) {
    const struct Codes *row = &codes[op];
    unsigned code = scalar_is_float(scalar)    ? row->of_float
                    : scalar == SCALAR_BOOL    ? row->of_bool
                    : scalar_is_signed(scalar) ? row->of_signed
                                               : row->of_unsigned;
    if (UNLIKELY(writer->job->options->nan_clamp) && scalar_is_float(scalar) && op >= OP_MIN && op <= OP_CLAMP)
        code = op == OP_MIN ? GLSL(NMin) : op == OP_MAX ? GLSL(NMax) : GLSL(NClamp);
    if (UNLIKELY(!code))
        fail_not_implemented(
            writer->job, at(writer->position),
            arena_printf(writer->arena, "%s of '%s' in SPIR-V", op_name(op), scalar_spellings[scalar].name));
    return code;
}

static Id apply(Writer *writer, unsigned code, Id type, const Id *ids, uint32_t count) {
    uint32_t words[INLINE_OPERANDS + 3] = {type}, length = 1;
    if (code & EXTENDED) {
        if (!writer->standard_set)
            writer->standard_set = spirv_import(writer, "GLSL.std.450");
        words[length++] = writer->standard_set;
        words[length++] = code & ~(unsigned)EXTENDED;
    }
    FOR_RANGE (i, count)
        words[length++] = ids[i];
    return spirv_result(writer, code & EXTENDED ? SpvOpExtInst : code, words, length);
}

static const Type *operand_type(const Writer *writer, const Inst *inst, unsigned index) {
    return spirv_inst(writer, inst->few[index])->type;
}

static void spread_operands(Writer *writer, const Inst *inst, Id *ids) {
    /* A bit field's offset and width stay scalars. */
    unsigned spread =
        inst->op == OP_BITFIELD_EXTRACT || inst->op == OP_BITFIELD_INSERT ? inst->count - 2u : inst->count;
    if (inst->type->rows <= 1 || !(op_traits[inst->op] & TRAIT_BY_COMPONENT))
        spread = 0;
    FOR_RANGE (i, inst->count)
        ids[i] = i < spread ? spirv_spread(writer, inst->few[i], inst->type->rows) : spirv_value(writer, inst->few[i]);
}

static Id apply_to_operands(Writer *writer, const Inst *inst, unsigned code) {
    Id ids[INLINE_OPERANDS];
    spread_operands(writer, inst, ids);
    return apply(writer, code, spirv_type(writer, inst->type), ids, inst->count);
}

static Id apply_to_columns(Writer *writer, const Inst *inst, unsigned code) {
    Id wholes[2], ids[2], column = spirv_type(writer, part_type(inst->type, 0));
    uint32_t words[5] = {spirv_type(writer, inst->type)};
    spread_operands(writer, inst, wholes);
    FOR_RANGE (index, inst->type->columns) {
        FOR_RANGE (i, inst->count)
            ids[i] = operand_type(writer, inst, i)->kind == TYPE_MATRIX
                         ? SPIRV_RESULT(writer, SpvOpCompositeExtract, column, wholes[i], index)
                         : wholes[i];
        words[index + 1] = apply(writer, code, column, ids, inst->count);
    }
    return spirv_result(writer, SpvOpCompositeConstruct, words, inst->type->columns + 1);
}

static Id apply_to_cooperative_matrices(Writer *writer, const Inst *inst, unsigned code) {
    Id ids[2], type = spirv_type(writer, inst->type);
    FOR_RANGE (i, inst->count) {
        ids[i] = spirv_value(writer, inst->few[i]);
        if (operand_type(writer, inst, i)->kind == TYPE_SCALAR)
            ids[i] = SPIRV_RESULT(writer, SpvOpCompositeConstruct, type, ids[i]);
    }
    return apply(writer, code, type, ids, inst->count);
}

/* Gives 0 unless one instruction can take the scalar as it is. */
static Id scale(Writer *writer, const Inst *inst) {
    const Type *type = inst->type;
    if (type->kind == TYPE_SCALAR || (type->kind == TYPE_VECTOR && !scalar_is_float(type->scalar)))
        return 0;
    FOR_RANGE (i, 2)
        if (operand_type(writer, inst, i)->kind == TYPE_SCALAR)
            return SPIRV_RESULT(writer, type->kind == TYPE_VECTOR ? SpvOpVectorTimesScalar : SpvOpMatrixTimesScalar,
                                spirv_type(writer, type), spirv_value(writer, inst->few[1 - i]),
                                spirv_value(writer, inst->few[i]));
    return 0;
}

/* For the instructions that give a struct of two results. */
static Id one_of_two(Writer *writer, const Inst *inst, unsigned code) {
    const Type *first = inst->op == OP_FREXP_EXPONENT ? operand_type(writer, inst, 0) : inst->type;
    const Type *second = inst->op == OP_FREXP_SIGNIFICAND ? with_scalar(first, SCALAR_INT) : inst->type;
    Id ids[2];
    spread_operands(writer, inst, ids);
    Id pair = spirv_declare_type(writer, SpvOpTypeStruct, WORDS(spirv_type(writer, first), spirv_type(writer, second)));
    return SPIRV_RESULT(writer, SpvOpCompositeExtract, spirv_type(writer, inst->type),
                        apply(writer, code, pair, ids, inst->count),
                        inst->op != OP_MODF_FRACTION && inst->op != OP_FREXP_SIGNIFICAND);
}

/* Vulkan has derivatives and operations on bit fields only for 32 bits. */
static Id apply_in_32_bits(Writer *writer, const Inst *inst, unsigned code) {
    const Type *type = operand_type(writer, inst, 0);
    if (scalar_bits(type->scalar) > 32 || inst->op == OP_BITFIELD_REVERSE)
        fail_not_implemented(
            writer->job, at(writer->position),
            arena_printf(writer->arena, "%s() of '%s'", op_spelling(inst->op), type_name(writer->arena, type)));
    bool extends_sign = scalar_is_signed(type->scalar) && inst->op != OP_BIT_COUNT;
    Scalar wide = scalar_is_float(type->scalar) ? SCALAR_FLOAT : extends_sign ? SCALAR_INT : SCALAR_UINT;
    Id ids[INLINE_OPERANDS];
    spread_operands(writer, inst, ids);
    FOR_RANGE (i, inst->op == OP_BITFIELD_INSERT ? 2 : 1) {
        Scalar narrow = wide == SCALAR_UINT && scalar_is_signed(type->scalar) ? type->scalar + 1 : type->scalar;
        ids[i] = spirv_change_scalar(writer, spirv_change_scalar(writer, ids[i], type, narrow),
                                     with_scalar(type, narrow), wide);
    }
    Id result = apply(writer, code, spirv_type(writer, with_scalar(type, wide)), ids, inst->count);
    return spirv_change_scalar(writer, result, with_scalar(type, wide), inst->type->scalar);
}

/* OpSpecConstantOp has neither OpAny nor OpAll. */
static Id reduce_specialized(Writer *writer, const Inst *inst) {
    Id type = spirv_type(writer, BOOL_TYPE), vector = spirv_value(writer, inst->few[0]), result = 0;
    FOR_RANGE (i, operand_type(writer, inst, 0)->rows) {
        Id part = SPIRV_RESULT(writer, SpvOpCompositeExtract, type, vector, i);
        result =
            i ? SPIRV_RESULT(writer, inst->op == OP_ANY ? SpvOpLogicalOr : SpvOpLogicalAnd, type, result, part) : part;
    }
    return result;
}

static Id compute_specially(Writer *writer, const Inst *inst, const Type *first, unsigned code) {
    switch (inst->op) {
    case OP_ANY:
    case OP_ALL:
        if (first->kind == TYPE_SCALAR)
            return spirv_value(writer, inst->few[0]);
        return writer->specializing ? reduce_specialized(writer, inst) : 0;
    case OP_MODF_FRACTION:
    case OP_FREXP_SIGNIFICAND:
    case OP_FREXP_EXPONENT:
    case OP_ADD_CARRY:
    case OP_SUBTRACT_BORROW:
    case OP_MULTIPLY_HIGH: return one_of_two(writer, inst, code);
    case OP_DOT:
        if (first->scalar == SCALAR_BFLOAT16)
            spirv_capability(writer, SpvCapabilityBFloat16DotProductKHR);
        return first->kind == TYPE_SCALAR ? apply_to_operands(writer, inst, SpvOpFMul) : 0;
    case OP_MATRIX_MULTIPLY:
        if (inst->type->kind == TYPE_MATRIX)
            return 0;
        return apply_to_operands(writer, inst,
                                 first->kind == TYPE_MATRIX ? SpvOpMatrixTimesVector : SpvOpVectorTimesMatrix);
    case OP_INTERPOLATE_AT_CENTROID:
    case OP_INTERPOLATE_AT_SAMPLE:
    case OP_INTERPOLATE_AT_OFFSET:
        spirv_capability(writer, SpvCapabilityInterpolationFunction);
        if (first->scalar == SCALAR_HALF)
            spirv_refuse(writer, "interpolation functions for 16-bit inputs");
        return 0;
    default: break;
    }
    if (inst->op >= OP_DFDX && !has_derivatives(writer->module)) {
        if (!module_has_extension(writer->module, "GL_NV_compute_shader_derivatives"))
            spirv_refuse(writer, "derivatives in a stage that states no derivative group");
        return spirv_number(writer, inst->type, 0); /* as that extension says */
    }
    if (inst->op >= OP_DFDX_FINE && inst->op <= OP_FWIDTH_COARSE)
        spirv_capability(writer, SpvCapabilityDerivativeControl);
    bool only_32_bits = (inst->op >= OP_BITFIELD_EXTRACT && inst->op <= OP_FIND_MSB) || inst->op >= OP_DFDX;
    return only_32_bits && scalar_bits(first->scalar) != 32 ? apply_in_32_bits(writer, inst, code) : 0;
}

Id spirv_compute(Writer *writer, const Inst *inst) {
    if (inst->op == OP_BITCAST)
        return spirv_bitcast(writer, inst);
    if (inst->op == OP_ARRAY_LENGTH)
        return spirv_array_length(writer, inst);
    if (inst->op <= OP_SHUFFLE || inst->op == OP_SELECT)
        return spirv_compose(writer, inst);
    if (UNLIKELY(inst->op == OP_RECIPROCAL))
        return SPIRV_RESULT(writer, SpvOpFDiv, spirv_type(writer, inst->type), spirv_number(writer, inst->type, 1),
                            spirv_value(writer, inst->few[0]));
    const Type *first = operand_type(writer, inst, 0);
    unsigned code = code_for(writer, inst->op, first->scalar);
    Id id = 0;
    if (inst->op == OP_MULTIPLY)
        id = scale(writer, inst);
    else if (inst->op >= OP_MODF_FRACTION || inst->op == OP_ANY || inst->op == OP_ALL)
        id = compute_specially(writer, inst, first, code);
    if (id)
        return id;
    if (UNLIKELY(inst->type->kind >= TYPE_MATRIX) && op_traits[inst->op] & TRAIT_BY_COMPONENT)
        return inst->type->kind == TYPE_MATRIX ? apply_to_columns(writer, inst, code)
                                               : apply_to_cooperative_matrices(writer, inst, code);
    return apply_to_operands(writer, inst, code);
}
