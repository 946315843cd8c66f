/* Reads layout qualifiers (GLSL 4.60, 4.4). The declaration that has them says which apply. */
#include "front/decl/declaration.h"

enum { NUMBER = -1 };
typedef enum Dialects { BOTH, VULKAN, OPENGL } Dialects;

typedef struct LayoutRow {
    char name[40];
    uint8_t target, feature, dialects;
    int32_t value;
} LayoutRow;

static const LayoutRow rows[] = {
#define LAYOUT(name, target, value, feature, dialects) {name, target, FEATURE_##feature, dialects, value},
#include "front/decl/layouts.def"
#undef LAYOUT
#define FORMAT(id, name, scalar, in_es)                                                                                \
    {name, SLOT_FORMAT, (in_es) ? FEATURE_IMAGES : FEATURE_ALL_IMAGE_FORMATS, BOTH, FORMAT_##id},
#include "ir/formats.def"
#undef FORMAT
};

static bool same_ignoring_case(const char *a, const char *b) {
    for (; *a && (*a | 0x20) == (*b | 0x20); a++)
        b++;
    return !*a && !*b;
}

/* Desktop GLSL ignores case here; ES does not. */
static const LayoutRow *find_row(const Parser *parser, const char *name) {
    FOR_RANGE (i, COUNT_OF(rows))
        if (same_ignoring_case(name, rows[i].name) &&
            (!is_es(parser) || is_vulkan(parser) || same_string(name, rows[i].name)))
            return &rows[i];
    return NULL;
}

static COLD void report_unknown(Parser *parser, const char *name, Range range) {
    Speller speller = {name};
    FOR_RANGE (i, COUNT_OF(rows))
        offer_spelling(&speller, rows[i].name);
    complain(parser, range, "unknown layout qualifier '%s'%s", name, spelling_hint(parser, &speller));
}

static bool is_normalized_16(ImageFormat format) {
    return format == FORMAT_RGBA16 || format == FORMAT_RG16 || format == FORMAT_R16 || format == FORMAT_RGBA16_SNORM ||
           format == FORMAT_RG16_SNORM || format == FORMAT_R16_SNORM;
}

static bool is_allowed(Parser *parser, const LayoutRow *row, Range range) {
    /* glslang's OpenGL SPIR-V dialect has specialization constants and sets too. */
    bool for_opengl_spirv = parser->job->options->target == SWZ_TARGET_OPENGL && row->target != SLOT_BLOCK_STORAGE &&
                            row->target != SLOT_INPUT_ATTACHMENT;
    if (row->dialects == (is_vulkan(parser) ? OPENGL : VULKAN) && !for_opengl_spirv) {
        wrong_dialect(parser, range, arena_printf(parser->scratch, "'%s'", row->name));
        return false;
    }
    if (row->target == SLOT_FORMAT && is_es(parser) && is_normalized_16(row->value) &&
        !language_offers(&parser->language, EXT_texture_norm16)) {
        complain(parser, range, "'%s' needs a device with GL_EXT_texture_norm16", row->name);
        return false;
    }
    /* Vulkan needs these at every version. */
    if (is_vulkan(parser) && row->target <= SLOT_ALIGN && row->target != SLOT_COMPONENT)
        return true;
    return need_feature_for(parser, row->feature, range, row->name);
}

/* Negative after an error. */
static int32_t parse_layout_number(Parser *parser) {
    bool is_literal =
        next_is(parser, TOKEN_NUMBER) && (peek(parser)->kind == TOKEN_COMMA || peek(parser)->kind == TOKEN_RIGHT_PAREN);
    const Expr *expr = check_constant_integer(parser, parse_conditional(parser), false, "a layout qualifier's value");
    if (!expr)
        return -1;
    int64_t number = constant_integer(parser->module, expr->value);
    if (number < 0 || number > INT32_MAX) {
        complain(parser, expr->range, "a layout qualifier's value cannot be %s",
                 number < 0 ? "negative" : "this large");
        return -1;
    }
    return is_literal || is_vulkan(parser) || need_feature(parser, FEATURE_LAYOUT_EXPRESSIONS, expr->range)
               ? (int32_t)number
               : -1;
}

/* Most qualifiers may be repeated, and the last wins. Those that choose among a stage's alternatives must agree. */
static void record(Parser *parser, Specifiers *specifiers, const LayoutRow *row, int32_t value, Position position) {
    LayoutValue *given = &specifiers->given[row->target];
    bool is_mode = row->target >= SLOT_COUNT;
    bool repeated = is_mode ? specifiers->modes >> (row->target - SLOT_COUNT) & 1 : has_slot(specifiers, row->target);
    if (repeated && row->target == SLOT_COUNT + MODE_BLEND_SUPPORT)
        value |= given->value;
    else if (repeated && given->value != value && row->value != NUMBER && (is_mode || row->target == SLOT_PRIMITIVE))
        complain(parser, at(position), "'%s' cannot go with '%s'; keep one", row->name, given->name);
    else if (repeated && (row->value == NUMBER || row->target == SLOT_PRIMITIVE) && !is_es(parser))
        need_feature(parser, FEATURE_REPEATED_LAYOUT, at(position));
    *given = (LayoutValue){row->name, value, position};
    if (!is_mode && !repeated && row->target >= SLOT_TILE_ATTACHMENT)
        annotate_layout(parser, specifiers, row->target, value);
    if (is_mode)
        specifiers->modes |= (uint64_t)1 << (row->target - SLOT_COUNT);
    else
        specifiers->slots |= (SlotSet)1 << row->target;
}

/* layout-item: name [ '=' conditional ] */
static void parse_layout_item(Parser *parser, Specifiers *specifiers) {
    Range range = token_range(&parser->token);
    if (!next_is(parser, TOKEN_IDENTIFIER) && !next_is(parser, TOKEN_STORAGE)) {
        syntax_error(parser, "a layout qualifier");
        return;
    }
    const char *name = parser->token.identifier->text;
    advance(parser);
    const LayoutRow *row = find_row(parser, name);
    bool has_number = accept(parser, TOKEN_ASSIGN);
    if (UNLIKELY(row && row->target == SLOT_HEAP_OFFSET) && has_number) {
        Value offset = parse_heap_offset(parser);
        if (is_allowed(parser, row, range) && offset)
            record(parser, specifiers, row, (int32_t)offset, range.first);
        return;
    }
    int32_t number = has_number ? parse_layout_number(parser) : 0;
    if (next_is(parser, TOKEN_NUMBER) || next_is(parser, TOKEN_EQUAL))
        syntax_error(parser, has_number ? "')'" : "'='");
    else if (!row)
        report_unknown(parser, name, range);
    else if (has_number != (row->value == NUMBER))
        complain(parser, range,
                 has_number ? "'%s' takes no value" : "'%s' needs a value: write '= 0' or another number after it",
                 name);
    else if (is_allowed(parser, row, range) && number >= 0)
        record(parser, specifiers, row, has_number ? number : row->value, range.first);
}

/* layout: 'layout' '(' layout-item { ',' layout-item } ')' */
void parse_layout(Parser *parser, Specifiers *specifiers) {
    advance(parser);
    Position opener = parser->token.position;
    expect(parser, TOKEN_LEFT_PAREN);
    do
        parse_layout_item(parser, specifiers);
    while (accept(parser, TOKEN_COMMA));
    expect_closing(parser, TOKEN_RIGHT_PAREN, opener);
}

void apply_layout(const Specifiers *specifiers, Qualifiers *qualifiers) {
    int32_t *const numbers[] = {
        [SLOT_LOCATION] = &qualifiers->location,     [SLOT_COMPONENT] = &qualifiers->component,
        [SLOT_INDEX] = &qualifiers->index,           [SLOT_SET] = &qualifiers->set,
        [SLOT_BINDING] = &qualifiers->binding,       [SLOT_INPUT_ATTACHMENT] = &qualifiers->input_attachment,
        [SLOT_OFFSET] = &qualifiers->offset,         [SLOT_ALIGN] = &qualifiers->alignment,
        [SLOT_XFB_BUFFER] = &qualifiers->xfb_buffer, [SLOT_XFB_OFFSET] = &qualifiers->xfb_offset};
    for (SlotSet slots = specifiers->slots & ((1u << COUNT_OF(numbers)) - 1); slots; slots &= slots - 1)
        *numbers[__builtin_ctzll(slots)] = specifiers->given[__builtin_ctzll(slots)].value;
    qualifiers->format = (uint8_t)slot_or(specifiers, SLOT_FORMAT, qualifiers->format);
    qualifiers->flags |= specifiers->flags | (has_slot(specifiers, SLOT_NONCOHERENT) ? QUALIFIER_NONCOHERENT : 0);
    qualifiers->annotations = specifiers->annotations;
}
