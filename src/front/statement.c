/* Statements (GLSL 4.60, chapter 6). */
#include "front/decl/declaration.h"

struct Switch {
    const Type *type; /* of the selector */
    HashIndex labels; /* their constants */
    bool has_default;
};

static void parse_statement(Parser *parser);

static Builder *builder_here(Parser *parser, Position position) {
    parser->builder.position = position;
    parser->builder.flags = 0;
    return &parser->builder;
}

static void parse_recovering(Parser *parser, uint32_t open_braces) {
    Pool pool = parser->pool;
    parse_statement(parser);
    parser->pool = pool;
    if (UNLIKELY(next_is(parser, TOKEN_ABANDONED)))
        recover(parser, open_braces);
}

/* compound: '{' { statement } '}', in the scope that is open */
static void parse_compound(Parser *parser) {
    Position opener = parser->token.position;
    advance(parser);
    for (uint32_t open_braces = parser->open_braces; !next_is(parser, TOKEN_RIGHT_BRACE) && !at_end(parser);)
        parse_recovering(parser, open_braces);
    expect_closing(parser, TOKEN_RIGHT_BRACE, opener);
}

static void parse_scoped_statement(Parser *parser) {
    Scope scope = enter_scope(parser);
    parse_statement(parser);
    leave_scope(parser, scope);
}

static bool at_declaration(Parser *parser) {
    if (!next_is(parser, TOKEN_IDENTIFIER))
        return parser->token.kind >= TOKEN_TYPE &&
               (parser->token.kind <= TOKEN_PRECISION || next_is(parser, TOKEN_UNSIGNED));
    const Symbol *symbol = find_symbol(parser, parser->token.identifier);
    if (symbol && symbol->kind != SYMBOL_ERROR)
        return symbol->kind == SYMBOL_TYPE;
    unsigned follower = peek(parser)->kind;
    return follower == TOKEN_IDENTIFIER || follower == TOKEN_TYPE;
}

/* simple: declaration | [ expression ] ';' */
static void parse_simple_statement(Parser *parser) {
    if (accept(parser, TOKEN_SEMICOLON) || (at_declaration(parser) && parse_declaration(parser)))
        return;
    emit_for_effect(parser, parse_expression(parser));
    expect(parser, TOKEN_SEMICOLON);
}

static Value emit_condition(Parser *parser, Expr *condition) {
    return check_condition(parser, condition) ? emit_value(parser, condition, PRECISION_NONE)
                                              : undefined_value(parser->module, BOOL_TYPE);
}

static Expr *parse_in_parentheses(Parser *parser) {
    Position opener = parser->token.position;
    expect(parser, TOKEN_LEFT_PAREN);
    Expr *expr = parse_expression(parser);
    expect_closing(parser, TOKEN_RIGHT_PAREN, opener);
    return expr;
}

/* Only the choice between flattening and branching applies to an if or a switch. */
static void open_selection(Parser *parser, Op op, Value chooser, const Hints *hints, Position position) {
    uint32_t mask = hints && hints->count ? (uint32_t)constant_integer(parser->module, hints->operands[0]) & 3 : 0;
    Value values[] = {chooser, mask ? constant_uint(parser->module, mask) : NO_VALUE};
    build_control(builder_here(parser, position), op, values, mask ? 2 : 1);
}

/* if: 'if' '(' expression ')' statement [ 'else' statement ]. A ladder of else-ifs is a loop here, not a recursion. */
static void parse_if(Parser *parser, const Hints *hints) {
    uint32_t open = 0;
    for (Pool pool = parser->pool;; hints = NULL, parser->pool = pool) {
        Position position = parser->token.position;
        advance(parser);
        open_selection(parser, OP_IF, emit_condition(parser, parse_in_parentheses(parser)), hints, position);
        open++;
        parse_scoped_statement(parser);
        if (!accept(parser, TOKEN_ELSE))
            break;
        build_marker(&parser->builder, OP_ELSE);
        if (!next_is(parser, TOKEN_IF)) {
            parse_scoped_statement(parser);
            break;
        }
    }
    while (open--)
        build_marker(&parser->builder, OP_END_IF);
}

/* ---- Loops ---- */

static NO_INLINE Expr *parse_condition_declaration(Parser *parser) {
    Specifiers specifiers;
    parse_specifiers(parser, &specifiers);
    if (!has_specifiers(&specifiers) && next_is(parser, TOKEN_FLAG))
        return parse_expression(parser);
    const Type *type = parse_type(parser, NULL);
    if (next_is(parser, TOKEN_LEFT_PAREN) && !has_specifiers(&specifiers)) {
        parser->pending_type = type;
        parser->pending_type_position = specifiers.range.first;
        return parse_expression(parser);
    }
    Range range = token_range(&parser->token);
    Identifier *name = expect_identifier(parser, "a name");
    if (!next_is(parser, TOKEN_ASSIGN)) {
        syntax_error(parser, "'='");
        return error_expr(parser, range);
    }
    declare_variable(parser, &specifiers, type, name, range);
    return make_name(parser, name, range);
}

/* condition: expression | specifiers type name '=' initializer */
static void parse_loop_condition(Parser *parser) {
    Expr *condition = at_declaration(parser) ? parse_condition_declaration(parser) : parse_expression(parser);
    Value value = emit_condition(parser, condition);
    if (value != constant_bool(parser->module, true))
        build_branch(builder_here(parser, condition->range.first), OP_WHILE, value);
}

static void open_loop(Parser *parser, const Hints *hints, Position position) {
    build_control(builder_here(parser, position), OP_LOOP, hints ? hints->operands : NULL, hints ? hints->count : 0);
    parser->loop_depth++;
}

/* The body of a `for` or a `while` shares the scope of its head; from GLSL 1.30 on, braces and all. */
static void parse_loop_body(Parser *parser) {
    enter_nesting(parser);
    if (next_is(parser, TOKEN_LEFT_BRACE) && since(parser, 130, 100))
        parse_compound(parser);
    else
        parse_statement(parser);
    leave_nesting(parser);
}

/* for: 'for' '(' simple [ condition ] ';' [ expression ] ')' statement; while: 'while' '(' condition ')' statement */
static void parse_loop(Parser *parser, const Hints *hints) {
    bool is_for = next_is(parser, TOKEN_FOR);
    Position position = parser->token.position;
    advance(parser);
    Position opener = parser->token.position;
    expect(parser, TOKEN_LEFT_PAREN);
    Scope scope = enter_scope(parser);
    parser->in_for_header = is_for;
    if (is_for)
        parse_simple_statement(parser);
    open_loop(parser, hints, position);
    if (!is_for || !next_is(parser, TOKEN_SEMICOLON))
        parse_loop_condition(parser);
    if (is_for)
        expect(parser, TOKEN_SEMICOLON);
    const Expr *step = is_for && !next_is(parser, TOKEN_RIGHT_PAREN) ? parse_expression(parser) : NULL;
    expect_closing(parser, TOKEN_RIGHT_PAREN, opener);
    parser->in_for_header &= next_is(parser, TOKEN_ABANDONED);
    parse_loop_body(parser);
    build_marker(builder_here(parser, position), OP_CONTINUING);
    if (step)
        emit_for_effect(parser, step);
    build_marker(&parser->builder, OP_END_LOOP);
    parser->loop_depth--;
    leave_scope(parser, scope);
}

/* do: 'do' statement 'while' '(' expression ')' ';' */
static void parse_do(Parser *parser, const Hints *hints) {
    open_loop(parser, hints, parser->token.position);
    advance(parser);
    parse_scoped_statement(parser);
    build_marker(&parser->builder, OP_CONTINUING);
    if (!accept(parser, TOKEN_WHILE))
        syntax_error(parser, "'while'");
    Value again = emit_condition(parser, parse_in_parentheses(parser));
    build_control(&parser->builder, OP_END_LOOP, &again, again != constant_bool(parser->module, true));
    parser->loop_depth--;
    expect(parser, TOKEN_SEMICOLON);
}

/* ---- Switches ---- */

static bool at_label(const Parser *parser) {
    return next_is(parser, TOKEN_CASE) || next_is(parser, TOKEN_DEFAULT);
}

/* None after an error. */
static Value parse_case_value(Parser *parser, Switch *state) {
    Expr *label = check_constant_integer(parser, parse_expression(parser), false, "a case label");
    if (!label || state->type == ERROR_TYPE)
        return NO_VALUE;
    if (!converts(parser, label->type, state->type) && !converts(parser, state->type, label->type)) {
        complain(parser, label->range, "this label is '%s', but the switch is on '%s'", spell(parser, label->type),
                 spell(parser, state->type));
        return NO_VALUE;
    }
    convert_to(parser, label, state->type);
    uint32_t hash = hash_mix(0, label->value);
    HashProbe probe = hash_probe(&state->labels, hash);
    for (Value other; (other = hash_next(&probe));)
        if (other == label->value) {
            complain(parser, label->range, "this switch already has a case %lld; merge the two",
                     (long long)constant_integer(parser->module, other));
            return NO_VALUE;
        }
    hash_insert(parser->scratch, &state->labels, hash, label->value);
    return label->value;
}

/* labels: ( 'case' expression | 'default' ) ':' { labels } */
static void parse_labels(Parser *parser, Switch *state) {
    Position position = parser->token.position;
    uint32_t bottom = parser->values.count;
    Op op = OP_CASE;
    for (Pool pool = parser->pool; at_label(parser); parser->pool = pool) {
        if (accept(parser, TOKEN_CASE)) {
            Value value = parse_case_value(parser, state);
            array_push(parser->scratch, &parser->values, value);
        } else {
            if (state->has_default)
                complain(parser, token_range(&parser->token), "this switch already has a default; merge the two");
            state->has_default = true;
            op = OP_DEFAULT;
            advance(parser);
        }
        expect(parser, TOKEN_COLON);
    }
    uint32_t count = parser->values.count - bottom;
    build_control(builder_here(parser, position), op, count ? parser->values.items + bottom : NULL, count);
    parser->values.count = bottom;
    /* GLSL 4.40, 4.50 and ES 3.10 dropped this rule, and the next versions brought it back. */
    unsigned version = parser->language.dialect.version;
    if (next_is(parser, TOKEN_RIGHT_BRACE) &&
        !(is_vulkan(parser) && (version == 310 || version == 440 || version == 450)))
        complain(parser, at(position), "the last label of a switch needs a statement; add 'break;'");
}

/* switch: 'switch' '(' expression ')' '{' { labels statement { statement } } '}' */
static NO_INLINE void parse_switch(Parser *parser, const Hints *hints) {
    Position position = parser->token.position;
    advance(parser);
    Expr *selector = parse_in_parentheses(parser);
    if (!is_error(selector) && !is_integer_scalar(selector->type))
        selector = REJECT(parser, selector->range, "a switch needs an integer, not '%s'; convert it with int(...)",
                          spell(parser, selector->type));
    Switch state = {selector->type}, *outer = parser->current_switch;
    open_selection(parser, OP_SWITCH, emit_value(parser, selector, PRECISION_NONE), hints, position);
    Position opener = parser->token.position;
    expect(parser, TOKEN_LEFT_BRACE);
    parser->current_switch = &state;
    Scope scope = enter_scope(parser);
    if (!at_label(parser) && !next_is(parser, TOKEN_RIGHT_BRACE))
        complain(parser, token_range(&parser->token),
                 "a statement in a switch needs a 'case' or 'default' label above it");
    for (uint32_t open_braces = parser->open_braces; !next_is(parser, TOKEN_RIGHT_BRACE) && !at_end(parser);) {
        if (at_label(parser))
            parse_labels(parser, &state);
        if (!next_is(parser, TOKEN_RIGHT_BRACE))
            parse_recovering(parser, open_braces);
    }
    leave_scope(parser, scope);
    parser->current_switch = outer;
    build_marker(&parser->builder, OP_END_SWITCH);
    expect_closing(parser, TOKEN_RIGHT_BRACE, opener);
}

/* ---- Jumps ---- */

static Value emit_result(Parser *parser, Expr *result) {
    const Function *function = parser->function;
    const Type *type = function->return_type;
    if (type == VOID_TYPE && !is_error(result))
        complain(parser, result->range, "'%s' is void, so its return takes no value", function->name);
    else if (result->type != type && converts(parser, result->type, type) && !is_vulkan(parser))
        need_feature(parser, FEATURE_RETURN_CONVERSION, result->range);
    excuse_reading(parser, result);
    bool valid = type != VOID_TYPE && coerce(parser, result, type, "the function's result");
    return valid ? emit_value(parser, result, function->return_precision) : undefined_value(parser->module, type);
}

/* return: 'return' [ expression ] ';' */
static void parse_return(Parser *parser) {
    Range range = token_range(&parser->token);
    const Function *function = parser->function;
    advance(parser);
    Value result = next_is(parser, TOKEN_SEMICOLON) ? NO_VALUE : emit_result(parser, parse_expression(parser));
    if (!result && function->return_type != VOID_TYPE && function->return_type != ERROR_TYPE)
        complain(parser, range, "'%s' must return a value of type '%s'", function->name,
                 spell(parser, function->return_type));
    build_control(builder_here(parser, range.first), OP_RETURN, &result, result != NO_VALUE);
    parser->has_returned = true;
    expect(parser, TOKEN_SEMICOLON);
}

/* Where the jump would have to be, or NULL if it may be here. */
static const char *misplaced_jump(const Parser *parser, Op op) {
    switch (op) {
    case OP_BREAK: return parser->loop_depth || parser->current_switch ? NULL : "a loop or a switch";
    case OP_CONTINUE: return parser->loop_depth ? NULL : "a loop";
    case OP_IGNORE_INTERSECTION:
    case OP_TERMINATE_RAY: return in_stage(parser, SWZ_STAGE_ANY_HIT) ? NULL : "an any-hit shader";
    default: return in_stage(parser, SWZ_STAGE_FRAGMENT) ? NULL : "a fragment shader";
    }
}

static void parse_jump(Parser *parser) {
    Op op = current_word(parser)->data;
    Builder *builder = builder_here(parser, parser->token.position);
    const char *home = misplaced_jump(parser, op);
    if (home)
        complain(parser, token_range(&parser->token), "'%s' is allowed only in %s", op_spelling(op), home);
    else if (op == OP_DEMOTE)
        build_unfolded(builder, op, VOID_TYPE, 0, NULL, 0);
    else
        build_marker(builder, op);
    advance(parser);
    expect(parser, TOKEN_SEMICOLON);
}

/* ---- Any statement ---- */

static bool parse_control(Parser *parser, const Hints *hints) {
    unsigned kind = parser->token.kind;
    if (kind < TOKEN_IF || kind > TOKEN_SWITCH || kind == TOKEN_ELSE)
        return false;
    enter_nesting(parser);
    if (kind == TOKEN_IF)
        parse_if(parser, hints);
    else if (kind == TOKEN_DO)
        parse_do(parser, hints);
    else if (kind == TOKEN_SWITCH)
        parse_switch(parser, hints);
    else
        parse_loop(parser, hints);
    leave_nesting(parser);
    return true;
}

static NO_INLINE void parse_with_attributes(Parser *parser) {
    Hints hints;
    parse_attributes(parser, &hints);
    if (!parse_control(parser, &hints))
        syntax_error(parser, "an if, a switch or a loop after the attribute");
}

static void parse_block_statement(Parser *parser) {
    enter_nesting(parser);
    Scope scope = enter_scope(parser);
    parse_compound(parser);
    leave_scope(parser, scope);
    leave_nesting(parser);
}

static void parse_statement(Parser *parser) {
    switch (parser->token.kind) {
    case TOKEN_LEFT_BRACE: parse_block_statement(parser); break;
    case TOKEN_RETURN: parse_return(parser); break;
    case TOKEN_JUMP: parse_jump(parser); break;
    case TOKEN_ELSE:
    case TOKEN_CASE:
    case TOKEN_DEFAULT:
        complain(parser, token_range(&parser->token),
                 next_is(parser, TOKEN_ELSE)
                     ? "this 'else' follows no 'if'; is there a stray ';' or a missing '{' above?"
                     : "a label must be directly inside a switch");
        abandon(parser);
        break;
    default:
        if (UNLIKELY(at_attributes(parser)))
            parse_with_attributes(parser);
        else if (!parse_control(parser, NULL))
            parse_simple_statement(parser);
    }
}

void parse_function_body(Parser *parser) {
    /* Only in GLSL ES 1.00 may a local hide a parameter. */
    if (is_es(parser) && !since(parser, 0, 300))
        parse_block_statement(parser);
    else
        parse_compound(parser);
}
