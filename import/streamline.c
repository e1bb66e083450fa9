/* Arm Streamline's timeline. A row is a bin of time with no kernel's name, so a point is a burst of activity.
 */
#include "base/units.h"
#include "import/readers.h"
#include <math.h>
#include <string.h>

#define USUAL_BUS_BYTES 16
#define USUAL_WARP_THREADS 16 /* from Mali-G77 on */
#define IDLE_SHARE 0.05       /* of the busiest bin's active cycles */

static const LaunchSource source = {
    "Streamline",
    "capture Mali's GPU active, External Bus Beats and FMA pipe instructions; chips before Mali-G77 count no "
    "FLOPs, so time the kernel with rafter kernel",
    .vendor = VENDOR_ARM, .counted = COUNTED_ESTIMATED};

/* How each heading starts. Their endings differ by version ("Read beat", "Read beats"). */
#define HEADINGS(X)                                                                                          \
    X(ACTIVE, "Mali GPU Cycles:GPU active")                                                                  \
    X(CLOCK, "Mali Clock:Frequency")                                                                         \
    X(READ_BEATS, "Mali External Bus Beats:Read")                                                            \
    X(WRITE_BEATS, "Mali External Bus Beats:Write")                                                          \
    X(READ_BYTES, "Mali External Bus Bytes:Read")                                                            \
    X(WRITE_BYTES, "Mali External Bus Bytes:Write")                                                          \
    X(READ_STALLS, "Mali External Bus Stall Cycles:Read")                                                    \
    X(WRITE_STALLS, "Mali External Bus Stall Cycles:Write")                                                  \
    X(FMAS, "Mali ALU Instructions:FMA")

enum { HEADINGS(AS_ENUM) COUNTERS };
static const char *const headings[] = {HEADINGS(AS_VALUE)};

typedef struct {
    Import *import;
    Rows *rows;
    size_t index_column, columns[COUNTERS];
    double most_active; /* cycles in a bin */
    double clock_hz;    /* NaN where each bin gives its own */

    /* The burst being read. */
    double start, seconds, sums[COUNTERS];
} Capture;

static double next_index(const Capture *capture) {
    Rows *rows = capture->rows;
    size_t column = capture->index_column;
    if (!rows_next_with_number(rows, column, column))
        return NAN;
    /* An index is in seconds and never has thousands, so 0,001 and 2,001 both have decimals. */
    rows->decimal = strchr(rows_cell(rows, column), ',') ? ',' : '.';
    return rows_number(rows, column);
}

/* Finds the busiest bin, and returns the bins' width. */
static double look_ahead(Capture *capture) {
    Lines *lines = &capture->rows->lines;
    size_t header_line = lines->number, width = capture->rows->count;
    double bin_seconds = NAN;
    for (double index, last = NAN; !isnan(index = next_index(capture)); last = index) {
        if (capture->rows->count < width && !lines->terminated)
            rows_fail_short(capture->rows);
        capture->most_active =
            fmax(capture->most_active, rows_number(capture->rows, capture->columns[ACTIVE]));
        bin_seconds = index > last ? fmin(bin_seconds, index - last) : bin_seconds;
    }
    if (!lines->failed)
        lines_return_to(lines, header_line);
    return bin_seconds;
}

static void state_assumptions(Capture *capture, double bin_seconds) {
    const MobileChip *given = &capture->import->options.mobile;
    const size_t *columns = capture->columns;
    Record *record = capture->import->record;
    capture->clock_hz = given->clock_hz > 0 ? given->clock_hz : NAN;
    if (isnan(capture->clock_hz) && columns[CLOCK] == NO_COLUMN) {
        capture->clock_hz = capture->most_active / bin_seconds;
        record_warn(record,
                    "the capture has no GPU clock, so its busiest bin is taken to be fully busy, at %s; "
                    "--gpu-clock sets it",
                    quantity(capture->clock_hz, "Hz").text);
    }
    if (!given->bus_bytes && columns[READ_BEATS] != NO_COLUMN && columns[READ_BYTES] == NO_COLUMN)
        record_warn(record, "Mali's external bus is taken to be %d bytes wide; --bus-bytes sets it",
                    USUAL_BUS_BYTES);
    if (!given->l2_slices && (columns[READ_STALLS] != NO_COLUMN || columns[WRITE_STALLS] != NO_COLUMN))
        record_warn(record, "the share of stalls is for a Mali with one L2 slice, and too high for one with "
                            "more; --l2-slices sets it");
    if (columns[FMAS] != NO_COLUMN)
        record_warn(record,
                    "FLOPs are an upper bound: each FMA pipe instruction is taken as an fp32 FMA in all %.0f "
                    "threads of a warp; --warp-size sets that",
                    given->warp_threads ? (double)given->warp_threads : USUAL_WARP_THREADS);
}

static double or_usual(uint64_t given, double usual) {
    return given ? (double)given : usual;
}

static void end_burst(Capture *capture) {
    const MobileChip *given = &capture->import->options.mobile;
    const double *sums = capture->sums;
    if (sums[ACTIVE] > 0) {
        double bus_bytes = or_usual(given->bus_bytes, USUAL_BUS_BYTES);
        double read = isnan(sums[READ_BYTES]) ? bus_bytes * sums[READ_BEATS] : sums[READ_BYTES];
        double written = isnan(sums[WRITE_BYTES]) ? bus_bytes * sums[WRITE_BEATS] : sums[WRITE_BYTES];
        double stalls =
            fmax(sums[READ_STALLS] + sums[WRITE_STALLS], fmax(sums[READ_STALLS], sums[WRITE_STALLS]));
        Totals totals = totals_unknown();
        totals.seconds = capture->seconds;
        totals.bytes[LEVEL_DRAM] = read + written;
        totals.evidence.read_share = read / (read + written);
        if (!isnan(stalls))
            totals.evidence.memory_stalls = fmin(1, stalls / or_usual(given->l2_slices, 1) / sums[ACTIVE]);
        totals_set_flops(&totals, roof_type_find("fp32"),
                         2 * or_usual(given->warp_threads, USUAL_WARP_THREADS) * sums[FMAS]);
        char name[64];
        (void)snprintf(name, sizeof name, "burst at %.10g s", capture->start);
        reader_add(capture->import, capture->rows, &source, name, &totals);
    }
    capture->seconds = 0;
    memset(capture->sums, 0, sizeof capture->sums);
}

static void read_timeline(Import *import, Rows *rows) {
    Capture capture = {.import = import, .rows = rows, .index_column = rows_find(rows, "Index (s)")};
    for (size_t i = 0; i < COUNTERS; i++) {
        size_t column = 0;
        while (column < rows->count &&
               strncasecmp(rows_cell(rows, column), headings[i], strlen(headings[i])) != 0)
            column++;
        capture.columns[i] = column < rows->count ? column : NO_COLUMN;
    }
    if (capture.columns[ACTIVE] == NO_COLUMN)
        lines_fail(&rows->lines, "the capture lacks the counter '%s'; add it, and capture again",
                   headings[ACTIVE]);
    state_assumptions(&capture, look_ahead(&capture));
    for (double index; !isnan(index = next_index(&capture));) {
        double active = rows_number(rows, capture.columns[ACTIVE]);
        if (!(active > IDLE_SHARE * capture.most_active)) {
            end_burst(&capture);
            continue;
        }
        if (!(capture.sums[ACTIVE] > 0))
            capture.start = index;
        for (size_t i = 0; i < COUNTERS; i++)
            capture.sums[i] += rows_number(rows, capture.columns[i]);
        capture.seconds +=
            active / (isnan(capture.clock_hz) ? rows_number(rows, capture.columns[CLOCK]) : capture.clock_hz);
    }
    end_burst(&capture);
}

const Reader streamline_reader = {&source, read_timeline, .headers = {{"Index (s)"}}};
