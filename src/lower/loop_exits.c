/* Leaves BREAK as the only way out of a loop. Each new edge takes the place of an old one, so phis stay as they are.
 * With no CONTINUE, the continuing part is only the end of the body, and moves there. */
#include "ir/rewrite.h"
#include "lower/passes.h"

static void break_unless(Builder *builder, Value condition) {
    build_branch(builder, OP_IF, build_unary(builder, OP_NOT, condition));
    build_marker(builder, OP_BREAK);
    build_marker(builder, OP_END_IF);
}

static bool has_loop(const Function *function) {
    FOR_EACH_INST (value, function) {
        if (function->body.insts[value].op == OP_LOOP)
            return true;
    }
    return false;
}

void lower_loop_exits(Function *function) {
    if (!has_loop(function))
        return;
    Rewriter rewriter;
    rewrite_start(&rewriter, function);
    Op marker = OP_NOP;
    FOR_EACH_INST (value, &rewriter.old) {
        const Inst *inst = rewrite_visit(&rewriter, value);
        if (op_traits[inst->op] & TRAIT_MARKER)
            marker = inst->op;
        if (inst->op == OP_WHILE || inst->op == OP_END_LOOP) {
            if (inst->count)
                break_unless(&rewriter.builder, remapped(&rewriter, inst->few[0]));
            if (inst->op == OP_END_LOOP)
                build_marker(&rewriter.builder, OP_END_LOOP);
        } else if (inst->op == OP_PHI && marker == OP_CONTINUING) {
            rewriter.remap[value] = remapped(&rewriter, inst->few[0]);
        } else if (inst->op != OP_CONTINUING) {
            rewriter.remap[value] = rewrite_copy(&rewriter, value);
        }
    }
    rewrite_finish(&rewriter);
}
