/* Vulkan has no rectangle or external textures. Both become 2D, and a rectangle's coordinates are divided by its size,
 * since a sampler with unnormalised coordinates could not compare, gather, project or offset. */
#include "link/prepare/prepare.h"

static bool has_dimension(const Type *type, Dimension dimension) {
    return (type->kind == TYPE_SAMPLER || type->kind == TYPE_IMAGE) && type->image.dimension == dimension;
}

static Value rewrite_access(Rewriter *rewriter, const Inst *inst) {
    Builder *builder = &rewriter->builder;
    Value values[TEXTURE_OPERAND_COUNT] = {0};
    memcpy(values, rewrite_operands(rewriter, inst), inst->count * sizeof *values);
    Value level = constant_int(builder->module, 0);
    if (inst->op == OP_FETCH || inst->op == OP_QUERY_SIZE) {
        values[TEXTURE_LOD] = level;
    } else {
        static const uint8_t in_texels[] = {TEXTURE_COORDINATE, TEXTURE_DX, TEXTURE_DY};
        builder->flags &= ~INST_PRECISION;
        Value query[] = {[TEXTURE_SAMPLER] = values[TEXTURE_SAMPLER], [TEXTURE_LOD] = level};
        Value size =
            build_convert(builder, build(builder, OP_QUERY_SIZE, vector_type(SCALAR_INT, 2), 0, query, COUNT_OF(query)),
                          SCALAR_FLOAT);
        FOR_RANGE (i, COUNT_OF(in_texels))
            if (values[in_texels[i]])
                values[in_texels[i]] = build_binary(builder, OP_DIVIDE, values[in_texels[i]], size);
    }
    return build(builder, inst->op, inst->type, inst->immediate, values,
                 MAX(inst->count, values[TEXTURE_LOD] ? TEXTURE_LOD + 1 : 0));
}

static Value replace_access(Rewriter *rewriter, Value old, const Inst *inst, void *user) {
    const bool *was_rectangle = user;
    const Variable *sampler =
        op_traits[inst->op] & TRAIT_TEXTURE ? place_variable(&rewriter->old, operand(inst, TEXTURE_SAMPLER)) : NULL;
    return sampler && was_rectangle[variable_index(rewriter->builder.module, sampler)] ? rewrite_access(rewriter, inst)
                                                                                       : rewrite_copy(rewriter, old);
}

void replace_rectangle_textures(Module *module) {
    bool *was_rectangle = NULL; /* by variable */
    FOR_EACH_VARIABLE (variable, module) {
        const Type *element = without_arrays(variable->type);
        if (!has_dimension(element, DIMENSION_RECT) && !has_dimension(element, DIMENSION_EXTERNAL))
            continue;
        was_rectangle = was_rectangle ? was_rectangle : NEW_ARRAY(module->arena, bool, module->variables.count);
        was_rectangle[variable_index(module, variable)] =
            has_dimension(element, DIMENSION_RECT) && element->kind == TYPE_SAMPLER;
        ImageShape shape = {DIMENSION_2D, .shadow = element->image.shadow};
        set_variable_type(
            module, variable,
            with_element(module, variable->type, opaque_type(module, element->kind, element->scalar, shape)));
    }
    if (was_rectangle)
        FOR_EACH_FUNCTION (function, module)
            rewrite_function(function, replace_access, was_rectangle);
}
