/* Small changes to a linked stage. */
#include "link/prepare/prepare.h"

/* Emits at the start, or else before each instruction of one kind. */
static void emit_in(Function *function, bool at_start, Op before, Emitter emit, void *user) {
    Rewriter rewriter;
    rewrite_start(&rewriter, function);
    FOR_EACH_INST (value, &rewriter.old) {
        if (at_start ? value == 1 : rewriter.old.body.insts[value].op == before) {
            rewrite_visit(&rewriter, value);
            rewriter.builder.flags = 0;
            emit(&rewriter.builder, user);
        }
        rewrite_visit(&rewriter, value);
        rewriter.remap[value] = rewrite_copy(&rewriter, value);
    }
    rewrite_finish(&rewriter);
}

void emit_at_entry(Module *module, Emitter emit, void *user) {
    emit_in(module->main, true, OP_NOP, emit, user);
}

void emit_at_output(Module *module, Emitter emit, void *user) {
    if (module->stage != SWZ_STAGE_GEOMETRY)
        emit_in(module->main, false, OP_RETURN, emit, user);
    else
        FOR_EACH_FUNCTION (function, module)
            emit_in(function, false, OP_EMIT_VERTEX, emit, user);
}

Variable *add_beside(Module *module, const Variable *other, const char *name, const Type *type, Storage storage) {
    Variable *variable = add_variable(module, name, type, storage, other ? other->position : 0);
    variable->use.flags = storage == STORAGE_OUTPUT ? USE_WRITTEN : USE_READ;
    return variable;
}

Variable *need_builtin(Module *module, Storage storage, Builtin builtin, const char *name, const Type *type) {
    Variable *variable = find_builtin(module, storage, builtin);
    if (!variable) {
        variable = add_beside(module, NULL, name, type, storage);
        variable->qualifiers.builtin = builtin;
    }
    variable->use.flags |= storage == STORAGE_OUTPUT ? USE_WRITTEN : USE_READ;
    return variable;
}

Variable *need_state(Program *program, Module *module, const char *name, const Type *type) {
    Resource *known = NULL;
    FOR_EACH_RESOURCE (resource, program->linker)
        if (same_string(resource->name, name))
            known = resource;
    if (known && is_used(known->variables[module->stage]))
        return known->variables[module->stage];
    Variable *variable = add_beside(module, NULL, name, type, STORAGE_UNIFORM);
    variable->qualifiers.builtin = BUILTIN_STATE;
    known = known ? known : add_resource(program, module, variable);
    known->variables[module->stage] = variable;
    known->stages |= 1u << module->stage;
    return variable;
}

void make_private(Module *module, Variable *variable) {
    const Type *element = without_arrays(variable->type);
    if (element->kind == TYPE_BLOCK) {
        Member *members = arena_copy(module->arena, element->members, element->length * sizeof *members);
        FOR_RANGE (i, element->length) {
            members[i].qualifiers = NO_QUALIFIERS;
            members[i].qualifiers.precision = element->members[i].qualifiers.precision;
        }
        set_variable_type(
            module, variable,
            with_element(module, variable->type, struct_type(module, element->name, members, element->length)));
        variable->name = *variable->name ? variable->name : element->name;
        variable->member_uses = NULL;
    }
    Qualifiers qualifiers = NO_QUALIFIERS;
    qualifiers.precision = variable->qualifiers.precision;
    qualifiers.flags = variable->qualifiers.flags & QUALIFIER_PRECISE;
    variable->qualifiers = qualifiers;
    variable->storage = STORAGE_PRIVATE;
    variable->per_vertex = variable->redeclared = false;
    variable->initializer = constant_zero(module, variable->type);
}

void retype_module(Module *module) {
    FOR_EACH_FUNCTION (function, module)
        retype_places(function);
}

Member *edit_members(Module *module, Variable *variable) {
    const Type *block = without_arrays(variable->type);
    Member *members = arena_copy(module->arena, block->members, block->length * sizeof *members);
    const Type *copy = block_type(module, block->name, members, block->length, block->packing);
    set_variable_type(module, variable, with_element(module, variable->type, copy));
    return members;
}

COLD const bool *find_interpolants(Module *module) {
    bool *found = NEW_ARRAY(module->arena, bool, module->variables.count);
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_INST (value, function) {
            const Inst *inst = &function->body.insts[value];
            if (is_interpolation(inst) && place_variable(function, inst->few[0]))
                found[variable_index(module, place_variable(function, inst->few[0]))] = true;
        }
    return found;
}

Variable *shadow_variable(Module *module, Variable *variable) {
    Variable *outer = add_variable(module, variable->name, variable->type, variable->storage, variable->position);
    Value value = outer->value;
    *outer = *variable;
    outer->value = value;
    make_private(module, variable);
    variable->initializer = outer->storage == STORAGE_OUTPUT ? variable->initializer : NO_VALUE;
    return outer;
}

Interface *interface_after(const Linker *linker, const Module *producer) {
    Interface *interface = linker->interfaces.items;
    while (interface->producer != producer)
        interface++;
    return interface;
}

Dispatch dispatch_start(Builder *builder, Value selector, const Type *type) {
    Dispatch dispatch = {builder, selector, type == VOID_TYPE ? NO_VALUE : build_local(builder, type, 0)};
    build_branch(builder, OP_SWITCH, selector);
    return dispatch;
}

void dispatch_begin_case(Dispatch *dispatch, uint32_t label) {
    Builder *builder = dispatch->builder;
    if (dispatch->has_default)
        build_branch(builder, OP_CASE,
                     constant_from_bits(builder->module, built_type(builder, dispatch->selector)->scalar, label));
    else
        build_marker(builder, OP_DEFAULT);
    dispatch->has_default = true;
}

void dispatch_end_case(const Dispatch *dispatch, Value value) {
    if (dispatch->result)
        build_store(dispatch->builder, dispatch->result, value);
    build_marker(dispatch->builder, OP_BREAK);
}

Value dispatch_finish(const Dispatch *dispatch) {
    build_marker(dispatch->builder, OP_END_SWITCH);
    return dispatch->result ? build_load(dispatch->builder, dispatch->result) : NO_VALUE;
}
