#include "plot/chart/chart.h"

#include "base/map.h"
#include <math.h>
#include <stdlib.h>

#define HIDDEN_WITHIN (MARK_RADIUS * 1.4) /* pixels from another mark */
#define RANGES_MAX 4                      /* in one text */

static int longest_first(const void *first, const void *second) {
    const Dot *one = *(Dot *const *)first, *other = *(Dot *const *)second;
    int order = ORDER(other->subject.point->seconds, one->subject.point->seconds);
    return order ? order : ORDER(one, other);
}

static const char *time_share(Arena *arena, const Record *record, const Point *point) {
    double total = 0;
    FOR_EACH (each, record->points, record->point_count)
        total += fmax(each->seconds, 0);
    double percent = 100 * point->seconds / total;
    return percent < 0.05 ? "<0.1%" : arena_format(arena, "%.*f%%", percent < 9.95, fmax(percent, 0.1));
}

void key_add(Scene *scene) {
    const Record *record = scene->plot->records[0];
    const bool alone = scene->plot->record_count == 1;
    Dot **dots = arena_allocate(scene->arena, scene->dot_count, sizeof *dots);
    for (size_t i = 0; i < scene->dot_count; i++)
        dots[i] = &scene->dots[i];
    if (record->source)
        SORT(dots, scene->dot_count, longest_first);
    ScopedMap numbers = {0};
    const char **names = arena_allocate(scene->arena, scene->dot_count, sizeof *names);
    for (size_t i = 0; i < scene->dot_count; i++) {
        const Point *point = dots[i]->subject.point;
        size_t *number = map_obtain_named(&numbers, point->name, sizeof *number);
        if (!*number) {
            names[scene->key_count] = name_of_kernel(scene->arena, point->name);
            *ARENA_APPEND(scene->arena, scene->key, scene->key_count) =
                (KeyEntry){.colour = alone ? dots[i]->style.colour : COLOUR_TEXT,
                           .remark = alone && record->source ? time_share(scene->arena, record, point) : NULL,
                           .subject = dots[i]->subject};
            *number = scene->key_count;
        }
        dots[i]->number = *number;
    }
    names_set_apart(scene->arena, names, scene->key_count);
    for (size_t i = 0; i < scene->key_count; i++)
        scene->key[i].name = names[i];
}

/* "2–5, 9": the numbers of the first dot and of the others that hide it or that it hides, which become NULL.
 */
static const char *shared_text(Arena *arena, Dot **dots, size_t dot_count) {
    struct {
        size_t low, high;
    } ranges[RANGES_MAX] = {{dots[0]->number, dots[0]->number}};
    size_t count = 1;
    for (size_t i = 1; i < dot_count; i++) {
        const Dot *other = dots[i];
        bool continues = other && other->number <= ranges[count - 1].high + 1;
        if (!other || (!continues && count == RANGES_MAX) || other->style.colour != dots[0]->style.colour ||
            position_distance(other->position, dots[0]->position) > HIDDEN_WITHIN)
            continue;
        if (!continues)
            ranges[count++].low = other->number;
        ranges[count - 1].high = other->number;
        dots[i] = NULL;
    }
    Text text = {0};
    FOR_EACH (range, ranges, count) {
        list_printf(&text, ", ", "%zu", range->low);
        if (range->high > range->low)
            text_printf(&text, "%s%zu", range->high > range->low + 1 ? "–" : ", ", range->high);
    }
    return arena_keep(arena, text_take(&text));
}

void key_number_dots(Scene *scene) {
    Dot **dots = arena_allocate(scene->arena, scene->dot_count, sizeof *dots);
    size_t count = 0;
    for (size_t number = 1; number <= scene->key_count; number++)
        FOR_EACH (dot, scene->dots, scene->dot_count)
            if (dot->number == number && dot->is_labelled)
                dots[count++] = dot;
    for (size_t i = 0; i < count; i++)
        if (dots[i])
            dots[i]->numbers = shared_text(scene->arena, dots + i, count - i);
}
