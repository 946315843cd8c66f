/* Literals, constructors of constants, and constant tables. */
#include <math.h>

#include "back/glsl/printer.h"

/* More zeros than this are written by a loop. */
enum { MOST_SPELLED_ZEROS = 16 };

/* A float keeps the very bits of its NaN, since shaders carry integers that way. */
static void print_not_finite(Printer *printer, Scalar scalar, uint64_t bits) {
    double number = bits_to_real(scalar, bits);
    if (scalar != SCALAR_FLOAT) {
        glsl_print(printer, "%t(", scalar_type(scalar));
        bits = real_to_bits(SCALAR_FLOAT, number);
    }
    if (target_has(printer, GLSL_BIT_ENCODING))
        text_printf(printer->out, "uintBitsToFloat(0x%xu)", (unsigned)bits);
    else
        glsl_print(printer, "(%s / 0.0)", isnan(number) ? "0.0" : number > 0 ? "1.0" : "-1.0");
    if (scalar != SCALAR_FLOAT)
        glsl_print(printer, ")");
}

static void print_scalar(Printer *printer, Scalar scalar, uint64_t bits, Precedence context) {
    static const char suffixes[SCALAR_COUNT][4] = {
        [SCALAR_INT16] = "s",   [SCALAR_UINT16] = "us", [SCALAR_UINT] = "u",   [SCALAR_INT64] = "l",
        [SCALAR_UINT64] = "ul", [SCALAR_HALF] = "hf",   [SCALAR_DOUBLE] = "lf"};
    Text *out = printer->out;
    if (scalar == SCALAR_BOOL) {
        text_string(out, bits ? "true" : "false");
        return;
    }
    double real = scalar_is_float(scalar) ? bits_to_real(scalar, bits) : 0;
    if (!isfinite(real)) {
        print_not_finite(printer, scalar, bits);
        return;
    }
    uint64_t sign = (uint64_t)1 << (scalar_bits(scalar) - 1);
    bool is_least = scalar_is_signed(scalar) && bits == sign; /* its magnitude has no literal */
    bool is_negative = bits & sign && (scalar_is_float(scalar) || scalar_is_signed(scalar));
    bool constructs = scalar != SCALAR_INT && scalar != SCALAR_FLOAT && !suffixes[scalar][0];
    bool encloses = constructs || is_least || (is_negative && context >= PRECEDENCE_UNARY);
    if (constructs)
        glsl_type(printer, scalar_type(scalar));
    else if (suffixes[scalar][0])
        glsl_use_type(printer, scalar_type(scalar));
    if (encloses)
        text_char(out, '(');
    if (scalar_is_float(scalar))
        text_real(out, real, scalar == SCALAR_DOUBLE ? 64 : 32);
    else if (scalar_is_signed(scalar))
        text_signed(out, bits_to_integer(scalar, bits) + is_least);
    else
        text_unsigned(out, bits);
    text_string(out, suffixes[scalar]);
    if (is_least)
        glsl_print(printer, " - 1%s", suffixes[scalar]);
    if (encloses)
        text_char(out, ')');
}

static bool is_one_number(const Type *type, const uint64_t *components) {
    FOR_RANGE (i, type->rows * type->columns) {
        bool off_diagonal = type->kind == TYPE_MATRIX && i / type->rows != i % type->rows;
        if (components[i] != (off_diagonal ? 0 : components[0]))
            return false;
    }
    return true;
}

static void print_numbers(Printer *printer, Value value, const Type *type) {
    uint64_t components[16];
    unsigned count = constant_components(printer->module, value, components);
    glsl_print(printer, "%t(", type);
    FOR_RANGE (i, is_one_number(type, components) ? 1 : count) {
        text_string(printer->out, i ? ", " : "");
        print_scalar(printer, type->scalar, components[i], PRECEDENCE_ANY);
    }
    text_char(printer->out, ')');
}

/* What is undefined may as well be zero. */
void glsl_constant(Printer *printer, Value value, Precedence context) {
    Module *module = printer->module;
    const Type *type = global_inst(module, value)->type;
    if (is_opaque(type)) {
        glsl_print(printer, "%t(uvec2(0u))", type);
        return;
    }
    if (global_inst(module, value)->op == OP_UNDEFINED)
        value = constant_zero(module, type);
    if (!is_constant(module, value))
        glsl_refuse(printer, "strings or SPIR-V literals");
    if (type->kind == TYPE_SCALAR) {
        print_scalar(printer, type->scalar, global_inst(module, value)->bits, context);
    } else if (is_numeric(type)) {
        print_numbers(printer, value, type);
    } else {
        glsl_print(printer, "%t(", type);
        FOR_RANGE (i, part_count(type)) {
            text_string(printer->out, i ? ", " : "");
            glsl_constant(printer, constant_part(module, value, i), PRECEDENCE_ANY);
        }
        text_char(printer->out, ')');
    }
}

/* Taking constants apart adds to the globals, so this table grows too. */
const char **glsl_global_name(Printer *printer, Value value) {
    while (printer->global_names.count <= (value & ~GLOBAL_VALUE))
        array_push(printer->arena, &printer->global_names, NULL);
    return &printer->global_names.items[value & ~GLOBAL_VALUE];
}

bool glsl_can_initialize(const Printer *printer, Value constant) {
    const Inst *inst = global_inst(printer->module, constant);
    return !goes_by_parts(printer, inst->type) &&
           (inst->op != OP_ZERO || inst->type->scalar_count <= MOST_SPELLED_ZEROS);
}

void glsl_initializer(Printer *printer, Value global, Value constant) {
    if (global_inst(printer->module, constant)->op == OP_UNDEFINED)
        return;
    if (!glsl_can_initialize(printer, constant)) {
        array_push(printer->arena, &printer->filled, global);
        return;
    }
    glsl_print(printer, " = ");
    glsl_constant(printer, constant, PRECEDENCE_ANY);
}
