#include "plot/chart/chart.h"

#include "base/memory.h"
#include <math.h>
#include <string.h>

#define LISTED_MAX 240 /* bytes of names in one message */

/* Adds a name to a list for a message, once. */
static void list_name(Text *list, const char *name) {
    SCOPED char *shortened = utf8_shorten(name, 40);
    SCOPED char *entry = string_format(" %s,", shortened);
    if (list->length < LISTED_MAX && !strstr(text_string(list), entry))
        text_printf(list, "%s%s", entry, list->length + strlen(entry) < LISTED_MAX ? "" : " ...,");
}

/* Each says whether `wanted` names something in the record, and lists what it could have named. */
typedef bool Finder(const Record *record, const char *wanted, Text *list);

static bool find_curve(const Record *record, const char *wanted, Text *list) {
    for (size_t i = 0; i < record->curve_count; i++)
        list_name(list, record->curves[i].name);
    if (record->soak_count)
        list_name(list, SOAK_CURVE);
    return record_has_curve(record, wanted);
}

static bool find_row(const Record *record, const char *wanted, Text *list) {
    FOR_EACH (row, record->measurements, record->measurement_count) {
        if (row->status != STATUS_OK)
            continue;
        if (globs_choose(wanted, row->id))
            return true;
        list_name(list, row->id);
    }
    return false;
}

static bool find_roof(const Record *record, const char *wanted, Text *list) {
    Roofline roofs = roofline_of(record);
    bool found = false;
    FOR_EACH (roof, roofs.roofs, roofs.count) {
        list_name(list, roof->type->name);
        found = found || globs_choose(wanted, roof->type->name);
    }
    return found;
}

static bool find_point(const Record *record, const char *wanted, Text *list) {
    ScopedArena arena = {0};
    FOR_EACH (point, record->points, record->point_count) {
        if (globs_choose_point(wanted, point))
            return true;
        list_name(list, name_of_kernel(&arena, point->series ? point->series : point->name));
    }
    return false;
}

static bool check_name(const Plot *plot, Finder *find, const char *what, const char *wanted,
                       const char *remedy, Error *error) {
    ScopedText list = {0};
    for (size_t i = 0; i < plot->record_count; i++)
        if (find(plot->records[i], wanted, &list))
            return true;
    if (!list.length)
        return FAIL(error, "no %s matches '%.80s', as the result holds none; %s", what, wanted, remedy);
    return FAIL(error, "no %s matches '%.80s'; choose from%.*s", what, wanted, (int)list.length - 1,
                list.data);
}

/* Each glob must match, so that a typing error in one of several is noticed. */
static bool check_globs(const Plot *plot, Finder *find, const char *what, const char *globs, Error *error) {
    if (!globs || strcmp(globs, "all") == 0 || strcmp(globs, "none") == 0)
        return true;
    SCOPED char **list = list_split(globs, ',', NULL);
    bool found = true;
    for (char **glob = list; found && *glob; glob++)
        found = check_name(plot, find, what, *glob, "leave the option out", error);
    return found;
}

static bool check_roofline(const Plot *plot, Error *error) {
    if (!check_globs(plot, find_roof, "roof", plot->roofs, error) ||
        !check_globs(plot, find_point, "point", plot->points, error))
        return false;
    ScopedArena arena = {0};
    const Scene *scene = scene_new(&arena, plot, page_wide());
    size_t shown = scene->dot_count;
    FOR_EACH (roofs, scene->roofs, plot->record_count)
        shown += roofs->chosen.count;
    return shown || FAIL(error, "there is no roof and no point to draw; 'rafter run --quick' measures some");
}

static bool check_bars(const Plot *plot, Error *error) {
    ScopedArena arena = {0};
    return check_globs(plot, find_row, "measurement", plot->bars, error) &&
           (side_rows(&arena, plot, plot->bars).count || FAIL(error, "--bars leaves no measurement to draw"));
}

static bool check_cycles(const Plot *plot, Error *error) {
    ScopedArena arena = {0};
    for (size_t i = 0; i < plot->record_count; i++) {
        const Curve *curve = plot->curve ? record_curve(plot->records[i], plot->curve) : NULL;
        if (!plot->bars && (!plot->curve || strcmp(plot->curve, SOAK_CURVE) == 0 ||
                            (curve && !strings_equal(curve->y_unit, "s"))))
            return FAIL(error, "--cycles is for latencies; add --curve latency, --curve loaded or --bars");
        if ((curve || plot->bars) && isnan(latency_clock_hz(plot->records[i])))
            return FAIL(error, "--cycles needs a latency row whose clock was read, and '%.80s' has none",
                        name_of_record(&arena, plot, i));
    }
    return true;
}

bool chart_check(const Plot *plot, Error *error) {
    if (plot->trend)
        return true;
    if (plot->record_count == 0 || plot->record_count > PLOT_RECORDS_MAX)
        return FAIL(error, "a figure takes 1 to %d results; for more, use 'rafter fleet'", PLOT_RECORDS_MAX);
    if (plot->cycles && !check_cycles(plot, error))
        return false;
    if (plot->bars)
        return check_bars(plot, error);
    if (!plot->curve)
        return check_roofline(plot, error);
    bool soak = strcmp(plot->curve, SOAK_CURVE) == 0;
    if (check_name(plot, find_curve, "curve", plot->curve, "'rafter run --full' measures them", error))
        return true;
    return soak ? FAIL(error, "the result holds no soak; 'rafter run --soak SECONDS' measures one") : false;
}

Figure *chart_draw(const Plot *plot, Page page) {
    Figure *figure;
    if (plot->trend)
        figure = chart_trend(plot, page);
    else if (plot->bars)
        figure = chart_bars(plot, page);
    else if (plot->curve)
        figure = strcmp(plot->curve, SOAK_CURVE) == 0 ? chart_soak(plot, page) : chart_curve(plot, page);
    else
        figure = chart_roofline(plot, page);
    layout_finish(figure);
    return figure;
}
