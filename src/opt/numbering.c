/* Value numbering. The table holds exactly the values that are in scope, which structure makes a stack: whatever is
 * found in it dominates the code being written.
 *
 * Most instructions use the one just before them. Those stay out of the table: they cannot have been made before, and
 * later they are found next to their operand. */
#include "opt/sweep.h"

enum { LEAST_BUCKETS = 16, MOST_FIRST_BUCKETS = 4096 };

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
    while (count < MIN(expected / 2, MOST_FIRST_BUCKETS))
        count *= 2;
    array_reserve(sweep->scratch, &sweep->numbered, count);
    make_buckets(sweep, count);
}

void forget_numbers(Sweep *sweep, Value first) {
    while (sweep->numbered.count && array_last(&sweep->numbered)->value >= first) {
        Numbered entry = array_pop(&sweep->numbered);
        sweep->buckets[entry.hash & sweep->bucket_mask] = entry.previous;
    }
}

/* `wanted` has no operands of its own. */
static inline bool is_same(const Inst *inst, const Inst *wanted, const Value *values) {
    if (inst->op != wanted->op || inst->flags != wanted->flags || inst->count != wanted->count ||
        inst->immediate != wanted->immediate || inst->type != wanted->type)
        return false;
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
    const Inst *insts = sweep->builder.function->body.insts;
    const Inst wanted = {type, op, sweep->builder.flags, (uint16_t)count, immediate};
    Value latest = next_value(sweep) - 1,
          ends[] = {count ? values[0] : GLOBAL_VALUE, count > 1 ? values[count - 1] : GLOBAL_VALUE};
    if (latest && (ends[0] == latest || ends[1] == latest))
        return build_unfolded(&sweep->builder, op, type, immediate, values, count);
    FOR_RANGE (i, COUNT_OF(ends))
        if (ends[i] < latest && ends[i] >= after && ends[i] && is_same(&insts[ends[i] + 1], &wanted, values))
            return ends[i] + 1;

    uint32_t hash = hash_operation(op, type, immediate, values, count);
    uint32_t *bucket = &sweep->buckets[hash & sweep->bucket_mask];
    for (uint32_t link = *bucket; link && sweep->numbered.items[link - 1].value > after;) {
        const Numbered *entry = &sweep->numbered.items[link - 1];
        if (entry->hash == hash && is_same(&insts[entry->value], &wanted, values))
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
