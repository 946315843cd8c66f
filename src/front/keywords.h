/* What the tables of keywords and of type names tell each other. */
#ifndef FRONT_KEYWORDS_H
#define FRONT_KEYWORDS_H

#include "front/parser.h"

/* The versions from which a word is reserved even where it means nothing; 0 is never. */
typedef struct Reservation {
    uint16_t desktop, es;
} Reservation;

/* Whether this spells a numeric, sampler, texture or image type. If so, sets the word's type or what it misses. */
bool read_type_name(Parser *parser, const char *text, Word *word, Reservation *reserved);

#endif
