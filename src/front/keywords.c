/* Tells keywords from names. Each spelling is looked up once, when the source first has it. */
#include "front/keywords.h"

/* Of a reserved word that became the name of a layout qualifier, and so an ordinary identifier. */
enum { UNTIL_LAYOUTS = 1 };

typedef struct Keyword {
    char spelling[26];
    uint8_t kind, feature;
    uint32_t data;
    Reservation reserved;
} Keyword;

static const Keyword keywords[] = {
#define KEYWORD(spelling, kind, data, feature, desktop, es)                                                            \
    {spelling, TOKEN_##kind, FEATURE_##feature, data, {desktop, es}},
#include "front/keywords.def"
#undef KEYWORD
};

/* The first four bytes, in the order that strcmp() gives. */
#define BEGINNING(text) ((text)[0] << 24 | (text)[1] << 16 | (text)[2] << 8 | (text)[3])

/* Padded to whole vectors with zeros, which count as coming first. */
static const int32_t beginnings[(COUNT_OF(keywords) + 7) / 8 * 8] = {
#define KEYWORD(spelling, ...) BEGINNING(spelling "\0"),
#include "front/keywords.def"
#undef KEYWORD
};

static const Keyword *find_keyword(const Identifier *identifier) {
    /* Counting needs no branch and can be vectorised, so it beats a binary search of so few rows. */
    int32_t wanted = BEGINNING(identifier->text);
    uint32_t not_before = 0;
    FOR_RANGE (i, COUNT_OF(beginnings))
        not_before += beginnings[i] >= wanted;
    for (size_t row = COUNT_OF(keywords) - not_before; row < COUNT_OF(keywords) && beginnings[row] == wanted; row++)
        if (strcmp(keywords[row].spelling, identifier->text) == 0)
            return &keywords[row];
    return NULL;
}

static void read_keyword(Parser *parser, const Keyword *keyword, Word *word) {
    word->kind = keyword->kind;
    word->data = keyword->data;
    if (!has_feature(parser, keyword->feature) &&
        !(keyword->kind == TOKEN_LAYOUT && has_feature(parser, FEATURE_LAYOUT_TOO)))
        word->missing = keyword->feature;
    else if (keyword->kind == TOKEN_TYPE)
        word->type =
            keyword->data == TYPE_VOID ? VOID_TYPE : intern_type(parser->module, &(Type){.kind = keyword->data});
}

static bool read_word(Parser *parser, Identifier *identifier, Word *word) {
    *word = (Word){.identifier = identifier, .kind = TOKEN_TYPE};
    Reservation reserved = {0};
    if (identifier->length < 2 || identifier->text[0] < '_')
        return false;
    const Keyword *keyword = find_keyword(identifier);
    if (keyword) {
        read_keyword(parser, keyword, word);
        bool is_freed = keyword->kind == TOKEN_RESERVED && keyword->data == UNTIL_LAYOUTS &&
                        has_feature(parser, FEATURE_UNIFORM_BLOCKS);
        reserved = is_freed ? reserved : keyword->reserved;
    } else if (!read_type_name(parser, identifier->text, word, &reserved)) {
        return false;
    }
    if (word->missing || word->needs_vulkan)
        word->kind = since(parser, reserved.desktop, reserved.es) ? TOKEN_RESERVED : TOKEN_IDENTIFIER;
    return true;
}

static NO_INLINE void look_up(Parser *parser, Identifier *identifier) {
    Word word;
    if (parser->extension_changes_seen != *parser->extension_changes) {
        parser->extension_changes_seen = *parser->extension_changes;
        FOR_EACH (Word, stale, &parser->words)
            read_word(parser, stale->identifier, stale);
    }
    if (identifier->keyword)
        return;
    identifier->keyword = NOT_A_KEYWORD;
    if (read_word(parser, identifier, &word)) {
        identifier->keyword = (uint16_t)(FIRST_WORD + parser->words.count);
        array_push(parser->scratch, &parser->words, word);
    }
}

void classify_identifier(Parser *parser, Token *token) {
    Identifier *identifier = token->identifier;
    if (!identifier->keyword || parser->extension_changes_seen != *parser->extension_changes)
        look_up(parser, identifier);
    if (identifier->keyword >= FIRST_WORD)
        token->kind = word_of(parser, identifier)->kind;
    if (UNLIKELY(token->kind == TOKEN_UNIMPLEMENTED))
        fail_not_implemented(parser->job, token_range(token), identifier->text);
}

bool explain_missing_keyword(Parser *parser, const Identifier *identifier, Range range) {
    const Word *word = word_of(parser, identifier);
    if (!word || word->missing == FEATURE_NEVER || !(word->missing || word->needs_vulkan))
        return false;
    if (word->missing)
        need_feature_for(parser, word->missing, range, identifier->text);
    else
        wrong_dialect(parser, range, arena_printf(parser->scratch, "'%s'", identifier->text));
    return true;
}

void visit_keywords(void (*visit)(void *user, const char *name), void *user) {
    static const char *const everyday_types[] = {
        "float",     "int",       "uint",        "bool",           "double",          "vec2",   "vec3",
        "vec4",      "mat2",      "mat3",        "mat4",           "ivec2",           "ivec3",  "ivec4",
        "sampler2D", "sampler3D", "samplerCube", "sampler2DArray", "sampler2DShadow", "image2D"};
    FOR_RANGE (i, COUNT_OF(everyday_types))
        visit(user, everyday_types[i]);
    FOR_RANGE (i, COUNT_OF(keywords))
        if (keywords[i].feature != FEATURE_NEVER)
            visit(user, keywords[i].spelling);
}
