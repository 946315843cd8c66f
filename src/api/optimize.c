#include "api/optimize.h"

void optimize_program(Program *program, const OptSettings *settings) {
    LinkedStage stages[SWZ_STAGE_COUNT];
    uint32_t count = 0;
    FOR_EACH_STAGE (module, program) {
        LinkedStage *stage = &stages[count++];
        *stage = (LinkedStage){module};
        FOR_EACH (Varying, varying, &program->varyings)
            if (varying->producer == module && !varying->pinned && !program->separable &&
                varying->output->storage == STORAGE_OUTPUT && !varying->output->removed)
                array_push(program->job->arena, &stage->connections, (Connection){varying->output, varying->input});
    }
    optimize_stages(stages, count, settings);
}
