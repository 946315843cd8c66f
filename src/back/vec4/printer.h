/* What the three printers share. */
#ifndef BACK_VEC4_PRINTER_H
#define BACK_VEC4_PRINTER_H

#include "back/vec4/program.h"

static inline char channel_name(unsigned channel) {
    return "xyzw"[channel];
}

static inline void print_subscript(Text *text, uint32_t index) {
    text_char(text, '[');
    text_unsigned(text, index);
    text_char(text, ']');
}

/* Nothing for all four channels. */
void print_write_mask(Text *text, const Operand *result);

/* Four channels, of which the unused repeat a used one; nothing for those in their own order. */
void print_swizzle(Text *text, const Operand *source);

/* As "SHADOW2D_ARRAY"; ARB programs spell theirs in the same way. */
void print_texture_target(Text *text, const Type *sampler);

/* A comment for each thing that the host supplies; each starts with one of the prefixes. */
void print_parameter_names(Text *text, const ParameterTable *table, const char *registers, const char *samplers);

#endif
