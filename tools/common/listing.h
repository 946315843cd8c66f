/* Text for other programs to read: make rules and C arrays. */
#ifndef TOOLS_COMMON_LISTING_H
#define TOOLS_COMMON_LISTING_H

#include "common/input.h"

/* Adds to the targets with which a rule begins. Paths are escaped as make and Ninja expect. */
void append_make_target(Buffer *rule, const char *path);

/* Ends a rule whose targets have been written: the colon, then each file that was read, in order. */
void append_prerequisites(Buffer *rule, const Inputs *inputs);

/* Hexadecimal numbers of `width` bytes each, with commas between them, and `line_break` after every `per_line`. */
void append_numbers(Buffer *text, const void *data, size_t count, size_t width, size_t per_line,
                    const char *line_break);

bool is_c_identifier(const char *name);

/* A definition of an array: words for SPIR-V, and otherwise bytes. What a C name cannot hold becomes '_'. */
void append_c_array(Buffer *text, const char *name, const swz_output *output);

#endif
