/* Fills uniform registers and blocks from a shader's tables, as a program on the console would. */
#include "swizzle/render.h"

enum { MAX_BLOCK_BYTES = 1 << 16, VECTOR_WORDS = 4, MAX_TEXTURE_MATRICES = 8 };

/* GX2ShaderVarType */
enum { TYPE_FLOAT = 4, TYPE_VEC2 = 9, TYPE_BVEC2 = 12, TYPE_MAT2 = 21, TYPE_MAT4 = 29 };

typedef struct Shape {
    unsigned columns, rows;
    bool is_float;
} Shape;

static Shape shape_of(uint32_t type) {
    if (type >= TYPE_MAT2 && type <= TYPE_MAT4)
        return (Shape){2 + (type - TYPE_MAT2) / 3, 2 + (type - TYPE_MAT2) % 3, true};
    if (type >= TYPE_VEC2 && type < TYPE_MAT2)
        return (Shape){1, 2 + (type - TYPE_VEC2) % 3, type < TYPE_BVEC2};
    return (Shape){1, 1, type == TYPE_FLOAT};
}

static const R700Buffer *buffer_of(const R700Stage *stage, const swz_gx2_program *program, int32_t block) {
    if (block < 0 || (uint32_t)block >= program->block_count)
        return &stage->constant_file;
    return &stage->constant_buffers[program->blocks[block].binding % R600_CONSTANT_BUFFER_COUNT];
}

static void set_word(const R700Buffer *buffer, uint64_t offset, R700Vector value) {
    if (offset < buffer->size / sizeof(uint32_t))
        r700_write_element((R700Format){R700_FORMAT_32_FLOAT}, (uint8_t *)buffer->bytes + offset * sizeof(uint32_t),
                           value);
}

static R700Buffer new_buffer(uint32_t size) {
    return (R700Buffer){keep(size + 1, 1), size, sizeof(R700Vector)};
}

/* OpenGL's own matrices start as the identity. The count is bounded because a .gsh file may give any. */
static void set_identities(const R700Buffer *buffer, const swz_gx2_uniform *uniform) {
    unsigned columns = shape_of(uniform->type).columns;
    if (columns == 1 || !after_prefix(uniform->name, "gl_"))
        return;
    FOR_RANGE (column, MIN(uniform->count, MAX_TEXTURE_MATRICES) * columns)
        set_word(buffer, (uint64_t)uniform->offset + VECTOR_WORDS * column + column % columns, (R700Vector){.f = {1}});
}

static void make_buffers(R700Stage *stage, const swz_gx2_program *program) {
    stage->constant_file = new_buffer(R600_CONSTANT_FILE_SIZE * sizeof(R700Vector));
    FOR_RANGE (i, program->block_count) {
        uint32_t binding = program->blocks[i].binding % R600_CONSTANT_BUFFER_COUNT;
        stage->constant_buffers[binding] = stage->buffers[R600_GX2_BLOCK_RESOURCE + binding] =
            new_buffer(MIN(program->blocks[i].size, MAX_BLOCK_BYTES));
    }
    const R700Buffer *loose = buffer_of(stage, program, program->mode == SWZ_GX2_UNIFORM_BLOCKS ? 0 : -1);
    FOR_RANGE (i, VECTOR_WORDS * program->initial_value_count) {
        const swz_gx2_initial_value *initial = &program->initial_values[i / VECTOR_WORDS];
        set_word(loose, (uint64_t)initial->offset + i % VECTOR_WORDS,
                 (R700Vector){.u = {initial->value[i % VECTOR_WORDS]}});
    }
    FOR_RANGE (i, program->uniform_count)
        set_identities(loose, &program->uniforms[i]);
}

/* NULL if there is no reflection, or the uniform is not active. */
static const swz_uniform *find_reflected(const Scene *scene, const char *name) {
    FOR_RANGE (i, scene->reflection ? scene->reflection->uniforms.count : 0) {
        const char *rest = after_prefix(scene->reflection->uniforms.items[i].name, name);
        if (rest && (!*rest || equal(rest, "[0]")))
            return &scene->reflection->uniforms.items[i];
    }
    return NULL;
}

static R700Vector parse_value(const Scene *scene, const char *name, const char *text, bool is_float) {
    R700Vector value = {0};
    int64_t integer = equal(text, "true");
    char *end;
    if (is_float)
        value.f[0] = strtof(text, &end);
    if (is_float ? end == text || *end
                 : !integer && !equal(text, "false") && !parse_integer(text, INT32_MIN, UINT32_MAX, &integer))
        fail_call(scene->command, "'%s' takes %s, not '%s'", name, is_float ? "floats" : "integers", text);
    return is_float ? value : (R700Vector){.u = {(uint32_t)integer}};
}

/* In words. */
typedef struct Strides {
    uint64_t element, column, row;
} Strides;

/* A shader's tables imply std140, by columns. Only the reflection tells of any other layout. */
static Strides strides_of(const Scene *scene, const swz_gx2_uniform *uniform) {
    Strides strides = {(uint64_t)VECTOR_WORDS * shape_of(uniform->type).columns, VECTOR_WORDS, 1};
    const swz_uniform *reflected = find_reflected(scene, uniform->name);
    if (reflected && reflected->array_stride > 0)
        strides.element = reflected->array_stride / sizeof(uint32_t);
    if (reflected && reflected->matrix_stride > 0) {
        uint64_t vector = reflected->matrix_stride / sizeof(uint32_t);
        strides.column = reflected->row_major ? 1 : vector;
        strides.row = reflected->row_major ? vector : 1;
    }
    return strides;
}

/* The values run through the elements of an array, and down each column of a matrix. */
static void set_uniform(const Scene *scene, const R700Buffer *buffer, const swz_gx2_uniform *uniform,
                        const char *values) {
    Shape shape = shape_of(uniform->type);
    Strides strides = strides_of(scene, uniform);
    uint64_t size = (uint64_t)shape.columns * shape.rows, count = 0;
    for (const char *next = values; next; count++) {
        size_t length = strcspn(next, ",");
        uint64_t element = count / size, column = count % size / shape.rows, row = count % shape.rows;
        set_word(buffer, uniform->offset + element * strides.element + column * strides.column + row * strides.row,
                 parse_value(scene, uniform->name, keep_string(next, length), shape.is_float));
        next = next[length] ? next + length + 1 : NULL;
    }
    if (count % size || count / size > uniform->count)
        fail_call(scene->command, "'%s' takes %u number%s%s, not %u", uniform->name, (unsigned)size,
                  size > 1 ? "s" : "",
                  uniform->count > 1 ? keep_printf(" for each of up to %u elements", (unsigned)uniform->count) : "",
                  (unsigned)count);
}

static bool set_in_stage(const Scene *scene, const R700Stage *stage, const swz_gx2_program *program,
                         swz_macro setting) {
    FOR_RANGE (i, program->uniform_count) {
        if (equal(program->uniforms[i].name, setting.name)) {
            set_uniform(scene, buffer_of(stage, program, program->uniforms[i].block), &program->uniforms[i],
                        setting.value);
            return true;
        }
    }
    return false;
}

void bind_uniforms(Scene *scene) {
    make_buffers(&scene->state.vertex, &scene->vertex->program);
    make_buffers(&scene->state.pixel, &scene->pixel->program);
    FOR_RANGE (i, scene->command->uniform_count) {
        swz_macro setting = scene->command->uniforms[i];
        bool in_vertex = set_in_stage(scene, &scene->state.vertex, &scene->vertex->program, setting);
        bool in_pixel = set_in_stage(scene, &scene->state.pixel, &scene->pixel->program, setting);
        if (!in_vertex && !in_pixel && !find_reflected(scene, setting.name))
            fail_call(scene->command, "the program uses no uniform named '%s'", setting.name);
    }
}
