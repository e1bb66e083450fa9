#include "trace/trace.h"

enum { SEARCHED_MAX = 20000 };  /* activities on each side */
enum { COUNTING_RUN_MAX = 64 }; /* from the first that prepares a count to the launch that it is for */

static uint64_t duration_ns(const Activity *activity) {
    return activity->logged.end_ns - activity->logged.start_ns;
}

static uint64_t build_of(const Activity *launch) {
    return launch->arguments ? launch->arguments->build : 0;
}

/* The nearest in the run, of those whose sizes are most like its own. A kernel's first launch finds cold
 * caches, so any other is preferred. NULL if its kernel never ran its own code. */
static const Activity *like_launch(const Activities *all, size_t index) {
    const Activity *replaced = &all->items[index], *best = NULL;
    const LaunchSizes sizes = activity_sizes(replaced);
    double closest = INFINITY;
    for (size_t step = 2; step < 2 * SEARCHED_MAX && closest > 1; step++) {
        const size_t at = step % 2 ? index - step / 2 : index + step / 2;
        const Activity *other = at < all->count ? &all->items[at] : NULL;
        if (!other || other->logged.name != replaced->logged.name || other->logged.role != ROLE_OWN ||
            other->device != replaced->device || build_of(other) != build_of(replaced))
            continue;
        const LaunchSizes others = activity_sizes(other);
        const double factor = sizes_factor(&sizes, &others) + (other->is_first ? 0.01 : 0);
        if (factor < closest) {
            closest = factor;
            best = other;
        }
    }
    return best;
}

/* Between the zeroing of a sample and its copy, Rafter fills in the copy's constants. */
static void claim_transfers(Activities *all, size_t fill) {
    size_t copy = fill + 1;
    while (copy < all->count && copy - fill < COUNTING_RUN_MAX &&
           all->items[copy].logged.kind != ACTIVITY_KERNEL)
        copy++;
    for (size_t i = fill + 1; i < copy && copy < all->count && all->items[copy].logged.role != ROLE_OWN; i++)
        if (all->items[i].device == all->items[fill].device &&
            all->items[i].logged.end_ns <= all->items[copy].logged.start_ns)
            all->items[i].logged.role = ROLE_COUNTING;
}

static uint64_t excess(uint64_t a, uint64_t b) {
    return a - smaller(a, b);
}

/* How much of the gap before an activity is Rafter's holding up of the host. Each delay is used once. */
static uint64_t take_delay(Activities *all, size_t index, uint64_t gap_ns) {
    const size_t end =
        smaller(all->count, index + (all->items[index].logged.role == ROLE_COUNTING ? COUNTING_RUN_MAX : 1));
    for (Activity *launch = &all->items[index]; launch < all->items + end; launch++)
        if (launch->delay_ns && launch->device == all->items[index].device) {
            const uint64_t taken_ns = smaller(gap_ns, launch->delay_ns);
            launch->delay_ns = 0;
            return taken_ns;
        }
    return 0;
}

/* CUPTI holds the host up at each launch, and longer with the callbacks that a script needs. Beside an H100
 * these are the least that it took. That shows only in gaps longer than those between queued launches. */
static uint64_t tracing_ns(const Activities *all, const Activity *activity, uint64_t gap_ns) {
    enum { RECORD_NS = 1400, SCRIPT_NS = 5000, QUEUED_NS = 4000 };
    return activity->logged.kind != ACTIVITY_KERNEL || activity->device->is_opencl
               ? 0
               : smaller(excess(gap_ns, QUEUED_NS), all->host_count ? SCRIPT_NS : RECORD_NS);
}

/* Of one device. What starts while a copy runs is moved only by the part of the copy that has passed. */
typedef struct {
    uint64_t busy_end_ns, removed_ns;
    uint64_t cut_end_ns, cut_ns;
    bool was_counting;
} Clock;

static uint64_t still_to_cut(const Clock *clock, uint64_t now_ns) {
    return smaller(clock->cut_ns, excess(clock->cut_end_ns, now_ns));
}

void activities_remove_counting(Activities *all) {
    ScopedMap clocks = {0};
    for (size_t i = 0; i < all->count; i++) {
        LogActivity *logged = &all->items[i].logged;
        Clock *clock = map_obtain(&clocks, all->items[i].device->identity, sizeof *clock);
        const uint64_t start_ns = logged->start_ns,
                       gap_ns = clock->busy_end_ns ? excess(start_ns, clock->busy_end_ns) : 0;
        uint64_t own_ns = duration_ns(&all->items[i]);
        if (logged->role == ROLE_COUNTING && logged->kind == ACTIVITY_FILL && !clock->was_counting)
            claim_transfers(all, i);
        const uint64_t held_ns =
            clock->was_counting && logged->role != ROLE_OWN ? gap_ns : take_delay(all, i, gap_ns);
        clock->removed_ns += held_ns + tracing_ns(all, &all->items[i], gap_ns - held_ns);
        logged->start_ns -= clock->removed_ns - still_to_cut(clock, start_ns);
        if (logged->role != ROLE_OWN) {
            const Activity *like = logged->role == ROLE_REPLACED ? like_launch(all, i) : NULL;
            own_ns = like ? duration_ns(like) : 0;
            logged->role = like ? ROLE_REPLACED : ROLE_COUNTING;
            logged->registers = like ? like->logged.registers : 0;
            logged->local_bytes = like ? like->logged.local_bytes : 0;
        }
        const uint64_t cut_ns =
            smaller(excess(logged->end_ns, start_ns + own_ns), excess(logged->end_ns, clock->busy_end_ns));
        if (cut_ns) {
            clock->cut_ns = still_to_cut(clock, start_ns) + cut_ns;
            clock->cut_end_ns = logged->end_ns;
            clock->removed_ns += cut_ns;
        }
        clock->busy_end_ns += excess(logged->end_ns, clock->busy_end_ns);
        clock->was_counting = logged->role == ROLE_COUNTING;
        logged->end_ns = logged->start_ns + own_ns;
    }
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].logged.role != ROLE_COUNTING)
            all->items[kept++] = all->items[i];
    all->count = kept;
}
