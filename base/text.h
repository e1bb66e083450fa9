/* A growing string, and strings made from any bytes. A Text starts as {0} and owns its bytes. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/utf8.h"

typedef struct {
    char *data; /* NUL-terminated; NULL until something is added */
    size_t length, capacity;
} Text;

void text_set(Text *text, const char *string); /* in place of what it holds */
void text_add(Text *text, const char *string);
void text_add_item(Text *list, const char *item); /* after a comma, unless it is the first */
void list_printf(Text *list, const char *separator, const char *format, ...) PRINTF_LIKE(3, 4); /* likewise */
void text_add_bytes(Text *text, const void *bytes, size_t length);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_add_codepoint(Text *text, uint32_t codepoint);
const char *text_string(const Text *text); /* "" when empty */
char *text_take(Text *text);               /* the caller frees it; `text` is empty again */
void text_clear(Text *text);               /* empties it and keeps the storage */
void text_free(Text *text);

/* A local Text that is freed when its scope ends. */
#define ScopedText __attribute__((cleanup(text_free))) Text

bool strings_equal(const char *one, const char *other);  /* false if either is NULL */
bool strings_differ(const char *one, const char *other); /* likewise */
bool string_starts_with(const char *string, const char *start);
bool string_ends_with(const char *string, const char *end);
bool string_mentions(const char *text, const char *words); /* any of "mean|avg", letter case aside */
bool is_one_of(const char *word, const char *names);       /* "Kernel|Name", letter case aside */

/* Of the C identifier that `text` starts with; 0 if there is none. */
size_t identifier_length(const char *text);
bool identifier_is(const char *text, const char *name); /* whether that one is `name` */
const char *identifier_next(const char *text); /* where the first one starts, or else the end of the text */

/* A copy of C or PTX with spaces for its comments. The caller frees it. */
char *code_without_comments(const char *code);

/* The items of a list such as "dram.*, fp32.fma": valid UTF-8, trimmed, and followed by NULL. Empty items
 * are kept, so there is always one. `count` may be NULL. One free() releases the array and its strings. */
char **list_split(const char *list, char separator, size_t *count);

/* Valid UTF-8 from any bytes: NULs become spaces, and the ends are trimmed. The caller frees it. */
char *utf8_clean(const char *bytes, size_t length);

/* Appends a whole file as UTF-8 with no byte-order mark. It may be UTF-8, UTF-16 or Windows-1252. */
void text_add_decoded(Text *text, const char *bytes, size_t length);
void text_add_encoded(Text *text, Encoding encoding, const char *bytes, size_t length); /* a part of one */

/* One line of at most `columns`, with an ellipsis where it was cut and control characters shown as
 * spaces: safe for a terminal or a label. The caller frees it. */
char *utf8_shorten(const char *string, size_t columns);
