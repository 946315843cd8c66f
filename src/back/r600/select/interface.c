/* Inputs and outputs: which registers the hardware fills, and what is exported. */
#include "back/r600/select/select.h"

enum { INTERPOLATION_FLAGS = QUALIFIER_FLAT | QUALIFIER_NOPERSPECTIVE | QUALIFIER_CENTROID };

/* 4 * slot + component, for the start of a built-in. The offset of a place that has a location already counts that. */
static uint32_t builtin_start(const Selector *selector, const Place *place) {
    switch (place->builtin) {
    case BUILTIN_NONE:
    case BUILTIN_FRAG_COLOR:
    case BUILTIN_FRAG_DATA: return 0;
    case BUILTIN_SECONDARY_FRAG_COLOR:
    case BUILTIN_SECONDARY_FRAG_DATA: return 4;
    case BUILTIN_POSITION:
    case BUILTIN_FRAG_COORD: return 4 * VARYING_POSITION;
    case BUILTIN_POINT_SIZE: return 4 * VARYING_POINT_SIZE;
    case BUILTIN_POINT_COORD: return 4 * VARYING_POINT_COORD;
    case BUILTIN_FRONT_FACING: return 4 * VARYING_FACE;
    case BUILTIN_FRAG_DEPTH: return 4 * VARYING_DEPTH;
    case BUILTIN_CLIP_DISTANCE: return 4 * VARYING_CLIP_DISTANCES;
    case BUILTIN_VERTEX_ID:
    case BUILTIN_VERTEX_INDEX: return 4 * VARYING_VERTEX_NUMBERS;
    case BUILTIN_INSTANCE_ID:
    case BUILTIN_INSTANCE_INDEX: return 4 * VARYING_VERTEX_NUMBERS + 3;
    case BUILTIN_FRONT_COLOR:
    case BUILTIN_COLOR: return 4 * VARYING_COLOUR;
    case BUILTIN_FRONT_SECONDARY_COLOR:
    case BUILTIN_SECONDARY_COLOR: return 4 * VARYING_SECONDARY_COLOUR;
    case BUILTIN_FOG_FRAG_COORD: return 4 * VARYING_FOG;
    case BUILTIN_TEX_COORD: return 4 * VARYING_TEXTURE_COORDINATES;
    /* These matter only under OpenGL state that the targets do not have. */
    case BUILTIN_CLIP_VERTEX:
    case BUILTIN_BACK_COLOR:
    case BUILTIN_BACK_SECONDARY_COLOR: return 4 * VARYING_UNUSED;
    default:
        if (place->builtin >= BUILTIN_VERTEX && place->builtin <= BUILTIN_MULTI_TEX_COORD_7)
            return 0;
        fail_not_implemented(selector->code->job, at(selector->position),
                             arena_printf(selector->code->arena, "'%s' on the R600 and R700", place->variable->name));
    }
}

/* The first slot that a variable which starts at this one may not reach. */
static uint32_t end_of_slots(uint32_t start) {
    if (start < LOCATION_COUNT)
        return LOCATION_COUNT;
    if (start == VARYING_CLIP_DISTANCES)
        return VARYING_TEXTURE_COORDINATES;
    return start < VARYING_COUNT ? VARYING_COUNT : VARYING_SLOT_COUNT;
}

static uint32_t locate(const Selector *selector, const Place *place, unsigned component) {
    uint32_t start = builtin_start(selector, place), channel = start + place->offset + component;
    if (channel / 4 >= end_of_slots(start / 4))
        fail(selector->code->job, at(place->variable->position),
             "'%s' is past the limit of the R600's and R700's locations", place->variable->name);
    return channel;
}

Operand r600_read_input(Selector *selector, const Place *place, unsigned component) {
    Emitter *emitter = &selector->emitter;
    if (place->flags & QUALIFIER_SAMPLE)
        fail_not_implemented(selector->code->job, at(selector->position), "'sample' inputs on the R600 and R700");
    uint32_t channel = locate(selector, place, component), slot = channel / 4;
    TempId *temp = &selector->inputs[slot][channel % 4];
    if (!*temp) {
        *temp = r600_new_temp(selector->code);
        temp_at(selector->code, *temp)->is_input = true;
    }
    selector->input_flags[slot] |= place->flags & INTERPOLATION_FLAGS;
    Operand value = temp_operand(*temp);
    if (slot == VARYING_FACE)
        return r600_emit_test(emitter, (Test){IS_GREATER, DOMAIN_FLOAT, value, float_operand(0)}, TEST_MASK);
    if (slot == VARYING_POSITION && channel % 4 == 3)
        return emit1(emitter, R600_ALU_RECIP_IEEE, value);
    if (slot == VARYING_POSITION && channel % 4 < 2 && mode_or(&selector->module->modes, MODE_PIXEL_CENTER_INTEGER, 0))
        return emit_sum(emitter, value, float_operand(-0.5f));
    return value;
}

void r600_write_output(Selector *selector, const Place *place, unsigned component, Operand value) {
    /* The second source of dual-source blending is exported to the next colour target. */
    bool is_second_source = !place->builtin && place->variable->qualifiers.index > 0;
    uint32_t channel = locate(selector, place, component + 4 * is_second_source);
    if (place->builtin == BUILTIN_FRONT_COLOR || place->builtin == BUILTIN_FRONT_SECONDARY_COLOR)
        value = r600_emit_saturate(&selector->emitter, value);
    if (place->builtin == BUILTIN_CLIP_DISTANCE)
        selector->clip_distance_count = MAX(selector->clip_distance_count, place->offset + 1);
    selector->outputs[channel / 4][channel % 4] = value;
}

static void check_room(const Selector *selector, uint32_t taken, const char *what) {
    if (taken == R600_MAX_PARAMETERS)
        fail(selector->code->job, at(0), "the %s shader's %s are past the limit of %d vectors",
             stage_description(selector->code->stage), what, R600_MAX_PARAMETERS);
}

/* ---- Exports ---- */

static bool is_written(const Operand channels[4]) {
    return channels[0].kind | channels[1].kind | channels[2].kind | channels[3].kind;
}

static void add_export(Selector *selector, unsigned type, unsigned target, const Operand channels[4]) {
    Node *node = r600_add_node(selector->code, NODE_EXPORT, R600_CF_EXP, channels, 4);
    r600_put(node->words, R600_EXPORT_FIELD_TYPE, type);
    r600_put(node->words, R600_EXPORT_FIELD_ARRAY_BASE, target);
}

/* A stage must export one of each of its types, and must say which is the last. */
static void finish_exports(Selector *selector, unsigned type, bool has_any) {
    if (!has_any)
        add_export(selector, type, 0, (Operand[4]){0});
    array_last(&selector->code->nodes)->op = R600_CF_EXP_DONE;
}

static void export_vertex(Selector *selector, const Linkage *linkage, R600VertexInterface *interface) {
    unsigned next = R600_POSITION_BASE;
    add_export(selector, R600_EXPORT_POSITION, next++, selector->outputs[VARYING_POSITION]);
    interface->writes_point_size = is_written(selector->outputs[VARYING_POINT_SIZE]);
    if (interface->writes_point_size)
        add_export(selector, R600_EXPORT_POSITION, next++, selector->outputs[VARYING_POINT_SIZE]);
    interface->clip_distance_count = selector->clip_distance_count;
    FOR_RANGE (i, (selector->clip_distance_count + 3) / 4) {
        Operand distances[4];
        FOR_RANGE (channel, 4) {
            Operand written = selector->outputs[VARYING_CLIP_DISTANCES + i][channel];
            distances[channel] = written.kind == OPERAND_UNDEFINED ? float_operand(0) : written;
        }
        add_export(selector, R600_EXPORT_POSITION, next++, distances);
    }
    finish_exports(selector, R600_EXPORT_POSITION, true);

    FOR_RANGE (slot, VARYING_COUNT) {
        Operand channels[4] = {0};
        FOR_RANGE (i, 4)
            if (!linkage->is_exact || linkage->components_read[slot] >> i & 1)
                channels[i] = selector->outputs[slot][i];
        if (!is_written(channels))
            continue;
        check_room(selector, interface->parameter_count, "outputs");
        interface->parameter_semantics[interface->parameter_count] = (uint8_t)slot;
        add_export(selector, R600_EXPORT_PARAMETER, interface->parameter_count++, channels);
    }
    finish_exports(selector, R600_EXPORT_PARAMETER, interface->parameter_count);
}

static void export_pixel(Selector *selector, R600PixelInterface *interface) {
    FOR_RANGE (target, LOCATION_COUNT) {
        if (!is_written(selector->outputs[target]))
            continue;
        if (target >= R600_MAX_COLOUR_TARGETS)
            fail(selector->code->job, at(0), "an output is past the limit of %d colour targets",
                 R600_MAX_COLOUR_TARGETS);
        interface->colour_targets |= 1u << target;
        add_export(selector, R600_EXPORT_PIXEL, target, selector->outputs[target]);
    }
    if (!interface->colour_targets)
        add_export(selector, R600_EXPORT_PIXEL, 0, (Operand[4]){0});
    interface->writes_depth = is_written(selector->outputs[VARYING_DEPTH]);
    if (interface->writes_depth)
        add_export(selector, R600_EXPORT_PIXEL, R600_DEPTH_BASE, selector->outputs[VARYING_DEPTH]);
    finish_exports(selector, R600_EXPORT_PIXEL, true);
    interface->kills = selector->kills;
    /* Without a discard or a depth, it makes no difference when the tests run. */
    if ((interface->kills || interface->writes_depth) && has_mode(&selector->module->modes, MODE_EARLY_FRAGMENT_TESTS))
        fail_not_implemented(selector->code->job, at(0),
                             "'early_fragment_tests' with discard or gl_FragDepth on the R600 and R700");
}

void r600_add_exports(Selector *selector, const Linkage *linkage, R600Shader *shader) {
    if (shader->stage == SWZ_STAGE_VERTEX)
        export_vertex(selector, linkage, &shader->vertex);
    else
        export_pixel(selector, &shader->pixel);
}

/* ---- Inputs ---- */

static unsigned components_read(const Selector *selector, unsigned slot) {
    unsigned mask = 0;
    FOR_RANGE (i, 4)
        mask |= (unsigned)(temp_at(selector->code, selector->inputs[slot][i])->uses > 0) << i;
    return mask;
}

/* Gives a slot the next register. */
static void place_input(Selector *selector, unsigned slot) {
    Code *code = selector->code;
    VectorId vector = r600_new_vector(code);
    code->vectors.items[vector].gpr = (uint8_t)code->input_gprs++;
    FOR_RANGE (i, 4) {
        if (components_read(selector, slot) >> i & 1) {
            r600_join_vector(code, vector, selector->inputs[slot][i]);
            r600_set_channel(code, selector->inputs[slot][i], i);
        }
    }
}

static void list_attributes(const Selector *selector, R600VertexInterface *interface) {
    Array(swz_gx2_attribute) attributes = {0};
    FOR_RANGE (i, selector->module->variables.count) {
        const Variable *variable = selector->module->variables.items[i];
        if (variable->storage != STORAGE_INPUT || !selector->resources->bindings[i].is_used ||
            variable->qualifiers.location == UNSET)
            continue;
        const Type *type = variable->type;
        array_push(selector->code->arena, &attributes,
                   (swz_gx2_attribute){variable->name, r600_variable_type(without_arrays(type)),
                                       type->kind == TYPE_ARRAY ? type->length : 0,
                                       (uint32_t)variable->qualifiers.location});
    }
    interface->attributes = attributes.items;
    interface->attribute_count = attributes.count;
}

static void place_vertex_inputs(Selector *selector, R600VertexInterface *interface) {
    place_input(selector, VARYING_VERTEX_NUMBERS);
    FOR_RANGE (location, LOCATION_COUNT) {
        if (!components_read(selector, location))
            continue;
        check_room(selector, interface->input_count, "inputs");
        interface->input_locations[interface->input_count++] = (uint8_t)location;
        place_input(selector, location);
    }
    list_attributes(selector, interface);
}

static void place_pixel_inputs(Selector *selector, Linkage *linkage, R600PixelInterface *interface) {
    FOR_RANGE (slot, VARYING_SLOT_COUNT) {
        if (!components_read(selector, slot))
            continue;
        check_room(selector, interface->input_count, "inputs");
        uint8_t gpr = (uint8_t)interface->input_count++;
        uint32_t flags = selector->input_flags[slot];
        interface->inputs[gpr] = (R600PixelInput){
            slot < VARYING_COUNT ? (uint8_t)slot : R600_NO_SEMANTIC, flags & QUALIFIER_FLAT || slot == VARYING_POSITION,
            flags & QUALIFIER_CENTROID, flags & QUALIFIER_NOPERSPECTIVE, slot == VARYING_POINT_COORD};
        place_input(selector, slot);
        if (slot < VARYING_COUNT) {
            linkage->components_read[slot] = (uint8_t)components_read(selector, slot);
        } else if (slot == VARYING_POSITION) {
            interface->reads_position = true;
            interface->position_gpr = gpr;
        } else if (slot == VARYING_FACE) {
            interface->reads_face = true;
            interface->face_gpr = gpr;
        }
    }
}

void r600_place_inputs(Selector *selector, Linkage *linkage, R600Shader *shader) {
    if (shader->stage == SWZ_STAGE_VERTEX)
        place_vertex_inputs(selector, &shader->vertex);
    else
        place_pixel_inputs(selector, linkage, &shader->pixel);
}
