/* Scalars share a channel by forming a component, and components share a register by forming a group. */
#include "back/vec4/program.h"

uint32_t new_scalar(Vec4Program *program, unsigned allowed) {
    uint32_t scalar = program->scalars.count;
    array_push(program->arena, &program->scalars, (ScalarInfo){.component = scalar, .allowed = allowed});
    return scalar;
}

void group_result(Vec4Program *program, const Operand *result) {
    Group group = {0};
    FOR_EACH_LANE (lane, result) {
        group.members[group.count++] = lane->index;
        scalar_of(program, *lane)->group = program->groups.count;
    }
    array_push(program->arena, &program->groups, group);
}

uint32_t component_of(const Vec4Program *program, uint32_t scalar) {
    ScalarInfo *scalars = program->scalars.items;
    while (scalars[scalar].component != scalar) {
        scalars[scalar].component = scalars[scalars[scalar].component].component;
        scalar = scalars[scalar].component;
    }
    return scalar;
}

Group *group_of(const Vec4Program *program, uint32_t scalar) {
    return &program->groups.items[program->scalars.items[component_of(program, scalar)].group];
}

bool share_register(const Vec4Program *program, Lane a, Lane b) {
    if (!same_kind(a, b))
        return false;
    if (a.file == FILE_TEMPORARY)
        return group_of(program, a.index) == group_of(program, b.index);
    return a.file == FILE_IMMEDIATE || a.index == b.index;
}

/* A component may take any channel, or only one. */
static bool channels_suffice(const uint8_t *allowed, unsigned count) {
    unsigned claimed = 0;
    FOR_RANGE (index, count) {
        if (allowed[index] == ALL_CHANNELS)
            continue;
        if (!allowed[index] || claimed & allowed[index])
            return false;
        claimed |= allowed[index];
    }
    return true;
}

bool unite_groups(Vec4Program *program, uint32_t first, uint32_t second, const ComponentPair *pairs, unsigned count) {
    ScalarInfo *scalars = program->scalars.items;
    Group *kept = group_of(program, first), *joining = group_of(program, second);
    uint32_t all[8], total = kept->count;
    memcpy(all, kept->members, sizeof kept->members);
    if (joining != kept) {
        memcpy(all + total, joining->members, sizeof joining->members);
        total += joining->count;
    }
    if (total - count > 4)
        return false;

    Group united = {0};
    uint8_t allowed[4];
    FOR_RANGE (index, total) {
        unsigned channels = scalars[all[index]].allowed;
        bool absorbed = false;
        FOR_RANGE (pair, count) {
            absorbed |= pairs[pair].second == all[index];
            if (pairs[pair].first == all[index])
                channels &= scalars[pairs[pair].second].allowed;
        }
        if (!absorbed) {
            allowed[united.count] = channels;
            united.members[united.count++] = all[index];
        }
    }
    if (!channels_suffice(allowed, united.count))
        return false;

    FOR_RANGE (pair, count)
        scalars[pairs[pair].second].component = pairs[pair].first;
    FOR_RANGE (index, united.count) {
        scalars[united.members[index]].group = (uint32_t)(kept - program->groups.items);
        scalars[united.members[index]].allowed = allowed[index];
    }
    joining->count = 0;
    *kept = united;
    return true;
}

static void touch(const Vec4Program *program, Liveness *liveness, Lane lane, uint32_t time) {
    if (lane.file == FILE_TEMPORARY)
        liveness_touch(liveness, component_of(program, lane.index), time);
    else if (lane.file == FILE_ARRAY)
        liveness_touch(liveness, program->scalars.count + lane.dimension, time);
}

LiveRange *measure_live_ranges(Vec4Program *program) {
    Liveness liveness;
    liveness_start(&liveness, program->module->job->scratch, program->scalars.count + program->arrays.count);
    uint32_t declared = 0, before_copies = 0;
    FOR_RANGE (index, program->code.count) {
        const Instruction *instruction = &program->code.items[index];
        /* A loop starts after what is declared just above it. */
        uint32_t time = 2 * index + 2;
        for (; declared < program->arrays.count && program->arrays.items[declared].declared <= instruction->epoch;
             declared++)
            liveness_touch(&liveness, program->scalars.count + declared, time - 1);
        if (instruction->opcode == VEC4_BGNLOOP)
            liveness_enter_loop(&liveness, time);
        else if (instruction->opcode == VEC4_ENDLOOP)
            liveness_leave_loop(&liveness, time);
        FOR_EACH_READ (lane, instruction)
            touch(program, &liveness, *lane, time);
        /* A run of copies is put in order later, so all that it writes overlaps all that it reads. */
        bool is_copy = instruction->opcode == VEC4_COPY;
        FOR_EACH_LANE (lane, &instruction->result)
            touch(program, &liveness, *lane, is_copy ? before_copies + 1 : time);
        if (!is_copy && instruction->opcode != VEC4_NOP)
            before_copies = time;
    }
    return liveness_finish(&liveness);
}
