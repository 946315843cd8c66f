/* Removes indirect addressing: a read becomes a choice among the reads of all elements, and a write a conditional write
 * of each. An index out of range, which GLSL leaves undefined, reads the first element and writes none. */
#include "lower/expand.h"
#include "lower/passes.h"

/* A member or an index for each level of a type, a column and a component. */
enum { LONGEST_PATH = MOST_TYPE_DEPTH + 3 };

typedef struct Access {
    Rewriter *rewriter;
    unsigned lacks;
    const Inst *inst;
    Value steps[LONGEST_PATH]; /* old places, the innermost first */
} Access;

static unsigned storage_lowering(const Function *function, Value place) {
    const Variable *variable = place_variable(function, place);
    switch (place_storage(function, place)) {
    case STORAGE_INPUT: return SWZ_LOWER_INDIRECT_INPUT;
    case STORAGE_OUTPUT: return SWZ_LOWER_INDIRECT_OUTPUT;
    case STORAGE_UNIFORM:
    case STORAGE_PUSH_CONSTANT: return SWZ_LOWER_INDIRECT_UNIFORM;
    case STORAGE_PRIVATE:
        return variable->qualifiers.flags & QUALIFIER_READONLY ? LOWER_INDIRECT_TABLE : SWZ_LOWER_INDIRECT_TEMP;
    case STORAGE_LOCAL: return SWZ_LOWER_INDIRECT_TEMP;
    default: return 0;
    }
}

static bool is_lacked_index(const Function *function, Value place, unsigned lacks) {
    const Inst *step = inst_of(function, place);
    if (step->op != OP_INDEX || is_constant(function->module, step->few[1]))
        return false;
    const Type *whole = type_of(function, step->few[0]);
    if (!part_count(whole))
        return false;
    const Variable *variable = place_variable(function, place);
    bool picks_vertex = variable && variable->per_vertex && variable->value == step->few[0];
    unsigned kinds = storage_lowering(function, place);
    /* GLSL lets a tessellation control shader write only the vertex gl_InvocationID, spelled so. */
    if (picks_vertex && kinds == SWZ_LOWER_INDIRECT_OUTPUT)
        return false;
    if (kinds == SWZ_LOWER_INDIRECT_INPUT && !picks_vertex)
        kinds |= LOWER_INDIRECT_VARYING;
    if (kinds == SWZ_LOWER_INDIRECT_UNIFORM &&
        (without_arrays(whole)->kind == TYPE_BLOCK || whole->contents & HOLDS_OPAQUE))
        kinds |= LOWER_INDIRECT_RESOURCE;
    if (whole->kind == TYPE_VECTOR ||
        (whole->kind == TYPE_MATRIX && place_flags(function, place) & QUALIFIER_ROW_MAJOR))
        kinds |= LOWER_INDIRECT_COMPONENT;
    return kinds & lacks;
}

static Value index_is(Builder *builder, Value index, uint32_t number) {
    return build_binary(builder, OP_EQUAL, index, constant_splat(builder->module, built_type(builder, index), number));
}

static Value access_place(const Access *access, Value place, Value condition) {
    Builder *builder = &access->rewriter->builder;
    const Inst *inst = access->inst;
    if (builder->function->body.count > (uint32_t)builder->module->job->limits[LIMIT_INSTRUCTIONS])
        fail_limit(builder->module->job, at(builder->position), LIMIT_INSTRUCTIONS, "the code for this indexing");
    Value *values = rewrite_operands(access->rewriter, inst);
    values[0] = place;
    if (inst->op != OP_STORE)
        return build(builder, inst->op, inst->type, inst->immediate, values, inst->count);
    if (access->lacks & SWZ_LOWER_IFS || !is_shared_place(builder->function, place)) {
        build_store_if(builder, condition, place, values[1], inst->immediate);
    } else {
        build_branch(builder, OP_IF, condition);
        build_masked_store(builder, place, values[1], inst->immediate);
        build_marker(builder, OP_END_IF);
    }
    return NO_VALUE;
}

/* Takes the last `count` steps from `place`. */
static Value follow(const Access *access, Value place, uint32_t count, Value condition) {
    if (!count)
        return access_place(access, place, condition);
    Rewriter *rewriter = access->rewriter;
    Builder *builder = &rewriter->builder;
    Value old = access->steps[--count];
    const Inst *step = inst_of(&rewriter->old, old);
    if (step->op == OP_MEMBER)
        return follow(access, build_member(builder, place, step->immediate), count, condition);
    Value index = remapped(rewriter, step->few[1]);
    if (!is_lacked_index(&rewriter->old, old, access->lacks))
        return follow(access, build_index(builder, place, index), count, condition);
    if (built_type(builder, place)->specialized_length)
        fail(builder->module->job, at(builder->position),
             "indexing cannot be lowered while a specialization constant sizes the array");

    Value result = NO_VALUE;
    FOR_RANGE (element, part_count(built_type(builder, place))) {
        Value part = build_part(builder, place, element);
        if (access->inst->op == OP_STORE) {
            Value chosen = index_is(builder, index, element);
            follow(access, part, count, condition ? build_binary(builder, OP_AND, condition, chosen) : chosen);
        } else {
            Value read = follow(access, part, count, NO_VALUE);
            result = element ? build_choice(builder, index_is(builder, index, element), read, result) : read;
        }
    }
    return result;
}

static bool is_lacked_access(const Function *function, const Inst *inst, unsigned lacks) {
    unsigned traits = op_traits[inst->op];
    bool reads = inst->op == OP_LOAD || (traits & TRAIT_TEXTURE && !(traits & TRAIT_WRITES)) ||
                 (inst->op >= OP_INTERPOLATE_AT_CENTROID && inst->op <= OP_INTERPOLATE_AT_OFFSET);
    if (!reads && inst->op != OP_STORE)
        return false;
    Value place = operands(inst)[0];
    for (const Inst *step; step = inst_of(function, place), step->op == OP_MEMBER || step->op == OP_INDEX;) {
        if (is_lacked_index(function, place, lacks))
            return true;
        place = step->few[0];
    }
    return false;
}

static Value lower_access(Rewriter *rewriter, const Inst *inst, unsigned lacks) {
    Access access = {rewriter, lacks, inst};
    Value root = place_root(&rewriter->old, operands(inst)[0]);
    uint32_t count = 0;
    for (Value place = operands(inst)[0]; place != root; place = inst_of(&rewriter->old, place)->few[0])
        access.steps[count++] = place;
    return follow(&access, remapped(rewriter, root), count, NO_VALUE);
}

static Value extract_by_choice(Builder *builder, Value vector, Value index) {
    Value result = build_extract(builder, vector, 0);
    for (unsigned lane = 1; lane < built_type(builder, vector)->rows; lane++)
        result = build_select(builder, index_is(builder, index, lane), build_extract(builder, vector, lane), result);
    return result;
}

static Value insert_by_choice(Builder *builder, Value vector, Value scalar, Value index) {
    unsigned width = built_type(builder, vector)->rows;
    const Type *type = vector_type(built_type(builder, index)->scalar, width);
    Value lanes = constant_from_components(builder->module, type, (const uint64_t[]){0, 1, 2, 3});
    return build_select(builder, build_binary(builder, OP_EQUAL, index, lanes), build_splat(builder, scalar, width),
                        vector);
}

static bool is_lacked(const Function *function, const Inst *inst, unsigned lacks) {
    if (inst->op == OP_EXTRACT_DYNAMIC || inst->op == OP_INSERT_DYNAMIC) {
        const Inst *vector = inst_of(function, inst->few[0]);
        unsigned source = vector->op == OP_LOAD ? storage_lowering(function, vector->few[0]) : 0;
        return lacks & (source | SWZ_LOWER_INDIRECT_TEMP | LOWER_INDIRECT_COMPONENT);
    }
    return is_lacked_access(function, inst, lacks);
}

static Value lower_inst(Rewriter *rewriter, Value value, const Inst *inst, void *user) {
    unsigned lacks = *(const unsigned *)user;
    if (!is_lacked(&rewriter->old, inst, lacks))
        return rewrite_copy(rewriter, value);
    if (inst->op != OP_EXTRACT_DYNAMIC && inst->op != OP_INSERT_DYNAMIC)
        return lower_access(rewriter, inst, lacks);
    const Value *values = rewrite_operands(rewriter, inst);
    return inst->op == OP_EXTRACT_DYNAMIC ? extract_by_choice(&rewriter->builder, values[0], values[1])
                                          : insert_by_choice(&rewriter->builder, values[0], values[1], values[2]);
}

bool lower_indirect(Function *function, unsigned lacks) {
    FOR_EACH_INST (value, function) {
        if (is_lacked(function, &function->body.insts[value], lacks)) {
            rewrite_function(function, lower_inst, &lacks);
            remove_dead_code(function);
            return true;
        }
    }
    return false;
}
