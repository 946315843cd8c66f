/* One compile or one link. It prints nothing and replaces no file: it leaves both ready for its batch. */
#ifndef TOOLS_SWIZZLE_TASK_H
#define TOOLS_SWIZZLE_TASK_H

#include "common/output.h"
#include "swizzle/command.h"

typedef struct Task {
    const Command *command;
    const char *const *files;
    size_t file_count;
    const char *output;   /* NULL for none; for `link`, a folder */
    bool lacks_extension; /* the output's name is completed with the code's extension */
    bool is_alone;        /* so interrupts are not held until it begins to write */

    int status;
    Buffer messages, printed;
    Buffer rule, depfile; /* a make rule, and the path of its file, which tasks may share */
    Staging staging;
} Task;

/* The steps of a task, in order. Each sets the status and adds a message if it fails. */
void run_task(Task *task, swz_context *context);
void stage_rule(Task *task, swz_context *context);
void report_clash(Task *task, swz_context *context); /* if check_staged_files() found one */
void commit_task(Task *task, swz_context *context);

#endif
