/* Texture operations, derivatives, and indexed reads of uniform blocks. */
#include "back/r600/select/select.h"

enum { AXIS_X = 1, AXIS_Y = 2, AXIS_Z = 4, EVERY_AXIS = 0xF };
enum { LEAST_OFFSET = -8, GREATEST_OFFSET = 7 };
enum { FIRST_DX = 4, FIRST_DY = 8, MAX_SOURCES = 12 };

typedef struct Request {
    R600FetchOp op;
    Operand sources[MAX_SOURCES]; /* the coordinates, and each gradient */
    uint32_t words[3];
} Request;

static void add_fetch(Selector *selector, const Request *request, Operand result[4]) {
    Code *code = selector->code;
    bool has_gradients = request->op >= R600_FETCH_SAMPLE && request->op & R600_SAMPLE_GRADIENTS;
    NodeId id = code->nodes.count;
    Node *node = r600_add_node(code, NODE_FETCH, request->op, request->sources, has_gradients ? MAX_SOURCES : 4);
    memcpy(node->words, request->words, sizeof node->words);
    FOR_RANGE (i, 4) {
        result[i] = temp_operand(node->results[i] = r600_new_temp(code));
        temp_at(code, node->results[i])->definition = id;
    }
}

void r600_fetch_from_block(Selector *selector, unsigned bank, Operand index, uint32_t vector, Operand result[4]) {
    /* This kind of fetch has no select for a constant. */
    Request request = {R600_FETCH_VTX_FETCH,
                       {is_plain_temp(index) ? index : emit1(&selector->emitter, R600_ALU_MOV, index)}};
    r600_put(request.words, R600_FETCH_FIELD_RESOURCE, R600_GX2_BLOCK_RESOURCE + bank);
    r600_put(request.words, R600_VTX_FIELD_FETCH_TYPE, R600_FETCH_NO_INDEX_OFFSET);
    r600_put(request.words, R600_VTX_FIELD_MEGA_FETCH, 1);
    r600_put(request.words, R600_VTX_FIELD_MEGA_FETCH_COUNT, R600_VECTOR_BYTES - 1);
    r600_put(request.words, R600_VTX_FIELD_DATA_FORMAT, R600_FORMAT_32_32_32_32_FLOAT);
    r600_put(request.words, R600_VTX_FIELD_NUM_FORMAT, R600_NUMBER_SCALED);
    r600_put(request.words, R600_VTX_FIELD_SIGNED, 1);
    r600_put(request.words, R600_VTX_FIELD_OFFSET, vector * R600_VECTOR_BYTES);
    add_fetch(selector, &request, result);
}

void r600_select_derivative(Selector *selector, const Inst *inst, Operand *result) {
    Request request = {inst->op == OP_DFDX || inst->op == OP_DFDX_COARSE ? R600_FETCH_GET_GRADIENTS_H
                                                                         : R600_FETCH_GET_GRADIENTS_V};
    Operand gradients[4];
    memcpy(request.sources, r600_operands_of(selector, operand(inst, 0)), inst->type->rows * sizeof(Operand));
    r600_put(request.words, R600_TEX_FIELD_NORMALIZED, EVERY_AXIS);
    add_fetch(selector, &request, gradients);
    memcpy(result, gradients, inst->type->rows * sizeof *result);
}

/* ---- Textures ---- */

typedef struct Lookup {
    Selector *selector;
    const Inst *inst;
    ImageShape shape;
    unsigned axes; /* of the coordinate, without a layer */
    Request request;
} Lookup;

/* NULL if the instruction has no such operand. */
static const Operand *argument(const Lookup *lookup, TextureOperand which) {
    Value value = operand(lookup->inst, which);
    return value ? r600_operands_of(lookup->selector, value) : NULL;
}

static COLD _Noreturn void fail_unimplemented(const Lookup *lookup, const char *what) {
    fail_not_implemented(lookup->selector->code->job, at(lookup->selector->position), what);
}

static void bind_sampler(Lookup *lookup) {
    Selector *selector = lookup->selector;
    Address address = r600_address_of(selector, operand(lookup->inst, TEXTURE_SAMPLER));
    const Type *type = address.place.type;
    if (type->kind != TYPE_SAMPLER || !address.place.variable || address.place.in_buffer)
        r600_fail_lacking(selector, "images, separate samplers or bindless textures");
    if (address.index.kind != OPERAND_UNDEFINED)
        r600_fail_lacking(selector, "way to choose a sampler at run time");
    lookup->shape = type->image;
    lookup->axes = dimension_coordinates(type->image.dimension);
    if (type->image.dimension == DIMENSION_CUBE && type->image.arrayed)
        r600_fail_lacking(selector, "arrays of cube maps");
    if (type->image.dimension == DIMENSION_BUFFER)
        fail_unimplemented(lookup, "buffer textures on the R600 and R700");
    unsigned unit = r600_binding_of(selector, address.place.variable)->units[address.place.offset / 4];
    r600_put(lookup->request.words, R600_FETCH_FIELD_RESOURCE, unit);
    r600_put(lookup->request.words, R600_TEX_FIELD_SAMPLER, unit);
}

static void set_offsets(Lookup *lookup) {
    static const R600Field fields[] = {R600_TEX_FIELD_OFFSET_X, R600_TEX_FIELD_OFFSET_Y, R600_TEX_FIELD_OFFSET_Z};
    const Operand *offsets = argument(lookup, TEXTURE_OFFSET);
    FOR_RANGE (axis, offsets ? lookup->axes : 0) {
        int32_t offset = (int32_t)offsets[axis].value;
        if (offsets[axis].kind != OPERAND_LITERAL || offset < LEAST_OFFSET || offset > GREATEST_OFFSET)
            r600_fail_lacking(lookup->selector, "texel offsets but constants from -8 to 7");
        r600_put(lookup->request.words, fields[axis], 2 * offsets[axis].value);
    }
}

/* Some operations take the layer of a 1D array from y, and others from z, so it is in both. */
static void set_layer(Lookup *lookup, Operand layer) {
    for (unsigned axis = lookup->axes; axis < 3; axis++)
        lookup->request.sources[axis] = layer;
}

/* How fast the point on the face moves, for a change of direction: |d - P * (d.major / P.major)| / |2 * P.major|. */
static Operand face_speed(Emitter *emitter, const Operand *direction, const Operand *change, const Operand cube[4]) {
    Operand on_z = emit_sum(emitter, cube[3], float_operand(-4)), on_y = emit_sum(emitter, cube[3], float_operand(-2));
    Operand major = r600_emit(emitter, R600_ALU_CNDGE, on_y, change[1], change[0]);
    major = r600_emit(emitter, R600_ALU_CNDGE, on_z, change[2], major);
    Operand inverse = emit1(emitter, R600_ALU_RECIP_IEEE, cube[2]), along[3];
    Operand ratio = emit_product(emitter, emit_product(emitter, major, inverse), float_operand(-2));
    FOR_RANGE (axis, 3)
        along[axis] = emit_sum(emitter, emit_product(emitter, direction[axis], ratio), change[axis]);
    return emit_product(emitter, emit1(emitter, R600_ALU_SQRT_IEEE, r600_emit_dot(emitter, along, along, 3)),
                        absolute(inverse));
}

/* CUBE gives t, s, twice the major axis, and the face. The sampler wants s and t between 1 and 2. */
static void set_cube_coordinates(Lookup *lookup, const Operand *direction) {
    Code *code = lookup->selector->code;
    Emitter *emitter = &lookup->selector->emitter;
    Operand d[3], cube[4], *sources = lookup->request.sources;
    FOR_RANGE (axis, 3)
        d[axis] = direction[axis].kind == OPERAND_UNDEFINED ? bits_operand(0) : direction[axis];
    NodeId id = code->nodes.count;
    Node *node =
        r600_add_node(code, NODE_ALU, R600_ALU_CUBE, (Operand[]){d[2], d[1], d[2], d[0], d[0], d[2], d[1], d[2]}, 8);
    FOR_RANGE (slot, 4) {
        cube[slot] = temp_operand(node->results[slot] = r600_new_temp(code));
        temp_at(code, cube[slot].value)->definition = id;
        r600_set_channel(code, cube[slot].value, slot);
    }
    Operand scale = emit1(emitter, R600_ALU_RECIP_IEEE, absolute(cube[2]));
    FOR_RANGE (axis, 2)
        sources[axis] = emit_sum(emitter, emit_product(emitter, cube[1 - axis], scale), float_operand(1.5f));
    sources[2] = cube[3];
    if (argument(lookup, TEXTURE_DX)) {
        /* Only the lengths of the gradients choose the level, so one is given along s and the other along t. */
        sources[FIRST_DX] = face_speed(emitter, d, argument(lookup, TEXTURE_DX), cube);
        sources[FIRST_DY + 1] = face_speed(emitter, d, argument(lookup, TEXTURE_DY), cube);
    }
}

static void set_coordinates(Lookup *lookup) {
    const Operand *coordinate = argument(lookup, TEXTURE_COORDINATE);
    Request *request = &lookup->request;
    unsigned in_texels = lookup->shape.dimension == DIMENSION_RECT ? AXIS_X | AXIS_Y : 0;
    if (lookup->shape.dimension == DIMENSION_CUBE) {
        set_cube_coordinates(lookup, coordinate);
        in_texels = AXIS_Z;
    } else {
        memcpy(request->sources, coordinate, lookup->axes * sizeof(Operand));
        FOR_RANGE (axis, argument(lookup, TEXTURE_DX) ? lookup->axes : 0) {
            request->sources[FIRST_DX + axis] = argument(lookup, TEXTURE_DX)[axis];
            request->sources[FIRST_DY + axis] = argument(lookup, TEXTURE_DY)[axis];
        }
    }
    if (lookup->shape.arrayed) {
        set_layer(lookup, emit1(&lookup->selector->emitter, R600_ALU_RNDNE, coordinate[lookup->axes]));
        in_texels = lookup->axes == 1 ? AXIS_Y | AXIS_Z : AXIS_Z;
    }
    r600_put(request->words, R600_TEX_FIELD_NORMALIZED, EVERY_AXIS & ~in_texels);
}

static void request_sample(Lookup *lookup) {
    Request *request = &lookup->request;
    const Operand *lod = argument(lookup, TEXTURE_LOD), *bias = argument(lookup, TEXTURE_BIAS);
    const Operand *reference = argument(lookup, TEXTURE_REFERENCE);
    if (argument(lookup, TEXTURE_LEAST_LOD))
        r600_fail_lacking(lookup->selector, "clamp on the level of detail");
    set_coordinates(lookup);
    set_offsets(lookup);
    unsigned mode = 0;
    if (argument(lookup, TEXTURE_DX))
        mode = R600_SAMPLE_GRADIENTS;
    else if (lod)
        mode = is_literal(*lod, 0) ? R600_SAMPLE_LOD_ZERO : R600_SAMPLE_LOD;
    else if (lookup->selector->code->stage == SWZ_STAGE_VERTEX)
        mode = R600_SAMPLE_LOD_ZERO;
    else if (bias && !is_literal(*bias, 0))
        mode = R600_SAMPLE_BIAS;
    bool lod_in_w = mode == R600_SAMPLE_LOD || mode == R600_SAMPLE_BIAS;
    if (lod_in_w)
        request->sources[3] = lod ? *lod : *bias;
    if (reference && lod_in_w && lookup->axes + lookup->shape.arrayed > 2)
        fail_unimplemented(lookup, "a level or a bias with a cube or 2D array shadow sampler on the R600 and R700");
    if (reference)
        request->sources[lod_in_w ? 2 : 3] = *reference;
    request->op = R600_FETCH_SAMPLE + mode + (reference ? R600_SAMPLE_COMPARE : 0);
}

static void request_texel(Lookup *lookup) {
    const Operand *coordinate = argument(lookup, TEXTURE_COORDINATE), *offsets = argument(lookup, TEXTURE_OFFSET);
    Request *request = &lookup->request;
    request->op = R600_FETCH_LD;
    FOR_RANGE (axis, lookup->axes)
        request->sources[axis] =
            offsets ? emit2(&lookup->selector->emitter, R600_ALU_ADD_INT, coordinate[axis], offsets[axis])
                    : coordinate[axis];
    if (lookup->shape.arrayed)
        set_layer(lookup, coordinate[lookup->axes]);
    /* The sample goes where the level would, as in Mesa's r600 driver. */
    const Operand *level = argument(lookup, lookup->shape.multisampled ? TEXTURE_SAMPLE : TEXTURE_LOD);
    if (level)
        request->sources[3] = *level;
}

static void request_sizes(Lookup *lookup) {
    lookup->request.op = R600_FETCH_GET_TEXTURE_INFO;
    FOR_RANGE (i, argument(lookup, TEXTURE_LOD) ? 4 : 0)
        lookup->request.sources[i] = *argument(lookup, TEXTURE_LOD);
}

void r600_select_texture(Selector *selector, const Inst *inst, Operand *result) {
    Lookup lookup = {selector, inst};
    bind_sampler(&lookup);
    if (inst->immediate)
        r600_fail_lacking(selector, "sparse textures");
    switch (inst->op) {
    case OP_SAMPLE: request_sample(&lookup); break;
    case OP_FETCH: request_texel(&lookup); break;
    case OP_QUERY_SIZE:
    case OP_QUERY_LEVELS: request_sizes(&lookup); break;
    default:
        fail_unimplemented(&lookup, "textureGather(), textureQueryLod() and textureSamples() on the R600 and R700");
    }
    Operand texel[4];
    add_fetch(selector, &lookup.request, texel);
    memcpy(result, inst->op == OP_QUERY_LEVELS ? texel + 3 : texel, inst->type->rows * sizeof *result);
}
