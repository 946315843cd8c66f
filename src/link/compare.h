/* Whether two declarations of one thing agree. They may be in different modules, so types are compared by structure. */
#ifndef LINK_COMPARE_H
#define LINK_COMPARE_H

#include "link/linker.h"

typedef struct Declaration {
    Module *module;
    const Variable *variable;
} Declaration;

/* Two structs by their ids, or two constants, that were found equal. */
typedef struct Agreement {
    uint32_t here, there;
    uint32_t member_flags, setting; /* the rules and the stages that it holds for */
} Agreement;

/* A struct or a constant may be reached along a great many paths, and from many variables, but is compared once. */
typedef struct Agreements {
    HashIndex index;
    Array(Agreement) pairs;
} Agreements;

/* What must agree besides types, and the names and layouts of members. */
typedef struct MatchRules {
    uint32_t flags, member_flags; /* QualifierFlags */
    bool precision;               /* of the variable and of the members of structs */
    bool struct_names;
    bool instance_name;     /* both blocks have one, or neither */
    bool numbers;           /* locations, bindings and the like, where both state them; formats; initializers */
    bool unsized_fits;      /* an array with no size yet matches one of any size */
    bool prefix_fits;       /* one block may lack the last members of the other */
    bool one_vertex;        /* leave out the per-vertex array */
    bool shape_only;        /* not the names or qualifiers of members either */
    Agreements *agreements; /* kept from one comparison to the next, or NULL */
} MatchRules;

bool declarations_agree(Declaration here, Declaration there, MatchRules rules);

/* Likewise, but reports the first difference, and shows both declarations. */
bool check_declarations_agree(Declaration here, Declaration there, MatchRules rules);

/* Two declarations of gl_PerVertex. */
void check_per_vertex_blocks_agree(Module *our_module, const Type *ours, Module *their_module, const Type *theirs);

/* Whether the built-in is gl_in or gl_out, or one of the members of gl_PerVertex that are variables of their own. */
bool in_per_vertex_block(const Module *module, const Variable *variable);

/* "the uniform block 'Frame'" */
const char *describe_variable(Job *job, const Variable *variable);

/* Gives `into` each number that only `from` states. */
void adopt_stated_numbers(Qualifiers *into, const Qualifiers *from);

#endif
