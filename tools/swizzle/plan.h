/* Turns commands into tasks, and settles where each one writes. */
#ifndef TOOLS_SWIZZLE_PLAN_H
#define TOOLS_SWIZZLE_PLAN_H

#include "swizzle/task.h"

typedef struct Plan {
    Task *tasks;
    size_t count;
} Plan;

/* Fails the call if a file has no stage, or two tasks would write one file. */
Plan plan_tasks(const Command *commands, size_t count);

/* Once they have run: of the tasks that name one depfile, the first is given the rules of all. False if none has one.
 */
bool gather_rules(Plan plan);

#endif
