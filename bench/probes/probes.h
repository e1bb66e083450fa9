/* What the probes share with each other, and lend to the workloads. */
#pragma once

#include "bench/catalogue.h"
#include "bench/harness/trial.h"

/* formats.c: number formats that C lacks, for the references of the probes that use them. */

typedef enum {
    FORMAT_FP64,
    FORMAT_FP32,
    FORMAT_FP16,
    FORMAT_BF16,
    FORMAT_INT32,
    FORMAT_INT8,
    FORMAT_TF32,
    FORMAT_FP8, /* E4M3 */
    FORMAT_FP4  /* E2M1 */
} Format;

/* The one that its setting KIND names; fp32 if there is none. */
Format format_of(const Benchmark *benchmark);
size_t format_bits(Format format);

/* To the nearest value of a floating-point format, ties to even. Its range of exponents is not applied. */
double format_round(Format format, double value);

/* Writes a value that the format holds exactly, as number `index` of an array that starts as zeros. */
void format_store(Format format, double value, void *array, size_t index);

/* The value of an fp16 number's bits. */
double half_value(uint16_t bits);

/* chains.c: what the probes of arithmetic share. Each lane of each thread belongs to one of CLASSES classes
 * with the same starting values, so the host computes only that many to know every thread's result. */

enum { CLASSES = 5 };

#define NO_SUCH_INSTRUCTION "the device has no such instruction that Rafter can reach"

/* kernels/common/support.cl has the same. */
#define ORBIT_CONSTANT (-1.9F)

typedef struct {
    Format format; /* of a lane */
    size_t chains, lanes, threads;
    uint64_t steps; /* of each chain, in a launch */
} Chains;

Chains chains_of(const Trial *trial, Format format);

/* `values` has a row for each class: a value for each chain, then the constant. Returns them as the threads
 * of each class hold them: chains + 1 vectors, whose lane l is of the class l further on. */
void *chains_lay_out(Trial *trial, const Chains *chains, const double *values);
size_t chains_row_bytes(const Chains *chains);

/* dram.c: passes over whole arrays, by kernels/common/stream.cl: shared by the DRAM probes and vecadd. */

/* A benchmark's `data`. */
typedef struct {
    const char *kernel;
    unsigned inputs;
    float scale;         /* of the second input */
    unsigned size_bytes; /* of an array, for each unit of the benchmark's size */
} Stream;

extern const Variant stream_variants[];

void stream_prepare(Trial *trial);
void stream_check(Trial *trial);

/* The same for a kernel that only reads. It adds what it read to SUM_SLOTS counters. */
void read_prepare(Trial *trial);
void read_check(Trial *trial);

enum { SUM_SLOTS = 4096 };
uint32_t sum_of_slots(Trial *trial, const Buffer *slots);

#define STREAM_FILES "common/stream.cl cuda/tma.cu cuda/copy_bulk.cu"

/* caches.c: what the two probes of kernels/cuda/cluster.cu share. */

const char *needs_clusters(const Benchmark *benchmark, const DeviceInfo *info);
void cluster_spread_out(Trial *trial); /* the prepared launch, to one block on a multiprocessor */

/* latency.c: the ring that a chase follows, and its program, whose empty kernel the driver's probes launch
 * too. */

uint64_t ring_nodes(uint64_t bytes);
const Buffer *ring_of(Trial *trial, uint64_t nodes);
void ring_check_place(Trial *trial, uint32_t place, uint64_t steps, uint64_t nodes);

extern const Variant latency_variants[];

void empty_prepare(Trial *trial);

/* STEPS is odd, so that a launch never goes round the ring a whole number of times. */
#define LATENCY_PROGRAM(more)                                                                                \
    .files = "common/latency.cl", .settings = "STEPS=31 SHARED_NODES=64" more, .variants = latency_variants
#define EMPTY_LAUNCH LATENCY_PROGRAM(""), .prepare = empty_prepare

/* link.c: checks the shifted output of copies of the words of SEED_A. */
void copy_check(Trial *trial, const Buffer *out, uint64_t words);

/* peers.c lists these, which stand beside the probes whose code they share. */
extern const Benchmark peer_read, peer_chase, up_together, down_together;

/* intensity.c: a copy that does a chosen number of FLOPs on each word: the curve that traces the roofline,
 * and the work that link.overlap hides its copies behind. */

extern const Variant iterate_variants[];

/* `first` and `words` are multiples of a tile, which is at most 64 KiB. `flops` is 1 or even. */
Step *iterate_launch(Trial *trial, const Buffer *out, const Buffer *in, uint64_t first, uint64_t words,
                     uint64_t flops);

/* `out` is on the device. */
void iterate_check(Trial *trial, const Buffer *out, uint64_t words, uint64_t flops);
