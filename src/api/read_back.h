/* What each version of GLSL forbids is written once, in the front end. Output in another version than the source's is
 * held to those rules by reading it back. */
#ifndef API_READ_BACK_H
#define API_READ_BACK_H

#include "ir/ir.h"

/* Fails the module's job if the text breaks a rule of its own version. */
void read_back(const Module *module, const Text *glsl);

#endif
