#include "common/settings.h"

Settings default_settings(void) {
    Settings settings = {COMPAT_OPTIONS};
    buffer_append(&settings.limits, compat_limits, sizeof compat_limits);
    return settings;
}

void add_macro(Settings *settings, swz_macro macro) {
    buffer_append(&settings->macros, &macro, sizeof macro);
}

/* The library heeds the last shift that applies, and in glslang one for a set outranks one for all. So those go last.
 */
void add_shift(Settings *settings, swz_binding_shift shift) {
    size_t place = settings->shifts.size / sizeof shift;
    buffer_append(&settings->shifts, &shift, sizeof shift);
    swz_binding_shift *shifts = (void *)settings->shifts.data;
    for (; shift.set < 0 && place && shifts[place - 1].set >= 0; place--)
        shifts[place] = shifts[place - 1];
    shifts[place] = shift;
}

void add_folder(Settings *settings, const char *folder) {
    buffer_append(&settings->folders, &folder, sizeof folder);
}

const char *add_limits(Settings *settings, const char *text) {
    static const char spaces[] = " \t\r\n";
    char *rest;
    for (const char *name = strtok_r(keep_string(text, strlen(text)), spaces, &rest); name;
         name = strtok_r(NULL, spaces, &rest)) {
        const char *ours = translate_limit(name), *number = strtok_r(NULL, spaces, &rest);
        int64_t value;
        if (!ours)
            return keep_printf("invalid resource limit: %s", name);
        if (!number)
            return keep_printf("missing value after limit: %s", name);
        if (!parse_integer(number, INT32_MIN, INT32_MAX, &value))
            return keep_printf("invalid integer: '%s'", number);
        if (*ours)
            buffer_append(&settings->limits, &(swz_limit){ours, (int32_t)value}, sizeof(swz_limit));
    }
    return NULL;
}

void print_limits(void) {
    swz_limit limit;
    for (size_t i = 0; swz_get_limit(i, &limit); i++)
        printf("%s %d\n", limit.name, limit.value);
}

bool set_vulkan_version(swz_options *options, const char *name) {
    return after_prefix(name, "vulkan") && swz_set_target(options, name);
}

bool set_spirv_version(swz_options *options, const char *number) {
    int minor = word_index(number, "1.0|1.1|1.2|1.3|1.4|1.5|1.6");
    options->spirv_version = minor < 0 ? 0 : 100 + 10 * (unsigned)minor;
    return minor >= 0;
}

swz_options options_for(const Settings *settings, Inputs *inputs) {
    *inputs = (Inputs){(const void *)settings->folders.data, settings->folders.size / sizeof(char *)};
    swz_options options = settings->options;
    options.macros = (const void *)settings->macros.data;
    options.macro_count = settings->macros.size / sizeof(swz_macro);
    options.limits = (const void *)settings->limits.data;
    options.limit_count = settings->limits.size / sizeof(swz_limit);
    options.binding_shifts = (const void *)settings->shifts.data;
    options.binding_shift_count = settings->shifts.size / sizeof(swz_binding_shift);
    options.include = find_include;
    options.include_user = inputs;
    return options;
}
