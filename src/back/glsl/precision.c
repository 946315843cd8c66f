/* Precision in ES output. There an operation has the highest precision of its operands, and a literal has none.
 * Optimising may have taken away the operand that had the most, as in `highp float wide = narrow; wide * wide`. */
#include <math.h>

#include "back/glsl/printer.h"

/* The default is what most values have, so that few declarations need to differ. */
void glsl_choose_default_precisions(Printer *printer) {
    int64_t lead_of_high[2] = {0};
    FOR_EACH_FUNCTION (function, printer->module)
        FOR_EACH_INST (value, function) {
            const Inst *inst = &function->body.insts[value];
            if (is_numeric(inst->type) && inst->flags & INST_PRECISION)
                lead_of_high[scalar_is_float(inst->type->scalar)] +=
                    (inst->flags & INST_PRECISION) == PRECISION_HIGH ? 1 : -1;
        }
    /* An ES 1.00 fragment shader that needs no highp must not name it. */
    bool prefers_medium = printer->module->dialect.es && printer->module->stage == SWZ_STAGE_FRAGMENT;
    FOR_RANGE (i, 2)
        printer->default_precisions[i] =
            printer->module->dialect.es && lead_of_high[i] < prefers_medium ? PRECISION_MEDIUM : PRECISION_HIGH;
}

/* What has no precision had all that there is. */
void glsl_precision(Printer *printer, const Type *type, Precision precision) {
    if (!printer->target.dialect.es)
        return;
    type = without_arrays(type);
    precision = precision ? precision : PRECISION_HIGH;
    bool is_number = is_numeric(type) && type->scalar != SCALAR_BOOL;
    if (is_number ? precision != printer->default_precisions[scalar_is_float(type->scalar)] : is_opaque(type))
        glsl_print(printer, "%s ", precision_keyword(precision));
}

static bool follows_operands(const Inst *inst) {
    return inst->op >= OP_CONSTRUCT && inst->op <= OP_FWIDTH_COARSE && inst->op != OP_BITCAST &&
           (inst->op < OP_LDEXP || inst->op > OP_UNPACK_HALF_2X16) && is_numeric(inst->type);
}

/* Whether the result can need more range or bits than its operands. */
static bool rounds(const Inst *inst) {
    Op op = inst->op;
    return (op >= OP_ADD && op <= OP_SHIFT_RIGHT) || (op >= OP_RADIANS && op <= OP_INVERSE_SQRT) ||
           (op >= OP_MIX && op <= OP_FMA && op != OP_STEP) || (op >= OP_LENGTH && op <= OP_INVERSE) ||
           (op == OP_CONVERT && inst->type->scalar != SCALAR_BOOL);
}

/* Takes mediump to be a half float, and stays within the ranges that ES promises. */
static bool holds_constant(const Module *module, Precision precision, Value constant) {
    Scalar scalar = global_inst(module, constant)->type->scalar;
    double largest = precision != PRECISION_LOW ? 1 << 14 : scalar_is_float(scalar) ? 2 : INT8_MAX;
    uint64_t components[16];
    unsigned count = constant_components(module, constant, components);
    FOR_RANGE (i, count) {
        double number = scalar_is_float(scalar) ? bits_to_real(scalar, components[i])
                                                : (double)bits_to_integer(scalar, components[i]);
        if (fabs(number) > largest || bits_to_real(SCALAR_HALF, real_to_bits(SCALAR_HALF, number)) != number)
            return false;
    }
    return true;
}

/* A loop's counter is spared: WebGL 1 wants it compared with its bound directly. */
static bool rounds_constant(const Printer *printer, const Inst *inst, Precision precision) {
    bool any = false;
    FOR_RANGE (i, inst->count) {
        Value value = operands(inst)[i];
        if (is_constant(printer->module, value))
            any |= !holds_constant(printer->module, precision, value);
        else if (glsl_inst(printer, value)->op == OP_PHI && printer->plans[value].free_size)
            return false;
    }
    return any;
}

void glsl_plan_precision(Printer *printer, Value value) {
    const Inst *inst = glsl_inst(printer, value);
    Plan *plan = &printer->plans[value];
    Precision own = inst->flags & INST_PRECISION, derived = PRECISION_NONE;
    plan->precision = (uint8_t)own;
    if (!follows_operands(inst))
        return;
    FOR_RANGE (i, inst->count) {
        Value source = operands(inst)[i];
        if (!is_numeric(glsl_inst(printer, source)->type))
            return;
        if (has_precision(printer, source))
            derived = MAX(derived, printer->plans[source].precision);
    }
    plan->raised =
        derived && derived < own && !plan->free_size && (rounds(inst) || rounds_constant(printer, inst, derived));
    if (!plan->raised)
        plan->precision = (uint8_t)derived;
}
