/* The forward sweep. It reads a function once, from the top, and writes a new one. On the way it steps into inlined
 * calls, goes round unrolled loops and past branches that cannot be taken; keeps variables in slots, which gives SSA
 * form; and folds and numbers each instruction as it is made. Each step thus sees the results of all the others.
 *
 * Its source has no phis. "Source" Values index the function being read; all others index the one being written. */
#ifndef OPT_SWEEP_H
#define OPT_SWEEP_H

#include "ir/builder.h"
#include "opt/structure.h"
#include "opt/survey.h"

/* One scalar, vector or matrix of a variable that needs no memory. Those of one variable are neighbours. */
typedef struct Slot {
    const Type *type;
    Value value;
    uint32_t arm;   /* the latest in which its old value went on the trail */
    uint32_t depth; /* scopes that were open at its declaration */
    /* For one join or one loop at a time. */
    uint32_t stamp, note;
    NameId name;
    uint8_t flags;
} Slot;

/* A place that is kept in slots maps to the index of the first, with this bit. */
#define SLOT_VALUE 0x40000000u

static inline bool is_slot(Value value) {
    return (value & (GLOBAL_VALUE | SLOT_VALUE)) == SLOT_VALUE;
}

/* What a slot held before an arm changed it, or what it holds on an edge. */
typedef struct SlotRecord {
    uint32_t slot;
    Value value;
    uint32_t arm;
} SlotRecord;

typedef struct Edge {
    uint32_t first_record, end_record;
    uint32_t previous; /* to the same marker, plus one */
} Edge;

typedef struct EdgeList {
    uint32_t last, count;
} EdgeList;

typedef enum ScopeKind {
    /* These leave no trace. */
    SCOPE_FUNCTION,
    SCOPE_TAKEN_ARM, /* of an if whose condition is known */
    /* These are written as a REGION, which is taken back if nothing breaks out of it. */
    SCOPE_REGION,
    SCOPE_TAKEN_CASE,
    SCOPE_UNROLLED,
    /* These are written as they are. */
    SCOPE_IF,
    SCOPE_LOOP,
    SCOPE_SWITCH
} ScopeKind;

typedef struct Scope {
    ScopeKind kind;
    Value source_first; /* its first marker, or the call */
    Value source_next;  /* where to go on if the code becomes unreachable */
    Value first;        /* its first marker in the output */
    /* Indices of the innermost such scopes, this one included; 0 for none. */
    uint32_t written, breakable, loop;
    uint32_t trail_start, outer_arm;
    EdgeList exits;
    union {
        struct { /* SCOPE_FUNCTION */
            const FunctionPlan *caller;
            uint32_t caller_remap, first_copy;
        };
        struct { /* SCOPE_LOOP */
            EdgeList continues;
            Value shared_below; /* CONTINUING may use what the body defines above this */
            uint32_t first_carried;
        };
        struct { /* SCOPE_UNROLLED */
            uint32_t rounds_left, outer_copies;
            uint32_t guessed_size; /* of a round, if nothing says that `rounds_left` will do */
        };
    };
} Scope;

typedef struct Numbered {
    Value value;
    uint32_t hash, previous;
} Numbered;

typedef struct Output {
    const Variable *variable;
    uint32_t leaf;
    Value stored, store; /* the latest outside all constructs */
} Output;

typedef struct Sweep {
    Builder builder;
    Module *module;
    Arena *scratch;
    const OptSettings *settings;
    const Survey *survey;
    bool optimizing; /* or else it only inlines */
    bool loose_floats;
    bool worth_repeating; /* an index became constant, so its array may not need memory after all */

    const FunctionPlan *plan; /* of the function being read */
    Value next;               /* source */
    Value *remap;             /* by source Value; the end of `remaps` */
    WordArray remaps, mapped;
    Array(Scope) scopes;
    uint32_t continuing_depth;

    /* slots.c */
    bool uses_slots;
    /* For what edges carry and loops may write. Once it is negative, the output is wrong and will be thrown away. */
    int64_t join_fuel;
    Array(Slot) slots;
    Array(SlotRecord) trail, records;
    Array(Edge) edges;
    WordArray rows;
    uint32_t arm, arm_count, stamp;

    /* split.c, variables.c and inline.c */
    Value *variable_slots; /* by index */
    WordArray promoted;    /* indices of variables */
    Array(Output) outputs; /* one for each of the first slots */
    bool outputs_changed;
    Value last_return;
    WordArray copies; /* pairs of a slot and the local that stands for it during a call */

    /* loops.c and unroll.c */
    WordArray carried; /* slots with a phi at the head of an open loop */
    uint64_t unroll_fuel;
    bool guesses_rounds, guessed_wrong;
    uint32_t copy_count; /* that the enclosing unrolled loops make; saturating */

    /* numbering.c */
    uint32_t *buckets, bucket_mask;
    Array(Numbered) numbered;

    /* memory.c */
    Value last_write[MEMORY_SHARED + 1], last_read, last_control;
    HashIndex tables;
} Sweep;

/* Gives a kept function its new body, and says whether a second sweep would gain much. */
bool sweep_function(Function *function, const Survey *survey, const OptSettings *settings, bool optimizing,
                    bool loose_floats);

static inline const Function *source_function(const Sweep *sweep) {
    return &sweep->plan->source;
}

static inline const Inst *source_inst(const Sweep *sweep, Value source) {
    return inst_of(&sweep->plan->source, source);
}

static inline Inst *new_inst(const Sweep *sweep, Value value) {
    return inst_of(sweep->builder.function, value);
}

static inline const Type *new_type(const Sweep *sweep, Value value) {
    return new_inst(sweep, value)->type;
}

/* The Value that the next instruction will have. */
static inline Value next_value(const Sweep *sweep) {
    return sweep->builder.function->body.count;
}

static inline Value mapped(const Sweep *sweep, Value source) {
    return is_global(source) ? source : sweep->remap[source];
}

/* Likewise, but a variable may give its slots. */
static inline Value mapped_place(const Sweep *sweep, Value source) {
    if (!is_global(source))
        return sweep->remap[source];
    Value slots =
        sweep->variable_slots ? sweep->variable_slots[global_inst(sweep->module, source)->immediate] : NO_VALUE;
    return slots ? slots : source;
}

static inline Scope *top_scope(const Sweep *sweep) {
    return array_last(&sweep->scopes);
}

static inline void erase(Sweep *sweep, Value value) {
    erase_inst(new_inst(sweep, value));
}

/* ---- sweep.c ---- */

/* They hold until the next call. */
Value *map_operands(Sweep *sweep, const Inst *source);

/* Folds, simplifies and numbers an operation that has no effect and reads no memory that changes. */
Value emit(Sweep *sweep, Op op, const Type *type, uint32_t immediate, const Value *values, uint32_t count);

static inline Value emit1(Sweep *sweep, Op op, const Type *type, Value a) {
    return emit(sweep, op, type, 0, &a, 1);
}

static inline Value emit2(Sweep *sweep, Op op, const Type *type, Value a, Value b) {
    return emit(sweep, op, type, 0, (Value[]){a, b}, 2);
}

static inline Value emit_extract(Sweep *sweep, Value composite, uint32_t index) {
    return emit(sweep, OP_EXTRACT, part_type(new_type(sweep, composite), index), index, &composite, 1);
}

/* ---- scopes.c ---- */

/* Opens a scope at the source instruction just read, with `marker` and its operands unless that is OP_NOP. */
Scope *open_scope(Sweep *sweep, ScopeKind kind, Op marker, const Value *values, uint32_t count);

/* Writes the last marker of the innermost scope, and the phis after it. */
void close_scope(Sweep *sweep, Op marker, const Value *values, uint32_t count);
void close_region(Sweep *sweep);

/* Removes the markers of the innermost scope, which the caller has shown to be straight code. */
void take_back_scope(Sweep *sweep);

Value emit_control(Sweep *sweep, Op op, const Value *values, uint32_t count);

static inline void skip_to_marker(Sweep *sweep) {
    sweep->next = top_scope(sweep)->source_next;
}

void sweep_break(Sweep *sweep);
void break_unless(Sweep *sweep, Value condition);
void sweep_halt(Sweep *sweep, const Inst *source);

/* ---- slots.c ---- */

void add_slot(Sweep *sweep, const Type *type, NameId name, unsigned flags);
void assign_slot(Sweep *sweep, uint32_t index, Value value);

/* An arm is a run of code whose changes to slots can be undone. Both undo those of the scope's present arm. */
void start_arm(Sweep *sweep, const Scope *scope);
void end_arms(Sweep *sweep, const Scope *scope);

/* Notes an edge from here to a marker of `scope`, with what the slots hold. */
void add_edge(Sweep *sweep, const Scope *scope, EdgeList *edges);

/* Fills `rows`: for each slot that some edge changed, its index and then its value on each edge. The arm has ended. */
void tabulate_edges(Sweep *sweep, EdgeList edges);

/* Gives each row's slot a phi, unless all edges agree on a value that stands above `visible_below`. */
void join_rows(Sweep *sweep, uint32_t edge_count, Value visible_below);
Value emit_phi(Sweep *sweep, uint32_t index, const Value *values, uint32_t count);

/* ---- split.c ---- */

/* Slots that the type takes; 0 if it must stay in memory. */
uint32_t leaf_count(Sweep *sweep, const Type *type);
Value declare_slots(Sweep *sweep, const Type *type, NameId name, unsigned flags);

/* The slots of a source MEMBER or INDEX, from those of its operand. A part of a leaf gives that leaf. */
Value part_slots(Sweep *sweep, Value whole, const Inst *part);
bool is_part_of_leaf(const Sweep *sweep, const Inst *source_place);
Value leaf_place(Sweep *sweep, Value place, uint32_t leaf);

Value gather_slots(Sweep *sweep, Value slots, const Type *type);
void scatter_slots(Sweep *sweep, Value slots, Value value);
Value load_slots(Sweep *sweep, Value source_place);
void store_slots(Sweep *sweep, Value source_place, Value value, unsigned mask);

/* ---- variables.c ---- */

Value declare_local(Sweep *sweep, Value source);
void promote_variables(Sweep *sweep);

/* Stores the outputs that have changed: before a RETURN, and whenever the code is outside all constructs. */
void store_outputs(Sweep *sweep);

static inline void settle_outputs(Sweep *sweep) {
    if (sweep->outputs_changed && !top_scope(sweep)->written && sweep->builder.reachable)
        store_outputs(sweep);
}

/* ---- inline.c ---- */

void enter_function(Sweep *sweep, const FunctionPlan *plan);
void sweep_call(Sweep *sweep, Value source);
void leave_function(Sweep *sweep, Value result);

/* ---- branches.c, flatten.c, loops.c and unroll.c. Each sweep_* takes the source marker just read. ---- */

void sweep_if(Sweep *sweep, const Inst *source);
void sweep_else(Sweep *sweep, const Inst *source);
void sweep_end_if(Sweep *sweep);
void sweep_switch(Sweep *sweep, const Inst *source);
void sweep_case(Sweep *sweep, const Inst *source);
void sweep_end_switch(Sweep *sweep);

/* A constant, if an enclosing if has settled the condition; otherwise the condition. */
Value known_condition(const Sweep *sweep, Value condition);

/* Both arms of the innermost scope have been swept, and `rows` is filled. */
bool flatten_if(Sweep *sweep);

/* SPIR-V's control masks, which have these two bits for both selections and loops. */
enum { HINT_DO = 1, HINT_DO_NOT = 2 };

void sweep_loop(Sweep *sweep, const Inst *source);
void sweep_continue(Sweep *sweep);
void sweep_continuing(Sweep *sweep, const Inst *source);
void sweep_end_loop(Sweep *sweep, const Inst *source);

/* A source loop. Each slot that it writes has the sweep's stamp and, if one whole store that runs in every round is its
 * only write, that store as its note. */
typedef struct LoopSummary {
    Value first, end;
    uint64_t size;
    uint32_t exit_count;
    bool continues, may_halt;
    bool indexes, indexes_local; /* by a value that is not constant */
} LoopSummary;

/* The slots of a source place that the sweep may not have reached, if its variable stands above `declared_above`. */
Value find_slots(Sweep *sweep, Value source_place, Value declared_above);

/* How many times to sweep the loop's code, or 0 to keep it a loop. */
uint32_t rounds_to_unroll(Sweep *sweep, const LoopSummary *loop);

/* For a loop whose rounds cannot be counted: whether to unroll it anyway, in the hope that folding ends it. */
bool may_end_by_folding(Sweep *sweep, const LoopSummary *loop);

/* ---- memory.c ---- */

Value emit_index(Sweep *sweep, Value place, Value index);
Value emit_part(Sweep *sweep, Value place, uint32_t index);
Value emit_load(Sweep *sweep, Value place);
void emit_store(Sweep *sweep, Value place, Value value, unsigned mask);
void sweep_store(Sweep *sweep, const Inst *source);

/* For an operation that reads or writes memory, or depends on other invocations. */
Value emit_effect(Sweep *sweep, const Inst *source, const Value *values);

/* The instruction just written may have read or changed anything. */
static inline void forget_memory(Sweep *sweep) {
    sweep->last_write[MEMORY_OWN] = sweep->last_write[MEMORY_SHARED] = sweep->last_read = next_value(sweep) - 1;
}

/* ---- numbering.c ---- */

void start_numbering(Sweep *sweep, uint32_t expected);

/* An equal instruction that is in scope and stands below `after`, or else a new one. */
Value number_after(Sweep *sweep, Value after, Op op, const Type *type, uint32_t immediate, const Value *values,
                   uint32_t count);

static inline Value number(Sweep *sweep, Op op, const Type *type, uint32_t immediate, const Value *values,
                           uint32_t count) {
    return number_after(sweep, NO_VALUE, op, type, immediate, values, count);
}

/* Takes the values from `first` on out of scope. */
void forget_numbers(Sweep *sweep, Value first);

/* ---- composites.c and algebra.c: each gives something simpler than the operation, or none ---- */

Value simplify_composite(Sweep *sweep, Op op, const Type *type, uint32_t immediate, const Value *values,
                         uint32_t count);
Value simplify_arithmetic(Sweep *sweep, Op op, const Type *type, const Value *values, uint32_t count);

#endif
