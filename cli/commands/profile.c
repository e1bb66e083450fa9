#include "base/file.h"
#include "cli/output.h"
#include "cli/terminal.h"

static void tell_ncu_progress(double seconds) {
    print_note(
        "Nsight Compute has run for %.0f s, replaying each launch. Ctrl-C places those that it has done.",
        seconds);
}

static bool collect(const Args *args, Record *record, ProgramEnd *end, Error *error) {
    ProfileOptions options = args->profile;
    options.command = args->rest;
    options.tell = print_note;
    options.finds_steps = !options.whole_run && !options.range && !options.waits_for_start &&
                          !options.kernel && !options.skip && !options.count && !options.times_only;
    options.ask = ask_user;
    if (options.keep_path && path_exists(options.keep_path) && !args->force)
        return FAIL(error, "%s exists; give another name, or --force to overwrite it", options.keep_path);
    Import import = import_begin(record, args->import);
    import.options.ncu_progress = tell_ncu_progress;
    const char *tool = profile_collect(&import, &options, end, error);
    if (tool) {
        import_finish(&import);
        placing_add_source(record, tool, args->rest[0]);
    }
    import_free(&import);
    return tool != NULL;
}

static ExitStatus profile(Args *args, Error *error) {
    if (!args->rest || !args->rest[0])
        return CANNOT(error,
                      "no program to profile; give it after --, as in: rafter profile RESULT -- ./app");
    Placing placing;
    ProgramEnd end = {0};
    if (!placing_open(&placing, args->operands[0], args, error) ||
        !collect(args, placing.record, &end, error))
        return EXIT_CANNOT;
    const bool was_interrupted = !placing.record->complete;
    /* A program that failed did not do all its work. */
    placing.record->complete = !was_interrupted && end.status == 0 && !end.has_lost_launches;
    if (!placing_finish(&placing, args, error))
        return EXIT_CANNOT;
    if (end.status)
        print_warning("%s ended with status %d, so kernels may be missing", args->rest[0], end.status);
    else if (was_interrupted)
        print_warning("%s was interrupted, so kernels may be missing", args->rest[0]);
    return end.status || was_interrupted ? EXIT_FINDING
           : end.has_lost_launches       ? EXIT_INCONCLUSIVE
                                         : EXIT_FINE;
}

static const char *const methods[] = {[METHOD_COUNTERS] = "counters", [METHOD_TRACE] = "trace"};

static const Option options[] = {
    {"method", 0, "METHOD", "trace (the default), or counters, which runs Nsight Compute",
     INTO(profile.method), RANGE(METHOD_COUNTERS, METHOD_TRACE), .choices = methods},
    {"no-count", 0, NULL, "time the kernels, and count none", INTO(profile.times_only), .excludes = "twice"},
    {"twice", 0, NULL, "allow a second run of the program, for what one run cannot count",
     INTO(profile.may_run_twice)},
    {"counts", 0, "FILE", "a table of the FLOPs and bytes that cannot be counted", INTO(profile.table_path)},
    {"range", 0, "NAME", "profile only what is launched within this NVTX range", INTO(profile.range)},
    {"wait-for-start", 0, NULL, "profile only from cudaProfilerStart to cudaProfilerStop",
     INTO(profile.waits_for_start)},
    {"kernel", 'k', "REGEX", "profile only the kernels whose names match", INTO(profile.kernel)},
    {"skip", 0, "N", "leave out the first N launches, such as a warm-up", INTO(profile.skip),
     RANGE(0, INT32_MAX)},
    {"count", 0, "N", "profile at most N launches", INTO(profile.count), RANGE(1, INT32_MAX)},
    {"whole-run", 0, NULL, "of a PyTorch or JAX script, keep all launches rather than a few steady steps",
     INTO(profile.whole_run)},
    {"per-launch", 0, NULL, "keep a kernel's launches apart, rather than sum them", INTO(import.per_launch)},
    {"by-shape", 0, NULL, "keep a kernel's launch shapes apart", INTO(profile.by_shape)},
    {"by-range", 0, NULL, "sum by NVTX range rather than by kernel", INTO(import.by_range)},
    {"export", 0, "FILE", "keep Nsight Compute's CSV, to place it again later", INTO(profile.keep_path)},
    {"ncu", 0, "PATH", "the Nsight Compute to run, if it is not on PATH or with CUDA", INTO(import.ncu)},
    PLACING_OPTIONS,
    {0},
};

const Command profile_command = {
    .name = "profile",
    .operands = "RESULT -- COMMAND...",
    .summary = "Run a CUDA or OpenCL program, and place its kernels",
    .description =
        "Runs COMMAND once, traced, then does what place does. That needs no permission. On NVIDIA's chips, "
        "copies with counters run for a few launches of each kernel. With --method counters Nsight Compute "
        "reads the GPU's counters instead; it replays each launch several times, so narrow a long run with "
        "--kernel, --skip and --count. The program's output goes to standard error. The exit status is 1 if "
        "the program fails, and 3 if some of its launches were lost.",
    .options = options,
    .run = profile,
};
