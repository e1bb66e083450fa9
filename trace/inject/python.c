/* What the hook in a Python script (trace/python/) calls, and the host's calls that it asks to have logged.
 */
#include "trace/inject/cuda.h"
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define WAITS "cuStreamSynchronize|cuCtxSynchronize|cuEventSynchronize"
#define WATCHED "cuLaunch|cuGraphLaunch|cuMemcpy|" WAITS

static atomic_bool logs_calls, has_logged_calls;
static _Atomic uint32_t latest_call;
static _Thread_local uint64_t call_start_ns;

/* By the clock of PyTorch's profiler. */
static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void log_host(LogHost host) {
    host.end_ns = now_ns();
    host.process = (uint32_t)getpid();
    host.thread = (uint32_t)syscall(SYS_gettid);
    log_write(LOG_HOST, &host, sizeof host);
}

EXPORTED void rafter_mark(uint32_t kind, uint64_t subject, uint32_t number) {
    nvidia_watch(WATCH_FOR_SCRIPT, WATCHED);
    log_host((LogHost){
        .kind = kind, .call = latest_call, .start_ns = now_ns(), .subject = subject, .number = number});
}

EXPORTED void rafter_log_calls(int on) {
    logs_calls = on;
    has_logged_calls = true;
}

bool python_is_recording(void) {
    return logs_calls;
}

bool python_has_recorded(void) {
    return has_logged_calls;
}

void python_on_call(const DriverCall *call) {
    if (call->site != CALL_EXIT) {
        latest_call = call->call;
        call_start_ns = logs_calls ? now_ns() : 0;
        return;
    }
    if (!call_start_ns || !call_is(call, WATCHED))
        return;
    LogHost host = {.call = call->call, .start_ns = call_start_ns};
    host.kind = call_is(call, WAITS)             ? LOGGED_WAIT
                : call_is(call, "cuMemcpy")      ? LOGGED_COPY
                : call_is(call, "cuGraphLaunch") ? LOGGED_REPLAY
                                                 : LOGGED_LAUNCH;
    LaunchParameters launch;
    if (call->kernel && call_launch(call, &launch)) {
        host.subject = log_text(call->kernel);
        host.groups = (double)launch.grid[0] * launch.grid[1] * launch.grid[2];
        host.number = launch.group[0] * launch.group[1] * launch.group[2];
    }
    log_host(host);
}
