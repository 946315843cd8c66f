/* What the vec4 and R600 targets do alike before their back ends run. */
#ifndef API_MACHINE_H
#define API_MACHINE_H

#include "link/link.h"
#include "lower/lower.h"

/* Optimises and lowers every stage. Even -O0 needs SSA form, but it keeps the stages apart. */
void lower_program(Program *program, const Capabilities *(*capabilities_of)(const Module *module));

#endif
