#include "base/statements.h"
#include "base/text.h"
#include <string.h>

/* What follows "rafter:" at the start of a comment's line, up to the comment's end or a further one. */
static char *statements_of(char *line) {
    static const char marker[] = "rafter:";
    line += strspn(line, " \t/*!");
    if (strncasecmp(line, marker, strlen(marker)) != 0)
        return NULL;
    static const char *const ends[] = {"*/", "//", "/*"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        char *end = strstr(line, ends[i]);
        if (end)
            *end = '\0';
    }
    return line + strlen(marker);
}

bool statements_read(const char *source, StatementReader *reader, void *context, Error *error) {
    SCOPED char *copy = string_copy(source);
    char *rest = copy;
    bool ok = true;
    for (size_t line = 1; ok && rest; line++)
        for (char *statements = statements_of(strsep(&rest, "\n")); ok && statements;) {
            const char *text = strsep(&statements, ";");
            text += strspn(text, " \t");
            size_t length = identifier_length(text) ? identifier_length(text) : strcspn(text, " \t");
            SCOPED char *key = string_format("%.*s", (int)(length < 40 ? length : 40), text);
            ok = !*text || reader(context, key, text + length + strspn(text + length, " \t=:"), line, error);
        }
    return ok;
}
