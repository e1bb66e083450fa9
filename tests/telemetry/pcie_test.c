/* A board's link, its slot and the path to the root, on the trees of PCI folders that real machines have. */
#include "base/arena.h"
#include "bench/telemetry/telemetry.h"
#include "tests/support/support.h"
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { NVIDIA = 0x10de, ATI = 0x1002, AMD = 0x1022, INTEL = 0x8086, AMAZON = 0x1d0f, QEMU = 0x1b36 };

typedef struct {
    unsigned vendor;
    double gigatransfers, lanes; /* at best */
} Port;

typedef struct {
    const char *name;
    Port ports[6];  /* from the root down to the GPU */
    size_t board;   /* which is the board's end of its link */
    double in_use;  /* the lanes of that link */
    double best[2]; /* the generation and lanes that must be found for it */
    double path[2]; /* and for the slowest link; zeros if the slot cannot be seen */
} Machine;

static const Machine machines[] = {
    {"a desktop", {{INTEL, 32, 16}, {NVIDIA, 16, 16}}, 1, 16, {4, 16}, {4, 16}},
    {"a badly seated card", {{INTEL, 16, 16}, {NVIDIA, 16, 16}}, 1, 4, {4, 16}, {4, 16}},
    {"a short, old slot", {{INTEL, 8, 4}, {NVIDIA, 16, 16}}, 1, 4, {3, 4}, {3, 4}},
    {"a cloud's T4 on the root bus", {{NVIDIA, 8, 16}}, 0, 8, {3, 16}, {0, 0}},
    {"a port that QEMU makes up", {{QEMU, 16, 32}, {NVIDIA, 8, 16}}, 1, 8, {3, 16}, {0, 0}},
    {"a port slower than its link", {{INTEL, 2.5, 1}, {NVIDIA, 16, 16}}, 1, 16, {4, 16}, {0, 0}},
    {"a cloud's H100",
     {{AMD, 16, 8}, {AMAZON, 32, 16}, {AMAZON, 32, 16}, {NVIDIA, 32, 16}},
     3,
     16,
     {5, 16},
     {4, 8}},
    {"a switch on the root bus",
     {{AMAZON, 16, 8}, {AMAZON, 32, 16}, {NVIDIA, 32, 16}},
     2,
     16,
     {5, 16},
     {4, 8}},
    {"two switches, of which the narrower is faster",
     {{INTEL, 5, 16}, {AMD, 8, 16}, {AMD, 32, 4}, {AMD, 32, 16}, {AMD, 32, 16}, {NVIDIA, 32, 16}},
     5,
     16,
     {5, 16},
     {2, 16}},
    {"a Radeon in a short slot",
     {{AMD, 8, 4}, {ATI, 16, 16}, {ATI, 16, 16}, {ATI, 16, 16}},
     1,
     4,
     {3, 4},
     {3, 4}},
    {"a Radeon with eight lanes",
     {{AMD, 16, 16}, {ATI, 16, 8}, {ATI, 16, 16}, {ATI, 16, 16}},
     1,
     8,
     {4, 8},
     {4, 8}},
    {"an old Radeon on an old chipset", {{ATI, 5, 16}, {ATI, 8, 16}}, 1, 16, {2, 16}, {2, 16}},
    {"an Arc", {{INTEL, 32, 16}, {INTEL, 16, 8}, {INTEL, 2.5, 1}, {INTEL, 2.5, 1}}, 1, 8, {4, 8}, {4, 8}},
    {"an Intel GPU behind another switch",
     {{INTEL, 8, 4}, {INTEL, 8, 4}, {INTEL, 8, 4}, {INTEL, 16, 8}},
     3,
     4,
     {3, 4},
     {3, 4}},
};

#define PUT(folder, name, ...) temp_file(folder, name, arena_format(&arena, __VA_ARGS__))

static TestPath lay_out(const Machine *machine) {
    ScopedArena arena = {0};
    TestPath root = temp_folder(), folder = path_in(&root, "sys/devices/pci0000:00");
    for (size_t i = 0; i < COUNT_OF(machine->ports) && machine->ports[i].vendor; i++) {
        const Port *port = &machine->ports[i];
        bool is_gpu = i + 1 == COUNT_OF(machine->ports) || !port[1].vendor;
        folder = path_in(&folder, "0000:03:00.0");
        temp_file(&folder, "class", is_gpu ? "0x030000\n" : "0x060400\n");
        PUT(&folder, "vendor", "%#06x\n", port->vendor);
        PUT(&folder, "max_link_speed", "%.1f GT/s PCIe\n", port->gigatransfers);
        PUT(&folder, "max_link_width", "%g\n", port->lanes);
        temp_file(&folder, "current_link_speed", "2.5 GT/s PCIe\n");
        PUT(&folder, "current_link_width", "%g\n", i == machine->board ? machine->in_use : port->lanes);
    }
    temp_file(&root, "sys/bus/pci/devices/unused", "");
    ck_assert_int_eq(symlink(folder.text, path_in(&root, "sys/bus/pci/devices/0000:03:00.0").text), 0);
    return root;
}

START_TEST(each_machine_shows_its_slot_and_its_slowest_link) {
    for (const Machine *machine = machines; machine < machines + COUNT_OF(machines); machine++) {
        TestPath root = lay_out(machine);
        DeviceFacts device =
            device_from("{\"type\": \"gpu\", \"vendor\": \"Any\", \"pci\": \"0000:03:00.0\"}");
        Telemetry *telemetry = telemetry_open(&device, root.text);
        telemetry_describe(telemetry, &device);
        ck_assert_msg(device.pcie_width == machine->in_use &&
                          telemetry_link(telemetry).width == machine->in_use,
                      "%s: x%g in use", machine->name, device.pcie_width);
        ck_assert_msg(device.pcie_generation == machine->best[0] && device.pcie_max_width == machine->best[1],
                      "%s: Gen%g x%g at best", machine->name, device.pcie_generation, device.pcie_max_width);
        ck_assert_msg(device.pcie_slot_known == switch_of(machine->path[0] > 0) &&
                          fmax(device.pcie_path_generation, 0) == machine->path[0] &&
                          fmax(device.pcie_path_width, 0) == machine->path[1],
                      "%s: Gen%g x%g on the path", machine->name, device.pcie_path_generation,
                      device.pcie_path_width);
        fields_free(&device_layout, &device);
    }
}

/* `path` is its ports from a root down, and then its own address. */
static DeviceFacts gpu_at(const TestPath *root, const char *path, double numa_node) {
    ScopedArena arena = {0};
    TestPath folder = path_in(root, "sys/devices");
    char *name = NULL;
    for (char *rest = arena_copy(&arena, path); rest;) {
        folder = path_in(&folder, name = strsep(&rest, "/"));
        if (strncmp(name, "pci", 3) != 0)
            temp_file(&folder, "class", rest ? "0x060400\n" : "0x030200\n");
    }
    temp_file(root, "sys/bus/pci/devices/unused", "");
    ck_assert_int_eq(
        symlink(folder.text, path_in(root, arena_format(&arena, "sys/bus/pci/devices/%s", name)).text), 0);
    return device_from(arena_format(&arena, "{\"pci\": \"%s\", \"numa_node\": %g}", name, numa_node));
}

START_TEST(a_pair_is_joined_by_the_lowest_part_that_both_lie_under) {
    static const struct {
        const char *place;
        double numa_node;
        const char *path;
    } others[] = {
        {"pci0/port/top/a/inner/y/gpu1", 0, "PCIe, one switch"},
        {"pci0/port/top/ab/inner/x/gpu2", 0, "PCIe, several switches"},
        {"pci0/port2/gpu3", 0, "PCIe, one host bridge"},
        {"pci0/gpu4", 0, "PCIe, one host bridge"},
        {"pci01/port/gpu5", 0, "PCIe, two host bridges"},
        {"pci2/port/gpu6", 1, "PCIe, two NUMA nodes"},
    };
    ScopedArena arena = {0};
    TestPath root = temp_folder();
    DeviceFacts first = gpu_at(&root, "pci0/port/top/a/inner/x/gpu0", 0);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        DeviceFacts other = gpu_at(&root, others[i].place, others[i].numa_node);
        const char *there = arena_keep(&arena, telemetry_path(&first, &other, root.text));
        const char *back = arena_keep(&arena, telemetry_path(&other, &first, root.text));
        ck_assert_str_eq(there, others[i].path);
        ck_assert_str_eq(back, others[i].path);
        fields_free(&device_layout, &other);
    }
    fields_free(&device_layout, &first);
}

Suite *test_suite(void) {
    return SUITE_OF("pcie", each_machine_shows_its_slot_and_its_slowest_link,
                    a_pair_is_joined_by_the_lowest_part_that_both_lie_under);
}
