/* The calls that read R600 and R700 code. Each hands its job the bytes as if they were a source. */
#include "api/call.h"
#include "back/r600/disasm.h"

static const uint8_t *bytes_of(Job *job, const swz_source *file) {
    if (!file->text && file->length)
        fail_usage(job, "there are no bytes to read");
    return (const uint8_t *)file->text;
}

static void load(Call *call, Inputs inputs) {
    swz_gx2_shaders *shaders = NEW(call->job.results, swz_gx2_shaders);
    *shaders = gsh_read(&call->job, bytes_of(&call->job, inputs.sources), inputs.sources->length);
    call->outputs.gx2 = shaders;
}

static void disassemble(Call *call, Inputs inputs) {
    Job *job = &call->job;
    swz_target target = job->options->target;
    Text listing = {.arena = job->results};
    if (target == SWZ_TARGET_GX2) {
        load(call, inputs);
        r600_disassemble_shaders(job, call->outputs.gx2, &listing);
    } else if (target == SWZ_TARGET_R600 || target == SWZ_TARGET_R700) {
        R600Code code = {bytes_of(job, inputs.sources), inputs.sources->length,
                         target == SWZ_TARGET_R600 ? R600_CHIP_R600 : R600_CHIP_R700};
        r600_disassemble(job, &code, &listing);
    } else {
        fail_usage(job, "only code for the targets r600, r700 and gx2 can be disassembled");
    }
    add_text_output(job, &call->outputs, SWZ_STAGE_COUNT, "txt", &listing);
}

const swz_result *swz_gx2_load(swz_context *context, const void *file, size_t size) {
    return run_call(context, NULL, load, (Inputs){&(swz_source){.text = file, .length = size}});
}

const swz_result *swz_disassemble(swz_context *context, swz_target target, const void *code, size_t size) {
    return run_call(context, &(swz_options){.target = target}, disassemble,
                    (Inputs){&(swz_source){.text = code, .length = size}});
}
