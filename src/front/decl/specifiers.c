/* The qualifiers before a type, and their order (GLSL 4.60, 4.3 and 4.12). */
#include "front/decl/declaration.h"

/* The order that versions before 4.20 demand. A layout may stand anywhere before the auxiliary qualifier. */
typedef enum Rank {
    RANK_ANY,
    RANK_PRECISE,
    RANK_INVARIANT,
    RANK_INTERPOLATION,
    RANK_AUXILIARY,
    RANK_CONST,
    RANK_STORAGE,
    RANK_PRECISION
} Rank;

const char *storage_word(unsigned storage) {
    return storage == WORD_ATTRIBUTE ? "attribute"
           : storage == WORD_VARYING ? "varying"
           : storage == WORD_INOUT   ? "inout"
                                     : storage_keyword(storage);
}

static Rank add_flag(Parser *parser, Specifiers *specifiers, uint32_t flag, Range range) {
    uint32_t group = flag & QUALIFIERS_INTERPOLATION ? QUALIFIERS_INTERPOLATION
                     : flag & QUALIFIERS_AUXILIARY   ? QUALIFIERS_AUXILIARY
                                                     : flag;
    uint32_t rival = specifiers->flags & group & ~(uint32_t)QUALIFIERS_MEMORY;
    if (rival && rival == flag)
        complain(parser, range, "'%s' is given twice", qualifier_keyword(flag));
    else if (rival)
        complain(parser, range, "'%s' cannot go with '%s'; keep one", qualifier_keyword(flag),
                 qualifier_keyword(rival));
    else
        specifiers->flags |= flag;
    return flag == QUALIFIER_PRECISE           ? RANK_PRECISE
           : flag == QUALIFIER_INVARIANT       ? RANK_INVARIANT
           : group == QUALIFIERS_INTERPOLATION ? RANK_INTERPOLATION
           : group == QUALIFIERS_AUXILIARY     ? RANK_AUXILIARY
                                               : RANK_ANY;
}

static void add_storage(Parser *parser, Specifiers *specifiers, unsigned storage, Range range) {
    unsigned earlier = specifiers->storage;
    bool is_old_word = storage == WORD_ATTRIBUTE || storage == WORD_VARYING;
    if (is_old_word && since(parser, 0, 300)) {
        complain(parser, range, "GLSL ES 3 has no '%s'; write '%s'", storage_word(storage),
                 storage == WORD_VARYING && in_stage(parser, SWZ_STAGE_VERTEX) ? "out" : "in");
    } else if (is_old_word && is_vulkan(parser) && since(parser, 420, 0)) {
        wrong_dialect(parser, range, storage == WORD_VARYING ? "'varying'" : "'attribute'");
    }
    bool is_in_and_out = MIN(earlier, storage) == STORAGE_INPUT && MAX(earlier, storage) == STORAGE_OUTPUT;
    if (!earlier)
        specifiers->storage = (uint8_t)storage;
    else if (is_in_and_out && since(parser, 420, 0))
        specifiers->storage = WORD_INOUT;
    else if (earlier == WORD_VARYING && storage == STORAGE_OUTPUT && has_feature(parser, FEATURE_GPU_SHADER4) &&
             in_stage(parser, SWZ_STAGE_FRAGMENT))
        specifiers->storage = STORAGE_OUTPUT;
    else
        complain(parser, range, "'%s' cannot follow '%s'; keep one storage qualifier", storage_word(storage),
                 storage_word(earlier));
}

/* subroutine: 'subroutine' [ '(' type { ',' type } ')' ] */
static void parse_subroutine(Parser *parser, Specifiers *specifiers, Range range) {
    if (is_vulkan(parser))
        wrong_dialect(parser, range, "'subroutine'");
    if (specifiers->is_subroutine)
        complain(parser, range, "'subroutine' is given twice");
    specifiers->is_subroutine = true;
    advance(parser);
    if (!accept(parser, TOKEN_LEFT_PAREN))
        return;
    do {
        Range name_range = token_range(&parser->token);
        const Identifier *name = expect_identifier(parser, "a subroutine type");
        if (name && name->symbol && name->symbol->kind == SYMBOL_TYPE && name->symbol->type->kind == TYPE_SUBROUTINE)
            array_push(parser->scratch, &specifiers->subroutine_types, name->symbol);
        else if (name)
            complain(parser, name_range, "'%s' is not a subroutine type", name->text);
    } while (accept(parser, TOKEN_COMMA));
    expect(parser, TOKEN_RIGHT_PAREN);
}

static Rank parse_one_word(Parser *parser, Specifiers *specifiers, Range range) {
    unsigned kind = parser->token.kind;
    uint32_t data = current_word(parser)->data;
    advance(parser);
    if (kind == TOKEN_FLAG)
        return add_flag(parser, specifiers, data, range);
    if (kind == TOKEN_STORAGE) {
        add_storage(parser, specifiers, data, range);
        return RANK_STORAGE;
    }
    if (kind == TOKEN_CONST) {
        if (specifiers->is_const)
            complain(parser, range, "'const' is given twice");
        specifiers->is_const = true;
        return RANK_CONST;
    }
    if (specifiers->precision)
        complain(parser, range, "a declaration has only one precision qualifier");
    specifiers->precision = (uint8_t)data;
    return RANK_PRECISION;
}

/* nonuniformEXT and its kin are also operators. */
static bool at_qualifier(Parser *parser) {
    return is_qualifier(parser->token.kind) && !(next_is(parser, TOKEN_FLAG) && peek(parser)->kind == TOKEN_LEFT_PAREN);
}

void parse_specifiers(Parser *parser, Specifiers *specifiers) {
    memset(specifiers, 0, offsetof(Specifiers, given));
    specifiers->range.first = parser->token.position;
    bool has_layout = false;
    for (Rank latest = RANK_ANY; at_qualifier(parser); specifiers->range.end = parser->previous_end) {
        Range range = token_range(&parser->token);
        Rank rank = RANK_ANY;
        bool in_order = true;
        if (next_is(parser, TOKEN_LAYOUT)) {
            in_order = latest < RANK_AUXILIARY;
            if (has_layout)
                need_feature(parser, FEATURE_REPEATED_LAYOUT, range);
            has_layout = true;
            parse_layout(parser, specifiers);
        } else if (next_is(parser, TOKEN_SUBROUTINE)) {
            parse_subroutine(parser, specifiers, range);
        } else if (next_is(parser, TOKEN_SPIRV_QUALIFIER)) {
            parse_spirv_qualifier(parser, specifiers);
        } else {
            rank = parse_one_word(parser, specifiers, range);
            in_order = rank == RANK_ANY || rank >= latest;
        }
        if (!in_order && !has_feature(parser, FEATURE_GPU_SHADER4))
            need_feature(parser, FEATURE_ANY_QUALIFIER_ORDER, range);
        latest = MAX(latest, rank);
    }
    parser->has_precise |= (specifiers->flags & QUALIFIER_PRECISE) != 0;
}

/* Several that do not apply most likely have one cause, such as a storage qualifier that was left out. */
static COLD void report_inapplicable(Parser *parser, Specifiers *specifiers, Range range, const char *qualifier,
                                     const char *what) {
    if (!specifiers->has_misfit)
        complain(parser, range, "'%s' does not apply to %s; remove it", qualifier, what);
    specifiers->has_misfit = true;
}

void allow_flags(Parser *parser, Specifiers *specifiers, uint32_t flags, const char *what) {
    uint32_t extra = specifiers->flags & ~flags;
    if (extra)
        report_inapplicable(parser, specifiers, specifiers->range, qualifier_keyword(extra & (0 - extra)), what);
    specifiers->flags &= flags;
}

void allow_layout(Parser *parser, Specifiers *specifiers, SlotSet slots, uint64_t modes, const char *what) {
    SlotSet extra_slots = specifiers->slots & ~slots;
    uint64_t extra_modes = specifiers->modes & ~modes;
    if (extra_slots || extra_modes) {
        const LayoutValue *extra =
            &specifiers->given[extra_slots ? __builtin_ctzll(extra_slots) : SLOT_COUNT + __builtin_ctzll(extra_modes)];
        report_inapplicable(parser, specifiers, at(extra->position), extra->name, what);
    }
    specifiers->slots &= slots;
    specifiers->modes &= modes;
}

void allow_no_storage(Parser *parser, Specifiers *specifiers, const char *what) {
    if (specifiers->storage || specifiers->is_const || specifiers->is_subroutine)
        report_inapplicable(parser, specifiers, specifiers->range,
                            specifiers->storage    ? storage_word(specifiers->storage)
                            : specifiers->is_const ? "const"
                                                   : "subroutine",
                            what);
    specifiers->storage = STORAGE_PRIVATE;
    specifiers->is_const = specifiers->is_subroutine = false;
}

#define STAGE(name) (1u << SWZ_STAGE_##name)

static uint32_t stages_with_storage(unsigned storage) {
    const uint32_t graphics =
        STAGE(VERTEX) | STAGE(TESS_CONTROL) | STAGE(TESS_EVALUATION) | STAGE(GEOMETRY) | STAGE(FRAGMENT);
    const uint32_t tracers = STAGE(RAY_GENERATION) | STAGE(CLOSEST_HIT) | STAGE(MISS);
    switch (storage) {
    case STORAGE_INPUT: return graphics;
    case STORAGE_OUTPUT: return graphics | STAGE(MESH);
    case STORAGE_SHARED: return STAGE(COMPUTE) | STAGE(TASK) | STAGE(MESH);
    case STORAGE_TASK_PAYLOAD: return STAGE(TASK) | STAGE(MESH);
    case STORAGE_RAY_PAYLOAD:
    case STORAGE_HIT_OBJECT_ATTRIBUTE: return tracers;
    case STORAGE_INCOMING_RAY_PAYLOAD: return STAGE(ANY_HIT) | STAGE(CLOSEST_HIT) | STAGE(MISS);
    case STORAGE_HIT_ATTRIBUTE: return STAGE(INTERSECTION) | STAGE(ANY_HIT) | STAGE(CLOSEST_HIT);
    case STORAGE_CALLABLE_DATA: return tracers | STAGE(CALLABLE);
    case STORAGE_INCOMING_CALLABLE_DATA: return STAGE(CALLABLE);
    case STORAGE_TILE_IMAGE:
    case WORD_INOUT: return STAGE(FRAGMENT);
    case WORD_ATTRIBUTE: return STAGE(VERTEX);
    case WORD_VARYING: return STAGE(VERTEX) | STAGE(FRAGMENT);
    default: return UINT32_MAX;
    }
}

Storage global_storage(Parser *parser, Specifiers *specifiers) {
    unsigned storage = specifiers->storage;
    swz_stage stage = parser->language.stage;
    if (storage == WORD_VARYING && parser->language.dialect.compatibility && stage <= SWZ_STAGE_GEOMETRY)
        return STORAGE_OUTPUT;
    if (!(stages_with_storage(storage) >> stage & 1))
        complain(parser, specifiers->range, "a %s shader cannot declare '%s' variables", stage_description(stage),
                 storage_word(storage));
    else if (storage == WORD_INOUT)
        need_feature(parser, FEATURE_FRAMEBUFFER_FETCH, specifiers->range);
    else if ((storage == STORAGE_INPUT || storage == STORAGE_OUTPUT) && !has_feature(parser, FEATURE_GPU_SHADER4))
        need_feature(parser, FEATURE_IN_OUT, specifiers->range);
    if (storage && specifiers->is_const) {
        complain(parser, specifiers->range, "'const' cannot go with '%s'; keep one", storage_word(storage));
        specifiers->is_const = false;
    }
    return storage == WORD_ATTRIBUTE || (storage == WORD_VARYING && stage == SWZ_STAGE_FRAGMENT) ? STORAGE_INPUT
           : storage >= WORD_VARYING                                                             ? STORAGE_OUTPUT
                                                                                                 : (Storage)storage;
}
