/* Value numbering. The table holds exactly the values that are in scope, which structure makes a stack: whatever is
 * found in it dominates the code being written. */
#include "opt/sweep.h"

enum { LEAST_BUCKETS = 16 };

static void make_buckets(Sweep *sweep, uint32_t count) {
    sweep->buckets = NEW_ARRAY(sweep->scratch, uint32_t, count);
    sweep->bucket_mask = count - 1;
    FOR_RANGE (i, sweep->numbered.count) {
        Numbered *entry = &sweep->numbered.items[i];
        entry->previous = sweep->buckets[entry->hash & sweep->bucket_mask];
        sweep->buckets[entry->hash & sweep->bucket_mask] = i + 1;
    }
}

void start_numbering(Sweep *sweep, uint32_t expected) {
    uint32_t count = LEAST_BUCKETS;
    while (count < expected)
        count *= 2;
    array_reserve(sweep->scratch, &sweep->numbered, expected);
    make_buckets(sweep, count);
}

void forget_numbers(Sweep *sweep, Value first) {
    while (sweep->numbered.count && array_last(&sweep->numbered)->value >= first) {
        Numbered entry = array_pop(&sweep->numbered);
        sweep->buckets[entry.hash & sweep->bucket_mask] = entry.previous;
    }
}

static bool same_operands(const Inst *inst, const Value *values) {
    const Value *own = operands(inst);
    if (op_traits[inst->op] & TRAIT_COMMUTES && own[0] == values[1] && own[1] == values[0])
        return true;
    FOR_RANGE (i, inst->count)
        if (own[i] != values[i])
            return false;
    return true;
}

static inline uint32_t hash_operation(Op op, const Type *type, uint32_t immediate, const Value *values,
                                      uint32_t count) {
    uint32_t hash = (type->id << 8 | op) + immediate * 0x632BE5ABu;
    if (op_traits[op] & TRAIT_COMMUTES)
        return hash_mix(hash, (uint64_t)MIN(values[0], values[1]) * 0x85EBCA6Bu + MAX(values[0], values[1]));
    FOR_RANGE (i, count)
        hash = (hash ^ values[i]) * 0x85EBCA6Bu + (hash >> 15);
    return hash_mix(0, hash);
}

Value number_after(Sweep *sweep, Value after, Op op, const Type *type, uint32_t immediate, const Value *values,
                   uint32_t count) {
    uint32_t hash = hash_operation(op, type, immediate, values, count);
    uint32_t *bucket = &sweep->buckets[hash & sweep->bucket_mask];
    /* Most instructions use the one just made, which nothing else can have used. Then the table is not waited for. */
    Value latest = next_value(sweep) - 1;
    bool is_first_user = count && (values[0] == latest || values[count - 1] == latest);
    for (uint32_t link = is_first_user ? 0 : *bucket; link;) {
        const Numbered *entry = &sweep->numbered.items[link - 1];
        if (entry->value <= after)
            break;
        const Inst *inst = &sweep->builder.function->body.insts[entry->value];
        if (entry->hash == hash && inst->op == op && inst->type == type && inst->immediate == immediate &&
            inst->flags == sweep->builder.flags && inst->count == count && same_operands(inst, values))
            return entry->value;
        link = entry->previous;
    }
    Value value = build_unfolded(&sweep->builder, op, type, immediate, values, count);
    array_push(sweep->scratch, &sweep->numbered, (Numbered){value, hash, *bucket});
    *bucket = sweep->numbered.count;
    if (UNLIKELY(sweep->numbered.count > sweep->bucket_mask))
        make_buckets(sweep, (sweep->bucket_mask + 1) * 4);
    return value;
}
