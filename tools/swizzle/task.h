/* One compile or one link. It prints nothing and replaces no file: it leaves both ready for its batch. */
#ifndef TOOLS_SWIZZLE_TASK_H
#define TOOLS_SWIZZLE_TASK_H

#include "common/output.h"
#include "swizzle/command.h"

typedef struct Task {
    const Command *command;
    const char *const *files;
    size_t file_count;
    const char *output;    /* NULL for none; for `link`, a folder */
    bool lacks_extension;  /* the output's name is completed with the code's extension */
    bool holds_interrupts; /* it is alone, so it does that itself when it begins to write */

    int status;
    Buffer messages, printed;
    Buffer rule; /* for the depfile that -MF names, which tasks share */
    Staging staging;
} Task;

void run_task(Task *task, swz_context *context);

/* Adds a message, and makes the status EXIT_CALL_FAULT. */
void fail_task(Task *task, swz_context *context, const char *format, ...) PRINTF_LIKE(3);

#endif
