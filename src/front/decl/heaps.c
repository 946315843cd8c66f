/* The blocks of GL_EXT_structured_descriptor_heap: data and descriptors at some offset in one of two heaps. */
#include "front/decl/declaration.h"

static bool is_read_only(const Expr *expr) {
    Storage storage = storage_of(expr);
    return storage == STORAGE_INPUT || storage == STORAGE_UNIFORM || storage == STORAGE_PUSH_CONSTANT ||
           storage == STORAGE_SHADER_RECORD || is_heap(storage) || expr->qualifiers & QUALIFIER_READONLY;
}

/* The extension does not say when a variable is read, so that is done once, with the globals' initializers. */
COLD Value parse_heap_offset(Parser *parser) {
    Expr *offset = parse_conditional(parser);
    if (is_error(offset) || parser->depth != GLOBAL_DEPTH)
        return NO_VALUE;
    if (!is_integer_scalar(offset->type) ||
        !(is_constant_expression(offset) || (offset->flags & EXPR_IN_PLACE && is_read_only(offset)))) {
        complain(parser, offset->range, "a heap's offset must be an integer that is constant or read-only");
        return NO_VALUE;
    }
    if (is_known(offset) && constant_integer(parser->module, offset->value) < 0)
        complain(parser, offset->range, "a heap's offset cannot be negative");
    convert_to(parser, offset, UINT_TYPE);
    if (is_constant_expression(offset))
        return offset->value;
    Variable *copy = add_variable(parser->module, "heap_offset", UINT_TYPE, STORAGE_PRIVATE, offset->range.first);
    copy->file_local = true;
    copy->use.flags = USE_READ;
    initialize_variable(parser, copy, offset);
    return copy->value;
}

/* The first opaque type within this one that the heap cannot hold, or NULL. */
static const Type *misfit(const Type *type, Storage heap) {
    type = without_arrays(type);
    if (!(type->contents & HOLDS_OPAQUE))
        return NULL;
    if (type->kind == TYPE_STRUCT) {
        const Type *found = NULL;
        for (uint32_t i = 0; i < type->length && !found; i++)
            found = misfit(type->members[i].type, heap);
        return found;
    }
    bool is_resource = type->kind == TYPE_TEXTURE || type->kind == TYPE_IMAGE || type->kind == TYPE_BUFFER ||
                       type->kind == TYPE_ACCELERATION_STRUCTURE;
    return (heap == STORAGE_SAMPLER_HEAP ? type->kind == TYPE_SAMPLER_STATE : is_resource) ? NULL : type;
}

COLD void check_heap_member(Parser *parser, Declarator *member) {
    check_type_size(parser, member->type, member->range); /* which bounds the search */
    const Type *wrong = misfit(member->type, member->storage);
    int32_t size = member->qualifiers.descriptor_size = slot_or(member->specifiers, SLOT_DESCRIPTOR_SIZE, UNSET);
    if (wrong)
        complain(parser, member->range, "a %s block cannot hold '%s'", storage_keyword(member->storage),
                 spell(parser, wrong));
    else if (size != UNSET && (!size || !is_opaque(without_arrays(member->type))))
        complain(parser, slot_range(member->specifiers, SLOT_DESCRIPTOR_SIZE),
                 size ? "'descriptor_size' applies only to descriptors" : "a descriptor's size cannot be 0");
    else
        check_image_format(parser, member, true);
}

COLD void declare_buffer_type(Parser *parser, Identifier *name, Range range, const Declarator *instance) {
    const Specifiers *specifiers = instance->specifiers;
    if (instance->name)
        complain(parser, instance->range, "a buffer type has no instance name; use it in a resourceheap block");
    else if (specifiers->slots & (SLOT_BIT(SET) | SLOT_BIT(BINDING) | HEAP_SLOTS))
        complain(parser, specifiers->range, "a buffer type has no set, binding or stride");
    Type buffer = {.kind = TYPE_BUFFER, .name = name->text, .element = instance->type, .length = instance->storage};
    declare(parser, name, SYMBOL_TYPE, range.first)->type = intern_type(parser->module, &buffer);
}
