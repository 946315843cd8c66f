/* Copies from a unit, which is only read, into a module of this job's. Types are interned again by structure. */
#ifndef LINK_IMPORT_H
#define LINK_IMPORT_H

#include "link/linker.h"

/* The structs, blocks and pointers of the module, which all its importers share. */
typedef struct NamedTypes {
    HashIndex index;
    Array(const Type *) types;
} NamedTypes;

typedef struct Importer {
    Module *into;
    const Module *from;
    NamedTypes *named_types;
    uint32_t position_shift;
    const Type **types;               /* by the unit's ids */
    Value *globals;                   /* by the unit's; the caller maps variables */
    uint32_t *functions;              /* likewise */
    Array(const Type *) new_pointers; /* the unit's, whose blocks are still to copy */
} Importer;

/* Copies all constants, and adds the unit's sources to the job's. */
void import_start(Importer *importer, Module *into, NamedTypes *named_types, Unit unit);
void import_finish(Importer *importer);

static inline Position import_position(const Importer *importer, Position position) {
    return position ? position + importer->position_shift : 0;
}

static inline Value import_value(const Importer *importer, Value value) {
    return is_global(value) ? importer->globals[value & ~GLOBAL_VALUE] : value;
}

const Type *import_type(Importer *importer, const Type *type);
Qualifiers import_qualifiers(Importer *importer, Qualifiers qualifiers);

/* Gives the copies, followed by `rest`. */
const Annotation *import_annotations(Importer *importer, const Annotation *list, const Annotation *rest);
Stream import_body(Importer *importer, const Stream *body);

#endif
