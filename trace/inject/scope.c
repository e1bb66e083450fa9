/* NVTX calls no library of its own: each copy of its header loads the one that NVTX_INJECTION64_PATH names,
 * and lets that fill in its tables of functions. */
#include "base/memory.h"
#include "base/text.h"
#include "trace/inject/inject.h"
#include "trace/inject/nvtx_api.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH_MAX = 64 };

static struct {
    const char *range;
    bool wait;
} wanted;

static atomic_bool profiling;

/* A range that one thread opens selects every thread's launches: PyTorch's backward pass has its own. */
static atomic_int wanted_ranges_open;

static _Thread_local struct {
    struct {
        uint64_t name;
        bool wanted;
    } ranges[DEPTH_MAX];
    int depth;
    LogWork work;
} thread;

static void watch_launches(void) {
    nvidia_watch(WATCH_FOR_SCOPES, "cuLaunch|cuGraphLaunch|cuMemcpy|cuMemset|cuProfilerSt");
}

__attribute__((constructor)) static void read_selection(void) {
    wanted.range = string_copy(getenv(TRACE_RANGE));
    wanted.wait = getenv(TRACE_WAIT);
    if (wanted.range || wanted.wait)
        watch_launches();
}

void scope_set_profiling(bool on) {
    profiling = on;
}

void scope_enter_work(LogWork work) {
    watch_launches();
    thread.work = work;
}

bool scope_in_work(void) {
    return thread.work.number;
}

void scope_tag(uint64_t call, uint64_t key) {
    LogTag tag = {.call = call, .key = key, .work = thread.work};
    tag.selected = (wanted.range || wanted.wait) && (!wanted.range || wanted_ranges_open > 0) &&
                   (!wanted.wait || profiling);
    if (thread.depth)
        tag.range = thread.ranges[(thread.depth < DEPTH_MAX ? thread.depth : DEPTH_MAX) - 1].name;
    if (tag.selected || tag.range || tag.work.number)
        log_write(LOG_TAG, &tag, sizeof tag);
}

/* Gives an id that tells the range's end whether it was a wanted one. */
static uint64_t start_named(const char *name) {
    bool is_wanted = wanted.range && name && strcmp(name, wanted.range) == 0;
    wanted_ranges_open += is_wanted;
    return is_wanted ? 1 : 2;
}

static void end(uint64_t id) {
    wanted_ranges_open -= id == 1;
}

static int push_named(const char *name) {
    watch_launches();
    if (thread.depth < DEPTH_MAX) {
        thread.ranges[thread.depth].name = log_text(name ? name : "");
        thread.ranges[thread.depth].wanted = start_named(name) == 1;
    }
    return thread.depth++;
}

static int pop(void) {
    if (!thread.depth)
        return -1;
    if (--thread.depth < DEPTH_MAX)
        wanted_ranges_open -= thread.ranges[thread.depth].wanted;
    return thread.depth;
}

/* These two give a string that the caller frees. */
static char *from_wide(const wchar_t *wide) {
    Text name = {0};
    for (; wide && *wide; wide++)
        text_add_codepoint(&name, (uint32_t)*wide);
    return text_take(&name);
}

static char *name_of(const NvtxEvent *event) {
    if (!event || !event->message_type)
        return NULL;
    return event->message_type == NVTX_WIDE ? from_wide(event->message) : string_copy(event->message);
}

static int push_wide(const wchar_t *name) {
    SCOPED char *narrow = from_wide(name);
    return push_named(narrow);
}

static int push_event(const NvtxEvent *event) {
    SCOPED char *name = name_of(event);
    return push_named(name);
}

static uint64_t start_wide(const wchar_t *name) {
    SCOPED char *narrow = from_wide(name);
    return start_named(narrow);
}

static uint64_t start_event(const NvtxEvent *event) {
    SCOPED char *name = name_of(event);
    return start_named(name);
}

/* Domains are all taken as one, and a registered string's handle is the string. */
static int domain_push(void *domain, const NvtxEvent *event) {
    (void)domain;
    return push_event(event);
}

static uint64_t domain_start(void *domain, const NvtxEvent *event) {
    (void)domain;
    return start_event(event);
}

static void domain_end(void *domain, uint64_t id) {
    (void)domain;
    end(id);
}

static void *register_string(void *domain, const char *string) {
    (void)domain;
    return string_copy(string);
}

static void *register_wide(void *domain, const wchar_t *string) {
    (void)domain;
    return from_wide(string);
}

static void *create_domain(void) {
    return &wanted;
}

EXPORTED int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id)) {
    static const struct {
        int module;
        unsigned index;
        NvtxFunction function;
    } functions[] = {
        {NVTX_CORE, NVTX_START_EVENT, (NvtxFunction)start_event},
        {NVTX_CORE, NVTX_START, (NvtxFunction)start_named},
        {NVTX_CORE, NVTX_START_WIDE, (NvtxFunction)start_wide},
        {NVTX_CORE, NVTX_END, (NvtxFunction)end},
        {NVTX_CORE, NVTX_PUSH_EVENT, (NvtxFunction)push_event},
        {NVTX_CORE, NVTX_PUSH, (NvtxFunction)push_named},
        {NVTX_CORE, NVTX_PUSH_WIDE, (NvtxFunction)push_wide},
        {NVTX_CORE, NVTX_POP, (NvtxFunction)pop},
        {NVTX_DOMAINS, NVTX_DOMAIN_START, (NvtxFunction)domain_start},
        {NVTX_DOMAINS, NVTX_DOMAIN_END, (NvtxFunction)domain_end},
        {NVTX_DOMAINS, NVTX_DOMAIN_PUSH, (NvtxFunction)domain_push},
        {NVTX_DOMAINS, NVTX_DOMAIN_POP, (NvtxFunction)pop},
        {NVTX_DOMAINS, NVTX_REGISTER, (NvtxFunction)register_string},
        {NVTX_DOMAINS, NVTX_REGISTER_WIDE, (NvtxFunction)register_wide},
        {NVTX_DOMAINS, NVTX_CREATE_DOMAIN, (NvtxFunction)create_domain},
        {NVTX_DOMAINS, NVTX_CREATE_DOMAIN_WIDE, (NvtxFunction)create_domain},
    };
    const NvtxCallbacks *callbacks = get_table(NVTX_CALLBACKS);
    if (!callbacks || getenv(TRACE_PLAN))
        return 0;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        NvtxFunction **table = NULL;
        unsigned size = 0;
        if (callbacks->get_functions(functions[i].module, &table, &size) && functions[i].index < size &&
            table[functions[i].index])
            *table[functions[i].index] = functions[i].function;
    }
    return 1;
}
