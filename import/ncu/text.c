/* Nsight Compute's plain text: a heading for each launch, then tables whose dashed rules give the columns. */
#include "base/memory.h"
#include "import/ncu/ncu.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

/* A table has a metric, its unit and its value; a summary's has the least, the most and the mean. */
static void read_metric(Ncu *ncu, Rows *rows) {
    const size_t value = rows->edge_count;
    if ((value != 2 && value != 4) || rows->lines.line.length <= rows->edges[value - 1] + 1)
        return;
    rows_split(rows, SEPARATOR_ALIGNED);
    if (!rows->lines.terminated && *rows_cell(rows, 0)) /* a table ends with a rule */
        rows_fail_short(rows);
    else
        ncu_store_named(ncu, rows_cell(rows, 0), rows_cell(rows, 1), rows_cell(rows, value));
}

static void read_text(Import *import, Rows *rows) {
    Ncu ncu = ncu_open(import, rows);
    rows->edge_count = 0;
    lines_hold(&rows->lines);
    while (lines_next(&rows->lines)) {
        const char *line = text_string(&rows->lines.line), *tail = heading_tail(line);
        if (tail)
            read_heading(&ncu, line, tail);
        else if (strstr(line, "==PROF== Disconnected"))
            ncu_start_run(&ncu);
        else if (!strstr(line, "---") || !rows_take_rule(rows))
            read_metric(&ncu, rows);
    }
    ncu_close(&ncu);
}

const Reader ncu_text_reader = {&ncu_source, .read = read_text};
