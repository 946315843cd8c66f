/* Instruction selection: inputs, outputs and system values. */
#include "back/vec4/selector.h"

typedef enum PortTrait {
    PORT_SYSTEM_VALUE = 1 << 0,
    /* virglrenderer gives these no modifiers or masks, and only a move can name them. */
    PORT_MOVE_ONLY = 1 << 1,
    PORT_IN_ARB = 1 << 2
} PortTrait;

typedef struct BuiltinPort {
    uint16_t builtin;
    uint8_t semantic, index, channel, traits;
} BuiltinPort;

static const BuiltinPort builtin_ports[] = {
    {BUILTIN_NONE, SEMANTIC_GENERIC, 0, 0, PORT_IN_ARB},
    {BUILTIN_POSITION, SEMANTIC_POSITION, 0, 0, PORT_IN_ARB},
    {BUILTIN_FRAG_COLOR, SEMANTIC_COLOR, 0, 0, PORT_IN_ARB},
    {BUILTIN_FRAG_DATA, SEMANTIC_COLOR, 0, 0, PORT_IN_ARB},
    {BUILTIN_SECONDARY_FRAG_COLOR, SEMANTIC_COLOR, 1, 0, 0},
    {BUILTIN_SECONDARY_FRAG_DATA, SEMANTIC_COLOR, 1, 0, 0},
    {BUILTIN_FRAG_COORD, SEMANTIC_POSITION, 0, 0, PORT_IN_ARB},
    {BUILTIN_FRAG_DEPTH, SEMANTIC_POSITION, 0, 2, PORT_IN_ARB | PORT_MOVE_ONLY},
    {BUILTIN_FRAG_STENCIL_REF, SEMANTIC_STENCIL, 0, 1, PORT_MOVE_ONLY},
    {BUILTIN_POINT_SIZE, SEMANTIC_PSIZE, 0, 0, PORT_IN_ARB | PORT_MOVE_ONLY},
    {BUILTIN_CLIP_DISTANCE, SEMANTIC_CLIPDIST, 0, 0, PORT_MOVE_ONLY},
    {BUILTIN_CULL_DISTANCE, SEMANTIC_CLIPDIST, 0, 0, PORT_MOVE_ONLY},
    {BUILTIN_CLIP_VERTEX, SEMANTIC_CLIPVERTEX, 0, 0, PORT_MOVE_ONLY},
    {BUILTIN_LAYER, SEMANTIC_LAYER, 0, 0, PORT_MOVE_ONLY},
    {BUILTIN_VIEWPORT_INDEX, SEMANTIC_VIEWPORT_INDEX, 0, 0, PORT_MOVE_ONLY},
    {BUILTIN_PRIMITIVE_ID, SEMANTIC_PRIM_ID, 0, 0, PORT_MOVE_ONLY},
    {BUILTIN_FRONT_FACING, SEMANTIC_FACE, 0, 0, 0},
    {BUILTIN_POINT_COORD, SEMANTIC_PCOORD, 0, 0, 0},
    {BUILTIN_VERTEX_ID, SEMANTIC_VERTEXID, 0, 0, PORT_SYSTEM_VALUE},
    {BUILTIN_VERTEX_INDEX, SEMANTIC_VERTEXID, 0, 0, PORT_SYSTEM_VALUE},
    {BUILTIN_INSTANCE_ID, SEMANTIC_INSTANCEID, 0, 0, PORT_SYSTEM_VALUE},
    {BUILTIN_INVOCATION_ID, SEMANTIC_INVOCATIONID, 0, 0, PORT_SYSTEM_VALUE},
    {BUILTIN_SAMPLE_ID, SEMANTIC_SAMPLEID, 0, 0, PORT_SYSTEM_VALUE},
    {BUILTIN_SAMPLE_POSITION, SEMANTIC_SAMPLEPOS, 0, 0, PORT_SYSTEM_VALUE | PORT_MOVE_ONLY},
    {BUILTIN_SAMPLE_MASK, SEMANTIC_SAMPLEMASK, 0, 0, PORT_SYSTEM_VALUE | PORT_MOVE_ONLY},
    {BUILTIN_FRONT_COLOR, SEMANTIC_COLOR, 0, 0, PORT_IN_ARB},
    {BUILTIN_FRONT_SECONDARY_COLOR, SEMANTIC_COLOR, 1, 0, PORT_IN_ARB},
    {BUILTIN_BACK_COLOR, SEMANTIC_BCOLOR, 0, 0, PORT_IN_ARB},
    {BUILTIN_BACK_SECONDARY_COLOR, SEMANTIC_BCOLOR, 1, 0, PORT_IN_ARB},
    {BUILTIN_COLOR, SEMANTIC_COLOR, 0, 0, PORT_IN_ARB},
    {BUILTIN_SECONDARY_COLOR, SEMANTIC_COLOR, 1, 0, PORT_IN_ARB},
    {BUILTIN_TEX_COORD, SEMANTIC_TEXCOORD, 0, 0, PORT_IN_ARB},
    {BUILTIN_FOG_FRAG_COORD, SEMANTIC_FOG, 0, 0, PORT_IN_ARB},
    /* ARB programs have names for these; in TGSI an attribute is known by its location alone. */
    {BUILTIN_VERTEX, SEMANTIC_POSITION, 0, 0, PORT_IN_ARB},
    {BUILTIN_NORMAL, SEMANTIC_NORMAL, 0, 0, PORT_IN_ARB},
    {BUILTIN_VERTEX_COLOR, SEMANTIC_COLOR, 0, 0, PORT_IN_ARB},
    {BUILTIN_VERTEX_SECONDARY_COLOR, SEMANTIC_COLOR, 1, 0, PORT_IN_ARB},
    {BUILTIN_FOG_COORD, SEMANTIC_FOG, 0, 0, PORT_IN_ARB},
};

static BuiltinPort describe_port(const Selector *selector, const Place *place) {
    if (place->builtin >= BUILTIN_MULTI_TEX_COORD_0 && place->builtin <= BUILTIN_MULTI_TEX_COORD_7)
        return (BuiltinPort){place->builtin, SEMANTIC_TEXCOORD, place->builtin - BUILTIN_MULTI_TEX_COORD_0, 0,
                             PORT_IN_ARB};
    bool is_arb = selector->program->device.arb;
    FOR_RANGE (index, COUNT_OF(builtin_ports)) {
        const BuiltinPort *port = &builtin_ports[index];
        if (port->builtin == place->builtin && (!is_arb || port->traits & PORT_IN_ARB))
            return *port;
    }
    refuse_feature(selector, arena_printf(selector->scratch, "'%s'", place->variable->name));
}

static bool is_attribute(const Selector *selector, File file) {
    return file == FILE_INPUT && selector->module->stage == SWZ_STAGE_VERTEX;
}

/* Registers are numbered in the order of their first use, except that an attribute's is its location, and that
 * virglrenderer wants the position in output 0. */
static uint32_t port_register(Selector *selector, Port wanted) {
    Vec4Program *program = selector->program;
    bool has_position = wanted.file == FILE_OUTPUT && selector->module->stage != SWZ_STAGE_FRAGMENT;
    uint32_t next = has_position;
    FOR_EACH (Port, port, &program->ports) {
        if (port->file == wanted.file && port->semantic == wanted.semantic &&
            port->semantic_index == wanted.semantic_index)
            return port->index;
        if (port->file == wanted.file)
            next = MAX(next, port->index + 1u);
    }
    if (!is_attribute(selector, wanted.file))
        wanted.index = has_position && wanted.semantic == SEMANTIC_POSITION ? 0 : next;
    array_push(program->arena, &program->ports, wanted);
    return wanted.index;
}

static uint32_t distance_count(const Module *module, Storage storage, Builtin builtin) {
    FOR_EACH_VARIABLE (variable, module) {
        const Type *block = without_arrays(variable->type);
        if (variable->storage != storage)
            continue;
        if (variable->qualifiers.builtin == builtin)
            return variable->type->length;
        FOR_RANGE (member, variable->member_uses ? block->length : 0) {
            if (block->members[member].qualifiers.builtin == builtin && variable->member_uses[member].flags)
                return block->members[member].type->length;
        }
    }
    return 0;
}

/* Cull distances follow clip distances in the same two registers. */
static uint32_t distances_offset(Selector *selector, const Place *place) {
    Vec4Program *program = selector->program;
    Storage storage = place->variable->storage;
    bool is_output = storage == STORAGE_OUTPUT;
    program->clip_distances[is_output] = distance_count(selector->module, storage, BUILTIN_CLIP_DISTANCE);
    program->cull_distances[is_output] = distance_count(selector->module, storage, BUILTIN_CULL_DISTANCE);
    return place->builtin == BUILTIN_CULL_DISTANCE ? program->clip_distances[is_output] : 0;
}

void reserve_texture_coordinates(VaryingPacking *packing, const Module *module) {
    FOR_EACH_VARIABLE (variable, module) {
        if (variable->qualifiers.builtin != BUILTIN_TEX_COORD)
            continue;
        uint32_t used = variable->use.flags & USE_DYNAMIC_INDEX || !variable->use.least_length
                            ? variable->type->length
                            : variable->use.least_length;
        memset(packing->taken, ALL_CHANNELS, MIN(used, (uint32_t)MOST_TEXTURE_COORDINATES));
    }
}

static uint32_t coordinate_sets(const Selector *selector) {
    return MIN(selector->module->job->limits[LIMIT_MAX_TEXTURE_COORDS], MOST_TEXTURE_COORDINATES);
}

static _Noreturn void fail_varyings(const Selector *selector, const Place *place) {
    fail_limit(selector->module->job, at(selector->position), LIMIT_MAX_TEXTURE_COORDS,
               arena_printf(selector->scratch, "the texture coordinate that must carry '%s'", place->variable->name));
}

/* In a set with room for the rest of its vector, or else in any. */
static void pack_varying(Selector *selector, const Place *place, uint32_t offset, unsigned rest) {
    VaryingPacking *packing = selector->program->packing;
    for (unsigned room = rest; room; room--) {
        FOR_RANGE (set, coordinate_sets(selector)) {
            unsigned used = __builtin_popcount(packing->taken[set]);
            if (4 - used >= room) {
                packing->taken[set] |= 1u << used;
                packing->places[offset] = 1 + 4 * set + used;
                return;
            }
        }
    }
    fail_varyings(selector, place);
}

/* 1 + the offset among texture coordinates of one component; 0 for an output that nothing reads. */
static uint32_t coordinate_for(Selector *selector, const Place *place, unsigned component) {
    VaryingPacking *packing = selector->program->packing;
    uint32_t offset = place->offset + component;
    if (place->flags & (QUALIFIER_FLAT | QUALIFIER_NOPERSPECTIVE | QUALIFIER_SAMPLE))
        refuse_feature(selector, arena_printf(selector->scratch, "the interpolation of '%s'", place->variable->name));
    if (packing->packs ? offset >= COUNT_OF(packing->places)
                       : offset / 4 >= coordinate_sets(selector) || packing->taken[offset / 4])
        fail_varyings(selector, place);
    if (!packing->packs)
        return 1 + offset;
    if (!packing->places[offset] && selector->module->stage == SWZ_STAGE_FRAGMENT)
        pack_varying(selector, place, offset, place->type->rows - component);
    return packing->places[offset];
}

static Lane port_lane(Selector *selector, const Place *place, const BuiltinPort *kind, File file, unsigned component) {
    Port port = {file, kind->semantic, .flags = place->flags};
    uint32_t offset = place->offset + component + kind->channel;
    if (is_attribute(selector, file)) {
        port.index = offset / 4;
        offset = place->builtin ? offset % 4 : offset;
    } else if (kind->semantic == SEMANTIC_CLIPDIST) {
        offset += distances_offset(selector, place);
    } else if (!place->builtin && selector->module->stage == SWZ_STAGE_FRAGMENT && file == FILE_OUTPUT) {
        port.semantic = SEMANTIC_COLOR;
        offset += place->variable->qualifiers.index > 0 ? 4 : 0;
    } else if (!place->builtin && selector->program->device.arb) {
        port.semantic = SEMANTIC_TEXCOORD;
        offset = coordinate_for(selector, place, component);
        if (!offset--)
            return (Lane){0};
    }
    port.semantic_index = kind->index + offset / 4;
    return (Lane){port_register(selector, port), file, offset % 4, .dimension = place->element};
}

Operand select_input(Selector *selector, const Access *access) {
    const Place *place = &access->place;
    BuiltinPort kind = describe_port(selector, place);
    Operand value = {0};
    FOR_RANGE (index, place->type->rows) {
        value.lanes[index] =
            port_lane(selector, place, &kind, kind.traits & PORT_SYSTEM_VALUE ? FILE_SYSTEM_VALUE : FILE_INPUT, index);
        value.lanes[index].modifiers = access->vertex.file ? MODIFIER_RELATIVE_DIMENSION : 0;
    }
    if (place->builtin == BUILTIN_FRONT_FACING)
        return compute2(selector, VEC4_FSLT, splat_operand(float_lane(0), 1), value);
    return kind.traits & PORT_MOVE_ONLY ? pinned_copy(selector, value) : value;
}

Operand select_interpolation(Selector *selector, const Inst *inst) {
    const Access *access = access_of(selector, inst->few[0]);
    if (!access->place.variable || access->place.variable->storage != STORAGE_INPUT)
        fail_not_implemented(selector->module->job, at(selector->position), "interpolating a packed input");
    Operand sources[2] = {select_input(selector, access)};
    if (inst->count > 1)
        sources[1] = operand_of(selector, inst->few[1], type_of(selector->function, inst->few[1])->rows);
    /* virglrenderer takes a sample's number only from a temporary. */
    if (inst->op == OP_INTERPOLATE_AT_SAMPLE)
        sources[1] = pinned_copy(selector, sources[1]);
    return compute(selector, VEC4_INTERP_CENTROID + inst->op - OP_INTERPOLATE_AT_CENTROID, sources);
}

void select_output(Selector *selector, const Place *place, Operand value) {
    BuiltinPort kind = describe_port(selector, place);
    selector->program->broadcasts_color |= place->builtin == BUILTIN_FRAG_COLOR;
    Operand target = {0};
    FOR_RANGE (index, place->type->rows)
        target.lanes[index] = port_lane(selector, place, &kind, FILE_OUTPUT, index);
    bool integer_color = selector->module->stage == SWZ_STAGE_FRAGMENT && place->type->scalar != SCALAR_FLOAT;
    if (place->builtin == BUILTIN_CLIP_VERTEX) {
        FOR_RANGE (index, place->type->rows)
            value.lanes[index] = defined_lane(value.lanes[index]);
    }
    emit_masked_move(selector, target, value)->pinned =
        (kind.traits & PORT_MOVE_ONLY || integer_color) && !selector->program->device.arb;
}
