/* What differs between the products of one architecture, and no driver tells: tensor rates that are cut, and
 * the rate of a memory whose pins are not reported. docs/hardware.md gives the sources. */
#include "calib/products.h"
#include "calib/chips.h"
#include "record/measurements.h"
#include "record/vendor.h"
#include <math.h>

/* Per clock and multiprocessor, with 16-bit inputs and 32-bit sums, where the chip's limit is not the same
 * for all its products: that of a GeForce. The other cards have twice as much, but for those named here. */
#define HALF_RATE_CHIPS "sm_72,sm_75,sm_86,sm_89,sm_120,sm_121"
#define HALF_RATE 512
#define HALF_RATE_PRODUCTS "*GeForce*,* A10G,* L20,* L40"
#define ORIN_HALF_RATE 1024

#define TURING_WITHOUT_TENSOR_CORES "*GTX 16*,* MX[45]*,* T[0-9][0-9][0-9]*"
#define MINING_CARDS "*CMP *"
#define H20 "* H20,* H20-*,* H20 *"
#define H20_TENSOR_SHARE 0.23

/* The first row that fits counts. A power mode may turn off some of a Jetson's units, so its memory tells
 * more. */
typedef struct {
    const char *architectures; /* globs */
    double least_units, least_gib;
    double fastest_gbs, slowest_gbs; /* of the products that fit; 0 if they are the same */
} MemoryType;

// clang-format off
static const MemoryType memories[] = {
    {"sm_72", .least_units = 8, .fastest_gbs = 136.5}, /* AGX Xavier */
    {"sm_72", .least_gib = 20, .fastest_gbs = 136.5},
    {"sm_72", 6, 10, 59.7, 51.2},                      /* Xavier NX with 16 GB */
    {"sm_72", 0, 10, 136.5, 51.2},                     /* either, with 16 GB */
    {"sm_72", 0, 0, 85.3, 51.2},                       /* Xavier NX, and AGX Xavier with 8 GB */
    {"sm_87", .least_units = 9, .fastest_gbs = 204.8}, /* AGX Orin */
    {"sm_87", .least_gib = 20, .fastest_gbs = 204.8},
    {"sm_87", .least_gib = 10, .fastest_gbs = 102.4},  /* Orin NX with 16 GB */
    {"sm_87", 0, 5, 102.4, 68.3},                      /* Orin NX and Orin Nano with 8 GB */
    {"sm_87", 0, 0, 51.2, 34.1},                       /* Orin Nano with 4 GB */
    {"sm_101,sm_110,sm_121", .fastest_gbs = 273},      /* Thor, GB10 */

    /* A partition of an Instinct has fewer units, and fits no row. */
    {"gfx908", 120, .fastest_gbs = 1229},
    {"gfx90a", 104, .fastest_gbs = 1638},
    {"gfx942", 228, 0, 6000, 5300},
    {"gfx950", 256, .fastest_gbs = 8000},
    {"gfx1010", 18, 0, 448, 288},
    {"gfx1030", 30, 0, 576, 512},
    {"gfx1031", 18, 0, 432, 320},
    {"gfx1032", 14, 0, 280, 224},
    {"gfx1100", 48, 0, 960, 864},
    {"gfx1100", 42, .fastest_gbs = 800},
    {"gfx1100", 35, 40, .fastest_gbs = 864},
    {"gfx1100", 35, .fastest_gbs = 576},
    {"gfx1101", 30, 0, 624, 432},
    {"gfx1101", 27, .fastest_gbs = 432},
    {"gfx1102", 14, 0, 288, 172},
    {"gfx1200", 14, 0, 320, 288},
    {"gfx1201", 28, .fastest_gbs = 640},

    {"xe-12.55", 448, 0, 560, 512},                    /* Arc A750, A770 */
    {"xe-12.56", 128, 0, 186, 112},                    /* Arc A380, A370M */
    {"xe-20.1", 160, .fastest_gbs = 456},              /* Arc B580 */
    {"xe-20.1", 144, .fastest_gbs = 380},              /* Arc B570 */
};

/* NVIDIA's data-centre products. A rate that is expected by the unit would not show a lost one. */
static const struct {
    const char *names; /* globs */
    double units, bus_bits;
} sizes[] = {
    {"*V100*", 80, 4096},
    {"Tesla T4", 40, 256},
    {"* A100,* A100[- ]*,* A800[- ]*", 108, 5120},
    {"* A30", 56, 3072},
    {"* A10", 72, 384},
    {"* A10G", 80, 384},
    {"* A40", 84, 384},
    {"* L4", 58, 192},
    {"* L40,* L40S", 142, 384},
    {"* H100 PCIe*", 114, 5120},
    {"* H100*,* H200*,* GH200*", 132, 5120},
    {"* B200*,* B300*,* GB200*", 148, 7680},
};
// clang-format on

DeviceFacts product_size(const char *name) {
    FOR_EACH (row, sizes, COUNT_OF(sizes))
        if (id_matches(row->names, name))
            return (DeviceFacts){
                .compute_units = row->units, .memory_bus_bits = row->bus_bits, .memory_bytes = NAN};
    return (DeviceFacts){.compute_units = NAN, .memory_bus_bits = NAN, .memory_bytes = NAN};
}

static bool is_chip(const char *architectures, const DeviceFacts *device) {
    return device->architecture && id_matches(architectures, device->architecture);
}

static const MemoryType *memory_of(const DeviceFacts *device) {
    FOR_EACH (row, memories, COUNT_OF(memories))
        if (fmax(device->compute_units, 0) >= row->least_units &&
            fmax(device->memory_bytes, 0) >= row->least_gib * 0x1p30 && is_chip(row->architectures, device))
            return row;
    return NULL;
}

double product_dram_limit(const DeviceFacts *device) {
    const bool is_module = vendor_of(device->vendor) == VENDOR_NVIDIA && device->unified_memory == SWITCH_ON;
    const MemoryType *memory = is_module && device->memory_bytes > 0 ? memory_of(device) : NULL;
    return memory ? 1e9 * memory->fastest_gbs : NAN;
}

/* A MIG instance has its own part of the pins, in step with its units, and a driver may report either. */
static ProductRate dram_rate(const DeviceFacts *device, const RoofType *roof) {
    enum { MOST_UNITS = 160 };
    DeviceFacts whole = *device;
    whole.mig = SWITCH_OFF;
    const double pins = chip_limit(&whole, roof, NAN);
    if (!isnan(pins))
        return (ProductRate){
            pins, device->mig == SWITCH_ON ? pins * device->compute_units / MOST_UNITS : pins, true};
    const MemoryType *memory = memory_of(device);
    if (!memory)
        return (ProductRate){NAN, NAN, false};
    return (ProductRate){1e9 * memory->fastest_gbs,
                         1e9 * (memory->slowest_gbs > 0 ? memory->slowest_gbs : memory->fastest_gbs), true};
}

static double half_rate_of(const DeviceFacts *device) {
    return is_chip(HALF_RATE_CHIPS, device) ? HALF_RATE : is_chip("sm_87", device) ? ORIN_HALF_RATE : NAN;
}

const RoofType *product_main_tensor_roof(const DeviceFacts *device) {
    const RoofType *bf16 = roof_type_find("tensor.bf16"), *fp16 = roof_type_find("tensor.fp16");
    if (is_chip("sm_75", device) && id_matches(TURING_WITHOUT_TENSOR_CORES, device->name))
        return NULL;
    if (!isnan(half_rate_of(device)))
        return is_chip("sm_7?", device) ? fp16 : bf16;
    return chip_per_clock(device->architecture, bf16) > 0   ? bf16
           : chip_per_clock(device->architecture, fp16) > 0 ? fp16
                                                            : NULL;
}

/* Of the matrix instructions, only mma.sync and wgmma have run on hardware. */
static ProductRate tensor_rate(const DeviceFacts *device, const RoofType *roof, double clock_hz) {
    const RoofType *main = product_main_tensor_roof(device);
    const Features features = chip_features(device->architecture);
    const bool is_reached = (features & HAS_WGMMA) || (roof == main && is_chip("sm_*", device) &&
                                                       !(features & (HAS_TCGEN05 | HAS_VOLTA_MMA)));
    const double limit =
        chip_limit(device, roof, clock_hz) * (id_matches(H20, device->name) ? H20_TENSOR_SHARE : 1);
    if (!main || !isnan(limit) || id_matches("tensor.fp64,tensor.fp32", roof->name))
        return (ProductRate){limit, limit, is_reached};
    /* No other format is slower than the 16-bit ones, but for tf32. */
    const double least = half_rate_of(device) * device->compute_units * clock_hz *
                         (id_matches("tensor.tf32", roof->name) ? 0.5 : 1);
    return (ProductRate){roof == main && !id_matches(HALF_RATE_PRODUCTS, device->name) ? 2 * least : least,
                         least, is_reached};
}

ProductRate product_rate(const DeviceFacts *device, const RoofType *roof, double clock_hz) {
    if (roof->flags & ROOF_MEMORY_CLOCK)
        return dram_rate(device, roof);
    if (id_matches(MINING_CARDS, device->name) ||
        (id_matches("fp64,tensor.fp64", roof->name) && id_matches("*H800*," H20, device->name)))
        return (ProductRate){NAN, NAN, false};
    if (roof->flags & ROOF_TENSOR)
        return tensor_rate(device, roof, clock_hz);
    /* Rafter's kernels reach every roof on Hopper. Elsewhere only these two have published figures, and those
     * of a Radeon are often without dual issue. */
    const double limit = chip_limit(device, roof, clock_hz);
    const Features features = chip_features(device->architecture);
    return (ProductRate){limit, features & HAS_DUAL_ISSUE ? limit / 2 : limit,
                         (features & HAS_WGMMA) || id_matches("fp32,fp64", roof->name)};
}
