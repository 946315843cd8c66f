/* Mesa 22 gives a struct uniform of an ARB_gl_spirv program its values in only the first stage that declares it. So one
 * that stages share becomes a uniform for each leaf, at the location that the leaf had. The code reads a private copy,
 * which optimising removes unless a variable indexes it. */
#include "link/prepare/prepare.h"

typedef struct Splitter {
    Module *module;
    Variable *whole;
    Variable uniform; /* what the whole was */
    Builder *builder;
    int32_t next_location;
} Splitter;

COLD static void copy_leaf(void *user, const Leaf *leaf) {
    Splitter *splitter = user;
    Module *module = splitter->module;
    Variable *variable =
        add_beside(module, splitter->whole, arena_string(module->arena, leaf->name, strlen(leaf->name)), leaf->type,
                   STORAGE_UNIFORM);
    variable->qualifiers = leaf_qualifiers(&splitter->uniform, leaf);
    variable->qualifiers.location = splitter->next_location;
    splitter->next_location += (int32_t)leaf->length;
    variable->initializer = splitter->uniform.initializer;
    Value place = splitter->whole->value;
    FOR_RANGE (i, leaf->depth) {
        place = build_part(splitter->builder, place, leaf->path[i]);
        if (variable->initializer)
            variable->initializer = constant_part(module, variable->initializer, leaf->path[i]);
    }
    build_store(splitter->builder, place, build_load(splitter->builder, variable->value));
}

static bool must_split(const Resource *resource, swz_stage stage) {
    const Type *type = resource->declared.type;
    bool is_shared = resource->stages & (resource->stages - 1);
    return is_shared && resource->stages >> stage & 1 && is_loose(resource) && !is_leaf(type) &&
           !(type->contents & HOLDS_OPAQUE);
}

COLD static void emit_copies(Builder *builder, void *user) {
    Module *module = builder->module;
    FOR_EACH_RESOURCE (resource, (Linker *)user) {
        if (!must_split(resource, module->stage))
            continue;
        Variable *whole = resource->variables[module->stage];
        Splitter splitter = {module, whole, *whole, builder, whole->qualifiers.location};
        make_private(module, whole);
        whole->initializer = NO_VALUE;
        walk_leaves(&(LeafWalk){module->job, copy_leaf, &splitter}, whole->name, whole->type);
    }
}

void split_shared_uniforms(Program *program) {
    FOR_EACH_STAGE (module, program) {
        bool has_work = false;
        FOR_EACH_RESOURCE (resource, program->linker)
            has_work |= must_split(resource, module->stage);
        if (has_work)
            emit_at_entry(module, emit_copies, program->linker);
    }
}
