/* Prints a report as text. */
#include "base/escape.h"
#include "base/memory.h"
#include "report/report.h"
#include <string.h>
#include <sys/param.h>

enum {
    GAP = 2,
    CELL_WIDTH_MOST = 64,
    NAME_WIDTH_WANTED = 30, /* optional columns give way to this much of a name */
    NAME_WIDTH_LEAST = 16,
    NOTES_WIDTH_LEAST = 20,
    TITLE_WIDTH_MOST = 200,
    NOTE_WIDTH_MOST = 4000,
};

void terminal_add_words(Text *out, Screen screen, size_t indent, Style style, const char *words) {
    static const char *const codes[] = {[STYLE_BOLD] = "1",
                                        [STYLE_DIM] = "2",
                                        [STYLE_GOOD] = "32",
                                        [STYLE_WARN] = "33",
                                        [STYLE_BAD] = "1;31"};
    bool coloured = screen.colour && style != STYLE_PLAIN && *words;
    ScopedText safe = {0}, word = {0};
    escape_terminal(&safe, words);
    text_printf(out, coloured ? "\033[%sm" : "%s", coloured ? codes[style] : "");
    size_t column = indent;
    for (const char *cursor = safe.data; *cursor;) {
        size_t gap = strspn(cursor, " "), length = strcspn(cursor + gap, " ");
        text_clear(&word);
        text_add_bytes(&word, cursor + gap, length);
        size_t width = utf8_width(word.data);
        cursor += gap + length;
        if (screen.wraps && column > indent && column + gap + width > screen.columns) {
            text_printf(out, "\n%*s", (int)indent, "");
            column = indent;
            gap = 0;
        }
        text_printf(out, "%*s%s", (int)gap, "", word.data);
        column += gap + width;
    }
    text_add(out, coloured ? "\033[0m" : "");
}

static void add_line(Text *out, Screen screen, size_t indent, Style style, const char *text, size_t most) {
    if (!has_text(text))
        return;
    SCOPED char *shown = utf8_shorten(text, most);
    text_printf(out, "%*s", (int)indent, "");
    terminal_add_words(out, screen, indent, style, shown);
    text_add(out, "\n");
}

static size_t full_width(const Table *table, size_t column) {
    size_t widest = utf8_width(table->columns[column].heading);
    for (size_t i = 0; i < table->row_count; i++) {
        const char *text = table->rows[i].cells[column].text;
        size_t width = text ? MIN(utf8_width(text), CELL_WIDTH_MOST) : 0;
        widest = width > widest ? width : widest;
    }
    return widest;
}

/* Gives each column its width, or 0 if it is left out. The needed columns come first, then the optional ones
 * that fit, from the left; names take what remains. Notes wrap, so they need no room. */
static void fit_columns(const Table *table, size_t screen_columns, size_t widths[COLUMNS_MAX]) {
    size_t used = 0, room = screen_columns + GAP;
    for (unsigned optional = 0; optional <= COLUMN_OPTIONAL; optional += COLUMN_OPTIONAL) {
        for (size_t i = 0; i < table->column_count; i++) {
            unsigned flags = table->columns[i].flags;
            if ((flags & COLUMN_OPTIONAL) != optional || !column_is_shown(table, i, ON_TERMINAL))
                continue;
            size_t width = MIN(full_width(table, i), flags & COLUMN_NAME ? NAME_WIDTH_WANTED : SIZE_MAX);
            if (optional && used + width + GAP > room)
                continue;
            widths[i] = width;
            used += flags & COLUMN_NOTES ? 0 : width + GAP;
        }
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (!widths[i] || !(table->columns[i].flags & COLUMN_NAME))
            continue;
        used -= widths[i];
        widths[i] =
            MIN(full_width(table, i), used + NAME_WIDTH_LEAST < room ? room - used : NAME_WIDTH_LEAST);
        used += widths[i];
    }
}

/* The start of the word in which a name first differs from the one most like it in its column. */
static size_t telling_word(const Table *table, const char *name, size_t column) {
    size_t shared = 0;
    FOR_EACH (row, table->rows, table->row_count) {
        const char *other = row->cells[column].text;
        size_t length = 0;
        while (other && name[length] && name[length] == other[length])
            length++;
        shared = other && name[length] && length > shared ? length : shared;
    }
    while (shared && !strchr(" <(", name[shared - 1]))
        shared--;
    return shared;
}

/* A name loses its middle where the end tells it from others, as it often does in a name of one word. */
static char *shorten_name(const Table *table, const char *name, size_t column, size_t width) {
    const size_t length = strlen(name), tail = width / 3;
    if (length <= width || length != utf8_width(name))
        return utf8_shorten(name, width);
    const size_t from = strpbrk(name, " <(") ? telling_word(table, name, column) : length - tail;
    if (from + tail < width)
        return utf8_shorten(name, width);
    SCOPED char *end = utf8_shorten(name + from, MIN(length - from, width / 2));
    SCOPED char *head = utf8_shorten(name, width - utf8_width(end));
    return string_format("%s%s", head, end);
}

static void add_row(Text *out, Screen screen, const Table *table, const size_t *widths, const Row *row) {
    size_t edge = 0, printed = 0;
    add_line(out, screen, 0, STYLE_DIM, row->group, TITLE_WIDTH_MOST);
    for (size_t i = 0; i < table->column_count; edge += widths[i] ? widths[i] + GAP : 0, i++) {
        const Cell *cell = &row->cells[i];
        unsigned flags = table->columns[i].flags;
        if (!widths[i] || !cell->text || !*cell->text)
            continue;
        SCOPED char *text =
            flags & COLUMN_NAME
                ? shorten_name(table, cell->text, i, widths[i])
                : utf8_shorten(cell->text, flags & COLUMN_NOTES ? NOTE_WIDTH_MOST : widths[i]);
        size_t width = utf8_width(text), start = flags & COLUMN_NUMBER ? edge + widths[i] - width : edge;
        Screen within = screen;
        within.wraps = screen.wraps && flags & COLUMN_NOTES;
        if (within.wraps && start + MIN(width, NOTES_WIDTH_LEAST) > screen.columns) {
            text_add(out, "\n");
            printed = 0;
            start = GAP;
        }
        text_printf(out, "%*s", (int)(start - printed), "");
        terminal_add_words(out, within, start, cell->style, text);
        printed = start + width;
    }
    text_add(out, "\n");
}

static void add_table(Text *out, Screen screen, const Table *table) {
    size_t widths[COLUMNS_MAX] = {0}, used = 0;
    fit_columns(table, screen.columns, widths);
    Row headings = {0};
    for (size_t i = 0; i < table->column_count; used += widths[i] ? widths[i] + GAP : 0, i++)
        if (!(table->columns[i].flags & COLUMN_NOTES) || used + NOTES_WIDTH_LEAST <= screen.columns)
            headings.cells[i] = (Cell){.text = table->columns[i].heading, .style = STYLE_BOLD};
    add_row(out, screen, table, widths, &headings);
    for (size_t i = 0; i < table->row_count; i++)
        add_row(out, screen, table, widths, &table->rows[i]);
}

static void add_facts(Text *out, Screen screen, const Block *block) {
    bool in_entry = block->kind == BLOCK_ENTRY;
    ScopedText line = {0};
    FOR_EACH (fact, block->facts, block->fact_count) {
        list_printf(&line, "; ", "%s: %s", fact->name, fact->value);
        list_add(&line, " ", "(", fact->detail, ")");
        if (!in_entry || fact + 1 == block->facts + block->fact_count) {
            add_line(out, screen, in_entry ? GAP : 0, in_entry ? STYLE_DIM : STYLE_PLAIN, line.data,
                     NOTE_WIDTH_MOST);
            text_clear(&line);
        }
    }
}

static void add_entry(Text *out, Screen screen, const Block *entry) {
    add_line(out, screen, 0, STYLE_BOLD, entry->text, screen.wraps ? screen.columns : TITLE_WIDTH_MOST);
    if (entry->fact_count)
        add_facts(out, screen, entry);
    FOR_EACH (finding, entry->findings, entry->finding_count) {
        ScopedText advice = {0};
        list_add(&advice, "", "Next: ", finding->detail, "");
        add_line(out, screen, GAP, finding->style, finding->name, TITLE_WIDTH_MOST);
        add_line(out, screen, 2 * GAP, STYLE_PLAIN, finding->value, NOTE_WIDTH_MOST);
        add_line(out, screen, 2 * GAP, STYLE_PLAIN, advice.data, NOTE_WIDTH_MOST);
    }
}

static bool is_heading(BlockKind kind) {
    return kind == BLOCK_SECTION || kind == BLOCK_FOLDED || kind == BLOCK_HEADING;
}

void terminal_render(Text *out, const Report *report, Screen screen) {
    size_t start = out->length;
    screen.wraps = screen.wraps || report->is_prose;
    add_line(out, screen, 0, STYLE_BOLD, report->title, TITLE_WIDTH_MOST);
    add_line(out, screen, 0, STYLE_DIM, report->subtitle, NOTE_WIDTH_MOST);
    BlockKind last = BLOCK_ENTRY;
    for (size_t i = 0; i < report->block_count; i++) {
        const Block *block = report->blocks[i];
        if (!block_is_shown(report, i, ON_TERMINAL))
            continue;
        bool follows_on = is_heading(last) || (block->kind == BLOCK_NOTE && last != BLOCK_ENTRY);
        text_add(out, out->length > start && !follows_on ? "\n" : "");
        last = block->kind;
        if (block->kind == BLOCK_TABLE)
            add_table(out, screen, &block->table);
        else if (block->kind == BLOCK_ENTRY)
            add_entry(out, screen, block);
        else if (block->fact_count)
            add_facts(out, screen, block);
        else
            add_line(out, screen, 0, is_heading(block->kind) ? STYLE_BOLD : block->style, block->text,
                     NOTE_WIDTH_MOST);
    }
    ScopedText verdict = {0};
    list_add(&verdict, "", "Verdict: ", report->verdict.value, "");
    list_add(&verdict, " ", "(", report->verdict.detail, ")");
    text_add(out, verdict.length ? "\n" : "");
    add_line(out, screen, 0, report->verdict.style, verdict.data, NOTE_WIDTH_MOST);
}
