/* A figure as a list of things to draw, each at its final place on the page. Charts build one from the
 * top down; the renderers only copy it out, so every format shows the same layout. */
#pragma once

#include "base/arena.h"
#include "record/record.h"

/* geometry.c: plane geometry on a figure's page: pixels, from the top left corner. */
#define DEGREE 0.017453292519943295 /* in radians */

typedef struct {
    double x, y;
} Position;

typedef struct {
    double left, top, right, bottom;
} Box;

/* A rectangle at any angle: the room that a text, a mark or a line takes. */
typedef struct {
    Position centre;
    Position direction; /* of its length; a unit vector */
    double half_length, half_height;
} Rectangle;

double position_distance(Position from, Position to);
Position position_towards(Position from, Position to, double distance);

Rectangle rectangle_upright(Position centre, double width, double height);
Rectangle rectangle_of_line(Position from, Position to, double thickness);
Rectangle rectangle_grown(Rectangle rectangle, double margin);
bool rectangles_overlap(const Rectangle *first, const Rectangle *second);
bool rectangle_within(const Rectangle *rectangle, Box box);

/* Cuts the line to the box. False if none of it is inside. */
bool line_clip(Position *from, Position *to, Box box);
bool line_clip_to_rectangle(Position *from, Position *to, const Rectangle *rectangle);

/* axis.c: an axis: its range, its ticks, and where a value lies along it. */
#define TICKS_MAX 96

/* The least and the greatest of some values. Start with span_empty(); NaN adds nothing. */
typedef struct {
    double low, high;
} Span;

Span span_empty(void);
void span_add(Span *span, double value);
bool span_is_empty(Span span);

typedef struct {
    double value;
    char text[24]; /* empty for a minor tick */
} Tick;

typedef struct {
    double low, high;          /* in base units, as are the ticks */
    bool logarithmic, decades; /* the latter: its ticks are powers of ten */
    double factor;             /* base units in one of `unit` */
    char unit[32];             /* that of the ticks' texts, with its prefix; may be empty */
    Tick ticks[TICKS_MAX];
    size_t tick_count;
} Axis;

/* Each takes a range with low < high, and writes about `max_labels` ticks at most. */
Axis axis_decades(double low, double high, const char *unit, double max_labels);
Axis axis_doublings(double low, double high, const char *unit, double max_labels); /* 1/8, 64, 4 MiB */
Axis axis_linear(double low, double high, const char *unit, double max_labels);
Axis axis_blank(void); /* 0 to 1, no ticks */

/* Whether a logarithmic axis can hold it: above zero, and of a size that some device could give. */
bool axis_can_hold(double value);

/* 0 at `low`, 1 at `high`. */
double axis_fraction(const Axis *axis, double value);
double axis_value(const Axis *axis, double fraction);

/* font.c: the room that text takes. Figures ask for Arial, but a machine without it or Liberation Sans falls
 * back on DejaVu Sans, which is wider. Widths are upper bounds for all three. */
typedef enum { FONT_LABEL, FONT_SMALL, FONT_AXIS, FONT_TITLE } Font;

/* A terminal's character cell, in the page's pixels. */
#define CELL_WIDTH 8.0
#define CELL_HEIGHT 16.0

double font_size(Font font); /* the font's, in pixels */

/* With `cells`, as a terminal shows it. */
double font_height(Font font, bool cells);
double font_width(const char *text, Font font, bool cells);

/* One line of any text, cut with an ellipsis if it is wider than `width`. */
char *font_fit(Arena *arena, const char *text, Font font, bool cells, double width);

/* palette.c: colours and mark shapes. Colour never tells series apart alone: each has its own shape or dash
 * too. */
#define SERIES_COLOURS 8

typedef enum {
    COLOUR_TEXT,
    COLOUR_MUTED,
    COLOUR_RULE,
    COLOUR_GRID,
    COLOUR_SHADE,
    COLOUR_FAINT,
    COLOUR_PAPER,
    COLOUR_ROOF,
    COLOUR_SERIES, /* the first of SERIES_COLOURS */
    COLOUR_COUNT = COLOUR_SERIES + SERIES_COLOURS
} Colour;

typedef enum { SHAPE_CIRCLE, SHAPE_SQUARE, SHAPE_TRIANGLE, SHAPE_DIAMOND, SHAPE_WEDGE, SHAPE_COUNT } Shape;
typedef enum { DASH_SOLID, DASH_LONG, DASH_DOTTED, DASH_MIXED, DASH_COUNT } Dash;

typedef struct {
    Colour colour;
    Dash dash;
    Shape shape;
    bool hollow;
} DrawStyle;

DrawStyle style_of_series(size_t index);

const char *colour_name(Colour colour);        /* a word, for variables in gnuplot and CSS */
unsigned colour_rgb(Colour colour, bool dark); /* 0xRRGGBB */

/* figure.c: the page, its panels and its items. */
#define PANELS_MAX 4
#define PAGE_MARGIN 12.0
#define FRAME_LEFT 68.0 /* room for an axis title and ticks of five digits */
#define FRAME_RIGHT_MARGIN 20.0
#define MARK_RADIUS 4.6
#define ARROW_HEAD 6.5
#define LEADER_THICKNESS 0.6

typedef struct {
    double width;
    double frame_height; /* of the main panel */
    double pixels_per_inch;
    bool narrow; /* a paper's column or a phone */
    bool titled;
    bool cells; /* a terminal: text is upright, and all of one size */

    /* What follows from those. */
    double text_left, text_right; /* of headings, legends, keys and notes */
    double frame_width;
    double ticks_across; /* how many have room for a text */
    double label_width;  /* the most */
    Font label_font;
} Page;

Page page_wide(void);
Page page_column(void);
Page page_phone(void);
Page page_terminal(size_t columns);

/* On a terminal, the middle of the position's cell; elsewhere the position itself. */
Position page_snap(const Page *page, Position position);

typedef struct {
    Box frame;
    Axis x, y;
} Panel;

/* In the order of drawing. */
typedef enum { ITEM_AREA, ITEM_LINE, ITEM_ARROW, ITEM_BAR, ITEM_MARK, ITEM_TEXT, ITEM_KINDS } ItemKind;
typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

/* What an item shows, for the report's switches and tooltips. Borrowed from the record. */
typedef struct {
    const char *roof;
    const Point *point;
    size_t record_index, point_index;
} Subject;

typedef enum {
    TIE_NONE,
    TIE_BESIDE,  /* it stands beside `anchor` */
    TIE_AT_FOOT, /* of the vertical line through `anchor` */
    TIE_ALONG,   /* the line from `anchor`, on the frame, to `end` */
    TIE_PAST_END /* in line with a level roof, left of `end` */
} TieKind;

/* What a label or its leader names, so that a script can keep the two together when its ranges change. */
typedef struct {
    TieKind kind;
    Position anchor, end;
} Tie;

typedef struct {
    ItemKind kind;
    const Panel *panel;  /* NULL for headings, legends and notes */
    Position *positions; /* a text's one position is halfway up it */
    size_t position_count;
    DrawStyle style;
    double size; /* a line's or a level bar's thickness, a mark's radius */
    const char *text;
    Font font;
    Align align;
    int degrees; /* anticlockwise; gnuplot before 6.0 turns text by whole degrees only */
    Subject subject;
    Tie tie;
    bool fills_gap; /* the part of a line that a label covers: not drawn while the label is there */
    struct {
        double bandwidth, peak;
    } area; /* of the shade under two roofs; else 0 */
} Item;

typedef struct {
    const char *text;
    Font font;
    Colour colour;
    Subject subject;
    const Panel *panel;
    Tie tie;       /* the one that it asks for; along a line, it stands as near the anchor as it can */
    int side;      /* it would rather stand left (-1) or right (1) of the anchor */
    bool optional; /* shown only where there is room right beside the anchor */

    /* Set by labels_place. */
    bool placed;
    double leader_length; /* 0 if it stands beside its anchor */
} Label;

typedef struct {
    Arena arena; /* of its items and labels, and of whatever is made on the way to them */
    Page page;
    double height; /* so far */
    const char *title;
    Panel panels[PANELS_MAX];
    size_t panel_count;
    Item *items;
    size_t item_count;
    Label *labels;
    size_t label_count;
} Figure;

Figure *figure_new(Page page, const char *title);
void figure_free(Figure *figure);

/* Each returns the item, valid until the next is added. */
Item *figure_add(Figure *figure, ItemKind kind, const Panel *panel, DrawStyle style);
Item *figure_area(Figure *figure, const Panel *panel, const Position *corners, size_t count, Colour colour);
Item *figure_line(Figure *figure, const Panel *panel, Position from, Position to, DrawStyle style,
                  double thickness);
Item *figure_vertical_line(Figure *figure, const Panel *panel, double x, DrawStyle style, double thickness);
Item *figure_mark(Figure *figure, const Panel *panel, Position position, DrawStyle style, double radius);
Item *figure_text(Figure *figure, const Panel *panel, Position position, const char *text, Font font,
                  Colour colour);
void item_add_position(Figure *figure, Item *item, Position position);

/* A dotted vertical line. It gives NULL, and draws nothing, if `x` is off the axis. */
Item *figure_guide(Figure *figure, const Panel *panel, double x, Colour colour);

/* The room that a text or a mark takes: at most, and as it is likely to look, in Arial. */
Rectangle item_bounds(const Item *item, const Page *page);
Rectangle item_likely_bounds(const Item *item, const Page *page);

/* A straight line in a panel is broken where a text lies across it. A thin one loses little by that. */
bool item_breaks_for_text(const Item *item);
bool item_is_thin_line(const Item *item);
void figure_break_lines(Figure *figure, Rectangle text, const Panel *panel);

/* Where a pair of values lies on the page. */
Position panel_position(const Panel *panel, double x, double y);

/* layout.c: the parts of a figure that stack down the page: heading, legend, panels, key and notes. Each goes
 * under what is there, and adds to the figure's height. */

/* The figure's title and the subtitle, if the page has titles. */
void layout_heading(Figure *figure, const char *subtitle);

/* A heading within the figure. */
void layout_subheading(Figure *figure, const char *text);

/* Legend entries flow in rows. Start with a Legend of {figure}. */
typedef struct {
    Figure *figure;
    double x, y; /* of the next entry; 0 before the first */
} Legend;

typedef enum { SAMPLE_MARK = 1, SAMPLE_LINE = 2, SAMPLE_BOTH = 3 } LegendSample;

void legend_add(Legend *legend, DrawStyle style, LegendSample sample, const char *text);

/* How many ticks have room for a text, up a panel. */
double layout_ticks_up(double frame_height);

/* A title gets its axis's unit added, and may be NULL. */
const Panel *layout_panel(Figure *figure, const Axis *x, const Axis *y, double frame_height,
                          const char *x_title, const char *y_title);

typedef struct {
    Colour colour;
    const char *name;
    const char *remark; /* between its number and its name, or NULL */
    Subject subject;
} KeyEntry;

/* Numbered from 1, in columns. */
void layout_key(Figure *figure, const KeyEntry *entries, size_t count);

/* A paragraph in small type. */
void layout_note(Figure *figure, const char *text);

/* The bottom margin. */
void layout_finish(Figure *figure);

/* places.c: the places where a label could stand, priced against what the figure already holds. */
typedef struct {
    Position position;
    Position foot; /* what it names: the anchor, or the nearest position of its line */
    Tie tie;
    Align align;
    int degrees;
    Rectangle bounds, likely_bounds; /* as item_bounds and item_likely_bounds give them */
    bool has_leader;
    Position leader_from, leader_to;
    Rectangle leader;
    double cost; /* in about the worth of a pixel of leader */
} Place;

typedef struct {
    Place *places; /* the cheapest first */
    size_t count;
} Places;

Places places_for(Arena *arena, const Label *label, const Figure *figure);

/* labels.c: places labels so that none overlaps another or a mark, or leaves its panel. Each label has a list
 * of possible places, priced by distance and by the lines that they cross; a seeded search picks the cheapest
 * set. A label with no free place is left out, never drawn over another. */

/* Cuts the text to the page's label_width. The result is valid until the next is added. */
Label *labels_add(Figure *figure, const Panel *panel, const char *text, Position anchor, Colour colour);

/* The same, by the top of a vertical line. */
Label *labels_add_at_top(Figure *figure, const Item *line, const char *text);

/* Draws all the figure's labels, clear of what it already holds. Call it once. */
void labels_place(Figure *figure);
