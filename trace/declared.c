#include "base/expression.h"
#include "base/signature.h"
#include "base/statements.h"
#include "trace/ptx/ptx.h"
#include "trace/trace.h"
#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    KernelComments *comments;
    const char *kernel;
    bool is_other; /* the statements are now another kernel's */
} Reading;

/* The other statements describe a launch by `rafter kernel`, not the program's. */
static bool read_statement(void *context, const char *key, const char *text, size_t line, Error *error) {
    (void)line, (void)error;
    Reading *reading = context;
    KernelComments *comments = reading->comments;
    const char **kept = strcasecmp(key, "flops") == 0       ? &comments->flops
                        : strcasecmp(key, "bytes") == 0     ? &comments->bytes
                        : strcasecmp(key, "precision") == 0 ? &comments->precision
                                                            : NULL;
    if (strcasecmp(key, "kernel") == 0)
        reading->is_other = !identifier_is(text, reading->kernel);
    else if (kept && !reading->is_other)
        *kept = arena_keep(reading->arena, utf8_clean(text, strlen(text)));
    return true;
}

static bool has_word(const char *text, const char *words) {
    for (; *(text = identifier_next(text)); text += identifier_length(text))
        if (slice_among((Slice){text, (int)identifier_length(text)}, words))
            return true;
    return false;
}

/* NULL unless the parameter is a whole number. */
static const char *name_of_number(const Signature *signature, size_t index) {
    const char *text = index < signature->count ? signature->parameters[index].text : "";
    bool is_whole = has_word(text, "int uint long ulong short ushort unsigned") && !strpbrk(text, "*[");
    return is_whole ? signature->parameters[index].name : NULL;
}

/* The preprocessor may choose between definitions, so a parameter has a name only where they all agree. */
KernelComments comments_read(Arena *arena, const char *source, const char *kernel) {
    KernelComments comments = {0};
    Error unused;
    statements_read(source, read_statement, &(Reading){arena, &comments, kernel, false}, &unused);
    size_t count = 0;
    const Signature *signatures = signatures_of(arena, source, kernel, &count);
    for (size_t i = 0; count && i < signatures->count && i < LOG_VALUES; i++) {
        const char *text = signatures->parameters[i].text;
        comments.parameters[i] = signatures->parameters[i].name;
        for (size_t j = 0; j < count; j++)
            if (!strings_equal(comments.parameters[i], name_of_number(&signatures[j], i)))
                comments.parameters[i] = NULL;
        if (has_word(text, "uint ulong ushort unsigned"))
            comments.unsigned_bits[i] = has_word(text, "short ushort") ? 16
                                        : has_word(text, "long ulong") ? 64
                                                                       : 32;
    }
    return comments;
}

static bool evaluate(const char *key, const char *text, const Scope *scope, double *value, Error *error) {
    if (!text || (expression_read(&text, scope, value, error) && expression_ends(text, error) &&
                  (*value >= 0 || FAIL(error, "it is negative"))))
        return true;
    *value = NAN;
    return FAIL_WITHIN(error, "%s", key);
}

bool comments_evaluate(const KernelComments *comments, double threads, double groups,
                       const double values[LOG_VALUES], Declared *declared, Error *error) {
    Scope scope = {0};
    scope_add(&scope, "threads", threads);
    if (!isnan(groups))
        scope_add(&scope, "groups", groups);
    for (size_t i = 0; i < LOG_VALUES; i++) {
        int bits = comments->unsigned_bits[i]; /* the log has each value as a signed one */
        if (comments->parameters[i] && !isnan(values[i]))
            scope_add(&scope, comments->parameters[i],
                      values[i] + (values[i] < 0 && bits ? ldexp(1, bits) : 0));
    }
    const RoofType *precision = roof_type_find(comments->precision ? comments->precision : "fp32");
    *declared = (Declared){NAN, NAN, roof_type_find("fp32")};
    if (!precision || precision->kind != ROOF_COMPUTE)
        return FAIL(error, "precision: '%.40s' is no compute roof", comments->precision);
    declared->precision = precision;
    bool has_bytes = evaluate("bytes", comments->bytes, &scope, &declared->bytes, error);
    return evaluate("flops", comments->flops, &scope, &declared->flops, error) && has_bytes;
}
