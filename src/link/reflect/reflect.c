/* Builds the reflection: all of it but the uniforms and blocks. */
#include "link/reflect/reflect.h"

#include "link/grid.h"

const char *result_string(Job *job, const char *text) {
    return text ? arena_string(job->results, text, strlen(text)) : NULL;
}

const char *leaf_name(Job *job, const Leaf *leaf) {
    Text name = {.arena = job->results};
    text_string(&name, leaf->name);
    text_string(&name, leaf->type->kind == TYPE_ARRAY ? "[0]" : "");
    return text_finish(&name);
}

/* Numbers narrower than 32 bits are widened. */
swz_values reflect_values(Module *module, Value constant) {
    const Type *type = global_inst(module, constant)->type, *element = without_arrays(type);
    Scalar scalar = element->scalar;
    bool is_wide = scalar_bits(scalar) == 64;
    swz_scalar kind = scalar == SCALAR_BOOL      ? SWZ_BOOL
                      : scalar_is_float(scalar)  ? (is_wide ? SWZ_DOUBLE : SWZ_FLOAT)
                      : scalar_is_signed(scalar) ? (is_wide ? SWZ_INT64 : SWZ_INT)
                                                 : (is_wide ? SWZ_UINT64 : SWZ_UINT);
    void *data = arena_alloc(module->job->results, array_bytes(type->scalar_count, is_wide ? 8 : 4));
    uint32_t count = 0;
    FOR_RANGE (i, element_count(type)) {
        uint64_t bits[16];
        unsigned components =
            constant_components(module, type == element ? constant : constant_part(module, constant, i), bits);
        FOR_RANGE (component, components) {
            if (is_wide)
                ((uint64_t *)data)[count++] = bits[component];
            else if (kind == SWZ_FLOAT)
                ((uint32_t *)data)[count++] =
                    (uint32_t)real_to_bits(SCALAR_FLOAT, bits_to_real(scalar, bits[component]));
            else
                ((uint32_t *)data)[count++] = (uint32_t)bits_to_integer(scalar, bits[component]);
        }
    }
    return (swz_values){data, count, kind};
}

/* ---- Inputs and outputs ---- */

typedef struct AttributeWalk {
    Job *job;
    swz_reflection *reflection;
    const Variable *variable;
    const Type *type;
    int32_t location, index;
    uint32_t member; /* of a block: the one that the last leaf was in */
} AttributeWalk;

static void reflect_attribute(void *user, const Leaf *leaf) {
    AttributeWalk *walk = user;
    const Qualifiers *qualifiers = &walk->variable->qualifiers;
    const Type *type = walk->type;
    uint32_t depth = 0;
    for (; type->kind == TYPE_ARRAY && depth < leaf->depth; depth++)
        type = type->element;
    if (type->kind == TYPE_BLOCK) {
        qualifiers = &type->members[leaf->path[depth]].qualifiers;
        if (walk->member != leaf->path[depth])
            walk->location = stated_or(qualifiers->location, walk->location);
        walk->member = leaf->path[depth];
    }
    Arena *results = walk->job->results;
    swz_attribute attribute = {leaf_name(walk->job, leaf),
                               type_name(results, leaf->element),
                               (int32_t)leaf->length,
                               walk->location,
                               stated_or(qualifiers->component, 0),
                               walk->index,
                               (qualifiers->flags | walk->variable->qualifiers.flags) & QUALIFIER_PATCH};
    if (walk->variable->storage == STORAGE_INPUT)
        array_push(results, &walk->reflection->inputs, attribute);
    else
        array_push(results, &walk->reflection->outputs, attribute);
    if (walk->location != UNSET)
        walk->location += (int32_t)location_count(leaf->type, false);
}

static void reflect_attributes(const Program *program, const Module *module, Storage storage) {
    const Attribute **chosen = NEW_ARRAY(module->arena, const Attribute *, module->variables.count);
    bool is_color = module->stage == SWZ_STAGE_FRAGMENT && storage == STORAGE_OUTPUT;
    if (is_color || (module->stage == SWZ_STAGE_VERTEX && storage == STORAGE_INPUT))
        FOR_EACH (Attribute, attribute, &program->linker->attributes)
            if (attribute->variable->storage == storage && !attribute->variable->qualifiers.builtin)
                chosen[variable_index(module, attribute->variable)] = attribute;
    FOR_EACH_VARIABLE (variable, module) {
        const Qualifiers *qualifiers = &variable->qualifiers;
        bool is_kept = !qualifiers->builtin &&
                       (program->dialect.vulkan || (program->separable && !is_color && storage == STORAGE_OUTPUT));
        if (variable->storage != storage || !(is_used(variable) || is_kept))
            continue;
        const Attribute *attribute = chosen[variable_index(module, variable)];
        int32_t index = stated_or(qualifiers->index, attribute ? stated_or(attribute->index, 0) : 0);
        AttributeWalk walk = {program->job,
                              program->reflection,
                              variable,
                              is_block(variable) ? interface_type(variable) : variable->type,
                              stated_or(qualifiers->location, attribute ? attribute->location : UNSET),
                              is_color && !qualifiers->builtin ? index : UNSET,
                              UINT32_MAX};
        if (is_record(without_arrays(walk.type)) || !is_leaf(walk.type))
            walk.type = interface_type(variable);
        walk_leaves(&(LeafWalk){program->job, reflect_attribute, &walk},
                    is_block(variable) && (!*variable->name || qualifiers->builtin) ? "" : interface_name(variable),
                    walk.type);
    }
}

/* ---- Transform feedback ---- */

static void reflect_feedback(Job *job, const Feedback *feedback, swz_reflection *reflection) {
    int32_t indices[XFB_BUFFER_COUNT];
    FOR_RANGE (buffer, XFB_BUFFER_COUNT) {
        indices[buffer] = (int32_t)reflection->xfb_buffers.count;
        if (feedback->strides[buffer])
            array_push(
                job->results, &reflection->xfb_buffers,
                (swz_xfb_buffer){(int32_t)buffer, (int32_t)feedback->strides[buffer], feedback->streams[buffer]});
    }
    FOR_EACH (Capture, capture, &feedback->captures) {
        swz_xfb_varying varying = {result_string(job, capture->name), "none", (int32_t)capture->size / 4, UNSET, UNSET};
        if (capture->variable)
            varying = (swz_xfb_varying){varying.name, type_name(job->results, without_arrays(capture->type)),
                                        (int32_t)element_count(capture->type), indices[capture->buffer],
                                        (int32_t)capture->offset};
        array_push(job->results, &reflection->xfb_varyings, varying);
    }
}

/* ---- Each stage's own ---- */

static void reflect_specialization_constants(Module *module, swz_reflection *reflection, HashIndex *by_id) {
    Job *job = module->job;
    FOR_RANGE (index, module->globals.count) {
        const Inst inst = module->globals.insts[index];
        if (inst.op != OP_SPEC_CONSTANT)
            continue;
        HashProbe probe = hash_probe(by_id, hash_mix(0, inst.immediate));
        uint32_t entry = hash_next(&probe);
        while (entry && reflection->specialization_constants.items[entry - 1].id != (int32_t)inst.immediate)
            entry = hash_next(&probe);
        if (!entry) {
            const char *name = name_text(module, module->globals.origins[index].name);
            array_push(job->results, &reflection->specialization_constants,
                       (swz_specialization_constant){result_string(job, name ? name : ""),
                                                     type_name(job->results, inst.type), (int32_t)inst.immediate, 0,
                                                     reflect_values(module, inst.few[0])});
            entry = reflection->specialization_constants.count;
            hash_insert(job->arena, by_id, hash_mix(0, inst.immediate), entry);
        }
        reflection->specialization_constants.items[entry - 1].stages |= 1u << module->stage;
    }
}

static void reflect_local_size(Module *module, swz_reflection *reflection) {
    FOR_RANGE (axis, 3) {
        Value specialized = module->local_size[axis];
        reflection->local_size[axis] = specialized
                                           ? (int32_t)constant_integer(module, default_value(module, specialized))
                                           : mode_or(&module->modes, MODE_LOCAL_SIZE_X + axis, 1);
        reflection->local_size_id[axis] = specialized ? (int32_t)global_inst(module, specialized)->immediate : UNSET;
    }
}

static void reflect_fragment(const Module *module, swz_reflection *reflection) {
    static const char depth_layouts[][10] = {"any", "greater", "less", "unchanged"};
    reflection->early_fragment_tests = has_mode(&module->modes, MODE_EARLY_FRAGMENT_TESTS);
    if (is_written(find_builtin(module, STORAGE_OUTPUT, BUILTIN_FRAG_DEPTH)))
        reflection->depth_layout = depth_layouts[mode_or(&module->modes, MODE_DEPTH_LAYOUT, DEPTH_ANY)];
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_INST (value, function) {
            Op op = function->body.insts[value].op;
            reflection->uses_discard |= op == OP_DISCARD || op == OP_DEMOTE || op == OP_TERMINATE;
        }
}

static swz_stage_layout reflect_layout(const Module *module) {
    static const char spacings[][24] = {"equal_spacing", "fractional_even_spacing", "fractional_odd_spacing"};
    const Modes *modes = &module->modes;
    bool tessellates = module->stage == SWZ_STAGE_TESS_EVALUATION;
    return (swz_stage_layout){
        swz_stage_name(module->stage),
        has_mode(modes, MODE_INPUT_PRIMITIVE) ? primitive_keyword(modes->values[MODE_INPUT_PRIMITIVE]) : NULL,
        has_mode(modes, MODE_OUTPUT_PRIMITIVE) ? primitive_keyword(modes->values[MODE_OUTPUT_PRIMITIVE]) : NULL,
        tessellates ? spacings[mode_or(modes, MODE_SPACING, SPACING_EQUAL)] : NULL,
        !tessellates                                              ? NULL
        : mode_or(modes, MODE_WINDING, WINDING_CCW) == WINDING_CW ? "cw"
                                                                  : "ccw",
        mode_or(modes, MODE_PATCH_VERTICES, UNSET),
        mode_or(modes, MODE_MAX_VERTICES, UNSET),
        mode_or(modes, MODE_MAX_PRIMITIVES, UNSET),
        mode_or(modes, MODE_INVOCATIONS, module->stage == SWZ_STAGE_GEOMETRY ? 1 : UNSET),
        has_mode(modes, MODE_POINT_MODE)};
}

static void reflect_subroutines(Job *job, const Linker *linker, swz_reflection *reflection) {
    FOR_EACH (swz_subroutine, subroutine, &linker->subroutines)
        array_push(job->results, &reflection->subroutines,
                   (swz_subroutine){result_string(job, subroutine->name), subroutine->stages, subroutine->index});
    FOR_EACH (SubroutineUniform, uniform, &linker->subroutine_uniforms) {
        swz_subroutine_uniform copy = uniform->reflected;
        copy.name =
            arena_printf(job->results, "%s%s", copy.name, uniform->variable->type->kind == TYPE_ARRAY ? "[0]" : "");
        copy.uniform = result_string(job, copy.uniform);
        copy.compatible.data = arena_copy(job->results, copy.compatible.data, copy.compatible.count * sizeof(uint32_t));
        array_push(job->results, &reflection->subroutine_uniforms, copy);
    }
}

static void reflect_features(Job *job, const Linker *linker, swz_reflection *reflection) {
    static const char names[][40] = {"shaderDrawParameters",
                                     "shaderClipDistance",
                                     "shaderTessellationAndGeometryPointSize",
                                     "transformFeedback",
                                     "provokingVertexLast",
                                     "vertexPipelineStoresAndAtomics",
                                     "fragmentStoresAndAtomics",
                                     "rasterizationOrderColorAttachmentAccess"};
    FOR_RANGE (bit, linker->has_default_block ? COUNT_OF(names) : 0)
        if (linker->features >> bit & 1)
            array_push(job->results, &reflection->device_features, names[bit]);
}

swz_reflection *reflect_program(Program *program) {
    if (program->reflection)
        return program->reflection;
    Job *job = program->job;
    const Linker *linker = complete_link(program);
    swz_reflection *reflection = program->reflection = NEW_UNINITIALIZED(job->results, swz_reflection, 1);
    *reflection = (swz_reflection){program->dialect.vulkan ? "vulkan" : "opengl", program->dialect.version,
                                   program->dialect.es, .local_size_id = {UNSET, UNSET, UNSET}, .default_block = UNSET};
    const Module *first = NULL, *last = NULL;
    HashIndex constants = {0};
    FOR_EACH_STAGE (module, program) {
        first = first ? first : module;
        last = module;
        array_push(job->results, &reflection->stages, reflect_layout(module));
        reflect_specialization_constants(module, reflection, &constants);
        if (module->stage == SWZ_STAGE_FRAGMENT)
            reflect_fragment(module, reflection);
        else if (module->stage >= SWZ_STAGE_TASK && module->stage <= SWZ_STAGE_COMPUTE &&
                 !has_mode(&module->modes, MODE_LOCAL_SIZE_VARIABLE))
            reflect_local_size(module, reflection);
    }
    reflect_resources(program, reflection);
    reflect_attributes(program, first, STORAGE_INPUT);
    reflect_attributes(program, last, STORAGE_OUTPUT);
    reflect_feedback(job, &linker->feedback, reflection);
    reflect_subroutines(job, linker, reflection);
    reflect_features(job, linker, reflection);
    return reflection;
}
