/* Lists of hosts, in Slurm's notation. */
#include "base/file.h"
#include "base/memory.h"
#include "judge/stages.h"
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SPACES " \t\r\n"

enum { LONGEST_NAME = 255, MOST_DIGITS = 9, LARGEST_FILE = 16 << 20 };

typedef struct {
    unsigned long low, high;
    int width; /* "01-10" keeps its leading zero */
} Range;

static bool read_number(const char **cursor, unsigned long *number) {
    const size_t digits = strspn(*cursor, DIGITS);
    *number = strtoul(*cursor, NULL, 10);
    *cursor += digits;
    return digits > 0 && digits <= MOST_DIGITS;
}

/* Stops at the comma or bracket that ends it. */
static bool read_range(const char **cursor, Range *range) {
    range->width = (int)strspn(*cursor, DIGITS);
    if (!read_number(cursor, &range->low))
        return false;
    range->high = range->low;
    if (**cursor == '-') {
        ++*cursor;
        if (!read_number(cursor, &range->high))
            return false;
    }
    return range->low <= range->high && (**cursor == ',' || **cursor == ']');
}

/* Adds each name that starts with `stem` and goes on as the rest of an item such as "rack[1-2]n[1-8]" does.
 * Leaves `*cursor` after the item. */
static bool expand(Map *hosts, size_t *named, const char *stem, const char **cursor, Error *error) {
    const size_t length = strcspn(*cursor, "[,#" SPACES);
    SCOPED char *name = string_format("%s%.*s", stem, (int)length, *cursor);
    const char *bracket = *cursor += length;
    if (strlen(name) > LONGEST_NAME)
        return FAIL(error, "a host's name is longer than %d characters", LONGEST_NAME);
    if (*bracket != '[') {
        map_intern(hosts, arena_keep(&hosts->arena, utf8_clean(name, strlen(name))));
        return ++*named <= HOSTS_MAX ||
               FAIL(error, "the list names more than %d hosts; check its ranges", HOSTS_MAX);
    }
    for (const char *at = bracket, *end = strchr(bracket, ']'); at++ != end;) {
        Range range;
        if (!end || !read_range(&at, &range))
            return FAIL(error, "'%.40s' is not a range of hosts; write it as in gpu[01-04,07]", bracket);
        for (unsigned long number = range.low; number <= range.high; number++) {
            SCOPED char *longer = string_format("%s%0*lu", name, range.width, number);
            *cursor = end + 1;
            if (!expand(hosts, named, longer, cursor, error))
                return false;
        }
    }
    return true;
}

bool hosts_expand(Map *hosts, const char *list, Error *error) {
    size_t named = 0;
    while (*(list += strspn(list, "," SPACES))) {
        if (*list == '#')
            list += strcspn(list, "\r\n");
        else if (!expand(hosts, &named, "", &list, error))
            return false;
    }
    return named || FAIL(error, "the list names no host; write it as in gpu[01-04,07],login1");
}

bool hosts_read(Map *hosts, const char *path, Error *error) {
    ScopedText bytes = {0}, text = {0};
    const bool is_read = file_read(path, LARGEST_FILE, &bytes, error);
    text_add_decoded(&text, text_string(&bytes), bytes.length);
    return is_read && (hosts_expand(hosts, text_string(&text), error) || FAIL_WITHIN(error, "%s", path));
}
