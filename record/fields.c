#include "record/fields.h"
#include "base/memory.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define AT(type, item, offset) ((type *)(void *)((char *)(item) + (offset)))

/* Lists are of objects, pairs, numbers or strings. */
static size_t value_size(const RecordField *field) {
    static const size_t sizes[] = {
        [FIELD_NUMBER] = sizeof(double), [FIELD_STRING] = sizeof(char *), [FIELD_PAIR] = 2 * sizeof(double)};
    return field->kind == FIELD_OBJECT ? field->layout->size : sizes[field->kind];
}

static void *list_item(const RecordField *field, const void *item, size_t index) {
    return *AT(char *, item, field->offset) + index * value_size(field);
}

static const RecordField *find_field(const RecordLayout *layout, const char *key) {
    FOR_EACH (field, layout->fields, layout->field_count)
        if (field->key[0] == key[0] && strcmp(field->key, key) == 0)
            return field;
    return NULL;
}

static void init_value(const RecordField *field, void *value) {
    if (field->kind == FIELD_NUMBER)
        *(double *)value = NAN;
    else if (field->kind == FIELD_OBJECT)
        fields_init(field->layout, value);
}

void fields_init(const RecordLayout *layout, void *item) {
    memset(item, 0, layout->size);
    FOR_EACH (field, layout->fields, layout->field_count)
        if (!(field->flags & FIELD_LIST))
            init_value(field, AT(char, item, field->offset));
}

static void clear_value(const RecordField *field, void *value) {
    void **pointer = value;
    if (field->kind == FIELD_NUMBER)
        *(double *)value = NAN;
    if (field->kind == FIELD_OBJECT)
        fields_free(field->layout, value);
    if (field->kind == FIELD_POINTER && *pointer)
        fields_free(field->layout, *pointer);
    if (field->kind == FIELD_JSON) {
        json_decref(*pointer);
        *pointer = NULL;
    } else if (field->kind == FIELD_STRING || field->kind == FIELD_POINTER) {
        free(*pointer);
        *pointer = NULL;
    }
}

static void clear_field(const RecordField *field, void *item) {
    if (!(field->flags & FIELD_LIST)) {
        clear_value(field, AT(char, item, field->offset));
        return;
    }
    for (size_t *count = AT(size_t, item, field->count_offset); *count > 0;)
        clear_value(field, list_item(field, item, --*count));
    free(*AT(void *, item, field->offset));
    *AT(void *, item, field->offset) = NULL;
}

void fields_free(const RecordLayout *layout, void *item) {
    for (size_t i = 0; i < layout->field_count; i++)
        clear_field(&layout->fields[i], item);
    if (layout->other_offset)
        json_decref(*AT(json_t *, item, layout->other_offset));
    fields_init(layout, item);
}

void fields_forget_derived(const RecordLayout *layout, void *item) {
    FOR_EACH (field, layout->fields, layout->field_count)
        if (field->flags & FIELD_DERIVED)
            clear_field(field, item);
}

void field_set(char **field, const char *value) {
    char *clean = value && *value ? utf8_clean(value, strlen(value)) : NULL;
    free(*field);
    *field = clean;
}

static json_t *bits_to_json(const RecordField *field, unsigned bits) {
    json_t *words = json_array();
    for (size_t bit = 0; bit < field->word_count; bit++)
        if (bits & 1U << bit)
            json_array_append_new(words, json_string(field->words[bit]));
    return words;
}

/* NULL or null if it is unknown. */
static json_t *value_to_json(const RecordField *field, const void *value) {
    const double *numbers = value;
    switch (field->kind) {
    case FIELD_NUMBER:
        return json_from_number(*numbers);
    case FIELD_PAIR:
        return isfinite(numbers[0]) && isfinite(numbers[1])
                   ? json_pack("[oo]", json_from_number(numbers[0]), json_from_number(numbers[1]))
                   : NULL;
    case FIELD_STRING:
        return json_from_string(*(char *const *)value);
    case FIELD_FLAG:
        return json_boolean(*(const bool *)value);
    case FIELD_SWITCH:
        return *(const Switch *)value ? json_boolean(*(const Switch *)value == SWITCH_ON) : NULL;
    case FIELD_CHOICE:
        return json_from_string(field->words[*(const unsigned *)value]);
    case FIELD_BITS:
        return bits_to_json(field, *(const unsigned *)value);
    case FIELD_JSON:
        return json_deep_copy(*(json_t *const *)value);
    case FIELD_OBJECT:
        return fields_to_json(field->layout, value);
    case FIELD_POINTER:
        return *(void *const *)value ? fields_to_json(field->layout, *(void *const *)value) : NULL;
    }
    return NULL;
}

/* Whether the value says no more than a missing key would, and so is not written. */
static bool is_empty(const RecordField *field, const json_t *value) {
    if (!value || json_is_null(value))
        return true;
    if (field->flags & FIELD_ALWAYS || field->kind == FIELD_SWITCH || field->kind == FIELD_POINTER)
        return false;
    return json_is_false(value) || (json_is_array(value) && !json_array_size(value)) ||
           (json_is_object(value) && !json_object_size(value));
}

static json_t *field_to_json(const RecordField *field, const void *item) {
    if (!(field->flags & FIELD_LIST))
        return value_to_json(field, AT(char, item, field->offset));
    json_t *list = json_array();
    for (size_t i = 0; i < *AT(size_t, item, field->count_offset); i++)
        json_array_append_new(list, value_to_json(field, list_item(field, item, i)));
    return list;
}

json_t *fields_to_json(const RecordLayout *layout, const void *item) {
    json_t *object = json_object(), *value;
    FOR_EACH (field, layout->fields, layout->field_count) {
        value = field_to_json(field, item);
        if (!is_empty(field, value))
            json_object_set_nocheck(object, field->key, value);
        json_decref(value);
    }
    const char *key;
    json_auto_t *other =
        layout->other_offset ? json_deep_copy(*AT(json_t *, item, layout->other_offset)) : NULL;
    json_object_foreach(other, key, value) { /* a field wins over a kept key of the same name */
        const RecordField *field = find_field(layout, key);
        /* A list that was only partly understood is written back whole. */
        bool partly_read =
            field && (field->kind == FIELD_BITS || field->flags & FIELD_LIST) && json_array_size(value);
        if (json_object_get(object, key) && !partly_read)
            json_object_update_missing(json_object_get(object, key), value);
        else
            json_object_set_nocheck(object, key, value);
    }
    if (layout->trim)
        layout->trim(item, object);
    return object;
}

static bool find_word(const RecordField *field, const json_t *json, unsigned *index) {
    for (unsigned i = 0; json_is_string(json) && i < field->word_count; i++) {
        if (field->words[i] && strcmp(field->words[i], json_string_value(json)) == 0) {
            *index = i;
            return true;
        }
    }
    return false;
}

/* With a word that this release does not know, the known bits are set and the list does not fit. */
static bool read_bits(const RecordField *field, const json_t *json, unsigned *bits) {
    size_t known = 0;
    for (size_t i = 0; i < json_array_size(json); i++) {
        unsigned bit = 0;
        if (find_word(field, json_array_get(json, i), &bit)) {
            *bits |= 1U << bit;
            known++;
        }
    }
    return json_is_array(json) && known == json_array_size(json);
}

static bool read_number(const RecordField *field, const json_t *json, double *value) {
    double number = json_number_value(json);
    bool fits = json_is_number(json) && !(field->flags & FIELD_AMOUNT && number < 0) &&
                !(field->flags & FIELD_POSITIVE && number <= 0);
    *value = fits ? number : NAN;
    return fits || (json_is_null(json) && !(field->flags & FIELD_POSITIVE)); /* a gap in a list */
}

/* False if it does not fit. The kinds that hold structures are not read here. */
static bool read_plain(const RecordField *field, const json_t *json, void *value) {
    switch (field->kind) {
    case FIELD_NUMBER:
        return read_number(field, json, value);
    case FIELD_PAIR:
        ((double *)value)[0] = json_number_value(json_array_get(json, 0));
        ((double *)value)[1] = json_number_value(json_array_get(json, 1));
        return json_is_number(json_array_get(json, 0)) && json_is_number(json_array_get(json, 1));
    case FIELD_STRING:
        return (*(char **)value = string_copy(json_string_value(json))) != NULL;
    case FIELD_FLAG:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json);
    case FIELD_SWITCH:
        *(Switch *)value = json_is_boolean(json) ? switch_of(json_is_true(json)) : SWITCH_UNKNOWN;
        return json_is_boolean(json);
    case FIELD_CHOICE:
        return find_word(field, json, value);
    case FIELD_BITS:
        return read_bits(field, json, value);
    case FIELD_JSON:
        return json_is_object(json) && (*(json_t **)value = json_deep_copy(json)) != NULL;
    default:
        return false;
    }
}

typedef enum { READ_FITS, READ_MISFIT, READ_REFUSED } Read;
#define REFUSE(error, ...) (error_set((error), ERROR_FAILED, __VA_ARGS__), READ_REFUSED) /* as FAIL */

static void keep(json_t **other, const char *key, json_t *value) {
    if (!*other)
        *other = json_object();
    json_object_set_new_nocheck(*other, key, value);
}

static bool read_object(const RecordLayout *layout, void *item, const json_t *object, json_t **other,
                        Error *error);

static Read read_value(const RecordField *field, const json_t *json, void *value, json_t **other,
                       Error *error) {
    if (!field->layout)
        return read_plain(field, json, value) ? READ_FITS : READ_MISFIT;
    if (!json_is_object(json))
        return READ_MISFIT;
    if (field->kind == FIELD_POINTER) {
        value = *(void **)value = allocate(1, field->layout->size);
        fields_init(field->layout, value);
    }
    json_t *unknown_keys = NULL;
    bool ok = read_object(field->layout, value, json, &unknown_keys, error);
    if (unknown_keys)
        keep(other, field->key, unknown_keys);
    return ok ? READ_FITS : READ_REFUSED;
}

static const char *expected_value(const RecordField *field) {
    if (field->layout)
        return field->layout->example ? field->layout->example : "an object";
    return field->kind == FIELD_PAIR ? "a pair of numbers" : "a number, not below zero";
}

static Read read_list(const RecordField *field, const json_t *list, void *item, json_t **other,
                      Error *error) {
    size_t size = json_array_size(list), *count = AT(size_t, item, field->count_offset);
    bool strict = field->flags & FIELD_STRICT, too_long = field->most && size > field->most;
    if (!strict && (!json_is_array(list) || too_long))
        return READ_MISFIT;
    if (!json_is_array(list))
        return REFUSE(error, "\"%s\" must be an array", field->key);
    if (too_long)
        return REFUSE(error, "\"%s\" has %zu items, and the limit is %zu", field->key, size, field->most);
    for (size_t i = 0; i < size; i++) {
        void **items = AT(void *, item, field->offset);
        *items = grow(*items, *count, value_size(field));
        void *value = list_item(field, item, (*count)++);
        init_value(field, value);
        Read read = read_value(field, json_array_get(list, i), value, other, error);
        if (read == READ_FITS)
            continue;
        if (read == READ_MISFIT && !strict) {
            --*count;
            continue;
        }
        if (read == READ_MISFIT)
            error_set(error, ERROR_FAILED, "it must be %s", expected_value(field));
        error_prefix(error, "%s[%zu]", field->key, i);
        return READ_REFUSED;
    }
    return *count == size ? READ_FITS : READ_MISFIT;
}

static Read read_field(const RecordField *field, const json_t *json, void *item, json_t **other,
                       Error *error) {
    if (json_is_null(json))
        return READ_MISFIT;
    if (field->flags & FIELD_LIST)
        return read_list(field, json, item, other, error);
    Read read = read_value(field, json, AT(char, item, field->offset), other, error);
    if (read == READ_REFUSED)
        error_prefix(error, "%s", field->key);
    if (read != READ_MISFIT || !(field->flags & FIELD_STRICT))
        return read;
    return REFUSE(error, "\"%s\" must be %s", field->key, expected_value(field));
}

/* `other` takes the unknown keys only where the layout has no place for them. */
static bool read_object(const RecordLayout *layout, void *item, const json_t *object, json_t **other,
                        Error *error) {
    if (layout->other_offset)
        other = AT(json_t *, item, layout->other_offset);
    const char *key;
    json_t *json;
    json_object_foreach((json_t *)object, key, json) {
        const RecordField *field = find_field(layout, key);
        if (field && field->flags & FIELD_DERIVED)
            continue;
        Read read = field ? read_field(field, json, item, other, error) : READ_MISFIT;
        if (read == READ_REFUSED)
            return false;
        if (read == READ_MISFIT || is_empty(field, json))
            keep(other, key, json_deep_copy(json));
    }
    return !layout->check || layout->check(item, object, error);
}

bool fields_from_json(const RecordLayout *layout, void *item, const json_t *object, Error *error) {
    json_t *unknown_keys = NULL;
    bool ok = read_object(layout, item, object, &unknown_keys, error);
    json_decref(unknown_keys);
    return ok;
}

void fields_copy(const RecordLayout *layout, void *copy, const void *item) {
    Error ignored; /* what was written can be read */
    json_auto_t *object = fields_to_json(layout, item);
    fields_init(layout, copy);
    (void)fields_from_json(layout, copy, object, &ignored);
}

void *fields_clone(const RecordLayout *layout, const void *item) {
    void *copy = item ? allocate(1, layout->size) : NULL;
    if (copy)
        fields_copy(layout, copy, item);
    return copy;
}
