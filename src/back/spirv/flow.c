/* Markers into blocks, with as few blocks as SPIR-V's structure allows:
 *
 * - An empty arm, or an empty default, is an edge straight to the merge block.
 * - An if with an arm that is only a BREAK or a CONTINUE is a conditional branch, and no construct.
 * - A loop's header holds the code down to its first branch, which is mostly its test.
 *
 * A continue target always has a block of its own: Mesa computes wrong values where it holds a whole body. */
#include "back/spirv/writer.h"

/* Edges to one label are a list from the latest back. Index 0 ends it. */
typedef struct Edge {
    Id from;
    uint32_t previous;
} Edge;

typedef struct Target {
    Id label;
    uint32_t last_edge;
} Target;

typedef struct Construct {
    Value first;
    Id header;
    Target exit, continuing;
    Id second_arm; /* the label of an if's ELSE; or, where that arm only jumps, the block that is open meanwhile */
    bool is_branch, second_arm_jumps; /* of an if that is no construct */
    uint32_t breakable, loop;         /* the innermost of each: indices among the open constructs */
    uint32_t depth;                   /* how many of SPIR-V's constructs are open, with this one */
    uint32_t phis_at;                 /* in the code of a loop's header */
} Construct;

typedef enum BlockState {
    BLOCK_OPEN,
    BLOCK_LOOP_HEADER, /* it still lacks its OpLoopMerge */
    BLOCK_BRANCHED,    /* it has ended, but its edge to what comes next is not yet listed */
    BLOCK_UNREACHED
} BlockState;

struct Flow {
    Array(Construct) open;
    Array(Edge) edges;
    BlockState state;
    uint32_t arrivals; /* the last edge to the block that was last started */
};

static const Inst *insts_of(const Writer *writer) {
    return writer->function->body.insts;
}

static Value next_inst(const Writer *writer, Value value) {
    while (insts_of(writer)[++value].op == OP_NOP)
        continue;
    return value;
}

static Construct *innermost(const Writer *writer) {
    return array_last(&writer->flow->open);
}

static uint32_t hint(const Writer *writer, const Inst *inst, unsigned index) {
    return operand(inst, index) ? (uint32_t)constant_integer(writer->module, operand(inst, index)) : 0;
}

static void start_block(Writer *writer, Id label) {
    *spirv_begin(writer, SECTION_CODE, SpvOpLabel, 1) = label;
    writer->block = label;
    writer->line = 0;
    writer->flow->state = BLOCK_OPEN;
}

static void start_target(Writer *writer, Target target) {
    start_block(writer, target.label);
    writer->flow->arrivals = target.last_edge;
    if (!target.last_edge)
        writer->flow->state = BLOCK_UNREACHED;
}

static void resume_branched(Writer *writer, Id block) {
    writer->block = block;
    writer->flow->state = BLOCK_BRANCHED;
}

static void add_edge(Writer *writer, Target *target, Id from) {
    Flow *flow = writer->flow;
    array_push(writer->arena, &flow->edges, (Edge){from, target->last_edge});
    target->last_edge = flow->edges.count - 1;
}

/* Ends the open block, if there is one. */
static void go_to(Writer *writer, Target *target) {
    if (!writer->block)
        return;
    if (writer->flow->state == BLOCK_UNREACHED) {
        spirv_begin(writer, SECTION_CODE, SpvOpUnreachable, 0);
    } else {
        add_edge(writer, target, writer->block);
        if (writer->flow->state != BLOCK_BRANCHED)
            *spirv_begin(writer, SECTION_CODE, SpvOpBranch, 1) = target->label;
    }
    writer->block = 0;
}

/* Gives the depth that many levels inside the innermost construct, unless SPIR-V allows less. */
static uint32_t checked_depth(Writer *writer, uint32_t levels) {
    enum { MOST_DEPTH = 1023 }; /* SPIR-V 1.6, 2.17 */
    uint32_t depth = levels + (writer->flow->open.count ? innermost(writer)->depth : 0);
    if (UNLIKELY(depth > MOST_DEPTH))
        fail(writer->job, at(writer->position),
             "control flow nests past SPIR-V's limit ControlFlowDepth (%d), where each 'else if' is a level",
             MOST_DEPTH);
    return depth;
}

static Construct *push_construct(Writer *writer, Value first, bool is_branch) {
    Flow *flow = writer->flow;
    Construct construct = {
        .first = first, .header = writer->block, .is_branch = is_branch, .depth = checked_depth(writer, !is_branch)};
    Op op = insts_of(writer)[first].op;
    construct.breakable = op != OP_IF || !flow->open.count ? flow->open.count : innermost(writer)->breakable;
    construct.loop = op == OP_LOOP || !flow->open.count ? flow->open.count : innermost(writer)->loop;
    array_push(writer->arena, &flow->open, construct);
    return innermost(writer);
}

static Construct *open_construct(Writer *writer, Value first) {
    Construct *construct = push_construct(writer, first, false);
    construct->exit.label = spirv_new_id(writer);
    return construct;
}

static void close_construct(Writer *writer) {
    go_to(writer, &innermost(writer)->exit);
    start_target(writer, array_pop(&writer->flow->open).exit);
}

static Target *jump_target(const Writer *writer, Op op) {
    Construct *open = writer->flow->open.items;
    return op == OP_CONTINUE ? &open[innermost(writer)->loop].continuing : &open[innermost(writer)->breakable].exit;
}

/* ---- Loops ---- */

static void open_loop(Writer *writer, Value value) {
    Target header = {spirv_new_id(writer)};
    go_to(writer, &header);
    start_target(writer, header);
    Construct *loop = open_construct(writer, value);
    loop->continuing.label = spirv_new_id(writer);
    loop->phis_at = writer->sections[SECTION_CODE].count;
    writer->flow->state = BLOCK_LOOP_HEADER;
}

/* Must come directly before the header's branch. Hints that the target's version lacks are left out. */
static void merge_loop(Writer *writer) {
    if (writer->flow->state != BLOCK_LOOP_HEADER)
        return;
    const Construct *loop = &writer->flow->open.items[innermost(writer)->loop];
    const Inst *inst = &insts_of(writer)[loop->first];
    uint32_t mask = hint(writer, inst, 0);
    uint32_t parameters = inst->count ? inst->count - 1u : 0;
    if (writer->version < 140) {
        mask &= writer->version < 110 ? SpvLoopControlDependencyInfiniteMask - 1 : SpvLoopControlMinIterationsMask - 1;
        parameters = mask & SpvLoopControlDependencyLengthMask ? 1 : 0;
    }
    uint32_t *out = spirv_begin(writer, SECTION_CODE, SpvOpLoopMerge, 3 + parameters);
    out[0] = loop->exit.label;
    out[1] = loop->continuing.label;
    out[2] = mask;
    FOR_RANGE (i, parameters)
        out[3 + i] = hint(writer, inst, i + 1);
    writer->flow->state = BLOCK_OPEN;
}

static void leave_loop_header(Writer *writer) {
    if (writer->flow->state != BLOCK_LOOP_HEADER)
        return;
    merge_loop(writer);
    Id body = spirv_new_id(writer);
    SPIRV_STATEMENT(writer, SpvOpBranch, body);
    start_block(writer, body);
}

static void write_while(Writer *writer, const Inst *inst) {
    Id condition = spirv_value(writer, inst->few[0]), body = spirv_new_id(writer);
    Target *exit = jump_target(writer, OP_BREAK);
    merge_loop(writer);
    SPIRV_STATEMENT(writer, SpvOpBranchConditional, condition, body, exit->label);
    add_edge(writer, exit, writer->block);
    start_block(writer, body);
}

static void start_continuing(Writer *writer) {
    Construct *loop = innermost(writer);
    go_to(writer, &loop->continuing);
    start_target(writer, loop->continuing);
}

static void complete_loop_phis(Writer *writer, const Construct *loop) {
    enum { PHI_WORDS = 7 };
    uint32_t at = loop->phis_at;
    for (Value phi = next_inst(writer, loop->first); insts_of(writer)[phi].op == OP_PHI; phi = next_inst(writer, phi)) {
        const Inst *inst = &insts_of(writer)[phi];
        if (inst->count == 1)
            continue;
        Id value = spirv_value(writer, inst->few[1]);
        at += PHI_WORDS;
        writer->sections[SECTION_CODE].items[at - 2] = value;
        writer->sections[SECTION_CODE].items[at - 1] = writer->block;
    }
}

/* The way back is there even if nothing reaches it. */
static void close_loop(Writer *writer, const Inst *inst) {
    Construct *loop = innermost(writer);
    complete_loop_phis(writer, loop);
    if (operand(inst, 0) && writer->flow->state != BLOCK_UNREACHED) {
        SPIRV_STATEMENT(writer, SpvOpBranchConditional, spirv_value(writer, inst->few[0]), loop->header,
                        loop->exit.label);
        add_edge(writer, &loop->exit, writer->block);
    } else {
        SPIRV_STATEMENT(writer, SpvOpBranch, loop->header);
    }
    writer->block = 0;
    close_construct(writer);
}

/* ---- Selections ---- */

static bool is_loop_jump(Op op) {
    return op == OP_BREAK || op == OP_CONTINUE;
}

static void open_branch(Writer *writer, Value value, Id condition, Op jump, bool second_arm_jumps) {
    Id target = jump_target(writer, jump)->label, rest = spirv_new_id(writer);
    merge_loop(writer);
    SPIRV_STATEMENT(writer, SpvOpBranchConditional, condition, second_arm_jumps ? rest : target,
                    second_arm_jumps ? target : rest);
    Construct *construct = push_construct(writer, value, true);
    construct->second_arm_jumps = second_arm_jumps;
    construct->second_arm = rest;
    if (second_arm_jumps)
        start_block(writer, rest);
    else
        writer->flow->state = BLOCK_BRANCHED;
}

static void start_arm(Writer *writer, const Construct *construct, Id label) {
    if (label == construct->exit.label)
        resume_branched(writer, construct->header);
    else
        start_block(writer, label);
}

static void open_if(Writer *writer, Value value) {
    const Inst *insts = insts_of(writer), *inst = &insts[value];
    Op first = insts[next_inst(writer, value)].op, second = insts[next_inst(writer, inst->immediate)].op;
    Id condition = spirv_value(writer, inst->few[0]);
    uint32_t control = hint(writer, inst, 1);
    if (!control && (is_loop_jump(first) || is_loop_jump(second))) {
        open_branch(writer, value, condition, is_loop_jump(first) ? first : second, !is_loop_jump(first));
        return;
    }
    leave_loop_header(writer);
    Construct *construct = open_construct(writer, value);
    Id merge = construct->exit.label;
    Id first_arm = first == OP_ELSE && second != OP_END_IF ? merge : spirv_new_id(writer);
    construct->second_arm = second == OP_END_IF ? merge : spirv_new_id(writer);
    SPIRV_STATEMENT(writer, SpvOpSelectionMerge, merge, control);
    SPIRV_STATEMENT(writer, SpvOpBranchConditional, condition, first_arm, construct->second_arm);
    start_arm(writer, construct, first_arm);
}

/* Only a marker follows an unreached block, and that marker would end it. */
static void end_unreached_block(Writer *writer) {
    if (writer->block && writer->flow->state == BLOCK_UNREACHED)
        go_to(writer, NULL);
}

static void start_else(Writer *writer) {
    Construct *construct = innermost(writer);
    if (!construct->is_branch) {
        go_to(writer, &construct->exit);
        start_arm(writer, construct, construct->second_arm);
    } else if (construct->second_arm_jumps) {
        end_unreached_block(writer);
        construct->second_arm = writer->block;
        resume_branched(writer, construct->header);
    } else {
        start_block(writer, construct->second_arm);
    }
}

static void close_if(Writer *writer) {
    const Construct *construct = innermost(writer);
    if (!construct->is_branch) {
        close_construct(writer);
        return;
    }
    if (construct->second_arm_jumps) {
        writer->block = construct->second_arm;
        writer->flow->state = BLOCK_OPEN;
    }
    writer->flow->open.count--;
}

/* Each case's label waits in the slot of its marker. */
static void open_switch(Writer *writer, Value value) {
    const Inst *insts = insts_of(writer), *inst = &insts[value];
    Scalar scalar = spirv_inst(writer, inst->few[0])->type->scalar;
    Construct *construct = open_construct(writer, value);
    Id merge = construct->exit.label;
    WordArray words = {0};
    array_reserve(writer->arena, &words, 16);
    words.items[0] = spirv_value(writer, inst->few[0]);
    words.count = 2;
    for (Value marker = inst->immediate; insts[marker].op != OP_END_SWITCH; marker = insts[marker].immediate) {
        const Inst *choice = &insts[marker];
        Op next = insts[next_inst(writer, marker)].op;
        bool does_nothing =
            choice->op == OP_DEFAULT && !(choice->flags & INST_FALLS_IN) && (next == OP_BREAK || next == OP_END_SWITCH);
        Id label = writer->slots[marker].id = does_nothing ? merge : spirv_new_id(writer);
        if (choice->op == OP_DEFAULT)
            words.items[1] = label;
        FOR_RANGE (i, choice->count) {
            array_reserve(writer->arena, &words, 3);
            words.count +=
                spirv_literal(scalar, spirv_inst(writer, operands(choice)[i])->bits, words.items + words.count);
            words.items[words.count++] = label;
        }
    }
    SPIRV_STATEMENT(writer, SpvOpSelectionMerge, merge, hint(writer, inst, 1));
    spirv_emit(writer, SECTION_CODE, SpvOpSwitch, words.items, words.count);
    writer->block = 0;
}

static void start_case(Writer *writer, Value value) {
    const Construct *construct = innermost(writer);
    Target target = {writer->slots[value].id};
    add_edge(writer, &target, construct->header);
    go_to(writer, &target);
    if (target.label == construct->exit.label)
        resume_branched(writer, construct->header);
    else
        start_target(writer, target);
}

/* A switch with only a default is the one construct that runs once and can be left. */
static void open_region(Writer *writer, Value value) {
    Id merge = open_construct(writer, value)->exit.label;
    Id selector = spirv_index(writer, 0), body = spirv_new_id(writer);
    SPIRV_STATEMENT(writer, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    SPIRV_STATEMENT(writer, SpvOpSwitch, selector, body);
    start_block(writer, body);
}

/* ---- Jumps ---- */

static const Variable *task_payload(const Module *module) {
    FOR_EACH_VARIABLE (variable, module)
        if (variable->storage == STORAGE_TASK_PAYLOAD)
            return variable;
    return NULL;
}

static void terminate(Writer *writer, SpvOp op, const Inst *inst) {
    uint32_t words[INLINE_OPERANDS + 1], count = 0;
    for (; inst && operand(inst, count); count++)
        words[count] = spirv_value(writer, inst->few[count]);
    const Variable *payload = op == SpvOpEmitMeshTasksEXT ? task_payload(writer->module) : NULL;
    if (payload)
        words[count++] = spirv_value(writer, payload->value);
    if (op == SpvOpTerminateInvocation && writer->version < 160)
        spirv_extension(writer, "SPV_KHR_terminate_invocation");
    spirv_emit(writer, SECTION_CODE, op, words, count);
    writer->block = 0;
}

/* SPIR-V 1.6 deprecates OpKill. */
static void discard(Writer *writer) {
    terminate(writer, writer->version >= 160 ? SpvOpTerminateInvocation : SpvOpKill, NULL);
}

static void discard_if(Writer *writer, const Inst *inst) {
    Id condition = spirv_value(writer, inst->few[0]);
    checked_depth(writer, 1);
    Id arm = spirv_new_id(writer), merge = spirv_new_id(writer);
    SPIRV_STATEMENT(writer, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    SPIRV_STATEMENT(writer, SpvOpBranchConditional, condition, arm, merge);
    start_block(writer, arm);
    discard(writer);
    start_block(writer, merge);
}

void spirv_control(Writer *writer, Value value) {
    const Inst *inst = &insts_of(writer)[value];
    if (UNLIKELY(writer->debug_info) && writer->block && writer->flow->state <= BLOCK_LOOP_HEADER &&
        (inst->count || op_traits[inst->op] & TRAIT_JUMP))
        spirv_line(writer);
    if (inst->op != OP_IF && inst->op != OP_WHILE)
        leave_loop_header(writer);
    switch (inst->op) {
    case OP_IF: open_if(writer, value); break;
    case OP_ELSE: start_else(writer); break;
    case OP_END_IF: close_if(writer); break;
    case OP_LOOP: open_loop(writer, value); break;
    case OP_WHILE: write_while(writer, inst); break;
    case OP_CONTINUING: start_continuing(writer); break;
    case OP_END_LOOP: close_loop(writer, inst); break;
    case OP_SWITCH: open_switch(writer, value); break;
    case OP_CASE:
    case OP_DEFAULT: start_case(writer, value); break;
    case OP_REGION: open_region(writer, value); break;
    case OP_END_SWITCH:
    case OP_END_REGION: close_construct(writer); break;
    case OP_BREAK:
    case OP_CONTINUE: go_to(writer, jump_target(writer, inst->op)); break;
    case OP_RETURN: terminate(writer, operand(inst, 0) ? SpvOpReturnValue : SpvOpReturn, inst); break;
    case OP_DISCARD: discard(writer); break;
    case OP_DISCARD_IF: discard_if(writer, inst); break;
    case OP_TERMINATE: terminate(writer, SpvOpTerminateInvocation, inst); break;
    case OP_IGNORE_INTERSECTION: terminate(writer, SpvOpIgnoreIntersectionKHR, inst); break;
    case OP_ABORT: spirv_abort(writer, inst); break;
    case OP_TERMINATE_RAY: terminate(writer, SpvOpTerminateRayKHR, inst); break;
    default: terminate(writer, SpvOpEmitMeshTasksEXT, inst);
    }
}

/* A loop's phi gets its second value and block from complete_loop_phis(). */
Id spirv_phi(Writer *writer, const Inst *inst) {
    if (inst->count == 1)
        return spirv_value(writer, inst->few[0]);
    const Flow *flow = writer->flow;
    uint32_t *words = spirv_words(writer, 1 + 2u * inst->count);
    words[0] = spirv_type(writer, inst->type);
    uint32_t known = inst->count;
    if (flow->state == BLOCK_LOOP_HEADER) {
        known = 1;
        words[3] = words[4] = 0;
    }
    for (uint32_t edge = flow->arrivals; known--; edge = flow->edges.items[edge].previous) {
        assert(edge);
        words[1 + 2 * known] = spirv_value(writer, operands(inst)[known]);
        words[2 + 2 * known] = flow->edges.items[edge].from;
    }
    return spirv_result(writer, SpvOpPhi, words, 1 + 2u * inst->count);
}

void spirv_start_flow(Writer *writer) {
    if (!writer->flow) {
        writer->flow = NEW(writer->arena, Flow);
        array_push(writer->arena, &writer->flow->edges, (Edge){0});
    }
    writer->flow->edges.count = 1;
    start_block(writer, spirv_new_id(writer));
}

void spirv_finish_flow(Writer *writer) {
    end_unreached_block(writer);
    assert(!writer->block);
}
