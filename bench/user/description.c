#include "base/file.h"
#include "base/statements.h"
#include "bench/user/cases.h"
#include <string.h>

/* NULL unless the key is of a statement that is made once. */
static Statement *single(Description *description, const char *key) {
    const struct {
        const char *key;
        Statement *statement;
    } singles[] = {{"kernel", &description->kernel}, {"group", &description->group},
                   {"grid", &description->grid},     {"threads", &description->threads},
                   {"shared", &description->shared}, {"flops", &description->flops},
                   {"bytes", &description->bytes},   {"precision", &description->precision}};
    for (size_t i = 0; i < COUNT_OF(singles); i++)
        if (strcasecmp(key, singles[i].key) == 0)
            return singles[i].statement;
    return NULL;
}

size_t variable_index(const Description *description, const char *text) {
    size_t i = 0;
    while (i < description->variable_count && !identifier_is(text, description->variables[i].name))
        i++;
    return i;
}

const char *macro_text(const Description *description, const char *text) {
    size_t i = variable_index(description, text);
    const Variable *variable = &description->variables[i];
    return i < description->variable_count && variable->is_macro ? chosen_text(&variable->values) : NULL;
}

static Statement statement_of(Arena *arena, const char *text, const char *origin) {
    Statement statement = {text, .origin = arena_copy(arena, origin)};
    statement.choices = arena_keep(arena, list_split(text, ',', &statement.choice_count));
    return statement;
}

static bool set_variable(Description *description, bool is_macro, const char *text, const char *origin,
                         Error *error) {
    size_t length = identifier_length(text), i = variable_index(description, text);
    const char *values = text + length;
    if (is_macro && !*values)
        values = "1";
    else if (!length || !expression_take(&values, "=") || !*values)
        return FAIL(error, "'%.60s' is not NAME=VALUE, or NAME=VALUE,VALUE,... to sweep", text);
    Variable *variables = description->variables;
    if (i == VARIABLES_MAX)
        return FAIL(error, "give at most %d names", VARIABLES_MAX);
    if (i == description->variable_count)
        variables[description->variable_count++] = (Variable){
            .name = arena_format(description->arena, "%.*s", (int)length, text), .is_macro = is_macro};
    if (variables[i].is_macro != is_macro)
        return FAIL(error, "%s is already given by %s; use that to change it", variables[i].name,
                    is_macro ? "let" : "define");
    variables[i].values = statement_of(description->arena, values, origin);
    return true;
}

bool description_has_key(const char *key) {
    return single(&(Description){0}, key) || is_one_of(key, "let|define|arg");
}

static bool set_clean(Description *description, const char *key, const char *text, const char *origin,
                      Error *error) {
    if (!description_has_key(key))
        return FAIL(error, "unknown statement; there are kernel, let, define, arg, group, threads, grid, "
                           "shared, flops, bytes and precision");
    if (!*text)
        return FAIL(error, "its value is missing");
    if (is_one_of(key, "let|define"))
        return set_variable(description, is_one_of(key, "define"), text, origin, error);
    Statement *statement = single(description, key);
    if (!statement && description->argument_count == ARGS_MAX)
        return FAIL(error, "a kernel may have at most %d arguments", ARGS_MAX);
    if (statement == &description->grid || statement == &description->threads)
        description->grid = description->threads = (Statement){0};
    *(statement ? statement : &description->arguments[description->argument_count++]) =
        statement_of(description->arena, text, origin);
    return true;
}

bool description_set(Description *description, const char *key, const char *text, const char *origin,
                     Error *error) {
    if (strlen(text) > STATEMENT_BYTES_MAX)
        return FAIL(error, "%s: a statement may hold at most %d bytes", origin, STATEMENT_BYTES_MAX);
    SCOPED char *line = utf8_shorten(text, SIZE_MAX);
    const char *clean = arena_keep(description->arena, utf8_clean(line, strlen(line)));
    return set_clean(description, key, clean, origin, error) || FAIL_WITHIN(error, "%s", origin);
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
