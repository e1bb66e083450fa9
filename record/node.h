/* What a record says of the other devices of its node, and of the links to them. */
#pragma once

#include "record/record.h"

enum { NODE_DEVICES_MAX = 64 };

/* Where an NVLink leads, if not to a known PCI address. */
#define NVLINK_DOWN "down"
#define NVLINK_TO_SWITCH "switch"
#define NVLINK_UP "up"

/* A neighbour's path. bench/telemetry/pcie.c words the others. */
#define PATH_SAME_DEVICE "same device"
#define PATH_NVSWITCH "NVSwitch"
#define PATH_NVLINK "NVLink" /* and then how many */
#define PATH_ONE_SWITCH "PCIe, one switch"
#define PATH_TWO_BRIDGES "PCIe, two host bridges"
#define PATH_TWO_NUMA_NODES "PCIe, two NUMA nodes"
#define PATH_UNKNOWN "unknown"

size_t nvlinks_to(const DeviceFacts *device, const char *end);
size_t nvlinks_up(const DeviceFacts *device);
bool is_by_nvlink(const Neighbour *link);

/* "peer.copy.3" from "peer.copy" and "cuda:3". The caller frees it. */
char *pair_id(const char *base, const char *device_id);

/* The device that the row of a pair names. NULL for any other row. */
const Neighbour *neighbour_of_row(const Record *record, const char *id);

/* What `record` says of the device of `other`, or NULL. */
const Neighbour *neighbour_of_record(const Record *record, const Record *other);

/* Whether the row `id` is of other slots in the two records, which are joined in another way. A job that sees
 * some of a node's devices numbers them from 0. */
bool are_of_other_links(const Record *a, const Record *b, const char *id);
