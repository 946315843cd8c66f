/* Gives a function one exit, so that inlining it is plain copying.
 *
 * Most early returns are guards: `if (c) return a; ...`. Then the rest of the function moves into the else-arm, which
 * later lets the if become a select. Otherwise the body goes into a REGION and each return becomes a BREAK; from inside
 * a loop or a switch it sets a flag, which is tested after each of those that it must leave. */
#include "ir/rewrite.h"
#include "opt/structure.h"
#include "opt/survey.h"

typedef struct Unifier {
    Rewriter rewriter;
    uint32_t *returns_above; /* by old Value */
    Value result, returned;  /* locals */
    uint32_t breakable_depth;
    WordArray postponed; /* for each open if: how many END_IFs its present arm owes */
} Unifier;

static bool holds_return(const Unifier *unifier, Value first, Value last) {
    return unifier->returns_above[last] > unifier->returns_above[first];
}

static bool returns_are_guards(const Unifier *unifier) {
    const Function *old = &unifier->rewriter.old;
    uint32_t guards = 0;
    FOR_EACH_INST (value, old) {
        const Inst *inst = &old->body.insts[value];
        if (!closes_construct(inst->op) || !holds_return(unifier, inst->immediate, value))
            continue;
        const Inst *second_marker = &old->body.insts[old->body.insts[inst->immediate].immediate];
        if (inst->op != OP_END_IF || second_marker->flags & INST_FALLS_IN)
            return false;
        guards += (inst->flags & INST_FALLS_IN) != 0;
    }
    return guards <= MOST_GUARDS;
}

static void pay_postponed(Unifier *unifier) {
    for (uint32_t *owed = array_last(&unifier->postponed); *owed; --*owed)
        build_marker(&unifier->rewriter.builder, OP_END_IF);
}

static Value copy_nesting_guards(Unifier *unifier, Value value, const Inst *inst) {
    WordArray *postponed = &unifier->postponed;
    switch (inst->op) {
    case OP_RETURN: return NO_VALUE;
    case OP_IF: array_push(unifier->rewriter.builder.module->job->scratch, postponed, 0); break;
    case OP_ELSE: pay_postponed(unifier); break;
    case OP_END_IF:
        if (inst->flags & INST_FALLS_IN && holds_return(unifier, inst->immediate, value)) {
            uint32_t owed = array_pop(postponed);
            *array_last(postponed) += owed + 1;
            return NO_VALUE;
        }
        pay_postponed(unifier);
        postponed->count--;
        break;
    default: break;
    }
    return rewrite_copy(&unifier->rewriter, value);
}

static void set_returned(Unifier *unifier, bool returned) {
    Builder *builder = &unifier->rewriter.builder;
    build_store(builder, unifier->returned, constant_bool(builder->module, returned));
}

static Value copy_into_region(Unifier *unifier, Value value, const Inst *inst) {
    Builder *builder = &unifier->rewriter.builder;
    if (inst->op == OP_RETURN) {
        if (unifier->breakable_depth)
            set_returned(unifier, true);
        return build_marker(builder, OP_BREAK);
    }
    Value copy = rewrite_copy(&unifier->rewriter, value);
    unifier->breakable_depth += opens_construct(inst->op) && inst->op != OP_IF;
    if (!closes_construct(inst->op) || inst->op == OP_END_IF)
        return copy;
    unifier->breakable_depth--;
    if (!(inst->flags & INST_REACHED)) {
        build_marker(builder, OP_BREAK);
    } else if (holds_return(unifier, inst->immediate, value)) {
        build_branch(builder, OP_IF, build_load(builder, unifier->returned));
        build_marker(builder, OP_BREAK);
        build_marker(builder, OP_END_IF);
        set_returned(unifier, false); /* it is already, but this way no enclosing loop carries it round */
    }
    return copy;
}

void unify_returns(Function *function) {
    Arena *scratch = function->module->job->scratch;
    Unifier unifier = {0};
    Rewriter *rewriter = &unifier.rewriter;
    Builder *builder = &rewriter->builder;
    rewrite_start(rewriter, function);
    unifier.returns_above = NEW_ARRAY(scratch, uint32_t, rewriter->old.body.count);
    FOR_EACH_INST (value, &rewriter->old)
        unifier.returns_above[value] =
            unifier.returns_above[value - 1] + (rewriter->old.body.insts[value - 1].op == OP_RETURN);
    bool guards = returns_are_guards(&unifier);

    Value value = 1;
    for (Op op; op = rewrite_visit(rewriter, value)->op, op == OP_PARAMETER || op == OP_REFERENCE; value++)
        rewriter->remap[value] = rewrite_copy(rewriter, value);
    builder->flags = function->return_precision;
    if (function->return_type != VOID_TYPE)
        unifier.result = build_local(builder, function->return_type, 0);
    builder->flags = 0;
    if (guards) {
        array_push(scratch, &unifier.postponed, 0);
    } else {
        unifier.returned = build_local(builder, BOOL_TYPE, add_name(function->module, "returned"));
        set_returned(&unifier, false);
        build_marker(builder, OP_REGION);
    }

    for (; value < rewriter->old.body.count; value++) {
        const Inst *inst = rewrite_visit(rewriter, value);
        if (inst->op == OP_RETURN && inst->count)
            build_store(builder, unifier.result, remapped(rewriter, inst->few[0]));
        rewriter->remap[value] =
            guards ? copy_nesting_guards(&unifier, value, inst) : copy_into_region(&unifier, value, inst);
    }
    if (guards)
        pay_postponed(&unifier);
    else
        build_marker(builder, OP_END_REGION);
    builder->flags = function->return_precision;
    Value result = unifier.result ? build_load(builder, unifier.result) : NO_VALUE;
    build_control(builder, OP_RETURN, &result, result != NO_VALUE);
    rewrite_finish(rewriter);
}
