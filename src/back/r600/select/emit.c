#include "back/r600/select/emit.h"

static const Node *producer(const Emitter *emitter, Operand operand) {
    const Code *code = emitter->code;
    return &code->nodes.items[is_plain_temp(operand) ? temp_at(code, operand.value)->definition : 0];
}

const Node *r600_inexact_producer(const Emitter *emitter, Operand operand, R600AluOp op) {
    const Node *node = producer(emitter, operand);
    return node->kind == NODE_ALU && node->op == op && !node->precise && !emitter->precise ? node : NULL;
}

/* ---- Value numbering ---- */

static bool same_node(const Node *a, const Node *b) {
    if (a->op != b->op || a->count != b->count || a->clamp != b->clamp || a->precise != b->precise)
        return false;
    FOR_RANGE (i, a->count)
        if (!same_operand(a->sources[i], b->sources[i]))
            return false;
    return true;
}

Operand r600_emit_node(Emitter *emitter, Node node) {
    Code *code = emitter->code;
    node.precise = emitter->precise;
    uint32_t hash = node.op;
    FOR_EACH_SOURCE (source, &node) {
        if (source->kind == OPERAND_UNDEFINED)
            *source = bits_operand(0);
        hash = hash_mix(hash, (uint64_t)(source->kind | source->modifiers << 8) << 40 | source->value);
    }
    HashProbe probe = hash_probe(&emitter->numbered, hash);
    NodeId twin = hash_next(&probe);
    while (twin && !same_node(&code->nodes.items[twin], &node))
        twin = hash_next(&probe);
    if (twin && !code->nodes.items[twin].is_out_of_reach)
        return temp_operand(code->nodes.items[twin].results[0]);

    NodeId id = code->nodes.count;
    TempId result = r600_new_temp(code);
    Node *added = r600_add_node(code, NODE_ALU, node.op, node.sources, node.count);
    added->results[0] = result;
    added->clamp = node.clamp;
    added->precise = node.precise;
    added->has_index = node.has_index;
    temp_at(code, result)->definition = id;
    /* It takes the slot of a twin in an arm that has ended, so that many such arms make no long chain. */
    if (twin)
        emitter->numbered.slots[(probe.at - 1) & probe.mask].entry = id;
    else
        hash_insert(code->arena, &emitter->numbered, hash, id);
    array_push(code->arena, &emitter->in_reach, id);
    return temp_operand(result);
}

void r600_leave_scope(Emitter *emitter, uint32_t count) {
    while (emitter->in_reach.count > count)
        emitter->code->nodes.items[array_pop(&emitter->in_reach)].is_out_of_reach = true;
}

/* ---- Arithmetic ---- */

static float number(Operand literal) {
    return float_from_bits(literal.value);
}

/* Each of these has any literal second, and gives an undefined operand if it finds nothing simpler. */

static Operand simplify_sum(const Emitter *emitter, Operand a, Operand b) {
    if (a.kind == OPERAND_LITERAL)
        return float_operand(number(a) + number(b));
    return number(b) == 0 && !emitter->precise ? a : (Operand){0};
}

static Operand simplify_product(Emitter *emitter, Operand a, Operand b) {
    if (a.kind == OPERAND_LITERAL)
        return float_operand(number(a) * number(b));
    if (is_literal(absolute(b), 1))
        return number(b) > 0 ? a : negated(a);
    if (number(b) == 0 && !emitter->precise)
        return b;
    const Node *inner = r600_inexact_producer(emitter, a, R600_ALU_MUL_IEEE);
    if (!inner || inner->sources[1].kind != OPERAND_LITERAL)
        return (Operand){0};
    Operand factor = float_operand(number(inner->sources[1]) * number(b));
    return is_normal_float(factor.value) ? emit_product(emitter, inner->sources[0], factor) : (Operand){0};
}

static Operand simplify_integer_product(Emitter *emitter, Operand a, Operand b) {
    if (a.kind == OPERAND_LITERAL || b.value == 0)
        return bits_operand(a.value * b.value);
    if (b.value & (b.value - 1))
        return (Operand){0};
    return b.value == 1 ? a : emit2(emitter, R600_ALU_LSHL_INT, a, bits_operand((uint32_t)__builtin_ctz(b.value)));
}

static Operand simplify(Emitter *emitter, R600AluOp op, Operand a, Operand b) {
    switch (op) {
    case R600_ALU_ADD: return simplify_sum(emitter, a, b);
    case R600_ALU_MUL_IEEE: return simplify_product(emitter, a, b);
    case R600_ALU_MULLO_INT: return simplify_integer_product(emitter, a, b);
    case R600_ALU_ADD_INT:
        return a.kind == OPERAND_LITERAL ? bits_operand(a.value + b.value) : b.value ? (Operand){0} : a;
    case R600_ALU_AND_INT: return b.value == UINT32_MAX ? a : b.value ? (Operand){0} : b;
    case R600_ALU_OR_INT: return b.value == UINT32_MAX ? b : b.value ? (Operand){0} : a;
    default: return (Operand){0};
    }
}

static bool commutes(R600AluOp op) {
    return op == R600_ALU_ADD || op == R600_ALU_MUL_IEEE || op == R600_ALU_MULLO_INT || op == R600_ALU_ADD_INT ||
           op == R600_ALU_AND_INT || op == R600_ALU_OR_INT;
}

Operand r600_emit(Emitter *emitter, R600AluOp op, Operand a, Operand b, Operand c) {
    const R600AluInfo *info = &r600_alu_info[op];
    bool swaps = commutes(op) && b.kind != OPERAND_LITERAL && (a.kind == OPERAND_LITERAL || a.value > b.value);
    Operand sources[] = {swaps ? b : a, swaps ? a : b, c};
    if (sources[1].kind == OPERAND_LITERAL) {
        Operand simpler = simplify(emitter, op, sources[0], sources[1]);
        if (simpler.kind != OPERAND_UNDEFINED)
            return simpler;
    }
    unsigned impossible = info->flags & R600_INTEGER_SOURCES ? NEGATED | ABSOLUTE : op >= R600_OP3 ? ABSOLUTE : 0;
    FOR_RANGE (i, info->source_count)
        if (sources[i].modifiers & impossible)
            sources[i] = emit1(emitter, R600_ALU_MOV, sources[i]);
    return r600_emit_node(emitter, (Node){sources, .op = op, .count = info->source_count});
}

Operand r600_emit_saturate(Emitter *emitter, Operand value) {
    if (value.kind == OPERAND_LITERAL)
        return float_operand(number(value) > 0 ? MIN(number(value), 1) : 0);
    return r600_emit_node(emitter, (Node){&value, .op = R600_ALU_MOV, .count = 1, .clamp = true});
}

/* DOT4 takes four slots and one group; a chain of MULADDs takes a slot and a group for each term. */
Operand r600_emit_dot(Emitter *emitter, const Operand *a, const Operand *b, unsigned count) {
    Operand terms[8] = {0};
    unsigned used = 0;
    FOR_RANGE (i, count) {
        if (emitter->precise || (!is_literal(a[i], 0) && !is_literal(b[i], 0))) {
            terms[used++] = a[i];
            terms[used++] = b[i];
        }
    }
    if (used / 2 >= 3)
        return r600_emit_node(emitter, (Node){terms, .op = R600_ALU_DOT4_IEEE, .count = COUNT_OF(terms)});
    Operand sum = float_operand(0);
    for (unsigned i = 0; i < used; i += 2) {
        Operand product = emit_product(emitter, terms[i], terms[i + 1]);
        sum = i ? emit_sum(emitter, sum, product) : product;
    }
    return sum;
}

/* ---- Conditions ---- */

/* A mask is true where `test` holds or, if `is_negated`, where it does not. */
typedef struct Condition {
    Test test;
    bool is_negated;
} Condition;

static Test is_not_zero(Operand value) {
    return (Test){IS_UNEQUAL, DOMAIN_INT, value, bits_operand(0)};
}

static bool find_test(const Emitter *emitter, Operand mask, Test *test) {
    const Node *node = producer(emitter, mask);
    return node->kind == NODE_ALU && r600_node_test(node, TEST_MASK, test);
}

static bool tests_for_zero(Test test) {
    return test.domain != DOMAIN_FLOAT && test.relation <= IS_UNEQUAL && is_literal(test.b, 0);
}

static Condition find_condition(const Emitter *emitter, Operand mask) {
    Condition condition = {is_not_zero(mask.kind == OPERAND_UNDEFINED ? bits_operand(0) : mask)};
    for (Test inner; tests_for_zero(condition.test) && find_test(emitter, condition.test.a, &inner);)
        condition = (Condition){inner, condition.is_negated != (condition.test.relation == IS_EQUAL)};
    if (condition.is_negated && has_exact_opposite(condition.test))
        return (Condition){r600_opposite_test(condition.test)};
    return condition;
}

Operand r600_emit_test(Emitter *emitter, Test test, TestForm form) {
    bool swaps = test.relation <= IS_UNEQUAL && test.a.kind == OPERAND_LITERAL;
    return emit2(emitter, r600_test_op(test, form), swaps ? test.b : test.a, swaps ? test.a : test.b);
}

Operand r600_emit_not(Emitter *emitter, Operand mask) {
    Condition condition = find_condition(emitter, mask);
    if (condition.is_negated)
        return r600_emit_test(emitter, condition.test, TEST_MASK);
    return r600_emit_test(emitter,
                          r600_opposite_test(has_exact_opposite(condition.test) ? condition.test : is_not_zero(mask)),
                          TEST_MASK);
}

Operand r600_emit_mask_as_float(Emitter *emitter, Operand mask) {
    Condition condition = find_condition(emitter, mask);
    if (condition.test.domain == DOMAIN_FLOAT && !condition.is_negated)
        return r600_emit_test(emitter, condition.test, TEST_NUMBER);
    return emit2(emitter, R600_ALU_AND_INT, mask, float_operand(1));
}

/* GLSL does not say how NaN compares, so only `precise` keeps an ordering from being turned round. */
Test r600_branch_test(const Emitter *emitter, Operand mask) {
    Condition condition = find_condition(emitter, mask);
    if (!has_exact_opposite(condition.test) && producer(emitter, mask)->precise)
        return is_not_zero(mask);
    return condition.is_negated ? r600_opposite_test(condition.test) : condition.test;
}

/* CNDcc compares its first source with zero, so it can take the place of such a comparison. */
Operand r600_emit_select(Emitter *emitter, Operand mask, Operand if_true, Operand if_false, bool of_floats) {
    static const uint8_t ops[][RELATION_COUNT] = {
        [DOMAIN_FLOAT] = {R600_ALU_CNDE, R600_ALU_CNDE, R600_ALU_CNDGT, R600_ALU_CNDGE},
        [DOMAIN_INT] = {R600_ALU_CNDE_INT, R600_ALU_CNDE_INT, R600_ALU_CNDGT_INT, R600_ALU_CNDGE_INT},
    };
    if (same_operand(if_true, if_false) || if_false.kind == OPERAND_UNDEFINED)
        return if_true;
    if (of_floats && is_literal(if_true, 1) && is_literal(if_false, 0))
        return r600_emit_mask_as_float(emitter, mask);
    Condition condition = find_condition(emitter, mask);
    Test test = condition.test;
    if (test.domain == DOMAIN_FLOAT && is_literal(test.a, 0))
        test = (Test){test.relation, DOMAIN_FLOAT, negated(test.b), test.a};
    bool has_modifiers = if_true.modifiers | if_false.modifiers;
    if (is_literal(test.b, 0) && !(test.a.modifiers & ABSOLUTE) &&
        (test.domain == DOMAIN_FLOAT || (test.domain == DOMAIN_INT && !has_modifiers))) {
        bool swaps = condition.is_negated != (test.relation == IS_UNEQUAL);
        return r600_emit(emitter, ops[test.domain][test.relation], test.a, swaps ? if_false : if_true,
                         swaps ? if_true : if_false);
    }
    /* As a float, a true mask is a NaN, which is not equal to zero either. */
    R600AluOp op = has_modifiers ? R600_ALU_CNDE : R600_ALU_CNDE_INT;
    if (condition.is_negated)
        return r600_emit(emitter, op, r600_emit_test(emitter, condition.test, TEST_MASK), if_true, if_false);
    return r600_emit(emitter, op, mask, if_false, if_true);
}
