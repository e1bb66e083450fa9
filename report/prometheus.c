#include "base/escape.h"
#include "base/stats.h"
#include "record/node.h"
#include "report/verdicts.h"
#include <math.h>
#include <string.h>
#include <time.h>

typedef enum { VALUE, SPREAD, OF_LIMIT, CLOCK, FAILURE } Metric;

/* NaN leaves the sample out: what was not measured is never zero. */
static double sample_of(const Measurement *measurement, Metric metric) {
    Status status = measurement->status;
    const double samples[] = {
        [VALUE] = measurement_value(measurement),
        [SPREAD] = stats_spread(measurement->rounds, measurement->round_count),
        [OF_LIMIT] = measurement_value(measurement) / measurement->limit,
        [CLOCK] = measurement->clock_hz,
        [FAILURE] = status == STATUS_OK || status == STATUS_FAILED ? (double)(status == STATUS_FAILED) : NAN};
    return samples[metric];
}

typedef struct {
    const char *name, *unit; /* the unit of the measurements that it holds; NULL for all */
    Metric metric;
    const char *help;
} Family;

static const Family families[] = {
    {"bandwidth_bytes_per_second", "B/s", VALUE, "Measured bandwidth."},
    {"compute_flops_per_second", "FLOP/s", VALUE, "Measured floating-point rate."},
    {"compute_operations_per_second", "OP/s", VALUE, "Measured rate of other operations."},
    {"latency_seconds", "s", VALUE, "Measured latency."},
    {"held_bytes", "B", VALUE, "Measured use of memory."},
    {"gain_ratio", "ratio", VALUE, "Measured speed-up."},
    {"spread_ratio", NULL, SPREAD, "Range of the rounds over their median."},
    {"limit_ratio", NULL, OF_LIMIT, "Share of the physical limit that was reached."},
    {"clock_hertz", NULL, CLOCK, "Core clock under this load."},
    {"measurement_failed", NULL, FAILURE, "1 if the measurement failed, 0 if it is ok."},
};

static void add_label(Text *labels, const char *name, const char *value) {
    if (!value)
        return;
    list_printf(labels, ",", "%s=\"", name);
    escape_prometheus(labels, value);
    text_add(labels, "\"");
}

/* A family's samples must stand together, whichever device they are of. `texts` goes from each name to its
 * Text. */
static void add_sample(Map *texts, const char *name, const char *help, const Text *labels, double value) {
    if (!isfinite(value))
        return;
    Text *out = map_obtain_named(texts, name, sizeof *out);
    if (!out->length)
        text_printf(out, "# HELP rafter_%s %s\n# TYPE rafter_%s gauge\n", name, help, name);
    text_printf(out, "rafter_%s{%s} %.15g\n", name, text_string(labels), value);
}

static void add_family(Map *texts, const Family *family, const Record *record, const Text *device_labels) {
    ScopedText labels = {0};
    FOR_EACH (measurement, record->measurements, record->measurement_count) {
        const Neighbour *source = neighbour_of_row(record, measurement->id);
        if (family->unit && strcmp(family->unit, measurement->unit) != 0)
            continue;
        text_set(&labels, text_string(device_labels));
        add_label(&labels, "id", measurement->id);
        add_label(&labels, "peer", measurement->peer);
        add_label(&labels, "path", source ? source->path : NULL);
        add_sample(texts, family->name, family->help, &labels, sample_of(measurement, family->metric));
    }
}

static void add_counts(Map *texts, const Record *record, const Text *labels) {
    const DeviceFacts *device = &record->device;
    const DeviceTests *tests = record->tests;
    const struct {
        const char *name, *help;
        double value;
    } counts[] = {
        {"corrected_errors", "Corrected memory errors since the driver was loaded.",
         device->corrected_errors},
        {"uncorrected_errors", "Uncorrected memory errors since then.", device->uncorrected_errors},
        {"retired_rows", "Rows or pages of memory taken out of use.", device->retired_rows},
        {"pcie_replays", "PCIe packets sent again.", device->pcie_replays},
        {"nvlink_errors", "Replays and recoveries on all NVLinks.", device->nvlink_errors},
        {"nvlink_crc_errors", "CRC errors on all NVLinks.", device->nvlink_crc_errors},
        {"nvlinks_up", "NVLinks that are up.", device->nvlink_count ? (double)nvlinks_up(device) : NAN},
        {"xids", "Kinds of Xid error during the run.",
         tests && (tests->xids_watched || tests->xid_count) ? (double)tests->xid_count : NAN},
    };
    FOR_EACH (count, counts, COUNT_OF(counts))
        add_sample(texts, count->name, count->help, labels, count->value);
}

static double epoch_seconds(const char *timestamp) {
    struct tm parts = {0};
    if (!timestamp || !strptime(timestamp, "%Y-%m-%dT%H:%M:%S%z", &parts))
        return NAN;
    long offset = parts.tm_gmtoff;
    return (double)(timegm(&parts) - offset);
}

static void add_device(Map *texts, const JudgedDevice *device, bool is_absent) {
    /* The files of all a host's devices and back ends are collected together, so these must tell them apart.
     */
    const Record *record = device->run->record;
    ScopedText labels = {0}, with_verdict = {0};
    add_label(&labels, "host", record->host.name);
    add_label(&labels, "device", record->device.name);
    add_label(&labels, "identity", device->identity);
    add_label(&labels, "backend", record->device.backend);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        add_family(texts, &families[i], record, &labels);
    for (CheckState state = CHECK_HEALTHY; state <= CHECK_FAULTY; state++) {
        text_set(&with_verdict, text_string(&labels));
        add_label(&with_verdict, "verdict", check_state_name(state));
        add_sample(texts, "health", "1 for the verdict of rafter health, 0 for the others.", &with_verdict,
                   state == device->health);
    }
    if (is_absent)
        return;
    add_counts(texts, record, &labels);
    add_sample(texts, "run_complete", "0 if the run was cut short.", &labels, record->complete);
    add_sample(texts, "run_timestamp_seconds", "When the run was made.", &labels,
               epoch_seconds(record->created));
    add_label(&labels, "driver", record->device.driver);
    add_label(&labels, "label", record->label);
    add_sample(texts, "run_info", "The driver and the label of the run.", &labels, 1);
}

void health_to_prometheus(Text *out, const Judgement *judgement) {
    ScopedMap texts = {0};
    for (size_t i = 0; i < judgement->device_count; i++)
        add_device(&texts, &judgement->devices[i], i < judgement->absent_count);
    FOR_EACH (entry, texts.entries, texts.count) {
        text_add(out, text_string(entry->value));
        text_free(entry->value);
    }
}
