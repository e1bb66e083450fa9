#include "base/json.h"
#include "base/memory.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double json_get_number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *json_get_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

json_t *json_from_number(double value) {
    if (!isfinite(value))
        return json_null();
    return fabs(value) <= 0x1p53 && value == floor(value) ? json_integer((json_int_t)value)
                                                          : json_real(value);
}

void json_put_number(json_t *object, const char *key, double value) {
    if (isfinite(value))
        json_object_set_new(object, key, json_from_number(value));
    else
        json_object_del(object, key);
}

json_t *json_from_string(const char *value) {
    json_t *string = json_string(value);
    if (value && !string) {
        SCOPED char *clean = utf8_clean(value, strlen(value));
        string = json_string(clean);
    }
    return string;
}

void json_put_string(json_t *object, const char *key, const char *value) {
    if (value)
        json_object_set_new(object, key, json_from_string(value));
    else
        json_object_del(object, key);
}

void json_put_flag(json_t *object, const char *key, bool value) {
    json_object_set_new(object, key, json_boolean(value));
}

/* Jansson's lexer makes several calls for each byte, which is half the time of a fleet. So json_parse takes
 * the plain forms that Rafter writes by itself, and leaves every other value, and every error, to Jansson. */
enum { PLAIN_DEPTH = 16, PLAIN_DIGITS = 18, PLAIN_KEY_BYTES = 64 };

static bool take(const char **at, char mark) {
    while (**at == ' ' || **at == '\n')
        ++*at;
    return **at == mark && ++*at;
}

static bool take_digits(const char **at) {
    const char *start = *at;
    while (**at >= '0' && **at <= '9')
        ++*at;
    return *at > start;
}

/* From after its opening quote to after its closing one. Gives its length, or -1 if it has an escape. */
static ptrdiff_t take_plain_string(const char **at) {
    const char *start = *at;
    while ((unsigned char)**at >= ' ' && **at != '"' && **at != '\\')
        ++*at;
    return **at == '"' ? (*at)++ - start : -1;
}

/* NULL if it has a sign or an exponent. */
static json_t *take_plain_number(const char **at) {
    const char *start = *at;
    if (!take_digits(at) || (*start == '0' && *at > start + 1) || *at > start + PLAIN_DIGITS)
        return NULL;
    const bool is_real = **at == '.' && ++*at;
    if ((is_real && !take_digits(at)) || **at == 'e' || **at == 'E')
        return NULL;
    return is_real ? json_real(strtod(start, NULL)) : json_integer(strtoll(start, NULL, 10));
}

static json_t *take_value(const char **at, const char *end, int depth);

static json_t *take_members(const char **at, const char *end, int depth, bool of_object) {
    json_auto_t *whole = of_object ? json_object() : json_array();
    for (size_t count = 0; !take(at, of_object ? '}' : ']'); count++) {
        char key[PLAIN_KEY_BYTES] = "";
        if ((count && !take(at, ',')) || (of_object && !take(at, '"')))
            return NULL;
        const char *start = *at;
        const ptrdiff_t length = of_object ? take_plain_string(at) : 0;
        if (length < 0 || length >= (ptrdiff_t)sizeof key || (of_object && !take(at, ':')))
            return NULL;
        memcpy(key, start, (size_t)length);
        json_t *member = take_value(at, end, depth + 1);
        if (of_object ? json_object_set_new_nocheck(whole, key, member)
                      : json_array_append_new(whole, member))
            return NULL;
    }
    return json_incref(whole);
}

static json_t *take_value(const char **at, const char *end, int depth) {
    const bool is_object = take(at, '{');
    if (is_object || take(at, '['))
        return depth < PLAIN_DEPTH ? take_members(at, end, depth, is_object) : NULL;
    const char *start = *at;
    if (take(at, '"') && take_plain_string(at) >= 0)
        return json_stringn_nocheck(start + 1, (size_t)(*at - start - 2));
    json_t *value = *start == '"' ? NULL : take_plain_number(at);
    if (value)
        return value;
    json_error_t place;
    value = json_loadb(start, (size_t)(end - start), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &place);
    *at = value ? start + place.position : start;
    return value;
}

json_t *json_parse(const Text *text, json_error_t *fault) {
    const char *at = text_string(text), *end = at + text->length;
    json_t *document = strlen(at) == text->length ? take_value(&at, end, 0) : NULL;
    if ((json_is_object(document) || json_is_array(document)) && at + strspn(at, " \n") == end)
        return document;
    json_decref(document);
    return json_loadb(text_string(text), text->length, 0, fault);
}

static void render_real(Text *out, double value) {
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value)
            break;
    }
    text_add(out, digits);
}

static int add_piece(const char *bytes, size_t length, void *out) {
    text_add_bytes(out, bytes, length);
    return 0;
}

static void render_scalar(Text *out, const json_t *value) {
    if (json_is_real(value))
        render_real(out, json_real_value(value));
    else
        json_dump_callback(value, add_piece, out, JSON_ENCODE_ANY);
}

static bool holds_only_numbers(const json_t *array) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (!json_is_number(item) && !json_is_null(item))
            return false;
    }
    return true;
}

static void new_line(Text *out, int depth) {
    text_printf(out, "\n%*s", 2 * depth, "");
}

static void render(Text *out, const json_t *value, int depth);

static void render_array(Text *out, const json_t *array, int depth) {
    bool one_line = holds_only_numbers(array);
    text_add(out, "[");
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (i)
            text_add(out, one_line ? ", " : ",");
        if (!one_line)
            new_line(out, depth + 1);
        render(out, json_array_get(array, i), depth + 1);
    }
    if (!one_line)
        new_line(out, depth);
    text_add(out, "]");
}

static void render_object(Text *out, const json_t *object, int depth) {
    const char *key, *opening = "{";
    json_t *member;
    json_object_foreach((json_t *)object, key, member) {
        text_add(out, opening);
        opening = ",";
        new_line(out, depth + 1);
        json_auto_t *name = json_string(key);
        render_scalar(out, name);
        text_add(out, ": ");
        render(out, member, depth + 1);
    }
    new_line(out, depth);
    text_add(out, "}");
}

static void render(Text *out, const json_t *value, int depth) {
    if (json_is_array(value))
        render_array(out, value, depth);
    else if (json_object_size(value) > 0)
        render_object(out, value, depth);
    else
        render_scalar(out, value);
}

void json_render(Text *out, const json_t *document) {
    render(out, document, 0);
    text_add(out, "\n");
}
