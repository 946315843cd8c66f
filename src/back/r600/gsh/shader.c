/* Works out the register values that tell the GPU what a shader reads and writes. */
#include "back/r600/gsh/layout.h"

enum {
    UNUSED_SEMANTIC = 0xFF,
    SAMPLE_AT_CENTRES = 1,
    SAMPLE_AT_BOTH = 2,
    EARLY_THEN_LATE_Z = 1,
    DEFAULT_0001 = 1,
    MAX_PARAMETERS_FOR_FULL_REUSE = 21, /* with more, the cache holds fewer vertices */
};

uint32_t gsh_variable_type(GshScalar scalar, unsigned columns, unsigned rows) {
    static const uint8_t first_vector[] = {[GSH_BOOL] = 12, [GSH_INT] = 15, [GSH_UINT] = 18, [GSH_FLOAT] = 9};
    const unsigned first_scalar = 1, first_matrix = 21;
    if (columns > 1)
        return first_matrix + 3 * (columns - 2) + rows - 2;
    return rows > 1 ? first_vector[scalar] + rows - 2 : first_scalar + scalar;
}

static uint32_t resources(const R600Shader *shader) {
    return r600_bits(R600_RESOURCES_FIELD_GPRS, shader->gpr_count) |
           r600_bits(R600_RESOURCES_FIELD_STACK_SIZE, shader->stack_size) |
           r600_bits(R600_RESOURCES_FIELD_DX10_CLAMP, 1);
}

static swz_gx2_vertex_registers vertex_registers(const R600Shader *shader) {
    const R600VertexInterface *interface = &shader->vertex;
    uint32_t exported = MAX(interface->parameter_count, 1);
    bool full_reuse = exported <= MAX_PARAMETERS_FOR_FULL_REUSE;
    swz_gx2_vertex_registers registers = {
        .sq_pgm_resources_vs = resources(shader),
        .spi_vs_out_config = r600_bits(R600_VS_OUT_FIELD_PARAMETERS_LESS_ONE, exported - 1),
        .num_spi_vs_out_id = (exported + 3) / 4,
        .pa_cl_vs_out_cntl = r600_bits(R600_VS_OUT_FIELD_CLIP_DISTANCES, (1u << interface->clip_distance_count) - 1) |
                             r600_bits(R600_VS_OUT_FIELD_DISTANCE_VECTOR0, interface->clip_distance_count > 0) |
                             r600_bits(R600_VS_OUT_FIELD_DISTANCE_VECTOR1, interface->clip_distance_count > 4) |
                             r600_bits(R600_VS_OUT_FIELD_POINT_SIZE, interface->writes_point_size) |
                             r600_bits(R600_VS_OUT_FIELD_MISC_VECTOR, interface->writes_point_size) |
                             r600_bits(R600_VS_OUT_FIELD_SIDE_BUS, interface->writes_point_size),
        .sq_vtx_semantic_clear = (uint32_t)(UINT64_MAX << interface->input_count),
        .num_sq_vtx_semantic = interface->input_count,
        .vgt_vertex_reuse_block_cntl = full_reuse ? 14 : 2,
        .vgt_hos_reuse_depth = full_reuse ? 16 : 4,
    };
    FOR_RANGE (i, 4 * COUNT_OF(registers.spi_vs_out_id)) {
        uint32_t semantic = i < interface->parameter_count ? interface->parameter_semantics[i] : UNUSED_SEMANTIC;
        registers.spi_vs_out_id[i / 4] |= semantic << 8 * (i % 4);
    }
    FOR_RANGE (i, COUNT_OF(registers.sq_vtx_semantic))
        registers.sq_vtx_semantic[i] = i < interface->input_count ? interface->input_locations[i] : UNUSED_SEMANTIC;
    return registers;
}

static uint32_t input_control(R600PixelInput input) {
    return r600_bits(R600_PS_INPUT_FIELD_SEMANTIC, input.semantic) |
           r600_bits(R600_PS_INPUT_FIELD_DEFAULT, DEFAULT_0001) | r600_bits(R600_PS_INPUT_FIELD_FLAT, input.flat) |
           r600_bits(R600_PS_INPUT_FIELD_CENTROID, input.centroid) |
           r600_bits(R600_PS_INPUT_FIELD_LINEAR, input.linear) |
           r600_bits(R600_PS_INPUT_FIELD_POINT_COORD, input.point_coord);
}

static swz_gx2_pixel_registers pixel_registers(const R600Shader *shader) {
    const R600PixelInterface *interface = &shader->pixel;
    swz_gx2_pixel_registers registers = {
        .sq_pgm_resources_ps = resources(shader),
        .spi_ps_in_control_1 = r600_bits(R600_PS_FACE_FIELD_ENABLE, interface->reads_face) |
                               r600_bits(R600_PS_FACE_FIELD_GPR, interface->face_gpr),
        .num_spi_ps_input_cntl = interface->input_count,
        .cb_shader_control = interface->colour_targets,
        .db_shader_control = r600_bits(R600_DB_FIELD_DEPTH_EXPORT, interface->writes_depth) |
                             r600_bits(R600_DB_FIELD_Z_ORDER, interface->writes_depth ? 0 : EARLY_THEN_LATE_Z) |
                             r600_bits(R600_DB_FIELD_KILL, interface->kills),
        .spi_input_z = interface->reads_position,
    };
    bool any_centroid = false, any_linear = false;
    FOR_RANGE (i, interface->input_count) {
        registers.spi_ps_input_cntls[i] = input_control(interface->inputs[i]);
        any_centroid |= interface->inputs[i].centroid;
        any_linear |= interface->inputs[i].linear;
    }
    registers.spi_ps_in_control_0 =
        r600_bits(R600_PS_IN_FIELD_COUNT, interface->input_count) |
        r600_bits(R600_PS_IN_FIELD_POSITION, interface->reads_position) |
        r600_bits(R600_PS_IN_FIELD_POSITION_GPR, interface->position_gpr) |
        r600_bits(R600_PS_IN_FIELD_SAMPLE_CONTROL, any_centroid ? SAMPLE_AT_BOTH : SAMPLE_AT_CENTRES) |
        r600_bits(R600_PS_IN_FIELD_PERSPECTIVE, 1) | r600_bits(R600_PS_IN_FIELD_LINEAR, any_linear);
    uint32_t colours = 0;
    FOR_RANGE (target, R600_MAX_COLOUR_TARGETS) {
        if (interface->colour_targets >> target & 1) {
            registers.cb_shader_mask |= 0xFu << 4 * target;
            colours++;
        }
    }
    registers.sq_pgm_exports_ps = r600_bits(R600_PS_EXPORTS_FIELD_DEPTH, interface->writes_depth) |
                                  r600_bits(R600_PS_EXPORTS_FIELD_COLOURS, MAX(colours, 1));
    return registers;
}

/* Replaces what the program points to with copies. */
static void keep_program(Arena *arena, const GshStage *stage, const R600Shader *shader, swz_gx2_program *program) {
    /* Other compilers always load this constant, even for loops that have no counter. */
    static const swz_gx2_loop longest_loop = {0, 0x01000FFF};
    program->loop_count = 1;
    program->loops = &longest_loop;
    for (const GshTable *table = gsh_tables; table < gsh_tables + stage->table_count; table++) {
        uint32_t count = gsh_entry_count(program, table);
        void *entries = gsh_new_entries(arena, table, count);
        FOR_RANGE (i, count)
            gsh_set_entry(arena, entries, table, i, gsh_entry(program, table, i));
        gsh_set_table(program, table, entries, count);
    }
    uint8_t *code = gsh_new_code(arena, program, shader->word_count * sizeof(uint32_t));
    FOR_RANGE (i, program->size)
        code[i] = (uint8_t)(shader->words[i / 4] >> 8 * (i % 4));
}

const swz_gx2_program *gsh_set_shader(Job *job, swz_gx2_shaders *shaders, const R600Shader *shader) {
    if (shader->stage == SWZ_STAGE_VERTEX) {
        swz_gx2_vertex_shader *vertex = NEW(job->results, swz_gx2_vertex_shader);
        *vertex = (swz_gx2_vertex_shader){vertex_registers(shader), shader->tables, shader->vertex.attribute_count,
                                          shader->vertex.attributes};
        keep_program(job->results, &gsh_stages[GSH_VERTEX], shader, &vertex->program);
        shaders->vertex_count = 1;
        shaders->vertex = vertex;
        return &vertex->program;
    }
    swz_gx2_pixel_shader *pixel = NEW(job->results, swz_gx2_pixel_shader);
    *pixel = (swz_gx2_pixel_shader){pixel_registers(shader), shader->tables};
    keep_program(job->results, &gsh_stages[GSH_PIXEL], shader, &pixel->program);
    shaders->pixel_count = 1;
    shaders->pixel = pixel;
    return &pixel->program;
}
