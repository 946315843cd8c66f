#include <errno.h>

#include "common/output.h"
#include "swizzle/command.h"

int run_disasm(const Command *command) {
    if (command->file_count > 1)
        fail_call(command, "'disasm' takes one file");
    Inputs inputs = {0};
    const InputFile *file = read_input(&inputs, command->files[0]);
    if (!file)
        fail_call(command, "cannot read '%s': %s", command->files[0], strerror(errno));
    swz_context *context = must(swz_context_new(NULL));
    const swz_result *result = swz_disassemble(context, command->has_target ? command->options.target : SWZ_TARGET_GX2,
                                               file->text.data, file->text.size);
    if (result->status != SWZ_OK)
        fail_call(command, "%s: %s", file->name, result->diagnostics->message);
    bool written = write_output(command->output ? command->output : "-", result->outputs->data, result->outputs->size);
    swz_result_free(result);
    swz_context_free(context);
    free_inputs(&inputs);
    return written ? EXIT_SUCCESS : EXIT_CALL_FAULT;
}
