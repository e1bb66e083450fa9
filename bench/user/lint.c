#include "base/signature.h"
#include "base/statements.h"
#include "bench/user/cases.h"
#include <ctype.h>
#include <string.h>

enum { COMMENTS_WARNED_MAX = 20 };

/* Whether `text`, which may be NULL, has that whole identifier. */
static bool has_word(const char *text, const char *word) {
    for (; text && *(text = identifier_next(text)); text += identifier_length(text))
        if (identifier_is(text, word))
            return true;
    return false;
}

static bool is_used(const Description *description, const char *name) {
    const char *texts[] = {description->source,       description->group.text,  description->grid.text,
                           description->threads.text, description->shared.text, description->flops.text,
                           description->bytes.text,   description->kernel.text};
    bool used = false;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        used = used || has_word(texts[i], name);
    for (size_t i = 0; i < description->argument_count; i++)
        used = used || has_word(description->arguments[i].text, name);
    for (size_t i = 0; i < description->variable_count; i++)
        used = used || has_word(description->variables[i].values.text, name);
    return used;
}

/* Of "const unsigned char4 *name", char. NULL if no word before the name is a type that is known. */
static const ElementType *type_of(const char *parameter) {
    const ElementType *type = NULL, *last = NULL;
    for (const char *at = parameter; *(at = identifier_next(at)); at += identifier_length(at)) {
        size_t letters = identifier_length(at);
        if (last && (!type || type->bytes == 4))
            type = last;
        while (isdigit((unsigned char)at[letters - 1]))
            letters--;
        Error ignored;
        last = element_type(at, letters, &ignored);
    }
    return type;
}

static void check_arguments(Record *record, const Description *description, const KernelCase *own) {
    ScopedArena arena = {0};
    size_t count = 0;
    const Signature *signature = signatures_of(&arena, description->source, own->kernel, &count);
    if (count != 1)
        return;
    for (size_t i = 0; i < signature->count; i++)
        if (strpbrk(signature->parameters[i].text, "(#<")) /* a macro or a template may hide a comma */
            return;
    FOR_EACH (argument, own->arguments.list, own->arguments.count) {
        size_t i = argument->parameter;
        if (i >= signature->count || argument->struct_bytes || argument->kind == ARGUMENT_IMAGE ||
            !argument->type)
            continue;
        const ElementType *declared = type_of(signature->parameters[i].text), *given = argument->type;
        if (declared && (declared->bytes != given->bytes || !declared->precision != !given->precision))
            record_warn(record,
                        "argument %zu is given as %s, but the kernel takes %s, so the figures may be wrong",
                        i + 1, given->name, declared->name);
    }
}

/* "rafter:" after code or other words, or "rafter" and a statement's word with no colon between them. */
static bool looks_like_statements(const char *line) {
    const char *comment = strstr(line, "//") ? strstr(line, "//") : strstr(line, "/*");
    if (line[strspn(line, " \t")] == '*' || line[strspn(line, " \t")] == '#')
        comment = line;
    for (const char *at = comment; at && (at = strcasestr(at, "rafter"));) {
        bool starts_comment = at == comment + strspn(comment, " \t/*!#@");
        at += strlen("rafter");
        const char *word = at + strspn(at, " \t:;=-");
        SCOPED char *key = string_format("%.*s", (int)identifier_length(word), word);
        if (at[strspn(at, " \t")] == ':' ? starts_comment || description_has_key(key)
                                         : starts_comment && description_has_key(key) && !strstr(word, ".c"))
            return true;
    }
    return false;
}

static bool note_statement(void *found, const char *key, const char *text, size_t line, Error *error) {
    (void)key, (void)text, (void)line, (void)error;
    return *(bool *)found = true;
}

void lint_comments(Record *record, const Description *description) {
    SCOPED char *copy = string_copy(description->source);
    char *rest = copy;
    for (size_t number = 1, warned = 0; rest && warned < COMMENTS_WARNED_MAX; number++) {
        const char *line = strsep(&rest, "\n");
        Error ignored;
        bool was_read = false;
        if (!looks_like_statements(line) ||
            (statements_read(line, note_statement, &was_read, &ignored) && was_read))
            continue;
        record_warn(
            record,
            "%s:%zu: this comment is not read; give it a line of its own, as in '// rafter: flops 2*n'",
            description->path, number);
        warned++;
    }
}

void lint_description(const KernelSweep *sweep) {
    const Description *description = &sweep->description;
    for (size_t i = 0; i < description->variable_count; i++) {
        const Variable *variable = &description->variables[i];
        if (!is_used(description, variable->name))
            record_warn(sweep->record, "%s: nothing in the file or the options uses %s; check its spelling",
                        variable->values.origin, variable->name);
    }
    for (size_t i = 0; i < sweep->case_count; i++)
        check_arguments(sweep->record, description, &sweep->cases[i]);
}
