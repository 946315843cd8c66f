/* For varyings that fit the device only as loose components, such as float[128]: each becomes a private variable, and
 * its components travel in arrays of vectors, one array for each way of being interpolated. */
#include "link/grid.h"
#include "link/prepare/prepare.h"

enum { KEPT_FLAGS = QUALIFIER_FLAT | QUALIFIER_NOPERSPECTIVE | QUALIFIERS_AUXILIARY };

typedef struct Carrier {
    uint32_t flags;
    Scalar scalar; /* all that is flat travels as bits */
    uint32_t next; /* component */
    Connection arrays;
} Carrier;

typedef struct Packed {
    Connection variables;
    const Type *type; /* of one vertex of the side that decides the interpolation, as it was declared */
    uint32_t flags;
} Packed;

typedef struct Packer {
    Interface *interface;
    Array(Packed) varyings;
    Array(Carrier) carriers;
    Builder *builder; /* NULL while components are only counted */
    bool is_output;
    uint32_t vertex_count; /* of inputs, or 0 where they are not arrays */
    Value vertex;
} Packer;

static Carrier *carrier_for(Packer *packer, Arena *arena, uint32_t flags, Scalar scalar) {
    const Module *consumer = packer->interface->consumer;
    flags &= consumer && consumer->stage != SWZ_STAGE_FRAGMENT ? 0 : KEPT_FLAGS;
    if (scalar != SCALAR_FLOAT || flags & QUALIFIER_FLAT)
        flags = QUALIFIER_FLAT;
    FOR_EACH (Carrier, carrier, &packer->carriers)
        if (carrier->flags == flags)
            return carrier;
    array_push(arena, &packer->carriers, (Carrier){flags, flags == QUALIFIER_FLAT ? SCALAR_UINT : SCALAR_FLOAT});
    return array_last(&packer->carriers);
}

static Value next_component(Packer *packer, Carrier *carrier) {
    Builder *builder = packer->builder;
    Value place = (packer->is_output ? carrier->arrays.output : carrier->arrays.input)->value;
    if (packer->vertex)
        place = build_index(builder, place, packer->vertex);
    uint32_t component = carrier->next++;
    return build_part(builder, build_part(builder, place, component / 4), component % 4);
}

static Value reinterpret(Builder *builder, Value value, const Type *type) {
    return built_type(builder, value) == type ? value : build1(builder, OP_BITCAST, type, value);
}

static void transfer_scalar(Packer *packer, Carrier *carrier, const Type *type, Value place) {
    Builder *builder = packer->builder;
    uint32_t words = tally(type, TALLY_COMPONENTS);
    const Type *carried = vector_type(carrier->scalar, words);
    if (!builder) {
        carrier->next += words;
    } else if (packer->is_output) {
        Value value = reinterpret(builder, build_load(builder, place), carried);
        FOR_RANGE (i, words) {
            Value word = build_extract(builder, value, i);
            build_store(builder, next_component(packer, carrier), word);
        }
    } else {
        Value parts[2];
        FOR_RANGE (i, words)
            parts[i] = build_load(builder, next_component(packer, carrier));
        build_store(builder, place, reinterpret(builder, build_construct(builder, carried, parts, words), type));
    }
}

static void transfer(Packer *packer, Arena *arena, const Type *type, uint32_t flags, Value place) {
    if (type->kind == TYPE_SCALAR)
        transfer_scalar(packer, carrier_for(packer, arena, flags, type->scalar), type, place);
    FOR_RANGE (i, part_count(type))
        transfer(packer, arena, part_type(type, i), flags | (is_record(type) ? type->members[i].qualifiers.flags : 0),
                 packer->builder ? build_part(packer->builder, place, i) : NO_VALUE);
}

COLD static void emit_transfers(Builder *builder, void *user) {
    Packer *packer = user;
    packer->builder = builder;
    uint32_t vertex_count = packer->is_output ? 0 : packer->vertex_count;
    FOR_RANGE (vertex, MAX(vertex_count, 1)) {
        packer->vertex = vertex_count ? constant_int(builder->module, (int32_t)vertex) : NO_VALUE;
        FOR_EACH (Carrier, carrier, &packer->carriers)
            carrier->next = 0;
        FOR_EACH (Packed, packed, &packer->varyings) {
            Value place = (packer->is_output ? packed->variables.output : packed->variables.input)->value;
            transfer(packer, builder->module->arena, packed->type, packed->flags,
                     packer->vertex ? build_index(builder, place, packer->vertex) : place);
        }
    }
}

static bool can_pack(const Program *program, const Interface *interface, const Connection *connection,
                     const bool *interpolants) {
    const Variable *output = connection->output, *input = connection->input, *either = input ? input : output;
    if (either->type->contents & (HOLDS_8_BIT | HOLDS_16_BIT | HOLDS_OPAQUE | HOLDS_POINTER) || connection->from_top ||
        either->qualifiers.flags & (QUALIFIER_PATCH | QUALIFIER_PER_VERTEX | QUALIFIER_EXPLICIT_INTERPOLATION))
        return false;
    if (interface->producer &&
        (!output || has_location(output) || is_captured(program->linker, output) || output->qualifiers.stream > 0))
        return false;
    return !interface->consumer ||
           (input && !has_location(input) && !interpolants[variable_index(interface->consumer, input)]);
}

static Variable *add_carrier(Module *module, const Carrier *carrier, uint32_t number, Storage storage,
                             uint32_t vertex_count) {
    if (!module)
        return NULL;
    const Type *type = array_type(module, vector_type(carrier->scalar, 4), (carrier->next + 3) / 4);
    Variable *variable =
        add_beside(module, NULL, arena_printf(module->arena, "packed_varyings_%lu", (unsigned long)number),
                   vertex_count ? array_type(module, type, vertex_count) : type, storage);
    variable->per_vertex = vertex_count;
    variable->qualifiers.flags = carrier->flags;
    return variable;
}

static void privatise(Packer *packer, Module *module, bool is_output) {
    if (!module)
        return;
    FOR_EACH (Packed, packed, &packer->varyings)
        make_private(module, is_output ? packed->variables.output : packed->variables.input);
    retype_module(module);
    packer->is_output = is_output;
    (is_output ? emit_at_output : emit_at_entry)(module, emit_transfers, packer);
}

COLD void pack_varyings(Program *program, Interface *interface, uint32_t locations) {
    Arena *arena = program->job->arena;
    Module *producer = interface->producer, *consumer = interface->consumer;
    /* The invocations of these stages share their outputs, which therefore cannot be private. */
    if (producer && (producer->stage == SWZ_STAGE_TESS_CONTROL || producer->stage == SWZ_STAGE_MESH))
        return;
    const bool *interpolants = consumer ? find_interpolants(consumer) : NULL;
    Packer packer = {interface};
    uint32_t kept = 0;
    uint64_t room = 4 * (uint64_t)locations;
    FOR_EACH (Connection, connection, &interface->connections) {
        const Variable *either = connection->input ? connection->input : connection->output;
        uint32_t components = tally(interface_type(either), TALLY_COMPONENTS);
        if (components > room || !can_pack(program, interface, connection, interpolants)) {
            interface->connections.items[kept++] = *connection;
            continue;
        }
        room -= components;
        packer.vertex_count = either->per_vertex ? either->type->length : 0;
        array_push(arena, &packer.varyings, (Packed){*connection, interface_type(either), either->qualifiers.flags});
        transfer(&packer, arena, interface_type(either), either->qualifiers.flags, NO_VALUE);
    }
    interface->connections.count = kept;
    FOR_RANGE (i, packer.carriers.count) {
        Carrier *carrier = &packer.carriers.items[i];
        carrier->arrays.output = add_carrier(producer, carrier, i, STORAGE_OUTPUT, 0);
        carrier->arrays.input = add_carrier(consumer, carrier, i, STORAGE_INPUT, packer.vertex_count);
        array_push(arena, &interface->connections, carrier->arrays);
    }
    privatise(&packer, producer, true);
    privatise(&packer, consumer, false);
}
