/* The reflection of uniforms, blocks and atomic counters (OpenGL 4.6, 7.3.1). */
#include "link/reflect/reflect.h"

typedef struct Reflector {
    const Program *program;
    Job *job;
    swz_reflection *reflection;
    char *default_bytes; /* the first contents of the default block */

    /* Of what is being walked. */
    const Resource *resource;
    swz_uniform shared; /* what all its leaves have in common */
    const LeafWalk *walk;
    uint32_t locations, units, opaque_leaves; /* those of the leaves so far */
} Reflector;

static const swz_uniform no_uniform = {.location = UNSET,
                                       .block = UNSET,
                                       .offset = UNSET,
                                       .array_stride = UNSET,
                                       .matrix_stride = UNSET,
                                       .set = UNSET,
                                       .binding = UNSET,
                                       .top_level_array_size = UNSET,
                                       .top_level_array_stride = UNSET,
                                       .atomic_buffer = UNSET,
                                       .input_attachment = UNSET,
                                       .unit = UNSET};

static const char *access_of(uint32_t flags) {
    static const char names[][12] = {"read_write", "read", "write", "none"};
    return names[(flags & QUALIFIER_READONLY ? 1 : 0) + (flags & QUALIFIER_WRITEONLY ? 2 : 0)];
}

static const char *descriptor_of(const Type *type) {
    bool is_buffer = type->image.dimension == DIMENSION_BUFFER;
    switch (type->kind) {
    case TYPE_SAMPLER: return is_buffer ? "uniform_texel_buffer" : "combined_image_sampler";
    case TYPE_TEXTURE: return is_buffer ? "uniform_texel_buffer" : "sampled_image";
    case TYPE_SAMPLER_STATE: return "sampler";
    case TYPE_IMAGE:
        return type->image.dimension == DIMENSION_SUBPASS ? "input_attachment"
               : is_buffer                                ? "storage_texel_buffer"
                                                          : "storage_image";
    case TYPE_TENSOR: return "tensor";
    case TYPE_ACCELERATION_STRUCTURE: return "acceleration_structure";
    default: return NULL;
    }
}

static int32_t set_of(const Reflector *reflector) {
    const Variable *declared = &reflector->resource->declared;
    return reflector->program->linker->has_sets && declared->storage != STORAGE_PUSH_CONSTANT
               ? stated_or(declared->qualifiers.set, 0)
               : UNSET;
}

/* Without a stated binding, every element starts at 0. */
static int32_t opengl_binding(int32_t first, uint32_t element) {
    return first == UNSET ? 0 : first + (int32_t)element;
}

static swz_uniform describe_leaf(const Reflector *reflector, const Leaf *leaf) {
    swz_uniform uniform = reflector->shared;
    uniform.name = leaf_name(reflector->job, leaf);
    uniform.type = type_name(reflector->job->results, leaf->element);
    uniform.array_size = (int32_t)leaf->length;
    if (reflector->walk->laid_out) {
        Packing packing = reflector->walk->packing;
        bool is_matrix = leaf->element->kind == TYPE_MATRIX;
        uniform.offset = (int32_t)leaf->offset;
        uniform.array_stride =
            leaf->type->kind == TYPE_ARRAY ? (int32_t)array_stride(leaf->type, packing, leaf->row_major) : 0;
        uniform.matrix_stride = is_matrix ? (int32_t)matrix_stride(leaf->element, packing, leaf->row_major) : 0;
        uniform.row_major = is_matrix && leaf->row_major;
    }
    return uniform;
}

static void walk(Reflector *reflector, LeafWalk leaf_walk, const char *name, const Type *type) {
    leaf_walk.job = reflector->job;
    leaf_walk.user = reflector;
    reflector->walk = &leaf_walk;
    walk_leaves(&leaf_walk, name, type);
    reflector->walk = NULL;
}

/* ---- Loose uniforms ---- */

static swz_values initial_values(const Reflector *reflector, const Leaf *leaf) {
    const Resource *resource = reflector->resource;
    Value constant = resource->declared.initializer;
    FOR_RANGE (i, constant ? leaf->depth : 0)
        constant = constant_part(resource->module, constant, leaf->path[i]);
    if (resource->declared.qualifiers.builtin && reflector->walk->laid_out)
        constant = first_state(resource->module, leaf);
    return constant ? reflect_values(resource->module, constant) : (swz_values){0};
}

/* Narrow numbers were widened in the reflection. */
static void write_component(void *place, Scalar scalar, swz_values values, uint32_t index) {
    if (scalar_bits(scalar) >= 32) {
        size_t size = scalar_bits(scalar) / 8;
        memcpy(place, (const char *)values.data + index * size, size);
        return;
    }
    uint32_t wide = ((const uint32_t *)values.data)[index];
    uint16_t bits = (uint16_t)(scalar_is_float(scalar) ? real_to_bits(scalar, bits_to_real(SCALAR_FLOAT, wide)) : wide);
    if (scalar_bits(scalar) == 16)
        memcpy(place, &bits, sizeof bits);
    else
        *(uint8_t *)place = (uint8_t)bits;
}

static void write_initial_bytes(const Reflector *reflector, const swz_uniform *uniform, const Type *element) {
    FOR_RANGE (i, uniform->initializer.count) {
        uint32_t row = i % element->rows, column = i / element->rows % element->columns,
                 index = i / element->scalar_count;
        uint32_t offset = uniform->offset + index * uniform->array_stride + column * uniform->matrix_stride +
                          row * scalar_bits(element->scalar) / 8;
        write_component(reflector->default_bytes + offset, element->scalar, uniform->initializer, i);
    }
}

static void describe_counter(Reflector *reflector, const Leaf *leaf, swz_uniform *uniform) {
    const Linker *linker = reflector->program->linker;
    const AtomicBuffer *buffer = atomic_buffer_of(linker, reflector->resource);
    uniform->atomic_buffer = (int32_t)(buffer - linker->atomic_buffers.items);
    uniform->binding = buffer->binding;
    uniform->set = linker->has_sets ? 0 : UNSET;
    uniform->offset = stated_or(reflector->resource->declared.qualifiers.offset, 0) + 4 * (int32_t)reflector->units;
    uniform->array_stride = leaf->type->kind == TYPE_ARRAY ? 4 : 0;
    uniform->matrix_stride = 0;
}

static void describe_opaque(Reflector *reflector, const Leaf *leaf, swz_uniform *uniform) {
    const Resource *resource = reflector->resource;
    Qualifiers qualifiers = leaf_qualifiers(&resource->declared, leaf);
    uniform->set = set_of(reflector);
    uniform->binding = resource->bindings      ? resource->bindings[reflector->opaque_leaves++]
                       : uniform->set != UNSET ? resource->binding
                                               : opengl_binding(resource->binding, reflector->units);
    if (!reflector->program->dialect.vulkan)
        uniform->unit = opengl_binding(qualifiers.binding, reflector->units);
    uniform->descriptor = descriptor_of(leaf->element);
    uniform->input_attachment = qualifiers.input_attachment;
    uniform->format = qualifiers.format ? format_keyword(qualifiers.format) : NULL;
    uniform->access = leaf->element->kind == TYPE_IMAGE ? access_of(qualifiers.flags) : NULL;
}

static void reflect_loose_leaf(void *user, const Leaf *leaf) {
    Reflector *reflector = user;
    const Resource *resource = reflector->resource;
    bool in_block = reflector->walk->laid_out;
    if (resource->data_type && !in_block && !is_opaque(leaf->element))
        return;
    swz_uniform uniform = describe_leaf(reflector, leaf);
    if (resource->location != UNSET && !reflector->program->linker->has_sets)
        uniform.location = resource->location + (int32_t)reflector->locations;
    reflector->locations += leaf->length;
    if (leaf->element->kind == TYPE_ATOMIC_COUNTER)
        describe_counter(reflector, leaf, &uniform);
    else if (is_opaque(leaf->element))
        describe_opaque(reflector, leaf, &uniform);
    else
        uniform.initializer = initial_values(reflector, leaf);
    reflector->units += is_opaque(leaf->element) ? leaf->length : 0;
    if (in_block)
        write_initial_bytes(reflector, &uniform, leaf->element);
    array_push(reflector->job->results, &reflector->reflection->uniforms, uniform);
}

static void reflect_loose(Reflector *reflector) {
    const Resource *resource = reflector->resource;
    const Linker *linker = reflector->program->linker;
    reflector->locations = reflector->units = reflector->opaque_leaves = 0;
    if (!resource->data_type || resource->declared.type->contents & HOLDS_OPAQUE)
        walk(reflector, (LeafWalk){.visit = reflect_loose_leaf}, resource->name, resource->declared.type);
    if (!resource->data_type)
        return;
    reflector->shared.block = reflector->reflection->default_block;
    reflector->shared.set = linker->default_set;
    reflector->shared.binding = linker->default_binding;
    reflector->reflection->uniform_blocks.items[reflector->shared.block].stages |= resource->stages;
    walk(reflector,
         (LeafWalk){
             .visit = reflect_loose_leaf, .laid_out = true, .packing = PACKING_STD140, .offset = resource->offset},
         resource->name, resource->data_type);
}

/* ---- Blocks ---- */

static void reflect_member_leaf(void *user, const Leaf *leaf) {
    Reflector *reflector = user;
    swz_uniform uniform = describe_leaf(reflector, leaf);
    if (reflector->resource->declared.storage == STORAGE_BUFFER)
        array_push(reflector->job->results, &reflector->reflection->buffer_variables, uniform);
    else
        array_push(reflector->job->results, &reflector->reflection->uniforms, uniform);
}

static uint32_t member_stages(const Resource *resource, uint32_t member) {
    uint32_t stages = 0;
    FOR_RANGE (stage, SWZ_STAGE_COUNT)
        if (resource->variables[stage] && resource->variables[stage]->member_uses[member].flags)
            stages |= 1u << stage;
    return stages;
}

static void reflect_members(Reflector *reflector, const Type *block) {
    const Resource *resource = reflector->resource;
    bool is_buffer = resource->declared.storage == STORAGE_BUFFER;
    uint32_t end = 0;
    FOR_RANGE (i, block->length) {
        const Member *member = &block->members[i];
        bool row_major = member_is_row_major(member, false),
             is_top_array = member->type->kind == TYPE_ARRAY && !is_leaf(member->type);
        reflector->shared.stages = member_stages(resource, i);
        if (is_buffer) {
            reflector->shared.access = access_of(member->qualifiers.flags);
            reflector->shared.top_level_array_size = is_top_array ? (int32_t)member->type->length : 1;
            reflector->shared.top_level_array_stride =
                is_top_array ? (int32_t)array_stride(member->type, block->packing, row_major) : 0;
        }
        walk(reflector,
             (LeafWalk){.visit = reflect_member_leaf,
                        .laid_out = true,
                        .packing = block->packing,
                        .first_element_only = is_buffer,
                        .offset = place_member(member, block->packing, false, &end),
                        .row_major = row_major},
             *resource->declared.name ? arena_printf(reflector->job->arena, "%s.%s", block->name, member->name)
                                      : member->name,
             member->type);
    }
}

static void add_block(Reflector *reflector, swz_block block) {
    swz_reflection *reflection = reflector->reflection;
    Arena *results = reflector->job->results;
    Storage storage = reflector->resource->declared.storage;
    uint32_t count;
    if (storage == STORAGE_UNIFORM)
        array_push(results, &reflection->uniform_blocks, block), count = reflection->uniform_blocks.count;
    else if (storage == STORAGE_BUFFER)
        array_push(results, &reflection->storage_blocks, block), count = reflection->storage_blocks.count;
    else
        array_push(results, &reflection->push_constants, block), count = reflection->push_constants.count;
    if (reflector->shared.block != UNSET)
        return;
    reflector->shared.block = (int32_t)count - 1;
    reflector->shared.push_constant = storage == STORAGE_PUSH_CONSTANT;
    reflector->shared.set = block.set;
    reflector->shared.binding = block.binding;
}

static void reflect_elements(Reflector *reflector, swz_block block, const char *name, const Type *type,
                             uint32_t element) {
    const Resource *resource = reflector->resource;
    Job *job = reflector->job;
    if (element >= (uint32_t)job->limits[LIMIT_PROGRAM_RESOURCES])
        fail_limit(job, at(resource->declared.position), LIMIT_PROGRAM_RESOURCES, "the size of this array of blocks");
    if (type->kind == TYPE_ARRAY) {
        FOR_RANGE (i, MAX(type->length, 1))
            reflect_elements(reflector, block, arena_printf(job->arena, "%s[%lu]", name, (unsigned long)i),
                             type->element, element * type->length + i);
        return;
    }
    block.name = result_string(job, name);
    block.stages = resource->element_stages ? resource->element_stages[element] : resource->stages;
    if (block.set != UNSET)
        block.element = (int32_t)element;
    else if (resource->declared.storage != STORAGE_PUSH_CONSTANT)
        block.binding = opengl_binding(resource->binding, element);
    if (!reflector->program->dialect.vulkan)
        block.opengl_binding = opengl_binding(resource->declared.qualifiers.binding, element);
    if (block.stages || type->packing != PACKING_PACKED || block.set != UNSET)
        add_block(reflector, block);
}

static void reflect_block(Reflector *reflector) {
    const Resource *resource = reflector->resource;
    const Type *type = resource->declared.type, *block = without_arrays(type);
    Storage storage = resource->declared.storage;
    uint32_t end = 0, flags = QUALIFIER_READONLY | QUALIFIER_WRITEONLY;
    FOR_RANGE (i, block->length) {
        flags &= block->members[i].qualifiers.flags;
        place_member(&block->members[i], block->packing, false, &end);
    }
    /* OpenGL rounds up to a vec4, whatever the members' alignment. */
    uint64_t size =
        reflector->program->dialect.vulkan ? type_extent(block, block->packing, false).size : round_up(end, 16);
    swz_block shared = {NULL,
                        set_of(reflector),
                        resource->binding,
                        (int32_t)MIN(size, INT32_MAX),
                        .element = UNSET,
                        .descriptor_count = UNSET,
                        .opengl_binding = UNSET};
    shared.descriptor_count = shared.set == UNSET ? UNSET : (int32_t)element_count(type);
    shared.descriptor = storage == STORAGE_BUFFER    ? "storage_buffer"
                        : storage == STORAGE_UNIFORM ? "uniform_buffer"
                                                     : NULL;
    shared.access = storage == STORAGE_BUFFER ? access_of(flags) : NULL;
    reflect_elements(reflector, shared, resource->name, type, 0);
    if (reflector->shared.block != UNSET)
        reflect_members(reflector, block);
}

/* The blocks that the port made. */
static void reflect_added_blocks(Reflector *reflector) {
    const Linker *linker = reflector->program->linker;
    swz_reflection *reflection = reflector->reflection;
    Arena *results = reflector->job->results;
    FOR_EACH (AtomicBuffer, buffer, &linker->atomic_buffers) {
        int32_t size = 4 * (int32_t)buffer->words.count;
        array_push(results, &reflection->atomic_buffers,
                   (swz_atomic_buffer){linker->has_sets ? 0 : UNSET, buffer->binding, size, buffer->stages,
                                       buffer->opengl_binding});
        if (linker->has_sets)
            array_push(results, &reflection->storage_blocks,
                       (swz_block){arena_printf(results, COUNTER_BLOCK_NAME, (long)buffer->opengl_binding), 0,
                                   buffer->binding, size, buffer->stages, 0, 1, "storage_buffer", access_of(0), UNSET});
    }
    if (!linker->default_size)
        return;
    reflection->default_block = (int32_t)reflection->uniform_blocks.count;
    array_push(results, &reflection->uniform_blocks,
               (swz_block){DEFAULT_BLOCK_NAME, linker->default_set, linker->default_binding,
                           (int32_t)linker->default_size, 0, 0, 1, "uniform_buffer", NULL, UNSET});
    reflector->default_bytes = arena_zeroed(results, linker->default_size);
    reflection->default_block_data = (swz_values){reflector->default_bytes, linker->default_size / 4, SWZ_UINT};
}

void reflect_resources(const Program *program, swz_reflection *reflection) {
    Reflector reflector = {program, program->job, reflection};
    reflect_added_blocks(&reflector);
    FOR_EACH_RESOURCE (resource, program->linker) {
        if (!is_active(program, resource))
            continue;
        reflector.resource = resource;
        reflector.shared = no_uniform;
        reflector.shared.stages = resource->stages;
        if (is_loose(resource))
            reflect_loose(&reflector);
        else
            reflect_block(&reflector);
    }
}
