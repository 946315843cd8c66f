/* If-conversion. Once both arms have been swept, it is plain whether they are short and safe to run always. If so the
 * markers are taken back, and selects stand where the phis would have. */
#include "opt/sweep.h"

/* Costs are roughly machine instructions. The length bounds how often nested ifs have one instruction looked at. */
enum { MOST_LENGTH = 96, BUDGET = 8, LARGE_BUDGET = 16, HINTED_BUDGET = 200, COSTLY = 4, NEVER = 1000 };

/* A guard may be what keeps an index within bounds, or a descriptor of an array from being used. */
static bool is_safe_to_load(const Sweep *sweep, Value place) {
    Memory memory = place_memory(sweep->builder.function, place);
    if (memory != MEMORY_CONSTANT && memory != MEMORY_OWN)
        return false;
    for (const Inst *inst; inst = new_inst(sweep, place), inst->op == OP_MEMBER || inst->op == OP_INDEX;) {
        place = inst->few[0];
        if (inst->op == OP_INDEX &&
            (inst->type->kind == TYPE_BLOCK || !is_constant(sweep->module, inst->few[1]) ||
             (uint64_t)constant_integer(sweep->module, inst->few[1]) >= part_count(new_type(sweep, place))))
            return false;
    }
    return true;
}

/* SPIR-V leaves the behaviour undefined, not just the result, for a zero divisor and for the least int over -1. */
static bool is_safe_divisor(const Module *module, Value divisor) {
    if (!is_constant(module, divisor))
        return false;
    uint64_t bits[16];
    Scalar scalar = global_inst(module, divisor)->type->scalar;
    for (unsigned i = constant_components(module, divisor, bits); i--;)
        if (bits_to_integer(scalar, bits[i]) <= 0)
            return false;
    return true;
}

static unsigned cost_of(const Sweep *sweep, const Inst *inst) {
    if (inst->type->kind == TYPE_COOPERATIVE_MATRIX)
        return NEVER;
    switch (inst->op) {
    case OP_NOP:
    case OP_MEMBER:
    case OP_INDEX:
    case OP_EXTRACT:
    case OP_SWIZZLE:
    case OP_NEGATE:
    case OP_BITCAST: return 0;
    case OP_LOAD: return is_safe_to_load(sweep, inst->few[0]) ? !sweep->settings->machine : NEVER;
    case OP_EXTRACT_DYNAMIC:
    case OP_INSERT_DYNAMIC: return NEVER;
    case OP_DIVIDE:
    case OP_REMAINDER:
        return scalar_is_float(inst->type->scalar) ? 2 : is_safe_divisor(sweep->module, inst->few[1]) ? COSTLY : NEVER;
    case OP_DOT: return 1;
    default: break;
    }
    if (inst->op < OP_CONSTRUCT || inst->op >= OP_DFDX)
        return NEVER;
    return inst->op <= OP_DEGREES || (inst->op >= OP_ABS && inst->op <= OP_STEP) ? 1 : COSTLY;
}

static unsigned budget_for(const Sweep *sweep, const Inst *marker) {
    int64_t hint = marker->count > 1 ? constant_integer(sweep->module, marker->few[1]) : 0;
    if (hint & HINT_DO_NOT)
        return 0;
    if (hint & HINT_DO || sweep->settings->flatten_all)
        return HINTED_BUDGET;
    return sweep->settings->machine || sweep->settings->for_size ? LARGE_BUDGET : BUDGET;
}

static bool flattening_pays(const Sweep *sweep, Value first) {
    const Inst *marker = new_inst(sweep, first);
    unsigned budget = budget_for(sweep, marker), cost = 0;
    if (!budget || next_value(sweep) - first > MOST_LENGTH)
        return false;
    for (uint32_t row = 0; row < sweep->rows.count; row += 3)
        cost += is_scalar_or_vector(sweep->slots.items[sweep->rows.items[row]].type) ? 1 : NEVER;
    for (Value value = first + 1; value < next_value(sweep) && cost <= budget; value++)
        cost += value == marker->immediate ? 0 : cost_of(sweep, new_inst(sweep, value));
    return cost <= budget;
}

bool flatten_if(Sweep *sweep) {
    Value first = top_scope(sweep)->first, condition = new_inst(sweep, first)->few[0];
    if (!flattening_pays(sweep, first))
        return false;
    take_back_scope(sweep);
    for (uint32_t row = 0; row < sweep->rows.count; row += 3) {
        uint32_t index = sweep->rows.items[row];
        Value if_true = sweep->rows.items[row + 1], if_false = sweep->rows.items[row + 2];
        const Slot *slot = &sweep->slots.items[index];
        sweep->builder.flags = slot->flags;
        assign_slot(sweep, index,
                    if_true && if_false
                        ? emit(sweep, OP_SELECT, slot->type, 0, (Value[]){condition, if_true, if_false}, 3)
                        : if_true | if_false);
    }
    return true;
}
