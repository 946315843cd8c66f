/* Joins the units of one stage: shared globals, prototypes and stage layouts (GLSL 4.60, 4.2 to 4.4 and 6.1). */
#include "link/compare.h"
#include "link/import.h"

typedef struct Definition {
    Importer *importer;
    const Function *function; /* the unit's */
} Definition;

typedef struct Merger {
    Module *module;
    NamedTypes named_types;
    StringMap globals, constants; /* of Variables */
    Agreements agreements;
    StringMap signatures;
    Array(Definition) definitions; /* by the function's index before ordering */
} Merger;

/* ---- Stage layouts ---- */

static void merge_modes(Module *module, const Importer *importer) {
    const Modes *from = &importer->from->modes;
    Modes *into = &module->modes;
    FOR_RANGE (mode, MODE_COUNT) {
        if (!has_mode(from, mode))
            continue;
        Position position = import_position(importer, from->positions[mode]);
        if (mode == MODE_BLEND_SUPPORT || !has_mode(into, mode)) {
            set_mode(into, mode, mode_or(into, mode, 0) | from->values[mode], position);
        } else if (into->values[mode] != from->values[mode]) {
            report_error(module->job, at(position), "two %s shaders disagree about the %s",
                         stage_description(module->stage), mode_description(mode));
            report_note(module->job, at(into->positions[mode]), "the other declaration is here");
            job_stop(module->job);
        }
    }
}

/* Where one unit declares a built-in again, every unit that uses it must. */
static void check_redeclarations(const Module *module, const Importer *importer) {
    static const struct {
        uint8_t mode, builtin, use;
    } rules[] = {{MODE_ORIGIN_UPPER_LEFT, BUILTIN_FRAG_COORD, USE_READ},
                 {MODE_DEPTH_LAYOUT, BUILTIN_FRAG_DEPTH, USE_WRITTEN},
                 {MODE_VIEWPORT_RELATIVE, BUILTIN_LAYER, USE_WRITTEN}};
    const Module *unit = importer->from;
    FOR_EACH_VARIABLE (variable, unit) {
        Builtin builtin = variable->qualifiers.builtin;
        bool is_output = variable->storage == STORAGE_OUTPUT;
        Position position = import_position(importer, variable->use.position);
        if (is_used(variable) && in_per_vertex_block(unit, variable) && module->per_vertex_blocks[is_output] &&
            !unit->per_vertex_blocks[is_output]) {
            report_error(module->job, at(position), "this shader uses '%s' without declaring gl_PerVertex again",
                         variable->name);
            report_note(module->job, at(module->per_vertex_blocks[is_output]->members->position),
                        "another %s shader does, here", stage_description(module->stage));
        }
        FOR_RANGE (i, COUNT_OF(rules))
            if (builtin == rules[i].builtin && variable->use.flags & rules[i].use &&
                has_mode(&module->modes, rules[i].mode) && !has_mode(&unit->modes, rules[i].mode)) {
                report_error(module->job, at(position), "this shader uses '%s' without declaring its layout",
                             variable->name);
                report_note(module->job, at(module->modes.positions[rules[i].mode]), "another %s shader does, here",
                            stage_description(module->stage));
            }
    }
}

static void merge_stage_declarations(Module *module, Importer *importer) {
    const Module *unit = importer->from;
    module->dialect.version = MAX(module->dialect.version, unit->dialect.version);
    module->dialect.compatibility |= unit->dialect.compatibility;
    module->annotations = import_annotations(importer, unit->annotations, module->annotations);
    FOR_RANGE (i, unit->extensions.count)
        if (!module_has_extension(module, unit->extensions.items[i]))
            array_push(module->arena, &module->extensions, unit->extensions.items[i]);
    merge_modes(module, importer);
    FOR_RANGE (i, COUNT_OF(module->local_size))
        if (unit->local_size[i])
            module->local_size[i] = import_value(importer, unit->local_size[i]);
    FOR_RANGE (is_output, 2) {
        const Type *block = import_type(importer, unit->per_vertex_blocks[is_output]);
        if (block && module->per_vertex_blocks[is_output])
            check_per_vertex_blocks_agree(module, block, module, module->per_vertex_blocks[is_output]);
        else if (block)
            module->per_vertex_blocks[is_output] = block;
    }
}

/* ---- Variables ---- */

static Use import_use(const Importer *importer, Use use) {
    use.position = import_position(importer, use.position);
    return use;
}

static void merge_use(Use *into, Use from) {
    into->flags |= from.flags;
    into->least_length = MAX(into->least_length, from.least_length);
    into->position = into->position ? into->position : from.position;
}

static Variable import_variable(Importer *importer, const Variable *variable) {
    Variable copy = *variable;
    copy.type = import_type(importer, variable->type);
    copy.initializer = import_value(importer, variable->initializer);
    copy.position = import_position(importer, variable->position);
    copy.qualifiers = import_qualifiers(importer, variable->qualifiers);
    copy.use = import_use(importer, variable->use);
    if (variable->member_uses) {
        uint32_t count = without_arrays(variable->type)->length;
        copy.member_uses = NEW_UNINITIALIZED(importer->into->arena, Use, count);
        FOR_RANGE (i, count)
            copy.member_uses[i] = import_use(importer, variable->member_uses[i]);
    }
    return copy;
}

static void check_index_fits(Module *module, const char *name, const Type *type, Use use, Position declared_at) {
    if (type->kind != TYPE_ARRAY || !type->length || use.least_length <= type->length)
        return;
    report_error(module->job, at(use.position),
                 "'%s' is indexed up to %lu, but another %s shader gives it %lu elements", name,
                 (unsigned long)use.least_length - 1, stage_description(module->stage), (unsigned long)type->length);
    report_note(module->job, at(declared_at), "that declaration is here");
}

/* Of two types that agree, the one with every size that either states. */
static const Type *with_both_sizes(Module *module, const Type *ours, const Type *theirs) {
    if (ours == theirs || !(ours->contents & HOLDS_UNSIZED_ARRAY))
        return ours;
    if (ours->kind == TYPE_ARRAY)
        return array_type(module, with_both_sizes(module, ours->element, theirs->element),
                          MAX(ours->length, theirs->length));
    if (ours->kind != TYPE_BLOCK)
        return ours;
    Member *members = arena_copy(module->arena, ours->members, ours->length * sizeof *members);
    FOR_RANGE (i, ours->length)
        members[i].type = with_both_sizes(module, members[i].type, theirs->members[i].type);
    return block_type(module, ours->name, members, ours->length, ours->packing);
}

static void merge_into(Merger *merger, Variable *known, const Variable *variable) {
    Module *module = merger->module;
    if (known->storage != variable->storage) {
        report_error(module->job, at(variable->position), "%s has the name of %s in another %s shader",
                     describe_variable(module->job, variable), describe_variable(module->job, known),
                     stage_description(module->stage));
        report_note(module->job, at(known->position), "the other declaration is here");
        return;
    }
    bool both_declared = !known->qualifiers.builtin || (known->redeclared && variable->redeclared);
    uint32_t flags = both_declared ? ~(uint32_t)(QUALIFIER_PRECISE | QUALIFIER_SMOOTH) : 0;
    if (has_mode(&module->modes, MODE_INVARIANT_ALL) || known->qualifiers.builtin)
        flags &= ~(uint32_t)QUALIFIER_INVARIANT;
    MatchRules rules = {.flags = flags,
                        .member_flags = flags,
                        .struct_names = true,
                        .instance_name = true,
                        .numbers = true,
                        .unsized_fits = true,
                        .agreements = &merger->agreements};
    if (known->qualifiers.builtin == BUILTIN_BLOCK && !is_used(known) != !is_used(variable) && !both_declared)
        return;
    if (!check_declarations_agree((Declaration){module, variable}, (Declaration){module, known}, rules))
        return;
    if (is_block(known) && known->storage != STORAGE_UNIFORM && known->storage != STORAGE_BUFFER &&
        !same_string(known->name, variable->name)) {
        report_error(
            module->job, at(variable->position), "%s has the instance name '%s' here, but '%s' in another %s shader",
            describe_variable(module->job, known), variable->name, known->name, stage_description(module->stage));
        report_note(module->job, at(known->position), "the other declaration is here");
    }

    check_index_fits(module, known->name, known->type, variable->use, known->position);
    check_index_fits(module, known->name, variable->type, known->use, variable->position);
    merge_use(&known->use, variable->use);
    const Type *ours = without_arrays(known->type), *theirs = without_arrays(variable->type);
    FOR_RANGE (i, is_block(known) ? ours->length : 0) {
        check_index_fits(module, ours->members[i].name, ours->members[i].type, variable->member_uses[i],
                         ours->members[i].position);
        check_index_fits(module, ours->members[i].name, theirs->members[i].type, known->member_uses[i],
                         theirs->members[i].position);
        merge_use(&known->member_uses[i], variable->member_uses[i]);
    }
    set_variable_type(module, known, with_both_sizes(module, known->type, variable->type));
    adopt_stated_numbers(&known->qualifiers, &variable->qualifiers);
    known->qualifiers.flags |= variable->qualifiers.flags;
    known->redeclared |= variable->redeclared;
    known->removed &= variable->removed;
    known->starts_at_zero |= variable->starts_at_zero;
    known->has_dynamic_initializer |= variable->has_dynamic_initializer;
    if (!known->initializer)
        known->initializer = variable->initializer;
}

/* Each kind of block has a name space of its own, and a built-in may be both an input and an output. */
static const char *global_key(Arena *arena, const Variable *variable) {
    return is_block(variable) || variable->qualifiers.builtin
               ? arena_printf(arena, "%u %s", variable->storage, interface_name(variable))
               : variable->name;
}

static void merge_variable(Merger *merger, Importer *importer, const Variable *original) {
    if (same_string(original->name, "main") && !original->file_local && !importer->from->main)
        report_error(merger->module->job, at(import_position(importer, original->position)),
                     "'main' is the stage's entry point, so it cannot name a variable");
    Module *module = merger->module;
    Variable variable = import_variable(importer, original);

    void *none = NULL;
    void **known = variable.file_local
                       ? &none
                       : string_map_slot(module->arena, &merger->globals, global_key(module->arena, &variable));
    if (*known) {
        merge_into(merger, *known, &variable);
    } else {
        Variable *added = *known =
            add_variable(module, variable.name, variable.type, variable.storage, variable.position);
        variable.value = added->value;
        *added = variable;
    }
    importer->globals[original->value & ~GLOBAL_VALUE] = ((Variable *)*known)->value;
}

/* GLSL 4.60, 4.3: a global constant is shared too. It is compared as if it were a variable with that initializer. */
COLD static void compare_constant(Merger *merger, const Importer *importer, const NamedConstant *constant) {
    Module *module = merger->module;
    Value value = import_value(importer, constant->value);
    Variable variable = {constant->name, global_inst(module, value)->type, .initializer = value,
                         .position = import_position(importer, constant->position), .qualifiers = NO_QUALIFIERS};
    void **known = string_map_slot(module->arena, &merger->constants, constant->name);
    if (*known)
        check_declarations_agree(
            (Declaration){module, &variable}, (Declaration){module, *known},
            (MatchRules){.struct_names = true, .numbers = true, .agreements = &merger->agreements});
    else
        *known = arena_copy(module->arena, &variable, sizeof variable);
}

/* ---- Functions ---- */

static const char *signature_of(Importer *importer, const Function *function) {
    Text key = {.arena = importer->into->arena};
    text_string(&key, function->name);
    FOR_RANGE (i, function->parameter_count) {
        text_char(&key, ' ');
        text_unsigned(&key, import_type(importer, function->parameters[i].type)->id);
    }
    return text_finish(&key);
}

static void import_header(Importer *importer, Function *into, const Function *from) {
    Arena *arena = importer->into->arena;
    into->position = import_position(importer, from->position);
    into->return_precision = from->return_precision;
    into->parameter_count = from->parameter_count;
    into->parameters = arena_copy(arena, from->parameters, from->parameter_count * sizeof(Parameter));
    FOR_RANGE (i, into->parameter_count) {
        into->parameters[i].type = import_type(importer, from->parameters[i].type);
        into->parameters[i].position = import_position(importer, from->parameters[i].position);
    }
    into->subroutine_index = from->subroutine_index;
    into->subroutine_types.count = 0;
    FOR_RANGE (i, from->subroutine_types.count) {
        const Type *type = import_type(importer, from->subroutine_types.items[i]);
        array_push(arena, &into->subroutine_types, type);
    }
}

static const char *header_conflict(Importer *importer, const Function *known, const Function *function) {
    if (known->body.count && function->body.count)
        return "is defined twice";
    if (known->return_type != import_type(importer, function->return_type))
        return "is declared with two return types";
    FOR_RANGE (i, known->parameter_count)
        if (known->parameters[i].direction != function->parameters[i].direction)
            return "is declared with different parameter qualifiers";
    return NULL;
}

/* Until the call graph shows that main reaches it, a function borrows its body and module from the unit. */
static uint32_t merge_function(Merger *merger, Importer *importer, const Function *function) {
    Module *module = merger->module;
    void **slot = string_map_slot(module->arena, &merger->signatures, signature_of(importer, function));
    Function *known = *slot;
    const char *conflict = known ? header_conflict(importer, known, function) : NULL;
    if (conflict) {
        report_error(module->job, at(import_position(importer, function->position)), "the function '%s' %s",
                     known->name, conflict);
        report_note(module->job, at(known->position), "the other declaration is here");
        return known->index;
    }
    if (known && !function->body.count)
        return known->index;
    if (!known) {
        *slot = known = add_function(module, function->name, import_type(importer, function->return_type), 0);
        array_push(module->arena, &merger->definitions, (Definition){0});
    }
    import_header(importer, known, function);
    known->module = function->module;
    known->body = function->body;
    merger->definitions.items[known->index] = (Definition){importer, function};
    if (function == importer->from->main)
        module->main = known;
    return known->index;
}

static void import_callees(const Importer *importer, Function *into, const Function *from) {
    FOR_EACH (uint32_t, callee, &from->callees)
        array_push(importer->into->arena, &into->callees, importer->functions[*callee]);
}

static void copy_reached_functions(Merger *merger, Importer *importers, uint32_t count) {
    Module *module = merger->module;
    uint32_t function_count = module->functions.count;
    Function **unordered = arena_copy(module->arena, module->functions.items, function_count * sizeof *unordered);
    FOR_RANGE (i, function_count)
        import_callees(merger->definitions.items[i].importer, unordered[i], merger->definitions.items[i].function);
    FOR_RANGE (i, count)
        if (importers[i].from->initializer && module->main)
            import_callees(&importers[i], module->main, importers[i].from->initializer);

    const uint32_t *new_indices = order_functions(module);
    FOR_RANGE (i, function_count) {
        Function *function = unordered[i];
        if (function->index >= module->functions.count || module->functions.items[function->index] != function)
            continue;
        function->module = module;
        function->body = import_body(merger->definitions.items[i].importer, &function->body);
        retype_places(function);
        fold_known_lengths(function);
    }
    Stream *initializers = NEW_UNINITIALIZED(module->arena, Stream, count);
    uint32_t initializer_count = 0;
    FOR_RANGE (i, count)
        if (importers[i].from->initializer)
            initializers[initializer_count++] = import_body(&importers[i], &importers[i].from->initializer->body);
    prepend_to_main(module, initializers, initializer_count);
    renumber_calls(module, new_indices);
}

Module *merge_units(Job *job, swz_stage stage, const Unit *units, uint32_t count) {
    Merger merger = {module_new(job, stage)};
    Module *module = merger.module;
    module->dialect = units[0].module->dialect;
    Importer *importers = NEW_UNINITIALIZED(job->arena, Importer, count);
    FOR_RANGE (i, count) {
        import_start(&importers[i], module, &merger.named_types, units[i]);
        merge_stage_declarations(module, &importers[i]);
    }
    FOR_RANGE (i, count)
        check_redeclarations(module, &importers[i]);
    stop_if_errors(job);
    FOR_RANGE (i, count) {
        const Module *unit = units[i].module;
        FOR_RANGE (index, unit->variables.count)
            merge_variable(&merger, &importers[i], unit->variables.items[index]);
        FOR_RANGE (index, count > 1 ? unit->constants.count : 0)
            compare_constant(&merger, &importers[i], &unit->constants.items[index]);
        FOR_EACH_FUNCTION (function, unit)
            if (function != unit->initializer)
                importers[i].functions[function->index] = merge_function(&merger, &importers[i], function);
    }
    stop_if_errors(job);
    copy_reached_functions(&merger, importers, count);
    FOR_RANGE (i, count)
        import_finish(&importers[i]);
    return module;
}
