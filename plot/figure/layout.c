#include "plot/figure/figure.h"

#include "base/text.h"
#include <math.h>
#include <string.h>

#define ROW_HEIGHT CELL_HEIGHT

/* Spacing, which a terminal does not get: it has only whole rows. */
static void add_gap(Figure *figure, double height) {
    figure->height += figure->page.cells ? 0 : height;
}

/* Gives the middle of the new row. */
static double add_row(Figure *figure) {
    figure->height += ROW_HEIGHT;
    return figure->height - ROW_HEIGHT / 2;
}

static Item *add_fitted(Figure *figure, Position position, const char *text, Font font, Colour colour,
                        double width) {
    const char *fitted = font_fit(&figure->arena, text, font, figure->page.cells, width);
    return figure_text(figure, NULL, position, fitted, font, colour);
}

static void add_text_row(Figure *figure, const char *text, Font font, Colour colour) {
    Position position = {figure->page.text_left, add_row(figure)};
    add_fitted(figure, position, text, font, colour, figure->page.text_right - position.x);
}

void layout_heading(Figure *figure, const char *subtitle) {
    if (!figure->page.titled)
        return;
    add_gap(figure, 4);
    add_text_row(figure, figure->title, FONT_TITLE, COLOUR_TEXT);
    add_gap(figure, 5);
    if (*subtitle)
        add_text_row(figure, subtitle, FONT_LABEL, COLOUR_MUTED);
    add_gap(figure, 4);
}

void layout_subheading(Figure *figure, const char *text) {
    figure->height += figure->page.cells ? ROW_HEIGHT : 8;
    add_text_row(figure, text, FONT_AXIS, COLOUR_MUTED);
    add_gap(figure, 4);
}

void legend_add(Legend *legend, DrawStyle style, LegendSample sample, const char *text) {
    Figure *figure = legend->figure;
    double sample_width = sample & SAMPLE_LINE ? 4 * CELL_WIDTH : CELL_WIDTH * 1.5;
    double indent = sample_width + (figure->page.cells ? CELL_WIDTH : 5);
    double most = figure->page.text_right - figure->page.text_left - indent;
    double width = fmin(font_width(text, FONT_LABEL, figure->page.cells), most);
    if (legend->y == 0 || legend->x + indent + width > figure->page.text_right) {
        add_gap(figure, 2);
        legend->x = figure->page.text_left;
        legend->y = add_row(figure);
    }
    Position start = {legend->x, legend->y};
    if (sample & SAMPLE_LINE)
        figure_line(figure, NULL, start, (Position){start.x + sample_width, start.y}, style, 1.8);
    if (sample & SAMPLE_MARK)
        figure_mark(figure, NULL, (Position){start.x + sample_width / 2, start.y}, style, 4);
    add_fitted(figure, (Position){start.x + indent, start.y}, text, FONT_LABEL, COLOUR_TEXT, most);
    legend->x += indent + width + (figure->page.cells ? 2 * CELL_WIDTH : 10);
}

double layout_ticks_up(double frame_height) {
    return fmax(frame_height / 36, 3);
}

static const char *title_with_unit(Figure *figure, const char *title, const Axis *axis) {
    return *axis->unit ? arena_format(&figure->arena, "%s (%s)", title, axis->unit) : title;
}

/* A terminal cannot turn text, so there it stands above the frame. */
static void add_y_title(Figure *figure, const char *title, const Axis *axis, double frame_height) {
    const char *text = title_with_unit(figure, title, axis);
    if (figure->page.cells) {
        add_text_row(figure, text, FONT_AXIS, COLOUR_MUTED);
    } else {
        Position position = {PAGE_MARGIN + 1, figure->height + frame_height / 2};
        Item *item = add_fitted(figure, position, text, FONT_AXIS, COLOUR_TEXT, frame_height + ROW_HEIGHT);
        item->align = ALIGN_CENTRE;
        item->degrees = 90;
    }
}

static void add_x_title(Figure *figure, const char *title, const Panel *panel) {
    const char *text = title_with_unit(figure, title, &panel->x);
    add_gap(figure, 4);
    Box frame = panel->frame;
    Position position = {(frame.left + frame.right) / 2, add_row(figure)};
    Colour colour = figure->page.cells ? COLOUR_MUTED : COLOUR_TEXT;
    add_fitted(figure, position, text, FONT_AXIS, colour, frame.right - frame.left + 30)->align =
        ALIGN_CENTRE;
}

const Panel *layout_panel(Figure *figure, const Axis *x, const Axis *y, double frame_height,
                          const char *x_title, const char *y_title) {
    bool cells = figure->page.cells;
    if (cells)
        frame_height = ceil(frame_height / ROW_HEIGHT) * ROW_HEIGHT;
    add_gap(figure, figure->panel_count && !y_title ? 14 : 8);
    if (y_title)
        add_y_title(figure, y_title, y, frame_height);
    Panel *panel = &figure->panels[figure->panel_count++];
    panel->x = *x;
    panel->y = *y;
    panel->frame = (Box){cells ? 8 * CELL_WIDTH : FRAME_LEFT, figure->height,
                         figure->page.width - (cells ? 3 * CELL_WIDTH : FRAME_RIGHT_MARGIN),
                         figure->height + frame_height};
    figure->height = panel->frame.bottom + (cells ? 2 * ROW_HEIGHT : 25); /* the ticks' texts */
    if (x_title)
        add_x_title(figure, x_title, panel);
    add_gap(figure, 2);
    return panel;
}

static double key_indent(const KeyEntry *entry, const Page *page) {
    return (entry->remark ? 10 : 4) * CELL_WIDTH * (page->cells ? 1 : 0.9);
}

static void add_key_entry(Figure *figure, const KeyEntry *entry, size_t number, Position start,
                          double width) {
    const size_t first = figure->item_count;
    const double indent = key_indent(entry, &figure->page);
    const Position number_end = {start.x + (figure->page.cells ? 3 * CELL_WIDTH : 20), start.y};
    const Position remark_end = {start.x + indent - CELL_WIDTH, start.y};
    const char *digits = arena_format(&figure->arena, "%zu", number);
    figure_text(figure, NULL, number_end, digits, FONT_SMALL, entry->colour)->align = ALIGN_RIGHT;
    if (entry->remark)
        figure_text(figure, NULL, remark_end, entry->remark, FONT_SMALL, COLOUR_MUTED)->align = ALIGN_RIGHT;
    add_fitted(figure, (Position){start.x + indent, start.y}, entry->name, FONT_SMALL, COLOUR_TEXT,
               width - indent);
    for (size_t i = first; i < figure->item_count; i++)
        figure->items[i].subject = entry->subject;
}

/* As many as hold the longest name; but a long key takes two on a wide page, and cuts its names. */
static size_t key_columns(const Figure *figure, const KeyEntry *entries, size_t count, double width) {
    double widest = 1;
    FOR_EACH (entry, entries, count)
        widest = fmax(widest, key_indent(entry, &figure->page) +
                                  font_width(entry->name, FONT_SMALL, figure->page.cells));
    double least = count > 12 && width > 700 ? 2 : 1;
    return (size_t)fmin(fmax(floor(width / (widest + 1)), least), 4);
}

void layout_key(Figure *figure, const KeyEntry *entries, size_t count) {
    double width = figure->page.text_right - figure->page.text_left;
    size_t columns = key_columns(figure, entries, count, width);
    size_t rows = (count + columns - 1) / columns;
    double pitch = floor(width / (double)columns / CELL_WIDTH) * CELL_WIDTH;
    add_gap(figure, 8);
    for (size_t row = 0; row < rows; row++) {
        double y = add_row(figure);
        for (size_t column = 0; column * rows + row < count; column++) {
            size_t index = column * rows + row;
            add_key_entry(figure, &entries[index], index + 1,
                          (Position){figure->page.text_left + (double)column * pitch, y}, pitch);
        }
    }
    add_gap(figure, 2);
}

/* The length of the most whole words that fit a row, or of the first word if none does. */
static size_t words_that_fit(const Figure *figure, char *text) {
    size_t fitting = strcspn(text, " ");
    while (text[fitting]) {
        size_t longer = fitting + 1 + strcspn(text + fitting + 1, " ");
        char following = text[longer];
        text[longer] = '\0';
        double width = font_width(text, FONT_SMALL, figure->page.cells);
        text[longer] = following;
        if (width > figure->page.text_right - figure->page.text_left)
            break;
        fitting = longer;
    }
    return fitting;
}

void layout_note(Figure *figure, const char *text) {
    add_gap(figure, 4);
    for (char *row = arena_keep(&figure->arena, utf8_shorten(text, 1000)); *row;) {
        char *end = row + words_that_fit(figure, row);
        bool last = !*end;
        *end = '\0';
        add_text_row(figure, row, FONT_SMALL, COLOUR_MUTED);
        row = last ? end : end + 1;
    }
}

void layout_finish(Figure *figure) {
    add_gap(figure, figure->page.titled ? PAGE_MARGIN : PAGE_MARGIN / 3);
    figure->height = ceil(figure->height);
}
