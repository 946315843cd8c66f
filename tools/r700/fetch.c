/* Runs texture and vertex fetches. The lanes of a pixel shader are a quad: 0 and 1 in one row, 2 and 3 in the next. */
#include "machine.h"

#include <math.h>

enum { NO_REGISTER = -1, CUBE_FACE_STRIDE = 8 };

static void set_lane(Lanes channels[4], unsigned lane, R700Vector value) {
    FOR_RANGE (channel, 4)
        channels[channel].u[lane] = value.u[channel];
}

/* Direction 0 is horizontal, 1 vertical. */
static float quad_gradient(const Lanes *value, unsigned direction) {
    return value->f[1 + direction] - value->f[0];
}

static float texel_scale(const R700Texture *texture, const uint32_t *words, unsigned axis) {
    bool is_normalized = r600_get(words, R600_TEX_FIELD_NORMALIZED) >> axis & 1;
    return is_normalized && axis < r700_texture_axes(texture) ? (float)texture->size[axis] : 1;
}

static float lod_from_gradients(const Machine *machine, const R700Texture *texture, const uint32_t *words,
                                const Lanes source[4], unsigned lane) {
    bool is_explicit = r600_get(words, R600_FETCH_FIELD_INST) & R600_SAMPLE_GRADIENTS;
    float squares[2] = {0};
    FOR_RANGE (direction, 2) {
        FOR_RANGE (axis, r700_texture_axes(texture)) {
            float gradient =
                is_explicit ? machine->gradients[direction][axis].f[lane] : quad_gradient(&source[axis], direction);
            gradient *= texel_scale(texture, words, axis);
            squares[direction] += gradient * gradient;
        }
    }
    return log2f(fmaxf(squares[0], squares[1])) / 2;
}

static float texel_offset(const uint32_t *words, unsigned axis) {
    static const R600Field fields[] = {R600_TEX_FIELD_OFFSET_X, R600_TEX_FIELD_OFFSET_Y, R600_TEX_FIELD_OFFSET_Z};
    return (float)r600_get_signed(words, fields[axis]) / 2;
}

static SampleRequest make_request(const Machine *machine, const R700Texture *texture, const uint32_t *words,
                                  const Lanes source[4], unsigned lane) {
    R600FetchOp op = r600_get(words, R600_FETCH_FIELD_INST);
    unsigned lod_mode = op & R600_SAMPLE_LOD_ZERO;
    bool lod_in_w = lod_mode == R600_SAMPLE_LOD || lod_mode == R600_SAMPLE_BIAS;
    SampleRequest request = {.compares = op & R600_SAMPLE_COMPARE, .reference = source[lod_in_w ? 2 : 3].f[lane]};
    FOR_RANGE (axis, 3) {
        /* CUBE and the arithmetic after it leave a face's coordinates between 1 and 2. */
        float origin = texture->shape == R700_CUBE && axis < 2 ? 1 : 0;
        request.coordinates[axis] = (source[axis].f[lane] - origin) * texel_scale(texture, words, axis);
        request.offsets[axis] = texel_offset(words, axis);
    }
    if (texture->shape == R700_1D_ARRAY && request.compares && lod_in_w)
        request.coordinates[2] = source[1].f[lane];
    if (texture->shape == R700_CUBE)
        request.coordinates[2] = fmodf(request.coordinates[2], CUBE_FACE_STRIDE);
    if (lod_mode == 0 || lod_mode == R600_SAMPLE_BIAS)
        request.lod = lod_from_gradients(machine, texture, words, source, lane);
    if (lod_in_w)
        request.lod += source[3].f[lane];
    return request;
}

static R700Vector load_texel(const R700Texture *texture, const uint32_t *words, const Lanes source[4], unsigned lane) {
    int32_t position[3] = {0};
    FOR_RANGE (axis, r700_texture_axes(texture))
        position[axis] = (int32_t)(source[axis].u[lane] + (uint32_t)(int32_t)texel_offset(words, axis));
    if (texture->shape >= R700_CUBE)
        position[2] = source[texture->shape == R700_1D_ARRAY ? 1 : 2].i[lane];
    return r700_texture_load(texture, position, source[3].u[lane]);
}

static R700Vector describe_level(const R700Texture *texture, uint32_t level) {
    R700Vector sizes = {.u = {0, 0, 0, texture->level_count}};
    for (unsigned axis = 0; axis < 3 && level < texture->level_count; axis++)
        sizes.u[axis] = r700_texture_level_size(texture, axis, level);
    if (texture->shape == R700_1D_ARRAY)
        sizes.u[1] = sizes.u[2];
    return sizes;
}

static bool needs_quad(R600FetchOp op) {
    if (op < R600_FETCH_SAMPLE)
        return op == R600_FETCH_GET_GRADIENTS_H || op == R600_FETCH_GET_GRADIENTS_V;
    return !(op & (R600_SAMPLE_GRADIENTS | R600_SAMPLE_LOD));
}

static bool access_texture(const Machine *machine, const uint32_t *words, const Lanes source[4], Lanes result[4]) {
    R600FetchOp op = r600_get(words, R600_FETCH_FIELD_INST);
    uint32_t resource = r600_get(words, R600_FETCH_FIELD_RESOURCE), sampler = r600_get(words, R600_TEX_FIELD_SAMPLER);
    const R700Texture *texture = machine->stage->textures[resource];
    if (op < R600_FETCH_SAMPLE && op != R600_FETCH_LD && op != R600_FETCH_GET_TEXTURE_INFO)
        return r700_refuse(machine, "%s is not simulated", r600_fetch_info[op].name);
    if (r600_get(words, R600_TEX_FIELD_LOD_BIAS))
        return r700_refuse(machine, "LOD_BIAS is not simulated");
    if (!texture || !r700_format_size(texture->format))
        return r700_refuse(machine, "resource %u is not a texture in a simulated format", (unsigned)resource);
    if (op >= R600_FETCH_SAMPLE && sampler >= R700_SAMPLER_COUNT)
        return r700_refuse(machine, "there is no sampler %u", (unsigned)sampler);
    FOR_RANGE (lane, LANE_COUNT) {
        if (op == R600_FETCH_LD) {
            set_lane(result, lane, load_texel(texture, words, source, lane));
        } else if (op == R600_FETCH_GET_TEXTURE_INFO) {
            set_lane(result, lane, describe_level(texture, source[0].u[lane]));
        } else {
            SampleRequest request = make_request(machine, texture, words, source, lane);
            set_lane(result, lane, r700_texture_sample(texture, &machine->stage->samplers[sampler], &request));
        }
    }
    return true;
}

static void write_selected(Machine *machine, const uint32_t *words, uint32_t gpr, const Lanes result[4], uint32_t one,
                           unsigned active) {
    FOR_RANGE (channel, 4) {
        unsigned select = r600_select(r600_get(words, R600_FETCH_FIELD_DST_SEL), channel);
        Lanes value = select == R600_SEL_1 ? broadcast(one) : select_lanes(result, select);
        if (select != R600_SEL_MASKED)
            write_lanes(&machine->gprs[gpr][channel], &value, active);
    }
}

static bool run_texture_fetch(Machine *machine, const uint32_t *words, unsigned active) {
    R600FetchOp op = r600_get(words, R600_FETCH_FIELD_INST);
    Lanes source[4], result[4];
    FOR_RANGE (channel, 4)
        source[channel] = select_lanes(machine->gprs[r600_get(words, R600_FETCH_FIELD_SRC_GPR)],
                                       r600_select(r600_get(words, R600_TEX_FIELD_SRC_SEL), channel));
    if (needs_quad(op) && machine->program->kind != PIXEL_SHADER)
        return r700_refuse(machine, "%s needs the gradients of a quad of pixels", r600_fetch_info[op].name);
    if (op == R600_FETCH_SET_GRADIENTS_H || op == R600_FETCH_SET_GRADIENTS_V) {
        memcpy(machine->gradients[op == R600_FETCH_SET_GRADIENTS_V], source, sizeof source);
        return true;
    }
    if (op == R600_FETCH_GET_GRADIENTS_H || op == R600_FETCH_GET_GRADIENTS_V) {
        FOR_RANGE (channel, 4)
            FOR_RANGE (lane, LANE_COUNT)
                result[channel].f[lane] = quad_gradient(&source[channel], op == R600_FETCH_GET_GRADIENTS_V);
    } else if (!access_texture(machine, words, source, result)) {
        return false;
    }
    write_selected(machine, words, r600_get(words, R600_FETCH_FIELD_DST_GPR), result, FLOAT_ONE_BITS, active);
    return true;
}

/* Entry i of the semantic table sends its attribute to R(i + 1). */
static int semantic_register(const swz_gx2_vertex_registers *registers, uint32_t semantic) {
    for (unsigned i = 0; i < registers->num_sq_vtx_semantic && i < R600_MAX_PARAMETERS; i++)
        if (registers->sq_vtx_semantic[i] == semantic && !(registers->sq_vtx_semantic_clear >> i & 1))
            return (int)i + 1;
    return NO_REGISTER;
}

static bool run_vertex_fetch(Machine *machine, const uint32_t *words, unsigned active) {
    int gpr = (int)r600_get(words, R600_FETCH_FIELD_DST_GPR);
    if (r600_get(words, R600_FETCH_FIELD_INST) == R600_FETCH_VTX_SEMANTIC) {
        gpr = semantic_register(&machine->state->vertex_registers, r600_get(words, R600_VTX_FIELD_SEMANTIC));
        if (gpr == NO_REGISTER)
            return true;
        if (!r700_check_register(machine, gpr))
            return false;
    }
    R700Format format = {r600_get(words, R600_VTX_FIELD_DATA_FORMAT), r600_get(words, R600_VTX_FIELD_NUM_FORMAT),
                         r600_get(words, R600_VTX_FIELD_SIGNED)};
    if (!r700_format_size(format) || r600_get(words, R600_VTX_FIELD_USE_CONST_FIELDS) ||
        r600_get(words, R600_VTX_FIELD_ENDIAN_SWAP))
        return r700_refuse(machine, "this format of vertex fetch is not simulated");
    const R700Buffer *buffer = &machine->stage->buffers[r600_get(words, R600_FETCH_FIELD_RESOURCE)];
    const Lanes *index =
        &machine->gprs[r600_get(words, R600_FETCH_FIELD_SRC_GPR)][r600_get(words, R600_VTX_FIELD_SRC_SEL)];
    Lanes result[4];
    FOR_RANGE (lane, LANE_COUNT) {
        uint64_t offset = (uint64_t)index->u[lane] * buffer->stride + r600_get(words, R600_VTX_FIELD_OFFSET);
        bool inside = offset + r700_format_size(format) <= buffer->size;
        set_lane(result, lane, inside ? r700_read_element(format, buffer->bytes + offset) : broadcast(0));
    }
    write_selected(machine, words, gpr, result, format_one(format), active);
    return true;
}

bool r700_run_fetch_clause(Machine *machine, const Step *step, unsigned active) {
    for (uint32_t i = 0; i < step->cf.count && active; i++) {
        const uint32_t *words = step->fetches[i].words;
        bool is_vertex_fetch = r600_get(words, R600_FETCH_FIELD_INST) <= R600_FETCH_VTX_SEMANTIC;
        machine->clause_position = i;
        if (!(is_vertex_fetch ? run_vertex_fetch : run_texture_fetch)(machine, words, active))
            return false;
    }
    return true;
}
