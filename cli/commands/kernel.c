#include "bench/user/user.h"
#include "cli/measuring.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The flags override the file's comments, and any --arg all of its arguments. */
static bool read_description(const Args *args, KernelSweep *sweep, Error *error) {
    Description *description = &sweep->description;
    if (!description_read_file(description, &sweep->arena, args->operands[0], error))
        return false;
    if (args_given(args, "arg")) {
        description->argument_count = 0;
        description->input_folder = NULL;
    }
    FOR_EACH (given, args->given, args->given_count) {
        const char *key = given->option->name;
        SCOPED char *origin = string_format("--%s", key);
        if (description_has_key(key) && !description_set(description, key, given->value, origin, error))
            return false;
    }
    return true;
}

static bool read_check_options(const Args *args, KernelSweep *sweep, Error *error) {
    const char *tolerance = args->tolerance;
    char *end = NULL;
    sweep->skips_check = args->no_check;
    sweep->tolerance = tolerance ? strtod(tolerance, &end) : NAN;
    if (tolerance && (end == tolerance || *end || !(sweep->tolerance >= 0 && sweep->tolerance < 1)))
        return FAIL(error, "--tolerance: '%.40s' is not a relative error from 0 to under 1, such as 1e-3",
                    tolerance);
    for (size_t i = 0; args->references && args->references[i]; i++)
        if (!sweep_add_reference(sweep, args->references[i], error))
            return FAIL_WITHIN(error, "--reference");
    return true;
}

/* Roofs that are not given are measured last, but an unusable -o is refused before any work. */
static bool begin(KernelSweep *sweep, Placing *placing, Args *args, Error *error) {
    if (args->roofs && !placing_open(placing, args->roofs, args, error))
        return false;
    sweep->supervisor = supervision_begin(args);
    const Backend *backend = sweep->description.backend;
    if (!choose_one_device(args->device, backend, &sweep->supervisor, &sweep->info, error))
        return FAIL_WITHIN(error, "%s needs %s", sweep->description.path, backend->title);
    sweep->record = args->roofs
                        ? placing->record
                        : record_keep(&args->arena, describe_device(&sweep->info, false, &sweep->supervisor));
    return args->roofs || placing_begin(placing, sweep->record, args, error);
}

static bool time_cases(KernelSweep *sweep, const Args *args, Error *error) {
    const DeviceInfo *info = &sweep->info;
    bool timed = sweep_plan(sweep, error);
    if (timed)
        print_note("Timing %s on %s (%s%s)", sweep->kernel, info->name, info->id,
                   info->type == DEVICE_CPU ? ", a CPU" : "");
    timed = timed && sweep_time(sweep, error);
    progress_clear();
    for (size_t i = 0; !timed && i < sweep->record->warning_count; i++)
        print_warning("%s", sweep->record->warnings[i]);
    if (!timed || args->roofs)
        return timed;
    print_note("Measuring quick roofs; --roofs RESULT takes those of an earlier run");
    bool measured = sweep_measure_roofs(sweep, args->label, error);
    progress_clear();
    return measured;
}

static ExitStatus run_sweep(KernelSweep *sweep, Args *args, Error *error) {
    Placing placing;
    if (!read_description(args, sweep, error) || !read_check_options(args, sweep, error) ||
        !begin(sweep, &placing, args, error) || !time_cases(sweep, args, error))
        return EXIT_CANNOT;
    sweep_to_record(sweep);
    if (!placing_finish(&placing, args, error))
        return EXIT_CANNOT;
    if (!sweep->record->complete)
        return CANNOT(error, "interrupted; only what was finished is placed");
    size_t wrong = sweep_count_outputs(sweep, OUTPUT_DIFFERS) + sweep_count_outputs(sweep, OUTPUT_UNWRITTEN);
    if (wrong)
        print_note("If the outputs are meant to be as they are, --no-check leaves them unchecked");
    if (wrong || sweep_count_timed(sweep) < sweep->case_count)
        return EXIT_FINDING;
    const bool asks_for_check = args->check || args->references;
    return asks_for_check && sweep_count_outputs(sweep, OUTPUT_UNCHECKED) ? EXIT_INCONCLUSIVE : EXIT_FINE;
}

static ExitStatus kernel(Args *args, Error *error) {
    KernelSweep sweep = {.rounds = args->request.rounds, .show_log = print_compiler_log};
    const ExitStatus status = run_sweep(&sweep, args, error);
    arena_free(&sweep.arena);
    return status;
}

static const Option options[] = {
    {"roofs", 0, "RESULT", "place it under these roofs (default: measure quick ones)", INTO(roofs)},
    {"device", 'd', "DEVICE", "an id or part of a name (default: the best for the file's language)",
     INTO(device)},
    {"kernel", 'k', "NAME", "the kernel to launch, such as blur or 'blur<TILE>' (default: the file's name)",
     .type = OPTION_OWN},
    {"let", 0, "NAME=VALUES", "a value for expressions, such as n=16Mi; several, with commas, are swept",
     .type = OPTION_OWN},
    {"define", 'D', "NAME=VALUES", "a macro, such as TILE=16; several values, with commas, are swept",
     .type = OPTION_OWN},
    {"arg", 0, "ARGUMENT", "the next argument: 'in float[n]', 'out int[n]', 'inout half[n]' or 'int n'",
     .type = OPTION_OWN},
    {"group", 0, "SHAPES", "threads per work-group, such as 256 or 16x16; several, with commas, are swept",
     .type = OPTION_OWN},
    {"threads", 0, "SHAPE", "threads in all, such as n or 'w x h', rounded up to whole groups",
     .type = OPTION_OWN},
    {"grid", 0, "SHAPE", "groups in all, in place of --threads", .type = OPTION_OWN},
    {"shared", 0, "BYTES", "dynamic shared memory per block, in CUDA", .type = OPTION_OWN},
    {"flops", 0, "COUNT", "FLOPs per launch, such as '2*n^3' (default on NVIDIA's chips: counted)",
     .type = OPTION_OWN},
    {"bytes", 0, "COUNT", "DRAM bytes per launch (default: counted on NVIDIA's chips, else the buffers')",
     .type = OPTION_OWN},
    {"precision", 0, "ROOF", "its compute roof, such as tensor.bf16 (default: by the buffers' type)",
     .type = OPTION_OWN},
    {"check", 0, NULL, "also fail, with exit status 3, if a case's output could not be checked", INTO(check)},
    {"no-check", 0, NULL, "do not check the outputs, where they rightly differ", INTO(no_check),
     .excludes = "check,reference,tolerance"},
    {"reference", 0, "FILE",
     "the right output: a plain kernel, or a .npy or raw file for each output; implies --check",
     INTO(references)},
    {"tolerance", 0, "X", "the relative error allowed in an element (default: by its type, 1e-4 for float)",
     INTO(tolerance)},
    {"rounds", 0, "N", "rounds, each in a fresh process", AS_ROUNDS, .usual = "3"},
    PLACING_OPTIONS,
    SUPERVISION_OPTIONS,
    {0},
};

const Command kernel_command = {
    .name = "kernel",
    .operands = "FILE",
    .summary = "Build, time and place your own .cu or .cl kernel, with no profiler",
    .description =
        "Launches the kernel for each combination of the values that are swept, compares each case's output "
        "with the first case's or a reference, and places the results, with wrong cases last. Each option "
        "from --kernel to --precision may instead be a comment in FILE, such as '// rafter: flops 2*n'. "
        "Exits 1 if a case's output is wrong or some cases could not be timed, and 2 if none could.",
    .options = options,
    .run = kernel,
};
