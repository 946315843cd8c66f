/* The syntax of GL_EXT_spirv_intrinsics. */
#include "front/decl/declaration.h"

enum { DECORATION_BUILT_IN = 11 };

/* The arguments of one of the extension's qualifiers or types. */
typedef struct SpirvArguments {
    WordArray values;
    Value set;
    int64_t id;
    bool takes_variables;
} SpirvArguments;

static void annotate(Parser *parser, const Annotation **list, AnnotationKind kind, uint32_t number, const Value *values,
                     uint32_t count) {
    Annotation *annotation = NEW(parser->module->arena, Annotation);
    *annotation =
        (Annotation){*list, kind, number, count, arena_copy(parser->module->arena, values, count * sizeof *values)};
    *list = annotation;
}

/* A string or a constant expression; none after an error. */
static Value parse_operand(Parser *parser) {
    const Expr *expr = parse_conditional(parser);
    if (expr->type == STRING_TYPE || is_constant_expression(expr))
        return expr->value;
    if (!is_error(expr))
        complain(parser, expr->range, "this must be a constant expression or a string");
    return NO_VALUE;
}

static Value parse_decoration_id(Parser *parser) {
    const Symbol *symbol = next_is(parser, TOKEN_IDENTIFIER) ? parser->token.identifier->symbol : NULL;
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || !symbol->variable)
        return parse_operand(parser);
    advance(parser);
    symbol->variable->use.flags |= USE_READ;
    return symbol->value;
}

/* -1 after an error. */
static int64_t parse_number(Parser *parser) {
    const Expr *expr = check_constant_integer(parser, parse_conditional(parser), false, "a SPIR-V number");
    return expr ? constant_integer(parser->module, expr->value) : -1;
}

static Value parse_string(Parser *parser) {
    if (next_is(parser, TOKEN_STRING))
        return parse_operand(parser);
    syntax_error(parser, "a string");
    return NO_VALUE;
}

/* requirement: ( 'extensions' | 'capabilities' ) '=' '[' operand { ',' operand } ']' */
static void parse_requirements(Parser *parser, bool are_extensions) {
    expect(parser, TOKEN_LEFT_BRACKET);
    do {
        Value name = are_extensions ? parse_string(parser) : NO_VALUE;
        uint32_t number = are_extensions ? 0 : (uint32_t)parse_number(parser);
        annotate(parser, &parser->module->annotations, are_extensions ? ANNOTATE_EXTENSION : ANNOTATE_CAPABILITY,
                 number, &name, are_extensions);
    } while (accept(parser, TOKEN_COMMA));
    expect(parser, TOKEN_RIGHT_BRACKET);
}

static void parse_named_argument(Parser *parser, SpirvArguments *arguments) {
    const char *name = parser->token.identifier->text;
    Range range = token_range(&parser->token);
    advance(parser);
    advance(parser);
    if (same_string(name, "extensions") || same_string(name, "capabilities")) {
        parse_requirements(parser, name[0] == 'e');
    } else if (same_string(name, "set")) {
        arguments->set = parse_string(parser);
    } else if (same_string(name, "id")) {
        arguments->id = parse_number(parser);
    } else {
        complain(parser, range, "expected 'extensions', 'capabilities', 'set' or 'id', but found '%s'", name);
        abandon(parser);
    }
}

/* In spirv_type(), a constant is a literal unless 'spirv_id' comes before it, and a type may stand too. */
static Value parse_type_parameter(Parser *parser) {
    const Identifier *name = next_is(parser, TOKEN_IDENTIFIER) ? parser->token.identifier : NULL;
    if (name && same_string(name->text, "spirv_id")) {
        advance(parser);
        return parse_operand(parser);
    }
    if (at_type(parser) || (name && name->symbol && name->symbol->kind == SYMBOL_TYPE))
        return undefined_value(parser->module, parse_type(parser, NULL));
    Value value = parse_operand(parser);
    return value ? intern_global(parser->module, OP_LITERAL, global_inst(parser->module, value)->type, 0, &value, 1)
                 : value;
}

/* arguments: '(' argument { ',' argument } ')'. A first number with no name is the id. */
static SpirvArguments parse_arguments(Parser *parser, bool of_type) {
    SpirvArguments arguments = {.id = -1,
                                .takes_variables = !of_type && current_word(parser)->data == SPIRV_DECORATE_ID};
    Range range = token_range(&parser->token);
    uint32_t errors = parser->job->error_count;
    advance(parser);
    expect(parser, TOKEN_LEFT_PAREN);
    enter_nesting(parser);
    do {
        if (next_is(parser, TOKEN_IDENTIFIER) && peek(parser)->kind == TOKEN_ASSIGN) {
            parse_named_argument(parser, &arguments);
        } else if (arguments.id < 0) {
            arguments.id = parse_number(parser);
        } else {
            Value value = of_type                     ? parse_type_parameter(parser)
                          : arguments.takes_variables ? parse_decoration_id(parser)
                                                      : parse_operand(parser);
            array_push(parser->scratch, &arguments.values, value);
        }
    } while (accept(parser, TOKEN_COMMA));
    leave_nesting(parser);
    expect(parser, TOKEN_RIGHT_PAREN);
    if (arguments.id < 0 && errors == parser->job->error_count)
        complain(parser, range, "this needs the number of a SPIR-V instruction or enumerant");
    return arguments;
}

void parse_spirv_qualifier(Parser *parser, Specifiers *specifiers) {
    SpirvWord word = current_word(parser)->data;
    if (word == SPIRV_BY_REFERENCE || word == SPIRV_LITERAL) {
        *(word == SPIRV_LITERAL ? &specifiers->is_literal : &specifiers->by_reference) = true;
        advance(parser);
        return;
    }
    SpirvArguments arguments = parse_arguments(parser, false);
    if (word == SPIRV_INSTRUCTION) {
        specifiers->is_instruction = true;
        specifiers->opcode = (uint32_t)arguments.id;
        specifiers->instruction_set = arguments.set;
        return;
    }
    const Annotation **list = word >= SPIRV_EXECUTION_MODE ? &parser->module->annotations : &specifiers->annotations;
    annotate(parser, list, (AnnotationKind)word, (uint32_t)arguments.id, arguments.values.items,
             arguments.values.count);
}

const Type *parse_spirv_type(Parser *parser) {
    SpirvArguments arguments = parse_arguments(parser, true);
    return intern_type(parser->module, &(Type){.kind = TYPE_SPIRV,
                                               .length = (uint32_t)arguments.id,
                                               .parameters = arguments.values.items,
                                               .parameter_count = arguments.values.count});
}

/* ---- Annotations that mean something to the front end ---- */

bool has_spelled_storage(const Specifiers *specifiers) {
    for (const Annotation *annotation = specifiers->annotations; annotation; annotation = annotation->next)
        if (annotation->kind == ANNOTATE_STORAGE_CLASS)
            return true;
    return false;
}

bool is_spelled_builtin(const Qualifiers *qualifiers) {
    for (const Annotation *annotation = qualifiers->annotations; annotation; annotation = annotation->next)
        if (annotation->kind == ANNOTATE_DECORATION && annotation->number == DECORATION_BUILT_IN)
            return true;
    return false;
}

void annotate_layout(Parser *parser, Specifiers *specifiers, Slot slot, int32_t value) {
    static const struct {
        uint16_t kind, number, operand_count, capability;
    } rows[] = {
        {ANNOTATE_STORAGE_CLASS, 4491, 0, 4495}, /* TileAttachmentQCOM, TileShadingQCOM */
        {ANNOTATE_DECORATION, 5397, 1, 5423},    /* BankNV, PushConstantBanksNV */
        {ANNOTATE_DECORATION, 5358, 1, 5423},    /* MemberOffsetNV */
        {ANNOTATE_DECORATION, 5250, 0, 5251},    /* PassthroughNV, GeometryShaderPassthroughNV */
    };
    unsigned row = slot - SLOT_TILE_ATTACHMENT;
    Value operand = constant_int(parser->module, value);
    annotate(parser, &specifiers->annotations, rows[row].kind, rows[row].number, &operand, rows[row].operand_count);
    annotate(parser, &parser->module->annotations, ANNOTATE_CAPABILITY, rows[row].capability, &operand, 0);
}
