/* Matrix arithmetic, as arithmetic on columns. */
#include "lower/expand.h"

static Value part(const Expander *expander, Value value, unsigned index) {
    return build_extract(expander->builder, value, index);
}

static Value assemble(const Expander *expander, const Type *type, const Value *parts) {
    return build_construct(expander->builder, type, parts, part_count(type));
}

static Value by_column(const Expander *expander, Op op, const Type *type, const Value *values) {
    Value columns[4];
    FOR_RANGE (column, type->columns) {
        Value sources[2];
        FOR_RANGE (index, op_operand_counts[op]) {
            bool is_matrix = type_in(expander, values[index])->kind == TYPE_MATRIX;
            sources[index] = is_matrix ? part(expander, values[index], column) : values[index];
        }
        columns[column] = expand(expander, op, part_type(type, 0), sources, op_operand_counts[op]);
    }
    return assemble(expander, type, columns);
}

/* A sum that takes one term at a time is a chain of multiply-adds. */
static Value matrix_times_vector(const Expander *expander, Value matrix, Value vector) {
    Value sum = NO_VALUE;
    FOR_RANGE (index, type_in(expander, matrix)->columns) {
        Value column = part(expander, matrix, index);
        Value term = binary(expander, OP_MULTIPLY, column, part(expander, vector, index));
        sum = sum ? binary(expander, OP_ADD, sum, term) : term;
    }
    return sum;
}

static Value multiply(const Expander *expander, const Type *type, Value left, Value right) {
    if (type_in(expander, right)->kind != TYPE_MATRIX)
        return matrix_times_vector(expander, left, right);
    Value parts[4];
    FOR_RANGE (index, part_count(type)) {
        Value column = part(expander, right, index);
        parts[index] = type->kind == TYPE_MATRIX ? matrix_times_vector(expander, left, column)
                                                 : dot_product(expander, left, column);
    }
    return assemble(expander, type, parts);
}

static Value outer_product(const Expander *expander, const Type *type, Value column, Value row) {
    Value columns[4];
    FOR_RANGE (index, type->columns)
        columns[index] = binary(expander, OP_MULTIPLY, column, part(expander, row, index));
    return assemble(expander, type, columns);
}

static Value transposed(const Expander *expander, const Type *type, const Value *old_columns) {
    Value columns[4], elements[4];
    FOR_RANGE (column, type->columns) {
        FOR_RANGE (row, type->rows)
            elements[row] = part(expander, old_columns[row], column);
        columns[column] = assemble(expander, part_type(type, 0), elements);
    }
    return assemble(expander, type, columns);
}

static void split(const Expander *expander, Value matrix, Value columns[4]) {
    FOR_RANGE (index, type_in(expander, matrix)->columns)
        columns[index] = part(expander, matrix, index);
}

static Value lanes(const Expander *expander, Value vector, uint32_t swizzle) {
    unsigned count = type_in(expander, vector)->rows;
    return build_swizzle(expander->builder, vector, first_lanes(swizzle, count), count);
}

/* a[first] * b[second] - a[second] * b[first], for each component of two swizzles. */
static Value minors(const Expander *expander, Value a, Value b, uint32_t first, uint32_t second) {
    Value a_first = lanes(expander, a, first), a_second = lanes(expander, a, second);
    Value product = binary(expander, OP_MULTIPLY, a_first, lanes(expander, b, second));
    return binary(expander, OP_SUBTRACT, product, binary(expander, OP_MULTIPLY, a_second, lanes(expander, b, first)));
}

/* Component i is the determinant of three columns without row i. */
static Value triple_minors(const Expander *expander, Value a, Value b, Value c) {
    /* For each i, the lowest, middle and highest of the other rows. */
    enum { LOW = 0x0001, MIDDLE = 0x1122, HIGH = 0x2333 };
    static const uint16_t terms[3][3] = {{LOW, MIDDLE, HIGH}, {MIDDLE, HIGH, LOW}, {HIGH, LOW, MIDDLE}};
    Value sum = NO_VALUE;
    FOR_RANGE (index, 3) {
        Value minor = minors(expander, b, c, terms[index][1], terms[index][2]);
        Value term = binary(expander, OP_MULTIPLY, lanes(expander, a, terms[index][0]), minor);
        sum = sum ? binary(expander, OP_ADD, sum, term) : term;
    }
    return sum;
}

/* The cofactors of one column's elements. */
static Value cofactors(const Expander *expander, const Value *columns, unsigned size, unsigned column) {
    const Type *type = type_in(expander, columns[0]);
    if (size == 3)
        return expand(expander, OP_CROSS, type, (Value[]){columns[(column + 1) % 3], columns[(column + 2) % 3]}, 2);
    Value others[3];
    FOR_RANGE (index, size - 1)
        others[index] = columns[index + (index >= column)];
    Value unsigned_cofactors =
        size == 2 ? lanes(expander, others[0], 0x01) : triple_minors(expander, others[0], others[1], others[2]);
    uint64_t signs[4];
    FOR_RANGE (row, size)
        signs[row] = real_to_bits(type->scalar, (row + column) % 2 ? -1 : 1);
    return binary(expander, OP_MULTIPLY, unsigned_cofactors,
                  constant_from_components(expander->builder->module, type, signs));
}

static Value inverse(const Expander *expander, const Type *type, const Value *columns) {
    Value rows[4];
    FOR_RANGE (index, type->columns)
        rows[index] = cofactors(expander, columns, type->columns, index);
    Value scale = unary(expander, OP_RECIPROCAL, dot_product(expander, columns[0], rows[0]));
    FOR_RANGE (index, type->columns)
        rows[index] = binary(expander, OP_MULTIPLY, rows[index], scale);
    return transposed(expander, type, rows);
}

Value expand_matrix(const Expander *expander, Op op, const Type *type, const Value *values) {
    Value columns[4];
    switch (op) {
    case OP_CROSS: return minors(expander, values[0], values[1], 0x021, 0x102);
    case OP_MATRIX_MULTIPLY: return multiply(expander, type, values[0], values[1]);
    case OP_OUTER_PRODUCT: return outer_product(expander, type, values[0], values[1]);
    case OP_TRANSPOSE: split(expander, values[0], columns); return transposed(expander, type, columns);
    case OP_INVERSE: split(expander, values[0], columns); return inverse(expander, type, columns);
    case OP_DETERMINANT:
        split(expander, values[0], columns);
        return dot_product(expander, columns[0], cofactors(expander, columns, type_in(expander, values[0])->rows, 0));
    default: return type->kind == TYPE_MATRIX ? by_column(expander, op, type, values) : NO_VALUE;
    }
}
