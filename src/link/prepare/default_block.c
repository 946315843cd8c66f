/* Vulkan has no loose uniforms, so they and OpenGL's built-in state go into one std140 block. Each stage declares only
 * the members that it has, at the offsets of the whole program. */
#include "link/prepare/prepare.h"

const Type *without_opaque(Module *module, const Type *type) {
    if (!holds_numbers(type) || !(type->contents & HOLDS_OPAQUE))
        return holds_numbers(type) ? type : NULL;
    if (type->kind == TYPE_ARRAY)
        return array_type(module, without_opaque(module, type->element), type->length);
    Member *members = NEW_UNINITIALIZED(module->arena, Member, type->length);
    uint32_t count = 0;
    FOR_RANGE (i, type->length)
        if (holds_numbers(type->members[i].type)) {
            members[count] = type->members[i];
            members[count++].type = without_opaque(module, type->members[i].type);
        }
    return struct_type(module, type->name, members, count);
}

void lay_out_default_block(Program *program) {
    Linker *linker = program->linker;
    Job *job = program->job;
    uint32_t end = 0;
    linker->has_default_block = true;
    FOR_EACH_RESOURCE (resource, linker) {
        if (!is_loose(resource) || !is_active(program, resource) || !holds_numbers(resource->declared.type))
            continue;
        if (program->alone && !program->dialect.vulkan && !program->stages[SWZ_STAGE_COMPUTE] &&
            !job->options->auto_locations)
            fail(job, at(resource->declared.position),
                 "in Vulkan, '%s' needs an offset in a block, which other stages must share: use 'swizzle link' (with "
                 "--separable for a lone stage)",
                 resource->name);
        resource->data_type = without_opaque(resource->module, resource->declared.type);
        resource->offset = place_member(&(Member){.type = resource->data_type, .qualifiers = NO_QUALIFIERS},
                                        PACKING_STD140, false, &end);
        if (end > (uint32_t)job->limits[LIMIT_MAX_UNIFORM_BLOCK_SIZE])
            fail_limit(job, at(resource->declared.position), LIMIT_MAX_UNIFORM_BLOCK_SIZE,
                       "the block of loose uniforms");
    }
    linker->default_size = (uint32_t)round_up(end, 16);
}

/* `members` gets the member of each variable that has one. NULL if the stage needs no block. */
Variable *add_default_block(const Program *program, Module *module, uint32_t *members) {
    const Linker *linker = program->linker;
    Array(Member) list = {0};
    FOR_EACH_RESOURCE (resource, linker) {
        const Variable *variable = resource->variables[module->stage];
        if (!resource->data_type || !variable || variable->removed)
            continue;
        Member member = {variable->name, without_opaque(module, variable->type), variable->position, NO_QUALIFIERS};
        member.qualifiers.precision = variable->qualifiers.precision;
        member.qualifiers.offset = (int32_t)resource->offset;
        members[variable_index(module, variable)] = list.count;
        array_push(module->arena, &list, member);
    }
    if (!list.count)
        return NULL;
    Variable *block =
        add_beside(module, NULL, "", block_type(module, DEFAULT_BLOCK_NAME, list.items, list.count, PACKING_STD140),
                   STORAGE_UNIFORM);
    block->qualifiers.set = linker->default_set;
    block->qualifiers.binding = linker->default_binding;
    return block;
}
