/* list_builtins opengl|vulkan STAGE-NUMBER VERSION PROFILE-NUMBER [EXTENSION...]
 *
 * Prints all that the tables hold for one language. A variable's line is its name, its storage and its type. An
 * overload's is its name, its result, and the rules and the type of each parameter. */
#include <stdio.h>
#include <stdlib.h>

#include "front/builtins.h"

typedef struct Listing {
    Language language;
    Module *module;
    int status;
} Listing;

static void list_overloads(Listing *listing, const char *name, uint16_t family) {
    Arena *arena = listing->module->arena;
    BuiltinSignatures overloads = {0};
    builtin_list(&listing->language, listing->module, family, NULL, 0, &overloads);
    FOR_EACH (BuiltinSignature, overload, &overloads) {
        printf("%s %s", name, type_name(arena, overload->return_type));
        FOR_RANGE (i, overload->parameter_count)
            printf(" %u:%s", overload->rules[i], type_name(arena, overload->parameters[i]));
        putchar('\n');

        BuiltinSignature found;
        if (!builtin_find_exact(&listing->language, listing->module, family, overload->parameters,
                                overload->parameter_count, &found) ||
            found.return_type != overload->return_type) {
            fprintf(stderr, "the quick search misses an overload of %s\n", name);
            listing->status = EXIT_FAILURE;
        }
    }
}

static void list_name(void *user, const char *name) {
    Listing *listing = user;
    BuiltinName found;
    if (!builtin_declare(&listing->language, listing->module, name, &found)) {
        list_overloads(listing, name, builtin_family(name));
        return;
    }
    const Variable *variable = found.variable;
    const Type *type = variable ? variable->type : global_inst(listing->module, found.constant)->type;
    printf("%s %s %s\n", name, variable ? storage_keyword(variable->storage) : "const",
           type_name(listing->module->arena, type));
}

int main(int count, char **arguments) {
    enum { FIRST_EXTENSION = 5 };
    static Heap heap = {.limit_bytes = UINT32_MAX};
    heap.allocator = malloc_allocator;
    static Arena arena = {.heap = &heap}, scratch = {.heap = &heap}, results = {.heap = &heap};
    if (count < FIRST_EXTENSION)
        return EXIT_FAILURE;
    if (setjmp(heap.escape))
        return EXIT_FAILURE;
    swz_options options = {.dialect = same_string(arguments[1], "vulkan") ? SWZ_DIALECT_VULKAN : SWZ_DIALECT_OPENGL};
    Job job;
    job_start(&job, &options, &arena, &scratch, &results);

    Listing listing = {{.job = &job, .stage = atoi(arguments[2])}};
    listing.module = module_new(&job, listing.language.stage);
    language_set_version(&listing.language, atoi(arguments[3]), atoi(arguments[4]), at(0));
    for (int i = FIRST_EXTENSION; i < count; i++)
        language_set_extension(&listing.language, arguments[i], BEHAVIOR_REQUIRE, at(0));
    builtin_visit_names(&listing.language, list_name, &listing);
    return job.error_count ? EXIT_FAILURE : listing.status;
}
