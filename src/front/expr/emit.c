/* Turns a checked expression into IR. Operands are evaluated left to right, and each address once. */
#include "front/expr/expression.h"

static Precision own_or(const Expr *expr, Precision context) {
    return expr->precision ? expr->precision : context;
}

/* ---- Places ---- */

/* A constant that is indexed at run time becomes a variable, once. */
static Value constant_table(Parser *parser, const Expr *expr) {
    uint32_t hash = hash_mix(0, expr->value);
    HashProbe probe = hash_probe(&parser->table_index, hash);
    for (uint32_t entry; (entry = hash_next(&probe));)
        if (parser->tables.items[entry - 1]->initializer == expr->value)
            return parser->tables.items[entry - 1]->value;
    const char *name = expr->symbol ? expr->symbol->identifier->text : "table";
    /* A local constant's name may be in use in other functions, and any constant's in other files. */
    name = arena_printf(parser->module->arena, "%s_%lu", name, (unsigned long)parser->tables.count);
    Variable *table = add_variable(parser->module, name, expr->type, STORAGE_PRIVATE, expr->range.first);
    table->initializer = expr->value;
    table->qualifiers.flags = QUALIFIER_READONLY;
    table->qualifiers.precision = expr->precision;
    table->use.flags = USE_READ | USE_DYNAMIC_INDEX;
    table->file_local = true;
    array_push(parser->scratch, &parser->tables, table);
    hash_insert(parser->scratch, &parser->table_index, hash, parser->tables.count);
    return table->value;
}

static Value spill(Parser *parser, const Expr *expr) {
    if (is_known(expr))
        return constant_table(parser, expr);
    Value value = emit_value(parser, expr, PRECISION_NONE);
    Builder *builder = builder_at(parser, expr, expr->precision);
    Value local = build_local(builder, expr->type, 0);
    build_store(builder, local, value);
    return local;
}

static Builder *path_builder(Parser *parser, const Expr *expr, const Expr *chooser) {
    Builder *builder = builder_at(parser, expr, expr->precision);
    builder->flags |= chooser->flags & EXPR_NONUNIFORM ? INST_NONUNIFORM : 0;
    return builder;
}

static Target emit_swizzle_target(Parser *parser, const Expr *expr) {
    Target base = emit_target(parser, expr->first);
    if (expr->type->kind == TYPE_SCALAR && built_type(&parser->builder, base.place)->kind == TYPE_SCALAR)
        return (Target){base.place};
    uint32_t lanes = base.lane_count ? 0 : expr->lanes;
    for (unsigned i = 0; base.lane_count && i < expr->type->rows; i++)
        lanes |= lane_bits(i, swizzle_lane(base.lanes, swizzle_lane(expr->lanes, i)));
    return (Target){base.place, lanes, expr->type->rows};
}

static Target emit_index_target(Parser *parser, const Expr *expr) {
    Target base = emit_target(parser, expr->first);
    Value index = emit_value(parser, expr->first->next, PRECISION_NONE);
    Builder *builder = path_builder(parser, expr, expr->first->next);
    if (base.lane_count) {
        uint64_t lanes[4];
        FOR_RANGE (i, base.lane_count)
            lanes[i] = swizzle_lane(base.lanes, i);
        Value choices = constant_from_components(parser->module, vector_type(SCALAR_INT, base.lane_count), lanes);
        if (built_type(builder, base.place)->kind == TYPE_SCALAR)
            return (Target){base.place};
        index = build2(builder, OP_EXTRACT_DYNAMIC, INT_TYPE, choices, index);
    }
    return (Target){build_index(builder, base.place, index)};
}

static COLD Value emit_heap_block(Parser *parser, const Expr *expr) {
    const Variable *block = expr->symbol->variable;
    Builder *builder = builder_at(parser, expr, PRECISION_NONE);
    Value offset = block->heap_offset;
    if (global_inst(parser->module, offset)->op == OP_VARIABLE)
        offset = build_load(builder, offset);
    return build_unfolded(builder, OP_DEREFERENCE, block->type, block->storage, &offset, 1);
}

Target emit_target(Parser *parser, const Expr *expr) {
    if (expr->kind == EXPR_VARIABLE) {
        bool is_heap_block = UNLIKELY(expr->qualifiers & QUALIFIER_DESCRIPTOR_HEAP) && is_heap(storage_of(expr));
        return (Target){is_heap_block ? emit_heap_block(parser, expr) : expr->symbol->value};
    }
    if (expr->kind == EXPR_COMBINE) {
        note_use(parser, expr->first, USE_READ);
        note_use(parser, expr->first->next, USE_READ);
        Value texture = emit_place(parser, expr->first), sampler = emit_place(parser, expr->first->next);
        return (Target){build2(path_builder(parser, expr, expr), OP_COMBINE, expr->type, texture, sampler)};
    }
    if (!(expr->flags & EXPR_IN_PLACE))
        return (Target){spill(parser, expr)};
    if (expr->kind == EXPR_SWIZZLE)
        return emit_swizzle_target(parser, expr);
    if (expr->kind == EXPR_INDEX)
        return emit_index_target(parser, expr);
    Value base =
        expr->kind == EXPR_MEMBER ? emit_place(parser, expr->first) : emit_value(parser, expr->first, PRECISION_NONE);
    Builder *builder = builder_at(parser, expr, expr->precision);
    return (Target){expr->kind == EXPR_MEMBER ? build_member(builder, base, expr->index)
                                              : build_unfolded(builder, OP_DEREFERENCE, expr->type,
                                                               expr->qualifiers & QUALIFIERS_ACCESS, &base, 1)};
}

static Value component_place(Parser *parser, Target target) {
    return build_index(&parser->builder, target.place, constant_int(parser->module, (int32_t)target.lanes));
}

Value emit_place(Parser *parser, const Expr *expr) {
    Target target = emit_target(parser, expr);
    if (target.lane_count <= 1)
        return target.lane_count ? component_place(parser, target) : target.place;
    Value local = build_local(&parser->builder, expr->type, 0);
    build_store(&parser->builder, local, load_target(parser, target));
    return local;
}

Value load_target(Parser *parser, Target target) {
    Value value = build_load(&parser->builder, target.place);
    return target.lane_count ? build_swizzle(&parser->builder, value, target.lanes, target.lane_count) : value;
}

void store_target(Parser *parser, Target target, Value value) {
    Builder *builder = &parser->builder;
    if (target.lane_count <= 1) {
        build_store(builder, target.lane_count ? component_place(parser, target) : target.place, value);
        return;
    }
    uint32_t spread = 0, mask = 0;
    FOR_RANGE (i, target.lane_count) {
        spread |= lane_bits(swizzle_lane(target.lanes, i), i);
        mask |= 1u << swizzle_lane(target.lanes, i);
    }
    build_masked_store(builder, target.place,
                       build_swizzle(builder, value, spread, built_type(builder, target.place)->rows), mask);
}

static Value emit_load(Parser *parser, const Expr *expr) {
    note_use(parser, expr, USE_READ);
    Target target = emit_target(parser, expr);
    builder_at(parser, expr, expr->precision);
    /* Other invocations may be writing the rest of the vector. */
    if (target.lane_count == 1 && expr->cost == COST_UNSAFE && storage_of(expr) >= STORAGE_BUFFER &&
        storage_of(expr) != STORAGE_LOCAL)
        target = (Target){component_place(parser, target)};
    return load_target(parser, target);
}

/* ---- Operators ---- */

static Value emit_part(Parser *parser, const Expr *expr, Precision precision) {
    const Expr *index = expr->first->next;
    Value base = emit_value(parser, expr->first, precision);
    Value dynamic = expr->kind == EXPR_INDEX && !is_known(index) ? emit_value(parser, index, PRECISION_NONE) : NO_VALUE;
    Builder *builder = builder_at(parser, expr, precision);
    if (expr->kind == EXPR_SWIZZLE)
        return build_swizzle(builder, base, expr->lanes, expr->type->rows);
    if (dynamic)
        return build2(builder, OP_EXTRACT_DYNAMIC, expr->type, base, dynamic);
    return build_extract(builder, base,
                         expr->kind == EXPR_MEMBER ? expr->index
                                                   : (uint32_t)constant_integer(parser->module, index->value));
}

static Value compare_values(Builder *builder, Op op, Value a, Value b) {
    const Type *type = built_type(builder, a);
    if (is_scalar_or_vector(type)) {
        Value each = build_binary(builder, op, a, b);
        return type->kind == TYPE_SCALAR ? each : build1(builder, op == OP_EQUAL ? OP_ALL : OP_ANY, BOOL_TYPE, each);
    }
    Value all = NO_VALUE;
    FOR_RANGE (i, part_count(type)) {
        Value left = build_extract(builder, a, i), right = build_extract(builder, b, i);
        Value part = compare_values(builder, op, left, right);
        all = all ? build_binary(builder, op == OP_EQUAL ? OP_AND : OP_OR, all, part) : part;
    }
    return all;
}

static bool needs_branch(const Expr *operand) {
    return operand->cost >= COST_WORTH_A_BRANCH;
}

static Value emit_short_circuit(Parser *parser, const Expr *expr, Value left) {
    Builder *builder = builder_at(parser, expr, PRECISION_NONE);
    Value result = build_local(builder, BOOL_TYPE, 0);
    build_store(builder, result, left);
    build_branch(builder, OP_IF, left);
    if (expr->op == OP_OR)
        build_marker(builder, OP_ELSE);
    build_store(builder, result, emit_value(parser, expr->first->next, PRECISION_NONE));
    build_marker(builder_at(parser, expr, PRECISION_NONE), OP_END_IF);
    return build_load(builder, result);
}

/* The precision at which a node of a chain computes, given that of the node above it. */
static Precision chain_precision(const Expr *expr, Precision context) {
    if (expr->type == BOOL_TYPE)
        return MAX(expr->first->precision, expr->first->next->precision);
    return own_or(expr, context);
}

static Value build_operator(Builder *builder, const Expr *expr, const Value *values, uint32_t count) {
    return UNLIKELY(expr->type->kind == TYPE_ARRAY) ? build_on_components(builder, expr->op, expr->type, values, count)
                                                    : build(builder, expr->op, expr->type, 0, values, count);
}

static Value emit_link(Parser *parser, const Expr *expr, Value left, Precision precision) {
    const Expr *operand = expr->first->next;
    if (expr->kind == EXPR_LOGICAL && needs_branch(operand))
        return emit_short_circuit(parser, expr, left);
    Value right = emit_value(parser, operand, precision);
    Builder *builder = builder_at(parser, expr, precision);
    return expr->kind == EXPR_SEQUENCE   ? right
           : expr->kind == EXPR_EQUALITY ? compare_values(builder, expr->op, left, right)
                                         : build_operator(builder, expr, (Value[]){left, right}, 2);
}

static bool is_link(const Expr *expr) {
    return expr->kind >= EXPR_BINARY && expr->kind <= EXPR_SEQUENCE;
}

/* Binary operators group to the left, so a long sum is a deep tree: its left edge is walked without recursion. */
static Value emit_chain(Parser *parser, const Expr *expr, Precision precision) {
    uint32_t bottom = parser->spine.count;
    for (precision = chain_precision(expr, precision); is_link(expr->first); expr = expr->first) {
        array_push(parser->scratch, &parser->spine, (ChainLink){expr, precision});
        precision = chain_precision(expr->first, precision);
    }
    Value value = NO_VALUE;
    if (expr->kind == EXPR_SEQUENCE)
        emit_for_effect(parser, expr->first);
    else
        value = emit_value(parser, expr->first, precision);
    value = emit_link(parser, expr, value, precision);
    while (parser->spine.count > bottom) {
        ChainLink link = array_pop(&parser->spine);
        value = emit_link(parser, link.expr, value, link.precision);
    }
    return value;
}

static bool is_branching_choice(const Expr *expr) {
    if (expr->kind != EXPR_CONDITIONAL)
        return false;
    const Expr *if_true = expr->first->next;
    return needs_branch(if_true) || needs_branch(if_true->next) ||
           !(is_scalar_or_vector(expr->type) || is_constant_expression(expr));
}

static void emit_arm(Parser *parser, const Expr *arm, Precision precision, Value result) {
    Value value = emit_value(parser, arm, precision);
    if (result)
        build_store(&parser->builder, result, value);
}

/* A chain `a ? b : c ? d : e` is a ladder of ifs with one result, and takes no recursion. */
static Value emit_ladder(Parser *parser, const Expr *expr, Precision precision) {
    Builder *builder = builder_at(parser, expr, precision);
    Value result = expr->type == VOID_TYPE ? NO_VALUE : build_local(builder, expr->type, 0);
    const Expr *rest = expr;
    uint32_t open = 0;
    for (; is_branching_choice(rest); rest = rest->first->next->next, open++) {
        build_branch(builder, OP_IF, emit_value(parser, rest->first, PRECISION_NONE));
        emit_arm(parser, rest->first->next, own_or(rest, precision), result);
        build_marker(builder, OP_ELSE);
    }
    emit_arm(parser, rest, precision, result);
    while (open--)
        build_marker(builder, OP_END_IF);
    return result ? build_load(builder_at(parser, expr, precision), result) : NO_VALUE;
}

static Value emit_conditional(Parser *parser, const Expr *expr, Precision precision) {
    if (is_branching_choice(expr))
        return emit_ladder(parser, expr, precision);
    const Expr *if_true = expr->first->next;
    Value condition = emit_value(parser, expr->first, PRECISION_NONE);
    Value a = emit_value(parser, if_true, precision), b = emit_value(parser, if_true->next, precision);
    return build_select(builder_at(parser, expr, precision), condition, a, b);
}

static Value combine_for_assignment(Builder *builder, const Expr *expr, Value old, Value operand) {
    if (expr->type->kind != TYPE_POINTER)
        return build_operator(builder, expr, (Value[]){old, operand}, 2);
    Value address = build1(builder, OP_BITCAST, built_type(builder, operand), old);
    return build1(builder, OP_BITCAST, expr->type, build_binary(builder, expr->op, address, operand));
}

static Value emit_assignment(Parser *parser, const Expr *expr) {
    const Expr *left = expr->first, *right = left->next;
    Target target = emit_target(parser, left);
    Value value = emit_value(parser, right, left->precision), old = NO_VALUE;
    Builder *builder = builder_at(parser, expr, left->precision);
    if (expr->op != OP_NOP) {
        note_use(parser, left, USE_READ);
        if (target.lane_count == 1)
            target = (Target){component_place(parser, target)};
        old = load_target(parser, target);
        builder->flags = MAX(left->precision, right->precision);
        value = combine_for_assignment(builder, expr, old, value);
        builder->flags = left->precision;
    }
    note_use(parser, left, USE_WRITTEN);
    store_target(parser, target, value);
    return expr->kind == EXPR_POSTFIX ? old : value;
}

static Value emit_operation(Parser *parser, const Expr *expr, Precision precision) {
    switch (expr->kind) {
    case EXPR_MEMBER:
    case EXPR_INDEX:
    case EXPR_SWIZZLE: return emit_part(parser, expr, precision);
    case EXPR_COMBINE: return emit_place(parser, expr);
    case EXPR_LENGTH: {
        note_use(parser, expr->first, 0);
        Value place = emit_place(parser, expr->first);
        return build1(builder_at(parser, expr, precision), OP_ARRAY_LENGTH, expr->type, place);
    }
    case EXPR_UNARY: {
        Value operand = emit_value(parser, expr->first, precision);
        return expr->op == OP_NOP ? operand : build_operator(builder_at(parser, expr, precision), expr, &operand, 1);
    }
    case EXPR_CONDITIONAL: return emit_conditional(parser, expr, precision);
    case EXPR_ASSIGN:
    case EXPR_POSTFIX: return emit_assignment(parser, expr);
    case EXPR_CONSTRUCT: return emit_construct(parser, expr, precision);
    case EXPR_CALL:
    case EXPR_SUBROUTINE_CALL: return emit_call(parser, expr);
    case EXPR_FUNCTION: return emit_function_argument(parser, expr);
    case EXPR_BUILTIN: return emit_builtin(parser, expr, precision);
    default: return emit_chain(parser, expr, precision);
    }
}

Value emit_value(Parser *parser, const Expr *expr, Precision context) {
    if (UNLIKELY(is_error(expr)))
        return undefined_value(parser->module, expr->type);
    if (expr->kind == EXPR_VALUE)
        return expr->value;
    if (expr->flags & EXPR_IN_PLACE)
        return emit_load(parser, expr);
    return emit_operation(parser, expr, expr->type->contents == HOLDS_BOOL ? PRECISION_NONE : own_or(expr, context));
}

void emit_for_effect(Parser *parser, const Expr *expr) {
    if (expr->flags & EXPR_IN_PLACE && !is_error(expr)) {
        note_use(parser, expr, 0);
        emit_target(parser, expr);
    } else {
        emit_value(parser, expr, PRECISION_NONE);
    }
}
