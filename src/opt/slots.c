/* SSA construction. A slot holds the present value of a variable, so a load is a look-up and a store an assignment.
 * The first change to a slot in each arm puts its old value on a trail. The trail thus lists what an edge carries, and
 * undoes the arm for the next one. A join costs what its arms changed, however many variables there are. */
#include "opt/sweep.h"

enum { PHI_FUEL = 4 }; /* beside that for its operands */

void add_slot(Sweep *sweep, const Type *type, NameId name, unsigned flags) {
    /* No value stands for an undefined one, which most slots never show. */
    *array_add(sweep->scratch, &sweep->slots) =
        (Slot){.type = type, .arm = sweep->arm, .depth = sweep->scopes.count, .name = name, .flags = flags};
}

void assign_slot(Sweep *sweep, uint32_t index, Value value) {
    Slot *slot = &sweep->slots.items[index];
    if (slot->value == value)
        return;
    if (slot->arm != sweep->arm) {
        array_push(sweep->scratch, &sweep->trail, (SlotRecord){index, slot->value, slot->arm});
        slot->arm = sweep->arm;
    }
    slot->value = value;
    sweep->outputs_changed |= index < sweep->outputs.count;
    if (value && !is_global(value)) {
        Origin *origin = &sweep->builder.function->body.origins[value];
        origin->name = origin->name ? origin->name : slot->name;
    }
}

void end_arms(Sweep *sweep, const Scope *scope) {
    while (sweep->trail.count > scope->trail_start) {
        SlotRecord old = array_pop(&sweep->trail);
        sweep->slots.items[old.slot].value = old.value;
        sweep->slots.items[old.slot].arm = old.arm;
    }
    sweep->arm = scope->outer_arm;
}

void start_arm(Sweep *sweep, const Scope *scope) {
    end_arms(sweep, scope);
    sweep->arm = ++sweep->arm_count;
}

void add_edge(Sweep *sweep, const Scope *scope, EdgeList *edges) {
    uint32_t first = sweep->records.count, depth = (uint32_t)(scope - sweep->scopes.items);
    sweep->join_fuel -= sweep->trail.count - scope->trail_start;
    for (uint32_t i = scope->trail_start; i < sweep->trail.count; i++) {
        uint32_t index = sweep->trail.items[i].slot;
        const Slot *slot = &sweep->slots.items[index];
        if (slot->depth <= depth)
            array_push(sweep->scratch, &sweep->records, (SlotRecord){index, slot->value});
    }
    array_push(sweep->scratch, &sweep->edges, (Edge){first, sweep->records.count, edges->last});
    edges->last = sweep->edges.count;
    edges->count++;
}

void tabulate_edges(Sweep *sweep, EdgeList edges) {
    WordArray *rows = &sweep->rows;
    uint32_t stamp = ++sweep->stamp, column = edges.count;
    rows->count = 0;
    for (uint32_t link = edges.last; link; link = sweep->edges.items[link - 1].previous, column--) {
        const Edge *edge = &sweep->edges.items[link - 1];
        for (uint32_t i = edge->first_record; i < edge->end_record; i++) {
            SlotRecord record = sweep->records.items[i];
            Slot *slot = &sweep->slots.items[record.slot];
            if (slot->stamp != stamp) {
                if ((sweep->join_fuel -= edges.count) < 0)
                    return;
                slot->stamp = stamp;
                slot->note = rows->count;
                array_reserve(sweep->scratch, rows, edges.count + 1);
                rows->items[rows->count++] = record.slot;
                FOR_RANGE (j, edges.count)
                    rows->items[rows->count++] = slot->value;
            }
            rows->items[slot->note + column] = record.value;
        }
    }
}

Value emit_phi(Sweep *sweep, uint32_t index, const Value *values, uint32_t count) {
    const Slot *slot = &sweep->slots.items[index];
    sweep->join_fuel -= PHI_FUEL;
    sweep->builder.flags = slot->flags;
    Value phi = build_unfolded(&sweep->builder, OP_PHI, slot->type, 0, values, count);
    Value *incoming = operands(new_inst(sweep, phi));
    FOR_RANGE (i, count)
        incoming[i] = incoming[i] ? incoming[i] : undefined_value(sweep->module, slot->type);
    return phi;
}

void join_rows(Sweep *sweep, uint32_t edge_count, Value visible_below) {
    for (uint32_t row = 0; row < sweep->rows.count; row += edge_count + 1) {
        uint32_t slot = sweep->rows.items[row];
        const Value *values = &sweep->rows.items[row + 1];
        Value agreed = NO_VALUE;
        bool agree = true;
        FOR_RANGE (i, edge_count) {
            agree &= !values[i] || !agreed || values[i] == agreed;
            agreed = values[i] ? values[i] : agreed;
        }
        bool visible = is_global(agreed) || agreed < visible_below;
        assign_slot(sweep, slot, agree && visible ? agreed : emit_phi(sweep, slot, values, edge_count));
    }
}
