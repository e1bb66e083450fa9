/* A device that is gone has no record, and its neighbours are not to blame. So it gets an entry of its own.
 */
#include "judge/stages.h"

#define ADVICE                                                                                               \
    "Look for it with nvidia-smi, lspci and dmesg, and check CUDA_VISIBLE_DEVICES. If a reboot does not "    \
    "bring it back, have it reseated or replaced."

typedef struct {
    const ObservedRun *newest;
    size_t count;
    Map lone; /* the GPUs that were measured by themselves, through whichever back end */
    Text addresses;
} HostDevices;

static void add_absent(Judgement *judgement, const char *host, CheckState state, const char *advice,
                       const char *evidence) {
    Arena *arena = &judgement->arena;
    Record *record = record_keep(arena, record_new("missing device"));
    field_set(&record->host.name, host);
    JudgedDevice *device =
        judgement_add_device(judgement, past_of(arena, NULL, run_new(arena, record, judgement->criteria)));
    judgement->absent_count++;
    device_add_check(judgement, device, (RunCheck){"devices", state, evidence, .advice = advice});
}

static void judge_host(Judgement *judgement, const HostDevices *host, bool is_folder) {
    Arena *arena = &judgement->arena;
    const ObservedRun *run = host->newest;
    const NodeFacts *node = run->record->node;
    const unsigned wanted = judgement->criteria->gpus;
    /* An older result must not stand in for a device. A lone CPU is what is measured where no GPU answers. */
    const size_t measured = node                                     ? node->neighbour_count + 1
                            : run->record->device.type == DEVICE_CPU ? 0
                                                                     : host->lone.count;
    const size_t loaded = run->node ? run->node->count : host->count;
    if (node && node->lost)
        add_absent(judgement, run_host(run), CHECK_FAULTY, ADVICE,
                   arena_format(arena, "the driver counts a device that does not answer: %s", node->lost));
    else if (measured < wanted && run->record->device.mig == SWITCH_ON)
        add_absent(judgement, run_host(run), CHECK_UNKNOWN,
                   "Count the GPUs with nvidia-smi -L, and test each instance with CUDA_VISIBLE_DEVICES.",
                   arena_format(arena, "%zu of %u GPUs were found, but with MIG on, the driver hides others",
                                measured, wanted));
    else if (measured < wanted)
        add_absent(judgement, run_host(run), CHECK_FAULTY, ADVICE,
                   arena_format(arena, "%zu of %u GPUs were found%s", measured, wanted,
                                text_string(&host->addresses)));
    else if (loaded < measured && (is_folder || wanted) && (host->count < measured || wanted))
        add_absent(judgement, run_host(run), CHECK_UNKNOWN,
                   "Give the node's whole folder, or measure it again.",
                   arena_format(arena, "%zu devices were measured together, and the results of %zu are here",
                                measured, loaded));
}

void add_absent_devices(Judgement *judgement, const Results *results) {
    ScopedMap hosts = {0};
    if (!results->device_count)
        add_absent(judgement, results->source, CHECK_FAULTY, ADVICE,
                   arena_format(&judgement->arena, "0 of %u GPUs were found", judgement->criteria->gpus));
    for (size_t i = 0; i < results->device_count; i++) {
        const ObservedRun *run = history_newest(&results->devices[i]);
        HostDevices *host = map_obtain_named(&hosts, run_host(run), sizeof *host);
        host->newest = host->count++ && run_order(host->newest, run) > 0 ? host->newest : run;
        const DeviceFacts *device = &run->record->device;
        const char *name = device->uuid ? device->uuid : device->pci ? device->pci : device->id;
        if (!run->record->node && device->type != DEVICE_CPU)
            map_intern(&host->lone, name ? name : "");
    }
    for (size_t i = 0; judgement->criteria->gpus && i < results->device_count; i++) {
        const ObservedRun *run = history_newest(&results->devices[i]);
        HostDevices *host = map_get_named(&hosts, run_host(run));
        if (run->record->device.pci && run->node == host->newest->node)
            text_printf(&host->addresses, "%s %s", host->addresses.length ? "," : ", at",
                        run->record->device.pci);
    }
    for (size_t i = 0; i < hosts.count; i++) {
        HostDevices *host = hosts.entries[i].value;
        judge_host(judgement, host, results->is_folder);
        text_free(&host->addresses);
        map_free(&host->lone);
    }
}

/* Only a host's newest run tells, since the device may have come back. */
void add_faults_for_lost_devices(Judgement *judgement) {
    ScopedMap hosts = {0};
    FOR_EACH (device, judgement->devices, judgement->device_count) {
        JudgedDevice **newest = map_obtain_named(&hosts, run_host(device->run), sizeof(JudgedDevice *));
        if (!*newest || run_order(device->run, (*newest)->run) > 0)
            *newest = device;
    }
    for (size_t i = 0; i < hosts.count; i++) {
        JudgedDevice *device = *(JudgedDevice **)hosts.entries[i].value;
        const Record *record = device->run->record;
        if (!record->node || !record->node->lost || record->source)
            continue;
        device_add_check(
            judgement, device,
            (RunCheck){"devices", CHECK_FAULTY,
                       arena_format(&judgement->arena,
                                    "the driver counts another device of its host that does not answer: %s",
                                    record->node->lost),
                       .advice = ADVICE});
    }
}
