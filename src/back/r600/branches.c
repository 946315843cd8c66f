/* Finds the cheapest form of each branch, now that it is known which arms still hold moves. */
#include "back/r600/code.h"

typedef struct Branch {
    NodeId start, middle; /* the IF and the ELSE */
} Branch;

static void reverse_test(Node *node) {
    Test test;
    r600_node_test(node, TEST_PREDICATE, &test);
    test = r600_opposite_test(test);
    node->op = r600_test_op(test, TEST_PREDICATE);
    node->sources[0] = test.a;
    node->sources[1] = test.b;
}

static bool only_breaks(const Node *before, const Node *after) {
    const Node *node = before + 1;
    return node + 1 == after && node->kind == NODE_BREAK && node->op == R600_ALU_PRED_SETNE_INT &&
           same_operand(node->sources[0], node->sources[1]);
}

static void simplify_branch(Node *start, Node *middle, Node *end) {
    bool then_breaks = only_breaks(start, middle);
    if (then_breaks || only_breaks(middle, end)) {
        if (then_breaks)
            reverse_test(start);
        start->kind = NODE_BREAK;
        (then_breaks ? start : middle)[1].kind = middle->kind = end->kind = NODE_DEAD;
    } else if (start + 1 == middle && middle + 1 == end) {
        start->kind = middle->kind = end->kind = NODE_DEAD;
    } else if (start + 1 == middle || middle + 1 == end) {
        if (start + 1 == middle)
            reverse_test(start);
        middle->kind = NODE_DEAD;
    }
}

void r600_simplify_branches(Code *code) {
    Node *nodes = code->nodes.items;
    Array(Branch) open = {0};
    FOR_RANGE (id, code->nodes.count) {
        if (nodes[id].kind == NODE_IF) {
            array_push(code->arena, &open, (Branch){id});
        } else if (nodes[id].kind == NODE_ELSE) {
            array_last(&open)->middle = id;
        } else if (nodes[id].kind == NODE_END_IF) {
            Branch branch = array_pop(&open);
            simplify_branch(&nodes[branch.start], &nodes[branch.middle], &nodes[id]);
        }
    }
}
