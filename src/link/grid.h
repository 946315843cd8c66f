/* The locations of one interface, four components each, and who holds them (GLSL 4.60, 4.4.1). */
#ifndef LINK_GRID_H
#define LINK_GRID_H

#include "link/linker.h"

/* What a variable takes of one location. */
typedef struct Cell {
    uint32_t location;
    uint32_t flags;             /* how it is interpolated */
    uint8_t components, scalar; /* a mask, and what they hold */
    const char *name;
    Position position;
} Cell;

typedef struct Slot {
    Variable *owners[4];
    Cell latest;
} Slot;

/* Start one with {arena}. */
typedef struct Grid {
    Arena *arena;
    bool narrow; /* a 64-bit vector of any width takes one location, as OpenGL's vertex inputs do */
    Array(Slot) slots;
    Array(Cell) cells; /* of the variable last traced */
} Grid;

/* Whether it states its own location, or those of its members. */
bool has_location(const Variable *variable);

/* The location that it ends before, without tracing it. */
uint64_t location_end(const Variable *variable, bool narrow);

/* Works out the variable's cells, as if at this location and component; members keep those that they state. */
void grid_trace(Grid *grid, const Variable *variable, uint32_t location, uint32_t component);
void grid_trace_stated(Grid *grid, const Variable *variable);

/* Gives the traced cells to the variable. */
void grid_claim(Grid *grid, Variable *variable);

/* Claims, and gives, the first location where the variable ends within `limit`; or UNSET. It takes only empty
 * locations, unless `component` is given, which then gets its first component. */
int32_t grid_place(Grid *grid, Variable *variable, uint32_t limit, int32_t *component);

/* Whether the traced cells lie in empty locations. */
bool grid_is_free(const Grid *grid);

/* Or else in free components, beside others of their kind. */
bool grid_can_share(const Grid *grid);

static inline Variable *grid_owner(const Grid *grid, uint32_t location, unsigned component) {
    return location < grid->slots.count ? grid->slots.items[location].owners[component] : NULL;
}

/* Claims the traced cells, and reports what they cannot share a location with. */
bool grid_claim_checked(Grid *grid, Job *job, Variable *variable);

/* Reports stated locations of inputs and outputs that overlap, or that are past the device's. */
void check_stated_locations(const Module *module);

#endif
