#include "base/memory.h"
#include "trace/python/python.h"
#include <math.h>

FILE *script_open(const Script *script, const char *extension) {
    SCOPED char *path = string_format("%s/%u.%s", script->folder, script->hosts[0]->process, extension);
    return fopen(path, "rbe");
}

KernelEvent *script_add_kernel(Script *script, TorchTrace *trace, Activity *launch, const RuntimeCall *call) {
    launch->link = (OperatorLink){trace, trace->launches.count};
    KernelEvent *kernel = ARENA_APPEND(script->arena, trace->launches.kernels, trace->launches.count);
    *kernel =
        (KernelEvent){.name = launch->name,
                      .launched_by = call,
                      .start = 1e-3 * (double)(launch->logged.start_ns - script->items[0]->logged.start_ns),
                      .correlation = (double)launch->logged.call,
                      .external_id = NAN,
                      .duration = (float)(1e6 * activity_seconds(launch)),
                      .groups = (float)(activity_threads(launch) / activity_group_size(launch)),
                      .group_size = (float)activity_group_size(launch)};
    return kernel;
}
