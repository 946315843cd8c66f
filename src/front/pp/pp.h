/* What the preprocessor's files share. Tokens pass through three layers: the lexer's, raw ones (directives done), and
 * expanded ones. Until they reach the parser, numbers and strings are only their spelling: `text` and `length`. */
#ifndef FRONT_PP_PP_H
#define FRONT_PP_PP_H

#include "base/hash.h"
#include "front/preprocessor.h"

enum {
    TOKEN_HASH = TOKEN_KIND_COUNT,
    TOKEN_PASTE,
    TOKEN_STRAY,     /* a character that GLSL lacks; an error only if it reaches the parser */
    TOKEN_PARAMETER, /* in a macro's body; `bits` is its index */
    TOKEN_PRIVATE_END
};

enum {
    AFTER_SPACE = 1 << 0,
    BEGINS_LINE = 1 << 1,   /* only kept for '#' */
    NEVER_EXPANDS = 1 << 2, /* a macro's name met inside its own expansion */
};

enum {
    SCAN_PADDING = 24,  /* scanned text is followed by a newline and NULs, so words can be loaded past its end */
    SPLICE_FILL = '\f', /* stands where the bytes of a line continuation were */
};

typedef Array(Token) TokenArray;

typedef struct Scanner {
    const char *cursor;
    const char *text, *end; /* `end` is the added newline */
    Position first;
    bool within_line; /* a newline is TOKEN_END, and is not passed */
} Scanner;

typedef enum MacroKind { MACRO_OBJECT, MACRO_FUNCTION, MACRO_NUMBER, MACRO_LINE, MACRO_FILE } MacroKind;

/* A body stays text until the macro is first used. */
struct Macro {
    const Identifier *name;
    const char *text; /* of the body */
    uint32_t number;  /* of a MACRO_NUMBER */
    Range body;
    Position position;
    uint8_t kind;
    bool scanned, pastes, expanding;
    uint32_t parameter_count, token_count;
    Identifier **parameters;
    const Token *tokens; /* positions count from the body's start */
};

/* Tokens that are being read before the file goes on. */
typedef struct Expansion {
    const Token *next, *end;
    Macro *macro;      /* NULL for an argument, at whose end reading stops */
    Position shift;    /* added to each token's position */
    TokenArray buffer; /* kept for the next expansion at this depth */
} Expansion;

typedef struct OpenFile {
    Scanner resume; /* the includer's */
    SourceFile *source;
    uint32_t number;             /* __FILE__ */
    uint32_t outer_conditionals; /* how many were open when it began */
} OpenFile;

typedef struct Conditional {
    Position position;
    bool taken, had_else;
} Conditional;

typedef struct MacroCall MacroCall;
typedef struct Printer Printer;

struct Preprocessor {
    Scanner scanner;
    Array(Expansion) expansions;
    Identifier **buckets;
    uint64_t multipliers[2];
    uint32_t bucket_shift, identifier_count;
    bool saw_code, in_condition;
    bool seeks_stage; /* this run is only to find #pragma shader_stage */
    Printer *printer; /* for -E */
    Job *job;
    Language *language;
    MacroCall *next_call;                      /* the buffers for the next deeper call */
    uint32_t expanded_tokens, expansions_made; /* the second counts the slots of `expansions` ever used */
    uint32_t extension_changes, include_count;
    Array(OpenFile) files;
    Array(Conditional) conditionals;
    Array(Identifier *) parameters; /* of the #define being read */
    TokenArray body_tokens;
    Text pasted;
    StringMap once_files;
    const SourceFile *command_line;
    /* The first #pragma shader_stage. */
    const char *stage_name;
    swz_stage stage;
    Position stage_position;
};

static inline bool token_spells(const Token *token, const char *word) {
    return token->kind == TOKEN_IDENTIFIER && token->identifier->length == strlen(word) &&
           memcmp(token->identifier->text, word, strlen(word)) == 0;
}

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline Position scanner_position(const Scanner *scanner, const char *place) {
    return scanner->first + (Position)(place - scanner->text);
}

/* identifiers.c */
void pp_start_identifiers(Preprocessor *pp, size_t source_length);

/* lexer.c */
void pp_scan(Preprocessor *pp, Scanner *scanner, Token *token);
bool pp_is_blank(char character);
const char *pp_word_end(const char *text); /* of scanned text, which is padded */
/* Each gives the first place that it does not pass. */
const char *pp_skip_comment(Preprocessor *pp, const Scanner *scanner, const char *slash);
const char *pp_skip_space(Preprocessor *pp, const Scanner *scanner, const char *cursor);
const char *pp_skip_string(const char *quote, bool *is_closed); /* one that is not runs to the end of the line */
Scanner pp_scanner_for_copy(Arena *arena, const char *text, size_t length);
void pp_spell(Text *text, const Token *token);
const char *pp_describe(Preprocessor *pp, const Token *token);

/* literal.c. The conversions take a token with `text`, and set its value and length. */
uint32_t pp_number_length(const char *text);
void pp_convert_number(Preprocessor *pp, Token *token);
void pp_convert_string(Preprocessor *pp, Token *token);
void pp_make_number(Preprocessor *pp, Token *token, uint32_t number);

/* files.c */
void pp_open_file(Preprocessor *pp, const char *name, const char *text, size_t length, Position included_at);
void pp_open_command_line(Preprocessor *pp);
bool pp_close_file(Preprocessor *pp); /* false for the top file */
void pp_include(Preprocessor *pp, Range directive);

/* define.c */
void pp_predefine(Preprocessor *pp, Identifier *name);
void pp_define(Preprocessor *pp);
void pp_undefine(Preprocessor *pp);
void pp_scan_body(Preprocessor *pp, Macro *macro);

/* expand.c. pp_expand_from() goes on from a name that the lexer has just given. */
void pp_next_raw(Preprocessor *pp, Token *token);
void pp_next_expanded(Preprocessor *pp, Token *token);
void pp_expand_from(Preprocessor *pp, Token *token);
void pp_drop_expansions(Preprocessor *pp);

/* expression.c. `token` is the expression's first, and becomes the one after it. False if it reported an error. */
bool pp_evaluate(Preprocessor *pp, Token *token, int64_t *value);

typedef enum Directive {
    DIRECTIVE_DEFINE,
    DIRECTIVE_IF,
    DIRECTIVE_IFDEF,
    DIRECTIVE_IFNDEF,
    DIRECTIVE_ELIF,
    DIRECTIVE_ELSE,
    DIRECTIVE_ENDIF,
    DIRECTIVE_VERSION,
    DIRECTIVE_EXTENSION,
    DIRECTIVE_INCLUDE,
    DIRECTIVE_UNDEF,
    DIRECTIVE_PRAGMA,
    DIRECTIVE_LINE,
    DIRECTIVE_ERROR,
    DIRECTIVE_UNKNOWN
} Directive;

/* conditional.c */
void pp_conditional(Preprocessor *pp, Directive directive, Range range);

/* directive.c */
Directive pp_read_directive_name(Preprocessor *pp, Range *range); /* just after the '#' */
void pp_read_version(Preprocessor *pp);
bool pp_run_directive(Preprocessor *pp, Token *hash); /* true if the '#' became a token to hand on */
bool pp_read_macro_name(Preprocessor *pp, Token *name);
void pp_expect_line_end(Preprocessor *pp);
bool pp_skip_line(Preprocessor *pp);                                             /* true if it passed a '#' */
COLD void pp_expected(Preprocessor *pp, const char *wanted, const Token *found); /* and skips the line */

/* Whether "#line N" numbers the next line N, and not N + 1. */
static inline bool line_names_next(const Language *language) {
    return has_version(language, 330, 100);
}

/* print.c. Directives call these when there is a printer. */
void pp_print_version(Preprocessor *pp, Position position, const char *text);
void pp_print_directive(Preprocessor *pp, Position position, const char *text);
void pp_print_line_directive(Preprocessor *pp, Position position, uint32_t next_line, const char *name);
void pp_print_change_of_file(Preprocessor *pp, Position left_at, Location next);

/* preprocessor.c */
Preprocessor *pp_start(Language *language, const swz_source *source, Printer *printer);
NO_INLINE void pp_finish_token(Preprocessor *pp, Token *token);
NO_INLINE void pp_next_in_full(Preprocessor *pp, Token *token);

#endif
