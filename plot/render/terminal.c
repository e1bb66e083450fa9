/* The figure in character cells. Lines are made of Braille patterns, which have two by four dots per cell. */
#include "base/memory.h"
#include "plot/render/render.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BRAILLE 0x2800U
#define DOT_PITCH 4.0

typedef struct {
    char glyph[12]; /* a character with its accents; it hides the dots */
    bool covered;   /* by the wide character before it */
    bool bold;
    unsigned dots;
    Colour colour;
} CanvasCell;

typedef struct {
    CanvasCell *cells;
    long columns, rows;
    CanvasCell outside; /* takes what falls off the page */
} Canvas;

static long column_of(double x) {
    return lround(floor(x / CELL_WIDTH + 1e-6));
}

static long row_of(double y) {
    return lround(floor(y / CELL_HEIGHT + 1e-6));
}

static CanvasCell *cell_at(Canvas *canvas, long column, long row) {
    bool inside = column >= 0 && column < canvas->columns && row >= 0 && row < canvas->rows;
    return inside ? &canvas->cells[row * canvas->columns + column] : &canvas->outside;
}

static void put_text(Canvas *canvas, long column, long row, const char *text, Colour colour, bool bold) {
    CanvasCell *last = &canvas->outside;
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        utf8_next(&text, end);
        char glyph[8] = "";
        memcpy(glyph, start, (size_t)(text - start));
        size_t width = utf8_width(glyph);
        if (width) {
            last = cell_at(canvas, column++, row);
            *last = (CanvasCell){.colour = colour, .bold = bold};
        }
        size_t used = strlen(last->glyph);
        if (used + strlen(glyph) < sizeof last->glyph)
            memcpy(last->glyph + used, glyph, strlen(glyph) + 1);
        if (width == 2)
            cell_at(canvas, column++, row)->covered = true;
    }
}

static void put_aligned(Canvas *canvas, Position position, Align align, const char *text, Colour colour,
                        bool bold) {
    double width = (double)utf8_width(text) * CELL_WIDTH;
    double left = position.x - (align == ALIGN_LEFT ? 0 : align == ALIGN_CENTRE ? width / 2 : width);
    long column = column_of(left + CELL_WIDTH / 2);
    put_text(canvas, column, row_of(position.y), text, colour, bold);
    cell_at(canvas, column - 1, row_of(position.y))->dots = 0;
    cell_at(canvas, column + (long)utf8_width(text), row_of(position.y))->dots = 0;
}

static void put_dot(Canvas *canvas, Position position, Colour colour) {
    static const unsigned bits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    unsigned long across = (unsigned long)lround(floor(position.x / DOT_PITCH + 1e-6));
    unsigned long down = (unsigned long)lround(floor(position.y / DOT_PITCH + 1e-6));
    CanvasCell *cell = cell_at(canvas, column_of(position.x), row_of(position.y));
    cell->dots |= bits[down % 4][across % 2];
    if (!*cell->glyph)
        cell->colour = colour;
}

static void put_line(Canvas *canvas, const Item *item) {
    bool light = item->kind == ITEM_ARROW || item->style.dash == DASH_DOTTED || item->size < 1;
    unsigned long step = 0;
    for (size_t i = 1; i < item->position_count; i++) {
        Position from = item->positions[i - 1];
        Position to = item->positions[i];
        double dots = ceil(fmax(fabs(to.x - from.x), fabs(to.y - from.y)) / DOT_PITCH);
        for (long dot = 0; dot < lround(dots); dot++, step++) {
            bool gap = light ? step % 2 : item->style.dash != DASH_SOLID && step % 6 >= 4;
            if (!gap)
                put_dot(canvas, position_towards(from, to, position_distance(from, to) * (double)dot / dots),
                        item->style.colour);
        }
    }
}

/* In eighths of a cell. */
static void put_bar(Canvas *canvas, const Item *item) {
    static const char *const blocks[] = {"▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    Position from = item->positions[0];
    long column = column_of(from.x);
    for (long left = lround((item->positions[1].x - from.x) * 8 / CELL_WIDTH); left > 0; left -= 8)
        put_text(canvas, column++, row_of(from.y), blocks[left < 8 ? left - 1 : 7], item->style.colour,
                 false);
}

static void put_item(Canvas *canvas, const Item *item) {
    static const char *const marks[SHAPE_COUNT][2] = {
        {"●", "○"}, {"■", "□"}, {"▲", "△"}, {"◆", "◇"}, {"▼", "▽"}};
    Position position = item->positions[0];
    if (item->kind == ITEM_TEXT)
        put_aligned(canvas, position, item->align, item->text, item->style.colour, item->font == FONT_TITLE);
    else if (item->kind == ITEM_MARK)
        put_text(canvas, column_of(position.x), row_of(position.y),
                 marks[item->style.shape][item->style.hollow], item->style.colour, false);
    else if (item->kind == ITEM_BAR)
        put_bar(canvas, item);
    else
        put_line(canvas, item);
}

static void put_axes(Canvas *canvas, const Panel *panel) {
    Box frame = panel->frame;
    long left = column_of(frame.left) - 1;
    long bottom = row_of(frame.bottom);
    for (long row = row_of(frame.top); row <= bottom; row++)
        put_text(canvas, left, row, row == bottom ? "└" : "│", COLOUR_RULE, false);
    for (long column = left + 1; column < column_of(frame.right); column++)
        put_text(canvas, column, bottom, "─", COLOUR_RULE, false);
    FOR_EACH (tick, panel->x.ticks, panel->x.tick_count) {
        long column = column_of(panel_position(panel, tick->value, panel->y.low).x);
        if (*tick->text)
            put_text(canvas, column, bottom, "┬", COLOUR_RULE, false);
        put_text(canvas, column - (long)strlen(tick->text) / 2, bottom + 1, tick->text, COLOUR_MUTED, false);
    }
    FOR_EACH (tick, panel->y.ticks, panel->y.tick_count) {
        long row = row_of(panel_position(panel, panel->x.low, tick->value).y);
        if (*tick->text)
            put_text(canvas, left, row, row == bottom ? "┴" : "┤", COLOUR_RULE, false);
        put_text(canvas, left - 1 - (long)strlen(tick->text), row, tick->text, COLOUR_MUTED, false);
    }
}

/* The terminal's own sixteen colours, which its theme keeps readable. */
static int colour_code(const CanvasCell *cell) {
    static const int series[SERIES_COLOURS] = {36, 31, 32, 35, 94, 33, 91, 39};
    if (cell->colour >= COLOUR_SERIES)
        return series[cell->colour - COLOUR_SERIES];
    return cell->bold ? 1 : cell->colour == COLOUR_TEXT || cell->colour == COLOUR_ROOF ? 0 : 2;
}

static bool is_blank(const CanvasCell *cell) {
    return !*cell->glyph && !cell->dots;
}

static void add_row(const CanvasCell *cells, long count, bool in_colour, Text *out) {
    while (count > 0 && is_blank(&cells[count - 1]))
        count--;
    int code = 0;
    FOR_EACH (cell, cells, count) {
        if (cell->covered)
            continue;
        if (in_colour && !is_blank(cell) && colour_code(cell) != code) {
            code = colour_code(cell);
            text_printf(out, "\033[0;%dm", code);
        }
        if (*cell->glyph)
            text_add(out, cell->glyph);
        else
            text_add_codepoint(out, cell->dots ? BRAILLE + cell->dots : ' ');
    }
    text_add(out, code ? "\033[0m\n" : "\n");
}

void render_terminal(const Figure *figure, bool in_colour, Text *out) {
    Canvas canvas = {.columns = column_of(figure->page.width), .rows = row_of(figure->height)};
    canvas.cells = allocate((size_t)(canvas.columns * canvas.rows), sizeof(CanvasCell));
    for (size_t i = 0; i < figure->panel_count; i++)
        put_axes(&canvas, &figure->panels[i]);
    for (ItemKind kind = ITEM_LINE; kind < ITEM_KINDS; kind++)
        FOR_EACH (item, figure->items, figure->item_count)
            if (item->kind == kind && !item->fills_gap)
                put_item(&canvas, item);
    for (long row = 0; row < canvas.rows; row++)
        add_row(cell_at(&canvas, 0, row), canvas.columns, in_colour, out);
    free(canvas.cells);
}
