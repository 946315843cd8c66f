/* Control flow. A loop takes the first of these forms that fits it:
 *
 *     for (counter; test; step) { body; what follows CONTINUING }     if there is no CONTINUE
 *     for (counter; test; step or stores) { body }                    if nothing else follows CONTINUING
 *     for (bool again = false;; again = true) { if (again) { what follows CONTINUING } body }
 */
#include "back/glsl/printer.h"

typedef enum LoopForm { CONTINUING_AT_END, CONTINUING_IN_HEAD, CONTINUING_AT_START } LoopForm;

typedef struct Frame {
    Value first;
    uint8_t form;
    bool tests_in_head;
    bool is_chained; /* an `else if`, which the if before it closes */
} Frame;

typedef struct Flow {
    Printer *printer;
    const Inst *insts;
    Plan *plans;
    Array(Frame) open;
    bool chains; /* an `else` waits for its `if` */
} Flow;

static void open_brace(Printer *printer) {
    glsl_print(printer, " {\n");
    printer->indent++;
}

static void close_brace(Printer *printer, const char *rest) {
    printer->indent--;
    glsl_indent(printer);
    glsl_print(printer, "}%s", rest);
}

static Frame *push_frame(Flow *flow, Value first) {
    array_push(flow->printer->arena, &flow->open, (Frame){first});
    return array_last(&flow->open);
}

/* The first statement or marker after this. */
static Value next_printed(const Flow *flow, Value value) {
    do
        value++;
    while (flow->insts[value].op <= OP_PHI && flow->plans[value].role != ROLE_STATED);
    return value;
}

static bool edge_has_copies(const Flow *flow, Value value) {
    const Plan *plan = &flow->plans[value];
    if (!plan->target || plan->is_early)
        return false;
    glsl_collect_copies(flow->printer, plan->target, plan->edge);
    FOR_EACH (Copy, copy, &flow->printer->copies)
        if (is_global(copy->source) ||
            (flow->plans[copy->source].shares != copy->phi && flow->plans[copy->phi].shares != copy->source))
            return true;
    return false;
}

static void take_edge(const Flow *flow, Value value) {
    const Plan *plan = &flow->plans[value];
    if (plan->target && !plan->is_early)
        glsl_copy(flow->printer, plan->target, plan->edge);
}

/* Declares a marker's phis, with the values of an edge unless that is UNSET. */
static void declare_phis(const Flow *flow, Value marker, int32_t edge) {
    FOR_EACH_PHI (phi, flow->printer->function, marker) {
        Plan *plan = &flow->plans[phi];
        if (plan->shares)
            plan->name = flow->plans[plan->shares].name;
        else if (plan->uses && edge != UNSET)
            glsl_define(flow->printer, phi, operands(&flow->insts[phi])[edge]);
        else if (plan->uses)
            glsl_declare(flow->printer, phi);
    }
}

/* ---- Ifs ---- */

static bool is_silent_arm(const Flow *flow, Value marker) {
    Value end = flow->insts[marker].immediate;
    return next_printed(flow, marker) == end && !edge_has_copies(flow, end);
}

static bool is_lone_if(const Flow *flow, Value marker) {
    Value inner = next_printed(flow, marker), end = flow->insts[marker].immediate;
    if (flow->insts[inner].op != OP_IF)
        return false;
    Value inner_end = construct_end(flow->printer->function, inner);
    FOR_EACH_PHI (phi, flow->printer->function, inner_end)
        if (!flow->plans[phi].shares)
            return false;
    return next_printed(flow, inner_end) == end && !edge_has_copies(flow, end);
}

static Value open_if(Flow *flow, Value value) {
    Printer *printer = flow->printer;
    Value middle = flow->insts[value].immediate, end = flow->insts[middle].immediate;
    const Plan *early = flow->plans[end].is_early ? &flow->plans[end] : &flow->plans[middle];
    declare_phis(flow, end, early->is_early ? (int32_t)early->edge : UNSET);
    push_frame(flow, value)->is_chained = flow->chains;
    if (!flow->chains)
        glsl_indent(printer);
    flow->chains = false;
    bool only_else = is_silent_arm(flow, value);
    glsl_print(printer, "if (");
    if (only_else)
        glsl_negation(printer, operand(&flow->insts[value], 0));
    else
        glsl_value(printer, operand(&flow->insts[value], 0), PRECEDENCE_ANY);
    glsl_print(printer, ")");
    open_brace(printer);
    return only_else ? middle : value;
}

static void start_else(Flow *flow, Value value) {
    take_edge(flow, value);
    if (is_silent_arm(flow, value))
        return;
    flow->chains = is_lone_if(flow, value);
    close_brace(flow->printer, flow->chains ? " else " : " else");
    if (!flow->chains)
        open_brace(flow->printer);
}

static void close_if(Flow *flow, Value value) {
    take_edge(flow, value);
    if (!array_pop(&flow->open).is_chained)
        close_brace(flow->printer, "\n");
}

/* ---- Loops ---- */

static bool only_stores(const Flow *flow, Value loop) {
    Value continuing = flow->insts[loop].immediate, end = flow->insts[continuing].immediate;
    if (next_phi(flow->printer->function, loop) || next_phi(flow->printer->function, continuing) ||
        operand(&flow->insts[end], 0))
        return false;
    for (Value value = continuing + 1; value < end; value++) {
        const Inst *inst = &flow->insts[value];
        bool is_store = inst->op == OP_STORE && !(glsl_inst(flow->printer, inst->few[0])->type->contents & HOLDS_ARRAY);
        if (inst->op > OP_PHI || (flow->plans[value].role == ROLE_STATED && !is_store))
            return false;
        FOR_RANGE (i, inst->count)
            if (operands(inst)[i] > loop && operands(inst)[i] < continuing)
                return false;
    }
    return true;
}

static void print_step(const Flow *flow, Value counter) {
    const Inst *step = &flow->insts[operand(&flow->insts[counter], 1)];
    const char *sign = op_spelling(step->op);
    if (constant_real(flow->printer->module, step->few[1]) == 1)
        glsl_print(flow->printer, " %v%s%s", counter, sign, sign);
    else
        glsl_print(flow->printer, " %v %s= %v", counter, sign, step->few[1]);
}

static void print_loop_head(const Flow *flow, const Frame *frame, bool declares_counter, bool stores) {
    Printer *printer = flow->printer;
    const Plan *plan = &flow->plans[frame->first];
    Value continuing = flow->insts[frame->first].immediate;
    Value condition = frame->tests_in_head ? flow->insts[plan->test].few[0] : NO_VALUE;
    glsl_indent(printer);
    if (!plan->counter && !(stores && flow->insts[next_printed(flow, continuing)].op == OP_STORE)) {
        glsl_print(printer, condition ? "while (%v)" : "while (true)", condition);
        return;
    }
    glsl_print(printer, "for (");
    if (declares_counter) {
        glsl_definition(printer, plan->counter);
        glsl_print(printer, " = %v", operand(&flow->insts[plan->counter], 0));
    }
    glsl_print(printer, condition ? "; %v;" : ";;", condition);
    if (plan->counter)
        print_step(flow, plan->counter);
    const char *separator = " ";
    for (Value store = continuing; stores && flow->insts[store = next_printed(flow, store)].op == OP_STORE;
         separator = ", ") {
        text_string(printer->out, separator);
        glsl_store(printer, &flow->insts[store]);
    }
    glsl_print(printer, ")");
}

/* Declares the body's variables outside the loop, so that they outlast their round. */
static void hoist_body(const Flow *flow, Value loop) {
    for (Value value = loop + 1; value < flow->insts[loop].immediate; value++) {
        Plan *plan = &flow->plans[value];
        bool is_phi = flow->insts[value].op == OP_PHI;
        bool has_variable =
            is_phi ? plan->uses || flow->insts[plan->marker].op == OP_LOOP : plan->uses && plan->role == ROLE_STATED;
        /* What follows CONTINUING is printed first, and may read an inner loop's result. */
        if (is_phi && plan->shares)
            plan->name = flow->plans[plan->shares].name;
        else if (has_variable && !plan->shares)
            glsl_declare(flow->printer, value);
    }
}

/* Gives the marker after which printing goes on. */
static Value open_loop(Flow *flow, Value loop) {
    Printer *printer = flow->printer;
    const Plan *plan = &flow->plans[loop];
    Value continuing = flow->insts[loop].immediate, end = flow->insts[continuing].immediate;
    bool stores = only_stores(flow, loop), is_early = plan->test && flow->plans[plan->test].is_early;
    bool declares_counter = plan->counter && !flow->plans[plan->counter].copied_to;
    FOR_EACH_PHI (phi, printer->function, loop)
        if (phi != plan->counter || !declares_counter)
            glsl_define(printer, phi, operand(&flow->insts[phi], 0));
    declare_phis(flow, end, is_early ? 0 : UNSET);
    if (!plan->copies_at_continue)
        declare_phis(flow, continuing, UNSET);

    Frame *frame = push_frame(flow, loop);
    frame->form = stores || plan->copies_at_continue ? CONTINUING_IN_HEAD
                  : plan->has_continue               ? CONTINUING_AT_START
                                                     : CONTINUING_AT_END;
    if (frame->form != CONTINUING_AT_START) {
        frame->tests_in_head =
            plan->test && next_printed(flow, loop) == plan->test && !edge_has_copies(flow, plan->test);
        print_loop_head(flow, frame, declares_counter, stores);
        open_brace(printer);
        return frame->tests_in_head ? plan->test : loop;
    }
    hoist_body(flow, loop);
    const char *again = glsl_new_name(printer, "again", true);
    glsl_line(printer, "for (bool %s = false;; %s = true) {", again, again);
    printer->indent++;
    glsl_line(printer, "if (%s) {", again);
    printer->indent++;
    return continuing;
}

static void leave_unless(const Flow *flow, Value value) {
    Printer *printer = flow->printer;
    glsl_indent(printer);
    glsl_print(printer, "if (");
    glsl_negation(printer, flow->insts[value].few[0]);
    glsl_print(printer, ")");
    open_brace(printer);
    take_edge(flow, value);
    glsl_line(printer, "break;");
    close_brace(printer, "\n");
}

static Value reach_continuing(Flow *flow, Value value) {
    take_edge(flow, value);
    if (array_last(&flow->open)->form == CONTINUING_AT_END)
        return value;
    flow->open.count--;
    close_brace(flow->printer, "\n");
    return flow->insts[value].immediate;
}

static Value reach_loop_end(Flow *flow, Value value) {
    const Inst *inst = &flow->insts[value];
    if (flow->plans[value].target)
        leave_unless(flow, value);
    if (inst->flags & INST_FALLS_IN)
        glsl_copy(flow->printer, inst->immediate, 1);
    close_brace(flow->printer, "\n");
    if (array_last(&flow->open)->form == CONTINUING_AT_START)
        return inst->immediate;
    flow->open.count--;
    return value;
}

/* ---- Switches and regions ---- */

static void open_switch(Flow *flow, Value value) {
    Printer *printer = flow->printer;
    Value end = construct_end(printer->function, value);
    declare_phis(flow, end, UNSET);
    for (Value marker = flow->insts[value].immediate; marker != end; marker = flow->insts[marker].immediate)
        declare_phis(flow, marker, 0);
    /* A local lasts into the later cases. */
    for (Value inner = value + 1; inner < end; inner++)
        if (opens_construct(flow->insts[inner].op))
            inner = construct_end(printer->function, inner);
        else if (flow->insts[inner].op == OP_LOCAL && flow->plans[inner].uses)
            glsl_declare(printer, inner);
    glsl_line(printer, "switch (%v) {", operand(&flow->insts[value], 0));
}

static void start_case(Flow *flow, Value value, bool is_first) {
    Printer *printer = flow->printer;
    const Inst *inst = &flow->insts[value];
    if (!is_first) {
        take_edge(flow, value);
        close_brace(printer, "\n");
    }
    FOR_RANGE (i, MAX(inst->count, 1)) {
        text_string(printer->out, i ? "\n" : "");
        glsl_indent(printer);
        glsl_print(printer, inst->op == OP_CASE ? "case %v:" : "default:", operand(inst, i));
    }
    open_brace(printer);
}

static void close_switch(Flow *flow, Value value) {
    take_edge(flow, value);
    if (flow->plans[value].target)
        glsl_line(flow->printer, "break;");
    close_brace(flow->printer, "\n");
    glsl_line(flow->printer, "}");
}

/* WebGL 1 has only counted loops. */
static bool has_do_loops(const Printer *printer) {
    return printer->target.dialect.version != 100;
}

static void open_region(Flow *flow, Value value) {
    Printer *printer = flow->printer;
    declare_phis(flow, flow->insts[value].immediate, UNSET);
    if (has_do_loops(printer)) {
        glsl_line(printer, "do {");
    } else {
        const char *once = glsl_new_name(printer, "once", true);
        glsl_line(printer, "for (int %s = 0; %s < 1; %s++) {", once, once, once);
    }
    printer->indent++;
}

static void print_jump(Flow *flow, Value value) {
    Printer *printer = flow->printer;
    const Inst *inst = &flow->insts[value];
    take_edge(flow, value);
    if (inst->op == OP_RETURN && operand(inst, 0))
        glsl_line(printer, "return %v;", inst->few[0]);
    else if (inst->op == OP_TERMINATE)
        glsl_line(printer, "discard;");
    else if (inst->op != OP_RETURN || value + 1 < printer->function->body.count)
        glsl_line(printer, "%s;", op_spelling(inst->op));
}

/* Gives the instruction after which printing goes on. */
static Value print_control(Flow *flow, Value value) {
    switch (flow->insts[value].op) {
    case OP_IF: return open_if(flow, value);
    case OP_ELSE: start_else(flow, value); break;
    case OP_END_IF: close_if(flow, value); break;
    case OP_LOOP: return open_loop(flow, value);
    case OP_WHILE: leave_unless(flow, value); break;
    case OP_CONTINUING: return reach_continuing(flow, value);
    case OP_END_LOOP: return reach_loop_end(flow, value);
    case OP_SWITCH:
        open_switch(flow, value);
        start_case(flow, flow->insts[value].immediate, true);
        return flow->insts[value].immediate;
    case OP_CASE:
    case OP_DEFAULT: start_case(flow, value, false); break;
    case OP_END_SWITCH: close_switch(flow, value); break;
    case OP_REGION: open_region(flow, value); break;
    case OP_END_REGION:
        take_edge(flow, value);
        close_brace(flow->printer, has_do_loops(flow->printer) ? " while (false);\n" : "\n");
        break;
    default: print_jump(flow, value);
    }
    return value;
}

void glsl_body(Printer *printer) {
    const Function *function = printer->function;
    Flow flow = {printer, function->body.insts, printer->plans};
    bool returns = false;
    FOR_EACH_INST (value, function) {
        if (function->body.origins[value].position)
            printer->position = function->body.origins[value].position;
        returns |= flow.insts[value].op == OP_RETURN;
        if (flow.insts[value].op > OP_PHI)
            value = print_control(&flow, value);
        else if (flow.plans[value].role == ROLE_STATED)
            glsl_statement(printer, value);
    }
    /* Drivers ask for a return even where a discard or an endless loop leaves no way to it. */
    if (function->return_type != VOID_TYPE && !returns)
        glsl_line(printer, "return %v;", undefined_value(printer->module, function->return_type));
}
