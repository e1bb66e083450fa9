#include "base/hash.h"
#include "base/memory.h"
#include "import/readers.h"
#include <math.h>
#include <string.h>

static const LaunchSource nsys_source = {"Nsight Systems", NSYS_REMEDY, .vendor = VENDOR_NVIDIA};

/* The columns of every query for kernels. Times are in nanoseconds. */
enum { START, DURATION, DEVICE, NAME, GROUPS, GROUP_SIZE, REGISTERS, SHARED_BYTES, SPILL_BYTES, MORE };

#define NSYS_SHAPE                                                                                           \
    "1.0 * gridX * gridY * gridZ, blockX * blockY * blockZ, registersPerThread, "                            \
    "staticSharedMemory + dynamicSharedMemory, localMemoryPerThread"

/* In queries for copies, the fourth column says whether one stays within its device. */
static const char nsys_copies[] =
    "SELECT start, end - start, deviceId, copyKind BETWEEN 5 AND 8 FROM CUPTI_ACTIVITY_KIND_MEMCPY";
static const char nsys_fills[] = "SELECT start, end - start, deviceId, 1 FROM CUPTI_ACTIVITY_KIND_MEMSET";
/* Ranges of type 59 are pushed and popped, and those of type 60 started and ended. */
static const char nsys_ranges[] =
    "SELECT start, end, globalTid, coalesce(text, (SELECT value FROM StringIds WHERE id = textId)) "
    "FROM NVTX_EVENTS WHERE eventType IN (59, 60) AND end IS NOT NULL";
static const char nsys_chip[] = "SELECT name, 10 * computeMajor + computeMinor, smCount FROM TARGET_INFO_GPU "
                                "WHERE (SELECT count(DISTINCT name) FROM TARGET_INFO_GPU) = 1 LIMIT 1";

static const char rocpd_kernels[] =
    "SELECT start, end - start, agent_abs_index, name, "
    "1.0 * grid_x * grid_y * grid_z / (workgroup_x * workgroup_y * workgroup_z), "
    "workgroup_x * workgroup_y * workgroup_z, NULL, lds_size, scratch_size FROM kernels";
static const char rocpd_copies[] =
    "SELECT start, end - start, CASE dst_agent_type WHEN 'GPU' THEN dst_agent_abs_index ELSE "
    "src_agent_abs_index END, dst_agent_abs_index = src_agent_abs_index "
    "FROM memory_copies WHERE 'GPU' IN (dst_agent_type, src_agent_type)";
static const char rocpd_counters[] =
    "SELECT start, end - start, agent_abs_index, kernel_name, 1.0 * grid_size / workgroup_size, "
    "workgroup_size, vgpr_count, lds_block_size, scratch_size, "
    "guid || ' ' || agent_abs_index || ' ' || dispatch_id AS dispatch, counter_name, value "
    "FROM counters_collection ORDER BY guid, agent_abs_index, dispatch_id";

typedef struct {
    Import *import;
    Database *database;
    Error *error;
} Profile;

static void require(Profile *profile, bool done) {
    if (!done)
        database_stop(profile->database);
}

static HostThread nsys_thread(int64_t id) {
    return (HostThread){(uint32_t)(id >> 24), (uint32_t)id & 0xffffff};
}

static void read_ranges(Profile *profile) {
    Database *database = profile->database;
    for (bool any = database_allows(database, nsys_ranges); any && database_next(database);) {
        const char *name = database_text(database, 3),
                   *number = strstr(name, ", seq = "); /* PyTorch's emit_nvtx */
        number = number ? number : strstr(name, ", op_id = ");
        SCOPED char *bare = utf8_clean(name, number ? (size_t)(number - name) : strnlen(name, 256));
        require(profile, import_add_range(profile->import, nsys_thread(database_integer(database, 2)),
                                          database_number(database, 0), database_number(database, 1), bare,
                                          profile->error));
    }
}

static Totals launch_of(Database *database) {
    Totals totals = totals_unknown();
    double duration = database_number(database, DURATION);
    totals.seconds = duration > 0 && duration < 1e18 ? duration * 1e-9 : NAN;
    totals.evidence.groups = database_number(database, GROUPS);
    totals.evidence.group_size = database_number(database, GROUP_SIZE);
    totals.evidence.registers = database_number(database, REGISTERS);
    totals.evidence.group_shared_bytes = database_number(database, SHARED_BYTES);
    totals.evidence.spill_bytes = database_number(database, SPILL_BYTES);
    return totals;
}

/* One with impossible times is left off the timeline. */
static void add_event(Profile *profile, const LaunchSource *source, DeviceEvent event) {
    Database *database = profile->database;
    double start = database_number(database, START), duration = database_number(database, DURATION);
    event.start = fabs(start) < 1e19 && duration >= 0 && duration < 1e18 ? start * 1e-9 : NAN;
    event.seconds = duration * 1e-9;
    event.device = (unsigned)database_integer(database, DEVICE);
    require(profile, import_launch(profile->import, source, &event, profile->error));
}

/* Returns whether there were any. */
static bool read_kernels(Profile *profile, const LaunchSource *source, const char *sql) {
    Import *import = profile->import;
    Database *database = profile->database;
    bool any = false;
    for (database_query(database, sql); database_next(database); any = true) {
        Totals totals = launch_of(database);
        totals.evidence.compute_units = import->chip.compute_units > 0 ? import->chip.compute_units : NAN;
        DeviceEvent event = {.name = database_text(database, NAME), .totals = &totals};
        if (import_has_ranges(import))
            event.range = import_range_at(import, nsys_thread(database_integer(database, MORE)),
                                          database_number(database, MORE + 1));
        add_event(profile, source, event);
    }
    return any;
}

static void read_copies(Profile *profile, const char *sql) {
    for (bool any = database_allows(profile->database, sql); any && database_next(profile->database);)
        add_event(
            profile, NULL,
            (DeviceEvent){.kind = database_integer(profile->database, 3) ? EVENT_FILL : EVENT_TRANSFER});
}

/* For ranges, the thread that launched each and when come last. A thread's id has its process above bit 24.
 */
static bool read_nsys_kernels(Profile *profile, const char *table, const char *name) {
    SCOPED char *exists = string_format("SELECT 1 FROM %s", table);
    SCOPED char *shapes = string_format("SELECT " NSYS_SHAPE " FROM %s", table);
    SCOPED char *sql = string_format(
        "SELECT k.start, k.end - k.start, k.deviceId, %s, %s %s FROM %s k %s", name,
        database_allows(profile->database, shapes) ? NSYS_SHAPE : "NULL, NULL, NULL, NULL, NULL",
        import_has_ranges(profile->import) ? ", r.globalTid, r.start" : "", table,
        import_has_ranges(profile->import)
            ? "LEFT JOIN (SELECT correlationId, globalTid >> 24 AS process, globalTid, min(start) AS start "
              "FROM CUPTI_ACTIVITY_KIND_RUNTIME GROUP BY 1, 2) r "
              "ON r.correlationId = k.correlationId AND r.process = k.globalPid >> 24"
            : "");
    return database_allows(profile->database, exists) && read_kernels(profile, &nsys_source, sql);
}

/* A table exists only if the run had such events. */
static void read_nsys(Profile *profile) {
    Database *database = profile->database;
    ProfiledChip *chip = &profile->import->chip;
    bool by_range = profile->import->options.by_range;
    chip->vendor = VENDOR_NVIDIA;
    if (database_allows(database, nsys_chip) && database_next(database)) {
        chip_set_name(chip, database_text(database, 0));
        chip->capability = (int)(database_integer(database, 1) % 1000);
        chip->compute_units = database_number(database, 2);
    }
    if (by_range) {
        read_ranges(profile);
        if (!import_has_ranges(profile->import) && database_allows(database, "SELECT 1"))
            require(profile, FAIL(profile->error, "it has no NVTX ranges; trace them with nsys profile "
                                                  "--trace cuda,nvtx, or leave out --by-range"));
    }
    read_nsys_kernels(profile, "CUPTI_ACTIVITY_KIND_KERNEL",
                      "(SELECT value FROM StringIds WHERE id = k.demangledName)");
    if (read_nsys_kernels(profile, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "'CUDA graph ' || graphId"))
        record_warn(
            profile->import->record,
            "CUDA graphs were traced whole; for their kernels, use nsys profile --cuda-graph-trace node");
    read_copies(profile, nsys_copies);
    read_copies(profile, nsys_fills);
}

/* Returns whether there were any. */
static bool read_counters(Profile *profile) {
    Database *database = profile->database;
    ScopedText dispatch = {0}, name = {0};
    Totals totals;
    bool more = database_allows(database, "SELECT 1 FROM counters_collection");
    if (more)
        database_query(database, rocpd_counters);
    while (more) {
        more = database_next(database);
        bool starts = more && (!dispatch.data || strcmp(database_text(database, MORE), dispatch.data) != 0);
        if (dispatch.data && (starts || !more))
            require(profile,
                    import_add(profile->import, &rocprof_source, name.data, NULL, &totals, profile->error));
        if (starts) {
            text_set(&dispatch, database_text(database, MORE));
            text_set(&name, database_text(database, NAME));
            totals = launch_of(database);
        }
        if (more) {
            totals.pass += hash_string(HASH_START, database_text(database, MORE + 1));
            rocprof_count(profile->import->record, &totals, rocprof_part(database_text(database, MORE + 1)),
                          database_number(database, MORE + 2));
        }
    }
    return dispatch.data != NULL;
}

/* Counting runs the kernels one at a time, so the timeline of such a run says nothing. */
static void read_rocpd(Profile *profile) {
    profile->import->chip.vendor = VENDOR_AMD;
    if (profile->import->options.by_range)
        require(profile, FAIL(profile->error, "Rafter does not read rocprofv3's ranges; leave out "
                                              "--by-range, and profile with rocprofv3 --kernel-rename"));
    if (!read_counters(profile) && read_kernels(profile, &rocprof_source, rocpd_kernels))
        read_copies(profile, rocpd_copies);
}

const char *import_database(Import *import, const char *path, Error *error) {
    Profile profile = {import, database_open(path, error), .error = error};
    if (!profile.database)
        return NULL;
    size_t figures = import->figures;
    const char *tool = NULL,
               *remedy = "give one of Nsight Systems or rocprofv3, or from an older rocprof, its results.csv";
    if (database_allows(profile.database, "SELECT value FROM StringIds")) {
        tool = nsys_source.tool;
        remedy = "trace them with nsys profile --trace cuda, and check that nsys is as new as the driver";
        read_nsys(&profile);
    } else if (database_allows(profile.database, "SELECT 1 FROM rocpd_kernel_dispatch")) {
        tool = rocprof_source.tool;
        remedy = "trace them with rocprofv3 --kernel-trace";
        read_rocpd(&profile);
    }
    import_end_trace(import);
    bool read = database_close(profile.database) &&
                (import->figures > figures ||
                 FAIL(error, "the database has no GPU kernels that Rafter can read; %s", remedy));
    return read ? tool : NULL;
}
