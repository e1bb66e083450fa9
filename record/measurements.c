#include "record/measurements.h"
#include "base/map.h"
#include "base/memory.h"
#include <fnmatch.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

typedef struct {
    const char *id;
    Group group;
    Pace pace;
    const char *roof; /* that a probe sets, or that bounds a workload's arithmetic */
    const char *unit; /* where it has no roof to give one */
    double read_share;
    bool in_cache; /* it leaves the compute unit, but not for DRAM */
} Row;

// clang-format off
#define LATENCY(instruction) {"latency." instruction, GROUP_LATENCY, PACE_CORE_CLOCK, .unit = "s"}

static const Row rows[] = {
    /* These stay first, so that roofline_dram_for_mix need not look further for each point. */
    {"dram.read",            GROUP_MEMORY,   PACE_MEMORY_CLOCK, .roof = "dram", .read_share = 1},
    {"dram.triad",           GROUP_MEMORY,   PACE_MEMORY_CLOCK, .roof = "dram", .read_share = 2.0 / 3},
    {"dram.copy",            GROUP_MEMORY,   PACE_MEMORY_CLOCK, .roof = "dram", .read_share = 0.5},
    {"dram.write",           GROUP_MEMORY,   PACE_MEMORY_CLOCK, .roof = "dram", .read_share = 0},
    {"l3.read",              GROUP_MEMORY,   PACE_BOTH_CLOCKS,  .roof = "l3"},
    {"l2.read",              GROUP_MEMORY,   PACE_BOTH_CLOCKS,  .roof = "l2", .in_cache = true},
    {"l1.read",              GROUP_MEMORY,   PACE_CORE_CLOCK,   .roof = "l1"},
    {"shared.read",          GROUP_MEMORY,   PACE_CORE_CLOCK,   .roof = "shared"},
    {"image.read",           GROUP_MEMORY,   PACE_BOTH_CLOCKS,  .unit = "B/s", .in_cache = true},
    {"l2.write",             GROUP_MEMORY,   PACE_BOTH_CLOCKS,  .unit = "B/s", .in_cache = true},
    {"shared.write",         GROUP_MEMORY,   PACE_CORE_CLOCK,   .unit = "B/s"},
    {"cluster.read",         GROUP_MEMORY,   PACE_BOTH_CLOCKS,  .unit = "B/s", .in_cache = true},

    {"atomic.word",          GROUP_ATOMIC,   PACE_BOTH_CLOCKS,  .unit = "OP/s", .in_cache = true},
    {"atomic.spread",        GROUP_ATOMIC,   PACE_BOTH_CLOCKS,  .unit = "OP/s", .in_cache = true},
    {"atomic.scattered",     GROUP_ATOMIC,   PACE_BOTH_CLOCKS,  .unit = "OP/s", .in_cache = true},
    {"atomic.shared",        GROUP_ATOMIC,   PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"gather.dram",          GROUP_ATOMIC,   PACE_MEMORY_CLOCK, .unit = "OP/s"},

    {"fp64.fma",             GROUP_COMPUTE,  PACE_CORE_CLOCK,   .roof = "fp64"},
    {"fp32.fma",             GROUP_COMPUTE,  PACE_CORE_CLOCK,   .roof = "fp32"},
    {"fp16.fma",             GROUP_COMPUTE,  PACE_CORE_CLOCK,   .roof = "fp16"},
    {"bf16.fma",             GROUP_COMPUTE,  PACE_CORE_CLOCK,   .roof = "bf16"},
    {"int32.mad",            GROUP_COMPUTE,  PACE_CORE_CLOCK,   .roof = "int32"},
    {"int8.dot",             GROUP_COMPUTE,  PACE_CORE_CLOCK,   .roof = "int8"},
    {"fp32.div",             GROUP_COMPUTE,  PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"fp32.sqrt",            GROUP_COMPUTE,  PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"fp32.sin",             GROUP_COMPUTE,  PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"fp32.rsqrt",           GROUP_COMPUTE,  PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"fp32.exp2",            GROUP_COMPUTE,  PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"fp32.from_int",        GROUP_COMPUTE,  PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"fp32.to_int",          GROUP_COMPUTE,  PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"fp32.to_bf16",         GROUP_COMPUTE,  PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"int64.mad",            GROUP_COMPUTE,  PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"shuffle",              GROUP_COMPUTE,  PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"barrier",              GROUP_COMPUTE,  PACE_CORE_CLOCK,   .unit = "OP/s"},

    {"tensor.fp64",          GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.fp64"},
    {"tensor.fp32",          GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.fp32"},
    {"tensor.tf32",          GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.tf32"},
    {"tensor.bf16",          GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.bf16"},
    {"tensor.fp16",          GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.fp16"},
    {"tensor.fp16.acc16",    GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.fp16.acc16"},
    {"tensor.fp8",           GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.fp8"},
    {"tensor.int8",          GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.int8"},
    {"tensor.fp4",           GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.fp4"},
    {"tensor.bf16.sparse",   GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.bf16.sparse"},
    {"tensor.fp8.sparse",    GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.fp8.sparse"},
    {"tensor.int8.sparse",   GROUP_TENSOR,   PACE_POWER,        .roof = "tensor.int8.sparse"},
    {"mma.bf16",             GROUP_TENSOR,   PACE_POWER,        .unit = "FLOP/s"},

    {"latency.dram",         GROUP_LATENCY,  PACE_BOTH_CLOCKS,  .unit = "s"},
    {"latency.l3",           GROUP_LATENCY,  PACE_BOTH_CLOCKS,  .unit = "s"},
    {"latency.l2",           GROUP_LATENCY,  PACE_BOTH_CLOCKS,  .unit = "s", .in_cache = true},
    {"latency.l1",           GROUP_LATENCY,  PACE_CORE_CLOCK,   .unit = "s"},
    {"latency.shared",       GROUP_LATENCY,  PACE_CORE_CLOCK,   .unit = "s"},
    {"latency.constant",     GROUP_LATENCY,  PACE_CORE_CLOCK,   .unit = "s"},
    {"latency.cluster",      GROUP_LATENCY,  PACE_BOTH_CLOCKS,  .unit = "s", .in_cache = true},
    {"latency.launch",       GROUP_LATENCY,  PACE_HOST,         .unit = "s"},
    LATENCY("fp64.fma"),      LATENCY("fp32.fma"),    LATENCY("fp16.fma"),     LATENCY("bf16.fma"),
    LATENCY("int8.dot"),      LATENCY("int32.mad"),   LATENCY("int64.mad"),    LATENCY("fp32.div"),
    LATENCY("fp32.sqrt"),     LATENCY("fp32.rsqrt"),  LATENCY("fp32.sin"),     LATENCY("fp32.exp2"),
    LATENCY("fp32.from_int"), LATENCY("fp32.to_int"), LATENCY("fp32.to_bf16"), LATENCY("shuffle"),
    LATENCY("barrier"),       LATENCY("mma.bf16"),    LATENCY("wgmma.bf16"),

    {"link.h2d",             GROUP_LINK,     PACE_HOST,         .unit = "B/s"},
    {"link.d2h",             GROUP_LINK,     PACE_HOST,         .unit = "B/s"},
    {"link.both",            GROUP_LINK,     PACE_HOST,         .unit = "B/s"},
    {"link.pageable",        GROUP_LINK,     PACE_HOST,         .unit = "B/s"},
    {"link.overlap",         GROUP_LINK,     PACE_HOST,         .unit = "ratio"},
    {"link.h2d.together",    GROUP_LINK,     PACE_HOST,         .unit = "B/s"},
    {"link.d2h.together",    GROUP_LINK,     PACE_HOST,         .unit = "B/s"},

    {"peer.copy",            GROUP_PEER,     PACE_HOST,         .unit = "B/s"},
    {"peer.read",            GROUP_PEER,     PACE_HOST,         .unit = "B/s"},
    {"peer.both",            GROUP_PEER,     PACE_HOST,         .unit = "B/s"},
    {"peer.latency",         GROUP_PEER,     PACE_HOST,         .unit = "s"},
    {"peer.all",             GROUP_PEER,     PACE_HOST,         .unit = "B/s"},

    {"driver.start",         GROUP_DRIVER,   PACE_HOST,         .unit = "s"},
    {"driver.memory",        GROUP_DRIVER,   PACE_HOST,         .unit = "B"},
    {"driver.compile",       GROUP_DRIVER,   PACE_HOST,         .unit = "s"},
    {"driver.alloc",         GROUP_DRIVER,   PACE_HOST,         .unit = "s"},
    {"driver.pin",           GROUP_DRIVER,   PACE_HOST,         .unit = "s"},
    {"driver.query",         GROUP_DRIVER,   PACE_HOST,         .unit = "s"},
    {"driver.copy",          GROUP_DRIVER,   PACE_HOST,         .unit = "s"},
    {"driver.copy.mapped",   GROUP_DRIVER,   PACE_HOST,         .unit = "s"},
    {"driver.sync",          GROUP_DRIVER,   PACE_HOST,         .unit = "s"},
    {"driver.graph",         GROUP_DRIVER,   PACE_HOST,         .unit = "s"},

    {"compiler.registers",   GROUP_COMPILER, PACE_BOTH_CLOCKS,  .unit = "FLOP/s"},
    {"compiler.integer",     GROUP_COMPILER, PACE_CORE_CLOCK,   .unit = "OP/s"},
    {"compiler.math",        GROUP_COMPILER, PACE_CORE_CLOCK,   .unit = "OP/s"},

    {"vecadd",               GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"transpose.naive",      GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .unit = "B/s"},
    {"transpose.tiled",      GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .unit = "B/s"},
    {"transpose.tuned",      GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .unit = "B/s"},
    {"conv3.naive",          GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"conv3.tuned",          GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"conv7.naive",          GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"conv7.tuned",          GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"conv15.naive",         GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"conv15.tuned",         GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"layer.unfused",        GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"layer.fused",          GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"particles.naive",      GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"particles.tuned",      GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"decode.naive",         GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"decode.tuned",         GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "tensor.bf16"},
    {"decode.vendor",        GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "tensor.bf16"},
    {"matmul.naive",         GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"matmul.tiled",         GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"matmul.tuned",         GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"matmul.vendor",        GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"matmul.tensor",        GROUP_WORKLOAD, PACE_POWER,        .roof = "tensor.bf16"},
    {"matmul.vendor_tensor", GROUP_WORKLOAD, PACE_POWER,        .roof = "tensor.bf16"},
    {"matmul.fp8",           GROUP_WORKLOAD, PACE_POWER,        .roof = "tensor.fp8"},
    {"matmul.vendor_fp8",    GROUP_WORKLOAD, PACE_POWER,        .roof = "tensor.fp8"},
    {"convnet.naive",        GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"convnet.tuned",        GROUP_WORKLOAD, PACE_BOTH_CLOCKS,  .roof = "fp32"},
    {"convnet.tensor",       GROUP_WORKLOAD, PACE_POWER,        .roof = "tensor.bf16"},

    {PROGRAM_SECONDS,        GROUP_PROGRAM,  PACE_HOST,         .unit = "s"},
    {PROGRAM_KERNELS,        GROUP_PROGRAM,  PACE_POWER,        .unit = "s"},
    {PROGRAM_OUTPUT,         GROUP_PROGRAM,  PACE_HOST,         .unit = "ratio"},
};
// clang-format on

static const char *const suffixes[] = {
    [FORM_BURST] = "", [FORM_SUSTAINED] = ".sustained", [FORM_CONSTANT] = ".constant"};

/* Takes the form's suffix off `id`, if it is there. */
static bool strip_suffix(char *id, Form form) {
    char *suffix = strrchr(id, '.');
    if (!suffix || strcmp(suffix, suffixes[form]) != 0)
        return false;
    *suffix = '\0';
    return true;
}

/* The row of `id`, else the first with the same first word, else NULL. */
static const Row *nearest_row(const char *id) {
    const Row *nearest = NULL;
    size_t first_word = strcspn(id, ".") + 1;
    FOR_EACH (row, rows, COUNT_OF(rows)) {
        if (row->id[0] != id[0] || strncmp(row->id, id, first_word) != 0)
            continue;
        if (strcmp(row->id, id) == 0)
            return row;
        nearest = nearest ? nearest : row;
    }
    return nearest;
}

const char *id_peer_number(const char *id) {
    const char *last = string_starts_with(id, "peer.") ? strrchr(id, '.') + 1 : "";
    return *last && !last[strspn(last, "0123456789")] ? last : NULL;
}

bool id_is_of_node(const char *id) {
    return string_starts_with(id, "peer.") || string_ends_with(id, ".together");
}

static MeasurementType read_id(const char *id) {
    MeasurementType type = {
        .group = GROUP_OTHER, .pace = PACE_BOTH_CLOCKS, .reaches_dram = true, .read_share = NAN};
    memcpy(type.base, id, strnlen(id, sizeof type.base - 1));
    if (id_peer_number(type.base))
        *strrchr(type.base, '.') = '\0';
    if (strip_suffix(type.base, FORM_SUSTAINED))
        type.form = FORM_SUSTAINED;
    char plain[sizeof type.base]; /* a rate on constant data can be sustained too */
    memcpy(plain, type.base, sizeof plain);
    const Row *row = nearest_row(plain); /* latency.constant is no form of another id */
    bool constant = !(row && strcmp(row->id, plain) == 0) && strip_suffix(plain, FORM_CONSTANT);
    if (constant && type.form == FORM_BURST) {
        type.form = FORM_CONSTANT;
        memcpy(type.base, plain, sizeof plain);
    }
    row = constant ? nearest_row(plain) : row;
    if (!row)
        return type;
    type.group = constant && row->group == GROUP_TENSOR ? GROUP_TENSOR_CONSTANT : row->group;
    type.pace = row->pace;
    type.reaches_dram = row->pace != PACE_CORE_CLOCK && row->pace != PACE_HOST &&
                        row->group != GROUP_TENSOR && !row->in_cache;
    type.known = strcmp(row->id, plain) == 0;
    if (!type.known)
        return type;
    type.roof = roof_type_find(row->roof);
    type.unit = type.roof ? type.roof->unit : row->unit;
    type.sets_roof = type.roof && type.form == FORM_BURST && row->group != GROUP_WORKLOAD;
    if (type.sets_roof && type.roof->flags & ROOF_MEMORY_CLOCK)
        type.read_share = row->read_share;
    return type;
}

/* A fleet asks millions of times, so the table's own ids are read once. */
static Map types_by_id;

static void read_known_ids(void) {
    FOR_EACH (row, rows, COUNT_OF(rows))
        *(MeasurementType *)map_obtain_named(&types_by_id, row->id, sizeof(MeasurementType)) =
            read_id(row->id);
}

MeasurementType measurement_type(const char *id) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_known_ids);
    const MeasurementType *known = map_get_named(&types_by_id, id);
    return known ? *known : read_id(id);
}

const char *measurement_id_at(size_t index) {
    return index < COUNT_OF(rows) ? rows[index].id : NULL;
}

const char *roof_probe_id(const RoofType *roof) {
    FOR_EACH (row, rows, COUNT_OF(rows))
        if (row->roof && row->group != GROUP_WORKLOAD && strcmp(row->roof, roof->name) == 0)
            return row->id;
    return NULL;
}

bool roof_has_workloads(const RoofType *roof) {
    FOR_EACH (row, rows, COUNT_OF(rows))
        if (row->roof && row->group == GROUP_WORKLOAD && strcmp(row->roof, roof->name) == 0)
            return true;
    return false;
}

char *measurement_id_in_form(const char *base, Form form) {
    return string_format("%s%s", base, suffixes[form]);
}

const Measurement *record_form_of(const Record *record, const char *base, Form form) {
    SCOPED char *id = measurement_id_in_form(base, form);
    return record_measurement(record, id);
}

double measurement_per_clock(const Record *record, const Measurement *measurement) {
    MeasurementType type = measurement_type(measurement->id);
    if (type.reaches_dram || type.pace == PACE_HOST || type.form != FORM_BURST ||
        !string_ends_with(measurement->unit, "/s"))
        return NAN;
    return measurement_value(measurement) / measurement->clock_hz / record->device.compute_units;
}

const char *group_title(Group group) {
    static const char *const titles[GROUP_COUNT] = {"Memory",
                                                    "Atomics and gathers",
                                                    "Compute",
                                                    "Tensor",
                                                    "Tensor, on constant data",
                                                    "Latency",
                                                    "Host link",
                                                    "From other devices",
                                                    "The driver's costs",
                                                    "The driver's compiler",
                                                    "Workloads",
                                                    "Your program",
                                                    "Other"};
    return titles[group];
}

bool lower_is_better(const char *unit) {
    return strcmp(unit, "s") == 0 || strcmp(unit, "B") == 0;
}

bool id_matches(const char *globs, const char *id) {
    if (!globs)
        return true;
    bool chosen = false, left_out = false, only_leaves_out = *globs != '\0';
    SCOPED char **items = list_split(globs, ',', NULL);
    const char *number = id_peer_number(id);
    SCOPED char *base = number ? utf8_clean(id, (size_t)(number - 1 - id)) : NULL;
    for (char **glob = items; *glob; glob++) {
        bool negated = **glob == '!';
        bool matches =
            fnmatch(*glob + negated, id, 0) == 0 || (base && fnmatch(*glob + negated, base, 0) == 0);
        left_out = left_out || (negated && matches);
        chosen = chosen || (!negated && matches);
        only_leaves_out = only_leaves_out && (negated || (!**glob && glob > items));
    }
    return (chosen || only_leaves_out) && !left_out;
}

bool chooses_program(const char *globs) {
    return id_matches(globs, PROGRAM_SECONDS) || id_matches(globs, PROGRAM_KERNELS) ||
           id_matches(globs, PROGRAM_OUTPUT);
}
