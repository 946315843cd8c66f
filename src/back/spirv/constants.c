/* Constants, specialization constants and expressions on them. */
#include "back/spirv/writer.h"

/* `key` is an opcode, a type and operands. */
static Id intern_constant(Writer *writer, const uint32_t *key, uint32_t count) {
    Id id = spirv_find(writer, key, count);
    if (!id) {
        id = spirv_emit_result(writer, SECTION_GLOBALS, key[0], key + 1, count - 1);
        spirv_remember(writer, id, key, count);
    }
    return id;
}

uint32_t spirv_literal(Scalar scalar, uint64_t bits, uint32_t *words) {
    if (is_narrow(scalar_type(scalar)) && scalar_is_signed(scalar))
        bits = (uint64_t)bits_to_integer(scalar, bits);
    words[0] = (uint32_t)bits;
    if (!(scalar_type(scalar)->contents & HOLDS_64_BIT))
        return 1;
    words[1] = (uint32_t)(bits >> 32);
    return 2;
}

void spirv_append_literal(Writer *writer, WordArray *words, Value value) {
    const Inst *inst = global_inst(writer->module, value);
    if (inst->op == OP_STRING) {
        const char *text = name_text(writer->module, origin_of(writer->function, value)->name);
        spirv_append_string(writer, words, text, strlen(text));
    } else if (inst->op == OP_CONSTANT) {
        array_reserve(writer->arena, words, 2);
        words->count += spirv_literal(inst->type->scalar, inst->bits, words->items + words->count);
    } else if (inst->op == OP_COMPOSITE || inst->op == OP_LITERAL) {
        FOR_RANGE (i, inst->count)
            spirv_append_literal(writer, words, operands(inst)[i]);
    } else {
        spirv_refuse(writer, "a literal operand that is not a constant");
    }
}

Id spirv_scalar_constant(Writer *writer, Scalar scalar, uint64_t bits) {
    Scalar held = spirv_held_as(writer, scalar);
    if (UNLIKELY(held != scalar))
        bits = scalar_is_float(held) ? real_to_bits(held, bits_to_real(scalar, bits))
                                     : integer_to_bits(held, (uint64_t)bits_to_integer(scalar, bits));
    uint32_t key[4] = {SpvOpConstant, spirv_type(writer, scalar_type(held))};
    if (held == SCALAR_BOOL)
        return intern_constant(writer, WORDS(bits ? SpvOpConstantTrue : SpvOpConstantFalse, key[1]));
    Id id = intern_constant(writer, key, 2 + spirv_literal(held, bits, key + 2));
    if ((held == SCALAR_INT || held == SCALAR_UINT) && bits < COUNT_OF(writer->indices) && !writer->indices[bits])
        writer->indices[bits] = id;
    return id;
}

Id spirv_index(Writer *writer, uint32_t number) {
    if (number >= COUNT_OF(writer->indices))
        return spirv_scalar_constant(writer, number > INT32_MAX ? SCALAR_UINT : SCALAR_INT, number);
    if (writer->indices[number])
        return writer->indices[number];
    bool has_only_uint = writer->type_ids[UINT_TYPE->id] && !writer->type_ids[INT_TYPE->id];
    return spirv_scalar_constant(writer, has_only_uint ? SCALAR_UINT : SCALAR_INT, number);
}

Id spirv_composite_constant(Writer *writer, const uint32_t *words, uint32_t count) {
    uint32_t *key = spirv_words(writer, count + 1);
    key[0] = SpvOpConstantComposite;
    memcpy(key + 1, words, count * sizeof *words);
    return intern_constant(writer, key, count + 1);
}

Id spirv_number(Writer *writer, const Type *type, double number) {
    Scalar scalar = type->scalar;
    uint64_t bits = scalar_is_float(scalar) ? real_to_bits(scalar, number) : (uint64_t)number;
    Id part = spirv_scalar_constant(writer, scalar, bits);
    if (type->kind == TYPE_SCALAR)
        return part;
    uint32_t words[] = {spirv_type(writer, type), part, part, part, part};
    return spirv_composite_constant(writer, words, 1 + type->rows);
}

Id spirv_scope(Writer *writer, uint32_t scope) {
    if (scope == SpvScopeDevice && writer->memory_model)
        spirv_capability(writer, SpvCapabilityVulkanMemoryModelDeviceScope);
    /* The older model has no queue families, and the device holds them all. */
    return spirv_index(writer, scope == SpvScopeQueueFamily && !writer->memory_model ? SpvScopeDevice : scope);
}

/* Vulkan, "Standalone SPIR-V Validation". */
static bool allows_memory_scope(const Writer *writer, uint32_t scope, uint32_t semantics) {
    swz_stage stage = writer->module->stage;
    switch (scope) {
    case SpvScopeInvocation: return !(semantics & SEMANTICS_ORDERS);
    case SpvScopeSubgroup: return writer->version >= 130;
    case SpvScopeWorkgroup: return stage == SWZ_STAGE_TESS_CONTROL ? writer->memory_model : stage_has_workgroups(stage);
    case SpvScopeShaderCallKHR: return stage >= SWZ_STAGE_RAY_GENERATION;
    default: return true;
    }
}

Id spirv_memory_scope(Writer *writer, uint32_t scope, uint32_t semantics) {
    return spirv_scope(writer, allows_memory_scope(writer, scope, semantics) ? scope : SpvScopeQueueFamily);
}

Id spirv_semantics(Writer *writer, uint32_t semantics) {
    /* Without an order, storage means nothing, and Vulkan bars naming any. */
    if (!(semantics & SEMANTICS_ORDERS))
        semantics &= ~(uint32_t)SEMANTICS_STORAGE;
    if (!writer->memory_model && semantics & (SpvMemorySemanticsMakeAvailableMask | SpvMemorySemanticsMakeVisibleMask |
                                              SpvMemorySemanticsVolatileMask | SpvMemorySemanticsOutputMemoryMask))
        fail(writer->job, at(writer->position), "these memory semantics need '#pragma use_vulkan_memory_model'");
    return spirv_index(writer, semantics);
}

/* ---- Specialization ---- */

/* SPIR-V 1.6, OpSpecConstantOp, under the capability Shader. */
static bool can_specialize(uint32_t op) {
    switch (op) {
    case SpvOpCooperativeMatrixLengthKHR:
    case SpvOpCooperativeMatrixLengthNV:
    case SpvOpVectorShuffle:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpFConvert:
    case SpvOpSNegate:
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSMod: return true;
    default:
        return (op >= SpvOpLogicalEqual && op <= SpvOpSLessThanEqual) ||
               (op >= SpvOpShiftRightLogical && op <= SpvOpNot);
    }
}

Id spirv_specialized_result(Writer *writer, SpvOp op, const uint32_t *words, uint32_t count) {
    if (op == SpvOpCompositeConstruct)
        return spirv_emit_result(writer, SECTION_GLOBALS, SpvOpSpecConstantComposite, words, count);
    if (!can_specialize(op))
        spirv_refuse(writer, "this operation on specialization constants");
    uint32_t *all = spirv_words(writer, count + 1);
    memcpy(all + 1, words, count * sizeof *words);
    all[0] = words[0];
    all[1] = op;
    return spirv_emit_result(writer, SECTION_GLOBALS, SpvOpSpecConstantOp, all, count + 1);
}

static Id define_specialization_constant(Writer *writer, const Inst *inst) {
    Scalar scalar = inst->type->scalar;
    uint64_t bits = global_inst(writer->module, inst->few[0])->bits;
    uint32_t words[3] = {spirv_type(writer, inst->type)};
    Id id = scalar == SCALAR_BOOL ? spirv_emit_result(writer, SECTION_GLOBALS,
                                                      bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse, words, 1)
                                  : spirv_emit_result(writer, SECTION_GLOBALS, SpvOpSpecConstant, words,
                                                      1 + spirv_literal(scalar, bits, words + 1));
    SPIRV_DECORATE(writer, id, SpvDecorationSpecId, inst->immediate);
    return id;
}

static bool is_expression(const Module *module, Value value) {
    return global_inst(module, value)->op > OP_VARIABLE;
}

static void write_expression(Writer *writer, Value value) {
    const Inst *inst = global_inst(writer->module, value);
    if (inst->op == OP_EXTRACT)
        spirv_extract(writer, value);
    else if (inst->op == OP_CONVERT)
        spirv_convert(writer, value);
    else
        spirv_slot(writer, value)->id = spirv_compute(writer, inst);
}

/* With a stack of its own, since each constant of a long list may be made from the one before. */
static void define_expression(Writer *writer, Value root) {
    bool was_specializing = writer->specializing;
    writer->specializing = true;
    WordArray pending = {0};
    array_push(writer->arena, &pending, root);
    while (pending.count) {
        uint32_t waiting = pending.count;
        Value value = *array_last(&pending);
        const Inst *inst = global_inst(writer->module, value);
        FOR_RANGE (i, inst->count)
            if (is_expression(writer->module, operands(inst)[i]) && !spirv_slot(writer, operands(inst)[i])->id)
                array_push(writer->arena, &pending, operands(inst)[i]);
        if (pending.count > waiting)
            continue;
        pending.count--;
        if (!spirv_slot(writer, value)->id)
            write_expression(writer, value);
    }
    writer->specializing = was_specializing;
}

/* ---- Globals ---- */

static bool is_all_zeros(const Module *module, const Inst *inst) {
    if (inst->op != OP_COMPOSITE)
        return inst->op == OP_ZERO || !inst->bits;
    FOR_RANGE (i, inst->count)
        if (!is_all_zeros(module, global_inst(module, operands(inst)[i])))
            return false;
    return true;
}

static Id define_composite(Writer *writer, const Inst *inst) {
    bool may_be_null =
        inst->op == OP_ZERO || (is_numeric(inst->type) && writer->job->options->optimization == SWZ_OPTIMIZE_SIZE);
    if (may_be_null && is_all_zeros(writer->module, inst)) {
        /* A buffer reference has no null constant. */
        if (inst->type->contents & HOLDS_POINTER)
            return spirv_emit_result(writer, SECTION_GLOBALS, SpvOpUndef, WORDS(spirv_type(writer, inst->type)));
        return intern_constant(writer, WORDS(SpvOpConstantNull, spirv_type(writer, inst->type)));
    }
    uint32_t *key = spirv_words(writer, inst->count + 2);
    key[0] = SpvOpConstantComposite;
    key[1] = spirv_type(writer, inst->type);
    FOR_RANGE (i, inst->count)
        key[i + 2] = spirv_value(writer, operands(inst)[i]);
    return intern_constant(writer, key, inst->count + 2);
}

Id spirv_define_global(Writer *writer, Value value) {
    assert(is_global(value));
    const Module *module = writer->module;
    const Inst *inst = global_inst(module, value);
    const char *name = name_text(module, origin_of(writer->function, value)->name);
    Slot *slot = spirv_slot(writer, value);
    switch (inst->op) {
    case OP_CONSTANT: slot->id = spirv_scalar_constant(writer, inst->type->scalar, inst->bits); break;
    case OP_COMPOSITE:
    case OP_ZERO: slot->id = define_composite(writer, inst); break;
    case OP_UNDEFINED:
        slot->id = spirv_emit_result(writer, SECTION_GLOBALS, SpvOpUndef, WORDS(spirv_type(writer, inst->type)));
        break;
    case OP_SPEC_CONSTANT:
        slot->id = define_specialization_constant(writer, inst);
        spirv_name(writer, slot->id, name);
        break;
    case OP_STRING:
        slot->id = spirv_new_id(writer);
        spirv_emit_string(writer, SECTION_SOURCES, SpvOpString, &slot->id, 1, name, strlen(name));
        break;
    case OP_VARIABLE: spirv_define_variable(writer, module->variables.items[inst->immediate]); break;
    default: define_expression(writer, value);
    }
    return slot->id;
}
