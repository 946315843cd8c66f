/* The call graph of a stage: refuses recursion (GLSL 4.60, 6.1.1), and keeps what main reaches, callees first. */
#include "ir/rewrite.h"
#include "link/linker.h"

typedef enum Visit { UNSEEN, OPEN, DONE } Visit;

typedef struct Frame {
    Function *function;
    uint32_t next_callee;
} Frame;

typedef struct Search {
    Module *module;
    uint8_t *visits;
    Frame *stack;
    Function **finished;
    uint32_t finished_count;
} Search;

/* A call through a subroutine uniform may go to any function of its type. */
static void add_subroutine_callees(const Module *module, const FunctionArray *subroutines, Function *caller) {
    FOR_EACH_INST (value, caller) {
        const Inst *inst = &caller->body.insts[value];
        if (inst->op == OP_CALL_SUBROUTINE)
            FOR_EACH_HELD (Function, callee, subroutines)
                if (implements_subroutine(callee, type_of(caller, operand(inst, 0))))
                    array_push(module->arena, &caller->callees, callee->index);
    }
}

/* GLSL 4.60, 6.1.2: the host knows a subroutine by its name alone. */
static void refuse_overloaded_subroutines(const Module *module) {
    StringMap defined = {0};
    FOR_EACH_FUNCTION (function, module) {
        if (!function->body.count)
            continue;
        void **slot = string_map_slot(module->arena, &defined, function->name);
        const Function *other = *slot;
        *slot = function;
        if (other && (other->subroutine_types.count || function->subroutine_types.count)) {
            report_error(module->job, at(function->position), "'%s' is a subroutine, so it cannot be overloaded",
                         function->name);
            report_note(module->job, at(other->position), "the other function is here");
        }
    }
}

COLD static _Noreturn void fail_recursion(const Search *search, const Function *callee, uint32_t depth) {
    enum { MOST_NOTES = 8 };
    Job *job = search->module->job;
    report_error(job, at(callee->position), "'%s' calls itself, and GLSL has no recursion", callee->name);
    for (unsigned notes = 0; search->stack[--depth].function != callee && notes < MOST_NOTES; notes++)
        report_note(job, at(search->stack[depth].function->position), "by way of '%s'",
                    search->stack[depth].function->name);
    job_stop(job);
}

static void search_from(Search *search, Function *root) {
    if (search->visits[root->index] != UNSEEN)
        return;
    uint32_t depth = 0;
    search->stack[depth++] = (Frame){root};
    search->visits[root->index] = OPEN;
    while (depth) {
        Frame *top = &search->stack[depth - 1];
        if (top->next_callee == top->function->callees.count) {
            search->visits[top->function->index] = DONE;
            search->finished[search->finished_count++] = top->function;
            depth--;
            continue;
        }
        Function *callee = search->module->functions.items[top->function->callees.items[top->next_callee++]];
        if (search->visits[callee->index] == OPEN)
            fail_recursion(search, callee, depth);
        if (search->visits[callee->index] == UNSEEN) {
            search->visits[callee->index] = OPEN;
            search->stack[depth++] = (Frame){callee};
        }
    }
}

static Search start_search(Module *module) {
    uint32_t count = module->functions.count;
    return (Search){module, NEW_ARRAY(module->arena, uint8_t, count), NEW_UNINITIALIZED(module->arena, Frame, count),
                    NEW_UNINITIALIZED(module->arena, Function *, count)};
}

void refuse_recursion(Module *module) {
    Search search = start_search(module);
    FOR_EACH_FUNCTION (function, module)
        search_from(&search, function);
}

const uint32_t *order_functions(Module *module) {
    Job *job = module->job;
    if (!module->main || !module->main->body.count)
        fail(job, at(module->main ? module->main->position : 0), "the %s shader has no function 'main'",
             stage_description(module->stage));
    uint32_t count = module->functions.count;
    if (count == 1 && !module->main->callees.count)
        return NULL;

    Search search = start_search(module);
    FunctionArray subroutines = list_subroutines(module);
    if (subroutines.count) {
        refuse_overloaded_subroutines(module);
        FOR_EACH_FUNCTION (function, module)
            add_subroutine_callees(module, &subroutines, function);
        /* The host may ask for any of them by name. */
        FOR_EACH_HELD (Function, function, &subroutines)
            if (function->body.count)
                search_from(&search, function);
    }
    search_from(&search, module->main);
    uint32_t reached = search.finished_count;
    FOR_EACH_FUNCTION (function, module)
        search_from(&search, function);

    uint32_t *new_indices = NEW_ARRAY(module->arena, uint32_t, count);
    module->functions.count = reached;
    FOR_RANGE (i, reached) {
        Function *function = module->functions.items[i] = search.finished[i];
        if (!function->body.count)
            report_error(job, at(function->position), "'%s' is called, but no %s shader defines it", function->name,
                         stage_description(module->stage));
        new_indices[function->index] = i;
        function->index = i;
    }
    stop_if_errors(job);
    return new_indices;
}

void renumber_calls(Module *module, const uint32_t *new_indices) {
    if (!new_indices)
        return;
    FOR_EACH_FUNCTION (function, module) {
        if (!function->callees.count)
            continue;
        FOR_EACH (uint32_t, callee, &function->callees)
            *callee = new_indices[*callee];
        FOR_EACH_INST (value, function)
            if (names_function(&function->body.insts[value]))
                function->body.insts[value].immediate = new_indices[function->body.insts[value].immediate];
    }
}

static void copy_instructions(Rewriter *rewriter, Value end) {
    for (Value value = 1; value < end; value++) {
        rewrite_visit(rewriter, value);
        rewriter->remap[value] = rewrite_copy(rewriter, value);
    }
}

void prepend_to_main(Module *module, const Stream *bodies, uint32_t count) {
    if (!module->main->body.count || !count)
        return;
    Rewriter rewriter;
    rewrite_start(&rewriter, module->main);
    Function main = rewriter.old;
    Value *main_remap = rewriter.remap;

    FOR_RANGE (i, count) {
        rewriter.old.body = bodies[i];
        rewriter.remap = NEW_ARRAY(module->job->scratch, Value, bodies[i].count);
        copy_instructions(&rewriter, bodies[i].count - 1);
    }

    rewriter.old = main;
    rewriter.remap = main_remap;
    copy_instructions(&rewriter, main.body.count);
    rewrite_finish(&rewriter);
}
