/* 8- and 16-bit numbers.
 *
 * A device may be able to store them and not to compute with them. SPIR-V for it may only load, store and convert
 * them: no constants, parts or phis, all of which an optimiser makes. So where a module merely moves numbers of some
 * width, their values are held in 32 bits, and only places have the true width. */
#include "back/spirv/writer.h"

enum {
    KINDS_8_BIT = 1 << SCALAR_INT8 | 1 << SCALAR_UINT8,
    KINDS_16_BIT = 1 << SCALAR_INT16 | 1 << SCALAR_UINT16,
    KINDS_HALF = 1 << SCALAR_HALF
};

/* Of an aggregate, this may name more than it holds. */
static inline uint32_t narrow_kinds(const Type *type) {
    if (LIKELY(!is_narrow(type)))
        return 0;
    bool integers = type->contents & HOLDS_INTEGER, wider = type->contents & HOLDS_16_BIT;
    return (integers && type->contents & HOLDS_8_BIT ? KINDS_8_BIT : 0) | (integers && wider ? KINDS_16_BIT : 0) |
           (wider && type->contents & HOLDS_FLOAT ? KINDS_HALF : 0);
}

static bool is_ordinary(const Type *type) {
    return is_scalar_or_vector(type) && type->scalar != SCALAR_DOUBLE &&
           (type->scalar < SCALAR_E2M1 || type->scalar > SCALAR_BFLOAT16);
}

static bool only_moves(const Function *function, const Inst *inst) {
    switch (inst->op) {
    case OP_LOAD:
    case OP_STORE: return is_scalar_or_vector(type_of(function, inst->few[0]));
    case OP_CONVERT: return is_ordinary(inst->type) && is_ordinary(type_of(function, inst->few[0]));
    case OP_ARRAY_LENGTH:
    case OP_CONSTRUCT:
    case OP_EXTRACT:
    case OP_INSERT:
    case OP_SWIZZLE:
    case OP_SHUFFLE:
    case OP_EXTRACT_DYNAMIC:
    case OP_SELECT:
    case OP_PHI: return true;
    default: return op_traits[inst->op] & TRAIT_PLACE;
    }
}

static uint32_t computed_kinds(const Function *function) {
    uint32_t kinds = 0;
    FOR_EACH_INST (value, function) {
        const Inst *inst = &function->body.insts[value];
        if (only_moves(function, inst))
            continue;
        kinds |= narrow_kinds(inst->type);
        /* A narrow operand shows in the result, unless that is of another kind. */
        bool keeps_kind = (op_traits[inst->op] & (TRAIT_SAME_SCALAR | TRAIT_GIVES_BOOL)) == TRAIT_SAME_SCALAR;
        const Value *values = operands(inst);
        FOR_RANGE (i, keeps_kind ? 0 : inst->count)
            kinds |= narrow_kinds(type_of(function, values[i]));
    }
    return kinds;
}

void spirv_decide_widening(Writer *writer) {
    const Module *module = writer->module;
    uint32_t computed = 0;
    FOR_EACH_FUNCTION (function, module)
        computed |= computed_kinds(function);
    FOR_RANGE (i, module->types.count) {
        const Type *type = module->types.items[i];
        if (type->kind == TYPE_COOPERATIVE_MATRIX || is_opaque(type))
            computed |= narrow_kinds(scalar_type(type->scalar));
        else if (is_long_vector(type))
            computed |= narrow_kinds(type);
    }
    FOR_RANGE (i, module->globals.count) {
        const Inst *inst = &module->globals.insts[i];
        if (inst->op == OP_VARIABLE) {
            const Variable *variable = module->variables.items[inst->immediate];
            bool narrow_storage =
                variable->storage <= STORAGE_BUFFER &&
                (variable->storage != STORAGE_UNIFORM || without_arrays(variable->type)->kind == TYPE_BLOCK);
            if (!variable->removed && !narrow_storage)
                computed |= narrow_kinds(variable->type);
        } else if (inst->op > OP_UNDEFINED) {
            computed |= narrow_kinds(inst->type);
        }
    }
    writer->widened = (KINDS_8_BIT | KINDS_16_BIT | KINDS_HALF) & ~computed;
    writer->widening_decided = true;
}

void spirv_narrow_storage(Writer *writer, const Type *type, Storage storage) {
    static const uint16_t capabilities[STORAGE_POINTER + 1][2] = {
        [STORAGE_INPUT] = {SpvCapabilityInt8, SpvCapabilityStorageInputOutput16},
        [STORAGE_OUTPUT] = {SpvCapabilityInt8, SpvCapabilityStorageInputOutput16},
        [STORAGE_UNIFORM] = {SpvCapabilityUniformAndStorageBuffer8BitAccess,
                             SpvCapabilityUniformAndStorageBuffer16BitAccess},
        [STORAGE_PUSH_CONSTANT] = {SpvCapabilityStoragePushConstant8, SpvCapabilityStoragePushConstant16},
        [STORAGE_BUFFER] = {SpvCapabilityStorageBuffer8BitAccess, SpvCapabilityStorageBuffer16BitAccess},
        [STORAGE_SHARED] = {SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
                            SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR},
        [STORAGE_POINTER] = {SpvCapabilityStorageBuffer8BitAccess, SpvCapabilityStorageBuffer16BitAccess},
    };
    if (!capabilities[storage][0])
        return;
    /* Unlike its 16-bit twin, the 8-bit capability for buffers does not cover BufferBlock. */
    bool buffer_block = storage == STORAGE_BUFFER && !writer->storage_buffer_class;
    if (type->contents & HOLDS_8_BIT)
        spirv_capability(writer, capabilities[buffer_block ? STORAGE_UNIFORM : storage][0]);
    if (type->contents & HOLDS_16_BIT)
        spirv_capability(writer, capabilities[storage][1]);
}

static bool has_any_capability(const Writer *writer, uint32_t first, uint32_t last) {
    while (first <= last && !spirv_has_capability(writer, first))
        first++;
    return first <= last;
}

/* A conversion may have named a widened type that nothing stores. */
void spirv_finish_narrow_types(Writer *writer) {
    if (!writer->widened)
        return;
    if (!has_any_capability(writer, SpvCapabilityStorageBuffer8BitAccess, SpvCapabilityStoragePushConstant8))
        FOR_RANGE (is_signed, 2)
            if (spirv_find(writer, WORDS(SpvOpTypeInt, 8, is_signed)))
                spirv_capability(writer, SpvCapabilityInt8);
    if (has_any_capability(writer, SpvCapabilityStorageBuffer16BitAccess, SpvCapabilityStorageInputOutput16))
        return;
    FOR_RANGE (is_signed, 2)
        if (spirv_find(writer, WORDS(SpvOpTypeInt, 16, is_signed)))
            spirv_capability(writer, SpvCapabilityInt16);
    if (spirv_find(writer, WORDS(SpvOpTypeFloat, 16)))
        spirv_capability(writer, SpvCapabilityFloat16);
}
