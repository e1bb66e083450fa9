/* Text as tools and people write it: lines, rows of cells, and numbers. */
#pragma once

#include "base/text.h"
#include <stdio.h>

/* lines.c: a stream as lines of UTF-8, whatever its encoding and line ends, one line in memory at a time. */
#define LINE_LIMIT_BYTES (1u << 20)

typedef struct {
    Text line;       /* the current one, without its end */
    size_t number;   /* from 1 */
    bool terminated; /* false for a last line with no line end */
    bool failed;     /* reading stopped early, and `error` says why */
    Error *error;

    FILE *stream;
    Encoding encoding;
    Text block, scratch;
    size_t position;
    bool after_return, held;
} Lines;

/* The stream must be seekable, and stays the caller's. */
Lines lines_open(FILE *stream, Error *error);
void lines_close(Lines *lines);

bool lines_next(Lines *lines);                     /* false at the end, or on failure */
void lines_hold(Lines *lines);                     /* the next call gives the current line again */
void lines_return_to(Lines *lines, size_t number); /* makes an earlier line the current one */

/* In place of reading lines: writes the whole stream as UTF-8, however long they are. */
bool lines_copy(Lines *lines, FILE *copy);

/* Stops the reading with an error that names the current line. Returns false. */
bool lines_fail(Lines *lines, const char *format, ...) PRINTF_LIKE(2, 3);

/* rows.c: lines as rows of cells: CSV with any separator, or columns set apart by spaces. */
#define NO_COLUMN SIZE_MAX

/* Separators besides plain characters. */
#define SEPARATOR_GAP '\1'     /* two or more spaces */
#define SEPARATOR_SPACES ' '   /* one or more */
#define SEPARATOR_ALIGNED '\2' /* fixed positions; see rows_align */

typedef struct {
    Lines lines;
    char separator;
    char decimal;    /* the mark of the numbers read so far, or 0 */
    size_t count;    /* of the current row's cells, less the empty ones at its end */
    bool misaligned; /* an aligned row has a word across the edge of a column */
    bool open_quote; /* the row ends inside a quoted cell */

    Text cells;
    size_t *starts, capacity;
    size_t edges[40], edge_count; /* where each aligned column but the first starts */
} Rows;

void rows_close(Rows *rows);

/* Splits the current line alone, to see whether it is a header. */
void rows_split(Rows *rows, char separator);

/* Splits the current line, and those after it while a quoted cell stays open. */
bool rows_complete(Rows *rows);

/* The next row that is not empty. False at the end, or on failure. */
bool rows_next(Rows *rows);

/* The next row of a tool's table, which must reach the column `last`. Lines of one cell, such as the tool's
 * messages, are skipped. False also at another header, whose line is held: one that has `name_heading` in
 * the column `name`, or any after an nvprof banner. */
bool rows_next_of_table(Rows *rows, size_t name, const char *name_heading, size_t last);

/* Whether the current line is a rule of dashes. If so, its runs are the columns of SEPARATOR_ALIGNED. */
bool rows_take_rule(Rows *rows);

/* For a tool's text output, at a header split by SEPARATOR_GAP: the rows that follow are cut where the rule
 * of dashes under it says, or else at the ends of its headings. With another separator it does nothing. */
void rows_align(Rows *rows);

/* The next row of a tool's table that has a number in the column `number`, and must reach the column `last`.
 * False also where the table ends, at another header or a title, whose line is held. */
bool rows_next_with_number(Rows *rows, size_t number, size_t last);

/* A cell, trimmed; "" for a column that the row lacks. Valid until the next row. */
const char *rows_cell(const Rows *rows, size_t column);

/* Sets `key` to those cells, each ended by a NUL. True if that changed it. */
bool rows_key_changes(const Rows *rows, const size_t *columns, size_t count, Text *key);

/* The first column that holds one of `names` ("Kernel|Name"), letter case aside; or NO_COLUMN. */
size_t rows_find(const Rows *rows, const char *names);
bool rows_have(const Rows *rows, const char *names);

/* A cell of a tool that writes plain numbers; NaN where it is absent. Other text fails the reading. */
double rows_number(Rows *rows, size_t column);

/* Lets a cell such as 75,0 settle how later ones such as 30.000 are read. */
void rows_learn_decimal_mark(Rows *rows, size_t column);

typedef struct {
    size_t column;
    double factor; /* to seconds; NaN where the heading has no unit */
} TimeColumn;

/* The column headed `word`, "word (ns)" or "word(sec)"; else NO_COLUMN. */
TimeColumn rows_time_column(const Rows *header, const char *word);

/* Takes the columns' units from the next row, or fails the reading. */
bool rows_read_time_units(Rows *rows, TimeColumn *columns, size_t count);

/* A cell in seconds, by its own unit or its column's. NaN where it is absent. */
double rows_seconds(Rows *rows, TimeColumn time);

/* The same for a kernel's duration: one that was rounded to 0 fails the reading. */
double rows_duration(Rows *rows, TimeColumn time);

/* Fails the reading because the row lacks cells. Returns false. */
bool rows_fail_short(Rows *rows);

/* number.c: numbers as any locale writes them: 1234.5, 1,234.5, 1.234,5, 1 234,5, 1'234.5, 1,5E+09. */
typedef struct {
    double value;     /* NaN if the text does not start with a number; an ambiguous mark counts as decimal */
    char decimal;     /* the decimal mark that the text proves, or 0 */
    char ambiguous;   /* the mark in a text like 1,234, which may be decimal or group thousands; or 0 */
    const char *rest; /* what follows, past spaces: a unit, or "" */
} Number;

Number number_scan(const char *text);

/* Its value in a file whose decimal mark is `decimal`. */
double number_value(Number number, char decimal);

/* Of extents such as "(256, 1, 1)", "(256 1 1)" or "[8, 4, 1]"; NaN for other text, or unless it is above 0.
 */
double number_product(const char *extents);

/* Whether a cell says that it has no value: "", "n/a", "-", "no data"... */
bool number_is_absent(const char *text);
