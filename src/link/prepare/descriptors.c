/* Moves uniforms to where Vulkan can have them: numbers into the default block, each opaque leaf of a struct or of an
 * array of arrays into a variable of its own, and atomic counters into storage buffers. An array of arrays of blocks
 * becomes one array. No function may have an opaque parameter. */
#include "link/prepare/prepare.h"

typedef enum MoveKind { STAYS, TO_LEAVES, TO_FLAT_ARRAY, TO_COUNTERS } MoveKind;

/* What becomes of one variable. */
typedef struct Move {
    uint8_t kind;
    Variable *target; /* the default block, the flat array or the counters' buffer */
    uint32_t first;   /* its member of the default block, or its first counter */
    Array(Variable *) leaves;
} Move;

/* How far a place has come into a variable that moves. */
typedef struct Path {
    const Move *move;
    Value data;    /* the new place of its numbers, if it has any */
    Value leaf;    /* the number of its first opaque leaf */
    Value element; /* within a leaf, or a flat array */
    Value texel;   /* the old OP_TEXEL, if it is one */
} Path;

/* Where a member of a struct that holds something opaque has gone. */
typedef struct MemberPlace {
    uint32_t member;     /* its index among those that hold numbers */
    uint32_t first_leaf; /* the opaque leaves before it */
} MemberPlace;

typedef struct Mover {
    Module *module;
    Move *moves; /* by variable */
    uint32_t move_count;
    MemberPlace **member_places; /* by the struct's id, once needed */
    Rewriter rewriter;
    Path *paths; /* by old Value */
} Mover;

/* ---- The new variables ---- */

typedef struct LeafMaker {
    Module *module;
    const Resource *resource;
    Move *move;
} LeafMaker;

static void add_leaf(void *user, const Leaf *leaf) {
    LeafMaker *maker = user;
    Module *module = maker->module;
    if (!is_opaque(leaf->element))
        return;
    const Variable *whole = maker->resource->variables[module->stage];
    Variable *variable = add_beside(module, whole, arena_string(module->arena, leaf->name, strlen(leaf->name)),
                                    leaf->type, STORAGE_UNIFORM);
    variable->qualifiers = leaf_qualifiers(whole, leaf);
    variable->qualifiers.location = UNSET;
    variable->qualifiers.binding = maker->resource->bindings[maker->move->leaves.count];
    array_push(module->arena, &maker->move->leaves, variable);
}

COLD static Variable *add_counter_buffer(Linker *linker, Module *module, const AtomicBuffer *buffer) {
    Member *member = NEW_UNINITIALIZED(module->arena, Member, 1);
    *member = (Member){"counters", array_type(module, UINT_TYPE, buffer->words.count), 0, NO_QUALIFIERS};
    const char *name = arena_printf(module->arena, COUNTER_BLOCK_NAME, (long)buffer->opengl_binding);
    Variable *variable =
        add_beside(module, NULL, "", block_type(module, name, member, 1, PACKING_STD430), STORAGE_BUFFER);
    variable->qualifiers.binding = buffer->binding;
    variable->use.flags |= USE_WRITTEN;
    if (module->stage <= SWZ_STAGE_FRAGMENT)
        linker->features |= module->stage == SWZ_STAGE_FRAGMENT ? FEATURE_FRAGMENT_ATOMICS : FEATURE_VERTEX_ATOMICS;
    return variable;
}

static bool plan_moves(Program *program, Mover *mover) {
    Linker *linker = program->linker;
    Module *module = mover->module;
    uint32_t *members = NEW_ARRAY(module->arena, uint32_t, mover->move_count);
    Variable *block = add_default_block(program, module, members);
    Variable **buffers = NEW_ARRAY(module->arena, Variable *, linker->atomic_buffers.count);
    bool any_moves = false;
    FOR_EACH_RESOURCE (resource, linker) {
        Variable *variable = resource->variables[module->stage];
        if (!variable || variable->removed)
            continue;
        const Type *type = variable->type;
        Move *move = &mover->moves[variable_index(module, variable)];
        variable->qualifiers.location = UNSET;
        if (is_atomic_counter(resource)) {
            const AtomicBuffer *buffer = atomic_buffer_of(linker, resource);
            Variable **target = &buffers[buffer - linker->atomic_buffers.items];
            *target = *target ? *target : add_counter_buffer(linker, module, buffer);
            *move = (Move){TO_COUNTERS, *target, (uint32_t)stated_or(resource->declared.qualifiers.offset, 0) / 4};
        } else if (is_loose(resource) && is_leaf(type) && !holds_numbers(type)) {
            variable->qualifiers.binding = resource->bindings[0];
        } else if (is_loose(resource)) {
            *move = (Move){TO_LEAVES, block, members[variable_index(module, variable)]};
            if (type->contents & HOLDS_OPAQUE)
                walk_leaves(&(LeafWalk){module->job, add_leaf, &(LeafMaker){module, resource, move}}, variable->name,
                            type);
        } else if (type->kind == TYPE_ARRAY && type->element->kind == TYPE_ARRAY) {
            *move = (Move){TO_FLAT_ARRAY, add_beside(module, variable, variable->name,
                                                     array_type(module, without_arrays(type), element_count(type)),
                                                     variable->storage)};
            move->target->qualifiers = variable->qualifiers;
        }
        variable->removed = move->kind != STAYS;
        any_moves |= variable->removed;
    }
    return any_moves;
}

/* ---- The new places ---- */

static const Move *move_of(const Mover *mover, Value old) {
    if (!is_global(old))
        return mover->paths[old].move;
    const Inst *inst = global_inst(mover->module, old);
    bool moves =
        inst->op == OP_VARIABLE && inst->immediate < mover->move_count && mover->moves[inst->immediate].kind != STAYS;
    return moves ? &mover->moves[inst->immediate] : NULL;
}

static Path path_of(Mover *mover, Value old) {
    if (!is_global(old))
        return mover->paths[old];
    const Move *move = move_of(mover, old);
    bool has_data = move->kind == TO_LEAVES && holds_numbers(global_inst(mover->module, old)->type);
    return (Path){move, has_data ? build_member(&mover->rewriter.builder, move->target->value, move->first) : NO_VALUE,
                  constant_int(mover->module, 0),
                  constant_int(mover->module, move->kind == TO_COUNTERS ? (int32_t)move->first : 0)};
}

static Value advance(Builder *builder, Value base, Value index, uint32_t step) {
    index = build_convert(builder, index, SCALAR_INT);
    if (step != 1)
        index = build_binary(builder, OP_MULTIPLY, index, constant_int(builder->module, (int32_t)step));
    return base == constant_int(builder->module, 0) ? index : build_binary(builder, OP_ADD, base, index);
}

static MemberPlace member_place(Mover *mover, const Type *record, uint32_t member) {
    if (!(record->contents & HOLDS_OPAQUE))
        return (MemberPlace){member};
    MemberPlace **places = &mover->member_places[record->id];
    if (!*places) {
        *places = NEW_UNINITIALIZED(mover->module->arena, MemberPlace, record->length);
        MemberPlace next = {0};
        FOR_RANGE (i, record->length) {
            (*places)[i] = next;
            next.member += holds_numbers(record->members[i].type);
            next.first_leaf += tally(record->members[i].type, TALLY_OPAQUE_LEAVES);
        }
    }
    return (*places)[member];
}

static Path follow(Mover *mover, const Inst *inst) {
    Builder *builder = &mover->rewriter.builder;
    Path path = path_of(mover, inst->few[0]);
    if (inst->op == OP_INDEX) {
        Value index = remapped(&mover->rewriter, inst->few[1]);
        path.data = path.data ? build_index(builder, path.data, index) : NO_VALUE;
        if (path.move->kind != TO_LEAVES || is_opaque(inst->type))
            path.element = advance(builder, path.element, index, element_count(inst->type));
        else if (inst->type->contents & HOLDS_OPAQUE)
            path.leaf = advance(builder, path.leaf, index, tally(inst->type, TALLY_OPAQUE_LEAVES));
        return path;
    }
    MemberPlace place = member_place(mover, type_of(&mover->rewriter.old, inst->few[0]), inst->immediate);
    path.data = holds_numbers(inst->type) ? build_member(builder, path.data, place.member) : NO_VALUE;
    if (place.first_leaf && inst->type->contents & HOLDS_OPAQUE)
        path.leaf = advance(builder, path.leaf, constant_int(mover->module, (int32_t)place.first_leaf), 1);
    return path;
}

/* Copies the instruction, with another place as its first operand. */
static Value copy_with_place(Mover *mover, const Inst *inst, Value place) {
    Value *values = rewrite_operands(&mover->rewriter, inst);
    values[0] = place;
    return build_unfolded(&mover->rewriter.builder, inst->op, inst->type, inst->immediate, values, inst->count);
}

static Value use_leaf(Mover *mover, const Inst *inst, const Path *path, const Variable *leaf) {
    Value place = leaf->type->kind == TYPE_ARRAY ? build_index(&mover->rewriter.builder, leaf->value, path->element)
                                                 : leaf->value;
    if (path->texel)
        place = copy_with_place(mover, inst_of(&mover->rewriter.old, path->texel), place);
    return copy_with_place(mover, inst, place);
}

/* Each leaf has a binding of its own, so an index that is not constant chooses among them by a switch. GLSL makes such
 * an index uniform, so derivatives stay defined. */
COLD static Value use_any_leaf(Mover *mover, const Inst *inst, const Path *path, const Type *wanted) {
    Dispatch dispatch = dispatch_start(&mover->rewriter.builder, path->leaf, inst->type);
    FOR_RANGE (i, path->move->leaves.count) {
        const Variable *leaf = path->move->leaves.items[i];
        if (without_arrays(leaf->type) == wanted) {
            dispatch_begin_case(&dispatch, i);
            dispatch_end_case(&dispatch, use_leaf(mover, inst, path, leaf));
        }
    }
    return dispatch_finish(&dispatch);
}

static Value use_place(Mover *mover, const Inst *inst) {
    Builder *builder = &mover->rewriter.builder;
    const Function *old = &mover->rewriter.old;
    Path path = path_of(mover, operand(inst, 0));
    if (path.move->kind == TO_COUNTERS)
        return copy_with_place(mover, inst,
                               build_index(builder, build_member(builder, path.move->target->value, 0), path.element));
    if (path.data)
        return copy_with_place(mover, inst, path.data);
    const Type *wanted = type_of(old, path.texel ? inst_of(old, path.texel)->few[0] : operand(inst, 0));
    uint64_t leaf =
        is_constant(mover->module, path.leaf) ? (uint64_t)constant_integer(mover->module, path.leaf) : UINT64_MAX;
    bool is_known = leaf < path.move->leaves.count && without_arrays(path.move->leaves.items[leaf]->type) == wanted;
    return is_known ? use_leaf(mover, inst, &path, path.move->leaves.items[leaf])
                    : use_any_leaf(mover, inst, &path, wanted);
}

static Value move_instruction(Mover *mover, Value value) {
    Rewriter *rewriter = &mover->rewriter;
    const Inst *inst = rewrite_visit(rewriter, value);
    if (inst->op == OP_INTRINSIC && inst->immediate == INTRINSIC_MEMORY_BARRIER_ATOMIC_COUNTER)
        return build_unfolded(&rewriter->builder, OP_INTRINSIC, VOID_TYPE, INTRINSIC_MEMORY_BARRIER_BUFFER, NULL, 0);
    if (!inst->count || inst->op == OP_PHI || !move_of(mover, operand(inst, 0)))
        return rewrite_copy(rewriter, value);
    if (inst->op == OP_TEXEL) {
        mover->paths[value] = path_of(mover, inst->few[0]);
        mover->paths[value].texel = value;
        return NO_VALUE;
    }
    if (inst->op != OP_MEMBER && inst->op != OP_INDEX)
        return use_place(mover, inst);
    Path path = follow(mover, inst);
    if (path.move->kind == TO_FLAT_ARRAY && inst->type->kind == TYPE_BLOCK)
        return build_index(&rewriter->builder, path.move->target->value, path.element);
    if (path.move->kind == TO_LEAVES && !(inst->type->contents & HOLDS_OPAQUE))
        return path.data;
    mover->paths[value] = path;
    return NO_VALUE;
}

static bool has_counter_barrier(const Function *function) {
    FOR_EACH_INST (value, function)
        if (function->body.insts[value].op == OP_INTRINSIC &&
            function->body.insts[value].immediate == INTRINSIC_MEMORY_BARRIER_ATOMIC_COUNTER)
            return true;
    return false;
}

void move_uniforms(Program *program, Module *module) {
    Mover mover = {module, NEW_ARRAY(module->arena, Move, module->variables.count), module->variables.count,
                   NEW_ARRAY(module->arena, MemberPlace *, type_count(module))};
    bool any_moves = plan_moves(program, &mover);
    FOR_EACH_FUNCTION (function, module) {
        if (!any_moves && !has_counter_barrier(function))
            continue;
        rewrite_start(&mover.rewriter, function);
        mover.paths = NEW_ARRAY(module->job->scratch, Path, mover.rewriter.old.body.count);
        FOR_EACH_INST (value, &mover.rewriter.old)
            mover.rewriter.remap[value] = move_instruction(&mover, value);
        rewrite_finish(&mover.rewriter);
    }
}
