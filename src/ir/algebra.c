/* Operations that mix components: geometry, matrices and packing (GLSL 4.60, 8.4 to 8.6). */
#include <math.h>

#include "ir/arithmetic.h"

/* Indexed by column, then row. A vector is column 0. */
typedef struct Reals {
    unsigned columns, rows;
    double at[4][4];
} Reals;

static Reals reals_of(const Numeric *numeric) {
    Reals reals = {numeric->type->columns, numeric->type->rows};
    FOR_RANGE (column, reals.columns)
        FOR_RANGE (row, reals.rows)
            reals.at[column][row] = bits_to_real(numeric->type->scalar, numeric->bits[column * reals.rows + row]);
    return reals;
}

static Reals transposed(Reals matrix) {
    Reals result = {matrix.rows, matrix.columns};
    FOR_RANGE (column, result.columns)
        FOR_RANGE (row, result.rows)
            result.at[column][row] = matrix.at[row][column];
    return result;
}

static Reals product(Reals left, Reals right) {
    Reals result = {right.columns, left.rows};
    FOR_RANGE (column, result.columns)
        FOR_RANGE (row, result.rows) {
            result.at[column][row] = left.at[0][row] * right.at[column][0];
            for (unsigned k = 1; k < left.columns; k++)
                result.at[column][row] += left.at[k][row] * right.at[column][k];
        }
    return result;
}

static double dot(Reals a, Reals b) {
    return product(transposed(a), b).at[0][0];
}

/* a * p + b * q, of vectors */
static Reals combination(Reals a, double p, Reals b, double q) {
    FOR_RANGE (row, a.rows)
        a.at[0][row] = a.at[0][row] * p + b.at[0][row] * q;
    return a;
}

static Reals scaled(Reals a, double factor) {
    FOR_RANGE (row, a.rows)
        a.at[0][row] *= factor;
    return a;
}

static Reals single(double number) {
    return (Reals){1, 1, {{number}}};
}

static double determinant(Reals matrix);

static double cofactor(Reals matrix, unsigned skipped_column, unsigned skipped_row) {
    Reals minor = {matrix.columns - 1, matrix.rows - 1};
    FOR_RANGE (column, minor.columns)
        FOR_RANGE (row, minor.rows)
            minor.at[column][row] = matrix.at[column + (column >= skipped_column)][row + (row >= skipped_row)];
    return (skipped_column + skipped_row) % 2 ? -determinant(minor) : determinant(minor);
}

static double determinant(Reals matrix) {
    double sum = matrix.columns == 0;
    FOR_RANGE (column, matrix.columns)
        sum += matrix.at[column][0] * cofactor(matrix, column, 0);
    return sum;
}

static Reals inverse(Reals matrix) {
    Reals result = matrix;
    double whole = determinant(matrix);
    FOR_RANGE (column, matrix.columns)
        FOR_RANGE (row, matrix.rows)
            result.at[row][column] = cofactor(matrix, column, row) / whole;
    return result;
}

static Reals cross(Reals a, Reals b) {
    Reals result = a;
    FOR_RANGE (row, 3)
        result.at[0][row] =
            a.at[0][(row + 1) % 3] * b.at[0][(row + 2) % 3] - b.at[0][(row + 1) % 3] * a.at[0][(row + 2) % 3];
    return result;
}

static Reals refract(Reals incident, Reals normal, double eta) {
    double cosine = dot(normal, incident), k = 1 - eta * eta * (1 - cosine * cosine);
    return k < 0 ? (Reals){1, incident.rows} : combination(incident, eta, normal, -(eta * cosine + sqrt(k)));
}

static bool evaluate_geometry(Op op, const Numeric *arguments, Numeric *result) {
    Reals given[3] = {0}, answer;
    for (int i = 0; i < op_operand_counts[op] && i < 3; i++)
        given[i] = reals_of(&arguments[i]);
    Reals a = given[0], b = given[1], c = given[2];
    if (op == OP_DISTANCE)
        a = combination(a, 1, b, -1);
    switch (op) {
    case OP_LENGTH:
    case OP_DISTANCE: answer = single(sqrt(dot(a, a))); break;
    case OP_DOT: answer = single(dot(a, b)); break;
    case OP_CROSS: answer = cross(a, b); break;
    case OP_NORMALIZE: answer = scaled(a, 1 / sqrt(dot(a, a))); break;
    case OP_FACE_FORWARD: answer = scaled(a, dot(c, b) < 0 ? 1 : -1); break;
    case OP_REFLECT: answer = combination(a, 1, b, -2 * dot(b, a)); break;
    case OP_REFRACT: answer = refract(a, b, c.at[0][0]); break;
    case OP_MATRIX_MULTIPLY: answer = a.columns == 1 ? product(transposed(b), a) : product(a, b); break;
    case OP_OUTER_PRODUCT: answer = product(a, transposed(b)); break;
    case OP_TRANSPOSE: answer = transposed(a); break;
    case OP_DETERMINANT: answer = single(determinant(a)); break;
    case OP_INVERSE: answer = inverse(a); break;
    default: return false;
    }
    FOR_RANGE (column, answer.columns)
        FOR_RANGE (row, answer.rows)
            result->bits[column * answer.rows + row] = real_to_bits(result->type->scalar, answer.at[column][row]);
    return true;
}

static void reinterpret(const Numeric *from, Numeric *to) {
    unsigned from_width = scalar_bits(from->type->scalar), to_width = scalar_bits(to->type->scalar);
    memset(to->bits, 0, sizeof to->bits);
    for (unsigned bit = 0; bit < to_width * to->type->scalar_count; bit += 4)
        to->bits[bit / to_width] |= (from->bits[bit / from_width] >> bit % from_width & 0xF) << bit % to_width;
}

/* The fields of each packed form, in the order of the operations. */
static const Scalar packed_fields[] = {SCALAR_UINT16, SCALAR_INT16, SCALAR_UINT8, SCALAR_INT8, SCALAR_HALF};

/* The field that stands for 1.0. */
static double field_scale(Scalar field) {
    return scalar_is_float(field) ? 1 : (double)(integer_to_bits(field, UINT64_MAX) >> scalar_is_signed(field));
}

static void pack(Scalar field, const Numeric *vector, Numeric *word) {
    Numeric fields = {with_scalar(vector->type, field)};
    FOR_RANGE (i, vector->type->rows) {
        double number = bits_to_real(SCALAR_FLOAT, vector->bits[i]);
        if (!scalar_is_float(field))
            number = nearbyintf((float)(fmin(fmax(number, scalar_is_signed(field) ? -1 : 0), 1) * field_scale(field)));
        fields.bits[i] = real_to_bits(field, number);
    }
    reinterpret(&fields, word);
}

static void unpack(Scalar field, const Numeric *word, Numeric *vector) {
    Numeric fields = {with_scalar(vector->type, field)};
    reinterpret(word, &fields);
    FOR_RANGE (i, vector->type->rows) {
        double number = bits_to_real(field, fields.bits[i]) / field_scale(field);
        vector->bits[i] = real_to_bits(SCALAR_FLOAT, scalar_is_float(field) ? number : fmax(number, -1));
    }
}

bool evaluate_across_components(Op op, const Numeric *arguments, Numeric *result) {
    if (op == OP_BITCAST) {
        reinterpret(arguments, result);
    } else if (op == OP_ANY || op == OP_ALL) {
        uint64_t true_count = 0;
        FOR_RANGE (i, arguments->type->rows)
            true_count += arguments->bits[i];
        result->bits[0] = op == OP_ANY ? true_count > 0 : true_count == arguments->type->rows;
    } else if (op >= OP_PACK_UNORM_2X16 && op <= OP_PACK_HALF_2X16) {
        pack(packed_fields[op - OP_PACK_UNORM_2X16], arguments, result);
    } else if (op >= OP_UNPACK_UNORM_2X16 && op <= OP_UNPACK_HALF_2X16) {
        unpack(packed_fields[op - OP_UNPACK_UNORM_2X16], arguments, result);
    } else {
        return evaluate_geometry(op, arguments, result);
    }
    return true;
}
