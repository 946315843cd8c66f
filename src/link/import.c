#include "link/import.h"

static const Value *import_values(Importer *importer, const Value *values, uint32_t count) {
    Value *copies = NEW_UNINITIALIZED(importer->into->arena, Value, count);
    FOR_RANGE (i, count)
        copies[i] = import_value(importer, values[i]);
    return copies;
}

const Annotation *import_annotations(Importer *importer, const Annotation *list, const Annotation *rest) {
    const Annotation *first = rest, **link = &first;
    for (; list; list = list->next) {
        Annotation *copy = arena_copy(importer->into->arena, list, sizeof *list);
        copy->operands = import_values(importer, list->operands, list->operand_count);
        copy->next = rest;
        *link = copy;
        link = &copy->next;
    }
    return first;
}

Qualifiers import_qualifiers(Importer *importer, Qualifiers qualifiers) {
    qualifiers.annotations = import_annotations(importer, qualifiers.annotations, NULL);
    return qualifiers;
}

static const char *name_of(const Type *type) {
    return type->name ? type->name : "";
}

static bool is_same_declaration(const Type *known, const Type *type, const Member *members) {
    if (known->kind != type->kind || !same_string(name_of(known), name_of(type)))
        return false;
    if (type->kind == TYPE_POINTER)
        return true;
    if (known->length != type->length || known->packing != type->packing)
        return false;
    FOR_RANGE (i, type->length) {
        const Member *ours = &known->members[i];
        if (ours->type != members[i].type || !same_string(ours->name, members[i].name) ||
            memcmp(&ours->qualifiers, &members[i].qualifiers, offsetof(Qualifiers, stream) + sizeof(int32_t)) != 0 ||
            ours->qualifiers.annotations != members[i].qualifiers.annotations)
            return false;
    }
    return true;
}

static const Type *import_named_type(Importer *importer, const Type *type) {
    Module *module = importer->into;
    uint32_t count = is_record(type) ? type->length : 0, hash = hash_bytes(name_of(type), strlen(name_of(type)));
    Member *members = arena_copy(module->arena, type->members, count * sizeof *members);
    FOR_RANGE (i, count) {
        members[i].type = import_type(importer, members[i].type);
        members[i].position = import_position(importer, members[i].position);
        members[i].qualifiers = import_qualifiers(importer, members[i].qualifiers);
        hash = hash_mix(hash ^ members[i].type->id, hash_bytes(members[i].name, strlen(members[i].name)));
    }
    NamedTypes *named = importer->named_types;
    HashProbe probe = hash_probe(&named->index, hash);
    for (uint32_t entry; (entry = hash_next(&probe));)
        if (is_same_declaration(named->types.items[entry - 1], type, members))
            return named->types.items[entry - 1];

    const Type *copy = type->kind == TYPE_STRUCT  ? struct_type(module, type->name, members, count)
                       : type->kind == TYPE_BLOCK ? block_type(module, type->name, members, count, type->packing)
                                                  : pointer_type(module, type->name);
    if (type->kind == TYPE_POINTER)
        array_push(module->arena, &importer->new_pointers, type);
    array_push(module->arena, &named->types, copy);
    hash_insert(module->arena, &named->index, hash, named->types.count);
    return copy;
}

const Type *import_type(Importer *importer, const Type *type) {
    if (!type || type->id < STATIC_TYPE_COUNT)
        return type;
    const Type **known = &importer->types[type->id - STATIC_TYPE_COUNT];
    if (*known)
        return *known;
    if (is_record(type) || type->kind == TYPE_POINTER)
        return *known = import_named_type(importer, type);
    Type prototype = *type;
    prototype.element = import_type(importer, type->element);
    prototype.specialized_length = import_value(importer, type->specialized_length);
    prototype.parameters =
        type->parameter_count ? import_values(importer, type->parameters, type->parameter_count) : NULL;
    return *known = intern_type(importer->into, &prototype);
}

static Origin import_origin(const Importer *importer, Origin origin) {
    return (Origin){import_position(importer, origin.position),
                    origin.name ? add_name(importer->into, name_text(importer->from, origin.name)) : 0};
}

static Value import_global(Importer *importer, uint32_t index) {
    Module *module = importer->into;
    const Inst *inst = &importer->from->globals.insts[index];
    Origin origin = importer->from->globals.origins[index];
    if (inst->op == OP_CONSTANT)
        return constant_from_bits(module, inst->type->scalar, inst->bits);
    if (inst->op == OP_STRING)
        return string_value(module, name_text(importer->from, origin.name));
    Value copy = intern_global(module, inst->op, import_type(importer, inst->type), inst->immediate,
                               import_values(importer, operands(inst), inst->count), inst->count);
    global_inst(module, copy)->flags = inst->flags;
    module->globals.origins[copy & ~GLOBAL_VALUE] = import_origin(importer, origin);
    return copy;
}

void import_start(Importer *importer, Module *into, NamedTypes *named_types, Unit unit) {
    Arena *arena = into->arena;
    const Module *from = unit.module;
    *importer = (Importer){into,
                           from,
                           named_types,
                           unit.sources ? source_add_map(arena, &into->job->sources, unit.sources) : 0,
                           NEW_ARRAY(arena, const Type *, from->types.count),
                           NEW_ARRAY(arena, Value, from->globals.count),
                           NEW_ARRAY(arena, uint32_t, from->functions.count)};
    for (uint32_t index = 1; index < from->globals.count; index++)
        if (from->globals.insts[index].op != OP_VARIABLE)
            importer->globals[index] = import_global(importer, index);
}

/* Blocks may point to one another in a chain of any length, so they wait in a list. */
void import_finish(Importer *importer) {
    while (importer->new_pointers.count) {
        const Type *pointer = array_pop(&importer->new_pointers);
        Type *copy = (Type *)import_type(importer, pointer);
        copy->length = pointer->length;
        copy->element = import_type(importer, pointer->element);
    }
}

Stream import_body(Importer *importer, const Stream *body) {
    Arena *arena = importer->into->arena;
    Stream copy = {arena_copy(arena, body->insts, body->count * sizeof(Inst)),
                   NEW_UNINITIALIZED(arena, Origin, body->count), body->count, body->count};
    FOR_RANGE (value, body->count) {
        Inst *inst = &copy.insts[value];
        inst->type = import_type(importer, inst->type);
        if (inst->count > INLINE_OPERANDS)
            inst->many = arena_copy(arena, inst->many, inst->count * sizeof(Value));
        FOR_RANGE (i, inst->count)
            operands(inst)[i] = import_value(importer, operands(inst)[i]);
        if (names_function(inst))
            inst->immediate = importer->functions[inst->immediate];
        copy.origins[value] = import_origin(importer, body->origins[value]);
    }
    return copy;
}
