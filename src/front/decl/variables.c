/* Variables and constants, with their initializers (GLSL 4.60, 4.3). */
#include "front/decl/declaration.h"
#include "front/specialization.h"

enum { PRIVATE_FLAGS = QUALIFIER_PRECISE | QUALIFIER_NONUNIFORM };

void check_storable(Parser *parser, const Declarator *declarator) {
    if (without_arrays(declarator->type)->kind == TYPE_BLOCK) /* its members have been checked */
        return;
    if (declarator->type->contents & HOLDS_COOPERATIVE_MATRIX)
        complain(parser, declarator->range, "a cooperative matrix cannot be '%s'; load and store it with its functions",
                 storage_keyword(declarator->storage));
    else if (declarator->type->contents & HOLDS_SUB_BYTE)
        complain(parser, declarator->range, "a 4- or 6-bit float cannot be '%s'; pack it into an integer",
                 storage_keyword(declarator->storage));
}

Variable *new_global(Parser *parser, const Declarator *declarator) {
    Variable *variable = add_variable(parser->module, declarator->name ? declarator->name->text : "", declarator->type,
                                      declarator->storage, declarator->range.first);
    variable->qualifiers = declarator->qualifiers;
    if (declarator->storage != STORAGE_PRIVATE)
        check_storable(parser, declarator);
    if (is_spelled_builtin(&variable->qualifiers))
        variable->qualifiers.builtin = BUILTIN_SPELLED;
    if (variable->qualifiers.flags & QUALIFIER_PER_VIEW)
        fail_not_implemented(parser->job, declarator->range, "perviewNV on an output that is not built in");
    if (declarator->type->kind == TYPE_ARRAY &&
        is_per_vertex(parser, declarator->storage, declarator->qualifiers.flags))
        size_per_vertex_array(parser, variable);
    return variable;
}

Expr *parse_variable_initializer(Parser *parser, Declarator *declarator) {
    if (!accept(parser, TOKEN_ASSIGN))
        return NULL;
    Expr *initializer = parse_initializer(parser, declarator->type);
    if (!is_numeric(declarator->type)) {
        declarator->type = is_error(initializer) && declarator->type->contents & HOLDS_UNSIZED_ARRAY
                               ? ERROR_TYPE
                               : sized_like(parser, declarator->type, initializer->type);
        if (!is_error(initializer) && declarator->type == initializer->type &&
            !check_copyable(parser, initializer, "an initializer"))
            return error_expr(parser, initializer->range);
    }
    return coerce(parser, initializer, declarator->type, "the declaration") ? initializer
                                                                            : error_expr(parser, initializer->range);
}

static void check_unsized(Parser *parser, Declarator *declarator) {
    const Type *type = declarator->type;
    if (type->kind != TYPE_ARRAY || !(type->contents & HOLDS_UNSIZED_ARRAY))
        return;
    bool is_bound =
        is_vulkan(parser) && declarator->storage == STORAGE_UNIFORM && has_feature(parser, FEATURE_UNSIZED_DESCRIPTORS);
    if (type->element->contents & HOLDS_UNSIZED_ARRAY)
        complain(parser, declarator->range, "only the outermost size of '%s' can be left out", declarator->name->text);
    else if (is_es(parser) && !is_bound && !is_per_vertex(parser, declarator->storage, declarator->qualifiers.flags))
        complain(parser, declarator->range, "the array '%s' needs a size or an initializer", declarator->name->text);
    else
        return;
    declarator->type = ERROR_TYPE;
}

static Symbol *declare_symbol(Parser *parser, const Declarator *declarator, SymbolKind kind) {
    Symbol *symbol = declare(parser, declarator->name, kind, declarator->range.first);
    symbol->type = declarator->type;
    symbol->flags = declarator->qualifiers.flags;
    symbol->precision = declarator->qualifiers.precision;
    symbol->format = declarator->qualifiers.format;
    symbol->read_only = declarator->specifiers->is_const;
    return symbol;
}

/* ---- Constants ---- */

Value specialization_constant(Parser *parser, const Declarator *declarator, const Expr *initializer) {
    const Specifiers *specifiers = declarator->specifiers;
    uint32_t id = (uint32_t)specifiers->given[SLOT_CONSTANT_ID].value, hash = hash_mix(0, id);
    if (declarator->type->kind != TYPE_SCALAR || !is_known(initializer)) {
        complain(parser, declarator->range, "a specialization constant must be a scalar with a constant initializer");
        return initializer->value;
    }
    HashProbe probe = hash_probe(&parser->constant_ids, hash);
    for (Value other; (other = hash_next(&probe));)
        if (global_inst(parser->module, other)->immediate == id)
            complain(parser, slot_range(specifiers, SLOT_CONSTANT_ID),
                     "constant_id %lu is already used; choose another", (unsigned long)id);
    Value fixed = fixed_specialization(parser->module, id, declarator->type);
    if (fixed)
        return fixed;
    Value value = intern_global(parser->module, OP_SPEC_CONSTANT, declarator->type, id, &initializer->value, 1);
    hash_insert(parser->scratch, &parser->constant_ids, hash, value);
    return value;
}

/* False for a const whose value is known only at run time. */
static bool declare_constant(Parser *parser, const Declarator *declarator, const Expr *initializer) {
    if (!initializer) {
        if (declarator->type != ERROR_TYPE)
            complain(parser, declarator->range, "the const '%s' needs an initializer", declarator->name->text);
    } else if (is_constant_expression(initializer)) {
        Value value = has_slot(declarator->specifiers, SLOT_CONSTANT_ID)
                          ? specialization_constant(parser, declarator, initializer)
                          : initializer->value;
        Origin *origin = origin_of(parser->builder.function, value);
        if (is_specialized(parser->module, value) && !origin->name) {
            *origin = (Origin){declarator->range.first, name_of(parser, declarator->name)};
            global_inst(parser->module, value)->flags = declarator->qualifiers.precision;
        }
        declare_symbol(parser, declarator, SYMBOL_VALUE)->value = value;
        if (parser->depth == GLOBAL_DEPTH && !is_vulkan(parser))
            array_push(parser->module->arena, &parser->module->constants,
                       (NamedConstant){declarator->name->text, value, declarator->range.first});
        return true;
    } else if (!is_error(initializer)) {
        bool from_constants =
            !(initializer->flags & EXPR_VARIES) && !has_slot(declarator->specifiers, SLOT_CONSTANT_ID);
        if (from_constants)
            return false;
        if (parser->depth == GLOBAL_DEPTH)
            complain(parser, initializer->range,
                     "a global const needs a constant expression; drop 'const', or use only constants");
        else if (need_feature(parser, FEATURE_RUNTIME_CONST, initializer->range))
            return false;
    }
    declare(parser, declarator->name, SYMBOL_ERROR, declarator->range.first);
    return true;
}

/* ---- Private variables ---- */

bool starts_at_zero(const Parser *parser, const Type *type) {
    return parser->zeroes_variables &&
           !(type->contents & (HOLDS_OPAQUE | HOLDS_UNSIZED_ARRAY | HOLDS_SPECIALIZED_ARRAY)) && type != ERROR_TYPE;
}

static void declare_local(Parser *parser, Declarator *declarator, const Expr *initializer) {
    const Type *type = declarator->type;
    Value value = initializer ? emit_value(parser, initializer, declarator->qualifiers.precision) : NO_VALUE;
    Symbol *symbol = declare_symbol(parser, declarator, SYMBOL_VARIABLE);
    Builder *builder = &parser->builder;
    builder->position = declarator->range.first;
    builder->flags =
        declarator->qualifiers.precision | (declarator->qualifiers.flags & QUALIFIER_PRECISE ? INST_PRECISE : 0);
    /* Only a module's variable can be sized later, or be seen by a later case when its declaration is never reached.
     * With no recursion, one serves as well as a local. */
    if (is_unsized_array(type) || (!builder->reachable && parser->current_switch)) {
        bind_variable(symbol, new_global(parser, declarator));
        symbol->variable->file_local = true;
    } else {
        symbol->value = build_local(builder, type, name_of(parser, declarator->name));
    }
    symbol->unwritten = !initializer && parser->warns_of_flow && !(type->contents & HOLDS_OPAQUE);
    if (value || starts_at_zero(parser, type))
        build_store(builder, symbol->value, value ? value : constant_zero(parser->module, type));
}

static void initialize_private(Parser *parser, Variable *variable, const Expr *initializer) {
    if (is_known(initializer) && !parser->function) {
        variable->initializer = initializer->value;
        return;
    }
    if (initializer->flags & EXPR_VARIES && !is_vulkan(parser))
        need_feature(parser, FEATURE_RUNTIME_GLOBAL_INITIALIZER, initializer->range);
    variable->has_dynamic_initializer = true;
    variable->use.flags |= USE_WRITTEN;
    Value value = emit_value(parser, initializer, variable->qualifiers.precision);
    build_store(builder_at(parser, initializer, variable->qualifiers.precision), variable->value, value);
}

static bool lacks_uniform(const Parser *parser, const Declarator *declarator) {
    TypeKind kind = without_arrays(declarator->type)->kind;
    return kind >= TYPE_SAMPLER && kind <= TYPE_IMAGE && !is_bindless(parser);
}

static void check_private(Parser *parser, Declarator *declarator) {
    Specifiers *specifiers = declarator->specifiers;
    if (LIKELY(!has_specifiers(specifiers) && is_numeric(declarator->type)))
        return;
    bool is_global = parser->depth == GLOBAL_DEPTH;
    const char *what = specifiers->is_const ? "a const"
                       : is_global          ? "a global with no storage qualifier"
                                            : "a local variable";
    if (is_global && lacks_uniform(parser, declarator)) {
        complain(parser, declarator->range, "a global of type '%s' must be a uniform; write 'uniform' before its type",
                 spell(parser, declarator->type));
        declarator->type = ERROR_TYPE;
        return;
    }
    if (specifiers->storage)
        complain(parser, specifiers->range,
                 "'%s' is allowed only at global scope; move the declaration out of the function",
                 storage_word(specifiers->storage));
    else
        allow_layout(parser, specifiers,
                     (specifiers->is_const && is_global ? SLOT_BIT(CONSTANT_ID) : 0) |
                         (opaque_slots(declarator->type) & SLOT_BIT(FORMAT)),
                     0, what);
    allow_flags(parser, specifiers, PRIVATE_FLAGS | opaque_flags(declarator->type), what);
    apply_layout(specifiers, &declarator->qualifiers);
    TypeKind kind = without_arrays(declarator->type)->kind;
    if (kind != TYPE_RAY_QUERY && kind != TYPE_HIT_OBJECT)
        check_not_opaque(parser, declarator, what);
}

/* ---- Other storage ---- */

static void check_other_storage(Parser *parser, Declarator *declarator) {
    Storage storage = declarator->storage;
    const char *what = arena_printf(parser->scratch, "a '%s' variable", storage_keyword(storage));
    bool has_location = storage >= STORAGE_RAY_PAYLOAD && storage != STORAGE_HIT_ATTRIBUTE;
    if (storage == STORAGE_BUFFER || is_heap(storage))
        complain(parser, declarator->range, "a %s variable must be in a block: %s Name { ... };",
                 storage_keyword(storage), storage_keyword(storage));
    else
        allow_layout(parser, declarator->specifiers, has_location ? SLOT_BIT(LOCATION) : 0, 0, what);
    allow_flags(parser, declarator->specifiers, QUALIFIER_PRECISE | (is_vulkan(parser) ? QUALIFIERS_MEMORY : 0), what);
    apply_layout(declarator->specifiers, &declarator->qualifiers);
    if (storage != STORAGE_TILE_IMAGE && declarator->type->contents & HOLDS_OPAQUE)
        complain(parser, declarator->range, "%s cannot be of type '%s'", what, spell(parser, declarator->type));
}

static void initialize_interface(Parser *parser, Variable *variable, const Expr *initializer) {
    bool is_null = is_known(initializer) && initializer->value == constant_zero(parser->module, variable->type);
    if (variable->storage == STORAGE_SHARED && is_null && has_feature(parser, FEATURE_NULL_INITIALIZER))
        variable->initializer = initializer->value;
    else if (variable->storage != STORAGE_UNIFORM || variable->type->contents & HOLDS_OPAQUE)
        complain(parser, initializer->range, "'%s' cannot have an initializer, since it is declared '%s'",
                 variable->name, storage_keyword(variable->storage));
    else if (!is_known(initializer))
        complain(parser, initializer->range, "a uniform's initializer must be a constant expression");
    else if (need_feature(parser, FEATURE_UNIFORM_INITIALIZER, initializer->range))
        variable->initializer = initializer->value;
}

void initialize_variable(Parser *parser, Variable *variable, const Expr *initializer) {
    if (!initializer || is_error(initializer))
        return;
    if (variable->storage == STORAGE_PRIVATE)
        initialize_private(parser, variable, initializer);
    else
        initialize_interface(parser, variable, initializer);
}

static void declare_global(Parser *parser, Declarator *declarator, const Expr *initializer) {
    Variable *variable = new_global(parser, declarator);
    initialize_variable(parser, variable, initializer);
    bind_variable(declare_symbol(parser, declarator, SYMBOL_VARIABLE), variable);
}

/* declarator: name array-sizes [ '=' initializer ] */
void declare_variable(Parser *parser, Specifiers *specifiers, const Type *base, Identifier *name, Range range) {
    Declarator declarator = {specifiers, name, range, parse_array_sizes(parser, base), STORAGE_PRIVATE, NO_QUALIFIERS};
    if (UNLIKELY(declarator.type == VOID_TYPE)) {
        complain(parser, range, "a variable cannot be void");
        declarator.type = ERROR_TYPE;
    }
    if (parser->depth == GLOBAL_DEPTH)
        declarator.storage = global_storage(parser, specifiers);
    /* Nothing is known of a storage class that is given by number, so it counts as memory that others see. */
    if (parser->depth == GLOBAL_DEPTH && declarator.storage == STORAGE_PRIVATE && has_spelled_storage(specifiers))
        declarator.storage = STORAGE_CALLABLE_DATA;
    if (UNLIKELY(name->symbol || has_builtin_prefix(name)) &&
        (redeclare_micromap_mode(parser, &declarator) || redeclare_variable(parser, &declarator)))
        return;
    bool is_subroutine =
        declarator.storage == STORAGE_UNIFORM && without_arrays(declarator.type)->kind == TYPE_SUBROUTINE;
    if (UNLIKELY(specifiers->is_subroutine != is_subroutine) && declarator.type != ERROR_TYPE)
        complain(parser, range, "a subroutine variable is declared as: subroutine uniform SubroutineType name;");
    declarator.qualifiers.precision = resolve_precision(parser, specifiers, declarator.type, range);
    const Expr *initializer = parse_variable_initializer(parser, &declarator);
    switch (declarator.storage) {
    case STORAGE_PRIVATE: check_private(parser, &declarator); break;
    case STORAGE_INPUT:
    case STORAGE_OUTPUT: check_interface_variable(parser, &declarator); break;
    case STORAGE_UNIFORM: check_uniform(parser, &declarator); break;
    default: check_other_storage(parser, &declarator); break;
    }
    check_unsized(parser, &declarator);
    if (specifiers->is_const && declare_constant(parser, &declarator, initializer))
        return;
    if (parser->depth == GLOBAL_DEPTH)
        declare_global(parser, &declarator, initializer);
    else
        declare_local(parser, &declarator, initializer);
}
