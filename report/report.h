/* The model of a report: a title, a verdict and a list of blocks. A report is built once, and then
 * printed for the terminal or as a page. All its text is plain; the printers escape it. Whatever is empty
 * is left out: a section, a heading, a table, a column, a fact. */
#pragma once

#include "base/arena.h"
#include "base/units.h"
#include "plot/plot.h"

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_WARN, STYLE_BAD } Style;
typedef enum { EVERYWHERE, ON_PAGE, ON_TERMINAL } Medium;

enum {
    COLUMN_NUMBER = 1,    /* aligned right */
    COLUMN_NAME = 2,      /* users' names, which are shortened so that a row fits the terminal */
    COLUMN_TAG = 4,       /* one word, such as a verdict */
    COLUMN_NOTES = 8,     /* sentences, in the last column; under their row where they do not fit beside it */
    COLUMN_OPTIONAL = 16, /* left out on a phone, and where a row would not fit the terminal */
    COLUMN_ON_PAGE = 32,
    COLUMN_CODE = 64, /* a line of source */
};

/* A small drawing, on a page, of changes from -scale to +scale against a band for the threshold. */
typedef struct {
    double scale, threshold;
    double change, low, high; /* one change and its bounds; or */
    const double *changes;    /* a histogram of these, which are borrowed */
    size_t change_count;
} Gauge;

typedef struct {
    const char *text; /* NULL, "" or "-" if there is nothing to say */
    Style style;
    double bar;       /* a share that a page also draws, or NaN */
    const char *link; /* the id of an entry */
    Gauge gauge;      /* drawn if it has a scale */
} Cell;

#define COLUMNS_MAX (2 * PLOT_RECORDS_MAX) /* side by side, each has its value and its ratio */

typedef struct {
    const char *group; /* the heading of the rows from here on, or NULL */
    Cell cells[COLUMNS_MAX];
} Row;

typedef struct {
    const char *heading;
    unsigned flags;
} Column;

typedef struct Report Report;

typedef struct {
    Report *report;
    Column columns[COLUMNS_MAX];
    size_t column_count;
    Row *rows;
    size_t row_count;
    const char *group;      /* that of the rows to come; it heads the first of them */
    const char *last_group; /* that has headed a row */
} Table;

typedef struct {
    const char *name, *value, *detail;
    Style style;
} Fact;

typedef enum {
    BLOCK_SECTION, /* `text` heads the blocks up to the next section; `id` is its anchor */
    BLOCK_FOLDED,  /* a section that a page shows on request */
    BLOCK_HEADING, /* within a section */
    BLOCK_NOTE,    /* a paragraph */
    BLOCK_WARNING, /* for standard error, not for the terminal's printer */
    BLOCK_QUOTE,   /* a paragraph to be copied */
    BLOCK_TILES,   /* a few headline `facts` */
    BLOCK_FACTS,   /* a list of `facts` */
    BLOCK_TABLE,
    BLOCK_ENTRY,  /* a card on one subject: `text`, `id`, `bar`, `facts`, `findings`, `full_name`, and on a
                     page its source as `table` */
    BLOCK_FIGURE, /* `plot`, as wide as the page */
    BLOCK_SMALL_FIGURE, /* `plot`, beside its neighbours, under the caption `text` */
} BlockKind;

typedef struct {
    BlockKind kind;
    Medium medium; /* at first, that of its section */
    Style style;
    const char *text, *id, *full_name;
    Cell bar;
    Fact *facts, *findings; /* a finding is a code, its evidence and its advice */
    size_t fact_count, finding_count;
    Table table;
    Plot plot; /* its records are borrowed */
} Block;

struct Report {
    const char *kind, *title, *subtitle; /* the kind is "report", "comparison"...; each may be NULL */
    Fact verdict;  /* its value and detail open a page, and end a terminal's text, where they stay in view */
    bool is_prose; /* mostly sentences, so it is wrapped even in a pipe */
    Block **blocks;
    size_t block_count;
    Medium medium; /* of the last section */
    Arena arena;
};

Report *report_new(const char *kind);
void report_free(Report *report);

/* Strings that last as long as the report. A report borrows any string that is not passed as a format. */
const char *report_format(Report *report, const char *format, ...) PRINTF_LIKE(2, 3);
const char *report_take(Report *report, Text *text); /* which is empty again */

/* Each appends a block, which stays where it is. */
Block *report_add(Report *report, BlockKind kind, const char *text);
Block *report_section(Report *report, const char *id, const char *heading, Medium medium);
Block *report_note(Report *report, Style style, const char *format, ...) PRINTF_LIKE(3, 4);
Table *report_table(Report *report);

/* After "whose: ", unless that is NULL. Adds nothing for a NULL text. */
void report_warning(Report *report, const char *whose, const char *text);

/* To the last block. Adds nothing for a value that is NULL, "" or "-". `detail` may be NULL. */
void report_fact(Report *report, const char *name, const char *value, const char *detail);

/* To the last block, which is an entry. */
void report_finding(Report *report, Fact finding);

/* Starts a row with its first cell. */
Cell *table_row(Table *table, const char *heading, unsigned flags, const char *text);

/* Each fills the last row's cell under `heading`. Columns stand in the order in which they are first named.
 */
Cell *table_cell(Table *table, const char *heading, unsigned flags, const char *format, ...)
    PRINTF_LIKE(4, 5);
Cell *table_text(Table *table, const char *heading, unsigned flags, const char *text); /* it may be NULL */
Cell *table_number(Table *table, const char *heading, unsigned flags, Quantity value);

/* For printers. */
bool block_is_shown(const Report *report, size_t index, Medium medium);
bool column_is_shown(const Table *table, size_t column, Medium medium);
bool has_text(const char *text);

/* For builders. NaN gives "-". */
Quantity percent(double share);         /* "96.5%" */
Quantity whole_percent(double share);   /* "96%", but "7.8%" */
Quantity signed_percent(double change); /* "-3.1%" */

/* Appends `item` between `before` and `after`, and after `separator` if the list has others. Adds nothing for
 * an item that is NULL, "" or "-". */
void list_add(Text *list, const char *separator, const char *before, const char *item, const char *after);

/* terminal.c and html.c: the two printers. They append to `out`, and escape what they are given. */
typedef struct {
    size_t columns; /* that tables must fit */
    bool wraps;     /* so must sentences; in a pipe each stays one line, for grep */
    bool colour;
} Screen;

void terminal_render(Text *out, const Report *report, Screen screen);

/* Text on a line that has reached column `indent`, where it goes on if it is wrapped. It breaks only at
 * spaces, so a path or a flag stays whole. */
void terminal_add_words(Text *out, Screen screen, size_t indent, Style style, const char *words);

/* One HTML file that loads nothing from outside. */
void html_render(Text *out, const Report *report);
bool html_write(const Report *report, const char *path, Error *error);
