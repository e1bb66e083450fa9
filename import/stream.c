/* Finds the tables in a stream of text, and gives each to its reader. */
#include "base/memory.h"
#include "import/readers.h"
#include <string.h>

/* A program may print any amount before a profiler's table; a person types only a little above theirs. */
#define TABLE_TITLE_LINES 200
#define TABLE_LIMIT 4096

static const Reader *const tool_readers[] = {
    &ncu_details_reader,     &ncu_raw_reader,    &nvprof_reader,       &nvprof_trace_reader,
    &nsys_trace_reader,      &rocprof_reader,    &nsys_summary_reader, &nvprof_summary_reader,
    &rocprof_summary_reader, &host_calls_reader, &streamline_reader,   &snapdragon_snapshot_reader,
    &snapdragon_trace_reader};

typedef struct {
    Import *import;
    Rows rows;
    char complaint[128]; /* the first error that the profiler logged */
} TextFile;

/* A quick test that spares most lines the splitting. Every tool's header has one of these words. */
static bool may_be_tool_header(const char *line) {
    for (const char *at = line; (at = strpbrk(at, "NnIR")); at++)
        if (strncasecmp(at, "name", 4) == 0 || strncmp(at, "Instances", 9) == 0 ||
            strncmp(at, "Index (s)", 9) == 0 || strncmp(at, "Raw", 3) == 0)
            return true;
    return false;
}

static bool has_heading(const Rows *row, const char *heading) {
    if (!string_ends_with(heading, ANY_UNIT))
        return rows_have(row, heading);
    SCOPED char *word = utf8_clean(heading, strlen(heading) - strlen(ANY_UNIT));
    return rows_time_column(row, word).column != NO_COLUMN;
}

static bool is_header_of(const Reader *reader, const Rows *row) {
    bool found = false;
    for (size_t form = 0; form < HEADER_FORMS && reader->headers[form][0] && !found; form++) {
        found = true;
        for (size_t i = 0; i < HEADINGS_MAX && reader->headers[form][i] && found; i++)
            found = has_heading(row, reader->headers[form][i]);
    }
    return found;
}

static const Reader *recognise(TextFile *file, bool may_be_typed) {
    static const char separators[] = {'\t', ';', ',', '|', SEPARATOR_GAP, SEPARATOR_SPACES};
    Rows *rows = &file->rows;
    const char *line = text_string(&rows->lines.line);
    if (!file->complaint[0] && strncmp(line, "==ERROR== ", 10) == 0)
        (void)snprintf(file->complaint, sizeof file->complaint, "%s", line + 10);
    if (ncu_text_starts_at(line))
        return &ncu_text_reader;
    if (!may_be_typed && !may_be_tool_header(line))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (!strchr(line, separators[i] == SEPARATOR_GAP ? ' ' : separators[i]))
            continue;
        rows_split(rows, separators[i]);
        for (size_t j = 0; j < COUNT_OF(tool_readers) && separators[i] != SEPARATOR_SPACES; j++)
            if ((separators[i] != SEPARATOR_GAP || tool_readers[j]->reads_aligned) &&
                is_header_of(tool_readers[j], rows))
                return tool_readers[j];
        if (may_be_typed && table_starts_at(file->import, rows))
            return &table_reader;
    }
    return NULL;
}

/* The program's output may itself look like a typed table, so the profilers' headers are sought first. */
static const Reader *find_first_table(TextFile *file) {
    Lines *lines = &file->rows.lines;
    size_t typed_line = 0;
    while (lines_next(lines)) {
        const Reader *reader = recognise(file, !typed_line && lines->number <= TABLE_TITLE_LINES);
        if (reader == &table_reader)
            typed_line = lines->number;
        else if (reader)
            return reader;
    }
    if (!typed_line || lines->failed)
        return NULL;
    lines_return_to(lines, typed_line);
    return recognise(file, true);
}

static const Reader *find_next_table(TextFile *file) {
    const Reader *reader = NULL;
    while (!reader && lines_next(&file->rows.lines))
        reader = recognise(file, false);
    return reader;
}

static bool refuse_text(const TextFile *file, const Reader *first, Error *error) {
    if (file->complaint[0])
        return FAIL(error, "the profiler failed, and counted no kernel: %s", file->complaint);
    if (first)
        return FAIL(error, "no kernel in it has a time, FLOPs or bytes; %s", first->source->remedy);
    if (!file->rows.lines.number)
        return FAIL(error, "the file is empty");
    if (file->import->options.columns)
        return FAIL(
            error,
            "no line has all the headings that --columns names (%.200s), and one for the kernels' names",
            file->import->options.columns);
    return FAIL(
        error, "no table of kernels found; give a table with the header name,flops,bytes,seconds, say which "
               "column is which with --columns name=HEADING,seconds=HEADING:ms, or give a profiler's output");
}

static bool read_tables(TextFile *file, const Reader *first, Error *error) {
    Lines *lines = &file->rows.lines;
    size_t figures = file->import->figures, passes = file->import->pass_count, count = 0;
    for (const Reader *reader = first; reader; reader = find_next_table(file)) {
        if (++count > TABLE_LIMIT)
            return lines_fail(lines, "over the limit of %d tables in a file; split it", TABLE_LIMIT);
        if (reader->source->vendor)
            file->import->chip.vendor = reader->source->vendor;
        if (reader->read)
            reader->read(file->import, &file->rows);
    }
    if (lines->failed)
        return false;
    /* A section of a report, such as the occupancy, may only add evidence to the others. */
    bool is_section = (first == &ncu_details_reader || first == &ncu_text_reader) && !file->complaint[0] &&
                      file->import->pass_count > passes && (figures || file->import->files_follow);
    if (file->import->figures == figures && !is_section)
        return refuse_text(file, first, error);
    if (file->complaint[0])
        record_warn(file->import->record, "the profiler logged an error, so kernels may be missing: %s",
                    file->complaint);
    return true;
}

const char *import_stream(Import *import, FILE *stream, Error *error) {
    TextFile file = {import, .rows = {.lines = lines_open(stream, error)}};
    const Reader *reader = find_first_table(&file);
    bool read = read_tables(&file, reader, error);
    rows_close(&file.rows);
    return read && reader ? reader->source->tool : NULL;
}
