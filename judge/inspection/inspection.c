#include "judge/inspection/inspection.h"

static void inspect(Inspection inspection) {
    ObservedRun *run = inspection.run;
    inspection.stored = stored_board_of(inspection.device);
    inspection.known_good = run->known_good;
    inspection.roofline = roofline_of(run->record);
    inspection.peak_power_w = record_peak_power_w(run->record);
    inspect_trust(&inspection);
    list_allowances(&inspection);
    run->has_references = inspect_rates(&inspection);
    inspect_hierarchy(&inspection);
    inspect_hardware(&inspection);
    inspect_link(&inspection);
    inspect_reported_errors(&inspection);
    inspect_sharing(&inspection);
}

ObservedRun *run_inspected(Arena *arena, const Record *record, const Criteria *criteria) {
    ObservedRun *run = run_new(arena, record, criteria);
    if (!record->source)
        inspect((Inspection){run, record, &record->device, criteria, .is_full = false});
    else if (!record->complete)
        check_fail(&(Inspection){.run = run}, "complete", CHECK_UNKNOWN, "Run it again, and let it finish.",
                   "the run was cut short");
    return run;
}

ObservedRun *run_inspected_in_full(Arena *arena, const Record *record, const Criteria *criteria,
                                   const ObservedRun *known_good, const NodeRuns *node) {
    ObservedRun *run = run_new(arena, record, criteria);
    run->known_good = known_good;
    inspect((Inspection){run, record, &record->device, criteria, .is_full = true, .node = node});
    return run;
}
