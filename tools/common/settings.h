/* The parts of a command line that glslc and glslangValidator have in common. */
#ifndef TOOLS_COMMON_SETTINGS_H
#define TOOLS_COMMON_SETTINGS_H

#include "common/input.h"
#include "compat/compat.h"

typedef struct Settings {
    swz_options options;
    Buffer macros, limits, shifts, folders; /* the arrays that the options point to */
} Settings;

Settings default_settings(void);
void add_macro(Settings *settings, swz_macro macro);
void add_shift(Settings *settings, swz_binding_shift shift);
void add_folder(Settings *settings, const char *folder);

/* Pairs of a name and a number. Gives NULL, or what is wrong. */
const char *add_limits(Settings *settings, const char *text);
void print_limits(void);

/* "vulkan1.2" */
bool set_vulkan_version(swz_options *options, const char *name);

/* "1.5" */
bool set_spirv_version(swz_options *options, const char *number);

/* The options, set to find includes through `inputs`, which this starts. */
swz_options options_for(const Settings *settings, Inputs *inputs);

#endif
