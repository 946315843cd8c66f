/* Finds the name that a misspelt one was meant to be. */
#include "front/parser.h"

enum { LONGEST_NAME = sizeof((Speller *)0)->copy - 1 };

/* Edits cost two, a change of case one (optimal string alignment distance). It gives up past `most`. */
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length, unsigned most) {
    uint8_t rows[3][LONGEST_NAME + 1] = {{0}};
    FOR_RANGE (i, a_length + 1) {
        uint8_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        unsigned least = 2 * i;
        FOR_RANGE (j, b_length + 1) {
            if (!i || !j) {
                row[j] = 2 * (i + j);
                continue;
            }
            unsigned change = a[i - 1] == b[j - 1] ? 0 : (a[i - 1] ^ b[j - 1]) == 0x20 ? 1 : 2;
            row[j] = MIN(above[j - 1] + change, MIN(above[j], row[j - 1]) + 2u);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 2);
            least = MIN(least, row[j]);
        }
        if (least > most)
            return least;
    }
    return rows[a_length % 3][b_length];
}

void offer_spelling(void *user, const char *candidate) {
    Speller *speller = user;
    size_t given_length = strlen(speller->given), length = strlen(candidate);
    if (given_length > LONGEST_NAME || length > LONGEST_NAME || length > given_length + 3 || given_length > length + 3)
        return;

    unsigned most = given_length < 3 ? 1 : given_length < 6 ? 2 : given_length < 12 ? 4 : 6;
    unsigned distance = edit_distance(speller->given, given_length, candidate, length, most);
    if (distance && distance <= most && (!speller->best || distance < speller->distance)) {
        speller->best = memcpy(speller->copy, candidate, length + 1);
        speller->distance = distance;
    }
}

const char *spelling_hint(Parser *parser, const Speller *speller) {
    return speller->best ? arena_printf(parser->scratch, "; did you mean '%s'?", speller->best) : "";
}
