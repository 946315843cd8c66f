/* Joins the linker's results to the optimiser, which does not know them. */
#ifndef API_OPTIMIZE_H
#define API_OPTIMIZE_H

#include "link/link.h"
#include "opt/opt.h"

/* Optimises each stage and, unless the program is separable, across them. */
void optimize_program(Program *program, const OptSettings *settings);

#endif
