/* What the preprocessor hands the parser. */
#ifndef FRONT_TOKEN_H
#define FRONT_TOKEN_H

#include "ir/type.h"

typedef struct Macro Macro;
typedef struct Symbol Symbol;

/* One for each distinct spelling in a compile. It lasts as long as the module, which may keep `text`. */
typedef struct Identifier {
    /* The preprocessor's. */
    Macro *macro;
    struct Identifier *next_in_bucket;
    uint32_t hash, parameter;
    /* The parser's, and zero at first. */
    Symbol *symbol;    /* the innermost declaration */
    uint16_t keyword;  /* 0 until it has been looked up */
    uint16_t builtins; /* what builtin_family() gave, plus one */
    NameId name;       /* once the module has it */
    uint32_t length;
    char text[]; /* ends in sixteen NULs */
} Identifier;

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_IDENTIFIER, /* keywords too */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_PRAGMA, /* a #pragma that the preprocessor leaves to the parser */
#define PUNCTUATOR(id, spelling) TOKEN_##id,
#include "front/punctuators.def"
#undef PUNCTUATOR
    TOKEN_KIND_COUNT /* the preprocessor numbers its private kinds from here */
} TokenKind;

typedef struct Token {
    uint8_t kind;
    uint8_t scalar; /* of a number, by its form and suffix; the parser checks that the language has that kind */
    uint8_t flags;  /* the preprocessor's own */
    Position position;
    uint32_t length;
    union {
        Identifier *identifier;
        uint64_t bits; /* of a number, as in Inst.bits */
        /* A string with its escapes resolved, or a pragma's tokens with no spaces: "STDGLinvariant(all)". */
        const char *text;
    };
} Token;

static inline Range token_range(const Token *token) {
    return (Range){token->position, token->position + token->length};
}

#endif
