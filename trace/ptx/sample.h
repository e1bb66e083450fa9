/* A sample is the device memory in which instrumented code counts one launch. This is its layout, which
 * hooks.ptx shares, and its meaning. */
#pragma once

#include "base/map.h"
#include "record/evidence.h"
#include <stdbool.h>

typedef enum {
    PTX_FP64,
    PTX_FP32,
    PTX_FP16,
    PTX_BF16,
    PTX_TENSOR_FP64,
    PTX_TENSOR_TF32,
    PTX_TENSOR_BF16,
    PTX_TENSOR_FP16,
    PTX_TENSOR_FP16_ACC16,
    PTX_TENSOR_FP8,
    PTX_TENSOR_INT8,
    PTX_PRECISIONS
} PtxPrecision;

enum {
    PTX_STRIPES = 128,
    PTX_SKETCH_BITS = 15,
    PTX_NAME_BYTES = 16,
    PTX_HOST_RANGES = 4,
    PTX_BLOCKS_MAX = 8192,
    PTX_REQUESTS_MAX = 4096, /* further ones share counters, so that only their sum is known */
    PTX_CACHE_BITS = 14,
    PTX_CACHE_SAMPLING = 1024, /* one sector in so many goes through the model of the cache */
    PTX_SECTOR_BYTES = 32,
};

/* Multiprocessors add to different stripes, so that they do not queue for one address. */
typedef struct {
    uint64_t finished_threads, host_sectors, deadline_ns;
    uint32_t is_late; /* counting was given up at the deadline */
    uint32_t code;    /* the id of the PtxCode that ran */
} PtxStripe;

typedef struct {
    uint64_t warps, idle_lanes;
} PtxBlockCounter;

typedef struct {
    uint64_t least_sectors, extra_sectors; /* of global memory: what the requests need, and touch besides */
    uint64_t least_passes, extra_passes;   /* through the banks of shared memory */
} PtxRequestCounter;

typedef struct {
    uint64_t start, bytes;
} PtxRange;

typedef struct {
    _Alignas(16) PtxStripe stripes[PTX_STRIPES];
    PtxRange host_ranges[PTX_HOST_RANGES + 1]; /* the host's memory that the kernel may use; ended by zeros */

    /* As many stripes as fit. Each has a counter for each basic block, and then one for each request. */
    uint64_t
        counters[(PTX_BLOCKS_MAX * sizeof(PtxBlockCounter) + PTX_REQUESTS_MAX * sizeof(PtxRequestCounter)) /
                 sizeof(uint64_t)];

    /* A sector's hash picks a bucket, which keeps the largest hash that it has seen. The buckets give the
     * number of distinct sectors, of any amount of memory, with a standard error of 0.6% at most. */
    uint32_t read[1 << PTX_SKETCH_BITS], written[1 << PTX_SKETCH_BITS];

    /* A small model of L2: each entry has a sector's hash, and the number of misses at its last use. */
    uint64_t cache[1 << PTX_CACHE_BITS];
    uint32_t misses;
} PtxSample;

#define PTX_SAMPLE_BYTES sizeof(PtxSample)

/* The units of a multiprocessor that can bound a kernel. PIPE_ISSUE takes every instruction. */
typedef enum { PIPE_ISSUE, PIPE_FP32, PIPE_FP64, PIPE_SPECIAL, PIPE_MULTIPLY, PTX_PIPES } PtxPipe;

/* What one instruction costs each thread that runs it. */
typedef struct {
    unsigned flops, integer_ops, local_bytes;
    PtxPrecision precision;
    uint8_t pipes[PTX_PIPES]; /* about how many machine instructions it becomes in each */
    bool is_atomic;           /* on memory that may be global */
    bool unknown_flops, unknown_bytes;
} PtxCost;

typedef struct {
    PtxCost cost;
    char name[PTX_NAME_BYTES + 1];
    uint32_t block;
    uint32_t guard_block; /* counts the threads whose guard holds, as its `warps`; or is `block` */
    uint32_t first_request, request_count;
    const char *file; /* NULL without line information */
    uint32_t line;
} PtxStep;

/* What the counters of one instrumented module stand for. It starts as {0}; free its `files`. */
typedef struct {
    uint32_t id;
    PtxStep *steps;
    size_t step_count;
    uint32_t block_count, request_count;
    uint64_t cache_bytes;
    Map files; /* from their numbers to their paths. Its arena holds the steps too */
} PtxCode;

size_t ptx_first_request(const PtxCode *code); /* in bytes from the start of a stripe of counters */
size_t ptx_stripe_bytes(const PtxCode *code);
size_t ptx_stripe_count(const PtxCode *code); /* a power of two */

/* Of one launch, or of one source line in it. Each is a sum, so they can be added and interpolated. */
typedef struct {
    double flops[PTX_PRECISIONS], integer_ops; /* NaN is unknown */
    double slots[PTX_PIPES];                   /* a warp's instruction takes 32, whichever lanes are active */
    double idle_slots;                         /* of PIPE_ISSUE */
    double requests, least_sectors, extra_sectors, least_passes, extra_passes;
    double atomics, local_bytes;

    /* These are not known line by line. */
    double read_bytes, written_bytes; /* of the distinct sectors of the device's memory; NaN is unknown */
    double repeated_bytes;            /* that DRAM moves again, since L2 has not kept them; an estimate */
    double host_bytes;
} PtxCounts;

/* `sum` gains `weight` times `more`. */
void ptx_counts_add(PtxCounts *sum, const PtxCounts *more, double weight);
double ptx_counts_flops(const PtxCounts *counts);
void ptx_counts_to_evidence(const PtxCounts *counts, Evidence *evidence);

typedef struct {
    const char *file;
    uint32_t line;
    PtxCounts counts;
} PtxLine;

/* It starts as {0}; free its `lines`. */
typedef struct {
    PtxCounts counts;
    char unknown[PTX_NAME_BYTES + 1]; /* the instruction that made FLOPs or bytes unknown, or "" */
    Map lines;                        /* of PtxLines, whose files are the PtxCode's */
} PtxResult;

/* Adds `weight` times a line to a map of them. */
void ptx_lines_add(Map *lines, const PtxLine *line, double weight);

const char *ptx_precision_name(PtxPrecision precision); /* of its roof: "fp32", "tensor.bf16" */

/* All the stripes as one. It reads no more of the sample than those. */
PtxStripe ptx_sample_total(const PtxSample *sample);

/* False unless exactly `threads` threads were counted to their end. */
bool ptx_sample_decode(const PtxSample *sample, const PtxCode *code, uint64_t threads, PtxResult *result);

/* A plan tells instrumented kernels which of their launches to count. They choose on the device, so the host
 * never waits for a launch, and launches from graphs, streams and threads are all alike.
 *
 * In device memory a plan is a hash table of shapes, followed by their samples. */
enum { PLAN_SLOTS = 2048, PLAN_SAMPLES_MAX = PLAN_SLOTS / 2, SHAPE_SAMPLES_MAX = 8 };

#define PLAN_KEY_FACTOR UINT64_C(0x9e3779b97f4a7c15)

/* The launches of one kernel with one grid and work-group. */
typedef struct {
    uint64_t key;          /* 0: a free slot */
    uint64_t warps_seen;   /* over the warps of one launch, this numbers the launches */
    uint64_t first_sample; /* bytes from the start of the plan */
    uint32_t sample_count, last_launch;
    uint32_t launches[SHAPE_SAMPLES_MAX]; /* those to count, from 0 */
} PlanShape;

typedef struct {
    PlanShape slots[PLAN_SLOTS];
} DevicePlan;

/* Never 0. `name_hash` is hash_string(HASH_START, name). */
uint64_t plan_key(uint64_t name_hash, const uint32_t grid[3], const uint32_t group[3]);

/* The slot that has the key, or else the free one where it belongs. */
PlanShape *plan_slot(DevicePlan *plan, uint64_t key);
