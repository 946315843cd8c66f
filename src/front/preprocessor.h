/* The preprocessor (GLSL 4.60, 3.1 to 3.3). The parser pulls tokens from it, so no file is ever held as tokens. */
#ifndef FRONT_PREPROCESSOR_H
#define FRONT_PREPROCESSOR_H

#include "front/language.h"
#include "front/token.h"

typedef struct Preprocessor Preprocessor;

/* `language` has its job and stage. On return it has its version too, and its stage if a pragma had to give that.
 * Identifiers, strings and copies of the sources are in the job's arena; all else is in its scratch arena. */
Preprocessor *preprocessor_start(Language *language, const swz_source *source);

/* The next token, with macros expanded and directives done; TOKEN_END for ever at the end. It reports bad characters
 * and numbers itself, and hands on none of them. */
void preprocessor_next(Preprocessor *pp, Token *token);

Identifier *preprocessor_intern(Preprocessor *pp, const char *text, size_t length);

/* How many times #extension has run, so that the parser knows when what it has looked up may be stale. */
const uint32_t *preprocessor_extension_changes(const Preprocessor *pp);

/* The dialect that the source's #version and the options give it. Only an error that ends the job is reported. */
Dialect peek_dialect(Job *job, const swz_source *source);

/* The whole source as text, as -E gives it. */
void preprocess_to_text(Job *job, const swz_source *source, Text *text);

const char *punctuator_spelling(TokenKind kind);

#endif
