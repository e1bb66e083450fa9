/* What the readers of files share, and what each offers to files.c and stream.c. */
#pragma once

#include "import/import.h"
#include "import/text/text.h"

/* What a clone without Git LFS has in place of a large file. */
#define LFS_MAGIC "version https://git-lfs"
#define LFS_REFUSAL "it is a Git LFS pointer, not the file itself; fetch that with git lfs pull"

/* kernels.c: launches by kernel. */
#define KERNEL_LIMIT 10000
/* Ends the name of launches that are kept apart, since one unknown count would make the whole sum unknown. */
#define NOT_COUNTED_SUFFIX " (not counted)"

/* A kernel's launches that have the same source and the same counters. */
typedef struct Pass {
    struct ImportedKernel *kernel;
    const LaunchSource *source;
    Totals totals;
} Pass;

typedef struct ImportedKernel {
    size_t number; /* from 0 */
    const char *name, *series;
    const char *variant;          /* see import_add; may be NULL */
    struct ImportedKernel *first; /* of this name */
    uint64_t differing;           /* in that one, a bit for each line in which the variants differ */
    KernelKind kind;
    bool library;
    bool was_profiled; /* on the import's chip; a typed table names none */
    const SourceLine *lines;
    size_t line_count;
    Pass **passes;
    size_t pass_count;
} ImportedKernel;

/* Adds launches to the named kernel. Those with the same source and `totals->pass` are summed. The others are
 * passes over the same work: import_finish joins them, scaling counts of a few launches to all the timed
 * ones. Launches that differ in `variant` (NULL, or some lines, such as a precision and a size) are kept
 * apart, and the lines that differ are added to their names: "gemm (fp64)". NULL for an empty name, and past
 * the limits. */
Pass *import_add(Import *import, const LaunchSource *source, const char *name, const char *variant,
                 const Totals *totals, Error *error);

/* The same, with a failure that stops the reading and names the line. */
bool reader_add(Import *import, Rows *rows, const LaunchSource *source, const char *name,
                const Totals *totals);

/* kinds.c: what a library's kernel does; may be KIND_UNKNOWN. A user's own is never judged by its name. */
KernelKind kernel_kind(const char *name);
bool kernel_is_of_pytorch(const char *name);

/* Whether it holds one of "a|b". A part that ends in "::" is a namespace, which must be whole: "at::" is not
 * in "format::". */
bool name_has_part(const char *name, const char *parts);

/* chip.c: warns in the record if the chip is unnamed, is not the only one, or is known not to be the
 * record's. True for the last. */
bool chip_warn_if_other(const ProfiledChip *chip, Record *record);

/* spans.c: nested spans of time on the host's threads, such as operators and NVTX ranges: which one made a
 * call? */
#define NO_SPAN UINT32_MAX

typedef struct {
    uint32_t process, thread;
} HostThread;

typedef struct {
    HostThread where;
    double start, end;
    uint32_t id, parent;
} HostSpan;

/* Starts as {0}. */
typedef struct {
    HostSpan *spans;
    size_t count;
    bool sorted;
} Spans;

/* Of two with the same times, the one with the higher id is the inner. */
void spans_add(Arena *arena, Spans *spans, HostThread where, double start, double end, uint32_t id);

/* The id of the innermost one at that time, or NO_SPAN. */
uint32_t spans_find(Spans *spans, HostThread where, double time);

/* timeline.c: a trace's events and ranges. */
#define HOST_EVENT_LIMIT 20000000

/* How long the trace's steps last on the host. The devices idle for what their events leave of that. */
void import_set_least_span(Import *import, double seconds);

bool names_fit(const Map *names); /* in 64 MiB */

EventKind copy_kind(const char *name); /* of a copy or a memset, as any profiler names it */

/* A range also covers the process's other threads where they have none of their own: PyTorch runs a backward
 * pass on another thread than the one that marks it. One with no name is passed over. */
bool import_add_range(Import *import, HostThread where, double start, double end, const char *name,
                      Error *error);
bool import_has_ranges(const Import *import);
const char *import_range_at(Import *import, HostThread where, double time); /* NULL outside all */

/* The readers of tables in text. stream.c offers each line to them as a header. */
#define NSYS_REMEDY "a timeline holds only times: count them with rafter profile RESULT -- PROGRAM"
#define NVPROF_REMEDY                                                                                        \
    "give both files: nvprof --csv --log-file trace.csv --print-gpu-trace PROGRAM, and nvprof --csv "        \
    "--log-file metrics.csv --metrics "                                                                      \
    "flop_count_sp,flop_count_dp,dram_read_transactions,dram_write_transactions PROGRAM"

/* In a header, after a heading that may have a unit of time, as in "Start (ns)". */
#define ANY_UNIT " (UNIT)"

enum { HEADER_FORMS = 2, HEADINGS_MAX = 4 };

typedef struct {
    const LaunchSource *source;
    /* Reads on from the header, to the end or to a line that it holds for the next reader. It fails
     * through lines_fail. NULL for a table that is only recognised. */
    void (*read)(Import *import, Rows *rows);
    /* Its header has all the headings of one of these forms. Bars separate a heading's spellings. */
    const char *headers[HEADER_FORMS][HEADINGS_MAX];
    bool reads_aligned; /* columns of text too, besides CSV */
} Reader;

extern const Reader ncu_details_reader, ncu_raw_reader, nvprof_reader, nvprof_trace_reader, nsys_trace_reader,
    rocprof_reader, nsys_summary_reader, nvprof_summary_reader, rocprof_summary_reader, host_calls_reader,
    streamline_reader, snapdragon_snapshot_reader, snapdragon_trace_reader;

/* These two have no fixed header: Nsight Compute's text, and a table that a person typed or saved from a
 * spreadsheet. */
extern const Reader ncu_text_reader, table_reader;
bool ncu_text_starts_at(const char *line);
bool table_starts_at(const Import *import, const Rows *row);

/* torch/: a trace of PyTorch's profiler, from CUDA or ROCm, whose points are operators with their shapes. The
 * stream must be seekable. Returns the tool's name, or NULL. */
const char *import_torch_trace(Import *import, FILE *stream, Error *error);
bool is_torch_trace(const char *head); /* of a file */

/* database.c: Nsight Systems' SQLite export, or rocprofv3's rocpd. Returns the tool's name, or NULL. */
const char *import_database(Import *import, const char *path, Error *error);

/* rocprof_counters.c: AMD's hardware counters. A run collects a few at a time, so they are kept as `parts`
 * until all are read. */
extern const LaunchSource rocprof_source;

/* The part that holds a counter, or TOTALS_PARTS. */
size_t rocprof_part(const char *counter);

/* Adds a counter's value, or one of its instances', to a dispatch. `part` may be TOTALS_PARTS. */
void rocprof_count(const Record *roofs, Totals *totals, size_t part, double value);

/* tools.c runs NVIDIA's profilers. This has nsys export a .nsys-rep, and reads that database. */
const char *import_nsys_report(Import *import, const char *report, Error *error);

/* sqlite.c: SQLite, opened at run time so that Rafter starts without it. Only reads. */
typedef struct Database Database;

/* Later failures go to `error` too, which must outlive the database. */
Database *database_open(const char *path, Error *error);
bool database_close(Database *database); /* false if anything has failed */

/* Whether the tables and columns of a query exist. */
bool database_allows(Database *database, const char *sql);

/* Ends the query before. After a failure, queries give no rows. */
void database_query(Database *database, const char *sql);
bool database_next(Database *database);
void database_stop(Database *database); /* for a caller that has set the error itself */

double database_number(Database *database, int column); /* NaN for NULL */
int64_t database_integer(Database *database, int column);
const char *database_text(Database *database, int column); /* "" for NULL; valid until the next row */

/* roofs.c: other tools' measured ceilings as a record: the Empirical Roofline Tool's roofline.json and
 * rocprofiler's roofline.csv. */

/* Reads a file's contents; `path` only names the device where the file does not. A file of neither tool
 * gives NULL, and leaves `error` alone. */
Record *import_roofs(const char *path, const char *bytes, size_t length, Error *error);
