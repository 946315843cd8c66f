/* Atomic operations on buffers, shared memory, texels and counters. */
#include "back/spirv/writer.h"

enum { PLACE, DATA, COMPARATOR, SCOPE, SEMANTICS, UNEQUAL_SEMANTICS };

static const struct {
    uint16_t of_unsigned, of_signed, of_float;
} atomic_ops[ATOMIC_DECREMENT_WRAP + 1] = {
    [ATOMIC_ADD] = {SpvOpAtomicIAdd, SpvOpAtomicIAdd, SpvOpAtomicFAddEXT},
    [ATOMIC_SUBTRACT] = {SpvOpAtomicISub, SpvOpAtomicISub},
    [ATOMIC_MIN] = {SpvOpAtomicUMin, SpvOpAtomicSMin, SpvOpAtomicFMinEXT},
    [ATOMIC_MAX] = {SpvOpAtomicUMax, SpvOpAtomicSMax, SpvOpAtomicFMaxEXT},
    [ATOMIC_AND] = {SpvOpAtomicAnd, SpvOpAtomicAnd},
    [ATOMIC_OR] = {SpvOpAtomicOr, SpvOpAtomicOr},
    [ATOMIC_XOR] = {SpvOpAtomicXor, SpvOpAtomicXor},
    [ATOMIC_EXCHANGE] = {SpvOpAtomicExchange, SpvOpAtomicExchange, SpvOpAtomicExchange},
    [ATOMIC_COMPARE_EXCHANGE] = {SpvOpAtomicCompareExchange, SpvOpAtomicCompareExchange},
    [ATOMIC_LOAD] = {SpvOpAtomicLoad, SpvOpAtomicLoad, SpvOpAtomicLoad},
    [ATOMIC_STORE] = {SpvOpAtomicStore, SpvOpAtomicStore, SpvOpAtomicStore},
    [ATOMIC_INCREMENT] = {SpvOpAtomicIIncrement, SpvOpAtomicIIncrement},
    [ATOMIC_DECREMENT] = {SpvOpAtomicIDecrement, SpvOpAtomicIDecrement},
};

static void require_capabilities(Writer *writer, const Type *type, SpvOp op) {
    /* For 16, 32 and 64 bits. */
    static const uint16_t adding[] = {SpvCapabilityAtomicFloat16AddEXT, SpvCapabilityAtomicFloat32AddEXT,
                                      SpvCapabilityAtomicFloat64AddEXT};
    static const uint16_t comparing[] = {SpvCapabilityAtomicFloat16MinMaxEXT, SpvCapabilityAtomicFloat32MinMaxEXT,
                                         SpvCapabilityAtomicFloat64MinMaxEXT};
    unsigned bits = scalar_bits(type->scalar);
    if (op == SpvOpAtomicFAddEXT)
        spirv_extension(writer, "SPV_EXT_shader_atomic_float_add");
    if (type->kind == TYPE_VECTOR)
        spirv_capability(writer, SpvCapabilityAtomicFloat16VectorNV);
    else if (op == SpvOpAtomicFAddEXT)
        spirv_capability(writer, adding[bits / 32]);
    else if (op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT)
        spirv_capability(writer, comparing[bits / 32]);
    else if (bits == 64 && scalar_is_integer(type->scalar))
        spirv_capability(writer, SpvCapabilityInt64Atomics);
}

static uint32_t stated_or(const Writer *writer, Value value, uint32_t otherwise) {
    return value ? (uint32_t)constant_integer(writer->module, value) : otherwise;
}

/* Vulkan wants some storage with each order. Drivers take an atomic's own as implied. */
static uint32_t semantics_of(const Writer *writer, const Slot *place, Value stated) {
    uint32_t semantics = stated_or(writer, stated, 0);
    if (writer->memory_model && place->flags & QUALIFIER_VOLATILE)
        semantics |= SpvMemorySemanticsVolatileMask;
    if (!(semantics & SEMANTICS_ORDERS))
        return semantics & ~(uint32_t)SEMANTICS_STORAGE;
    if (semantics & SEMANTICS_STORAGE)
        return semantics;
    switch (place->storage_class) {
    case SpvStorageClassImage: return semantics | SpvMemorySemanticsImageMemoryMask;
    case SpvStorageClassWorkgroup:
    case SpvStorageClassTaskPayloadWorkgroupEXT: return semantics | SpvMemorySemanticsWorkgroupMemoryMask;
    default: return semantics | SpvMemorySemanticsUniformMemoryMask;
    }
}

/* A comparison that succeeds must order all that a failing one does. */
static uint32_t at_least(uint32_t semantics, uint32_t unequal) {
    uint32_t both = semantics | unequal, orders = both & SEMANTICS_ORDERS;
    return orders & (orders - 1) ? (both & ~orders) | SpvMemorySemanticsAcquireReleaseMask : both;
}

Id spirv_atomic(Writer *writer, const Inst *inst) {
    AtomicOp atomic = inst->immediate;
    const Value *values = operands(inst);
    const Type *type = spirv_inst(writer, values[PLACE])->type;
    if (type->kind == TYPE_ATOMIC_COUNTER) {
        type = UINT_TYPE;
        if (atomic != ATOMIC_LOAD && atomic != ATOMIC_INCREMENT && atomic != ATOMIC_DECREMENT)
            spirv_capability(writer, SpvCapabilityAtomicStorageOps);
    }
    SpvOp op = scalar_is_float(type->scalar)    ? atomic_ops[atomic].of_float
               : scalar_is_signed(type->scalar) ? atomic_ops[atomic].of_signed
                                                : atomic_ops[atomic].of_unsigned;
    if (!op)
        spirv_refuse(writer, "this atomic operation");
    require_capabilities(writer, type, op);

    uint32_t words[7] = {spirv_type(writer, type), spirv_value(writer, values[PLACE])}, count = 2;
    const Slot *place = spirv_slot(writer, values[PLACE]);
    uint32_t unequal = semantics_of(writer, place, values[UNEQUAL_SEMANTICS]);
    uint32_t semantics = at_least(semantics_of(writer, place, values[SEMANTICS]), unequal);
    words[count++] = spirv_memory_scope(writer, stated_or(writer, values[SCOPE], SpvScopeQueueFamily), semantics);
    words[count++] = spirv_semantics(writer, semantics);
    if (atomic == ATOMIC_COMPARE_EXCHANGE)
        words[count++] = spirv_semantics(writer, unequal | (semantics & SpvMemorySemanticsVolatileMask));
    if (values[DATA])
        words[count++] = spirv_value(writer, values[DATA]);
    if (values[COMPARATOR])
        words[count++] = spirv_value(writer, values[COMPARATOR]);
    if (atomic == ATOMIC_STORE) {
        spirv_emit(writer, SECTION_CODE, op, words + 1, count - 1);
        return 0;
    }
    Id before = spirv_result(writer, op, words, count);
    return atomic == ATOMIC_DECREMENT ? SPIRV_RESULT(writer, SpvOpISub, words[0], before, spirv_number(writer, type, 1))
                                      : before;
}
