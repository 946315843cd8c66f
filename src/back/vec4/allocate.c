/* Gives each group and array its registers, and turns each instruction so that lane i is channel i. */
#include "back/vec4/program.h"

void check_temporaries(const Vec4Program *program, uint32_t need, Position position) {
    Job *job = program->module->job;
    if (need > (uint32_t)job->limits[LIMIT_MAX_TEMPORARIES])
        fail_limit(job, at(position), LIMIT_MAX_TEMPORARIES,
                   arena_printf(job->arena, "the need for %u temporaries", need));
}

/* One for each group, then one for each array. */
static RegisterRequest *make_requests(Vec4Program *program) {
    const LiveRange *ranges = measure_live_ranges(program);
    RegisterRequest *requests =
        NEW_ARRAY(program->module->job->scratch, RegisterRequest, program->groups.count + program->arrays.count);
    RegisterRequest *request = requests;
    FOR_EACH (Group, group, &program->groups) {
        request->count = group->count;
        FOR_RANGE (index, group->count) {
            request->ranges[index] = ranges[group->members[index]];
            request->allowed[index] = program->scalars.items[group->members[index]].allowed;
        }
        request++;
    }
    FOR_RANGE (array, program->arrays.count) {
        request->count = program->arrays.items[array].width;
        request->length = program->arrays.items[array].length;
        FOR_RANGE (index, request->count) {
            request->ranges[index] = ranges[program->scalars.count + array];
            request->allowed[index] = ALL_CHANNELS;
        }
        request++;
    }
    return requests;
}

static void place_lane(const Vec4Program *program, const RegisterRequest *requests, Lane *lane) {
    if (lane->file == FILE_ARRAY) {
        const RegisterRequest *request = &requests[program->groups.count + lane->dimension];
        *lane = (Lane){request->index + lane->index, FILE_TEMPORARY, request->channels[lane->channel], lane->modifiers};
    } else if (lane->file == FILE_TEMPORARY) {
        const Group *group = group_of(program, lane->index);
        const RegisterRequest *request = &requests[group - program->groups.items];
        unsigned member = 0, component = component_of(program, lane->index);
        while (group->members[member] != component)
            member++;
        lane->index = request->index;
        lane->channel = request->channels[member];
    }
}

static void turn_to_channels(Instruction *instruction) {
    Instruction old = take_lanes(instruction);
    FOR_EACH_LANE (lane, &old.result)
        put_lane(instruction, lane->channel, *lane, &old, lane - old.result.lanes);
}

void assign_registers(Vec4Program *program) {
    RegisterRequest *requests = make_requests(program);
    program->temporary_count =
        allocate_registers(program->module->job->scratch, requests, program->groups.count + program->arrays.count);
    check_temporaries(program, program->temporary_count, program->module->main->position);
    FOR_RANGE (array, program->arrays.count) {
        const RegisterRequest *request = &requests[program->groups.count + array];
        program->arrays_first = array ? MIN(program->arrays_first, request->index) : request->index;
        program->arrays_end = MAX(program->arrays_end, request->index + request->length);
    }
    FOR_EACH (Instruction, instruction, &program->code) {
        FOR_EACH_READ (lane, instruction)
            place_lane(program, requests, lane);
        FOR_EACH_LANE (lane, &instruction->result)
            place_lane(program, requests, lane);
        turn_to_channels(instruction);
    }
}
