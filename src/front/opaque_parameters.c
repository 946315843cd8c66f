/* A struct that holds a sampler is passed as the place of a uniform, yet the function may assign to its other members
 * (GLSL 4.60, 6.1.1). Those then live in a local copy, while the samplers are still reached through the parameter. */
#include "front/parser.h"
#include "ir/rewrite.h"

/* Each opaque part becomes a bool that nothing uses, so that one path fits both types. */
static const Type *copy_type(Module *module, const Type *type) {
    if (!(type->contents & HOLDS_OPAQUE) || !holds_numbers(type))
        return holds_numbers(type) ? type : BOOL_TYPE;
    if (type->kind == TYPE_ARRAY)
        return array_type(module, copy_type(module, type->element), type->length);
    Member *members = arena_copy(module->arena, type->members, type->length * sizeof *members);
    FOR_RANGE (i, type->length) {
        if (!holds_numbers(members[i].type))
            members[i].qualifiers = NO_QUALIFIERS;
        members[i].type = copy_type(module, members[i].type);
    }
    return struct_type(module, arena_printf(module->arena, "%s_copy", type->name), members, type->length);
}

static void copy_numbers(Builder *builder, Value copy, Value place) {
    const Type *type = built_type(builder, place);
    if (!(type->contents & HOLDS_OPAQUE)) {
        build_store(builder, copy, build_load(builder, place));
        return;
    }
    FOR_RANGE (i, part_count(type))
        if (holds_numbers(part_type(type, i))) {
            Value part = build_part(builder, copy, i);
            copy_numbers(builder, part, build_part(builder, place, i));
        }
}

/* `copies` has, for each old place that holds both samplers and numbers, the place of those numbers. */
static Value redirect(Rewriter *rewriter, Value old, Value *copies) {
    Builder *builder = &rewriter->builder;
    const Inst *inst = rewrite_visit(rewriter, old);
    bool is_step = inst->op == OP_MEMBER || inst->op == OP_INDEX;
    FOR_RANGE (i, is_step ? 0 : inst->count)
        if (!is_global(operand(inst, i)) && copies[operand(inst, i)])
            fail_not_implemented(builder->module->job, at(builder->position),
                                 "passing on a parameter that holds a sampler, in a function that assigns to it");
    Value whole = is_step ? inst->few[0] : NO_VALUE;
    if (is_global(whole) || !copies[whole] || !holds_numbers(inst->type))
        return rewrite_copy(rewriter, old);
    Value part = inst->op == OP_MEMBER ? build_member(builder, copies[whole], inst->immediate)
                                       : build_index(builder, copies[whole], remapped(rewriter, inst->few[1]));
    if (!(inst->type->contents & HOLDS_OPAQUE))
        return part;
    copies[old] = part;
    return rewrite_copy(rewriter, old);
}

COLD void copy_assigned_parameters(Function *function) {
    Rewriter rewriter;
    rewrite_start(&rewriter, function);
    const Function *old = &rewriter.old;
    Builder *builder = &rewriter.builder;
    Value *copies = NEW_ARRAY(function->module->job->scratch, Value, old->body.count);
    for (Value value = 1; value <= old->parameter_count; value++)
        rewriter.remap[value] = redirect(&rewriter, value, copies);
    FOR_EACH_INST (value, old) {
        Value root = inst_of(old, value)->op == OP_STORE ? place_root(old, inst_of(old, value)->few[0]) : NO_VALUE;
        if (inst_of(old, root)->op != OP_REFERENCE || copies[root])
            continue;
        const Parameter *parameter = &old->parameters[rewrite_visit(&rewriter, root)->immediate];
        if (parameter->direction != DIRECTION_IN)
            continue;
        builder->flags = parameter->flags & QUALIFIER_PRECISE ? INST_PRECISE : 0;
        copies[root] = build_local(builder, copy_type(function->module, parameter->type), origin_of(old, root)->name);
        copy_numbers(builder, copies[root], remapped(&rewriter, root));
    }
    for (Value value = old->parameter_count + 1; value < old->body.count; value++)
        rewriter.remap[value] = redirect(&rewriter, value, copies);
    rewrite_finish(&rewriter);
}
