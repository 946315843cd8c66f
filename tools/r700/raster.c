/* Turns primitives into quads of pixels, runs the pixel shader on them, and writes the targets. Edges are set up in
 * homogeneous coordinates, so nothing is clipped but single pixels. */
#include "machine.h"

#include <math.h>

enum { SUBPIXELS = 256 };

typedef struct Homogeneous {
    double x, y, w;
} Homogeneous;

/* One channel of a pixel input: its value at the first corner, and how far the other two are from that. */
typedef struct Interpolant {
    union {
        float value;
        uint32_t bits;
    };
    double to_second, to_third;
    bool varies, is_linear;
} Interpolant;

typedef struct Primitive {
    Machine *machine;
    const Vertex *corners[3], *provoking;
    bool is_triangle; /* else the rectangle that the corners span */
    bool is_point;
    Homogeneous window[3];
    Homogeneous edges[3]; /* at a pixel, edge i gives corner i's weight, divided by w */
    double depths[3];     /* in clip space */
    bool is_front;
    uint32_t input_count;
    Interpolant inputs[R600_MAX_PARAMETERS][4];
    bool inputs_vary, has_shaded;
} Primitive;

typedef struct Quad {
    int32_t x, y;
    unsigned covered;
    double weights[LANE_COUNT][3];
    float depths[LANE_COUNT];
} Quad;

static Homogeneous to_window(const R700Raster *raster, R700Vector position) {
    double w = position.f[3], window[2];
    FOR_RANGE (axis, 2) {
        window[axis] = (double)position.f[axis] * raster->viewport_scale[axis] + w * raster->viewport_offset[axis];
        if (w > 0)
            window[axis] = rint(window[axis] / w * SUBPIXELS) / SUBPIXELS * w;
    }
    return (Homogeneous){window[0], window[1], w};
}

static Homogeneous cross(Homogeneous a, Homogeneous b) {
    return (Homogeneous){a.y * b.w - a.w * b.y, a.w * b.x - a.x * b.w, a.x * b.y - a.y * b.x};
}

/* Returns the parameter with the input's semantic, or -1. */
static int find_parameter(const swz_gx2_vertex_registers *registers, uint32_t semantic) {
    uint32_t last = r600_get(&registers->spi_vs_out_config, R600_VS_OUT_FIELD_PARAMETERS_LESS_ONE);
    for (uint32_t i = 0; i <= last && i / 4 < registers->num_spi_vs_out_id; i++)
        if ((registers->spi_vs_out_id[i / 4] >> 8 * (i % 4) & 0xFF) == semantic)
            return (int)i;
    return -1;
}

static void set_up_input(Primitive *primitive, const uint32_t *control, Interpolant channels[4]) {
    static const R700Vector defaults[] = {
        {.f = {0, 0, 0, 0}}, {.f = {0, 0, 0, 1}}, {.f = {1, 1, 1, 0}}, {.f = {1, 1, 1, 1}}};
    /* Point coordinates start at the top left, with y pointing up. */
    static const R700Vector point_corners[] = {{.f = {0, 1, 0, 1}}, {.f = {1, 1, 0, 1}}, {.f = {0, 0, 0, 1}}};
    int parameter =
        find_parameter(&primitive->machine->state->vertex_registers, r600_get(control, R600_PS_INPUT_FIELD_SEMANTIC));
    bool is_flat = r600_get(control, R600_PS_INPUT_FIELD_FLAT);
    R700Vector values[3];
    FOR_RANGE (corner, 3) {
        if (primitive->is_point && r600_get(control, R600_PS_INPUT_FIELD_POINT_COORD))
            values[corner] = point_corners[corner];
        else if (parameter < 0)
            values[corner] = defaults[r600_get(control, R600_PS_INPUT_FIELD_DEFAULT)];
        else
            values[corner] = (is_flat ? primitive->provoking : primitive->corners[corner])->parameters[parameter];
    }
    FOR_RANGE (i, 4) {
        /* Interpolation is float arithmetic, which integers do not survive. */
        bool is_denormal = !is_flat && fpclassify(values[0].f[i]) == FP_SUBNORMAL;
        channels[i] = (Interpolant){
            .bits = is_denormal ? 0 : values[0].u[i],
            .to_second = (double)values[1].f[i] - values[0].f[i],
            .to_third = (double)values[2].f[i] - values[0].f[i],
            .varies = values[1].u[i] != values[0].u[i] || values[2].u[i] != values[0].u[i],
            .is_linear = r600_get(control, R600_PS_INPUT_FIELD_LINEAR),
        };
        primitive->inputs_vary |= channels[i].varies;
    }
}

/* Returns false if the primitive has no area. */
static bool set_up(Primitive *primitive) {
    const R700State *state = primitive->machine->state;
    const Homogeneous *window = primitive->window;
    Homogeneous first = cross(window[1], window[2]);
    double area = first.x * window[0].x + first.y * window[0].y + first.w * window[0].w;
    if (!isfinite(area) || area == 0)
        return false;
    FOR_RANGE (i, 3) {
        Homogeneous edge = cross(window[(i + 1) % 3], window[(i + 2) % 3]);
        primitive->edges[i] = area > 0 ? edge : (Homogeneous){-edge.x, -edge.y, -edge.w};
        primitive->depths[i] = primitive->corners[i]->position.f[2];
    }
    primitive->is_front = !primitive->is_triangle || (area < 0) == state->raster.clockwise_is_front;
    primitive->input_count = state->pixel_registers.num_spi_ps_input_cntl;
    primitive->inputs_vary = r600_get(&state->pixel_registers.spi_ps_in_control_0, R600_PS_IN_FIELD_POSITION);
    FOR_RANGE (i, primitive->input_count)
        set_up_input(primitive, &state->pixel_registers.spi_ps_input_cntls[i], primitive->inputs[i]);
    return true;
}

static double weigh(const double weights[3], double a, double b, double c) {
    return weights[0] * a + weights[1] * b + weights[2] * c;
}

static double interpolated_w(const Primitive *primitive, const double weights[3]) {
    return weigh(weights, primitive->window[0].w, primitive->window[1].w, primitive->window[2].w);
}

/* Of two triangles that share an edge, exactly one owns a pixel centre on it. */
static bool is_inside(Homogeneous edge, double weight) {
    return weight > 0 || (weight == 0 && (edge.x > 0 || (edge.x == 0 && edge.y > 0)));
}

static bool is_clipped(const Primitive *primitive, const double weights[3]) {
    const R700State *state = primitive->machine->state;
    const Vertex *const *corners = primitive->corners;
    uint32_t enabled = state->raster.clip_distances &
                       r600_get(&state->vertex_registers.pa_cl_vs_out_cntl, R600_VS_OUT_FIELD_CLIP_DISTANCES);
    for (unsigned i = 0; enabled >> i; i++)
        if (enabled >> i & 1 &&
            weigh(weights, corners[0]->distances[i], corners[1]->distances[i], corners[2]->distances[i]) < 0)
            return true;
    return false;
}

static void locate_quad(const Primitive *primitive, const int32_t start[2], const int32_t end[2], Quad *quad) {
    const R700Raster *raster = &primitive->machine->state->raster;
    FOR_RANGE (lane, LANE_COUNT) {
        int32_t x = quad->x + (int32_t)lane % 2, y = quad->y + (int32_t)lane / 2;
        double *weights = quad->weights[lane];
        bool inside = x >= start[0] && x < end[0] && y >= start[1] && y < end[1];
        FOR_RANGE (i, 3) {
            Homogeneous edge = primitive->edges[i];
            weights[i] = edge.x * (x + 0.5) + edge.y * (y + 0.5) + edge.w;
            inside &= !primitive->is_triangle || is_inside(edge, weights[i]);
        }
        float depth = (float)(weigh(weights, primitive->depths[0], primitive->depths[1], primitive->depths[2]) /
                              interpolated_w(primitive, weights));
        quad->depths[lane] = depth * raster->viewport_scale[2] + raster->viewport_offset[2];
        quad->covered |= (unsigned)(inside && fabsf(depth) <= 1 && !is_clipped(primitive, weights)) << lane;
    }
}

static void load_interpolants(const Primitive *primitive, const Quad *quad, unsigned lane) {
    const double *weights = quad->weights[lane];
    double sum = weights[0] + weights[1] + weights[2], w = interpolated_w(primitive, weights);
    const double shares[2][2] = {
        {weights[1] / sum, weights[2] / sum},
        {weights[1] * primitive->window[1].w / w, weights[2] * primitive->window[2].w / w},
    };
    FOR_RANGE (gpr, primitive->input_count) {
        FOR_RANGE (channel, 4) {
            const Interpolant *input = &primitive->inputs[gpr][channel];
            const double *share = shares[input->is_linear];
            Lanes *target = &primitive->machine->gprs[gpr][channel];
            if (input->varies)
                target->f[lane] = (float)(input->value + share[0] * input->to_second + share[1] * input->to_third);
            else
                target->u[lane] = input->bits;
        }
    }
    const uint32_t *control = &primitive->machine->state->pixel_registers.spi_ps_in_control_0;
    if (r600_get(control, R600_PS_IN_FIELD_POSITION)) {
        Lanes *position = primitive->machine->gprs[r600_get(control, R600_PS_IN_FIELD_POSITION_GPR)];
        position[0].f[lane] = (float)(quad->x + (int32_t)(lane & 1)) + 0.5f;
        position[1].f[lane] = (float)(quad->y + (int32_t)(lane >> 1)) + 0.5f;
        position[2].f[lane] = primitive->machine->state->pixel_registers.spi_input_z ? quad->depths[lane] : NAN;
        position[3].f[lane] = (float)(w / sum);
    }
}

static bool shade_quad(Primitive *primitive, const Quad *quad) {
    Machine *machine = primitive->machine;
    /* With the same inputs, the exports of the last quad stand. */
    if (primitive->has_shaded && !primitive->inputs_vary)
        return true;
    primitive->has_shaded = true;
    r700_machine_reset(machine);
    FOR_RANGE (lane, LANE_COUNT)
        load_interpolants(primitive, quad, lane);
    const uint32_t *control = &machine->state->pixel_registers.spi_ps_in_control_1;
    if (r600_get(control, R600_PS_FACE_FIELD_ENABLE)) {
        Lanes *face =
            &machine->gprs[r600_get(control, R600_PS_FACE_FIELD_GPR)][r600_get(control, R600_PS_FACE_FIELD_CHAN)];
        if (r600_get(control, R600_PS_FACE_FIELD_ALL_BITS))
            *face = broadcast(primitive->is_front ? UINT32_MAX : 0);
        else
            FOR_RANGE (lane, LANE_COUNT)
                face->f[lane] = primitive->is_front ? 1 : -1;
    }
    return r700_machine_run(machine);
}

static uint8_t *pixel_address(const R700Target *target, int32_t x, int32_t y) {
    return target->image.texels + (size_t)y * target->image.row_pitch + (size_t)x * r700_format_size(target->format);
}

static bool test_depth(const R700Raster *raster, int32_t x, int32_t y, float depth) {
    if (!raster->depth.image.texels)
        return true;
    uint8_t *stored = pixel_address(&raster->depth, x, y), rounded[sizeof(R700Vector)];
    R700Format format = raster->depth.format;
    R700Vector value = {.f = {fminf(fmaxf(depth, 0), 1)}};
    r700_write_element(format, rounded, value);
    if (!passes_comparison(raster->depth_comparison, r700_read_element(format, rounded).f[0],
                           r700_read_element(format, stored).f[0]))
        return false;
    if (raster->writes_depth)
        r700_write_element(format, stored, value);
    return true;
}

static void write_pixel(const Machine *machine, const Quad *quad, unsigned lane) {
    const R700Raster *raster = &machine->state->raster;
    const swz_gx2_pixel_registers *registers = &machine->state->pixel_registers;
    int32_t x = quad->x + (int32_t)lane % 2, y = quad->y + (int32_t)lane / 2;
    bool exports_depth = r600_get(&registers->db_shader_control, R600_DB_FIELD_DEPTH_EXPORT);
    if (!test_depth(raster, x, y, exports_depth ? machine->exported_depth[0].f[lane] : quad->depths[lane]))
        return;
    FOR_RANGE (i, R600_MAX_COLOUR_TARGETS) {
        const R700Target *target = &raster->colours[i];
        if (!target->image.texels || !(registers->cb_shader_mask >> 4 * i & 0xF))
            continue;
        R700Vector colour;
        FOR_RANGE (channel, 4)
            colour.u[channel] = machine->outputs[i][r600_select(target->selects, channel) % 4].u[lane];
        r700_write_element(target->format, pixel_address(target, x, y), colour);
    }
}

/* The pixels whose centres may be covered. */
static void bound(const Primitive *primitive, unsigned axis, int32_t *start, int32_t *end) {
    const R700Raster *raster = &primitive->machine->state->raster;
    double low = INFINITY, high = -INFINITY;
    for (const Homogeneous *corner = primitive->window; corner < primitive->window + 3; corner++) {
        double position = (axis ? corner->y : corner->x) / corner->w;
        low = corner->w > 0 ? fmin(low, position) : -INFINITY;
        high = corner->w > 0 ? fmax(high, position) : INFINITY;
    }
    double first = raster->scissor_start[axis], last = raster->scissor_end[axis];
    *start = (int32_t)fmin(fmax(ceil(low - 0.5), first), last);
    *end = (int32_t)fmin(fmax(ceil(high - 0.5), first), last);
}

static bool rasterise(Primitive *primitive) {
    if (!set_up(primitive))
        return true;
    int32_t start[2], end[2];
    FOR_RANGE (axis, 2)
        bound(primitive, axis, &start[axis], &end[axis]);
    for (int32_t y = start[1] & ~1; y < end[1]; y += 2) {
        for (int32_t x = start[0] & ~1; x < end[0]; x += 2) {
            Quad quad = {.x = x, .y = y};
            locate_quad(primitive, start, end, &quad);
            if (quad.covered && !shade_quad(primitive, &quad))
                return false;
            FOR_RANGE (lane, LANE_COUNT) {
                if ((quad.covered & primitive->machine->valid) >> lane & 1)
                    write_pixel(primitive->machine, &quad, lane);
            }
        }
    }
    return true;
}

static bool draw_corners(Primitive *primitive) {
    FOR_RANGE (i, 3)
        primitive->window[i] = to_window(&primitive->machine->state->raster, primitive->corners[i]->position);
    return rasterise(primitive);
}

bool r700_draw_triangle(Machine *pixel, const Vertex *a, const Vertex *b, const Vertex *c, const Vertex *provoking) {
    return draw_corners(
        &(Primitive){.machine = pixel, .corners = {a, b, c}, .provoking = provoking, .is_triangle = true});
}

bool r700_draw_rectangle(Machine *pixel, const Vertex *corners) {
    return draw_corners(
        &(Primitive){.machine = pixel, .corners = {corners, corners + 1, corners + 2}, .provoking = corners});
}

bool r700_draw_point(Machine *pixel, const Vertex *vertex) {
    Primitive primitive = {
        .machine = pixel, .corners = {vertex, vertex, vertex}, .provoking = vertex, .is_point = true};
    Homogeneous centre = to_window(&pixel->state->raster, vertex->position);
    double radius = fmax(vertex->point_size, 1) / 2 * centre.w;
    FOR_RANGE (i, 3)
        primitive.window[i] =
            (Homogeneous){centre.x + (i == 1 ? radius : -radius), centre.y + (i == 2 ? radius : -radius), centre.w};
    return !(centre.w > 0) || rasterise(&primitive);
}
