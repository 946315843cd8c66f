/* For targets that have no specialization constants: each takes its default. Every size and layout was worked out from
 * the defaults, so none changes. */
#include "ir/constant.h"
#include "opt/opt.h"

static bool has_specializations(const Module *module) {
    FOR_RANGE (i, module->globals.count)
        if (module->globals.insts[i].op == OP_SPEC_CONSTANT)
            return true;
    return false;
}

static void freeze_operands(Function *function) {
    FOR_EACH_INST (value, function) {
        const Inst *inst = &function->body.insts[value];
        Value *values = operands(inst);
        FOR_RANGE (i, inst->count)
            values[i] = default_value(function->module, values[i]);
    }
}

void freeze_specializations(Module *module) {
    if (!has_specializations(module))
        return;
    FOR_EACH_FUNCTION (function, module)
        freeze_operands(function);
    FOR_EACH_VARIABLE (variable, module)
        variable->initializer = default_value(module, variable->initializer);
    FOR_RANGE (i, module->types.count) {
        Type *type = (Type *)module->types.items[i];
        type->specialized_length = NO_VALUE;
        type->contents &= ~HOLDS_SPECIALIZED_ARRAY;
    }
    FOR_RANGE (i, COUNT_OF(module->local_size))
        module->local_size[i] = NO_VALUE;
}
