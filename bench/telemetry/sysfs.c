#include "base/file.h"
#include "base/memory.h"
#include "bench/telemetry/sources.h"
#include <glob.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

static bool line_matches(const char *path, const char *expression) {
    regex_t compiled;
    if (regcomp(&compiled, expression, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    SCOPED char *line = file_first_line(path);
    bool matches = line && regexec(&compiled, line, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}

char *sysfs_find_holding(const char *folder, const char *patterns, const char *expression) {
    ScopedText literal = {0};
    for (const char *at = folder; at && *at; at++)
        text_printf(&literal, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    SCOPED char **list = list_split(patterns, ' ', NULL);
    char *found = NULL;
    for (char **pattern = list; folder && *pattern && !found; pattern++) {
        SCOPED char *whole = string_format("%s/%s", text_string(&literal), *pattern);
        glob_t matches = {0};
        if (glob(whole, 0, NULL, &matches) == 0)
            for (size_t i = 0; i < matches.gl_pathc && !found; i++)
                if (!expression || line_matches(matches.gl_pathv[i], expression))
                    found = string_copy(matches.gl_pathv[i]);
        globfree(&matches);
    }
    return found;
}

char *sysfs_find(const char *folder, const char *patterns) {
    return sysfs_find_holding(folder, patterns, NULL);
}

char *sysfs_find_folder(const char *folder, const char *patterns, const char *expression) {
    char *path = sysfs_find_holding(folder, patterns, expression);
    char *slash = path ? strrchr(path, '/') : NULL;
    if (slash)
        *slash = '\0';
    return path;
}

char *sysfs_text(const char *folder, const char *patterns) {
    SCOPED char *path = sysfs_find(folder, patterns);
    return path ? file_first_line(path) : NULL;
}

double sysfs_number_at(const char *path) {
    char *line = path ? file_first_line(path) : NULL, *end = line;
    double number = line ? strtod(line, &end) : NAN;
    bool read = end != line && isfinite(number);
    free(line);
    return read ? number : NAN;
}

double sysfs_number(const char *folder, const char *patterns) {
    SCOPED char *path = sysfs_find(folder, patterns);
    return sysfs_number_at(path);
}

char *sysfs_field(const char *path, const char *key) {
    ScopedText contents = {0};
    Error ignored;
    char *rest = file_read(path, 16 << 20, &contents, &ignored) ? contents.data : NULL;
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (string_starts_with(line, key)) {
            const char *start = line + strlen(key) + strspn(line + strlen(key), " \t:=\"");
            return utf8_clean(start, strcspn(start, "\""));
        }
    return NULL;
}
