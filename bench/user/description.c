#include "base/expression.h"
#include "base/file.h"
#include "base/statements.h"
#include "bench/user/cases.h"
#include <string.h>

static const struct {
    const char *key;
    size_t offset;
} single_keys[] = {
    {"kernel", offsetof(Description, kernel)}, {"group", offsetof(Description, group)},
    {"grid", offsetof(Description, grid)},     {"threads", offsetof(Description, threads)},
    {"shared", offsetof(Description, shared)}, {"flops", offsetof(Description, flops)},
    {"bytes", offsetof(Description, bytes)},   {"precision", offsetof(Description, precision)},
};

static Statement *single(Description *description, const char *key) {
    for (size_t i = 0; i < COUNT_OF(single_keys); i++)
        if (strcasecmp(key, single_keys[i].key) == 0)
            return (Statement *)((char *)description + single_keys[i].offset);
    return NULL;
}

static bool set_variable(Description *description, bool is_macro, Statement said, Error *error) {
    const char *text = said.text;
    size_t length = identifier_length(text), i = 0;
    const char *values = text + length;
    if (is_macro && !*values)
        values = "1";
    else if (!length || !expression_take(&values, "=") || !*values)
        return FAIL(error, "'%.60s' is not NAME=VALUE, or NAME=VALUE,VALUE,... to sweep", text);
    Variable *variables = description->variables;
    while (i < description->variable_count &&
           (strncmp(variables[i].name, text, length) != 0 || variables[i].name[length]))
        i++;
    if (i == VARIABLES_MAX)
        return FAIL(error, "give at most %d names", VARIABLES_MAX);
    if (i == description->variable_count)
        variables[description->variable_count++] = (Variable){
            .name = arena_format(description->arena, "%.*s", (int)length, text), .is_macro = is_macro};
    if (variables[i].is_macro != is_macro)
        return FAIL(error, "%s is already given by %s; use that to change it", variables[i].name,
                    is_macro ? "let" : "define");
    variables[i].values = (Statement){values, said.origin};
    return true;
}

static bool is_variable_key(const char *key) {
    return strcasecmp(key, "let") == 0 || strcasecmp(key, "define") == 0;
}

bool description_has_key(const char *key) {
    return single(&(Description){0}, key) || is_variable_key(key) || strcasecmp(key, "arg") == 0;
}

static bool set_clean(Description *description, const char *key, Statement said, Error *error) {
    if (!description_has_key(key))
        return FAIL(error, "unknown statement; there are kernel, let, define, arg, group, threads, grid, "
                           "shared, flops, bytes and precision");
    if (!*said.text)
        return FAIL(error, "its value is missing");
    if (is_variable_key(key))
        return set_variable(description, strcasecmp(key, "define") == 0, said, error);
    Statement *statement = single(description, key);
    if (!statement && description->argument_count == ARGS_MAX)
        return FAIL(error, "a kernel may have at most %d arguments", ARGS_MAX);
    if (statement == &description->grid || statement == &description->threads)
        description->grid = description->threads = (Statement){0};
    *(statement ? statement : &description->arguments[description->argument_count++]) = said;
    return true;
}

bool description_set(Description *description, const char *key, const char *text, const char *origin,
                     Error *error) {
    if (strlen(text) > STATEMENT_BYTES_MAX)
        return FAIL(error, "%s: a statement may hold at most %d bytes", origin, STATEMENT_BYTES_MAX);
    SCOPED char *line = utf8_shorten(text, SIZE_MAX);
    Arena *arena = description->arena;
    Statement said = {arena_keep(arena, utf8_clean(line, strlen(line))), arena_copy(arena, origin)};
    return set_clean(description, key, said, error) || FAIL_WITHIN(error, "%s", origin);
}

/* With LF for each line's end, and a space for each no-break space, which pasted code is full of. */
static char *plain_source(const char *bytes, size_t length) {
    ScopedText decoded = {0}, plain = {0};
    text_add_decoded(&decoded, bytes, length);
    const char *end = text_string(&decoded) + decoded.length;
    for (const char *at = text_string(&decoded); at < end;) {
        uint32_t character = utf8_next(&at, end);
        if (character == '\r' && *at != '\n')
            text_add(&plain, "\n");
        else if (character != '\r')
            text_add_codepoint(&plain, character == 0xa0 || character == 0 ? ' ' : character);
    }
    text_add(&plain, "\n");
    return text_take(&plain);
}

static bool read_statement(void *context, const char *key, const char *text, size_t line, Error *error) {
    Description *description = context;
    SCOPED char *origin = string_format("%s:%zu: %s", description->path, line, key);
    return description_set(description, key, text, origin, error);
}

bool description_read(Description *description, Arena *arena, const char *path, const char *bytes,
                      size_t length, Error *error) {
    *description = (Description){arena, arena_copy(arena, path), .backend = backend_for_file(path, error)};
    if (!description->backend)
        return false;
    if (strrchr(path, '/'))
        description->input_folder = arena_format(arena, "%.*s", (int)(strrchr(path, '/') + 1 - path), path);
    description->source = arena_keep(arena, plain_source(bytes, length));
    if (!description->source[strspn(description->source, " \t\n")])
        return FAIL(error, "%s is empty", path);
    return statements_read(description->source, read_statement, description, error);
}

bool description_read_file(Description *description, Arena *arena, const char *path, Error *error) {
    ScopedText bytes = {0};
    return file_read(path, SOURCE_BYTES_MAX, &bytes, error) &&
           description_read(description, arena, path, text_string(&bytes), bytes.length, error);
}
