/* OpenGL has no samplers apart from textures. */
#include "link/prepare/glsl_interface.h"
#include "link/prepare/prepare.h"

typedef struct Combiner {
    Module *module;
    CombinationArray combinations;
    HashIndex index;
    Rewriter rewriter;
} Combiner;

static int32_t sampler_element(const Combiner *combiner, Value place) {
    const Function *function = &combiner->rewriter.old;
    const Inst *inst = inst_of(function, place);
    if (inst->op != OP_INDEX)
        return UNSET;
    if (!is_global(inst->few[0]) || !is_constant(combiner->module, inst->few[1]))
        fail(combiner->module->job, at(origin_of(function, place)->position),
             "OpenGL cannot express choosing a separate sampler by a variable");
    return (int32_t)constant_integer(combiner->module, inst->few[1]);
}

static Variable *find_or_add(Combiner *combiner, const Inst *inst) {
    Module *module = combiner->module;
    const Function *function = &combiner->rewriter.old;
    Combination wanted = {NULL, place_variable(function, inst->few[0]), place_variable(function, inst->few[1]),
                          sampler_element(combiner, inst->few[1])};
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
static Value same_element(Combiner *combiner, Value texture, const Variable *combined) {
    const Inst *inst = inst_of(&combiner->rewriter.old, texture);
    if (inst->op != OP_INDEX)
        return combined->value;
    Value array = same_element(combiner, inst->few[0], combined);
    combiner->rewriter.builder.flags = inst->flags & INST_NONUNIFORM;
    return build_index(&combiner->rewriter.builder, array, remapped(&combiner->rewriter, inst->few[1]));
}

static void combine_in(Combiner *combiner, Function *function) {
    Rewriter *rewriter = &combiner->rewriter;
    rewrite_start(rewriter, function);
    FOR_EACH_INST (value, &rewriter->old) {
        const Inst *inst = rewrite_visit(rewriter, value);
        if (inst->op == OP_COMBINE) {
            rewriter->remap[value] = same_element(combiner, inst->few[0], find_or_add(combiner, inst));
            continue;
        }
        bool reads_alone =
            op_traits[inst->op] & TRAIT_TEXTURE && type_of(&rewriter->old, operand(inst, 0))->kind == TYPE_TEXTURE;
        if (reads_alone)
            place_variable(&rewriter->old, operand(inst, 0))->removed = false;
        rewriter->remap[value] = rewrite_copy(rewriter, value);
    }
    rewrite_finish(rewriter);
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
    Combiner combiner = {module};
    bool has_separate = false;
    FOR_EACH_VARIABLE (variable, module) {
        TypeKind kind = without_arrays(variable->type)->kind;
        variable->removed = kind == TYPE_TEXTURE || kind == TYPE_SAMPLER_STATE;
        has_separate |= variable->removed;
    }
    if (has_separate) {
        FOR_EACH_FUNCTION (function, module)
            combine_in(&combiner, function);
        FOR_EACH_FUNCTION (function, module)
            erase_paths_to_removed(function);
    }
    return combiner.combinations;
}
