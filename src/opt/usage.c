#include "opt/usage.h"

#include "ir/constant.h"

static void note_store(Usage *usage, const Module *module, const Inst *store) {
    bool is_whole_constant = is_global(store->few[0]) && !store->immediate && is_constant(module, store->few[1]);
    usage->constant =
        is_whole_constant && (!usage->stored || usage->constant == store->few[1]) ? store->few[1] : NO_VALUE;
    usage->stored = true;
}

Usage *find_usage(Arena *arena, const Module *module) {
    Usage *usages = NEW_ARRAY(arena, Usage, module->variables.count);
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_INST (value, function) {
            const Inst *inst = &function->body.insts[value];
            if (inst->op == OP_MEMBER || inst->op == OP_INDEX ||
                (inst->op >= OP_CONSTRUCT && inst->op <= OP_FWIDTH_COARSE))
                continue;
            FOR_RANGE (i, inst->count) {
                const Inst *root = inst_of(function, place_root(function, operands(inst)[i]));
                if (root->op != OP_VARIABLE)
                    continue;
                Usage *usage = &usages[root->immediate];
                if (inst->op == OP_STORE)
                    note_store(usage, module, inst);
                else if (inst->op == OP_LOAD)
                    usage->loaded = true;
                else
                    usage->addressed = true;
            }
        }
    }
    return usages;
}

void remove_unnamed_privates(Module *module) {
    Arena *scratch = module->job->scratch, mark = *scratch;
    const Usage *usages = NULL;
    FOR_RANGE (i, module->variables.count) {
        Variable *variable = module->variables.items[i];
        if (variable->storage != STORAGE_PRIVATE || variable->removed)
            continue;
        usages = usages ? usages : find_usage(scratch, module);
        variable->removed = !is_named(usages[i]);
    }
    arena_rewind(scratch, mark);
}
