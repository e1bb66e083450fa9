#include "bench/user/cases.h"
#include <inttypes.h>

static bool find_stray_write(const BufferValues *values, OutputVerdict *verdict) {
    const Argument *argument = values->argument;
    int64_t bytes = (int64_t)argument_bytes(argument), size = (int64_t)argument->type->bytes;
    for (int64_t away = 0; away < CHECK_GUARD_BYTES; away++) {
        bool early = values->before[-1 - away] != values->after[-1 - away];
        if (!early && values->before[bytes + away] == values->after[bytes + away])
            continue;
        *verdict = output_verdict(OUTPUT_DIFFERS, "it writes %s argument %zu, at [%" PRId64 "]",
                                  early ? "before the start of" : "past the end of", argument->parameter + 1,
                                  early ? -1 - away / size : (bytes + away) / size);
        return true;
    }
    if (argument->written || is_unchanged(values, 0, argument->count))
        return false;
    uint64_t first = 0;
    while (is_unchanged(values, first, 1))
        first++;
    *verdict =
        output_verdict(OUTPUT_DIFFERS, "it writes to argument %zu, at [%" PRIu64 "], which is declared 'in'",
                       argument->parameter + 1, first);
    return true;
}

/* The first gap in any output, or else the first remark. */
static OutputVerdict gaps_of(Launched *launched) {
    if (launched->gaps.state != OUTPUT_UNKNOWN)
        return launched->gaps;
    launched->gaps.state = OUTPUT_SAME;
    FOR_EACH (values, launched->buffers, launched->count) {
        if (!values->argument->written || launched->gaps.has_gaps)
            continue;
        OutputVerdict found = find_gaps(values);
        if (found.has_gaps || !launched->gaps.note[0])
            launched->gaps = found;
    }
    return launched->gaps;
}

static OutputVerdict compare_outputs(const Launched *launched, const Expected *expected) {
    OutputVerdict verdict = {.state = OUTPUT_SAME};
    for (size_t i = 0; i < launched->count; i++) {
        if (!launched->buffers[i].argument->written)
            continue;
        OutputVerdict found =
            find_difference(&launched->buffers[i], &expected->launched->buffers[i], expected);
        if (found.state == OUTPUT_DIFFERS || found.state == OUTPUT_UNWRITTEN)
            return found;
        if (verdict.state == OUTPUT_SAME)
            verdict = found;
    }
    return verdict;
}

OutputVerdict outputs_judge(Launched *launched, const Expected *expected) {
    OutputVerdict verdict;
    bool has_output = false, has_out = false, writes_nothing = true;
    FOR_EACH (values, launched->buffers, launched->count) {
        if (find_stray_write(values, &verdict))
            return verdict;
        has_output = has_output || values->argument->written;
        has_out = has_out || !values->argument->read;
        writes_nothing = writes_nothing && (!values->argument->written || is_all_unwritten(values));
    }
    if (!has_output)
        return output_verdict(OUTPUT_UNCHECKED, "it has no 'out' or 'inout' argument");
    /* An `inout` buffer may rightly stay as it was. */
    if (!expected && writes_nothing && has_out)
        return output_verdict(OUTPUT_UNWRITTEN, "it writes no output");
    OutputVerdict gaps = gaps_of(expected ? expected->launched : launched);
    verdict = expected ? compare_outputs(launched, expected) : (OutputVerdict){.state = OUTPUT_SAME};
    verdict.writes_more = verdict.writes_more && gaps.has_gaps;
    if (verdict.state != OUTPUT_SAME)
        return verdict;
    if (expected && gaps.has_gaps)
        return output_verdict(OUTPUT_UNCHECKED, "%s %s, and cannot vouch for those", expected->name,
                              gaps.note);
    if (expected && writes_nothing)
        return output_verdict(OUTPUT_UNCHECKED,
                              "it changes no output, so any kernel that does nothing would pass");
    if (gaps.note[0])
        verdict = output_verdict(OUTPUT_SAME, "%s %s", expected ? expected->name : "it", gaps.note);
    verdict.has_gaps = gaps.has_gaps;
    return verdict;
}
