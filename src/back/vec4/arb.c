/* ARB_vertex_program and ARB_fragment_program text. Parameter register n is program.local[n], unless it is state. */
#include <float.h>
#include <math.h>

#include "back/vec4/printer.h"

typedef struct Printer {
    Text *text;
    const Vec4Program *program;
    bool is_fragment;
    const swz_parameter **parameters; /* by register: one of those in it */
    const ParameterRange **ranges;    /* by register, or NULL */
} Printer;

/* The grammar has no word for infinity or NaN. */
static void print_vector(Text *text, const uint32_t *bits, unsigned count) {
    FOR_RANGE (index, 4) {
        float number = index < count ? float_from_bits(bits[index]) : 0;
        text_string(text, index ? ", " : "{");
        text_real(text, isnan(number) ? 0 : isinf(number) ? copysignf(FLT_MAX, number) : number, 32);
    }
    text_char(text, '}');
}

static void print_numbered(Text *text, const char *prefix, uint32_t number) {
    text_string(text, prefix);
    text_unsigned(text, number);
}

static void print_options(const Printer *printer) {
    Text *text = printer->text;
    const Vec4Program *program = printer->program;
    bool shadows = false, draws_buffers = false, reads_position = false;
    FOR_RANGE (index, program->samplers.count)
        shadows |= program->samplers.items[index]->image.shadow;
    FOR_EACH (const Port, port, &program->ports) {
        draws_buffers |= port->file == FILE_OUTPUT && port->semantic == SEMANTIC_COLOR && !program->broadcasts_color;
        reads_position |= port->file == FILE_INPUT && port->semantic == SEMANTIC_POSITION;
    }
    const Modes *modes = &program->module->modes;
    text_string(text, shadows ? "OPTION ARB_fragment_program_shadow;\n" : "");
    text_string(text, draws_buffers ? "OPTION ARB_draw_buffers;\n" : "");
    if (reads_position && mode_or(modes, MODE_ORIGIN_UPPER_LEFT, program->module->dialect.vulkan))
        text_string(text, "OPTION ARB_fragment_coord_origin_upper_left;\n");
    if (reads_position && mode_or(modes, MODE_PIXEL_CENTER_INTEGER, 0))
        text_string(text, "OPTION ARB_fragment_coord_pixel_center_integer;\n");
}

static void print_parameter_source(Text *text, const swz_parameter *entry, bool in_array) {
    if (entry->binding) {
        text_string(text, entry->binding);
    } else if (in_array && same_string(entry->file, "constant")) {
        print_vector(text, entry->initializer.data, entry->initializer.count);
    } else {
        text_string(text, "program.local");
        print_subscript(text, entry->index);
    }
}

static void print_declarations(const Printer *printer) {
    Text *text = printer->text;
    const Vec4Program *program = printer->program;
    const ParameterTable *table = &program->parameters;
    for (uint32_t index = 0; index < table->register_count;) {
        const ParameterRange *range = printer->ranges[index];
        print_numbered(text, "PARAM c", index);
        if (range)
            print_subscript(text, range->count);
        text_string(text, range ? " = {" : " = ");
        FOR_RANGE (element, range ? range->count : 1) {
            text_string(text, element ? ", " : "");
            print_parameter_source(text, printer->parameters[index++], range);
        }
        text_string(text, range ? "};\n" : ";\n");
    }
    FOR_RANGE (index, table->immediates.count) {
        print_numbered(text, "PARAM k", index);
        text_string(text, " = ");
        print_vector(text, &table->immediate_bits.items[4 * index], 4);
        text_string(text, ";\n");
    }
    FOR_RANGE (index, program->temporary_count)
        print_numbered(text, index ? ", r" : "TEMP r", index);
    text_string(text, program->temporary_count ? ";\n" : "");
    text_string(text, program->address_count ? "ADDRESS a0;\n" : "");
}

static void print_port(const Printer *printer, Lane lane) {
    Text *text = printer->text;
    const Port *port = printer->program->ports.items;
    while (port->file != lane.file || port->index != lane.index)
        port++;
    bool is_output = lane.file == FILE_OUTPUT;
    text_string(text, is_output ? "result." : printer->is_fragment ? "fragment." : "vertex.");
    switch (port->semantic) {
    case SEMANTIC_POSITION: text_string(text, is_output && printer->is_fragment ? "depth" : "position"); break;
    case SEMANTIC_NORMAL: text_string(text, "normal"); break;
    case SEMANTIC_FOG: text_string(text, "fogcoord"); break;
    case SEMANTIC_PSIZE: text_string(text, "pointsize"); break;
    case SEMANTIC_COLOR:
    case SEMANTIC_BCOLOR:
        text_string(text, port->semantic == SEMANTIC_COLOR ? "color" : "color.back");
        if (!is_output || !printer->is_fragment)
            text_string(text, port->semantic_index ? ".secondary" : "");
        else if (!printer->program->broadcasts_color)
            print_subscript(text, port->semantic_index);
        break;
    default:
        text_string(text, port->semantic == SEMANTIC_TEXCOORD ? "texcoord" : "attrib");
        print_subscript(text, port->semantic_index);
    }
}

static void print_register(const Printer *printer, Lane lane) {
    Text *text = printer->text;
    const ParameterRange *range = lane.file == FILE_PARAMETER ? printer->ranges[lane.index] : NULL;
    if (lane.file == FILE_INPUT || lane.file == FILE_OUTPUT) {
        print_port(printer, lane);
    } else if (range) {
        print_numbered(text, "c", range->first);
        print_numbered(text, lane.modifiers & MODIFIER_RELATIVE ? "[a0.x + " : "[", lane.index - range->first);
        text_char(text, ']');
    } else {
        static const char prefixes[][2] = {
            [FILE_TEMPORARY] = "r", [FILE_PARAMETER] = "c", [FILE_IMMEDIATE] = "k", [FILE_ADDRESS] = "a"};
        print_numbered(text, prefixes[lane.file], lane.index);
    }
}

static void print_instruction(const Printer *printer, const Instruction *instruction) {
    Text *text = printer->text;
    const OpcodeInfo *info = info_of(instruction);
    text_string(text, instruction->opcode == VEC4_KILL_IF ? "KIL" : info->name);
    text_string(text, instruction->saturate ? "_SAT " : " ");
    if (info->shape != SHAPE_EFFECT) {
        print_register(printer, first_lane(&instruction->result));
        print_write_mask(text, &instruction->result);
    }
    FOR_RANGE (index, info->sources) {
        const Operand *source = &instruction->sources[index];
        Lane lane = first_lane(source);
        text_string(text, info->shape != SHAPE_EFFECT ? ", " : "");
        text_string(text, lane.modifiers & MODIFIER_NEGATE ? "-" : "");
        print_register(printer, lane);
        if (lane_count(source) == 1)
            text_bytes(text, (char[]){'.', channel_name(lane.channel)}, 2);
        else
            print_swizzle(text, source);
    }
    if (info->traits & OPCODE_SAMPLES) {
        text_string(text, ", texture");
        print_subscript(text, instruction->sampler);
        text_string(text, ", ");
        print_texture_target(text, printer->program->samplers.items[instruction->sampler]);
    }
    text_string(text, ";\n");
}

void print_arb(Text *text, const Vec4Program *program) {
    const ParameterTable *table = &program->parameters;
    Printer printer = {text, program, program->module->stage == SWZ_STAGE_FRAGMENT,
                       NEW_ARRAY(program->arena, const swz_parameter *, table->register_count),
                       NEW_ARRAY(program->arena, const ParameterRange *, table->register_count)};
    FOR_EACH (const swz_parameter, entry, &table->entries) {
        if (!same_string(entry->file, "sampler"))
            printer.parameters[entry->index] = entry;
    }
    FOR_EACH (const ParameterRange, range, &table->ranges) {
        FOR_RANGE (index, range->count)
            printer.ranges[range->first + index] = range;
    }

    text_string(text, printer.is_fragment ? "!!ARBfp1.0\n" : "!!ARBvp1.0\n");
    if (printer.is_fragment)
        print_options(&printer);
    print_parameter_names(text, table, "# program.local", "# texture");
    print_declarations(&printer);
    FOR_RANGE (index, program->code.count - 1)
        print_instruction(&printer, &program->code.items[index]);
    text_string(text, "END\n");
}
