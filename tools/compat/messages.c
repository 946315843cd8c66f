#include <string.h>

#include "compat/compat.h"

enum { MOST_CAPTURES = 4 };

/* In our wording, '*' matches up to the text that follows it. In theirs, $1 is what the first '*' matched. */
static const char *const rewordings[][2] = {
    {"#error*", "'#error' :$1"},
    {"cannot include '*': it is *", "'#include' : Cannot find or open include file. for header name: $1"},
    {"cannot include '*': *", "'#include' : $2 for header name: $1"},
    {"unknown name '*'*", "'$1' : undeclared identifier$2"},
    {"#version must come first*", "'#version' : must occur first in shader"},
    {"expected ': enable'*", "'#extension' : ':' missing after extension name"},
    {"'*' is not a preprocessor directive", "'#' : invalid directive: $1"},
    {"'*' needs #*extension *", "'$1' : required extension not requested: $3"},
    {"'*' is void, so its return*", "'return' : void function cannot return a value"},
    {"the capability GroupNonUniform*needs SPIR-V 1.3*", "'subgroup op' : requires SPIR-V 1.3"},
    {"this texel offset is past the limit *", "'texel offset' : value is out of range: see gl_$1"},
    {"'local_size_*' is past the limit MaxMesh*", "'local_size' : too large, see gl_MaxMeshWorkGroupSizeEXT"},
    {"'local_size_*' is past the limit MaxTask*", "'local_size' : too large, see gl_MaxTaskWorkGroupSizeEXT"},
    /* Our wording of these two advises `swizzle link`. */
    {"'*' has no binding*", "'$1' : a block or sampler/texture/image requires layout(binding=X)"},
    {"'*' has no location*", "'$1' : SPIR-V requires location for user input/output and uniforms"},
};

typedef struct Capture {
    const char *text;
    size_t length;
} Capture;

static bool matches(const char *pattern, const char *text, Capture *captures) {
    size_t length = strcspn(pattern, "*");
    if (strncmp(text, pattern, length) != 0)
        return false;
    for (pattern += length, text += length; *pattern; pattern += length, text += length) {
        length = strcspn(++pattern, "*");
        const char *found = length ? memmem(text, strlen(text), pattern, length) : text + strlen(text);
        if (!found)
            return false;
        *captures++ = (Capture){text, (size_t)(found - text)};
        text = found;
    }
    return !*text;
}

void print_message(FILE *stream, const char *message) {
    Capture captures[MOST_CAPTURES] = {{message, strlen(message)}}, matched[MOST_CAPTURES];
    const char *form = "$1";
    for (size_t i = 0; i < sizeof rewordings / sizeof *rewordings; i++) {
        if (matches(rewordings[i][0], message, matched)) {
            memcpy(captures, matched, sizeof matched);
            form = rewordings[i][1];
            break;
        }
    }
    for (; *form; form++) {
        Capture piece = *form == '$' ? captures[*++form - '1'] : (Capture){form, 1};
        fwrite(piece.text, 1, piece.length, stream);
    }
    fputc('\n', stream);
}

void print_glslc_messages(FILE *stream, const swz_result *result, const char *name, Tally *tally) {
    for (size_t i = 0; i < result->diagnostic_count; i++) {
        const swz_diagnostic *diagnostic = &result->diagnostics[i];
        if (diagnostic->severity == SWZ_NOTE)
            continue; /* programs that read this form expect one line for each error */
        bool is_error = diagnostic->severity == SWZ_ERROR;
        if (!strstr(diagnostic->message, "'shader_stage' #pragma")) /* shaderc does not count those */
            ++*(is_error ? &tally->errors : &tally->warnings);
        if (diagnostic->file)
            fprintf(stream, "%s:%u", diagnostic->file, diagnostic->line);
        fprintf(stream, "%s: %s: ", diagnostic->file ? "" : name, is_error ? "error" : "warning");
        print_message(stream, diagnostic->message);
    }
}
