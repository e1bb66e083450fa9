/* What the readers of Nsight Compute's pages share: its metrics' names, units and meaning. */
#pragma once

#include "import/readers.h"

extern const LaunchSource ncu_source;

/* Double, single, half, pairs of singles; add, multiply, fused. */
enum { FLOAT_KINDS = 4, FLOAT_OPERATIONS = 3, FLOAT_COUNTERS = FLOAT_KINDS * FLOAT_OPERATIONS };

#define STALL(reason) "smsp__average_warps_issue_stalled_" reason "_per_issue_active.ratio"

/* X(slot, how many of its first names `profile` collects, its names and its label on the details page). A
 * warp's cycles are those between two of its instructions, and the stalls are their parts. */
#define NCU_METRICS(X)                                                                                       \
    X(NCU_SECONDS, 1, "gpu__time_duration.sum|gpu__time_duration.avg|gpu__time_duration.max|Duration")       \
    X(NCU_ACTIVE_SECONDS, 0, "gpu__time_active.sum|gpu__time_active.avg|gpu__time_active.max")               \
    X(NCU_CYCLES, 1, "sm__cycles_elapsed.avg|smsp__cycles_elapsed.avg")                                      \
    X(NCU_CLOCK, 1, "sm__cycles_elapsed.avg.per_second|smsp__cycles_elapsed.avg.per_second|SM Frequency")    \
    X(NCU_GPC_CYCLES, 0, "gpc__cycles_elapsed.max|Elapsed Cycles")                                           \
    X(NCU_GPC_CLOCK, 0, "gpc__cycles_elapsed.avg.per_second")                                                \
    X(NCU_DRAM_BYTES, 1, "dram__bytes.sum")                                                                  \
    X(NCU_DRAM_READ, 2, "dram__bytes_read.sum|dram__bytes_op_read.sum")                                      \
    X(NCU_DRAM_WRITE, 0, "dram__bytes_write.sum|dram__bytes_op_write.sum")                                   \
    X(NCU_DRAM_READ_SECTORS, 0, "dram__sectors_read.sum|dram__sectors_op_read.sum")                          \
    X(NCU_DRAM_WRITE_SECTORS, 0, "dram__sectors_write.sum|dram__sectors_op_write.sum")                       \
    X(NCU_DRAM_RATE, 0, "dram__bytes.sum.per_second|DRAM Bandwidth|Memory Throughput")                       \
    X(NCU_DRAM_READ_RATE, 0, "dram__bytes_read.sum.per_second|dram__bytes_op_read.sum.per_second")           \
    X(NCU_DRAM_WRITE_RATE, 0, "dram__bytes_write.sum.per_second|dram__bytes_op_write.sum.per_second")        \
    X(NCU_SYSTEM_READ_SECTORS, 1, "lts__d_sectors_fill_sysmem.sum")                                          \
    X(NCU_SYSTEM_WRITE_SECTORS, 1, "lts__t_sectors_aperture_sysmem_op_write.sum")                            \
    X(NCU_L2_BYTES, 1, "lts__t_bytes.sum")                                                                   \
    X(NCU_L2_SECTORS, 0, "lts__t_sectors.sum|L2 Cache Sectors")                                              \
    X(NCU_L1_BYTES, 1, "l1tex__t_bytes.sum")                                                                 \
    X(NCU_L1_SECTORS, 0, "l1tex__t_sectors.sum")                                                             \
    X(NCU_LOAD_SECTORS, 0, "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum")                                 \
    X(NCU_STORE_SECTORS, 0, "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum")                                \
    X(NCU_LOAD_SECTOR_BYTES, 0, "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.ratio")           \
    X(NCU_STORE_SECTOR_BYTES, 0, "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.ratio")          \
    X(NCU_GLOBAL_SECTORS, 1, "memory_l2_theoretical_sectors_global|L2 Theoretical Sectors Global")           \
    X(NCU_GLOBAL_SECTORS_IDEAL, 1,                                                                           \
      "memory_l2_theoretical_sectors_global_ideal|L2 Theoretical Sectors Global Ideal")                      \
    X(NCU_LOCAL_LOAD_SECTORS, 1, "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum")                            \
    X(NCU_LOCAL_STORE_SECTORS, 1, "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum")                           \
    X(NCU_SHARED_PASSES, 1, "memory_l1_wavefronts_shared|L1 Wavefronts Shared")                              \
    X(NCU_SHARED_PASSES_IDEAL, 1, "memory_l1_wavefronts_shared_ideal|L1 Wavefronts Shared Ideal")            \
    X(NCU_SHARED_WAVEFRONTS, 0, "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum")                            \
    X(NCU_BANK_CONFLICTS, 0, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum")                           \
    X(NCU_GROUPS, 1, "launch__grid_size|Grid Size")                                                          \
    X(NCU_GROUP_SIZE, 1, "launch__block_size|Block Size")                                                    \
    X(NCU_UNITS, 1, "device__attribute_multiprocessor_count|launch__sm_count|# SMs")                         \
    X(NCU_REGISTERS, 1, "launch__registers_per_thread|Registers Per Thread")                                 \
    X(NCU_STATIC_SHARED, 1, "launch__shared_mem_per_block_static|Static Shared Memory Per Block")            \
    X(NCU_DYNAMIC_SHARED, 1, "launch__shared_mem_per_block_dynamic|Dynamic Shared Memory Per Block")         \
    X(NCU_WAVES, 1, "launch__waves_per_multiprocessor|Waves Per SM")                                         \
    X(NCU_OCCUPANCY, 1, "sm__warps_active.avg.pct_of_peak_sustained_active|Achieved Occupancy")              \
    X(NCU_L1_HITS, 1, "l1tex__t_sector_hit_rate.pct|L1/TEX Hit Rate")                                        \
    X(NCU_L2_HITS, 1, "lts__t_sector_hit_rate.pct|L2 Hit Rate")                                              \
    X(NCU_L1_BUSY, 1, "l1tex__throughput.avg.pct_of_peak_sustained_elapsed|L1/TEX Cache Throughput")         \
    X(NCU_DRAM_BUSY, 0,                                                                                      \
      "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed|"                                              \
      "dram__throughput.avg.pct_of_peak_sustained_elapsed|DRAM Throughput|SOL DRAM")                         \
    X(NCU_ISSUE_BUSY, 1, "smsp__issue_active.avg.pct_of_peak_sustained_active|One or More Eligible")         \
    X(NCU_INSTRUCTIONS, 1, "smsp__inst_executed.sum|sm__inst_executed.sum|Executed Instructions")            \
    X(NCU_TENSOR_INSTRUCTIONS, 1, "sm__inst_executed_pipe_tensor.sum|smsp__inst_executed_pipe_tensor.sum")   \
    X(NCU_WARP_CYCLES, 1,                                                                                    \
      "smsp__average_warp_latency_per_inst_issued.ratio|Warp Cycles Per Issued Instruction")                 \
    X(NCU_STALL_LONG, 1, STALL("long_scoreboard") "|Stall Long Scoreboard")                                  \
    X(NCU_STALL_SHORT, 1, STALL("short_scoreboard") "|Stall Short Scoreboard")                               \
    X(NCU_STALL_GLOBAL_QUEUE, 1, STALL("lg_throttle") "|Stall LG Throttle")                                  \
    X(NCU_STALL_SHARED_QUEUE, 1, STALL("mio_throttle") "|Stall MIO Throttle")                                \
    X(NCU_STALL_WAIT, 1, STALL("wait") "|Stall Wait")                                                        \
    X(NCU_STALL_BARRIER, 1, STALL("barrier") "|Stall Barrier")

typedef enum {
    NCU_METRICS(AS_ENUM) NCU_TENSOR_BUSY, /* the highest of its many forms */
    NCU_FLOAT_COUNTS,
    NCU_FLOAT_RATES = NCU_FLOAT_COUNTS + FLOAT_COUNTERS, /* per cycle */
    /* Tensor work, or work that is not known; one for each name met. */
    NCU_WORK = NCU_FLOAT_RATES + FLOAT_COUNTERS,
    NCU_SLOTS = NCU_WORK + 192,
    NCU_NO_SLOT
} NcuSlot;

/* Tensor counters come in forms that overlap: whole, or split by sub-core, instruction, result type or
 * sparsity. */
enum { TENSOR_FORMS = 16 };

typedef struct {
    const char *name;
    const RoofType *roof; /* NULL if the metric is not known */
    unsigned form;
} WorkMetric;

typedef struct {
    Import *import;
    Rows *rows;
    Map slots; /* from a metric's name or label, in lower case, to its NcuSlot */
    WorkMetric work[NCU_SLOTS - NCU_WORK];
    size_t work_count;
    char decimal; /* the mark that the file's grouped numbers prove, or 0 */

    uint64_t pass;    /* the metrics of this run of ncu, as its first launch shows them; 0 before that */
    uint64_t metrics; /* a hash of those that the current launch has named */

    /* The launch being read. */
    Text kernel;
    double launches; /* more than 1 in a summary, whose values are means */
    double values[NCU_SLOTS];
} Ncu;

/* Where a metric or label is kept, or NCU_NO_SLOT. */
NcuSlot ncu_slot(Ncu *ncu, const char *metric, const char *unit);

Ncu ncu_open(Import *import, Rows *rows);
void ncu_close(Ncu *ncu); /* ends the last launch */
void ncu_store(Ncu *ncu, NcuSlot slot, const char *unit, const char *value);

/* The same by name, for pages with one metric per row. */
void ncu_store_named(Ncu *ncu, const char *metric, const char *unit, const char *value);

/* The launches that follow are from another run of ncu, which may have collected other metrics. */
void ncu_start_run(Ncu *ncu);

/* Ends the launch before, and adds it to the import. `grid` and `block` are like "(256, 1, 1)" and
 * `capability` like "9.0"; any may be "". */
void ncu_start_launch(Ncu *ncu, const char *kernel, const char *grid, const char *block,
                      const char *capability);

/* What the current launch's metrics mean. */
Totals ncu_totals(Ncu *ncu);
