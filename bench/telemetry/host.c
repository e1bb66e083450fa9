/* The machine around the device: what it is, its memory, and how busy it is. */
#include "base/file.h"
#include "base/memory.h"
#include "bench/telemetry/sources.h"
#include "record/measurements.h"
#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The columns of a CPU's line in /proc/stat. */
enum { IDLE = 3, IO_WAIT = 4, COLUMNS = 8 };

static void set_if_found(char **field, char *found) {
    if (found && *found)
        field_set(field, found);
    free(found);
}

/* An Arm kernel gives no model name, but its device tree names the board. */
static char *processor_name(void) {
    char *name = sysfs_field("/proc/cpuinfo", "model name");
    return name ? name : file_first_line("/sys/firmware/devicetree/base/model");
}

void host_describe(Host *host) {
    struct utsname system = {0};
    uname(&system);
    /* Slurm's name for a node is the one that its administrators drain. */
    const char *node = getenv("SLURMD_NODENAME");
    field_set(&host->name, node && *node ? node : system.nodename);
    field_set(&host->os, system.sysname);
    set_if_found(&host->os, sysfs_field("/etc/os-release", "PRETTY_NAME"));
    field_set(&host->kernel, system.release);
    field_set(&host->architecture, system.machine);
    set_if_found(&host->cpu, processor_name());
    SCOPED char *cpufreq = sensors_cpufreq_folder("");
    set_if_found(&host->governor, sysfs_text(cpufreq, "scaling_governor"));
}

/* NaN where there is none, as in a file that says "max". In a container the mount is the group itself, and
 * the folders under it are missing. */
static double group_limit(const char *root, const char *mount, const char *group, const char *name) {
    SCOPED char *folder = string_format("%s/sys/fs/cgroup%s%s/", root, mount, group);
    const char *top = folder + strlen(folder) - strlen(group) - 1;
    double bytes = NAN;
    for (char *slash; (slash = strrchr(top, '/'));) {
        *slash = '\0';
        bytes = fmin(bytes, sysfs_number(folder, name));
    }
    return bytes;
}

uint64_t host_memory_bytes(const char *root) {
    SCOPED char *meminfo = string_format("%s/proc/meminfo", root);
    SCOPED char *path = string_format("%s/proc/self/cgroup", root),
                *kib = sysfs_field(meminfo, "MemAvailable");
    double bytes = kib ? 1024 * strtod(kib, NULL) : NAN;
    ScopedText groups = {0};
    Error ignored;
    SCOPED char **lines =
        list_split(file_read(path, 1 << 16, &groups, &ignored) ? text_string(&groups) : "0::/", '\n', NULL);
    /* Each line is "NUMBER:CONTROLLERS:GROUP". Version 2 names no controller. */
    for (char **line = lines; *line; line++) {
        char *group = *line;
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && !controllers[0])
            bytes = fmin(bytes, fmin(group_limit(root, "", group, "memory.max"),
                                     group_limit(root, "", group, "memory.high")));
        else if (group && id_matches(controllers, "memory"))
            bytes = fmin(bytes, group_limit(root, "/memory", group, "memory.limit_in_bytes"));
    }
    return bytes > 0 && bytes < 0x1p64 ? (uint64_t)bytes : UINT64_MAX;
}

HostTimes host_times(void) {
    double tick = 1 / (double)sysconf(_SC_CLK_TCK);
    struct tms used = {0};
    times(&used);
    HostTimes totals = {.own = tick *
                               (double)(used.tms_utime + used.tms_stime + used.tms_cutime + used.tms_cstime)};
    ScopedText text = {0};
    Error ignored;
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        file_read("/proc/stat", 1 << 22, &text, &ignored))
        for (char *at = strstr(text.data, "\ncpu"); at && isdigit((unsigned char)at[4]);
             at = strstr(at, "\ncpu")) {
            size_t cpu = strtoul(at + 4, &at, 10);
            for (int column = 0; column < COLUMNS && CPU_ISSET(cpu, &allowed); column++) {
                double seconds = tick * strtod(at, &at);
                totals.all += seconds;
                totals.busy += column == IDLE || column == IO_WAIT ? 0 : seconds;
            }
        }
    return totals;
}

double host_load_since(HostTimes start) {
    HostTimes now = host_times();
    if (now.all - start.all < 1) /* ticks are too coarse for less */
        return NAN;
    double others = fmax(now.busy - start.busy - (now.own - start.own), 0);
    return round(others / (now.all - start.all) * 100) / 100;
}
