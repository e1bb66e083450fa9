#include "base/text.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void text_add_bytes(Text *text, const void *bytes, size_t length) {
    size_t needed = text->length + length + 1;
    if (!text->data || needed > text->capacity) {
        text->capacity = needed > 2 * text->capacity ? needed : 2 * text->capacity;
        text->data = resize(text->data, text->capacity, 1);
    }
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_add_item(Text *list, const char *item) {
    list_printf(list, ", ", "%s", item);
}

void list_printf(Text *list, const char *separator, const char *format, ...) {
    SCOPED char *item = FORMATTED(format);
    text_printf(list, "%s%s", list->length ? separator : "", item);
}

void text_set(Text *text, const char *string) {
    text_clear(text);
    text_add(text, string);
}

void text_printf(Text *text, const char *format, ...) {
    SCOPED char *piece = FORMATTED(format);
    text_add(text, piece);
}

void text_add_codepoint(Text *text, uint32_t codepoint) {
    char bytes[4];
    text_add_bytes(text, bytes, utf8_write(codepoint, bytes));
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

char *text_take(Text *text) {
    char *string = text->data ? text->data : allocate(1, 1);
    *text = (Text){0};
    return string;
}

void text_clear(Text *text) {
    text->length = 0;
    if (text->data)
        text->data[0] = '\0';
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
}

bool strings_equal(const char *one, const char *other) {
    return one && other && strcmp(one, other) == 0;
}

bool strings_differ(const char *one, const char *other) {
    return one && other && strcmp(one, other) != 0;
}

bool string_starts_with(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}

bool string_ends_with(const char *string, const char *end) {
    return strlen(string) >= strlen(end) && strcmp(string + strlen(string) - strlen(end), end) == 0;
}

bool string_mentions(const char *text, const char *words) {
    SCOPED char **list = list_split(words, '|', NULL);
    char **word = list;
    while (*word && !strcasestr(text, *word))
        word++;
    return *word != NULL;
}

bool is_one_of(const char *word, const char *names) {
    size_t length = strlen(word);
    for (const char *end;; names = end + 1) {
        end = strchrnul(names, '|');
        if ((size_t)(end - names) == length && strncasecmp(word, names, length) == 0)
            return true;
        if (!*end)
            return false;
    }
}

size_t identifier_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return isdigit((unsigned char)text[0]) ? 0 : length;
}

bool identifier_is(const char *text, const char *name) {
    return string_starts_with(text, name) && identifier_length(text) == strlen(name);
}

const char *identifier_next(const char *text) {
    while (*text && !identifier_length(text))
        text++;
    return text;
}

char *code_without_comments(const char *code) {
    char *copy = string_copy(code);
    for (char *at = copy; *(at += strcspn(at, "\"/"));) {
        if (*at == '"') {
            at += 1 + strcspn(at + 1, "\"\n");
            at += *at == '"';
        } else if (at[1] != '/' && at[1] != '*') {
            at++;
        } else {
            const char *end = at[1] == '/' ? strchrnul(at, '\n') : strstr(at + 2, "*/");
            for (end = !end ? at + strlen(at) : at[1] == '*' ? end + 2 : end; at < end; at++)
                *at = *at == '\n' ? '\n' : ' ';
        }
    }
    return copy;
}

static bool is_blank(char byte) {
    return byte == '\0' || byte == ' ' || (byte >= '\t' && byte <= '\r');
}

char *utf8_clean(const char *bytes, size_t length) {
    while (length && is_blank(bytes[length - 1]))
        length--;
    while (length && is_blank(*bytes))
        bytes++, length--;
    Text clean = {0};
    for (const char *cursor = bytes; length && cursor < bytes + length;) {
        uint32_t codepoint = utf8_next(&cursor, bytes + length);
        text_add_codepoint(&clean, codepoint ? codepoint : ' ');
    }
    return text_take(&clean);
}

void text_add_encoded(Text *text, Encoding encoding, const char *bytes, size_t length) {
    text_add(text, "");
    for (const char *end = bytes + (encoding == UTF_8 ? length : length / 2 * 2); bytes < end;) {
        const char *ascii = bytes;
        while (encoding == UTF_8 && bytes < end && (unsigned char)*bytes < 0x80)
            bytes++;
        text_add_bytes(text, ascii, (size_t)(bytes - ascii));
        if (bytes == end)
            break;
        uint32_t codepoint = character_next(encoding, &bytes, end);
        if (codepoint != BYTE_ORDER_MARK || text->length)
            text_add_codepoint(text, codepoint);
    }
}

void text_add_decoded(Text *text, const char *bytes, size_t length) {
    text_add_encoded(text, encoding_of(bytes, length), bytes, length);
}

char *utf8_shorten(const char *string, size_t columns) {
    Text line = {0};
    bool cut = utf8_width(string) > columns;
    size_t used = cut ? 1 : 0;
    for (const char *end = string + strlen(string); string < end;) {
        uint32_t codepoint = utf8_next(&string, end);
        used += codepoint_width(codepoint);
        if (used > columns)
            break;
        text_add_codepoint(&line, codepoint_is_control(codepoint) ? ' ' : codepoint);
    }
    if (cut && columns)
        text_add(&line, "…");
    return text_take(&line);
}

static char *trim(char *item) {
    size_t length = strlen(item);
    while (length && isspace((unsigned char)item[length - 1]))
        item[--length] = '\0';
    return item + strspn(item, " \t\n\v\f\r");
}

char **list_split(const char *list, char separator, size_t *count) {
    SCOPED char *clean = utf8_clean(list, strlen(list));
    size_t bytes = strlen(clean) + 1, item_count = 1;
    for (const char *at = clean; *at; at++)
        item_count += *at == separator;
    char **items = allocate((item_count + 1) * sizeof *items + bytes, 1);
    char *rest = memcpy(items + item_count + 1, clean, bytes);
    for (size_t i = 0; i < item_count; i++)
        items[i] = trim(strsep(&rest, (const char[]){separator, '\0'}));
    if (count)
        *count = item_count;
    return items;
}
