/* Chooses bindings. A stated one is kept wherever the target lets it be; the rest get the lowest that are free. */
#include "link/prepare/prepare.h"

/* The order in which those with no binding get one. Within a turn, it is the order of the source. */
typedef enum Turn { TURN_FIRST, TURN_USUAL, TURN_LAST, TURN_COUNT } Turn;

typedef struct Request {
    const Variable *variable; /* for messages */
    int32_t *binding;         /* holds the wanted one, or UNSET */
    uint32_t space;           /* Vulkan's set, or OpenGL's class of resource */
    uint32_t count;           /* of consecutive bindings */
    uint32_t least;
    Turn turn;
    bool is_fixed; /* it keeps the wanted one even if that is taken */
    bool may_choose;
} Request;

typedef struct Taken {
    uint32_t space, binding;
    uint32_t next; /* no binding from this one up to there is free */
} Taken;

typedef struct Binder {
    Program *program;
    Array(Request) requests;
    Array(Taken) taken;
    HashIndex index;
} Binder;

static Taken *find_taken(const Binder *binder, uint32_t space, uint32_t binding) {
    HashProbe probe = hash_probe(&binder->index, hash_mix(space, binding));
    for (uint32_t entry; (entry = hash_next(&probe));)
        if (binder->taken.items[entry - 1].space == space && binder->taken.items[entry - 1].binding == binding)
            return &binder->taken.items[entry - 1];
    return NULL;
}

static bool is_free(const Binder *binder, const Request *request, uint32_t first) {
    FOR_RANGE (i, request->count)
        if (find_taken(binder, request->space, first + i))
            return false;
    return true;
}

static void take(Binder *binder, const Request *request, uint32_t first) {
    Arena *arena = binder->program->job->arena;
    *request->binding = (int32_t)first;
    for (uint32_t binding = first; binding - first < request->count; binding++)
        if (!find_taken(binder, request->space, binding)) {
            array_push(arena, &binder->taken, (Taken){request->space, binding, binding + 1});
            hash_insert(arena, &binder->index, hash_mix(request->space, binding), binder->taken.count);
        }
}

static uint32_t first_free(const Binder *binder, const Request *request) {
    Taken *least = find_taken(binder, request->space, request->least);
    uint32_t binding = request->least;
    for (const Taken *taken; (taken = find_taken(binder, request->space, binding));)
        binding = taken->next;
    if (least)
        least->next = binding;
    while (!is_free(binder, request, binding))
        binding++;
    return binding;
}

static void grant_requests(Binder *binder) {
    FOR_EACH (Request, request, &binder->requests)
        if (request->is_fixed && *request->binding != UNSET)
            take(binder, request, *request->binding);
    FOR_EACH (Request, request, &binder->requests) {
        if (request->is_fixed || *request->binding == UNSET)
            continue;
        if (is_free(binder, request, *request->binding))
            take(binder, request, *request->binding);
        else
            *request->binding = UNSET;
    }
    FOR_RANGE (turn, TURN_COUNT)
        FOR_EACH (Request, request, &binder->requests)
            if (*request->binding == UNSET && request->turn == turn &&
                may_choose(binder->program, request->may_choose, request->variable, "binding of its own"))
                take(binder, request, first_free(binder, request));
    stop_if_errors(binder->program->job);
    FOR_EACH_RESOURCE (resource, binder->program->linker)
        FOR_RANGE (stage, SWZ_STAGE_COUNT)
            if (resource->variables[stage])
                resource->variables[stage]->qualifiers.binding = resource->binding;
}

static swz_resource class_of(const Variable *variable, const Type *element) {
    switch (element->kind) {
    case TYPE_BLOCK:
        return variable->storage == STORAGE_BUFFER ? SWZ_RESOURCE_STORAGE_BLOCK : SWZ_RESOURCE_UNIFORM_BLOCK;
    case TYPE_ATOMIC_COUNTER: return SWZ_RESOURCE_STORAGE_BLOCK;
    case TYPE_IMAGE: return element->image.dimension == DIMENSION_SUBPASS ? SWZ_RESOURCE_TEXTURE : SWZ_RESOURCE_IMAGE;
    case TYPE_SAMPLER_STATE: return SWZ_RESOURCE_SAMPLER;
    default: return SWZ_RESOURCE_TEXTURE;
    }
}

static uint32_t shift_of(const swz_options *options, const Resource *resource, swz_resource class) {
    uint32_t base = 0;
    FOR_RANGE (i, options->binding_shift_count) {
        const swz_binding_shift *shift = &options->binding_shifts[i];
        if (shift->resource == class && (shift->stage >= SWZ_STAGE_COUNT || resource->variables[shift->stage]) &&
            (shift->set < 0 || shift->set == stated_or(resource->declared.qualifiers.set, 0)))
            base = shift->base;
    }
    return base;
}

/* glslang numbers those that state a set first, and leaves no gap for one that is not used. */
static Turn turn_of(const Program *program, const Resource *resource) {
    if (!program->job->options->auto_bindings)
        return TURN_USUAL;
    uint32_t stages =
        is_atomic_counter(resource) ? atomic_buffer_of(program->linker, resource)->stages : resource->stages;
    return !stages ? TURN_LAST : resource->declared.qualifiers.set != UNSET ? TURN_FIRST : TURN_USUAL;
}

static void add_request(Binder *binder, const Resource *resource, const Type *element, Request request) {
    Job *job = binder->program->job;
    request.variable = &resource->declared;
    request.least = shift_of(job->options, resource, class_of(&resource->declared, element));
    request.turn = turn_of(binder->program, resource);
    /* As with glslang, a compute shader's tensors need no stated bindings. */
    request.may_choose |=
        job->options->auto_bindings || (element->kind == TYPE_TENSOR && resource->variables[SWZ_STAGE_COMPUTE]);
    if ((uint64_t)stated_or(*request.binding, 0) + request.least > INT32_MAX / 2)
        fail(job, at(resource->declared.position), "the binding of '%s' is too large", resource->name);
    if (*request.binding != UNSET)
        *request.binding += (int32_t)request.least;
    array_push(job->arena, &binder->requests, request);
}

/* ---- Vulkan: an array is one binding, and all classes of resource share the numbers of a set ---- */

typedef struct LeafRequests {
    Binder *binder;
    Resource *resource;
    uint32_t leaves, units;
} LeafRequests;

static void request_leaf(void *user, const Leaf *leaf) {
    LeafRequests *requests = user;
    const Resource *resource = requests->resource;
    if (!is_opaque(leaf->element))
        return;
    int32_t *binding = &resource->bindings[requests->leaves++];
    *binding = resource->binding == UNSET ? UNSET : resource->binding + (int32_t)requests->units;
    requests->units += leaf->length;
    add_request(requests->binder, resource, leaf->element,
                (Request){.binding = binding,
                          .space = stated_or(resource->declared.qualifiers.set, 0),
                          .count = 1,
                          .is_fixed = requests->binder->program->dialect.vulkan});
}

/* A ported program's comes before all else. Under the relaxed rules, it stands where its first member does. */
static void request_default_block(Binder *binder, const Resource *first_member) {
    const Program *program = binder->program;
    Linker *linker = program->linker;
    const swz_options *options = program->job->options;
    linker->default_set = options->place_default_block ? (int32_t)options->default_block_set : 0;
    linker->default_binding = options->place_default_block ? (int32_t)options->default_block_binding : UNSET;
    array_push(program->job->arena, &binder->requests,
               (Request){.binding = &linker->default_binding,
                         .space = linker->default_set,
                         .count = 1,
                         .least = shift_of(options, first_member, SWZ_RESOURCE_UNIFORM_BLOCK),
                         .turn = program->dialect.vulkan ? TURN_USUAL : TURN_FIRST,
                         .is_fixed = true,
                         .may_choose = true});
}

static void request_counters(Binder *binder, AtomicBuffer *buffer) {
    const Resource *counter = *array_last(&buffer->words);
    add_request(binder, counter, without_arrays(counter->declared.type),
                (Request){.binding = &buffer->binding, .count = 1, .may_choose = binder->program->dialect.vulkan});
}

static void request_descriptors(Binder *binder, Resource *resource) {
    const Program *program = binder->program;
    const Variable *declared = &resource->declared;
    if (!is_loose(resource) || !program->linker->has_default_block) {
        add_request(binder, resource, without_arrays(declared->type),
                    (Request){.binding = &resource->binding,
                              .space = stated_or(declared->qualifiers.set, 0),
                              .count = 1,
                              .is_fixed = program->dialect.vulkan});
    } else if (declared->type->contents & HOLDS_OPAQUE) {
        resource->bindings =
            NEW_UNINITIALIZED(program->job->arena, int32_t, tally(declared->type, TALLY_OPAQUE_LEAVES));
        walk_leaves(&(LeafWalk){program->job, request_leaf, &(LeafRequests){binder, resource}}, "", declared->type);
    }
}

void assign_vulkan_bindings(Program *program) {
    Linker *linker = program->linker;
    Binder binder = {program};
    /* To glslang's automatic mapping, a counter's binding only says which buffer it is in. */
    bool renumbers_counters = program->dialect.vulkan && program->job->options->auto_bindings;
    bool has_default_block = false;
    uint32_t buffers = 0; /* those requested so far; they are in the order of their first counters */
    FOR_EACH_RESOURCE (resource, linker) {
        const Variable *declared = &resource->declared;
        if (!is_active(program, resource) || declared->storage == STORAGE_PUSH_CONSTANT ||
            declared->qualifiers.flags & QUALIFIER_DESCRIPTOR_HEAP)
            continue;
        if (!is_atomic_counter(resource)) {
            request_descriptors(&binder, resource);
        } else if (renumbers_counters && atomic_buffer_of(linker, resource) == linker->atomic_buffers.items + buffers) {
            linker->atomic_buffers.items[buffers].binding = UNSET;
            request_counters(&binder, &linker->atomic_buffers.items[buffers++]);
        }
        if (resource->data_type && !has_default_block) {
            request_default_block(&binder, resource);
            has_default_block = true;
        }
    }
    while (buffers < linker->atomic_buffers.count)
        request_counters(&binder, &linker->atomic_buffers.items[buffers++]);
    grant_requests(&binder);
    linker->has_sets = true;
}

/* ---- OpenGL: each element takes a binding, each class has its own numbers, and there are no sets ---- */

void assign_opengl_bindings(Program *program) {
    Binder binder = {program};
    /* glslang's automatic mapping counts all classes together even here. */
    bool one_space = !program->dialect.vulkan && program->job->options->auto_bindings;
    FOR_EACH_RESOURCE (resource, program->linker) {
        const Type *element = without_arrays(resource->declared.type);
        /* An OpenGL host may choose a sampler's unit through its location. */
        bool needs_binding = !is_loose(resource) || resource->binding != UNSET || program->dialect.vulkan ||
                             program->job->options->auto_bindings;
        if (!is_active(program, resource) || is_atomic_counter(resource) || !needs_binding ||
            (is_loose(resource) && !is_opaque(element)))
            continue;
        add_request(&binder, resource, element,
                    (Request){.binding = &resource->binding,
                              .space = one_space ? 0 : class_of(&resource->declared, element),
                              .count = MIN(element_count(resource->declared.type),
                                           (uint32_t)program->job->limits[LIMIT_PROGRAM_RESOURCES]),
                              .is_fixed = !program->dialect.vulkan});
    }
    grant_requests(&binder);
    program->linker->has_sets = false;
}
