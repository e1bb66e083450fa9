#include "base/memory.h"
#include "bench/user/user.h"
#include "cli/measuring.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Args *args;
    KernelSweep sweep;
    Record *record;
} KernelRun;

static bool read_description(const Args *args, KernelSweep *sweep, Error *error) {
    Description *description = &sweep->description;
    bool ok = description_read_file(description, &sweep->arena, args->operands[0], error);
    for (size_t i = 0; i < args->given_count; i++)
        if (strcmp(args->given[i].option->name, "arg") == 0) {
            description->argument_count = 0;
            description->input_folder = NULL;
        }
    for (size_t i = 0; ok && i < args->given_count; i++) {
        const char *key = args->given[i].option->name;
        SCOPED char *origin = string_format("--%s", key);
        ok = !description_has_key(key) ||
             description_set(description, key, args->given[i].value, origin, error);
    }
    return ok;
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

static bool read_options(KernelRun *run, Error *error) {
    const char *roofs = run->args->roofs;
    run->sweep.rounds = run->args->request.rounds;
    if (!read_description(run->args, &run->sweep, error) ||
        !read_check_options(run->args, &run->sweep, error))
        return false;
    run->record = roofs ? placing_begin(roofs, run->args, error) : NULL;
    run->sweep.supervisor = supervision_begin(run->args);
    return !roofs || run->record;
}

/* Only the devices of the file's back end are looked at. */
static bool find_device(KernelRun *run, Error *error) {
    const Backend *backend = run->sweep.description.backend;
    return choose_one_device(run->args->device, backend, &run->sweep.supervisor, &run->sweep.info, error) ||
           FAIL_WITHIN(error, "%s needs %s", run->sweep.description.path, backend->title);
}

/* Roofs that are not given are measured last, but an unusable -o is refused before any work. */
static bool begin_record(KernelRun *run, Error *error) {
    if (run->record)
        return true;
    run->record = describe_device(&run->sweep.info, false, &run->sweep.supervisor);
    return placing_prepare_folder(run->record, run->args, error);
}

static bool time_cases(KernelRun *run, Error *error) {
    const DeviceInfo *info = &run->sweep.info;
    bool timed = sweep_plan(&run->sweep, run->record, error);
    if (timed)
        print_note("Timing %s on %s (%s%s)", run->sweep.kernel, info->name, info->id,
                   info->type == DEVICE_CPU ? ", a CPU" : "");
    timed = timed && sweep_time(&run->sweep, run->record, error);
    progress_clear();
    for (size_t i = 0; !timed && i < run->record->warning_count; i++)
        print_warning("%s", run->record->warnings[i]);
    if (!timed || run->args->roofs)
        return timed;
    print_note("Measuring quick roofs; --roofs RESULT takes those of an earlier run");
    bool measured = sweep_measure_roofs(&run->sweep, run->record, run->args->label, error);
    progress_clear();
    return measured;
}

static ExitStatus place_cases(KernelRun *run, Error *error) {
    sweep_to_record(&run->sweep, run->record);
    run->record->complete = !supervisor_interrupted(&run->sweep.supervisor);
    if (placing_finish(run->record, run->args, error) == EXIT_CANNOT)
        return EXIT_CANNOT;
    if (!run->record->complete)
        return CANNOT(error, "interrupted; only what was finished is placed");
    const KernelSweep *sweep = &run->sweep;
    size_t wrong = sweep_count_outputs(sweep, OUTPUT_DIFFERS) + sweep_count_outputs(sweep, OUTPUT_UNWRITTEN);
    if (wrong)
        print_note("If the outputs are meant to be as they are, --no-check leaves them unchecked");
    if (wrong || sweep_count_timed(sweep) < sweep->case_count)
        return EXIT_FINDING;
    const bool asks_for_check = run->args->check || run->args->references;
    return asks_for_check && sweep_count_outputs(sweep, OUTPUT_UNCHECKED) ? EXIT_INCONCLUSIVE : EXIT_FINE;
}

static ExitStatus kernel(const Args *args, Error *error) {
    KernelRun run = {.args = args, .sweep.show_log = print_compiler_log};
    bool timed = read_options(&run, error) && find_device(&run, error) && begin_record(&run, error) &&
                 time_cases(&run, error);
    ExitStatus status = timed ? place_cases(&run, error) : EXIT_CANNOT;
    arena_free(&run.sweep.arena);
    record_free(run.record);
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
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Build, time and place your own .cu or .cl kernel, with no profiler",
    .description =
        "Launches the kernel for each combination of the values that are swept, compares each case's output "
        "with the first case's or a reference, and places the results, with wrong cases last. Each option "
        "from --kernel to --precision may instead be a comment in FILE, such as '// rafter: flops 2*n'. "
        "Exits 1 if a case's output is wrong or some cases could not be timed, and 2 if none could.",
    .options = options,
    .run = kernel,
};
