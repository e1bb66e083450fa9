#include "base/clock.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"
#include "trace/inject/opencl.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Above the numbers that CUPTI gives, for a program that uses both. */
#define FIRST_CALL (UINT64_C(1) << 32)
enum { FIRST_DEVICE = 1 << 16, NV_MAJOR = 0x4000, NV_MINOR = 0x4001, LAST_WAIT_MS = 1500 };

/* Of a launch that is counted. */
typedef struct {
    CountedLaunch counted;
    KernelCopy *copy;
    PtxSample sample;
} Reading;

typedef struct {
    cl_event event;
    LogActivity activity;
    Reading *reading; /* where the event is that of a sample's reading */
} Command;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Command *commands;
static size_t command_count;
static Map devices;

static bool is_running(const Command *command) {
    cl_int state = CL_COMPLETE;
    NEXT(clGetEventInfo)(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state > CL_COMPLETE;
}

static void log_reading(Reading *reading) {
    const double work = counting_log(&reading->counted, &reading->sample);
    pthread_mutex_lock(&lock);
    if (reading->counted.picked)
        chooser_learn(reading->counted.chooser, reading->counted.picked, work);
    pthread_mutex_unlock(&lock);
    free(reading);
}

/* A command that failed or has not ended has no times, and is logged with none. */
static void log_command(Command *command, bool ended) {
    LogActivity *activity = &command->activity;
    if (!ended ||
        NEXT(clGetEventProfilingInfo)(command->event, CL_PROFILING_COMMAND_START, 8, &activity->start_ns,
                                      NULL) ||
        NEXT(clGetEventProfilingInfo)(command->event, CL_PROFILING_COMMAND_END, 8, &activity->end_ns, NULL))
        activity->start_ns = activity->end_ns = 0;
    if (activity->role != ROLE_OWN && activity->end_ns > activity->start_ns)
        choosing_spend(activity->end_ns - activity->start_ns);
    log_write(LOG_ACTIVITY, activity, sizeof *activity);
}

static void collect(bool last) {
    pthread_mutex_lock(&lock);
    SCOPED Command *taken = commands;
    size_t count = command_count, running = 0;
    commands = NULL;
    command_count = 0;
    pthread_mutex_unlock(&lock);
    for (size_t i = 0, waited_ms = 0; i < count; i++) {
        /* A program may end without waiting for its last kernel, and never waits for a sample's reading. */
        while (last && is_running(&taken[i]) && waited_ms++ < LAST_WAIT_MS)
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        bool ended = !is_running(&taken[i]);
        if (!ended && !last)
            taken[running++] = taken[i];
        else if (!taken[i].reading)
            log_command(&taken[i], ended);
        else if (ended)
            log_reading(taken[i].reading);
        if (ended && !last)
            NEXT(clReleaseEvent)(taken[i].event);
    }
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < running; i++)
        *APPEND(commands, command_count) = taken[i];
    pthread_mutex_unlock(&lock);
}

static cl_device_id device_of(cl_command_queue queue) {
    cl_device_id device = NULL;
    NEXT(clGetCommandQueueInfo)(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    return device;
}

static uint32_t device_number(cl_device_id handle, cl_device_info what) {
    cl_uint value = 0;
    return NEXT(clGetDeviceInfo)(handle, what, sizeof value, &value, NULL) == CL_SUCCESS ? value : 0;
}

static const LogDevice *log_device(cl_device_id handle) {
    LogDevice *device = map_obtain(&devices, (uintptr_t)handle, sizeof *device);
    if (device->number)
        return device;
    char name[256] = "", vendor[256] = "";
    NEXT(clGetDeviceInfo)(handle, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    NEXT(clGetDeviceInfo)(handle, CL_DEVICE_VENDOR, sizeof vendor - 1, vendor, NULL);
    *device = (LogDevice){.identity = hash_string(devices.count, name),
                          .name = log_text(name),
                          .vendor = log_text(vendor),
                          .number = FIRST_DEVICE + (uint32_t)devices.count,
                          .is_opencl = true,
                          .units = device_number(handle, CL_DEVICE_MAX_COMPUTE_UNITS)};
    if (strstr(vendor, "NVIDIA"))
        device->capability = 10 * device_number(handle, NV_MAJOR) + device_number(handle, NV_MINOR);
    log_write(LOG_DEVICE, device, sizeof *device);
    return device;
}

/* Gives the number of its call. */
static uint64_t follow(cl_command_queue queue, Command command) {
    static uint64_t calls = FIRST_CALL;
    log_add_collector(collect);
    cl_device_id device = device_of(queue);
    pthread_mutex_lock(&lock);
    command.activity.device = log_device(device)->number;
    command.activity.call = calls++;
    *APPEND(commands, command_count) = command;
    pthread_mutex_unlock(&lock);
    scope_tag(command.activity.call, 0);
    return command.activity.call;
}

static cl_event share(cl_event own, cl_event *event) {
    if (event)
        NEXT(clRetainEvent)(*event = own);
    return own;
}

void transfer_enqueued(cl_command_queue queue, ActivityKind kind, cl_event own, cl_event *event) {
    follow(queue, (Command){.event = share(own, event), .activity.kind = kind});
}

static cl_int enqueue(const KernelCall *launch, cl_kernel kernel, cl_event *event) {
    return NEXT(clEnqueueNDRangeKernel)(launch->queue, kernel, launch->dimensions, launch->offset,
                                        launch->global, launch->local, launch->wait_count, launch->waits,
                                        event);
}

/* In a second run the host numbers the launches of each shape. */
static bool is_planned(uint64_t key, uint32_t *number) {
    PlanShape *shape = plan_slot(&second_run_plan()->plan, key);
    *number = (uint32_t)shape->warps_seen++;
    for (uint32_t i = 0; i < shape->sample_count; i++)
        if (shape->launches[i] == *number)
            return true;
    return false;
}

/* NULL unless this launch is to be counted. */
static Reading *choose(const KernelCall *launch, const LogActivity *activity, const LogArguments *arguments) {
    cl_device_id device = device_of(launch->queue);
    const uint64_t key = plan_key(activity->name, activity->grid, activity->group),
                   threads = (uint64_t)activity->grid[0] * activity->grid[1] * activity->grid[2];
    const LaunchSizes sizes = launch_sizes(arguments, (double)threads);
    pthread_mutex_lock(&lock);
    KernelCopy *copy = log_device(device)->capability ? kernel_copy(launch->kernel, device) : NULL;
    Reading *reading = NULL;
    KnownSizes *picked = NULL;
    uint32_t number = 0;
    if (copy)
        log_write(LOG_DIGEST, &(LogDigest){activity->name, key, hash_bytes(HASH_START, &sizes, sizeof sizes)},
                  sizeof(LogDigest));
    if (copy && copy->text.ptx && !second_run_plan() &&
        (picked = chooser_pick(&copy->chooser, &sizes, copy->text.is_dry)))
        chooser_launched(&copy->chooser, picked);
    if (picked || (copy && second_run_plan() && is_planned(key, &number))) {
        reading = allocate(1, sizeof *reading);
        reading->counted = (CountedLaunch){
            {.key = key, number, .spill_bytes = NAN}, threads, copy->name, &copy->chooser, picked};
        reading->copy = copy;
    }
    pthread_mutex_unlock(&lock);
    return reading;
}

/* Gives the copy's event, and sets that of its sample's reading. NULL if nothing was enqueued. */
static cl_event enqueue_copy(const KernelCall *launch, Command *read) {
    cl_context context = NULL;
    cl_event ran = NULL;
    PtxSample *sample = &read->reading->sample;
    NEXT(clGetCommandQueueInfo)(launch->queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    cl_mem buffer = NEXT(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof *sample, sample, NULL);
    cl_kernel copy = buffer ? kernel_with_counters(launch->kernel, read->reading->copy, buffer) : NULL;
    if (copy && enqueue(launch, copy, &ran) == CL_SUCCESS) {
        NEXT(clEnqueueReadBuffer)
        (launch->queue, buffer, CL_FALSE, 0, sizeof *sample, sample, 1, &ran, &read->event);
        NEXT(clFlush)(launch->queue);
    }
    if (copy)
        NEXT(clReleaseKernel)(copy);
    if (buffer)
        NEXT(clReleaseMemObject)(buffer);
    return ran;
}

cl_int launch_kernel(const KernelCall *launch) {
    log_add_collector(collect);
    LogArguments arguments;
    Command own = {
        .activity = {.kind = ACTIVITY_KERNEL,
                     .name = kernel_describe(launch->kernel, device_of(launch->queue), &arguments)}};
    for (cl_uint i = 0; i < 3; i++) {
        own.activity.grid[i] = i >= launch->dimensions ? 1 : launch->global ? (uint32_t)launch->global[i] : 0;
        own.activity.group[i] = !launch->local ? 0 : i < launch->dimensions ? (uint32_t)launch->local[i] : 1;
    }
    const double start = clock_seconds();
    Command read = {.reading = is_counting() ? choose(launch, &own.activity, &arguments) : NULL};
    cl_event copied = read.reading ? enqueue_copy(launch, &read) : NULL;
    cl_int status = CL_SUCCESS;
    if (!copied) {
        status = enqueue(launch, launch->kernel, &own.event);
    } else if (read.reading->copy->text.is_dry) { /* a queue may run its commands in any order */
        KernelCall after = *launch;
        after.wait_count = 1;
        after.waits = &copied;
        status = enqueue(&after, launch->kernel, &own.event);
        follow(launch->queue,
               (Command){copied, .activity = {.kind = ACTIVITY_KERNEL, .role = ROLE_COUNTING}});
    } else {
        own.event = copied;
        own.activity.role = ROLE_REPLACED;
    }
    if (status == CL_SUCCESS) {
        share(own.event, launch->event);
        arguments.call = follow(launch->queue, own);
        log_write(LOG_ARGUMENTS, &arguments, sizeof arguments);
        if (read.reading)
            log_delay(arguments.call, clock_seconds() - start);
    }
    if (read.event) {
        read.reading->counted.head.call = arguments.call;
        follow(launch->queue, read);
    } else {
        free(read.reading);
    }
    return status;
}
