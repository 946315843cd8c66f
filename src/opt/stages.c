/* Across stages. Constants go down the pipeline as each stage is optimised; then, on the way back up, what a stage does
 * not read is dropped from the one before, which may leave more of that one's inputs unread. */
#include "opt/opt.h"
#include "opt/structure.h"
#include "opt/usage.h"

static uint32_t index_of(const Module *module, const Variable *variable) {
    return global_inst(module, variable->value)->immediate;
}

/* Declaring an input `sample` makes the whole stage run for each sample; a per-vertex one shows each vertex apart. */
static bool is_plain_input(const Variable *input) {
    return !(input->qualifiers.flags & (QUALIFIER_SAMPLE | QUALIFIER_PER_VERTEX | QUALIFIER_EXPLICIT_INTERPOLATION));
}

/* Where a stage does not store an output, its value is undefined, so it may as well be the constant. */
static void pass_constants(const LinkedStage *producer, Module *consumer) {
    Arena *scratch = consumer->job->scratch, mark = *scratch;
    const Usage *outputs = find_usage(scratch, producer->module), *inputs = NULL;
    FOR_EACH (Connection, connection, &producer->connections) {
        Variable *input = connection->input;
        Usage output = outputs[index_of(producer->module, connection->output)];
        if (!input || input->removed || !output.constant || output.addressed || !is_plain_input(input) ||
            !is_numeric(input->type) || input->type != connection->output->type)
            continue;
        inputs = inputs ? inputs : find_usage(scratch, consumer);
        if (inputs[index_of(consumer, input)].addressed)
            continue;
        uint64_t components[16];
        constant_components(producer->module, output.constant, components);
        uint8_t precision = input->qualifiers.precision;
        input->initializer = constant_from_components(consumer, input->type, components);
        input->storage = STORAGE_PRIVATE;
        input->qualifiers = NO_QUALIFIERS;
        input->qualifiers.precision = precision;
    }
    arena_rewind(scratch, mark);
}

static void drop_stores_to_removed(Function *function) {
    FOR_EACH_INST (value, function) {
        Inst *inst = &function->body.insts[value];
        const Variable *variable = inst->op == OP_STORE ? place_variable(function, inst->few[0]) : NULL;
        if (variable && variable->removed)
            erase_inst(inst);
    }
}

static void drop_unread_outputs(const LinkedStage *producer, const Module *consumer) {
    Module *module = producer->module;
    Arena *scratch = module->job->scratch, mark = *scratch;
    const Usage *outputs = find_usage(scratch, module), *inputs = find_usage(scratch, consumer);
    bool dropped = false;
    FOR_EACH (Connection, connection, &producer->connections) {
        Variable *input = connection->input && connection->input->storage == STORAGE_INPUT ? connection->input : NULL;
        Usage output = outputs[index_of(module, connection->output)];
        if (output.loaded || output.addressed ||
            (input && (!is_plain_input(input) || is_named(inputs[index_of(consumer, input)]))))
            continue;
        connection->output->removed = true;
        if (input)
            input->removed = true;
        dropped |= output.stored;
    }
    arena_rewind(scratch, mark);
    if (!dropped)
        return;
    FOR_EACH_FUNCTION (function, module)
        drop_stores_to_removed(function);
    remove_module_dead_code(module);
    remove_unnamed_privates(module);
    debug_validate(module, "dropping unread outputs");
}

void optimize_stages(LinkedStage *stages, uint32_t count, const OptSettings *settings) {
    FOR_RANGE (i, count) {
        if (i && stages[i - 1].connections.count)
            pass_constants(&stages[i - 1], stages[i].module);
        optimize_module(stages[i].module, settings);
    }
    for (uint32_t i = count; i-- > 1;)
        if (stages[i - 1].connections.count)
            drop_unread_outputs(&stages[i - 1], stages[i].module);
}
