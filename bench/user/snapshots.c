#include "bench/user/cases.h"
#include <math.h>
#include <string.h>

#define REAL_MARK (-12288.0) /* exact in every format */
#define INTEGER_MARK 85.0

OutputVerdict output_verdict(OutputState state, const char *format, ...) {
    OutputVerdict verdict = {.state = state};
    SCOPED char *note = FORMATTED(format);
    device_info_set_text(verdict.note, sizeof verdict.note, note, strlen(note));
    return verdict;
}

/* Each buffer has its own guard value, or a copy from one guard to another would not show. As a real number
 * it is huge but finite, so that a read out of bounds shows too, unless it is multiplied by zero. */
unsigned char *guarded_values(Arena *arena, const Argument *argument, size_t index) {
    unsigned char *block = arena_allocate(arena, argument_bytes(argument) + 2 * CHECK_GUARD_BYTES, 1);
    int guard = 0x7a - (int)(index % 32);
    memset(block, guard, CHECK_GUARD_BYTES);
    memset(block + CHECK_GUARD_BYTES + argument_bytes(argument), guard, CHECK_GUARD_BYTES);
    return block + CHECK_GUARD_BYTES;
}

void launched_begin(Launched *launched, const KernelCase *by, const Arguments *arguments,
                    unsigned char *const *inputs) {
    arena_free(&launched->arena);
    *launched = (Launched){.count = arguments->data_count};
    for (size_t i = 0; i < launched->count; i++)
        launched->buffers[i] =
            (BufferValues){arguments->data[i], by, inputs[i],
                           .after = guarded_values(&launched->arena, arguments->data[i], i)};
}

bool is_unchanged(const BufferValues *values, uint64_t first, uint64_t count) {
    size_t size = values->argument->type->bytes;
    return memcmp(values->before + first * size, values->after + first * size, count * size) == 0;
}

static double mark_of(const Argument *argument) {
    return argument->type->precision ? REAL_MARK : INTEGER_MARK;
}

bool is_unwritten(const BufferValues *values, uint64_t index) {
    return is_unchanged(values, index, 1) &&
           (!values->marked ||
            element_load(values->argument->type, values->marked, index) == mark_of(values->argument));
}

bool is_all_unwritten(const BufferValues *values) {
    for (uint64_t i = 0; i < values->argument->count; i++)
        if (!is_unwritten(values, i))
            return false;
    return true;
}

bool is_added_to(const BufferValues *values, uint64_t index) {
    const ElementType *type = values->argument->type;
    return values->marked && !is_unwritten(values, index) &&
           fabs(element_load(type, values->marked, index) - element_load(type, values->after, index)) >
               fabs(mark_of(values->argument)) / 2;
}

/* With atomics, integers may be locks or a table's empty places, and a mark would make the kernel hang. */
static bool may_hang_on_marks(const Launched *launched) {
    FOR_EACH (values, launched->buffers, launched->count)
        if (values->argument->written && !is_unchanged(values, 0, values->argument->count))
            return strstr(values->by->source, "atom") || strstr(values->by->source, "include");
    return false;
}

bool launched_mark(Launched *launched) {
    bool may_hang = may_hang_on_marks(launched), any_mark = false;
    for (size_t i = 0; i < launched->count; i++) {
        const Argument *argument = launched->buffers[i].argument;
        if (argument->read || (may_hang && !argument->type->precision))
            continue;
        Error ignored;
        size_t size = argument->type->bytes;
        unsigned char *marks = launched->buffers[i].marked = guarded_values(&launched->arena, argument, i);
        (void)element_store(argument->type, mark_of(argument), marks, &ignored);
        for (uint64_t j = 1; j < argument->count; j++)
            memcpy(marks + j * size, marks, size);
        any_mark = true;
    }
    return any_mark;
}
