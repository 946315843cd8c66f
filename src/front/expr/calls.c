/* Choosing a function's overload, and checking its arguments (GLSL 4.60, 6.1). */
#include "front/decl/declaration.h"

enum { MOST_CANDIDATES_SHOWN = 8 };

/* One of the two is set. */
typedef struct Candidate {
    const Overload *overload;
    const BuiltinSignature *builtin;
} Candidate;

typedef Array(Candidate) Candidates;

typedef struct Call {
    Identifier *name;
    Range name_range, range;
    Expr *arguments;
    const Type **types;
    uint32_t count;
} Call;

static uint32_t parameter_count(Candidate candidate) {
    return candidate.builtin ? candidate.builtin->parameter_count : candidate.overload->function->parameter_count;
}

static const Type *parameter_type(Candidate candidate, uint32_t index) {
    return candidate.builtin ? candidate.builtin->parameters[index]
                             : candidate.overload->function->parameters[index].type;
}

static Direction parameter_direction(Candidate candidate, uint32_t index) {
    if (!candidate.builtin)
        return candidate.overload->function->parameters[index].direction;
    unsigned rules = candidate.builtin->rules[index];
    return rules & (ARGUMENT_IN_PLACE | ARGUMENT_INTERPOLANT) ? DIRECTION_INOUT
           : rules & ARGUMENT_OUT                             ? DIRECTION_OUT
                                                              : DIRECTION_IN;
}

/* ---- The source's own overloads, by name and types ---- */

static uint32_t hash_overload(const Identifier *name, const Type *const *types, uint32_t count) {
    uint32_t hash = name->name;
    FOR_RANGE (i, count)
        hash = hash_mix(hash, types[i]->id);
    return hash_mix(hash, count);
}

Overload *find_overload(Parser *parser, const Identifier *name, const Type *const *types, uint32_t count) {
    HashProbe probe = hash_probe(&parser->overload_index, hash_overload(name, types, count));
    for (uint32_t entry; (entry = hash_next(&probe));) {
        Overload *overload = parser->overloads.items[entry - 1];
        bool same = overload->identifier == name && overload->function->parameter_count == count;
        for (uint32_t i = 0; same && i < count; i++)
            same = overload->function->parameters[i].type == types[i];
        if (same)
            return overload;
    }
    return NULL;
}

void index_overload(Parser *parser, Overload *overload, const Type *const *types) {
    name_of(parser, overload->identifier);
    array_push(parser->scratch, &parser->overloads, overload);
    hash_insert(parser->scratch, &parser->overload_index,
                hash_overload(overload->identifier, types, overload->function->parameter_count),
                parser->overloads.count);
}

Symbol *find_callable(const Parser *parser, const Identifier *name) {
    Symbol *symbol = name->symbol;
    while (symbol && symbol->kind <= SYMBOL_MEMBER && !since(parser, 120, 100))
        symbol = symbol->shadowed;
    return symbol;
}

/* ---- Choosing ---- */

static bool argument_fits(const Parser *parser, const Type *argument, const Type *parameter, Direction direction) {
    /* Whether a sampler compares is up to the combined type. */
    if (argument->kind == TYPE_SAMPLER_STATE && parameter->kind == TYPE_SAMPLER_STATE)
        return true;
    return (!(direction & DIRECTION_IN) || converts(parser, argument, parameter)) &&
           (!(direction & DIRECTION_OUT) || converts(parser, parameter, argument));
}

/* The first argument that does not fit, or their number. */
static uint32_t first_misfit(const Parser *parser, const Call *call, Candidate candidate) {
    FOR_RANGE (i, MIN(call->count, parameter_count(candidate)))
        if (!argument_fits(parser, call->types[i], parameter_type(candidate, i), parameter_direction(candidate, i)))
            return i;
    return call->count;
}

static bool count_fits(const Call *call, Candidate candidate) {
    return call->count == parameter_count(candidate) ||
           (candidate.builtin && candidate.builtin->variadic && call->count > parameter_count(candidate));
}

static bool beats(const Call *call, Candidate a, Candidate b) {
    bool better = false;
    FOR_RANGE (i, MIN(parameter_count(a), parameter_count(b))) {
        if (converts_better(call->types[i], parameter_type(b, i), parameter_type(a, i)))
            return false;
        better |= converts_better(call->types[i], parameter_type(a, i), parameter_type(b, i));
    }
    return better;
}

static const char *spell_candidate(Parser *parser, const Call *call, Candidate candidate) {
    Text text = {.arena = parser->scratch};
    text_printf(&text, "%s(", call->name->text);
    FOR_RANGE (i, parameter_count(candidate)) {
        text_string(&text, i ? ", " : "");
        text_string(&text, parameter_direction(candidate, i) == DIRECTION_OUT ? "out " : "");
        print_type(&text, parameter_type(candidate, i));
    }
    text_char(&text, ')');
    return text_finish(&text);
}

static const char *spell_call(Parser *parser, const Call *call) {
    Text text = {.arena = parser->scratch};
    FOR_RANGE (i, call->count) {
        text_string(&text, i ? ", " : "");
        print_type(&text, call->types[i]);
    }
    return text_finish(&text);
}

static void explain_candidate(Parser *parser, const Call *call, Candidate candidate) {
    Range range = at(candidate.builtin ? 0 : candidate.overload->function->position);
    const char *spelling = spell_candidate(parser, call, candidate);
    uint32_t misfit = first_misfit(parser, call, candidate);
    if (!count_fits(call, candidate))
        explain(parser, range, "'%s' takes %lu argument%s", spelling, (unsigned long)parameter_count(candidate),
                parameter_count(candidate) == 1 ? "" : "s");
    else if (misfit < call->count)
        explain(parser, range, "'%s' needs '%s' as argument %lu", spelling,
                spell(parser, parameter_type(candidate, misfit)), (unsigned long)misfit + 1);
    else
        explain(parser, range, "it could mean '%s'", spelling);
}

static Candidates gather_candidates(Parser *parser, const Call *call, const Symbol *symbol, uint16_t family, bool all) {
    Candidates candidates = {0};
    BuiltinSignatures builtins = {0};
    for (const Overload *overload = symbol ? symbol->overloads : NULL; overload; overload = overload->next)
        array_push(parser->scratch, &candidates, (Candidate){.overload = overload});
    if (family)
        builtin_list(&parser->language, parser->module, family, all ? NULL : call->types, call->count, &builtins);
    FOR_EACH (const BuiltinSignature, builtin, &builtins)
        array_push(parser->scratch, &candidates, (Candidate){.builtin = builtin});
    return candidates;
}

static COLD void report_no_overload(Parser *parser, const Call *call, const Symbol *symbol, uint16_t family) {
    if (!symbol &&
        builtin_explain_missing(&parser->language, parser->module, family, call->types, call->count, call->name_range))
        return;
    complain(parser, call->range, "no overload of '%s' takes (%s); change the arguments to match one of these",
             call->name->text, spell_call(parser, call));
    Candidates candidates = gather_candidates(parser, call, symbol, family, true);
    uint32_t shown = 0;
    /* Those that get furthest come first. */
    for (uint32_t progress = call->count + 1; progress-- > 0;)
        FOR_EACH (Candidate, candidate, &candidates) {
            uint32_t misfit = first_misfit(parser, call, *candidate);
            if ((count_fits(call, *candidate) ? misfit + 1 : misfit > 0) == progress && shown++ < MOST_CANDIDATES_SHOWN)
                explain_candidate(parser, call, *candidate);
        }
    if (shown > MOST_CANDIDATES_SHOWN)
        explain(parser, at(0), "and %lu more", (unsigned long)(shown - MOST_CANDIDATES_SHOWN));
}

/* Among overloads that need conversions, the one that beats all others. Reports if there is none. */
static NO_INLINE Candidate choose_inexact(Parser *parser, const Call *call, const Symbol *symbol, uint16_t family) {
    Candidates candidates = gather_candidates(parser, call, symbol, family, false);
    uint32_t viable = 0, best = 0;
    FOR_EACH (Candidate, candidate, &candidates)
        if (count_fits(call, *candidate) && first_misfit(parser, call, *candidate) == call->count)
            candidates.items[viable++] = *candidate;
    if (!viable) {
        report_no_overload(parser, call, symbol, family);
        return (Candidate){0};
    }
    FOR_RANGE (i, viable)
        best = beats(call, candidates.items[i], candidates.items[best]) ? i : best;
    Candidate winner = candidates.items[best];
    bool ranks = winner.builtin || has_feature(parser, FEATURE_INT_TO_UINT);
    FOR_RANGE (i, viable) {
        Candidate rival = candidates.items[i];
        /* Built-ins that tie give the same values, and the source's own overload outranks a built-in twin. */
        if (i == best || (ranks && beats(call, winner, rival)) || (rival.builtin && !beats(call, rival, winner)))
            continue;
        complain(parser, call->range, "the call %s(%s) is ambiguous; convert the arguments to one overload's types",
                 call->name->text, spell_call(parser, call));
        explain_candidate(parser, call, winner);
        explain_candidate(parser, call, rival);
        return (Candidate){0};
    }
    return winner;
}

/* ---- Arguments ---- */

static bool check_memory_qualifiers(Parser *parser, const Expr *argument, const Parameter *parameter) {
    /* GLSL 4.20 lets 'restrict' be dropped; the extension before it does not. */
    uint32_t droppable = QUALIFIER_NONTEMPORAL | (since(parser, 420, 310) ? QUALIFIER_RESTRICT : 0);
    uint32_t dropped = argument->qualifiers & ~parameter->flags & QUALIFIERS_MEMORY & ~droppable;
    bool is_handle = is_bindless(parser) && storage_of(argument) != STORAGE_UNIFORM;
    if (!dropped || without_arrays(argument->type)->kind != TYPE_IMAGE || is_handle)
        return true;
    const char *keyword = qualifier_keyword(dropped & (0 - dropped));
    complain(parser, argument->range, "this image is %s, so the parameter must be declared %s too", keyword, keyword);
    return false;
}

static bool check_user_arguments(Parser *parser, const Call *call, const Overload *overload) {
    const Parameter *parameter = overload->function->parameters;
    for (Expr *argument = call->arguments; argument; argument = argument->next, parameter++) {
        if (argument->kind == EXPR_COMBINE && !overload->is_instruction) {
            complain(parser, argument->range,
                     "a sampler constructor can only be the argument of a built-in; pass its two parts");
            return false;
        }
        if (!check_memory_qualifiers(parser, argument, parameter))
            return false;
        if (parameter->direction & DIRECTION_IN)
            excuse_reading(parser, argument);
        if (parameter->direction == DIRECTION_IN && is_numeric(parameter->type))
            convert_to(parser, argument, parameter->type);
        else if (parameter->direction & DIRECTION_OUT && !check_assignable(parser, argument))
            return false;
    }
    return true;
}

static bool is_interpolant(const Parser *parser, const Expr *argument) {
    if (argument->kind == EXPR_SWIZZLE && !since(parser, 440, 0))
        return false;
    for (const Expr *part = argument; is_es(parser) && part->kind != EXPR_VARIABLE && part->first; part = part->first)
        if (part->kind == EXPR_MEMBER && part->first->type->kind == TYPE_STRUCT)
            return false;
    return argument->flags & EXPR_IN_PLACE && storage_of(argument) == STORAGE_INPUT;
}

/* What is wrong with the argument, or NULL. */
static const char *builtin_argument_fault(const Parser *parser, const Expr *argument, unsigned rules) {
    if (rules & ARGUMENT_CONSTANT && !is_constant_expression(argument))
        return "must be a constant expression";
    if (rules & ARGUMENT_INTERPOLANT && !is_interpolant(parser, argument))
        return "must be an input of the shader";
    Storage storage = rules & ARGUMENT_MEMORY ? storage_of(argument) : STORAGE_BUFFER;
    if (storage != STORAGE_BUFFER && storage != STORAGE_SHARED && storage != STORAGE_POINTER &&
        storage != STORAGE_TASK_PAYLOAD)
        return "must be in a buffer block or a shared variable";
    if (rules & ARGUMENT_READ && argument->qualifiers & QUALIFIER_WRITEONLY)
        return "is read, so it cannot be writeonly";
    if (rules & ARGUMENT_WRITTEN && argument->qualifiers & QUALIFIER_READONLY)
        return "is written, so it cannot be readonly";
    return NULL;
}

static bool check_builtin_arguments(Parser *parser, const Call *call, const BuiltinSignature *signature) {
    Expr *argument = call->arguments;
    for (uint32_t i = 0; i < signature->parameter_count; i++, argument = argument->next) {
        unsigned rules = signature->rules[i];
        if (!rules || rules & ARGUMENT_READ)
            excuse_reading(parser, argument);
        if (!(rules & ARGUMENT_OUT) && is_numeric(argument->type))
            convert_to(parser, argument, signature->parameters[i]);
        if (!rules)
            continue;
        const char *fault = builtin_argument_fault(parser, argument, rules);
        if (fault) {
            complain(parser, argument->range, "argument %lu of '%s' %s", (unsigned long)i + 1, call->name->text, fault);
            return false;
        }
        if ((rules & ARGUMENT_OUT || (rules & ARGUMENT_WRITTEN && !is_opaque(argument->type))) &&
            !check_assignable(parser, argument))
            return false;
    }
    return true;
}

/* GLSL ES 3.20, chapter 8: unless the function states one, it is the highest of its arguments'. */
static Precision builtin_precision(const BuiltinSignature *signature, const Expr *argument) {
    if (signature->return_type->contents == HOLDS_BOOL)
        return PRECISION_NONE;
    if (signature->precision)
        return signature->precision;
    Precision highest = PRECISION_NONE;
    for (uint32_t i = 0; i < signature->parameter_count; i++, argument = argument->next)
        if (!(signature->rules[i] & ARGUMENT_IGNORES_PRECISION))
            highest = MAX(highest, argument->precision);
    return highest;
}

static Expr *make_builtin_call(Parser *parser, const Call *call, BuiltinSignature *signature) {
    if (!check_builtin_arguments(parser, call, signature))
        return error_expr(parser, call->range);
    Expr *expr = new_operation(parser, EXPR_BUILTIN, OP_NOP, signature->return_type, call->range, call->arguments);
    expr->signature = signature;
    if (UNLIKELY(signature->makes_type)) {
        expr->type = tensor_addressing_type(parser, signature->makes_type, call->arguments, call->range);
        expr->first = NULL;
        if (expr->type == ERROR_TYPE)
            return error_expr(parser, call->range);
        signature->return_type = expr->type;
    }
    expr->cost = signature->folds && !signature->has_effects ? (uint8_t)MIN(expr->cost + 2, COST_UNSAFE) : COST_UNSAFE;
    if (!signature->folds || !has_feature(parser, FEATURE_CONSTANT_CALLS))
        expr->flags |= EXPR_VARIES;
    if (signature->has_effects)
        expr->flags |= EXPR_HAS_EFFECTS;
    if (parser->precision_matters)
        expr->precision = builtin_precision(signature, call->arguments);
    return fold(parser, expr);
}

static Expr *make_user_call(Parser *parser, const Call *call, const Overload *overload, Expr *uniform) {
    const Function *callee = overload->function;
    if (!check_user_arguments(parser, call, overload) || callee->return_type == ERROR_TYPE)
        return error_expr(parser, call->range);
    Expr *expr = new_operation(parser, uniform ? EXPR_SUBROUTINE_CALL : EXPR_CALL, OP_NOP, callee->return_type,
                               call->range, uniform ? pair(uniform, call->arguments) : call->arguments);
    expr->overload = overload;
    expr->flags = EXPR_VARIES | EXPR_HAS_EFFECTS;
    expr->cost = COST_UNSAFE;
    expr->precision = callee->return_precision;
    return expr;
}

static void list_argument_types(Parser *parser, Call *call, const Type **room, uint32_t room_count) {
    call->count = count_arguments(call->arguments);
    call->types = call->count <= room_count ? room : NEW_UNINITIALIZED(parser->scratch, const Type *, call->count);
    uint32_t i = 0;
    for (const Expr *argument = call->arguments; argument; argument = argument->next)
        call->types[i++] = argument->type;
}

static bool has_broken_overload(const Symbol *symbol) {
    for (const Overload *overload = symbol->overloads; overload; overload = overload->next)
        FOR_RANGE (i, overload->function->parameter_count)
            if (overload->function->parameters[i].type == ERROR_TYPE)
                return true;
    return false;
}

NO_INLINE Expr *make_call(Parser *parser, Identifier *name, Range name_range, Expr *arguments, Range range) {
    const Type *room[MOST_BUILTIN_PARAMETERS];
    Call call = {name, name_range, range, arguments};
    list_argument_types(parser, &call, room, COUNT_OF(room));
    const Symbol *symbol = find_callable(parser, name);
    if (!symbol && name->symbol && !builtin_family_of(name))
        symbol = name->symbol;
    if (symbol && symbol->kind != SYMBOL_FUNCTION) {
        if (symbol->kind != SYMBOL_ERROR) {
            complain(parser, name_range, "'%s' is not a function here; rename the declaration that has its name",
                     name->text);
            explain(parser, at(symbol->position), "it is declared here");
        }
        return error_expr(parser, range);
    }
    const Overload *exact = symbol ? find_overload(parser, name, call.types, call.count) : NULL;
    if (exact)
        return make_user_call(parser, &call, exact, NULL);
    uint16_t family = builtin_family_of(name);
    if (!symbol && !family) {
        report_undeclared(parser, name, name_range, "function");
        return error_expr(parser, range);
    }
    /* Below GLSL 1.30, a function of the source hides every built-in of its name (GLSL 1.20, 6.1). */
    if (symbol && !since(parser, 130, 100))
        family = 0;
    BuiltinSignature *signature = pool_alloc(parser, sizeof *signature);
    if (family && builtin_find_exact(&parser->language, parser->module, family, call.types, call.count, signature))
        return make_builtin_call(parser, &call, signature);
    if (symbol && parser->job->error_count && has_broken_overload(symbol))
        return error_expr(parser, range);
    Arena mark = *parser->scratch;
    Candidate chosen = choose_inexact(parser, &call, symbol, family);
    if (chosen.builtin)
        *signature = *chosen.builtin;
    arena_rewind(parser->scratch, mark);
    return chosen.builtin    ? make_builtin_call(parser, &call, signature)
           : chosen.overload ? make_user_call(parser, &call, chosen.overload, NULL)
                             : error_expr(parser, range);
}

Expr *make_function_argument(Parser *parser, const Symbol *function, Range range) {
    if (function->overloads->next || function->overloads->is_instruction)
        return REJECT(parser, range, "a function that is an argument must have a body, and no overloads");
    Type type = {.kind = TYPE_SPIRV, .length = SPELLED_FUNCTION, .name = "function"};
    Expr *expr = new_expr(parser, EXPR_FUNCTION, intern_type(parser->module, &type), range);
    expr->overload = function->overloads;
    expr->flags = EXPR_VARIES;
    return expr;
}

Expr *make_subroutine_call(Parser *parser, Expr *uniform, Expr *arguments, Range range) {
    Call call = {identifier_with_text(uniform->type->name), uniform->range, range, arguments};
    list_argument_types(parser, &call, NULL, 0);
    const Symbol *type = call.name->symbol;
    while (type->type != uniform->type || type->kind != SYMBOL_TYPE)
        type = type->shadowed;
    Candidate chosen = choose_inexact(parser, &call, type, 0);
    return chosen.overload ? make_user_call(parser, &call, chosen.overload, uniform) : error_expr(parser, range);
}
