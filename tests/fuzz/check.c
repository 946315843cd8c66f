/* Judges a result: SPIR-V by SPIRV-Tools, GLSL by reading it again, and machine code by decoding it. */
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

swz_context *fuzz_context(void) {
    static swz_context *context;
    return context ? context : (context = swz_context_new(NULL));
}

static _Noreturn void report_finding(const char *kind, const char *detail) {
    fprintf(stderr, "finding: %s: %s\n", kind, detail);
    abort();
}

/* A validator cannot judge a capability that is newer than itself, nor know that maintenance8 lifts VUID 10213. */
static bool is_fault(const char *complaint) {
    return !strstr(complaint, "Invalid capability operand") && !strstr(complaint, "Offset-10213");
}

static void check_spirv(const swz_output *output, const swz_options *options) {
    static const spv_target_env environments[] = {SPV_ENV_VULKAN_1_0, SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_2,
                                                  SPV_ENV_VULKAN_1_3, SPV_ENV_VULKAN_1_3, SPV_ENV_OPENGL_4_5};
    static spv_context validators[sizeof environments / sizeof *environments];
    size_t index = options->target == SWZ_TARGET_OPENGL ? 5 : options->target_version % 100 / 10;
    if (!validators[index])
        validators[index] = spvContextCreate(environments[index]);
    /* Device features that a shader may ask the host for. */
    spv_validator_options allowed = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(allowed, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(allowed, true);
    spvValidatorOptionsSetAllowLocalSizeId(allowed, true);
    spv_diagnostic diagnostic = NULL;
    spv_const_binary_t binary = {output->data, output->size / sizeof(uint32_t)};

    if (spvValidateWithOptions(validators[index], allowed, &binary, &diagnostic) != SPV_SUCCESS &&
        is_fault(diagnostic->error))
        report_finding("invalid SPIR-V", diagnostic->error);
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(allowed);
}

static const char *first_error(const swz_result *result) {
    for (size_t i = 0; i < result->diagnostic_count; i++)
        if (result->diagnostics[i].severity == SWZ_ERROR)
            return result->diagnostics[i].message;
    return NULL;
}

static void require_accepted(const swz_result *result, const char *kind) {
    if (result->status != SWZ_OK && !strstr(first_error(result), "limit"))
        report_finding(kind, first_error(result));
    swz_result_free(result);
}

static void check_output(const swz_output *output, const swz_options *options) {
    if (strcmp(output->extension, "spv") == 0) {
        check_spirv(output, options);
    } else if (strcmp(output->extension, "glsl") == 0) {
        swz_source source = {"output", output->data, output->size, output->stage};
        require_accepted(swz_check(fuzz_context(), &source, &(swz_options){.dialect = SWZ_DIALECT_OPENGL}),
                         "invalid GLSL");
    } else if (strcmp(output->extension, "bin") == 0 || strcmp(output->extension, "gsh") == 0) {
        require_accepted(swz_disassemble(fuzz_context(), options->target, output->data, output->size),
                         "invalid machine code");
    }
}

static bool has_own_spirv(const swz_options *options) {
    const Case *parsed = options->include_user;
    for (size_t i = 0; i < parsed->source_count; i++)
        if (memmem(parsed->sources[i].text, parsed->sources[i].length, "spirv_", strlen("spirv_")))
            return true;
    return false;
}

void check_result(const swz_result *result, const swz_options *options) {
    const char *error = first_error(result);
    if ((result->status == SWZ_OK) != !error)
        report_finding("the status does not match the diagnostics", error ? error : "there is no error");
    for (size_t i = 0; i < result->diagnostic_count; i++)
        if (strncmp(result->diagnostics[i].message, "internal error", strlen("internal error")) == 0)
            report_finding("internal error", result->diagnostics[i].message);
    swz_format_diagnostics(fuzz_context(), result->diagnostics, result->diagnostic_count, result->diagnostic_count % 3);
    if (result->reflection)
        swz_format_reflection(fuzz_context(), result->reflection);
    /* With GL_EXT_spirv_intrinsics, the source itself answers for its SPIR-V. */
    for (size_t i = 0; options && !has_own_spirv(options) && i < result->output_count; i++)
        check_output(&result->outputs[i], options);
    swz_result_free(result);
}
