/* What a sound board reaches, by each standard. A lower clock lowers a standard as far as the telemetry shows
 * a sound reason for it. */
#include "calib/chips.h"
#include "calib/products.h"
#include "judge/inspection/inspection.h"
#include "record/node.h"
#include "record/vendor.h"
#include <math.h>

/* Of another board of the model. Boards differ by 1.5%; and by more where the power limit sets the pace,
 * where a load travels far across the chip, or where the compiler has a say. */
#define BOARD_SHARE 0.93
#define LOOSE_BOARD_SHARE 0.85
#define HOST_BOARD_SHARE 0.7
#define OTHER_METHOD_SHARE 0.7
#define OTHER_TOOLKIT_SHARE 0.5
#define OTHER_HOST_SHARE 0.05 /* for the driver's calls; without persistence mode, a start takes seconds */

/* Of a limit. Each is under the lowest figure published for a healthy board, which stands beside it, and over
 * half of the highest. */
#define NVIDIA_COMPUTE_SHARE 0.85 /* 92% */
#define COMPUTE_SHARE 0.7         /* 77% */
#define NVIDIA_DRAM_SHARE 0.7     /* 81%, and ECC costs GDDR a few points more */
#define DRAM_SHARE 0.55           /* 68% */
#define TENSOR_SHARE 0.6
#define GIVEN_SHARE 0.6
#define WRITING_SHARE 0.8       /* of what is expected of reads */
#define UNPROVEN_SHARE 0.25     /* where no kernel of Rafter's is known to reach the limit */
#define BUILT_IN_DRAM_SHARE 0.3 /* a power mode may slow its memory too */

/* Of the pins' rate, the least that passes. No board reaches much over all of it, so none that has lost a
 * quarter reaches this. The few sound ones that stay under it need a known-good board. */
#define SURE_DRAM_SHARE 0.77

#define SUSTAINED_SHARE 0.85 /* of the same kernel's burst */
#define HOT_SHARE 0.9        /* of its own rate at the full clock */
#define HOT_TENSOR_SHARE 0.75
#define LONE_ROUND_SHARE 0.75 /* one stray round may be this slow */
#define VIRTUAL_SHARE 0.02    /* a board is cut into at most 32 virtual GPUs */

/* How many times a standard a rate may be. Consumer cards boost past their rated clock. */
#define FAR_ABOVE 1.5
#define FAR_ABOVE_GIVEN 1.25

/* Shares of a power limit. */
#define NEAR_LIMIT 0.85
#define IDLE_POWER 0.2 /* what no lower clock saves */

/* Shares of the full clock. */
#define FULL_CLOCK 0.99
#define IDLE_CLOCK 0.2
#define OVER_HALF_CLOCK 0.52
#define POWER_CLOCK 0.8                  /* in a burst, at the usual limit */
#define HEAVY_LOAD_CLOCK 0.55            /* the same under a lasting or matrix load, or on a small board */
#define SMALL_BOARD_SUSTAINED_CLOCK 0.35 /* an L4 sustains about half of its burst */
#define HEAT_GOVERNED_CLOCK 0.8
#define HEAT_GOVERNED_SUSTAINED_CLOCK 0.6
#define SET_CLOCK 0.8
#define USUAL_BOOST 1.22

static const char *const FOR_SLOW_CLOCK =
    "Its clock is low. Look for a locked clock, a power mode or a weak power supply. If it is meant to be "
    "so, give a known-good board with --baseline.";
static const char *const FOR_UNREAD_CLOCK =
    "Its clock may be rightly low, but was not read. Measure at full power, or give a known-good board with "
    "--baseline.";
static const char *const FOR_VIRTUAL_GPU =
    "A virtual GPU may have any share of its board. Give a known-good one with --baseline.";
static const char *const FOR_UNSURE_STANDARD =
    "Rafter does not know that this product reaches more. Give a known-good board with --baseline, or its "
    "datasheet's figure with --limit.";
static const char *const FOR_SLOW_DRAM =
    "Most sound boards reach more, but not all. Check the memory's clock and temperature, and give a "
    "known-good board with --baseline.";
static const char *const FOR_OTHER_TOOLKIT =
    "Another compiler or library may account for it. Give a known-good board with --baseline.";
static const char *const FOR_OTHER_HOST =
    "This is the host's work, not the board's. Compare the driver, its persistence mode, the CPU and its "
    "load with those of the reference.";
static const char *const FOR_ONE_ROUND = "One round may be a stray. Measure with more --rounds.";

static double usual_power_w(const Inspection *inspection, const ObservedRun *board) {
    return board && board == inspection->known_good ? board->record->device.power_limit_w
                                                    : fmax(inspection->device->default_power_limit_w,
                                                           board ? board->record->device.power_limit_w : NAN);
}

void list_allowances(const Inspection *inspection) {
    const DeviceFacts *device = inspection->device;
    const double usual_w =
        usual_power_w(inspection, inspection->known_good ? inspection->known_good : inspection->stored);
    if (device->power_limit_w < usual_w)
        check_allow(inspection, "the power limit is lowered to %.0f W, from %.0f W", device->power_limit_w,
                    usual_w);
    if (is_governed_by_heat(device) && device->type != DEVICE_CPU)
        check_allow(inspection, "a laptop or built-in GPU, whose clock follows its heat and power mode");
    if (device->mig == SWITCH_ON)
        check_allow(inspection, "a MIG instance with %s compute units",
                    quantity(device->compute_units, "").text);
}

/* How low a clock may be, in shares of the full one: for a sound board, and for one that may be sound. */
typedef struct {
    double sound, doubtful;
    const char *reason;
    CheckScope scope;
} ClockFloors;

/* The draw falls at least in step with the clock, down to what an idle chip takes. Without a board to show
 * what the usual limit allows, it is taken to fall with the clock's square. */
static double power_floor(const Inspection *inspection, const MeasurementType *type,
                          const Standard *standard) {
    const DeviceFacts *device = inspection->device;
    const double usual_w = usual_power_w(inspection, standard->like ? standard->like->run : NULL);
    const double left = fmax((fmin(device->power_limit_w / usual_w, 1) - IDLE_POWER) / (1 - IDLE_POWER), 0);
    if (standard->like)
        return left;
    const bool is_small = fmax(usual_w, device->power_limit_w) <= SLOT_POWER_W || is_governed_by_heat(device);
    const bool is_sustained = type->form == FORM_SUSTAINED;
    return sqrt(left) * (is_small && is_sustained                               ? SMALL_BOARD_SUSTAINED_CLOCK
                         : is_small || is_sustained || type->pace == PACE_POWER ? HEAVY_LOAD_CLOCK
                                                                                : POWER_CLOCK);
}

/* `clock` is the row's, as a share of the full one. */
static ClockFloors clock_floors(const Inspection *inspection, const Measurement *row,
                                const MeasurementType *type, const Standard *standard, double clock) {
    const DeviceFacts *device = inspection->device;
    const bool is_hot = is_slowed_by_heat(device, row->throttle, row->temperature_c);
    const bool is_flagged = row->throttle & THROTTLE_POWER, is_sustained = type->form == FORM_SUSTAINED;
    const double governed = is_sustained ? HEAT_GOVERNED_SUSTAINED_CLOCK : HEAT_GOVERNED_CLOCK;
    /* A burst is too short to have a draw of its own, so the most in the run counts too. */
    const double near_w = NEAR_LIMIT * device->power_limit_w;
    const bool is_at_limit =
        row->power_w >= near_w ||
        (inspection->peak_power_w >= near_w && (is_flagged || (type->pace == PACE_POWER && !is_hot)));
    /* The reading of the draw may be false, so a burst needs over half of the clock that it could have. */
    const double floor = power_floor(inspection, type, standard);
    const double boost = !standard->like && chip_max_boost(device->architecture) > 1 ? USUAL_BOOST : 1;
    const ClockFloors by_power = {fmax(floor, is_sustained ? 0 : OVER_HALF_CLOCK * boost), floor / 2,
                                  "its power limit sets its clock", COUNTS_WITHOUT_PAST};
    const bool is_by_heat_alone =
        row->throttle & THROTTLE_THERMAL && !is_flagged && !is_governed_by_heat(device);
    if (is_at_limit && clock >= by_power.sound && !is_by_heat_alone)
        return by_power;
    if (is_hot)
        return is_governed_by_heat(device)
                   ? (ClockFloors){governed, IDLE_CLOCK, "heat sets its clock", COUNTS_IN_HEALTH}
                   : (ClockFloors){.sound = 1,
                                   .doubtful = is_at_limit && !is_by_heat_alone ? floor : 1,
                                   .scope = COUNTS_WITHOUT_PAST};
    if (row->throttle & THROTTLE_CLOCK_SETTING)
        return (ClockFloors){SET_CLOCK, IDLE_CLOCK, "its clock is set", COUNTS_IN_HEALTH};
    if (is_at_limit)
        return by_power;
    if (is_governed_by_heat(device))
        return (ClockFloors){device->power_mode && !string_starts_with(device->power_mode, "MAXN") ? governed
                                                                                                   : 1,
                             IDLE_CLOCK, "its power mode sets its clock", COUNTS_IN_HEALTH};
    /* Only a draw under a lasting load can show that the power limit is not the cause. */
    const bool draw_tells = inspection->record->soak_count && inspection->peak_power_w < near_w;
    const bool may_be_power = is_flagged || device->power_limit_w < device->default_power_limit_w ||
                              device->throttle_known == SWITCH_OFF;
    return (ClockFloors){1, may_be_power && !draw_tells ? IDLE_CLOCK : OVER_HALF_CLOCK, NULL,
                         COUNTS_WITHOUT_PAST};
}

static void doubt_down_to(Standard *standard, double share, const char *advice) {
    standard->fault_share *= share;
    standard->doubt = advice;
}

static void allow_for_clock(const Inspection *inspection, const Measurement *row, const MeasurementType *type,
                            Standard *standard) {
    const DeviceFacts *device = inspection->device;
    const double share = row->clock_hz / standard->clock_hz;
    standard->doubt_scope = COUNTS_IN_HEALTH;
    if (!standard->like && is_virtual_share(device)) {
        doubt_down_to(standard, VIRTUAL_SHARE, FOR_VIRTUAL_GPU);
    } else if (type->pace == PACE_HOST) {
        return;
    } else if (isnan(share)) {
        const bool may_be_low = (is_governed_by_heat(device) && device->type != DEVICE_CPU) ||
                                device->power_limit_w < device->default_power_limit_w;
        if (!standard->like && (type->form == FORM_SUSTAINED || may_be_low))
            doubt_down_to(standard, IDLE_CLOCK, FOR_UNREAD_CLOCK);
    } else if (share < FULL_CLOCK) {
        const double of_full = standard->like ? share : fmin(share, row->clock_hz / device->max_clock_hz);
        const ClockFloors floors = clock_floors(inspection, row, type, standard, of_full);
        /* The core's clock does not pace DRAM, though a low one may fail to keep it busy. */
        if (of_full >= floors.sound && type->pace != PACE_MEMORY_CLOCK) {
            standard->pass_share *= share;
            standard->fault_share *= share;
            standard->allowance = floors.reason;
        } else if (of_full >= floors.doubtful) {
            doubt_down_to(standard, share, FOR_SLOW_CLOCK);
            standard->doubt_scope = floors.scope;
        }
    }
}

/* A probe may use more memory than the other board's did. A workload must be the same problem. */
static Standard from_board(const Inspection *inspection, const Observation *row, const MeasurementType *type,
                           const ObservedRun *board) {
    const Observation *other = run_find(board, row);
    const bool is_given = board == inspection->known_good, is_workload = type->group == GROUP_WORKLOAD;
    if (!has_value(other) || (type->pace == PACE_HOST && !is_given) ||
        (other->revision != row->revision && !type->sets_roof) ||
        are_of_other_links(board->record, inspection->record, row->id) ||
        (type->group == GROUP_LATENCY || is_workload ? islessgreater(row->size, other->size)
                                                     : row->size < other->size) ||
        (row->measurement->lower_bound && !other->measurement->lower_bound))
        return (Standard){0};
    if (other->revision != row->revision)
        return (Standard){"an earlier method's",
                          other->estimate.value,
                          other->clock_hz,
                          OTHER_METHOD_SHARE,
                          0,
                          "Rafter's method for it has changed. Give a known-good board that this release "
                          "measured, with --baseline.",
                          .like = other};
    const bool is_loose = is_workload || type->pace == PACE_POWER || type->form == FORM_SUSTAINED ||
                          (type->group == GROUP_LATENCY && type->pace != PACE_CORE_CLOCK);
    const double share = type->pace == PACE_HOST ? HOST_BOARD_SHARE
                         : is_loose              ? LOOSE_BOARD_SHARE
                                                 : BOARD_SHARE;
    const bool is_unsure = !is_given && !type->sets_roof && type->form == FORM_BURST &&
                           type->group != GROUP_LATENCY &&
                           (strings_differ(inspection->device->compiler, board->record->device.compiler) ||
                            strings_equal(inspection->record->run.mode, "quick"));
    const bool is_neighbour = !is_given && board != inspection->stored;
    return (Standard){
        is_given       ? "the known-good board's"
        : is_neighbour ? arena_format(&inspection->run->arena, "its neighbour %s's", board->record->device.id)
                       : "the stored board's",
        other->estimate.value,
        other->clock_hz,
        share,
        type->group == GROUP_DRIVER ? OTHER_HOST_SHARE
        : is_unsure                 ? OTHER_TOOLKIT_SHARE
                                    : share,
        type->group == GROUP_DRIVER ? FOR_OTHER_HOST : FOR_OTHER_TOOLKIT,
        other,
        .far_above = type->sets_roof ? FAR_ABOVE : 0};
}

static double share_of_limit(const DeviceFacts *device, const MeasurementType *type, bool is_of_pins) {
    const bool is_nvidia = vendor_of(device->vendor) == VENDOR_NVIDIA;
    if (type->roof->flags & ROOF_MEMORY_CLOCK)
        return (is_nvidia && is_of_pins ? NVIDIA_DRAM_SHARE : DRAM_SHARE) *
               (type->read_share < 1 ? WRITING_SHARE : 1);
    if (type->roof->flags & ROOF_TENSOR)
        return TENSOR_SHARE;
    return type->roof->kind == ROOF_MEMORY ? NVIDIA_DRAM_SHARE
           : is_nvidia                     ? NVIDIA_COMPUTE_SHARE
                                           : COMPUTE_SHARE;
}

static bool can_reach_limit(const Measurement *row, const MeasurementType *type) {
    return type->form == FORM_BURST && type->group != GROUP_WORKLOAD &&
           !(type->pace == PACE_MEMORY_CLOCK && row->method.size < LEAST_DRAM_BYTES);
}

static Standard from_given_limit(const Inspection *inspection, const Measurement *row,
                                 const MeasurementType *type, double limit) {
    const double share = GIVEN_SHARE * (type->read_share < 1 ? WRITING_SHARE : 1);
    if (isnan(limit) || !can_reach_limit(row, type))
        return (Standard){0};
    return (Standard){"the given limit of",
                      limit,
                      inspection->device->max_clock_hz,
                      share,
                      row->lower_bound ? 0 : share,
                      FOR_UNSURE_STANDARD,
                      .far_above = FAR_ABOVE_GIVEN};
}

static Standard from_chip(const Inspection *inspection, const Measurement *row, const MeasurementType *type) {
    const DeviceFacts *device = inspection->device;
    const bool of_dram = type->pace == PACE_MEMORY_CLOCK;
    if (!can_reach_limit(row, type))
        return (Standard){0};
    /* The measured clock serves on NVIDIA's chips, where it is exact, and where no rated one is known. */
    const double rated_hz = type->roof ? chip_rated_clock_hz(device, roof_type_find("fp32")) : NAN;
    const double clock_hz = vendor_of(device->vendor) == VENDOR_NVIDIA || isnan(rated_hz)
                                ? fmax(rated_hz, row->clock_hz)
                                : rated_hz;
    const ProductRate rate = type->roof ? product_rate(device, type->roof, of_dram ? NAN : clock_hz)
                                        : (ProductRate){NAN, NAN, false};
    if (!type->roof || isnan(rate.usual)) /* `run --limit` leaves its figure in the row */
        return type->roof && !isnan(chip_limit(device, type->roof, NAN))
                   ? (Standard){0}
                   : from_given_limit(inspection, row, type, row->limit);
    const bool is_main = type->roof == product_main_tensor_roof(device);
    const double share =
        is_main || (rate.is_reached && !row->lower_bound) || type->roof == roof_type_find("fp32")
            ? share_of_limit(device, type, !is_built_in(device))
            : UNPROVEN_SHARE;
    const double fault_share = of_dram && is_built_in(device) ? BUILT_IN_DRAM_SHARE : share;
    return (Standard){"the chip's",
                      rate.usual,
                      of_dram ? rated_hz : clock_hz,
                      of_dram && type->read_share == 1 ? SURE_DRAM_SHARE : share,
                      rate.is_reached && !row->lower_bound ? fault_share * rate.least / rate.usual : 0,
                      of_dram && rate.least == rate.usual ? FOR_SLOW_DRAM : FOR_UNSURE_STANDARD,
                      .far_above =
                          rate.is_reached && rate.least == rate.usual && !(type->roof->flags & ROOF_TENSOR)
                              ? FAR_ABOVE
                              : 0};
}

static Standard from_own_burst(const Inspection *inspection, const MeasurementType *type) {
    const Observation *burst = type->form == FORM_SUSTAINED ? run_find_id(inspection->run, type->base) : NULL;
    return has_value(burst) ? (Standard){"its burst of", burst->estimate.value, burst->clock_hz,
                                         SUSTAINED_SHARE, .fault_share = SUSTAINED_SHARE}
                            : (Standard){0};
}

/* A limit leaves room for slow products, which would hide what heat takes from a fast one. */
static Standard from_full_clock(const Inspection *inspection, const Measurement *row,
                                const MeasurementType *type) {
    const DeviceFacts *device = inspection->device;
    if (type->pace == PACE_HOST || type->pace == PACE_MEMORY_CLOCK || type->group == GROUP_WORKLOAD ||
        lower_is_better(row->unit) || !(row->clock_hz < device->max_clock_hz) ||
        !is_slowed_by_heat(device, row->throttle, row->temperature_c) || is_governed_by_heat(device))
        return (Standard){0};
    const double share =
        type->pace == PACE_POWER || (row->throttle & THROTTLE_POWER) ? HOT_TENSOR_SHARE : HOT_SHARE;
    return (Standard){"its rate at the full clock,", row->value * device->max_clock_hz / row->clock_hz,
                      device->max_clock_hz, share, .fault_share = share};
}

/* --threshold sets how far `health` lets a board fall behind another. Elsewhere it only widens the margins.
 */
static void apply_threshold(const Inspection *inspection, const Measurement *row, Standard *standard) {
    const double given = criteria_given_threshold(inspection->criteria, row->id);
    const double share = lower_is_better(row->unit) ? 1 / (1 + given) : 1 - given;
    if (share < standard->pass_share || (inspection->is_full && standard->like && !isnan(given))) {
        standard->fault_share =
            standard->fault_share == standard->pass_share ? share : fmin(standard->fault_share, share);
        standard->pass_share = share;
    }
}

Expectation expectation_for(const Inspection *inspection, const Observation *row) {
    const Measurement *measurement = row->measurement;
    const MeasurementType type = measurement_type(row->id);
    if (inspection->record->run.variant_given || strings_differ(type.unit, row->unit))
        return (Expectation){0};
    enum { MODEL, GIVEN, BURST, HEAT, NEIGHBOUR, STANDARD_COUNT };
    Standard standards[STANDARD_COUNT] = {
        [MODEL] = from_board(inspection, row, &type, inspection->known_good),
        [GIVEN] = from_given_limit(inspection, measurement, &type,
                                   given_limit_of(inspection->criteria->limits, row->id)),
    };
    /* A neighbour shows what this node allows, unless the user has vouched for a board. */
    if (!standards[MODEL].source) {
        const Observation *neighbour = best_neighbour(inspection, row);
        if (neighbour)
            standards[NEIGHBOUR] = from_board(inspection, row, &type, neighbour->run);
        standards[MODEL] = from_board(inspection, row, &type, inspection->stored);
    }
    /* A real board of the model says more than its chip's figures can, and a figure that was typed convicts
     * no board that is as fast as its like. */
    if (standards[MODEL].source) {
        standards[GIVEN].fault_share = 0;
    } else {
        standards[MODEL] =
            standards[GIVEN].source ? (Standard){0} : from_chip(inspection, measurement, &type);
        standards[BURST] = from_own_burst(inspection, &type);
        standards[HEAT] = from_full_clock(inspection, measurement, &type);
    }
    /* Only a board gives a time, and a neighbour never does, so only rates have several standards to choose
     * among. */
    Standard best = {0};
    double fault_level = 0;
    bool does_not_fit = false, only_neighbour = true;
    FOR_EACH (standard, standards, STANDARD_COUNT) {
        if (!standard->source || does_not_fit)
            continue;
        only_neighbour = only_neighbour && standard == &standards[NEIGHBOUR];
        apply_threshold(inspection, measurement, standard);
        allow_for_clock(inspection, measurement, &type, standard);
        fault_level = fmax(fault_level, standard->value * standard->fault_share);
        does_not_fit =
            standard->far_above > 0 && measurement->value > standard->far_above * standard->value *
                                                                fmax(row->clock_hz / standard->clock_hz, 1);
        if (does_not_fit || standard->value * standard->pass_share > best.value * best.pass_share)
            best = *standard;
    }
    if (!best.source)
        return (Expectation){0};
    best.fault_share = fmin(fault_level / best.value, best.pass_share);
    const bool of_time = lower_is_better(row->unit);
    if (isnan(row->estimate.round_variance) && type.form != FORM_SUSTAINED) {
        if (pow(measurement->value / best.value, of_time ? -1 : 1) < best.fault_share) {
            best.doubt = FOR_ONE_ROUND;
            best.doubt_scope = COUNTS_WITHOUT_PAST;
        }
        best.fault_share *= LONE_ROUND_SHARE;
    }
    const Reference reference = {best.like,
                                 estimate_of_expected(best.value, 0),
                                 .threshold = of_time ? 1 / best.pass_share - 1 : 1 - best.pass_share,
                                 .tolerance = of_time ? 1 / best.fault_share - 1 : 1 - best.fault_share,
                                 .lone_variance = pow(LEAST_DEVIATION, 2),
                                 .row_count = inspection->run->row_count};
    return (Expectation){best, reference, only_neighbour, does_not_fit};
}
