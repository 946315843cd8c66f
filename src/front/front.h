/* The front end: GLSL text to IR. */
#ifndef FRONT_FRONT_H
#define FRONT_FRONT_H

#include "ir/ir.h"

/* Checks the source by its language's rules, and gives it as a module that is not yet linked. It adds the source to
 * the job's map. NULL if it reported an error. */
Module *front_compile(Job *job, const swz_source *source);

#endif
