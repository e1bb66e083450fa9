#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"
#include "trace/inject/inject.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PERIOD_NS = 100000000, WAIT_MS = 4000, COLLECTORS_MAX = 4 };

/* An exec may fail, and the process then goes on. */
typedef enum { COLLECT_FINISHED, COLLECT_BEFORE_EXEC, COLLECT_AT_END } Collection;

static struct Log {
    pthread_mutex_t lock, collecting;
    Text pending;
    Map texts;
    char *path;
    Collector *_Atomic collectors[COLLECTORS_MAX];
    _Atomic pid_t owner; /* a child of vfork shares this memory, but not the thread */
    sem_t wake;
    atomic_uint asked, answered;
    _Atomic Collection wanted;
    atomic_bool ended;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER, .collecting = PTHREAD_MUTEX_INITIALIZER};

static struct sigaction earlier_actions[NSIG];

static void append(LogKind kind, const void *body, size_t bytes) {
    text_add_bytes(&state.pending, &(LogHeader){kind, (uint32_t)bytes}, sizeof(LogHeader));
    text_add_bytes(&state.pending, body, bytes);
}

void log_write(LogKind kind, const void *body, size_t bytes) {
    pthread_mutex_lock(&state.lock);
    append(kind, body, bytes);
    pthread_mutex_unlock(&state.lock);
}

uint64_t log_text(const char *text) {
    uint64_t id = hash_string(HASH_START, text);
    pthread_mutex_lock(&state.lock);
    if (!map_get(&state.texts, id)) {
        map_put(&state.texts, id, &state);
        append(LOG_TEXT, text, strlen(text) + 1);
    }
    pthread_mutex_unlock(&state.lock);
    return id;
}

void log_refusal(const char *kernel, bool is_final, const char *format, ...) {
    SCOPED char *reason = FORMATTED(format);
    log_write(LOG_REFUSAL, &(LogRefusal){log_text(kernel), log_text(reason), is_final}, sizeof(LogRefusal));
}

void log_delay(uint64_t call, double seconds) {
    log_write(LOG_DELAY, &(LogDelay){call, (uint64_t)(1e9 * seconds)}, sizeof(LogDelay));
}

void log_warn(const char *format, ...) {
    SCOPED char *text = FORMATTED(format);
    log_write(LOG_WARNING, text, strlen(text) + 1);
}

/* The file is opened each time, since programs close descriptors that they do not know. After a failure
 * nothing more is written, so the log lacks its end and Rafter says so. */
static void save(void) {
    pthread_mutex_lock(&state.lock);
    ScopedText batch = state.pending;
    state.pending = (Text){0};
    pthread_mutex_unlock(&state.lock);
    if (batch.length && state.path) {
        int file = open(state.path, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (file < 0 || write(file, batch.data, batch.length) != (ssize_t)batch.length)
            state.path = NULL;
        if (file >= 0)
            close(file);
    }
}

static void collect(Collection collection) {
    const bool last = collection != COLLECT_FINISHED;
    pthread_mutex_lock(&state.collecting);
    save(); /* first what is at hand, in case a driver does not answer */
    for (int i = 0; i < COLLECTORS_MAX && state.collectors[i] && !state.ended; i++)
        state.collectors[i](last);
    if (last && !state.ended)
        log_write(LOG_END, "", 0);
    save();
    state.ended = state.ended || collection == COLLECT_AT_END;
    pthread_mutex_unlock(&state.collecting);
}

static void *keep_collecting(void *unused) {
    while (!state.ended) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + PERIOD_NS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + PERIOD_NS) % 1000000000;
        sem_timedwait(&state.wake, &until);
        unsigned asked = state.asked;
        collect(atomic_exchange(&state.wanted, COLLECT_FINISHED));
        state.answered = asked;
    }
    return unused;
}

/* Has the thread collect, which is safe in a signal handler. The wait is bounded, since the caller may hold a
 * lock of the driver's. */
static void ask_to_collect(Collection collection) {
    if (state.owner != getpid())
        return;
    if (collection > state.wanted)
        state.wanted = collection;
    unsigned asked = ++state.asked;
    sem_post(&state.wake);
    for (int i = 0; i < WAIT_MS && state.answered < asked && !state.ended; i++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

/* A signal's handler may call exit in the midst of Rafter's own work, or the driver's. */
static void end_log_at_exit(void) {
    if (nvidia_abandon()) {
        ask_to_collect(COLLECT_AT_END);
        state.owner = 0;
    }
    if (state.owner == getpid())
        collect(COLLECT_AT_END);
}

/* The handler that was there before may or may not end the process. Some, such as Java's, take many faults
 * and go on, so they wait once a second at most. */
static void on_signal(int number, siginfo_t *info, void *context) {
    static _Atomic time_t latest;
    int saved_errno = errno;
    const struct sigaction *before = &earlier_actions[number];
    struct sigaction now;
    if (before->sa_handler != SIG_DFL) {
        if (atomic_exchange(&latest, time(NULL)) != time(NULL))
            ask_to_collect(COLLECT_FINISHED);
        errno = saved_errno;
        if (before->sa_flags & SA_SIGINFO)
            before->sa_sigaction(number, info, context);
        else
            before->sa_handler(number);
    } else if (sigaction(number, NULL, &now) == 0 && now.sa_sigaction == on_signal) {
        /* Else a later handler has passed the signal on, and that one decides. */
        ask_to_collect(COLLECT_AT_END);
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    }
}

static void watch_signals(void) {
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGILL,  SIGABRT,
                                SIGBUS, SIGFPE, SIGSEGV, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN ||
            action.sa_sigaction == on_signal)
            continue;
        earlier_actions[fatal[i]] = action;
        action.sa_flags = (action.sa_handler == SIG_DFL ? 0 : action.sa_flags) | SA_SIGINFO;
        action.sa_sigaction = on_signal;
        sigaction(fatal[i], &action, NULL);
    }
}

/* Python's multiprocessing ends its workers this way, which runs no handlers. */
EXPORTED void _exit(int status) {
    ask_to_collect(COLLECT_AT_END);
    for (;;)
        syscall(SYS_exit_group, status);
}

EXPORTED void _Exit(int status) {
    _exit(status);
}

void log_before_exec(void) {
    ask_to_collect(COLLECT_BEFORE_EXEC);
}

static void forget_parent(void) {
    state = (struct Log){.lock = PTHREAD_MUTEX_INITIALIZER, .collecting = PTHREAD_MUTEX_INITIALIZER};
}

static void start(void) {
    const char *folder = getenv(TRACE_FOLDER);
    char *path = string_format("%s/XXXXXX.log", folder ? folder : "");
    int file = folder ? mkostemps(path, (int)strlen(".log"), O_CLOEXEC) : -1;
    state.path = file >= 0 && close(file) == 0 ? path : NULL;
    if (!state.path)
        free(path);
    sem_init(&state.wake, 0, 0);
    state.owner = getpid();

    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, keep_collecting, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    watch_signals();
    pthread_atfork(NULL, NULL, forget_parent);
}

void log_add_collector(Collector *collector) {
    for (int i = 0; i < COLLECTORS_MAX; i++)
        if (state.collectors[i] == collector)
            return;
    pthread_mutex_lock(&state.lock);
    if (!state.owner)
        start();
    for (int i = 0; i < COLLECTORS_MAX && state.collectors[i] != collector; i++)
        if (!state.collectors[i]) {
            state.collectors[i] = collector;
            (void)atexit(end_log_at_exit); /* registered after the driver's own, so it runs before them */
            (void)at_quick_exit(end_log_at_exit);
            break;
        }
    pthread_mutex_unlock(&state.lock);
}
