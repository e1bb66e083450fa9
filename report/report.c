#include "report/report.h"
#include "base/memory.h"
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Report *report_new(const char *kind) {
    Report *report = allocate(1, sizeof *report);
    report->kind = kind;
    return report;
}

void report_free(Report *report) {
    arena_free(&report->arena);
    free(report);
}

const char *report_take(Report *report, Text *text) {
    return arena_keep(&report->arena, text_take(text));
}

const char *report_format(Report *report, const char *format, ...) {
    return arena_keep(&report->arena, FORMATTED(format));
}

Block *report_add(Report *report, BlockKind kind, const char *text) {
    Block *block = arena_allocate(&report->arena, 1, sizeof *block);
    *block = (Block){.kind = kind, .medium = report->medium, .text = text, .table.report = report};
    return *ARENA_APPEND(&report->arena, report->blocks, report->block_count) = block;
}

Block *report_section(Report *report, const char *id, const char *heading, Medium medium) {
    report->medium = medium;
    Block *section = report_add(report, BLOCK_SECTION, heading);
    section->id = id;
    return section;
}

Block *report_note(Report *report, Style style, const char *format, ...) {
    Block *note = report_add(report, BLOCK_NOTE, arena_keep(&report->arena, FORMATTED(format)));
    note->style = style;
    return note;
}

void report_warning(Report *report, const char *whose, const char *text) {
    if (text)
        report_add(report, BLOCK_WARNING, whose ? report_format(report, "%s: %s", whose, text) : text);
}

Table *report_table(Report *report) {
    return &report_add(report, BLOCK_TABLE, NULL)->table;
}

void report_fact(Report *report, const char *name, const char *value, const char *detail) {
    Block *block = report->blocks[report->block_count - 1];
    if (has_text(value))
        *ARENA_APPEND(&report->arena, block->facts, block->fact_count) =
            (Fact){.name = name, .value = report_format(report, "%s", value), .detail = detail};
}

void report_finding(Report *report, Fact finding) {
    Block *entry = report->blocks[report->block_count - 1];
    *ARENA_APPEND(&report->arena, entry->findings, entry->finding_count) = finding;
}

Cell *table_row(Table *table, const char *heading, unsigned flags, const char *text) {
    Row *row = ARENA_APPEND(&table->report->arena, table->rows, table->row_count);
    row->group = strings_equal(table->group, table->last_group) ? NULL : table->group;
    table->last_group = table->group ? table->group : table->last_group;
    for (size_t i = 0; i < COLUMNS_MAX; i++)
        row->cells[i].bar = NAN;
    return table_text(table, heading, flags, text);
}

Cell *table_cell(Table *table, const char *heading, unsigned flags, const char *format, ...) {
    size_t column = 0;
    while (column < table->column_count && strcmp(table->columns[column].heading, heading) != 0)
        column++;
    assert(column < COLUMNS_MAX && table->row_count);
    if (column == table->column_count)
        table->columns[table->column_count++] = (Column){heading, flags};
    Cell *cell = &table->rows[table->row_count - 1].cells[column];
    cell->text = arena_keep(&table->report->arena, FORMATTED(format));
    return cell;
}

Cell *table_text(Table *table, const char *heading, unsigned flags, const char *text) {
    return table_cell(table, heading, flags, "%s", text ? text : "");
}

Cell *table_number(Table *table, const char *heading, unsigned flags, Quantity value) {
    return table_text(table, heading, flags | COLUMN_NUMBER, has_text(value.text) ? value.text : "");
}

/* A heading stands over the blocks that follow it, up to the next of its own rank or higher. */
static int rank_of(const Block *block) {
    return block->kind == BLOCK_SECTION || block->kind == BLOCK_FOLDED ? 2 : block->kind == BLOCK_HEADING;
}

bool block_is_shown(const Report *report, size_t index, Medium medium) {
    const Block *block = report->blocks[index];
    if (block->medium != EVERYWHERE && block->medium != medium)
        return false;
    switch (block->kind) {
    case BLOCK_SECTION:
    case BLOCK_FOLDED:
    case BLOCK_HEADING:
        while (++index < report->block_count && rank_of(report->blocks[index]) < rank_of(block))
            if (block_is_shown(report, index, medium))
                return true;
        return false;
    case BLOCK_TILES:
    case BLOCK_FACTS:
        return block->fact_count > 0;
    case BLOCK_TABLE:
        return block->table.row_count > 0;
    case BLOCK_WARNING:
    case BLOCK_FIGURE:
    case BLOCK_SMALL_FIGURE:
        return medium == ON_PAGE;
    default:
        return has_text(block->text);
    }
}

bool column_is_shown(const Table *table, size_t column, Medium medium) {
    if (table->columns[column].flags & COLUMN_ON_PAGE && medium != ON_PAGE)
        return false;
    for (size_t i = 0; i < table->row_count; i++) {
        const Cell *cell = &table->rows[i].cells[column];
        if (has_text(cell->text) || (cell->gauge.scale > 0 && medium == ON_PAGE))
            return true;
    }
    return false;
}

bool has_text(const char *text) {
    return text && *text && strcmp(text, "-") != 0;
}

static Quantity format_percent(const char *sign, int decimals, double share) {
    Quantity shown = {"-"};
    if (isfinite(share))
        snprintf(shown.text, sizeof shown.text, share < 1e4 ? "%s%.*f%%" : "%s%.*e%%", sign, decimals,
                 100 * share);
    return shown;
}

Quantity percent(double share) {
    return format_percent("", 1, share);
}

Quantity whole_percent(double share) {
    return format_percent("", share < 0.0995, share);
}

Quantity signed_percent(double change) {
    return format_percent(fabs(change) < 0.0005 ? "" : change < 0 ? "-" : "+", 1, fabs(change));
}

void list_add(Text *list, const char *separator, const char *before, const char *item, const char *after) {
    if (has_text(item))
        text_printf(list, "%s%s%s%s", list->length ? separator : "", before, item, after);
}
