/* The listing of --dump ir. */
#include <math.h>

#include "ir/cfg.h"
#include "ir/constant.h"

enum { MOST_INDENTS = 32, MOST_INLINE_SCALARS = 16 };

static void print_scalar(Text *text, Scalar scalar, uint64_t bits) {
    if (scalar == SCALAR_BOOL) {
        text_string(text, bits ? "true" : "false");
    } else if (scalar_is_signed(scalar)) {
        text_signed(text, bits_to_integer(scalar, bits));
    } else if (scalar_is_integer(scalar)) {
        text_unsigned(text, bits);
        text_char(text, 'u');
    } else {
        double number = bits_to_real(scalar, bits);
        if (isfinite(number))
            text_real(text, number, scalar == SCALAR_DOUBLE ? 64 : 32);
        else
            text_string(text, isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
    }
}

/* A global that is not printed where it is used has a line of its own. */
static bool prints_inline(const Inst *global) {
    return global->op == OP_VARIABLE || global->op == OP_CONSTANT || global->op == OP_ZERO ||
           global->op == OP_UNDEFINED ||
           (global->op == OP_COMPOSITE && global->type->scalar_count <= MOST_INLINE_SCALARS);
}

static void print_value(Text *text, const Module *module, Value value);

static void print_values(Text *text, const Module *module, const Inst *inst) {
    FOR_RANGE (i, inst->count) {
        text_string(text, i ? ", " : "");
        print_value(text, module, operands(inst)[i]);
    }
}

static void print_value(Text *text, const Module *module, Value value) {
    const Inst *inst = is_global(value) ? global_inst(module, value) : NULL;
    if (!value) {
        text_char(text, '_');
    } else if (!inst || !prints_inline(inst)) {
        text_char(text, inst ? '$' : '%');
        text_unsigned(text, value & ~GLOBAL_VALUE);
    } else if (inst->op == OP_VARIABLE) {
        const Variable *variable = module->variables.items[inst->immediate];
        text_printf(text, "@%s", variable->name[0] ? variable->name : type_name(module->arena, variable->type));
    } else if (inst->op == OP_CONSTANT) {
        print_scalar(text, inst->type->scalar, inst->bits);
    } else {
        print_type(text, inst->type);
        text_string(text, inst->op == OP_ZERO ? "(zero" : inst->op == OP_UNDEFINED ? "(undefined" : "(");
        print_values(text, module, inst);
        text_char(text, ')');
    }
}

static void print_immediate(Text *text, const Module *module, const Inst *inst) {
    if (inst->op == OP_SWIZZLE || inst->op == OP_SHUFFLE) {
        text_string(text, " .");
        FOR_RANGE (i, inst->type->rows)
            text_char(text, (inst->op == OP_SWIZZLE ? "xyzw????" : "01234567")[swizzle_lane(inst->immediate, i) % 8]);
    } else if (names_function(inst)) {
        text_printf(text, " %s", module->functions.items[inst->immediate]->name);
    } else if (inst->op == OP_INTRINSIC) {
        text_printf(text, " %s", intrinsic_name(inst->immediate));
    } else if (!(op_traits[inst->op] & TRAIT_MARKER) &&
               (inst->immediate || inst->op == OP_MEMBER || inst->op == OP_EXTRACT || inst->op == OP_INSERT)) {
        text_printf(text, " #%lu", (unsigned long)inst->immediate);
    }
}

static void print_precision(Text *text, Precision precision) {
    if (precision)
        text_printf(text, "%s ", precision_keyword(precision));
}

static void print_inst(Text *text, const Module *module, const Stream *stream, Value value) {
    const Inst *inst = &stream->insts[value & ~GLOBAL_VALUE];
    if (inst->type != VOID_TYPE) {
        print_value(text, module, value);
        text_string(text, " = ");
        text_string(text, inst->flags & INST_PRECISE ? "precise " : "");
        text_string(text, inst->flags & INST_NONUNIFORM ? "nonuniform " : "");
        print_precision(text, inst->flags & INST_PRECISION);
        print_type(text, inst->type);
        text_char(text, ' ');
    }
    for (const char *letter = op_name(inst->op); *letter; letter++)
        text_char(text, *letter >= 'A' && *letter <= 'Z' ? (char)(*letter - 'A' + 'a') : *letter);
    print_immediate(text, module, inst);
    text_string(text, inst->count ? " " : "");
    print_values(text, module, inst);
    const char *name = name_text(module, stream->origins[value & ~GLOBAL_VALUE].name);
    if (name) {
        text_string(text, " ; ");
        text_json_string(text, name);
    }
    text_char(text, '\n');
}

static void print_function(Text *text, const Function *function) {
    text_printf(text, "\nfunction %s ", type_name(function->module->arena, function->return_type));
    text_printf(text, "%s\n", function->name);
    uint32_t depth = 1;
    FOR_EACH_INST (value, function) {
        const Inst *inst = &function->body.insts[value];
        bool is_marker = op_traits[inst->op] & TRAIT_MARKER;
        if (inst->op == OP_NOP)
            continue;
        depth -= is_marker && !opens_construct(inst->op) && depth;
        FOR_RANGE (i, MIN(depth, MOST_INDENTS))
            text_string(text, "  ");
        print_inst(text, function->module, &function->body, value);
        depth += is_marker && inst->immediate > value;
    }
}

static void print_qualifiers(Text *text, const Qualifiers *qualifiers) {
    const struct {
        const char *name;
        int32_t number;
    } numbers[] = {{"location", qualifiers->location},    {"component", qualifiers->component},
                   {"index", qualifiers->index},          {"set", qualifiers->set},
                   {"binding", qualifiers->binding},      {"offset", qualifiers->offset},
                   {"xfb_offset", qualifiers->xfb_offset}};
    FOR_RANGE (i, COUNT_OF(numbers))
        if (numbers[i].number != UNSET)
            text_printf(text, "%s=%ld ", numbers[i].name, (long)numbers[i].number);
    for (uint32_t flags = qualifiers->flags; flags; flags &= flags - 1)
        text_printf(text, "%s ", qualifier_keyword(flags & (0 - flags)));
    if (qualifiers->format)
        text_printf(text, "%s ", format_keyword(qualifiers->format));
    print_precision(text, qualifiers->precision);
}

static void print_record(Text *text, const Type *type) {
    text_printf(text, "%s %s\n", type->kind == TYPE_BLOCK ? "block" : "struct", type->name);
    FOR_RANGE (i, type->length) {
        text_string(text, "  ");
        print_qualifiers(text, &type->members[i].qualifiers);
        print_type(text, type->members[i].type);
        text_printf(text, " %s\n", type->members[i].name);
    }
}

static void print_variable(Text *text, const Module *module, const Variable *variable) {
    text_printf(text, "%s ", storage_keyword(variable->storage));
    print_qualifiers(text, &variable->qualifiers);
    print_type(text, variable->type);
    text_char(text, ' ');
    print_value(text, module, variable->value);
    if (variable->initializer) {
        text_string(text, " = ");
        print_value(text, module, variable->initializer);
    }
    text_char(text, '\n');
}

void print_module(Text *text, const Module *module) {
    text_printf(text, "%s shader\n", stage_description(module->stage));
    FOR_RANGE (mode, MODE_COUNT)
        if (has_mode(&module->modes, mode))
            text_printf(text, "mode %s = %ld\n", mode_description(mode), (long)module->modes.values[mode]);
    FOR_RANGE (i, module->types.count)
        if (is_record(module->types.items[i]))
            print_record(text, module->types.items[i]);
    for (uint32_t i = 1; i < module->globals.count; i++)
        if (!prints_inline(&module->globals.insts[i]))
            print_inst(text, module, &module->globals, i | GLOBAL_VALUE);
    FOR_EACH_VARIABLE (variable, module)
        print_variable(text, module, variable);
    FOR_EACH_FUNCTION (function, module)
        print_function(text, function);
}
