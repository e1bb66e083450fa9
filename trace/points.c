#include "base/memory.h"
#include "trace/ptx/lines.h"
#include "trace/trace.h"
#include <math.h>
#include <string.h>

enum { WARP_THREADS = 32, NAME_COLUMNS = 48, NAMES_SHOWN = 3 };

/* A wave is as many work-groups as the device holds at once. On an H100, CUPTI's code delays each by 52 to 68
 * ns, unless DRAM hides that. With fewer than MANY_WAVES, it adds under 5% to a kernel of 20 microseconds. */
#define WAVE_DELAY_SECONDS 55e-9
#define GROUP_START_SECONDS 0.6e-9 /* it starts no more work-groups than one in this time, traced or not */
#define MOST_DELAY 0.15            /* of a launch's time */
enum { MANY_WAVES = 28, MEASURED_CAPABILITY = 90 };

#define MAIN_SHARE 0.5  /* of the longest kernel's time */
#define CACHE_SHARE 0.5 /* of L2, that data surely stays in; large chips have it in two halves */
/* Operations a byte, from which a kernel with no FLOPs is placed by its integers. */
#define INTEGER_BOUND 10

/* A launch that is counted in another way says so in its totals. */
static const LaunchSource traced = {TRACE_TOOL, NULL, .counted = COUNTED_COMPULSORY,
                                    .counted_by = COUNTED_BY_INSTRUMENTED};

typedef struct {
    const char *name, *short_name;
    uint64_t logged_name;
    KernelComments comments;
} TracedKernel;

typedef struct {
    Import *import;
    const PointSources *from;
    const Activities *timed;
    Map kernels;
    bool is_quiet; /* the launch has the counts of its operator, whatever else is found */
    Map notes;     /* from what is to be said, to a Map of the names of the kernels that it is said of */
    Map caches;    /* for each device, the bytes that have passed through its L2 */
    Map uses;      /* that figure before the last launch with the same kernel and arguments */
} Points;

PRINTF_LIKE(3, 4) static void note(Points *points, const TracedKernel *kernel, const char *format, ...) {
    if (points->is_quiet)
        return;
    SCOPED char *text = FORMATTED(format);
    map_intern(map_obtain_named(&points->notes, text, sizeof(Map)), kernel->short_name);
}

/* Also frees them. */
static void warn_of_notes(Points *points) {
    for (size_t i = 0; i < points->notes.count; i++) {
        Map *names = points->notes.entries[i].value;
        ScopedText list = {0};
        for (size_t j = 0; j < names->count && j < NAMES_SHOWN; j++)
            text_printf(&list, "%s%s", j ? ", " : "", names->entries[j].name);
        if (names->count > NAMES_SHOWN)
            text_printf(&list, " and %zu more", names->count - NAMES_SHOWN);
        record_warn(points->import->record, "%s: %s", text_string(&list), points->notes.entries[i].name);
        map_free(names);
    }
    map_free(&points->notes);
}

/* The launch's work-groups that one unit can hold at once. */
static double resident_groups(const Activity *launch) {
    const LogDevice *device = launch->device;
    double warps = ceil(activity_group_size(launch) / WARP_THREADS);
    double warp_registers = WARP_THREADS * 8 * ceil(launch->logged.registers / 8.0);
    double resident = fmin(device->unit_threads / (WARP_THREADS * warps),
                           device->unit_groups ? (double)device->unit_groups : NAN);
    resident = fmin(resident, device->unit_registers / (warp_registers * warps));
    resident = fmin(resident, device->unit_shared_bytes /
                                  ((double)launch->logged.shared_bytes + device->reserved_shared_bytes));
    return fmax(floor(resident), 1);
}

static double occupancy_of(const Activity *launch, double groups) {
    double resident = fmin(resident_groups(launch), ceil(groups / launch->device->units));
    return resident * ceil(activity_group_size(launch) / WARP_THREADS) * WARP_THREADS /
           launch->device->unit_threads;
}

/* The share of the delay that shows. At DRAM's rate none does, and at three quarters of that all. */
static double delay_shown(double dram_share) {
    const double all_at = 0.75, none_at = 0.92;
    return fmin(fmax((none_at - dram_share) / (none_at - all_at), 0), 1);
}

/* No launch is made faster than its work-groups can start. One whose bytes are unknown keeps its time. */
static void allow_for_delay(Points *points, const TracedKernel *kernel, const Activity *launch,
                            Totals *totals) {
    const double waves = totals->evidence.groups / (resident_groups(launch) * launch->device->units),
                 delay = fmin(waves * WAVE_DELAY_SECONDS, MOST_DELAY * totals->seconds),
                 dram_share = totals->bytes[LEVEL_DRAM] / totals->seconds /
                              record_value(points->import->record, "dram.triad");
    if (launch->device->is_opencl || !(waves >= MANY_WAVES))
        return;
    if (launch->device->capability == MEASURED_CAPABILITY && !isnan(dram_share))
        totals->seconds = fmax(totals->seconds - delay * delay_shown(dram_share),
                               fmin(totals->seconds, totals->evidence.groups * GROUP_START_SECONDS));
    else if (delay > 0.05 * totals->seconds)
        note(points, kernel,
             "times may be over 5%% too long, since CUPTI delays each short work-group; --method counters "
             "does not");
}

static Totals timed_totals(const Activity *launch) {
    Totals totals = totals_unknown();
    Evidence *evidence = &totals.evidence;
    totals.seconds = activity_seconds(launch);
    evidence->group_size = activity_group_size(launch);
    evidence->groups = ceil(activity_threads(launch) / evidence->group_size);
    evidence->compute_units = launch->device->units ? (double)launch->device->units : NAN;
    if (launch->device->unit_threads) {
        evidence->registers = launch->logged.registers;
        evidence->group_shared_bytes = launch->logged.shared_bytes;
        evidence->spill_bytes = launch->logged.local_bytes;
        evidence->occupancy = occupancy_of(launch, evidence->groups);
    }
    return totals;
}

/* cuBLAS falls back to the ordinary units on a chip whose tensor cores lack the type. */
static void count_by_shapes(const Points *points, const Activity *launch, Totals *totals) {
    PtxPrecision precision = launch->work.precision;
    unsigned capability = launch->device->capability;
    if (precision == PTX_TENSOR_FP64 && isnan(record_value(points->import->record, "tensor.fp64")))
        precision = PTX_FP64;
    else if ((precision == PTX_TENSOR_TF32 || precision == PTX_TENSOR_BF16) && capability < 80)
        precision = PTX_FP32;
    else if ((precision == PTX_TENSOR_FP16 || precision == PTX_TENSOR_FP16_ACC16) && capability < 70)
        precision = PTX_FP16;
    if (!isnan(launch->work.flops))
        totals_set_flops(totals, roof_type_find(ptx_precision_name(precision)), launch->work.flops);
    /* Where DRAM could not have moved a batch's operands in the time, its pointers must share one. */
    const double most = totals->seconds * record_value(points->import->record, "dram.read");
    totals->bytes[LEVEL_DRAM] = launch->work.bytes > most ? launch->work.shared_bytes : launch->work.bytes;
    if (launch->work.shared_bytes < launch->work.bytes)
        totals->counted = launch->work.bytes > most ? COUNTED_ESTIMATED : COUNTED_BOUND;
    totals->flops_by = totals->bytes_by = COUNTED_BY_SHAPES;
}

/* Call it for each activity in turn. True if all that the device has touched since the last launch with the
 * same kernel and arguments fits in L2. Other integers may mean other data, unless all its buffers fit. */
static bool finds_data_in_cache(Points *points, const Activity *activity, double bytes) {
    const double room = CACHE_SHARE * activity->device->cache_bytes;
    double *passed = map_obtain(&points->caches, activity->device->identity, sizeof *passed);
    const double before = *passed + 1;
    *passed += isnan(bytes) ? room : bytes;
    if (!activity->arguments || !(bytes < room))
        return false;
    const LogArguments *arguments = activity->arguments;
    double *last = map_obtain(&points->uses,
                              arguments->allocated_bytes > 0 && arguments->allocated_bytes < room
                                  ? activity->logged.name + arguments->buffers
                                  : activity->key + (uintptr_t)arguments,
                              sizeof *last);
    const bool is_there = *last > 0 && before - *last < room;
    *last = before;
    return is_there;
}

static void count_by_samples(const Estimated *estimated, bool is_cached, Totals *totals) {
    const PtxCounts *counts = &estimated->counts;
    Evidence *evidence = &totals->evidence;
    const double flops = ptx_counts_flops(counts), distinct = counts->read_bytes + counts->written_bytes;
    if (!isnan(flops))
        totals_set_flops(totals, roof_type_find("int32"),
                         flops == 0 &&
                                 counts->integer_ops >
                                     INTEGER_BOUND * fmax(distinct, PTX_SECTOR_BYTES * counts->least_sectors)
                             ? counts->integer_ops
                             : 0);
    for (int i = 0; i < PTX_PRECISIONS; i++)
        *totals_flops(totals, ptx_precision_name((PtxPrecision)i)) = counts->flops[i];
    ptx_counts_to_evidence(counts, evidence);
    evidence->read_share = counts->read_bytes / distinct;
    evidence->cached_bytes = is_cached ? distinct : 0;
    totals->bytes[LEVEL_DRAM] = distinct + counts->repeated_bytes - evidence->cached_bytes;
    totals->counted = is_cached || counts->repeated_bytes > 0 ? COUNTED_ESTIMATED : COUNTED_COMPULSORY;
    evidence->least_dram_bytes = distinct - evidence->cached_bytes;
    evidence->most_dram_bytes =
        distinct +
        (counts->repeated_bytes > 0
             ? fmax(evidence->request_bytes / evidence->sector_use - distinct, counts->repeated_bytes)
             : 0);
    evidence->flops_error = estimated->flops_error;
    evidence->bytes_error = estimated->bytes_error;
    if (!isnan(estimated->nearest->head.spill_bytes))
        evidence->spill_bytes = estimated->nearest->head.spill_bytes;
}

static Declared declared_of(Points *points, const TracedKernel *kernel, const Activity *launch,
                            double groups) {
    Declared work = {NAN, NAN, roof_type_find("fp32")};
    Error error;
    if (launch->arguments && launch->arguments->source &&
        !comments_evaluate(&kernel->comments, activity_threads(launch), groups, launch->arguments->values,
                           &work, &error)) {
        /* The advice that follows a semicolon is for `rafter kernel`. */
        note(points, kernel,
             "a rafter: comment is not used: %.*s; it may name threads, groups and the kernel's "
             "integer parameters",
             (int)strcspn(error.message, ";"), error.message);
    }
    return work;
}

static void explain_refusal(Points *points, const TracedKernel *kernel, const Activity *launch) {
    const LogRefusal *refusal = map_get(&points->timed->refusals, launch->logged.name);
    const char *reason = refusal ? activities_text(points->timed, refusal->reason)
                                 : "it ran in a graph, or was launched in a way that Rafter cannot copy";
    if (strcmp(reason, NO_PTX) == 0 && !kernel_is_from_library(kernel->name) && !points->timed->host_count)
        note(points, kernel,
             "counts are unknown: " NO_PTX
             "; build with nvcc -arch=sm_%u, which keeps PTX, or state them with --counts",
             launch->device->capability);
    else
        note(points, kernel, "counts are unknown: %s; %sstate them with --counts, or use --method counters",
             reason,
             points->from->ran_twice || (refusal && refusal->is_final) ? ""
                                                                       : "allow a second run with --twice, ");
}

/* `estimated` is NULL if no launch of it was counted. */
static void explain_unknown(Points *points, const TracedKernel *kernel, const Activity *launch,
                            const Estimated *estimated) {
    if (estimated)
        note(points, kernel,
             "%s unknown, since Rafter cannot count %s; state them with --counts, or use --method counters",
             isnan(estimated->counts.flops[0]) ? "FLOPs are" : "bytes are", estimated->nearest->unknown);
    else if (launch->work.number)
        note(points, kernel, "counts are unknown for this call of cuBLAS; state them with --counts");
    else if (!launch->device->capability)
        note(points, kernel,
             "counts are unknown; state them with --counts, or in the source, as in "
             "// rafter: kernel NAME; flops 2 * threads");
    else if (!points->from->sampling)
        note(points, kernel, "counts are unknown under --no-count");
    else
        explain_refusal(points, kernel, launch);
}

static void count_launch(Points *points, const TracedKernel *kernel, const Activity *launch, Totals *totals) {
    Estimated estimated;
    Sampling *sampling = points->from->sampling;
    /* An operator's shapes tell more of a library's kernel than its sectors do, but less of a compiler's. */
    if (link_has_counts(launch->link) && !kernel_is_generated(kernel->name))
        sampling = NULL;
    const bool is_sampled =
                   !launch->work.number && sampling && sampling_estimate(sampling, launch, true, &estimated),
               is_cached = finds_data_in_cache(points, launch,
                                               is_sampled ? estimated.counts.read_bytes +
                                                                estimated.counts.written_bytes
                                               : launch->work.number ? launch->work.bytes
                                                                     : NAN);
    if (launch->work.number)
        count_by_shapes(points, launch, totals);
    else if (is_sampled)
        count_by_samples(&estimated, is_cached, totals);

    double *bytes = &totals->bytes[LEVEL_DRAM], *fp32 = totals_flops(totals, "fp32");
    if (!isnan(*fp32 + *bytes))
        return;
    import_state_counts(points->import, kernel->name, totals);
    Declared work = declared_of(points, kernel, launch, totals->evidence.groups);
    if (isnan(*fp32) && !isnan(work.flops)) {
        totals_set_flops(totals, work.precision, work.flops);
        totals->flops_by = COUNTED_BY_DECLARED;
    }
    if (isnan(*bytes) && !isnan(work.bytes)) {
        *bytes = work.bytes;
        totals->bytes_by = COUNTED_BY_DECLARED;
        totals->counted = COUNTED_DECLARED;
    } else if (isnan(*bytes) && launch->arguments && !isnan(launch->arguments->buffer_bytes)) {
        *bytes = launch->arguments->buffer_bytes;
        totals->bytes_by = COUNTED_BY_BUFFERS;
        totals->counted = COUNTED_BOUND;
        note(points, kernel,
             "bytes are the sizes of the bound buffers, each once: the most data that it can touch");
    }
    if (isnan(*fp32 + *bytes))
        explain_unknown(points, kernel, launch, is_sampled ? &estimated : NULL);
}

/* Kernels of one name in two OpenCL programs have their own comments. */
static TracedKernel *find_kernel(Points *points, const Activity *launch) {
    uint64_t source = launch->arguments ? launch->arguments->source : 0;
    TracedKernel *kernel = map_obtain(&points->kernels, launch->logged.name + source, sizeof *kernel);
    if (kernel->name)
        return kernel;
    Arena *arena = &points->kernels.arena;
    kernel->logged_name = launch->logged.name;
    kernel->name = launch->name;
    const char *parameters = strrchr(kernel->name, '(');
    size_t length = parameters ? (size_t)(parameters - kernel->name) : strlen(kernel->name);
    SCOPED char *bare = string_format("%.*s", (int)length, kernel->name);
    kernel->short_name = arena_keep(arena, utf8_shorten(bare, NAME_COLUMNS));
    kernel->comments = comments_read(arena, activities_text(points->timed, source), kernel->name);
    return kernel;
}

static void describe_chip(Points *points, const LogDevice *device) {
    ProfiledChip *chip = &points->import->chip;
    bool is_first = !chip->name[0];
    chip_set_name(chip, activities_text(points->timed, device->name));
    if (!is_first)
        return;
    chip->vendor = vendor_of(activities_text(points->timed, device->vendor));
    chip->capability = (int)device->capability;
    chip->compute_units = device->units;
}

/* What keeps launches of one name apart: an OpenCL program's options and source, and perhaps their shapes.
 * The caller frees it. */
static char *variant_of(const Points *points, const Activity *launch) {
    const uint32_t *grid = launch->logged.grid, *group = launch->logged.group;
    const char *build = launch->device->is_opencl && launch->arguments
                            ? activities_text(points->timed, launch->arguments->build)
                            : "";
    Text variant = {0};
    text_add_decoded(&variant, build, strlen(build));
    if (points->from->by_shape)
        text_printf(&variant, "\ngrid %u×%u×%u\ngroup %u×%u×%u", grid[0], grid[1], grid[2], group[0],
                    group[1], group[2]);
    return text_take(&variant);
}

static bool add_launch(Points *points, const Activity *launch, DeviceEvent event, Error *error) {
    const TracedKernel *kernel = find_kernel(points, launch);
    Totals totals = timed_totals(launch);
    points->is_quiet = link_has_counts(launch->link);
    count_launch(points, kernel, launch, &totals);
    points->is_quiet = false;
    allow_for_delay(points, kernel, launch, &totals);
    describe_chip(points, launch->device);
    const char *logged = activities_text(points->timed, launch->range);
    SCOPED char *range = utf8_clean(logged, strlen(logged));
    SCOPED char *variant = variant_of(points, launch);
    event.name = kernel->name;
    event.variant = variant;
    event.range = range;
    event.totals = &totals;
    event.library = launch->work.number != 0;
    link_describe(launch->link, &event, &totals);
    event.lacks_counts = (points->from->sampling || launch->link.trace) &&
                         isnan(*totals_flops(&totals, "fp32") + totals.bytes[LEVEL_DRAM]);
    return import_launch(points->import, &traced, &event, error);
}

static void add_lines(const Points *points) {
    for (size_t i = 0; i < points->kernels.count && points->from->sampling; i++) {
        const TracedKernel *kernel = points->kernels.entries[i].value;
        ScopedMap counted = {0};
        size_t count = 0;
        sampling_lines(points->from->sampling, points->timed, kernel->logged_name, &counted);
        const SourceLine *lines = source_lines(&points->import->kernels.arena, &counted, &count);
        import_set_lines(points->import, kernel->name, lines, count);
    }
}

/* A program sets up until it first launches one of the kernels that take its time. A script's steps are known
 * already. */
static const Activity *end_of_set_up(const Activities *timed) {
    if (timed->host_count || !timed->count)
        return timed->items;
    ScopedMap seconds = {0}; /* by kernel */
    const Activity *first = timed->items, *end = first + timed->count;
    double most = 0;
    for (const Activity *a = first; a < end; a++) {
        double *own = map_obtain(&seconds, a->logged.name, sizeof *own);
        *own += a->selected && a->logged.kind == ACTIVITY_KERNEL ? activity_seconds(a) : 0;
        most = fmax(most, *own);
    }
    while (*(double *)map_get(&seconds, first->logged.name) < MAIN_SHARE * most)
        first++;
    return first;
}

bool points_add(Import *import, const PointSources *from, Error *error) {
    static const EventKind kinds[] = {
        [ACTIVITY_KERNEL] = EVENT_KERNEL, [ACTIVITY_TRANSFER] = EVENT_TRANSFER, [ACTIVITY_FILL] = EVENT_FILL};
    const Activities *timed = from->timed;
    Points points = {import, from, .timed = timed};
    ScopedMap origins = {0}; /* each device may have a clock of its own */
    const Activity *steady = end_of_set_up(timed);
    bool added = true;
    for (const Activity *a = timed->items; added && a && a < timed->items + timed->count; a++) {
        /* What is not counted moves no more than DRAM can in its time. */
        if (!a->selected || a->logged.kind != ACTIVITY_KERNEL)
            finds_data_in_cache(&points, &(Activity){.device = a->device},
                                activity_seconds(a) * record_value(import->record, "dram.read"));
        if (!a->selected)
            continue;
        uint64_t *origin = map_obtain(&origins, a->device->identity, sizeof *origin);
        *origin = *origin ? *origin : a->logged.start_ns;
        DeviceEvent event = {
            kinds[a->logged.kind], from->has_timeline ? 1e-9 * (double)(a->logged.start_ns - *origin) : NAN,
            activity_seconds(a), (unsigned)a->device->identity, .sets_up = a->is_first || a < steady};
        added = event.kind == EVENT_KERNEL ? add_launch(&points, a, event, error)
                                           : import_launch(import, &traced, &event, error);
    }
    import_end_trace(import);
    add_lines(&points);
    warn_of_notes(&points);
    map_free(&points.caches);
    map_free(&points.uses);
    map_free(&points.kernels);
    return added;
}
