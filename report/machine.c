/* How a record was made: the state of the device and its host, and a paragraph on method that a paper could
 * quote. */
#include "plot/chart/chart.h"
#include "record/roofline.h"
#include "report/sections.h"

static void add_number(Report *report, const char *name, double value, const char *unit) {
    if (value >= 0)
        report_fact(report, name, *unit ? quantity(value, unit).text : report_format(report, "%g", value),
                    NULL);
}

static void add_switch(Report *report, const char *name, Switch value) {
    report_fact(report, name, value == SWITCH_UNKNOWN ? NULL : value == SWITCH_ON ? "yes" : "no", NULL);
}

void add_machine(Report *report, const Plot *plot, size_t index) {
    const Record *record = plot->records[index];
    const DeviceFacts *device = &record->device;
    report_add(report, BLOCK_FACTS, NULL);
    report_fact(report, "Device", device->name, NULL);
    report_fact(report, "Vendor", device->vendor, NULL);
    report_fact(report, "Type", device_type_name(device->type), NULL);
    report_fact(report, "Id", device->id, NULL);
    report_fact(report, "Architecture", device->architecture, NULL);
    add_number(report, "Compute units", device->compute_units, "");
    add_number(report, "Maximum clock", device->max_clock_hz, "Hz");
    report_fact(report, "Memory", quantity_bytes(device->memory_bytes).text, NULL);
    add_number(report, "Memory clock", device->memory_clock_hz, "Hz");
    add_number(report, "Memory bus (bits)", device->memory_bus_bits, "");
    FOR_EACH (cache, record->caches, record->cache_count)
        if (roof_type_find(cache->level))
            report_fact(report, name_of_roof(cache->level), quantity_bytes(cache->bytes).text, NULL);
    add_switch(report, "Unified memory", device->unified_memory);
    add_switch(report, "ECC", device->ecc);
    add_switch(report, "MIG", device->mig);
    add_number(report, "Power limit", device->power_limit_w, "W");
    report_fact(report, "Power mode", device->power_mode, NULL);
    report_fact(report, "Device governor", device->governor, NULL);
    add_number(report, "PCIe generation", device->pcie_generation, "");
    add_number(report, "PCIe lanes", device->pcie_width, "");
    report_fact(report, "PCI address", device->pci, NULL);
    add_number(report, "NUMA node", device->numa_node, "");
    report_fact(report, "UUID", device->uuid, NULL);
    report_fact(report, "Serial number", device->serial, NULL);
    report_fact(report, "VBIOS", device->vbios, NULL);
    report_fact(report, "Platform", device->platform, NULL);
    report_fact(report, "Driver", device->driver, NULL);
    report_fact(report, "Compiler", device->compiler, NULL);
    report_fact(report, "Telemetry", device->telemetry, NULL);
    report_fact(report, "Host", record->host.name, NULL);
    report_fact(report, "System", record->host.os, NULL);
    report_fact(report, "OS kernel", record->host.kernel, NULL);
    report_fact(report, "CPU", record->host.cpu, NULL);
    report_fact(report, "CPU governor", record->host.governor, NULL);
    report_fact(report, "Host architecture", record->host.architecture, NULL);
    report_fact(report, "Made", record->created, NULL);
    report_fact(report, "Rafter", record->rafter, NULL);
}

static void describe_measuring(Text *text, const Record *record, size_t rounds) {
    text_printf(text, "The ceilings of the %s were measured with Rafter", record->device.name);
    list_add(text, " ", "", record->rafter, "");
    list_add(text, " ", "through ", name_of_backend(record), "");
    list_add(text, " ", "(driver ", record->device.driver, ")");
    text_add(text,
             ". Each kernel was compiled for the device, warmed up, and timed in batches on random inputs. "
             "The output of the timed launches was verified, and the device's timer was checked against the "
             "host's clock. ");
    if (rounds > 1)
        text_printf(text, "Each value is the median of %zu rounds, each in a fresh process. ", rounds);
    else
        text_add(text, "Each value is the median of the samples of a single round. ");
    Roofline roofs = roofline_of(record);
    const Roof *dram = roofline_find(&roofs, "dram");
    if (dram)
        text_printf(text, "The DRAM roof is the fastest of the DRAM probes that ran (%s). ",
                    dram->source->id);
}

static void describe_counting(Text *text, const Record *record) {
    static const char *const sentences[] = {
        [COUNTED_COMPULSORY] = "A workload's intensity is its FLOPs over its compulsory DRAM bytes. ",
        [COUNTED_MEASURED] =
            "A profiled kernel's intensity is its FLOPs over the bytes that the profiler counted. ",
        [COUNTED_ESTIMATED] =
            "Some DRAM bytes are estimates, from a profile's other counters or from a model of the cache. ",
        [COUNTED_DECLARED] = "Declared kernels have the FLOP and byte counts that their author gave. ",
        [COUNTED_BOUND] = "Where bytes are a bound, they are the sizes of the kernel's buffers. ",
    };
    for (Counted counted = COUNTED_COMPULSORY; counted < COUNT_OF(sentences); counted++) {
        size_t point = 0;
        while (point < record->point_count && record->points[point].counted != counted)
            point++;
        if (point < record->point_count)
            text_add(text, sentences[counted]);
    }
    if (record->point_count)
        text_add(text,
                 "Each point is compared with the lower of the bandwidth roof and the compute roof of its "
                 "own precision. ");
}

/* It says only what holds for this record. */
void add_method(Report *report, const Plot *plot, size_t index) {
    const Record *record = plot->records[index];
    size_t rounds = 0;
    FOR_EACH (measurement, record->measurements, record->measurement_count)
        if (measurement->round_count > rounds)
            rounds = measurement->round_count;
    Text text = {0};
    if (rounds)
        describe_measuring(&text, record, rounds);
    else
        text_add(&text, "The roofs were given to Rafter, not measured by it. ");
    describe_counting(&text, record);
    text_add(&text,
             "Rates have decimal prefixes, a fused multiply-add counts as two FLOPs, and a copy counts the "
             "bytes read plus the bytes written.");
    report_add(report, BLOCK_QUOTE, report_take(report, &text));
}
