/* Before a run, puts the hook in place. After it, keeps the steady part of each process that has imported
 * PyTorch or JAX. */
#include "base/embedded.h"
#include "base/file.h"
#include "trace/python/python.h"
#include <math.h>
#include <stdlib.h>

#define HOOK_FOLDER "trace/python/"

const char *python_prepare(Arena *arena, const char *folder, Error *error) {
    const char *hook = arena_format(arena, "%s/" HOOK_FOLDER, folder), *own = getenv("PYTHONPATH");
    bool is_written = folder_prepare(hook, error);
    for (const EmbeddedFile *file = embedded_files; is_written && file->path; file++)
        if (string_starts_with(file->path, HOOK_FOLDER))
            is_written = file_write(arena_keep(arena, path_in_folder(folder, file->path)), file->data,
                                    file->length, FILE_REPLACE, error);
    return is_written ? arena_format(arena, "PYTHONPATH=%s%s%s", hook, own && *own ? ":" : "", own ? own : "")
                      : NULL;
}

/* Each device's time is added to the timeline's, so its steps are too. */
static double count_devices(const Script *script) {
    ScopedMap devices = {0};
    for (size_t i = 0; i < script->count; i++)
        if (script->items[i]->selected)
            map_put(&devices, script->items[i]->logged.device, &devices);
    return (double)devices.count;
}

static Steady select_steady(Script *script) {
    Steady steady = select_recorded(script);
    if (!steady.steps) {
        steady = select_repeats(script);
        join_xla(script);
    }
    if (!steady.steps)
        return steady;
    Import *import = script->import;
    import_add_steps(import, steady.steps * count_devices(script));
    import->idle.seconds = fmax(import->idle.seconds, 0) + steady.steps * steady.idle.seconds;
    import->idle.launch_seconds =
        fmax(import->idle.launch_seconds, 0) + steady.steps * steady.idle.launch_seconds;
    return steady;
}

static char *describe(Steady steady, size_t processes) {
    Text text = {0};
    if (steady.first_step)
        text_printf(&text, "Kept %u step%s, from call %u of the optimizer or the model on", steady.steps,
                    steady.steps > 1 ? "s" : "", steady.first_step);
    else
        text_printf(&text, "Kept the last %u repeats of the same launches, as steps", steady.steps);
    if (processes > 1)
        text_printf(&text, ", in each of %zu processes", processes);
    text_add(&text, "; --whole-run keeps all.");
    if (!isnan(steady.idle.seconds))
        text_add(&text, " The idle time is the mean of other steps, which ran without PyTorch's profiler.");
    return text_take(&text);
}

void python_select(Arena *arena, Import *import, Activities *timed, const char *folder) {
    Script *scripts = arena_allocate(arena, timed->process_count, sizeof *scripts);
    for (size_t i = 0; i < timed->process_count; i++)
        scripts[i] = (Script){arena, import, timed, .folder = folder};
    for (size_t i = 0; i < timed->host_count; i++) {
        Script *script = &scripts[timed->hosts[i].log];
        *ARENA_APPEND(arena, script->hosts, script->host_count) = &timed->hosts[i];
    }
    for (size_t i = 0; timed->host_count && i < timed->count; i++) {
        Script *script = &scripts[timed->items[i].log];
        *ARENA_APPEND(arena, script->items, script->count) = &timed->items[i];
    }
    Steady some = {0};
    size_t steady_count = 0, script_count = 0;
    FOR_EACH (script, scripts, timed->process_count) {
        if (!script->host_count || !script->count)
            continue;
        const Steady steady = select_steady(script);
        script_count++;
        if (steady.steps) {
            some = steady;
            steady_count++;
            script->count = 0; /* those that are left have no steady part */
        }
    }
    for (size_t i = 0; steady_count && i < timed->process_count; i++)
        for (size_t j = 0; j < scripts[i].count; j++)
            scripts[i].items[j]->selected = false;
    if (steady_count && import->record->source)
        import->record->source->kept = describe(some, steady_count);
    else if (script_count && !steady_count)
        record_warn(import->record,
                    "the script has no steps that repeat, so all of it is placed, with its start-up; "
                    "let it run six steps or more");
}
