/* The IR of constructors (GLSL 4.60, 5.4). */
#include "front/expr/expression.h"

/* Adds the first `wanted` components of a numeric value to `pieces`, as scalars and vectors of this scalar kind. */
static unsigned take_components(Builder *builder, Value value, Scalar scalar, unsigned wanted, Value *pieces) {
    const Type *type = built_type(builder, value);
    unsigned count = 0;
    for (; count < type->columns && wanted; count++) {
        Value column = type->kind == TYPE_MATRIX ? build_extract(builder, value, count) : value;
        unsigned taken = MIN(wanted, type->rows);
        pieces[count] = build_convert(builder, build_swizzle(builder, column, IDENTITY_SWIZZLE, taken), scalar);
        wanted -= taken;
    }
    return count;
}

/* Regroups scalars and vectors as the columns of a matrix. */
static Value matrix_from_pieces(Builder *builder, const Type *type, const Value *pieces) {
    Value columns[4];
    unsigned used = 0; /* of the current piece */
    FOR_RANGE (column, type->columns) {
        Value parts[4];
        unsigned count = 0;
        for (unsigned filled = 0; filled < type->rows;) {
            unsigned size = built_type(builder, *pieces)->rows, taken = MIN(size - used, type->rows - filled);
            parts[count++] = build_swizzle(builder, *pieces, IDENTITY_SWIZZLE >> (4 * used), taken);
            filled += taken;
            used = (used + taken) % size;
            pieces += !used;
        }
        columns[column] = build_construct(builder, part_type(type, 0), parts, count);
    }
    return build_construct(builder, type, columns, type->columns);
}

/* The matrix `corner`, if any, at the top left; `diagonal` along the rest of the diagonal; zeros elsewhere. */
static Value padded_matrix(Builder *builder, const Type *type, Value corner, Value diagonal) {
    const Type *given = built_type(builder, corner);
    Value zero = constant_zero(builder->module, scalar_type(type->scalar)), columns[4];
    FOR_RANGE (column, type->columns) {
        Value parts[4];
        unsigned count = 0, filled = column < given->columns ? MIN(given->rows, type->rows) : 0;
        if (filled)
            count = take_components(builder, build_extract(builder, corner, column), type->scalar, filled, parts);
        for (unsigned row = filled; row < type->rows; row++)
            parts[count++] = row == column ? diagonal : zero;
        columns[column] = build_construct(builder, part_type(type, 0), parts, count);
    }
    return build_construct(builder, type, columns, type->columns);
}

static NO_INLINE Value construct_numeric(Builder *builder, const Type *type, const Value *arguments, uint32_t count) {
    const Type *first = built_type(builder, arguments[0]);
    if (first == type)
        return arguments[0];
    if (count == 1 && first->kind == TYPE_SCALAR) {
        Value scalar = build_convert(builder, arguments[0], type->scalar);
        return type->kind == TYPE_MATRIX ? padded_matrix(builder, type, NO_VALUE, scalar)
                                         : build_splat(builder, scalar, type->rows);
    }
    if (type->kind == TYPE_MATRIX && first->kind == TYPE_MATRIX)
        return padded_matrix(builder, type, arguments[0],
                             constant_splat(builder->module, scalar_type(type->scalar), 1));
    Value pieces[16];
    unsigned piece_count = 0, wanted = type->scalar_count;
    FOR_RANGE (i, count) {
        const Type *given = built_type(builder, arguments[i]);
        if (given->scalar == type->scalar && given->columns == 1 && given->rows <= wanted)
            pieces[piece_count++] = arguments[i];
        else
            piece_count += take_components(builder, arguments[i], type->scalar, wanted, pieces + piece_count);
        wanted -= MIN(wanted, given->scalar_count);
    }
    return type->kind == TYPE_MATRIX ? matrix_from_pieces(builder, type, pieces)
                                     : build_construct(builder, type, pieces, piece_count);
}

Value emit_construct(Parser *parser, const Expr *expr, Precision precision) {
    uint32_t bottom = parser->values.count;
    for (const Expr *argument = expr->first; argument; argument = argument->next) {
        bool is_member = expr->type->kind == TYPE_STRUCT;
        Value value =
            emit_value(parser, argument,
                       is_member ? expr->type->members[parser->values.count - bottom].qualifiers.precision : precision);
        array_push(parser->scratch, &parser->values, value);
    }
    const Value *arguments = parser->values.items + bottom;
    uint32_t count = parser->values.count - bottom;
    parser->values.count = bottom;
    Builder *builder = builder_at(parser, expr, expr->type->kind == TYPE_STRUCT ? PRECISION_NONE : precision);
    if (UNLIKELY(is_long_vector(expr->type) || (is_numeric(expr->type) && expr->first->type->kind == TYPE_ARRAY)))
        return construct_from_components(builder, expr->type, arguments, count);
    return is_numeric(expr->type) ? construct_numeric(builder, expr->type, arguments, count)
                                  : build_construct(builder, expr->type, arguments, count);
}
