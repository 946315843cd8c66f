/* The IR of calls. Values are copied in, left to right, and copied out after the call (GLSL 4.60, 6.1.1). */
#include "front/expr/expression.h"

/* An argument that waits to be copied out. */
typedef struct Pending {
    struct Pending *next;
    const Expr *argument;
    Target target;
    Value local;
} Pending;

static Value pass_copy(Parser *parser, const Expr *argument, const Type *type, Direction direction, Precision precision,
                       Pending ***tail) {
    Pending *pending = pool_alloc(parser, sizeof *pending);
    *pending = (Pending){.argument = argument, .target = emit_target(parser, argument)};
    note_use(parser, argument, direction == DIRECTION_INOUT ? USE_READ | USE_WRITTEN : USE_WRITTEN);
    Builder *builder = builder_at(parser, argument, precision);
    pending->local = build_local(builder, type, 0);
    if (direction == DIRECTION_INOUT)
        build_store(builder, pending->local, load_target(parser, pending->target));
    **tail = pending;
    *tail = &pending->next;
    return pending->local;
}

static void copy_out(Parser *parser, const Pending *pending) {
    for (; pending; pending = pending->next) {
        Builder *builder = builder_at(parser, pending->argument, pending->argument->precision);
        store_target(parser, pending->target,
                     convert_value(builder, build_load(builder, pending->local), pending->argument->type));
    }
}

static Value pass_place(Parser *parser, const Expr *argument, UseFlag use) {
    if (argument->flags & EXPR_IN_PLACE)
        note_use(parser, argument, use);
    return emit_place(parser, argument);
}

static Value pass_to_instruction(Parser *parser, const Expr *argument, const Overload *overload, uint32_t index) {
    uint32_t bit = index < 32 ? 1u << index : 0;
    if (overload->reference_parameters & bit)
        return pass_place(parser, argument, USE_READ | USE_WRITTEN);
    Value value = emit_value(parser, argument, PRECISION_NONE);
    if (!(overload->literal_parameters & bit))
        return value;
    if (is_known(argument))
        return intern_global(parser->module, OP_LITERAL, argument->type, 0, &value, 1);
    complain(parser, argument->range, "a spirv_literal argument must be a constant expression");
    return value;
}

static Value pass_to_function(Parser *parser, const Expr *argument, const Parameter *parameter, Pending ***tail) {
    if (!passed_as_place(parameter))
        return emit_value(parser, argument, parameter->precision);
    if (parameter->type->contents & HOLDS_OPAQUE && (parameter->direction == DIRECTION_IN || !is_bindless(parser)))
        return pass_place(parser, argument, USE_READ | (storage_of(argument) == STORAGE_UNIFORM ? 0 : USE_WRITTEN));
    return pass_copy(parser, argument, parameter->type, parameter->direction, parameter->precision, tail);
}

Value emit_call(Parser *parser, const Expr *expr) {
    const Overload *overload = expr->overload;
    const Function *callee = overload->function;
    const Expr *argument = expr->first;
    uint32_t bottom = parser->values.count, immediate = 0;
    Op op = OP_CALL;
    if (overload->is_instruction) {
        op = OP_SPIRV;
        immediate = overload->opcode;
        array_push(parser->scratch, &parser->values, overload->instruction_set);
    } else if (expr->kind == EXPR_SUBROUTINE_CALL) {
        op = OP_CALL_SUBROUTINE;
        Value uniform = pass_place(parser, argument, USE_READ);
        array_push(parser->scratch, &parser->values, uniform);
        argument = argument->next;
    } else {
        immediate = callee->index;
        array_push(parser->module->arena, &parser->builder.function->callees, callee->index);
    }
    Pending *pending = NULL, **tail = &pending;
    for (uint32_t i = 0; argument; argument = argument->next, i++) {
        bool is_plain = op == OP_SPIRV && callee->parameters[i].direction == DIRECTION_IN;
        Value value = is_plain ? pass_to_instruction(parser, argument, overload, i)
                               : pass_to_function(parser, argument, &callee->parameters[i], &tail);
        array_push(parser->scratch, &parser->values, value);
    }
    uint32_t count = parser->values.count - bottom;
    Value result = build_unfolded(builder_at(parser, expr, expr->precision), op, expr->type, immediate,
                                  count ? parser->values.items + bottom : NULL, count);
    parser->values.count = bottom;
    copy_out(parser, pending);
    return result;
}

Value emit_function_argument(Parser *parser, const Expr *expr) {
    uint32_t index = expr->overload->function->index;
    array_push(parser->module->arena, &parser->builder.function->callees, index);
    return build_unfolded(builder_at(parser, expr, PRECISION_NONE), OP_FUNCTION, expr->type, index, NULL, 0);
}

/* Interpolation takes a whole input vector, so components are picked from its result. */
static Value emit_interpolation(Parser *parser, const Expr *expr, const Expr *interpolant, Precision precision) {
    Builder *builder = &parser->builder;
    if (interpolant->kind == EXPR_SWIZZLE ||
        (interpolant->kind == EXPR_INDEX && interpolant->first->type->kind == TYPE_VECTOR)) {
        Value whole = emit_interpolation(parser, expr, interpolant->first, precision);
        if (interpolant->kind == EXPR_SWIZZLE)
            return build_swizzle(builder, whole, interpolant->lanes, interpolant->type->rows);
        Value index = emit_value(parser, interpolant->first->next, PRECISION_NONE);
        return build2(builder_at(parser, expr, precision), OP_EXTRACT_DYNAMIC, interpolant->type, whole, index);
    }
    const Expr *where = expr->first->next;
    BuiltinSignature signature = *expr->signature;
    signature.return_type = signature.parameters[0] = interpolant->type;
    BuiltinArgument arguments[2] = {{pass_place(parser, interpolant, USE_READ), interpolant->range}};
    if (where)
        arguments[1] = (BuiltinArgument){emit_value(parser, where, precision), where->range};
    return builtin_build(&parser->language, builder_at(parser, expr, precision), &signature, arguments, where ? 2 : 1,
                         expr->range);
}

static Value pass_to_builtin(Parser *parser, const Expr *argument, const Type *type, unsigned rules,
                             Precision precision, Pending ***tail) {
    if (rules & ARGUMENT_OUT && !(rules & ARGUMENT_IN_PLACE))
        return pass_copy(parser, argument, type, rules & ARGUMENT_READ ? DIRECTION_INOUT : DIRECTION_OUT,
                         argument->precision, tail);
    if (!(rules & ARGUMENT_IN_PLACE) && !(type->contents & HOLDS_OPAQUE))
        return emit_value(parser, argument, precision);
    bool writes = rules & (ARGUMENT_WRITTEN | ARGUMENT_OUT);
    return pass_place(parser, argument,
                      !writes                 ? USE_READ
                      : rules & ARGUMENT_READ ? USE_READ | USE_WRITTEN
                                              : USE_WRITTEN);
}

Value emit_builtin(Parser *parser, const Expr *expr, Precision precision) {
    const BuiltinSignature *signature = expr->signature;
    if (signature->parameter_count && signature->rules[0] & ARGUMENT_INTERPOLANT)
        return emit_interpolation(parser, expr, expr->first, precision);
    uint32_t count = count_arguments(expr->first);
    BuiltinArgument *arguments = count <= MOST_BUILTIN_PARAMETERS
                                     ? pool_alloc(parser, count * sizeof *arguments)
                                     : NEW_UNINITIALIZED(parser->scratch, BuiltinArgument, count);
    Pending *pending = NULL, **tail = &pending;
    const Expr *argument = expr->first;
    for (uint32_t i = 0; i < count; i++, argument = argument->next) {
        bool declared = i < signature->parameter_count;
        Value value = pass_to_builtin(parser, argument, declared ? signature->parameters[i] : argument->type,
                                      declared ? signature->rules[i] : 0, precision, &tail);
        arguments[i] = (BuiltinArgument){value, argument->range, argument->format};
    }
    Value result =
        builtin_build(&parser->language, builder_at(parser, expr, precision), signature, arguments, count, expr->range);
    copy_out(parser, pending);
    return result;
}
