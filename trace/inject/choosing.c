#include "base/clock.h"
#include "trace/inject/inject.h"
#include <stdatomic.h>

enum { SAMPLES_MAX = 96 };

#define SPACING 1.6        /* each counted launch's number, over that of the one before */
#define CLOSE_SPACING 1.15 /* where they disagree */
#define SAME_WORK 0.04

/* After a kernel's first, copies may take this much of the program's time, and a little more. */
#define BUDGET_SHARE 0.4
#define BUDGET_SECONDS 0.25

static _Atomic uint64_t spent_ns;
static double start_seconds;

__attribute__((constructor)) static void note_start(void) {
    start_seconds = clock_seconds();
}

void choosing_spend(uint64_t nanoseconds) {
    spent_ns += nanoseconds;
}

static KnownSizes *find_like(Chooser *chooser, const LaunchSizes *sizes) {
    for (size_t i = chooser->known_count; i-- > 0;)
        if (sizes_factor(&chooser->known[i].sizes, sizes) <= SIZES_ALIKE)
            return &chooser->known[i];
    return NULL;
}

KnownSizes *chooser_pick(Chooser *chooser, const LaunchSizes *sizes, bool is_dry) {
    KnownSizes *like = find_like(chooser, sizes);
    const bool can_count = like || is_dry;
    if (!like) { /* once there is no room, the last entry stands for all that are new */
        const bool has_room = chooser->known_count < KNOWN_SIZES_MAX;
        chooser->known_count += has_room;
        like = &chooser->known[chooser->known_count - 1];
        *like = (KnownSizes){*sizes, .is_counted = !has_room};
    }
    const bool is_due = ++chooser->launches > chooser->next_launch || !like->is_counted;
    if (!can_count || !is_due || chooser->samples == SAMPLES_MAX)
        return NULL;
    /* A copy that has not been read may have run all this time. */
    const double now = clock_seconds(),
                 spent = 1e-9 * (double)spent_ns + (chooser->unread ? now - chooser->launched_seconds : 0);
    return !chooser->samples || spent < BUDGET_SECONDS + BUDGET_SHARE * (now - start_seconds) ? like : NULL;
}

void chooser_launched(Chooser *chooser, KnownSizes *picked) {
    picked->is_counted = true;
    chooser->samples++;
    chooser->unread++;
    chooser->launched_seconds = clock_seconds();
    chooser->next_launch = floor(chooser->launches * (chooser->varies ? CLOSE_SPACING : SPACING));
}

/* A launch that could not be counted has cost much and gained nothing, so it is not tried again. */
void chooser_learn(Chooser *chooser, KnownSizes *picked, double work) {
    chooser->unread--;
    if (isnan(work))
        chooser->samples = SAMPLES_MAX;
    else if (picked->work == 0)
        picked->work = work;
    else
        chooser->varies |= fabs(work / picked->work - 1) > SAME_WORK;
}
