#include "bench/harness/benchmark.h"
#include "bench/user/cases.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define ELEMENTS_MAX 0x1p48
#define IMAGE_SIDE_MAX 65536

bool argument_has_data(const Argument *argument) {
    return argument->read || argument->written;
}

uint64_t argument_bytes(const Argument *argument) {
    return argument_has_data(argument) ? argument->count * argument->type->bytes : 0;
}

bool count_read(const char **cursor, const Scope *scope, double least, double most, uint64_t *count,
                Error *error) {
    double value = 0;
    if (!expression_read(cursor, scope, &value, error))
        return false;
    /* n / 3 * 3 may come out a hair above n. */
    value = ceil(value * (1 - 0x1p-50));
    if (value < least || value > most)
        return FAIL(error, "it evaluates to %.15g, and must be from %.0f to %.0f", value, least, most);
    *count = (uint64_t)value;
    return true;
}

size_t shape_read(const char **cursor, const Scope *scope, double most, uint64_t shape[3], Error *error) {
    shape[0] = shape[1] = shape[2] = 1;
    for (size_t axis = 0; count_read(cursor, scope, 1, most, &shape[axis], error); ++*cursor)
        if (++axis == 3 || **cursor != 'x')
            return axis;
    return 0;
}

/* The next word, or the macro's text if it names one. The caller frees it. */
static char *read_word(const char **cursor, const CaseContext *context) {
    const char *word = *cursor, *macro = macro_text(context->description, word);
    size_t length = identifier_length(word);
    *cursor += length;
    return macro ? string_copy(macro) : string_format("%.*s", (int)(length ? length : strlen(word)), word);
}

static bool read_type(const char **cursor, const CaseContext *context, Argument *argument, Error *error) {
    SCOPED char *name = read_word(cursor, context);
    argument->type = element_type(name, strlen(name), error);
    return argument->type != NULL;
}

/* A buffer with no count of its own takes the file's. */
static bool read_path(const char *at, const CaseContext *context, Argument *argument, Error *error) {
    size_t length = strlen(at), quoted = length >= 2 && strchr("\"'", at[0]) && at[length - 1] == at[0];
    if (length == 2 * quoted)
        return FAIL(error, "'from' needs a file, as in 'in float[n] from x.npy'");
    const char *folder = at[quoted] == '/' ? NULL : context->description->input_folder;
    argument->fill = FILL_FILE;
    argument->path = arena_format(context->description->arena, "%s%.*s", folder ? folder : "",
                                  (int)(length - 2 * quoted), at + quoted);
    ValuesFile file;
    if (!values_open(&file, argument->path, argument->type, error))
        return false;
    values_close(&file);
    if (!argument->count)
        argument->count = file.count;
    return file.count == argument->count || FAIL(error, "%s holds %" PRIu64 " elements, not %" PRIu64,
                                                 argument->path, file.count, argument->count);
}

static bool read_below(const char **cursor, const Scope *scope, Argument *argument, Error *error) {
    if (argument->type->precision || !argument->read)
        return FAIL(error, "'below' is for inputs of integers");
    int bits = 8 * (int)argument->type->bytes - (argument->type->kind == ELEMENT_SIGNED);
    return count_read(cursor, scope, 1, fmin(ldexp(1, bits), ELEMENTS_MAX), &argument->below, error) ||
           FAIL_WITHIN(error, "below");
}

static bool check_fill(const Argument *argument, Error *error) {
    if (!argument->count)
        return FAIL(error, "a buffer needs its count of elements, as in 'in float[n]'");
    if (argument->fill == FILL_SORTED && !argument->type->precision && !argument->below)
        return FAIL(error, "sorted integers need their limit, as in 'in int[n] below m sorted'");
    if (argument->fill != FILL_RAMP || argument->below)
        return true;
    double last = (double)(argument->count - 1) * argument->step;
    uint64_t stored;
    return element_store(argument->type, argument->type->precision ? last : floor(last), &stored, error) ||
           FAIL_WITHIN(error, "the ramp's last value");
}

/* What follows the brackets: "below m", "sorted", "ramp", "ramp 4" or "from FILE". */
static bool read_fill(const char *at, const CaseContext *context, Argument *argument, Error *error) {
    while (argument->fill != FILL_FILE && *at) {
        if (expression_take(&at, "below")) {
            if (!read_below(&at, &context->scope, argument, error))
                return false;
            continue;
        }
        Fill fill = expression_take(&at, "sorted") ? FILL_SORTED
                    : expression_take(&at, "ramp") ? FILL_RAMP
                    : expression_take(&at, "from") ? FILL_FILE
                                                   : FILL_RANDOM;
        if (fill == FILL_RANDOM)
            return expression_ends(at, error);
        if (!argument->read)
            return FAIL(error, "an 'out' buffer starts as zeros; use 'inout' to fill it");
        if (argument->fill != FILL_RANDOM || (fill == FILL_FILE && argument->below))
            return FAIL(error, "give only one of 'sorted', 'ramp' and 'from', and no 'below' with 'from'");
        argument->fill = fill;
        argument->step = 1;
        if (fill == FILL_FILE && !read_path(at, context, argument, error))
            return false;
        bool has_step = fill == FILL_RAMP && *at && !expression_take(&(const char *){at}, "below");
        if (has_step && !expression_read(&at, &context->scope, &argument->step, error))
            return false;
        if (!(argument->step >= 0 && argument->step <= ELEMENTS_MAX))
            return FAIL(error, "a ramp's step must be from 0 to 2^48");
    }
    return check_fill(argument, error);
}

/* "float[n]", or "float[]" before "from". */
static bool read_array(const char **cursor, const CaseContext *context, Argument *argument, Error *error) {
    if (!read_type(cursor, context, argument, error))
        return false;
    if (!expression_take(cursor, "["))
        return check_fill(argument, error);
    if (expression_take(cursor, "]"))
        return true;
    return count_read(cursor, &context->scope, 1, ELEMENTS_MAX, &argument->count, error) &&
           (expression_take(cursor, "]") || FAIL(error, "a ']' is missing"));
}

/* "float4[w x h]" or "uchar[w x h x d] normalized". */
static bool read_image(const char **cursor, const CaseContext *context, Argument *argument, Error *error) {
    SCOPED char *name = read_word(cursor, context);
    size_t letters = strcspn(name, "0123456789");
    const ElementType *type = argument->type = element_type(name, letters, error);
    if (!type)
        return false;
    ImageShape *image = &argument->image;
    image->channels = name[letters] ? (unsigned)(name[letters] - '0') : 1;
    if (type->bytes > 4 || strlen(name) > letters + 1 || !strchr("124", (int)('0' + image->channels)))
        return FAIL(error, "a pixel has 1, 2 or 4 channels of at most 32 bits, as in float, half2 or uchar4");
    uint64_t sides[3];
    if (!expression_take(cursor, "["))
        return FAIL(error, "an image needs its size, as in 'in image float4[w x h]'");
    image->axes = (unsigned)shape_read(cursor, &context->scope, IMAGE_SIDE_MAX, sides, error);
    if (!image->axes || !(expression_take(cursor, "]") || FAIL(error, "a ']' is missing")))
        return false;
    for (size_t axis = 0; axis < 3; axis++)
        image->size[axis] = sides[axis];
    image->channel_bytes = (unsigned)type->bytes;
    image->kind = type->precision                ? CHANNEL_FLOAT
                  : type->kind == ELEMENT_SIGNED ? CHANNEL_SIGNED
                                                 : CHANNEL_UNSIGNED;
    image->normalized = expression_take(cursor, "normalized");
    image->written = argument->written;
    argument->count = sides[0] * sides[1] * sides[2] * image->channels;
    if (image->normalized && (type->precision || type->bytes > 2))
        return FAIL(error, "only channels of 8-bit or 16-bit integers can be normalized");
    return true;
}

static bool read_sampler(const char *at, Argument *argument, Error *error) {
    static const char *const words[] = {"normalized", "linear", "repeat"}; /* by bit */
    for (size_t i = 0; i < COUNT_OF(words) * COUNT_OF(words); i++)         /* in any order */
        if (expression_take(&at, words[i % COUNT_OF(words)]))
            argument->sampler |= 1U << i % COUNT_OF(words);
    if (argument->sampler & SAMPLER_REPEAT && !(argument->sampler & SAMPLER_NORMALIZED))
        return FAIL(error, "a sampler can repeat only with normalized coordinates");
    return !*at || FAIL(error, "a sampler takes normalized, linear and repeat, not '%.40s'", at);
}

static bool read_scalar(const char *at, const CaseContext *context, Argument *argument, Error *error) {
    if (!read_type(&at, context, argument, error))
        return false;
    if (expression_take(&at, "[") || expression_take(&at, "*"))
        return FAIL(error, "a buffer starts with in, out or inout, as in 'in float[n]'");
    double value = 0;
    argument->scalar.size = argument->type->bytes;
    return expression_read(&at, &context->scope, &value, error) && expression_ends(at, error) &&
           element_store(argument->type, value, &argument->scalar.small, error);
}

static ArgumentKind read_kind(const char **cursor, Argument *argument) {
    bool both = expression_take(cursor, "inout");
    argument->read = both || expression_take(cursor, "in");
    argument->written = both || (!argument->read && expression_take(cursor, "out"));
    if (argument_has_data(argument))
        return expression_take(cursor, "image") ? ARGUMENT_IMAGE : ARGUMENT_BUFFER;
    if (expression_take(cursor, "local") || expression_take(cursor, "__local"))
        return ARGUMENT_LOCAL;
    return expression_take(cursor, "sampler") ? ARGUMENT_SAMPLER : ARGUMENT_SCALAR;
}

static bool read_one(Arguments *arguments, const char *at, const CaseContext *context, Error *error) {
    if (arguments->count == ARGUMENTS_MAX)
        return FAIL(error, "arguments and members may be at most %d in all", ARGUMENTS_MAX);
    Argument *argument = &arguments->list[arguments->count++];
    argument->parameter = arguments->parameter_count;
    argument->seed = (uint32_t)arguments->count;
    argument->kind = read_kind(&at, argument);
    if (argument_has_data(argument))
        arguments->data[arguments->data_count++] = argument;
    const Backend *backend = context->description->backend;
    if (argument->kind == ARGUMENT_LOCAL && backend->dynamic_shared)
        return FAIL(error, "%s has no local arguments; give 'shared BYTES'", backend->title);
    if ((argument->kind == ARGUMENT_IMAGE || argument->kind == ARGUMENT_SAMPLER) && !backend->sampler)
        return FAIL(error, "images and samplers cannot be given to a %s kernel", backend->title);
    switch (argument->kind) {
    case ARGUMENT_BUFFER:
        return read_array(&at, context, argument, error) && read_fill(at, context, argument, error);
    case ARGUMENT_IMAGE:
        return read_image(&at, context, argument, error) && read_fill(at, context, argument, error);
    case ARGUMENT_LOCAL:
        return read_array(&at, context, argument, error) && expression_ends(at, error) &&
               check_fill(argument, error);
    case ARGUMENT_SAMPLER:
        return read_sampler(at, argument, error);
    default:
        return read_scalar(at, context, argument, error);
    }
}

/* Lays the members out as C does: each at a multiple of its size, or of what "align N" before it says. */
static bool read_struct(Arguments *arguments, const char *at, const CaseContext *context, Error *error) {
    if (!expression_take(&at, "{") || !*at || at[strlen(at) - 1] != '}')
        return FAIL(error, "write a structure as 'struct { int n, float 0.5 }', with commas between members");
    SCOPED char *inside = string_format("%.*s", (int)strlen(at) - 1, at);
    SCOPED char **members = list_split(inside, ',', NULL);
    const Backend *backend = context->description->backend;
    size_t first = arguments->count;
    uint64_t end = 0, widest = 1;
    for (char **member = members; *member; member++) {
        const char *text = *member;
        uint64_t alignment = 1;
        if (expression_take(&text, "align") && !count_read(&text, &context->scope, 1, 256, &alignment, error))
            return FAIL_WITHIN(error, "align");
        if (!read_one(arguments, text, context, error))
            return FAIL_WITHIN(error, "member %td", member - members + 1);
        Argument *argument = &arguments->list[arguments->count - 1];
        bool pointer = argument->kind == ARGUMENT_BUFFER && backend->has_addresses;
        if (argument->kind != ARGUMENT_SCALAR && !pointer)
            return FAIL(error, "member %td: a structure in %s holds only scalars%s", member - members + 1,
                        backend->title, backend->has_addresses ? " and buffers" : "");
        uint64_t size = pointer ? sizeof(uint64_t) : argument->type->bytes;
        alignment = alignment > size ? alignment : size;
        argument->offset = round_up(end, alignment);
        end = argument->offset + size;
        widest = alignment > widest ? alignment : widest;
    }
    for (size_t i = first; i < arguments->count; i++)
        arguments->list[i].struct_bytes = round_up(end, widest);
    return end <= STRUCT_BYTES_MAX || FAIL(error, "a structure may hold at most %d bytes", STRUCT_BYTES_MAX);
}

bool arguments_read(Arguments *arguments, const char *text, const CaseContext *context, Error *error) {
    bool ok = expression_take(&text, "struct") ? read_struct(arguments, text, context, error)
                                               : read_one(arguments, text, context, error);
    arguments->parameter_count++;
    return ok;
}
