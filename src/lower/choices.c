/* Conditional moves of any type, from those of scalars and vectors, which are all that some targets have. */
#include "lower/expand.h"

void refuse_without_ifs(const Builder *builder, const char *what) {
    fail(builder->module->job, at(builder->position), "the target has no ifs, and %s cannot be made conditional", what);
}

Value build_choice(Builder *builder, Value condition, Value if_true, Value if_false) {
    const Type *type = built_type(builder, if_true);
    if (is_scalar_or_vector(type) || !part_count(type))
        return build_select(builder, condition, if_true, if_false);
    Value *parts = NEW_UNINITIALIZED(builder->module->job->scratch, Value, part_count(type));
    FOR_RANGE (index, part_count(type)) {
        Value first = build_extract(builder, if_true, index), second = build_extract(builder, if_false, index);
        parts[index] = build_choice(builder, condition, first, second);
    }
    return build_construct(builder, type, parts, part_count(type));
}

bool is_shared_place(const Function *function, Value place) {
    Storage storage = place_storage(function, place);
    if (storage == STORAGE_OUTPUT)
        return function->module->stage == SWZ_STAGE_MESH || place_flags(function, place) & QUALIFIER_PATCH;
    return storage != STORAGE_LOCAL && storage != STORAGE_PRIVATE;
}

void build_store_if(Builder *builder, Value condition, Value place, Value value, unsigned mask) {
    /* Writing back the old value would race with the others. */
    if (is_shared_place(builder->function, place))
        refuse_without_ifs(builder, "a write to shared memory");
    build_masked_store(builder, place, build_choice(builder, condition, value, build_load(builder, place)), mask);
}
