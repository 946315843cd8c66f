/* Definitions, assignments, and the copies that stand for phis. */
#include "back/glsl/printer.h"

/* ---- Variables ---- */

static Precision declared_precision(const Printer *printer, Value value) {
    return MAX(printer->plans[value].precision, glsl_inst(printer, value)->flags & INST_PRECISION);
}

static const char *source_name(const Printer *printer, Value value) {
    return name_text(printer->module, origin_of(printer->function, value)->name);
}

static void print_declarator(Printer *printer, Value value, const char *name) {
    const Inst *inst = glsl_inst(printer, value);
    if (inst->flags & INST_PRECISE && inst->type->contents & HOLDS_FLOAT && printer->keeps_precise) {
        glsl_need(printer, GLSL_PRECISE);
        glsl_print(printer, "precise ");
    }
    glsl_declarator(printer, inst->type, declared_precision(printer, value), name);
}

void glsl_definition(Printer *printer, Value value) {
    Plan *plan = &printer->plans[value];
    if (!plan->name && plan->shares)
        plan->name = printer->plans[plan->shares].name;
    if (plan->name) {
        text_string(printer->out, plan->name);
        return;
    }
    const char *name = glsl_new_name(printer, source_name(printer, value), true);
    print_declarator(printer, value, name);
    plan->name = name;
}

void glsl_declare(Printer *printer, Value value) {
    if (printer->plans[value].name)
        return;
    glsl_indent(printer);
    glsl_definition(printer, value);
    glsl_print(printer, ";\n");
}

/* Starts a line that declares a variable of no instruction's. */
static const char *start_temporary(Printer *printer, const Type *type, Precision precision) {
    const char *name = glsl_new_name(printer, NULL, true);
    glsl_indent(printer);
    glsl_declarator(printer, type, precision, name);
    return name;
}

/* ---- Assignment ---- */

static const char *part_of(Printer *printer, const char *whole, const Type *type, uint32_t index) {
    if (is_record(type))
        return arena_printf(printer->arena, "%s.%s", whole, glsl_member_name(printer, &type->members[index]));
    return arena_printf(printer->arena, type->kind == TYPE_VECTOR ? "%s.%c" : "%s[%u]", whole,
                        type->kind == TYPE_VECTOR ? (unsigned)"xyzw"[index] : (unsigned)index);
}

/* From another variable or, without one, from zeros. */
static void assign_parts(Printer *printer, const char *place, const char *source, const Type *type) {
    if (!(type->contents & HOLDS_ARRAY)) {
        if (source)
            glsl_line(printer, "%s = %s;", place, source);
        else
            glsl_line(printer, "%s = %v;", place, constant_zero(printer->module, type));
    } else if (is_record(type) || printer->job->options->lower & (SWZ_LOWER_LOOPS | SWZ_LOWER_INDIRECT_TEMP)) {
        FOR_RANGE (i, type->length)
            assign_parts(printer, part_of(printer, place, type, i), source ? part_of(printer, source, type, i) : NULL,
                         part_type(type, i));
    } else {
        const char *index = glsl_new_name(printer, "element", true);
        glsl_line(printer, "for (int %s = 0; %s < %u; %s++) {", index, index, type->length, index);
        printer->indent++;
        assign_parts(printer, arena_printf(printer->arena, "%s[%s]", place, index),
                     source ? arena_printf(printer->arena, "%s[%s]", source, index) : NULL, type->element);
        printer->indent--;
        glsl_line(printer, "}");
    }
}

static bool is_one_assignment(const Printer *printer, Value value) {
    return is_global(value) ? glsl_can_initialize(printer, value)
                            : !goes_by_parts(printer, glsl_inst(printer, value)->type);
}

/* A short constant array reads better in place than as a table. */
static void finish_assignment(Printer *printer, Value value) {
    enum { LONGEST_IN_PLACE = 16 };
    glsl_print(printer, " = ");
    if (is_global(value) && glsl_inst(printer, value)->type->scalar_count <= LONGEST_IN_PLACE)
        glsl_constant(printer, value, PRECEDENCE_ANY);
    else
        glsl_value(printer, value, PRECEDENCE_ANY);
    glsl_print(printer, ";\n");
}

void glsl_assign(Printer *printer, const char *place, Value value) {
    Op op = glsl_inst(printer, value)->op;
    const Type *type = glsl_inst(printer, value)->type;
    if (op == OP_UNDEFINED)
        return;
    if (is_one_assignment(printer, value)) {
        glsl_indent(printer);
        text_string(printer->out, place);
        finish_assignment(printer, value);
    } else if (op == OP_COMPOSITE) {
        FOR_RANGE (i, part_count(type))
            glsl_assign(printer, part_of(printer, place, type, i), constant_part(printer->module, value, i));
    } else {
        assign_parts(printer, place, op == OP_ZERO ? NULL : glsl_spell(printer, value), type);
    }
}

void glsl_define(Printer *printer, Value value, Value source) {
    if (glsl_inst(printer, source)->op == OP_UNDEFINED || !is_one_assignment(printer, source)) {
        glsl_declare(printer, value);
        glsl_assign(printer, printer->plans[value].name, source);
        return;
    }
    glsl_indent(printer);
    glsl_definition(printer, value);
    finish_assignment(printer, source);
}

void glsl_store(Printer *printer, const Inst *inst) {
    if (!inst->immediate) {
        glsl_print(printer, "%v = %v", inst->few[0], inst->few[1]);
        return;
    }
    uint32_t lanes = 0, count = 0;
    glsl_print(printer, "%p.", inst->few[0]);
    FOR_RANGE (i, 4)
        if (inst->immediate >> i & 1) {
            text_char(printer->out, "xyzw"[i]);
            lanes |= lane_bits(count++, i);
        }
    glsl_print(printer, " = ");
    glsl_swizzle(printer, inst->few[1], lanes, count, PRECEDENCE_ANY);
}

/* ---- Phis ---- */

static Plan *variable_of(const Printer *printer, Value phi) {
    Plan *plan = &printer->plans[phi];
    return plan->shares ? &printer->plans[plan->shares] : plan;
}

static bool reads_overwritten(const Printer *printer, Value value) {
    const Inst *inst = glsl_inst(printer, value);
    if (!is_global(value) && (inst->op == OP_PHI || printer->plans[value].shares))
        return variable_of(printer, value)->overwritten == printer->copy_round;
    FOR_RANGE (i, is_nested(printer, value) ? inst->count : 0)
        if (reads_overwritten(printer, operands(inst)[i]))
            return true;
    return false;
}

/* Whether the value can be assigned to the phi's variable by `+=` or its kin. */
static bool is_update(const Printer *printer, Value value, Value phi) {
    const Inst *inst = glsl_inst(printer, value);
    return inst->op >= OP_ADD && inst->op <= OP_DIVIDE && inst->few[0] == phi && !printer->plans[value].raised &&
           is_scalar_or_vector(inst->type) && inst->type == glsl_inst(printer, phi)->type;
}

static void print_update(Printer *printer, Value value) {
    const Inst *inst = glsl_inst(printer, value);
    printer->plans[value].name = printer->plans[inst->few[0]].name;
    glsl_line(printer, "%v %s= %v;", inst->few[0], op_spelling(inst->op), inst->few[1]);
}

static bool is_in_place(const Printer *printer, const Copy *copy) {
    return !is_global(copy->source) && printer->plans[copy->source].name == printer->plans[copy->phi].name;
}

/* The copies of an edge happen at once, so a source that reads what an earlier copy writes is saved first. */
void glsl_copy(Printer *printer, Value marker, uint32_t edge) {
    glsl_collect_copies(printer, marker, edge);
    const char **saved = NEW_ARRAY(printer->arena, const char *, printer->copies.count);
    printer->copy_round++;
    FOR_RANGE (i, printer->copies.count) {
        const Copy *copy = &printer->copies.items[i];
        if (is_in_place(printer, copy))
            continue;
        if (reads_overwritten(printer, copy->source)) {
            const Type *type = glsl_inst(printer, copy->phi)->type;
            saved[i] = start_temporary(printer, type, declared_precision(printer, copy->phi));
            glsl_print(printer, goes_by_parts(printer, type) ? ";\n" : " = %v;\n", copy->source);
            if (goes_by_parts(printer, type))
                glsl_assign(printer, saved[i], copy->source);
        }
        variable_of(printer, copy->phi)->overwritten = printer->copy_round;
    }
    FOR_RANGE (i, printer->copies.count) {
        const Copy *copy = &printer->copies.items[i];
        const char *name = printer->plans[copy->phi].name;
        if (saved[i])
            assign_parts(printer, name, saved[i], glsl_inst(printer, copy->phi)->type);
        else if (is_nested(printer, copy->source) && printer->plans[copy->source].uses == 1 &&
                 is_update(printer, copy->source, copy->phi))
            print_update(printer, copy->source);
        else if (!is_in_place(printer, copy))
            glsl_assign(printer, name, copy->source);
    }
}

/* ---- Instructions ---- */

/* A chain of insertions changes one variable. */
static void print_insert(Printer *printer, Value value, const Inst *inst) {
    Plan *plan = &printer->plans[value];
    Value whole = inst->few[0];
    const Plan *old = is_global(whole) ? NULL : &printer->plans[whole];
    if (old && !plan->name && old->role == ROLE_STATED && old->uses == 1 && old->segment == plan->segment &&
        declared_precision(printer, whole) >= declared_precision(printer, value))
        plan->name = old->name;
    else
        glsl_define(printer, value, whole);
    if (inst->op == OP_INSERT)
        glsl_assign(printer, part_of(printer, plan->name, inst->type, inst->immediate), inst->few[1]);
    else
        glsl_line(printer, "%s[%v] = %v;", plan->name, inst->few[2], inst->few[1]);
}

/* For the built-ins with two results, of which the instruction is one. */
static void print_one_of_two(Printer *printer, Value value, const Inst *inst) {
    const Type *type = glsl_inst(printer, inst->few[0])->type;
    Op op = inst->op;
    bool is_returned = op == OP_MODF_FRACTION || op == OP_FREXP_SIGNIFICAND;
    const char *function = op == OP_MODF_FRACTION           ? "modf"
                           : op <= OP_FREXP_EXPONENT        ? "frexp"
                           : op == OP_ADD_CARRY             ? "uaddCarry"
                           : op == OP_SUBTRACT_BORROW       ? "usubBorrow"
                           : scalar_is_signed(type->scalar) ? "imulExtended"
                                                            : "umulExtended";
    if (op != OP_MODF_FRACTION)
        glsl_need(printer, GLSL_INTEGER_FUNCTIONS);
    const char *other = NULL;
    if (is_returned || op == OP_MULTIPLY_HIGH) {
        other = start_temporary(printer, op == OP_FREXP_SIGNIFICAND ? with_scalar(type, SCALAR_INT) : inst->type,
                                PRECISION_HIGH);
        glsl_print(printer, ";\n");
    }
    if (!is_returned)
        glsl_declare(printer, value);
    glsl_indent(printer);
    if (is_returned) {
        glsl_definition(printer, value);
        glsl_print(printer, " = ");
    }
    glsl_print(printer, "%s(", function);
    FOR_RANGE (i, inst->count) {
        glsl_spread(printer, inst->few[i], inst->type->rows);
        glsl_print(printer, ", ");
    }
    if (!is_returned)
        glsl_print(printer, other ? "%s, " : "%s", printer->plans[value].name);
    glsl_print(printer, "%s);\n", other ? other : "");
}

static void print_sparse(Printer *printer, Value value, const Inst *inst) {
    glsl_declare(printer, value);
    const char *result = printer->plans[value].name;
    glsl_indent(printer);
    glsl_print(printer, "%s = ", part_of(printer, result, inst->type, 0));
    glsl_texture(printer, inst, part_of(printer, result, inst->type, 1));
    glsl_print(printer, ";\n");
}

static void print_by_parts(Printer *printer, Value value, const Inst *inst) {
    glsl_declare(printer, value);
    const char *name = printer->plans[value].name;
    if (inst->op == OP_LOAD) {
        assign_parts(printer, name, glsl_spell(printer, inst->few[0]), inst->type);
    } else if (inst->op == OP_EXTRACT) {
        Value whole = inst->few[0];
        assign_parts(printer, name,
                     part_of(printer, glsl_spell(printer, whole), glsl_inst(printer, whole)->type, inst->immediate),
                     inst->type);
    } else if (inst->op == OP_CONSTRUCT) {
        FOR_RANGE (i, inst->count)
            glsl_assign(printer, part_of(printer, name, inst->type, i), operands(inst)[i]);
    } else {
        glsl_refuse(printer, "arrays as values");
    }
}

/* Gives the operation its precision back, by way of one operand. */
static void raise_operand(Printer *printer, const Inst *inst) {
    unsigned index = 0;
    while (!has_precision(printer, operands(inst)[index]))
        index++;
    Value value = operands(inst)[index];
    const char *name = start_temporary(printer, glsl_inst(printer, value)->type, inst->flags & INST_PRECISION);
    glsl_print(printer, " = %v;\n", value);
    printer->stand_in_for = value;
    printer->stand_in = name;
}

static void print_plain(Printer *printer, Value value, const Inst *inst) {
    if (printer->plans[value].raised)
        raise_operand(printer, inst);
    glsl_indent(printer);
    if (printer->plans[value].uses) {
        glsl_definition(printer, value);
        glsl_print(printer, " = ");
    }
    if (inst->op == OP_STORE)
        glsl_store(printer, inst);
    else
        glsl_expression(printer, value, PRECEDENCE_ANY);
    glsl_print(printer, ";\n");
    printer->stand_in_for = NO_VALUE;
}

void glsl_statement(Printer *printer, Value value) {
    const Inst *inst = glsl_inst(printer, value);
    if (inst->op == OP_LOCAL)
        glsl_declare(printer, value);
    else if (inst->op == OP_STORE && !inst->immediate && glsl_inst(printer, inst->few[0])->type->contents & HOLDS_ARRAY)
        glsl_assign(printer, glsl_spell(printer, inst->few[0]), inst->few[1]);
    else if (inst->op == OP_INSERT || inst->op == OP_INSERT_DYNAMIC)
        print_insert(printer, value, inst);
    else if (inst->op >= OP_MODF_FRACTION && inst->op <= OP_MULTIPLY_HIGH)
        print_one_of_two(printer, value, inst);
    else if (op_traits[inst->op] & TRAIT_TEXTURE && inst->immediate)
        print_sparse(printer, value, inst);
    else if (is_update(printer, value, printer->plans[value].shares))
        print_update(printer, value);
    else if (inst->op == OP_DISCARD_IF)
        glsl_line(printer, "if (%v) discard;", inst->few[0]);
    else if (goes_by_parts(printer, inst->type))
        print_by_parts(printer, value, inst);
    else
        print_plain(printer, value, inst);
}
