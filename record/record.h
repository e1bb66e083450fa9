/* The record: the only hand-over between measuring and all that is made of it. docs/record.md describes
 * the file, and layout.c gives each field its key. A Record owns everything that it points to. An unknown
 * number is NaN and an unknown string NULL, never zero. Each structure's `other` holds the keys that have no
 * field, which are written back unchanged; it is NULL if there are none. Lists are grown with APPEND. */
#pragma once

#include "base/arena.h"
#include "record/evidence.h"
#include "record/fields.h"
#include "record/findings.h"

#define TYPED_ROOFS_NAME "Typed roofs" /* the device of roofs that were typed, not measured */
#define TRACE_TOOL "rafter trace"      /* a source's tool, where Rafter has traced the program itself */

enum { USUAL_ROUNDS = 5 }; /* of a default run */

/* A record past one of these limits is refused. */
#define RECORD_MEASUREMENTS_MAX 2000
#define RECORD_ROUNDS_MAX 10000
#define RECORD_POINTS_MAX 200000
#define RECORD_CURVES_MAX 100 /* and series in a curve */
#define RECORD_SAMPLES_MAX 10000

typedef struct {
    char *name, *os, *kernel, *architecture, *cpu, *governor;
    json_t *other;
} Host;

typedef enum { DEVICE_UNKNOWN, DEVICE_GPU, DEVICE_CPU, DEVICE_OTHER } DeviceType;

typedef enum {
    VIRTUALIZATION_UNKNOWN,
    VIRTUALIZATION_NONE,
    VIRTUALIZATION_PASSTHROUGH, /* a virtual machine has the whole board */
    VIRTUALIZATION_VGPU,        /* it has a share of one */
} Virtualization;

typedef struct {
    char *name; /* never NULL in a record's own device */
    char *vendor, *architecture;
    DeviceType type;
    char *uuid, *pci;
    double ordinal; /* among the back end's devices of the same name */
    char *id, *backend, *platform, *driver, *compiler;
    double compute_units, max_clock_hz, max_group_size, unit_threads;
    double memory_bytes, memory_clock_hz, memory_bus_bits;
    Switch unified_memory;

    /* Settings that can explain a difference between runs. */
    double power_limit_w;
    char *power_mode, *governor;
    Switch ecc, mig;
    double pcie_generation, pcie_width, numa_node, other_processes;
    char *telemetry; /* "nvml" or "sysfs" */

    /* What `rafter health` holds the settings against, and the driver's counts of memory errors. */
    double default_power_limit_w, pcie_max_width;
    double corrected_errors, uncorrected_errors, retired_rows;
    Switch retirement_pending, retirement_failed;

    /* Off where no bridge above the board shows its slot, as on a cloud's root bus. pcie_generation and
     * pcie_max_width may then be the board's own best, and not what it shares with the slot. */
    Switch pcie_slot_known;
    double pcie_path_generation, pcie_path_width; /* at best, of the slowest link from the slot to the root */
    Virtualization virtualization;
    Switch throttle_known;         /* its causes are read, so an empty `throttle` means that there was none */
    double slowdown_temperature_c; /* where it slows itself, by the sensor that gives temperature_c */

    /* Of an NVIDIA board. Errors are counted since the driver was loaded. */
    char *serial, *vbios;
    char **nvlinks; /* where each leads: a PCI address, or one of the words in node.h */
    size_t nvlink_count;
    double pcie_replays, nvlink_errors, nvlink_crc_errors; /* NVLink's errors are replays and recoveries */
    json_t *other;
} DeviceFacts;

typedef enum { STATUS_OK, STATUS_UNSUPPORTED, STATUS_SKIPPED, STATUS_FAILED } Status;
typedef enum { TIMER_UNKNOWN, TIMER_DEVICE, TIMER_HOST } Timer;

/* Bits of a `throttle` field. */
enum { THROTTLE_POWER = 1, THROTTLE_THERMAL = 2, THROTTLE_HARDWARE = 4, THROTTLE_CLOCK_SETTING = 8 };

typedef struct {
    double revision; /* see revisions.h */
    char *hash, *variant;
    double size; /* in the benchmark's own terms: bytes, elements or a side */
    Timer timer;
    double work, trips, band, registers, spill_bytes, occupancy;
    double dram_bytes; /* per pass, of a workload whose point is gone: see placing_keep_roofs */
    json_t *other;
} Method;

typedef struct {
    char *id;
    Status status;
    char *unit;   /* "B/s", "FLOP/s", "OP/s", "s" or "ratio" */
    char *reason; /* unless ok */
    double value; /* the median of the rounds */
    double *rounds;
    size_t round_count;
    double limit; /* physical, at the maximum clock */
    bool lower_bound;
    Method method;

    /* The device's state under this load. */
    double clock_hz;
    double *round_clocks_hz;
    size_t round_clock_count;
    double memory_clock_hz, power_w, temperature_c;
    unsigned throttle;
    double other_processes;

    double cycles; /* of a latency */
    char *peer;    /* the identity of the device that the data came from, in a row of a pair */
    char *note;
    json_t *other;
} Measurement;

typedef enum { LEVEL_DRAM, LEVEL_L2, LEVEL_L1, LEVEL_COUNT } Level;

/* What a point's bytes are. */
typedef enum {
    COUNTED_UNKNOWN,
    COUNTED_COMPULSORY,
    COUNTED_MEASURED,
    COUNTED_ESTIMATED,
    COUNTED_DECLARED,
    COUNTED_BOUND, /* the sizes of its buffers */
} Counted;

/* What `rafter kernel` found of a case's output. */
typedef enum { OUTPUT_UNKNOWN, OUTPUT_SAME, OUTPUT_DIFFERS, OUTPUT_UNWRITTEN, OUTPUT_UNCHECKED } OutputState;

/* Where a point's counts came from. */
typedef enum {
    COUNTED_BY_UNKNOWN,
    COUNTED_BY_COUNTERS,
    COUNTED_BY_INSTRUMENTED,
    COUNTED_BY_SHAPES,
    COUNTED_BY_BUFFERS,
    COUNTED_BY_DECLARED,
    COUNTED_BY_MIXED, /* a total of counts from several of these */
} CountedBy;

typedef enum {
    KIND_UNKNOWN,
    KIND_PRODUCT,
    KIND_CONVOLUTION,
    KIND_ATTENTION,
    KIND_NORMALIZATION,
    KIND_REDUCTION,
    KIND_ELEMENTWISE,
    KIND_COPY,
    KIND_COMMUNICATION,
} KernelKind;

typedef struct {
    FindingKind kind;
    char *code; /* the kind's word in the file */
    char *evidence, *advice;
    double saving_seconds; /* what fixing it would save, at best */
    json_t *other;
} Finding;

/* One line of a kernel's source, with totals over the point's launches. One that ran nothing has only text.
 */
typedef struct {
    char *file, *text;
    double line, flops;
    double requests; /* that warps made to global memory */
    Evidence evidence;
    json_t *other;
} SourceLine;

typedef struct {
    char *name;
    char *precision; /* a compute roof's name; NULL if unknown, or if it has no FLOPs */
    char *series;    /* points of one series, in order, form a ladder */
    Counted counted;
    double flops, bytes[LEVEL_COUNT], seconds, launches; /* totals over the launches */
    Evidence evidence;

    /* Of a placed kernel. */
    CountedBy counted_by;
    KernelKind kind;
    bool library;               /* it is a library's code, which the user cannot edit */
    bool generated;             /* by torch.compile or XLA, which have fused what they could */
    json_t *flops_by_precision; /* from a roof's name to FLOPs, where it mixes precisions */
    bool other_chip;            /* it ran on another chip than the roofs */
    bool per_second;            /* its file gave rates, so the totals are one second's */
    double projected_seconds;   /* on the board that the record's source names */

    SourceLine *lines; /* by file and line; none unless it was built with line information */
    size_t line_count;

    /* From `rafter kernel`. */
    OutputState output;
    char *output_note;  /* where it differs, or why it is unchecked */
    bool unverified;    /* no reference has shown its output to be right */
    double case_number; /* its place in the sweep, from 1 */
    double gain;        /* its speed over that of the first case that is not wrong */
    json_t *values;     /* from the names in its description to their values */
    double *group, *grid, *round_seconds;
    size_t group_count, grid_count, round_count;

    /* Derived by record_derive, and never read from a file. */
    double intensity;  /* FLOPs over DRAM bytes */
    char *roof;        /* the name of the roof that applies */
    double roof_value; /* the rate that it allows this point: FLOP/s, or B/s with no FLOPs */
    double attainment;
    double least_seconds; /* its time at that roof */
    double share;         /* of the time of a placed record's kernels */
    Finding *findings;
    size_t finding_count;
    json_t *other;
} Point;

typedef struct {
    double x, y;
} CurveSample;

typedef struct {
    char *name;
    CurveSample *samples;
    size_t sample_count;
    double chains;     /* independent chains per thread, in a sweep of occupancy */
    double spill_from; /* the least x at which the kernel spills registers */
    json_t *other;
} CurveSeries;

typedef struct {
    char *name, *title;
    char *x_label, *x_unit, *y_label, *y_unit; /* a unit is a base unit, "FLOP/B", or "" for a count */
    CurveSeries *series;
    size_t series_count;
    json_t *other;
} Curve;

typedef struct {
    char *level; /* "l1", "l2" or "l3" */
    double bytes;
    json_t *other;
} Cache;

typedef struct {
    double seconds, value, clock_hz, power_w, temperature_c;
    unsigned throttle;
    json_t *other;
} SoakPoint;

typedef struct {
    char *id, *unit;
    double seconds, burst, sustained, throttle_after_seconds, joules_per_unit;
    double checked_launches; /* one by one */
    SoakPoint *samples;
    size_t sample_count;
    json_t *other;
} Soak;

typedef struct {
    char *mode, *only;
    double rounds, seconds;
    bool variant_given;
    double other_processes; /* the most that used the device at once */
    double host_load;       /* the share of the CPUs that other work took */
    json_t *other;
} RunFacts;

typedef struct {
    Status status;
    char *reason;
    double bytes, patterns, wrong_words;
    json_t *other;
} MemoryTest;

typedef struct {
    Status status;
    char *reason;
    double *rates; /* of each compute unit, in FLOP/s */
    size_t rate_count;
    json_t *other;
} UnitTest;

typedef struct {
    Status status;
    char *reason;
    double generation, width; /* of PCIe, while it was busy */
    json_t *other;
} LinkTest;

/* What `rafter health` found besides rates. */
typedef struct {
    MemoryTest memory;
    UnitTest units;
    LinkTest link;

    /* During the run. */
    double corrected_errors, pcie_replays, nvlink_errors, nvlink_crc_errors, nvlinks_lost;
    bool xids_watched;
    double *xids; /* the number of each kind of error that NVIDIA's driver reported */
    size_t xid_count;
    json_t *other;
} DeviceTests;

/* Another device of the same run. */
typedef struct {
    char *id, *identity, *pci;
    char *path;    /* how the two are joined */
    Switch direct; /* this device can address the other's memory; if not, copies pass through the host */
    json_t *other;
} Neighbour;

typedef struct {
    char *run;    /* the same in all the records that one command made */
    bool at_once; /* the devices were under load together */
    char *lost;   /* the driver's error for a device that it counts and cannot describe */
    Neighbour *neighbours;
    size_t neighbour_count;
    json_t *other;
} NodeFacts;

typedef struct {
    char *name;
    double seconds; /* of all its launches in one run of the program */
    json_t *other;
} ProgramKernel;

/* Of the user's program that the rows program.* timed. Its arguments and its output may hold secrets, so they
 * are not kept. Times are medians over the traced rounds. */
typedef struct {
    char *name;           /* without its folder */
    char *command_digest; /* of that and its arguments; too short to tell what they were */
    double exit_status;   /* of its last run that was not traced */
    char *output_digest;  /* of its standard output; NULL if that differed between rounds */
    double transfer_seconds;
    ProgramKernel *kernels; /* those that took longest */
    size_t kernel_count;
    json_t *other;
} ProgramFacts;

typedef struct {
    char *tool, *file;
    json_t *other;
} SourceFile;

/* Where a placed record's points came from. */
typedef struct {
    SourceFile *files;
    size_t file_count;
    char *roofs_created;
    char *projected_to;  /* the device of --project-to */
    char *kept;          /* which part of the program's run, where Rafter chose that */
    bool pytorch;        /* the program uses it */
    DeviceFacts *device; /* where `rafter kernel` ran; else NULL */
    json_t *other;
} Origin;

typedef struct {
    double kernel_seconds, transfer_seconds, idle_seconds;
    double steady_idle_seconds; /* the part of that which is not set-up, nor after the last kernel */
    double profiler_seconds;    /* idle time that the profiler itself caused, which is left out */
    double steps;               /* of a model, in all this time */
    json_t *other;
} TimeShares;

/* What following one piece of advice would save, at best, over all the kernels that got it. */
typedef struct {
    char *code, *advice;
    char *largest; /* the name of the kernel where it saves most */
    double saving_seconds, kernels;
    json_t *other;
} Saving;

/* Totals over a placed record's kernels. */
typedef struct {
    double seconds, least_seconds, projected_seconds;
    double unplaced_seconds; /* in kernels that have no roof */
    double counted_seconds;  /* in those whose FLOPs and bytes are known */
    double flops;            /* of the kernels that have a count */
    char *roof;              /* the compute roof of most of them */
    double attainment;       /* their rate over the program's whole time, as a share of that roof: the MFU */
    json_t *seconds_by_kind; /* from a kind's name, "optimizer" or "other"; NULL if no kind is known */
    Saving *changes;         /* the few that save most */
    size_t change_count;
    json_t *other;
} Summary;

typedef struct {
    char *created, *label;
    char *rafter; /* the version that wrote it */
    bool complete;
    Host host;
    DeviceFacts device;
    RunFacts run;
    char **warnings;
    size_t warning_count;
    Measurement *measurements;
    size_t measurement_count;
    Point *points;
    size_t point_count;
    Curve *curves;
    size_t curve_count;
    Cache *caches;
    size_t cache_count;
    Soak *soaks;
    size_t soak_count;
    ProgramFacts *program; /* NULL unless a command was given */
    NodeFacts *node;       /* NULL unless it was measured as one of several devices */
    DeviceTests *tests;    /* NULL unless `rafter health` made it */
    Origin *source; /* NULL unless its points are a user's kernels, under roofs that were measured earlier */
    TimeShares timeline;
    Summary summary; /* derived */
    json_t *other;
} Record;

extern const RecordLayout record_layout, host_layout, device_layout, measurement_layout, method_layout,
    point_layout, evidence_layout, source_line_layout, finding_layout, curve_layout, series_layout,
    origin_layout, time_shares_layout, device_tests_layout, program_layout, neighbour_layout, node_layout;

Record *record_new(const char *device_name); /* complete, and made now */
void record_free(Record *record);
Record *record_keep(Arena *arena, Record *record); /* to be freed with the arena */

/* Each returns an item with nothing known, valid until the next of its kind is added. */
Measurement *record_add_measurement(Record *record, const char *id, const char *unit);
Point *record_add_point(Record *record, const char *name);
Curve *record_add_curve(Record *record, const char *name);
CurveSeries *curve_add_series(Curve *curve, const char *name);

void point_add_lines(Point *point, const SourceLine *lines, size_t count); /* copies of them */

Evidence evidence_unknown(void);

/* Adds a line of any bytes, unless the record has it already. */
void record_warn(Record *record, const char *format, ...) PRINTF_LIKE(2, 3);

void record_clear_points(Record *record);
void record_clear_warnings(Record *record);
void record_remove_measurement(Record *record, size_t index);

/* NULL if absent. */
Measurement *record_measurement(const Record *record, const char *id);
Point *record_point(const Record *record, const char *name);
Curve *record_curve(const Record *record, const char *name);
const Soak *record_soak(const Record *record, const char *id);
double record_cache_bytes(const Record *record, const char *level); /* NaN if absent */

/* The value of a measurement that is there and ok, else NaN. */
double measurement_value(const Measurement *measurement);
double record_value(const Record *record, const char *id);

double record_hottest_c(const Record *record); /* under any load; NaN if unknown */
double record_peak_power_w(const Record *record);

/* The UUID, else host and PCI address, else host, name and ordinal. The caller frees it. */
char *record_identity(const Record *record);

/* The device's name, less what its driver puts there of itself. The caller frees it. */
char *device_model(const DeviceFacts *device);

/* Whether they are of one device through one back end, whatever each driver calls it or tells of it. */
bool records_are_of_one_device(const Record *a, const Record *b);

/* Whether its points are the parts of one program, and not the steps of a ladder or the cases of a sweep. */
bool record_is_program(const Record *record);

bool kind_multiplies(KernelKind kind); /* matrices */
bool kind_streams(KernelKind kind);    /* its data, with a few operations on each element */

/* Whether its bytes come from hardware counters. */
bool point_was_profiled(const Point *point);

/* Its DRAM bytes, and those that it found in L2 from earlier launches. */
double point_touched_bytes(const Point *point);

/* How far a total that rests on a sample of its launches may be off: the truth lies within a factor of 1 plus
 * this. 0 where all were counted. Over MOST_COUNT_ERROR, it has no exact place under the roofs. */
double point_count_error(const Point *point);
bool point_is_uncertain(const Point *point);
#define MOST_COUNT_ERROR 0.1

bool point_is_wrong(const Point *point); /* its output differs, or is unwritten */

/* The words of the file. NULL for an unknown. */
const char *status_name(Status status);
const char *level_name(Level level);
const char *device_type_name(DeviceType type);
const char *counted_name(Counted counted);
const char *kernel_kind_name(KernelKind kind);
const char *output_name(OutputState state);
const char *throttle_name(unsigned bit_index); /* NULL past the last */
