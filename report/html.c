/* Prints a report as a page. */
#include "base/embedded.h"
#include "base/escape.h"
#include "base/file.h"
#include "report/sections.h"
#include <ctype.h>
#include <math.h>

#define NAV_SECTIONS_LEAST 4
#define NAME_WIDTH_IN_ROW 28

static const char *const style_classes[] = {
    [STYLE_PLAIN] = "",    [STYLE_BOLD] = "strong", [STYLE_DIM] = "muted",
    [STYLE_GOOD] = "good", [STYLE_WARN] = "warn",   [STYLE_BAD] = "bad"};

/* Adds nothing for a NULL text. */
static void add_element(Text *out, const char *tag, const char *class, const char *text) {
    if (text && *class)
        ADD_MARKUP(out, "<$ class=\"$\">$</$>", tag, class, text, tag);
    else if (text)
        ADD_MARKUP(out, "<$>$</$>", tag, text, tag);
}

static void add_bar(Text *out, const Cell *cell) {
    add_element(out, "span", "", cell->text);
    text_printf(out, "<i><b style=\"width:%.1f%%\"></b></i>", 100 * fmin(fmax(cell->bar, 0), 1));
}

static void add_content(Text *out, unsigned flags, const Cell *cell) {
    const char *text = cell->text ? cell->text : "";
    if (cell->link)
        text_printf(out, "<a href=\"#%s\">", cell->link);
    if (cell->gauge.scale > 0) {
        draw_gauge(out, &cell->gauge, style_classes[cell->style]);
    } else if (isfinite(cell->bar)) {
        add_bar(out, cell);
    } else if (flags & COLUMN_TAG && *text) {
        ADD_MARKUP(out, "<b class=\"tag $\">$</b>", style_classes[cell->style], text);
    } else {
        bool negative = flags & COLUMN_NUMBER && *text == '-' && isdigit((unsigned char)text[1]);
        text_add(out, negative ? "−" : "");
        escape_xml(out, text + negative);
    }
    text_add(out, cell->link ? "</a>" : "");
}

/* Which columns a page shows, and how. */
typedef struct {
    bool in_row[COLUMNS_MAX], has_bars[COLUMNS_MAX];
    bool names_above; /* the first column's names are too long to stand beside the other cells */
    size_t span;
} Shown;

static Shown choose_columns(const Table *table) {
    Shown shown = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        unsigned flags = table->columns[i].flags;
        for (size_t row = 0; row < table->row_count; row++) {
            const Cell *cell = &table->rows[row].cells[i];
            shown.has_bars[i] = shown.has_bars[i] || isfinite(cell->bar);
            if (i == 0 && flags & COLUMN_NAME && cell->text && utf8_width(cell->text) > NAME_WIDTH_IN_ROW)
                shown.names_above = true;
        }
        shown.in_row[i] =
            !(flags & COLUMN_NOTES) && !(i == 0 && shown.names_above) && column_is_shown(table, i, ON_PAGE);
        shown.span += shown.in_row[i];
    }
    return shown;
}

static void add_row(Text *out, const Table *table, const Shown *shown, const Row *row) {
    if (row->group) {
        text_printf(out, "<tr class=\"group\"><th colspan=\"%zu\">", shown->span);
        ADD_MARKUP(out, "$</th></tr>\n", row->group);
    }
    if (shown->names_above) {
        text_printf(out, "<tr class=\"above\"><td colspan=\"%zu\">", shown->span);
        add_content(out, table->columns[0].flags, &row->cells[0]);
        text_add(out, "</td></tr>\n");
    }
    text_add(out, "<tr>");
    for (size_t i = 0; i < table->column_count; i++) {
        unsigned flags = table->columns[i].flags;
        const char *kind = shown->has_bars[i]      ? "share "
                           : flags & COLUMN_NUMBER ? "number "
                           : flags & COLUMN_NAME   ? "name "
                           : flags & COLUMN_CODE   ? "code "
                                                   : "";
        if (shown->in_row[i])
            text_printf(out, "<td class=\"%s%s%s\">", flags & COLUMN_OPTIONAL ? "extra " : "", kind,
                        style_classes[row->cells[i].style]);
        else if (flags & COLUMN_NOTES && has_text(row->cells[i].text))
            text_printf(out, "</tr>\n<tr class=\"sequel\"><td colspan=\"%zu\">", shown->span);
        else
            continue;
        add_content(out, flags, &row->cells[i]);
        text_add(out, "</td>");
    }
    text_add(out, "</tr>\n");
}

static void add_table(Text *out, const Table *table) {
    Shown shown = choose_columns(table);
    text_add(out, "<div class=\"scroll\"><table>\n<thead><tr>");
    for (size_t i = 0; i < table->column_count; i++) {
        unsigned flags = table->columns[i].flags;
        if (shown.in_row[i])
            ADD_MARKUP(out, "<th class=\"$$\">$</th>", flags & COLUMN_OPTIONAL ? "extra " : "",
                       flags & COLUMN_NUMBER && !shown.has_bars[i] ? "number" : "",
                       table->columns[i].heading);
    }
    text_add(out, "</tr></thead>\n<tbody>\n");
    for (size_t i = 0; i < table->row_count; i++)
        add_row(out, table, &shown, &table->rows[i]);
    text_add(out, "</tbody></table></div>");
}

static void add_facts(Text *out, const char *class, const Block *block) {
    text_printf(out, "<dl class=\"%s\">", class);
    FOR_EACH (fact, block->facts, block->fact_count) {
        ADD_MARKUP(out, "<div><dt>$</dt><dd class=\"value\">$</dd>", fact->name, fact->value);
        add_element(out, "dd", "", fact->detail);
        text_add(out, "</div>\n");
    }
    text_add(out, "</dl>");
}

/* The roofline's marks link to entries, and its card copies them. */
static void add_entry(Text *out, const Block *entry) {
    text_add(out, "<article class=\"point\"");
    list_add(out, " ", "id=\"", entry->id, "\"");
    ADD_MARKUP(out, "><header><h4>$</h4>", entry->text);
    if (entry->bar.text) {
        text_add(out, "<p class=\"share\">");
        add_bar(out, &entry->bar);
        text_add(out, "</p>");
    }
    text_add(out, "</header>\n");
    add_facts(out, "", entry);
    text_add(out, "<ul>");
    FOR_EACH (finding, entry->findings, entry->finding_count) {
        ADD_MARKUP(out, "<li><b class=\"tag $\">$</b> ", style_classes[finding->style], finding->name);
        add_element(out, "span", "", finding->value);
        text_add(out, " ");
        add_element(out, "span", "advice", finding->detail);
        text_add(out, "</li>\n");
    }
    text_add(out, "</ul>");
    if (entry->table.row_count) {
        text_add(out, "<details class=\"source\" open><summary>Source</summary>");
        add_table(out, &entry->table);
        text_add(out, "</details>");
    }
    if (entry->full_name)
        ADD_MARKUP(out, "<details><summary>Full name</summary><code>$</code></details>", entry->full_name);
    text_add(out, "</article>");
}

static void add_block(Text *out, const Block *block) {
    static const char *const note_classes[] = {
        [STYLE_PLAIN] = "",    [STYLE_BOLD] = "strong", [STYLE_DIM] = "muted",
        [STYLE_GOOD] = "good", [STYLE_WARN] = "notice", [STYLE_BAD] = "notice alarm"};
    switch (block->kind) {
    case BLOCK_SECTION:
        ADD_MARKUP(out, "<h2 id=\"$\">$</h2>", block->id, block->text);
        break;
    case BLOCK_FOLDED:
        ADD_MARKUP(out, "<details><summary>$</summary>", block->text);
        break;
    case BLOCK_HEADING:
        add_element(out, "h3", "", block->text);
        break;
    case BLOCK_NOTE:
    case BLOCK_WARNING:
        add_element(out, "p", note_classes[block->kind == BLOCK_NOTE ? block->style : STYLE_WARN],
                    block->text);
        break;
    case BLOCK_QUOTE:
        add_element(out, "blockquote", "", block->text);
        break;
    case BLOCK_TILES:
    case BLOCK_FACTS:
        add_facts(out, block->kind == BLOCK_TILES ? "tiles" : "facts", block);
        break;
    case BLOCK_TABLE:
        add_table(out, &block->table);
        break;
    case BLOCK_ENTRY:
        add_entry(out, block);
        break;
    case BLOCK_FIGURE:
        draw_figure(out, &block->plot);
        break;
    case BLOCK_SMALL_FIGURE:
        ADD_MARKUP(out, "<figure><figcaption>$</figcaption>", block->text);
        draw_svg(out, &block->plot, page_column());
        text_add(out, "</figure>");
        break;
    }
    text_add(out, "\n");
}

static void add_blocks(Text *out, const Report *report) {
    bool folded = false, side_by_side = false;
    for (size_t i = 0; i < report->block_count; i++) {
        BlockKind kind = report->blocks[i]->kind;
        if (!block_is_shown(report, i, ON_PAGE))
            continue;
        if (side_by_side != (kind == BLOCK_SMALL_FIGURE))
            text_add(out, side_by_side ? "</div>\n" : "<div class=\"curves\">\n");
        side_by_side = kind == BLOCK_SMALL_FIGURE;
        if (kind == BLOCK_SECTION || kind == BLOCK_FOLDED) {
            text_add(out, folded ? "</details>\n" : "");
            folded = kind == BLOCK_FOLDED;
        }
        add_block(out, report->blocks[i]);
    }
    text_printf(out, "%s%s", side_by_side ? "</div>\n" : "", folded ? "</details>\n" : "");
}

static void add_nav(Text *out, const Report *report) {
    ScopedText links = {0};
    size_t count = 0;
    for (size_t i = 0; i < report->block_count; i++) {
        if (report->blocks[i]->kind != BLOCK_SECTION || !block_is_shown(report, i, ON_PAGE))
            continue;
        ADD_MARKUP(&links, "<a href=\"#$\">$</a>", report->blocks[i]->id, report->blocks[i]->text);
        count++;
    }
    if (count >= NAV_SECTIONS_LEAST)
        text_printf(out, "<nav>%s</nav>\n", links.data);
}

static void add_colours(Text *out, bool dark) {
    text_printf(out, ":root{color-scheme:%s;", dark ? "dark" : "light");
    for (Colour colour = COLOUR_TEXT; colour < COLOUR_COUNT; colour++)
        text_printf(out, "--%s:#%06x;", colour_name(colour), colour_rgb(colour, dark));
    text_add(out, "}");
    for (Colour colour = COLOUR_TEXT; !dark && colour < COLOUR_COUNT; colour++)
        text_printf(out, ".in-%s{color:var(--%s)}", colour_name(colour), colour_name(colour));
}

void html_render(Text *out, const Report *report) {
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                  "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                  "<link rel=\"icon\" href=\"data:,\">\n");
    ADD_MARKUP(out, "<title>$ · Rafter $</title>\n<style>\n", report->title, report->kind);
    add_colours(out, false);
    text_add(out, "\n@media screen and (prefers-color-scheme: dark){");
    add_colours(out, true);
    text_printf(out, "}\n%s</style>\n</head>\n<body>\n<main>\n<header><p class=\"kind\">Rafter %s</p>",
                embedded_text("report/page.css"), report->kind);
    add_element(out, "h1", "", report->title);
    add_element(out, "p", "muted", report->subtitle);
    text_add(out, "</header>\n");
    add_nav(out, report);
    if (report->verdict.value) {
        ADD_MARKUP(out, "<p class=\"verdict $\"><strong>$</strong>", style_classes[report->verdict.style],
                   report->verdict.value);
        add_element(out, "span", "", report->verdict.detail);
        text_add(out, "</p>\n");
    }
    add_blocks(out, report);
    text_printf(
        out, "<footer>Page made by Rafter %s.</footer>\n</main>\n<script>\n%s</script>\n</body>\n</html>\n",
        RAFTER_VERSION, embedded_text("report/page.js"));
}

bool html_write(const Report *report, const char *path, Error *error) {
    ScopedText page = {0};
    html_render(&page, report);
    return file_write(path, page.data, page.length, FILE_REPLACE, error);
}
