#include "judge/criteria.h"
#include "base/memory.h"
#include "record/measurements.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_THRESHOLD 0.02
#define POWER_THRESHOLD 0.08
#define PROGRAM_THRESHOLD 0.1
#define HOST_THRESHOLD 0.25
#define PAGE_FAULT_THRESHOLD 0.75 /* in a virtual machine, sound runs differ by 30% */

static bool parse_percentage(const char *text, double *share, Error *error) {
    char *end = NULL;
    const double percent = strtod(text, &end);
    const bool has_number = end != text;
    end += strspn(end, " ");
    const bool has_sign = *end == '%';
    if (!has_number || end[has_sign] != '\0' || !(percent > 0 && percent < 100))
        return FAIL(error, "'%s' is not a percentage between 0 and 100; write 5%% or 'tensor.*=7.5%%'", text);
    if (!has_sign && percent < 1)
        return FAIL(error, "'%s' could be a share or a percentage; write %g%% or %g%%", text, percent * 100,
                    percent);
    *share = percent / 100;
    return true;
}

static bool add_override(Criteria *criteria, Arena *arena, char *item, Error *error) {
    char *equals = strchr(item, '=');
    double share = 0;
    if (equals == item)
        return FAIL(error, "'%s' names no measurement; write it as in 'tensor.*=7.5%%'", item);
    if (!parse_percentage(equals ? equals + 1 : item, &share, error))
        return false;
    if (equals)
        *equals = '\0';
    *ARENA_APPEND(arena, criteria->overrides, criteria->override_count) =
        (ThresholdOverride){equals ? item : NULL, share};
    return true;
}

bool criteria_add_threshold(Criteria *criteria, Arena *arena, const char *argument, Error *error) {
    char **items = arena_keep(arena, list_split(argument, ',', NULL));
    bool ok = true;
    for (size_t i = 0; ok && items[i]; i++) {
        /* Read as a list, the decimal comma of "2,5%" would set 5%. */
        if (i > 0 && !strchr(items[i], '='))
            ok = FAIL(error, "in '%s', only the first item may lack a GLOB=; write decimals with a point",
                      argument);
        else
            ok = add_override(criteria, arena, items[i], error);
    }
    return ok;
}

double criteria_given_threshold(const Criteria *criteria, const char *name) {
    for (size_t i = criteria->override_count; i-- > 0;)
        if (id_matches(criteria->overrides[i].globs, name))
            return criteria->overrides[i].share;
    return NAN;
}

double criteria_threshold(const Criteria *criteria, const char *name, bool of_kernel) {
    const double given = criteria_given_threshold(criteria, name);
    if (!isnan(given) || of_kernel)
        return isnan(given) ? USUAL_THRESHOLD : given;
    const MeasurementType type = measurement_type(name);
    const Pace pace = type.pace;
    if (type.group == GROUP_PROGRAM && pace == PACE_HOST)
        return PROGRAM_THRESHOLD;
    if (strcmp(name, "driver.copy.mapped") == 0)
        return PAGE_FAULT_THRESHOLD;
    return pace == PACE_HOST ? HOST_THRESHOLD : pace == PACE_POWER ? POWER_THRESHOLD : USUAL_THRESHOLD;
}

static bool matches_a_name(const char *glob, const Map *names) {
    for (size_t i = 0; i < names->count; i++)
        if (id_matches(glob, names->entries[i].name))
            return true;
    return false;
}

static bool matches_a_known_id(const char *glob) {
    bool matches = false;
    for (size_t i = 0; !matches && measurement_id_at(i); i++) {
        for (Form form = FORM_BURST; form <= FORM_CONSTANT; form++) {
            SCOPED char *id = measurement_id_in_form(measurement_id_at(i), form);
            matches = matches || id_matches(glob, id);
        }
    }
    return matches;
}

static bool check_list(const char *option, const char *list, const Map *names, bool of_kernels,
                       Error *error) {
    SCOPED char **globs = list ? list_split(list, ',', NULL) : NULL;
    bool ok = true;
    for (size_t i = 0; ok && globs && globs[i]; i++) {
        const bool negated = globs[i][0] == '!';
        const char *glob = globs[i] + negated;
        ok = !*glob || (negated && of_kernels) || matches_a_name(glob, names) || matches_a_known_id(glob) ||
             FAIL(error,
                  "%s: '%.80s' matches nothing that Rafter measures or the results hold; `rafter show` lists "
                  "the names",
                  option, glob);
    }
    return ok;
}

bool criteria_check_globs(const Criteria *criteria, const Map *names, bool of_kernels, Error *error) {
    bool ok = check_list("--only", criteria->only, names, of_kernels, error);
    for (size_t i = 0; ok && i < criteria->override_count; i++)
        ok = check_list("--threshold", criteria->overrides[i].globs, names, of_kernels, error);
    return ok;
}

char *criteria_unmatched(const Criteria *criteria, const Map *names) {
    SCOPED char **globs = criteria->only ? list_split(criteria->only, ',', NULL) : NULL;
    Text unmatched = {0};
    for (size_t i = 0; globs && globs[i]; i++)
        if (globs[i][0] && globs[i][0] != '!' && !matches_a_name(globs[i], names))
            text_add_item(&unmatched, globs[i]);
    return unmatched.length ? text_take(&unmatched) : NULL;
}
