#include "base/hash.h"
#include "bench/user/cases.h"
#include <math.h>

enum { CHUNK_ELEMENTS = 1 << 20 };

typedef struct {
    const Argument *argument;
    double position, span; /* of sorted values: the sum of the gaps so far, and of all */
    ValuesFile file;
} Input;

/* Random points on a line, once sorted, have exponential gaps. So they can be made in order. */
static double gap_before(const Input *input, uint64_t index) {
    return index ? -log((random_hash(input->argument->seed, index) + 0.5) * 0x1p-32) : 0;
}

/* Sorted integers run from exactly 0 to exactly `below` - 1, as a sparse matrix's row offsets must. */
static double next_value(Input *input, uint64_t index) {
    const Argument *argument = input->argument;
    if (argument->fill == FILL_RAMP) {
        double value = (double)index * argument->step;
        value = argument->type->precision ? value : floor(value);
        return argument->below ? fmod(value, (double)argument->below) : value;
    }
    input->position += gap_before(input, index);
    double share = index ? input->position / input->span : 0;
    return argument->type->precision ? share : round(share * (double)(argument->below - 1));
}

static bool next_values(Input *input, uint64_t first, size_t count, void *to, Error *error) {
    const Argument *argument = input->argument;
    if (argument->fill == FILL_FILE)
        return values_read(&input->file, count, to, error);
    if (argument->fill == FILL_RANDOM)
        elements_random(argument->type, argument->seed, argument->below, first, count, to);
    for (size_t i = 0; argument->fill != FILL_RANDOM && i < count; i++)
        if (!element_store(argument->type, next_value(input, first + i),
                           (unsigned char *)to + i * argument->type->bytes, error))
            return false;
    return true;
}

void input_generate(Trial *trial, const Argument *argument, InputWriter *put, void *to) {
    Input input = {.argument = argument};
    for (uint64_t i = 0; argument->fill == FILL_SORTED && i < argument->count; i++)
        input.span += gap_before(&input, i);
    if (argument->fill == FILL_FILE)
        TRIAL_DO(trial, values_open(&input.file, argument->path, argument->type, &trial->error));
    size_t size = argument->type->bytes;
    SCOPED unsigned char *chunk = allocate(smaller(CHUNK_ELEMENTS, argument->count), size);
    for (uint64_t first = 0; !trial->failed && first < argument->count; first += CHUNK_ELEMENTS) {
        size_t count = smaller(CHUNK_ELEMENTS, argument->count - first);
        TRIAL_DO(trial, next_values(&input, first, count, chunk, &trial->error));
        put(trial, to, first * size, chunk, count * size);
    }
    values_close(&input.file);
}

uint64_t input_hash(const Argument *argument) {
    const double recipe[] = {argument->fill, argument->seed, (double)argument->below, argument->step,
                             (double)argument->count};
    return hash_bytes(hash_string(hash_string(HASH_START, argument->type->name), argument->path), recipe,
                      sizeof recipe);
}
