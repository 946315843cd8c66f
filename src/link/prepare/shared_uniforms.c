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

static void copy_leaf(void *user, const Leaf *leaf) {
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

static void emit_copies(Builder *builder, void *user) {
    Splitter *splitter = user;
    splitter->builder = builder;
    walk_leaves(&(LeafWalk){splitter->module->job, copy_leaf, splitter}, splitter->uniform.name,
                splitter->uniform.type);
}

static void split(Module *module, Variable *variable) {
    Splitter splitter = {module, variable, *variable, NULL, variable->qualifiers.location};
    make_private(module, variable);
    variable->initializer = NO_VALUE;
    emit_at_entry(module, emit_copies, &splitter);
}

void split_shared_uniforms(Program *program) {
    FOR_EACH_RESOURCE (resource, program->linker) {
        const Type *type = resource->declared.type;
        bool is_shared = resource->stages & (resource->stages - 1);
        if (!is_shared || !is_loose(resource) || is_leaf(type) || type->contents & HOLDS_OPAQUE)
            continue;
        FOR_EACH_STAGE (module, program)
            if (resource->stages >> module->stage & 1)
                split(module, resource->variables[module->stage]);
    }
}
