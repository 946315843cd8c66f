/* The language that one source is written in: its version, stage and extensions. */
#ifndef FRONT_LANGUAGE_H
#define FRONT_LANGUAGE_H

#include "ir/ir.h"

typedef enum Extension {
    NO_EXTENSION,
#define EXTENSION(name, ...) name,
#include "front/extensions.def"
#undef EXTENSION
    EXTENSION_COUNT
} Extension;

enum { EXTENSION_WORDS = (EXTENSION_COUNT + 63) / 64, MOST_EXTENSIONS_PER_FEATURE = 6 };

typedef struct Language {
    Job *job;
    swz_stage stage;
    Dialect dialect;
    Range version_range;
    bool version_is_assumed;
    uint64_t enabled[EXTENSION_WORDS], warned[EXTENSION_WORDS];      /* with all that they imply */
    uint64_t asked[EXTENSION_WORDS], asked_to_warn[EXTENSION_WORDS]; /* as #extension named them */
} Language;

/* Where something exists: from a desktop version on, from an ES version on (0 is never), or with any of the extensions.
 * For example (Availability){400, 320, {ARB_gpu_shader5, OES_gpu_shader5}}. */
typedef struct Availability {
    uint16_t desktop, es;
    uint16_t extensions[MOST_EXTENSIONS_PER_FEATURE];
} Availability;

static inline bool has_extension(const Language *language, Extension extension) {
    return language->enabled[extension / 64] >> (extension % 64) & 1;
}

static inline bool has_version(const Language *language, unsigned desktop, unsigned es) {
    unsigned least = language->dialect.es ? es : desktop;
    return least && language->dialect.version >= least;
}

static inline bool is_available(const Language *language, const Availability *availability) {
    if (has_version(language, availability->desktop, availability->es))
        return true;
    for (unsigned i = 0; i < MOST_EXTENSIONS_PER_FEATURE && availability->extensions[i]; i++)
        if (has_extension(language, availability->extensions[i]))
            return true;
    return false;
}

static inline bool warns_of(const Language *language, Extension extension) {
    return language->warned[extension / 64] >> (extension % 64) & 1;
}

/* Available, and not only through an extension that is set to `warn`. */
static inline bool is_quietly_available(const Language *language, const Availability *availability) {
    if (has_version(language, availability->desktop, availability->es))
        return true;
    for (unsigned i = 0; i < MOST_EXTENSIONS_PER_FEATURE && availability->extensions[i]; i++)
        if (has_extension(language, availability->extensions[i]) && !warns_of(language, availability->extensions[i]))
            return true;
    return false;
}

/* Whether this source could enable it, and so has its macro. */
bool language_offers(const Language *language, Extension extension);

/* Reports "`what` needs #version 400 or #extension GL_ARB_gpu_shader5", naming only what this source could use. */
COLD void report_unavailable(const Language *language, const Availability *availability, Range range, const char *what);

/* Reports what is not available, and warns if only an extension set to `warn` allows it. */
bool check_available(const Language *language, const Availability *availability, Range range, const char *what);

bool is_es_version(unsigned version);
bool is_desktop_version(unsigned version);

/* ---- For the preprocessor ---- */

/* Settles the dialect from #version and the options, and reports a version that does not exist. `version` is 0 where
 * the source has no #version. The stage is checked by language_finish(), since an extension can supply it. */
void language_set_version(Language *language, unsigned version, swz_profile profile, Range range);
void language_finish(Language *language);

typedef enum ExtensionBehavior { BEHAVIOR_DISABLE, BEHAVIOR_WARN, BEHAVIOR_ENABLE, BEHAVIOR_REQUIRE } ExtensionBehavior;

/* Carries out #extension, for "all" too, with the extensions that it implies. Reports its own errors. */
void language_set_extension(Language *language, const char *name, ExtensionBehavior behavior, Range range);

/* Whether this is a macro that the language defines as a number: __VERSION__, VULKAN, GL_ES, a profile's or an
 * extension's. It is asked when a name is first seen, so nothing is defined at the start. */
bool language_macro(const Language *language, const char *name, int *value);

const char *extension_name(Extension extension); /* with its "GL_" */

/* Follows an error that suggests --dialect. The rest would be read by the wrong rules too, so the call ends, except in
 * the drop-in commands, which have no other dialect. */
static inline void stop_for_dialect(const Language *language) {
    if (!language->job->options->never_port)
        job_stop(language->job);
}

#endif
