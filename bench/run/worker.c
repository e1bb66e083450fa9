#include "bench/run/worker.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/process.h"
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAYLOAD_MAX = 16 << 20, SHARED_BYTES = 4096, TICK_MILLISECONDS = 100 };

/* A process stuck in the kernel cannot be killed, and must not hold up the run. */
#define EXIT_WAIT_SECONDS 10

typedef enum { SENT_BEGIN, SENT_DETAIL, SENT_LOG, SENT_ANSWER, SENT_ERROR, SENT_DONE } MessageKind;

typedef struct {
    MessageKind kind;
    unsigned length;
} Header;

static int to_parent = -1; /* in a worker, which has only one */

bool supervisor_interrupted(const Supervisor *supervisor) {
    return supervisor->interrupted && *supervisor->interrupted;
}

static void write_all(const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t written = write(to_parent, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            _exit(1);
        done += written > 0 ? (size_t)written : 0;
    }
}

static void send_message(MessageKind kind, const void *bytes, size_t length) {
    Header header = {kind, (unsigned)smaller(length, PAYLOAD_MAX)};
    write_all(&header, sizeof header);
    write_all(bytes, header.length);
}

void worker_answer(const void *bytes, size_t length) {
    send_message(SENT_ANSWER, bytes, length);
}

void worker_answer_json(json_t *document) {
    ScopedText text = {0};
    json_render(&text, document);
    json_decref(document);
    worker_answer(text.data, text.length);
}

void worker_show_life(void) {
    send_message(SENT_BEGIN, NULL, 0);
}

static void unmap(void *shared) {
    munmap(shared, SHARED_BYTES);
}

void *workers_share(Arena *arena, size_t bytes) {
    if (bytes > SHARED_BYTES)
        return NULL;
    void *shared = mmap(NULL, SHARED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return shared == MAP_FAILED ? NULL : arena_adopt(arena, shared, unmap);
}

static void send_detail(const char *line) {
    send_message(SENT_DETAIL, line, strlen(line));
}

static void send_log(const char *log) {
    send_message(SENT_LOG, log, strlen(log));
}

static void become_worker(pid_t parent, bool show_output) {
    /* A group of its own keeps Ctrl-C for the parent, and lets it kill a driver's compilers too. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    /* Slurm and systemd signal every process of a job. A worker that died of it would pass for a crash.
     * They are blocked too: LLVM, inside a driver, sets handlers that delete the files of a running build. */
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < STOP_SIGNAL_COUNT; i++) {
        signal(stop_signals[i], SIG_IGN);
        sigaddset(&blocked, stop_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGTTOU, SIG_IGN);
    /* Drivers print to standard output, which is for results. */
    int sink = show_output ? STDERR_FILENO : open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(sink, STDOUT_FILENO);
    dup2(sink, STDERR_FILENO);
}

static void end_for_lack_of_memory(void) {
    static const Error error = {ERROR_NO_ROOM, "the host ran out of memory"};
    send_message(SENT_ERROR, &error, sizeof error);
    _exit(1);
}

static _Noreturn void work_and_exit(const Worker *worker) {
    Error error = {0};
    memory_on_exhaustion(end_for_lack_of_memory);
    const SessionListener listener = {.detail = send_detail, .compiler_log = send_log};
    Session *session = worker->device ? session_open(worker->device, listener, &error) : NULL;
    bool done = session || !worker->device;
    if (done)
        worker_show_life();
    done = done && worker->work(worker->context, session, &error);
    if (done && worker->layout)
        worker_answer_json(fields_to_json(worker->layout, worker->context));
    else if (done && !worker->take)
        worker_answer(worker->context, worker->answer_bytes);
    fflush(NULL);
    send_message(done ? SENT_DONE : SENT_ERROR, &error, sizeof error);
    /* The kernel frees a device sooner than its driver's exit handlers would, and does not hang. */
    _exit(0);
}

void worker_start(Worker *worker, const Supervisor *supervisor) {
    int ends[2];
    worker->end = WORKER_FAILED;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        (void)FAIL(&worker->error, "cannot make a pipe for a worker: %s", strerror(errno));
        return;
    }
    fflush(NULL);
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        close(ends[0]);
        to_parent = ends[1];
        become_worker(parent, supervisor->show_driver_output);
        work_and_exit(worker);
    }
    if (pid < 0) {
        (void)FAIL(&worker->error, "cannot start a worker: %s", strerror(errno));
        close(ends[0]);
    } else {
        setpgid(pid, pid);
        worker->pid = pid;
        worker->pipe = ends[0];
    }
    close(ends[1]);
}

/* Without reaping it, so that its number still names its group. */
static bool has_ended(const Worker *worker) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)worker->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static void await_end(const Worker *worker, double seconds) {
    for (double end = clock_seconds() + seconds; !has_ended(worker) && clock_seconds() < end;)
        usleep(1000);
}

/* Returns its wait status. */
static int stop(Worker *worker, WorkerEnd end) {
    if (end != WORKER_HUNG && end != WORKER_INTERRUPTED)
        await_end(worker, EXIT_WAIT_SECONDS);
    kill(-worker->pid, SIGKILL);
    await_end(worker, EXIT_WAIT_SECONDS);
    int status = 0;
    waitpid(worker->pid, &status, WNOHANG);
    close(worker->pipe);
    text_free(&worker->received);
    worker->pid = 0;
    worker->end = end;
    return status;
}

void worker_kill(Worker *worker) {
    if (!worker->pid)
        return;
    stop(worker, WORKER_INTERRUPTED);
    (void)FAIL(&worker->error, "interrupted");
}

static void died(Worker *worker) {
    int status = stop(worker, WORKER_CRASHED);
    if (WIFSIGNALED(status))
        (void)FAIL(&worker->error, "the driver crashed: signal %d (%s)", WTERMSIG(status),
                   strsignal(WTERMSIG(status)));
    else
        (void)FAIL(&worker->error, "the driver ended the process, with status %d", WEXITSTATUS(status));
}

static void take_answer(Worker *worker, const Text *answer) {
    Error ignored;
    json_auto_t *fields = worker->layout ? json_loads(text_string(answer), 0, NULL) : NULL;
    if (fields) {
        fields_free(worker->layout, worker->context);
        (void)fields_from_json(worker->layout, worker->context, fields, &ignored);
    } else if (worker->take) {
        worker->take(worker->context, answer);
    } else {
        memcpy(worker->context, text_string(answer), worker->answer_bytes);
    }
}

static void take_message(Worker *worker, const Supervisor *supervisor, MessageKind kind,
                         const Text *payload) {
    if (kind == SENT_BEGIN) {
        worker->began = true;
    } else if (kind == SENT_DETAIL && supervisor->detail) {
        supervisor->detail(text_string(payload));
    } else if (kind == SENT_LOG && supervisor->compiler_log) {
        supervisor->compiler_log(text_string(payload));
    } else if (kind == SENT_ANSWER && (!worker->answer_bytes || payload->length == worker->answer_bytes)) {
        take_answer(worker, payload);
    } else if ((kind == SENT_DONE || kind == SENT_ERROR) && payload->length == sizeof worker->error) {
        memcpy(&worker->error, payload->data, payload->length);
        stop(worker, kind == SENT_DONE ? WORKER_DONE : WORKER_FAILED);
    }
}

/* Of the message that is coming in: its header's bytes until that has come, and then all. */
static size_t message_bytes(const Text *received, Header *header) {
    if (received->length < sizeof *header)
        return sizeof *header;
    memcpy(header, received->data, sizeof *header);
    return sizeof *header + smaller(header->length, PAYLOAD_MAX);
}

static void receive(Worker *worker, const Supervisor *supervisor) {
    Text *received = &worker->received;
    Header header = {0};
    char chunk[4096];
    ssize_t got =
        read(worker->pipe, chunk, smaller(message_bytes(received, &header) - received->length, sizeof chunk));
    if (got == 0 || (got < 0 && errno != EINTR))
        died(worker);
    if (got <= 0)
        return;
    worker->silent_seconds = 0;
    text_add_bytes(received, chunk, (size_t)got);
    if (received->length < message_bytes(received, &header))
        return;
    ScopedText payload = {0}; /* a copy, to be aligned for any structure */
    text_add_bytes(&payload, received->data + sizeof header, received->length - sizeof header);
    text_clear(received);
    take_message(worker, supervisor, header.kind, &payload);
}

static void note_silence(Worker *worker, const Supervisor *supervisor, double seconds) {
    worker->silent_seconds += seconds;
    /* A child of its own may hold the pipe open. */
    if (has_ended(worker) && poll(&(struct pollfd){worker->pipe, POLLIN, 0}, 1, 0) == 0) {
        died(worker);
    } else if (worker->silent_seconds >= supervisor->timeout_seconds) {
        stop(worker, WORKER_HUNG);
        (void)FAIL(&worker->error, "the driver hung: no answer in %g s (--timeout sets this)",
                   supervisor->timeout_seconds);
    }
}

/* Attends to each worker once. False if none is running. */
static bool attend(Worker *workers, size_t count, const Supervisor *supervisor) {
    SCOPED struct pollfd *pipes = allocate(count, sizeof *pipes);
    bool running = false;
    for (size_t i = 0; i < count; i++) {
        if (supervisor_interrupted(supervisor))
            worker_kill(&workers[i]);
        pipes[i] = (struct pollfd){workers[i].pid ? workers[i].pipe : -1, POLLIN, 0};
        running = running || workers[i].pid;
    }
    double start = clock_seconds();
    (void)poll(pipes, count, running ? TICK_MILLISECONDS : 0);
    /* At most a tick, so that time spent suspended by Ctrl-Z does not count. */
    double waited_seconds = fmin(clock_seconds() - start, TICK_MILLISECONDS * 1e-3);
    for (size_t i = 0; i < count; i++) {
        if (pipes[i].revents)
            receive(&workers[i], supervisor);
        else if (workers[i].pid)
            note_silence(&workers[i], supervisor, waited_seconds);
    }
    return running;
}

bool workers_run(Worker *workers, size_t count, const Supervisor *supervisor) {
    for (size_t i = 0; i < count; i++)
        worker_start(&workers[i], supervisor);
    while (attend(workers, count, supervisor))
        continue;
    bool done = true;
    for (size_t i = 0; i < count; i++)
        done = done && workers[i].end == WORKER_DONE;
    return done;
}
