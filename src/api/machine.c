#include "api/machine.h"

#include <limits.h>

#include "api/optimize.h"
#include "api/pipeline.h"

void lower_program(Program *program, const Capabilities *(*capabilities_of)(const Module *module)) {
    /* The first round suits what all the stages lack, and each stage's own round does the rest. */
    Capabilities common = {UINT_MAX};
    FOR_EACH_STAGE (module, program)
        common.lacks &= capabilities_of(module)->lacks;
    OptSettings settings = machine_settings(program->job, &common);
    bool across_stages = program->job->options->optimization != SWZ_OPTIMIZE_NONE;
    FOR_EACH_STAGE (module, program) {
        freeze_specializations(module);
        if (!across_stages)
            optimize_module(module, &settings);
    }
    if (across_stages)
        optimize_program(program, &settings);
    after_program_step(program, "optimising");
    FOR_EACH_STAGE (module, program)
        lower_for_machine(module, capabilities_of(module));
    after_program_step(program, "lowering");
}
