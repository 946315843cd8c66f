/* The parser's state, and what all its parts use. It reads the source once, checking and building IR as it goes. */
#ifndef FRONT_PARSER_H
#define FRONT_PARSER_H

#include "front/builtins.h"
#include "front/preprocessor.h"

typedef enum Feature {
#define FEATURE(id, ...) FEATURE_##id,
#include "front/features.def"
#undef FEATURE
    FEATURE_COUNT
} Feature;

/* The kinds that the parser gives to identifiers that are keywords. */
typedef enum KeywordKind {
    TOKEN_TYPE = TOKEN_KIND_COUNT,
    TOKEN_STRUCT,
    TOKEN_TEMPLATE, /* Word.data: Template */
    TOKEN_SPIRV_TYPE,
    /* Qualifiers. */
    TOKEN_STORAGE,             /* Word.data: StorageWord */
    TOKEN_FLAG,                /* Word.data: QualifierFlag */
    TOKEN_PRECISION_QUALIFIER, /* Word.data: Precision */
    TOKEN_CONST,
    TOKEN_LAYOUT,
    TOKEN_SUBROUTINE,
    TOKEN_SPIRV_QUALIFIER, /* Word.data: SpirvWord */
    /* The rest. */
    TOKEN_PRECISION,
    TOKEN_BOOLEAN, /* Word.data: its value */
    TOKEN_UNSIGNED,
    TOKEN_IF,
    TOKEN_ELSE,
    TOKEN_FOR,
    TOKEN_WHILE,
    TOKEN_DO,
    TOKEN_SWITCH,
    TOKEN_CASE,
    TOKEN_DEFAULT,
    TOKEN_RETURN,
    TOKEN_JUMP, /* Word.data: Op */
    TOKEN_RESERVED,
    TOKEN_UNIMPLEMENTED,
    TOKEN_ABANDONED /* stands in after a syntax error, so that every rule gives up without a word */
} KeywordKind;

/* A storage qualifier as it is spelled. Those that mean one Storage and no more have its number. */
typedef enum StorageWord { WORD_ATTRIBUTE = STORAGE_TEXEL + 1, WORD_VARYING, WORD_INOUT } StorageWord;

/* A type with parameters in angle brackets. */
typedef enum Template {
    TEMPLATE_MATRIX,
    TEMPLATE_FLOAT_MATRIX,
    TEMPLATE_INT_MATRIX,
    TEMPLATE_UINT_MATRIX,
    TEMPLATE_VECTOR,
    TEMPLATE_COOPERATIVE_VECTOR,
    TEMPLATE_TENSOR,
    TEMPLATE_TENSOR_LAYOUT,
    TEMPLATE_TENSOR_VIEW
} Template;

typedef enum SpirvWord {
    SPIRV_DECORATE,
    SPIRV_DECORATE_ID,
    SPIRV_DECORATE_STRING,
    SPIRV_STORAGE_CLASS,
    SPIRV_EXECUTION_MODE,
    SPIRV_EXECUTION_MODE_ID, /* so far as AnnotationKind */
    SPIRV_INSTRUCTION,
    SPIRV_BY_REFERENCE,
    SPIRV_LITERAL
} SpirvWord;

/* Identifier.keyword, once looked up: from FIRST_WORD on, it indexes Parser.words. */
enum { NOT_A_KEYWORD = 1, FIRST_WORD };

/* What an identifier that some version of GLSL reserves means in this source. */
typedef struct Word {
    Identifier *identifier;
    uint8_t kind;    /* a KeywordKind, or TOKEN_IDENTIFIER */
    uint8_t missing; /* the Feature that would make it a keyword */
    bool needs_vulkan;
    uint32_t data;
    const Type *type;
} Word;

typedef struct Overload Overload;

typedef enum SymbolKind {
    SYMBOL_VARIABLE, /* `value` is its place */
    SYMBOL_VALUE,    /* a constant, a specialization constant or a const parameter: `value` is it */
    SYMBOL_MEMBER,   /* of a block with no instance name */
    SYMBOL_TYPE,
    SYMBOL_FUNCTION,
    SYMBOL_BLOCK_NAME,
    SYMBOL_ERROR /* its declaration or first use was reported */
} SymbolKind;

struct Symbol {
    Identifier *identifier;
    Symbol *shadowed;
    const Type *type; /* a variable of the module has its own, which may yet get a size */
    union {
        Variable *variable;  /* NULL for a local or a parameter */
        Overload *overloads; /* of a function or a subroutine type */
    };
    Position position;
    Value value;
    uint32_t flags;  /* QualifierFlag; of a block's name, a bit for each Storage that has such a block */
    uint32_t member; /* which one */
    uint16_t depth;  /* of its scope; 0 is the built-ins' and 1 is global */
    uint16_t loop_depth;
    uint8_t kind, precision, format;
    uint8_t redeclaration; /* of a built-in */
    bool read_only, is_parameter, is_used;
    bool unwritten; /* a local that nothing above has assigned */
    bool left_out;  /* a built-in that a redeclared gl_PerVertex lacks */
};

enum { GLOBAL_DEPTH = 1 };

typedef struct DefaultPrecision {
    const Type *type;
    Precision precision;
    uint16_t depth; /* of its scope */
} DefaultPrecision;

/* What `layout(...) uniform;` and its kin have set. */
typedef struct BlockDefaults {
    Packing packing;
    bool row_major;
} BlockDefaults;

typedef struct CounterBinding {
    int32_t binding, next_offset;
} CounterBinding;

/* Expression nodes are freed statement by statement, while the scratch arena serves longer lives. */
typedef struct PoolChunk PoolChunk;
typedef struct Pool {
    PoolChunk *chunk;
    char *next, *end;
} Pool;

typedef struct Expr Expr;
typedef struct Switch Switch;

typedef struct ChainLink {
    const Expr *expr;
    Precision precision;
} ChainLink;

typedef struct Parser {
    Token token, lookahead;
    Position previous_end; /* of the last token taken */
    bool has_lookahead;
    Token abandoned; /* where a syntax error struck */
    /* The last complaint among the job's diagnostics, plus one, if a syntax error may void it. */
    uint32_t doubtful_error;
    uint32_t first_diagnostic; /* those before it are of other sources, which may have the same name */
    bool has_skipped;          /* after a syntax error, so braces may no longer pair */
    bool has_lost_members;     /* a syntax error took some from a struct or a block */
    uint32_t open_braces;
    bool in_for_header, in_array_size;
    uint32_t nesting;

    Job *job;
    Arena *scratch;
    Module *module;
    Preprocessor *preprocessor;
    Language language;
    Array(Word) words;
    const uint32_t *extension_changes;
    uint32_t extension_changes_seen;

    Builder builder;     /* of the function being read; outside one, of the globals' initializer */
    Stream spare_stream; /* room that the last function left, for the next */
    Pool pool;
    Array(ChainLink) spine; /* binary operators that wait for their left operands */
    WordArray values;       /* a stack of operand lists */

    Array(Symbol *) symbols; /* the stack of all that is in scope, except built-ins */
    uint16_t depth;
    Array(DefaultPrecision) precisions;
    Array(Overload *) overloads;
    HashIndex overload_index, member_index, table_index;
    Array(Variable *) tables; /* constants that are indexed at run time */

    Function *function; /* being defined, or NULL */
    Switch *current_switch;
    uint16_t loop_depth;
    bool has_returned;
    const Type *pending_type; /* read as the start of a declaration, but it begins a constructor */
    Position pending_type_position;

    bool precision_matters, zeroes_variables, warns_of_flow, has_precise;
    bool assigns_opaque_parameter; /* the function being defined does */
    BlockDefaults uniform_defaults, buffer_defaults;
    int32_t default_stream, default_xfb_buffer;
    Position push_constants; /* of their block */
    int32_t local_size_ids[3];
    Position early_workgroup_size; /* of a gl_WorkGroupSize above any layout that gives it */

    Array(CounterBinding) counter_bindings;
    Array(Variable *) per_vertex_arrays;
    bool unnamed_block_redeclared[2]; /* gl_PerVertex or gl_PerFragment, in and out */
    HashIndex constant_ids;
} Parser;

/* ---- Tokens and errors: parser.c, keywords.c ---- */

void classify_identifier(Parser *parser, Token *token);
void advance(Parser *parser);
const Token *peek(Parser *parser);

static inline bool next_is(const Parser *parser, unsigned kind) {
    return parser->token.kind == kind;
}

static inline bool accept(Parser *parser, unsigned kind) {
    if (!next_is(parser, kind))
        return false;
    advance(parser);
    return true;
}

static inline bool at_end(const Parser *parser) {
    return next_is(parser, TOKEN_END) || next_is(parser, TOKEN_ABANDONED);
}

static inline Range range_from(const Parser *parser, Position first) {
    return (Range){first, parser->previous_end};
}

/* NULL for an identifier that no version reserves. */
static inline const Word *word_of(const Parser *parser, const Identifier *identifier) {
    return identifier->keyword >= FIRST_WORD ? &parser->words.items[identifier->keyword - FIRST_WORD] : NULL;
}

static inline const Word *current_word(const Parser *parser) {
    return word_of(parser, parser->token.identifier);
}

static inline bool is_qualifier(unsigned kind) {
    return kind >= TOKEN_STORAGE && kind <= TOKEN_SPIRV_QUALIFIER;
}

/* These say nothing while a syntax error is being recovered from. */
COLD void complain(Parser *parser, Range range, const char *format, ...) PRINTF_LIKE(3);
COLD void explain(Parser *parser, Range range, const char *format, ...) PRINTF_LIKE(3);
COLD void caution(Parser *parser, Range range, const char *format, ...) PRINTF_LIKE(3);

/* For what GLSL forbids but glslang takes, so that Vulkan shaders do it: there it is only a warning, and the drop-in
 * commands say nothing. */
COLD void disapprove(Parser *parser, Range range, const char *format, ...) PRINTF_LIKE(3);

/* Reports "expected `wanted`", and abandons the statement or declaration. */
COLD void syntax_error(Parser *parser, const char *wanted);
COLD void abandon(Parser *parser);
COLD void missing_token(Parser *parser, TokenKind kind, Position opener);

static inline void expect(Parser *parser, TokenKind kind) {
    if (!accept(parser, kind))
        missing_token(parser, kind, 0);
}

static inline void expect_closing(Parser *parser, TokenKind kind, Position opener) {
    if (!accept(parser, kind))
        missing_token(parser, kind, opener);
}

/* NULL after a syntax error. */
Identifier *expect_identifier(Parser *parser, const char *wanted);

/* After a syntax error, skips to the end of the statement that began inside this many braces. */
COLD void recover(Parser *parser, uint32_t open_braces);

/* If the identifier is a keyword elsewhere, says what would make it one here. */
COLD bool explain_missing_keyword(Parser *parser, const Identifier *identifier, Range range);
COLD void visit_keywords(void (*visit)(void *user, const char *name), void *user);

/* What a rule that keeps specifiers on the stack adds to the depth. */
enum { NESTING_OF_LARGE_FRAME = 3 };

static inline void enter_nesting(Parser *parser) {
    if (UNLIKELY(++parser->nesting > (uint32_t)parser->job->limits[LIMIT_NESTING_DEPTH]))
        fail_limit(parser->job, token_range(&parser->token), LIMIT_NESTING_DEPTH, "the depth of nesting");
}

static inline void leave_nesting(Parser *parser) {
    parser->nesting--;
}

static inline const char *spell(Parser *parser, const Type *type) {
    return type_name(parser->scratch, type);
}

/* For the name of a member, a parameter or a type that the source declared. */
static inline Identifier *identifier_with_text(const char *text) {
    return (Identifier *)(text - offsetof(Identifier, text));
}

NameId name_of(Parser *parser, Identifier *identifier);

/* ---- The language's features ---- */

extern const Availability feature_availability[FEATURE_COUNT];

static inline bool has_feature(const Parser *parser, Feature feature) {
    return is_available(&parser->language, &feature_availability[feature]);
}

/* Reports the feature if it is missing, in its own words or as the thing with this name. */
bool need_feature(Parser *parser, Feature feature, Range range);
bool need_feature_for(Parser *parser, Feature feature, Range range, const char *name);

static inline bool is_es(const Parser *parser) {
    return parser->language.dialect.es;
}

static inline bool is_vulkan(const Parser *parser) {
    return parser->language.dialect.vulkan;
}

static inline bool since(const Parser *parser, unsigned desktop, unsigned es) {
    return has_version(&parser->language, desktop, es);
}

static inline bool in_stage(const Parser *parser, swz_stage stage) {
    return parser->language.stage == stage;
}

static inline bool is_bindless(const Parser *parser) {
    return has_extension(&parser->language, ARB_bindless_texture);
}

/* Reports that `what` belongs to the other API's GLSL, suggests the option, and stops. */
COLD void wrong_dialect(Parser *parser, Range range, const char *what);

/* ---- Scopes: scope.c ---- */

typedef struct Scope {
    uint32_t symbol_count, precision_count;
} Scope;

static inline Scope enter_scope(Parser *parser) {
    parser->depth++;
    return (Scope){parser->symbols.count, parser->precisions.count};
}

void leave_scope(Parser *parser, Scope scope);

/* Reports a reserved name or one that this scope already has, and declares it all the same. */
Symbol *declare(Parser *parser, Identifier *identifier, SymbolKind kind, Position position);
Symbol *declare_unchecked(Parser *parser, Identifier *identifier, SymbolKind kind, Position position);
void check_new_name(Parser *parser, const Identifier *identifier, Position position);
void bind_variable(Symbol *symbol, Variable *variable);

Symbol *find_builtin_symbol(Parser *parser, Identifier *identifier);

static inline bool has_builtin_prefix(const Identifier *identifier) {
    return identifier->text[0] == 'g' && identifier->text[1] == 'l' && identifier->text[2] == '_';
}

/* The innermost declaration, or NULL. */
static inline Symbol *find_symbol(Parser *parser, Identifier *identifier) {
    return identifier->symbol ? identifier->symbol : find_builtin_symbol(parser, identifier);
}

static inline const Type *symbol_type(const Symbol *symbol) {
    return symbol->kind == SYMBOL_VARIABLE && symbol->variable ? symbol->variable->type : symbol->type;
}

uint16_t builtin_family_of(Identifier *identifier);

/* `what` is "name", "type" or "function". Later uses of the name are not reported. */
COLD void report_undeclared(Parser *parser, Identifier *identifier, Range range, const char *what);

/* ---- Spelling suggestions: spelling.c ---- */

/* Start with {misspelt name}, and offer it, as `user`, every candidate. */
typedef struct Speller {
    const char *given, *best;
    unsigned distance;
    char copy[64];
} Speller;

void offer_spelling(void *user, const char *candidate);

/* "; did you mean 'x'?", or "". */
const char *spelling_hint(Parser *parser, const Speller *speller);

/* ---- Statements: statement.c, attributes.c ---- */

/* The statements of a function's body, from its opening brace on. */
void parse_function_body(Parser *parser);

/* What [[...]] asks of a construct, as operands of its marker. */
typedef struct Hints {
    Value operands[7];
    uint32_t count;
} Hints;

static inline bool at_attributes(Parser *parser) {
    return next_is(parser, TOKEN_LEFT_BRACKET) && peek(parser)->kind == TOKEN_LEFT_BRACKET;
}

/* Those on a function set the module's modes. */
void parse_attributes(Parser *parser, Hints *hints);

/* ---- opaque_parameters.c ---- */

/* For a function that assigns to part of a parameter that holds a sampler. */
void copy_assigned_parameters(Function *function);

/* ---- precise.c ---- */

/* Marks all float arithmetic that can reach a precise variable. */
void propagate_precise(Module *module);

#endif
