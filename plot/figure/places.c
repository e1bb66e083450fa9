#include "plot/figure/figure.h"

#include "base/memory.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COST_ON_HEAVY_LINE 220.0 /* the outline that the eye follows would have to be broken */
#define COST_ON_LINE 70.0        /* a line runs through the text */
#define COST_ON_THIN_LINE 45.0   /* one that can be broken for it */
#define COST_ON_GUIDE 15.0
#define COST_LEADER_ON_ARROW 20.0
#define COST_BESIDE_OTHER 30.0  /* it could be read as another mark's label */
#define COST_NEARER_OTHER 120.0 /* it would be */
#define COST_LEADER 16.0        /* before its length */
#define COST_LEADER_ON_MARK 22.0
#define COST_OFF_ITS_LINE 250.0
#define COST_ACROSS_ROOF 22.0
#define COST_UNDER_LINE 14.0
#define COST_PAST_END 24.0

#define SAME_PLACE 2.0 /* pixels */

static double cost_of_lines(const Place *place, const Item *item) {
    if (item->kind == ITEM_ARROW) { /* it cannot be broken at its head */
        Position tip = item->positions[1];
        Rectangle head = rectangle_of_line(position_towards(tip, item->positions[0], ARROW_HEAD + 2), tip, 5);
        if (rectangles_overlap(&place->likely_bounds, &head))
            return COST_ON_HEAVY_LINE;
    }
    for (size_t i = 1; i < item->position_count; i++) {
        Rectangle line = rectangle_of_line(item->positions[i - 1], item->positions[i],
                                           item->kind == ITEM_ARROW ? 5 : item->size);
        if (rectangles_overlap(&place->likely_bounds, &line))
            return !item_breaks_for_text(item)       ? COST_ON_LINE
                   : !item_is_thin_line(item)        ? COST_ON_HEAVY_LINE
                   : item->style.dash == DASH_DOTTED ? COST_ON_GUIDE
                                                     : COST_ON_THIN_LINE;
        if (item->kind == ITEM_ARROW && place->has_leader && rectangles_overlap(&place->leader, &line))
            return COST_LEADER_ON_ARROW;
    }
    return 0;
}

/* A label on the far side of a roof from what it names could be taken for that roof's. */
static double cost_of_crossing(const Place *place, const Label *label, const Item *item) {
    const bool of_line = label->tie.kind == TIE_ALONG;
    if (!item->subject.roof || item->style.dash == DASH_DOTTED || place->tie.kind == TIE_PAST_END ||
        (!of_line && item_is_thin_line(item)))
        return 0;
    Rectangle line = rectangle_of_line(item->positions[0], item->positions[1], 1);
    Position target = of_line ? place->position : place->likely_bounds.centre;
    Rectangle reach = rectangle_of_line(position_towards(place->foot, target, 1.5), target, 1);
    return rectangles_overlap(&line, &reach) ? COST_ACROSS_ROOF : 0;
}

/* One label serves a kernel's marks at each level and in each result. */
static bool names_mark(const Label *label, const Item *mark) {
    return strcmp(label->subject.point->name, mark->subject.point->name) == 0;
}

static double cost_of_mark(const Place *place, const Label *label, const Item *item, const Page *page) {
    Rectangle mark = item_bounds(item, page);
    Rectangle room = place->bounds;
    room.half_height = place->likely_bounds.half_height;
    if (rectangles_overlap(&room, &mark))
        return INFINITY;
    double apart = position_distance(mark.centre, label->tie.anchor);
    if (apart < SAME_PLACE)
        return 0;
    /* Of two marks that touch, a label belongs to the one that it starts nearer to. */
    if (apart < 2 * MARK_RADIUS && item->subject.point && label->subject.point) {
        Position start = place->has_leader ? place->leader_from : place->position;
        double lead = position_distance(start, mark.centre) - position_distance(start, label->tie.anchor);
        if (lead > apart / 3 || names_mark(label, item))
            return 0;
        bool told_by_colour = label->colour != COLOUR_TEXT && label->colour != item->style.colour;
        return (lead < -apart / 3 ? COST_NEARER_OTHER : COST_BESIDE_OTHER) / (told_by_colour ? 3 : 1);
    }
    double cost = place->has_leader && rectangles_overlap(&place->leader, &mark) ? COST_LEADER_ON_MARK : 0;
    const bool of_line = label->tie.kind == TIE_ALONG;
    Rectangle near = rectangle_grown(mark, of_line ? 1 : 5);
    if (item->subject.point && rectangles_overlap(&place->likely_bounds, &near))
        cost += place->has_leader || of_line ? COST_BESIDE_OTHER / 3 : COST_BESIDE_OTHER;
    return cost;
}

/* Keeps the place, with its cost, unless it leaves the frame or covers a mark. */
static void offer(Places *places, Place place, const Label *label, const Figure *figure) {
    Item text = {.kind = ITEM_TEXT,
                 .positions = &place.position,
                 .text = label->text,
                 .font = label->font,
                 .align = place.align,
                 .degrees = place.degrees};
    if (figure->page.cells)
        place.position.y = page_snap(&figure->page, place.position).y;
    place.bounds = item_bounds(&text, &figure->page);
    place.likely_bounds = item_likely_bounds(&text, &figure->page);
    Rectangle padded = rectangle_grown(place.bounds, figure->page.cells ? 0 : 1.5);
    if (!rectangle_within(&padded, label->panel->frame))
        return;
    for (size_t i = 0; i < figure->item_count && isfinite(place.cost); i++) {
        const Item *item = &figure->items[i];
        if (item->panel != label->panel || item->kind == ITEM_AREA)
            continue;
        bool solid = item->kind == ITEM_MARK || item->kind == ITEM_TEXT;
        place.cost += solid ? cost_of_mark(&place, label, item, &figure->page)
                            : cost_of_lines(&place, item) + cost_of_crossing(&place, label, item);
    }
    place.bounds.half_length += figure->page.cells ? CELL_WIDTH / 2 : 2; /* a space between neighbours */
    if (isfinite(place.cost))
        *APPEND(places->places, places->count) = place;
}

/* The text is aligned at its end nearest the anchor, so that a narrower font leaves no gap there. */
static Place place_around(const Label *label, const Page *page, Position direction, double clearance,
                          double distance) {
    const Position anchor = label->tie.anchor;
    Position near = {anchor.x + direction.x * (clearance + distance),
                     anchor.y + direction.y * (clearance + distance)};
    Place place = {.position = near, .foot = anchor, .tie = label->tie};
    if (label->tie.kind == TIE_ALONG) /* it has had to leave its line */
        place.tie.kind = TIE_BESIDE;
    place.align = direction.x > 0.1 ? ALIGN_LEFT : direction.x < -0.1 ? ALIGN_RIGHT : ALIGN_CENTRE;
    double lift = fabs(direction.y) > 0.6 ? copysign(1, direction.y) : direction.y;
    place.position.y +=
        lift * font_height(label->font, page->cells) * (place.align == ALIGN_CENTRE ? 0.5 : 0.4);
    place.cost = (1 - direction.x) * 1.5 + fabs(direction.y) * 4 + fabs(direction.x * direction.y) * 5;
    if (distance > 0) {
        place.has_leader = true;
        place.leader_from = position_towards(anchor, near, label->subject.point ? MARK_RADIUS + 1.5 : 0);
        place.leader_to = position_towards(near, anchor, 1.5);
        place.leader = rectangle_of_line(place.leader_from, place.leader_to, 1);
        place.cost += COST_LEADER + distance * 0.7;
    }
    if (label->side && label->side * direction.x < 0.1)
        place.cost += COST_BESIDE_OTHER;
    return place;
}

/* How far from the anchor a text must start, to clear the largest mark there. */
static double clearance_at(Position anchor, const Figure *figure) {
    if (figure->page.cells)
        return CELL_WIDTH * 1.5;
    double radius = MARK_RADIUS;
    FOR_EACH (item, figure->items, figure->item_count)
        if (item->kind == ITEM_MARK && position_distance(item->positions[0], anchor) < MARK_RADIUS)
            radius = fmax(radius, item->size);
    return radius * 1.25 + 2.5;
}

static void offer_around(Places *places, const Label *label, const Figure *figure, double surcharge) {
    static const double distances[] = {0, 11, 20, 32, 46, 62, 80, 100, 124, 150, 180, 215};
    double clearance = clearance_at(label->tie.anchor, figure);
    for (size_t ring = 0; ring < (label->optional ? 1 : COUNT_OF(distances)); ring++) {
        int directions = ring < 3 ? 16 : 32;
        for (int i = 0; i < directions; i++) {
            double angle = 360 * DEGREE * i / directions;
            Place place = place_around(label, &figure->page, (Position){cos(angle), sin(angle)}, clearance,
                                       distances[ring]);
            place.cost += surcharge;
            offer(places, place, label, figure);
        }
    }
}

/* Parallel to the line, on the side `side` (-1 is above), and `lift` further off than it need be. */
static Place place_along(const Label *label, Position on_line, double side, double lift) {
    const Position anchor = label->tie.anchor, end = label->tie.end;
    bool rightwards = end.x >= anchor.x;
    Rectangle line = rightwards ? rectangle_of_line(anchor, end, 0) : rectangle_of_line(end, anchor, 0);
    double offset = side * (font_height(label->font, false) / 2 + 2.2 + lift);
    return (Place){.position = {on_line.x - line.direction.y * offset, on_line.y + line.direction.x * offset},
                   .align = rightwards ? ALIGN_LEFT : ALIGN_RIGHT,
                   .degrees = (int)lround(-atan2(line.direction.y, line.direction.x) / DEGREE),
                   .cost = lift * 3};
}

/* Upright, for a terminal: on a level line itself, or beside a sloping one. */
static Place place_upright(const Label *label, Position on_line, double side) {
    if (fabs(label->tie.end.y - label->tie.anchor.y) < 1)
        return (Place){.position = {on_line.x, on_line.y + (side > 0 ? -CELL_HEIGHT : 0)},
                       .align = label->tie.end.x >= label->tie.anchor.x ? ALIGN_LEFT : ALIGN_RIGHT,
                       .cost = side > 0 ? COST_ON_LINE : 0};
    return (Place){.position = {on_line.x + side * 3 * CELL_WIDTH, on_line.y},
                   .align = side > 0 ? ALIGN_LEFT : ALIGN_RIGHT};
}

static void offer_along(Places *places, const Label *label, const Figure *figure) {
    const double step = 8;
    double length = position_distance(label->tie.anchor, label->tie.end);
    double width = font_width(label->text, label->font, figure->page.cells);
    for (int i = 1; i * step < fmax(length, 2 * step); i++) {
        Position on_line = position_towards(label->tie.anchor, label->tie.end, i * step);
        for (int variant = 0; variant < (figure->page.cells ? 2 : 6); variant++) {
            int side = variant % 2 ? 1 : -1;
            int lift = variant / 2 * 3; /* to clear the marks that sit on the line */
            Place place = figure->page.cells ? place_upright(label, on_line, side)
                                             : place_along(label, on_line, side, lift);
            place.foot = on_line;
            place.tie = label->tie;
            double overhang = fmax(i * step + width - length, 0);
            place.cost += i * step * 0.07 + 3 * overhang + (side > 0 ? COST_UNDER_LINE : 0);
            offer(places, place, label, figure);
        }
    }
}

/* In line with a level roof, left of its ridge, where no kernel can be. Another result's ridge may be in the
 * way. */
static void offer_past_end(Places *places, const Label *label, const Figure *figure) {
    const Position anchor = label->tie.anchor, end = label->tie.end;
    if (fabs(end.y - anchor.y) >= 1 || figure->page.cells)
        return;
    Place place = {.foot = end, .tie = {TIE_PAST_END, anchor, end}, .align = ALIGN_RIGHT};
    for (int gap = 7; gap < 40; gap += 4) {
        place.position = (Position){end.x - gap, end.y};
        place.cost = COST_PAST_END + gap * 0.3;
        offer(places, place, label, figure);
    }
}

/* A total order, since qsort is not stable and the figure must not depend on the C library. */
static int cheapest_first(const void *first, const void *second) {
    const Place *one = first;
    const Place *other = second;
    int order = ORDER(round(one->cost * 1000), round(other->cost * 1000));
    order = order ? order : ORDER(round(other->position.y * 1000), round(one->position.y * 1000));
    return order ? order : ORDER(one->position.x, other->position.x);
}

Places places_for(Arena *arena, const Label *label, const Figure *figure) {
    Places places = {0};
    if (label->tie.kind == TIE_ALONG) {
        offer_along(&places, label, figure);
        offer_past_end(&places, label, figure);
        /* As a last resort, it points at the middle of its line. */
        Label beside = *label;
        beside.tie.anchor = rectangle_of_line(label->tie.anchor, label->tie.end, 0).centre;
        offer_around(&places, &beside, figure, COST_OFF_ITS_LINE);
    } else {
        offer_around(&places, label, figure, 0);
    }
    SORT(places.places, places.count, cheapest_first);
    arena_keep(arena, places.places);
    return places;
}
