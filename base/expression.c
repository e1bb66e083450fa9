#include "base/expression.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH_MAX = 64 };

typedef struct {
    const char *at;
    const Scope *scope;
    unsigned depth;
    bool ok; /* the first error sticks, and nothing more is taken */
    Error *error;
} Parser;

void scope_add(Scope *scope, const char *name, double value) {
    if (scope->count == NAMES_MAX)
        return;
    scope->names[scope->count] = name;
    scope->values[scope->count++] = value;
}

bool expression_take(const char **cursor, const char *token) {
    size_t length = strlen(token);
    *cursor += strspn(*cursor, " ");
    if (strncmp(*cursor, token, length) != 0 || identifier_length(*cursor) > length)
        return false;
    *cursor += length + strspn(*cursor + length, " ");
    return true;
}

bool expression_ends(const char *cursor, Error *error) {
    return !cursor[strspn(cursor, " ")] || FAIL(error, "unexpected '%.40s'", cursor);
}

static PRINTF_LIKE(2, 3) double refuse(Parser *parser, const char *format, ...) {
    SCOPED char *reason = FORMATTED(format);
    parser->ok = parser->ok && FAIL(parser->error, "%s", reason);
    return NAN;
}

static bool take(Parser *parser, const char *token) {
    return parser->ok && expression_take(&parser->at, token);
}

static double read_sum(Parser *parser);

static double read_number(Parser *parser) {
    static const char *const prefixes[] = {"Ki", "Mi", "Gi"};
    char *end = NULL;
    double value = strtod(parser->at, &end);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(end, prefixes[i])) {
            parser->at = end + 2;
            return ldexp(value, 10 * (int)(i + 1));
        }
    parser->at = end + (*end == 'f');
    return value;
}

static double read_name(Parser *parser) {
    const Scope *scope = parser->scope;
    const char *name = parser->at;
    int length = (int)identifier_length(name);
    parser->at += length;
    for (size_t i = scope->count; i-- > 0;)
        if (identifier_is(name, scope->names[i]))
            return isnan(scope->values[i])
                       ? refuse(parser, "the macro %s is not a plain number", scope->names[i])
                       : scope->values[i];
    return refuse(parser, "'%.*s' has no value here; give it one with let or define", length, name);
}

static double read_bracketed(Parser *parser) {
    if (!take(parser, "("))
        return refuse(parser, "expected a number, a name or '(' %s%.40s%s",
                      *parser->at ? "at '" : "at the end", parser->at, *parser->at ? "'" : "");
    double value = read_sum(parser);
    return take(parser, ")") ? value : refuse(parser, "a ')' is missing");
}

static double read_atom(Parser *parser) {
    static const struct {
        const char *name;
        double (*apply)(double);
    } functions[] = {{"ceil", ceil}, {"floor", floor}, {"log2", log2}, {"sqrt", sqrt}};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (take(parser, functions[i].name))
            return functions[i].apply(read_bracketed(parser));
    if (isdigit((unsigned char)parser->at[parser->at[0] == '.']))
        return read_number(parser);
    return identifier_length(parser->at) ? read_name(parser) : read_bracketed(parser);
}

static double read_power(Parser *parser) {
    if (++parser->depth > DEPTH_MAX)
        return refuse(parser, "it is nested more than %d deep", DEPTH_MAX);
    double value = take(parser, "-") ? -read_power(parser) : read_atom(parser);
    if (take(parser, "^"))
        value = pow(value, read_power(parser));
    parser->depth--;
    return value;
}

static double read_product(Parser *parser) {
    for (double value = read_power(parser);;) {
        if (take(parser, "*")) {
            value *= read_power(parser);
        } else if (take(parser, "/")) {
            double divisor = read_power(parser);
            value = divisor == 0 ? refuse(parser, "it divides by zero") : value / divisor;
        } else {
            return value;
        }
    }
}

static double read_sum(Parser *parser) {
    for (double value = read_product(parser);;) {
        if (take(parser, "+"))
            value += read_product(parser);
        else if (take(parser, "-"))
            value -= read_product(parser);
        else
            return value;
    }
}

bool expression_read(const char **cursor, const Scope *scope, double *value, Error *error) {
    Parser parser = {*cursor, scope, .ok = true, error};
    *value = read_sum(&parser);
    *cursor = parser.at;
    return parser.ok && (isfinite(*value) || FAIL(error, "the value is not a finite number"));
}
