/* Prototypes, definitions and subroutines (GLSL 4.60, 6.1). */
#include "front/decl/declaration.h"

/* A function's head as it is read. */
typedef struct Prototype {
    Specifiers *specifiers;
    Identifier *name;
    Range range;
    const Type *return_type;
    Precision return_precision;
    Array(Parameter) parameters;
    Array(const Type *) types;
    uint32_t literal_parameters, reference_parameters; /* a bit for each spirv_literal and spirv_by_reference */
} Prototype;

static bool is_main(const Prototype *prototype) {
    return same_string(prototype->name->text, "main");
}

static Direction parameter_direction(Parser *parser, Specifiers *specifiers) {
    unsigned storage = specifiers->storage;
    if (!storage || storage == STORAGE_INPUT)
        return DIRECTION_IN;
    if (storage != STORAGE_OUTPUT && storage != WORD_INOUT)
        allow_no_storage(parser, specifiers, "a parameter");
    else if (specifiers->is_const)
        complain(parser, specifiers->range, "a const parameter cannot be '%s'", storage_word(storage));
    return storage == STORAGE_OUTPUT ? DIRECTION_OUT : storage == WORD_INOUT ? DIRECTION_INOUT : DIRECTION_IN;
}

static void check_parameter_type(Parser *parser, Declarator *parameter, Direction direction) {
    const Type *type = parameter->type;
    TypeKind kind = without_arrays(type)->kind;
    bool may_change = kind == TYPE_RAY_QUERY || kind == TYPE_HIT_OBJECT ||
                      (is_bindless(parser) && !(type->contents & HOLDS_ATOMIC_COUNTER));
    if (type == VOID_TYPE)
        complain(parser, parameter->range, "a parameter cannot be void");
    else if (type->contents & HOLDS_UNSIZED_ARRAY)
        complain(parser, parameter->range, "an array parameter needs a size");
    else if (type->contents & HOLDS_OPAQUE && direction != DIRECTION_IN && !may_change)
        complain(parser, parameter->range, "a parameter of type '%s' can only be 'in'", spell(parser, type));
    else if (parameter->specifiers->defines_struct && is_es(parser))
        complain(parser, parameter->range, "a struct cannot be defined in a parameter; define it above");
    else if (type->kind != TYPE_ARRAY || direction == DIRECTION_IN || is_es(parser) ||
             need_feature(parser, FEATURE_ARRAY_VALUES, parameter->range))
        return;
    parameter->type = ERROR_TYPE;
}

/* parameter: specifiers type [ name array-sizes ] */
static NO_INLINE void parse_parameter(Parser *parser, Prototype *prototype) {
    Specifiers specifiers;
    parse_specifiers(parser, &specifiers);
    Declarator parameter = {&specifiers, .range = token_range(&parser->token), .qualifiers = NO_QUALIFIERS};
    parameter.type = parse_type(parser, &specifiers);
    if (!next_is(parser, TOKEN_COMMA) && !next_is(parser, TOKEN_RIGHT_PAREN)) {
        parameter.range = token_range(&parser->token);
        parameter.name = expect_identifier(parser, "a parameter's name");
        parameter.type = parse_array_sizes(parser, parameter.type);
    }
    Direction direction = parameter_direction(parser, &specifiers);
    if (has_specifiers(&specifiers) || !is_numeric(parameter.type)) {
        allow_flags(parser, &specifiers,
                    QUALIFIER_PRECISE | QUALIFIER_NONUNIFORM |
                        (is_vulkan(parser) ? QUALIFIERS_MEMORY : opaque_flags(parameter.type)),
                    "a parameter");
        allow_layout(parser, &specifiers, opaque_slots(parameter.type) & SLOT_BIT(FORMAT), 0, "a parameter");
        check_parameter_type(parser, &parameter, direction);
    }
    uint32_t bit = prototype->parameters.count < 32 ? 1u << prototype->parameters.count : 0;
    if (!bit && (specifiers.is_literal || specifiers.by_reference))
        fail_not_implemented(parser->job, parameter.range, "this qualifier after the 32nd parameter");
    prototype->literal_parameters |= specifiers.is_literal ? bit : 0;
    prototype->reference_parameters |= specifiers.by_reference ? bit : 0;
    Precision precision = resolve_precision(parser, &specifiers, parameter.type, parameter.range);
    array_push(parser->module->arena, &prototype->parameters,
               (Parameter){parameter.name ? parameter.name->text : "", parameter.type, parameter.range.first,
                           specifiers.flags, direction, precision,
                           (uint8_t)slot_or(&specifiers, SLOT_FORMAT, FORMAT_NONE), specifiers.is_const});
    array_push(parser->scratch, &prototype->types, parameter.type);
}

/* parameters: '(' [ 'void' | parameter { ',' parameter } ] ')' */
static void parse_parameters(Parser *parser, Prototype *prototype) {
    Position opener = parser->token.position;
    advance(parser);
    skip_lone_void(parser);
    if (!next_is(parser, TOKEN_RIGHT_PAREN)) {
        do
            parse_parameter(parser, prototype);
        while (accept(parser, TOKEN_COMMA));
    }
    expect_closing(parser, TOKEN_RIGHT_PAREN, opener);
}

static void check_return_type(Parser *parser, Prototype *prototype) {
    Specifiers *specifiers = prototype->specifiers;
    const Type *type = prototype->return_type;
    bool is_subroutine = specifiers->is_subroutine;
    specifiers->is_subroutine = false;
    /* glslang lets a result be const, and Vulkan shaders have come to rely on it. */
    specifiers->is_const &= !is_vulkan(parser);
    allow_no_storage(parser, specifiers, "a function's result");
    specifiers->is_subroutine = is_subroutine;
    allow_flags(parser, specifiers, QUALIFIER_PRECISE | QUALIFIER_NONUNIFORM, "a function's result");
    allow_layout(parser, specifiers, specifiers->subroutine_types.count ? SLOT_BIT(INDEX) : 0, 0, "a function");
    prototype->return_precision = resolve_precision(parser, specifiers, type, prototype->range);
    if (specifiers->defines_struct && is_es(parser))
        complain(parser, prototype->range, "a struct cannot be defined in a function's result; define it above");
    else if (type != VOID_TYPE && type != ERROR_TYPE && !specifiers->is_instruction)
        check_copyable(parser, &(Expr){.type = type, .range = prototype->range}, "returned");
}

/* GLSL ES lets a shader overload built-ins only in 1.00, and never replace one. */
static void check_against_builtins(Parser *parser, const Prototype *prototype) {
    uint16_t family = is_es(parser) && !prototype->specifiers->is_instruction ? builtin_family_of(prototype->name) : 0;
    BuiltinSignature builtin;
    if (family &&
        (since(parser, 0, 300) ? builtin_family_is_available(&parser->language, family)
                               : builtin_find_exact(&parser->language, parser->module, family, prototype->types.items,
                                                    prototype->types.count, &builtin)))
        complain(parser, prototype->range,
                 "'%s' is a built-in function, which GLSL ES does not let a shader declare; choose another name",
                 prototype->name->text);
}

/* What differs between two declarations with the same parameter types, or NULL. */
static const char *mismatch(const Parser *parser, const Prototype *prototype, const Function *earlier) {
    if (prototype->return_type != earlier->return_type)
        return prototype->return_type == ERROR_TYPE ? NULL : "result type";
    if (is_es(parser) && prototype->return_precision != earlier->return_precision)
        return "result precision";
    FOR_RANGE (i, earlier->parameter_count) {
        const Parameter *a = &prototype->parameters.items[i], *b = &earlier->parameters[i];
        if (a->direction != b->direction || a->is_const != b->is_const || (a->flags ^ b->flags) & QUALIFIERS_MEMORY ||
            (is_es(parser) && a->precision != b->precision))
            return "parameter qualifiers";
    }
    return NULL;
}

static Overload *new_overload(Parser *parser, const Prototype *prototype, bool in_module) {
    Overload *overload = NEW(parser->scratch, Overload);
    Function *function = overload->function =
        add_function(parser->module, prototype->name->text, prototype->return_type, prototype->range.first);
    if (!in_module)
        parser->module->functions.count--;
    function->parameters = prototype->parameters.items;
    function->parameter_count = prototype->parameters.count;
    function->return_precision = prototype->return_precision;
    overload->identifier = prototype->name;
    return overload;
}

static Overload *declare_overload(Parser *parser, const Prototype *prototype, bool defines) {
    const Specifiers *specifiers = prototype->specifiers;
    Symbol *symbol = find_callable(parser, prototype->name);
    if (!symbol || symbol->kind != SYMBOL_FUNCTION || symbol->depth != parser->depth) {
        Overload *outer = symbol && symbol->kind == SYMBOL_FUNCTION ? symbol->overloads : NULL;
        symbol = declare(parser, prototype->name, SYMBOL_FUNCTION, prototype->range.first);
        symbol->overloads = outer;
    }
    Overload *overload = find_overload(parser, prototype->name, prototype->types.items, prototype->types.count);
    if (overload) {
        const char *difference = mismatch(parser, prototype, overload->function);
        bool repeats = defines ? overload->defined : !overload->defined && is_es(parser) && !since(parser, 0, 300);
        symbol->overloads = symbol->overloads ? symbol->overloads : overload;
        if (!difference && !repeats)
            return overload;
        if (difference)
            complain(parser, prototype->range, "'%s' is declared above with the same parameter types, but another %s",
                     prototype->name->text, difference);
        else
            complain(parser, prototype->range,
                     "'%s' is already %s with these parameters; remove or rename one of the two", prototype->name->text,
                     defines ? "defined" : "declared");
        explain(parser, at(overload->function->position), "the earlier one is here");
        return new_overload(parser, prototype, false);
    }
    overload = new_overload(parser, prototype, !specifiers->is_instruction);
    overload->is_instruction = specifiers->is_instruction;
    overload->opcode = specifiers->opcode;
    overload->instruction_set = specifiers->instruction_set;
    overload->literal_parameters = prototype->literal_parameters;
    overload->reference_parameters = prototype->reference_parameters;
    overload->next = symbol->overloads;
    symbol->overloads = overload;
    index_overload(parser, overload, prototype->types.items);
    return overload;
}

/* ---- Subroutines ---- */

static void declare_subroutine_type(Parser *parser, const Prototype *prototype) {
    Symbol *symbol = declare(parser, prototype->name, SYMBOL_TYPE, prototype->range.first);
    symbol->type = intern_type(parser->module, &(Type){.kind = TYPE_SUBROUTINE, .name = prototype->name->text});
    symbol->overloads = new_overload(parser, prototype, false);
}

static bool matches_subroutine_type(const Parser *parser, const Prototype *prototype, const Function *model) {
    if (model->parameter_count != prototype->parameters.count)
        return false;
    FOR_RANGE (i, model->parameter_count)
        if (model->parameters[i].type != prototype->types.items[i])
            return false;
    return !mismatch(parser, prototype, model);
}

static void join_subroutine_types(Parser *parser, const Prototype *prototype, Function *function) {
    const Specifiers *specifiers = prototype->specifiers;
    FOR_RANGE (i, specifiers->subroutine_types.count) {
        const Symbol *type = specifiers->subroutine_types.items[i];
        if (!matches_subroutine_type(parser, prototype, type->overloads->function))
            complain(parser, prototype->range,
                     "'%s' does not have the parameters and result of the subroutine type '%s'", function->name,
                     type->type->name);
        array_push(parser->module->arena, &function->subroutine_types, type->type);
    }
    function->subroutine_index = slot_or(specifiers, SLOT_INDEX, UNSET);
    if (has_slot(specifiers, SLOT_INDEX) &&
        need_feature(parser, FEATURE_UNIFORM_LOCATIONS, slot_range(specifiers, SLOT_INDEX)) &&
        function->subroutine_index >= parser->job->limits[LIMIT_MAX_SUBROUTINES])
        report_limit(parser->job, slot_range(specifiers, SLOT_INDEX), LIMIT_MAX_SUBROUTINES, "this index");
}

/* ---- Definitions ---- */

/* A parameter that the body may change without the caller seeing it is copied to a local. */
static void declare_parameter(Parser *parser, const Parameter *parameter, Value incoming) {
    Builder *builder = &parser->builder;
    Identifier *name = identifier_with_text(parameter->name);
    bool is_place = passed_as_place(parameter);
    bool is_copied = parameter->direction == DIRECTION_IN && !parameter->is_const &&
                     (!is_place || (is_bindless(parser) && !(parameter->type->contents & HOLDS_ATOMIC_COUNTER)));
    Symbol *symbol = declare(parser, name, is_place || is_copied ? SYMBOL_VARIABLE : SYMBOL_VALUE, parameter->position);
    builder->flags = parameter->precision | (parameter->flags & QUALIFIER_PRECISE ? INST_PRECISE : 0);
    origin_of(builder->function, incoming)->name = name_of(parser, name);
    symbol->type = parameter->type;
    symbol->value = is_copied ? build_local(builder, parameter->type, name->name) : incoming;
    symbol->flags = parameter->flags;
    symbol->precision = parameter->precision;
    symbol->format = parameter->format;
    symbol->read_only = parameter->is_const;
    symbol->is_parameter = true;
    if (is_copied)
        build_store(builder, symbol->value, is_place ? build_load(builder, incoming) : incoming);
}

static void begin_body(Parser *parser, Function *function) {
    Builder *builder = &parser->builder;
    builder_start_in(builder, function, &parser->spare_stream);
    FOR_RANGE (i, function->parameter_count) {
        const Parameter *parameter = &function->parameters[i];
        builder->flags = parameter->precision;
        build_unfolded(builder, passed_as_place(parameter) ? OP_REFERENCE : OP_PARAMETER, parameter->type, i, NULL, 0);
    }
    FOR_RANGE (i, function->parameter_count) {
        const Parameter *parameter = &function->parameters[i];
        if (parameter->name[0])
            declare_parameter(parser, parameter, i + 1);
        else if (!since(parser, 120, 100))
            complain(parser, at(parameter->position), "in GLSL 1.10, a parameter of a definition needs a name");
        if (parameter->direction == DIRECTION_OUT && starts_at_zero(parser, parameter->type))
            build_store(builder, i + 1, constant_zero(parser->module, parameter->type));
    }
}

static void end_body(Parser *parser, const Function *function, uint32_t errors_before) {
    Builder *builder = &parser->builder;
    const Type *type = function->return_type;
    Range brace = {parser->previous_end - 1, parser->previous_end};
    builder->position = brace.first;
    if (type == VOID_TYPE) {
        build_marker(builder, OP_RETURN);
    } else if (parser->job->error_count == errors_before && type != ERROR_TYPE) {
        if (!parser->has_returned)
            complain(parser, brace, "'%s' must return a value of type '%s'; add a return statement", function->name,
                     spell(parser, type));
        else if (builder->reachable && parser->warns_of_flow)
            caution(parser, brace, "'%s' can reach its end without returning a value; add a return statement",
                    function->name);
        if (builder->reachable)
            build_branch(builder, OP_RETURN,
                         starts_at_zero(parser, type) ? constant_zero(parser->module, type)
                                                      : undefined_value(parser->module, type));
    }
    builder_leave_room(builder, &parser->spare_stream);
}

static void define_function(Parser *parser, const Prototype *prototype, Overload *overload) {
    Function *function = overload->function;
    Builder globals = parser->builder;
    uint32_t errors_before = parser->job->error_count;
    overload->defined = true;
    function->parameters = prototype->parameters.items;
    function->position = prototype->range.first;
    function->precise_result = prototype->specifiers->flags & QUALIFIER_PRECISE;
    if (is_main(prototype))
        parser->module->main = function;
    parser->function = function;
    parser->has_returned = parser->assigns_opaque_parameter = false;
    Scope scope = enter_scope(parser);
    begin_body(parser, function);
    parse_function_body(parser);
    end_body(parser, function, errors_before);
    if (UNLIKELY(parser->assigns_opaque_parameter) && !parser->job->error_count)
        copy_assigned_parameters(function);
    leave_scope(parser, scope);
    parser->function = NULL;
    parser->builder = globals;
}

/* What follows a function's head can only be a statement, so its brace was left out. */
static bool lacks_opening_brace(const Parser *parser, const Prototype *prototype) {
    unsigned kind = parser->token.kind;
    if (kind != TOKEN_IDENTIFIER)
        return (kind >= TOKEN_IF && kind <= TOKEN_JUMP) || (is_main(prototype) && at_type(parser));
    const Symbol *symbol = parser->token.identifier->symbol;
    return is_main(prototype) || !symbol || symbol->kind != SYMBOL_TYPE;
}

/* Stops where braces have gone astray, since all that follows would be misread. */
static void check_placement(Parser *parser, const Prototype *prototype, bool defines) {
    if (parser->function && defines) {
        complain(parser, prototype->range, "a function cannot be defined inside another; is a '}' missing above?");
        job_stop(parser->job);
    }
    if (!parser->function && lacks_opening_brace(parser, prototype)) {
        missing_token(parser, TOKEN_LEFT_BRACE, 0);
        job_stop(parser->job);
    }
    if (parser->function && since(parser, 120, 100))
        disapprove(parser, prototype->range, "a prototype belongs at global scope; move it out of the function");
}

static void check_main(Parser *parser, Prototype *prototype) {
    if ((prototype->return_type == VOID_TYPE || prototype->return_type == ERROR_TYPE) && !prototype->parameters.count)
        return;
    complain(parser, prototype->range, "'main' takes no parameters and returns nothing; write 'void main()'");
    prototype->return_type = ERROR_TYPE;
}

/* function: parameters [ attributes ] ( ';' | body ) */
NO_INLINE void parse_function(Parser *parser, Specifiers *specifiers, const Type *return_type, Identifier *name,
                              Range range) {
    Prototype prototype = {specifiers, name, range, return_type};
    parse_parameters(parser, &prototype);
    if (at_attributes(parser))
        parse_attributes(parser, &(Hints){0});
    if (next_is(parser, TOKEN_ABANDONED)) {
        declare_unchecked(parser, name, SYMBOL_ERROR, range.first);
        return;
    }
    bool defines = next_is(parser, TOKEN_LEFT_BRACE);
    bool is_subroutine_type = specifiers->is_subroutine && !specifiers->subroutine_types.count;
    check_return_type(parser, &prototype);
    check_placement(parser, &prototype, defines);
    if (is_main(&prototype))
        check_main(parser, &prototype);
    if (specifiers->is_subroutine && defines == is_subroutine_type)
        complain(parser, range,
                 defines ? "a subroutine type has no body" : "a function with subroutine(...) needs its body here");
    check_against_builtins(parser, &prototype);
    if (is_subroutine_type && !defines) {
        declare_subroutine_type(parser, &prototype);
    } else {
        Overload *overload = declare_overload(parser, &prototype, defines);
        if (specifiers->is_subroutine)
            join_subroutine_types(parser, &prototype, overload->function);
        if (defines) {
            define_function(parser, &prototype, overload);
            return;
        }
    }
    expect(parser, TOKEN_SEMICOLON);
}
