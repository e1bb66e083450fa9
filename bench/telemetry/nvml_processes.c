/* Who else uses an NVIDIA device. In a container, NVML may give the host's pids, or the container's in its
 * lists and the host's in its samples, or one pid for all. So the caller may be any compute process. */
#include "bench/telemetry/sources.h"
#include <limits.h>
#include <time.h>
#include <unistd.h>

enum {
    PROCESSES_MAX = 256,
    BUSY_PERCENT = 5,   /* a compositor that draws a terminal takes less */
    RECENT_SECONDS = 2, /* the driver's samples may be a second apart */
};

typedef struct {
    NvmlProcess entries[4 * PROCESSES_MAX]; /* two lists, with room for a driver whose entries are larger */
    unsigned compute_count, count;          /* the compute processes come first */
} Processes;

typedef NvmlStatus ProcessLister(NvmlDevice, unsigned *, NvmlProcess *);

/* Returns how many there are. If that is over PROCESSES_MAX, none is written. */
static unsigned list(const Nvml *nvml, ProcessLister *newer, ProcessLister *older, NvmlProcess *entries) {
    ProcessLister *call = newer ? newer : older;
    unsigned count = PROCESSES_MAX;
    NvmlStatus status = call ? call(nvml->instance, &count, entries) : NVML_API_NOT_FOUND;
    return status == NVML_API_SUCCESS || (status == NVML_API_INSUFFICIENT_SIZE && count > PROCESSES_MAX)
               ? count
               : 0;
}

static const NvmlProcess *find_compute(const Processes *processes, unsigned pid) {
    for (unsigned i = 0; i < processes->compute_count; i++)
        if (processes->entries[i].pid == pid)
            return &processes->entries[i];
    return NULL;
}

/* Root gets every MIG instance's processes from the board. Those of the caller's are kept, or none if that
 * cannot be told. */
static void keep_own_instance(Processes *processes) {
    const NvmlProcess *own = find_compute(processes, (unsigned)getpid());
    unsigned instance = (own ? own : processes->entries)->gpu_instance, kept = 0;
    for (unsigned i = 0; i < processes->compute_count; i++)
        if (processes->entries[i].gpu_instance == instance)
            processes->entries[kept++] = processes->entries[i];
    processes->compute_count = own || kept == processes->compute_count ? kept : 0;
}

static void list_compute(const Nvml *nvml, Processes *processes) {
    processes->compute_count = list(nvml, nvml->api.nvmlDeviceGetComputeRunningProcesses_v3,
                                    nvml->api.nvmlDeviceGetComputeRunningProcesses_v2, processes->entries);
    if (processes->compute_count <= PROCESSES_MAX)
        keep_own_instance(processes);
    processes->count = processes->compute_count;
}

/* A process may be in both lists. */
static void add_graphics(const Nvml *nvml, Processes *processes) {
    NvmlProcess *added = processes->entries + processes->count;
    unsigned count = list(nvml, nvml->api.nvmlDeviceGetGraphicsRunningProcesses_v3,
                          nvml->api.nvmlDeviceGetGraphicsRunningProcesses_v2, added);
    for (unsigned i = 0; count <= PROCESSES_MAX && i < count; i++)
        if (!find_compute(processes, added[i].pid) &&
            added[i].gpu_instance == processes->entries->gpu_instance)
            processes->entries[processes->count++] = added[i];
}

static bool is_busy(const NvmlUsage *sample) {
    return sample->core_percent >= BUSY_PERCENT && sample->core_percent <= 100; /* more is garbage */
}

/* The samples may hold processes that have ended, such as the worker before this one. */
static int count_busy_others(const Processes *processes, const NvmlUsage *samples, unsigned sample_count) {
    const NvmlProcess *own = find_compute(processes, (unsigned)getpid());
    int busy = 0, busy_samples = 0;
    bool pids_match = false, own_is_busy = false;
    for (unsigned i = 0; i < processes->count; i++) {
        const NvmlProcess *process = &processes->entries[i];
        bool found_busy = false;
        FOR_EACH (sample, samples, sample_count) {
            pids_match = pids_match || sample->pid == process->pid;
            found_busy = found_busy || (sample->pid == process->pid && is_busy(sample));
        }
        busy += found_busy;
        own_is_busy = own_is_busy || (found_busy && (own ? process == own : i < processes->compute_count));
    }
    if (pids_match)
        return busy - own_is_busy;
    for (unsigned i = 0; i < sample_count && busy_samples < (int)processes->count; i++)
        busy_samples += is_busy(&samples[i]);
    return busy_samples ? busy_samples - 1 : 0;
}

int telemetry_other_processes(Telemetry *telemetry) {
    const Nvml *nvml = telemetry->nvml;
    Processes processes = {0};
    list_compute(nvml, &processes);
    /* A list without even the caller is hidden, not empty, and gives -1. */
    if (!processes.count || processes.count > PROCESSES_MAX)
        return (int)processes.count - 1;
    add_graphics(nvml, &processes);
    int listed = (int)processes.count - 1;
    if (!listed || !nvml->api.nvmlDeviceGetProcessUtilization)
        return listed;
    NvmlUsage samples[PROCESSES_MAX] = {0};
    unsigned count = PROCESSES_MAX;
    unsigned long long since_microseconds = (unsigned long long)(time(NULL) - RECENT_SECONDS) * 1000000;
    NvmlStatus status =
        nvml->api.nvmlDeviceGetProcessUtilization(nvml->instance, samples, &count, since_microseconds);
    if (status == NVML_API_NOT_FOUND)
        return 0;
    return status == NVML_API_SUCCESS && count <= PROCESSES_MAX
               ? count_busy_others(&processes, samples, count)
               : listed;
}

bool telemetry_memory_is_shared(Telemetry *telemetry) {
    Processes processes = {0};
    list_compute(telemetry->nvml, &processes);
    return processes.count > 1;
}

double telemetry_others_bytes(Telemetry *telemetry) {
    Processes processes = {0};
    list_compute(telemetry->nvml, &processes);
    if (processes.count > PROCESSES_MAX)
        return NAN;
    if (processes.count)
        add_graphics(telemetry->nvml, &processes);
    const NvmlProcess *own =
        processes.compute_count == 1 ? processes.entries : find_compute(&processes, (unsigned)getpid());
    double bytes = 0;
    FOR_EACH (each, processes.entries, processes.count)
        if (each != own)
            bytes += own && each->memory_bytes != ULLONG_MAX ? (double)each->memory_bytes : NAN;
    return bytes;
}
