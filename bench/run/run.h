/* The parent's side of measuring: it finds a device, describes it, and makes a whole run on it. */
#pragma once

#include "bench/catalogue.h"
#include "bench/run/options.h"
#include "bench/run/tasks.h"

/* inventory.c: finds the machine's devices, each driver in a worker of its own, and chooses among them. */

typedef struct {
    const Backend *backend;
    Error reason;
    bool is_of_device; /* the driver listed others, so it is one device that does not answer */
} BackendNote;

/* Starts as {0}. */
typedef struct {
    Arena arena;
    DeviceInfo *devices;
    size_t count;
    BackendNote *notes; /* why a back end has no device, or a driver gave none */
    size_t note_count;
    const Backend *only; /* if not NULL, no other is searched */
    unsigned searched;   /* a bit for each back end */
} Inventory;

/* Adds the devices of one back end, or of all for NULL. None is searched twice. */
void inventory_search(Inventory *inventory, const char *backend_name, const Supervisor *supervisor);

/* `wanted` is an id, part of a name, several of those with commas between, "all" for each physical device
 * once, or NULL for the best GPU, else a CPU. It searches no more back ends than it must. The inventory owns
 * the result. */
DeviceInfo *inventory_choose(Inventory *inventory, const char *wanted, const Supervisor *supervisor,
                             size_t *count, Error *error);

/* Whether `wanted` asks for a node, however many devices that comes to. */
bool names_node(const char *wanted);

/* The device that made `base`: of the same identity, through the same back end. */
bool find_same_device(const Record *base, const Supervisor *supervisor, DeviceInfo *found, Error *error);

/* describe.c: describes a device and its host before any measuring. */

/* A record with no measurements yet. `info` gets the driver's exact version and, with `open_device`, the
 * memory that is free now. A driver that fails here only leaves them unknown. */
Record *describe_device(DeviceInfo *info, bool open_device, const Supervisor *supervisor);

/* request.c: what is asked of a run. */

typedef struct {
    char text[64];
} SweepId;

/* A curve's name in --only and --list. */
SweepId sweep_id(const char *name);

/* What `base` holds, at its sizes and with its soak. */
Request request_repeating(const Record *base, const char *only, unsigned rounds);

/* With `peer`, the id of a device, it is asked about that pair's row; with NULL, about any. */
bool request_wants_of_node(const Request *request, const NodeProbe *probe, const char *peer);
bool request_wants_node(const Request *request); /* any row that takes several devices */

/* Needs no device: every glob must name something, and every size a problem that has one. */
bool request_check(const Request *request, Error *error);

/* Refuses a size that does not fit, with the largest that does. */
bool request_check_sizes(const Request *request, const DeviceInfo *info, Error *error);

/* run.c: a whole run on one device. */

/* Fills a record that describe_device made. What cannot be measured is recorded with its reason; after an
 * interrupt the record holds what was finished, and is not complete. */
void run_measurements(Record *record, const Request *request, const DeviceInfo *device,
                      const Supervisor *supervisor);

/* Puts in the cache the programs that such a run will need. */
void run_compile(const Request *request, const DeviceInfo *info, const Supervisor *supervisor);

/* Adds `rounds` rounds to the tasks, over the stage's part of the progress bar. */
void run_rounds(Tasks *tasks, unsigned rounds, const DeviceInfo *info, const Supervisor *supervisor,
                Stage stage);
