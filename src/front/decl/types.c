/* Type specifiers: names, structs and array sizes (GLSL 4.60, 4.1). */
#include "front/decl/declaration.h"

/* The names of any further members go into a map. */
enum { MOST_MEMBERS_COMPARED = 32 };

void check_type_size(Parser *parser, const Type *type, Range range) {
    /* The limit is in bytes, at four to a scalar. */
    if (type->scalar_count > (uint32_t)parser->job->limits[LIMIT_TYPE_SIZE] / 4)
        fail_limit(parser->job, range, LIMIT_TYPE_SIZE, "the size of this type in bytes");
}

/* Fills in the length, or gives false. */
static bool parse_array_size(Parser *parser, Type *array) {
    /* The comma operator left constant expressions in GLSL 4.30, but array sizes in 1.20. */
    parser->in_array_size = since(parser, 120, 300);
    Expr *size = check_constant_integer(parser, parse_conditional(parser), true, "an array's size");
    parser->in_array_size = false;
    if (!size)
        return false;
    int64_t length = constant_integer(parser->module, default_value(parser->module, size->value));
    if (!is_known(size)) {
        array->specialized_length = size->value;
        length = MAX(length, 1); /* a default may be one that is never meant to be used */
    } else if (length <= 0) {
        complain(parser, size->range, "an array's size must be at least 1, not %lld", (long long)length);
        return false;
    }
    array->length = (uint32_t)MIN(length, (int64_t)UINT32_MAX);
    return true;
}

/* array-sizes: { '[' [ conditional ] ']' } */
const Type *parse_array_sizes(Parser *parser, const Type *element) {
    if (!next_is(parser, TOKEN_LEFT_BRACKET))
        return element;
    Position opener = parser->token.position;
    Type array = {.kind = TYPE_ARRAY};
    advance(parser);
    bool valid = next_is(parser, TOKEN_RIGHT_BRACKET) || parse_array_size(parser, &array);
    expect_closing(parser, TOKEN_RIGHT_BRACKET, opener);
    enter_nesting(parser);
    array.element = parse_array_sizes(parser, element);
    leave_nesting(parser);
    Range range = range_from(parser, opener);
    if (array.element == VOID_TYPE)
        complain(parser, range, "there are no arrays of void");
    if (!valid || array.element == ERROR_TYPE || array.element == VOID_TYPE ||
        (array.element->kind == TYPE_ARRAY && !need_feature(parser, FEATURE_ARRAYS_OF_ARRAYS, range)))
        return ERROR_TYPE;
    const Type *type = intern_type(parser->module, &array);
    check_type_size(parser, type, range);
    return type;
}

/* ---- Members ---- */

static void check_member_name(Parser *parser, const Members *members, StringMap *names, const Declarator *member) {
    const char *name = member->name->text;
    bool repeated = false;
    FOR_RANGE (i, MIN(members->count, MOST_MEMBERS_COMPARED))
        repeated |= members->items[i].name == name;
    if (members->count >= MOST_MEMBERS_COMPARED) {
        void **seen = string_map_slot(parser->scratch, names, name);
        repeated |= *seen != NULL;
        *seen = member->name;
    }
    if (repeated)
        complain(parser, member->range, "there is already a member named '%s'; rename one of the two", name);
}

static void parse_member_declaration(Parser *parser, Members *members, StringMap *names, MemberCheck *check,
                                     void *user) {
    Specifiers specifiers;
    parse_specifiers(parser, &specifiers);
    bool defines_reference = specifiers.storage == STORAGE_BUFFER && has_slot(&specifiers, SLOT_BUFFER_REFERENCE) &&
                             next_is(parser, TOKEN_LEFT_BRACE);
    const Type *base = (defines_reference ? parse_unnamed_reference : parse_type)(parser, &specifiers);
    if (specifiers.defines_struct && since(parser, 120, 100))
        complain(parser, specifiers.range, "a struct cannot be defined inside a struct or a block; define it above");
    do {
        Declarator member = {&specifiers, .range = token_range(&parser->token), .qualifiers = NO_QUALIFIERS};
        member.name = expect_identifier(parser, "a member's name");
        if (!member.name)
            return;
        member.type = parse_array_sizes(parser, base);
        if (member.type == VOID_TYPE) {
            complain(parser, member.range, "a member cannot be void");
            member.type = ERROR_TYPE;
        }
        check_member_name(parser, members, names, &member);
        member.qualifiers.precision = resolve_precision(parser, &specifiers, member.type, member.range);
        check(parser, &member, user);
        array_push(parser->module->arena, members,
                   (Member){member.name->text, member.type, member.range.first, member.qualifiers});
    } while (accept(parser, TOKEN_COMMA));
    if (next_is(parser, TOKEN_ASSIGN)) {
        complain(parser, token_range(&parser->token), "a member cannot have an initializer");
        abandon(parser);
    }
    expect(parser, TOKEN_SEMICOLON);
}

/* What ends a struct or a block, `;` or `name;`, where a member should begin. All that follows would be misread. */
static void check_not_left_open(Parser *parser) {
    bool at_new_name = next_is(parser, TOKEN_IDENTIFIER) && !parser->token.identifier->symbol;
    if ((at_new_name ? peek(parser) : &parser->token)->kind == TOKEN_SEMICOLON) {
        syntax_error(parser, "a member's type or '}'");
        job_stop(parser->job);
    }
}

/* members: '{' member-declaration { member-declaration } '}' */
Members parse_members(Parser *parser, MemberCheck *check, void *user) {
    Members members = {0};
    StringMap names = {0};
    Position opener = parser->token.position;
    expect(parser, TOKEN_LEFT_BRACE);
    enter_nesting(parser);
    parser->nesting += NESTING_OF_LARGE_FRAME;
    if (next_is(parser, TOKEN_RIGHT_BRACE))
        complain(parser, at(opener), "a struct or a block needs at least one member");
    for (uint32_t braces = parser->open_braces; !next_is(parser, TOKEN_RIGHT_BRACE) && !at_end(parser);) {
        check_not_left_open(parser);
        parse_member_declaration(parser, &members, &names, check, user);
        if (next_is(parser, TOKEN_ABANDONED)) {
            parser->has_lost_members = true;
            recover(parser, braces);
        }
    }
    parser->nesting -= NESTING_OF_LARGE_FRAME;
    leave_nesting(parser);
    expect_closing(parser, TOKEN_RIGHT_BRACE, opener);
    if (members.count > (uint32_t)parser->job->limits[LIMIT_OPERANDS])
        fail_limit(parser->job, at(opener), LIMIT_OPERANDS, "the number of members");
    return members;
}

static void check_struct_member(Parser *parser, Declarator *member, void *user) {
    (void)user;
    Specifiers *specifiers = member->specifiers;
    check_new_name(parser, member->name, member->range.first);
    if (LIKELY(!has_specifiers(specifiers) && !(member->type->contents & (HOLDS_OPAQUE | HOLDS_UNSIZED_ARRAY))))
        return;
    bool is_handle = is_bindless(parser) || has_feature(parser, FEATURE_HEAP_BLOCKS);
    allow_no_storage(parser, specifiers, "a struct's member");
    allow_flags(parser, specifiers, QUALIFIER_PRECISE | (is_handle ? opaque_flags(member->type) : 0),
                "a struct's member");
    allow_layout(parser, specifiers, is_handle ? opaque_slots(member->type) & SLOT_BIT(FORMAT) : 0, 0,
                 "a struct's member");
    apply_layout(specifiers, &member->qualifiers);
    if (member->type->contents & HOLDS_UNSIZED_ARRAY)
        complain(parser, member->range, "an array in a struct needs a size");
    else if (member->type->contents & HOLDS_ATOMIC_COUNTER)
        complain(parser, member->range, "an atomic counter cannot be in a struct");
    else
        check_image_format(parser, member, is_handle);
}

/* struct: 'struct' [ name ] members */
static NO_INLINE const Type *parse_struct(Parser *parser) {
    advance(parser);
    Range range = token_range(&parser->token);
    Identifier *name = next_is(parser, TOKEN_LEFT_BRACE) ? NULL : expect_identifier(parser, "the struct's name");
    Members members = parse_members(parser, check_struct_member, NULL);
    const Type *type =
        members.count ? struct_type(parser->module, name ? name->text : "", members.items, members.count) : ERROR_TYPE;
    check_type_size(parser, type, range);
    if (name)
        declare(parser, name, SYMBOL_TYPE, range.first)->type = type;
    return type;
}

/* ---- Other specifiers ---- */

static NO_INLINE const Type *parse_type_name(Parser *parser) {
    Identifier *name = parser->token.identifier;
    Range range = token_range(&parser->token);
    const Symbol *symbol = find_symbol(parser, name);
    if (symbol && symbol->kind == SYMBOL_TYPE) {
        advance(parser);
        return symbol->type;
    }
    if (!symbol)
        report_undeclared(parser, name, range, "type");
    else if (symbol->kind != SYMBOL_ERROR)
        complain(parser, range, "expected a type, but '%s' is not one", name->text);
    advance(parser);
    if (next_is(parser, TOKEN_PRECISION_QUALIFIER))
        assume_float_precision(parser);
    /* Unless a declarator follows, the word was more likely a qualifier. */
    if (!next_is(parser, TOKEN_IDENTIFIER) || peek(parser)->kind == TOKEN_IDENTIFIER ||
        peek(parser)->kind == TOKEN_LEFT_BRACE)
        abandon(parser);
    return ERROR_TYPE;
}

static const Type *parse_element_type(Parser *parser, Specifiers *specifiers) {
    switch (parser->token.kind) {
    case TOKEN_TYPE: {
        const Type *type = current_word(parser)->type;
        advance(parser);
        return type;
    }
    case TOKEN_IDENTIFIER: return parse_type_name(parser);
    case TOKEN_TEMPLATE: return parse_template(parser);
    case TOKEN_SPIRV_TYPE: return parse_spirv_type(parser);
    case TOKEN_UNSIGNED:
        advance(parser);
        if (!next_is(parser, TOKEN_TYPE) || current_word(parser)->type != INT_TYPE)
            syntax_error(parser, "'int' after 'unsigned'");
        advance(parser);
        return UINT_TYPE;
    default:
        if (!next_is(parser, TOKEN_STRUCT) || !specifiers) {
            syntax_error(parser, "a type");
            return ERROR_TYPE;
        }
        const Type *type = parse_struct(parser);
        specifiers->defines_struct = type != ERROR_TYPE;
        return type;
    }
}

/* type: ( type-name | struct | template | spirv-type ) array-sizes */
const Type *parse_type(Parser *parser, Specifiers *specifiers) {
    const Type *element = parse_element_type(parser, specifiers);
    if (!next_is(parser, TOKEN_LEFT_BRACKET))
        return element;
    bool allowed = need_feature(parser, FEATURE_ARRAY_TYPES, token_range(&parser->token));
    const Type *type = parse_array_sizes(parser, element);
    if (specifiers && type == ERROR_TYPE)
        specifiers->defines_struct = false;
    return allowed || (specifiers && specifiers->defines_struct) ? type : ERROR_TYPE;
}
