#include "base/memory.h"
#include "base/units.h"
#include "import/text/text.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void rows_close(Rows *rows) {
    lines_close(&rows->lines);
    text_free(&rows->cells);
    free(rows->starts);
}

static bool is_blank(const Rows *rows, char c) {
    return c == ' ' || (c == '\t' && rows->separator != '\t');
}

static const char *cell_end(const Rows *rows, const char *at) {
    if (rows->separator != SEPARATOR_GAP)
        return strchrnul(at, rows->separator);
    while (*at && !(at[0] == ' ' && at[1] == ' '))
        at++;
    return at;
}

/* Adds a quoted cell's text and gives what follows its closing quote, or NULL if the line has none. */
static const char *add_quoted(Rows *rows, const char *at) {
    for (;;) {
        const char *quote = strchrnul(at, '"');
        bool doubled = quote[0] && quote[1] == '"';
        text_add_bytes(&rows->cells, at, (size_t)(quote - at) + doubled);
        if (!doubled)
            return *quote ? quote + 1 : NULL;
        at = quote + 2;
    }
}

static void start_cell(Rows *rows) {
    if (rows->count == rows->capacity) {
        rows->capacity = 2 * rows->capacity + 32;
        rows->starts = resize(rows->starts, rows->capacity, sizeof *rows->starts);
    }
    rows->starts[rows->count++] = rows->cells.length;
}

/* `end` points at a separator or terminator, which makes room for the cell's own terminator. */
static void end_cell(Rows *rows, const char *rest, const char *end) {
    size_t *start = &rows->starts[rows->count - 1];
    text_add_bytes(&rows->cells, rest, (size_t)(end - rest) + 1);
    size_t last = rows->cells.length - 1;
    while (last > *start && is_blank(rows, rows->cells.data[last - 1]))
        last--;
    rows->cells.data[last] = '\0';
    while (rows->cells.data[*start] == ' ')
        ++*start;
    const char *cell = rows->cells.data + *start; /* Markdown's bold */
    if (rows->separator == '|' && last > *start + 4 && !strncmp(cell, "**", 2) &&
        !strcmp(rows->cells.data + last - 2, "**")) {
        rows->cells.data[last - 2] = '\0';
        *start += 2;
    }
}

/* Returns whether the line ends inside quotes. */
static bool add_line(Rows *rows, bool in_quotes) {
    for (const char *at = text_string(&rows->lines.line);; at++, in_quotes = false) {
        if (!in_quotes) {
            start_cell(rows);
            while (is_blank(rows, *at))
                at++;
            in_quotes = *at == '"';
            at += in_quotes;
        }
        if (in_quotes && !(at = add_quoted(rows, at)))
            return true;
        const char *end = cell_end(rows, at);
        end_cell(rows, at, end);
        if (!*(at = end))
            return false;
    }
}

static void add_aligned(Rows *rows) {
    const char *line = text_string(&rows->lines.line);
    size_t length = rows->lines.line.length;
    rows->misaligned = false;
    for (size_t i = 0, start = 0; i <= rows->edge_count; i++) {
        size_t end = i < rows->edge_count && rows->edges[i] < length ? rows->edges[i] : length;
        rows->misaligned |= end > 0 && end < length && line[end - 1] != ' ' && line[end] != ' ';
        start_cell(rows);
        end_cell(rows, line + start, line + end);
        start = end;
    }
}

static bool start_row(Rows *rows) {
    text_clear(&rows->cells);
    rows->count = 0;
    if (rows->separator != SEPARATOR_ALIGNED)
        return add_line(rows, false);
    add_aligned(rows);
    return false;
}

static void end_row(Rows *rows, bool in_quotes) {
    rows->open_quote = in_quotes;
    if (in_quotes)
        text_add_bytes(&rows->cells, "", 1);
    while (rows->count && !*rows_cell(rows, rows->count - 1))
        rows->count--;
}

void rows_split(Rows *rows, char separator) {
    rows->separator = separator;
    end_row(rows, start_row(rows));
}

bool rows_complete(Rows *rows) {
    size_t first_line = rows->lines.number;
    bool in_quotes = start_row(rows);
    while (in_quotes && rows->cells.length + rows->count <= LINE_LIMIT_BYTES && lines_next(&rows->lines)) {
        text_add(&rows->cells, "\n");
        in_quotes = add_line(rows, true);
    }
    end_row(rows, in_quotes);
    if (in_quotes) {
        rows->lines.number = first_line;
        return lines_fail(&rows->lines,
                          "a quote is never closed; if the file was cut short, export it again");
    }
    return true;
}

bool rows_next(Rows *rows) {
    while (lines_next(&rows->lines) && rows_complete(rows))
        if (rows->count)
            return true;
    return false;
}

bool rows_next_of_table(Rows *rows, size_t name, const char *name_heading, size_t last) {
    while (rows_next(rows)) {
        const char *first = rows_cell(rows, 0);
        bool banner = strncmp(first, "==", 2) == 0;
        if (banner && strstr(first, " result:"))
            return false;
        if (is_one_of(rows_cell(rows, name), name_heading)) {
            lines_hold(&rows->lines);
            return false;
        }
        if (!banner && rows->count > 1)
            return rows->count > last || rows_fail_short(rows);
    }
    return false;
}

bool rows_take_rule(Rows *rows) {
    const char *line = text_string(&rows->lines.line), *at = strchr(line, '-');
    if (!at || line[strspn(line, " -")])
        return false;
    for (rows->edge_count = 0; rows->edge_count < COUNT_OF(rows->edges) && (at = strstr(at, " -")); at++)
        rows->edges[rows->edge_count++] = (size_t)(at - line);
    return true;
}

void rows_align(Rows *rows) {
    if (rows->separator != SEPARATOR_GAP)
        return;
    rows->separator = SEPARATOR_ALIGNED;
    const char *line = text_string(&rows->lines.line), *at = line;
    rows->edge_count = 0;
    for (size_t i = 0;
         i + 1 < rows->count && i < COUNT_OF(rows->edges) && (at = strstr(at, rows_cell(rows, i))); i++) {
        at += strlen(rows_cell(rows, i));
        rows->edges[rows->edge_count++] = (size_t)(at - line);
    }
    do {
        if (!lines_next(&rows->lines))
            return;
        line = text_string(&rows->lines.line);
    } while (!line[strspn(line, " ")]);
    if (!rows_take_rule(rows))
        lines_hold(&rows->lines);
}

bool rows_next_with_number(Rows *rows, size_t number, size_t last) {
    for (bool after_gap = false; lines_next(&rows->lines); after_gap = true) {
        const char *line = text_string(&rows->lines.line);
        bool banner = strncmp(line, "==", 2) == 0;
        rows_split(rows, rows->separator);
        if (rows->open_quote && (!after_gap || *line == '"') && !banner && !rows_complete(rows))
            return false;
        line = text_string(&rows->lines.line);
        const char *cell = rows_cell(rows, number);
        bool numeric = !banner && isdigit((unsigned char)*cell);
        if (numeric && rows->separator == SEPARATOR_ALIGNED && rows->misaligned)
            return lines_fail(
                &rows->lines,
                "the row does not line up with its header; give the tool's output unchanged, or as CSV");
        if (numeric)
            return (!rows->open_quote || rows_complete(rows)) &&
                   (rows->count > last || rows_fail_short(rows));
        bool ends = banner ? strstr(line, " result:") != NULL
                           : rows->count > 1 && (after_gap || strstr(line, "Name"));
        if (ends) {
            lines_hold(&rows->lines);
            return false;
        }
        if (!banner && rows->count > 1 && strpbrk(line, "0123456789"))
            return lines_fail(&rows->lines, "'%.40s' is not a time; export the file again", cell);
        if (!banner && rows->count && rows->count <= number && !rows->lines.terminated &&
            isdigit((unsigned char)*rows_cell(rows, 0)))
            return rows_fail_short(rows);
    }
    return false;
}

const char *rows_cell(const Rows *rows, size_t column) {
    return column < rows->count ? rows->cells.data + rows->starts[column] : "";
}

bool rows_key_changes(const Rows *rows, const size_t *columns, size_t count, Text *key) {
    size_t same = 0;
    for (const char *at = key->data; at && same < count && strcmp(at, rows_cell(rows, columns[same])) == 0;
         same++)
        at += strlen(at) + 1;
    if (same < count)
        text_clear(key);
    for (size_t i = 0; same < count && i < count; i++)
        text_add_bytes(key, rows_cell(rows, columns[i]), strlen(rows_cell(rows, columns[i])) + 1);
    return same < count;
}

size_t rows_find(const Rows *rows, const char *names) {
    for (size_t i = 0; i < rows->count; i++)
        if (is_one_of(rows_cell(rows, i), names))
            return i;
    return NO_COLUMN;
}

bool rows_have(const Rows *rows, const char *names) {
    return rows_find(rows, names) != NO_COLUMN;
}

/* A spreadsheet may have saved it again, with semicolons and decimal commas. */
static Number scan_cell(Rows *rows, size_t column) {
    Number number = number_scan(rows_cell(rows, column));
    if (number.decimal || !rows->decimal)
        rows->decimal = (char)(number.decimal ? number.decimal : rows->separator == ';' ? ',' : '.');
    number.value = number_value(number, rows->decimal);
    return number;
}

void rows_learn_decimal_mark(Rows *rows, size_t column) {
    scan_cell(rows, column);
}

static double refuse_number(Rows *rows, size_t column) {
    const char *cell = rows_cell(rows, column);
    if (!number_is_absent(cell))
        lines_fail(&rows->lines, "'%.40s' in column %zu is not a count or a time; export the file again",
                   cell, column + 1);
    return NAN;
}

double rows_number(Rows *rows, size_t column) {
    if (!*rows_cell(rows, column))
        return NAN;
    Number number = scan_cell(rows, column);
    return number.value >= 0 && !*number.rest ? number.value : refuse_number(rows, column);
}

TimeColumn rows_time_column(const Rows *header, const char *word) {
    size_t length = strlen(word);
    for (size_t i = 0; i < header->count; i++) {
        const char *cell = rows_cell(header, i);
        if (strncasecmp(cell, word, length) != 0)
            continue;
        const char *rest = cell + length + strspn(cell + length, " (:");
        char unit[16];
        (void)snprintf(unit, sizeof unit, "%.*s", (int)strcspn(rest, ")"), rest);
        TimeColumn found = {i, NAN};
        if (!*rest || unit_factor(unit, "s", &found.factor))
            return found;
    }
    return (TimeColumn){NO_COLUMN, NAN};
}

bool rows_read_time_units(Rows *rows, TimeColumn *columns, size_t count) {
    bool read = rows_next(rows);
    for (size_t i = 0; read && i < count; i++)
        read = unit_factor(rows_cell(rows, columns[i].column), "s", &columns[i].factor);
    return read || lines_fail(&rows->lines, "the times have no units; export the file again");
}

double rows_seconds(Rows *rows, TimeColumn time) {
    Number number = scan_cell(rows, time.column);
    bool has_unit = *number.rest ? unit_factor(number.rest, "s", &time.factor) : !isnan(time.factor);
    return number.value >= 0 && has_unit ? number.value * time.factor : refuse_number(rows, time.column);
}

double rows_duration(Rows *rows, TimeColumn time) {
    double seconds = rows_seconds(rows, time);
    if (seconds == 0 && time.factor > 1e-9)
        lines_fail(&rows->lines, "the kernel's time is rounded to 0; export the file in nanoseconds");
    return seconds;
}

bool rows_fail_short(Rows *rows) {
    return lines_fail(&rows->lines, "the row ends early; if the file was cut short, export it again");
}
