/* Leaves BREAK as the only way out of a loop. Each new edge takes the place of an old one, so phis stay as they are.
 * With no CONTINUE, the continuing part is only the end of the body, and moves there. */
#include "lower/passes.h"

void build_break_unless(Builder *builder, Value condition) {
    build_branch(builder, OP_IF, build_unary(builder, OP_NOT, condition));
    build_marker(builder, OP_BREAK);
    build_marker(builder, OP_END_IF);
}

static Value lower_inst(Rewriter *rewriter, Value value, const Inst *inst, void *user) {
    Op *latest_marker = user;
    if (op_traits[inst->op] & TRAIT_MARKER)
        *latest_marker = inst->op;
    if (inst->op == OP_WHILE || inst->op == OP_END_LOOP) {
        if (inst->count)
            build_break_unless(&rewriter->builder, remapped(rewriter, inst->few[0]));
        return inst->op == OP_END_LOOP ? build_marker(&rewriter->builder, OP_END_LOOP) : NO_VALUE;
    }
    if (inst->op == OP_PHI && *latest_marker == OP_CONTINUING)
        return remapped(rewriter, inst->few[0]);
    return inst->op == OP_CONTINUING ? NO_VALUE : rewrite_copy(rewriter, value);
}

void lower_loop_exits(Function *function) {
    if (find_op(function, OP_LOOP))
        rewrite_function(function, lower_inst, &(Op){OP_NOP});
}
