/* The passes, in order. select/ turns the IR into the stream of code.h, and schedule/ packs that into clauses. */
#include "back/r600/schedule/schedule.h"
#include "back/r600/select/select.h"

void r600_check_stage(const Module *module) {
    Job *job = module->job;
    if (module->stage == SWZ_STAGE_GEOMETRY)
        fail_not_implemented(job, at(0), "geometry shaders for the R600 and R700");
    if (module->stage != SWZ_STAGE_VERTEX && module->stage != SWZ_STAGE_FRAGMENT)
        fail(job, at(0), "the R600 and R700 have no %s shaders", stage_description(module->stage));
    if (has_mode(&module->modes, MODE_XFB))
        fail_not_implemented(job, at(0), "transform feedback on the R600 and R700");
}

void r600_generate(Module *module, R600Chip chip, const Resources *resources, Linkage *linkage, R600Shader *shader,
                   uint32_t *group_count) {
    Code code;
    Schedule schedule;
    Selector *selector = NEW(module->job->scratch, Selector);
    *shader = (R600Shader){.stage = module->stage, .tables = resources->tables};
    r600_code_start(&code, module->job, chip, module->stage, 3 * module->main->body.count);

    r600_select_stage(selector, &code, module, resources);
    r600_add_exports(selector, linkage, shader);
    r600_remove_dead_nodes(&code);
    r600_place_inputs(selector, linkage, shader);
    r600_combine(&code);
    r600_legalise(&code);
    r600_coalesce(&code);
    r600_simplify_branches(&code);
    r600_schedule(&code, &schedule);
    shader->gpr_count = r600_allocate(&code, &schedule);
    WordArray words = r600_encode(&code, &schedule);

    shader->words = words.items;
    shader->word_count = words.count;
    shader->stack_size = schedule.stack_size;
    *group_count = schedule.groups.count;
}
