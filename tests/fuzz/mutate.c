/* Changes whole words and statements. Far more often than changed bytes, they get past the parser. */
#include <ctype.h>
#include <string.h>

#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

typedef struct Piece {
    const uint8_t *first, *end;
} Piece;

/* A word on one of these lines may stand for any other there. */
static const char *const families[] = {
    " float int uint bool double vec2 vec3 vec4 ivec2 ivec4 uvec3 bvec2 bvec4 dvec3 mat2 mat3 mat4 mat3x2 float[2] ",
    " 0 1 2 3 4 -1 7 31 32 255 65536 2147483647 0u 1u 0xFFFFFFFFu 0.0 1.0 -0.0 0.5 1e38 1e-45 true false ",
    " in out inout uniform buffer shared const varying attribute flat centroid patch invariant precise readonly highp ",
    " x y z w xy yx zw xyz zyx xyzw wzyx xx ",
    " sampler2D sampler3D samplerCube sampler2DArray sampler2DShadow isampler2D sampler2DRect image2D ",
    " location binding set component index offset align xfb_offset xfb_buffer stream constant_id ",
    " std140 std430 packed row_major push_constant ",
    " break continue return discard ",
    " if while switch ",
    " vert frag geom tesc tese comp ",
    " vulkan1.0 vulkan1.3 opengl glsl glsl120 glsl330 glsl460 essl100 essl300 essl320 tgsi arb r600 r700 gx2 ",
    " 110 120 130 140 150 330 400 430 450 460 ",
    " sin abs sign floor fract sqrt normalize length any all not transpose inverse dFdx isnan bitCount ",
    " min max mod pow step dot cross reflect distance equal lessThan outerProduct texture textureSize ",
    " + - * / % & | ^ << >> < == != && || , = += *= ",
};

static size_t pick(unsigned *seed, size_t count) {
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 8) % count;
}

static int character_class(uint8_t character) {
    return isalnum(character) || character == '_' ? 1 : character && strchr("+-*/%&|^<>=!", character) ? 2 : 0;
}

static Piece word_near(Piece text, unsigned *seed) {
    const uint8_t *first = text.first + pick(seed, (size_t)(text.end - text.first));
    while (first + 1 < text.end && !character_class(*first))
        first++;
    const uint8_t *end = first + 1;
    while (end < text.end && character_class(*end) == character_class(*first))
        end++;
    while (first > text.first && character_class(first[-1]) == character_class(*first))
        first--;
    return (Piece){first, end};
}

static Piece statement_near(Piece text, unsigned *seed) {
    Piece statement = word_near(text, seed);
    while (statement.first > text.first && !strchr(";{}\n", statement.first[-1]))
        statement.first--;
    while (statement.end < text.end && statement.end[-1] != ';')
        statement.end++;
    return statement;
}

static Piece relative_of(Piece word, Piece text, unsigned *seed) {
    size_t length = (size_t)(word.end - word.first);
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        for (const char *space = families[i]; space[1]; space = strchr(space + 1, ' ')) {
            if (strcspn(space + 1, " ") != length || memcmp(space + 1, word.first, length) != 0)
                continue;
            const char *other = families[i] + 1 + pick(seed, strlen(families[i]) - 1);
            while (other[-1] != ' ')
                other--;
            return (Piece){(const uint8_t *)other, (const uint8_t *)strchr(other, ' ')};
        }
    return word_near(text, seed);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    size_t choice = pick(&seed, 10);
    if (choice == 0 || size < 2)
        return LLVMFuzzerMutate(data, size, room);
    Piece text = {data, data + size}, old, new;
    if (choice <= 3) {
        old = statement_near(text, &seed);
        new = choice == 1 ? (Piece){data, data} : statement_near(text, &seed);
        old.end = choice == 3 ? old.first : old.end;
    } else {
        old = word_near(text, &seed);
        new = relative_of(old, text, &seed);
    }
    uint8_t copy[1024];
    size_t at = (size_t)(old.first - data), removed = (size_t)(old.end - old.first),
           added = (size_t)(new.end - new.first);
    if (added > sizeof copy || size - removed + added > room)
        return size;
    memcpy(copy, new.first, added);
    memmove(data + at + added, old.end, size - at - removed);
    memcpy(data + at, copy, added);
    return size - removed + added;
}
