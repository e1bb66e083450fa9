/* Summaries, with a kernel's total time in each row: Nsight Systems', nvprof's and rocprof's. */
#include "import/readers.h"
#include <ctype.h>
#include <math.h>
#include <string.h>

#define TIMES_ONLY "a summary holds only times: count them with rafter profile RESULT -- PROGRAM"

static const LaunchSource nsys_source = {"Nsight Systems", TIMES_ONLY, .vendor = VENDOR_NVIDIA};
static const LaunchSource nvprof_source = {"nvprof", NVPROF_REMEDY, .vendor = VENDOR_NVIDIA};
static const LaunchSource rocprof_summary_source = {
    "rocprof",
    "a summary holds only times, and must be that of the kernels; for counts, give the pmc_perf.csv of "
    "rocprof-compute profile -n NAME -- PROGRAM",
    .vendor = VENDOR_AMD};
static const LaunchSource host_calls_source = {
    "Nsight Systems",
    .remedy =
        "it lists the host's calls; give the .nsys-rep, or nsys stats --report cuda_gpu_trace --format csv"};

/* For summaries that give calls, copies and kernels the same header: cudaMalloc, cuInit, hipMemcpy, hsa_init.
 */
static bool is_host_call(const char *name) {
    static const char *const prefixes[] = {"cuda", "cu", "hip", "__hip"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (strncmp(name, prefixes[i], length) == 0 && isupper((unsigned char)name[length]))
            return !strpbrk(name, "(<.");
    }
    return string_starts_with(name, "hsa_") || string_starts_with(name, "MEMORY_COPY") ||
           is_one_of(name, "HIP_API|HSA_API|MARKER_API|KERNEL_DISPATCH|CopyHostToDevice|CopyDeviceToHost|"
                           "CopyDeviceToDevice|FillBuffer");
}

static void read_summary(Import *import, Rows *rows, const LaunchSource *source, TimeColumn total) {
    size_t name = rows_find(rows, "Name|Operation|Kernel_Name|KernelName"),
           type = rows_find(rows, "Type|Category");
    size_t launches = rows_find(rows, "Instances|Calls|Count"), share = rows_find(rows, "Time (%)|Time(%)");
    Totals totals = totals_unknown();
    totals.pass = rows->count; /* two reports of one run are not more launches */
    if (import->options.per_launch)
        lines_fail(&rows->lines, "a summary has no single launches; leave out --per-launch");
    if (isnan(total.factor) && rows->separator != SEPARATOR_GAP)
        rows_read_time_units(rows, &total, 1);
    rows_align(rows);
    for (bool of_kernels = true; rows_next_with_number(rows, total.column, name);) {
        if (*rows_cell(rows, type)) /* nvprof's text gives it in a group's first row only */
            of_kernels = is_one_of(rows_cell(rows, type), "GPU activities|GPU activities:|CUDA_KERNEL");
        const char *kernel = rows_cell(rows, name);
        if (!of_kernels || *kernel == '[' || is_one_of(kernel, "Total") ||
            (type == NO_COLUMN && source != &nsys_source && is_host_call(kernel)))
            continue;
        rows_learn_decimal_mark(rows, share);
        totals.seconds = rows_duration(rows, total);
        totals.launches = rows_number(rows, launches);
        if (!(totals.launches >= 1))
            lines_fail(&rows->lines, "the number of launches is missing; export the file again");
        else
            reader_add(import, rows, source, kernel, &totals);
    }
}

static void read_nsys(Import *import, Rows *rows) {
    TimeColumn total = rows_time_column(rows, "Total Time");
    if (isnan(total.factor)) /* older versions say it only in the title */
        total.factor = 1e-9;
    read_summary(import, rows, &nsys_source, total);
}

/* The summaries of NVTX ranges repeat the same kernels. */
static void read_nvprof(Import *import, Rows *rows) {
    read_summary(import, rows, &nvprof_source, (TimeColumn){rows_find(rows, "Time"), NAN});
    if (strstr(text_string(&rows->lines.line), "NVTX result:"))
        while (lines_next(&rows->lines) && !strstr(text_string(&rows->lines.line), "Profiling result:"))
            continue;
}

static void read_rocprof(Import *import, Rows *rows) {
    TimeColumn total = {rows_find(rows, "TotalDurationNs"), 1e-9};
    read_summary(import, rows, &rocprof_summary_source,
                 total.column != NO_COLUMN ? total : rows_time_column(rows, "Sum"));
}

const Reader nsys_summary_reader = {&nsys_source,
                                    read_nsys,
                                    {{"Instances", "Total Time" ANY_UNIT, "Name"},
                                     {"Instances", "Total Time" ANY_UNIT, "Category", "Operation"}},
                                    .reads_aligned = true};
const Reader nvprof_summary_reader = {
    &nvprof_source, read_nvprof, {{"Time(%)", "Time", "Calls", "Name"}}, .reads_aligned = true};
/* The second form is rocprof-compute's pmc_kernel_top.csv. */
const Reader rocprof_summary_reader = {
    &rocprof_summary_source, read_rocprof,
    .headers = {{"TotalDurationNs", "Calls", "Name"},
                {"Kernel_Name|KernelName", "Count", "Sum" ANY_UNIT, "Mean" ANY_UNIT}}};
const Reader host_calls_reader = {
    &host_calls_source, .headers = {{"Name", "Num Calls", "Time (%)|Time(%)"}, {"Name", "CorrID", "Tid"}},
    .reads_aligned = true};
