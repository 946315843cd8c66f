/* List scheduling of one block into groups and clauses, from the top down, longest chain first. Only a window of the
 * oldest nodes is looked at, which keeps the pass linear and the values that are live at once few. */
#include "back/r600/schedule/block.h"

enum {
    WINDOW_NODES = 96,
    URGENT_NODES = 12, /* so many of the oldest run however scarce registers are */
    SPARE_VALUES = 8,  /* how many more may be live than in the order of the stream */
    MAX_REFUSALS = 16, /* the nodes that may fail to fit a group before it is closed */
    MIN_FETCH_BATCH = 4,
    MAX_GROUP_SLOTS = R600_SLOT_COUNT + R600_MAX_GROUP_LITERALS / 2,
    EVERY_CHANNEL = 15,
};

typedef struct Queue {
    NodeId nodes[WINDOW_NODES]; /* highest first */
    uint32_t count;
} Queue;

struct Scheduler {
    Code *code;
    Schedule *schedule;
    Block block;
    Queue arithmetic, fetches; /* what is ready */
    NodeId oldest, window_end; /* the first that is not done, and the first that has not entered the window */
    uint32_t in_window, remaining;

    /* A temporary's `uses` counts down as they are scheduled. */
    uint32_t live, live_limit, busy[4];

    bool clause_is_open;
    Operand address; /* what AR holds */

    Group group;
    NodeId placed[R600_SLOT_COUNT];
    unsigned placed_count;
    unsigned group_flags; /* of its operations */
    bool group_uses_address;
};

static Node *node_at(const Scheduler *scheduler, NodeId id) {
    return &scheduler->code->nodes.items[id];
}

/* ---- What is ready ---- */

static void enqueue(Scheduler *scheduler, NodeId id) {
    const Task *tasks = scheduler->block.tasks;
    Queue *queue = node_at(scheduler, id)->kind == NODE_FETCH ? &scheduler->fetches : &scheduler->arithmetic;
    uint32_t place = queue->count++;
    for (; place > 0; place--) {
        NodeId other = queue->nodes[place - 1];
        if (tasks[other].height > tasks[id].height || (tasks[other].height == tasks[id].height && other < id))
            break;
        queue->nodes[place] = other;
    }
    queue->nodes[place] = id;
}

static void slide_window(Scheduler *scheduler) {
    const Task *tasks = scheduler->block.tasks;
    while (scheduler->oldest < scheduler->block.end && tasks[scheduler->oldest].is_done)
        scheduler->oldest++;
    for (; scheduler->window_end < scheduler->block.end && scheduler->in_window < WINDOW_NODES;
         scheduler->window_end++) {
        const Task *task = &tasks[scheduler->window_end];
        scheduler->in_window += !task->is_done;
        if (!task->is_done && !task->waits)
            enqueue(scheduler, scheduler->window_end);
    }
}

static void release(Scheduler *scheduler, uint32_t list) {
    FOR_EACH_LINK (link, &scheduler->block, list)
        if (!--scheduler->block.tasks[link->node].waits && link->node < scheduler->window_end)
            enqueue(scheduler, link->node);
}

static void count_read(Scheduler *scheduler, Operand source) {
    Temp *temp = source.kind == OPERAND_TEMP ? temp_at(scheduler->code, source.value) : NULL;
    if (temp && !--temp->uses && !temp->array) {
        scheduler->live--;
        scheduler->busy[temp->channel]--;
    }
}

/* Takes a node from its queue. Its dependants are released once its group or clause is closed. */
static void take(Scheduler *scheduler, Queue *queue, uint32_t place) {
    NodeId id = queue->nodes[place];
    memmove(&queue->nodes[place], &queue->nodes[place + 1], (--queue->count - place) * sizeof(NodeId));
    scheduler->block.tasks[id].is_done = true;
    scheduler->in_window--;
    scheduler->remaining--;
    const Node *node = node_at(scheduler, id);
    FOR_EACH_SOURCE (source, node)
        count_read(scheduler, *source);
    FOR_RANGE (i, 4)
        scheduler->live += node->results[i] && temp_at(scheduler->code, node->results[i])->channel == NO_CHANNEL;
    release(scheduler, scheduler->block.tasks[id].overwriters);
}

/* With registers scarce, a node runs ahead of its turn only if it frees one. */
static bool is_affordable(const Scheduler *scheduler, NodeId id) {
    if (scheduler->live < scheduler->live_limit || id < scheduler->oldest + URGENT_NODES)
        return true;
    FOR_EACH_SOURCE (source, node_at(scheduler, id))
        if (source->kind == OPERAND_TEMP && temp_at(scheduler->code, source->value)->uses == 1)
            return true;
    return false;
}

/* ---- Channels ---- */

static unsigned allowed_channels(const Code *code, TempId id) {
    const Temp *temp = temp_at(code, id);
    return temp->channel != NO_CHANNEL ? 1u << temp->channel
                                       : EVERY_CHANNEL & ~code->vectors.items[temp->vector].channels;
}

static unsigned least_busy(const uint32_t busy[4], unsigned allowed) {
    unsigned best = (unsigned)__builtin_ctz(allowed);
    FOR_RANGE (channel, 4)
        if (allowed >> channel & 1 && busy[channel] < busy[best])
            best = channel;
    return best;
}

/* ---- ALU groups ---- */

static const Group *previous_group(const Scheduler *scheduler) {
    return scheduler->clause_is_open ? array_last(&scheduler->schedule->groups) : NULL;
}

/* Reads the previous group's result from PV or PS, which takes no port and may spare the value a register. */
static Operand forward(const Scheduler *scheduler, Operand source) {
    const Group *previous = previous_group(scheduler);
    if (!previous || source.kind != OPERAND_TEMP || source.modifiers & INDEXED)
        return source;
    for (const Instruction *writer = previous->instructions; writer < previous->instructions + previous->count;
         writer++) {
        if (writer->result == source.value && !writer->writes_indexed) {
            bool is_trans = writer->slot == R600_SLOT_T, in_x = is_trans || writer->op == R600_ALU_DOT4_IEEE;
            source.kind = OPERAND_ENCODED;
            source.value = r600_bits(R600_SOURCE_FIELD_SEL, is_trans ? R600_SOURCE_PS : R600_SOURCE_PV) |
                           r600_bits(R600_SOURCE_FIELD_CHAN, in_x ? 0 : writer->slot);
            break;
        }
    }
    return source;
}

/* A register that was written by index cannot be read in the very next group. */
static bool must_wait_for_array(const Scheduler *scheduler, const Node *node) {
    const Group *previous = previous_group(scheduler);
    if (!previous || node->sources[0].kind != OPERAND_TEMP || !temp_at(scheduler->code, node->sources[0].value)->array)
        return false;
    FOR_RANGE (n, previous->count)
        if (previous->instructions[n].writes_indexed)
            return true;
    return false;
}

static bool add_single(Scheduler *scheduler, R600AluOp op, Operand source, TempId result, unsigned channels) {
    Instruction instruction = {{forward(scheduler, source)}, result, op, .allowed_channels = (uint8_t)channels};
    return r600_group_add(scheduler->code, &scheduler->group, &instruction, 1);
}

static bool add_instructions(Scheduler *scheduler, const Node *node) {
    const Code *code = scheduler->code;
    Instruction instructions[4];
    unsigned count = is_reduction(node->op) ? 4 : 1, sources = r600_alu_info[node->op].source_count;
    if (scheduler->group.count + count > R600_SLOT_COUNT)
        return false;
    FOR_RANGE (n, count) {
        instructions[n] = (Instruction){.result = node->results[n],
                                        .op = node->op,
                                        .omod = node->omod,
                                        .clamp = node->clamp,
                                        .writes_indexed = node->writes_indexed,
                                        .allowed_channels =
                                            (uint8_t)(count == 1 ? allowed_channels(code, node->results[0]) : 1u << n)};
        FOR_RANGE (i, sources)
            instructions[n].sources[i] = forward(scheduler, node->sources[n * sources + i]);
    }
    if (node->op == R600_ALU_DOT4_IEEE) {
        instructions[0].result = 0;
        instructions[least_busy(scheduler->busy, allowed_channels(code, node->results[0]))].result = node->results[0];
    }
    return r600_group_add(code, &scheduler->group, instructions, count);
}

static bool address_is_wanted(const Scheduler *scheduler) {
    FOR_RANGE (place, scheduler->arithmetic.count) {
        NodeId id = scheduler->arithmetic.nodes[place];
        const Node *node = node_at(scheduler, id);
        if (node->has_index && same_operand(node->sources[node->count - 1], scheduler->address) &&
            is_affordable(scheduler, id))
            return true;
    }
    return false;
}

/* Returns whether AR holds the index. If not, it may load it for the next group: one group cannot do both. */
static bool prepare_address(Scheduler *scheduler, Operand index) {
    if (scheduler->group_flags & R600_LOADS_ADDRESS)
        return false;
    if (same_operand(scheduler->address, index))
        return true;
    if (!scheduler->group_uses_address && !address_is_wanted(scheduler) &&
        add_single(scheduler, R600_ALU_MOVA_INT, index, 0, 1u << R600_SLOT_X)) {
        scheduler->group_flags |= R600_LOADS_ADDRESS;
        scheduler->address = index;
    }
    return false;
}

static bool try_to_place(Scheduler *scheduler, NodeId id) {
    const Node *node = node_at(scheduler, id);
    if (is_marker(node) && (scheduler->remaining > 1 || scheduler->group_flags & R600_KILLS))
        return false;
    if (must_wait_for_array(scheduler, node) ||
        (node->has_index && !prepare_address(scheduler, node->sources[node->count - 1])) ||
        !add_instructions(scheduler, node))
        return false;
    scheduler->placed[scheduler->placed_count++] = id;
    scheduler->group_flags |= r600_alu_info[node->op].flags;
    scheduler->group_uses_address |= node->has_index;
    return true;
}

static void fill_group(Scheduler *scheduler) {
    Queue *queue = &scheduler->arithmetic;
    int refusals = 0;
    for (uint32_t place = 0;
         place < queue->count && scheduler->group.count < R600_SLOT_COUNT && refusals < MAX_REFUSALS;) {
        if (!is_affordable(scheduler, queue->nodes[place])) {
            place++;
        } else if (try_to_place(scheduler, queue->nodes[place])) {
            uint32_t others = queue->count - 1;
            take(scheduler, queue, place);
            if (queue->count > others || scheduler->remaining == 1)
                place = 0;
        } else {
            refusals += scheduler->group.count > 0;
            place++;
        }
    }
}

/* A reduction's operands can crowd one channel beyond its ports. One of them then moves to the emptiest. */
static void spread_operands(Scheduler *scheduler, Node *node) {
    Code *code = scheduler->code;
    uint32_t reads[4] = {0};
    Operand *crowded = NULL;
    FOR_EACH_SOURCE (source, node) {
        unsigned channel = source->kind == OPERAND_TEMP ? temp_at(code, source->value)->channel : NO_CHANNEL;
        if (channel != NO_CHANNEL && ++reads[channel] > 2)
            crowded = source;
    }
    TempId copy = r600_new_temp(code);
    temp_at(code, copy)->uses = 1;
    scheduler->live++;
    add_single(scheduler, R600_ALU_MOV, *crowded, copy, 1u << least_busy(reads, EVERY_CHANNEL));
    count_read(scheduler, *crowded);
    *crowded = temp_operand(copy);
}

/* No node fits an empty group. Returns false if the cure is a new clause. */
static bool fill_stalled_group(Scheduler *scheduler) {
    if (scheduler->group.constants.window_count)
        return false;
    FOR_RANGE (place, scheduler->arithmetic.count) {
        NodeId id = scheduler->arithmetic.nodes[place];
        if (is_reduction(node_at(scheduler, id)->op) && is_affordable(scheduler, id)) {
            spread_operands(scheduler, node_at(scheduler, id));
            return true;
        }
    }
    return add_single(scheduler, R600_ALU_NOP, (Operand){0}, 0, EVERY_CHANNEL);
}

static void close_clause(Scheduler *scheduler) {
    scheduler->clause_is_open = false;
    scheduler->address = (Operand){0};
}

static void close_group(Scheduler *scheduler) {
    Code *code = scheduler->code;
    Schedule *schedule = scheduler->schedule;
    Group *group = &scheduler->group;
    TempId born[R600_SLOT_COUNT];
    unsigned born_count = 0;
    FOR_RANGE (n, group->count) {
        TempId result = group->instructions[n].result;
        if (result && (temp_at(code, result)->channel == NO_CHANNEL || group->instructions[n].op == R600_ALU_CUBE))
            born[born_count++] = result;
        scheduler->live += result && group->instructions[n].op == R600_ALU_CUBE;
        if (scheduler->address.kind == OPERAND_TEMP && scheduler->address.value == result)
            scheduler->address = (Operand){0};
    }
    r600_group_close(code, group, scheduler->busy);
    FOR_RANGE (n, born_count)
        scheduler->busy[temp_at(code, born[n])->channel]++;

    if (!scheduler->clause_is_open)
        array_push(code->arena, &schedule->steps, (Step){R600_CF_ALU, schedule->groups.count});
    scheduler->clause_is_open = true;
    array_push(code->arena, &schedule->groups, *group);
    Step *clause = array_last(&schedule->steps);
    clause->count++;
    clause->slots += group_slots(group);
    if (clause->slots + MAX_GROUP_SLOTS > R600_MAX_ALU_CLAUSE_SLOTS)
        close_clause(scheduler);
    FOR_RANGE (n, scheduler->placed_count)
        release(scheduler, scheduler->block.tasks[scheduler->placed[n]].dependants);
}

static void schedule_group(Scheduler *scheduler) {
    Group *group = &scheduler->group;
    group->constants = scheduler->clause_is_open ? previous_group(scheduler)->constants : (Constants){0};
    group->count = group->constants.literal_count = group->constants.port_count = 0;
    scheduler->placed_count = scheduler->group_flags = 0;
    scheduler->group_uses_address = false;
    fill_group(scheduler);
    if (group->count || fill_stalled_group(scheduler))
        close_group(scheduler);
    else
        close_clause(scheduler);
}

/* ---- Fetches ---- */

/* Fetches wait for company while there is work that readies more of them. */
static bool is_time_to_fetch(const Scheduler *scheduler) {
    const Task *tasks = scheduler->block.tasks;
    uint16_t level = UINT16_MAX;
    FOR_RANGE (place, scheduler->fetches.count)
        if (is_affordable(scheduler, scheduler->fetches.nodes[place]))
            level = MIN(level, tasks[scheduler->fetches.nodes[place]].fetch_level);
    if (level == UINT16_MAX)
        return false;
    FOR_RANGE (place, scheduler->arithmetic.count) {
        NodeId id = scheduler->arithmetic.nodes[place];
        if (tasks[id].feeds_level <= level && is_affordable(scheduler, id))
            return false;
    }
    return true;
}

static void seat_fetch_results(Scheduler *scheduler, const Node *node) {
    FOR_RANGE (i, 4) {
        TempId result = node->results[i];
        if (result && temp_at(scheduler->code, result)->channel == NO_CHANNEL) {
            unsigned channel = least_busy(scheduler->busy, allowed_channels(scheduler->code, result));
            r600_set_channel(scheduler->code, result, channel);
            scheduler->busy[channel]++;
        }
    }
}

static void schedule_fetch_clause(Scheduler *scheduler) {
    Schedule *schedule = scheduler->schedule;
    Queue *queue = &scheduler->fetches;
    Step clause = {R600_CF_TEX, schedule->nodes.count};
    close_clause(scheduler);
    for (uint32_t place = 0; place < queue->count;) {
        NodeId id = queue->nodes[place];
        const Node *node = node_at(scheduler, id);
        uint32_t slots = node->count / 4u * (R600_FETCH_WORDS / R600_SLOT_WORDS); /* each gradient is a fetch too */
        bool joins = is_affordable(scheduler, id) || (clause.count && clause.count < MIN_FETCH_BATCH);
        if (!joins || clause.slots + slots > 2 * r600_max_fetch_clause_length(scheduler->code->chip)) {
            place++;
            continue;
        }
        take(scheduler, queue, place);
        seat_fetch_results(scheduler, node);
        array_push(scheduler->code->arena, &schedule->nodes, id);
        clause.count++;
        clause.slots += slots;
    }
    array_push(scheduler->code->arena, &schedule->steps, clause);
    FOR_RANGE (i, clause.count)
        release(scheduler, scheduler->block.tasks[schedule->nodes.items[clause.first + i]].dependants);
}

/* ---- Blocks ---- */

void r600_schedule_block(Scheduler *scheduler, NodeId start, NodeId end) {
    r600_block_analyse(&scheduler->block, start, end);
    scheduler->oldest = scheduler->window_end = start;
    for (NodeId id = start; id < end; id++)
        scheduler->remaining += !scheduler->block.tasks[id].is_done;
    while (scheduler->remaining) {
        slide_window(scheduler);
        if (is_time_to_fetch(scheduler))
            schedule_fetch_clause(scheduler);
        else
            schedule_group(scheduler);
    }
    close_clause(scheduler);
}

/* Counts each temporary's uses, and returns the most that are live at once in the order of the stream. */
static uint32_t count_uses_and_peak(Code *code) {
    uint32_t live = 0, peak = 0;
    FOR_EACH (Temp, temp, &code->temps)
        temp->uses = 0;
    for (NodeId id = code->nodes.count; --id;) {
        const Node *node = &code->nodes.items[id];
        if (node->kind == NODE_DEAD)
            continue;
        FOR_RANGE (i, 4)
            live -= node->results[i] && temp_at(code, node->results[i])->definition == id;
        FOR_EACH_SOURCE (source, node)
            if (source->kind == OPERAND_TEMP && !temp_at(code, source->value)->uses++)
                live += !temp_at(code, source->value)->array;
        peak = MAX(peak, live);
    }
    return peak;
}

/* A temporary's `definition` becomes its first write; none if it is live from the start. */
static void find_first_writes(Code *code) {
    FOR_EACH (Temp, temp, &code->temps)
        temp->definition = 0;
    for (NodeId id = code->nodes.count; --id;) {
        FOR_RANGE (i, code->nodes.items[id].kind != NODE_DEAD ? 4 : 0) {
            Temp *temp = temp_at(code, code->nodes.items[id].results[i]);
            if (!temp->array && !temp->is_input)
                temp->definition = id;
        }
    }
}

Scheduler *r600_scheduler_new(Code *code, Schedule *schedule) {
    Scheduler *scheduler = NEW(code->arena, Scheduler);
    scheduler->code = code;
    scheduler->schedule = schedule;
    r600_block_prepare(&scheduler->block, code);
    find_first_writes(code);
    scheduler->live_limit = count_uses_and_peak(code) + SPARE_VALUES;
    FOR_EACH (Temp, temp, &code->temps) {
        if (temp->is_input && temp->uses) {
            scheduler->live++;
            scheduler->busy[temp->channel]++;
        }
    }
    return scheduler;
}
