#include "plot/figure/figure.h"

#include <math.h>

#define COST_LEFT_OUT 2000.0
#define COST_OPTIONAL_LEFT_OUT 20.0
#define COST_LEADER_THROUGH_TEXT 200.0
#define COST_LEADERS_CROSS 30.0
#define SWEEPS 400
#define SEARCHES 4
#define SEARCHED_ONCE_FROM 50 /* labels */

/* A label's possible places, and the one that it has now, or NULL. */
typedef struct {
    Places options;
    const Place *chosen;
    const Place *kept; /* from the best search so far */
    double cost_left_out;
} Choice;

typedef struct {
    Choice *choices;
    size_t count;
    double overlap_cost;
    uint64_t random_state;
} Search;

Label *labels_add(Figure *figure, const Panel *panel, const char *text, Position anchor, Colour colour) {
    const Page *page = &figure->page;
    Label *label = ARENA_APPEND(&figure->arena, figure->labels, figure->label_count);
    *label = (Label){
        .font = page->label_font, .colour = colour, .panel = panel, .tie = {.kind = TIE_BESIDE, anchor}};
    label->text = font_fit(&figure->arena, text, label->font, page->cells, page->label_width);
    return label;
}

Label *labels_add_at_top(Figure *figure, const Item *line, const char *text) {
    Position top = line->positions[0];
    top.y += figure->page.cells ? CELL_HEIGHT / 2 : 12;
    return labels_add(figure, line->panel, text, top, line->style.colour);
}

static double cost_of_pair(const Place *one, const Place *other, double overlap_cost) {
    double cost = rectangles_overlap(&one->bounds, &other->bounds) ? overlap_cost : 0;
    if (one->has_leader && rectangles_overlap(&one->leader, &other->bounds))
        cost += COST_LEADER_THROUGH_TEXT;
    if (other->has_leader && rectangles_overlap(&other->leader, &one->bounds))
        cost += COST_LEADER_THROUGH_TEXT;
    if (one->has_leader && other->has_leader && rectangles_overlap(&one->leader, &other->leader))
        cost += COST_LEADERS_CROSS;
    return cost;
}

/* The cost of one label at `place`, with all others where they are. Counting stops past `enough`. */
static double cost_at(const Search *search, const Choice *choice, const Place *place, double enough) {
    if (!place)
        return choice->cost_left_out;
    double cost = place->cost;
    for (size_t i = 0; i < search->count && cost <= enough; i++) {
        const Choice *other = &search->choices[i];
        if (other != choice && other->chosen)
            cost += cost_of_pair(place, other->chosen, search->overlap_cost);
    }
    return cost;
}

static void take_best_place(const Search *search, Choice *choice) {
    double best = choice->cost_left_out;
    choice->chosen = NULL;
    for (size_t i = 0; i < choice->options.count && choice->options.places[i].cost < best; i++) {
        double cost = cost_at(search, choice, &choice->options.places[i], best);
        if (cost < best) {
            best = cost;
            choice->chosen = &choice->options.places[i];
        }
    }
}

/* In [0, 1), from Knuth's linear congruential generator. */
static double next_random(Search *search) {
    search->random_state =
        search->random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return ldexp((double)(search->random_state >> 11), -53);
}

/* Tries one place, more often a cheap one, and takes it unless it is worse by more than `tolerance`. */
static void try_another_place(Search *search, Choice *choice, double tolerance) {
    if (!choice->options.count)
        return;
    double draw = next_random(search);
    const Place *place =
        &choice->options.places[(size_t)(draw * draw * draw * (double)choice->options.count)];
    double enough = cost_at(search, choice, choice->chosen, INFINITY) + tolerance * next_random(search);
    if (cost_at(search, choice, place, enough) <= enough)
        choice->chosen = place;
}

/* Threshold accepting: early on, labels may overlap and get worse, which lets them pass one another.
 * The last passes forbid overlaps outright. */
static void search_places(Search *search) {
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        double progress = (double)sweep / SWEEPS;
        search->overlap_cost = 40 + 400 * progress * progress;
        FOR_EACH (choice, search->choices, search->count) {
            if (sweep % 50 == 0)
                take_best_place(search, choice);
            else
                try_another_place(search, choice, 60 * (1 - progress));
        }
    }
    search->overlap_cost = INFINITY;
    for (int pass = 0; pass < 3; pass++)
        for (size_t i = search->count; i-- > 0;)
            take_best_place(search, &search->choices[i]);
}

/* A search may settle in a poor arrangement, so the best of several is kept. */
static void keep_best_search(Search *search) {
    double best = INFINITY;
    for (int attempt = 0; attempt < (search->count < SEARCHED_ONCE_FROM ? SEARCHES : 1); attempt++) {
        for (size_t i = 0; i < search->count; i++)
            search->choices[i].chosen = NULL;
        search_places(search);
        double total = 0;
        FOR_EACH (choice, search->choices, search->count)
            total += cost_at(search, choice, choice->chosen, INFINITY);
        for (size_t i = 0; total < best && i < search->count; i++)
            search->choices[i].kept = search->choices[i].chosen;
        best = fmin(best, total);
    }
}

static void draw_label(Label *label, const Place *place, Figure *figure) {
    label->placed = true;
    if (place->has_leader) {
        DrawStyle style = {.colour = label->colour};
        Item *leader =
            figure_line(figure, label->panel, place->leader_from, place->leader_to, style, LEADER_THICKNESS);
        leader->subject = label->subject;
        leader->tie = place->tie;
        label->leader_length = position_distance(place->leader_from, place->leader_to);
    }
    Item *text = figure_text(figure, label->panel, place->position, label->text, label->font, label->colour);
    text->align = place->align;
    text->degrees = place->degrees;
    text->subject = label->subject;
    text->tie = place->tie;
    Rectangle gap = place->likely_bounds;
    gap.half_length += 1.5;
    figure_break_lines(figure, gap, label->panel);
}

void labels_place(Figure *figure) {
    ScopedArena arena = {0};
    Search search = {.choices = arena_allocate(&arena, figure->label_count, sizeof(Choice)),
                     .count = figure->label_count};
    for (size_t i = 0; i < search.count; i++) {
        search.choices[i].options = places_for(&arena, &figure->labels[i], figure);
        search.choices[i].cost_left_out = figure->labels[i].optional ? COST_OPTIONAL_LEFT_OUT : COST_LEFT_OUT;
    }
    keep_best_search(&search);
    for (size_t i = 0; i < search.count; i++)
        if (search.choices[i].kept)
            draw_label(&figure->labels[i], search.choices[i].kept, figure);
}
