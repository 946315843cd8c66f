/* Steps that are not written yet. Each definition is weak, and gives way to the real one. */
#include "front/front.h"
#include "link/link.h"

#define WEAK __attribute__((weak))

WEAK Module *front_compile(Job *job, const swz_source *source) {
    (void)source;
    fail_not_implemented(job, at(0), "the parser");
}

WEAK Program *link_program(Job *job, const Unit *units, uint32_t count) {
    (void)units, (void)count;
    fail_not_implemented(job, at(0), "linking");
}

WEAK Program *link_alone(Job *job, Module *module) {
    (void)module;
    fail_not_implemented(job, at(0), "linking");
}

WEAK void prepare_for_machine(Program *program) {
    fail_not_implemented(program->job, at(0), "prepare_for_machine");
}

WEAK void prepare_for_vulkan(Program *program) {
    fail_not_implemented(program->job, at(0), "prepare_for_vulkan");
}

WEAK void prepare_for_opengl(Program *program) {
    fail_not_implemented(program->job, at(0), "prepare_for_opengl");
}

WEAK swz_reflection *reflect_program(Program *program) {
    fail_not_implemented(program->job, at(0), "reflection");
}

WEAK void print_reflection(Text *text, const swz_reflection *reflection) {
    (void)reflection;
    text_string(text, "not implemented: reflection\n");
}
