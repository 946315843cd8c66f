/* The card's command processor: keeps the registers that PM4 packets set, and turns them into the simulator's state
 * at each draw. Every surface is taken to be untiled. Blending and index buffers are refused. */
#include <stdio.h>

#include "base/number.h"
#include "radeon.h"

enum {
    PACKET_NOP = 0x10,
    PACKET_DRAW_INDEX = 0x2B,
    PACKET_DRAW_INDEX_AUTO = 0x2D,
    PACKET_DRAW_INDEX_IMMEDIATE = 0x2E,
    PACKET_NUM_INSTANCES = 0x2F,
    PACKET_COPY = 0x41,
    PACKET_SET_CONFIG = 0x68,
    PACKET_SET_CONTEXT = 0x69,
    PACKET_SET_RESOURCE = 0x6D,
    PACKET_SET_SAMPLER = 0x6E,
};

/* Byte addresses of registers. */
enum {
    CONFIG_START = 0x8000,
    VGT_PRIMITIVE_TYPE = 0x8958,
    TD_PS_BORDER_COLOURS = 0xA400,
    TD_VS_BORDER_COLOURS = 0xA600,
    CONTEXT_START = 0x28000,
    DB_DEPTH_SIZE = 0x28000,
    DB_DEPTH_VIEW = 0x28004,
    DB_DEPTH_BASE = 0x2800C,
    DB_DEPTH_INFO = 0x28010,
    CB_COLOR_BASE = 0x28040,
    CB_COLOR_SIZE = 0x28060,
    CB_COLOR_VIEW = 0x28080,
    CB_COLOR_INFO = 0x280A0,
    ALU_CONST_SIZE_PS = 0x28140,
    ALU_CONST_SIZE_VS = 0x28180,
    PA_SC_WINDOW_SCISSOR = 0x28204,
    CB_TARGET_MASK = 0x28238,
    CB_SHADER_MASK = 0x2823C,
    PA_SC_VPORT_SCISSOR = 0x28250,
    VGT_INDX_OFFSET = 0x28408,
    PA_CL_VPORT = 0x2843C,
    SPI_VS_OUT_ID = 0x28614,
    SPI_PS_INPUT_CNTL = 0x28644,
    SPI_VS_OUT_CONFIG = 0x286C4,
    SPI_PS_IN_CONTROL_0 = 0x286CC,
    SPI_PS_IN_CONTROL_1 = 0x286D0,
    SPI_INPUT_Z = 0x286D8,
    DB_DEPTH_CONTROL = 0x28800,
    CB_COLOR_CONTROL = 0x28808,
    DB_SHADER_CONTROL = 0x2880C,
    PA_SU_SC_MODE_CNTL = 0x28814,
    PA_CL_VS_OUT_CNTL = 0x2881C,
    SQ_PGM_START_PS = 0x28840,
    SQ_PGM_RESOURCES_PS = 0x28850,
    SQ_PGM_EXPORTS_PS = 0x28854,
    SQ_PGM_START_VS = 0x28858,
    SQ_PGM_RESOURCES_VS = 0x28868,
    SQ_PGM_START_FS = 0x28894,
    ALU_CONST_CACHE_PS = 0x28940,
    ALU_CONST_CACHE_VS = 0x28980,
    PA_SU_POINT_SIZE = 0x28A00,
    DB_RENDER_CONTROL = 0x28D0C,
    RESOURCES = 0x38000,
    SAMPLERS = 0x3C000,
    REGISTERS_END = 0x40000,
};

enum { RESOURCE_WORDS = 7, SAMPLER_WORDS = 3, FIRST_VERTEX_RESOURCE = 160, MAX_CODE_SIZE = 1 << 24 };
enum { RESOURCE_TEXTURE = 2, RESOURCE_BUFFER = 3, ADDRESS_SHIFT = 8 };

static uint32_t registers[REGISTERS_END / 4];
static uint32_t instance_count;
static R700Texture textures[2][R700_RESOURCE_COUNT];
static R700State state;

static uint32_t *at(uint32_t address) {
    return &registers[address / 4];
}

static uint32_t bits(uint32_t word, unsigned high, unsigned low) {
    return r600_get(&word, R600_FIELD(0, high, low));
}

static uint8_t *address_in(const Card *card, uint32_t word) {
    return card->memory + ((size_t)word << ADDRESS_SHIFT);
}

static bool refuse(R700Error *error, const char *what) {
    snprintf(error->text, sizeof error->text, "the card does not simulate %s", what);
    return false;
}

/* Levels after the first are padded to powers of two, and follow one another from an address of their own. */
static void lay_out_levels(const Card *card, const uint32_t *words, R700Texture *texture) {
    bool is_tiled = bits(words[0], 6, 3) > 1;
    uint32_t texel_size = MAX(r700_format_size(texture->format), 1), first = bits(words[4], 31, 28);
    uint32_t row_alignment = is_tiled ? MAX(8, 32 / texel_size) : MAX(64, 256 / texel_size);
    uint8_t *next = address_in(card, words[3]);
    FOR_RANGE (level, first + texture->level_count) {
        uint32_t size[3];
        FOR_RANGE (axis, 3)
            for (size[axis] = level ? 1 : texture->size[axis]; size[axis] < texture->size[axis] >> level;)
                size[axis] *= 2;
        if (texture->shape != R700_3D)
            size[2] = texture->shape == R700_CUBE && card->model.chip == R600_CHIP_R700 ? 8 : texture->size[2];
        uint32_t row_pitch = texel_size * (level ? round_up(size[0], row_alignment) : 8 * (bits(words[0], 18, 8) + 1));
        R700Image image = {level ? next : address_in(card, words[2]), row_pitch,
                           row_pitch * round_up(size[1], is_tiled ? 8 : 1)};
        next += level ? image.slice_pitch * size[2] : 0;
        if (level >= first)
            texture->levels[level - first] = image;
    }
    FOR_RANGE (axis, texture->shape == R700_3D ? 3 : 2)
        texture->size[axis] = MAX(texture->size[axis] >> first, 1);
}

static R700Texture read_texture(const Card *card, const uint32_t *words) {
    R700Texture texture = {
        .shape = bits(words[0], 2, 0),
        .format = {bits(words[1], 31, 26), bits(words[4], 9, 8), bits(words[4], 1, 0) == 1},
        .selects = bits(words[4], 27, 16),
        .size = {bits(words[0], 31, 19) + 1, bits(words[1], 12, 0) + 1, bits(words[1], 25, 13) + 1},
        .level_count = MIN(bits(words[5], 3, 0) - bits(words[4], 31, 28) + 1, R700_MAX_LEVELS),
    };
    if (texture.shape == R700_CUBE)
        texture.size[2] = 6;
    lay_out_levels(card, words, &texture);
    return texture;
}

static R700Sampler read_sampler(const uint32_t *words, const uint32_t *border) {
    const float lod_unit = 1.0f / 64;
    return (R700Sampler){
        .wrap = {bits(words[0], 2, 0), bits(words[0], 5, 3), bits(words[0], 8, 6)},
        .magnify_linear = bits(words[0], 9, 9),
        .minify_linear = bits(words[0], 12, 12),
        .mip_filter = bits(words[0], 18, 17),
        .comparison = bits(words[0], 28, 26),
        .min_lod = (float)bits(words[1], 9, 0) * lod_unit,
        .max_lod = (float)bits(words[1], 19, 10) * lod_unit,
        .lod_bias = (float)((int32_t)words[1] >> 20) * lod_unit,
        .border.u = {border[0], border[1], border[2], border[3]},
    };
}

static void read_stage(const Card *card, bool is_vertex, R700Stage *stage) {
    stage->code = address_in(card, *at(is_vertex ? SQ_PGM_START_VS : SQ_PGM_START_PS));
    stage->code_size = MAX_CODE_SIZE;
    FOR_RANGE (i, R600_CONSTANT_BUFFER_COUNT)
        stage->constant_buffers[i] =
            (R700Buffer){address_in(card, at(is_vertex ? ALU_CONST_CACHE_VS : ALU_CONST_CACHE_PS)[i]),
                         at(is_vertex ? ALU_CONST_SIZE_VS : ALU_CONST_SIZE_PS)[i] << ADDRESS_SHIFT};
    FOR_RANGE (i, R700_RESOURCE_COUNT) {
        const uint32_t *words = at(RESOURCES) + RESOURCE_WORDS * (i + is_vertex * FIRST_VERTEX_RESOURCE);
        uint32_t type = bits(words[6], 31, 30);
        stage->buffers[i] =
            (R700Buffer){card->memory + words[0], type == RESOURCE_BUFFER ? words[1] + 1 : 0, bits(words[2], 18, 8)};
        stage->textures[i] = type == RESOURCE_TEXTURE ? &textures[is_vertex][i] : NULL;
        if (stage->textures[i])
            textures[is_vertex][i] = read_texture(card, words);
    }
    FOR_RANGE (i, R700_SAMPLER_COUNT)
        stage->samplers[i] = read_sampler(at(SAMPLERS) + SAMPLER_WORDS * (i + is_vertex * R700_SAMPLER_COUNT),
                                          at(is_vertex ? TD_VS_BORDER_COLOURS : TD_PS_BORDER_COLOURS) + 4 * i);
}

static void read_shader_registers(void) {
    state.vertex_registers = (swz_gx2_vertex_registers){
        .sq_pgm_resources_vs = *at(SQ_PGM_RESOURCES_VS),
        .spi_vs_out_config = *at(SPI_VS_OUT_CONFIG),
        .num_spi_vs_out_id = COUNT_OF(state.vertex_registers.spi_vs_out_id),
        .pa_cl_vs_out_cntl = *at(PA_CL_VS_OUT_CNTL),
    };
    state.pixel_registers = (swz_gx2_pixel_registers){
        .sq_pgm_resources_ps = *at(SQ_PGM_RESOURCES_PS),
        .sq_pgm_exports_ps = *at(SQ_PGM_EXPORTS_PS),
        .spi_ps_in_control_0 = *at(SPI_PS_IN_CONTROL_0),
        .spi_ps_in_control_1 = *at(SPI_PS_IN_CONTROL_1),
        .num_spi_ps_input_cntl = r600_get(at(SPI_PS_IN_CONTROL_0), R600_PS_IN_FIELD_COUNT),
        .cb_shader_mask = *at(CB_SHADER_MASK),
        .db_shader_control = *at(DB_SHADER_CONTROL),
        .spi_input_z = *at(SPI_INPUT_Z),
    };
    memcpy(state.vertex_registers.spi_vs_out_id, at(SPI_VS_OUT_ID), sizeof state.vertex_registers.spi_vs_out_id);
    memcpy(state.pixel_registers.spi_ps_input_cntls, at(SPI_PS_INPUT_CNTL),
           sizeof state.pixel_registers.spi_ps_input_cntls);
}

static R700Target read_target(const Card *card, R700Format format, uint32_t base, uint32_t size, uint32_t view) {
    uint32_t pixel_size = r700_format_size(format);
    R700Image image = {address_in(card, base), 8 * (bits(size, 9, 0) + 1) * pixel_size,
                       64 * (bits(size, 29, 10) + 1) * pixel_size};
    image.texels = pixel_size ? image.texels + bits(view, 10, 0) * image.slice_pitch : NULL;
    return (R700Target){image, format};
}

static R700Target read_colour_target(const Card *card, unsigned index) {
    static const uint32_t swaps[] = {R600_SELECTS(0, 1, 2, 3), R600_SELECTS(2, 1, 0, 3), R600_SELECTS(3, 2, 1, 0),
                                     R600_SELECTS(3, 0, 1, 2)};
    uint32_t info = at(CB_COLOR_INFO)[index], number = bits(info, 14, 12);
    R700Format format = {bits(info, 7, 2), number == 4 || number == 5 ? R600_NUMBER_INTEGER : R600_NUMBER_NORMALIZED,
                         number == 1 || number == 5};
    R700Target target =
        read_target(card, format, at(CB_COLOR_BASE)[index], at(CB_COLOR_SIZE)[index], at(CB_COLOR_VIEW)[index]);
    target.selects = swaps[bits(info, 17, 16)];
    return target;
}

static R700Target read_depth_target(const Card *card) {
    static const uint8_t layouts[8] = {0, 5, 17, 17, 0, 0, R700_FORMAT_32_FLOAT, 0};
    R700Format format = {layouts[bits(*at(DB_DEPTH_INFO), 2, 0)]};
    return read_target(card, format, *at(DB_DEPTH_BASE), *at(DB_DEPTH_SIZE), *at(DB_DEPTH_VIEW));
}

static R700Raster read_raster(const Card *card) {
    R700Raster raster = {
        .depth_comparison = bits(*at(DB_DEPTH_CONTROL), 6, 4),
        .writes_depth = bits(*at(DB_DEPTH_CONTROL), 2, 2),
        .clip_distances = UINT8_MAX,
        .point_size = (float)bits(*at(PA_SU_POINT_SIZE), 15, 0) / 8,
        .clockwise_is_front = !bits(*at(PA_SU_SC_MODE_CNTL), 2, 2),
        .last_vertex_provokes = bits(*at(PA_SU_SC_MODE_CNTL), 19, 19),
    };
    if (bits(*at(DB_DEPTH_CONTROL), 1, 1))
        raster.depth = read_depth_target(card);
    FOR_RANGE (i, R600_MAX_COLOUR_TARGETS)
        if (*at(CB_TARGET_MASK) >> 4 * i & 0xF)
            raster.colours[i] = read_colour_target(card, i);
    FOR_RANGE (axis, 3) {
        raster.viewport_scale[axis] = float_from_bits(at(PA_CL_VPORT)[2 * axis]);
        raster.viewport_offset[axis] = float_from_bits(at(PA_CL_VPORT)[2 * axis + 1]);
    }
    FOR_RANGE (axis, 2) {
        unsigned low = 16 * axis, high = low + 13;
        raster.scissor_start[axis] = (int32_t)bits(at(PA_SC_VPORT_SCISSOR)[0], high, low);
        raster.scissor_end[axis] =
            (int32_t)MIN(bits(at(PA_SC_VPORT_SCISSOR)[1], high, low), bits(at(PA_SC_WINDOW_SCISSOR)[1], high, low));
    }
    return raster;
}

/* The driver reads depth by having a draw copy it to a colour target. */
static void copy_depth(const Card *card) {
    R700Target depth = read_depth_target(card), colour = read_colour_target(card, 0);
    FOR_RANGE (y, depth.image.texels && colour.image.texels ? state.raster.scissor_end[1] : 0)
        memcpy(colour.image.texels + y * colour.image.row_pitch, depth.image.texels + y * depth.image.row_pitch,
               MIN(colour.image.row_pitch, depth.image.row_pitch));
}

static bool draw(const Card *card, uint32_t vertex_count, R700Error *error) {
    state.raster = read_raster(card);
    if (bits(*at(DB_RENDER_CONTROL), 2, 2)) {
        copy_depth(card);
        return true;
    }
    if (bits(*at(CB_COLOR_CONTROL), 15, 8))
        return refuse(error, "blending");
    state.model = card->model;
    state.fetch_code = address_in(card, *at(SQ_PGM_START_FS));
    state.fetch_code_size = MAX_CODE_SIZE;
    read_stage(card, true, &state.vertex);
    read_stage(card, false, &state.pixel);
    read_shader_registers();
    return r700_draw(&state, &(R700Draw){*at(VGT_PRIMITIVE_TYPE), *at(VGT_INDX_OFFSET), vertex_count, instance_count},
                     error);
}

static uint32_t *set_registers(uint32_t start, const uint32_t *body, uint32_t length) {
    return memcpy(at(start) + body[0], body + 1, (length - 1) * sizeof *body);
}

/* `buffers` are the addresses that the packet's own are relative to. */
static bool run_packet(const Card *card, unsigned op, const uint32_t *body, uint32_t length, const uint32_t buffers[2],
                       R700Error *error) {
    switch (op) {
    case PACKET_SET_CONFIG: set_registers(CONFIG_START, body, length); return true;
    case PACKET_SET_CONTEXT: *set_registers(CONTEXT_START, body, length) += buffers[0] >> ADDRESS_SHIFT; return true;
    case PACKET_SET_SAMPLER: set_registers(SAMPLERS, body, length); return true;
    case PACKET_SET_RESOURCE: {
        uint32_t *words = set_registers(RESOURCES, body, length);
        if (bits(words[6], 31, 30) == RESOURCE_BUFFER) {
            words[0] += buffers[0];
        } else {
            words[2] += buffers[0] >> ADDRESS_SHIFT;
            words[3] += buffers[1] >> ADDRESS_SHIFT;
        }
        return true;
    }
    case PACKET_COPY:
        memmove(card->memory + buffers[1] + body[2], card->memory + buffers[0] + body[0], bits(body[4], 20, 0));
        return true;
    case PACKET_NUM_INSTANCES: instance_count = body[0]; return true;
    case PACKET_DRAW_INDEX_AUTO: return draw(card, body[0], error);
    case PACKET_DRAW_INDEX:
    case PACKET_DRAW_INDEX_IMMEDIATE: return refuse(error, "index buffers");
    default: return true; /* the rest wait for things, and everything here is already done */
    }
}

bool radeon_run(const Card *card, const uint32_t *words, uint32_t count, const uint32_t *relocations,
                R700Error *error) {
    for (const uint32_t *end = words + count; words < end;) {
        uint32_t header = *words++;
        if (bits(header, 31, 30) != 3)
            continue; /* padding */
        const uint32_t *body = words;
        uint32_t length = bits(header, 29, 16) + 1, buffers[2] = {0};
        words += length;
        for (unsigned i = 0; i < 2 && words < end && bits(*words, 15, 8) == PACKET_NOP; i++, words += 2)
            buffers[i] = relocations[words[1]] << PAGE_BITS;
        if (!run_packet(card, bits(header, 15, 8), body, length, buffers, error))
            return false;
    }
    return true;
}
