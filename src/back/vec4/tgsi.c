/* TGSI text, as virglrenderer reads it; and the listing, which is the same code with more said about it. */
#include "back/vec4/printer.h"

static const char semantic_names[][15] = {
#define X(id) #id,
    SEMANTICS(X)
#undef X
};

static const char file_names[][6] = {
    [FILE_TEMPORARY] = "TEMP",  [FILE_INPUT] = "IN",      [FILE_OUTPUT] = "OUT",  [FILE_SYSTEM_VALUE] = "SV",
    [FILE_PARAMETER] = "CONST", [FILE_IMMEDIATE] = "IMM", [FILE_ADDRESS] = "ADDR"};

typedef struct Printer {
    Text *text;
    const Vec4Program *program;
    swz_stage stage;
    uint32_t *targets; /* by instruction: where it may go next, for those that branch */
} Printer;

/* ---- Declarations ---- */

static void print_property(Text *text, const char *name, const char *value) {
    text_string(text, "PROPERTY ");
    text_string(text, name);
    text_char(text, ' ');
    text_string(text, value);
    text_char(text, '\n');
}

static void print_count_property(Text *text, const char *name, uint32_t count) {
    if (count)
        text_printf(text, "PROPERTY %s %u\n", name, count);
}

static bool has_port(const Vec4Program *program, File file, Semantic semantic) {
    FOR_EACH (const Port, port, &program->ports) {
        if (port->file == file && port->semantic == semantic)
            return true;
    }
    return false;
}

static void print_properties(const Printer *printer) {
    static const char primitives[][20] = {
        "POINTS", "LINES", "LINES_ADJACENCY", "TRIANGLES", "TRIANGLES_ADJACENCY", "LINE_STRIP", "TRIANGLE_STRIP"};
    Text *text = printer->text;
    const Vec4Program *program = printer->program;
    const Modes *modes = &program->module->modes;
    if (printer->stage == SWZ_STAGE_GEOMETRY) {
        print_property(text, "GS_INPUT_PRIMITIVE", primitives[mode_or(modes, MODE_INPUT_PRIMITIVE, 0)]);
        print_property(text, "GS_OUTPUT_PRIMITIVE", primitives[mode_or(modes, MODE_OUTPUT_PRIMITIVE, 0)]);
        text_printf(text, "PROPERTY GS_MAX_OUTPUT_VERTICES %d\n", mode_or(modes, MODE_MAX_VERTICES, 0));
        print_count_property(text, "GS_INVOCATIONS", mode_or(modes, MODE_INVOCATIONS, 1));
    }
    if (printer->stage == SWZ_STAGE_FRAGMENT) {
        if (has_port(program, FILE_INPUT, SEMANTIC_POSITION)) {
            bool upper_left = mode_or(modes, MODE_ORIGIN_UPPER_LEFT, program->module->dialect.vulkan);
            print_property(text, "FS_COORD_ORIGIN", upper_left ? "UPPER_LEFT" : "LOWER_LEFT");
            print_property(text, "FS_COORD_PIXEL_CENTER",
                           mode_or(modes, MODE_PIXEL_CENTER_INTEGER, 0) ? "INTEGER" : "HALF_INTEGER");
        }
        if (program->broadcasts_color)
            print_property(text, "FS_COLOR0_WRITES_ALL_CBUFS", "1");
        /* TGSI counts the same layouts from 1. */
        print_count_property(text, "FS_DEPTH_LAYOUT", mode_or(modes, MODE_DEPTH_LAYOUT, -1) + 1);
        print_count_property(text, "FS_EARLY_DEPTH_STENCIL", has_mode(modes, MODE_EARLY_FRAGMENT_TESTS));
    }
    bool outwards = program->clip_distances[1] || program->cull_distances[1];
    print_count_property(text, "NUM_CLIPDIST_ENABLED", program->clip_distances[outwards]);
    print_count_property(text, "NUM_CULLDIST_ENABLED", program->cull_distances[outwards]);
}

static const char *interpolation_of(const Port *port) {
    switch (port->semantic) {
    case SEMANTIC_FACE:
    case SEMANTIC_PRIM_ID:
    case SEMANTIC_LAYER:
    case SEMANTIC_VIEWPORT_INDEX: return "CONSTANT";
    case SEMANTIC_POSITION:
    case SEMANTIC_PCOORD: return "LINEAR";
    default: break;
    }
    if (port->flags & (QUALIFIER_FLAT | QUALIFIER_NOPERSPECTIVE))
        return port->flags & QUALIFIER_FLAT ? "CONSTANT" : "LINEAR";
    /* A colour follows glShadeModel unless the shader says otherwise. */
    return port->semantic == SEMANTIC_COLOR && !(port->flags & QUALIFIER_SMOOTH) ? "COLOR" : "PERSPECTIVE";
}

static bool is_per_vertex(const Printer *printer, File file, uint32_t index) {
    if (printer->stage != SWZ_STAGE_GEOMETRY || file != FILE_INPUT)
        return false;
    FOR_EACH (const Port, port, &printer->program->ports) {
        if (port->file == file && port->index == index)
            return port->semantic != SEMANTIC_PRIM_ID;
    }
    return false;
}

static void print_port(const Printer *printer, const Port *port) {
    Text *text = printer->text;
    text_string(text, "DCL ");
    text_string(text, file_names[port->file]);
    text_string(text, is_per_vertex(printer, port->file, port->index) ? "[]" : "");
    print_subscript(text, port->index);
    if (port->file != FILE_INPUT || printer->stage != SWZ_STAGE_VERTEX) {
        text_string(text, ", ");
        text_string(text, semantic_names[port->semantic]);
        if (port->semantic_index || port->semantic == SEMANTIC_GENERIC || port->semantic == SEMANTIC_TEXCOORD)
            print_subscript(text, port->semantic_index);
    }
    if (port->file == FILE_INPUT && printer->stage == SWZ_STAGE_FRAGMENT) {
        text_string(text, ", ");
        text_string(text, interpolation_of(port));
        text_string(text, port->flags & QUALIFIER_SAMPLE     ? ", SAMPLE"
                          : port->flags & QUALIFIER_CENTROID ? ", CENTROID"
                                                             : "");
    }
    text_string(text, port->file == FILE_OUTPUT && port->flags & QUALIFIER_INVARIANT ? ", INVARIANT\n" : "\n");
}

/* By file, then by register. */
static void print_ports(const Printer *printer) {
    for (uint32_t after = 0;;) {
        const Port *next = NULL;
        uint32_t least = UINT32_MAX;
        FOR_EACH (const Port, port, &printer->program->ports) {
            uint32_t key = (uint32_t)port->file << 16 | port->index;
            if (key > after && key < least)
                next = port, least = key;
        }
        if (!next)
            return;
        print_port(printer, next);
        after = least;
    }
}

static void declare_range(Text *text, const char *file, uint32_t first, uint32_t end, const char *more) {
    if (first >= end)
        return;
    text_string(text, "DCL ");
    text_string(text, file);
    text_char(text, '[');
    text_unsigned(text, first);
    if (end - 1 > first) {
        text_string(text, "..");
        text_unsigned(text, end - 1);
    }
    text_char(text, ']');
    text_string(text, more);
    text_char(text, '\n');
}

static void print_resources(const Printer *printer) {
    Text *text = printer->text;
    const Vec4Program *program = printer->program;
    FOR_RANGE (index, program->samplers.count)
        declare_range(text, "SAMP", index, index + 1, "");
    FOR_RANGE (index, program->samplers.count) {
        const Type *sampler = program->samplers.items[index];
        text_string(text, "DCL SVIEW");
        print_subscript(text, index);
        text_string(text, ", ");
        print_texture_target(text, sampler);
        text_string(text, sampler->scalar == SCALAR_INT    ? ", SINT\n"
                          : sampler->scalar == SCALAR_UINT ? ", UINT\n"
                                                           : ", FLOAT\n");
    }
    declare_range(text, "CONST", 0, program->parameters.register_count, "");
    FOR_EACH (const swz_parameter, entry, &program->parameters.entries) {
        if (same_string(entry->file, "block"))
            text_printf(text, "DCL CONST[%d][0..%d]\n", entry->index + 1, entry->count / 4 - 1);
    }
    declare_range(text, "TEMP", 0, program->arrays_first, "");
    declare_range(text, "TEMP", program->arrays_first, program->arrays_end, ", ARRAY(1)");
    declare_range(text, "TEMP", program->arrays_end, program->temporary_count, "");
    declare_range(text, "ADDR", 0, program->address_count, "");
}

/* virglrenderer writes a FLT32 out again with eight digits, and loses the sign of a zero. */
static bool print_exact_float(Text *text, uint32_t bits) {
    if (!looks_like_float(bits))
        return false;
    uint32_t start = text->count, digits = 0, zeros = 0;
    text_real(text, float_from_bits(bits), 32);
    for (uint32_t at = start; at < text->count && text->items[at] != 'e'; at++) {
        if (text->items[at] == '0')
            zeros += digits > 0;
        else if (text->items[at] > '0' && text->items[at] <= '9')
            digits += zeros + 1, zeros = 0;
    }
    return digits <= 8;
}

static void print_immediate(Text *text, uint32_t index, const uint32_t *bits) {
    text_string(text, "IMM");
    print_subscript(text, index);
    uint32_t start = text->count;
    bool as_floats = true;
    FOR_RANGE (channel, 4) {
        text_string(text, channel ? ", " : " FLT32 {");
        as_floats = as_floats && print_exact_float(text, bits[channel]);
    }
    if (!as_floats) {
        text->count = start;
        FOR_RANGE (channel, 4) {
            text_string(text, channel ? ", " : " UINT32 {");
            text_unsigned(text, bits[channel]);
        }
    }
    text_string(text, "}\n");
}

/* ---- Instructions ---- */

static void print_index(Text *text, uint32_t index, bool relative, const char *address) {
    if (!relative) {
        print_subscript(text, index);
        return;
    }
    text_string(text, address);
    if (index) {
        text_char(text, '+');
        text_unsigned(text, index);
    }
    text_char(text, ']');
}

static void print_register(const Printer *printer, Lane lane) {
    Text *text = printer->text;
    text_string(text, file_names[lane.file]);
    if (lane.dimension || is_per_vertex(printer, lane.file, lane.index))
        print_index(text, lane.dimension, lane.modifiers & MODIFIER_RELATIVE_DIMENSION, "[ADDR[1].x");
    print_index(text, lane.index, lane.modifiers & MODIFIER_RELATIVE, "[ADDR[0].x");
    if (lane.file == FILE_TEMPORARY && lane.modifiers & MODIFIER_RELATIVE)
        text_string(text, "(1)");
}

static void print_source(const Printer *printer, const Operand *source) {
    Lane lane = first_lane(source);
    if (lane.modifiers & MODIFIER_NEGATE)
        text_char(printer->text, '-');
    if (lane.modifiers & MODIFIER_ABSOLUTE)
        text_char(printer->text, '|');
    print_register(printer, lane);
    print_swizzle(printer->text, source);
    if (lane.modifiers & MODIFIER_ABSOLUTE)
        text_char(printer->text, '|');
}

static void print_sampling(const Printer *printer, const Instruction *instruction) {
    Text *text = printer->text;
    text_string(text, ", SAMP");
    print_subscript(text, instruction->sampler);
    text_string(text, ", ");
    print_texture_target(text, printer->program->samplers.items[instruction->sampler]);
    if (instruction->has_offset) {
        text_string(text, ", IMM");
        print_subscript(text, instruction->offset_register);
        text_char(text, '.');
        FOR_RANGE (index, 3)
            text_char(text, channel_name(instruction->offset[index]));
    } else if (instruction->opcode == VEC4_TG4_OFFSET) {
        const Lane *offset = instruction->sources[2].lanes;
        text_string(text, ", ");
        print_register(printer, offset[0]);
        text_char(text, '.');
        FOR_RANGE (index, 3)
            text_char(text, channel_name(offset[index > 0].channel));
    }
}

static void print_instruction(const Printer *printer, uint32_t index) {
    Text *text = printer->text;
    const Instruction *instruction = &printer->program->code.items[index];
    const OpcodeInfo *info = info_of(instruction);
    bool has_offset_source = instruction->opcode == VEC4_TG4_OFFSET;
    text_string(text, has_offset_source ? vec4_opcodes[VEC4_TG4].name : info->name);
    text_string(text, instruction->saturate ? "_SAT" : "");
    text_string(text, instruction->precise && info->shape < SHAPE_FIXED ? "_PRECISE" : "");
    const char *separator = " ";
    if (info->shape < SHAPE_EFFECT) {
        text_char(text, ' ');
        print_register(printer, first_lane(&instruction->result));
        print_write_mask(text, &instruction->result);
        separator = ", ";
    }
    FOR_RANGE (source, info->sources - has_offset_source) {
        text_string(text, separator);
        print_source(printer, &instruction->sources[source]);
    }
    if (info->traits & OPCODE_SAMPLES)
        print_sampling(printer, instruction);
    if (instruction->opcode >= VEC4_UIF && instruction->opcode <= VEC4_ENDLOOP && instruction->opcode != VEC4_ENDIF) {
        text_string(text, " :");
        text_unsigned(text, printer->targets[index]);
    }
}

/* UIF leads to its ELSE or ENDIF, ELSE to its ENDIF, a loop's ends to each other, and BRK to its BGNLOOP. */
static uint32_t *find_targets(const Vec4Program *program) {
    uint32_t *targets = NEW_UNINITIALIZED(program->arena, uint32_t, program->code.count);
    WordArray open = {0}, loops = {0};
    FOR_RANGE (index, program->code.count) {
        Opcode opcode = program->code.items[index].opcode;
        if (opcode == VEC4_ELSE || opcode == VEC4_ENDIF || opcode == VEC4_ENDLOOP)
            targets[array_pop(&open)] = index;
        if (opcode == VEC4_UIF || opcode == VEC4_ELSE || opcode == VEC4_BGNLOOP)
            array_push(program->arena, &open, index);
        if (opcode == VEC4_BGNLOOP)
            array_push(program->arena, &loops, index);
        if (opcode == VEC4_BRK || opcode == VEC4_ENDLOOP)
            targets[index] = *array_last(&loops);
        loops.count -= opcode == VEC4_ENDLOOP;
    }
    return targets;
}

static void print_spaces(Text *text, uint32_t count) {
    while (count--)
        text_char(text, ' ');
}

static void print_origin(const Printer *printer, uint32_t index, uint32_t line_start) {
    enum { COMMENT_COLUMN = 72 };
    Text *text = printer->text;
    const Instruction *instruction = &printer->program->code.items[index];
    if (instruction->opcode == VEC4_BRK)
        text_printf(text, " :%u", printer->targets[printer->targets[index]]);
    if (!instruction->position)
        return;
    Location location = source_locate(&printer->program->module->job->locator, instruction->position);
    print_spaces(text, COMMENT_COLUMN - MIN(text->count - line_start, COMMENT_COLUMN - 1u));
    text_printf(text, "; %s:%u", location.name, location.line);
}

static void print_code(const Printer *printer, bool with_origins) {
    enum { DEEPEST_INDENT = 16 };
    Text *text = printer->text;
    uint32_t depth = 0;
    FOR_RANGE (index, printer->program->code.count) {
        Opcode opcode = printer->program->code.items[index].opcode;
        uint32_t line_start = text->count;
        depth -= opcode == VEC4_ELSE || opcode == VEC4_ENDIF || opcode == VEC4_ENDLOOP;
        print_spaces(text, (index < 10) + (index < 100));
        text_unsigned(text, index);
        text_char(text, ':');
        print_spaces(text, 1 + 2 * MIN(depth, (uint32_t)DEEPEST_INDENT));
        print_instruction(printer, index);
        if (with_origins)
            print_origin(printer, index, line_start);
        text_char(text, '\n');
        depth += opcode == VEC4_UIF || opcode == VEC4_ELSE || opcode == VEC4_BGNLOOP;
    }
}

static void print_program(Text *text, const Vec4Program *program, bool is_listing) {
    Printer printer = {text, program, program->module->stage, find_targets(program)};
    text_string(text, printer.stage == SWZ_STAGE_VERTEX     ? "VERT\n"
                      : printer.stage == SWZ_STAGE_GEOMETRY ? "GEOM\n"
                                                            : "FRAG\n");
    print_properties(&printer);
    print_ports(&printer);
    print_resources(&printer);
    FOR_RANGE (index, program->parameters.immediates.count)
        print_immediate(text, index, &program->parameters.immediate_bits.items[4 * index]);
    if (is_listing)
        print_parameter_names(text, &program->parameters, "; CONST", "; SAMP");
    print_code(&printer, is_listing);
}

void print_tgsi(Text *text, const Vec4Program *program) {
    print_program(text, program, false);
}

void print_vec4_listing(Text *text, const Vec4Program *program) {
    print_program(text, program, true);
}
