#include "cli/output.h"

#include "base/units.h"
#include "calib/diagnose/diagnose.h"
#include "cli/terminal.h"
#include "import/open.h"
#include "judge/judge.h"
#include "plot/chart/chart.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool read_level(Args *args, const char *name, Error *error) {
    Plot *plot = &args->plot;
    plot->all_levels = strcasecmp(name, "all") == 0;
    for (plot->level = LEVEL_DRAM; plot->level < LEVEL_COUNT; plot->level++)
        if (plot->all_levels || strcasecmp(name, level_name(plot->level)) == 0)
            return true;
    return FAIL(error, "unknown level '%s'; choose dram, l2, l1 or all", name);
}

/* A rate or a time needs its unit: the axis shows GFLOP/s or TFLOP/s, so a bare number could mean either. A
 * curve's axis may be linear, so there 0 is the start that it would have anyway. */
static bool read_end(const char *text, const char *unit, bool of_curve, double *value, Error *error) {
    char *rest = NULL;
    *value = strtod(text, &rest);
    if (!*text || (of_curve && rest > text && *value == 0))
        return true;
    if (!*rest && (strcmp(unit, "s") == 0 || string_ends_with(unit, "/s")))
        return FAIL(error, "'%.40s' needs a unit, as in %s%s", text, *unit == 's' ? "10n" : "10G", unit);
    if (*rest &&
        !(*unit ? quantity_parse(text, unit, value, error) : FAIL(error, "'%.40s' is not a number", text)))
        return false;
    return axis_can_hold(*value) || FAIL(error, "the axis cannot show '%.40s'", text);
}

static bool read_range(const Plot *plot, const char *text, bool of_y, double range[2], Error *error) {
    if (!text)
        return true;
    if (strings_equal(plot->curve, SOAK_CURVE))
        return FAIL(error, "a soak has several panels, so it takes no range");
    const char *unit = plot->curve ? curve_axis_unit(plot, of_y) : of_y ? "FLOP/s" : "FLOP/B";
    size_t count = 0;
    SCOPED char **ends = list_split(text, ':', &count);
    if (count != 2)
        return FAIL(error, "write a range as LOW:HIGH");
    if (!read_end(ends[0], unit, plot->curve, &range[0], error) ||
        !read_end(ends[1], unit, plot->curve, &range[1], error))
        return false;
    return !*ends[1] || (range[1] > 0 && range[1] >= range[0] * (plot->curve ? 1.01 : 2)) ||
           FAIL(error, "its end must be %s its start", plot->curve ? "at least 1% above" : "at least twice");
}

static bool check_count(size_t results, Error *error) {
    return results <= PLOT_RECORDS_MAX ||
           FAIL(error,
                "%zu results are too many for one figure or table; give at most %d, or use 'rafter fleet'",
                results, PLOT_RECORDS_MAX);
}

static void release_results(void *results) {
    arena_free(&((Results *)results)->arena);
}

bool open_devices(Opened *opened, const char *result, Args *args, Error *error) {
    Results *results = arena_allocate(&args->arena, 1, sizeof *results);
    arena_adopt(&args->arena, results, release_results);
    if (!results_load(results, result, &(Loading){record_open, .criteria = &(Criteria){0}}, error))
        return false;
    FOR_EACH (device, results->devices, results->device_count) {
        if (device->count > 1)
            print_note("%s is the newest of its device's %zu runs", history_newest(device)->path,
                       device->count);
        *ARENA_APPEND(&args->arena, opened->records, opened->count) = history_newest(device)->own_record;
    }
    return true;
}

bool plotting_open(Opened *opened, Args *args, Error *error) {
    Plot *plot = &args->plot;
    if (!check_count(args->operand_count, error))
        return false;
    FOR_EACH (operand, args->operands, args->operand_count) {
        if (!open_devices(opened, *operand, args, error) || !check_count(opened->count, error))
            return false;
        for (; plot->record_count < opened->count; plot->record_count++) {
            opened->operands[plot->record_count] = *operand;
            record_derive(opened->records[plot->record_count]);
        }
    }
    plot->records = (const Record *const *)opened->records;
    size_t names = opened->count;
    plot->legend = arena_keep(&args->arena, args->legend ? list_split(args->legend, ',', &names) : NULL);
    if (names != opened->count)
        return FAIL(error, "--legend has %zu names for %zu results; give one for each, with commas between",
                    names, opened->count);
    /* A range is in the units of its axis, so it is read once the curve is known. */
    return (!plot->curve || chart_check(plot, error)) &&
           (read_range(plot, args->x_range, false, plot->x_range, error) ||
            FAIL_WITHIN(error, "--x-range")) &&
           (read_range(plot, args->y_range, true, plot->y_range, error) || FAIL_WITHIN(error, "--y-range"));
}

ExitStatus plotting_run(PlottingJob *job, Args *args, Error *error) {
    Opened opened = {0};
    if (!plotting_open(&opened, args, error) || !job(&args->plot, args, error))
        return EXIT_CANNOT;
    for (size_t i = 0; i < opened.count; i++) {
        SCOPED char *distrust = health_roof_warning(opened.records[i]);
        if (distrust)
            print_warning("%s: %s", opened.operands[i], distrust);
    }
    return EXIT_FINE;
}
