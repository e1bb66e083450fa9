/* Structures to and from JSON objects, by a table of their fields. A value that does not fit its field is
 * kept in the structure's `other`, like an unknown key, unless the field is strict. */
#pragma once

#include "base/json.h"

typedef struct RecordLayout RecordLayout;

typedef enum { SWITCH_UNKNOWN, SWITCH_OFF, SWITCH_ON } Switch;

typedef enum {
    FIELD_NUMBER,  /* double */
    FIELD_STRING,  /* char * */
    FIELD_FLAG,    /* bool; written only if true, unless it is written always */
    FIELD_SWITCH,  /* Switch */
    FIELD_CHOICE,  /* an enum, by its `words` */
    FIELD_BITS,    /* unsigned, as an array of the `words` of its bits */
    FIELD_JSON,    /* json_t *: an object whose keys are data */
    FIELD_OBJECT,  /* a structure in place */
    FIELD_POINTER, /* a structure that may be absent */
    FIELD_PAIR,    /* two doubles, as an array */
} FieldKind;

enum {
    FIELD_LIST = 1,     /* an array of the kind, with a size_t count */
    FIELD_ALWAYS = 2,   /* written even when empty */
    FIELD_DERIVED = 4,  /* written, but never read */
    FIELD_STRICT = 8,   /* a value that does not fit is refused: dropping it would change a verdict */
    FIELD_AMOUNT = 16,  /* a number must not be below zero */
    FIELD_POSITIVE = 32 /* a number must be above zero */
};

typedef struct {
    const char *key;
    size_t offset;
    FieldKind kind;
    unsigned flags;
    const RecordLayout *layout; /* of a structure */
    const char *const *words;   /* an unknown choice has NULL */
    size_t word_count;
    size_t count_offset, most; /* of a list; `most` is 0 for no limit */
} RecordField;

struct RecordLayout {
    size_t size;
    size_t other_offset; /* 0 for plain data, whose unknown keys stay with the structure around it */
    const RecordField *fields;
    size_t field_count;
    /* Checks and completes an item whose fields were read from `object`. May be NULL. */
    bool (*check)(void *item, const json_t *object, Error *error);
    /* Takes from a written item what it must not say. May be NULL. */
    void (*trim)(const void *item, json_t *object);
    const char *example; /* for an error message; may be NULL */
};

void fields_init(const RecordLayout *layout, void *item); /* nothing is known */
void fields_free(const RecordLayout *layout, void *item); /* what it points to; nothing is known afterwards */
void fields_forget_derived(const RecordLayout *layout, void *item);
void fields_copy(const RecordLayout *layout, void *copy, const void *item); /* all but what is derived */
void *fields_clone(const RecordLayout *layout, const void *item); /* a new such copy; NULL stays NULL */
json_t *fields_to_json(const RecordLayout *layout, const void *item);

/* Sets a string field from any bytes, made valid UTF-8 and trimmed. NULL or "" makes it unknown. */
void field_set(char **field, const char *value);

static inline Switch switch_of(bool on) {
    return on ? SWITCH_ON : SWITCH_OFF;
}

/* Into an item with nothing known, which needs fields_free even if this fails. */
bool fields_from_json(const RecordLayout *layout, void *item, const json_t *object, Error *error);
