#include "opt/structure.h"

enum {
    QUALIFIERS_ALWAYS_ACCESSED = QUALIFIER_VOLATILE | QUALIFIER_COHERENT | QUALIFIER_DEVICE_COHERENT |
                                 QUALIFIER_QUEUE_FAMILY_COHERENT | QUALIFIER_WORKGROUP_COHERENT |
                                 QUALIFIER_SUBGROUP_COHERENT | QUALIFIER_SHADER_CALL_COHERENT
};

Value find_op(const Function *function, Op op) {
    FOR_EACH_INST (value, function)
        if (function->body.insts[value].op == op)
            return value;
    return NO_VALUE;
}

/* `demote` changes gl_HelperInvocation; tracing or reporting a ray changes the subgroup's built-ins and the ray's. */
static bool input_can_change(const Module *module, const Variable *input) {
    Builtin builtin = input->qualifiers.builtin;
    return builtin == BUILTIN_HELPER_INVOCATION || (builtin && module->stage >= SWZ_STAGE_RAY_GENERATION);
}

Memory place_memory(const Function *function, Value place) {
    const Inst *root = inst_of(function, place_root(function, place));
    if (root->op == OP_LOCAL)
        return MEMORY_OWN;
    if (root->op == OP_VARIABLE) {
        const Variable *variable = function->module->variables.items[root->immediate];
        if (UNLIKELY(variable->qualifiers.annotations))
            return MEMORY_VOLATILE;
        switch (variable->storage) {
        case STORAGE_PRIVATE: return variable->qualifiers.flags & QUALIFIER_READONLY ? MEMORY_CONSTANT : MEMORY_OWN;
        case STORAGE_INPUT: return input_can_change(function->module, variable) ? MEMORY_SHARED : MEMORY_CONSTANT;
        case STORAGE_UNIFORM:
        case STORAGE_PUSH_CONSTANT:
            if (!(variable->type->contents & (HOLDS_IMAGE | HOLDS_ATOMIC_COUNTER)))
                return MEMORY_CONSTANT;
            break;
        default: break;
        }
    }
    if (place_flags(function, place) & QUALIFIERS_ALWAYS_ACCESSED)
        return MEMORY_VOLATILE;
    return root->op == OP_REFERENCE && !(root->type->contents & HOLDS_OPAQUE) ? MEMORY_OWN : MEMORY_SHARED;
}

bool is_given_place(const Function *function, const Value *values, uint32_t count) {
    FOR_RANGE (i, count)
        if (is_place(function, values[i]) && !is_opaque(type_of(function, values[i])))
            return true;
    return false;
}
