/* A Radeon card made of the simulator, for Mesa's r600 driver to draw on. It is loaded with LD_PRELOAD, and
 * R700_MODEL names the chip. The driver must be told not to tile: see mesa_r600.py. */
#ifndef TESTS_R700_RADEON_H
#define TESTS_R700_RADEON_H

#include <radeon_drm.h>

#include "r700.h"

typedef struct Card {
    R700Model model;
    uint8_t *memory; /* a buffer's handle is the number of its first page */
} Card;

enum { PAGE_BITS = 12 };

/* Runs a stream of PM4 packets. */
bool radeon_run(const Card *card, const uint32_t *words, uint32_t count, const uint32_t *relocations, R700Error *error);

#endif
