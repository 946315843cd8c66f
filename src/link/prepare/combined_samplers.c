/* OpenGL has no samplers apart from textures, so each pair that a Vulkan shader combines becomes one variable. */
#include "link/prepare/glsl_interface.h"
#include "link/prepare/prepare.h"

typedef struct Combiner {
    CombinationArray combinations;
    HashIndex index;
} Combiner;

static int32_t sampler_element(const Function *function, Value place) {
    const Inst *inst = inst_of(function, place);
    if (inst->op != OP_INDEX)
        return UNSET;
    if (!is_global(inst->few[0]) || !is_constant(function->module, inst->few[1]))
        fail(function->module->job, at(origin_of(function, place)->position),
             "OpenGL cannot express choosing a separate sampler by a variable");
    return (int32_t)constant_integer(function->module, inst->few[1]);
}

static Variable *find_or_add(Combiner *combiner, const Function *function, const Inst *inst) {
    Module *module = function->module;
    Combination wanted = {NULL, place_variable(function, inst->few[0]), place_variable(function, inst->few[1]),
                          sampler_element(function, inst->few[1])};
    uint32_t hash =
        hash_mix(wanted.texture->value, (uint64_t)wanted.sampler->value << 32 | (uint32_t)wanted.sampler_element);
    HashProbe probe = hash_probe(&combiner->index, hash);
    for (uint32_t entry; (entry = hash_next(&probe));) {
        const Combination *other = &combiner->combinations.items[entry - 1];
        if (other->texture == wanted.texture && other->sampler == wanted.sampler &&
            other->sampler_element == wanted.sampler_element && without_arrays(other->combined->type) == inst->type)
            return other->combined;
    }
    const char *name = arena_printf(module->arena, "%s_%s%s", wanted.texture->name, wanted.sampler->name,
                                    inst->type->image.shadow ? "_shadow" : "");
    if (wanted.sampler_element != UNSET)
        name = arena_printf(module->arena, "%s_%ld", name, (long)wanted.sampler_element);
    wanted.combined = add_beside(module, wanted.texture, name, with_element(module, wanted.texture->type, inst->type),
                                 STORAGE_UNIFORM);
    wanted.combined->qualifiers = wanted.texture->qualifiers;
    array_push(module->arena, &combiner->combinations, wanted);
    hash_insert(module->arena, &combiner->index, hash, combiner->combinations.count);
    return wanted.combined;
}

/* The texture's path of indices, from the new variable. */
static Value same_element(Rewriter *rewriter, Value texture, const Variable *combined) {
    const Inst *inst = inst_of(&rewriter->old, texture);
    if (inst->op != OP_INDEX)
        return combined->value;
    Value array = same_element(rewriter, inst->few[0], combined);
    rewriter->builder.flags = inst->flags & INST_NONUNIFORM;
    return build_index(&rewriter->builder, array, remapped(rewriter, inst->few[1]));
}

static Value combine(Rewriter *rewriter, Value old, const Inst *inst, void *combiner) {
    if (inst->op == OP_COMBINE)
        return same_element(rewriter, inst->few[0], find_or_add(combiner, &rewriter->old, inst));
    bool reads_alone =
        op_traits[inst->op] & TRAIT_TEXTURE && type_of(&rewriter->old, operand(inst, 0))->kind == TYPE_TEXTURE;
    if (reads_alone)
        place_variable(&rewriter->old, operand(inst, 0))->removed = false;
    return rewrite_copy(rewriter, old);
}

/* Backwards, so that each path is still whole when its root is sought. */
static void erase_paths_to_removed(Function *function) {
    for (Value value = function->body.count; value-- > 1;) {
        const Variable *root = function->body.insts[value].op == OP_INDEX ? place_variable(function, value) : NULL;
        if (root && root->removed)
            erase_inst(&function->body.insts[value]);
    }
}

CombinationArray combine_samplers(Module *module) {
    Combiner combiner = {0};
    bool has_separate = false;
    FOR_EACH_VARIABLE (variable, module) {
        TypeKind kind = without_arrays(variable->type)->kind;
        variable->removed = kind == TYPE_TEXTURE || kind == TYPE_SAMPLER_STATE;
        has_separate |= variable->removed;
    }
    if (has_separate) {
        FOR_EACH_FUNCTION (function, module)
            rewrite_function(function, combine, &combiner);
        FOR_EACH_FUNCTION (function, module)
            erase_paths_to_removed(function);
    }
    return combiner.combinations;
}
