/* A graph's replay holds the kernels of the code that it captured, in order. So that run of kernels is
 * sought, by name and shape, among those that have operators. One name and shape alone would not do: a
 * library's kernel often keeps its grid for problems of any size. */
#include "base/hash.h"
#include "import/torch/torch.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_COMPARISONS 200000000 /* in a trace; the graphs that are left then have no counts */
#define TIMES_AGREE 1.5            /* the ratio of a kernel's times, beyond which it did other work */
#define TIME_SLACK_MICROSECONDS 5

typedef struct {
    KernelEvent *kernel;
    uint64_t key;
} Node;

typedef struct {
    Node *nodes;
    size_t count;
} Nodes;

typedef struct {
    TorchTrace *trace;
    const TorchTrace *source;
    Nodes eager; /* the source's */
    Map keys;    /* of those */
    Map graphs;  /* from the hash of a graph's keys, to an eager kernel or NULL for each of its own */
    size_t comparisons;
} Search;

static int in_launch_order(const void *left, const void *right) {
    const KernelEvent *a = ((const Node *)left)->kernel, *b = ((const Node *)right)->kernel;
    const int order = ORDER(a->launched_by->where.process, b->launched_by->where.process);
    return order                              ? order
           : a->correlation != b->correlation ? ORDER(a->correlation, b->correlation)
                                              : ORDER(a->start, b->start);
}

/* A graph has kernels of its own for copies, and runs communication out of order. Both are passed over. */
static Nodes nodes_of(Arena *arena, const TorchTrace *trace, bool replayed, const Map *known) {
    Nodes list = {0};
    FOR_EACH (kernel, trace->launches.kernels, trace->launches.count) {
        if (kernel->is_replayed != replayed || !kernel->launched_by || strstr(kernel->name, "nccl"))
            continue;
        const float shape[] = {kernel->groups, kernel->group_size};
        const uint64_t key = hash_bytes(hash_string(HASH_START, kernel->name), shape, sizeof shape);
        if (!known || map_get(known, key))
            *ARENA_APPEND(arena, list.nodes, list.count) = (Node){kernel, key};
    }
    SORT(list.nodes, list.count, in_launch_order);
    return list;
}

static bool do_the_same(const OperatorCall *a, const OperatorCall *b) {
    return a->name == b->name && !(fabs(a->work.flops - b->work.flops) > 0) &&
           !(fabs(a->work.read_bytes - b->work.read_bytes) > 0);
}

/* Where the run occurs several times, a kernel is matched only if its operator is the same in all. */
static void search_graph(Search *search, Nodes graph, const KernelEvent **matches) {
    const OperatorCall *calls = search->source->calls;
    bool found = false;
    for (size_t first = 0; first + graph.count <= search->eager.count; first++) {
        const Node *run = search->eager.nodes + first;
        size_t same = 0;
        while (same < graph.count && run[same].key == graph.nodes[same].key)
            same++;
        if ((search->comparisons += same + 1) > MOST_COMPARISONS) {
            memset(matches, 0, graph.count * sizeof(KernelEvent *));
            return;
        }
        for (size_t i = 0; same == graph.count && i < same; i++)
            if (!found)
                matches[i] = run[i].kernel;
            else if (matches[i] && !do_the_same(&calls[matches[i]->call], &calls[run[i].kernel->call]))
                matches[i] = NULL;
        found |= same == graph.count;
    }
}

static bool times_differ(double one, double other) {
    return fmax(one, other) > TIMES_AGREE * fmin(one, other) + TIME_SLACK_MICROSECONDS;
}

/* Each replay makes its own calls. One that lacks a kernel, or takes another time, is not the same call. */
static void copy_calls(Search *search, Nodes replay, const KernelEvent *const *matches) {
    TorchTrace *trace = search->trace;
    ScopedMap copies = {0};
    for (size_t i = 0; i < replay.count; i++) {
        KernelEvent *kernel = replay.nodes[i].kernel;
        if (!matches[i] || !matches[i]->call)
            continue;
        uint32_t *copy = map_obtain(&copies, matches[i]->call, sizeof *copy);
        if (!*copy) {
            OperatorCall call = search->source->calls[matches[i]->call];
            call.duration = call.longest_duration = call.kernel_count = call.was_added = 0;
            *copy = (uint32_t)trace->call_count;
            *ARENA_APPEND(trace->arena, trace->calls, trace->call_count) = call;
        }
        kernel->in_optimizer = matches[i]->in_optimizer;
        call_add_kernel(&trace->calls[kernel->call = *copy], kernel);
    }
    for (size_t i = 0; i < replay.count; i++) {
        KernelEvent *kernel = replay.nodes[i].kernel;
        if (!matches[i] || !map_get(&copies, matches[i]->call))
            continue;
        const OperatorCall *call = &trace->calls[kernel->call],
                           *eager = &search->source->calls[matches[i]->call];
        if (call->lacks_kernel || call->kernel_count != eager->kernel_count ||
            (!matches[i]->is_captured && times_differ(call->duration, eager->duration)))
            kernel->call = 0;
    }
}

static void count_from(TorchTrace *trace, const TorchTrace *source) {
    ScopedArena arena = {0};
    Search search = {trace, source, .eager = nodes_of(&arena, source, false, NULL)};
    for (size_t i = 0; i < search.eager.count; i++)
        map_put(&search.keys, search.eager.nodes[i].key, &search);
    const Nodes replayed = nodes_of(&arena, trace, true, &search.keys);
    for (size_t first = 0, end = 0; first < replayed.count; first = end) {
        const RuntimeCall *launch = replayed.nodes[first].kernel->launched_by;
        uint64_t graph = HASH_START;
        for (; end < replayed.count && replayed.nodes[end].kernel->launched_by == launch; end++)
            graph = hash_bytes(graph, &replayed.nodes[end].key, sizeof graph);
        const Nodes replay = {replayed.nodes + first, end - first};
        graph = graph << 21 | replay.count; /* so that no two sizes share an entry */
        const KernelEvent **matches = map_get(&search.graphs, graph);
        if (!matches) {
            matches = map_obtain(&search.graphs, graph, replay.count * sizeof(KernelEvent *));
            search_graph(&search, replay, matches);
        }
        copy_calls(&search, replay, matches);
    }
    map_free(&search.keys);
    map_free(&search.graphs);
}

void graphs_count(TorchTrace *trace) {
    const Import *counts = trace->import->counts;
    size_t first = 0;
    while (first < trace->launches.count && !trace->launches.kernels[first].is_replayed)
        first++;
    if (first < trace->launches.count)
        count_from(trace, counts && counts->trace ? counts->trace : trace);
}
