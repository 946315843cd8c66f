/* A type as OpenGL's queries see it (OpenGL 4.6, 7.3.1.1): a list of basic types and arrays of them, each with a name
 * such as "lights[1].colour". */
#ifndef LINK_LEAVES_H
#define LINK_LEAVES_H

#include "ir/ir.h"
#include "ir/layout.h"

typedef struct Leaf {
    const char *name;     /* without the "[0]" of an array; it holds only during the visit */
    const Type *type;     /* the basic type, or the array */
    const Type *element;  /* the basic type */
    uint32_t length;      /* 1 if it is no array */
    const uint32_t *path; /* the members and indices that lead to it */
    uint32_t depth;
    /* Where the walk is `laid_out`. */
    uint32_t offset;
    bool row_major;
} Leaf;

typedef struct LeafWalk {
    Job *job;
    void (*visit)(void *user, const Leaf *leaf);
    void *user;
    bool laid_out;
    uint8_t packing;
    bool first_element_only; /* of an outermost array, as with buffer variables */
    uint32_t offset;         /* of the whole */
    bool row_major;
} LeafWalk;

/* Members of a type with an empty name go without the dot. Fails at the limit ProgramResources. */
void walk_leaves(const LeafWalk *walk, const char *name, const Type *type);

/* The variable's, with the flags, precision and format that members on the way give. */
Qualifiers leaf_qualifiers(const Variable *variable, const Leaf *leaf);

/* Of an array of any depth; 1 for what is no array, 0 if it is unsized. */
uint32_t element_count(const Type *type);

/* The same arrays, of another element. */
const Type *with_element(Module *module, const Type *type, const Type *element);

/* A basic type, or an array of one. */
bool is_leaf(const Type *type);

#endif
