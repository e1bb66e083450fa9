#include "base/file.h"
#include "base/hash.h"
#include "bench/user/cases.h"
#include <string.h>
#include <sys/stat.h>

#define SPACES " \t\r\n"
enum { HEADERS_MAX = 64 }; /* this ends a circle of includes */

typedef struct {
    const Description *description;
    const char *name; /* the kernel's own, with no namespace */
    uint64_t hash;
    unsigned headers;
    bool hides_words; /* so that any macro may be in use */
} Hashing;

/* What a word stands for, or NULL if for itself. */
static const char *meaning(const Hashing *hashing, const char *word, size_t length) {
    if (identifier_is(word, hashing->name) && strchr("(<", word[length + strspn(word + length, SPACES)]))
        return "@";
    return macro_text(hashing->description, word);
}

static void add_code(Hashing *hashing, const char *source, const char *path);

/* Takes `#include "FILE"` at the cursor, if that file can be found from the one at `path`. */
static bool add_header(Hashing *hashing, const char **cursor, const char *path) {
    const char *at = *cursor;
    if (*at != '#' || !expression_take(&at, "#") || !expression_take(&at, "include") || *at++ != '"')
        return false;
    int length = (int)strcspn(at, "\"\n");
    int folder_length = *at != '/' && strrchr(path, '/') ? (int)(strrchr(path, '/') + 1 - path) : 0;
    SCOPED char *header = string_format("%.*s%.*s", folder_length, path, length, at);
    ScopedText text = {0};
    Error ignored;
    struct stat status;
    if (at[length] != '"' || hashing->headers++ >= HEADERS_MAX || stat(header, &status) != 0 ||
        !S_ISREG(status.st_mode) || !file_read(header, SOURCE_BYTES_MAX, &text, &ignored)) {
        hashing->hides_words = true;
        return false;
    }
    add_code(hashing, text.data, header);
    *cursor = at + length + 1;
    return true;
}

static void add_code(Hashing *hashing, const char *source, const char *path) {
    SCOPED char *code = code_without_comments(source);
    hashing->hides_words = hashing->hides_words || strstr(code, "##");
    for (const char *at = code; *(at += strspn(at, SPACES));) {
        if (add_header(hashing, &at, path))
            continue;
        size_t length = identifier_length(at) ? identifier_length(at) : 1;
        const char *meant = meaning(hashing, at, length);
        hashing->hides_words = hashing->hides_words || (meant && *identifier_next(meant));
        hashing->hash = hash_bytes(hashing->hash, meant ? meant : at, meant ? strlen(meant) : length);
        at += length;
    }
}

uint64_t code_hash(const Description *description, const char *kernel, const char *short_name) {
    Hashing hashing = {description, short_name, .hash = HASH_START};
    add_code(&hashing, description->source, description->path);
    add_code(&hashing, kernel, "");
    FOR_EACH (variable, description->variables, description->variable_count)
        if (hashing.hides_words && variable->is_macro)
            hashing.hash = hash_string(hashing.hash, chosen_text(&variable->values));
    return hashing.hash;
}
