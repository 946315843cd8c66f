#include "ir/rewrite.h"

void rewrite_start(Rewriter *rewriter, Function *function) {
    Arena *scratch = function->module->job->scratch;
    *rewriter = (Rewriter){.old = *function, .scratch_mark = *scratch};
    rewriter->remap = NEW_ARRAY(scratch, Value, function->body.count);
    builder_start(&rewriter->builder, function, function->body.count + function->body.count / 4);
}

Value *rewrite_operands(Rewriter *rewriter, const Inst *inst) {
    array_reserve(rewriter->builder.module->job->scratch, &rewriter->mapped, MAX(inst->count, 1u));
    const Value *old = operands(inst);
    FOR_RANGE (i, inst->count)
        rewriter->mapped.items[i] = remapped(rewriter, old[i]);
    return rewriter->mapped.items;
}

static bool names_later_value(const Inst *phi, Value value) {
    Value last = operands(phi)[phi->count - 1];
    return !is_global(last) && last >= value;
}

static Value copy_instruction(Rewriter *rewriter, Value old) {
    Builder *builder = &rewriter->builder;
    const Inst *inst = &rewriter->old.body.insts[old];
    Value *values = rewrite_operands(rewriter, inst);
    switch (inst->op) {
    case OP_NOP: return NO_VALUE;
    case OP_MEMBER: return build_member(builder, values[0], inst->immediate);
    case OP_INDEX: return build_index(builder, values[0], values[1]);
    case OP_LOAD: return build_load(builder, values[0]);
    case OP_PHI:
        if (names_later_value(inst, old) && builder->reachable)
            array_push(builder->module->job->scratch, &rewriter->loop_phis, old);
        return build_unfolded(builder, OP_PHI, inst->type, inst->immediate, values, inst->count);
    default:
        if (inst->op > OP_PHI)
            return build_control(builder, inst->op, values, inst->count);
        return build(builder, inst->op, inst->type, inst->immediate, values, inst->count);
    }
}

Value rewrite_copy(Rewriter *rewriter, Value old) {
    Value copy = copy_instruction(rewriter, old);
    if (copy && !is_global(copy))
        rewriter->builder.function->body.origins[copy].name = rewriter->old.body.origins[old].name;
    return copy;
}

void rewrite_finish(Rewriter *rewriter) {
    Function *function = rewriter->builder.function;
    FOR_EACH (Value, old, &rewriter->loop_phis)
        inst_of(function, rewriter->remap[*old])->few[1] = remapped(rewriter, rewriter->old.body.insts[*old].few[1]);
    recycle_body(function->module, rewriter->old.body);
    arena_rewind(function->module->job->scratch, rewriter->scratch_mark);
}

void rewrite_function(Function *function, Replacer replace, void *user) {
    Rewriter rewriter;
    rewrite_start(&rewriter, function);
    FOR_EACH_INST (value, &rewriter.old)
        rewriter.remap[value] = replace(&rewriter, value, rewrite_visit(&rewriter, value), user);
    rewrite_finish(&rewriter);
}
