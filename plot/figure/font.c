#include "plot/figure/figure.h"

#include "base/text.h"
#include <stdlib.h>
#include <string.h>

#define BOLD_WIDENING 1.17

/* Hundredths of the font's size, from the space to the tilde. */
static const unsigned char ascii_widths[] = {
    32, 41, 46, 84, 64, 96, 78, 28, 40,  40, 50, 84, 32, 37, 32, 34, 64, 64, 64, 64, 64, 64, 64, 64,
    64, 64, 34, 34, 84, 84, 84, 56, 102, 69, 69, 73, 78, 67, 62, 78, 76, 30, 50, 67, 56, 87, 75, 79,
    67, 79, 73, 67, 62, 74, 69, 99, 69,  67, 69, 40, 34, 40, 84, 56, 50, 62, 64, 55, 64, 62, 36, 64,
    64, 28, 28, 58, 28, 98, 64, 62, 64,  64, 42, 53, 40, 64, 60, 82, 60, 60, 53, 64, 34, 64, 84};

double font_size(Font font) {
    static const double sizes[] = {[FONT_LABEL] = 12, [FONT_SMALL] = 11, [FONT_AXIS] = 13, [FONT_TITLE] = 17};
    return sizes[font];
}

double font_height(Font font, bool cells) {
    return cells ? CELL_HEIGHT : font_size(font) * 1.2;
}

static double character_width(uint32_t character) {
    if (character >= ' ' && character <= '~')
        return ascii_widths[character - ' '] / 100.0;
    if (character == 0xB7) /* the middle dot */
        return 0.34;
    if (character == 0x2013) /* the en dash */
        return 0.56;
    bool accented_latin = character >= 0xC0 && character < 0x180 && character != 0xC6 && character != 0xE6 &&
                          character != 0x152 && character != 0x153;
    if (accented_latin)
        return 0.84;
    return character >= 0x1F000 ? 1.3 : 1.08; /* emoji; Chinese, and the widest of other scripts */
}

double font_width(const char *text, Font font, bool cells) {
    if (cells)
        return (double)utf8_width(text) * CELL_WIDTH;
    double width = 0;
    for (const char *end = text + strlen(text); text < end;)
        width += character_width(utf8_next(&text, end));
    return width * font_size(font) * (font == FONT_TITLE ? BOLD_WIDENING : 1);
}

char *font_fit(Arena *arena, const char *text, Font font, bool cells, double width) {
    char *fitted = utf8_shorten(text, (size_t)(width / 3) + 2);
    for (size_t columns = utf8_width(fitted); columns > 1 && font_width(fitted, font, cells) > width;) {
        free(fitted);
        fitted = utf8_shorten(text, --columns);
    }
    return arena_keep(arena, fitted);
}
