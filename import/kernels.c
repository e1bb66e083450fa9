#include "base/memory.h"
#include "import/readers.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAMES_LIMIT_BYTES (8u << 20)
#define PASSES_AGREE 1.25 /* the ratio of times that replays and clocks can explain */
#define PASS_LIMIT 65535  /* of all kernels together */

Import import_begin(Record *record, ImportOptions options) {
    return (Import){.record = record, .options = options, .idle = {NAN, NAN}};
}

void import_free(Import *import) {
    map_free(&import->kernels);
    map_free(&import->launch_numbers);
    text_free(&import->columns_taken);
}

static ImportedKernel *find_kernel(Import *import, const char *name) {
    ImportedKernel *kernel = map_get_named(&import->kernels, name);
    if (kernel)
        return kernel;
    if (import->kernels.count == KERNEL_LIMIT ||
        import->kernels.name_bytes + strlen(name) > NAMES_LIMIT_BYTES)
        return NULL;
    kernel = map_obtain_named(&import->kernels, name, sizeof *kernel);
    *kernel = (ImportedKernel){.number = import->kernels.count - 1,
                               .name = map_intern(&import->kernels, name),
                               .first = kernel,
                               .kind = kernel_kind(name)};
    return kernel;
}

/* Each pass numbers a kernel's launches from 1. */
static ImportedKernel *find_launch(Import *import, const LaunchSource *source, const char *name,
                                   uint64_t pass) {
    SCOPED char *key = string_format("%p %" PRIx64 " %s", (const void *)source, pass, name);
    size_t *number = map_obtain_named(&import->launch_numbers, key, sizeof *number);
    SCOPED char *numbered = string_format("%s #%zu", name, ++*number);
    return find_kernel(import, numbered);
}

static uint64_t differing_lines(const char *a, const char *b) {
    uint64_t differing = 0;
    for (unsigned i = 0; i < 64 && (*a || *b); i++) {
        size_t a_length = strcspn(a, "\n"), b_length = strcspn(b, "\n");
        differing |= (uint64_t)(a_length != b_length || strncmp(a, b, a_length) != 0) << i;
        a += a_length + (a[a_length] != '\0');
        b += b_length + (b[b_length] != '\0');
    }
    return differing;
}

/* A name's first variant has the bare name as its key, so that a profile of that kernel joins it. */
static ImportedKernel *find_variant(Import *import, const char *name, const char *variant) {
    ImportedKernel *kernel = find_kernel(import, name);
    if (kernel && variant && kernel->variant && strcmp(kernel->variant, variant) != 0) {
        ImportedKernel *first = kernel->first;
        kernel->differing |= differing_lines(kernel->variant, variant);
        SCOPED char *key = string_format("%s\n%s", name, variant);
        kernel = find_kernel(import, key);
        if (kernel)
            kernel->first = first;
    }
    if (kernel && !kernel->variant)
        kernel->variant = arena_copy(&import->kernels.arena, variant);
    return kernel;
}

/* Notes whether a launch comes right after another kernel that streams its data. Launches of one kernel in a
 * row are taken for parts of one job, and an optimizer's step is a job apart. Tables and summaries have no
 * order. */
static Totals in_order(Import *import, const LaunchSource *source, const ImportedKernel *kernel,
                       const Totals *totals) {
    Totals launch = *totals;
    bool ordered = totals->launches == 1 && source->counted != COUNTED_DECLARED;
    const bool in_optimizer = totals->evidence.optimizer_seconds > 0;
    if (import->previous != kernel)
        import->chained =
            import->previous && kind_streams(import->previous->kind) && in_optimizer == import->in_optimizer;
    import->in_optimizer = in_optimizer;
    if (ordered && isnan(launch.evidence.chained_seconds))
        launch.evidence.chained_seconds = import->chained ? totals->seconds : 0;
    import->previous = ordered ? kernel : NULL;
    return launch;
}

Pass *import_add(Import *import, const LaunchSource *source, const char *name, const char *variant,
                 const Totals *totals, Error *error) {
    if (!*name)
        return FAIL_NULL(error, "the kernel has no name; give it one");
    bool per_launch = import->options.per_launch;
    ImportedKernel *kernel =
        per_launch ? find_launch(import, source, name, totals->pass) : find_variant(import, name, variant);
    if (!kernel || import->pass_count == PASS_LIMIT)
        return FAIL_NULL(error, "over the limit of %d kernels, %d passes or 8 MiB of names; %s", KERNEL_LIMIT,
                         PASS_LIMIT, per_launch ? "leave out --per-launch" : "profile fewer kernels");
    Totals launch = in_order(import, source, kernel, totals);
    CountedBy counted_by = source->counted_by ? source->counted_by : COUNTED_BY_COUNTERS;
    launch.flops_by = launch.flops_by ? launch.flops_by : counted_by;
    launch.bytes_by = launch.bytes_by ? launch.bytes_by : counted_by;
    launch.counted = launch.counted ? launch.counted : source->counted ? source->counted : COUNTED_MEASURED;
    size_t i = 0;
    while (i < kernel->pass_count &&
           (kernel->passes[i]->source != source || kernel->passes[i]->totals.pass != totals->pass))
        i++;
    if (i < kernel->pass_count) {
        totals_add(&kernel->passes[i]->totals, &launch);
    } else {
        Arena *arena = &import->kernels.arena;
        *ARENA_APPEND(arena, kernel->passes, kernel->pass_count) = arena_allocate(arena, 1, sizeof(Pass));
        *kernel->passes[i] = (Pass){kernel, source, launch};
        *ARENA_APPEND(arena, import->passes, import->pass_count) = kernel->passes[i];
    }
    kernel->was_profiled |= source->counted != COUNTED_DECLARED;
    import->figures += totals->seconds > 0 || totals_known_counts(totals);
    return kernel->passes[i];
}

void import_set_lines(Import *import, const char *name, const SourceLine *lines, size_t count) {
    ImportedKernel *kernel = map_get_named(&import->kernels, name);
    if (kernel && !kernel->differing) {
        kernel->lines = lines;
        kernel->line_count = count;
    }
}

bool reader_add(Import *import, Rows *rows, const LaunchSource *source, const char *name,
                const Totals *totals) {
    Error error;
    return import_add(import, source, name, NULL, totals, &error) ||
           lines_fail(&rows->lines, "%s", error.message);
}

/* Counts go best with the times of the very launches that were counted. */
static int fullest_first(const void *left, const void *right) {
    const Totals *a = &(*(Pass *const *)left)->totals, *b = &(*(Pass *const *)right)->totals;
    int order = ORDER(!isnan(b->seconds), !isnan(a->seconds));
    order = order ? order : ORDER(totals_known_counts(b), totals_known_counts(a));
    return order ? order : ORDER(b->launches, a->launches);
}

/* Counting slows a kernel and never speeds it up, so of the passes over the same launches the fastest was
 * disturbed least. Returns the ratio of the slowest to it. */
static double take_least_time(ImportedKernel *kernel) {
    Totals *joined = &kernel->passes[0]->totals;
    double longest = joined->seconds;
    for (size_t i = 1; i < kernel->pass_count; i++) {
        const Totals *pass = &kernel->passes[i]->totals;
        if (pass->launches != joined->launches || !(pass->seconds > 0) || pass->per_second ||
            joined->per_second)
            continue;
        longest = fmax(longest, pass->seconds);
        if (pass->seconds < joined->seconds) {
            joined->seconds = pass->seconds;
            joined->evidence.clock_hz = pass->evidence.clock_hz;
        }
    }
    return longest / joined->seconds;
}

/* Leaves the result in the first pass, with the source of its counts. */
static void join_passes(ImportedKernel *kernel, Record *record) {
    qsort(kernel->passes, kernel->pass_count, sizeof *kernel->passes, fullest_first);
    Pass *joined = kernel->passes[0];
    for (size_t i = 1; i < kernel->pass_count; i++) {
        const Pass *pass = kernel->passes[i];
        if (!totals_known_counts(&joined->totals) && totals_known_counts(&pass->totals))
            joined->source = pass->source;
        totals_fill_in(&joined->totals, &pass->totals);
    }
    if (take_least_time(kernel) > PASSES_AGREE)
        record_warn(record, "passes over the same kernels disagree on their times by more than a quarter; "
                            "the shortest is used, since counting slows a kernel");
    const char *warning = totals_count_parts(&joined->totals);
    if (warning)
        record_warn(record, "%s", warning);
}

/* The caller frees it. */
static char *full_name(const ImportedKernel *kernel) {
    const ImportedKernel *first = kernel->first;
    Text name = {0};
    text_add(&name, first->name);
    size_t bare = name.length;
    const char *line = kernel->variant;
    for (uint64_t differing = first->differing; differing && *line; differing >>= 1) {
        size_t length = strcspn(line, "\n");
        if (differing & 1 && length)
            text_printf(&name, "%s%.*s", name.length > bare ? ", " : " (", (int)length, line);
        line += length + (line[length] != '\0');
    }
    text_add(&name, name.length > bare ? ")" : "");
    return text_take(&name);
}

static int longest_first(const void *left, const void *right) {
    const ImportedKernel *a = *(const ImportedKernel *const *)left,
                         *b = *(const ImportedKernel *const *)right;
    int order = ORDER(fmax(b->passes[0]->totals.seconds, 0), fmax(a->passes[0]->totals.seconds, 0));
    return order ? order : ORDER(a->number, b->number);
}

static const char *what_is_unknown(const Point *point) {
    bool no_bytes = isnan(point->bytes[LEVEL_DRAM]);
    if (isnan(point->seconds))
        return "times";
    if (isnan(point->flops))
        return no_bytes ? "FLOPs and DRAM bytes" : "FLOPs";
    return no_bytes ? "DRAM bytes" : NULL;
}

static void add_point(const Import *import, const ImportedKernel *kernel, bool other_chip) {
    Record *record = import->record;
    const LaunchSource *source = kernel->passes[0]->source;
    SCOPED char *name = full_name(kernel);
    Point *point = record_add_point(record, name);
    if (!import->options.by_range)
        import_state_counts(import, kernel->name, &kernel->passes[0]->totals);
    totals_to_point(&kernel->passes[0]->totals, point);
    point_add_lines(point, kernel->lines, kernel->line_count);
    point->series = string_copy(kernel->series);
    point->library = kernel->library || kernel_is_from_library(kernel->name);
    point->generated = kernel_is_generated(kernel->name);
    if (record->source)
        record->source->pytorch |= kernel_is_of_pytorch(kernel->name);
    point->kind = kernel->kind;
    point->other_chip = other_chip && kernel->was_profiled;
    if (what_is_unknown(point) && source->remedy)
        record_warn(record, "some kernels have unknown %s; %s", what_is_unknown(point), source->remedy);
}

void import_finish(Import *import) {
    bool other_chip = chip_warn_if_other(&import->chip, import->record), ladders = false;
    SCOPED ImportedKernel **order = allocate(import->kernels.count, sizeof *order);
    for (size_t i = 0; i < import->kernels.count; i++) {
        order[i] = import->kernels.entries[i].value;
        join_passes(order[i], import->record);
        ladders = ladders || order[i]->series;
    }
    if (!ladders)
        qsort(order, import->kernels.count, sizeof *order, longest_first);
    for (size_t i = 0; i < import->kernels.count; i++)
        add_point(import, order[i], other_chip);
}
