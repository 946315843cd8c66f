/* Flattens ifs. Both arms run under a predicate, which their stores and discards obey. */
#include "lower/expand.h"
#include "lower/passes.h"

typedef struct Branch {
    Value outer, condition;
} Branch;

typedef struct Pass {
    Rewriter rewriter;
    Value predicate; /* none outside all ifs */
    Array(Branch) branches;
} Pass;

static Value both(Builder *builder, Value predicate, Value condition) {
    return predicate ? build_binary(builder, OP_AND, predicate, condition) : condition;
}

static Value copy_predicated(Pass *pass, Value value, const Inst *inst) {
    Rewriter *rewriter = &pass->rewriter;
    Builder *builder = &rewriter->builder;
    switch (inst->op) {
    case OP_STORE:
        build_store_if(builder, pass->predicate, remapped(rewriter, inst->few[0]), remapped(rewriter, inst->few[1]),
                       inst->immediate);
        return NO_VALUE;
    case OP_DISCARD:
    case OP_TERMINATE: return build1(builder, OP_DISCARD_IF, VOID_TYPE, pass->predicate);
    case OP_DISCARD_IF:
        return build1(builder, OP_DISCARD_IF, VOID_TYPE,
                      both(builder, pass->predicate, remapped(rewriter, inst->few[0])));
    case OP_WHILE:
    case OP_END_LOOP:
        if (!inst->count)
            return rewrite_copy(rewriter, value);
        return build_branch(builder, inst->op, both(builder, pass->predicate, remapped(rewriter, inst->few[0])));
    case OP_BREAK: refuse_without_ifs(builder, "this way out of a loop");
    default:
        if (inst_traits(inst) & (TRAIT_WRITES | TRAIT_JUMP) ||
            (inst->op == OP_INTRINSIC && is_given_place(&rewriter->old, operands(inst), inst->count)))
            refuse_without_ifs(builder, "this effect");
        /* Its result would take in the invocations for which the condition is false. */
        if (inst->op == OP_INTRINSIC && inst_traits(inst) & TRAIT_CONVERGENT)
            refuse_without_ifs(builder, "an operation across invocations");
        return rewrite_copy(rewriter, value);
    }
}

void lower_ifs(Function *function) {
    Pass pass = {0};
    Rewriter *rewriter = &pass.rewriter;
    Builder *builder = &rewriter->builder;
    rewrite_start(rewriter, function);
    FOR_EACH_INST (value, &rewriter->old) {
        const Inst *inst = rewrite_visit(rewriter, value);
        if (inst->op == OP_IF) {
            Branch branch = {pass.predicate, remapped(rewriter, operand(inst, 0))};
            array_push(function->module->job->scratch, &pass.branches, branch);
            pass.predicate = both(builder, branch.outer, branch.condition);
        } else if (inst->op == OP_ELSE) {
            Branch branch = *array_last(&pass.branches);
            pass.predicate = both(builder, branch.outer, build_unary(builder, OP_NOT, branch.condition));
        } else if (inst->op == OP_END_IF) {
            pass.predicate = array_pop(&pass.branches).outer;
        } else {
            rewriter->remap[value] =
                pass.predicate ? copy_predicated(&pass, value, inst) : rewrite_copy(rewriter, value);
        }
    }
    build_marker(builder, OP_RETURN); /* where every arm discarded */
    rewrite_finish(rewriter);
}
