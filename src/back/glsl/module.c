/* Functions, and the whole text of a stage. */
#include "back/glsl/printer.h"

/* ---- Functions ---- */

static void print_signature(Printer *printer, const Function *function, const char *name,
                            const char **parameter_names) {
    static const char directions[][8] = {[DIRECTION_IN] = "", [DIRECTION_OUT] = "out ", [DIRECTION_INOUT] = "inout "};
    glsl_precision(printer, function->return_type, function->return_precision);
    glsl_print(printer, "%t %s(", function->return_type, name);
    FOR_RANGE (i, function->parameter_count) {
        const Parameter *parameter = &function->parameters[i];
        text_string(printer->out, i ? ", " : "");
        glsl_flags(printer, parameter->flags & QUALIFIERS_MEMORY);
        text_string(printer->out, directions[parameter->direction]);
        glsl_declarator(printer, parameter->type, parameter->precision, parameter_names ? parameter_names[i] : "");
    }
    text_char(printer->out, ')');
}

/* A subroutine type has the signature of any function of that type. */
static void declare_subroutine_types(Printer *printer) {
    FOR_EACH_FUNCTION (function, printer->module) {
        FOR_RANGE (t, function->subroutine_types.count) {
            const char *name = function->subroutine_types.items[t]->name;
            void **slot = string_map_slot(printer->arena, &printer->subroutine_types, name);
            if (*slot)
                continue;
            *slot = printer;
            glsl_need(printer, GLSL_SUBROUTINES);
            glsl_print(printer, "subroutine ");
            print_signature(printer, function, glsl_keep_name(printer, name), NULL);
            glsl_print(printer, ";\n");
        }
    }
}

static void print_subroutine_qualifiers(Printer *printer, const Function *function) {
    if (function->subroutine_index != UNSET && target_has(printer, GLSL_UNIFORM_LOCATIONS))
        glsl_print(printer, "layout(index = %u) ", (uint32_t)function->subroutine_index);
    FOR_RANGE (i, function->subroutine_types.count)
        glsl_print(printer, i ? ", %s" : "subroutine(%s", function->subroutine_types.items[i]->name);
    glsl_print(printer, ") ");
}

/* Gives the place in the code where its body starts. */
static uint32_t print_function(Printer *printer, const Function *function) {
    printer->function = function;
    printer->position = function->position;
    glsl_plan(printer);
    const char **names = NEW_UNINITIALIZED(printer->arena, const char *, function->parameter_count);
    FOR_RANGE (i, function->parameter_count)
        names[i] = glsl_new_name(printer, function->parameters[i].name, true);
    FOR_EACH_INST (value, function)
        if (function->body.insts[value].op == OP_PARAMETER || function->body.insts[value].op == OP_REFERENCE)
            printer->plans[value].name = names[function->body.insts[value].immediate];

    text_char(printer->out, '\n');
    if (function->subroutine_types.count)
        print_subroutine_qualifiers(printer, function);
    print_signature(printer, function, printer->function_names[function->index], names);
    glsl_print(printer, " {\n");
    uint32_t body_start = printer->code.count;
    glsl_body(printer);
    glsl_print(printer, "}\n");
    return body_start;
}

static void name_functions(Printer *printer, bool of_interface) {
    FOR_EACH_FUNCTION (function, printer->module) {
        if (of_interface != (function == printer->module->main || function->subroutine_types.count))
            continue;
        printer->function_names[function->index] = function == printer->module->main ? "main"
                                                   : of_interface ? glsl_keep_name(printer, function->name)
                                                                  : glsl_new_name(printer, function->name, false);
    }
}

/* The statements that give globals the values that their declarations could not. */
static void fill_globals(Printer *printer) {
    FOR_RANGE (i, printer->filled.count) {
        Value global = printer->filled.items[i];
        const Inst *inst = global_inst(printer->module, global);
        Value constant =
            inst->op == OP_VARIABLE ? printer->module->variables.items[inst->immediate]->initializer : global;
        glsl_assign(printer, *glsl_global_name(printer, global), constant);
    }
}

/* ---- The stage ---- */

/* Those that change what ordinary declarations mean. */
static void check_extensions(Printer *printer) {
    static const char refused[][24] = {"GL_EXT_spirv_intrinsics", "GL_EXT_descriptor_heap"},
                      bindless[] = "GL_ARB_bindless_texture";
    FOR_RANGE (i, COUNT_OF(refused))
        if (module_has_extension(printer->module, refused[i]))
            glsl_refuse(printer, refused[i]);
    if (module_has_extension(printer->module, bindless))
        glsl_need_source_extensions(printer, bindless);
}

static bool is_for_preprocessor(const char *extension) {
    return starts_with(extension, "GL_GOOGLE_") || same_string(extension, "GL_ARB_shading_language_include");
}

/* Old versions have rectangle textures without being asked. */
static bool is_repeated(const Printer *printer, const char *extension) {
    return !is_for_preprocessor(extension) &&
           (printer->uses_rectangles || !same_string(extension, "GL_ARB_texture_rectangle"));
}

static void print_header(Printer *printer) {
    const Module *module = printer->module;
    const Dialect *dialect = &printer->target.dialect;
    glsl_print(printer, "#version %u%s\n", dialect->version,
               dialect->es                                         ? dialect->version > 100 ? " es" : ""
               : dialect->compatibility && dialect->version >= 150 ? " compatibility"
                                                                   : "");
    FOR_RANGE (i, printer->target.native ? module->extensions.count : 0)
        if (is_repeated(printer, module->extensions.items[i]))
            glsl_print(printer, "#extension %s : enable\n", module->extensions.items[i]);
    FOR_RANGE (i, printer->extensions.count)
        if (!is_for_preprocessor(printer->extensions.items[i]))
            glsl_print(printer, "#extension %s : require\n", printer->extensions.items[i]);
    if (has_mode(&module->modes, MODE_INVARIANT_ALL))
        glsl_print(printer, "#pragma STDGL invariant(all)\n");
    if (dialect->es)
        glsl_print(printer, "precision %s float;\nprecision %s int;\n",
                   precision_keyword(printer->default_precisions[1]),
                   precision_keyword(printer->default_precisions[0]));
    if (printer->structs.count || printer->globals.count)
        text_char(printer->out, '\n');
}

static void append(Text *text, const Text *part, uint32_t start, uint32_t end) {
    if (start < end)
        text_bytes(text, part->items + start, end - start);
}

Text glsl_write(Module *module, GlslTarget target) {
    Job *job = module->job;
    Arena *arena = job->scratch, mark = *arena;
    Printer printer = {.job = job,
                       .module = module,
                       .arena = arena,
                       .target = target,
                       .structs = {arena},
                       .globals = {arena},
                       .code = {arena},
                       .function = module->main,
                       .indent = 1};
    GlslTarget source = {module->dialect, module};
    printer.keeps_precise = glsl_has(&source, GLSL_PRECISE) || module_has_extension(module, "GL_OES_gpu_shader5");
    printer.type_names = NEW_ARRAY(arena, const char *, type_count(module));
    printer.function_names = NEW_ARRAY(arena, const char *, module->functions.count);
    if (target.dialect.es)
        glsl_choose_default_precisions(&printer);

    printer.out = &printer.globals;
    glsl_modes(&printer);
    check_extensions(&printer);
    name_functions(&printer, true);
    glsl_name_variables(&printer);
    declare_subroutine_types(&printer);
    name_functions(&printer, false);
    glsl_redeclare_builtins(&printer);
    glsl_declare_variables(&printer);

    printer.out = &printer.code;
    FOR_EACH_FUNCTION (function, module)
        if (function != module->main)
            print_function(&printer, function);
    uint32_t main_start = print_function(&printer, module->main);
    Text prologue = {arena}, text = {job->results};
    printer.out = &prologue;
    fill_globals(&printer);

    printer.out = &text;
    print_header(&printer);
    append(&text, &printer.structs, 0, printer.structs.count);
    append(&text, &printer.globals, 0, printer.globals.count);
    append(&text, &printer.code, 0, main_start);
    append(&text, &prologue, 0, prologue.count);
    append(&text, &printer.code, main_start, printer.code.count);
    arena_rewind(arena, mark);
    return text;
}
