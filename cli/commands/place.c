#include "cli/output.h"
#include "cli/terminal.h"

static ExitStatus place(Args *args, Error *error) {
    Placing placing;
    if (!placing_open(&placing, args->operands[0], args, error))
        return EXIT_CANNOT;
    Import import = import_begin(placing.record, args->import);
    const char *counts = args->profile.table_path;
    const char *tool = !counts || import_read_counts(&import, counts, error) ? "" : NULL;
    for (size_t i = 1; tool && i < args->operand_count; i++) {
        import.files_follow = i + 1 < args->operand_count;
        tool = import_file(&import, args->operands[i], error);
        placing_add_source(placing.record, tool, args->operands[i]);
        if (tool && import.columns_taken.length)
            print_note("%s is read as with --columns '%s'", args->operands[i], import.columns_taken.data);
    }
    if (tool)
        import_finish(&import);
    import_free(&import);
    return tool && placing_finish(&placing, args, error) ? EXIT_FINE : EXIT_CANNOT;
}

static const Option options[] = {
    {"per-launch", 0, NULL, "keep a kernel's launches apart, rather than sum them", INTO(import.per_launch)},
    {"by-range", 0, NULL, "sum by NVTX or record_function range, rather than by kernel",
     INTO(import.by_range)},
    {"counts", 0, "FILE",
     "a table of the FLOPs and bytes that are missing, or a trace of the step without graphs",
     INTO(profile.table_path)},
    {"columns", 0, "LIST", "which of a table's columns is which: name=Layer,seconds=mean_ms:ms",
     INTO(import.columns)},
    {"ncu", 0, "PATH", "the Nsight Compute that opens .ncu-rep files", INTO(import.ncu)},
    {"nsys", 0, "PATH", "the Nsight Systems that opens .nsys-rep files", INTO(import.nsys)},
    {"gpu-clock", 0, "RATE", "a Mali's or an Adreno's clock, if the capture lacks it: 700MHz",
     INTO(import.mobile.clock_hz), .least = 1e6, .unit = "Hz"},
    {"bus-bytes", 0, "N", "the width of a Mali's external bus (default 16)", INTO(import.mobile.bus_bytes),
     RANGE(1, 1024)},
    {"l2-slices", 0, "N", "a Mali's L2 slices, for the share of stalls (default 1)",
     INTO(import.mobile.l2_slices), RANGE(1, 1024)},
    {"warp-size", 0, "N", "a Mali's threads per warp, for the bound on FLOPs (default 16)",
     INTO(import.mobile.warp_threads), RANGE(1, 1024)},
    PLACING_OPTIONS,
    {0},
};

const Command place_command = {
    .name = "place",
    .operands = "RESULT FILE...",
    .summary = "Put your kernels under a result's roofs, and diagnose them",
    .description =
        "Reads kernels from a table (name, flops, bytes, seconds), a trace of PyTorch's profiler, or the "
        "output of Nsight Compute, Nsight Systems, nvprof, rocprof, Arm Streamline or Snapdragon Profiler, "
        "and says where each stands under RESULT's roofs and what to try next. A file is recognised by its "
        "content, and may be gzipped; - is standard input. RESULT may also be typed roofs, such as "
        "dram=10GB/s,fp32=20GFLOP/s, or the roofs measured by ERT or rocprofiler.",
    .options = options,
    .run = place,
};
