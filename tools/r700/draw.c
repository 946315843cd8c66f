/* Runs the vertex shader, four vertices at a time, and assembles primitives. */
#include "machine.h"

#include <stdlib.h>

static R700Vector lane_of(const Lanes channels[4], unsigned lane) {
    return (R700Vector){.u = {channels[0].u[lane], channels[1].u[lane], channels[2].u[lane], channels[3].u[lane]}};
}

/* The vectors after the position take the next free export numbers, in a fixed order. */
static void collect_vertex(const Machine *machine, unsigned lane, Vertex *vertex) {
    static const R600Field distance_fields[] = {R600_VS_OUT_FIELD_DISTANCE_VECTOR0, R600_VS_OUT_FIELD_DISTANCE_VECTOR1};
    const uint32_t *control = &machine->state->vertex_registers.pa_cl_vs_out_cntl;
    vertex->position = lane_of(machine->positions[0], lane);
    bool has_size = r600_get(control, R600_VS_OUT_FIELD_POINT_SIZE);
    vertex->point_size = has_size ? machine->positions[1][0].f[lane] : machine->state->raster.point_size;
    unsigned next = 1 + r600_get(control, R600_VS_OUT_FIELD_MISC_VECTOR);
    FOR_RANGE (half, 2) {
        R700Vector distances =
            r600_get(control, distance_fields[half]) ? lane_of(machine->positions[next++], lane) : broadcast(0);
        FOR_RANGE (i, 4)
            vertex->distances[4 * half + i] = distances.f[i];
    }
    FOR_RANGE (i, R600_MAX_PARAMETERS)
        vertex->parameters[i] = lane_of(machine->outputs[i], lane);
}

static bool shade_vertices(Machine *machine, const R700Draw *draw, uint32_t instance, Vertex *vertices) {
    for (uint32_t first = 0; first < draw->vertex_count; first += LANE_COUNT) {
        uint32_t last_lane = draw->vertex_count - first - 1;
        r700_machine_reset(machine);
        FOR_RANGE (lane, LANE_COUNT)
            machine->gprs[0][0].u[lane] = draw->first_vertex + first + (lane < last_lane ? lane : last_lane);
        machine->gprs[0][3] = broadcast(instance);
        if (!r700_machine_run(machine))
            return false;
        for (unsigned lane = 0; lane < LANE_COUNT && lane <= last_lane; lane++)
            collect_vertex(machine, lane, &vertices[first + lane]);
    }
    return true;
}

/* Draws the primitive, if any, that vertex `i` completes. */
static bool assemble(Machine *pixel, R700Primitive primitive, const Vertex *vertices, uint32_t i) {
    const Vertex *v = &vertices[i];
    bool last = pixel->state->raster.last_vertex_provokes;
    switch (primitive) {
    case R700_POINTS: return r700_draw_point(pixel, v);
    case R700_RECTANGLES: return i % 3 != 2 || r700_draw_rectangle(pixel, v - 2);
    case R700_TRIANGLES: return i % 3 != 2 || r700_draw_triangle(pixel, v - 2, v - 1, v, last ? v : v - 2);
    case R700_TRIANGLE_FAN: return i < 2 || r700_draw_triangle(pixel, vertices, v - 1, v, last ? v : v - 1);
    case R700_TRIANGLE_STRIP:
        return i < 2 || r700_draw_triangle(pixel, v - 2 + i % 2, v - 1 - i % 2, v, last ? v : v - 2);
    case R700_QUADS:
        return i % 4 != 3 ||
               (r700_draw_triangle(pixel, v - 3, v - 2, v, v) && r700_draw_triangle(pixel, v - 2, v - 1, v, v));
    }
    return r700_fail(pixel->error, "primitive type %d is not simulated", (int)primitive);
}

bool r700_draw(const R700State *state, const R700Draw *draw, R700Error *error) {
    Machine *vertex = r700_machine_create(state, VERTEX_SHADER, error);
    Machine *pixel = vertex ? r700_machine_create(state, PIXEL_SHADER, error) : NULL;
    Vertex *vertices = calloc((size_t)draw->vertex_count + 1, sizeof *vertices);
    bool drawn = pixel && (vertices || r700_fail(error, "out of memory"));
    for (uint32_t instance = 0; drawn && instance < draw->instance_count; instance++) {
        drawn = shade_vertices(vertex, draw, instance, vertices);
        for (uint32_t i = 0; drawn && i < draw->vertex_count; i++)
            drawn = assemble(pixel, draw->primitive, vertices, i);
    }
    free(vertices);
    r700_machine_destroy(pixel);
    r700_machine_destroy(vertex);
    return drawn;
}
