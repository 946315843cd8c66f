#include "ir/ir.h"

enum { FIRST_GLOBAL_CAPACITY = 63 };

void stream_reserve(Module *module, Stream *stream, uint32_t extra) {
    if (stream->capacity - stream->count >= extra && stream->count)
        return;
    uint32_t count = stream->count;
    if (count > (uint32_t)module->job->limits[LIMIT_INSTRUCTIONS])
        fail_limit(module->job, at(stream->origins[count - 1].position), LIMIT_INSTRUCTIONS, "the size of the code");
    stream->capacity = MAX(count + extra + 1, count * 2);
    stream->insts =
        arena_resize(module->arena, stream->insts, count * sizeof(Inst), array_bytes(stream->capacity, sizeof(Inst)));
    stream->origins = arena_resize(module->arena, stream->origins, count * sizeof(Origin),
                                   array_bytes(stream->capacity, sizeof(Origin)));
    if (!count) {
        stream->insts[0] = (Inst){.type = VOID_TYPE, .op = OP_NOP};
        stream->origins[0] = (Origin){0};
        stream->count = 1;
    }
}

void set_operands(Module *module, Inst *inst, const Value *values, uint32_t count) {
    if (count <= INLINE_OPERANDS) {
        FOR_RANGE (i, count)
            inst->few[i] = values[i];
    } else if (count > (uint32_t)module->job->limits[LIMIT_OPERANDS]) {
        fail_limit(module->job, at(0), LIMIT_OPERANDS, "the number of an operation's operands");
    } else {
        inst->many = arena_copy(module->arena, values, count * sizeof(Value));
    }
    inst->count = (uint16_t)count;
}

Module *module_new(Job *job, swz_stage stage) {
    Module *module = NEW(job->arena, Module);
    module->job = job;
    module->arena = job->arena;
    module->stage = stage;
    stream_reserve(module, &module->globals, FIRST_GLOBAL_CAPACITY);
    return module;
}

bool module_has_extension(const Module *module, const char *name) {
    FOR_RANGE (i, module->extensions.count)
        if (same_string(module->extensions.items[i], name))
            return true;
    return false;
}

NameId add_name(Module *module, const char *name) {
    array_push(module->arena, &module->names, name);
    return module->names.count;
}

Variable *add_variable(Module *module, const char *name, const Type *type, Storage storage, Position position) {
    Stream *globals = &module->globals;
    stream_reserve(module, globals, 1);
    globals->insts[globals->count] = (Inst){.type = type, .op = OP_VARIABLE, .immediate = module->variables.count};
    globals->origins[globals->count] = (Origin){position};
    Variable *variable = NEW_UNINITIALIZED(module->arena, Variable, 1);
    *variable = (Variable){.name = name,
                           .type = type,
                           .value = globals->count++ | GLOBAL_VALUE,
                           .position = position,
                           .storage = storage,
                           .qualifiers = NO_QUALIFIERS};
    if (without_arrays(type)->kind == TYPE_BLOCK)
        variable->member_uses = NEW_ARRAY(module->arena, Use, without_arrays(type)->length);
    array_push(module->arena, &module->variables, variable);
    return variable;
}

Function *add_function(Module *module, const char *name, const Type *return_type, Position position) {
    Function *function = NEW_UNINITIALIZED(module->arena, Function, 1);
    *function = (Function){.module = module,
                           .name = name,
                           .return_type = return_type,
                           .index = module->functions.count,
                           .position = position,
                           .subroutine_index = UNSET};
    array_push(module->arena, &module->functions, function);
    return function;
}

void set_variable_type(Module *module, Variable *variable, const Type *type) {
    variable->type = type;
    global_inst(module, variable->value)->type = type;
}

void retype_places(Function *function) {
    FOR_EACH_INST (value, function) {
        Inst *inst = &function->body.insts[value];
        if (inst->op == OP_MEMBER || inst->op == OP_INDEX)
            inst->type = part_type(type_of(function, inst->few[0]), inst->immediate);
        else if (inst->op == OP_LOAD)
            inst->type = type_of(function, inst->few[0]);
    }
}

Storage place_storage(const Function *function, Value place) {
    const Inst *root = inst_of(function, place_root(function, place));
    switch (root->op) {
    case OP_VARIABLE: return function->module->variables.items[root->immediate]->storage;
    case OP_DEREFERENCE: return STORAGE_POINTER;
    case OP_TEXEL: return STORAGE_TEXEL;
    case OP_COMBINE: return STORAGE_UNIFORM;
    case OP_REFERENCE: {
        TypeKind kind = without_arrays(root->type)->kind;
        bool is_resource = root->type->contents & HOLDS_OPAQUE && kind != TYPE_RAY_QUERY && kind != TYPE_HIT_OBJECT;
        return is_resource && function->parameters[root->immediate].direction == DIRECTION_IN ? STORAGE_UNIFORM
                                                                                              : STORAGE_LOCAL;
    }
    default: return STORAGE_LOCAL;
    }
}

uint32_t place_flags(const Function *function, Value place) {
    uint32_t flags = 0;
    for (;;) {
        const Inst *inst = inst_of(function, place);
        switch (inst->op) {
        case OP_VARIABLE: return flags | function->module->variables.items[inst->immediate]->qualifiers.flags;
        case OP_REFERENCE: return flags | function->parameters[inst->immediate].flags;
        case OP_DEREFERENCE: return flags | (inst->immediate & QUALIFIERS_ACCESS);
        case OP_MEMBER: flags |= type_of(function, inst->few[0])->members[inst->immediate].qualifiers.flags; break;
        case OP_INDEX:
        case OP_TEXEL: break;
        default: return flags;
        }
        place = inst->few[0];
    }
}
