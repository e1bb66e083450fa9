/* What becomes of launches, copies and buffers:
 *   FAULT_KERNEL  the kernel that FAULT_LAUNCH strikes; all of them if unset
 *   FAULT_LAUNCH  drop, drop-some, drop-once (the second that follows a fill, in the first timed window),
 *                 partial, fold, delay, stall (the first two launches), error, crash, hang,
 *                 watchdog (each work-group is slow, and a launch of 500 ms is killed); or afterwards flip,
 *                 nan, dump, flip-first (in every third launch that follows a fill, which in a timed window
 *                 the next launch overwrites), slow (each launch takes 30 times as long, in the first
 *                 FAULT_SLOW_WORKERS processes that are struck; all leave a byte in FAULT_LOG)
 *   FAULT_ARG     the buffer for flip, nan and dump, or the trip count for fold; 1 by default
 *   FAULT_COPY    drop-up or drop-down: every second large copy that way is lost; drop-words: every
 *                 copy of one word to the device is; drop-pull: every third large one between buffers is;
 *                 flip-pull: those change a word; cut-up or cut-down: every third large copy
 *                 that follows a reset lacks its last word, which in a timed window the next one writes
 *   FAULT_ROOM    a larger buffer is granted, but no kernel runs while it lives
 *   FAULT_SLOW_CALL  small-copy or large-copy, to the device; see fault.h */
#include "tests/faults/layer.h"
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { STRUCK_WORD = 77, DUMP_BYTES = 1 << 18, LARGE_COPY_BYTES = 1 << 16 };
enum { DELAY_MICROSECONDS = 2000, STALL_MICROSECONDS = 300000, GROUP_MICROSECONDS = 600 };

static cl_mem chosen_buffer;
static unsigned oversized_buffers;

static bool is_named(cl_kernel kernel, const char *wanted) {
    char name[128] = "";
    driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return strcmp(name, wanted) == 0;
}

static bool strikes(cl_kernel kernel, const char *fault) {
    const char *name = getenv("FAULT_KERNEL");
    return fault_is("FAULT_LAUNCH", fault) && (!name || is_named(kernel, name));
}

static cl_int CL_API_CALL set_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    const cl_uint one_trip = 1;
    bool chosen = index == fault_number("FAULT_ARG", 1);
    if (chosen && size == sizeof(cl_mem))
        memcpy(&chosen_buffer, value, size);
    return driver->clSetKernelArg(kernel, index, size, chosen && strikes(kernel, "fold") ? &one_trip : value);
}

static void change_word(cl_command_queue queue, cl_uint kept_bits, cl_uint flipped_bits) {
    cl_uint word = 0;
    size_t offset = STRUCK_WORD * sizeof word;
    driver->clEnqueueReadBuffer(queue, chosen_buffer, CL_TRUE, offset, sizeof word, &word, 0, NULL, NULL);
    word = (word & kept_bits) ^ flipped_bits;
    driver->clEnqueueWriteBuffer(queue, chosen_buffer, CL_TRUE, offset, sizeof word, &word, 0, NULL, NULL);
}

static void dump_once(cl_command_queue queue) {
    static char bytes[DUMP_BYTES];
    static bool dumped;
    if (!dumped && driver->clEnqueueReadBuffer(queue, chosen_buffer, CL_TRUE, 0, sizeof bytes, bytes, 0, NULL,
                                               NULL) == CL_SUCCESS)
        fault_log(bytes, sizeof bytes);
    dumped = true;
}

/* With a helper, as drivers start compilers. Both log their process ids, and shrug off a polite signal. */
static void hang(void) {
    signal(SIGTERM, SIG_IGN);
    pid_t helper = fork();
    if (helper != 0) {
        char line[48];
        fault_log(line, (size_t)snprintf(line, sizeof line, "%d\n%d\n", getpid(), helper));
    }
    sleep(600);
    _exit(1);
}

static bool worker_is_slow(void) {
    static off_t place; /* among the processes, from 1 */
    struct stat log;
    if (!place) {
        fault_log("w", 1);
        const char *path = getenv("FAULT_LOG");
        place = path && stat(path, &log) == 0 ? log.st_size : 1;
    }
    return (uint64_t)place <= fault_number("FAULT_SLOW_WORKERS", UINT64_MAX);
}

static double seconds_when_finished(cl_command_queue queue) {
    struct timespec now;
    driver->clFinish(queue);
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset,
                                 const size_t *threads, const size_t *group, cl_uint wait_count,
                                 const cl_event *waits, cl_event *event) {
    static unsigned launches;
    static bool follows_fill;
    size_t run[3] = {0};
    memcpy(run, threads, axes * sizeof *run);
    if (oversized_buffers)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    const size_t width = group ? group[0] : 1;
    if (width > fault_number("FAULT_KERNEL_GROUP", SIZE_MAX))
        return CL_INVALID_WORK_GROUP_SIZE;
    if (strikes(kernel, "error"))
        return CL_INVALID_OPERATION;
    if (strikes(kernel, "drop") || (strikes(kernel, "drop-some") && ++launches % 2 == 0) ||
        (strikes(kernel, "drop-once") && follows_fill && ++launches == 2))
        return CL_SUCCESS;
    if (strikes(kernel, "crash"))
        raise(SIGSEGV);
    if (strikes(kernel, "hang"))
        hang();
    if (strikes(kernel, "watchdog")) {
        size_t microseconds = run[0] / width * GROUP_MICROSECONDS;
        if (microseconds > 500000)
            return CL_INVALID_COMMAND_QUEUE;
        usleep((useconds_t)microseconds);
    }
    if (strikes(kernel, "delay"))
        usleep(DELAY_MICROSECONDS);
    if (strikes(kernel, "stall") && ++launches <= 2)
        usleep(STALL_MICROSECONDS);
    if (strikes(kernel, "partial") && run[0] > width)
        run[0] -= width;
    bool slow = strikes(kernel, "slow") && worker_is_slow();
    double start = slow ? seconds_when_finished(queue) : 0;
    cl_int status =
        driver->clEnqueueNDRangeKernel(queue, kernel, axes, offset, run, group, wait_count, waits, event);
    if (slow) { /* the first launch also compiles */
        double seconds = seconds_when_finished(queue) - start;
        usleep((useconds_t)(29e6 * (seconds < 0.01 ? seconds : 0.01)));
    }
    if (strikes(kernel, "flip"))
        change_word(queue, ~0U, 1);
    if (strikes(kernel, "flip-first") && follows_fill && ++launches % 3 == 0)
        change_word(queue, ~0U, 1);
    follows_fill = is_named(kernel, "fill_constant");
    if (strikes(kernel, "nan"))
        change_word(queue, 0, 0x7fc00000);
    if (strikes(kernel, "dump"))
        dump_once(queue);
    return status;
}

static bool loses_copy(const char *fault, size_t bytes) {
    static unsigned copies;
    return fault_is("FAULT_COPY", fault) && bytes >= LARGE_COPY_BYTES && ++copies % 2 == 0;
}

static bool follows_reset; /* which ends with a small copy to the device */

static bool spoils_copy(const char *fault, size_t bytes) {
    static unsigned copies;
    if (!fault_is("FAULT_COPY", fault) || bytes < LARGE_COPY_BYTES || !follows_reset)
        return false;
    follows_reset = false;
    return ++copies % 3 == 0;
}

static cl_int CL_API_CALL copy_up(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                                  size_t bytes, const void *host, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event) {
    fault_delay(bytes >= LARGE_COPY_BYTES ? "large-copy" : "small-copy");
    if (loses_copy("drop-up", bytes) || (fault_is("FAULT_COPY", "drop-words") && bytes == 4))
        return CL_SUCCESS;
    follows_reset = follows_reset || bytes < LARGE_COPY_BYTES;
    bytes -= spoils_copy("cut-up", bytes) ? 4 : 0;
    return driver->clEnqueueWriteBuffer(queue, buffer, blocking, offset, bytes, host, wait_count, waits,
                                        event);
}

static cl_int CL_API_CALL copy_down(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                                    size_t bytes, void *host, cl_uint wait_count, const cl_event *waits,
                                    cl_event *event) {
    if (loses_copy("drop-down", bytes))
        return CL_SUCCESS;
    bytes -= spoils_copy("cut-down", bytes) ? 4 : 0;
    return driver->clEnqueueReadBuffer(queue, buffer, blocking, offset, bytes, host, wait_count, waits,
                                       event);
}

static cl_int CL_API_CALL copy_across(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                      size_t to_offset, size_t bytes, cl_uint wait_count,
                                      const cl_event *waits, cl_event *event) {
    static unsigned copies;
    static const cl_uint wrong = 0;
    if (fault_is("FAULT_COPY", "drop-pull") && bytes >= LARGE_COPY_BYTES && ++copies % 3 == 0)
        return CL_SUCCESS;
    cl_int status =
        driver->clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, bytes, wait_count, waits, event);
    if (fault_is("FAULT_COPY", "flip-pull") && bytes >= LARGE_COPY_BYTES)
        driver->clEnqueueWriteBuffer(queue, to, CL_FALSE, to_offset + bytes / 2, sizeof wrong, &wrong, 0,
                                     NULL, NULL);
    return status;
}

static bool is_oversized(cl_mem buffer) {
    size_t bytes = 0;
    return buffer &&
           driver->clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL) == CL_SUCCESS &&
           bytes > fault_number("FAULT_ROOM", SIZE_MAX);
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                                        cl_int *status) {
    cl_mem buffer = driver->clCreateBuffer(context, flags, bytes, host, status);
    oversized_buffers += is_oversized(buffer);
    return buffer;
}

static cl_int CL_API_CALL release_buffer(cl_mem buffer) {
    oversized_buffers -= is_oversized(buffer);
    return driver->clReleaseMemObject(buffer);
}

void layer_work(cl_icd_dispatch *table) {
    table->clSetKernelArg = set_arg;
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueWriteBuffer = copy_up;
    table->clEnqueueReadBuffer = copy_down;
    table->clEnqueueCopyBuffer = copy_across;
    table->clCreateBuffer = create_buffer;
    table->clReleaseMemObject = release_buffer;
}
