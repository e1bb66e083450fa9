#include "base/json.h"
#include "base/memory.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 10 };

/* While this thread is in json_read: the arena, its newest block, and how much of that is free. */
static _Thread_local struct Reading {
    Arena *arena;
    char *block;
    size_t free_bytes;
} reading;

/* Left to itself, jansson reports a lack of memory as bad JSON, or drops the value. */
static void *allocate_for_json(size_t bytes) {
    if (!reading.arena)
        return resize(NULL, bytes, 1);
    bytes += -bytes % _Alignof(max_align_t);
    if (bytes > reading.free_bytes) {
        reading.free_bytes = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        reading.block = arena_keep(reading.arena, resize(NULL, reading.free_bytes, 1));
    }
    reading.free_bytes -= bytes;
    return reading.block + reading.free_bytes;
}

static void free_for_json(void *memory) {
    if (!reading.arena)
        free(memory);
}

__attribute__((constructor)) static void set_allocator(void) {
    json_set_alloc_funcs(allocate_for_json, free_for_json);
}

const json_t *json_read(Arena *arena, const Text *text, size_t flags, json_error_t *fault) {
    reading = (struct Reading){.arena = arena};
    const json_t *document = json_loadb(text_string(text), text->length, flags, fault);
    reading.arena = NULL;
    return document;
}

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
