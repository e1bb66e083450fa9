#include "base/hash.h"
#include "bench/harness/benchmark.h"
#include "bench/user/cases.h"
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GROUP_SIDE_MAX 65536
#define GRID_SIDE_MAX 0x1p40
#define SHARED_BYTES_MAX 0x1p30
#define WORK_MAX 1e30

/* Takes the lowest digit of `*index`, whose base is the statement's count of choices. */
static void choose(Statement *statement, size_t *index) {
    statement->chosen = *index % statement->choice_count;
    *index /= statement->choice_count;
}

static bool evaluate(const char *text, const Scope *scope, double *value, Error *error) {
    return expression_read(&text, scope, value, error) && expression_ends(text, error);
}

/* As the compiler reads it, so "010" is 8 and "2^10" is no number. */
static double macro_number(const char *text) {
    char *end = NULL;
    double value = (double)strtoll(text, &end, 0);
    if (end[strspn(end, "uUlL")])
        value = strtod(text, &end);
    return end > text && !end[strspn(end, "uUlLfF")] && isfinite(value) ? value : NAN;
}

static bool add_variable(KernelCase *result, CaseContext *context, const Variable *variable, Error *error) {
    const char *text = chosen_text(&variable->values);
    double value = macro_number(text);
    if (!*text)
        return FAIL(error, "a value between commas is missing");
    if (fnmatch("*,0[0-9][0-9]*", variable->values.text, 0) == 0)
        return FAIL(error, "commas separate the values of a sweep, so write a number without them");
    if (!variable->is_macro && !evaluate(text, &context->scope, &value, error))
        return false;
    if (!variable->is_macro)
        result->lets = hash_string(result->lets, text);
    scope_add(&context->scope, variable->name, value);
    if (isnan(value))
        json_put_string(result->values, variable->name, text);
    else
        json_put_number(result->values, variable->name, value);
    if (variable->values.choice_count > 1)
        result->name =
            arena_format(context->description->arena, "%s %s=%s", result->name, variable->name, text);
    return true;
}

/* Macros first, so that any `let` may use them. */
static bool add_variables(KernelCase *result, CaseContext *context, Error *error) {
    for (int macros = 1; macros >= 0; macros--)
        FOR_EACH (variable, context->description->variables, context->description->variable_count)
            if (variable->is_macro == macros && !add_variable(result, context, variable, error))
                return FAIL_WITHIN(error, "%s", variable->values.origin);
    return true;
}

static size_t read_shape(const char *text, const Scope *scope, double most, uint64_t shape[3], Error *error) {
    size_t axes = shape_read(&text, scope, most, shape, error);
    return axes && expression_ends(text, error) ? axes : 0;
}

static bool add_launch(KernelCase *result, CaseContext *context, Error *error) {
    const Description *description = context->description;
    uint64_t *group = result->group, *groups = result->groups;
    size_t axes = read_shape(chosen_text(&description->group), &context->scope, GROUP_SIDE_MAX, group, error);
    if (!axes)
        return FAIL_WITHIN(error, "%s", description->group.origin);
    static const char *const sides[] = {"group_x", "group_y", "group_z"};
    for (size_t axis = 0; axis < 3; axis++) {
        scope_add(&context->scope, sides[axis], (double)group[axis]);
        if (axis < axes && description->group.choice_count > 1)
            result->name = arena_format(description->arena, "%s%s%u", result->name,
                                        axis ? "x" : " group=", (unsigned)group[axis]);
    }
    scope_add(&context->scope, "group", (double)(group[0] * group[1] * group[2]));
    const Statement *grid = description->grid.text ? &description->grid : &description->threads;
    if (!read_shape(grid->text, &context->scope, GRID_SIDE_MAX, groups, error))
        return FAIL_WITHIN(error, "%s", grid->origin);
    for (size_t axis = 0; axis < 3 && description->threads.text; axis++)
        groups[axis] = divide_up(groups[axis], group[axis]);
    double count = (double)groups[0] * (double)groups[1] * (double)groups[2];
    if (count > GRID_SIDE_MAX)
        return FAIL(error, "%s: it evaluates to %.3g groups, which no device can launch", grid->origin,
                    count);
    scope_add(&context->scope, "groups", count);
    const char *shared = description->shared.text;
    return !shared ||
           (count_read(&shared, &context->scope, 0, SHARED_BYTES_MAX, &result->shared_bytes, error) &&
            expression_ends(shared, error)) ||
           FAIL_WITHIN(error, "%s", description->shared.origin);
}

static bool read_work(const Statement *statement, const Scope *scope, double *work, Error *error) {
    if (!statement->text)
        return true;
    if (!evaluate(statement->text, scope, work, error))
        return FAIL_WITHIN(error, "%s", statement->origin);
    return *work == 0 || (*work >= 1 && *work <= WORK_MAX) ||
           FAIL(error, "%s: it evaluates to %g, and must be 0, or from 1 to %g", statement->origin, *work,
                WORK_MAX);
}

static bool add_arguments(KernelCase *result, const CaseContext *context, Error *error) {
    FOR_EACH (each, context->description->arguments, context->description->argument_count)
        if (!arguments_read(&result->arguments, each->text, context, error))
            return FAIL_WITHIN(error, "%s '%.60s'", each->origin, each->text);
    return true;
}

static bool add_work(KernelCase *result, const CaseContext *context, Error *error) {
    const Description *description = context->description;
    const ElementType *widest = NULL;
    double read = 0, moved = 0;
    for (size_t i = 0; i < result->arguments.data_count; i++) {
        const Argument *argument = result->arguments.data[i];
        double bytes = (double)argument_bytes(argument);
        read += argument->read * bytes;
        moved += (argument->read + argument->written) * bytes;
        result->buffer_bytes += bytes;
        if (argument->type->precision && (!widest || argument->type->bytes > widest->bytes))
            widest = argument->type;
    }
    result->bytes = moved;
    result->flops = NAN;
    if (!read_work(&description->flops, &context->scope, &result->flops, error) ||
        !read_work(&description->bytes, &context->scope, &result->bytes, error))
        return false;
    if (result->flops == 0 && result->bytes == 0)
        return FAIL(error, "%s: with no FLOPs and no bytes there is nothing to place", description->path);
    result->read_share = result->bytes == moved && moved > 0 ? read / moved : NAN;
    const char *precision = description->precision.text;
    if (result->flops != 0)
        result->precision = precision ? precision : widest ? widest->precision : "fp32";
    return true;
}

/* Unless it is said, the file's name. */
static const char *kernel_name(const Description *description) {
    const char *slash = strrchr(description->path, '/'), *name = slash ? slash + 1 : description->path;
    return description->kernel.text ? description->kernel.text
                                    : arena_format(description->arena, "%.*s", (int)strcspn(name, "."), name);
}

/* The macros, and then the file. A reference gets only the macros that it names, so that cases share its
 * output unless it uses what they sweep. */
static char *source_with_macros(const Description *description, bool is_reference) {
    Text source = {0};
    FOR_EACH (variable, description->variables, description->variable_count)
        if (variable->is_macro && (!is_reference || strstr(description->source, variable->name)))
            text_printf(&source, "#define %s %s\n\n", variable->name, chosen_text(&variable->values));
    text_add(&source, "#line 1 \""); /* so that the compiler's messages name the user's file and lines */
    for (const unsigned char *at = (const unsigned char *)description->path; *at; at++)
        text_printf(&source, *at < ' ' || strchr("\"\\?", *at) ? "\\%03o" : "%c", *at);
    text_printf(&source, "\"\n%s", description->source);
    return text_take(&source);
}

static void release_json(void *json) {
    json_decref(json);
}

/* A C++ name is shown without its namespaces and template arguments, so that the swept values stay in view.
 */
static const char *short_name(Arena *arena, const char *kernel) {
    const char *end = strchrnul(kernel, '<'), *colon = memrchr(kernel, ':', (size_t)(end - kernel));
    const char *start = colon ? colon + 1 : kernel;
    return arena_format(arena, "%.*s", (int)(end - start), start);
}

static bool make_case(KernelCase *result, const Description *description, unsigned units, bool is_reference,
                      Error *error) {
    Arena *arena = description->arena;
    const char *kernel = kernel_name(description), *name = short_name(arena, kernel);
    *result = (KernelCase){.name = name,
                           .kernel = kernel,
                           .symbol = kernel,
                           .source = arena_keep(arena, source_with_macros(description, is_reference)),
                           .values = arena_adopt(arena, json_object(), release_json),
                           .code = code_hash(description, kernel, name),
                           .lets = HASH_START,
                           .counted_by = COUNTED_BY_DECLARED,
                           .counted = COUNTED_DECLARED,
                           .output.state = OUTPUT_UNCHECKED,
                           .evidence = evidence_unknown()};
    CaseContext context = {.description = description};
    scope_add(&context.scope, "units", units ? units : 1);
    return add_variables(result, &context, error) && add_launch(result, &context, error) &&
           add_arguments(result, &context, error) && (is_reference || add_work(result, &context, error));
}

/* The reference's own statements, and the sweep's where it has none. It borrows from both. */
static Description inherit(const Description *reference, const Description *sweep) {
    Description merged = *reference;
    memcpy(merged.variables, sweep->variables, sizeof merged.variables);
    merged.variable_count = sweep->variable_count;
    FOR_EACH (variable, reference->variables, reference->variable_count)
        if (variable_index(sweep, variable->name) == sweep->variable_count &&
            merged.variable_count < VARIABLES_MAX)
            merged.variables[merged.variable_count++] = *variable;
    if (!merged.group.text)
        merged.group = sweep->group;
    if (!merged.grid.text && !merged.threads.text) {
        merged.grid = sweep->grid;
        merged.threads = sweep->threads;
        merged.shared = sweep->shared;
    }
    if (!merged.argument_count) {
        memcpy(merged.arguments, sweep->arguments, sizeof merged.arguments);
        merged.argument_count = sweep->argument_count;
        merged.input_folder = sweep->input_folder;
    }
    return merged;
}

static bool have_same_buffers(const Arguments *one, const Arguments *other) {
    const Argument *const *first = one->data, *const *second = other->data;
    bool same = one->data_count == other->data_count;
    for (size_t i = 0; same && i < one->data_count; i++)
        same = argument_bytes(first[i]) == argument_bytes(second[i]) && first[i]->count == second[i]->count &&
               first[i]->read == second[i]->read && first[i]->written == second[i]->written;
    return same;
}

/* Of the values that the reference sweeps itself, it takes the first. */
static bool add_reference(KernelSweep *sweep, KernelCase *own, Error *error) {
    Description merged = inherit(&sweep->reference, &sweep->description);
    if (!merged.kernel.text &&
        !strstr(merged.source, arena_format(&sweep->arena, " %s(", kernel_name(&merged))))
        merged.kernel.text = sweep->kernel;
    own->reference = arena_allocate(&sweep->arena, 1, sizeof(KernelCase));
    return make_case(own->reference, &merged, sweep->info.units, true, error) &&
           (have_same_buffers(&own->arguments, &own->reference->arguments) ||
            FAIL(error, "%s must take the same buffers as %.200s, in the same order", merged.path,
                 own->name));
}

static bool add_case(KernelSweep *sweep, Error *error) {
    Description *description = &sweep->description;
    size_t index = sweep->case_count++;
    KernelCase *own = &sweep->cases[index];
    choose(&description->group, &index);
    for (size_t i = description->variable_count; i-- > 0;)
        choose(&description->variables[i].values, &index);
    return make_case(own, description, sweep->info.units, false, error) &&
           (!sweep->reference.path || add_reference(sweep, own, error) || FAIL_WITHIN(error, "--reference"));
}

uint64_t case_data_hash(const KernelCase *own) {
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < own->arguments.data_count; i++) {
        const Argument *argument = own->arguments.data[i];
        const uint64_t facts[] = {input_hash(argument), argument->read, argument->written,
                                  argument->image.size[0], argument->image.size[1]};
        hash = hash_bytes(hash, facts, sizeof facts);
    }
    return hash;
}

uint64_t case_scalar_hash(const KernelCase *own) {
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < own->arguments.count; i++)
        hash = hash_bytes(hash, &own->arguments.list[i].scalar.small, own->arguments.list[i].scalar.size);
    return hash;
}

/* Macros and work-groups tune a kernel, and may change its scalars to suit. A `let` that changes a scalar, or
 * anything that changes the buffers or the declared work, sets another problem. */
static bool is_same_problem(const KernelCase *one, const KernelCase *other) {
    return case_data_hash(one) == case_data_hash(other) && !islessgreater(one->flops, other->flops) &&
           (one->lets == other->lets || case_scalar_hash(one) == case_scalar_hash(other));
}

static bool check_precision(const Statement *precision, Error *error) {
    const RoofType *roof = roof_type_find(precision->text);
    if (!precision->text || (roof && roof->kind == ROOF_COMPUTE))
        return true;
    ScopedText known = {0};
    roof_list_names(&known, ROOF_COMPUTE);
    return FAIL(error, "%s: unknown compute roof '%.40s'; there are %s", precision->origin, precision->text,
                text_string(&known));
}

static bool check_complete(const KernelSweep *sweep, Error *error) {
    const Description *description = &sweep->description;
    const char *missing = !description->grid.text && !description->threads.text         ? "threads n"
                          : !description->group.text                                    ? "group 256"
                          : !description->flops.text && !device_can_count(&sweep->info) ? "flops 2*n"
                                                                                        : NULL;
    if (missing)
        return FAIL(error, "%s does not give its %.*s; add a comment such as '// rafter: %s', or --%s",
                    description->path, (int)strcspn(missing, " "), missing, missing, missing);
    if (description->shared.text && !description->backend->dynamic_shared)
        return FAIL(error, "%s: it is for CUDA; in OpenCL, give an argument such as 'local float[group]'",
                    description->shared.origin);
    const char *name = sweep->kernel;
    const char *rest = name + identifier_length(name); /* in C++, a namespace or a template's arguments */
    bool is_cpp = description->backend->find_symbol && (*rest == '<' || *rest == ':');
    bool ok = (*name && (!*rest || is_cpp) && strlen(name) <= KERNEL_NAME_MAX) ||
              FAIL(error, "'%.60s' cannot be a kernel's name; give it with --kernel", name);
    return ok && check_precision(&description->precision, error);
}

bool plan_cases(KernelSweep *sweep, Error *error) {
    const Description *description = &sweep->description;
    sweep->kernel = kernel_name(description);
    if (!check_complete(sweep, error))
        return false;
    double count = (double)description->group.choice_count;
    for (size_t i = 0; i < description->variable_count; i++)
        count *= (double)description->variables[i].values.choice_count;
    if (count > CASES_MAX)
        return FAIL(error, "the sweep has %.6g cases; narrow it to at most %d", count, CASES_MAX);
    sweep->cases = arena_allocate(&sweep->arena, (size_t)count, sizeof *sweep->cases);
    for (size_t i = 0; i < (size_t)count; i++) {
        if (!add_case(sweep, error))
            return false;
        KernelCase *added = &sweep->cases[i];
        added->problem = i;
        for (size_t j = i; j-- > 0;) {
            if (strcmp(sweep->cases[j].name, added->name) == 0)
                return FAIL(error, "the sweep holds '%.200s' twice; give each value once", added->name);
            if (sweep->cases[j].problem == j && is_same_problem(&sweep->cases[j], added))
                added->problem = j;
        }
    }
    return true;
}
