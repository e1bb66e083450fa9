#include "base/hash.h"
#include "trace/ptx/ptx.h"
#include <string.h>

#define SPACES " \t\r\n\f\v"

static bool is_space(char c) {
    return c && strchr(SPACES, c);
}

/* Not isalnum: the traced program may have set a locale. */
static bool is_name_character(char c) {
    return ((c | 32) >= 'a' && (c | 32) <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '$' || c == '%';
}

Slice slice_between(const char *start, const char *end) {
    while (start < end && is_space(*start))
        start++;
    while (end > start && is_space(end[-1]))
        end--;
    return (Slice){start, (int)(end - start)};
}

uint64_t slice_hash(Slice slice) {
    return hash_bytes(HASH_START, slice.at, (size_t)slice.length);
}

bool slice_starts(Slice slice, const char *text) {
    size_t length = strlen(text);
    return (size_t)slice.length >= length && (!length || memcmp(slice.at, text, length) == 0);
}

bool slice_is(Slice slice, const char *text) {
    return (size_t)slice.length == strlen(text) && slice_starts(slice, text);
}

bool slice_has(Slice slice, const char *text) {
    return memmem(slice.at, (size_t)slice.length, text, strlen(text));
}

bool slice_among(Slice slice, const char *words) {
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
        if (length == (size_t)slice.length && memcmp(words, slice.at, length) == 0)
            return true;
    return false;
}

bool slice_split(Slice *rest, char separator, Slice *part) {
    if (!rest->length)
        return false;
    const char *at = rest->at, *end = at + rest->length;
    for (int depth = 0; at < end && (depth || *at != separator); at++)
        depth += (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
    *part = slice_between(rest->at, at);
    *rest = slice_between(at + (at < end), end);
    return true;
}

static const char *after_string(const char *quote) {
    const char *end = quote + 1 + strcspn(quote + 1, "\"\n");
    return end + (*end == '"');
}

Slice ptx_token(const char **cursor) {
    const char *start = *cursor + strspn(*cursor, SPACES), *end = start + (*start != '\0');
    if (*start == '"')
        end = after_string(start);
    else if (*start == '.' || is_name_character(*start))
        while (is_name_character(*end))
            end++;
    *cursor = end;
    return (Slice){start, (int)(end - start)};
}

bool slice_token(Slice *rest, Slice *token) {
    if (rest->length <= 0)
        return false;
    const char *end = rest->at + rest->length;
    *token = ptx_token(&rest->at);
    rest->length = (int)(end - rest->at);
    return token->length && token->at < end;
}

/* Its qualifiers may hold colons, as in "ld.shared::cta.f32". */
static Slice read_opcode(const char **cursor) {
    const char *start = *cursor + strspn(*cursor, SPACES), *end = start;
    while ((is_name_character(*end) && *end != '%') || *end == '.' || *end == ':')
        end++;
    *cursor = end;
    return (Slice){start, (int)(end - start)};
}

static void read_to_semicolon(const char **cursor, PtxStatement *statement) {
    const char *start = *cursor;
    Slice token;
    do
        token = ptx_token(cursor);
    while (token.length && *token.at != ';');
    if (!token.length)
        statement->kind = STATEMENT_BROKEN;
    Slice rest = statement->arguments = slice_between(start, token.at);
    for (int i = 0; i < PTX_OPERANDS_MAX; i++)
        if (!slice_split(&rest, ',', &statement->operands[i]))
            statement->operands[i] = rest;
}

PtxStatement ptx_statement(const char **cursor) {
    Slice first = ptx_token(cursor);
    const char *after_second = *cursor;
    PtxStatement statement = {.kind = STATEMENT_INSTRUCTION, .guard = {first.at, 0}, .opcode = first};
    if (slice_among(first, "{ }")) {
        statement.kind = *first.at == '{' ? STATEMENT_OPEN : STATEMENT_CLOSE;
    } else if (slice_among(first, ".loc .file")) { /* these end with their line */
        statement.kind = STATEMENT_DIRECTIVE;
        *cursor += strcspn(*cursor, "\n");
    } else if (*first.at == '.') {
        statement.kind = STATEMENT_DIRECTIVE;
        read_to_semicolon(cursor, &statement);
    } else if (slice_is(ptx_token(&after_second), ":")) {
        statement.kind = STATEMENT_LABEL;
        *cursor = after_second;
    } else {
        if (*first.at != '@')
            *cursor = first.at;
        else if (slice_is(ptx_token(cursor), "!"))
            ptx_token(cursor);
        if (*first.at == '@')
            statement.guard = slice_between(first.at + 1, *cursor);
        statement.opcode = read_opcode(cursor);
        read_to_semicolon(cursor, &statement);
    }
    statement.text = slice_between(first.at, *cursor);
    return statement;
}

/* Leaves the cursor after the `close` that matches the bracket before it, and gives what is between them:
 * nothing if the text ends first. */
static Slice skip_brackets(const char **cursor, const char *open, const char *close) {
    const char *start = *cursor;
    Slice token = {start, 0};
    for (int depth = 1; depth; depth += slice_is(token, open) - slice_is(token, close)) {
        *cursor += strcspn(*cursor, (char[]){*open, *close, '"', '\0'}); /* a module may have megabytes */
        if (!(token = ptx_token(cursor)).length)
            break;
    }
    return (Slice){start, token.length ? (int)(token.at - start) : 0};
}

static void read_function(const char **cursor, PtxItem *item) {
    Slice token;
    while ((token = ptx_token(cursor)).length && !slice_among(token, "{ ;")) {
        if (slice_is(token, "(")) {
            item->parameters = skip_brackets(cursor, "(", ")");
        } else if (slice_is(token, ".pragma")) {
            *cursor = token.at;
            ptx_statement(cursor);
        } else if (*token.at != '.' && !item->name.length) {
            item->name = token;
        }
        item->limits_registers |= slice_is(token, ".maxnreg");
    }
    if (slice_is(token, "{")) {
        item->body = *cursor;
        skip_brackets(cursor, "{", "}");
    }
}

static void read_variable(const char **cursor, PtxItem *item) {
    for (Slice token; (token = ptx_token(cursor)).length && *token.at != ';';)
        if (!item->name.length && is_name_character(*token.at) && !strchr("0123456789", *token.at))
            item->name = token;
}

bool ptx_item(const char **cursor, PtxItem *item) {
    const Slice first = ptx_token(cursor);
    Slice token = first;
    while (slice_among(token, ".visible .extern .weak .common"))
        token = ptx_token(cursor);
    *item = (PtxItem){.name = {first.at, 0}};
    if (slice_among(token, ".entry .func")) {
        item->kind = slice_is(token, ".entry") ? ITEM_KERNEL : ITEM_FUNCTION;
        read_function(cursor, item);
    } else if (slice_among(token, ".global .const .tex")) {
        item->kind = slice_is(token, ".const") ? ITEM_CONSTANT : ITEM_GLOBAL;
        read_variable(cursor, item);
    } else if (slice_is(token, ".section")) {
        item->kind = ITEM_SECTION;
        while (token.length && !slice_is(token, "{"))
            token = ptx_token(cursor);
        skip_brackets(cursor, "{", "}");
    } else if (slice_among(token, ".version .target .address_size .file")) { /* these have no semicolon */
        for (const char *next = *cursor;
             (token = ptx_token(&next)).length && (*token.at != '.' || strchr("0123456789", token.at[1]));)
            *cursor = next;
    } else {
        read_variable(cursor, item);
    }
    item->text = slice_between(first.at, *cursor);
    return first.length;
}
