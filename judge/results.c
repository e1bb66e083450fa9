#include "base/memory.h"
#include "base/threads.h"
#include "judge/inspection/inspection.h"
#include "record/record_io.h"
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_RUNS = 2000 };

typedef struct {
    const char *path;
    char *failure;    /* why it cannot be read; else NULL */
    ObservedRun *run; /* NULL too for valid JSON of another kind, such as a saved verdict */
} ResultFile;

/* The files under a folder, while they are found and read. */
typedef struct {
    Arena *arena;
    const Loading *loading;
    Map *words; /* for run_cut_down */
    ResultFile *files;
    size_t count;
    const char **folders; /* those to visit, in the order met */
    size_t folder_count;
    Map seen; /* a set of inodes */
} Walk;

static void add_file(Walk *walk, const char *path, int failure) {
    *APPEND(walk->files, walk->count) = (ResultFile){
        .path = arena_copy(walk->arena, path),
        .failure = failure ? string_format("cannot read %s: %s", path, strerror(failure)) : NULL};
}

static bool is_first_visit(Walk *walk, const struct stat *status) {
    SCOPED char *key = string_format("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    const size_t known = walk->seen.count;
    map_intern(&walk->seen, key);
    return walk->seen.count > known;
}

static void visit(Walk *walk, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        const int failure = errno;
        if (failure != ENOENT || string_ends_with(path, ".json"))
            add_file(walk, path, failure);
    } else if (S_ISDIR(status.st_mode)) {
        if (is_first_visit(walk, &status))
            *ARENA_APPEND(&walk->seen.arena, walk->folders, walk->folder_count) =
                arena_copy(&walk->seen.arena, path);
    } else if (S_ISREG(status.st_mode) && string_ends_with(path, ".json") && is_first_visit(walk, &status)) {
        add_file(walk, path, 0);
    }
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static void visit_entries(Walk *walk, const char *folder) {
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        add_file(walk, folder, errno);
    for (int i = 0; i < count; i++) {
        SCOPED char *path = path_in_folder(folder, entries[i]->d_name);
        visit(walk, path);
        free(entries[i]);
    }
    free(entries);
}

static int by_path(const void *left, const void *right) {
    return strcmp(((const ResultFile *)left)->path, ((const ResultFile *)right)->path);
}

/* Every *.json but hidden ones. Links are followed, and a file that is reached twice is listed once. */
static void find_files(Walk *walk, const char *folder) {
    struct stat status;
    if (walk->loading->except && stat(walk->loading->except, &status) == 0)
        is_first_visit(walk, &status);
    visit(walk, folder);
    for (size_t i = 0; i < walk->folder_count; i++)
        visit_entries(walk, walk->folders[i]);
    map_free(&walk->seen);
    SORT(walk->files, walk->count, by_path);
}

static bool is_other_json(const char *path) {
    ScopedText bytes = {0}, text = {0};
    Error ignored;
    if (!string_ends_with(path, "/" RECORD_FILE_NAME) && file_read(path, RECORD_BYTES_MAX, &bytes, &ignored))
        text_add_decoded(&text, text_string(&bytes), bytes.length);
    json_auto_t *document = json_loadb(text_string(&text), text.length, 0, NULL);
    return document && !strings_equal(json_get_string(document, "format"), RECORD_FORMAT);
}

/* Takes over the record. */
static ObservedRun *run_of(Record *record, const char *path, const Loading *loading, Map *words) {
    ObservedRun *run = run_inspected(NULL, record, loading->criteria);
    run->own_record = record;
    run->path = path;
    if (loading->is_fleet)
        run_cut_down(run, words);
    return run;
}

/* On several threads at once. */
static void read_file(void *context, size_t index) {
    const Walk *walk = context;
    ResultFile *file = &walk->files[index];
    Error error;
    Record *record = file->failure ? NULL : record_read(file->path, &error);
    if (record && record->source && walk->loading->is_fleet)
        record_free(record);
    else if (record)
        file->run = run_of(record, file->path, walk->loading, walk->words);
    else if (!file->failure && !is_other_json(file->path))
        file->failure = string_copy(error.message);
}

int run_order(const ObservedRun *a, const ObservedRun *b) {
    return strcmp(a->record->created ? a->record->created : "", b->record->created ? b->record->created : "");
}

static int by_host_and_date(const void *left, const void *right, void *by_host) {
    const ObservedRun *a = *(ObservedRun *const *)left, *b = *(ObservedRun *const *)right;
    int order = *(bool *)by_host ? strcmp(run_host(a), run_host(b)) : 0;
    order = order ? order : run_order(a, b);
    return order ? order : ORDER(a->place, b->place);
}

/* NULL if more than this could decide which device it is. */
static char *uuid_key(const Record *record) {
    const DeviceFacts *device = &record->device;
    return device->uuid && *device->uuid && device->backend && device->type != DEVICE_CPU
               ? string_format("%s\n%s\n%s", device->uuid, device->backend,
                               record->host.name ? record->host.name : "")
               : NULL;
}

static void release_map(void *map) {
    map_free(map);
}

static Map *map_in(Arena *arena) {
    return arena_adopt(arena, arena_allocate(arena, 1, sizeof(Map)), release_map);
}

/* In a fleet the host counts too, since some drivers give every device of a model the same UUID. */
History *results_find(const Results *results, const Record *record, bool is_fleet) {
    const char *host = run_host(&(ObservedRun){.record = record});
    SCOPED char *key = is_fleet && !results->lacks_uuids ? uuid_key(record) : NULL;
    const size_t *first = is_fleet ? map_get_named(results->places, key ? key : host) : &(size_t){0};
    for (size_t i = first ? *first : results->device_count; i < results->device_count; i++) {
        const ObservedRun *newest = history_newest(&results->devices[i]);
        if (is_fleet && strcmp(run_host(newest), host) != 0)
            break;
        if (records_are_of_one_device(newest->record, record))
            return &results->devices[i];
    }
    return NULL;
}

static void note_place(Results *results, const char *key, const History *device) {
    if (key && !map_get_named(results->places, key))
        *(size_t *)map_obtain_named(results->places, key, sizeof(size_t)) =
            (size_t)(device - results->devices);
}

static void sort_by_device(Results *results, Runs all, bool by_host, const Criteria *criteria) {
    for (size_t i = 0; i < all.count; i++)
        all.runs[i]->place = i;
    if (all.count)
        qsort_r(all.runs, all.count, sizeof(ObservedRun *), by_host_and_date, &by_host);
    inspect_nodes(&results->arena, &all, criteria, false);
    results->places = map_in(&results->arena);
    for (size_t i = 0; i < all.count; i++) {
        History *device = results_find(results, all.runs[i]->record, by_host);
        device = device ? device : ARENA_APPEND(&results->arena, results->devices, results->device_count);
        runs_add(&results->arena, device, all.runs[i]);
        SCOPED char *key = uuid_key(all.runs[i]->record);
        results->lacks_uuids |= !key;
        note_place(results, key, device);
        note_place(results, run_host(all.runs[i]), device);
    }
}

void results_of(Results *results, Record *const *records, size_t count, const Criteria *criteria) {
    Runs all = {0};
    for (size_t i = 0; i < count; i++)
        runs_add(&results->arena, &all, run_inspected(&results->arena, records[i], criteria));
    results->is_folder = count > 1;
    sort_by_device(results, all, true, criteria);
}

static bool load_folder(Results *results, const char *folder, const Loading *loading, Error *error) {
    Walk walk = {&results->arena, loading, .words = map_in(&results->arena)};
    find_files(&walk, folder);
    const bool fits = loading->is_fleet || walk.count <= MOST_RUNS;
    json_object_seed(0); /* jansson asks for this before threads use it */
    if (fits)
        threads_run(walk.count, read_file, &walk);
    Runs all = {0};
    FOR_EACH (file, walk.files, walk.count) {
        if (file->run)
            runs_add(walk.arena, &all, arena_adopt(walk.arena, file->run, run_free));
        if (file->failure)
            *ARENA_APPEND(walk.arena, results->unreadable, results->unreadable_count) =
                (UnreadableFile){file->path, arena_keep(walk.arena, file->failure)};
    }
    free(walk.files);
    sort_by_device(results, all, loading->is_fleet, loading->criteria);
    if (!fits)
        return FAIL(
            error,
            "%s holds %zu JSON files, and a history has at most %d; for many devices, use `rafter fleet`",
            folder, walk.count, MOST_RUNS);
    /* A verdict on a part of one device's evidence could be wrong. */
    if (results->unreadable_count && !loading->is_fleet)
        return FAIL(error, "%s", results->unreadable[0].reason);
    if (!all.count && results->unreadable_count)
        return FAIL(error, "no result under %s can be read: %s", folder, results->unreadable[0].reason);
    if (!all.count && loading->except)
        return FAIL(error, "there is no result under %s, apart from the sweep itself; name an earlier sweep",
                    folder);
    return all.count || FAIL(error, "there is no result under %s; make %s", folder,
                             loading->is_fleet ? "them with `rafter run -d all -o DIR/%h`"
                                               : "one with `rafter run -o DIR`");
}

bool results_load(Results *results, const char *argument, const Loading *loading, Error *error) {
    SCOPED char *own_result = path_in_folder(argument, RECORD_FILE_NAME);
    results->source = argument;
    results->is_folder = path_is_folder(argument) && (loading->is_fleet || !path_exists(own_result));
    if (results->is_folder)
        return load_folder(results, argument, loading, error);
    Record *record = loading->open(argument, error);
    if (!record)
        return false;
    ObservedRun *run = run_of(record, argument, loading, map_in(&results->arena));
    arena_adopt(&results->arena, run, run_free);
    sort_by_device(results, (Runs){&run, 1}, false, loading->criteria);
    return true;
}
