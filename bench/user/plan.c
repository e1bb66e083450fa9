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

/* One case while it is worked out. */
typedef struct {
    const Description *description;
    KernelCase *result;
    Scope scope;
    const char *macros[NAMES_MAX];
    const char *chosen[VARIABLES_MAX], *chosen_group;
    Text name, source;
    bool is_reference;
} Working;

static size_t count_choices(const Statement *statement) {
    size_t count = 1;
    free(list_split(statement->text ? statement->text : "", ',', &count));
    return count;
}

/* Takes the lowest digit of `*index`, whose base is the statement's count of choices. */
static const char *choose(Arena *arena, const Statement *statement, size_t *index) {
    size_t count = 1;
    SCOPED char **choices = list_split(statement->text, ',', &count);
    char *chosen = arena_copy(arena, choices[*index % count]);
    *index /= count;
    return chosen;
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

static bool add_variable(Working *working, size_t index, Error *error) {
    const Variable *variable = &working->description->variables[index];
    const char *text = working->chosen[index];
    double value = macro_number(text);
    if (!*text)
        return FAIL(error, "%s: a value between commas is missing", variable->values.origin);
    if (fnmatch("*,0[0-9][0-9]*", variable->values.text, 0) == 0)
        return FAIL(error, "%s: commas separate the values of a sweep, so write a number without them",
                    variable->values.origin);
    if (variable->is_macro) {
        /* Cases then share the reference's output, unless it uses what they sweep. */
        if (!working->is_reference || strstr(working->description->source, variable->name))
            text_printf(&working->source, "#define %s %s\n\n", variable->name, text);
        working->macros[working->scope.count] = text;
    } else if (!evaluate(text, &working->scope, &value, error)) {
        return FAIL_WITHIN(error, "%s", variable->values.origin);
    }
    if (!variable->is_macro)
        working->result->lets = hash_string(working->result->lets, text);
    scope_add(&working->scope, variable->name, value);
    if (isnan(value))
        json_put_string(working->result->values, variable->name, text);
    else
        json_put_number(working->result->values, variable->name, value);
    if (count_choices(&variable->values) > 1)
        text_printf(&working->name, " %s=%s", variable->name, text);
    return true;
}

/* Macros first, so that any `let` may use them. */
static bool add_variables(Working *working, Error *error) {
    for (int macros = 1; macros >= 0; macros--)
        for (size_t i = 0; i < working->description->variable_count; i++)
            if (working->description->variables[i].is_macro == macros && !add_variable(working, i, error))
                return false;
    return true;
}

static size_t read_shape(const char *text, const Scope *scope, double most, uint64_t shape[3], Error *error) {
    size_t axes = shape_read(&text, scope, most, shape, error);
    return axes && expression_ends(text, error) ? axes : 0;
}

static bool add_launch(Working *working, Error *error) {
    const Description *description = working->description;
    KernelCase *result = working->result;
    uint64_t *group = result->group, *groups = result->groups;
    size_t axes = read_shape(working->chosen_group, &working->scope, GROUP_SIDE_MAX, group, error);
    if (!axes)
        return FAIL_WITHIN(error, "%s", description->group.origin);
    static const char *const sides[] = {"group_x", "group_y", "group_z"};
    for (size_t axis = 0; axis < 3; axis++) {
        scope_add(&working->scope, sides[axis], (double)group[axis]);
        if (axis < axes && count_choices(&description->group) > 1)
            text_printf(&working->name, "%s%u", axis ? "x" : " group=", (unsigned)group[axis]);
    }
    scope_add(&working->scope, "group", (double)(group[0] * group[1] * group[2]));
    const Statement *grid = description->grid.text ? &description->grid : &description->threads;
    if (!read_shape(grid->text, &working->scope, GRID_SIDE_MAX, groups, error))
        return FAIL_WITHIN(error, "%s", grid->origin);
    for (size_t axis = 0; axis < 3 && description->threads.text; axis++)
        groups[axis] = divide_up(groups[axis], group[axis]);
    double count = (double)groups[0] * (double)groups[1] * (double)groups[2];
    if (count > GRID_SIDE_MAX)
        return FAIL(error, "%s: it evaluates to %.3g groups, which no device can launch", grid->origin,
                    count);
    scope_add(&working->scope, "groups", count);
    const char *shared = description->shared.text;
    return !shared ||
           (count_read(&shared, &working->scope, 0, SHARED_BYTES_MAX, &result->shared_bytes, error) &&
            expression_ends(shared, error)) ||
           FAIL_WITHIN(error, "%s", description->shared.origin);
}

static bool read_work(const Statement *statement, const Scope *scope, double *work, Error *error) {
    if (!evaluate(statement->text, scope, work, error))
        return FAIL_WITHIN(error, "%s", statement->origin);
    return *work == 0 || (*work >= 1 && *work <= WORK_MAX) ||
           FAIL(error, "%s: it evaluates to %g, and must be 0, or from 1 to %g", statement->origin, *work,
                WORK_MAX);
}

static bool add_arguments(Working *working, Error *error) {
    const Description *description = working->description;
    ArgumentContext context = {&working->scope, working->macros, description};
    for (const Statement *each = description->arguments;
         each < description->arguments + description->argument_count; each++)
        if (!arguments_read(&working->result->arguments, each->text, &context, error))
            return FAIL_WITHIN(error, "%s '%.60s'", each->origin, each->text);
    return true;
}

static bool add_work(Working *working, Error *error) {
    const Description *description = working->description;
    KernelCase *result = working->result;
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
    if ((description->flops.text &&
         !read_work(&description->flops, &working->scope, &result->flops, error)) ||
        (description->bytes.text && !read_work(&description->bytes, &working->scope, &result->bytes, error)))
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

/* The compiler's messages then name the user's file and lines. */
static void add_file(Text *source, const Description *description) {
    text_add(source, "#line 1 \"");
    for (const unsigned char *at = (const unsigned char *)description->path; *at; at++)
        text_printf(source, *at < ' ' || strchr("\"\\?", *at) ? "\\%03o" : "%c", *at);
    text_printf(source, "\"\n%s", description->source);
}

static void release_json(void *json) {
    json_decref(json);
}

static bool make_case(Working *working, unsigned units, Error *error) {
    Arena *arena = working->description->arena;
    KernelCase *result = working->result;
    *result = (KernelCase){.kernel = kernel_name(working->description),
                           .values = arena_adopt(arena, json_object(), release_json),
                           .lets = HASH_START,
                           .counted_by = COUNTED_BY_DECLARED,
                           .counted = COUNTED_DECLARED,
                           .output.state = OUTPUT_UNCHECKED,
                           .evidence = evidence_unknown()};
    result->symbol = result->kernel;
    /* A C++ name is shown without its namespaces and template arguments, so that the swept values stay in
     * view. */
    size_t end = strcspn(result->kernel, "<"), start = end;
    while (start > 0 && result->kernel[start - 1] != ':')
        start--;
    text_add_bytes(&working->name, result->kernel + start, end - start);
    scope_add(&working->scope, "units", units ? units : 1);
    bool ok = add_variables(working, error) && add_launch(working, error) && add_arguments(working, error) &&
              (working->is_reference || add_work(working, error));
    result->code =
        code_hash(result->kernel, &(ArgumentContext){&working->scope, working->macros, working->description});
    add_file(&working->source, working->description);
    result->name = arena_keep(arena, text_take(&working->name));
    result->source = arena_keep(arena, text_take(&working->source));
    return ok;
}

/* The reference's own statements, and the sweep's where it has none. It borrows from both. */
static Description inherit(const Description *reference, const Description *sweep) {
    Description merged = *reference;
    memcpy(merged.variables, sweep->variables, sizeof merged.variables);
    merged.variable_count = sweep->variable_count;
    for (size_t i = 0; i < reference->variable_count; i++) {
        size_t twin = 0;
        while (twin < merged.variable_count &&
               strcmp(merged.variables[twin].name, reference->variables[i].name) != 0)
            twin++;
        if (twin == merged.variable_count && twin < VARIABLES_MAX)
            merged.variables[merged.variable_count++] = reference->variables[i];
    }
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
static bool add_reference(KernelSweep *sweep, const Working *like, Error *error) {
    Arena *arena = &sweep->arena;
    Description merged = inherit(&sweep->reference, like->description);
    if (!merged.kernel.text && !strstr(merged.source, arena_format(arena, " %s(", kernel_name(&merged))))
        merged.kernel.text = sweep->kernel;
    like->result->reference = arena_allocate(arena, 1, sizeof(KernelCase));
    Working working = {.description = &merged, .result = like->result->reference, .is_reference = true};
    size_t first = 0;
    working.chosen_group =
        sweep->reference.group.text ? choose(arena, &merged.group, &first) : like->chosen_group;
    for (size_t i = 0; i < merged.variable_count; i++)
        working.chosen[i] =
            like->chosen[i] ? like->chosen[i] : choose(arena, &merged.variables[i].values, &first);
    return make_case(&working, sweep->info.units, error) &&
           (have_same_buffers(&like->result->arguments, &working.result->arguments) ||
            FAIL(error, "%s must take the same buffers as %.200s, in the same order", merged.path,
                 like->result->name));
}

static bool add_case(KernelSweep *sweep, Error *error) {
    const Description *description = &sweep->description;
    size_t index = sweep->case_count++;
    Working working = {.description = description, .result = &sweep->cases[index]};
    working.chosen_group = choose(&sweep->arena, &description->group, &index);
    for (size_t i = description->variable_count; i-- > 0;)
        working.chosen[i] = choose(&sweep->arena, &description->variables[i].values, &index);
    return make_case(&working, sweep->info.units, error) &&
           (!sweep->reference.path || add_reference(sweep, &working, error) ||
            FAIL_WITHIN(error, "--reference"));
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
    double count = (double)count_choices(&description->group);
    for (size_t i = 0; i < description->variable_count; i++)
        count *= (double)count_choices(&description->variables[i].values);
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
