#include "base/signature.h"
#include "base/text.h"
#include <string.h>

#define SPACES " \t\r\n"

/* The first of `marks` that is within no further brackets, or the end of the text. */
static const char *find_mark(const char *at, const char *marks) {
    for (int depth = 0; *at && (depth || !strchr(marks, *at)); at++)
        depth += (*at == '(') - (*at == ')');
    return at;
}

static const char *after_attributes(const char *at) {
    while (identifier_is(at += strspn(at, SPACES), "__attribute__")) {
        at += strcspn(at, "(");
        at = find_mark(at + (*at != '\0'), ")");
        at += *at != '\0';
    }
    return at;
}

/* From the opening bracket to just after the closing one. */
static Signature read_parameters(Arena *arena, const char **cursor) {
    Signature signature = {0};
    const char *at = *cursor;
    while (*at && *at != ')') {
        const char *start = at + 1, *name = "";
        at = find_mark(start, ",)");
        const char *text = arena_keep(arena, utf8_clean(start, (size_t)(at - start)));
        for (const char *word = text; *(word = identifier_next(word)); word += identifier_length(word))
            name = word;
        *ARENA_APPEND(arena, signature.parameters, signature.count) =
            (Parameter){text, arena_format(arena, "%.*s", (int)identifier_length(name), name)};
    }
    *cursor = at + (*at != '\0');
    return signature;
}

Signature *signatures_of(Arena *arena, const char *source, const char *kernel, size_t *count) {
    Signature *found = NULL;
    *count = 0;
    for (const char *at = arena_keep(arena, code_without_comments(source)); *(at = identifier_next(at));) {
        bool follows_void = identifier_is(at, "void");
        at += identifier_length(at);
        if (!follows_void || !identifier_is(at = after_attributes(at), kernel))
            continue;
        at += strlen(kernel);
        if (*(at += strspn(at, SPACES)) != '(')
            continue;
        Signature signature = read_parameters(arena, &at);
        if (*after_attributes(at) != ';') /* else it is a prototype */
            *ARENA_APPEND(arena, found, *count) = signature;
    }
    return found;
}
