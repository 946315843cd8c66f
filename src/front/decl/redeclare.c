/* Declaring again what already exists: built-ins, unsized arrays, and invariance (GLSL 4.60, 4.1.9, 4.8 and 7.1). */
#include "front/decl/declaration.h"

static bool is_used(const Variable *variable) {
    return variable->use.position != 0;
}

static const Type *declared_block(const Parser *parser, Storage storage) {
    return parser->module->per_vertex_blocks[storage == STORAGE_OUTPUT];
}

void adopt_builtin_variable(Parser *parser, Symbol *symbol, Variable *variable) {
    if (!parser->precision_matters)
        variable->qualifiers.precision = PRECISION_NONE;
    if (variable->per_vertex)
        size_per_vertex_array(parser, variable);
    bind_variable(symbol, variable);
    /* The members that the redeclaration has were made before it was recorded. */
    symbol->left_out = symbol->redeclaration & REDECLARE_IN_BLOCK &&
                       without_arrays(variable->type)->kind != TYPE_BLOCK &&
                       parser->unnamed_block_redeclared[variable->storage == STORAGE_OUTPUT];
    variable->removed = symbol->left_out;
}

static void resize_array(Parser *parser, Variable *variable, const Type *type, Range range) {
    Limit limit = variable->qualifiers.builtin ? builtin_array_limit(variable->qualifiers.builtin) : LIMIT_COUNT;
    if (type->length && type->length < variable->use.least_length)
        complain(parser, range, "'%s' is indexed with %lu above, so its size must be greater than that", variable->name,
                 (unsigned long)variable->use.least_length - 1);
    else if (limit != LIMIT_COUNT && type->length > (uint32_t)parser->job->limits[limit])
        report_limit(parser->job, range, limit, arena_printf(parser->scratch, "the size of '%s'", variable->name));
    else
        set_variable_type(parser->module, variable, type);
}

static bool can_size(const Type *earlier, const Type *type) {
    return is_unsized_array(earlier) && type->kind == TYPE_ARRAY && type->element == earlier->element;
}

static bool retype_builtin(Parser *parser, Variable *variable, const Type *type, Range range) {
    if (can_size(variable->type, type) ||
        (variable->type->kind == TYPE_ARRAY && variable->per_vertex && type->element == variable->type->element)) {
        resize_array(parser, variable, type, range);
        if (variable->per_vertex)
            size_per_vertex_array(parser, variable);
    } else if (type != variable->type && type != ERROR_TYPE &&
               !(can_size(type, variable->type) && !variable->redeclared)) {
        complain(parser, range, "'%s' is of type '%s', and cannot be declared again as '%s'", variable->name,
                 spell(parser, variable->type), spell(parser, type));
        return false;
    }
    return true;
}

#define LAYER_MODES (MODE_BIT(VIEWPORT_RELATIVE) | MODE_BIT(SECONDARY_VIEW_OFFSET))

static uint64_t builtin_modes(Builtin builtin) {
    return builtin == BUILTIN_FRAG_COORD   ? MODE_BIT(ORIGIN_UPPER_LEFT) | MODE_BIT(PIXEL_CENTER_INTEGER)
           : builtin == BUILTIN_FRAG_DEPTH ? MODE_BIT(DEPTH_LAYOUT)
           : builtin == BUILTIN_LAYER      ? LAYER_MODES
                                           : 0;
}

/* Every redeclaration of gl_FragCoord or gl_FragDepth must say the same, so saying nothing counts too. */
static void apply_builtin_modes(Parser *parser, const Variable *variable, const Declarator *declarator) {
    const Specifiers *specifiers = declarator->specifiers;
    uint64_t modes = builtin_modes(variable->qualifiers.builtin);
    if (modes && is_used(variable) && !variable->redeclared)
        complain(parser, declarator->range, "'%s' must be declared again above its first use", variable->name);
    apply_modes(parser, specifiers);
    for (uint64_t unsaid = modes & ~specifiers->modes & ~LAYER_MODES; unsaid; unsaid &= unsaid - 1)
        record_mode(parser, (Mode)__builtin_ctzll(unsaid), 0, declarator->range.first);
}

static bool may_redeclare(const Parser *parser, const Symbol *symbol) {
    if (symbol->redeclaration & ~(REDECLARE_IN_BLOCK | REDECLARE_NEAR_BLOCK))
        return true;
    return symbol->redeclaration &&
           (has_extension(&parser->language, EXT_separate_shader_objects) ||
            (has_extension(&parser->language, ARB_separate_shader_objects) && !since(parser, 150, 0)));
}

static void redeclare_builtin(Parser *parser, Symbol *symbol, Declarator *declarator) {
    Variable *variable = symbol->variable;
    Specifiers *specifiers = declarator->specifiers;
    bool is_fetched = variable->qualifiers.builtin == BUILTIN_LAST_FRAG_DATA;
    if (declarator->storage != (is_fetched ? STORAGE_PRIVATE : variable->storage)) {
        complain(parser, declarator->range, "'%s' cannot be declared again with another storage qualifier",
                 variable->name);
        return;
    }
    if (symbol->redeclaration & REDECLARE_IN_BLOCK &&
        parser->unnamed_block_redeclared[variable->storage == STORAGE_OUTPUT] &&
        !builtin_modes(variable->qualifiers.builtin)) {
        complain(parser, declarator->range,
                 "'%s' must be declared again inside its block, since the block is declared again", variable->name);
        return;
    }
    const char *what = arena_printf(parser->scratch, "'%s'", variable->name);
    uint32_t flags = QUALIFIER_INVARIANT | QUALIFIER_PRECISE | QUALIFIER_PER_PRIMITIVE | variable->qualifiers.flags;
    allow_flags(
        parser, specifiers,
        flags | (symbol->redeclaration & REDECLARE_INTERPOLATION ? QUALIFIERS_INTERPOLATION | QUALIFIERS_AUXILIARY : 0),
        what);
    allow_layout(parser, specifiers,
                 is_fetched ? SLOT_BIT(NONCOHERENT) : varying_slots(parser, variable->storage) & XFB_SLOTS,
                 builtin_modes(variable->qualifiers.builtin), what);
    apply_builtin_modes(parser, variable, declarator);
    retype_builtin(parser, variable, declarator->type, declarator->range);
    declarator->qualifiers = variable->qualifiers;
    apply_layout(specifiers, &declarator->qualifiers);
    if (specifiers->slots & XFB_SLOTS)
        apply_capture(parser, declarator, parser->default_xfb_buffer, parser->default_stream);
    if (specifiers->precision)
        declarator->qualifiers.precision = resolve_precision(parser, specifiers, declarator->type, declarator->range);
    variable->qualifiers = declarator->qualifiers;
    variable->redeclared = true;
    variable->position = declarator->range.first;
    bind_variable(symbol, variable);
}

bool redeclare_variable(Parser *parser, Declarator *declarator) {
    Symbol *symbol = find_symbol(parser, declarator->name);
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || !symbol->variable)
        return false;
    Variable *variable = symbol->variable;
    if (symbol->depth == 0) {
        if (parser->depth != GLOBAL_DEPTH || !may_redeclare(parser, symbol) || next_is(parser, TOKEN_ASSIGN))
            return false;
        redeclare_builtin(parser, symbol, declarator);
        return true;
    }
    if (symbol->depth != parser->depth || is_es(parser) || variable->storage != declarator->storage ||
        declarator->specifiers->is_const || !can_size(variable->type, declarator->type))
        return false;
    const Expr *initializer = parse_variable_initializer(parser, declarator);
    if (declarator->type == ERROR_TYPE)
        return true;
    resize_array(parser, variable, declarator->type, declarator->range);
    if (variable->per_vertex)
        size_per_vertex_array(parser, variable);
    if (variable->type == declarator->type)
        initialize_variable(parser, variable, initializer);
    return true;
}

/* ---- Built-in blocks ---- */

static COLD void report_stray_member(Parser *parser, const Type *block, const Member *member) {
    complain(parser, at(member->position), "'%s' is not a member of '%s' here", member->name, block->name);
}

static void take_qualifiers(Qualifiers *builtin, const Qualifiers *declared) {
    builtin->flags |= declared->flags;
    builtin->xfb_buffer = declared->xfb_buffer;
    builtin->xfb_offset = declared->xfb_offset;
    builtin->stream = declared->stream;
    builtin->annotations = declared->annotations;
}

static void hide_other_members(Parser *parser, const Declarator *block) {
    FOR_EACH_VARIABLE (variable, parser->module) {
        Symbol *symbol = variable->qualifiers.builtin
                             ? preprocessor_intern(parser->preprocessor, variable->name, strlen(variable->name))->symbol
                             : NULL;
        if (!symbol || !(symbol->redeclaration & REDECLARE_IN_BLOCK) || variable->storage != block->storage ||
            variable->member_uses)
            continue;
        symbol->left_out = find_member(parser, block->type, variable->name) == block->type->length;
        if (is_used(variable) || (symbol->left_out && variable->redeclared))
            complain(parser, block->range, "'%s' must be declared again above the first use of '%s'", block->type->name,
                     variable->name);
    }
    parser->unnamed_block_redeclared[block->storage == STORAGE_OUTPUT] = true;
}

/* With no instance name, each member is a variable of its own. */
static void redeclare_members(Parser *parser, const Declarator *block) {
    int32_t xfb_offset = block->qualifiers.xfb_offset;
    bool has_stray = false;
    FOR_RANGE (i, block->type->length) {
        const Member *member = &block->type->members[i];
        Symbol *symbol = find_symbol(parser, identifier_with_text(member->name));
        Variable *variable =
            symbol && symbol->redeclaration & (REDECLARE_IN_BLOCK | REDECLARE_NEAR_BLOCK) ? symbol->variable : NULL;
        if (!variable || variable->storage != block->storage) {
            report_stray_member(parser, block->type, member);
            has_stray = true;
            continue;
        }
        if (variable->redeclared)
            complain(parser, at(member->position), "'%s' is already declared again outside the block", member->name);
        retype_builtin(parser, variable, member->type, at(member->position));
        take_qualifiers(&variable->qualifiers, &member->qualifiers);
        if (xfb_offset != UNSET) {
            variable->qualifiers.xfb_offset =
                member->qualifiers.xfb_offset == UNSET ? xfb_offset : member->qualifiers.xfb_offset;
            xfb_offset =
                (int32_t)MIN(variable->qualifiers.xfb_offset + (int64_t)variable->type->scalar_count * 4, INT32_MAX);
        }
        variable->redeclared = true;
        variable->position = member->position;
        bind_variable(symbol, variable);
    }
    /* A stray member may be a misspelling of one that would now be hidden. */
    if (!has_stray)
        hide_other_members(parser, block);
}

static void redeclare_block_array(Parser *parser, const Declarator *block, Symbol *symbol) {
    Variable *variable = symbol->variable;
    const Type *original = variable->type->element, *declared = block->type->element;
    Member *members = arena_copy(parser->module->arena, declared->members, declared->length * sizeof *members);
    if (is_used(variable))
        complain(parser, block->range, "'%s' must be declared again above its first use", variable->name);
    FOR_RANGE (i, declared->length) {
        uint32_t index = find_member(parser, original, members[i].name);
        /* GL_EXT_mesh_shader shows this member in its block, so shaders copy it without enabling its extension. */
        if (index == original->length && same_string(original->name, "gl_MeshPerPrimitiveEXT") &&
            same_string(members[i].name, "gl_PrimitiveShadingRateEXT") && members[i].type == INT_TYPE) {
            members[i].qualifiers.builtin = BUILTIN_PRIMITIVE_SHADING_RATE;
            continue;
        }
        if (index == original->length) {
            report_stray_member(parser, declared, &members[i]);
            continue;
        }
        const Member *builtin = &original->members[index];
        Variable member = {
            .name = builtin->name, .type = builtin->type, .value = variable->value, .qualifiers = builtin->qualifiers};
        retype_builtin(parser, &member, members[i].type, at(members[i].position));
        take_qualifiers(&member.qualifiers, &members[i].qualifiers);
        members[i].qualifiers = member.qualifiers;
        members[i].type = member.type;
    }
    const Type *element = block_type(parser->module, original->name, members, declared->length, original->packing);
    set_variable_type(parser->module, variable, array_type(parser->module, element, block->type->length));
    variable->member_uses = NEW_ARRAY(parser->module->arena, Use, declared->length);
    variable->qualifiers.annotations = block->qualifiers.annotations;
    variable->redeclared = true;
    variable->position = block->range.first;
    size_per_vertex_array(parser, variable);
    bind_variable(symbol, variable);
}

static bool matches_block_array(const Declarator *block, const Variable *array) {
    const Type *type = without_arrays(block->type);
    return array && array->member_uses && array->storage == block->storage && block->type->depth == type->depth + 1 &&
           same_string(without_arrays(array->type)->name, type->name);
}

static bool is_unnamed_builtin_block(const Parser *parser, const Declarator *block) {
    return same_string(block->type->name, in_stage(parser, SWZ_STAGE_FRAGMENT) ? "gl_PerFragment" : "gl_PerVertex") &&
           !is_per_vertex(parser, block->storage, 0);
}

void redeclare_block(Parser *parser, const Declarator *block) {
    const Type *type = without_arrays(block->type);
    if (type == ERROR_TYPE)
        return;
    Symbol *symbol = block->name ? find_symbol(parser, block->name) : NULL;
    const Variable *array = symbol && symbol->kind == SYMBOL_VARIABLE && !symbol->depth ? symbol->variable : NULL;
    bool is_per_vertex_block = same_string(type->name, "gl_PerVertex");
    if (block->name ? !matches_block_array(block, array) : !is_unnamed_builtin_block(parser, block)) {
        complain(parser, block->range, "this stage has no built-in block '%s' that is declared this way", type->name);
    } else if (array ? array->redeclared : declared_block(parser, block->storage) != NULL) {
        complain(parser, block->range, "'%s' is already declared again above", type->name);
    } else {
        if (block->name)
            redeclare_block_array(parser, block, symbol);
        else
            redeclare_members(parser, block);
        if (is_per_vertex_block || !block->name)
            parser->module->per_vertex_blocks[block->storage == STORAGE_OUTPUT] = type;
    }
}

/* ---- invariant and precise ---- */

void check_invariant(Parser *parser, Storage storage, Range range) {
    bool in_fragment = in_stage(parser, SWZ_STAGE_FRAGMENT);
    /* Inputs may say so to match the outputs that feed them, except from GLSL ES 3.00 on. */
    bool allowed = storage == STORAGE_OUTPUT
                       ? !in_fragment || since(parser, 130, 100)
                       : storage == STORAGE_INPUT && !in_stage(parser, SWZ_STAGE_VERTEX) && !since(parser, 0, 300);
    if (!allowed)
        complain(parser, range, "only what passes from one stage to the next can be invariant%s",
                 storage == STORAGE_INPUT && is_es(parser) ? ", and only as an output" : "");
}

static void requalify(Parser *parser, Symbol *symbol, uint32_t flags, Range range) {
    Variable *variable = symbol->variable;
    const char *name = symbol->identifier->text;
    if (flags & QUALIFIER_INVARIANT && parser->depth != GLOBAL_DEPTH)
        complain(parser, range, "'invariant' is allowed only at global scope");
    else if (MAX(symbol->depth, GLOBAL_DEPTH) != parser->depth)
        disapprove(parser, range, "'%s' can be made precise only in the scope that declares it", name);
    else if (variable ? is_used(variable) && symbol->kind == SYMBOL_VARIABLE : symbol->is_used)
        (variable ? complain : disapprove)(parser, range, "'%s' must be qualified above its first use", name);
    else if (flags & QUALIFIER_INVARIANT && variable && variable->qualifiers.builtin == BUILTIN_FRONT_FACING &&
             is_es(parser))
        complain(parser, range, "'gl_FrontFacing' cannot be invariant");
    else if (flags & QUALIFIER_INVARIANT)
        check_invariant(parser, variable ? variable->storage : STORAGE_LOCAL, range);
    if (symbol->kind == SYMBOL_MEMBER)
        ((Member *)variable->type->members)[symbol->member].qualifiers.flags |= flags;
    else if (variable)
        variable->qualifiers.flags |= flags;
    else if (symbol->kind == SYMBOL_VARIABLE && !is_global(symbol->value))
        inst_of(parser->builder.function, symbol->value)->flags |= INST_PRECISE;
}

/* requalification: name { ',' name } */
void parse_requalification(Parser *parser, Specifiers *specifiers) {
    uint32_t flags = specifiers->flags & (QUALIFIER_INVARIANT | QUALIFIER_PRECISE);
    if (!flags || specifiers->flags != flags || specifiers->storage || specifiers->is_const || specifiers->precision ||
        specifiers->slots || specifiers->modes) {
        complain(parser, token_range(&parser->token), "'%s' needs a type before it", parser->token.identifier->text);
        declare_unchecked(parser, parser->token.identifier, SYMBOL_ERROR, parser->token.position);
        abandon(parser);
        return;
    }
    do {
        Range range = token_range(&parser->token);
        Identifier *name = expect_identifier(parser, "a variable's name");
        Symbol *symbol = name ? find_symbol(parser, name) : NULL;
        if (symbol && symbol->kind <= SYMBOL_MEMBER)
            requalify(parser, symbol, flags, range);
        else if (symbol && symbol->kind != SYMBOL_ERROR)
            complain(parser, range, "'%s' is not a variable", name->text);
        else if (name && !symbol)
            report_undeclared(parser, name, range, "name");
    } while (accept(parser, TOKEN_COMMA));
}
