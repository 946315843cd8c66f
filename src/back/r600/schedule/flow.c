/* Turns markers into control-flow instructions, and has the blocks between them scheduled. */
#include "back/r600/schedule/block.h"

enum {
    SHORT_ARM_GROUPS = 8, /* running this many with no thread active costs less than a JUMP round them */
    LOOP_ELEMENTS = 8,    /* on the stack; chips with 64 threads to a wavefront need only 4 */
    BRANCH_RESERVE = 2,
    ELEMENTS_PER_ENTRY = 4,
    MAX_STACK_SIZE = 255,
};

typedef struct Flow {
    Code *code;
    Schedule *schedule;
    WordArray open; /* for each construct, the step whose target is not known yet */
    uint32_t branches, loops;
} Flow;

static uint32_t add_step(Flow *flow, Step step) {
    array_push(flow->code->arena, &flow->schedule->steps, step);
    return flow->schedule->steps.count - 1;
}

static void open_construct(Flow *flow, R600CfOp op) {
    uint32_t step = add_step(flow, (Step){op});
    array_push(flow->code->arena, &flow->open, step);
}

static void need_stack(Flow *flow, uint32_t branches) {
    uint32_t elements = flow->loops * LOOP_ELEMENTS + (branches ? branches + BRANCH_RESERVE : 0);
    uint32_t size = (elements + ELEMENTS_PER_ENTRY - 1) / ELEMENTS_PER_ENTRY;
    if (size > MAX_STACK_SIZE)
        fail(flow->code->job, at(0), "branches and loops are nested past the limit STACK_SIZE (%d)", MAX_STACK_SIZE);
    flow->schedule->stack_size = MAX(flow->schedule->stack_size, size);
}

/* Returns the JUMP or ELSE above the arm, which leads to the next step that is added. */
static Step *close_arm(Flow *flow) {
    Step *opener = &flow->schedule->steps.items[array_pop(&flow->open)];
    const Step *last = array_last(&flow->schedule->steps);
    if (opener->op == R600_CF_JUMP && last == opener + 1 && is_alu_clause(last) && last->count <= SHORT_ARM_GROUPS)
        opener->op = R600_CF_NOP;
    opener->target = flow->schedule->steps.count;
    return opener;
}

static void end_branch(Flow *flow) {
    Step *last = array_last(&flow->schedule->steps), *opener = close_arm(flow);
    opener->pop_count = 1;
    flow->branches--;
    if (last->op == R600_CF_ALU) {
        last->op = R600_CF_ALU_POP_AFTER;
    } else {
        opener->target++;
        add_step(flow, (Step){R600_CF_POP, .target = opener->target, .pop_count = 1});
    }
}

static void end_loop(Flow *flow) {
    uint32_t start = array_pop(&flow->open), end = add_step(flow, (Step){R600_CF_LOOP_END, .target = start + 1});
    flow->schedule->steps.items[start].target = end + 1;
    flow->loops--;
}

/* Breaks are ALU_BREAK, even those with no condition: not every Wii U emulator has LOOP_BREAK. */
static void add_control(Flow *flow, NodeId id) {
    Schedule *schedule = flow->schedule;
    switch (flow->code->nodes.items[id].kind) {
    case NODE_IF:
        array_last(&schedule->steps)->op = R600_CF_ALU_PUSH_BEFORE;
        open_construct(flow, R600_CF_JUMP);
        need_stack(flow, ++flow->branches);
        break;
    case NODE_ELSE:
        close_arm(flow);
        open_construct(flow, R600_CF_ELSE);
        break;
    case NODE_END_IF: end_branch(flow); break;
    case NODE_LOOP:
        open_construct(flow, R600_CF_LOOP_START_DX10);
        flow->loops++;
        need_stack(flow, flow->branches);
        break;
    case NODE_BREAK:
        array_last(&schedule->steps)->op = R600_CF_ALU_BREAK;
        need_stack(flow, flow->branches + 1);
        break;
    case NODE_END_LOOP: end_loop(flow); break;
    default:
        add_step(flow, (Step){R600_CF_EXP, schedule->nodes.count, 1});
        array_push(flow->code->arena, &schedule->nodes, id);
    }
}

/* Exports stand together at the end, with the moves that gather their registers among them. Those go first. */
static void move_exports_last(Code *code) {
    Node *nodes = code->nodes.items;
    NodeId first_export = code->nodes.count;
    for (NodeId id = first_export; --id && !is_marker(&nodes[id]);) {
        if (nodes[id].kind == NODE_EXPORT) {
            Node export = nodes[id];
            memmove(&nodes[id], &nodes[id + 1], (--first_export - id) * sizeof *nodes);
            nodes[first_export] = export;
        }
    }
}

void r600_schedule(Code *code, Schedule *schedule) {
    *schedule = (Schedule){0};
    array_reserve(code->arena, &schedule->groups, code->nodes.count / 2 + 1);
    Flow flow = {code, schedule};
    move_exports_last(code);
    Scheduler *scheduler = r600_scheduler_new(code, schedule);
    if (code->stage == SWZ_STAGE_VERTEX) {
        add_step(&flow, (Step){R600_CF_CALL_FS});
        schedule->stack_size = 1;
    }
    for (NodeId start = 1, id = 1; id < code->nodes.count; id++) {
        NodeKind kind = code->nodes.items[id].kind;
        if (kind < NODE_EXPORT)
            continue;
        r600_schedule_block(scheduler, start, id + (kind == NODE_IF || kind == NODE_BREAK));
        add_control(&flow, id);
        start = id + 1;
    }
}
