/* Making composites and taking them apart, selection, and conversions. */
#include "back/spirv/writer.h"

Id spirv_spread(Writer *writer, Value value, unsigned components) {
    const Inst *inst = spirv_inst(writer, value);
    Id id = spirv_value(writer, value);
    if (components <= 1 || inst->type->kind != TYPE_SCALAR)
        return id;
    uint32_t words[] = {spirv_type(writer, vector_type(inst->type->scalar, components)), id, id, id, id};
    if (inst->op == OP_CONSTANT)
        return spirv_composite_constant(writer, words, components + 1);
    return spirv_result(writer, SpvOpCompositeConstruct, words, components + 1);
}

static Id extract_part(Writer *writer, Id composite, const Type *type, uint32_t index) {
    return SPIRV_RESULT(writer, SpvOpCompositeExtract, spirv_type(writer, part_type(type, index)), composite, index);
}

static Id construct(Writer *writer, const Inst *inst) {
    uint32_t *words = spirv_words(writer, MAX(inst->count, 4) + 1), count = 1;
    words[0] = spirv_type(writer, inst->type);
    FOR_RANGE (i, inst->count) {
        const Type *type = spirv_inst(writer, operands(inst)[i])->type;
        Id id = spirv_value(writer, operands(inst)[i]);
        /* A constant vector is made of scalars only. */
        if (writer->specializing && inst->type->kind == TYPE_VECTOR && type->kind == TYPE_VECTOR)
            FOR_RANGE (component, type->rows)
                words[count++] = extract_part(writer, id, type, component);
        else
            words[count++] = id;
    }
    return spirv_result(writer, SpvOpCompositeConstruct, words, count);
}

static Id shuffle(Writer *writer, const Inst *inst) {
    unsigned components = inst->type->rows;
    if (spirv_inst(writer, inst->few[0])->type->kind == TYPE_SCALAR)
        return spirv_spread(writer, inst->few[0], components);
    uint32_t words[7] = {spirv_type(writer, inst->type), spirv_value(writer, inst->few[0]),
                         spirv_value(writer, inst->few[inst->count - 1])};
    FOR_RANGE (i, components)
        words[3 + i] = swizzle_lane(inst->immediate, i);
    return spirv_result(writer, SpvOpVectorShuffle, words, 3 + components);
}

/* Before SPIR-V 1.4, OpSelect takes only scalars and vectors, and a condition of the same size. */
static Id select_by_parts(Writer *writer, const Type *type, Value condition, Id if_true, Id if_false) {
    if (type->kind <= TYPE_VECTOR || !part_count(type))
        return SPIRV_RESULT(writer, SpvOpSelect, spirv_type(writer, type), spirv_spread(writer, condition, type->rows),
                            if_true, if_false);
    if (type->contents & HOLDS_SPECIALIZED_ARRAY)
        spirv_need_version(writer, 140, "choosing between arrays that a specialization constant sizes");
    uint32_t count = part_count(type);
    if (count >= UINT16_MAX)
        spirv_too_long(writer);
    uint32_t *words = spirv_words(writer, count + 1);
    words[0] = spirv_type(writer, type);
    FOR_RANGE (i, count) {
        Id first = extract_part(writer, if_true, type, i), second = extract_part(writer, if_false, type, i);
        words[i + 1] = select_by_parts(writer, part_type(type, i), condition, first, second);
    }
    return spirv_result(writer, SpvOpCompositeConstruct, words, count + 1);
}

static Id select_value(Writer *writer, const Inst *inst) {
    unsigned components = inst->type->kind == TYPE_VECTOR ? inst->type->rows : 1;
    Id if_true = spirv_spread(writer, inst->few[1], components);
    Id if_false = spirv_spread(writer, inst->few[2], components);
    if (writer->version < 140)
        return select_by_parts(writer, inst->type, inst->few[0], if_true, if_false);
    return SPIRV_RESULT(writer, SpvOpSelect, spirv_type(writer, inst->type), spirv_value(writer, inst->few[0]), if_true,
                        if_false);
}

Id spirv_compose(Writer *writer, const Inst *inst) {
    switch (inst->op) {
    case OP_CONSTRUCT: return construct(writer, inst);
    case OP_SELECT: return select_value(writer, inst);
    case OP_INSERT:
        return SPIRV_RESULT(writer, SpvOpCompositeInsert, spirv_type(writer, inst->type),
                            spirv_value(writer, inst->few[1]), spirv_value(writer, inst->few[0]), inst->immediate);
    default: return shuffle(writer, inst);
    }
}

/* One instruction for the whole path from the nearest composite that has an id. */
void spirv_extract(Writer *writer, Value value) {
    enum { MOST_STEPS = MOST_TYPE_DEPTH + 4 };
    Value steps[MOST_STEPS];
    uint32_t words[MOST_STEPS + 2], count = 0;
    Value base = value;
    do {
        steps[count++] = base;
        base = spirv_inst(writer, base)->few[0];
    } while (!is_global(base) && !writer->slots[base].id);
    words[1] = spirv_value(writer, base);
    Form form = spirv_slot(writer, base)->form;
    const Type *type = spirv_inst(writer, base)->type;
    FOR_RANGE (i, count) {
        const Inst *step = spirv_inst(writer, steps[count - 1 - i]);
        words[i + 2] = step->immediate;
        if (form.layout != LAYOUT_VALUE)
            form = part_form(type, step->immediate, form);
        type = step->type;
    }
    words[0] = form.layout == LAYOUT_VALUE ? spirv_type(writer, type) : spirv_type_in_form(writer, type, form);
    spirv_set_result(writer, value, spirv_result(writer, SpvOpCompositeExtract, words, count + 2), form);
}

/* ---- Conversions ---- */

static const Form true_width = {LAYOUT_INTERFACE};

static Scalar unsigned_kind(Scalar scalar) {
    return scalar_is_signed(scalar) ? scalar + 1 : scalar;
}

/* For all but bools, and for integers of different widths. */
static SpvOp conversion_op(Scalar from, Scalar to) {
    if (scalar_is_float(from))
        return scalar_is_float(to) ? SpvOpFConvert : scalar_is_signed(to) ? SpvOpConvertFToS : SpvOpConvertFToU;
    if (scalar_is_float(to))
        return scalar_is_signed(from) ? SpvOpConvertSToF : SpvOpConvertUToF;
    if (scalar_bits(from) == scalar_bits(to))
        return SpvOpBitcast;
    /* Narrowing drops the same bits either way, and only this one may give a signed result. */
    return scalar_is_signed(from) || scalar_bits(to) < scalar_bits(from) ? SpvOpSConvert : SpvOpUConvert;
}

Id spirv_change_scalar(Writer *writer, Id value, const Type *from, Scalar to) {
    if (from->scalar == to)
        return value;
    const Type *type = with_scalar(from, to);
    if (to == SCALAR_BOOL)
        return SPIRV_RESULT(writer, scalar_is_float(from->scalar) ? SpvOpFUnordNotEqual : SpvOpINotEqual,
                            spirv_type(writer, type), value, spirv_number(writer, from, 0));
    if (from->scalar == SCALAR_BOOL)
        return SPIRV_RESULT(writer, SpvOpSelect, spirv_type(writer, type), value, spirv_number(writer, type, 1),
                            spirv_number(writer, type, 0));
    SpvOp op = conversion_op(from->scalar, to);
    if (op == SpvOpUConvert && scalar_is_signed(to)) {
        Id wide = spirv_change_scalar(writer, value, from, unsigned_kind(to));
        return spirv_change_scalar(writer, wide, with_scalar(from, unsigned_kind(to)), to);
    }
    Id result_type = spirv_type_in_form(writer, type, true_width);
    /* OpSpecConstantOp has no OpBitcast, and OpUConvert only from SPIR-V 1.4. */
    if (writer->specializing && op == SpvOpBitcast)
        return SPIRV_RESULT(writer, SpvOpIAdd, result_type, value, spirv_number(writer, type, 0));
    if (writer->specializing && op == SpvOpUConvert && writer->version < 140)
        return SPIRV_RESULT(writer, SpvOpBitwiseAnd, result_type,
                            SPIRV_RESULT(writer, SpvOpSConvert, result_type, value),
                            spirv_number(writer, type, (double)(((uint64_t)1 << scalar_bits(from->scalar)) - 1)));
    return SPIRV_RESULT(writer, op, result_type, value);
}

static Id convert_columns(Writer *writer, Id matrix, const Type *from, const Type *to) {
    uint32_t words[5] = {spirv_type(writer, to)};
    FOR_RANGE (i, to->columns)
        words[i + 1] =
            spirv_change_scalar(writer, extract_part(writer, matrix, from, i), part_type(from, i), to->scalar);
    return spirv_result(writer, SpvOpCompositeConstruct, words, to->columns + 1);
}

static Id convert_cooperative_matrix(Writer *writer, Id matrix, const Type *from, const Type *to) {
    Id type = spirv_type(writer, to);
    if (type == spirv_type(writer, from))
        return matrix;
    bool changes_use = to->parameter_count == 4 && constant_integer(writer->module, to->parameters[3]) !=
                                                       constant_integer(writer->module, from->parameters[3]);
    if (changes_use)
        spirv_capability(writer, SpvCapabilityCooperativeMatrixConversionsNV);
    if (from->scalar == to->scalar)
        return SPIRV_RESULT(writer, SpvOpCooperativeMatrixConvertNV, type, matrix);
    SpvOp op = conversion_op(from->scalar, to->scalar);
    if (op != SpvOpUConvert || !scalar_is_signed(to->scalar))
        return SPIRV_RESULT(writer, op, type, matrix);
    Type wide = *to;
    wide.scalar = unsigned_kind(to->scalar);
    return SPIRV_RESULT(writer, SpvOpBitcast, type,
                        SPIRV_RESULT(writer, op, spirv_cooperative_matrix_type(writer, &wide), matrix));
}

void spirv_convert(Writer *writer, Value value) {
    const Inst *inst = spirv_inst(writer, value);
    const Type *from = spirv_inst(writer, inst->few[0])->type, *to = inst->type;
    if (UNLIKELY(scalar_is_microscaling(to->scalar)))
        fail(writer->job, at(writer->position), "only a constant can be converted to '%s'; build its bits instead",
             scalar_spellings[to->scalar].name);
    Id id = spirv_value(writer, inst->few[0]);
    if (!is_scalar_or_vector(to)) {
        spirv_slot(writer, value)->id = to->kind == TYPE_MATRIX ? convert_columns(writer, id, from, to)
                                                                : convert_cooperative_matrix(writer, id, from, to);
        return;
    }
    Scalar held = spirv_held_as(writer, to->scalar);
    id = spirv_change_scalar(writer, id, with_scalar(from, spirv_held_as(writer, from->scalar)), held);
    /* A widened result is rounded or wrapped by way of its true width. */
    if (held != to->scalar)
        id = spirv_change_scalar(writer, id, with_scalar(to, held), to->scalar);
    spirv_set_result(writer, value, id, held == to->scalar ? VALUE_FORM : true_width);
}

Id spirv_bitcast(Writer *writer, const Inst *inst) {
    const Type *from = spirv_inst(writer, inst->few[0])->type, *to = inst->type;
    Id id = spirv_value(writer, inst->few[0]);
    if (is_scalar_or_vector(to) && is_scalar_or_vector(from) && from->rows == to->rows &&
        scalar_is_integer(to->scalar) && scalar_is_integer(from->scalar))
        return spirv_change_scalar(writer, id, from, to->scalar);
    SpvOp op = SpvOpBitcast;
    if (to->kind == TYPE_ACCELERATION_STRUCTURE)
        op = SpvOpConvertUToAccelerationStructureKHR;
    else if (is_opaque(to) || is_opaque(from))
        spirv_refuse(writer, "bindless samplers and images");
    else if (to->kind == TYPE_POINTER && from->kind == TYPE_SCALAR)
        op = SpvOpConvertUToPtr;
    else if (from->kind == TYPE_POINTER && to->kind == TYPE_SCALAR)
        op = SpvOpConvertPtrToU;
    const Type *made = op == SpvOpConvertPtrToU ? scalar_type(SCALAR_UINT64) : to;
    id = SPIRV_RESULT(writer, op, spirv_type(writer, made), id);
    return made == to ? id : spirv_change_scalar(writer, id, made, to->scalar);
}
