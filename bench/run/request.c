#include "bench/run/run.h"

#include "base/hash.h"
#include "base/memory.h"
#include "bench/catalogue.h"
#include "bench/curves.h"
#include "bench/run/stages.h"
#include "record/node.h"
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define ADDED_SETTINGS "trips set copies queues" /* which Rafter adds to a variant while it runs */
#define SEE_SETTINGS "--verbose shows the settings of each"

enum { VARIANT_LENGTH_MAX = 120 };

SweepId sweep_id(const char *name) {
    SweepId id;
    snprintf(id.text, sizeof id.text, "curve.%s", name);
    return id;
}

static bool names(const Request *request, const char *id) {
    return id_matches(request->only, id) && (!request->base || record_measurement(request->base, id));
}

static bool can_soak(const Benchmark *benchmark) {
    MeasurementType type = measurement_type(benchmark->id);
    return type.group != GROUP_LATENCY && type.pace != PACE_HOST && type.form == FORM_BURST;
}

bool request_wants_soak(const Request *request, const Benchmark *benchmark) {
    if (request->soak_seconds <= 0 || !can_soak(benchmark))
        return false;
    SCOPED char *id = measurement_id_in_form(benchmark->id, FORM_SUSTAINED);
    if ((request->base || request->only) && names(request, id))
        return true;
    return !request->base && (request->only ? names(request, benchmark->id) : benchmark->flags & SOAKED);
}

/* Bursts end before a power limit acts, and before the sensor shows their draw. Where the limit may slow even
 * a burst, `health` cannot tell that from damage without the draw. */
const char *request_brief_soak(const Request *request, const Record *record) {
    static const char *const hungriest_first[] = {"tensor.bf16", "tensor.fp16", "fp32.fma"};
    const DeviceFacts *device = &record->device;
    const bool is_tight =
        device->power_limit_w < device->default_power_limit_w || device->power_limit_w <= SLOT_POWER_W;
    if (request->base || !(request->for_health ? is_tight : request->mode != MODE_QUICK))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(hungriest_first); i++) {
        SCOPED char *id = measurement_id_in_form(hungriest_first[i], FORM_SUSTAINED);
        if (!isnan(record_value(record, hungriest_first[i])))
            return id_matches(request->only, id) ? hungriest_first[i] : NULL;
    }
    return NULL;
}

/* What `health` measures besides the roofs. A workload that passes its roof shows that the roof is too low.
 */
#define HEALTH_ROWS "link.h2d,link.d2h,latency.l2,latency.dram,vecadd,matmul.tuned,matmul.tensor"
#define QUICK_HEALTH_ROWS "dram.read,dram.write,fp32.fma,tensor.bf16,tensor.fp16,link.h2d,link.d2h"

bool request_wants(const Request *request, const Benchmark *benchmark) {
    /* A list that matches even an empty id, such as "*" or "!dram.*", names nothing. */
    if (benchmark->flags & IN_FULL && request->mode != MODE_FULL && !request->base &&
        id_matches(request->only, ""))
        return false;
    if (request->only || request->base)
        return names(request, benchmark->id) || request_wants_soak(request, benchmark);
    if (request->for_health && request->mode == MODE_QUICK)
        return id_matches(QUICK_HEALTH_ROWS, benchmark->id);
    if (request->mode == MODE_HEALTH) {
        MeasurementType type = measurement_type(benchmark->id);
        return (type.sets_roof && type.form == FORM_BURST) || id_matches(HEALTH_ROWS, benchmark->id);
    }
    return request->mode != MODE_QUICK || (benchmark->flags & IN_QUICK);
}

bool request_wants_curve(const Request *request, const char *name) {
    return request->mode == MODE_FULL && id_matches(request->only, sweep_id(name).text);
}

static bool holds_row_of(const Record *record, const char *base_id) {
    for (size_t i = 0; i < record->measurement_count; i++)
        if (strcmp(measurement_type(record->measurements[i].id).base, base_id) == 0)
            return true;
    return false;
}

bool request_wants_of_node(const Request *request, const NodeProbe *probe, const char *peer) {
    const char *base_id = probe->benchmark->id;
    if (request->base ? !holds_row_of(request->base, base_id)
                      : !request->only && request->mode == MODE_QUICK && !probe->in_quick)
        return false;
    if (probe->shape > BOTH_WAYS)
        return id_matches(request->only, base_id);
    bool wanted = false;
    for (unsigned number = 0; !wanted && number < (peer ? 1 : NODE_DEVICES_MAX); number++) {
        SCOPED char *id = peer ? pair_id(base_id, peer) : string_format("%s.%u", base_id, number);
        wanted = id_matches(request->only, id);
    }
    return wanted;
}

bool request_wants_node(const Request *request) {
    for (const NodeProbe *probe = node_probes; probe->benchmark; probe++)
        if (request_wants_of_node(request, probe, NULL))
            return true;
    return false;
}

Request request_repeating(const Record *base, const char *only, unsigned rounds) {
    double soak_seconds = base->soak_count ? fmax(base->soaks[0].seconds, 0) : 0;
    return (Request){.only = only, .rounds = rounds, .soak_seconds = soak_seconds, .base = base};
}

static bool wants_anything(const Request *request) {
    if ((request->has_program || (request->base && request->base->program)) && chooses_program(request->only))
        return true;
    for (size_t i = 0; catalogue_at(i); i++)
        if (request_wants(request, catalogue_at(i)))
            return true;
    for (const Sweep *sweep = sweeps; sweep->name; sweep++)
        if (request_wants_curve(request, sweep->name))
            return true;
    return request_wants_node(request);
}

static bool check_globs(const Request *request, Error *error) {
    if (!request->only || request->base)
        return wants_anything(request) || FAIL(error, "the baseline holds nothing that Rafter can measure");
    SCOPED char **globs = list_split(request->only, ',', NULL);
    Request one = *request;
    bool ok = true;
    for (size_t i = 0; ok && (one.only = globs[i]); i++)
        ok = wants_anything(&one) ||
             FAIL(error, "--only '%.80s' matches no id; 'rafter run --list' lists them%s", one.only,
                  strncmp(one.only, "curve", 5) == 0 ? ", and curves need --full"
                  : strstr(one.only, "sustained")    ? ", and sustained rates by name need --soak"
                  : chooses_program(one.only)        ? ", and these need a program after --"
                  : !strpbrk(one.only, ".*")         ? ", and a family is written like 'dram.*'"
                                                     : "");
    return ok && (wants_anything(request) || FAIL(error, "--only leaves out every id that it chooses"));
}

static bool size_applies(const GivenSize *given, const Benchmark *benchmark) {
    return benchmark->sizes.least &&
           (given->globs ? id_matches(given->globs, benchmark->id) : benchmark->flags & WORKLOAD);
}

/* `word` is NAME=VALUE. */
static bool check_setting(const Request *request, const char *word, Error *error) {
    SCOPED char *name = string_format("%.*s", (int)identifier_length(word), word);
    const char *value = settings_text(word, name);
    bool is_taken = settings_have(ADDED_SETTINGS, name), is_offered = false, takes_names = false;
    const Benchmark *benchmark;
    for (size_t i = 0; (benchmark = catalogue_at(i)); i++)
        for (const Variant *own = benchmark->variants; own && own->settings; own++) {
            Settings all = settings_merge(benchmark->settings, own->settings);
            is_taken = is_taken || (settings_have(all.text, name) && request_wants(request, benchmark));
            is_offered = is_offered || settings_have(own->settings, word);
            takes_names = takes_names || isupper((unsigned char)*settings_text(all.text, name));
        }
    /* A misspelt setting would change nothing, and yet appear in the record as if it had been tried. */
    if (!is_taken)
        return FAIL(error, "--variant: no kernel in this run takes '%s'; " SEE_SETTINGS, word);
    /* Only a switch may be 0: a setting that some variant turns off. */
    if (!is_offered && !value[strspn(value, "0")])
        return FAIL(error, "--variant: '%s' leaves nothing to run; give 1 or more", word);
    /* A name is one that some variant has, and a number cannot stand for it. A benchmark's own names, such as
     * its KIND, say what its id measures, so they are never a choice. */
    return is_offered || !(takes_names || isupper((unsigned char)*value)) ||
           FAIL(error, "--variant: '%s' is no choice that a kernel offers; " SEE_SETTINGS, word);
}

static bool check_variant(const Request *request, size_t index, Error *error) {
    const char *variant = request->variants[index];
    if (index >= CANDIDATES_MAX)
        return FAIL(error, "--variant: give at most %d", CANDIDATES_MAX);
    if (strlen(variant) > VARIANT_LENGTH_MAX || !settings_are_well_formed(variant))
        return FAIL(error, "--variant: '%.80s' is not a short list of settings, such as 'GROUP=128 PER=4'",
                    variant);
    SCOPED char **words = list_split(variant, ' ', NULL);
    for (char **word = words; *word; word++)
        if (**word && !check_setting(request, *word, error))
            return false;
    return true;
}

bool request_check(const Request *request, Error *error) {
    FOR_EACH (given, request->sizes, request->size_count) {
        bool used = false;
        for (size_t i = 0; catalogue_at(i) && !used; i++)
            used = request_wants(request, catalogue_at(i)) && size_applies(given, catalogue_at(i));
        if (!used)
            return FAIL(error,
                        "--size %" PRIu64 " applies to nothing in this run; 'rafter run --list' shows the "
                        "ids that have a size",
                        given->size);
    }
    bool ok = check_globs(request, error);
    for (size_t i = 0; ok && request->variants && request->variants[i]; i++)
        ok = check_variant(request, i, error);
    return ok;
}

/* 0 if none is given. */
static uint64_t given_size(const Request *request, const Benchmark *benchmark) {
    const Measurement *earlier = request->base ? record_measurement(request->base, benchmark->id) : NULL;
    uint64_t size = 0;
    if (earlier && benchmark->sizes.least && earlier->method.size >= 1 && earlier->method.size < 0x1p62)
        size = (uint64_t)earlier->method.size;
    bool named = false; /* a size given by name wins over a later one for all workloads */
    FOR_EACH (given, request->sizes, request->size_count) {
        if (size_applies(given, benchmark) && (given->globs || !named)) {
            size = given->size;
            named = given->globs != NULL;
        }
    }
    return size;
}

bool request_check_sizes(const Request *request, const DeviceInfo *info, Error *error) {
    for (size_t i = 0; catalogue_at(i); i++) {
        const Benchmark *benchmark = catalogue_at(i);
        uint64_t size = given_size(request, benchmark);
        if (!size || !request_wants(request, benchmark) || benchmark_why_unsupported(benchmark, info))
            continue;
        uint64_t largest = size_largest(benchmark, info, memory_budget(info));
        if (size > largest)
            return NO_ROOM(error,
                           "%s with %" PRIu64
                           " %s does not fit in the device's largest buffer or a quarter of its free memory; "
                           "the largest size that does is %" PRIu64,
                           benchmark->id, size, benchmark->sizes.terms, largest);
    }
    return true;
}

static uint64_t tuning_key(const Benchmark *benchmark, const DeviceInfo *info) {
    Candidates candidates = candidates_of(benchmark, info);
    uint64_t key =
        hash_string(hash_string(cache_key(info, "tuning"), benchmark->id), method_hash(benchmark, info).text);
    for (size_t i = 0; i < candidates.count; i++)
        key = hash_string(key, candidates.list[i].text);
    return benchmark_uses_library(benchmark) ? hash_bytes(key, &info->blas_version, sizeof info->blas_version)
                                             : key;
}

/* The candidate that the baseline was measured with, or "". A record's own text never reaches a compiler. */
static Settings variant_of_baseline(const Request *request, const Benchmark *benchmark,
                                    const DeviceInfo *info) {
    const Measurement *earlier = request->base ? record_measurement(request->base, benchmark->id) : NULL;
    if (!earlier || !earlier->method.variant || benchmark_uses_library(benchmark))
        return (Settings){""};
    Settings wanted = settings_without(earlier->method.variant, ADDED_SETTINGS);
    Candidates candidates = candidates_of(benchmark, info);
    /* The harness may have halved a work-group to fit its kernel. */
    for (bool halved = true; halved;) {
        halved = false;
        FOR_EACH (each, candidates.list, candidates.count) {
            if (strcmp(settings_without(each->text, ADDED_SETTINGS).text, wanted.text) == 0)
                return *each;
            halved = settings_halve_group(each) || halved;
        }
    }
    return (Settings){""};
}

static void plan_tuning(const Request *request, const DeviceInfo *info, Job *job) {
    ScopedText earlier = {0};
    job->variants = request->variants;
    job->tries = CANDIDATES_MAX;
    job->required = variant_of_baseline(request, job->benchmark, info);
    if (request->variants || job->required.text[0])
        return;
    /* A library lists its algorithms anew for each shape, and a tile suits only some sizes. So those winners
     * hold only at the usual size. */
    bool may_differ = (benchmark_uses_library(job->benchmark) || job->benchmark->predict) &&
                      job->size_given && job->choice.size != size_usual(job->benchmark, info);
    if (!request->retune && !may_differ && cache_get(tuning_key(job->benchmark, info), &earlier))
        job->choice = (Choice){true, settings_merge(text_string(&earlier), NULL), job->choice.size, 0};
    else if (request->mode == MODE_QUICK)
        job->tries = candidates_at(job->benchmark, info, job->choice.size).first_count;
}

/* The one tensor probe that a quick run takes, or NULL. The variants for NVIDIA's chips are listed for all of
 * them, and it takes a compilation to learn that an old one lacks the instruction. */
static const Benchmark *main_tensor_probe(const DeviceInfo *info) {
    const Benchmark *bf16 = catalogue_find("tensor.bf16"), *fp16 = catalogue_find("tensor.fp16");
    if (!benchmark_why_unsupported(bf16, info) && (!info->capability || info->capability >= 800))
        return bf16;
    return !benchmark_why_unsupported(fp16, info) && (!info->capability || info->capability >= 700) ? fp16
                                                                                                    : NULL;
}

static unsigned repeats_of(const Request *request, const Benchmark *benchmark) {
    if (benchmark->flags & COLD)
        return 0;
    return measurement_type(benchmark->id).pace == PACE_HOST && !(benchmark->flags & LONG_CALL)
               ? (request->for_health ? HEALTH_REPEATS : HOST_BOUND_REPEATS)
               : 1;
}

Tasks request_tasks(const Request *request, const DeviceInfo *info) {
    Tasks tasks = {0};
    for (size_t i = 0; catalogue_at(i); i++) {
        const Benchmark *benchmark = catalogue_at(i);
        bool spare = request->mode == MODE_QUICK && !request->only &&
                     measurement_type(benchmark->id).group == GROUP_TENSOR &&
                     benchmark != main_tensor_probe(info);
        if (spare || !request_wants(request, benchmark))
            continue;
        Task *task = tasks_add(&tasks, benchmark);
        task->job.choice.size = given_size(request, benchmark);
        task->job.size_given = task->job.choice.size > 0;
        task->repeats = repeats_of(request, benchmark);
        task->skip_if_slow = benchmark->flags & HOST_LINK;
        plan_tuning(request, info, &task->job);
        task->tunes_in_full = !task->job.choice.settled && task->job.tries == CANDIDATES_MAX &&
                              !request->variants && !task->job.required.text[0] && !request->size_count &&
                              (!task->job.size_given || task->job.choice.size == size_usual(benchmark, info));
        if (benchmark_why_unsupported(benchmark, info))
            task_close(task, STATUS_UNSUPPORTED, benchmark_why_unsupported(benchmark, info));
    }
    return tasks;
}

void request_remember_tuning(const Tasks *tasks, const DeviceInfo *info) {
    FOR_EACH (task, tasks->tasks, tasks->count) {
        const Outcome *result = task_result(task);
        /* With another process on the device, the winner is chance. */
        if (task->tunes_in_full && result && result->other_processes <= 0)
            cache_put(tuning_key(task->job.benchmark, info), result->choice.variant.text,
                      strlen(result->choice.variant.text));
    }
}
