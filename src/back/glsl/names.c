/* Names: the source's wherever they can stay. */
#include <stdlib.h>

#include "back/glsl/printer.h"

enum { WORD_SIZE = 20, LONGEST_NAME = 200 };

/* clang-format off */
/* Of any version, apart from the names of types; and the functions that older shaders like to name a sampler after. */
static const char keywords[][WORD_SIZE] = {
    "active", "asm", "atomic_uint", "attribute", "bool", "break", "buffer", "case", "cast", "centroid", "class",
    "coherent", "common", "const", "continue", "default", "defined", "demote", "discard", "do", "double", "else",
    "enum", "extern", "external", "false", "filter", "fixed", "flat", "float", "for", "goto", "half", "highp", "if",
    "in", "inline", "inout", "input", "int", "int64_t", "interface", "invariant", "layout", "long", "lowp", "main",
    "mediump", "namespace", "noinline", "noperspective", "out", "output", "packed", "partition", "patch", "precise",
    "precision", "public", "readonly", "resource", "restrict", "return", "row_major", "sample", "shared", "short",
    "sizeof", "smooth", "static", "struct", "subroutine", "superp", "switch", "template", "texelFetch", "texture",
    "textureGather", "textureGrad", "textureLod", "textureOffset", "textureProj", "textureSize", "this", "true",
    "typedef", "uint", "uint64_t", "uniform", "union", "unsigned", "using", "varying", "void", "volatile", "while",
    "writeonly"};
/* clang-format on */

static int compare_words(const void *name, const void *word) {
    return strcmp(name, word);
}

static bool is_keyword(const char *name) {
    return bsearch(name, keywords, COUNT_OF(keywords), WORD_SIZE, compare_words) != NULL;
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool is_shape_and_variant(const char *rest) {
    static const char words[][8] = {"1D",    "2D",     "3D",   "Cube", "Buffer", "Rect", "MS",
                                    "Array", "Shadow", "Proj", "Lod",  "Grad",   "EXT",  "ARB"};
    const char *start = rest;
    FOR_RANGE (i, COUNT_OF(words))
        if (starts_with(rest, words[i]))
            rest += strlen(words[i]);
    return rest != start && !*rest;
}

/* Such as "dvec3", "usampler2DArray", "shadow2DProj" and "imageCube". */
static bool names_type_or_lookup(const char *name) {
    static const char sized[][4] = {"vec", "mat"}, shaped[][8] = {"sampler", "image", "texture", "shadow"};
    FOR_RANGE (prefix, name[0] && strchr("bdfhiu", name[0]) ? 2 : 1) {
        const char *rest = name + prefix;
        FOR_RANGE (i, COUNT_OF(sized))
            if (starts_with(rest, sized[i]) && rest[3] >= '2' && rest[3] <= '4' &&
                (!rest[4] || (rest[4] == 'x' && is_digit(rest[5]) && !rest[6])))
                return true;
        FOR_RANGE (i, COUNT_OF(shaped))
            if (starts_with(rest, shaped[i]) && is_shape_and_variant(rest + strlen(shaped[i])))
                return true;
    }
    return false;
}

const char *glsl_free_spelling(Arena *arena, const char *name) {
    if (starts_with(name, "gl_") || starts_with(name, "GL_"))
        name = arena_printf(arena, "swz%s", name + strlen("gl"));
    if (strstr(name, "__")) {
        Text text = {.arena = arena};
        for (const char *next = name; *next; next++) {
            text_char(&text, *next);
            if (next[0] == '_' && next[1] == '_')
                text_char(&text, '0');
        }
        return text_finish(&text);
    }
    return is_keyword(name) || names_type_or_lookup(name) ? arena_printf(arena, "%s_", name) : name;
}

typedef struct Name {
    const Function *owner; /* of a local name */
    uint32_t last_suffix;
} Name;

/* Takes the name if it is free. `*entry` is then its record, and otherwise that of the name in the way. */
static bool claim(Printer *printer, const char *name, const Function *owner, Name **entry) {
    void **slot = string_map_slot(printer->arena, &printer->names, name);
    bool is_free = !*slot || (owner && ((Name *)*slot)->owner && ((Name *)*slot)->owner != owner);
    if (!*slot)
        *slot = NEW(printer->arena, Name);
    *entry = *slot;
    if (is_free)
        **entry = (Name){owner};
    return is_free;
}

const char *glsl_keep_name(Printer *printer, const char *name) {
    Name *entry;
    claim(printer, name, NULL, &entry);
    return name;
}

static bool is_identifier(const char *name) {
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    return length && length <= LONGEST_NAME && !name[length] && !is_digit(name[0]);
}

const char *glsl_new_name(Printer *printer, const char *wanted, bool local) {
    const Function *owner = local ? printer->function : NULL;
    bool is_nameless = !wanted || !is_identifier(wanted);
    const char *base = is_nameless ? "t" : glsl_free_spelling(printer->arena, wanted);
    Name *first, *other;
    /* A variable of the interface may hide a built-in function, as it did in the source. Ours must not. */
    if (claim(printer, base, owner, &first) && !is_nameless && !printer->target.builtin_family(base))
        return base;
    for (;;) {
        Text text = {.arena = printer->arena};
        text_string(&text, base);
        if (!is_nameless && *array_last(&text) != '_')
            text_char(&text, '_');
        text_unsigned(&text, ++first->last_suffix);
        if (claim(printer, text_finish(&text), owner, &other))
            return text.items;
    }
}

const char *glsl_member_name(Printer *printer, const Member *member) {
    if (member->qualifiers.builtin)
        return glsl_builtin_name(printer, member->qualifiers.builtin, member->name);
    return printer->target.native ? member->name : glsl_free_spelling(printer->arena, member->name);
}
