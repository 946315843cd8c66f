/* Gives registers to temporaries, whose channels the scheduler has fixed. One that is read only through PV or PS gets
 * none, and one that lives within a clause gets a clause temporary, which does not count against the shader. */
#include "back/common/registers.h"
#include "back/r600/schedule/schedule.h"

enum { INPUT_TIME = 1, CLAUSE_TEMPORARIES = R600_GPR_COUNT - R600_FIRST_CLAUSE_TEMPORARY };

typedef struct Allocator {
    Code *code;
    const Schedule *schedule;
    Liveness liveness;
    LiveRange *ranges;
    bool *needs_register; /* by temporary */
    uint32_t time;
    uint32_t loop_depth, before_loops; /* the second is the last time at which no loop was open */
    Array(RegisterRequest) requests;
    WordArray requesters; /* by request: a temporary that it is for */
} Allocator;

static void touch(Allocator *allocator, TempId temp, bool needs_register) {
    if (!temp)
        return;
    /* A cell may carry a value round any loop that touches it. */
    if (allocator->loop_depth && temp_at(allocator->code, temp)->array)
        liveness_touch(&allocator->liveness, temp, allocator->before_loops);
    liveness_touch(&allocator->liveness, temp, allocator->time);
    allocator->needs_register[temp] |= needs_register;
}

static void touch_sources(Allocator *allocator, const Operand *sources, unsigned count) {
    FOR_RANGE (i, count)
        if (sources[i].kind == OPERAND_TEMP)
            touch(allocator, sources[i].value, true);
}

/* A step takes one tick, and so does each of its groups or fetches. */
static void touch_step(Allocator *allocator, const Step *step) {
    if (!allocator->loop_depth)
        allocator->before_loops = allocator->time;
    allocator->time++;
    if (step->op == R600_CF_LOOP_START_DX10) {
        liveness_enter_loop(&allocator->liveness, allocator->time);
        allocator->loop_depth++;
    } else if (step->op == R600_CF_LOOP_END) {
        liveness_leave_loop(&allocator->liveness, allocator->time);
        allocator->loop_depth--;
    }
    FOR_RANGE (i, step->count) {
        allocator->time++;
        if (!is_alu_clause(step)) {
            const Node *node = &allocator->code->nodes.items[allocator->schedule->nodes.items[step->first + i]];
            touch_sources(allocator, node->sources, node->count);
            FOR_RANGE (result, 4)
                touch(allocator, node->results[result], true);
            continue;
        }
        const Group *group = &allocator->schedule->groups.items[step->first + i];
        for (const Instruction *alu = group->instructions; alu < group->instructions + group->count; alu++) {
            touch_sources(allocator, alu->sources, r600_alu_info[alu->op].source_count);
            touch(allocator, alu->result, alu->op >= R600_OP3); /* which has no write mask */
        }
    }
}

static void find_ranges(Allocator *allocator) {
    Code *code = allocator->code;
    liveness_start(&allocator->liveness, code->arena, code->temps.count);
    FOR_RANGE (temp, code->temps.count)
        if (temp_at(code, temp)->is_input && temp_at(code, temp)->vector)
            touch(allocator, temp, true);
    FOR_EACH (const Step, step, &allocator->schedule->steps)
        touch_step(allocator, step);
    liveness_finish(&allocator->liveness);
    allocator->ranges = allocator->liveness.ranges;
    /* A write that nothing reads must still not meet another write of its group. */
    FOR_RANGE (temp, code->temps.count)
        allocator->ranges[temp].end = MAX(allocator->ranges[temp].end, allocator->ranges[temp].start + 1);
}

static void offer_clause_temporary(Allocator *allocator, TempId id, uint32_t clause_end,
                                   uint32_t free_at[4][CLAUSE_TEMPORARIES]) {
    Temp *temp = temp_at(allocator->code, id);
    LiveRange range = allocator->ranges[id];
    if (!allocator->needs_register[id] || temp->vector || temp->array || range.start != allocator->time ||
        range.end > clause_end)
        return;
    FOR_RANGE (i, CLAUSE_TEMPORARIES) {
        if (free_at[temp->channel][i] <= range.start) {
            free_at[temp->channel][i] = range.end;
            temp->gpr = (uint8_t)(R600_GPR_COUNT - 1 - i);
            return;
        }
    }
}

static void assign_clause_temporaries(Allocator *allocator) {
    uint32_t free_at[4][CLAUSE_TEMPORARIES] = {0};
    allocator->time = INPUT_TIME;
    FOR_EACH (const Step, step, &allocator->schedule->steps) {
        uint32_t after = ++allocator->time + step->count + 1; /* the next step's own tick, at which nothing is read */
        FOR_RANGE (i, step->count) {
            allocator->time++;
            const Group *group = is_alu_clause(step) ? &allocator->schedule->groups.items[step->first + i] : NULL;
            FOR_RANGE (n, group ? group->count : 0)
                offer_clause_temporary(allocator, group->instructions[n].result, after, free_at);
        }
    }
}

static void add_component(RegisterRequest *request, LiveRange range, unsigned channel) {
    request->ranges[request->count] = range;
    request->allowed[request->count++] = (uint8_t)(1u << channel);
}

static void add_request(Allocator *allocator, const RegisterRequest *request, TempId requester) {
    if (!request->count)
        return;
    array_push(allocator->code->arena, &allocator->requests, *request);
    array_push(allocator->code->arena, &allocator->requesters, requester);
}

static void request_vector(Allocator *allocator, const Vector *vector) {
    RegisterRequest request = {.length = 1, .fixed = vector->gpr != NO_GPR, .index = vector->gpr};
    FOR_RANGE (i, vector->count) {
        TempId member = vector->members[i];
        if (allocator->needs_register[member])
            add_component(&request, allocator->ranges[member], temp_at(allocator->code, member)->channel);
    }
    add_request(allocator, &request, vector->members[0]);
}

/* An index may reach any cell, so each lives as long as all. */
static void request_array(Allocator *allocator, const CellArray *array) {
    LiveRange range = {UINT32_MAX, 0};
    FOR_RANGE (cell, array->length * array->width) {
        LiveRange touched = allocator->ranges[array->first + cell];
        if (touched.start)
            range = (LiveRange){MIN(range.start, touched.start), MAX(range.end, touched.end)};
    }
    RegisterRequest request = {.length = array->length};
    FOR_RANGE (component, range.end ? array->width : 0)
        add_component(&request, range, temp_at(allocator->code, array->first + component * array->length)->channel);
    add_request(allocator, &request, array->first);
}

static void make_requests(Allocator *allocator) {
    Code *code = allocator->code;
    FOR_EACH (const Vector, vector, &code->vectors)
        request_vector(allocator, vector);
    FOR_EACH (const CellArray, array, &code->arrays)
        request_array(allocator, array);
    FOR_RANGE (id, code->temps.count) {
        const Temp *temp = temp_at(code, id);
        if (allocator->needs_register[id] && temp->gpr == NO_GPR && !temp->vector && !temp->array) {
            RegisterRequest request = {.length = 1};
            add_component(&request, allocator->ranges[id], temp->channel);
            add_request(allocator, &request, id);
        }
    }
}

static void grant(Allocator *allocator, TempId requester, uint32_t gpr) {
    Code *code = allocator->code;
    const Vector *vector = &code->vectors.items[temp_at(code, requester)->vector];
    const CellArray *array = &code->arrays.items[temp_at(code, requester)->array];
    FOR_RANGE (i, vector->count)
        if (allocator->needs_register[vector->members[i]])
            temp_at(code, vector->members[i])->gpr = (uint8_t)gpr;
    FOR_RANGE (cell, array->length * array->width)
        temp_at(code, array->first + cell)->gpr = (uint8_t)(gpr + cell % array->length);
    if (!vector->count)
        temp_at(code, requester)->gpr = (uint8_t)gpr;
}

uint32_t r600_allocate(Code *code, const Schedule *schedule) {
    Allocator allocator = {code, schedule, .time = INPUT_TIME,
                           .needs_register = NEW_ARRAY(code->arena, bool, code->temps.count)};
    find_ranges(&allocator);
    assign_clause_temporaries(&allocator);
    make_requests(&allocator);
    uint32_t count = allocate_registers(code->arena, allocator.requests.items, allocator.requests.count);
    if (count > R600_FIRST_CLAUSE_TEMPORARY)
        fail(code->job, at(0), "the %s shader needs %u registers, which is past the limit NUM_GPRS (%d)",
             code->stage == SWZ_STAGE_VERTEX ? "vertex" : "fragment", (unsigned)count, R600_FIRST_CLAUSE_TEMPORARY);
    FOR_RANGE (i, allocator.requests.count)
        grant(&allocator, allocator.requesters.items[i], allocator.requests.items[i].index);
    return MAX(MAX(count, code->input_gprs), 1);
}
