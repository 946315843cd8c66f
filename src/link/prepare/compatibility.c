/* Turns the compatibility profile's inputs and outputs into ordinary variables of the same names, and does in the
 * shader what OpenGL does with them between the stages (OpenGL 4.6 compatibility, 12.1.3, 13.1, 13.5 and 17.4.1). */
#include "link/prepare/prepare.h"

#define VEC4_TYPE vector_type(SCALAR_FLOAT, 4)

/* ---- Members of gl_in and gl_out become arrays of their own ---- */

typedef struct Split {
    Variable *block;
    Variable **arrays; /* by old member, where it leaves */
    uint32_t *indices; /* likewise, where it stays */
} Split;

COLD static bool split_block(Module *module, Variable *variable, Split *split) {
    const Type *block = variable->type->element;
    Member *kept = NEW_UNINITIALIZED(module->arena, Member, block->length);
    uint32_t count = 0;
    *split = (Split){variable, NEW_ARRAY(module->arena, Variable *, block->length),
                     NEW_ARRAY(module->arena, uint32_t, block->length)};
    FOR_RANGE (i, block->length) {
        const Member *member = &block->members[i];
        if (!is_compatibility_varying(member->qualifiers.builtin)) {
            variable->member_uses[count] = variable->member_uses[i];
            split->indices[i] = count;
            kept[count++] = *member;
        } else if (variable->member_uses[i].flags) {
            Variable *array = add_beside(module, variable, member->name,
                                         array_type(module, member->type, variable->type->length), variable->storage);
            array->qualifiers = member->qualifiers;
            array->use = variable->member_uses[i];
            array->per_vertex = true;
            split->arrays[i] = array;
        }
    }
    if (count == block->length)
        return false;
    if (count)
        set_variable_type(
            module, variable,
            with_element(module, variable->type, block_type(module, block->name, kept, count, block->packing)));
    variable->removed = !count;
    return true;
}

/* A vertex of the block is left out, and indexed again for each member that is taken from it. */
COLD static Value redirect_member(Rewriter *rewriter, Value old, const Inst *inst, void *user) {
    const Split *split = user;
    Builder *builder = &rewriter->builder;
    const Inst *vertex = inst->op == OP_MEMBER ? inst_of(&rewriter->old, inst->few[0]) : inst;
    if (vertex->op != OP_INDEX || vertex->few[0] != split->block->value)
        return rewrite_copy(rewriter, old);
    if (inst == vertex)
        return NO_VALUE;
    const Variable *array = split->arrays[inst->immediate];
    Value element = build_index(builder, (array ? array : split->block)->value, remapped(rewriter, vertex->few[1]));
    return array ? element : build_member(builder, element, split->indices[inst->immediate]);
}

static void split_builtin_blocks(Module *module) {
    for (Storage storage = STORAGE_INPUT; storage <= STORAGE_OUTPUT; storage++) {
        Variable *variable = find_builtin(module, storage, BUILTIN_BLOCK);
        Split split;
        if (variable && split_block(module, variable, &split))
            FOR_EACH_FUNCTION (function, module)
                rewrite_function(function, redirect_member, &split);
    }
}

/* ---- After the last stage before rasterising ---- */

typedef struct VertexEnd {
    Variable *colors[BUILTIN_BACK_SECONDARY_COLOR - BUILTIN_FRONT_COLOR + 1];
    Variable *clip_vertex, *planes, *distances;
} VertexEnd;

static void emit_vertex_end(Builder *builder, void *user) {
    const VertexEnd *end = user;
    FOR_RANGE (i, COUNT_OF(end->colors))
        if (end->colors[i]) {
            Value color = build_load(builder, end->colors[i]->value), zero = constant_float(builder->module, 0);
            build_store(builder, end->colors[i]->value,
                        build3(builder, OP_CLAMP, VEC4_TYPE, color, zero, constant_float(builder->module, 1)));
        }
    Value vertex = end->clip_vertex ? build_load(builder, end->clip_vertex->value) : NO_VALUE;
    FOR_RANGE (i, vertex ? end->planes->type->length : 0) {
        Value distance = build2(builder, OP_DOT, FLOAT_TYPE, vertex,
                                build_load(builder, build_part(builder, end->planes->value, i)));
        build_store(builder, build_part(builder, end->distances->value, i), distance);
    }
}

static Variable *written_builtin(const Module *module, Builtin builtin) {
    Variable *variable = find_builtin(module, STORAGE_OUTPUT, builtin);
    return is_written(variable) ? variable : NULL;
}

/* Colours are clamped, as they are by default. A plane of zeros clips nothing, and so stands for one that is off. */
static void finish_vertices(Program *program, Module *module) {
    VertexEnd end = {.clip_vertex = written_builtin(module, BUILTIN_CLIP_VERTEX)};
    bool has_work = end.clip_vertex;
    FOR_RANGE (i, COUNT_OF(end.colors))
        has_work |= (end.colors[i] = written_builtin(module, BUILTIN_FRONT_COLOR + i)) != NULL;
    if (end.clip_vertex) {
        uint32_t count = MAX(program->job->limits[LIMIT_MAX_CLIP_PLANES], 1);
        const Type *distances = array_type(module, FLOAT_TYPE, count);
        end.planes = need_state(program, module, "gl_ClipPlane", array_type(module, VEC4_TYPE, count));
        end.distances = need_builtin(module, STORAGE_OUTPUT, BUILTIN_CLIP_DISTANCE, "gl_ClipDistance", distances);
        set_variable_type(module, end.distances, distances);
        program->linker->features |= FEATURE_CLIP_DISTANCE;
    }
    if (has_work)
        emit_at_output(module, emit_vertex_end, &end);
}

/* ---- Between stages ---- */

typedef struct Sides {
    Variable *chosen, *front, *back, *facing, *two_sided;
} Sides;

static void emit_choice_of_side(Builder *builder, void *user) {
    const Sides *sides = user;
    Value is_back = build_unary(builder, OP_NOT, build_load(builder, sides->facing->value));
    Value takes_back = build_binary(builder, OP_AND, is_back, build_load(builder, sides->two_sided->value));
    Value back = build_load(builder, sides->back->value), front = build_load(builder, sides->front->value);
    build_store(builder, sides->chosen->value, build_select(builder, takes_back, back, front));
}

/* Gives the fragment stage the front and back colours under the outputs' own meanings. */
static void split_color(Program *program, const Interface *interface, Builtin color, Builtin front, Builtin back) {
    Module *module = interface->consumer;
    Variable *input = find_builtin(module, STORAGE_INPUT, color);
    if (!input)
        return;
    input->qualifiers.builtin = front;
    const Variable *output = interface->producer ? written_builtin(interface->producer, back) : NULL;
    if (!output || !is_used(input))
        return;
    if (find_interpolants(module)[variable_index(module, input)])
        fail_not_implemented(program->job, at(input->use.position),
                             "interpolateAt*() on a colour that has a back side");
    Sides sides = {input, shadow_variable(module, input)};
    sides.back = add_beside(module, input, output->name, VEC4_TYPE, STORAGE_INPUT);
    sides.back->qualifiers = sides.front->qualifiers;
    sides.back->qualifiers.builtin = back;
    sides.facing = need_builtin(module, STORAGE_INPUT, BUILTIN_FRONT_FACING, "gl_FrontFacing", BOOL_TYPE);
    sides.two_sided = need_state(program, module, "gl_VertexProgramTwoSide", BOOL_TYPE);
    emit_at_entry(module, emit_choice_of_side, &sides);
}

static void resize(Module *module, Variable *variable, uint32_t length) {
    if (interface_type(variable)->length == length)
        return;
    const Type *type = array_type(module, VEC4_TYPE, length);
    set_variable_type(module, variable, variable->per_vertex ? array_type(module, type, variable->type->length) : type);
    retype_module(module);
}

/* Where another program has the other side, each has a fixed place among the last locations. */
static void connect(Program *program, Interface *interface) {
    Module *producer = interface->producer, *consumer = interface->consumer;
    if (consumer && consumer->stage == SWZ_STAGE_FRAGMENT) {
        split_color(program, interface, BUILTIN_COLOR, BUILTIN_FRONT_COLOR, BUILTIN_BACK_COLOR);
        split_color(program, interface, BUILTIN_SECONDARY_COLOR, BUILTIN_FRONT_SECONDARY_COLOR,
                    BUILTIN_BACK_SECONDARY_COLOR);
    }
    uint32_t from_top = 0;
    for (Builtin builtin = BUILTIN_CLIP_VERTEX; builtin <= BUILTIN_FOG_FRAG_COORD; builtin++) {
        if (builtin == BUILTIN_COLOR || builtin == BUILTIN_SECONDARY_COLOR)
            continue;
        from_top += builtin == BUILTIN_TEX_COORD ? (uint32_t)program->job->limits[LIMIT_MAX_TEXTURE_COORDS] : 1;
        Variable *output = producer ? find_builtin(producer, STORAGE_OUTPUT, builtin) : NULL;
        Variable *input = consumer ? find_builtin(consumer, STORAGE_INPUT, builtin) : NULL;
        if (output && input && builtin == BUILTIN_TEX_COORD) {
            uint32_t length = MAX(interface_type(output)->length, interface_type(input)->length);
            resize(producer, output, length);
            resize(consumer, input, length);
        }
        if (output)
            output->qualifiers.builtin = BUILTIN_NONE;
        if (input)
            input->qualifiers.builtin = BUILTIN_NONE;
        if (output || input)
            array_push(program->job->arena, &interface->connections,
                       (Connection){output, input, .from_top = (uint8_t)MIN(from_top, UINT8_MAX)});
    }
}

/* ---- Fragment outputs ---- */

static bool is_builtin_color(Builtin builtin) {
    return builtin == BUILTIN_FRAG_COLOR || builtin == BUILTIN_FRAG_DATA;
}

void retire_unwritten_colors(Module *module) {
    bool writes_builtin = is_written(find_builtin(module, STORAGE_OUTPUT, BUILTIN_FRAG_COLOR)) ||
                          is_written(find_builtin(module, STORAGE_OUTPUT, BUILTIN_FRAG_DATA));
    FOR_EACH_VARIABLE (variable, module) {
        Builtin builtin = variable->qualifiers.builtin;
        if (variable->storage == STORAGE_OUTPUT && !is_written(variable) &&
            (builtin ? is_builtin_color(builtin) : writes_builtin))
            make_private(module, variable);
    }
}

static void emit_broadcast(Builder *builder, void *user) {
    Variable *const *outputs = user;
    Value color = build_load(builder, outputs[0]->value);
    FOR_RANGE (i, outputs[1]->type->length)
        build_store(builder, build_part(builder, outputs[1]->value, i), color);
}

static Variable *make_fragment_output(const Module *module, Builtin builtin, int32_t index) {
    Variable *output = find_builtin(module, STORAGE_OUTPUT, builtin);
    if (!output)
        return NULL;
    output->qualifiers.builtin = BUILTIN_NONE;
    output->qualifiers.location = 0;
    output->qualifiers.index = index;
    output->removed = !is_used(output);
    return output->removed ? NULL : output;
}

/* gl_FragColor goes to every draw buffer. A second source leaves room for only a few. */
void replace_fragment_outputs(Module *module) {
    const int32_t *limits = module->job->limits;
    bool has_second = make_fragment_output(module, BUILTIN_SECONDARY_FRAG_COLOR, 1) != NULL;
    has_second |= make_fragment_output(module, BUILTIN_SECONDARY_FRAG_DATA, 1) != NULL;
    uint32_t buffers = (uint32_t)limits[has_second ? LIMIT_MAX_DUAL_SOURCE_DRAW_BUFFERS : LIMIT_MAX_DRAW_BUFFERS];
    Variable *data = make_fragment_output(module, BUILTIN_FRAG_DATA, UNSET);
    if (data && has_second)
        resize(module, data, MAX(buffers, data->use.least_length));
    Variable *outputs[2] = {make_fragment_output(module, BUILTIN_FRAG_COLOR, UNSET)};
    if (!outputs[0] || buffers < 2)
        return;
    outputs[1] = add_beside(module, outputs[0], "gl_FragColorCopies", array_type(module, VEC4_TYPE, buffers - 1),
                            STORAGE_OUTPUT);
    outputs[1]->qualifiers = outputs[0]->qualifiers;
    outputs[1]->qualifiers.location = 1;
    emit_at_output(module, emit_broadcast, outputs);
}

void replace_compatibility_builtins(Program *program) {
    if (program->stages[SWZ_STAGE_FRAGMENT])
        replace_fragment_outputs(program->stages[SWZ_STAGE_FRAGMENT]);
    replace_fixed_function_variables(program);
}

void replace_fixed_function_variables(Program *program) {
    if (!program->dialect.compatibility)
        return;
    FOR_EACH_STAGE (module, program)
        split_builtin_blocks(module);
    FOR_EACH (Attribute, attribute, &program->linker->attributes)
        attribute->variable->qualifiers.builtin = BUILTIN_NONE;
    if (last_geometry_stage(program))
        finish_vertices(program, last_geometry_stage(program));
    FOR_EACH (Interface, interface, &program->linker->interfaces)
        connect(program, interface);
}
