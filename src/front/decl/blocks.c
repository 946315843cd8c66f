/* Interface blocks (GLSL 4.60, 4.3.9 and 4.4.5), and buffer references (GL_EXT_buffer_reference). */
#include "front/decl/declaration.h"
#include "ir/layout.h"

enum { DEFAULT_REFERENCE_ALIGNMENT = 16 };

typedef struct Block {
    Declarator declarator; /* of the instance */
    Identifier *name;
    Range name_range;
    Packing packing;
    bool row_major, is_builtin, out_of_order;
    uint32_t end;     /* of the members so far, in bytes */
    uint32_t located; /* members with a location */
} Block;

static bool is_varying(Storage storage) {
    return storage == STORAGE_INPUT || storage == STORAGE_OUTPUT;
}

static bool is_in_memory(Storage storage) {
    return (storage >= STORAGE_UNIFORM && storage <= STORAGE_SHARED) || storage == STORAGE_SHADER_RECORD;
}

static uint32_t block_flags(const Parser *parser, Storage storage) {
    if (is_varying(storage))
        return varying_flags(parser, storage);
    return QUALIFIER_PRECISE | (storage == STORAGE_UNIFORM && !is_vulkan(parser) ? 0 : QUALIFIERS_MEMORY);
}

/* ---- Members ---- */

static void check_varying_member(Parser *parser, Block *block, Declarator *member) {
    const Qualifiers *outer = &block->declarator.qualifiers;
    Specifiers *specifiers = member->specifiers;
    if (member->qualifiers.flags & QUALIFIER_PER_VIEW)
        fail_not_implemented(parser->job, member->range, "perviewNV on an output that is not built in");
    if (specifiers->flags & QUALIFIER_INVARIANT)
        check_invariant(parser, member->storage, specifiers->range);
    check_varying_type(parser, member, member->type, true);
    if (has_slot(specifiers, SLOT_LOCATION) &&
        (is_vulkan(parser) || need_feature(parser, FEATURE_MEMBER_LOCATIONS, slot_range(specifiers, SLOT_LOCATION))))
        block->located++;
    if (has_slot(specifiers, SLOT_COMPONENT) && !has_slot(specifiers, SLOT_LOCATION) && outer->location == UNSET)
        complain(parser, specifiers->range, "'component' needs a 'location' too");
    check_location(parser, member);
    if (member->storage != STORAGE_OUTPUT)
        return;
    if (slot_or(specifiers, SLOT_STREAM, MAX(outer->stream, 0)) != MAX(outer->stream, 0))
        complain(parser, slot_range(specifiers, SLOT_STREAM), "a member's stream must be its block's");
    if (slot_or(specifiers, SLOT_XFB_BUFFER, MAX(outer->xfb_buffer, 0)) != MAX(outer->xfb_buffer, 0))
        complain(parser, slot_range(specifiers, SLOT_XFB_BUFFER), "a member's xfb_buffer must be its block's");
    apply_capture(parser, member, outer->xfb_buffer, outer->stream);
}

static void check_alignment(Parser *parser, const Specifiers *specifiers, Slot slot, Packing packing) {
    if (!has_slot(specifiers, slot))
        return;
    const LayoutValue *given = &specifiers->given[slot];
    if (packing == PACKING_SHARED || packing == PACKING_PACKED)
        complain(parser, at(given->position), "'%s' needs the block to be std140 or std430", given->name);
    else if (slot != SLOT_OFFSET && (!given->value || given->value & (given->value - 1)))
        complain(parser, at(given->position), "'%s' must be a power of two", given->name);
}

/* glslang moves a vector that is aligned only to its component, and hosts have come to match that. */
static bool moves_vector(const Parser *parser, const Declarator *member, uint32_t offset) {
    return is_vulkan(parser) && member->type->kind == TYPE_VECTOR && member->storage != STORAGE_PUSH_CONSTANT &&
           offset % type_extent(member->type, PACKING_SCALAR, false).alignment == 0;
}

static void check_member_offset(Parser *parser, Block *block, Declarator *member) {
    Range range = slot_range(member->specifiers, SLOT_OFFSET);
    uint32_t offset = (uint32_t)member->qualifiers.offset;
    uint32_t alignment =
        type_extent(member->type, block->packing, member->qualifiers.flags & QUALIFIER_ROW_MAJOR).alignment;
    if (!is_vulkan(parser) && !need_feature(parser, FEATURE_ENHANCED_LAYOUTS, range))
        return;
    if (offset % alignment && moves_vector(parser, member, offset)) {
        offset = (uint32_t)MIN(round_up(offset, alignment), INT32_MAX);
        member->qualifiers.offset = (int32_t)offset;
        disapprove(parser, range, "this offset is not a multiple of %lu, the member's alignment, so it becomes %lu",
                   (unsigned long)alignment, (unsigned long)offset);
    }
    if (offset % alignment)
        complain(parser, range, "this offset must be a multiple of %lu, the member's alignment",
                 (unsigned long)alignment);
    else if (offset < block->end && is_vulkan(parser)) /* which lets members come in any order */
        block->out_of_order = true;
    else if (offset < block->end)
        complain(parser, range, "this offset is before the end of the member above, at %lu", (unsigned long)block->end);
}

static void check_memory_member(Parser *parser, Block *block, Declarator *member) {
    const Specifiers *specifiers = member->specifiers;
    Qualifiers *qualifiers = &member->qualifiers;
    if (slot_or(specifiers, SLOT_ROW_MAJOR, block->row_major) && member->type->contents & HOLDS_MATRIX)
        qualifiers->flags |= QUALIFIER_ROW_MAJOR;
    qualifiers->alignment = slot_or(specifiers, SLOT_ALIGN, block->declarator.qualifiers.alignment);
    check_alignment(parser, specifiers, SLOT_ALIGN, block->packing);
    check_alignment(parser, specifiers, SLOT_OFFSET, block->packing);
    if (is_heap(member->storage))
        check_heap_member(parser, member);
    else
        check_not_opaque(parser, member, "a block's member");
    /* Only the driver knows the size of a descriptor. */
    if (is_heap(member->storage) && member->type->contents & HOLDS_OPAQUE)
        return;
    if (has_slot(specifiers, SLOT_OFFSET) && member->type != ERROR_TYPE)
        check_member_offset(parser, block, member);
    place_member(&(Member){.type = member->type, .qualifiers = *qualifiers}, block->packing, false, &block->end);
}

static void check_block_member(Parser *parser, Declarator *member, void *user) {
    Block *block = user;
    Specifiers *specifiers = member->specifiers;
    Storage storage = member->storage = block->declarator.storage;
    if (!block->is_builtin)
        check_new_name(parser, member->name, member->range.first);
    check_storable(parser, member);
    const Type *element = without_arrays(member->type);
    /* A member may repeat the storage qualifier of its block, or of its buffer type. */
    if (specifiers->storage == block->declarator.specifiers->storage ||
        (element->kind == TYPE_BUFFER && specifiers->storage == element->length))
        specifiers->storage = STORAGE_PRIVATE;
    allow_no_storage(parser, specifiers, "a member of this block");
    allow_flags(parser, specifiers, block_flags(parser, storage) | opaque_flags(member->type),
                "a member of this block");
    SlotSet slots = is_varying(storage)     ? varying_slots(parser, storage)
                    : is_in_memory(storage) ? SLOT_BIT(OFFSET) | SLOT_BIT(ALIGN) | SLOT_BIT(ROW_MAJOR)
                    : is_heap(storage)      ? SLOT_BIT(OFFSET) | SLOT_BIT(ROW_MAJOR) | SLOT_BIT(DESCRIPTOR_SIZE)
                                            : 0;
    allow_layout(parser, specifiers, slots | (opaque_slots(member->type) & ~SLOT_BIT(OFFSET)),
                 block->is_builtin ? MODE_BIT(VIEWPORT_RELATIVE) : 0, "a member of this block");
    apply_layout(specifiers, &member->qualifiers);
    uint32_t inherited = block->declarator.qualifiers.flags;
    member->qualifiers.flags |=
        specifiers->flags & QUALIFIERS_INTERPOLATION ? inherited & ~(uint32_t)QUALIFIERS_INTERPOLATION : inherited;
    if (is_varying(storage) && block->is_builtin)
        apply_capture(parser, member, block->declarator.qualifiers.xfb_buffer, block->declarator.qualifiers.stream);
    else if (is_varying(storage))
        check_varying_member(parser, block, member);
    else
        check_memory_member(parser, block, member);
}

static void check_unsized_members(Parser *parser, const Block *block, const Members *members) {
    Storage storage = block->declarator.storage;
    bool ends_open = storage == STORAGE_BUFFER || storage == STORAGE_SHADER_RECORD || is_heap(storage) ||
                     has_extension(&parser->language, EXT_uniform_buffer_unsized_array);
    /* Linking gives an array the size that its indices need, but only in a variable's block. */
    bool is_sized_later =
        !is_es(parser) && !is_heap(storage) && !has_slot(block->declarator.specifiers, SLOT_BUFFER_REFERENCE);
    FOR_EACH (const Member, member, members) {
        const Type *type = member->type;
        if (type->kind != TYPE_ARRAY || !(type->contents & HOLDS_UNSIZED_ARRAY) || block->is_builtin)
            continue;
        if (type->element->contents & HOLDS_UNSIZED_ARRAY && type->element->kind == TYPE_ARRAY)
            complain(parser, at(member->position), "only the outermost size of '%s' can be left out", member->name);
        else if (!is_sized_later && !(ends_open && member + 1 == member_end))
            complain(parser, at(member->position),
                     "'%s' needs a size; only a buffer block's last member can do without", member->name);
    }
}

/* ---- The block itself ---- */

static void check_block_storage(Parser *parser, const Block *block) {
    Storage storage = block->declarator.storage;
    Range range = block->name_range;
    if (parser->depth != GLOBAL_DEPTH) {
        complain(parser, range, "a block can be declared only at global scope");
    } else if (storage == STORAGE_PRIVATE || block->declarator.specifiers->storage >= WORD_ATTRIBUTE) {
        complain(parser, range, "a block must be 'uniform', 'buffer', 'in' or 'out'; write one before its name");
        abandon(parser);
    } else if (storage == STORAGE_INPUT && in_stage(parser, SWZ_STAGE_VERTEX)) {
        complain(parser, range, "a vertex input cannot be a block; declare its members one by one");
    } else if (storage == STORAGE_OUTPUT && in_stage(parser, SWZ_STAGE_FRAGMENT)) {
        complain(parser, range, "a fragment output cannot be a block; declare its members one by one");
    } else if (is_varying(storage)) {
        need_feature(parser, FEATURE_IO_BLOCKS, range);
    } else if (storage == STORAGE_UNIFORM || storage == STORAGE_SHARED) {
        need_feature(parser, storage == STORAGE_UNIFORM ? FEATURE_UNIFORM_BLOCKS : FEATURE_SHARED_BLOCKS, range);
    }
}

static SlotSet block_slots(const Parser *parser, Storage storage) {
    const SlotSet in_memory = SLOT_BIT(PACKING) | SLOT_BIT(ROW_MAJOR) | SLOT_BIT(ALIGN),
                  bound = SLOT_BIT(SET) | SLOT_BIT(BINDING) | HEAP_SLOTS | SLOT_BIT(BUFFER_TYPE);
    switch (storage) {
    case STORAGE_INPUT:
    case STORAGE_OUTPUT: return varying_slots(parser, storage) & ~SLOT_BIT(COMPONENT);
    case STORAGE_UNIFORM: return in_memory | bound;
    case STORAGE_BUFFER: return in_memory | bound | SLOT_BIT(BUFFER_REFERENCE) | SLOT_BIT(REFERENCE_ALIGN);
    case STORAGE_PUSH_CONSTANT: return in_memory | SLOT_BIT(BLOCK_STORAGE) | SLOT_BIT(BANK) | SLOT_BIT(MEMBER_OFFSET);
    case STORAGE_SHADER_RECORD: return in_memory | SLOT_BIT(BLOCK_STORAGE);
    case STORAGE_SHARED: return in_memory;
    case STORAGE_RESOURCE_HEAP:
    case STORAGE_SAMPLER_HEAP: return SLOT_BIT(ROW_MAJOR) | SLOT_BIT(HEAP_OFFSET);
    default: return SLOT_BIT(LOCATION);
    }
}

static BlockDefaults block_defaults(const Parser *parser, Storage storage) {
    switch (storage) {
    case STORAGE_UNIFORM: return parser->uniform_defaults;
    case STORAGE_BUFFER: return parser->buffer_defaults;
    case STORAGE_PUSH_CONSTANT: return (BlockDefaults){PACKING_STD430, parser->uniform_defaults.row_major};
    default: return (BlockDefaults){is_heap(storage) ? PACKING_SCALAR : PACKING_STD430};
    }
}

static void read_block_qualifiers(Parser *parser, Block *block) {
    Declarator *declarator = &block->declarator;
    Specifiers *specifiers = declarator->specifiers;
    Storage special = (Storage)slot_or(specifiers, SLOT_BLOCK_STORAGE, STORAGE_PRIVATE);
    if (special && declarator->storage == (special == STORAGE_PUSH_CONSTANT ? STORAGE_UNIFORM : STORAGE_BUFFER))
        declarator->storage = special;
    Storage storage = declarator->storage;
    if (storage == STORAGE_SHADER_RECORD && parser->language.stage < SWZ_STAGE_RAY_GENERATION)
        complain(parser, slot_range(specifiers, SLOT_BLOCK_STORAGE), "only a ray tracing stage has a shader record");
    uint32_t flags = block_flags(parser, storage);
    if (is_varying(storage) && !is_vulkan(parser))
        flags &= QUALIFIERS_AUXILIARY | QUALIFIER_PRECISE | QUALIFIER_PER_VERTEX | (since(parser, 420, 0) ? flags : 0);
    allow_flags(parser, specifiers, flags, "this block");
    allow_layout(parser, specifiers, block_slots(parser, storage), 0, "this block");
    if (specifiers->is_subroutine)
        complain(parser, specifiers->range, "'subroutine' does not apply to a block; remove it");
    if (specifiers->precision)
        disapprove(parser, specifiers->range, "'%s' does not apply to a block; give it to the members",
                   precision_keyword(specifiers->precision));
    apply_layout(specifiers, &declarator->qualifiers);
    BlockDefaults defaults = block_defaults(parser, storage);
    block->packing = (Packing)slot_or(specifiers, SLOT_PACKING, (int32_t)defaults.packing);
    block->row_major = slot_or(specifiers, SLOT_ROW_MAJOR, defaults.row_major);
    if (storage == STORAGE_UNIFORM && block->packing == PACKING_STD430 && has_slot(specifiers, SLOT_PACKING))
        need_feature(parser, FEATURE_SCALAR_LAYOUT, slot_range(specifiers, SLOT_PACKING));
    check_alignment(parser, specifiers, SLOT_ALIGN, block->packing);
    check_alignment(parser, specifiers, SLOT_REFERENCE_ALIGN, block->packing);
    if (storage == STORAGE_UNIFORM && has_slot(specifiers, SLOT_BUFFER_TYPE))
        declarator->qualifiers.flags |= QUALIFIER_READONLY;
    if (storage == STORAGE_OUTPUT)
        apply_capture(parser, declarator, parser->default_xfb_buffer, parser->default_stream);
}

/* A block's name is used once in each interface, and for nothing else at global scope. */
static void declare_block_name(Parser *parser, const Block *block) {
    Symbol *symbol = block->name->symbol;
    uint32_t interface = 1u << block->declarator.storage;
    if (!symbol || symbol->kind != SYMBOL_BLOCK_NAME || symbol->flags & interface)
        symbol = declare(parser, block->name, SYMBOL_BLOCK_NAME, block->name_range.first);
    symbol->flags |= interface;
}

static void check_only_push_constants(Parser *parser, const Block *block) {
    if (parser->push_constants && !has_feature(parser, FEATURE_PUSH_CONSTANT_BANKS)) {
        complain(parser, block->name_range, "a stage has only one push_constant block; merge the two");
        explain(parser, at(parser->push_constants), "the earlier one is here");
    }
    parser->push_constants = block->name_range.first;
}

static void check_instance(Parser *parser, const Block *block) {
    const Declarator *declarator = &block->declarator;
    const Type *type = declarator->type, *inner = without_arrays(type);
    Storage storage = declarator->storage;
    Range range = declarator->range;
    bool per_vertex = is_per_vertex(parser, storage, declarator->qualifiers.flags);
    const Type *each = check_per_vertex(parser, declarator);
    if (type->kind == TYPE_ARRAY &&
        (storage == STORAGE_PUSH_CONSTANT || storage == STORAGE_SHADER_RECORD || is_heap(storage)))
        complain(parser, range, "this kind of block cannot be an array");
    else if (type->kind == TYPE_ARRAY && is_unsized_array(type->element))
        complain(parser, range, "only the outermost size of an array can be left out");
    else if (is_es(parser) && each->kind == TYPE_ARRAY && each->element != inner)
        complain(parser, range, "in GLSL ES, a block cannot be an array of arrays");
    else if (is_unsized_array(type) && is_es(parser) && !per_vertex &&
             !has_feature(parser, FEATURE_UNSIZED_DESCRIPTORS))
        complain(parser, range, "this array of blocks needs a size");
    if (block->located && each->kind == TYPE_ARRAY && !is_vulkan(parser))
        complain(parser, range, "the members of an array of blocks cannot have locations; give the block one");
    else if (block->located && block->located != inner->length && declarator->qualifiers.location == UNSET)
        complain(parser, block->name_range,
                 "either the block or every one of its members must have a location, if any does");
    if (slot_or(declarator->specifiers, SLOT_XFB_OFFSET, 0) % 8 && inner->contents & HOLDS_64_BIT)
        complain(parser, slot_range(declarator->specifiers, SLOT_XFB_OFFSET),
                 "'xfb_offset' must be a multiple of 8 here");
    if (is_varying(storage))
        check_location(parser, declarator);
    else if (storage == STORAGE_PUSH_CONSTANT)
        check_only_push_constants(parser, block);
    check_binding(parser, declarator);
}

static void declare_instance(Parser *parser, const Declarator *declarator) {
    Variable *variable = new_global(parser, declarator);
    if (UNLIKELY(is_heap(variable->storage))) {
        Value start = constant_uint(parser->module, 0);
        variable->heap_offset = (Value)slot_or(declarator->specifiers, SLOT_HEAP_OFFSET, (int32_t)start);
        variable->qualifiers.flags |= QUALIFIER_DESCRIPTOR_HEAP;
    }
    if (declarator->name) {
        bind_variable(declare(parser, declarator->name, SYMBOL_VARIABLE, declarator->range.first), variable);
        return;
    }
    FOR_RANGE (i, declarator->type->length) {
        const Member *member = &declarator->type->members[i];
        Identifier *name = identifier_with_text(member->name);
        Symbol *symbol = name->symbol && name->symbol->kind == SYMBOL_MEMBER && name->symbol->variable == variable
                             ? name->symbol
                             : declare(parser, name, SYMBOL_MEMBER, member->position);
        bind_variable(symbol, variable);
        symbol->member = i;
    }
}

void declare_buffer_reference(Parser *parser, const Specifiers *specifiers, Identifier *name, Range range) {
    const Symbol *earlier = name->symbol;
    if (specifiers->storage != STORAGE_BUFFER)
        complain(parser, specifiers->range, "'buffer_reference' applies only to a buffer block");
    if (!earlier || earlier->kind != SYMBOL_TYPE || earlier->type->kind != TYPE_POINTER || earlier->type->element)
        declare(parser, name, SYMBOL_TYPE, range.first)->type = pointer_type(parser->module, name->text);
}

static const Type *parse_block_type(Parser *parser, Block *block, const char *name) {
    Members members = parse_members(parser, check_block_member, block);
    check_unsized_members(parser, block, &members);
    if (block->out_of_order)
        report_overlaps(parser->job, members.items, members.count, block->packing);
    const Type *type = block_type(parser->module, name, members.items, members.count, block->packing);
    check_type_size(parser, type, block->name_range);
    if (block->end == INT32_MAX)
        complain(parser, block->name_range, "the offsets in this block reach 2 GB");
    return type;
}

static void define_reference(Type *pointer, const Specifiers *specifiers, const Type *block) {
    pointer->element = block;
    pointer->length = (uint32_t)MAX(slot_or(specifiers, SLOT_REFERENCE_ALIGN, DEFAULT_REFERENCE_ALIGNMENT), 1);
}

void finish_buffer_references(Module *module) {
    FOR_RANGE (i, module->types.count) {
        Type *pointer = (Type *)module->types.items[i];
        if (pointer->kind == TYPE_POINTER && !pointer->element) {
            pointer->element = block_type(module, pointer->name, NULL, 0, PACKING_STD430);
            pointer->length = DEFAULT_REFERENCE_ALIGNMENT;
        }
    }
}

COLD NO_INLINE const Type *parse_unnamed_reference(Parser *parser, Specifiers *specifiers) {
    Range range = token_range(&parser->token);
    Block block = {{specifiers, NULL, range, FLOAT_TYPE, STORAGE_BUFFER, NO_QUALIFIERS}, .name_range = range};
    need_feature_for(parser, FEATURE_HEAP_BLOCKS, range, "buffer { ... }");
    bool has_offset = has_slot(specifiers, SLOT_OFFSET); /* the one qualifier that is the member's */
    specifiers->slots &= ~SLOT_BIT(OFFSET);
    read_block_qualifiers(parser, &block);
    /* Linking tells references apart by name. */
    Type *pointer =
        pointer_type(parser->module, arena_printf(parser->module->arena, "reference_%lu", (unsigned long)range.first));
    define_reference(pointer, specifiers, parse_block_type(parser, &block, pointer->name));
    specifiers->storage = STORAGE_PRIVATE;
    specifiers->flags = 0;
    specifiers->slots = has_offset ? SLOT_BIT(OFFSET) : 0;
    return pointer;
}

/* block: name members [ name array-sizes ] */
NO_INLINE void parse_block(Parser *parser, Specifiers *specifiers) {
    Block block = {.name = parser->token.identifier, .name_range = token_range(&parser->token)};
    Declarator *instance = &block.declarator;
    *instance =
        (Declarator){specifiers, NULL, block.name_range, FLOAT_TYPE, global_storage(parser, specifiers), NO_QUALIFIERS};
    block.is_builtin = has_builtin_prefix(block.name) && is_varying(instance->storage);
    advance(parser);
    check_block_storage(parser, &block);
    read_block_qualifiers(parser, &block);
    Type *pointer = NULL;
    if (has_slot(specifiers, SLOT_BUFFER_REFERENCE)) {
        declare_buffer_reference(parser, specifiers, block.name, block.name_range);
        pointer = (Type *)block.name->symbol->type;
    }
    const Type *type = instance->type = parse_block_type(parser, &block, block.name->text);
    if (next_is(parser, TOKEN_IDENTIFIER) && peek(parser)->kind != TOKEN_IDENTIFIER) {
        instance->range = token_range(&parser->token);
        instance->name = expect_identifier(parser, "a name");
        instance->type = parse_array_sizes(parser, type);
        if (!has_extension(&parser->language, ARB_shader_storage_buffer_object) && !is_vulkan(parser))
            need_feature(parser, FEATURE_BLOCK_INSTANCES, instance->range);
    }
    if (pointer) {
        define_reference(pointer, specifiers, type);
    } else if (has_slot(specifiers, SLOT_BUFFER_TYPE)) {
        declare_buffer_type(parser, block.name, block.name_range, instance);
        return;
    } else if (block.is_builtin) {
        redeclare_block(parser, instance);
        return;
    } else {
        declare_block_name(parser, &block);
    }
    if (pointer && !instance->name)
        return;
    if (instance->type != ERROR_TYPE)
        check_instance(parser, &block);
    if (instance->storage == STORAGE_UNIFORM || instance->storage == STORAGE_BUFFER)
        check_descriptor_heap(parser, instance);
    declare_instance(parser, instance);
}
