#include "bench/user/cases.h"
#include <string.h>

typedef struct {
    KernelSweep *sweep;
    Text shown;
    Error *error;
    bool reference_failed;
} Building;

/* An answer has these for the case and for its reference, each ended by a NUL. */
typedef enum { PART_LOG, PART_SYMBOL, PART_ADDITION, PART_ERROR, PART_COUNT } Part;

static void build_case(Device *device, const KernelCase *own, const char *path, Text parts[PART_COUNT]) {
    Source source = {path, own->source, ""};
    Error error, second;
    bool plain = !own->kernel[identifier_length(own->kernel)];
    ScopedText binary = {0}, ignored = {0};
    void *program = plain ? device->backend->build(device, &source, &binary, &parts[PART_LOG], &error) : NULL;
    if (program && device->backend->kernel(device, program, own->kernel, &(Kernel){0}, &error))
        return;
    if (!device->backend->find_symbol ||
        !device->backend->find_symbol(&device->info, &source, own->kernel, &parts[PART_ADDITION],
                                      &parts[PART_SYMBOL], plain ? &ignored : &parts[PART_LOG],
                                      plain ? &second : &error))
        text_add(&parts[PART_ERROR], error.message);
}

/* Cases that differ only in their launch share a program, so the last answer for each side is kept. */
static void examine(void *context, size_t index, Trial *trial, Text *answer) {
    static struct {
        const char *source;
        Text parts[PART_COUNT];
    } last[2];
    const KernelCase *own = &((Building *)context)->sweep->cases[index];
    for (size_t side = 0; own; side++, own = own->reference) {
        if (!last[side].source || strcmp(last[side].source, own->source) != 0) {
            for (Part part = PART_LOG; part < PART_COUNT; part++)
                text_clear(&last[side].parts[part]);
            build_case(trial->session->device, own, trial->benchmark->files, last[side].parts);
        }
        last[side].source = own->source;
        for (Part part = PART_LOG; part < PART_COUNT; part++)
            text_add_bytes(answer, text_string(&last[side].parts[part]),
                           strlen(text_string(&last[side].parts[part])) + 1);
    }
}

/* A log is known again by its first message: drivers end theirs with names of temporary files. */
static void show_once(Building *building, const char *log) {
    const char *start = strstr(log, "error") ? strstr(log, "error") : log + strspn(log, " \r\n");
    while (start > log && start[-1] != '\n')
        start--;
    SCOPED char *line = string_format("%.*s", (int)strcspn(start, "\n"), start);
    if (!strstr(text_string(&building->shown), line))
        building->sweep->show_log(log);
    text_printf(&building->shown, "%s\n", line);
}

static void take(void *context, size_t index, const Text *answer, const Error *loss) {
    (void)loss;
    Building *building = context;
    KernelCase *first = &building->sweep->cases[index];
    const char *at = answer ? answer->data : NULL;
    for (KernelCase *own = first; own && at; own = own->reference) {
        const char *parts[PART_COUNT];
        for (Part part = PART_LOG; part < PART_COUNT; at += strlen(at) + 1)
            parts[part++] = at;
        show_once(building, parts[PART_LOG]);
        if (*parts[PART_ERROR] && own == first) {
            task_close(&building->sweep->tasks.tasks[index], STATUS_FAILED, parts[PART_ERROR]);
        } else if (*parts[PART_ERROR]) {
            building->reference_failed = !FAIL(building->error, "--reference: %s", parts[PART_ERROR]);
        } else if (*parts[PART_SYMBOL]) {
            own->source = arena_format(&building->sweep->arena, "%s%s", own->source, parts[PART_ADDITION]);
            own->symbol = arena_copy(&building->sweep->arena, parts[PART_SYMBOL]);
        }
    }
}

bool first_build(KernelSweep *sweep, Error *error) {
    Building building = {.sweep = sweep, .error = error};
    case_step_run(&(CaseStep){"Building", &building, examine, take}, sweep, NULL);
    text_free(&building.shown);
    return !building.reference_failed;
}
