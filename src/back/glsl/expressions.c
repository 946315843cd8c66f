/* Expressions, with only the parentheses that keep their shape. */
#include "back/glsl/printer.h"

static void print_list(Printer *printer, const char *format, va_list arguments) {
    for (; *format; format++) {
        if (*format != '%') {
            text_char(printer->out, *format);
            continue;
        }
        switch (*++format) {
        case 's': text_string(printer->out, va_arg(arguments, const char *)); break;
        case 'u': text_unsigned(printer->out, va_arg(arguments, uint32_t)); break;
        case 't': glsl_type(printer, va_arg(arguments, const Type *)); break;
        default: glsl_value(printer, va_arg(arguments, Value), *format == 'p' ? PRECEDENCE_POSTFIX : PRECEDENCE_ANY);
        }
    }
}

void glsl_print(Printer *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_list(printer, format, arguments);
    va_end(arguments);
}

/* Bounded, so that the text stays linear in the depth of the code. */
void glsl_indent(Printer *printer) {
    enum { DEEPEST_INDENT = 24 };
    FOR_RANGE (level, MIN(printer->indent, DEEPEST_INDENT))
        text_bytes(printer->out, "    ", 4);
}

void glsl_line(Printer *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    glsl_indent(printer);
    print_list(printer, format, arguments);
    text_char(printer->out, '\n');
    va_end(arguments);
}

const char *glsl_spell(Printer *printer, Value value) {
    Text text = {.arena = printer->arena}, *out = printer->out;
    printer->out = &text;
    glsl_value(printer, value, PRECEDENCE_POSTFIX);
    printer->out = out;
    return text_finish(&text);
}

void glsl_arguments(Printer *printer, const Inst *inst, unsigned first) {
    text_char(printer->out, '(');
    for (unsigned i = first; operand(inst, i); i++)
        glsl_print(printer, i > first ? ", %v" : "%v", operand(inst, i));
    text_char(printer->out, ')');
}

void glsl_spread(Printer *printer, Value value, unsigned components) {
    const Type *type = glsl_inst(printer, value)->type;
    if (type->kind == TYPE_SCALAR && components > 1)
        glsl_print(printer, "%t(%v)", vector_type(type->scalar, components), value);
    else
        glsl_value(printer, value, PRECEDENCE_ANY);
}

/* ---- Parts ---- */

void glsl_swizzle(Printer *printer, Value vector, uint32_t lanes, unsigned count, Precedence context) {
    const Inst *inst = glsl_inst(printer, vector);
    if (inst->op == OP_SWIZZLE && is_nested(printer, vector)) {
        uint32_t composed = 0;
        FOR_RANGE (i, count)
            composed |= lane_bits(i, swizzle_lane(inst->immediate, swizzle_lane(lanes, i)));
        glsl_swizzle(printer, inst->few[0], composed, count, context);
    } else if (inst->type->kind == TYPE_SCALAR && count > 1) {
        glsl_spread(printer, vector, count);
    } else if (count == inst->type->rows && lanes == first_lanes(IDENTITY_SWIZZLE, count)) {
        glsl_value(printer, vector, context);
    } else if (is_constant(printer->module, vector)) {
        uint64_t all[16], picked[4];
        constant_components(printer->module, vector, all);
        FOR_RANGE (i, count)
            picked[i] = all[swizzle_lane(lanes, i)];
        glsl_constant(printer,
                      constant_from_components(printer->module, vector_type(inst->type->scalar, count), picked),
                      context);
    } else {
        glsl_print(printer, "%p.", vector);
        FOR_RANGE (i, count)
            text_char(printer->out, "xyzw"[swizzle_lane(lanes, i)]);
    }
}

/* One swizzle for each run of components from the same vector. */
static void print_shuffle(Printer *printer, const Inst *inst) {
    unsigned first_size = glsl_inst(printer, inst->few[0])->type->rows, size = inst->type->rows;
    glsl_print(printer, "%t(", inst->type);
    for (unsigned start = 0, end; start < size; start = end) {
        bool second = swizzle_lane(inst->immediate, start) >= first_size;
        uint32_t lanes = 0;
        for (end = start; end < size && (swizzle_lane(inst->immediate, end) >= first_size) == second; end++)
            lanes |= lane_bits(end - start, swizzle_lane(inst->immediate, end) - (second ? first_size : 0));
        text_string(printer->out, start ? ", " : "");
        glsl_swizzle(printer, inst->few[second], lanes, end - start, PRECEDENCE_ANY);
    }
    text_char(printer->out, ')');
}

static void print_member(Printer *printer, Value record, uint32_t index) {
    const Inst *inst = glsl_inst(printer, record);
    const char *name = glsl_member_name(printer, &inst->type->members[index]);
    const Variable *variable = inst->op == OP_VARIABLE ? printer->module->variables.items[inst->immediate] : NULL;
    if (variable && inst->type->kind == TYPE_BLOCK &&
        (!*variable->name || glsl_block_style(printer, variable) == AS_MEMBERS))
        glsl_print(printer, "%s%s", *glsl_global_name(printer, record), name);
    else
        glsl_print(printer, "%p.%s", record, name);
}

static void print_part(Printer *printer, Value whole, uint32_t index, Precedence context) {
    const Type *type = glsl_inst(printer, whole)->type;
    if (is_record(type))
        print_member(printer, whole, index);
    else if (is_scalar_or_vector(type))
        glsl_swizzle(printer, whole, index, 1, context);
    else
        glsl_print(printer, "%p[%u]", whole, index);
}

/* Mesa 22 ignores a swizzle of a block's member if an index follows it. */
static bool print_indexed_swizzle(Printer *printer, Value vector, Value index) {
    const Inst *inst = glsl_inst(printer, vector);
    if (inst->op != OP_SWIZZLE || !is_nested(printer, vector))
        return false;
    glsl_print(printer, "%t(", inst->type);
    FOR_RANGE (i, inst->type->rows) {
        text_string(printer->out, i ? ", " : "");
        glsl_swizzle(printer, vector, i, 1, PRECEDENCE_ANY);
    }
    glsl_print(printer, ")[%v]", index);
    return true;
}

static void print_index(Printer *printer, const Inst *inst, Precedence context) {
    Value whole = inst->few[0], index = inst->few[1];
    const Type *type = glsl_inst(printer, whole)->type, *element = without_arrays(type);
    if (is_constant(printer->module, index)) {
        /* Optimising can bring an index out of range to light, in code that never runs. Drivers would refuse it. */
        uint64_t number = (uint64_t)constant_integer(printer->module, index);
        print_part(printer, whole, number < (part_count(type) ? part_count(type) : INT32_MAX) ? (uint32_t)number : 0,
                   context);
        return;
    }
    if (print_indexed_swizzle(printer, whole, index))
        return;
    bool is_webgl_form = printer->target.dialect.version == 100 && !is_global(index) && printer->plans[index].free_size;
    if ((element->kind == TYPE_SAMPLER && !is_webgl_form) ||
        (element->kind == TYPE_BLOCK && place_storage(printer->function, whole) == STORAGE_UNIFORM))
        glsl_need(printer, GLSL_INDEXED_SAMPLERS);
    if (inst->flags & INST_NONUNIFORM)
        glsl_refuse(printer, "nonuniformEXT");
    glsl_print(printer, scalar_bits(glsl_inst(printer, index)->type->scalar) == 32 ? "%p[%v]" : "%p[int(%v)]", whole,
               index);
}

/* ---- Operators ---- */

static Precedence precedence_of(Op op) {
    switch (op) {
    case OP_OR: return PRECEDENCE_OR;
    case OP_AND: return PRECEDENCE_AND;
    case OP_BIT_OR: return PRECEDENCE_BIT_OR;
    case OP_BIT_XOR: return PRECEDENCE_BIT_XOR;
    case OP_BIT_AND: return PRECEDENCE_BIT_AND;
    case OP_EQUAL:
    case OP_NOT_EQUAL: return PRECEDENCE_EQUALITY;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT: return PRECEDENCE_SHIFT;
    case OP_ADD:
    case OP_SUBTRACT: return PRECEDENCE_SUM;
    case OP_NEGATE:
    case OP_NOT:
    case OP_BIT_NOT: return PRECEDENCE_UNARY;
    default: return op >= OP_LESS && op <= OP_GREATER_EQUAL ? PRECEDENCE_RELATION : PRECEDENCE_PRODUCT;
    }
}

/* Adding a negative number is exactly subtracting its magnitude. Gives that, or none. */
static Value subtracted_constant(Printer *printer, const Inst *inst) {
    Value addend = inst->few[1];
    if (inst->op != OP_ADD || glsl_inst(printer, addend)->op != OP_CONSTANT ||
        !(constant_real(printer->module, addend) < 0))
        return NO_VALUE;
    Value magnitude = evaluate(printer->module, OP_NEGATE, glsl_inst(printer, addend)->type, 0, &addend, 1);
    return magnitude == addend ? NO_VALUE : magnitude;
}

static void print_operator(Printer *printer, const Inst *inst, Op op, Precedence context) {
    Precedence own = precedence_of(op);
    bool on_bits = op >= OP_BIT_NOT && op <= OP_SHIFT_RIGHT;
    if (on_bits)
        glsl_need(printer, GLSL_INTEGERS);
    if (own < context)
        text_char(printer->out, '(');
    if (inst->count == 1) {
        text_string(printer->out, op_spelling(op));
        glsl_value(printer, inst->few[0], PRECEDENCE_POSTFIX);
    } else {
        /* Few readers know where the operators on bits rank. */
        if (own == PRECEDENCE_SHIFT && glsl_inst(printer, inst->few[0])->type->rows < inst->type->rows)
            glsl_spread(printer, inst->few[0], inst->type->rows);
        else
            glsl_value(printer, inst->few[0], on_bits ? PRECEDENCE_UNARY : own);
        Value subtracted = subtracted_constant(printer, inst);
        glsl_print(printer, " %s ", op_spelling(subtracted ? OP_SUBTRACT : op));
        glsl_value(printer, subtracted ? subtracted : inst->few[1], on_bits ? PRECEDENCE_UNARY : own + 1);
    }
    if (own < context)
        text_char(printer->out, ')');
}

static bool is_operator(const Printer *printer, const Inst *inst) {
    if (!(op_traits[inst->op] & TRAIT_OPERATOR))
        return false;
    if (inst->type->scalar == SCALAR_BOOL)
        return inst->type->kind == TYPE_SCALAR;
    return inst->op != OP_MULTIPLY || glsl_inst(printer, inst->few[0])->type->kind != TYPE_MATRIX ||
           glsl_inst(printer, inst->few[1])->type->kind != TYPE_MATRIX;
}

void glsl_negation(Printer *printer, Value condition) {
    static const uint8_t opposites[] = {OP_NOT_EQUAL, OP_EQUAL, OP_GREATER_EQUAL, OP_GREATER, OP_LESS_EQUAL, OP_LESS};
    const Inst *inst = glsl_inst(printer, condition);
    bool nested = is_nested(printer, condition), compares = inst->op >= OP_EQUAL && inst->op <= OP_GREATER_EQUAL;
    if (nested && inst->op == OP_NOT)
        glsl_value(printer, inst->few[0], PRECEDENCE_ANY);
    else if (nested && compares &&
             (inst->op <= OP_NOT_EQUAL || !scalar_is_float(glsl_inst(printer, inst->few[0])->type->scalar)))
        print_operator(printer, inst, opposites[inst->op - OP_EQUAL], PRECEDENCE_ANY);
    else
        glsl_print(printer, "!%p", condition);
}

static void print_choice(Printer *printer, const Inst *inst, Precedence context) {
    unsigned components = inst->type->kind == TYPE_VECTOR ? inst->type->rows : 1;
    if (context >= PRECEDENCE_CHOICE)
        text_char(printer->out, '(');
    FOR_RANGE (i, 3) {
        text_string(printer->out, i == 0 ? "" : i == 1 ? " ? " : " : ");
        if (i && components > 1 && glsl_inst(printer, inst->few[i])->type->kind == TYPE_SCALAR)
            glsl_spread(printer, inst->few[i], components);
        else
            glsl_value(printer, inst->few[i], PRECEDENCE_CHOICE);
    }
    if (context >= PRECEDENCE_CHOICE)
        text_char(printer->out, ')');
}

/* ---- Values ---- */

void glsl_expression(Printer *printer, Value value, Precedence context) {
    const Inst *inst = glsl_inst(printer, value);
    Position outer = printer->position;
    if (printer->function->body.origins[value].position)
        printer->position = printer->function->body.origins[value].position;
    switch (inst->op) {
    case OP_LOAD: glsl_value(printer, inst->few[0], context); break;
    case OP_MEMBER:
    case OP_EXTRACT: print_part(printer, inst->few[0], inst->immediate, context); break;
    case OP_INDEX:
    case OP_EXTRACT_DYNAMIC: print_index(printer, inst, context); break;
    case OP_ARRAY_LENGTH: glsl_print(printer, "%p.length()", inst->few[0]); break;
    case OP_SWIZZLE: glsl_swizzle(printer, inst->few[0], inst->immediate, inst->type->rows, context); break;
    case OP_SHUFFLE: print_shuffle(printer, inst); break;
    case OP_DEREFERENCE: glsl_refuse(printer, "buffer references");
    case OP_CONSTRUCT:
    case OP_CONVERT:
        glsl_type(printer, inst->type);
        glsl_arguments(printer, inst, 0);
        break;
    default:
        if (is_operator(printer, inst))
            print_operator(printer, inst, inst->op, context);
        else if (inst->op == OP_SELECT && glsl_inst(printer, inst->few[0])->type->kind == TYPE_SCALAR)
            print_choice(printer, inst, context);
        else if (op_traits[inst->op] & TRAIT_TEXTURE)
            glsl_texture(printer, inst, NULL);
        else
            glsl_call(printer, inst);
    }
    printer->position = outer;
}

/* A constant array is declared once, however often it is used. */
static const char *table_name(Printer *printer, Value constant) {
    if (*glsl_global_name(printer, constant))
        return *glsl_global_name(printer, constant);
    const Inst *inst = global_inst(printer->module, constant);
    const char *name = *glsl_global_name(printer, constant) = glsl_new_name(printer, "table", false);
    Text *out = printer->out;
    printer->out = &printer->globals;
    if (inst->op != OP_UNDEFINED && glsl_can_initialize(printer, constant))
        glsl_print(printer, "const ");
    glsl_declarator(printer, inst->type, PRECISION_NONE, name);
    glsl_initializer(printer, constant, constant);
    glsl_print(printer, ";\n");
    printer->out = out;
    return name;
}

static const char *variable_name(Printer *printer, Value value) {
    const Variable *variable = printer->module->variables.items[global_inst(printer->module, value)->immediate];
    if (!*glsl_global_name(printer, value))
        *glsl_global_name(printer, value) = glsl_builtin_name(printer, variable->qualifiers.builtin, variable->name);
    return *glsl_global_name(printer, value);
}

void glsl_value(Printer *printer, Value value, Precedence context) {
    const Inst *inst = glsl_inst(printer, value);
    const char *name;
    if (value == printer->stand_in_for) {
        name = printer->stand_in;
    } else if (!is_global(value)) {
        name = printer->plans[value].name;
        if (!name)
            glsl_expression(printer, value, context);
    } else if (inst->op == OP_VARIABLE) {
        name = variable_name(printer, value);
    } else {
        name = inst->type->contents & HOLDS_ARRAY ? table_name(printer, value) : NULL;
        if (!name)
            glsl_constant(printer, value, context);
    }
    if (name)
        text_string(printer->out, name);
}
