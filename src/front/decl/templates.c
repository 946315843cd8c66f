/* Types with parameters in angle brackets: cooperative matrices and vectors, long vectors and tensors. */
#include "front/decl/declaration.h"

enum { MOST_TENSOR_DIMENSIONS = 5, MOST_VIEW_PARAMETERS = 2 + MOST_TENSOR_DIMENSIONS, MOST_CLAMP_MODE = 4 };

/* The scalar that a spirv_type() spells, if it spells one. */
static const Type *spelled_scalar(const Module *module, const Type *type) {
    uint64_t literals[2] = {0};
    bool is_integer = type->length == SPELLED_INTEGER;
    if (type->kind != TYPE_SPIRV || (!is_integer && type->length != SPELLED_FLOAT) ||
        type->parameter_count != 1u + is_integer)
        return type;
    FOR_RANGE (i, type->parameter_count) {
        const Inst *parameter = type->parameters[i] ? global_inst(module, type->parameters[i]) : NULL;
        if (!parameter || parameter->op != OP_LITERAL || global_inst(module, parameter->few[0])->op != OP_CONSTANT)
            return type;
        literals[i] = global_inst(module, parameter->few[0])->bits;
    }
    for (Scalar scalar = SCALAR_INT8; scalar < SCALAR_COUNT; scalar++)
        if ((is_integer ? scalar_is_integer(scalar) : scalar >= SCALAR_HALF) && scalar_bits(scalar) == literals[0] &&
            scalar_is_signed(scalar) == literals[1])
            return scalar_type(scalar);
    return type;
}

/* NULL after an error. */
static const Type *parse_component_type(Parser *parser, bool may_be_bool) {
    Range range = token_range(&parser->token);
    enter_nesting(parser);
    const Type *type = spelled_scalar(parser->module, parse_type(parser, NULL));
    leave_nesting(parser);
    if (type->kind == TYPE_SCALAR && (may_be_bool || type != BOOL_TYPE))
        return type;
    if (type != ERROR_TYPE)
        complain(parser, range, "the components must be numeric scalars, not '%s'", spell(parser, type));
    return NULL;
}

/* A known one is a uint, so that equal types are one type. NO_VALUE after an error. */
static Value integer_parameter(Parser *parser, Expr *expr, bool may_specialize) {
    if (!check_constant_integer(parser, expr, may_specialize, "a type's parameter"))
        return NO_VALUE;
    return is_known(expr) ? constant_uint(parser->module, (uint32_t)constant_integer(parser->module, expr->value))
                          : expr->value;
}

static Value parse_next_parameter(Parser *parser, bool may_specialize) {
    expect(parser, TOKEN_COMMA);
    return integer_parameter(parser, parse_template_argument(parser), may_specialize);
}

/* GL_NV_cooperative_matrix names its components by their width. */
static const Type *parse_component_width(Parser *parser, Template template) {
    Range range = token_range(&parser->token);
    Value bits = integer_parameter(parser, parse_template_argument(parser), false);
    for (Scalar scalar = SCALAR_COUNT - 1; bits && scalar > SCALAR_BOOL; scalar--) {
        Template family = scalar >= SCALAR_HALF      ? TEMPLATE_FLOAT_MATRIX
                          : scalar_is_signed(scalar) ? TEMPLATE_INT_MATRIX
                                                     : TEMPLATE_UINT_MATRIX;
        if (family == template && (scalar >= SCALAR_HALF || scalar_is_integer(scalar)) &&
            scalar_bits(scalar) == constant_integer(parser->module, bits))
            return scalar_type(scalar);
    }
    if (bits)
        complain(parser, range, "there is no such number with this many bits");
    return NULL;
}

static Value parse_matrix_parameter(Parser *parser, unsigned index) {
    static const struct {
        uint32_t least, most;
        char wanted[40];
    } rules[] = {{2, 3, "gl_ScopeWorkgroup or gl_ScopeSubgroup"},
                 {1, INT32_MAX, "at least 1"},
                 {1, INT32_MAX, "at least 1"},
                 {0, 2, "one of the gl_MatrixUse constants"}};
    Position position = peek(parser)->position;
    Value value = parse_next_parameter(parser, true);
    if (!value || !is_constant(parser->module, value))
        return value;
    int64_t number = constant_integer(parser->module, value);
    if (number >= rules[index].least && number <= rules[index].most)
        return value;
    complain(parser, range_from(parser, position), "this must be %s", rules[index].wanted);
    return NO_VALUE;
}

/* component ',' scope ',' rows ',' columns [ ',' use ] */
static const Type *parse_matrix(Parser *parser, Template template) {
    bool has_use = template == TEMPLATE_MATRIX;
    const Type *component = has_use ? parse_component_type(parser, false) : parse_component_width(parser, template);
    Value parameters[4];
    Type matrix = {.kind = TYPE_COOPERATIVE_MATRIX, .parameters = parameters, .parameter_count = has_use ? 4 : 3};
    bool valid = component;
    FOR_RANGE (i, matrix.parameter_count)
        valid &= (parameters[i] = parse_matrix_parameter(parser, i)) != NO_VALUE;
    if (!valid)
        return ERROR_TYPE;
    matrix.scalar = component->scalar;
    return intern_type(parser->module, &matrix);
}

/* component ',' length, or a tensor's rank */
static const Type *parse_counted(Parser *parser, Template template, Range range) {
    const Type *component = parse_component_type(parser, template != TEMPLATE_COOPERATIVE_VECTOR);
    Value count = parse_next_parameter(parser, template != TEMPLATE_TENSOR);
    if (!component || !count)
        return ERROR_TYPE;
    bool known = is_constant(parser->module, count);
    int64_t number = constant_integer(parser->module, default_value(parser->module, count));
    if (known && number < 1) {
        complain(parser, range, "this type's second parameter must be at least 1");
        return ERROR_TYPE;
    }
    if (number > parser->job->limits[LIMIT_OPERANDS])
        fail_limit(parser->job, range, LIMIT_OPERANDS, "this type's second parameter");
    if (template == TEMPLATE_TENSOR)
        return intern_type(parser->module,
                           &(Type){.kind = TYPE_TENSOR, .scalar = component->scalar, .length = (uint32_t)number});
    if (template == TEMPLATE_VECTOR && known && number >= 2 && number <= 4)
        return vector_type(component->scalar, (unsigned)number);
    return intern_type(parser->module, &(Type){.kind = TYPE_ARRAY,
                                               .name = template == TEMPLATE_VECTOR ? "vector" : "coopvecNV",
                                               .element = component,
                                               .length = (uint32_t)MAX(number, 1),
                                               .specialized_length = known ? NO_VALUE : count});
}

/* A layout's clamp mode; or whether a view has dimensions, and then its permutation. */
static bool read_addressing_parameter(Parser *parser, Expr *argument, bool is_view, uint32_t index, Value *parameters) {
    Module *module = parser->module;
    if (is_view && index == 1) {
        if (is_known(argument) && argument->type == BOOL_TYPE)
            parameters[index] = argument->value;
        else if (!is_error(argument))
            complain(parser, argument->range, "this must be true or false");
        return parameters[index] == argument->value;
    }
    Value value = parameters[index] = integer_parameter(parser, argument, !is_view);
    int64_t most = is_view ? constant_integer(module, parameters[0]) - 1 : MOST_CLAMP_MODE;
    if (value && is_constant(module, value) && constant_integer(module, value) > most) {
        complain(parser, argument->range, "this must be from 0 to %d", (int)most);
        return false;
    }
    return value;
}

const Type *tensor_addressing_type(Parser *parser, SpelledType opcode, Expr *arguments, Range range) {
    Module *module = parser->module;
    bool is_view = opcode == SPELLED_TENSOR_VIEW;
    Value parameters[MOST_VIEW_PARAMETERS] = {arguments ? integer_parameter(parser, arguments, false) : NO_VALUE};
    if (arguments && !parameters[0])
        return ERROR_TYPE;
    int64_t dimensions = arguments ? constant_integer(module, parameters[0]) : 0;
    if (dimensions < 1 || dimensions > MOST_TENSOR_DIMENSIONS) {
        complain(parser, range, "a tensor's layout or view has from 1 to %d dimensions", MOST_TENSOR_DIMENSIONS);
        return ERROR_TYPE;
    }
    uint32_t count = 2 + (is_view ? (uint32_t)dimensions : 0), index = 1;
    parameters[1] = is_view ? constant_bool(module, false) : constant_uint(module, 0);
    for (uint32_t i = 2; i < count; i++)
        parameters[i] = constant_uint(module, i - 2);
    for (Expr *argument = arguments->next; argument; argument = argument->next, index++) {
        if (index == count)
            complain(parser, argument->range, "there is no such parameter; leave it out");
        if (index == count || !read_addressing_parameter(parser, argument, is_view, index, parameters))
            return ERROR_TYPE;
    }
    return intern_type(module, &(Type){.kind = TYPE_SPIRV,
                                       .name = is_view ? "tensorViewNV" : "tensorLayoutNV",
                                       .length = opcode,
                                       .parameters = parameters,
                                       .parameter_count = count});
}

static const Type *parse_addressing(Parser *parser, Template template, Range range) {
    Expr *arguments = NULL, **link = &arguments;
    do {
        *link = parse_template_argument(parser);
        link = &(*link)->next;
    } while (accept(parser, TOKEN_COMMA));
    return tensor_addressing_type(
        parser, template == TEMPLATE_TENSOR_VIEW ? SPELLED_TENSOR_VIEW : SPELLED_TENSOR_LAYOUT, arguments, range);
}

/* template: keyword '<' parameters '>' */
const Type *parse_template(Parser *parser) {
    Template template = current_word(parser)->data;
    Range range = token_range(&parser->token);
    advance(parser);
    expect(parser, TOKEN_LESS);
    const Type *type = template <= TEMPLATE_UINT_MATRIX ? parse_matrix(parser, template)
                       : template <= TEMPLATE_TENSOR    ? parse_counted(parser, template, range)
                                                        : parse_addressing(parser, template, range);
    expect(parser, TOKEN_GREATER);
    return type;
}
