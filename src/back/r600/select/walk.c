/* The walk over the IR: constants, composites, phis and control flow. */
#include "back/r600/select/select.h"

#include "ir/constant.h"

enum { MAX_VALUE_SCALARS = 1 << 14 }; /* a whole uniform block */

void r600_fail_lacking(const Selector *selector, const char *feature) {
    fail(selector->code->job, at(selector->position), "the R600 and R700 have no %s", feature);
}

static Operand *new_operands(Selector *selector, const Type *type) {
    if (type->contents & (HOLDS_8_BIT | HOLDS_16_BIT | HOLDS_64_BIT | HOLDS_POINTER))
        r600_fail_lacking(selector, "numbers that are not 32 bits wide");
    if (type->scalar_count > MAX_VALUE_SCALARS)
        fail(selector->code->job, at(selector->position), "this value is past the limit of the registers, NUM_GPRS");
    return NEW_ARRAY(selector->code->arena, Operand, type->scalar_count);
}

static void fill_constant(Selector *selector, const Inst *inst, Operand *scalars) {
    if (inst->op == OP_CONSTANT) {
        *scalars = bits_operand(inst->type->scalar == SCALAR_BOOL ? 0 - (uint32_t)inst->bits : (uint32_t)inst->bits);
    } else if (inst->op == OP_COMPOSITE) {
        FOR_RANGE (i, inst->count) {
            const Inst *part = global_inst(selector->module, operand(inst, i));
            fill_constant(selector, part, scalars);
            scalars += part->type->scalar_count;
        }
    } else if (inst->op != OP_UNDEFINED) {
        FOR_RANGE (i, inst->type->scalar_count)
            scalars[i] = bits_operand(0);
    }
}

const Operand *r600_operands_of(Selector *selector, Value value) {
    if (!is_global(value))
        return selector->values[value];
    Operand **known = &selector->constants[value & ~GLOBAL_VALUE];
    if (!*known) {
        const Inst *inst = global_inst(selector->module, value);
        fill_constant(selector, inst, *known = new_operands(selector, inst->type));
    }
    return *known;
}

/* ---- Composites ---- */

static Operand *copy_value(Selector *selector, Value value, Operand *to) {
    uint32_t count = type_of(selector->function, value)->scalar_count;
    memcpy(to, r600_operands_of(selector, value), count * sizeof *to);
    return to + count;
}

static void select_lanes(Selector *selector, const Inst *inst, Operand *result) {
    Operand components[8], *next = components;
    FOR_RANGE (i, inst->count)
        next = copy_value(selector, operand(inst, i), next);
    FOR_RANGE (i, inst->type->rows)
        result[i] = components[swizzle_lane(inst->immediate, i)];
}

static void select_value(Selector *selector, const Inst *inst, Operand *result) {
    Value first = operand(inst, 0);
    switch (inst->op) {
    case OP_CONSTRUCT:
        FOR_RANGE (i, inst->count)
            result = copy_value(selector, operand(inst, i), result);
        break;
    case OP_EXTRACT:
        memcpy(result,
               r600_operands_of(selector, first) +
                   scalars_before_part(type_of(selector->function, first), inst->immediate),
               inst->type->scalar_count * sizeof *result);
        break;
    case OP_INSERT:
        copy_value(selector, first, result);
        copy_value(selector, operand(inst, 1), result + scalars_before_part(inst->type, inst->immediate));
        break;
    case OP_BITCAST: copy_value(selector, first, result); break;
    case OP_SWIZZLE:
    case OP_SHUFFLE: select_lanes(selector, inst, result); break;
    case OP_LOAD: r600_select_load(selector, inst, result); break;
    case OP_DFDX:
    case OP_DFDY:
    case OP_DFDX_COARSE:
    case OP_DFDY_COARSE: r600_select_derivative(selector, inst, result); break;
    default:
        (op_traits[inst->op] & TRAIT_TEXTURE ? r600_select_texture : r600_select_arithmetic)(selector, inst, result);
    }
}

/* ---- Phis ---- */

/* One with a single edge is just its operand, except after a loop, which may go on to overwrite that. */
static bool is_trivial_phi(const Selector *selector, Value marker, const Inst *phi) {
    return phi->count == 1 && inst_of(selector->function, marker)->op != OP_END_LOOP;
}

static const Operand *phi_temps(Selector *selector, Value phi) {
    if (!selector->values[phi]) {
        const Type *type = type_of(selector->function, phi);
        selector->values[phi] = new_operands(selector, type);
        FOR_RANGE (i, type->scalar_count)
            selector->values[phi][i] = temp_operand(r600_new_temp(selector->code));
    }
    return selector->values[phi];
}

static void add_edge(Selector *selector, Value marker, uint32_t edge) {
    FOR_EACH_PHI (phi, selector->function, marker) {
        const Inst *inst = inst_of(selector->function, phi);
        if (is_trivial_phi(selector, marker, inst))
            continue;
        const Operand *temps = phi_temps(selector, phi), *sources = r600_operands_of(selector, operand(inst, edge));
        FOR_RANGE (i, inst->type->scalar_count) {
            Operand source = sources[i].kind == OPERAND_UNDEFINED ? bits_operand(0) : sources[i];
            r600_add_node(selector->code, NODE_EDGE, 0, &source, 1)->results[0] = temps[i].value;
        }
    }
}

static void add_phis(Selector *selector, Value marker) {
    Code *code = selector->code;
    FOR_EACH_PHI (phi, selector->function, marker) {
        const Inst *inst = inst_of(selector->function, phi);
        if (is_trivial_phi(selector, marker, inst)) {
            selector->values[phi] = (Operand *)r600_operands_of(selector, operand(inst, 0));
            continue;
        }
        const Operand *temps = phi_temps(selector, phi);
        FOR_RANGE (i, inst->type->scalar_count) {
            temp_at(code, temps[i].value)->definition = code->nodes.count;
            r600_add_node(code, NODE_PHI, 0, NULL, 0)->results[0] = temps[i].value;
        }
    }
}

/* ---- Control flow ---- */

/* No thread passes it, so at a BREAK all of them leave. */
static const Test never = {IS_UNEQUAL, DOMAIN_INT, {0, OPERAND_LITERAL}, {0, OPERAND_LITERAL}};

/* Adds an IF, a BREAK or, for NODE_ALU, a KILL. */
static void add_test(Selector *selector, NodeKind kind, Test test) {
    r600_add_node(selector->code, kind, r600_test_op(test, kind == NODE_ALU ? TEST_KILL : TEST_PREDICATE),
                  (Operand[]){test.a, test.b}, 2);
}

static void add_marker(Selector *selector, NodeKind kind) {
    r600_add_node(selector->code, kind, 0, NULL, 0);
}

static Value next_marker(const Selector *selector, Value marker) {
    return inst_of(selector->function, marker)->immediate;
}

static void open_construct(Selector *selector, Value marker, bool is_loop) {
    uint32_t depth = selector->open.count;
    Construct construct = {next_marker(selector, next_marker(selector, marker)), 0, selector->emitter.in_reach.count,
                           is_loop || !depth ? depth : array_last(&selector->open)->loop};
    array_push(selector->code->arena, &selector->open, construct);
}

static void end_arm(Selector *selector, const Inst *marker) {
    Construct *branch = array_last(&selector->open);
    if (marker->flags & INST_FALLS_IN)
        add_edge(selector, branch->end, branch->edges++);
    r600_leave_scope(&selector->emitter, branch->in_reach);
}

/* A killed pixel runs on, with values that may never let a loop end, so it is sent out of each. */
static void end_loop(Selector *selector, const Inst *marker) {
    if (selector->kills && selector->killed)
        add_test(selector, NODE_BREAK, (Test){IS_EQUAL, DOMAIN_INT, temp_operand(selector->killed), bits_operand(0)});
    if (marker->flags & INST_FALLS_IN)
        add_edge(selector, marker->immediate, 1);
    r600_leave_scope(&selector->emitter, array_pop(&selector->open).in_reach);
    add_marker(selector, NODE_END_LOOP);
}

static Value last_loop_end(const Function *function) {
    Value value = function->body.count;
    while (--value && inst_of(function, value)->op != OP_END_LOOP)
        continue;
    return value;
}

/* Makes the flag that end_loop() tests, if any discard stands above the end of a loop. */
static void prepare_for_discards(Selector *selector) {
    const Function *function = selector->function;
    for (Value value = last_loop_end(function); value && !selector->killed; value--) {
        Op op = inst_of(function, value)->op;
        if (op == OP_DISCARD || op == OP_DISCARD_IF || op == OP_TERMINATE) {
            selector->killed = r600_add_move(selector->code, 0, bits_operand(0)).value;
            temp_at(selector->code, selector->killed)->is_cell = true;
        }
    }
}

static void discard(Selector *selector, Operand mask) {
    add_test(selector, NODE_ALU, r600_branch_test(&selector->emitter, mask));
    selector->kills = true;
    if (selector->killed)
        r600_add_node(selector->code, NODE_ALU, R600_ALU_OR_INT, (Operand[]){temp_operand(selector->killed), mask}, 2)
            ->results[0] = selector->killed;
}

static Operand condition_of(Selector *selector, const Inst *inst) {
    Operand mask = *r600_operands_of(selector, operand(inst, 0));
    return mask.kind == OPERAND_UNDEFINED ? bits_operand(0) : mask;
}

static void select_marker(Selector *selector, Value value, const Inst *inst) {
    switch (inst->op) {
    case OP_IF:
        add_test(selector, NODE_IF, r600_branch_test(&selector->emitter, condition_of(selector, inst)));
        open_construct(selector, value, false);
        break;
    case OP_ELSE:
        end_arm(selector, inst);
        add_marker(selector, NODE_ELSE);
        break;
    case OP_END_IF:
        end_arm(selector, inst);
        selector->open.count--;
        add_marker(selector, NODE_END_IF);
        break;
    case OP_LOOP:
        add_edge(selector, value, 0);
        add_marker(selector, NODE_LOOP);
        open_construct(selector, value, true);
        break;
    case OP_END_LOOP: end_loop(selector, inst); break;
    default: break;
    }
    add_phis(selector, value);
}

static void select_instruction(Selector *selector, Value value, const Inst *inst) {
    switch (inst->op) {
    case OP_NOP:
    case OP_PHI:
    case OP_RETURN: break;
    case OP_STORE: r600_select_store(selector, inst); break;
    case OP_DISCARD:
    case OP_TERMINATE: discard(selector, bits_operand(UINT32_MAX)); break;
    case OP_DISCARD_IF: discard(selector, condition_of(selector, inst)); break;
    case OP_BREAK: {
        Construct *loop = &selector->open.items[array_last(&selector->open)->loop];
        add_edge(selector, loop->end, loop->edges++);
        add_test(selector, NODE_BREAK, never);
        break;
    }
    default:
        if (op_traits[inst->op] & TRAIT_MARKER)
            select_marker(selector, value, inst);
        else if (op_traits[inst->op] & TRAIT_PLACE)
            r600_select_place(selector, value);
        else
            select_value(selector, inst, selector->values[value] = new_operands(selector, inst->type));
    }
}

void r600_select_stage(Selector *selector, Code *code, Module *module, const Resources *resources) {
    const Function *function = module->main;
    selector->emitter.code = selector->code = code;
    selector->module = module;
    selector->function = function;
    selector->resources = resources;
    selector->values = NEW_ARRAY(code->arena, Operand *, function->body.count);
    selector->constants = NEW_ARRAY(code->arena, Operand *, module->globals.count);
    selector->addresses = NEW_UNINITIALIZED(code->arena, Address *, function->body.count);
    selector->placer = (Placer){module};
    selector->private_arrays = NEW_ARRAY(code->arena, CellArrayId, module->variables.count);
    hash_reserve(code->arena, &selector->emitter.numbered, 2 * function->body.count);
    r600_initialise_privates(selector);
    prepare_for_discards(selector);
    FOR_EACH_INST (value, function) {
        const Inst *inst = inst_of(function, value);
        selector->position = origin_of(function, value)->position;
        selector->emitter.precise = inst->flags & INST_PRECISE;
        select_instruction(selector, value, inst);
    }
}
