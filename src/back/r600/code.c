#include "back/r600/code.h"

static void add_null_node(Code *code) {
    r600_add_node(code, NODE_DEAD, 0, NULL, 0);
}

void r600_code_start(Code *code, Job *job, R600Chip chip, swz_stage stage, uint32_t expected_nodes) {
    *code = (Code){.job = job, .arena = job->scratch, .chip = chip, .stage = stage};
    array_reserve(code->arena, &code->nodes, expected_nodes);
    array_reserve(code->arena, &code->temps, expected_nodes);
    add_null_node(code);
    array_push(code->arena, &code->arrays, (CellArray){0});
    r600_new_temp(code);
    r600_new_vector(code);
}

TempId r600_new_temp(Code *code) {
    array_push(code->arena, &code->temps, (Temp){.channel = NO_CHANNEL, .gpr = NO_GPR});
    return code->temps.count - 1;
}

VectorId r600_new_vector(Code *code) {
    array_push(code->arena, &code->vectors, (Vector){.gpr = NO_GPR});
    return code->vectors.count - 1;
}

void r600_set_channel(Code *code, TempId temp, unsigned channel) {
    Temp *member = temp_at(code, temp);
    member->channel = (uint8_t)channel;
    if (member->vector)
        code->vectors.items[member->vector].channels |= 1u << channel;
}

void r600_join_vector(Code *code, VectorId vector, TempId temp) {
    Vector *joined = &code->vectors.items[vector];
    joined->members[joined->count++] = temp;
    temp_at(code, temp)->vector = vector;
    if (temp_at(code, temp)->channel != NO_CHANNEL)
        joined->channels |= 1u << temp_at(code, temp)->channel;
}

Node *r600_add_node(Code *code, NodeKind kind, unsigned op, const Operand *sources, unsigned count) {
    Operand *copies = NEW_UNINITIALIZED(code->arena, Operand, count + 1);
    FOR_RANGE (i, count)
        copies[i] = sources[i];
    Node *node = array_add(code->arena, &code->nodes);
    *node = (Node){.sources = copies, .kind = kind, .op = (uint8_t)op, .count = (uint8_t)count};
    return node;
}

Operand r600_add_move(Code *code, TempId result, Operand source) {
    if (!result)
        result = r600_new_temp(code);
    r600_add_node(code, NODE_ALU, R600_ALU_MOV, &source, 1)->results[0] = result;
    return temp_operand(result);
}

const Node *r600_take_nodes(Code *code, uint32_t *count) {
    const Node *nodes = code->nodes.items;
    *count = code->nodes.count;
    memset(&code->nodes, 0, sizeof code->nodes);
    array_reserve(code->arena, &code->nodes, *count + 16);
    add_null_node(code);
    return nodes;
}

unsigned r600_literal_select(uint32_t bits) {
    switch (bits) {
    case 0: return R600_SOURCE_ZERO;
    case 1: return R600_SOURCE_ONE_INT;
    case UINT32_MAX: return R600_SOURCE_MINUS_ONE_INT;
    default:
        return bits == float_to_bits(1)      ? R600_SOURCE_ONE
               : bits == float_to_bits(0.5f) ? R600_SOURCE_HALF
                                             : R600_SOURCE_LITERAL;
    }
}

#define RELATIONS(prefix, equality, order)                                                                             \
    {                                                                                                                  \
        R600_ALU_##prefix##E##equality, R600_ALU_##prefix##NE##equality, R600_ALU_##prefix##GT##order,                 \
            R600_ALU_##prefix##GE##order                                                                               \
    }

static const uint8_t test_ops[TEST_FORM_COUNT][DOMAIN_COUNT][RELATION_COUNT] = {
    [TEST_MASK] = {RELATIONS(SET, _DX10, _DX10), RELATIONS(SET, _INT, _INT), RELATIONS(SET, _INT, _UINT)},
    [TEST_NUMBER] = {RELATIONS(SET, , ), RELATIONS(SET, , ), RELATIONS(SET, , )},
    [TEST_PREDICATE] = {RELATIONS(PRED_SET, , ), RELATIONS(PRED_SET, _INT, _INT), RELATIONS(PRED_SET, _INT, _UINT)},
    [TEST_KILL] = {RELATIONS(KILL, , ), RELATIONS(KILL, _INT, _INT), RELATIONS(KILL, _INT, _UINT)},
};

R600AluOp r600_test_op(Test test, TestForm form) {
    return test_ops[form][test.domain][test.relation];
}

bool r600_node_test(const Node *node, TestForm form, Test *test) {
    FOR_RANGE (domain, DOMAIN_COUNT) {
        FOR_RANGE (relation, RELATION_COUNT) {
            if (node->op == test_ops[form][domain][relation]) {
                *test = (Test){relation, domain, node->sources[0], node->sources[1]};
                return true;
            }
        }
    }
    return false;
}

Test r600_opposite_test(Test test) {
    static const uint8_t opposites[] = {IS_UNEQUAL, IS_EQUAL, IS_AT_LEAST, IS_GREATER};
    bool swaps = test.relation > IS_UNEQUAL;
    return (Test){opposites[test.relation], test.domain, swaps ? test.b : test.a, swaps ? test.a : test.b};
}
