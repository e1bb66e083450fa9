#include "base/hash.h"
#include "base/units.h"
#include "bench/user/cases.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { HOST_COPIES = 8 }; /* of a case's buffers: at most five, and room to spare */

typedef struct {
    KernelCase *standard;    /* the case that the others are compared with, or NULL */
    size_t compared, agreed; /* the others that were, and that had its output */
} Problem;

typedef struct {
    KernelSweep *sweep;
    Problem problems[CASES_MAX]; /* by the index of each one's first case */

    /* The worker's: the inputs that were made last, and the right output, each with a hash of what it is for.
     */
    uint64_t inputs_hash, expected_hash;
    Arena input_arena;
    unsigned char *inputs[ARGUMENTS_MAX];
    Launched expected;
} Checking;

static void copy_values(Trial *trial, void *to, uint64_t first_byte, const void *values, size_t bytes) {
    memcpy((unsigned char *)to + first_byte, values, bytes);
    session_detail(trial->session, "filling");
}

static void make_inputs(Checking *checking, const KernelCase *own, Trial *trial) {
    if (checking->inputs_hash == case_data_hash(own))
        return;
    checking->inputs_hash = case_data_hash(own);
    checking->expected_hash = 0;
    arena_free(&checking->input_arena);
    const Argument *const *list = own->arguments.data;
    for (size_t i = 0; i < own->arguments.data_count; i++) {
        checking->inputs[i] = guarded_values(&checking->input_arena, list[i], i);
        if (list[i]->read)
            input_generate(trial, list[i], copy_values, checking->inputs[i]);
    }
}

/* An image has no guards: OpenCL checks its bounds, and PoCL crashes on one that is made from a view. */
static size_t guard_on_device(const Argument *argument) {
    return argument->kind == ARGUMENT_IMAGE ? 0 : CHECK_GUARD_BYTES;
}

/* Returns what the kernel is to be given. */
static const Buffer *upload(Trial *trial, const Argument *argument, const unsigned char *values,
                            const Buffer **whole) {
    Device *device = trial->session->device;
    size_t guard = guard_on_device(argument);
    *whole = trial_table(trial, values - guard, argument_bytes(argument) + 2 * guard);
    if (!guard)
        return *whole;
    Buffer *view = trial_object(trial);
    TRIAL_DO(trial,
             device->backend->view(device, *whole, guard, argument_bytes(argument), view, &trial->error));
    return view;
}

static void download(Trial *trial, const Argument *argument, unsigned char *values, const Buffer *whole,
                     const Buffer *given) {
    Device *device = trial->session->device;
    size_t guard = guard_on_device(argument);
    if (argument->kind == ARGUMENT_IMAGE && argument->written)
        TRIAL_DO(trial, device->backend->read_image(device, given, &argument->image, whole, &trial->error));
    TRIAL_DO(trial, device_read(device, whole, 0, values - guard, argument_bytes(argument) + 2 * guard,
                                &trial->error));
    session_detail(trial->session, "reading");
}

/* The first launch is read back into `after`. The second starts from the marks, and is read back over them.
 */
static void launch_once(Trial *trial, const KernelCase *own, const BufferValues *buffers, bool is_second) {
    if (trial->failed)
        return;
    trial_release(trial);
    const Benchmark *measured = trial->benchmark, benchmark = case_benchmark(own, measured->files);
    trial->benchmark = &benchmark;
    Kernel kernel = trial_kernel(trial, own->symbol);
    trial->benchmark = measured;
    const Argument *const *list = own->arguments.data;
    const Buffer *wholes[ARGUMENTS_MAX], *given[ARGUMENTS_MAX];
    for (size_t i = 0; i < own->arguments.data_count; i++)
        given[i] =
            upload(trial, list[i], buffers[i].marked ? buffers[i].marked : buffers[i].before, &wholes[i]);
    trial_step(trial, (Step){.kind = STEP_LAUNCH, .launch = case_launch(trial, own, kernel, given)});
    trial_queue_passes(trial, 1);
    trial_finish(trial);
    for (size_t i = 0; i < own->arguments.data_count; i++)
        if (!is_second || buffers[i].marked)
            download(trial, list[i], is_second ? buffers[i].marked : buffers[i].after, wholes[i], given[i]);
}

static void launch_case(Trial *trial, const KernelCase *own, Launched *launched) {
    launch_once(trial, own, launched->buffers, false);
    if (!trial->failed && launched_mark(launched))
        launch_once(trial, own, launched->buffers, true);
}

static void read_value_files(Trial *trial, const char **paths, const Launched *launched) {
    FOR_EACH (values, launched->buffers, launched->count) {
        if (!values->argument->written)
            continue;
        Argument stored = *values->argument;
        stored.fill = FILL_FILE;
        stored.path = *paths++;
        input_generate(trial, &stored, copy_values, values->after);
    }
}

static uint64_t launch_hash(const KernelCase *own) {
    uint64_t hash = hash_bytes(case_scalar_hash(own), &own->code, sizeof own->code);
    hash = hash_bytes(hash_bytes(hash, own->group, sizeof own->group), own->groups, sizeof own->groups);
    return hash_bytes(hash, &own->shared_bytes, sizeof own->shared_bytes);
}

/* Fills `expected`, and returns what to call it. NULL if there is nothing to compare the case with. */
static const char *find_expected(Checking *checking, const KernelCase *own, Trial *trial) {
    const KernelCase *right = own->reference ? own->reference : checking->problems[own->problem].standard;
    bool from_files = checking->sweep->value_file_count > 0;
    if (!right && !from_files)
        return NULL;
    uint64_t hash = from_files ? 1 : launch_hash(right);
    if (checking->expected_hash != hash) {
        launched_begin(&checking->expected, right, &own->arguments, checking->inputs);
        if (from_files)
            read_value_files(trial, checking->sweep->value_files, &checking->expected);
        else
            launch_case(trial, right, &checking->expected);
    }
    checking->expected_hash = hash;
    if (trial->failed && (from_files || own->reference))
        error_prefix(&trial->error, "the reference");
    return from_files || own->reference ? "the reference" : right->name;
}

static OutputVerdict judge_case(Checking *checking, size_t index, Trial *trial) {
    KernelCase *own = &checking->sweep->cases[index];
    double host_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (own->buffer_bytes * HOST_COPIES > host_bytes)
        return output_verdict(OUTPUT_UNCHECKED, "its buffers are over %s, an eighth of the host's memory",
                              quantity_bytes(host_bytes / HOST_COPIES).text);
    make_inputs(checking, own, trial);
    Expected expected = {.launched = &checking->expected, .tolerance = checking->sweep->tolerance};
    expected.name = trial->failed ? NULL : find_expected(checking, own, trial);
    Launched launched = {0};
    launched_begin(&launched, own, &own->arguments, checking->inputs);
    launch_case(trial, own, &launched);
    OutputVerdict verdict = trial->failed ? output_verdict(OUTPUT_UNCHECKED, "%s", trial->error.message)
                                          : outputs_judge(&launched, expected.name ? &expected : NULL);
    if (expected.name || verdict.state != OUTPUT_SAME) {
        arena_free(&launched.arena);
        return verdict;
    }
    arena_free(&checking->expected.arena);
    checking->expected = launched;
    checking->expected_hash = launch_hash(own);
    checking->problems[own->problem].standard = own;
    return verdict;
}

static void examine(void *context, size_t index, Trial *trial, Text *answer) {
    OutputVerdict verdict = judge_case(context, index, trial);
    text_add_bytes(answer, &verdict, sizeof verdict);
}

static bool is_own_reference(const KernelCase *own) {
    return own->reference && own->reference->code == own->code;
}

static void take(void *context, size_t index, const Text *answer, const Error *loss) {
    Checking *checking = context;
    KernelCase *own = &checking->sweep->cases[index];
    if (answer && answer->length == sizeof own->output)
        memcpy(&own->output, answer->data, sizeof own->output);
    else
        own->output = output_verdict(OUTPUT_UNCHECKED, "with guards round its buffers, %s", loss->message);
    Problem *problem = &checking->problems[own->problem];
    if (is_own_reference(own) && own->output.state == OUTPUT_SAME)
        own->output = output_verdict(OUTPUT_UNCHECKED, "the reference is the same code");
    if (own->reference || checking->sweep->value_file_count || own->output.state == OUTPUT_UNCHECKED)
        return;
    if (!problem->standard) {
        problem->standard = own->output.state == OUTPUT_SAME ? own : NULL;
    } else if (own->output.state == OUTPUT_SAME && launch_hash(own) == launch_hash(problem->standard)) {
        own->output = output_verdict(OUTPUT_UNCHECKED, "it is the same code and launch as %.200s",
                                     problem->standard->name);
    } else {
        problem->compared++;
        problem->agreed += own->output.state == OUTPUT_SAME;
    }
}

/* Agreeing with itself proves nothing of the first case. */
static void qualify_standard(OutputVerdict *verdict, size_t compared, size_t agreed) {
    const char *and = verdict->note[0] ? "; and " : "";
    if (verdict->has_gaps)
        *verdict = output_verdict(OUTPUT_UNCHECKED, "%s, so no other case can show those to be right",
                                  verdict->note);
    else if (!compared)
        *verdict =
            output_verdict(OUTPUT_UNCHECKED, "%s%sno other case of its problem could be compared with it",
                           verdict->note, and);
    else if (!agreed)
        *verdict = output_verdict(
            OUTPUT_SAME, "%s%sno other case agrees with it, so it may be the wrong one; --reference tells",
            verdict->note, and);
}

/* Problem by problem, and first in each those cases that are known to write more than another. */
static void check_each_case(KernelSweep *sweep) {
    size_t order[CASES_MAX], ordered = 0;
    Checking checking = {.sweep = sweep};
    for (size_t problem = 0; problem < sweep->case_count; problem++)
        for (int writes_more = 1; writes_more >= 0; writes_more--)
            for (size_t i = problem; i < sweep->case_count; i++)
                if (sweep->cases[i].problem == problem && sweep->cases[i].output.writes_more == writes_more)
                    order[ordered++] = i;
    FOR_EACH (own, sweep->cases, sweep->case_count)
        own->output = output_verdict(OUTPUT_UNCHECKED, "the check did not reach it");
    case_step_run(&(CaseStep){"Checking", &checking, examine, take}, sweep, order);
    FOR_EACH (problem, checking.problems, sweep->case_count)
        if (problem->standard)
            qualify_standard(&problem->standard->output, problem->compared, problem->agreed);
}

void check_outputs(KernelSweep *sweep) {
    check_each_case(sweep);
    /* A first case that left gaps was the wrong one to hold the others against. */
    bool again = false;
    for (size_t i = 0; i < sweep->case_count; i++)
        again = again || (sweep->cases[i].output.writes_more && !sweep->cases[i].reference);
    if (again)
        check_each_case(sweep);
}

static bool check_case_files(const KernelCase *own, const KernelSweep *sweep, Error *error) {
    size_t outputs = 0;
    for (size_t i = 0; i < own->arguments.data_count; i++) {
        const Argument *argument = own->arguments.data[i];
        if (!argument->written || outputs++ >= sweep->value_file_count)
            continue;
        ValuesFile file;
        if (!values_open(&file, sweep->value_files[outputs - 1], argument->type, error))
            return false;
        values_close(&file);
        if (file.count != argument->count)
            return FAIL(error, "%s holds %" PRIu64 " elements, and argument %zu of %.200s has %" PRIu64,
                        file.path, file.count, argument->parameter + 1, own->name, argument->count);
    }
    return outputs == sweep->value_file_count ||
           FAIL(error, "give it once for each 'out' or 'inout' argument, in order; the kernel has %zu",
                outputs);
}

bool check_references(const KernelSweep *sweep, Error *error) {
    bool all_their_own = true;
    for (size_t i = 0; i < sweep->case_count; i++) {
        if (sweep->value_file_count && !check_case_files(&sweep->cases[i], sweep, error))
            return false;
        all_their_own = all_their_own && is_own_reference(&sweep->cases[i]);
    }
    return !all_their_own || FAIL(error, "%s is the same code as the kernel, which cannot vouch for itself",
                                  sweep->reference.path);
}
