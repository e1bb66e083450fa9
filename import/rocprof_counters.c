#include "import/readers.h"
#include <math.h>
#include <string.h>

#define WAVE_THREADS 64
#define MATRIX_OPERATION_FLOPS 512
#define LDS_CYCLE_BYTES 128
#define FEW_READS 0.02 /* of the bytes written: their size then hardly matters */

const LaunchSource rocprof_source = {
    "rocprof",
    "collect them with rocprof-compute profile -n NAME -- PROGRAM, and give its "
    "pmc_perf.csv; or give the files of all rocprofv3 passes together",
    .vendor = VENDOR_AMD};

enum { ADD, MULTIPLY, FUSED, TRANSCENDENTAL }; /* from a type's VECTOR_ part */

// clang-format off
#define VECTOR(X, type) \
    X(VECTOR_##type, "SQ_INSTS_VALU_ADD_" #type) X(MULTIPLY_##type, "SQ_INSTS_VALU_MUL_" #type) \
    X(FUSED_##type, "SQ_INSTS_VALU_FMA_" #type) X(TRANSCENDENTAL_##type, "SQ_INSTS_VALU_TRANS_" #type)
#define MATRIX(X, type) X(MATRIX_##type, "SQ_INSTS_VALU_MFMA_MOPS_" #type)
#define PARTS(X) \
    VECTOR(X, F16) VECTOR(X, F32) VECTOR(X, F64) \
    MATRIX(X, F16) MATRIX(X, BF16) MATRIX(X, F32) MATRIX(X, F64) \
    MATRIX(X, I8) MATRIX(X, F8) MATRIX(X, XF32) MATRIX(X, F6F4) \
    X(MATRIX_INSTRUCTIONS, "SQ_INSTS_MFMA") \
    X(OTHER_WORK, "SQ_INSTS_WMMA") \
    X(WAVES, "SQ_WAVES|SQ_WAVES_sum|Wavefronts|GRBM_COUNT|GRBM_GUI_ACTIVE") \
    X(READS, "TCC_EA_RDREQ_sum") \
    X(MI300_READS, "TCC_EA0_RDREQ_sum") \
    X(READS_32, "TCC_EA_RDREQ_32B_sum|TCC_EA0_RDREQ_32B_sum") \
    X(READS_64, "TCC_EA0_RDREQ_64B_sum") \
    X(READS_128, "TCC_EA0_RDREQ_128B_sum") \
    X(BUBBLES, "TCC_BUBBLE_sum") \
    X(WRITES, "TCC_EA_WRREQ_sum|TCC_EA0_WRREQ_sum") \
    X(WRITES_64, "TCC_EA_WRREQ_64B_sum|TCC_EA0_WRREQ_64B_sum") \
    X(FETCH_KIB, "FETCH_SIZE|FetchSize") \
    X(WRITE_KIB, "WRITE_SIZE|WriteSize") \
    X(L2_READS, "TCP_TCC_READ_REQ_sum") \
    X(L2_WRITES, "TCP_TCC_WRITE_REQ_sum") \
    X(L1_ACCESSES, "TCP_TOTAL_CACHE_ACCESSES_sum") \
    X(L2_HITS, "TCC_HIT_sum") \
    X(L2_MISSES, "TCC_MISS_sum") \
    X(LDS_CYCLES, "SQ_LDS_IDX_ACTIVE") \
    X(LDS_CONFLICT_CYCLES, "SQ_LDS_BANK_CONFLICT") \
    X(OCCUPANCY, "OccupancyPercent")
// clang-format on

/* The last two are no counters, but marks on a FETCH_SIZE. */
enum { PARTS(AS_ENUM) PART_COUNT, ON_MI350 = PART_COUNT, ON_UNNAMED_CHIP };
static const char *const counter_names[] = {PARTS(AS_VALUE)};
_Static_assert((int)ON_UNNAMED_CHIP < TOTALS_PARTS, "each counter needs a part");

size_t rocprof_part(const char *counter) {
    for (size_t i = 0; i < PART_COUNT; i++)
        if (is_one_of(counter, counter_names[i]))
            return i;
    return strstr(counter, "_MOPS_") ? OTHER_WORK : TOTALS_PARTS;
}

/* Many recipes leave the few transcendentals out. */
static double vector_flops(const double *counts) {
    return WAVE_THREADS *
           (counts[ADD] + counts[MULTIPLY] + 2 * counts[FUSED] + fmax(counts[TRANSCENDENTAL], 0));
}

static void count_flops(const double *p, Totals *totals) {
    *totals_flops(totals, "fp16") = vector_flops(p + VECTOR_F16);
    *totals_flops(totals, "fp32") = vector_flops(p + VECTOR_F32);
    *totals_flops(totals, "fp64") = vector_flops(p + VECTOR_F64);
    static const char *const matrix_roofs[] = {"tensor.fp16", "tensor.bf16", "tensor.fp32", "tensor.fp64",
                                               "tensor.int8", "tensor.fp8",  "tensor.tf32", "tensor.fp4"};
    bool matrix_work = false;
    for (size_t i = MATRIX_F16; i <= MATRIX_F6F4; i++) {
        *totals_flops(totals, matrix_roofs[i - MATRIX_F16]) = MATRIX_OPERATION_FLOPS * p[i];
        matrix_work = matrix_work || p[i] > 0;
    }
    totals->uncounted_flops = p[OTHER_WORK] > 0 || (p[MATRIX_INSTRUCTIONS] > 0 && !matrix_work);
}

/* How many reads are of 128 bytes, or NaN. On MI300 TCC_BUBBLE counts them. On MI350 (gfx950, which has F6F4)
 * it stays at 0, and nothing else in a file need tell the two apart. */
static double long_reads(const double *p, double written) {
    if (!isnan(p[READS_128]))
        return p[READS_128];
    if (p[BUBBLES] > 0 && isnan(p[MATRIX_F6F4]))
        return p[BUBBLES];
    if (!isnan(p[READS_64]))
        return fmax(p[MI300_READS] - p[READS_64] - fmax(p[READS_32], 0), 0);
    return 64 * (p[MI300_READS] - p[READS_32]) <= FEW_READS * written ? 0 : NAN;
}

/* A request is of 64 bytes unless a counter says 32, or 128. False if that leaves the bytes unknown. */
static bool count_bytes(const double *p, Totals *totals) {
    bool mi300 = !isnan(p[MI300_READS]);
    double written = 32 * (p[WRITES] + p[WRITES_64]);
    if (isnan(written))
        written = 1024 * p[WRITE_KIB];
    double read = 64 * (mi300 ? p[MI300_READS] + long_reads(p, written) : p[READS]) - 32 * p[READS_32];
    const bool is_mi350 = !isnan(p[MATRIX_F6F4]) || !isnan(p[ON_MI350]);
    const bool unsized = mi300 ? isnan(long_reads(p, written)) && (p[BUBBLES] == 0 || is_mi350)
                               : is_mi350 && 1024 * p[FETCH_KIB] > FEW_READS * written;
    if (isnan(read) && !unsized) /* FETCH_SIZE is derived from the same counters */
        read = 1024 * p[FETCH_KIB];
    totals->bytes[LEVEL_DRAM] = read + written;
    totals->evidence.read_share = read / (read + written);
    if (mi300)
        totals->bytes[LEVEL_L2] = 128 * p[L2_READS] + 64 * p[L2_WRITES];
    if (!isnan(p[READS])) {
        totals->bytes[LEVEL_L2] = 64 * (p[L2_READS] + p[L2_WRITES]);
        totals->bytes[LEVEL_L1] = 64 * p[L1_ACCESSES];
    }
    return !unsized;
}

/* A kernel may do no arithmetic, but it has waves, and moves some bytes. */
static bool counted_nothing(const double *p) {
    for (size_t i = 0; i < PART_COUNT; i++)
        if (p[i] > 0)
            return false;
    return p[WAVES] == 0 ||
           fmax(p[FETCH_KIB], fmax(p[READS], p[MI300_READS])) + fmax(p[WRITE_KIB], p[WRITES]) == 0;
}

static const char *from_parts(Totals *totals) {
    const double *p = totals->parts;
    if (counted_nothing(p))
        return "all the counters of some kernels are 0, which cannot be, so their counts are unknown; check "
               "that rocprof supports these counters on this chip";
    count_flops(p, totals);
    bool sized = count_bytes(p, totals);
    double useful_cycles = p[LDS_CYCLES] - p[LDS_CONFLICT_CYCLES];
    totals->evidence.shared_bytes = LDS_CYCLE_BYTES * useful_cycles;
    totals->evidence.bank_ways = useful_cycles > 0 ? p[LDS_CYCLES] / useful_cycles : NAN;
    totals->evidence.l2_hit_rate = p[L2_HITS] / (p[L2_HITS] + p[L2_MISSES]);
    totals->evidence.occupancy = p[OCCUPANCY] / totals->launches / 100;
    if (!sized)
        return "the file counts no reads of 128 bytes, which TCC_BUBBLE and FETCH_SIZE can miss on MI350, so "
               "some kernels' DRAM bytes are unknown; collect TCC_EA0_RDREQ_128B_sum";
    if (!isnan(p[ON_UNNAMED_CHIP]) && isnan(p[READS]) && isnan(p[MI300_READS]) && !totals->uncounted_flops)
        return "the bytes come from FETCH_SIZE, and neither the file nor the roofs name the chip. On MI350 "
               "it can miss half of the reads; there, collect TCC_EA0_RDREQ_128B_sum";
    return totals->uncounted_flops
               ? "some kernels do matrix work that the file does not count in a form that Rafter knows, so "
                 "their FLOPs are unknown; collect every SQ_INSTS_VALU_MFMA_MOPS_* counter"
               : NULL;
}

/* The files of counters do not name their chip, so it is taken to be that of the roofs. ROCm mended MI350's
 * FETCH_SIZE in 2026, but they do not give its version either. */
static void mark_fetch_size(const Record *roofs, Totals *totals) {
    const DeviceFacts *device = &roofs->device;
    if (strcasestr(device->name, "MI35") || (device->architecture && strstr(device->architecture, "gfx950")))
        totals->parts[ON_MI350] = 1;
    else if (!device->backend)
        totals->parts[ON_UNNAMED_CHIP] = 1;
}

void rocprof_count(const Record *roofs, Totals *totals, size_t part, double value) {
    if (part == FETCH_KIB)
        mark_fetch_size(roofs, totals);
    totals->from_parts = from_parts;
    if (part < TOTALS_PARTS && !isnan(value))
        totals->parts[part] = fmax(totals->parts[part], 0) + value;
}
