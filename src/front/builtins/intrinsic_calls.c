/* Builds the calls that become intrinsics and atomics, and checks the rules that a signature cannot state. */
#include "front/builtins/functions.h"

/* ---- Scopes and semantics (GL_KHR_memory_scope_semantics) ---- */

enum {
    SEMANTICS_ACQUIRE = 0x2,
    SEMANTICS_RELEASE = 0x4,
    SEMANTICS_ACQUIRE_RELEASE = 0x8,
    SEMANTICS_ORDERS = SEMANTICS_ACQUIRE | SEMANTICS_RELEASE | SEMANTICS_ACQUIRE_RELEASE,
    SEMANTICS_MAKE_AVAILABLE = 0x2000,
    SEMANTICS_MAKE_VISIBLE = 0x4000,
    SEMANTICS_VOLATILE = 0x8000,
    SEMANTICS_MODIFIERS = SEMANTICS_MAKE_AVAILABLE | SEMANTICS_MAKE_VISIBLE | SEMANTICS_VOLATILE,
    SEMANTICS_STORAGE = 0x1940, /* buffer, shared, image and output */
};

enum { FIRST_SCOPE = 1, LAST_SCOPE = 6 };

uint32_t known_integer(const Call *call, uint32_t index) {
    Module *module = call->builder->module;
    const BuiltinArgument *argument = &call->arguments[index];
    if (is_constant(module, argument->value))
        return (uint32_t)constant_integer(module, argument->value);
    if (is_specialized(module, argument->value))
        report_error(module->job, argument->range, "this argument of '%s' cannot be a specialization constant",
                     call->name);
    return 0;
}

static void check_scope(const Call *call, uint32_t index) {
    Module *module = call->builder->module;
    const BuiltinArgument *scope = &call->arguments[index];
    int64_t number = is_constant(module, scope->value) ? constant_integer(module, scope->value) : FIRST_SCOPE;
    if (number < FIRST_SCOPE || number > LAST_SCOPE)
        report_error(module->job, scope->range, "this must be one of the gl_Scope constants");
}

/* Checks the pair of arguments at `index`, and gives their union. */
static uint32_t known_semantics(const Call *call, uint32_t index, uint32_t allowed_orders) {
    Job *job = call->language->job;
    uint32_t storage = known_integer(call, index), semantics = known_integer(call, index + 1);
    uint32_t order = semantics & SEMANTICS_ORDERS;
    Range range = call->arguments[index + 1].range;
    if (storage & ~SEMANTICS_STORAGE)
        report_error(job, call->arguments[index].range, "this must be made of gl_StorageSemantics constants");
    else if (semantics & ~(SEMANTICS_ORDERS | SEMANTICS_MODIFIERS))
        report_error(job, range, "this must be made of gl_Semantics constants");
    else if (order & (order - 1))
        report_error(job, range, "semantics can have only one of acquire, release and acquire-release");
    else if (order & ~allowed_orders)
        report_error(job, range, "'%s' cannot have %s semantics here", call->name,
                     order == SEMANTICS_ACQUIRE   ? "acquire"
                     : order == SEMANTICS_RELEASE ? "release"
                                                  : "acquire-release");
    else if (semantics & SEMANTICS_MAKE_AVAILABLE && !(order & ~SEMANTICS_ACQUIRE))
        report_error(job, range, "gl_SemanticsMakeAvailable needs release semantics too");
    else if (semantics & SEMANTICS_MAKE_VISIBLE && !(order & ~SEMANTICS_RELEASE))
        report_error(job, range, "gl_SemanticsMakeVisible needs acquire semantics too");
    return storage | semantics;
}

/* ([execution scope,] memory scope, storage, semantics) */
static void check_scoped_barrier(const Call *call, uint32_t allowed_orders) {
    Job *job = call->language->job;
    uint32_t errors_before = job->error_count, scopes = call->count - 2;
    FOR_RANGE (i, scopes)
        check_scope(call, i);
    uint32_t semantics = known_semantics(call, scopes, allowed_orders);
    bool only_orders_memory = scopes == 1;
    const char *fault =
        semantics & SEMANTICS_VOLATILE                          ? "cannot be volatile"
        : only_orders_memory && !(semantics & SEMANTICS_ORDERS) ? "needs acquire, release or acquire-release semantics"
        : semantics & SEMANTICS_ORDERS && !(semantics & SEMANTICS_STORAGE) ? "needs some gl_StorageSemantics to order"
                                                                           : NULL;
    if (fault && job->error_count == errors_before)
        report_error(job, call->range, "'%s' %s", call->name, fault);
}

Value build_atomic_call(const Call *call, AtomicOp atomic, Value place, uint32_t first) {
    enum { PLACE, DATA, COMPARATOR, SCOPE, SEMANTICS, UNEQUAL_SEMANTICS, OPERAND_COUNT };
    Module *module = call->builder->module;
    Value values[OPERAND_COUNT] = {place};
    uint32_t next = first;
    if (atomic == ATOMIC_COMPARE_EXCHANGE)
        values[COMPARATOR] = call->arguments[next++].value;
    if (atomic != ATOMIC_LOAD && next < call->count)
        values[DATA] = call->arguments[next++].value;
    if (next < call->count) {
        uint32_t orders = atomic == ATOMIC_LOAD    ? SEMANTICS_ACQUIRE
                          : atomic == ATOMIC_STORE ? SEMANTICS_RELEASE
                                                   : SEMANTICS_ORDERS;
        check_scope(call, next);
        values[SCOPE] = constant_uint(module, known_integer(call, next));
        values[SEMANTICS] = constant_uint(module, known_semantics(call, next + 1, orders));
        if (atomic == ATOMIC_COMPARE_EXCHANGE)
            values[UNEQUAL_SEMANTICS] = constant_uint(module, known_semantics(call, next + 3, SEMANTICS_ACQUIRE));
    }
    return build_unfolded(call->builder, OP_ATOMIC, call->signature->return_type, atomic, values, OPERAND_COUNT);
}

/* ---- Where a call may stand ---- */

static bool is_intrinsic(const Inst *inst, Intrinsic intrinsic) {
    return inst->op == OP_INTRINSIC && inst->immediate == intrinsic;
}

/* For what every invocation must reach exactly once. The search stops at the previous such call, which was checked. */
static bool check_always_reached(const Call *call, Intrinsic intrinsic) {
    const Builder *builder = call->builder;
    const Stream *body = &builder->function->body;
    bool may_have_left = !builder->reachable;
    for (uint32_t i = body->count; i-- > 1 && !is_intrinsic(&body->insts[i], intrinsic);)
        may_have_left |= body->insts[i].op == OP_RETURN;
    const char *fault = !same_string(builder->function->name, "main") ? "outside main()"
                        : builder->open.count                         ? "inside control flow"
                        : may_have_left                               ? "after a return"
                                                                      : NULL;
    if (fault)
        report_error(call->language->job, call->range, "'%s' cannot be called %s in the %s stage", call->name, fault,
                     stage_description(call->language->stage));
    return !fault;
}

static bool was_called(const Function *function, Intrinsic intrinsic) {
    FOR_EACH_INST (value, function)
        if (is_intrinsic(inst_of(function, value), intrinsic))
            return true;
    return false;
}

static void check_interlock(const Call *call, Intrinsic intrinsic) {
    const Function *function = call->builder->function;
    if (!check_always_reached(call, intrinsic))
        return;
    if (was_called(function, intrinsic))
        report_error(call->language->job, call->range, "'%s' can be called only once", call->name);
    else if (intrinsic == INTRINSIC_END_INVOCATION_INTERLOCK &&
             !was_called(function, INTRINSIC_BEGIN_INVOCATION_INTERLOCK))
        report_error(call->language->job, call->range, "'%s' must come after 'beginInvocationInterlockARB'",
                     call->name);
}

/* ---- Arguments ---- */

static Value variable_at_location(const Call *call, uint32_t index, Storage storage, Storage incoming) {
    Module *module = call->builder->module;
    int32_t location = (int32_t)known_integer(call, index);
    FOR_EACH_VARIABLE (variable, module) {
        if ((variable->storage == storage || variable->storage == incoming) &&
            variable->qualifiers.location == location) {
            variable->use.flags |= USE_READ | USE_WRITTEN;
            return variable->value;
        }
    }
    /* NVIDIA's first extension passes the number itself, and does not ask that anything have it. After an error, the
     * variable may only have lost its layout. */
    Intrinsic intrinsic = function_rows[call->signature->row].code;
    if (intrinsic != INTRINSIC_TRACE_NV && intrinsic != INTRINSIC_EXECUTE_CALLABLE_NV && !module->job->error_count)
        report_error(module->job, call->arguments[index].range, "no %s variable above has layout(location = %ld)",
                     storage_keyword(storage), (long)location);
    return call->arguments[index].value;
}

static void check_cluster_size(const Call *call, const BuiltinArgument *size) {
    Module *module = call->builder->module;
    if (!is_constant(module, size->value))
        return;
    int64_t number = constant_integer(module, size->value);
    if (number < 1 || number & (number - 1))
        report_error(module->job, size->range, "the cluster size of '%s' must be a power of two", call->name);
}

static Role role_of(const FunctionRow *row, uint32_t index) {
    return index < row->parameter_count ? pattern_role(row->parameters[index]) : ROLE_VALUE;
}

static Value intrinsic_operand(const Call *call, uint32_t index, Role role) {
    switch (role) {
    case ROLE_PAYLOAD: return variable_at_location(call, index, STORAGE_RAY_PAYLOAD, STORAGE_INCOMING_RAY_PAYLOAD);
    case ROLE_CALLABLE_DATA:
        return variable_at_location(call, index, STORAGE_CALLABLE_DATA, STORAGE_INCOMING_CALLABLE_DATA);
    case ROLE_HIT_ATTRIBUTES:
        return variable_at_location(call, index, STORAGE_HIT_OBJECT_ATTRIBUTE, STORAGE_HIT_OBJECT_ATTRIBUTE);
    case ROLE_CLUSTER_SIZE: check_cluster_size(call, &call->arguments[index]); break;
    default: break;
    }
    return call->arguments[index].value;
}

/* ---- The call ---- */

static void check_printed(const Call *call) {
    for (uint32_t i = 1; i < call->count; i++)
        if (!is_scalar_or_vector(built_type(call->builder, call->arguments[i].value)))
            report_error(call->language->job, call->arguments[i].range, "only scalars and vectors can be printed");
}

COLD Value build_halt(const Call *call, Op op) {
    const Builder *builder = call->builder;
    FOR_EACH (const OpenConstruct, open, &builder->open)
        if (open->latest && inst_of(builder->function, open->latest)->op == OP_CONTINUING)
            fail_not_implemented(call->language->job, call->range,
                                 "ending the invocation in a loop's increment or last test");
    check_printed(call);
    Value *values = NEW_UNINITIALIZED(call->builder->module->arena, Value, call->count);
    FOR_RANGE (i, call->count)
        values[i] = call->arguments[i].value;
    build_control(call->builder, op, values, call->count);
    return NO_VALUE;
}

static void check_call(const Call *call, Intrinsic intrinsic, Value *values) {
    switch (intrinsic) {
    case INTRINSIC_BARRIER:
        if (call->language->stage == SWZ_STAGE_TESS_CONTROL)
            check_always_reached(call, intrinsic);
        break;
    case INTRINSIC_BEGIN_INVOCATION_INTERLOCK:
    case INTRINSIC_END_INVOCATION_INTERLOCK: check_interlock(call, intrinsic); break;
    case INTRINSIC_CONTROL_BARRIER:
    case INTRINSIC_SCOPED_MEMORY_BARRIER: check_scoped_barrier(call, SEMANTICS_ORDERS); break;
    case INTRINSIC_BARRIER_ARRIVE:
    case INTRINSIC_BARRIER_WAIT:
        if (call->count)
            check_scoped_barrier(call, intrinsic == INTRINSIC_BARRIER_WAIT ? SEMANTICS_ACQUIRE : SEMANTICS_RELEASE);
        break;
    case INTRINSIC_DEBUG_PRINTF: check_printed(call); break;
    default: check_tensor_call(call, intrinsic, values);
    }
}

Value build_intrinsic_call(const Call *call, const FunctionRow *row) {
    Builder *builder = call->builder;
    Value *values = NEW_UNINITIALIZED(builder->module->arena, Value, call->count);
    FOR_RANGE (i, call->count)
        values[i] = intrinsic_operand(call, i, role_of(row, i));
    check_call(call, row->code, values);

    const Type *type = call->signature->return_type;
    Value out = NO_VALUE;
    uint32_t count = 0;
    for (uint32_t i = 0; i < call->count; i++) {
        Role role = role_of(row, i);
        Value value = values[i];
        if (role == ROLE_OUT || role == ROLE_INOUT) {
            out = value;
            type = call->signature->parameters[i];
        }
        if (role == ROLE_READ_FROM || role == ROLE_WRITTEN_FROM)
            values[count++] = build_index(builder, value, call->arguments[++i].value);
        else if (role != ROLE_OUT)
            values[count++] = role == ROLE_INOUT ? build_load(builder, value) : value;
    }
    /* GL_NV_cooperative_matrix_decode_vector lets its function go unused, in favour of the one for scalars. */
    if (row->code == INTRINSIC_COOP_MAT_LOAD_TENSOR_NV && count > 4 &&
        built_type(builder, values[count - 1]) == built_type(builder, values[count - 2]))
        count--;
    Value result = build_unfolded(builder, OP_INTRINSIC, type, row->code, values, count);
    if (!out)
        return result;
    build_store(builder, out, result);
    return NO_VALUE;
}
