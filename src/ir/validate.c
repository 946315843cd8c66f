/* Holds a module to the rules of ir.h and ops.def. */
#include "ir/cfg.h"
#include "ir/constant.h"

typedef struct Frame {
    Value first, latest;
    uint32_t defined_outside;     /* values that were visible when it opened */
    uint32_t defined_by_continue; /* at a loop's first CONTINUE, outside its other constructs */
    uint32_t exit_edges, continue_edges;
    uint32_t breakable, loop; /* frames, plus one */
    bool continuing;
} Frame;

typedef struct Validator {
    const Function *function;
    const char *step;
    Arena *scratch;
    Value value;
    bool *visible;
    WordArray defined;
    Array(Frame) frames;
    bool reachable, phi_allowed;
    uint32_t incoming_edges;
} Validator;

static void require(const Validator *validator, bool condition, const char *rule) {
    if (condition)
        return;
    const Function *function = validator->function;
    fail(function->module->job, at(function->body.origins[validator->value].position),
         "internal error after %s: %%%lu (%s) in '%s' breaks the rule that %s", validator->step,
         (unsigned long)validator->value, op_name(function->body.insts[validator->value].op), function->name, rule);
}

static const Type *operand_type(const Validator *validator, const Inst *inst, unsigned index) {
    return type_of(validator->function, operand(inst, index));
}

/* ---- Operands and types ---- */

static bool takes_place(const Inst *inst, unsigned index) {
    switch (inst->op) {
    case OP_DEREFERENCE: return false;
    case OP_COMBINE: return true;
    case OP_LOAD:
    case OP_STORE:
    case OP_ARRAY_LENGTH:
    case OP_ATOMIC:
    case OP_INTERPOLATE_AT_CENTROID:
    case OP_INTERPOLATE_AT_SAMPLE:
    case OP_INTERPOLATE_AT_OFFSET: return index == 0;
    default: return index == 0 && op_traits[inst->op] & (TRAIT_PLACE | TRAIT_TEXTURE);
    }
}

static void check_operands(const Validator *validator, const Inst *inst) {
    const Function *function = validator->function;
    const Module *module = function->module;
    int wanted = op_operand_counts[inst->op];
    require(validator, wanted == ANY_OPERAND_COUNT || wanted == inst->count, "operands are as many as the table says");
    bool free_form = inst->op >= OP_CALL && inst->op <= OP_SPIRV;
    FOR_RANGE (i, inst->count) {
        Value value = operands(inst)[i];
        const Stream *stream = is_global(value) ? &module->globals : &function->body;
        require(validator, (value & ~GLOBAL_VALUE) < stream->count, "operands exist");
        if (!value) {
            require(validator,
                    free_form || op_traits[inst->op] & TRAIT_TEXTURE || inst->op == OP_ATOMIC || inst->op == OP_TEXEL ||
                        inst->op == OP_EMIT_VERTEX || inst->op == OP_END_PRIMITIVE,
                    "operands are present");
            continue;
        }
        const Inst *source = inst_of(function, value);
        require(validator, source->type != VOID_TYPE, "operands have values");
        require(validator, is_global(value) || inst->op == OP_PHI || validator->visible[value],
                "operands are in scope");
        require(validator, free_form || is_place(function, value) == takes_place(inst, i),
                "places and values do not mix");
        require(validator, source->op != OP_VARIABLE || !module->variables.items[source->immediate]->removed,
                "a removed variable is not named");
    }
}

static bool by_component_types_fit(const Validator *validator, const Inst *inst) {
    const Type *result = inst->type;
    unsigned traits = op_traits[inst->op];
    Scalar scalar = traits & TRAIT_GIVES_BOOL ? operand_type(validator, inst, 0)->scalar : result->scalar;
    bool has_shape = false;
    FOR_RANGE (i, inst->count) {
        const Type *type = operand_type(validator, inst, i);
        bool same_shape = type->kind == result->kind && type->rows == result->rows && type->columns == result->columns;
        if ((!same_shape && type->kind != TYPE_SCALAR) || (traits & TRAIT_SAME_SCALAR && type->scalar != scalar))
            return false;
        has_shape |= same_shape;
    }
    return has_shape && (!(traits & TRAIT_GIVES_BOOL) || result->scalar == SCALAR_BOOL);
}

static bool construct_types_fit(const Validator *validator, const Inst *inst) {
    const Type *result = inst->type;
    uint32_t filled = 0;
    FOR_RANGE (i, inst->count) {
        const Type *type = operand_type(validator, inst, i);
        bool in_vector = result->kind == TYPE_VECTOR;
        if (in_vector ? !is_scalar_or_vector(type) || type->scalar != result->scalar
                      : i < part_count(result) && type != part_type(result, i))
            return false;
        filled += in_vector ? type->rows : 1;
    }
    return filled == MAX(part_count(result), 1);
}

static bool lanes_fit(const Inst *inst, const Type *first, unsigned components) {
    FOR_RANGE (i, inst->type->rows)
        if (swizzle_lane(inst->immediate, i) >= components)
            return false;
    return inst->type->kind == TYPE_VECTOR && is_scalar_or_vector(first) && first->scalar == inst->type->scalar;
}

static bool call_types_fit(const Validator *validator, const Inst *inst) {
    const Module *module = validator->function->module;
    if (inst->immediate >= module->functions.count)
        return false;
    const Function *callee = module->functions.items[inst->immediate];
    FOR_RANGE (i, MIN(inst->count, callee->parameter_count))
        if (operand_type(validator, inst, i) != callee->parameters[i].type ||
            is_place(validator->function, operands(inst)[i]) != passed_as_place(&callee->parameters[i]))
            return false;
    return inst->count == callee->parameter_count && inst->type == callee->return_type;
}

static bool all_of_type(const Validator *validator, const Inst *inst, unsigned first, const Type *type) {
    for (unsigned i = first; i < inst->count; i++)
        if (operand_type(validator, inst, i) != type)
            return false;
    return true;
}

static bool has_part(const Type *whole, uint32_t index, const Type *part) {
    return (index < part_count(whole) || whole->kind == TYPE_COOPERATIVE_MATRIX) && part_type(whole, index) == part;
}

static bool types_fit(const Validator *validator, const Inst *inst) {
    const Type *result = inst->type, *a = operand_type(validator, inst, 0), *b = operand_type(validator, inst, 1);
    switch (inst->op) {
    case OP_MEMBER: return is_record(a) && has_part(a, inst->immediate, result);
    case OP_INDEX: return !is_record(a) && part_type(a, 0) == result && is_integer_scalar(b);
    case OP_DEREFERENCE:
        return is_heap(inst->immediate) ? a == UINT_TYPE
                                        : (a->kind == TYPE_POINTER || a->kind == TYPE_BUFFER) && a->element == result;
    case OP_LOAD: return a == result;
    case OP_STORE: return a == b && (!inst->immediate || (a->kind == TYPE_VECTOR && inst->immediate >> a->rows == 0));
    case OP_CONSTRUCT: return construct_types_fit(validator, inst);
    case OP_EXTRACT: return has_part(a, inst->immediate, result);
    case OP_INSERT: return a == result && has_part(a, inst->immediate, b);
    case OP_SWIZZLE: return lanes_fit(inst, a, a->rows);
    case OP_SHUFFLE: return lanes_fit(inst, a, a->rows + b->rows) && a->scalar == b->scalar;
    case OP_SELECT:
        return a->scalar == SCALAR_BOOL && (a->rows == 1 || a->rows == result->rows) &&
               all_of_type(validator, inst, 1, result);
    case OP_CONVERT: return a->rows == result->rows && a->columns == result->columns;
    case OP_DOT: return a == b && result == scalar_type(a->scalar);
    case OP_CALL: return call_types_fit(validator, inst);
    case OP_PHI: return all_of_type(validator, inst, 0, result);
    case OP_IF:
    case OP_WHILE:
    case OP_DISCARD_IF: return a == BOOL_TYPE;
    case OP_END_LOOP: return all_of_type(validator, inst, 0, BOOL_TYPE);
    case OP_SWITCH: return is_integer_scalar(a);
    case OP_RETURN: return a == validator->function->return_type;
    default: return !(op_traits[inst->op] & TRAIT_BY_COMPONENT) || by_component_types_fit(validator, inst);
    }
}

/* ---- Control flow ---- */

static void hide_values(Validator *validator, uint32_t kept, bool keep_locals) {
    WordArray *defined = &validator->defined;
    uint32_t count = defined->count;
    defined->count = kept;
    for (uint32_t i = kept; i < count; i++) {
        Value value = defined->items[i];
        if (keep_locals && validator->function->body.insts[value].op == OP_LOCAL)
            defined->items[defined->count++] = value;
        else
            validator->visible[value] = false;
    }
}

static void open_frame(Validator *validator, const Inst *marker) {
    Frame frame = {validator->value, validator->value, validator->defined.count};
    const Frame *outer = validator->frames.count ? array_last(&validator->frames) : &(Frame){0};
    frame.breakable = marker->op == OP_IF ? outer->breakable : validator->frames.count + 1;
    frame.loop = marker->op == OP_LOOP ? validator->frames.count + 1 : marker->op == OP_REGION ? 0 : outer->loop;
    array_push(validator->scratch, &validator->frames, frame);
    const Inst *insts = validator->function->body.insts;
    require(validator, validator->reachable, "no code is unreachable");
    require(validator, marker->immediate < validator->function->body.count, "markers are linked");
    bool loops_back = marker->op == OP_LOOP && insts[insts[marker->immediate].immediate].flags & INST_FALLS_IN;
    validator->incoming_edges = marker->op == OP_SWITCH ? 0 : 1 + loops_back;
}

static void advance_frame(Validator *validator, const Inst *marker) {
    const Inst *insts = validator->function->body.insts;
    require(validator, validator->frames.count, "markers nest");
    Frame *frame = array_last(&validator->frames);
    require(validator, insts[frame->latest].immediate == validator->value, "markers are linked");
    require(validator, marker->op > insts[frame->first].op && marker->op - insts[frame->first].op <= 3, "markers nest");
    frame->latest = validator->value;
    uint32_t falls = validator->reachable;
    if (marker->op == OP_CONTINUING) {
        frame->continuing = true;
        validator->incoming_edges = frame->continue_edges + falls;
        if (frame->continue_edges)
            hide_values(validator, frame->defined_by_continue, true);
        return;
    }
    bool is_label = marker->op == OP_CASE || marker->op == OP_DEFAULT;
    hide_values(validator, frame->defined_outside, is_label);
    frame->exit_edges += falls && !is_label && (marker->op != OP_END_LOOP || marker->count);
    validator->incoming_edges = is_label ? 1 + falls : marker->op == OP_ELSE ? 1 : frame->exit_edges;
    if (!is_label && marker->op != OP_ELSE) {
        require(validator, marker->immediate == frame->first, "markers are linked");
        validator->frames.count--;
    }
}

static void check_marker(Validator *validator, const Inst *marker) {
    require(validator, !(marker->flags & INST_FALLS_IN) == !validator->reachable, "INST_FALLS_IN is true");
    if (opens_construct(marker->op))
        open_frame(validator, marker);
    else
        advance_frame(validator, marker);
    validator->reachable = validator->incoming_edges > 0;
    require(validator, !(marker->flags & INST_REACHED) == !validator->reachable, "INST_REACHED is true");
}

static void check_jump(Validator *validator, const Inst *jump) {
    validator->reachable = jump->op == OP_WHILE;
    if (jump->op > OP_CONTINUE)
        return;
    require(validator, validator->frames.count, "a jump has a target");
    const Frame *inner = array_last(&validator->frames);
    uint32_t index = jump->op == OP_CONTINUE ? inner->loop : inner->breakable;
    require(validator, index, "a jump has a target");
    Frame *target = &validator->frames.items[index - 1];
    require(validator, !target->continuing, "nothing jumps out of CONTINUING");
    require(validator, jump->op != OP_WHILE || inner->loop == validator->frames.count, "WHILE is directly in a loop");
    if (jump->op != OP_CONTINUE)
        target->exit_edges++;
    else if (!target->continue_edges++)
        target->defined_by_continue = target == inner ? validator->defined.count : target[1].defined_outside;
}

static void check_inst(Validator *validator, const Inst *inst) {
    require(validator, inst->op > OP_VARIABLE && inst->op < OP_COUNT, "globals stay out of functions");
    check_operands(validator, inst);
    require(validator, types_fit(validator, inst), "types fit the operation");
    if (op_traits[inst->op] & TRAIT_MARKER) {
        check_marker(validator, inst);
        validator->phi_allowed = true;
        return;
    }
    require(validator, validator->reachable, "no code is unreachable");
    validator->phi_allowed &= inst->op == OP_PHI;
    if (inst->op == OP_PHI)
        require(validator, validator->phi_allowed && inst->count == validator->incoming_edges,
                "a phi follows a marker, with an operand for each edge");
    if (inst->op >= OP_WHILE)
        check_jump(validator, inst);
    validator->visible[validator->value] = true;
    array_push(validator->scratch, &validator->defined, validator->value);
}

void validate_module(const Module *module, const char *after_step) {
    Arena *scratch = module->job->scratch, mark = *scratch;
    FOR_EACH_FUNCTION (function, module) {
        Validator validator = {function, after_step, scratch, .reachable = function->body.count > 0};
        validator.visible = NEW_ARRAY(scratch, bool, function->body.count);
        FOR_EACH_INST (value, function) {
            validator.value = value;
            if (function->body.insts[value].op != OP_NOP)
                check_inst(&validator, &function->body.insts[value]);
        }
        require(&validator, !validator.reachable && !validator.frames.count, "every path ends in a jump");
    }
    arena_rewind(scratch, mark);
}
