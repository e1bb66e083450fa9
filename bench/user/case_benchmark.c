#include "bench/user/cases.h"
#include "record/roofs.h"
#include <inttypes.h>
#include <string.h>

static void upload_values(Trial *trial, void *buffer, uint64_t first_byte, const void *values, size_t bytes) {
    Device *device = trial->session->device;
    Copy copy = {true, buffer, first_byte, (void *)values, bytes};
    TRIAL_DO(trial, device->backend->copy(device, 0, &copy, &trial->error));
    trial_finish(trial);
}

static const Buffer *take_input(Trial *trial, const Argument *argument) {
    /* A buffer that a kernel writes is not reused as an input. */
    uint64_t contents = argument->written ? 0 : input_hash(argument);
    bool fresh = false;
    const Buffer *buffer =
        trial_cached_input(trial, MEMORY_DEVICE, contents, argument_bytes(argument), &fresh);
    if (fresh && argument->fill == FILL_RANDOM && strcmp(argument->type->name, "float") == 0)
        trial_fill(trial, "fill_random", 1, argument->count,
                   ARGS(ARG_BUFFER(buffer), ARG_U64(argument->count), ARG_U32(argument->seed)));
    else if (fresh)
        input_generate(trial, argument, upload_values, (void *)buffer);
    return buffer;
}

static Arg bind(Trial *trial, const Argument *argument, const Buffer **data) {
    Device *device = trial->session->device;
    if (argument->kind == ARGUMENT_IMAGE)
        *data = trial_image(trial, *data, &argument->image);
    if (argument_has_data(argument))
        return ARG_BUFFER(*data);
    if (argument->kind == ARGUMENT_LOCAL)
        return (Arg){.local = true, .size = argument->count * argument->type->bytes};
    if (argument->kind == ARGUMENT_SCALAR)
        return argument->scalar;
    Buffer *sampler = trial_object(trial);
    TRIAL_DO(trial, device->backend->sampler(device, argument->sampler, sampler, &trial->error));
    return ARG_BUFFER(sampler);
}

Launch case_launch(Trial *trial, const KernelCase *own, Kernel kernel, const Buffer **data) {
    Launch launch = {
        .kernel = kernel, .shared_bytes = own->shared_bytes, .arg_count = own->arguments.parameter_count};
    uint64_t threads = own->group[0] * own->group[1] * own->group[2];
    if (threads > kernel.max_group)
        trial_fail(trial, "a work-group of %" PRIu64 " threads is over this kernel's limit of %u", threads,
                   kernel.max_group);
    for (size_t axis = 0; axis < 3; axis++) {
        launch.group[axis] = own->group[axis];
        launch.groups[axis] = own->groups[axis];
    }
    unsigned char *structure = NULL;
    FOR_EACH (argument, own->arguments.list, own->arguments.count) {
        Arg arg = bind(trial, argument, data), *parameter = &launch.args[argument->parameter];
        data += argument_has_data(argument);
        if (arg.local)
            launch.kernel.shared_bytes += (double)arg.size;
        if (!argument->struct_bytes) {
            *parameter = arg;
            continue;
        }
        if (!structure || !parameter->data) {
            structure = trial_memory(trial, argument->struct_bytes, 1);
            *parameter = ARG_BYTES(structure, argument->struct_bytes);
        }
        if (arg.buffer)
            memcpy(structure + argument->offset, &arg.buffer->address, sizeof arg.buffer->address);
        else
            memcpy(structure + argument->offset, &arg.small, arg.size);
    }
    return launch;
}

static void prepare(Trial *trial) {
    const KernelCase *own = trial->benchmark->data;
    Kernel kernel = trial_kernel(trial, own->symbol);
    const Argument *const *list = own->arguments.data;
    const Buffer *data[ARGUMENTS_MAX] = {0};
    for (size_t i = 0; i < own->arguments.data_count; i++)
        data[i] = list[i]->read ? take_input(trial, list[i])
                                : trial_counters(trial, divide_up(argument_bytes(list[i]), 4));
    trial->evidence = own->evidence;
    trial_step(trial, (Step){.kind = STEP_LAUNCH, .launch = case_launch(trial, own, kernel, data)});
    trial->flops = own->flops;
    trial->dram_bytes = own->bytes;
    trial->work = case_work(own);
    trial->evidence.read_share = own->read_share;
}

Benchmark case_benchmark(const KernelCase *kernel_case, const char *path) {
    const char *precision = kernel_case->precision;
    return (Benchmark){.id = kernel_case->name,
                       .unit = precision ? roof_type_find(precision)->unit : "B/s",
                       .flags = WORKLOAD,
                       .files = path,
                       .precision = precision,
                       .data = kernel_case,
                       .user_source = kernel_case->source,
                       .prepare = prepare};
}
