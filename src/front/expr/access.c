/* Names, members, swizzles, indices and lengths (GLSL 4.60, 5.5 to 5.7). */
#include "front/decl/declaration.h"

enum { MOST_MEMBERS_SEARCHED = 16 };

/* A part of `base`: it lies in the same variable, under the same qualifiers. */
static Expr *new_part(Parser *parser, ExprKind kind, const Type *type, Range range, Expr *base) {
    Expr *expr = pool_alloc(parser, sizeof *expr);
    *expr = *base;
    expr->kind = kind;
    expr->type = type;
    expr->range = range;
    expr->first = base;
    expr->next = NULL;
    expr->symbol = base->flags & EXPR_IN_PLACE ? base->symbol : NULL;
    return expr;
}

static Expr *make_member(Parser *parser, Expr *base, uint32_t index, Range range) {
    const Member *member = &base->type->members[index];
    Expr *expr = new_part(parser, EXPR_MEMBER, member->type, range, base);
    expr->index = index;
    expr->precision = member->qualifiers.precision;
    expr->format = member->qualifiers.format;
    expr->qualifiers |= member->qualifiers.flags;
    return member->type == ERROR_TYPE ? error_expr(parser, range) : fold(parser, expr);
}

static Expr *make_variable(Parser *parser, Symbol *symbol, const Type *type, Range range) {
    Expr *expr = new_expr(parser, EXPR_VARIABLE, type, range);
    expr->symbol = symbol;
    expr->flags = EXPR_VARIES | EXPR_IN_PLACE | (symbol->flags & QUALIFIER_NONUNIFORM ? EXPR_NONUNIFORM : 0);
    expr->precision = symbol->precision;
    expr->format = symbol->format;
    expr->qualifiers = symbol->flags;
    if (symbol->variable && symbol->variable->storage >= STORAGE_BUFFER)
        expr->cost = COST_UNSAFE;
    return expr;
}

static COLD Expr *make_unusual_name(Parser *parser, Identifier *identifier, const Symbol *symbol, Range range) {
    if (!symbol && same_string(identifier->text, "gl_WorkGroupSize") && has_workgroups(parser))
        return make_workgroup_size(parser, range);
    uint16_t family = symbol ? 0 : builtin_family_of(identifier);
    if (symbol ? symbol->kind == SYMBOL_FUNCTION : family && builtin_family_is_available(&parser->language, family))
        complain(parser, range, "'%s' is a function; to call it, write %s(...)", identifier->text, identifier->text);
    else if (!symbol)
        report_undeclared(parser, identifier, range, "name");
    else if (symbol->kind == SYMBOL_BLOCK_NAME)
        complain(parser, range, "'%s' is the name of a block; use its instance name, or a member's name alone",
                 identifier->text);
    else if (symbol->left_out)
        complain(parser, range, "'%s' is not in this shader's redeclaration of its block; add it there",
                 identifier->text);
    return error_expr(parser, range);
}

Expr *make_name(Parser *parser, Identifier *identifier, Range range) {
    Symbol *symbol = identifier->symbol;
    if (symbol && symbol->kind == SYMBOL_FUNCTION && !since(parser, 120, 100) && symbol->shadowed)
        symbol = symbol->shadowed;
    if (!symbol || symbol->kind > SYMBOL_MEMBER || symbol->left_out || symbol->type == ERROR_TYPE)
        return make_unusual_name(parser, identifier, symbol, range);
    if (symbol->kind == SYMBOL_VARIABLE)
        return make_variable(parser, symbol, symbol_type(symbol), range);
    if (symbol->kind == SYMBOL_MEMBER)
        return make_member(parser, make_variable(parser, symbol, symbol->variable->type, range), symbol->member, range);
    Expr *expr = value_expr(parser, symbol->value, range);
    expr->precision = symbol->precision;
    expr->symbol = symbol;
    expr->qualifiers = symbol->flags & QUALIFIERS_ACCESS;
    if (symbol->is_parameter)
        expr->flags = EXPR_VARIES | (symbol->flags & QUALIFIER_NONUNIFORM ? EXPR_NONUNIFORM : 0);
    return expr;
}

/* ---- Members and swizzles ---- */

static uint32_t hash_member(const Type *record, const char *name) {
    return hash_mix(record->id, hash_bytes(name, strlen(name)));
}

static uint32_t find_indexed_member(const Parser *parser, const Type *record, const char *name) {
    HashProbe probe = hash_probe(&parser->member_index, hash_member(record, name));
    for (uint32_t entry; (entry = hash_next(&probe));)
        if (entry <= record->length && same_string(record->members[entry - 1].name, name))
            return entry - 1;
    return record->length;
}

uint32_t find_member(Parser *parser, const Type *record, const char *name) {
    uint32_t index = 0;
    if (record->length <= MOST_MEMBERS_SEARCHED) {
        while (index < record->length &&
               (record->members[index].name[0] != name[0] || !same_string(record->members[index].name, name)))
            index++;
        return index;
    }
    index = find_indexed_member(parser, record, name);
    if (index < record->length || find_indexed_member(parser, record, record->members[0].name) == 0)
        return index;
    FOR_RANGE (i, record->length)
        hash_insert(parser->scratch, &parser->member_index, hash_member(record, record->members[i].name), i + 1);
    return find_indexed_member(parser, record, name);
}

static COLD Expr *reject_member(Parser *parser, const Type *record, const char *name, Range range) {
    if (parser->has_lost_members)
        return error_expr(parser, range);
    Speller speller = {name};
    FOR_RANGE (i, record->length)
        offer_spelling(&speller, record->members[i].name);
    return REJECT(parser, range, "'%s' has no member '%s'%s", spell(parser, record), name,
                  spelling_hint(parser, &speller));
}

static Expr *make_swizzle(Parser *parser, Expr *base, const Identifier *field, Range field_range) {
    /* The set of letters, counted from one, times four; plus the component. */
    static const uint8_t letters[128] = {['x'] = 4,  ['y'] = 5,  ['z'] = 6,  ['w'] = 7,  ['r'] = 8,  ['g'] = 9,
                                         ['b'] = 10, ['a'] = 11, ['s'] = 12, ['t'] = 13, ['p'] = 14, ['q'] = 15};
    const char *text = field->text;
    uint32_t lanes = 0;
    FOR_RANGE (i, field->length) {
        unsigned letter = letters[text[i] & 127];
        if (!letter)
            return REJECT(parser, field_range,
                          "'%s' has no member '%s'; its components are named from xyzw, rgba or stpq",
                          spell(parser, base->type), text);
        if (letter / 4 != letters[text[0] & 127] / 4u)
            return REJECT(parser, field_range,
                          "the swizzle '%s' mixes sets of letters; keep to one of xyzw, rgba and stpq", text);
        if (letter % 4 >= base->type->rows)
            return REJECT(parser, field_range, "'%s' has no component '%c'; it has only .%.*s",
                          spell(parser, base->type), text[i], base->type->rows, "xyzw");
        if (i == 4)
            return REJECT(parser, field_range, "the swizzle '%s' picks more than four components", text);
        lanes |= lane_bits(i, letter % 4);
    }
    if (base->type->kind == TYPE_SCALAR && !need_feature(parser, FEATURE_SCALAR_SWIZZLE, field_range))
        return error_expr(parser, field_range);
    Expr *expr = new_part(parser, EXPR_SWIZZLE, vector_type(base->type->scalar, field->length),
                          (Range){base->range.first, field_range.end}, base);
    expr->lanes = lanes;
    return fold(parser, expr);
}

static Expr *make_dereference(Parser *parser, Expr *pointer) {
    if (!pointer->type->element)
        return REJECT(parser, pointer->range, "the block '%s' is declared but not yet defined", pointer->type->name);
    Expr *block =
        new_operation(parser, EXPR_DEREFERENCE, OP_DEREFERENCE, pointer->type->element, pointer->range, pointer);
    block->flags = EXPR_VARIES | EXPR_IN_PLACE | (pointer->flags & EXPR_HAS_EFFECTS);
    block->cost = COST_UNSAFE;
    block->qualifiers =
        pointer->qualifiers & (pointer->type->kind == TYPE_BUFFER ? QUALIFIERS_MEMORY : QUALIFIERS_ACCESS);
    return block;
}

Expr *make_field(Parser *parser, Expr *base, Identifier *field, Range field_range) {
    if (is_scalar_or_vector(base->type))
        return make_swizzle(parser, base, field, field_range);
    if ((base->type->kind == TYPE_POINTER || base->type->kind == TYPE_BUFFER) &&
        is_error(base = make_dereference(parser, base)))
        return base;
    if (!is_record(base->type))
        return REJECT(parser, field_range, "'%s' has no member '%s'%s", spell(parser, base->type), field->text,
                      same_string(field->text, "length") ? "; write length()"
                      : part_count(base->type)           ? "; index it with [] first"
                                                         : "");
    uint32_t index = find_member(parser, base->type, field->text);
    if (index == base->type->length)
        return reject_member(parser, base->type, field->text, field_range);
    return make_member(parser, base, index, (Range){base->range.first, field_range.end});
}

/* ---- Indices ---- */

static bool is_per_vertex_array(const Expr *expr) {
    return expr->kind == EXPR_VARIABLE && expr->symbol->variable && expr->symbol->variable->per_vertex;
}

/* Its length comes from what is bound to it. */
static bool is_runtime_array(const Parser *parser, const Expr *array) {
    if (array->kind != EXPR_MEMBER || array->index + 1 != array->first->type->length)
        return false;
    Storage storage = storage_of(array);
    return storage == STORAGE_BUFFER || storage == STORAGE_POINTER || storage == STORAGE_SHADER_RECORD ||
           is_heap(storage) ||
           (storage == STORAGE_UNIFORM && has_extension(&parser->language, EXT_uniform_buffer_unsized_array));
}

static bool is_descriptor_array(const Parser *parser, const Expr *array) {
    Storage storage = storage_of(array);
    return array->kind == EXPR_VARIABLE && has_feature(parser, FEATURE_UNSIZED_DESCRIPTORS) &&
           (storage == STORAGE_UNIFORM || storage == STORAGE_BUFFER);
}

/* What the array is of, if GLSL ES lets only constants index it; otherwise NULL. */
static const char *es_fixed_elements(const Parser *parser, const Expr *array) {
    TypeKind kind = without_arrays(array->type)->kind;
    Storage storage = storage_of(array);
    if (kind == TYPE_IMAGE && !is_vulkan(parser))
        return "images";
    if (kind == TYPE_BLOCK && storage == STORAGE_BUFFER)
        return "buffer blocks";
    bool is_colour = storage == STORAGE_OUTPUT && in_stage(parser, SWZ_STAGE_FRAGMENT) &&
                     !array->symbol->variable->qualifiers.builtin;
    return is_colour && since(parser, 0, 300) ? "fragment outputs" : NULL;
}

/* For an index whose value is not known yet: it varies, or depends on a specialization constant. */
static bool check_unknown_index(Parser *parser, const Expr *array, const Expr *index) {
    const Type *element = without_arrays(array->type);
    if (is_unsized_array(array->type) && !is_runtime_array(parser, array) && !is_per_vertex_array(array) &&
        !is_descriptor_array(parser, array)) {
        bool may_be_bound = is_vulkan(parser) && (element->contents & HOLDS_OPAQUE || element->kind == TYPE_BLOCK);
        complain(parser, index->range, "an array with no size can be indexed only by a constant; declare its size%s",
                 may_be_bound ? ", or enable GL_EXT_nonuniform_qualifier" : "");
        return false;
    }
    if (array->type->kind != TYPE_ARRAY || is_constant_expression(index))
        return true;
    const char *fixed =
        is_es(parser) && !has_feature(parser, FEATURE_NONUNIFORM) ? es_fixed_elements(parser, array) : NULL;
    if (fixed) {
        complain(parser, index->range, "in GLSL ES, an array of %s can be indexed only by a constant", fixed);
        return false;
    }
    Storage storage = storage_of(array);
    bool is_resource = (element->kind == TYPE_SAMPLER && since(parser, 130, 300)) ||
                       (element->kind == TYPE_BLOCK && (storage == STORAGE_UNIFORM || storage == STORAGE_BUFFER));
    return !is_resource || need_feature(parser, FEATURE_DYNAMIC_RESOURCE_INDEX, index->range);
}

static Builtin builtin_of(const Expr *expr) {
    if (expr->kind == EXPR_MEMBER)
        return expr->first->type->members[expr->index].qualifiers.builtin;
    return expr->kind == EXPR_VARIABLE && expr->symbol->variable ? expr->symbol->variable->qualifiers.builtin
                                                                 : BUILTIN_NONE;
}

static bool check_constant_index(Parser *parser, const Expr *base, const Expr *index) {
    const Type *type = base->type;
    int64_t number = constant_integer(parser->module, index->value), count = part_count(type);
    if (number < 0 || (count && number >= count && !type->specialized_length)) {
        if (count)
            complain(parser, index->range, "the index %lld is outside '%s', whose indices are 0 to %lld",
                     (long long)number, spell(parser, type), (long long)count - 1);
        else
            complain(parser, index->range, "the index %lld is negative", (long long)number);
        return false;
    }
    Use *use = type->kind == TYPE_ARRAY ? use_of(base) : NULL;
    if (!use)
        return true;
    Limit limit = count || is_runtime_array(parser, base) ? LIMIT_COUNT
                  : builtin_of(base)                      ? builtin_array_limit(builtin_of(base))
                                                          : LIMIT_TYPE_SIZE;
    if (limit != LIMIT_COUNT && number >= parser->job->limits[limit]) {
        report_limit(parser->job, index->range, limit, "this index");
        return false;
    }
    use->least_length = MAX(use->least_length, (uint32_t)MIN(number, INT32_MAX) + 1);
    return true;
}

Expr *make_index(Parser *parser, Expr *base, Expr *index, Range range) {
    const Type *type = base->type;
    if (!is_integer_scalar(index->type))
        return REJECT(parser, index->range, "an index must be an integer, not '%s'; convert it with int(...)",
                      spell(parser, index->type));
    excuse_reading(parser, index);
    if (type->kind == TYPE_POINTER) {
        uint32_t access = base->qualifiers & QUALIFIERS_ACCESS;
        Expr *moved = make_binary(parser, &(Token){.kind = TOKEN_PLUS, .position = index->range.first}, base, index);
        moved->qualifiers = access;
        return moved;
    }
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_VECTOR && type->kind != TYPE_MATRIX &&
        type->kind != TYPE_COOPERATIVE_MATRIX)
        return REJECT(parser, base->range, "'%s' cannot be indexed; only arrays, vectors and matrices can",
                      spell(parser, type));
    if (is_known(index) ? !check_constant_index(parser, base, index) : !check_unknown_index(parser, base, index))
        return error_expr(parser, range);
    Expr *expr = new_part(parser, EXPR_INDEX, part_type(type, 0), range, pair(base, index));
    absorb(expr, index);
    if (!is_known(index) || type->specialized_length || type->kind == TYPE_COOPERATIVE_MATRIX) {
        Use *use = use_of(base);
        if (use)
            use->flags |= USE_DYNAMIC_INDEX;
        expr->cost = COST_UNSAFE;
        if (type->kind != TYPE_VECTOR)
            expr->flags |= EXPR_IN_PLACE | EXPR_UNFOLDED;
    }
    return fold(parser, expr);
}

Expr *make_length(Parser *parser, Expr *base, Range range) {
    const Type *type = base->type;
    bool is_array = type->kind == TYPE_ARRAY;
    if (!is_array && type->kind != TYPE_VECTOR && type->kind != TYPE_MATRIX && type->kind != TYPE_COOPERATIVE_MATRIX)
        return REJECT(parser, range, "'%s' has no length(); only arrays, vectors and matrices do", spell(parser, type));
    if (!need_feature(parser, is_array ? FEATURE_ARRAY_VALUES : FEATURE_VECTOR_LENGTH, range))
        return error_expr(parser, range);
    Expr *length;
    if (type->specialized_length) {
        length = value_expr(parser, type->specialized_length, range);
        convert_to(parser, length, INT_TYPE);
    } else if (type->kind == TYPE_COOPERATIVE_MATRIX && parser->in_array_size) {
        Value any = undefined_value(parser->module, type);
        length = value_expr(parser, intern_global(parser->module, OP_ARRAY_LENGTH, INT_TYPE, 0, &any, 1), range);
    } else if (part_count(type)) {
        length = value_expr(parser, constant_int(parser->module, (int32_t)part_count(type)), range);
    } else {
        if (is_heap(storage_of(base)))
            return REJECT(parser, range, "an array that runs to the end of a heap has no length()");
        if (is_per_vertex_array(base))
            return REJECT(parser, range, "the length of this array is not known above the layout that sizes it");
        if (is_array && storage_of(base) == STORAGE_POINTER && root_of(base)->first->type->kind == TYPE_POINTER)
            return REJECT(parser, range, "an array behind a buffer reference has no length(); pass its length along");
        if (is_array && !is_runtime_array(parser, base) && !need_feature(parser, FEATURE_LINK_TIME_LENGTH, range))
            return error_expr(parser, range);
        length = new_operation(parser, EXPR_LENGTH, OP_ARRAY_LENGTH, INT_TYPE, range, base);
        length->flags |= EXPR_VARIES;
        length->precision = parser->precision_matters ? PRECISION_HIGH : PRECISION_NONE;
        return length;
    }
    /* The operand still runs, for its effects (GLSL ES 3.20, 4.1.9). */
    return base->flags & EXPR_HAS_EFFECTS ? make_sequence(parser, base, length) : length;
}

Expr *make_nonuniform(Expr *expr) {
    expr->flags |= EXPR_NONUNIFORM;
    if (expr->kind == EXPR_INDEX)
        expr->first->next->flags |= is_known(expr->first->next) ? 0 : EXPR_NONUNIFORM;
    if (expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER || expr->kind == EXPR_COMBINE)
        make_nonuniform(expr->first);
    if (expr->kind == EXPR_COMBINE)
        make_nonuniform(expr->first->next);
    return expr;
}
