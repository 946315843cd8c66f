/* Macro expansion, by C's rules. Expansions in progress are a stack in memory; only a call within the arguments of
 * another takes C stack. Every buffer is kept for the next use at its depth. */
#include "front/pp/pp.h"

typedef struct TokenSpan {
    uint32_t first, count;
} TokenSpan;

typedef struct Argument {
    TokenSpan raw, expanded; /* the second is among the call's expanded tokens */
    bool has_macros, is_expanded;
} Argument;

struct MacroCall {
    MacroCall *inner;
    uint32_t depth;
    Array(Argument) arguments;
    TokenArray raw, expanded, result;
};

static Expansion *push_expansion(Preprocessor *pp, Macro *macro, const Token *tokens, uint32_t count) {
    Expansion *expansion = array_add(pp->job->scratch, &pp->expansions);
    if (pp->expansions.count > pp->expansions_made) {
        pp->expansions_made++;
        expansion->buffer = (TokenArray){0};
    }
    expansion->next = tokens;
    expansion->end = count ? tokens + count : tokens;
    expansion->macro = macro;
    expansion->shift = 0;
    if (macro)
        macro->expanding = true;
    return expansion;
}

/* The innermost expansion that has tokens left or is an argument; NULL if the file is next. */
static inline Expansion *current_expansion(Preprocessor *pp) {
    for (; pp->expansions.count; pp->expansions.count--) {
        Expansion *expansion = array_last(&pp->expansions);
        if (expansion->next != expansion->end || !expansion->macro)
            return expansion;
        expansion->macro->expanding = false;
    }
    return NULL;
}

void pp_drop_expansions(Preprocessor *pp) {
    for (Expansion *expansion; (expansion = current_expansion(pp));)
        expansion->next = expansion->end;
}

/* Runs the directives, and closes the files, that come before the next token. */
static void pass_directives(Preprocessor *pp, Token *token) {
    for (; !pp->scanner.within_line; pp_scan(pp, &pp->scanner, token)) {
        bool is_directive = token->kind == TOKEN_HASH && token->flags & BEGINS_LINE;
        if (is_directive ? pp_run_directive(pp, token) : token->kind != TOKEN_END || !pp_close_file(pp))
            return;
    }
}

static inline void next_raw(Preprocessor *pp, Token *token) {
    Expansion *expansion = current_expansion(pp);
    if (!expansion) {
        pp_scan(pp, &pp->scanner, token);
        if (token->kind == TOKEN_HASH || token->kind == TOKEN_END)
            pass_directives(pp, token);
    } else if (expansion->next == expansion->end) {
        *token = (Token){.kind = TOKEN_END, .position = expansion->end[-1].position};
    } else {
        *token = *expansion->next++;
        token->position += expansion->shift;
        if (token->kind == TOKEN_IDENTIFIER && token->identifier->macro && token->identifier->macro->expanding)
            token->flags |= NEVER_EXPANDS;
    }
}

void pp_next_raw(Preprocessor *pp, Token *token) {
    next_raw(pp, token);
}

static inline bool may_expand(const Token *token) {
    return token->kind == TOKEN_IDENTIFIER && token->identifier->macro && !(token->flags & NEVER_EXPANDS);
}

static void count_tokens(Preprocessor *pp, uint32_t count, const Token *name) {
    pp->expanded_tokens += count;
    if (UNLIKELY(pp->expanded_tokens > (uint32_t)pp->job->limits[LIMIT_MACRO_TOKENS]))
        fail_limit(pp->job, token_range(name), LIMIT_MACRO_TOKENS, "the number of tokens that macros give");
}

/* ---- Arguments ---- */

static bool take_left_paren(Preprocessor *pp) {
    Expansion *expansion = current_expansion(pp);
    if (expansion) {
        bool found = expansion->next != expansion->end && expansion->next->kind == TOKEN_LEFT_PAREN;
        expansion->next += found;
        return found;
    }
    const char *next = pp_skip_space(pp, &pp->scanner, pp->scanner.cursor);
    if (*next == '(')
        pp->scanner.cursor = next + 1;
    return *next == '(';
}

static void collect_arguments(Preprocessor *pp, MacroCall *call, const Macro *macro, const Token *name) {
    Arena *arena = pp->job->scratch;
    Argument argument = {0};
    for (int depth = 0; depth >= 0;) {
        Token token;
        next_raw(pp, &token);
        if (token.kind == TOKEN_END)
            fail(pp->job, token_range(name), "the arguments of the macro '%s' are never closed with ')'",
                 macro->name->text);
        depth += (token.kind == TOKEN_LEFT_PAREN) - (token.kind == TOKEN_RIGHT_PAREN);
        if (depth < 0 || (depth == 0 && token.kind == TOKEN_COMMA)) {
            argument.raw.count = call->raw.count - argument.raw.first;
            array_push(arena, &call->arguments, argument);
            argument = (Argument){.raw.first = call->raw.count};
        } else {
            argument.has_macros |= may_expand(&token);
            array_push(arena, &call->raw, token);
        }
    }
    count_tokens(pp, call->raw.count, name);
    uint32_t given =
        macro->parameter_count == 0 && call->raw.count == 0 ? call->arguments.count - 1 : call->arguments.count;
    if (given != macro->parameter_count) {
        report_error(pp->job, token_range(name), "the macro '%s' takes %u argument%s, not %u", macro->name->text,
                     (unsigned)macro->parameter_count, macro->parameter_count == 1 ? "" : "s", (unsigned)given);
        report_note(pp->job, at(macro->position), "it is defined here");
        job_stop(pp->job);
    }
}

static void expand_argument(Preprocessor *pp, MacroCall *call, Argument *argument) {
    push_expansion(pp, NULL, call->raw.items + argument->raw.first, argument->raw.count);
    argument->expanded.first = call->expanded.count;
    Token token;
    for (pp_next_expanded(pp, &token); token.kind != TOKEN_END; pp_next_expanded(pp, &token))
        array_push(pp->job->scratch, &call->expanded, token);
    argument->expanded.count = call->expanded.count - argument->expanded.first;
    argument->is_expanded = true;
    pp->expansions.count--;
}

/* ---- Substitution ---- */

static void append_argument(Preprocessor *pp, MacroCall *call, const Token *parameter, bool raw) {
    Argument *argument = &call->arguments.items[parameter->bits];
    raw |= !argument->has_macros;
    if (!raw && !argument->is_expanded)
        expand_argument(pp, call, argument);
    TokenSpan span = raw ? argument->raw : argument->expanded;
    if (!span.count)
        return;
    array_reserve(pp->job->scratch, &call->result, span.count);
    Token *copy = call->result.items + call->result.count;
    memcpy(copy, (raw ? call->raw.items : call->expanded.items) + span.first, span.count * sizeof *copy);
    copy->flags = (copy->flags & ~AFTER_SPACE) | (parameter->flags & AFTER_SPACE);
    call->result.count += span.count;
}

static NO_INLINE void make_string(Preprocessor *pp, const MacroCall *call, TokenSpan span, Token *token) {
    Text spelling = {.arena = pp->job->scratch}, string = spelling;
    FOR_RANGE (i, span.count) {
        if (i && call->raw.items[span.first + i].flags & AFTER_SPACE)
            text_char(&spelling, ' ');
        pp_spell(&spelling, &call->raw.items[span.first + i]);
    }
    text_char(&string, '"');
    FOR_EACH (const char, character, &spelling) {
        if (*character == '"' || *character == '\\')
            text_char(&string, '\\');
        text_char(&string, *character);
    }
    text_char(&string, '"');
    token->kind = TOKEN_STRING;
    token->length = string.count;
    token->text = text_finish(&string);
}

/* Joins the token at `index` to the one before it. */
static NO_INLINE void paste(Preprocessor *pp, TokenArray *tokens, uint32_t index, Position position) {
    Token *left = &tokens->items[index - 1], *right = left + 1, joined;
    Text *text = &pp->pasted;
    text->count = 0;
    pp_spell(text, left);
    pp_spell(text, right);
    count_tokens(pp, text->count / sizeof(Token), left); /* pasting can double a token's length again and again */
    Scanner scanner = pp_scanner_for_copy(pp->job->scratch, text->items, text->count);
    scanner.first = position;
    bool opens_comment = left->kind == TOKEN_SLASH && right->kind != TOKEN_ASSIGN;
    if (!opens_comment)
        pp_scan(pp, &scanner, &joined);
    if (opens_comment || scanner.cursor != scanner.end)
        fail(pp->job, (Range){position, position + 2}, "pasting %s and %s does not give one token",
             pp_describe(pp, left), pp_describe(pp, right));
    joined.flags = left->flags & AFTER_SPACE;
    *left = joined;
    memmove(right, right + 1, (--tokens->count - index) * sizeof *right);
}

static void substitute(Preprocessor *pp, MacroCall *call, const Macro *macro, Position shift, const Token *name) {
    TokenArray *result = &call->result;
    uint32_t operand_start = 0; /* where the left side of a paste begins: it may be empty */
    const Token *end = macro->tokens + macro->token_count;
    for (const Token *token = macro->tokens; token < end; token++) {
        const Token *paste_sign = NULL;
        while (token->kind == TOKEN_PASTE)
            paste_sign = token++;
        uint32_t start = result->count;
        if (token->kind == TOKEN_PARAMETER) {
            append_argument(pp, call, token, paste_sign || (token + 1 < end && token[1].kind == TOKEN_PASTE));
            count_tokens(pp, result->count - start, name);
        } else {
            array_push(pp->job->scratch, result, *token);
            result->items[start].position += shift;
            if (token->kind == TOKEN_HASH && token + 1 < end && token[1].kind == TOKEN_PARAMETER)
                make_string(pp, call, call->arguments.items[(++token)->bits].raw, &result->items[start]);
        }
        if (!paste_sign)
            operand_start = start;
        else if (operand_start < start && start < result->count)
            paste(pp, result, start, paste_sign->position + shift);
    }
}

static MacroCall *begin_call(Preprocessor *pp, const Token *name) {
    if (!pp->next_call)
        pp->next_call = NEW(pp->job->scratch, MacroCall);
    MacroCall *call = pp->next_call;
    if (call->depth >= (uint32_t)pp->job->limits[LIMIT_NESTING_DEPTH])
        fail_limit(pp->job, token_range(name), LIMIT_NESTING_DEPTH, "the nesting of macros within arguments");
    if (!call->inner) {
        call->inner = NEW(pp->job->scratch, MacroCall);
        call->inner->depth = call->depth + 1;
    }
    pp->next_call = call->inner;
    call->arguments.count = call->raw.count = call->expanded.count = call->result.count = 0;
    return call;
}

static void expand(Preprocessor *pp, Macro *macro, const Token *name) {
    pp_scan_body(pp, macro);
    count_tokens(pp, macro->token_count + 1, name);
    Position shift =
        source_add_expansion(pp->job->arena, &pp->job->sources, macro->name->text, macro->body, name->position);
    if (macro->kind == MACRO_OBJECT && !macro->pastes) {
        push_expansion(pp, macro, macro->tokens, macro->token_count)->shift = shift;
        return;
    }
    MacroCall *call = begin_call(pp, name);
    if (macro->kind == MACRO_FUNCTION)
        collect_arguments(pp, call, macro, name);
    substitute(pp, call, macro, shift, name);
    Expansion *expansion = push_expansion(pp, macro, call->result.items, call->result.count);
    TokenArray spare = expansion->buffer;
    expansion->buffer = call->result;
    call->result = spare;
    pp->next_call = call;
}

/* ---- Names that stand for numbers ---- */

/* Within a macro's body, it is the line that the reading of the file has reached. */
static uint32_t line_of(Preprocessor *pp, const Token *token) {
    bool in_file = source_span_at(&pp->job->sources, token->position)->file;
    Position reached = scanner_position(&pp->scanner, pp->scanner.cursor - 1);
    return source_locate(&pp->job->locator, in_file ? token->position : reached).line;
}

static NO_INLINE void expand_predefined(Preprocessor *pp, const Macro *macro, Token *token) {
    pp_make_number(pp, token,
                   macro->kind == MACRO_LINE   ? line_of(pp, token)
                   : macro->kind == MACRO_FILE ? array_last(&pp->files)->number
                                               : macro->number);
}

/* "defined" name | "defined" "(" name ")" */
static void evaluate_defined(Preprocessor *pp, Token *token) {
    Token name, closer;
    bool parenthesized = take_left_paren(pp);
    pp_next_raw(pp, &name);
    if (name.kind != TOKEN_IDENTIFIER)
        fail(pp->job, token_range(&name), "expected the name of a macro after 'defined', found %s",
             pp_describe(pp, &name));
    if (parenthesized && (pp_next_raw(pp, &closer), closer.kind != TOKEN_RIGHT_PAREN))
        fail(pp->job, token_range(&closer), "expected ')' after 'defined(%s', found %s", name.identifier->text,
             pp_describe(pp, &closer));
    pp_make_number(pp, token, name.identifier->macro != NULL);
}

void pp_expand_from(Preprocessor *pp, Token *token) {
    while (token->kind == TOKEN_IDENTIFIER) {
        if (pp->in_condition && token_spells(token, "defined")) {
            evaluate_defined(pp, token);
            return;
        }
        Macro *macro = token->identifier->macro;
        if (!may_expand(token) || (macro->kind == MACRO_FUNCTION && !take_left_paren(pp)))
            return;
        if (macro->kind >= MACRO_NUMBER) {
            expand_predefined(pp, macro, token);
            return;
        }
        expand(pp, macro, token);
        uint8_t space = token->flags & AFTER_SPACE;
        pp_next_raw(pp, token);
        token->flags |= space;
    }
}

void pp_next_expanded(Preprocessor *pp, Token *token) {
    next_raw(pp, token);
    pp_expand_from(pp, token);
}
