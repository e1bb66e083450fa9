#include "bench/backend/backend.h"

#include "base/memory.h"
#include <stdio.h>
#include <string.h>

void device_info_set_text(char *field, size_t capacity, const char *bytes, size_t length) {
    SCOPED char *clean = utf8_clean(bytes, length);
    size_t kept = strnlen(clean, capacity - 1);
    while (kept > 0 && (clean[kept] & 0xc0) == 0x80)
        kept--;
    memcpy(field, clean, kept);
    field[kept] = '\0';
}

void device_info_set_uuid(DeviceInfo *info, const unsigned char bytes[16]) {
    static const unsigned char none[16];
    if (memcmp(bytes, none, sizeof none) == 0)
        return;
    ScopedText text = {0};
    text_add(&text, "GPU-");
    for (int i = 0; i < 16; i++)
        text_printf(&text, "%s%02x", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", bytes[i]);
    snprintf(info->uuid, sizeof info->uuid, "%s", text.data);
}

void device_info_set_pci(DeviceInfo *info, unsigned domain, unsigned bus, unsigned slot, unsigned function) {
    snprintf(info->pci, sizeof info->pci, "%04x:%02x:%02x.%x", domain & 0xffff, bus & 0xff, slot & 0xff,
             function & 7);
}

void device_info_set_capability(DeviceInfo *info, unsigned major, unsigned minor) {
    info->capability = major * 100 + minor * 10;
    if (major)
        snprintf(info->architecture, sizeof info->architecture, "sm_%u", info->capability / 10);
}

Features device_info_chip_features(const DeviceInfo *info) {
    bool few_registers = info->type != DEVICE_GPU || info->vendor == VENDOR_INTEL ||
                         info->vendor == VENDOR_ARM || info->vendor == VENDOR_QUALCOMM;
    if (!info->capability)
        return chip_features(info->architecture) | (few_registers ? HAS_FEW_REGISTERS : 0);
    /* These hold for every NVIDIA chip, in the table or not. Inline PTX reaches half precision even where the
     * driver does not list it. */
    Features nvidia = HAS_INLINE_PTX | HAS_FP16 | HAS_FP16_FMA | HAS_SCALAR_WARPS | HAS_255_REGISTERS;
    char architecture[sizeof info->architecture];
    snprintf(architecture, sizeof architecture, "sm_%u", info->capability / 10);
    return nvidia | (chip_features(architecture) & ~info->unreachable);
}
