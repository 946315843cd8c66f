/* The rules of the functions on cooperative matrices and vectors, and on tensors. Their types have parameters, so a
 * signature says only which kind each argument is of. */
#include "front/builtins/functions.h"

enum { MATRIX_SCOPE, MATRIX_ROWS, MATRIX_COLUMNS, MATRIX_USE, KHR_MATRIX_PARAMETERS };
enum { USE_A, USE_B, USE_ACCUMULATOR };
enum { TENSOR_NONTEMPORAL = 1, TENSOR_OUT_OF_BOUNDS_VALUE = 2 };

static const Type *argument_type(const Call *call, uint32_t index) {
    return index < call->count ? built_type(call->builder, call->arguments[index].value) : VOID_TYPE;
}

/* Reports "argument N of 'f' must be `wanted`" unless it holds. */
static bool require(const Call *call, bool holds, uint32_t index, const char *wanted) {
    if (!holds)
        report_error(call->language->job, index < call->count ? call->arguments[index].range : call->range,
                     "argument %lu of '%s' must be %s", (unsigned long)index + 1, call->name, wanted);
    return holds;
}

static bool require_end(const Call *call, uint32_t count) {
    if (call->count != count)
        report_error(call->language->job, call->range, "'%s' takes %lu arguments here, not %lu", call->name,
                     (unsigned long)count, (unsigned long)call->count);
    return call->count == count;
}

static bool is_spelled(const Type *type, SpelledType opcode) {
    return type->kind == TYPE_SPIRV && type->length == opcode;
}

static bool known_to_differ(const Call *call, Value a, Value b) {
    const Module *module = call->builder->module;
    return is_constant(module, a) && is_constant(module, b) &&
           constant_integer(module, a) != constant_integer(module, b);
}

/* ---- Matrices ---- */

static bool require_family(const Call *call, bool is_khr) {
    FOR_RANGE (i, call->count) {
        const Type *type = argument_type(call, i);
        if (type->kind == TYPE_COOPERATIVE_MATRIX &&
            !require(call, (type->parameter_count == KHR_MATRIX_PARAMETERS) == is_khr, i,
                     is_khr ? "a coopmat" : "a matrix of GL_NV_cooperative_matrix"))
            return false;
    }
    return true;
}

static bool require_use(const Call *call, uint32_t index, unsigned use) {
    static const char uses[][40] = {"a matrix of gl_MatrixUseA", "a matrix of gl_MatrixUseB",
                                    "a matrix of gl_MatrixUseAccumulator"};
    Value stated = argument_type(call, index)->parameters[MATRIX_USE];
    return require(call, !known_to_differ(call, stated, constant_uint(call->builder->module, use)), index, uses[use]);
}

static void check_product(const Call *call) {
    const Value *a = argument_type(call, 0)->parameters, *b = argument_type(call, 1)->parameters,
                *c = argument_type(call, 2)->parameters;
    if (known_to_differ(call, a[MATRIX_COLUMNS], b[MATRIX_ROWS]) ||
        known_to_differ(call, a[MATRIX_ROWS], c[MATRIX_ROWS]) ||
        known_to_differ(call, b[MATRIX_COLUMNS], c[MATRIX_COLUMNS]) ||
        known_to_differ(call, a[MATRIX_SCOPE], b[MATRIX_SCOPE]) ||
        known_to_differ(call, a[MATRIX_SCOPE], c[MATRIX_SCOPE]))
        report_error(call->language->job, call->range, "'%s' needs matrices of M x K, K x N and M x N, with one scope",
                     call->name);
}

static COLD const char *describe_function(Arena *arena, const Type *result, const Type *const *parameters,
                                          uint32_t count) {
    Text text = {.arena = arena};
    text_printf(&text, "a function such as '%s f(", type_name(arena, result));
    FOR_RANGE (i, count)
        text_printf(&text, "%s%s", i ? ", " : "", parameters[i] ? type_name(arena, parameters[i]) : "Reference");
    text_string(&text, ")'");
    return text_finish(&text);
}

/* A NULL parameter type stands for any buffer reference. */
static void require_function(const Call *call, uint32_t index, const Type *result, const Type *const *parameters,
                             uint32_t count) {
    if (!require(call, is_spelled(argument_type(call, index), SPELLED_FUNCTION), index, "the name of a function"))
        return;
    const Inst *name = inst_of(call->builder->function, call->arguments[index].value);
    if (name->op != OP_FUNCTION)
        return;
    const Function *function = call->builder->module->functions.items[name->immediate];
    bool fits = function->return_type == result && function->parameter_count == count;
    for (uint32_t i = 0; fits && i < count; i++) {
        const Parameter *given = &function->parameters[i];
        fits = !passed_as_place(given) &&
               (parameters[i] ? given->type == parameters[i] : given->type->kind == TYPE_POINTER);
    }
    if (!fits)
        require(call, false, index, describe_function(call->builder->module->arena, result, parameters, count));
}

/* (result, matrix, function, anything that the function takes besides) */
static void check_per_element(const Call *call) {
    const Type *matrix = argument_type(call, 1), *component = scalar_type(matrix->scalar);
    const Type **parameters = NEW_UNINITIALIZED(call->builder->module->arena, const Type *, call->count);
    parameters[0] = parameters[1] = UINT_TYPE;
    parameters[2] = component;
    for (uint32_t i = 3; i < call->count; i++)
        parameters[i] = argument_type(call, i) == matrix ? component : argument_type(call, i);
    if (require(call, argument_type(call, 0) == matrix, 0, "of the type of argument 2"))
        require_function(call, 2, component, parameters, call->count);
}

static void check_reduction(const Call *call) {
    const Type *component = scalar_type(argument_type(call, 1)->scalar);
    if (require_use(call, 0, USE_ACCUMULATOR) && require_use(call, 1, USE_ACCUMULATOR) &&
        require(call, known_integer(call, 2) - 1 < 4, 2, "one of the gl_CooperativeMatrixReduce constants"))
        require_function(call, 3, component, (const Type *[]){component, component}, 2);
}

/* ---- Tensor layouts and views ---- */

static uint32_t dimension_count(const Call *call, const Type *addressing) {
    return (uint32_t)constant_integer(call->builder->module, addressing->parameters[0]);
}

/* (layout or view, integers): `each` for each dimension, and `more` besides. */
static void check_setter(const Call *call, SpelledType kind, uint32_t each, uint32_t more, Value *values) {
    const Type *type = argument_type(call, 0);
    if (!require(call, is_spelled(type, kind), 0,
                 kind == SPELLED_TENSOR_VIEW ? "a tensorViewNV" : "a tensorLayoutNV") ||
        !require_end(call, 1 + each * dimension_count(call, type) + more))
        return;
    for (uint32_t i = 1; i < call->count; i++) {
        type = argument_type(call, i);
        if (require(call, type->kind == TYPE_SCALAR && scalar_is_integer(type->scalar), i, "an integer"))
            values[i] = build_convert(call->builder, values[i], SCALAR_UINT);
    }
}

/* (matrix, buffer, offset, layout [, view] [, decoding function [, another for vectors]]) */
static void check_tensor_access(const Call *call, bool may_decode) {
    uint32_t next = 3;
    const Type *layout = argument_type(call, next);
    if (!require(call, is_spelled(layout, SPELLED_TENSOR_LAYOUT), next, "a tensorLayoutNV"))
        return;
    next += is_spelled(argument_type(call, next + 1), SPELLED_TENSOR_VIEW) ? 2 : 1;
    if (may_decode && next < call->count) {
        const Type *coordinates = array_type(call->builder->module, UINT_TYPE, dimension_count(call, layout));
        require_function(call, next++, scalar_type(argument_type(call, 0)->scalar),
                         (const Type *[]){NULL, coordinates, coordinates}, 3);
        next += has_extension(call->language, NV_cooperative_matrix_decode_vector) &&
                is_spelled(argument_type(call, next), SPELLED_FUNCTION);
    }
    require_end(call, next);
}

/* ---- GL_ARM_tensors ---- */

/* (tensor, coordinates, data [, operands [, value out of bounds]]) */
static void check_tensor_transfer(const Call *call, bool reads) {
    const Type *tensor = argument_type(call, 0), *data = argument_type(call, 2), *element = scalar_type(tensor->scalar);
    const Type *coordinates = array_type(call->builder->module, UINT_TYPE, tensor->length);
    require(call, argument_type(call, 1) == coordinates, 1, "an array with a uint for each of the tensor's dimensions");
    require(call, (data->kind == TYPE_ARRAY && data->length ? data->element : data) == element, 2,
            "one element of the tensor, or an array of them");
    if (call->count == 3)
        return;
    const Type *type = argument_type(call, 3);
    bool is_mask =
        (type == UINT_TYPE || type == INT_TYPE) && is_constant(call->builder->module, call->arguments[3].value);
    uint32_t mask = is_mask ? known_integer(call, 3) : UINT32_MAX;
    bool has_default = mask & TENSOR_OUT_OF_BOUNDS_VALUE;
    if (require(call, mask <= TENSOR_NONTEMPORAL + (reads ? TENSOR_OUT_OF_BOUNDS_VALUE : 0u), 3,
                "a constant of the gl_TensorOperands that suit it") &&
        require_end(call, has_default ? 5 : 4) && has_default)
        require(call, argument_type(call, 4) == element, 4, "of the tensor's element type");
}

/* ---- GL_QCOM_cooperative_matrix_conversion ---- */

static bool require_numbers(const Call *call, uint32_t index) {
    const Type *type = argument_type(call, index);
    return require(call, type->length && type->element->kind == TYPE_SCALAR && type->element != BOOL_TYPE, index,
                   "a sized array of numbers");
}

static void check_array_conversion(const Call *call, bool keeps_bits) {
    uint32_t last = call->count - 1;
    if (!require_numbers(call, 0) || !require_numbers(call, last))
        return;
    const Type *from = argument_type(call, 0), *to = argument_type(call, last);
    if (!keeps_bits)
        require(call, to->element == from->element, last, "an array of the same elements");
    else if (!from->specialized_length && !to->specialized_length)
        require(call,
                from->length * scalar_bits(from->element->scalar) == to->length * scalar_bits(to->element->scalar),
                last, "an array of as many bytes");
}

/* An invocation holds one row of the matrix, or one column of a matrix B: as its components, or packed in uints. */
static void check_line_conversion(const Call *call, uint32_t array_index, uint32_t matrix_index) {
    enum { FACTOR_LINE_BITS = 256, SCOPE_SUBGROUP = 3 };
    Module *module = call->builder->module;
    const Type *array = argument_type(call, array_index), *matrix = argument_type(call, matrix_index);
    if (!require_numbers(call, array_index) || !require_family(call, true) ||
        !require(call, array->element->scalar == matrix->scalar || array->element == UINT_TYPE, array_index,
                 "an array of the matrix's components, or of uints") ||
        !require(call, !known_to_differ(call, matrix->parameters[MATRIX_SCOPE], constant_uint(module, SCOPE_SUBGROUP)),
                 matrix_index, "a matrix of gl_ScopeSubgroup") ||
        !is_constant(module, matrix->parameters[MATRIX_USE]))
        return;
    int64_t use = constant_integer(module, matrix->parameters[MATRIX_USE]);
    Value length = matrix->parameters[use == USE_B ? MATRIX_ROWS : MATRIX_COLUMNS];
    if (!is_constant(module, length))
        return;
    int64_t bits = constant_integer(module, length) * scalar_bits(matrix->scalar);
    if (require(call, use == USE_ACCUMULATOR || bits == FACTOR_LINE_BITS, matrix_index,
                use == USE_B ? "a matrix with columns of 32 bytes" : "a matrix with rows of 32 bytes"))
        require(call, array->specialized_length || (int64_t)array->length * scalar_bits(array->element->scalar) == bits,
                array_index,
                use == USE_B ? "of the size of a column of the matrix" : "of the size of a row of the matrix");
}

/* ---- All of them ---- */

/* Only what goes through a tensor layout may be of any type. */
static void check_buffers(const Call *call, bool holds_anything) {
    FOR_RANGE (i, call->count) {
        const Type *type = argument_type(call, i);
        const Function *function = call->builder->function;
        if (type->kind != TYPE_ARRAY || is_long_vector(type) || !is_place(function, call->arguments[i].value))
            continue;
        bool is_plain =
            (is_scalar_or_vector(type->element) || is_long_vector(type->element)) && !(type->contents & HOLDS_BOOL);
        require(call, is_plain || holds_anything, i, "an array of scalars or vectors of numbers");
        require(call, place_storage(function, call->arguments[i].value) != STORAGE_TASK_PAYLOAD, i,
                "in a buffer block or a shared variable");
    }
}

static void check_vectors(const Call *call, uint32_t count) {
    FOR_RANGE (i, count)
        require(call, is_long_vector(argument_type(call, i)), i, "a cooperative vector");
}

static bool has_other_length(const Call *call, uint32_t vector, uint32_t length) {
    const Type *type = argument_type(call, vector);
    return !type->specialized_length &&
           known_to_differ(call, call->arguments[length].value, constant_uint(call->builder->module, type->length));
}

/* (result, input, its interpretation, ..., M, K, layout, transpose, stride) */
static void check_vector_product(const Call *call) {
    enum { FIRST_PACKED_INTERPRETATION = 1000491000, AFTER_SIZES = 3 };
    uint32_t k = call->count - AFTER_SIZES - 1;
    Value interpretation = call->arguments[2].value;
    bool is_plain = is_constant(call->builder->module, interpretation) &&
                    constant_integer(call->builder->module, interpretation) < FIRST_PACKED_INTERPRETATION;
    check_vectors(call, 2);
    require(call, !has_other_length(call, 0, k - 1), k - 1, "the length of the result");
    require(call, !is_plain || !has_other_length(call, 1, k), k, "the length of the input");
}

/* (result, matrix) */
static void check_transposed_size(const Call *call) {
    const Value *result = argument_type(call, 0)->parameters, *matrix = argument_type(call, 1)->parameters;
    require(call,
            !known_to_differ(call, result[MATRIX_ROWS], matrix[MATRIX_COLUMNS]) &&
                !known_to_differ(call, result[MATRIX_COLUMNS], matrix[MATRIX_ROWS]),
            0, "of the size of argument 2, transposed");
}

/* (matrix, buffer, element, stride, layout) */
static void check_interleaved_stride(const Call *call) {
    enum { STRIDE = 3, LAYOUT, FIRST_ARM_LAYOUT = 4202 };
    const Module *module = call->builder->module;
    if (!is_constant(module, call->arguments[LAYOUT].value) || known_integer(call, LAYOUT) < FIRST_ARM_LAYOUT ||
        !is_constant(module, call->arguments[STRIDE].value))
        return;
    uint32_t stride = known_integer(call, STRIDE);
    require(call, stride == 1 || stride == 2 || stride == 4, STRIDE, "1, 2 or 4 for an interleaved layout");
}

/* (result, value) */
static void check_saturated_conversion(const Call *call) {
    const Type *result = argument_type(call, 0), *value = argument_type(call, 1);
    if (value->kind != TYPE_COOPERATIVE_MATRIX ||
        !require_family(call, value->parameter_count == KHR_MATRIX_PARAMETERS))
        return;
    bool agree = true;
    /* GL_NV_cooperative_matrix2 lets an accumulator change its use. */
    bool may_change_use =
        value->parameter_count == KHR_MATRIX_PARAMETERS && has_extension(call->language, NV_cooperative_matrix2) &&
        !known_to_differ(call, value->parameters[MATRIX_USE], constant_uint(call->builder->module, USE_ACCUMULATOR));
    FOR_RANGE (i, may_change_use ? MATRIX_USE : value->parameter_count)
        agree &= !known_to_differ(call, result->parameters[i], value->parameters[i]);
    require(call, agree, 0, "of the scope, size and use of argument 2");
}

static void check_matrix_call(const Call *call, Intrinsic intrinsic) {
    if (!require_family(call, intrinsic < INTRINSIC_COOP_MAT_LOAD_NV))
        return;
    switch (intrinsic) {
    case INTRINSIC_COOP_MAT_LOAD:
    case INTRINSIC_COOP_MAT_STORE: check_interleaved_stride(call); break;
    case INTRINSIC_COOP_MAT_MUL_ADD:
        if (require_use(call, 0, USE_A) && require_use(call, 1, USE_B) && require_use(call, 2, USE_ACCUMULATOR))
            check_product(call);
        break;
    case INTRINSIC_COOP_MAT_MUL_ADD_NV: check_product(call); break;
    case INTRINSIC_COOP_MAT_LOAD_TENSOR_NV: check_tensor_access(call, true); break;
    case INTRINSIC_COOP_MAT_STORE_TENSOR_NV: check_tensor_access(call, false); break;
    case INTRINSIC_COOP_MAT_REDUCE_NV: check_reduction(call); break;
    case INTRINSIC_COOP_MAT_PER_ELEMENT_NV: check_per_element(call); break;
    case INTRINSIC_COOP_MAT_TRANSPOSE_NV:
        if (require_use(call, 0, USE_B) && require_use(call, 1, USE_ACCUMULATOR))
            check_transposed_size(call);
        break;
    default: break;
    }
}

void check_tensor_call(const Call *call, Intrinsic intrinsic, Value *values) {
    bool is_on_matrices = intrinsic >= INTRINSIC_COOP_MAT_LOAD && intrinsic <= INTRINSIC_COOP_MAT_MUL_ADD_NV;
    if (is_on_matrices ||
        (intrinsic >= INTRINSIC_COOP_VEC_MAT_MUL_NV && intrinsic <= INTRINSIC_COOP_VEC_REDUCE_SUM_ACCUMULATE_NV))
        check_buffers(call, intrinsic == INTRINSIC_COOP_MAT_LOAD_TENSOR_NV ||
                                intrinsic == INTRINSIC_COOP_MAT_STORE_TENSOR_NV);
    switch (intrinsic) {
    case INTRINSIC_SET_TENSOR_LAYOUT_BLOCK_SIZE_NV:
    case INTRINSIC_SET_TENSOR_LAYOUT_DIMENSION_NV:
    case INTRINSIC_SET_TENSOR_LAYOUT_STRIDE_NV: check_setter(call, SPELLED_TENSOR_LAYOUT, 1, 0, values); break;
    case INTRINSIC_SLICE_TENSOR_LAYOUT_NV: check_setter(call, SPELLED_TENSOR_LAYOUT, 2, 0, values); break;
    case INTRINSIC_SET_TENSOR_LAYOUT_CLAMP_VALUE_NV: check_setter(call, SPELLED_TENSOR_LAYOUT, 0, 1, values); break;
    case INTRINSIC_SET_TENSOR_VIEW_DIMENSIONS_NV:
    case INTRINSIC_SET_TENSOR_VIEW_STRIDE_NV: check_setter(call, SPELLED_TENSOR_VIEW, 1, 0, values); break;
    case INTRINSIC_SET_TENSOR_VIEW_CLIP_NV: check_setter(call, SPELLED_TENSOR_VIEW, 0, 4, values); break;
    case INTRINSIC_COOP_VEC_MAT_MUL_NV:
    case INTRINSIC_COOP_VEC_MAT_MUL_ADD_NV: check_vector_product(call); break;
    case INTRINSIC_SATURATED_CONVERT: check_saturated_conversion(call); break;
    case INTRINSIC_COOP_VEC_OUTER_PRODUCT_ACCUMULATE_NV: check_vectors(call, 2); break;
    case INTRINSIC_COOP_VEC_LOAD_NV:
    case INTRINSIC_COOP_VEC_STORE_NV:
    case INTRINSIC_COOP_VEC_REDUCE_SUM_ACCUMULATE_NV: check_vectors(call, 1); break;
    case INTRINSIC_BITCAST_QCOM: check_array_conversion(call, true); break;
    case INTRINSIC_EXTRACT_SUB_ARRAY_QCOM: check_array_conversion(call, false); break;
    case INTRINSIC_VECTOR_TO_COOPMAT_QCOM: check_line_conversion(call, 0, 1); break;
    case INTRINSIC_COOPMAT_TO_VECTOR_QCOM: check_line_conversion(call, 1, 0); break;
    case INTRINSIC_TENSOR_READ_ARM: check_tensor_transfer(call, true); break;
    case INTRINSIC_TENSOR_WRITE_ARM: check_tensor_transfer(call, false); break;
    case INTRINSIC_TENSOR_SIZE_ARM:
        require(call, known_integer(call, 1) < argument_type(call, 0)->length, 1, "below the tensor's rank");
        break;
    default:
        if (is_on_matrices)
            check_matrix_call(call, intrinsic);
    }
}
