#include "plot/chart/chart.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/units.h"
#include "record/roofs.h"
#include <ctype.h>
#include <string.h>

#define SEPARATOR " · "
#define DEVICE_COLUMNS 56
#define LONG_NAME 52 /* columns */
#define KEPT_HEAD 16

const char *name_of_roof(const char *roof) {
    const RoofType *type = roof_type_find(roof);
    return type ? type->label : roof;
}

const char *name_shortened(Arena *arena, const char *name, size_t columns) {
    return arena_keep(arena, utf8_shorten(name, columns));
}

static void drop_last_word(Text *text) {
    while (text->length &&
           (isalnum((unsigned char)text->data[text->length - 1]) || text->data[text->length - 1] == '_'))
        text->data[--text->length] = '\0';
}

/* The length of a namespace at `cursor` that is no plain word, or 0. */
static size_t unnamed_namespace(const char *cursor) {
    static const char *const spellings[] = {"(anonymous namespace)::", "<unnamed>::", "unnamed>::"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strncmp(cursor, spellings[i], strlen(spellings[i])) == 0)
            return strlen(spellings[i]);
    return 0;
}

const char *name_of_kernel(Arena *arena, const char *name) {
    bool returns_void = strncmp(name, "void ", 5) == 0;
    const char *parameters = strchr(name, '(');
    bool called = parameters && parameters > name && parameters[-1] != ' ' && strchr(parameters, '*');
    if (!returns_void && !called && !strstr(name, "::"))
        return name;
    ScopedText plain = {0};
    int depth = 0;
    for (const char *cursor = name + (returns_void ? 5 : 0); *cursor;) {
        size_t skipped = unnamed_namespace(cursor);
        if (skipped) {
            cursor += skipped;
        } else if (strncmp(cursor, "::", 2) == 0) {
            drop_last_word(&plain);
            cursor += 2;
        } else if (*cursor == '(' && depth == 0) {
            const char *launch = strstr(cursor, " #"); /* its number, under --per-launch */
            text_add(&plain, launch ? launch : "");
            break;
        } else {
            depth += (*cursor == '<') - (*cursor == '>');
            text_add_bytes(&plain, cursor++, 1);
        }
    }
    return plain.length ? arena_copy(arena, plain.data) : name;
}

/* The start of the word in which the name first differs from the one most like it. */
static size_t start_of_difference(const char *const *names, size_t count, const char *name) {
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        size_t shared = 0;
        while (name[shared] && name[shared] == names[i][shared])
            shared++;
        if (name[shared] != names[i][shared] && shared > start)
            start = shared;
    }
    while (start && !strchr("_ <", name[start - 1]))
        start--;
    return start;
}

void names_set_apart(Arena *arena, const char **names, size_t count) {
    SCOPED size_t *starts = allocate(count, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[i] = start_of_difference(names, count, names[i]);
    for (size_t i = 0; i < count; i++)
        if (starts[i] >= 2 * KEPT_HEAD && utf8_width(names[i]) >= LONG_NAME)
            names[i] =
                arena_format(arena, "%s%s", name_shortened(arena, names[i], KEPT_HEAD), names[i] + starts[i]);
}

const char *name_of_backend(const Record *record) {
    const char *backend = record->device.backend;
    return strings_equal(backend, "cuda") ? "CUDA" : strings_equal(backend, "opencl") ? "OpenCL" : backend;
}

static void add_part(Text *text, const char *prefix, const char *part, size_t columns) {
    if (!part || !*part)
        return;
    SCOPED char *shortened = utf8_shorten(part, columns);
    list_printf(text, SEPARATOR, "%s%s", prefix, shortened);
}

/* PoCL puts its own words before a CPU's name: "pthread-haswell-AMD EPYC". */
static const char *device_of(const Record *record) {
    const char *name = record->device.name;
    const char *cpu = record->host.cpu;
    if (record->label && strcmp(name, TYPED_ROOFS_NAME) == 0)
        return record->label;
    return cpu && *cpu && strstr(name, cpu) ? strstr(name, cpu) : name;
}

static const char *label_of(const Record *record) {
    return device_of(record) == record->label ? NULL : record->label;
}

/* What may tell records apart, in the order in which it is tried. */
typedef enum { TRAIT_DEVICE, TRAIT_LABEL, TRAIT_BACKEND, TRAIT_DRIVER, TRAIT_HOST, TRAIT_TIME, TRAITS } Trait;

static const char *trait_of(const Record *record, Trait trait) {
    const char *const traits[TRAITS] = {device_of(record),     label_of(record),  name_of_backend(record),
                                        record->device.driver, record->host.name, record->created};
    return traits[trait] ? traits[trait] : "";
}

const char *name_of_plot(Arena *arena, const Plot *plot) {
    if (plot->title)
        return plot->title;
    ScopedMap devices = {0};
    for (size_t i = 0; i < plot->record_count; i++)
        map_intern(&devices, device_of(plot->records[i]));
    ScopedText title = {0};
    FOR_EACH (device, devices.entries, devices.count)
        list_printf(&title, " and ", "%s", device->name);
    if (devices.count > 2 || (devices.count == 2 && utf8_width(text_string(&title)) > DEVICE_COLUMNS + 12))
        return arena_format(arena, "%zu devices compared", devices.count);
    return arena_copy(arena, text_string(&title));
}

const char *name_of_record(Arena *arena, const Plot *plot, size_t index) {
    const Record *record = plot->records[index];
    if (plot->legend && *plot->legend[index])
        return plot->legend[index];
    bool told_apart[PLOT_RECORDS_MAX] = {false};
    size_t alike = plot->record_count - 1;
    Text name = {0};
    for (Trait trait = 0; trait < TRAITS; trait++) {
        const char *own = trait_of(record, trait);
        size_t alike_before = alike;
        for (size_t other = 0; other < plot->record_count; other++) {
            if (!told_apart[other] && strings_differ(own, trait_of(plot->records[other], trait))) {
                told_apart[other] = true;
                alike--;
            }
        }
        if (alike < alike_before || trait == TRAIT_LABEL ||
            (plot->record_count == 1 && trait == TRAIT_DEVICE))
            add_part(&name, trait == TRAIT_DRIVER ? "driver " : "", own, DEVICE_COLUMNS);
    }
    if (alike || !name.length)
        list_printf(&name, SEPARATOR, "record %zu", index + 1);
    return arena_keep(arena, text_take(&name));
}

/* One line on a record's circumstances: "CUDA · driver 580.178 · power limit 700 W · 2026-12-25". */
static const char *describe_record(Arena *arena, const Record *record) {
    Text line = {0};
    add_part(&line, "", label_of(record), 48);
    add_part(&line, "", record->device.type == DEVICE_CPU ? "CPU" : NULL, 3);
    add_part(&line, "", name_of_backend(record), 12);
    add_part(&line, "driver ", record->device.driver, 28);
    double watts = record->device.power_limit_w;
    add_part(&line, "power limit ", watts > 0 ? quantity(watts, "W").text : NULL, 12);
    add_part(&line, "", record->complete ? NULL : "run cut short", 20);
    if (record->created && line.length)
        add_part(&line, "", arena_keep(arena, utf8_clean(record->created, strcspn(record->created, "T"))),
                 10);
    return arena_keep(arena, text_take(&line));
}

bool record_has_curve(const Record *record, const char *name) {
    return strcmp(name, SOAK_CURVE) == 0 ? record->soak_count > 0 : record_curve(record, name) != NULL;
}

Figure *figure_with_heading(const Plot *plot, Page page, const char *subject) {
    const Record *records[PLOT_RECORDS_MAX];
    Plot shown = {records, .title = plot->title};
    ScopedArena arena = {0};
    ScopedText absent = {0};
    for (size_t i = 0; i < plot->record_count; i++) {
        if (!plot->curve || record_has_curve(plot->records[i], plot->curve))
            records[shown.record_count++] = plot->records[i];
        else
            text_printf(&absent, "%s%s",
                        absent.length ? ", " : "Not measured: ", name_of_record(&arena, plot, i));
    }
    const char *name = name_of_plot(&arena, &shown);
    const char *circumstances = shown.record_count == 1 ? describe_record(&arena, records[0]) : "";
    const char *lead = !subject ? "Roofline" : plot->title ? subject : name;
    const char *subtitle = *circumstances ? arena_format(&arena, "%s · %s", lead, circumstances) : lead;
    Figure *figure = figure_new(page, subject && !plot->title ? subject : name);
    layout_heading(figure, subject || *circumstances ? subtitle : "");
    if (absent.length && page.titled)
        layout_note(figure, absent.data);
    return figure;
}
