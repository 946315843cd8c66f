/* A simulator of the R600 and R700 graphics pipeline. It runs encoded shaders, four threads at a time, under the
 * register values that describe them, and refuses code that breaks a rule of the hardware. */
#ifndef R700_H
#define R700_H

#include "back/r600/decode.h"
#include "swizzle.h"

/* What differs between the chips of a family. */
typedef struct R700Model {
    R600Chip chip;
    uint32_t loop_stack_elements; /* 4 where a wavefront has 64 threads, else 8 */
    bool slow_relative_writes;    /* the next group cannot read a register that was written by index */
} R700Model;

/* Code that runs on this model runs on every chip of the family. */
static inline R700Model r700_strictest_model(R600Chip chip) {
    return (R700Model){chip, 8, true};
}

typedef union R700Vector {
    float f[4];
    uint32_t u[4];
    int32_t i[4];
} R700Vector;

typedef struct R700Error {
    char text[200];
} R700Error;

/* ---- Memory ---- */

typedef struct R700Format {
    uint8_t layout; /* the hardware's DATA_FORMAT */
    uint8_t number; /* R600_NUMBER_*; float layouts ignore it */
    bool is_signed;
} R700Format;

enum { R700_FORMAT_32_FLOAT = 14, R700_FORMAT_8_8_8_8 = 26 };

/* Bytes an element, or 0 for a format that is not simulated. */
unsigned r700_format_size(R700Format format);
/* Channels that the format lacks are read as (0, 0, 0, 1). */
R700Vector r700_read_element(R700Format format, const uint8_t *bytes);
void r700_write_element(R700Format format, uint8_t *bytes, R700Vector value);

/* One mipmap level or render target, with no tiling. */
typedef struct R700Image {
    uint8_t *texels;
    uint32_t row_pitch, slice_pitch; /* bytes */
} R700Image;

/* In the hardware's order, as are the three enumerations below. */
typedef enum R700Shape { R700_1D, R700_2D, R700_3D, R700_CUBE, R700_1D_ARRAY, R700_2D_ARRAY } R700Shape;
typedef enum R700Wrap { R700_REPEAT, R700_MIRROR, R700_CLAMP_TO_EDGE, R700_CLAMP_TO_BORDER = 6 } R700Wrap;
typedef enum R700MipFilter { R700_MIP_NONE, R700_MIP_NEAREST, R700_MIP_LINEAR } R700MipFilter;
enum { R700_PASS_LESS = 1, R700_PASS_EQUAL = 2, R700_PASS_GREATER = 4 }; /* a comparison is a set of these */

enum { R700_MAX_LEVELS = 15 };

typedef struct R700Texture {
    R700Shape shape;
    R700Format format;
    uint32_t selects; /* R600_SELECTS */
    uint32_t size[3]; /* the third counts layers or faces, unless the shape is R700_3D */
    uint32_t level_count;
    R700Image levels[R700_MAX_LEVELS];
} R700Texture;

typedef struct R700Sampler {
    R700Wrap wrap[3];
    bool magnify_linear, minify_linear;
    R700MipFilter mip_filter;
    uint32_t comparison;
    float min_lod, max_lod, lod_bias;
    R700Vector border;
} R700Sampler;

/* Reads past the end give zero. */
typedef struct R700Buffer {
    const uint8_t *bytes;
    uint32_t size, stride;
} R700Buffer;

/* ---- Drawing ---- */

enum { R700_RESOURCE_COUNT = 256, R700_SAMPLER_COUNT = 18, R700_FIRST_VERTEX_BUFFER = 160 };

typedef struct R700Stage {
    const uint8_t *code;
    size_t code_size;
    R700Buffer constant_file;
    R700Buffer constant_buffers[R600_CONSTANT_BUFFER_COUNT];
    R700Buffer buffers[R700_RESOURCE_COUNT];
    const R700Texture *textures[R700_RESOURCE_COUNT];
    R700Sampler samplers[R700_SAMPLER_COUNT];
} R700Stage;

typedef struct R700Target {
    R700Image image; /* no texels: not drawn to */
    R700Format format;
    uint32_t selects; /* which channel of the colour each channel in memory holds */
} R700Target;

/* The state that is not the shaders'. Row 0 of a target is at window y = 0. */
typedef struct R700Raster {
    R700Target colours[R600_MAX_COLOUR_TARGETS], depth;
    uint32_t depth_comparison;
    bool writes_depth;
    float viewport_scale[3], viewport_offset[3];
    int32_t scissor_start[2], scissor_end[2]; /* must lie inside the targets */
    uint32_t clip_distances;                  /* a bit for each that is enabled */
    float point_size;
    bool clockwise_is_front; /* with y pointing up */
    bool last_vertex_provokes;
} R700Raster;

typedef struct R700State {
    R700Model model;
    bool uses_constant_file; /* else constant buffers */
    R700Stage vertex, pixel;
    const uint8_t *fetch_code; /* what CALL_FS runs, with the vertex stage's resources */
    size_t fetch_code_size;
    swz_gx2_vertex_registers vertex_registers;
    swz_gx2_pixel_registers pixel_registers;
    R700Raster raster;
} R700State;

typedef struct R700Attribute {
    uint32_t location;
    R700Format format;
    R700Buffer buffer;
} R700Attribute;

enum { R700_FETCH_SHADER_SIZE = 560 };

/* Binds up to 32 attributes, and makes in `code` the fetch shader that reads them. */
void r700_set_attributes(R700State *state, const R700Attribute *attributes, uint32_t count,
                         uint8_t code[R700_FETCH_SHADER_SIZE]);

/* The hardware's numbers. A rectangle is given by three corners, in window coordinates. */
typedef enum R700Primitive {
    R700_POINTS = 1,
    R700_TRIANGLES = 4,
    R700_TRIANGLE_FAN = 5,
    R700_TRIANGLE_STRIP = 6,
    R700_RECTANGLES = 17,
    R700_QUADS = 19,
} R700Primitive;

typedef struct R700Draw {
    R700Primitive primitive;
    uint32_t first_vertex, vertex_count, instance_count;
} R700Draw;

/* Checks both shaders and draws. Returns false, and says why, if they break a rule or do not finish. */
bool r700_draw(const R700State *state, const R700Draw *draw, R700Error *error);

#endif
