#include "bench/run/stages.h"

#include <sched.h>

#define COMPILER_BYTES MIB(512) /* of the host's memory, allowed for each */

enum { COMPILERS_MAX = 16, DEVICE_COMPILERS_MAX = 4 /* each of these holds a context */ };

typedef struct {
    Arena arena;
    const Run *run;
    Recipe *recipes;
    size_t count, done;
    /* Shared by the compilers, since one program may take fifty times as long as another. */
    atomic_size_t *taken;
} Batch;

static void add_recipe(Batch *batch, const Benchmark *benchmark, const char *variant) {
    Recipe recipe = recipe_of(&batch->arena, benchmark, settings_merge(benchmark->settings, variant).text,
                              batch->run->info);
    ScopedText binary = {0};
    bool known = cache_get(recipe.key, &binary);
    for (size_t i = 0; i < batch->count && !known; i++)
        known = batch->recipes[i].key == recipe.key;
    if (!known)
        *ARENA_APPEND(&batch->arena, batch->recipes, batch->count) = recipe;
}

static void add_job(Batch *batch, const Job *job) {
    if (!job->benchmark->files || job->benchmark->user_source)
        return;
    if (job->choice.settled) {
        add_recipe(batch, job->benchmark, job->choice.variant.text);
        return;
    }
    Candidates candidates = job_candidates(job, batch->run->info);
    for (size_t i = 0; i < candidates.count && i < job->tries; i++)
        add_recipe(batch, job->benchmark, candidates.list[i].text);
}

/* An empty entry is kept for a driver that has a cache of its own, to say that it has seen the program. */
static bool compile_share(void *context, Session *session, Error *error) {
    (void)session;
    const Batch *batch = context;
    const Backend *backend = batch->run->info->backend;
    Device *device = backend->compile ? NULL : backend->open(batch->run->info, error);
    for (size_t taken; (device || backend->compile) && (taken = (*batch->taken)++) < batch->count;) {
        size_t i = batch->count - 1 - taken; /* the catalogue ends with kernels that are slow to compile */
        ScopedText binary = {0}, log = {0};
        Source source = batch->recipes[i].source;
        if (device ? backend->build(device, &source, &binary, &log, error) != NULL
                   : backend->compile(batch->run->info, &source, &binary, &log, error))
            cache_put(batch->recipes[i].key, text_string(&binary), binary.length);
        worker_answer(source.name, strlen(source.name));
    }
    return true;
}

static void note_compiled(void *context, const Text *name) {
    Batch *batch = context;
    stage_report(batch->run->supervisor, batch->run->stage, ++batch->done, batch->count, text_string(name));
}

static size_t core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

static size_t compiler_count(const Batch *batch) {
    size_t most = batch->run->info->backend->compile ? COMPILERS_MAX : DEVICE_COMPILERS_MAX;
    return smaller(smaller(smaller(core_count(), most), host_memory_bytes("") / COMPILER_BYTES),
                   batch->count);
}

void tasks_precompile(const Run *run, const Tasks *tasks) {
    Batch batch = {.run = run};
    batch.taken = workers_share(&batch.arena, sizeof *batch.taken);
    add_job(&batch, &(Job){.benchmark = &check_program, .tries = 1});
    add_job(&batch, &(Job){.benchmark = &fill_program, .tries = 1});
    FOR_EACH (task, tasks->tasks, tasks->count)
        if (task_is_open(task))
            add_job(&batch, &task->job);
    Worker workers[COMPILERS_MAX];
    const size_t count = compiler_count(&batch);
    FOR_EACH (worker, workers, count)
        *worker = (Worker){compile_share, note_compiled, .context = &batch};
    if (count > 1 && batch.taken && !supervisor_interrupted(run->supervisor))
        workers_run(workers, count, run->supervisor);
    arena_free(&batch.arena);
}

/* Hopper's tensor probe takes twice as long to compile as any other kernel of a quick run. */
bool tasks_compile_last_meanwhile(const Run *run, Tasks *tasks, Worker *compiler) {
    Task *last = tasks->count > 1 ? &tasks->tasks[tasks->count - 1] : NULL;
    if (run->request->mode != MODE_QUICK || !run->info->backend->compile || run->info->unified_memory ||
        core_count() < 2 || !last || !task_is_open(last) ||
        benchmark_type(last->job.benchmark).group != GROUP_TENSOR)
        return false;
    atomic_size_t taken = 0;
    Batch batch = {.run = run, .taken = &taken};
    add_job(&batch, &last->job);
    Worker worker = {compile_share, .context = &batch};
    if (batch.count)
        worker_start(&worker, run->supervisor);
    *compiler = (Worker){.pid = worker.pid, .pipe = worker.pipe};
    last->compiler_pipe = worker.pipe;
    arena_free(&batch.arena);
    return worker.pid;
}
