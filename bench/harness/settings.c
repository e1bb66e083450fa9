#include "bench/harness/benchmark.h"

#include "base/text.h"
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREDICTION_ERROR 0.02

static const char *first_word(const char *text) {
    return text ? text + strspn(text, " ") : "";
}
static const char *next_word(const char *word) {
    return first_word(word + strcspn(word, " "));
}

/* The word of `settings` that sets the same name as `name`, which may itself be a whole word. */
static const char *find(const char *settings, const char *name) {
    size_t length = strcspn(name, "= ");
    for (const char *word = first_word(settings); *word; word = next_word(word))
        if (strcspn(word, "= ") == length && strncmp(word, name, length) == 0)
            return word;
    return NULL;
}

static void append(Settings *settings, const char *word) {
    size_t used = strlen(settings->text);
    snprintf(settings->text + used, sizeof settings->text - used, "%s%.*s", used ? " " : "",
             (int)strcspn(word, " "), word);
}

Settings settings_merge(const char *first, const char *second) {
    Settings merged = {""};
    for (const char *word = first_word(first); *word; word = next_word(word)) {
        const char *newer = find(second, word);
        append(&merged, newer ? newer : word);
    }
    for (const char *word = first_word(second); *word; word = next_word(word))
        if (!find(first, word))
            append(&merged, word);
    return merged;
}

Settings settings_with(const char *settings, const char *name, uint64_t value) {
    char word[64];
    snprintf(word, sizeof word, "%s=%" PRIu64, name, value);
    return settings_merge(settings, word);
}

const char *settings_text(const char *settings, const char *name) {
    const char *word = find(settings, name);
    return word && word[strlen(name)] == '=' ? word + strlen(name) + 1 : "";
}

uint64_t settings_value(const char *settings, const char *name, uint64_t otherwise) {
    const char *text = settings_text(settings, name);
    return *text ? strtoull(text, NULL, 10) : otherwise;
}

bool settings_have(const char *settings, const char *word) {
    const char *found = find(settings, word);
    size_t length = strcspn(word, " ");
    return found && strncmp(found, word, length) == 0 &&
           (found[length] == '=' || strcspn(found, " ") == length);
}

Settings settings_without(const char *settings, const char *others) {
    Settings rest = {""};
    for (const char *word = first_word(settings); *word; word = next_word(word))
        if (!find(others, word))
            append(&rest, word);
    return rest;
}

bool settings_are_well_formed(const char *settings) {
    for (const char *word = first_word(settings); *word; word = next_word(word)) {
        size_t name = identifier_length(word);
        if (name == 0 || word[name] != '=')
            return false;
        const char *value = word + name + 1;
        size_t length =
            isupper((unsigned char)*value) ? identifier_length(value) : strspn(value, "0123456789");
        if (length == 0 || length > 18 || length != strcspn(value, " "))
            return false;
    }
    return *first_word(settings);
}

Settings settings_macros(const char *settings) {
    Settings macros = {""};
    for (const char *word = first_word(settings); *word; word = next_word(word))
        if (!islower((unsigned char)*word))
            append(&macros, word);
    return macros;
}

bool settings_halve_group(Settings *settings) {
    uint64_t group = settings_value(settings->text, "GROUP", 1) / 2;
    uint64_t across = settings_value(settings->text, "TX", 1);
    if (group == 0)
        return false;
    *settings = settings_with(settings->text, "GROUP", group);
    if (across * across > 2 * group)
        *settings = settings_with(settings->text, "TX", across / 2);
    return true;
}

/* A CPU driver that reports no vectors, such as llvmpipe, spreads work-items over the lanes as a GPU does. */
bool device_is_cpu_shaped(const DeviceInfo *info) {
    return info->type == DEVICE_CPU && info->vector_words >= 4;
}

static bool applies(uint64_t where, const DeviceInfo *info) {
    Features has = info->backend->features(info), lacks = ~has & ((1U << FEATURE_BITS) - 1);
    uint64_t unmet = IF(lacks) | UNLESS(has);
    return (where & (device_is_cpu_shaped(info) ? ON_CPU : ON_GPU)) && !(where & unmet);
}

static Settings fitted(const char *text, const DeviceInfo *info) {
    Settings settings = settings_merge(text, NULL);
    uint64_t width = settings_value(text, "WIDTH", 1);
    if (device_is_cpu_shaped(info) && info->vector_words < 16 && width >= 8)
        settings = settings_with(text, "WIDTH", width / (info->vector_words < 8 ? 4 : 2));
    while (settings_value(settings.text, "GROUP", 1) > info->max_group && settings_halve_group(&settings))
        continue;
    return settings;
}

static void add_candidates(Candidates *candidates, const Variant *variants, const DeviceInfo *info,
                           unsigned marks) {
    for (const Variant *variant = variants; variant->settings; variant++) {
        if ((variant->where & (FIRST | UNPROVEN)) != marks || !applies(variant->where, info))
            continue;
        Settings settings = fitted(variant->settings, info);
        bool known = candidates->count == CANDIDATES_MAX;
        for (size_t i = 0; i < candidates->count; i++)
            known = known || strcmp(candidates->list[i].text, settings.text) == 0;
        if (!known)
            candidates->list[candidates->count++] = settings;
    }
}

Candidates candidates_of(const Benchmark *benchmark, const DeviceInfo *info) {
    Candidates candidates = {0};
    const Variant *variants = benchmark->variants ? benchmark->variants : VARIANTS({ON_ANY | FIRST, ""});
    add_candidates(&candidates, variants, info, FIRST);
    candidates.first_count = candidates.count;
    add_candidates(&candidates, variants, info, 0);
    candidates.proven_count = candidates.count;
    add_candidates(&candidates, variants, info, UNPROVEN | FIRST);
    candidates.unproven_first_count = candidates.count - candidates.proven_count;
    add_candidates(&candidates, variants, info, UNPROVEN);
    return candidates;
}

Candidates candidates_at(const Benchmark *benchmark, const DeviceInfo *info, uint64_t size) {
    Candidates all = candidates_of(benchmark, info), kept = {0};
    if (!benchmark->predict)
        return all;
    double times[CANDIDATES_MAX], least = NAN;
    for (size_t i = 0; i < all.count; i++) {
        times[i] =
            benchmark->predict(benchmark, all.list[i].text, size ? size : size_usual(benchmark, info), info);
        least = i < all.first_count ? fmin(least, times[i]) : least;
    }
    for (size_t i = 0; i < all.count; i++) {
        if (times[i] > least * (1 + PREDICTION_ERROR))
            continue;
        kept.list[kept.count++] = all.list[i];
        kept.first_count += i < all.first_count;
        kept.proven_count += i < all.proven_count;
        kept.unproven_first_count += i >= all.proven_count && i < all.proven_count + all.unproven_first_count;
    }
    return kept;
}
