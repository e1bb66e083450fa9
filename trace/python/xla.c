/* xla.py lists each compiled program's kernels in order. The one that ran is that whose runs make up most of
 * the launches. XLA gives kernels that are alike the name of one of them, so they are matched by their work.
 */
#include "trace/python/python.h"
#include <math.h>
#include <string.h>

#define LEAST_COVERED 0.75 /* of the launches: a short program would fit into parts of any other */

typedef struct {
    Activity *launch;
    bool is_of_cublas;
} Launched;

typedef struct {
    Launched *items;
    size_t count;
} LaunchList;

/* The launches from `first` on that one run of the program takes, or 0. Kernels that it does not list may
 * come between, unless they are products. `names` gets each launch's name in the program, or NULL. */
static size_t match_run(const json_t *program, LaunchList list, size_t first, const char **names) {
    const json_t *kernels = json_object_get(program, "kernels"), *order = json_object_get(program, "order");
    size_t next = 0, at = first;
    for (; at < list.count && next < json_array_size(order); at++) {
        const char *wanted = json_string_value(json_array_get(order, next));
        const json_t *own = json_object_get(kernels, list.items[at].launch->name);
        names[at] = NULL;
        if (!own && !list.items[at].is_of_cublas && next)
            continue;
        if (!wanted || (strchr(wanted, ' ') ? !list.items[at].is_of_cublas
                                            : !json_equal(own, json_object_get(kernels, wanted))))
            return 0;
        names[at] = own ? list.items[at].launch->name : wanted;
        next++;
    }
    return next == json_array_size(order) ? at - first : 0;
}

/* How many launches its runs take. It gives up once too many are left over. */
static size_t match_runs(const json_t *program, LaunchList list, const char **names) {
    size_t left_over = 0;
    for (size_t at = 0; at < list.count;) {
        const size_t taken = match_run(program, list, at, names);
        if (!taken &&
            (list.items[at].is_of_cublas || (double)++left_over > (1 - LEAST_COVERED) * (double)list.count))
            return 0;
        names[at] = taken ? names[at] : NULL;
        at += taken ? taken : 1;
    }
    return list.count - left_over;
}

/* NULL if none fits, or if two that differ fit as well, as for one function at two sizes. */
static json_t *find_program(FILE *file, LaunchList list, const char **names) {
    json_auto_t *best = NULL;
    size_t most = 0;
    bool is_tied = false;
    for (json_t *program; (program = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(program)) {
        const size_t covered = match_runs(program, list, names);
        is_tied = covered == most ? is_tied || !json_equal(program, best) : is_tied && covered < most;
        if (covered > most) {
            json_decref(best);
            best = json_incref(program);
            most = covered;
        }
    }
    return is_tied ? NULL : json_incref(best);
}

static OperatorCall call_of(TorchTrace *trace, const char *name, const json_t *counts) {
    const bool is_product = json_is_true(json_object_get(counts, "product"));
    OperatorCall call = {.name = map_intern(&trace->names, name),
                         .kind = is_product          ? KIND_PRODUCT
                                 : kernel_kind(name) ? kernel_kind(name)
                                                     : KIND_ELEMENTWISE,
                         .is_fused = true};
    call.work = (Work){json_get_number(counts, "flops"), json_get_number(counts, "read"),
                       json_get_number(counts, "written"), data_type_find(json_get_string(counts, "type")),
                       !is_product};
    call.work = is_product && !call.work.type ? WORK_UNKNOWN : call.work;
    return call;
}

void join_xla(Script *script) {
    FILE *file = script_open(script, "xla");
    if (!file)
        return;
    ScopedArena arena = {0};
    LaunchList list = {0};
    for (size_t i = 0; i < script->count; i++) {
        Activity *launch = script->items[i];
        if (!launch->selected || launch->logged.kind != ACTIVITY_KERNEL)
            continue;
        *ARENA_APPEND(&arena, list.items, list.count) = (Launched){
            launch, kernel_kind(launch->name) == KIND_PRODUCT && !kernel_is_generated(launch->name)};
    }
    const char **names = arena_allocate(&arena, list.count, sizeof *names);
    json_auto_t *program = find_program(file, list, names);
    (void)fclose(file);
    if (!program || !match_runs(program, list, names)) {
        record_warn(script->import->record,
                    "JAX's kernels are not counted: no one compiled program accounts for them");
        return;
    }
    TorchTrace *trace = torch_trace_new(script->arena, script->import);
    for (size_t i = 0; i < list.count; i++) {
        if (!names[i])
            continue;
        KernelEvent *kernel = script_add_kernel(script, trace, list.items[i].launch, NULL);
        kernel->call = (uint32_t)trace->call_count;
        OperatorCall *call = ARENA_APPEND(script->arena, trace->calls, trace->call_count);
        *call = call_of(trace, names[i], json_object_get(json_object_get(program, "kernels"), names[i]));
        call_add_kernel(call, kernel);
    }
}
