/* Attributes in double brackets (GL_EXT_control_flow_attributes and its kin). */
#include "front/expr/expression.h"

/* A bit of SPIR-V's selection or loop control mask, or a mode. */
typedef struct Attribute {
    char name[32];
    uint8_t bit;
    bool takes_number;
    uint8_t least;
    Mode mode;
} Attribute;

enum { FIRST_NUMBERED_BIT = 3, LAST_NUMBERED_BIT = 8, DONT_UNROLL = 1 << 1, UNROLL_COUNTS = 1 << 7 | 1 << 8 };

static const Attribute attributes[] = {
    {"unroll", 0},
    {"flatten", 0},
    {"dont_unroll", 1},
    {"inline", 0}, /* on a function, hints are dropped */
    {"noinline", 1},
    {"loop", 1},
    {"dont_flatten", 1},
    {"branch", 1},
    {"dependency_infinite", 2},
    {"dependency_length", 3, true, 1},
    {"min_iterations", 4, true},
    {"max_iterations", 5, true},
    {"iteration_multiple", 6, true, 1},
    {"peel_count", 7, true},
    {"partial_count", 8, true},
    {"subgroup_uniform_control_flow", .mode = MODE_SUBGROUP_UNIFORM_CONTROL_FLOW},
    {"maximally_reconverges", .mode = MODE_MAXIMAL_RECONVERGENCE},
};

/* attribute: name [ '(' conditional ')' ] */
static void parse_attribute(Parser *parser, uint32_t *mask, Value *numbers) {
    Range range = token_range(&parser->token);
    if (next_is(parser, TOKEN_RESERVED))
        parser->token.kind = TOKEN_IDENTIFIER;
    const Identifier *name = expect_identifier(parser, "an attribute");
    const Expr *number = NULL;
    if (accept(parser, TOKEN_LEFT_PAREN)) {
        number = check_constant_integer(parser, parse_conditional(parser), false, "an attribute's argument");
        expect(parser, TOKEN_RIGHT_PAREN);
    }
    const Attribute *row = attributes, *end = attributes + COUNT_OF(attributes);
    while (name && row < end && !same_string(row->name, name->text))
        row++;
    if (!name || same_string(name->text, "multiple_wait_queuesQCOM")) /* only a hint */
        return;
    int64_t value = number ? constant_integer(parser->module, number->value) : 0;
    if (row == end || row->takes_number != (number != NULL) || value < row->least) {
        caution(parser, range, "the attribute '%s' is not known in this form, and is ignored", name->text);
    } else if (row->mode) {
        set_mode(&parser->module->modes, row->mode, 1, range.first);
    } else {
        /* Each of the first two pairs of bits is a choice. */
        *mask = (*mask & ~(row->bit < 4 ? 1u << (row->bit ^ 1) : 0)) | 1u << row->bit;
        numbers[row->bit] = number ? constant_uint(parser->module, (uint32_t)value) : NO_VALUE;
    }
}

/* attributes: { '[' '[' attribute { ',' attribute } ']' ']' } */
void parse_attributes(Parser *parser, Hints *hints) {
    uint32_t mask = 0;
    Value numbers[LAST_NUMBERED_BIT + 1];
    need_feature(parser, FEATURE_ATTRIBUTES, token_range(&parser->token));
    while (at_attributes(parser)) {
        advance(parser);
        advance(parser);
        do
            parse_attribute(parser, &mask, numbers);
        while (accept(parser, TOKEN_COMMA));
        expect(parser, TOKEN_RIGHT_BRACKET);
        expect(parser, TOKEN_RIGHT_BRACKET);
    }
    if (mask & DONT_UNROLL) /* SPIR-V does not let these stand together */
        mask &= ~(uint32_t)UNROLL_COUNTS;
    hints->count = 0;
    if (mask)
        hints->operands[hints->count++] = constant_uint(parser->module, mask);
    for (unsigned bit = FIRST_NUMBERED_BIT; bit <= LAST_NUMBERED_BIT; bit++)
        if (mask >> bit & 1)
            hints->operands[hints->count++] = numbers[bit];
}
