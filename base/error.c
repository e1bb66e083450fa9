#include "base/error.h"
#include "base/memory.h"
#include "base/utf8.h"
#include <stdio.h>
#include <string.h>

static size_t character_start(const char *string, size_t offset) {
    while (offset > 0 && ((unsigned char)string[offset] & 0xc0) == 0x80)
        offset--;
    return offset;
}

/* Valid UTF-8, with a space for each control character. The caller frees it. */
static char *one_line(const char *raw) {
    char *line = allocate(strlen(raw) + 1, 3), *next = line; /* a stray byte becomes up to three */
    for (const char *end = raw + strlen(raw); raw < end;) {
        uint32_t codepoint = utf8_next(&raw, end);
        next += utf8_write(codepoint_is_control(codepoint) ? ' ' : codepoint, next);
    }
    return line;
}

/* A message that is too long loses its middle: the cause leads and the fix ends it. */
void error_set(Error *error, ErrorKind kind, const char *format, ...) {
    SCOPED char *raw = FORMATTED(format);
    SCOPED char *line = one_line(raw);
    size_t length = strlen(line), half = sizeof error->message / 2 - 8;
    if (length < sizeof error->message)
        memcpy(error->message, line, length + 1);
    else
        snprintf(error->message, sizeof error->message, "%.*s…%.*s", (int)character_start(line, half), line,
                 (int)half + 3, line + character_start(line, length - half));
    error->kind = kind;
}

void error_prefix(Error *error, const char *format, ...) {
    SCOPED char *context = FORMATTED(format);
    error_set(error, error->kind, "%s: %s", context, error->message);
}
