/* The answer that a placed record's report gives: for a whole program, or for a sweep of `rafter kernel`. */
#include "base/stats.h"
#include "calib/diagnose/diagnose.h"
#include "calib/placing.h"
#include "plot/chart/chart.h"
#include "report/sections.h"
#include <math.h>

#define NAME_WIDTH_MOST 48
#define WELL_COUNTED 0.95  /* of the kernels' time */
#define LEAST_KIND 0.0005  /* of the program's time, for a row */
#define LEAST_OVERLAP 0.01 /* of the same, for a note */

static const char *short_name(Report *report, const char *name) {
    return name_shortened(&report->arena, name, NAME_WIDTH_MOST);
}

static const char *against(Report *report, double seconds, double now) {
    if (!isnormal(seconds / now) || !isnormal(now / seconds))
        return "";
    return report_format(report, ", %s %s", quantity(fmax(now / seconds, seconds / now), "ratio").text,
                         seconds > now ? "slower" : "faster");
}

static const char *per_step(const Record *record) {
    return record->timeline.steps > 0 ? " a step" : "";
}

static Quantity of_one_step(const Record *record, double total, const char *unit) {
    return quantity(total / fmax(record->timeline.steps, 1), unit);
}

static void add_model_tiles(Report *report, const Record *record) {
    const Summary *summary = &record->summary;
    const double steps = record->timeline.steps;
    if (steps > 0)
        report_fact(report, "Step", of_one_step(record, program_seconds(record), "s").text,
                    steps > 1 ? report_format(report, "mean of %g", steps) : NULL);
    if (!(summary->flops > 0))
        return;
    const char *bound = summary->counted_seconds < WELL_COUNTED * summary->seconds ? "at least " : "";
    const RoofType *roof = roof_type_find(summary->roof);
    report_fact(report, report_format(report, "Work%s", per_step(record)),
                report_format(report, "%s%s", bound, of_one_step(record, summary->flops, "FLOP").text), NULL);
    if (roof)
        report_fact(report, roof->flags & ROOF_TENSOR ? "MFU" : "Overall",
                    report_format(report, "%s%s", bound, whole_percent(summary->attainment).text),
                    report_format(report, "of the measured %s roof", roof->name));
}

static void add_kind(Table *table, const Record *record, const char *name, double seconds) {
    const double share = seconds / program_seconds(record);
    if (!(share >= LEAST_KIND))
        return;
    table_row(table, "Kind", 0, name);
    table_number(table, report_format(table->report, "Time%s", per_step(record)), 0,
                 of_one_step(record, seconds, "s"));
    table_number(table, "Share", 0, whole_percent(share))->bar = share;
}

static void add_kinds(Report *report, const Record *record) {
    const json_t *kinds = record->summary.seconds_by_kind;
    Table *table = report_table(report);
    for (KernelKind kind = KIND_PRODUCT; kind <= KIND_COMMUNICATION; kind++)
        add_kind(table, record, kernel_kind_name(kind), json_get_number(kinds, kernel_kind_name(kind)));
    add_kind(table, record, "optimizer", json_get_number(kinds, "optimizer"));
    add_kind(table, record, "other", json_get_number(kinds, "other"));
    add_kind(table, record, "transfers", record->timeline.transfer_seconds);
    add_kind(table, record, "idle", record->timeline.idle_seconds);
    const double overlap = record->summary.seconds - record->timeline.kernel_seconds;
    if (overlap > LEAST_OVERLAP * program_seconds(record))
        report_note(report, STYLE_PLAIN,
                    "Kernels hide %s%s of one another, so the shares add up to over 100%%.",
                    of_one_step(record, overlap, "s").text, per_step(record));
}

static void add_times(Report *report, const Record *record) {
    const Summary *summary = &record->summary;
    const TimeShares *time = &record->timeline;
    size_t untimed = 0;
    for (size_t i = 0; i < record->point_count; i++)
        untimed += isnan(record->points[i].seconds) ? 1 : 0;
    size_t timed = record->point_count - untimed;
    double comparable = untimed ? NAN : summary->seconds, span = program_seconds(record);
    report_add(report, BLOCK_TILES, NULL);
    add_model_tiles(report, record);
    report_fact(report, "Kernel time", of_one_step(record, summary->seconds, "s").text,
                report_format(report, "%zu kernel%s", timed, plural(timed)));
    report_fact(
        report, "Least time", of_one_step(record, summary->least_seconds, "s").text,
        report_format(report, "each at its roof%s", against(report, summary->least_seconds, comparable)));
    if (record->source->projected_to)
        report_fact(
            report, report_format(report, "On %s", short_name(report, record->source->projected_to)),
            isnan(summary->projected_seconds) ? "unknown"
                                              : of_one_step(record, summary->projected_seconds, "s").text,
            report_format(report, "projected%s", against(report, summary->projected_seconds, comparable)));
    if (summary->seconds_by_kind)
        add_kinds(report, record);
    else if (time->kernel_seconds >= 0 && span > 0)
        report_note(report, STYLE_PLAIN, "Timeline of %s: %s in kernels, %s in transfers alone, %s idle.",
                    quantity(span, "s").text, percent(time->kernel_seconds / span).text,
                    percent(time->transfer_seconds / span).text, percent(time->idle_seconds / span).text);
    if (summary->seconds > 0)
        report_note(report, STYLE_PLAIN, "%s of the kernel time has counts.",
                    percent(fmax(summary->counted_seconds, 0) / summary->seconds).text);
    double once_seconds = time->transfer_seconds + time->idle_seconds - time->steady_idle_seconds;
    FOR_EACH (point, record->points, record->point_count)
        once_seconds -= fmax(point->evidence.transfer_seconds, 0);
    if (once_seconds > 0.25 * span)
        report_note(
            report, STYLE_PLAIN,
            "%s of the time goes to set-up, first launches and the last copies; no saving below counts it.",
            percent(once_seconds / span).text);
    if (time->profiler_seconds > 0.001 * span)
        report_note(report, STYLE_DIM,
                    "The profiler itself kept the device idle for about %s%s, which is left out.",
                    of_one_step(record, time->profiler_seconds, "s").text, per_step(record));
    if (record->source->kept)
        report_note(report, STYLE_DIM, "%s", record->source->kept);
    if (time->steps > 1)
        report_note(report, STYLE_DIM,
                    "These are one step's figures. Those of each kernel are totals over the %g steps.",
                    time->steps);
    if (untimed && summary->seconds > 0)
        report_note(report, STYLE_DIM, "The kernel time leaves out %zu kernel%s with no time.", untimed,
                    plural(untimed));
    if (summary->unplaced_seconds > 0.001 * summary->seconds)
        report_note(report, STYLE_DIM, "Kernels with no roof take %s of the time, %s least time.",
                    whole_percent(summary->unplaced_seconds / summary->seconds).text,
                    summary->least_seconds > 0 ? "and keep it in the" : "so the whole has no");
}

void add_summary(Report *report, const Plot *plot, size_t index) {
    const Record *record = plot->records[index];
    if (record_is_program(record))
        add_times(report, record);
    if (record->source && record->source->projected_to)
        report_note(report, STYLE_DIM, "%s", projection_assumptions);
}

void add_changes(Report *report, const Plot *plot, size_t index) {
    const Record *record = plot->records[index];
    for (size_t i = 0; record_is_program(record) && i < record->summary.change_count; i++) {
        const Saving *change = &record->summary.changes[i];
        const char *where = NULL;
        if (change->largest) {
            const char *name = short_name(report, name_of_kernel(&report->arena, change->largest));
            where = change->kernels > 1
                        ? report_format(report, "In %.0f kernels; most in %s", change->kernels, name)
                        : report_format(report, "In %s", name);
        }
        report_add(report, BLOCK_ENTRY,
                   report_format(report, "%zu. Save up to %s%s, %s of the time", i + 1,
                                 of_one_step(record, change->saving_seconds, "s").text, per_step(record),
                                 whole_percent(change->saving_seconds / program_seconds(record)).text));
        report_finding(report, (Fact){change->code, where, change->advice, STYLE_WARN});
    }
}

/* The best case that is not wrong. */
void add_best_case(Report *report, const Record *record) {
    const Point *best = NULL, *first = NULL;
    size_t cases = 0, wrong = 0, unchecked = 0;
    FOR_EACH (point, record->points, record->point_count) {
        cases += point->output != OUTPUT_UNKNOWN;
        wrong += point_is_wrong(point);
        unchecked += point->output == OUTPUT_UNCHECKED;
        if (point->output == OUTPUT_UNKNOWN || point_is_wrong(point))
            continue;
        best = best ? best : point; /* they are stored best first */
        first = first && first->case_number <= point->case_number ? first : point;
    }
    if (!cases)
        return;
    if (!best) {
        report->verdict = (Fact){.value = "no case is right", .style = STYLE_BAD};
        return;
    }
    Text detail = {0};
    text_printf(&detail, "%s", quantity(best->seconds, "s").text);
    if (best->round_count > 1)
        text_printf(&detail, ", spread %s over %zu rounds",
                    percent(stats_spread(best->round_seconds, best->round_count)).text, best->round_count);
    if (best != first)
        text_printf(&detail, ", %s the speed of the first%s, %s", quantity(best->gain, "ratio").text,
                    first->case_number > 1 ? " that is not wrong" : "", first->name);
    else if (cases > wrong + 1)
        text_add(&detail, "; it is the first, and no other is faster");
    const bool is_checked = best->output == OUTPUT_SAME;
    if (is_checked && (best->output_note || best->unverified))
        text_printf(&detail, "; %s",
                    best->output_note ? best->output_note
                                      : "it agrees with other cases, but had no reference");
    if (is_checked && unchecked)
        text_printf(&detail, "; %zu case%s unchecked", unchecked, unchecked == 1 ? " is" : "s are");
    if (wrong)
        text_printf(&detail, "; %zu wrong case%s left out", wrong, wrong == 1 ? " is" : "s are");
    static const char *const words[2][2] = {{"unchecked", "fastest, but unchecked"}, {"right", "best"}};
    report->verdict =
        (Fact){NULL, report_format(report, "%s is %s", best->name, words[is_checked][cases > 1]),
               report_take(report, &detail),
               is_checked && !best->output_note && !unchecked ? STYLE_GOOD : STYLE_WARN};
}
