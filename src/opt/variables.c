/* Chooses slots or memory for each variable. Private variables that only main touches, once calls are inlined, are as
 * good as locals. So are the outputs of the stages that hand them over only at the end: each is stored where its last
 * value is made, and never loaded. */
#include "opt/sweep.h"

/* Each store to an output looks at them all. */
enum { MOST_OUTPUT_SLOTS = 256 };

Value declare_local(Sweep *sweep, Value source) {
    const Inst *local = source_inst(sweep, source);
    NameId name = source_function(sweep)->body.origins[source].name;
    const Scope *scope = top_scope(sweep);
    sweep->builder.flags = local->flags;
    if (sweep->plan->locals[source].facts & PLACE_NEEDS_MEMORY || !leaf_count(sweep, local->type))
        return build_local(&sweep->builder, local->type, name);
    Value slots = declare_slots(sweep, local->type, name, local->flags & (INST_PRECISION | INST_PRECISE));
    if (scope->kind == SCOPE_LOOP && sweep->plan->locals[source].last_use > scope->source_next) {
        /* CONTINUING uses it, so edges must carry it as if it were declared outside. */
        for (uint32_t i = slots - SLOT_VALUE; i < sweep->slots.count; i++) {
            sweep->slots.items[i].depth--;
            sweep->slots.items[i].arm = scope->outer_arm;
        }
    }
    return slots;
}

static bool can_promote(Sweep *sweep, uint32_t index, Storage storage) {
    const Variable *variable = sweep->module->variables.items[index];
    unsigned facts = sweep->survey->variable_facts[index];
    if (variable->storage != storage || !facts || facts & PLACE_NEEDS_MEMORY || variable->qualifiers.annotations ||
        variable->qualifiers.flags & (QUALIFIER_READONLY | QUALIFIER_FETCHED))
        return false;
    uint32_t leaves = leaf_count(sweep, variable->type);
    if (storage == STORAGE_PRIVATE)
        return leaves > 0;
    /* A device may be able to store narrow types, and do nothing else with them. */
    return leaves && facts & PLACE_WRITTEN && sweep->outputs.count + leaves <= MOST_OUTPUT_SLOTS &&
           !(variable->type->contents & (HOLDS_8_BIT | HOLDS_16_BIT));
}

static Value promote(Sweep *sweep, uint32_t index) {
    Module *module = sweep->module;
    const Variable *variable = module->variables.items[index];
    if (!sweep->variable_slots)
        sweep->variable_slots = NEW_ARRAY(sweep->scratch, Value, module->variables.count);
    NameId name = variable->storage == STORAGE_PRIVATE ? add_name(module, variable->name) : 0;
    unsigned precise = variable->qualifiers.flags & QUALIFIER_PRECISE ? INST_PRECISE : 0;
    array_push(sweep->scratch, &sweep->promoted, index);
    return sweep->variable_slots[index] =
               declare_slots(sweep, variable->type, name, variable->qualifiers.precision | precise);
}

void promote_variables(Sweep *sweep) {
    Module *module = sweep->module;
    swz_stage stage = module->stage;
    bool outputs_wait = stage == SWZ_STAGE_VERTEX || stage == SWZ_STAGE_TESS_EVALUATION || stage == SWZ_STAGE_FRAGMENT;
    FOR_RANGE (i, outputs_wait ? sweep->survey->variable_count : 0) {
        if (!can_promote(sweep, i, STORAGE_OUTPUT))
            continue;
        uint32_t first = promote(sweep, i) - SLOT_VALUE;
        FOR_RANGE (leaf, sweep->slots.count - first)
            array_push(sweep->scratch, &sweep->outputs, (Output){module->variables.items[i], leaf});
    }
    FOR_RANGE (i, sweep->survey->variable_count)
        if (can_promote(sweep, i, STORAGE_PRIVATE))
            promote(sweep, i);
    FOR_EACH (uint32_t, index, &sweep->promoted) {
        Value initializer = sweep->module->variables.items[*index]->initializer;
        if (initializer)
            scatter_slots(sweep, sweep->variable_slots[*index], initializer);
    }
}

void store_outputs(Sweep *sweep) {
    bool unconditional = !top_scope(sweep)->written;
    sweep->outputs_changed &= !unconditional;
    FOR_RANGE (i, sweep->outputs.count) {
        Output *output = &sweep->outputs.items[i];
        const Slot *slot = &sweep->slots.items[i];
        if (!slot->value || slot->value == output->stored)
            continue;
        sweep->builder.flags = slot->flags;
        Value place = leaf_place(sweep, output->variable->value, output->leaf);
        Value store = build_unfolded(&sweep->builder, OP_STORE, VOID_TYPE, 0, (Value[]){place, slot->value}, 2);
        if (!unconditional)
            continue;
        if (output->store > sweep->last_return)
            erase(sweep, output->store);
        output->stored = slot->value;
        output->store = store;
    }
}
