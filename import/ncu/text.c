/* Nsight Compute's plain text: a heading for each launch, then tables whose dashed rules give the columns. */
#include "base/memory.h"
#include "import/ncu/ncu.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where the unit and the last column (the value, or a summary's mean) start; 0 outside a table of metrics. */
typedef struct {
    size_t unit, unit_end, value;
} Layout;

/* "name(args) (8, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 9.0"; before 2022, a date stands in
 * place of the shape. Gives where the part after them starts, or NULL. */
static const char *heading_tail(const char *line) {
    const char *tail = strstr(line, ", Context ");
    if (tail && strstr(tail, ", Stream "))
        return tail;
    tail = strstr(line, ", Device ");
    return tail && strstr(tail, ", Invocations ") ? tail : NULL;
}

bool ncu_text_starts_at(const char *line) {
    return heading_tail(line) != NULL;
}

static const char *after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : "";
}

static char *last_of(char *text, const char *part) {
    char *last = NULL;
    for (char *found = strstr(text, part); found; found = strstr(found + 1, part))
        last = found;
    return last;
}

static void read_heading(Ncu *ncu, const char *line, const char *tail) {
    SCOPED char *name = utf8_clean(line, (size_t)(tail - line));
    const char *grid = "", *block = "";
    char *cross = last_of(name, ")x("), *end = NULL;
    if (cross) {
        cross[1] = '\0';
        block = cross + 2;
        end = last_of(name, " (");
        grid = end ? end + 1 : "";
    } else {
        end = last_of(name, ", 20");
    }
    if (end)
        *end = '\0';
    char capability[8];
    const char *version = after(tail, ", CC ");
    (void)snprintf(capability, sizeof capability, "%.*s", (int)strcspn(version, ","), version);
    ncu_start_launch(ncu, name, grid, block, capability);
    ncu->launches = fmax(strtod(after(tail, ", Invocations "), NULL), 1);
}

static bool read_rule(const char *line, Layout *layout) {
    if (line[strspn(line, " -")] || !strstr(line, "---"))
        return false;
    Layout found = {0};
    size_t columns = 0;
    for (const char *at = strchr(line, '-'); at; at = strchr(at, '-')) {
        found.value = (size_t)(at - line);
        at += strspn(at, "-");
        if (++columns == 2) {
            found.unit = found.value;
            found.unit_end = (size_t)(at - line);
        }
    }
    *layout = columns == 3 || columns == 5 ? found : (Layout){0};
    return true;
}

/* Copies a trimmed part of the line. */
static const char *cut(const Text *line, size_t start, size_t end, char *buffer, size_t size) {
    end = end < line->length ? end : line->length;
    while (start < end && line->data[start] == ' ')
        start++;
    while (end > start && line->data[end - 1] == ' ')
        end--;
    size_t length = end > start && end - start < size ? end - start : 0;
    if (length)
        memcpy(buffer, line->data + start, length);
    buffer[length] = '\0';
    return buffer;
}

static void read_metric(Ncu *ncu, const Layout *layout) {
    const Text *line = &ncu->rows->lines.line;
    char metric[128], unit[48], value[96];
    cut(line, 0, layout->unit, metric, sizeof metric);
    cut(line, layout->unit, layout->unit_end, unit, sizeof unit);
    cut(line, layout->value, line->length, value, sizeof value);
    if (!ncu->rows->lines.terminated && *metric) /* a table ends with a rule */
        rows_fail_short(ncu->rows);
    else
        ncu_store_named(ncu, metric, unit, value);
}

static void read_text(Import *import, Rows *rows) {
    Ncu ncu = ncu_open(import, rows);
    Layout layout = {0};
    lines_hold(&rows->lines);
    while (lines_next(&rows->lines)) {
        const char *line = text_string(&rows->lines.line), *tail = heading_tail(line);
        if (tail)
            read_heading(&ncu, line, tail);
        else if (strstr(line, "==PROF== Disconnected"))
            ncu_start_run(&ncu);
        else if (!read_rule(line, &layout) && layout.unit && rows->lines.line.length > layout.value)
            read_metric(&ncu, &layout);
    }
    ncu_close(&ncu);
}

const Reader ncu_text_reader = {&ncu_source, .read = read_text};
