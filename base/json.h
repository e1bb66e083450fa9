/* Jansson, with "unknown" made easy: NaN and NULL are never written, and an absent key reads as them. */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include <jansson.h>

/* `object` may be NULL. A key of another type reads as unknown. */
double json_get_number(const json_t *object, const char *key);
const char *json_get_string(const json_t *object, const char *key);

/* An integer if the value is whole and exact, else a real; null if it is not finite. */
json_t *json_from_number(double value);

/* From any bytes, made valid UTF-8. NULL stays NULL. */
json_t *json_from_string(const char *value);

/* An unknown value removes the key. */
void json_put_number(json_t *object, const char *key, double value);
void json_put_string(json_t *object, const char *key, const char *value);
void json_put_flag(json_t *object, const char *key, bool value);

/* json_loadb into an arena, which spares a malloc and a free for each value. Only json_deep_copy may take
 * anything out of the document. */
const json_t *json_read(Arena *arena, const Text *text, size_t flags, json_error_t *fault);

/* Appends the document and a newline: indented, with arrays of numbers on one line and each number in
 * its shortest form that reads back exactly. */
void json_render(Text *out, const json_t *document);
