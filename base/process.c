#include "base/process.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const int stop_signals[STOP_SIGNAL_COUNT] = {SIGHUP, SIGINT, SIGTERM};

#define GRACE_SECONDS 1 /* for a launcher such as mpirun to end what it started */

#define PROGRESS_SECONDS 10

enum { INPUT, OUTPUT, ERRORS, PIPE_COUNT };

typedef struct {
    const Process *process;
    struct {
        int reader, writer;
    } pipes[PIPE_COUNT];
    size_t input_sent;
    pid_t pid;
} Child;

static void close_end(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool open_pipes(Child *child) {
    const Process *process = child->process;
    const bool wanted[PIPE_COUNT] = {process->input, process->output || process->output_hash,
                                     process->errors};
    bool opened = true;
    for (int i = 0; i < PIPE_COUNT; i++) {
        int ends[2] = {-1, -1};
        opened = opened && (!wanted[i] || pipe2(ends, O_CLOEXEC) == 0);
        child->pipes[i].reader = ends[0];
        child->pipes[i].writer = ends[1];
    }
    return opened;
}

static bool is_assigned(const char *variable, const char *const *assignments) {
    for (; assignments && *assignments; assignments++)
        if (strncmp(variable, *assignments, strcspn(*assignments, "=") + 1) == 0)
            return true;
    return false;
}

/* The caller frees the array, and not its strings. */
static char **environment_with(const char *const *assignments) {
    char **variables = NULL;
    size_t count = 0;
    for (char **inherited = environ; *inherited; inherited++)
        if (!is_assigned(*inherited, assignments))
            *APPEND(variables, count) = *inherited;
    for (; assignments && *assignments; assignments++)
        *APPEND(variables, count) = (char *)*assignments;
    *APPEND(variables, count) = NULL;
    return variables;
}

/* Returns 0 or an errno value. This process keeps the input's reading end open, so that a program that
 * stops reading raises no SIGPIPE here. */
static int start(Child *child) {
    const Process *process = child->process;
    if (!open_pipes(child))
        return errno;
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    if (process->input) {
        posix_spawn_file_actions_adddup2(&streams, child->pipes[INPUT].reader, STDIN_FILENO);
        fcntl(child->pipes[INPUT].writer, F_SETFL, O_NONBLOCK);
    }
    const int output = child->pipes[OUTPUT].writer;
    posix_spawn_file_actions_adddup2(&streams, output >= 0 ? output : STDERR_FILENO, STDOUT_FILENO);
    if (process->errors)
        posix_spawn_file_actions_adddup2(&streams, child->pipes[ERRORS].writer, STDERR_FILENO);

    sigset_t ignored_here; /* they would stay ignored in the program */
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGDEF | (process->stop ? POSIX_SPAWN_SETPGROUP : 0));

    SCOPED char **environment = environment_with(process->environment);
    int failure = posix_spawnp(&child->pid, process->argv[0], &streams, &attributes,
                               (char *const *)process->argv, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
    close_end(&child->pipes[OUTPUT].writer);
    close_end(&child->pipes[ERRORS].writer);
    return failure;
}

static void send_input(Child *child) {
    const Text *input = child->process->input;
    ssize_t count = write(child->pipes[INPUT].writer, text_string(input) + child->input_sent,
                          input->length - child->input_sent);
    child->input_sent += count > 0 ? (size_t)count : 0;
    if (child->input_sent == input->length)
        close_end(&child->pipes[INPUT].writer);
}

static void receive(int *descriptor, Text *into, uint64_t *hash) {
    char block[65536];
    ssize_t count = read(*descriptor, block, sizeof block);
    if (count > 0 && hash)
        *hash = hash_bytes(*hash, block, (size_t)count);
    else if (count > 0)
        text_add_bytes(into, block, (size_t)count);
    else if (count == 0 || errno != EINTR)
        close_end(descriptor);
}

/* Moves what is ready within the time. False if nothing was. */
static bool exchange(Child *child, int wait_ms) {
    struct pollfd ready[] = {{.fd = child->pipes[INPUT].writer, .events = POLLOUT},
                             {.fd = child->pipes[OUTPUT].reader, .events = POLLIN},
                             {.fd = child->pipes[ERRORS].reader, .events = POLLIN}};
    if (poll(ready, COUNT_OF(ready), wait_ms) <= 0)
        return false;
    if (ready[INPUT].revents)
        send_input(child);
    if (ready[OUTPUT].revents)
        receive(&child->pipes[OUTPUT].reader, child->process->output, child->process->output_hash);
    if (ready[ERRORS].revents)
        receive(&child->pipes[ERRORS].reader, child->process->errors, NULL);
    return true;
}

static void end_early(Child *child) {
    if (child->process->stop) {
        kill(-child->pid, SIGTERM);
        siginfo_t ended = {0}; /* it is not reaped yet, so that no other process can take its number */
        for (const double deadline = clock_seconds() + GRACE_SECONDS;
             !ended.si_pid && clock_seconds() < deadline;
             waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOHANG | WNOWAIT))
            exchange(child, 5);
        kill(-child->pid, SIGKILL);
    }
    kill(child->pid, SIGKILL);
    waitpid(child->pid, NULL, 0);
}

/* Waits for the program, not for its pipes: a daemon that it started may hold those for ever. */
static bool finish(Child *child, int *status, Error *error) {
    const Process *process = child->process;
    const double started = clock_seconds(), deadline = started + process->timeout_seconds;
    double told = started;
    int raw = 0;
    for (pid_t ended = 0; ended != child->pid; ended = waitpid(child->pid, &raw, WNOHANG)) {
        if (ended < 0)
            return FAIL(error, "cannot wait for %s: %s", process->argv[0], strerror(errno));
        if (process->timeout_seconds > 0 && clock_seconds() > deadline) {
            end_early(child);
            return FAIL(error, "%s did not finish within %g s", process->argv[0], process->timeout_seconds);
        }
        if (process->stop && *process->stop) {
            end_early(child);
            return FAIL(error, "%s was interrupted", process->argv[0]);
        }
        if (process->progress && clock_seconds() > told + PROGRESS_SECONDS)
            process->progress((told = clock_seconds()) - started);
        /* Its output closes as it ends, and a caller may be timing it. */
        exchange(child, process->output_hash && child->pipes[OUTPUT].reader < 0 ? 1 : 5);
    }
    close_end(&child->pipes[INPUT].writer);
    if (process->end) {
        process->end->seconds = clock_seconds();
        while (child->pipes[OUTPUT].reader >= 0 && clock_seconds() < process->end->seconds + GRACE_SECONDS)
            exchange(child, 5);
        process->end->output_is_open = child->pipes[OUTPUT].reader >= 0;
    }
    for (int blocks = 0; blocks < 64 && exchange(child, 0); blocks++)
        continue;
    *status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
    return true;
}

bool process_can_run(const char *program, Error *error) {
    if (strchr(program, '/'))
        return (access(program, X_OK) == 0 && !path_is_folder(program)) ||
               FAIL(error, "cannot run %s: %s", program, strerror(path_is_folder(program) ? EISDIR : errno));
    const char *path = getenv("PATH");
    SCOPED char *folders = string_copy(path ? path : "/bin:/usr/bin");
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        SCOPED char *file = path_in_folder(*folder ? folder : ".", program);
        if (access(file, X_OK) == 0 && !path_is_folder(file))
            return true;
    }
    return UNSUPPORTED(error, "%s is not installed, or not on PATH%s", program,
                       path_exists(program) ? "; write ./ before a program in this folder" : "");
}

static volatile sig_atomic_t signalled_pid, was_signalled;

/* What a terminal sends reaches the program by itself. */
static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    was_signalled = true;
    if (signalled_pid && info->si_code != SI_KERNEL)
        kill(signalled_pid, number);
}

bool process_run(const Process *process, int *status, Error *error) {
    Child child = {.process = process};
    struct sigaction before[STOP_SIGNAL_COUNT];
    const size_t passed = process->was_interrupted ? STOP_SIGNAL_COUNT : 0;
    was_signalled = false;
    for (size_t i = 0; i < passed; i++)
        if (sigaction(stop_signals[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO},
                      NULL);
    int failure = start(&child);
    signalled_pid = failure ? 0 : child.pid;
    bool ran = !failure && finish(&child, status, error);
    signalled_pid = 0;
    for (size_t i = 0; i < passed; i++)
        sigaction(stop_signals[i], &before[i], NULL);
    if (passed)
        *process->was_interrupted = was_signalled;
    for (int i = 0; i < PIPE_COUNT; i++) {
        close_end(&child.pipes[i].reader);
        close_end(&child.pipes[i].writer);
    }
    if (failure == ENOENT)
        return UNSUPPORTED(error, "%s is not installed, or not on PATH", process->argv[0]);
    if (failure)
        return FAIL(error, "cannot run %s: %s", process->argv[0], strerror(failure));
    return ran;
}
