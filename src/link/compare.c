#include "link/compare.h"

typedef struct Comparison {
    Job *job;
    MatchRules rules;
    Position here, there;
    const char *member;     /* the path to where they differ, or NULL */
    const char *difference; /* "is 'vec2' here, but 'vec3' there" */
    uint32_t setting;       /* see Agreement */
    Agreements own_agreements;
} Comparison;

typedef struct Number {
    char name[12];
    uint8_t offset;
} Number;

static const Number numbers[] = {{"location", offsetof(Qualifiers, location)},
                                 {"component", offsetof(Qualifiers, component)},
                                 {"index", offsetof(Qualifiers, index)},
                                 {"binding", offsetof(Qualifiers, binding)},
                                 {"set", offsetof(Qualifiers, set)},
                                 {"offset", offsetof(Qualifiers, offset)},
                                 {"xfb_buffer", offsetof(Qualifiers, xfb_buffer)},
                                 {"xfb_offset", offsetof(Qualifiers, xfb_offset)},
                                 {"stream", offsetof(Qualifiers, stream)}};

static int32_t *number_in(const Qualifiers *qualifiers, const Number *number) {
    return (int32_t *)((char *)qualifiers + number->offset);
}

void adopt_stated_numbers(Qualifiers *into, const Qualifiers *from) {
    FOR_RANGE (i, COUNT_OF(numbers))
        *number_in(into, &numbers[i]) = stated_or(*number_in(into, &numbers[i]), *number_in(from, &numbers[i]));
}

const char *describe_variable(Job *job, const Variable *variable) {
    const char *kind = variable->storage == STORAGE_PRIVATE  ? "global"
                       : variable->storage == STORAGE_INPUT  ? "input"
                       : variable->storage == STORAGE_OUTPUT ? "output"
                                                             : storage_keyword(variable->storage);
    return arena_printf(job->arena, "the %s%s '%s'", kind, is_block(variable) ? " block" : "",
                        interface_name(variable));
}

/* Each of these records a difference, and gives false. */
COLD static bool differ(Comparison *comparison, const char *verb, const char *here, const char *there) {
    comparison->difference = arena_printf(comparison->job->arena, "%s %s here, but %s there", verb, here, there);
    return false;
}

static const char *quoted(const Comparison *comparison, const char *word) {
    return word && *word ? arena_printf(comparison->job->arena, "'%s'", word) : "none";
}

COLD static bool differ_in_word(Comparison *comparison, const char *verb, const char *here, const char *there) {
    return differ(comparison, verb, quoted(comparison, here), quoted(comparison, there));
}

COLD static bool differ_in_number(Comparison *comparison, const char *what, int64_t here, int64_t there) {
    Arena *arena = comparison->job->arena;
    return differ(comparison, arena_printf(arena, "has the %s", what),
                  here == UNSET ? "unstated" : arena_printf(arena, "%ld", (long)here),
                  there == UNSET ? "unstated" : arena_printf(arena, "%ld", (long)there));
}

static bool same_flags(Comparison *comparison, uint32_t here, uint32_t there, uint32_t mask) {
    uint32_t different = (here ^ there) & mask, flag = different & (0u - different);
    if (!flag)
        return true;
    const char *word = quoted(comparison, qualifier_keyword(flag));
    return here & flag ? differ(comparison, "is", word, "not")
                       : differ(comparison, "is not", word, arena_printf(comparison->job->arena, "is %s", word));
}

static bool same_precision(Comparison *comparison, const Qualifiers *here, const Qualifiers *there) {
    return !comparison->rules.precision || here->precision == there->precision || !here->precision ||
           !there->precision ||
           differ_in_word(comparison, "is", precision_keyword(here->precision), precision_keyword(there->precision));
}

static bool same_format(Comparison *comparison, const Qualifiers *here, const Qualifiers *there) {
    return here->format == there->format ||
           differ_in_word(comparison, "has the format", here->format ? format_keyword(here->format) : NULL,
                          there->format ? format_keyword(there->format) : NULL);
}

static bool same_type(Comparison *comparison, const Type *here, const Type *there);

static bool same_member(Comparison *comparison, const Member *here, const Member *there) {
    const Qualifiers *ours = &here->qualifiers, *theirs = &there->qualifiers;
    if (!same_type(comparison, here->type, there->type))
        return false;
    return comparison->rules.shape_only ||
           (same_flags(comparison, ours->flags, theirs->flags, comparison->rules.member_flags) &&
            same_precision(comparison, ours, theirs) && same_format(comparison, ours, theirs) &&
            (ours->location == theirs->location ||
             differ_in_number(comparison, "location", ours->location, theirs->location)) &&
            (stated_or(ours->component, 0) == stated_or(theirs->component, 0) ||
             differ_in_number(comparison, "component", ours->component, theirs->component)));
}

static bool same_members(Comparison *comparison, const Type *here, const Type *there) {
    static const char packings[][8] = {"std140", "std430", "scalar", "shared", "packed"};
    Arena *arena = comparison->job->arena;
    bool laid_out = here->kind == TYPE_BLOCK && comparison->rules.numbers;
    if (laid_out && here->packing != there->packing)
        return differ_in_word(comparison, "is", packings[here->packing], packings[there->packing]);

    Position whole_here = comparison->here, whole_there = comparison->there;
    uint32_t our_end = 0, their_end = 0;
    FOR_RANGE (i, MIN(here->length, there->length)) {
        const Member *ours = &here->members[i], *theirs = &there->members[i];
        comparison->here = ours->position ? ours->position : whole_here;
        comparison->there = theirs->position ? theirs->position : whole_there;
        if (!comparison->rules.shape_only && !same_string(ours->name, theirs->name))
            return differ_in_word(comparison, arena_printf(arena, "has as member %lu", (unsigned long)i + 1),
                                  ours->name, theirs->name);
        uint32_t our_offset = laid_out ? place_member(ours, here->packing, false, &our_end) : 0;
        uint32_t their_offset = laid_out ? place_member(theirs, there->packing, false, &their_end) : 0;
        if (same_member(comparison, ours, theirs) &&
            (our_offset == their_offset || differ_in_number(comparison, "offset", our_offset, their_offset)))
            continue;
        comparison->member =
            comparison->member ? arena_printf(arena, "%s.%s", ours->name, comparison->member) : ours->name;
        return false;
    }
    comparison->here = whole_here;
    comparison->there = whole_there;
    return here->length == there->length || (here->kind == TYPE_BLOCK && comparison->rules.prefix_fits) ||
           differ_in_number(comparison, "member count", here->length, there->length);
}

static bool has_agreed(const Comparison *comparison, uint32_t here, uint32_t there) {
    const Agreements *agreements = comparison->rules.agreements;
    Agreement pair = {here, there, comparison->rules.member_flags, comparison->setting};
    HashProbe probe = hash_probe(&agreements->index, hash_mix(here, there));
    for (uint32_t entry; (entry = hash_next(&probe));)
        if (!memcmp(&agreements->pairs.items[entry - 1], &pair, sizeof pair))
            return true;
    return false;
}

static void note_agreement(const Comparison *comparison, uint32_t here, uint32_t there) {
    Agreements *agreements = comparison->rules.agreements;
    Arena *arena = comparison->job->arena;
    array_push(arena, &agreements->pairs,
               (Agreement){here, there, comparison->rules.member_flags, comparison->setting});
    hash_insert(arena, &agreements->index, hash_mix(here, there), agreements->pairs.count);
}

static bool same_records(Comparison *comparison, const Type *here, const Type *there) {
    if (has_agreed(comparison, here->id, there->id))
        return true;
    if (!same_members(comparison, here, there))
        return false;
    if (here->kind == TYPE_STRUCT)
        note_agreement(comparison, here->id, there->id);
    return true;
}

static bool same_kind(const Comparison *comparison, const Type *here, const Type *there) {
    if (here->kind != there->kind || is_numeric(here))
        return here == there;
    if (here->kind == TYPE_BLOCK || here->kind == TYPE_STRUCT)
        return here->kind == TYPE_BLOCK || !comparison->rules.struct_names ||
               same_string(here->name ? here->name : "", there->name ? there->name : "");
    if (here->kind == TYPE_POINTER || here->kind == TYPE_SUBROUTINE)
        return same_string(here->name, there->name);
    return here->scalar == there->scalar && !memcmp(&here->image, &there->image, sizeof here->image);
}

static bool same_type(Comparison *comparison, const Type *here, const Type *there) {
    if (here == there)
        return true;
    const Type *ours = here, *theirs = there;
    while (ours->kind == TYPE_ARRAY && theirs->kind == TYPE_ARRAY &&
           (ours->length == theirs->length || (comparison->rules.unsized_fits && !(ours->length && theirs->length))))
        ours = ours->element, theirs = theirs->element;
    if (ours->kind == TYPE_ARRAY || !same_kind(comparison, ours, theirs))
        return differ_in_word(comparison, "is", type_name(comparison->job->arena, here),
                              type_name(comparison->job->arena, there));
    return !is_record(ours) || same_records(comparison, ours, theirs);
}

static bool same_constant(Comparison *comparison, Module *our_module, Value ours, Module *their_module, Value theirs) {
    const Inst *our_inst = global_inst(our_module, ours), *their_inst = global_inst(their_module, theirs);
    if (!is_constant(our_module, ours) || !is_constant(their_module, theirs))
        return our_inst->op == their_inst->op && our_inst->immediate == their_inst->immediate;
    if (our_inst->op == OP_ZERO && their_inst->op == OP_ZERO)
        return true;
    if (our_inst->op == OP_CONSTANT)
        return our_inst->bits == their_inst->bits;
    if (has_agreed(comparison, ours, theirs))
        return true;
    uint32_t count = part_count(our_inst->type);
    FOR_RANGE (i, count)
        if (!same_constant(comparison, our_module, constant_part(our_module, ours, i), their_module,
                           constant_part(their_module, theirs, i)))
            return false;
    note_agreement(comparison, ours, theirs);
    return true;
}

/* GLSL 4.60, 4.3: initializers must be equal constants, or there must be only one. */
static bool same_initializer(Comparison *comparison, Declaration here, Declaration there) {
    const Variable *ours = here.variable, *theirs = there.variable;
    if (!(ours->initializer || ours->has_dynamic_initializer) ||
        !(theirs->initializer || theirs->has_dynamic_initializer))
        return true;
    if (ours->has_dynamic_initializer || theirs->has_dynamic_initializer)
        comparison->difference = "has two initializers, which are not both constant";
    else if (!same_constant(comparison, here.module, ours->initializer, there.module, theirs->initializer))
        comparison->difference = "has one initial value here, and another there";
    return !comparison->difference;
}

static bool same_numbers(Comparison *comparison, const Qualifiers *here, const Qualifiers *there) {
    FOR_RANGE (i, COUNT_OF(numbers)) {
        int32_t ours = *number_in(here, &numbers[i]), theirs = *number_in(there, &numbers[i]);
        if (ours != theirs && ours != UNSET && theirs != UNSET)
            return differ_in_number(comparison, numbers[i].name, ours, theirs);
    }
    if (here->location != UNSET && there->location != UNSET &&
        stated_or(here->component, 0) != stated_or(there->component, 0))
        return differ_in_number(comparison, "component", here->component, there->component);
    return same_format(comparison, here, there);
}

static bool compare(Comparison *comparison, Declaration here, Declaration there, MatchRules rules) {
    const Variable *ours = here.variable, *theirs = there.variable;
    *comparison = (Comparison){here.module->job, rules, ours->position, theirs->position};
    comparison->setting = here.module->stage << 16 | there.module->stage << 8 | rules.precision << 2 |
                          rules.struct_names << 1 | rules.shape_only;
    if (!rules.agreements)
        comparison->rules.agreements = &comparison->own_agreements;
    if (!same_flags(comparison, ours->qualifiers.flags, theirs->qualifiers.flags, rules.flags) ||
        !same_type(comparison, rules.one_vertex ? interface_type(ours) : ours->type,
                   rules.one_vertex ? interface_type(theirs) : theirs->type))
        return false;
    if (rules.instance_name && !*ours->name != !*theirs->name)
        return differ_in_word(comparison, "has the instance name", ours->name, theirs->name);
    return same_precision(comparison, &ours->qualifiers, &theirs->qualifiers) &&
           (!rules.numbers || (same_numbers(comparison, &ours->qualifiers, &theirs->qualifiers) &&
                               same_initializer(comparison, here, there)));
}

bool declarations_agree(Declaration here, Declaration there, MatchRules rules) {
    Comparison comparison;
    return compare(&comparison, here, there, rules);
}

bool check_declarations_agree(Declaration here, Declaration there, MatchRules rules) {
    Comparison comparison;
    if (compare(&comparison, here, there, rules))
        return true;
    Job *job = comparison.job;
    const char *ours = stage_description(here.module->stage), *theirs = stage_description(there.module->stage);
    report_error(job, at(comparison.here), "%s differs between %s: %s %s", describe_variable(job, here.variable),
                 here.module->stage == there.module->stage
                     ? arena_printf(job->arena, "two %s shaders", ours)
                     : arena_printf(job->arena, "the %s and %s shaders", ours, theirs),
                 comparison.member ? arena_printf(job->arena, "its member '%s'", comparison.member) : "it",
                 comparison.difference);
    report_note(job, at(comparison.there), "the other declaration, of '%s', is here", interface_name(there.variable));
    return false;
}

void check_per_vertex_blocks_agree(Module *our_module, const Type *ours, Module *their_module, const Type *theirs) {
    Variable here = {"", ours, .position = ours->members->position, .storage = STORAGE_OUTPUT};
    Variable there = {"", theirs, .position = theirs->members->position, .storage = STORAGE_OUTPUT};
    check_declarations_agree((Declaration){our_module, &here}, (Declaration){their_module, &there},
                             (MatchRules){.unsized_fits = true});
}

bool in_per_vertex_block(const Module *module, const Variable *variable) {
    Builtin builtin = variable->qualifiers.builtin;
    return module->stage <= SWZ_STAGE_GEOMETRY && ((builtin >= BUILTIN_POSITION && builtin <= BUILTIN_CULL_DISTANCE) ||
                                                   builtin == BUILTIN_BLOCK || is_compatibility_varying(builtin));
}
