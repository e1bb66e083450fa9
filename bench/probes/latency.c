/* The time of one dependent load from each level of memory, and of one launch. */
#include "base/hash.h"
#include "bench/probes/probes.h"

/* kernels/common/support.cl has the same. */
enum { NODE_WORDS = 32, NODE_BYTES = NODE_WORDS * 4, RING_MULTIPLIER = 1664533, RING_INCREMENT = 1013904223 };

/* The ring needs 2^a 3^b nodes, so other sizes are rounded down to 2^a or 3 x 2^a. */
uint64_t ring_nodes(uint64_t bytes) {
    uint64_t wanted = bytes / NODE_BYTES, nodes = smaller(power_of_two_within(wanted | 2), 1 << 26);
    return nodes / 2 * 3 <= wanted ? nodes / 2 * 3 : nodes;
}

static uint64_t nodes_of(const Trial *trial) {
    return ring_nodes(trial_setting(trial, "set", trial->size));
}

const Buffer *ring_of(Trial *trial, uint64_t nodes) {
    bool fresh = false;
    trial_visit(trial, 0);
    const Buffer *ring = trial_cached_input(
        trial, MEMORY_DEVICE, hash_bytes(HASH_START, &nodes, sizeof nodes), nodes * NODE_BYTES, &fresh);
    if (fresh)
        trial_fill(trial, "fill_ring", 1, nodes, ARGS(ARG_BUFFER(ring), ARG_U32(nodes)));
    trial_come_back(trial);
    return ring;
}

static void chase_prepare(Trial *trial) {
    uint64_t nodes = nodes_of(trial), group = trial_setting(trial, "GROUP", 1);
    const Buffer *ring = ring_of(trial, nodes);
    const Buffer *place = trial->buffers[0] = trial_counters(trial, 1);
    trial_launch(trial, trial->benchmark->data, 1,
                 ARGS(ARG_BUFFER(place), ARG_BUFFER(ring), ARG_U32(trial->trips)));
    Kernel lap = trial_kernel(trial, "lap");
    const Buffer *sink = trial_scratch(trial, MEMORY_DEVICE, group * 4);
    trial->setup.launch = launch_of(&lap, 1, group, ARGS(ARG_BUFFER(sink), ARG_BUFFER(ring), ARG_U32(nodes)));
    trial->work = (double)(trial->trips * trial_setting(trial, "STEPS", 1));
}

/* Where `steps` from node 0 lead, by squaring the generator. */
static uint64_t node_after(uint64_t steps, uint64_t nodes) {
    uint64_t node = 0, multiplier = RING_MULTIPLIER % nodes, increment = RING_INCREMENT % nodes;
    for (; steps; steps /= 2) {
        if (steps % 2)
            node = (node * multiplier + increment) % nodes;
        increment = (increment * multiplier + increment) % nodes;
        multiplier = multiplier * multiplier % nodes;
    }
    return node;
}

void ring_check_place(Trial *trial, uint32_t place, uint64_t steps, uint64_t nodes) {
    verify_word(trial, "the place after step", steps, place, (uint32_t)node_after(steps, nodes) * NODE_WORDS);
}

static void chase_check(Trial *trial) {
    const uint32_t *place = verify_fetch(trial, trial->buffers[0], 0, sizeof *place);
    ring_check_place(trial, *place, (uint64_t)trial->work * trial->passes, nodes_of(trial));
}

static void cluster_chase_prepare(Trial *trial) {
    chase_prepare(trial);
    trial->steps[0].launch.groups[0] = 2;
    cluster_spread_out(trial);
}

void empty_prepare(Trial *trial) {
    trial_launch(trial, "empty", 1, NULL, 0);
    trial->work = 1;
}

const Variant latency_variants[] = {{ON_GPU | FIRST, "GROUP=256"}, {ON_CPU | FIRST, "GROUP=1"}, {0, NULL}};

static const Variant one_thread[] = {{ON_ANY | FIRST, "GROUP=1"}, {0, NULL}};

#define CHASE(kernel)                                                                                        \
    .scaling = SCALE_LOOP, .launch_seconds = 0.002, .data = (kernel), .prepare = chase_prepare,              \
    .check = chase_check

const Benchmark latency_probes[] = {
    {"latency.shared", 0, LATENCY_PROGRAM(" set=8192"), CHASE("chase_shared")},
    {"latency.l1", 0, LATENCY_PROGRAM(""), CHASE("chase"), .level = "l1"},
    {"latency.l2", 0, LATENCY_PROGRAM(""), CHASE("chase"), .level = "l2"},
    {"latency.l3", 0, LATENCY_PROGRAM(""), CHASE("chase"), .level = "l3"},
    {"latency.dram", PAST_CACHES, LATENCY_PROGRAM(""), CHASE("chase"),
     .sizes = {"bytes", KIB(64), GIB(1), MIB(512), 1, 1, 1}},
    {"latency.constant", IN_FULL, .files = "common/latency.cl common/constant.cl",
     .settings = "STEPS=31 SHARED_NODES=64 set=2048", .variants = one_thread, CHASE("chase_constant")},
    {"latency.cluster", IN_FULL, .files = "common/latency.cl cuda/cluster.cu",
     .settings = "STEPS=31 SHARED_NODES=64 set=8192", .variants = one_thread, .scaling = SCALE_LOOP,
     .launch_seconds = 0.002, .data = "chase_cluster", .why_unsupported = needs_clusters,
     .prepare = cluster_chase_prepare, .check = chase_check},
    {"latency.launch", 0, EMPTY_LAUNCH},
    END_OF_BENCHMARKS,
};

const Benchmark working_set_chase = {"latency", .unit = "s", LATENCY_PROGRAM(""), CHASE("chase")};

/* The ring is far larger than L1, the only cache on this side of the link. */
const Benchmark peer_chase = {"peer.latency", 0, LATENCY_PROGRAM(" set=8388608"), CHASE("chase")};
