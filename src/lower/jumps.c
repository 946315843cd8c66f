/* Removes jumps. A construct that the target lacks is dissolved: its markers go, and it gets a flag that says that
 * control has left it. A jump sets the flag of every dissolved construct that it leaves, and the code that it would
 * skip is guarded by the innermost one. On the way it breaks out of real loops and switches, one at a time.
 *
 * `if (c) return; rest` needs no flag: the rest becomes the else arm, and the optimiser drops the unread flag. */
#include "lower/passes.h"

enum { NO_FRAME = UINT32_MAX };

typedef enum FrameKind { FRAME_IF, FRAME_KEPT, FRAME_DISSOLVED } FrameKind;

/* A construct that is open. The body of a loop is one, inside the loop, where `continue` is lowered. */
typedef struct Frame {
    uint8_t kind, op;
    uint32_t breakable; /* the innermost frame that is not an if: this one or one further out */
    uint32_t guards;    /* ifs that were opened in the current arm, and that end with it */
    uint32_t exit;      /* the outermost frame that a lowered jump inside this one leaves, or NO_FRAME */
    Value flag;
    bool then_arm_leaves;    /* an if whose first arm always ends in a lowered jump */
    bool arm_leaves;         /* the current arm has a lowered jump */
    Value selector, entered; /* of a dissolved switch: whether the current case runs */
} Frame;

typedef struct Pass {
    Rewriter rewriter;
    Builder *builder;
    unsigned lacks;
    Array(Frame) frames;
} Pass;

static Frame *top(Pass *pass) {
    return array_last(&pass->frames);
}

static void push_frame(Pass *pass, FrameKind kind, Op op) {
    Builder *builder = pass->builder;
    Frame frame = {kind, op, kind == FRAME_IF ? top(pass)->breakable : pass->frames.count, .exit = NO_FRAME};
    if (kind == FRAME_DISSOLVED) {
        frame.flag = build_local(builder, BOOL_TYPE, add_name(builder->module, "done"));
        build_store(builder, frame.flag, constant_bool(builder->module, false));
    }
    array_push(builder->module->job->scratch, &pass->frames, frame);
}

static uint32_t outer_breakable(const Pass *pass, uint32_t frame) {
    return pass->frames.items[frame - 1].breakable;
}

static void close_guards(Pass *pass) {
    for (Frame *frame = top(pass); frame->guards; frame->guards--)
        build_marker(pass->builder, OP_END_IF);
}

static void note_exit(Frame *frame, uint32_t exit) {
    frame->exit = MIN(frame->exit, exit);
}

static void note_skip(Pass *pass, uint32_t exit) {
    note_exit(top(pass), exit);
    top(pass)->arm_leaves = true;
}

static Value still_inside(Pass *pass, const Frame *frame) {
    return build_unary(pass->builder, OP_NOT, build_load(pass->builder, frame->flag));
}

/* Follows a construct from which a lowered jump may be under way. */
static void resume(Pass *pass, uint32_t exit) {
    if (exit >= pass->frames.count)
        return;
    Builder *builder = pass->builder;
    uint32_t index = top(pass)->breakable;
    Frame *frames = pass->frames.items;
    if (frames[index].kind == FRAME_DISSOLVED) {
        build_branch(builder, OP_IF, still_inside(pass, &frames[index]));
        top(pass)->guards++;
        note_skip(pass, exit);
        return;
    }
    note_exit(&frames[index], exit);
    while (frames[index].kind != FRAME_DISSOLVED)
        index = outer_breakable(pass, index);
    build_branch(builder, OP_IF, build_load(builder, frames[index].flag));
    build_marker(builder, OP_BREAK);
    build_marker(builder, OP_END_IF);
}

static void pop_frame(Pass *pass) {
    resume(pass, array_pop(&pass->frames).exit);
}

static void leave(Pass *pass, uint32_t target) {
    Builder *builder = pass->builder;
    Frame *kept = NULL;
    for (uint32_t index = top(pass)->breakable;; index = outer_breakable(pass, index)) {
        Frame *frame = &pass->frames.items[index];
        if (frame->kind == FRAME_DISSOLVED)
            build_store(builder, frame->flag, constant_bool(builder->module, true));
        else if (!kept)
            kept = frame;
        if (index == target)
            break;
    }
    if (kept) {
        note_exit(kept, target);
        build_marker(builder, OP_BREAK);
    } else {
        note_skip(pass, target);
    }
}

/* Frame 0 is the function. A loop's body has CONTINUE for its op. */
static uint32_t jump_target(const Pass *pass, Op jump) {
    if (jump == OP_RETURN)
        return 0;
    uint32_t index = array_last(&pass->frames)->breakable;
    for (;; index = outer_breakable(pass, index)) {
        Op op = pass->frames.items[index].op;
        if (jump == OP_CONTINUE ? op == OP_CONTINUE || op == OP_LOOP : op != OP_CONTINUE)
            return index;
    }
}

/* A loop's locals last into its continuing part, and a switch's into later cases, so they must not land in a guard. */
static void hoist_locals(Pass *pass, Value first_marker) {
    const Function *old = &pass->rewriter.old;
    for (Value value = first_marker + 1, end = construct_end(old, first_marker); value < end; value++) {
        Op op = rewrite_visit(&pass->rewriter, value)->op;
        if (op == OP_LOCAL)
            pass->rewriter.remap[value] = rewrite_copy(&pass->rewriter, value);
        else if (opens_construct(op))
            value = construct_end(old, value);
    }
    rewrite_visit(&pass->rewriter, first_marker);
}

static Value matches_labels(Pass *pass, const Inst *label, Value so_far) {
    FOR_RANGE (index, label->count) {
        Value equal = build_binary(pass->builder, OP_EQUAL, top(pass)->selector, operands(label)[index]);
        so_far = so_far ? build_binary(pass->builder, OP_OR, so_far, equal) : equal;
    }
    return so_far;
}

static Value matches_no_label(Pass *pass, Value default_marker) {
    const Inst *insts = pass->rewriter.old.body.insts;
    Value matched = NO_VALUE;
    for (Value marker = insts[default_marker].immediate; marker != default_marker; marker = insts[marker].immediate) {
        if (insts[marker].op == OP_CASE)
            matched = matches_labels(pass, &insts[marker], matched);
    }
    return matched ? build_unary(pass->builder, OP_NOT, matched) : constant_bool(pass->builder->module, true);
}

/* Each case of a dissolved switch is one more guard, which the next marker closes. */
static void start_case(Pass *pass, Value value, const Inst *label) {
    Builder *builder = pass->builder;
    Frame *frame = top(pass);
    Value runs = label->op == OP_CASE ? matches_labels(pass, label, NO_VALUE) : matches_no_label(pass, value);
    if (frame->entered && label->flags & INST_FALLS_IN) {
        Value falls = build_binary(builder, OP_AND, frame->entered, still_inside(pass, frame));
        runs = build_binary(builder, OP_OR, runs, falls);
    }
    frame->entered = runs;
    build_branch(builder, OP_IF, runs);
    frame->guards++;
}

static void end_if(Pass *pass, Value value) {
    if (!top(pass)->then_arm_leaves) {
        close_guards(pass);
        rewrite_copy(&pass->rewriter, value);
        pop_frame(pass);
        return;
    }
    /* Control gets past this if only by the end of the else arm, inside all its guards: the rest goes there. */
    Frame frame = array_pop(&pass->frames);
    top(pass)->guards += frame.guards + 1;
    note_skip(pass, frame.exit);
}

static void lower_while(Pass *pass, Value value, const Inst *inst) {
    if (top(pass)->guards)
        build_break_unless(pass->builder, remapped(&pass->rewriter, inst->few[0]));
    else
        rewrite_copy(&pass->rewriter, value);
}

static bool has_continue(const Function *function, Value loop) {
    const Inst *insts = function->body.insts;
    for (Value value = loop + 1; value < insts[loop].immediate; value++) {
        if (insts[value].op == OP_CONTINUE)
            return true;
        if (insts[value].op == OP_LOOP)
            value = construct_end(function, value);
    }
    return false;
}

static void start_loop(Pass *pass, Value value) {
    rewrite_copy(&pass->rewriter, value);
    push_frame(pass, FRAME_KEPT, OP_LOOP);
    if (pass->lacks & SWZ_LOWER_CONTINUE && has_continue(&pass->rewriter.old, value)) {
        hoist_locals(pass, value);
        push_frame(pass, FRAME_DISSOLVED, OP_CONTINUE);
    }
}

static void start_switch(Pass *pass, Value value, const Inst *inst) {
    hoist_locals(pass, value);
    if (pass->lacks & SWZ_LOWER_SWITCH) {
        push_frame(pass, FRAME_DISSOLVED, OP_SWITCH);
        top(pass)->selector = remapped(&pass->rewriter, operand(inst, 0));
    } else {
        rewrite_copy(&pass->rewriter, value);
        push_frame(pass, FRAME_KEPT, OP_SWITCH);
    }
}

static void lower_inst(Pass *pass, Value value) {
    Rewriter *rewriter = &pass->rewriter;
    const Inst *inst = rewrite_visit(rewriter, value);
    switch (inst->op) {
    case OP_IF:
        rewrite_copy(rewriter, value);
        push_frame(pass, FRAME_IF, OP_IF);
        break;
    case OP_ELSE:
        close_guards(pass);
        top(pass)->then_arm_leaves = top(pass)->arm_leaves && !(inst->flags & INST_FALLS_IN);
        rewrite_copy(rewriter, value);
        break;
    case OP_END_IF: end_if(pass, value); break;
    case OP_LOOP: start_loop(pass, value); break;
    case OP_CONTINUING:
        close_guards(pass);
        if (top(pass)->op == OP_CONTINUE)
            pop_frame(pass);
        rewrite_copy(rewriter, value);
        break;
    case OP_SWITCH: start_switch(pass, value, inst); break;
    case OP_CASE:
    case OP_DEFAULT:
        close_guards(pass);
        if (top(pass)->kind == FRAME_DISSOLVED)
            start_case(pass, value, inst);
        else
            rewrite_copy(rewriter, value);
        break;
    case OP_REGION: push_frame(pass, FRAME_DISSOLVED, OP_REGION); break;
    case OP_END_LOOP:
    case OP_END_SWITCH:
    case OP_END_REGION:
        close_guards(pass);
        if (top(pass)->kind == FRAME_KEPT)
            rewrite_copy(rewriter, value);
        pop_frame(pass);
        break;
    case OP_WHILE: lower_while(pass, value, inst); break;
    case OP_BREAK:
    case OP_CONTINUE:
    case OP_RETURN: {
        uint32_t target = jump_target(pass, inst->op);
        if (pass->frames.items[target].kind == FRAME_DISSOLVED)
            leave(pass, target);
        else
            rewrite_copy(rewriter, value);
        break;
    }
    default:
        if (!rewriter->remap[value])
            rewriter->remap[value] = rewrite_copy(rewriter, value);
    }
}

void lower_jumps(Function *function, unsigned lacks) {
    Pass pass = {.builder = &pass.rewriter.builder, .lacks = lacks};
    rewrite_start(&pass.rewriter, function);
    bool dissolved = function == function->module->main && lacks & SWZ_LOWER_MAIN_RETURN;
    push_frame(&pass, dissolved ? FRAME_DISSOLVED : FRAME_KEPT, OP_RETURN);
    FOR_EACH_INST (value, &pass.rewriter.old)
        lower_inst(&pass, value);
    close_guards(&pass);
    /* A function that gives a value never gets here, but with the jumps gone its structure may not show that. */
    if (function->return_type == VOID_TYPE)
        build_marker(pass.builder, OP_RETURN);
    else
        build_branch(pass.builder, OP_RETURN, undefined_value(function->module, function->return_type));
    rewrite_finish(&pass.rewriter);
}
