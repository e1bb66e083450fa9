#include "bench/user/cases.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REAL_MARK (-12288.0) /* exact in every format */
#define INTEGER_MARK 85.0

OutputVerdict output_verdict(OutputState state, const char *format, ...) {
    OutputVerdict verdict = {.state = state};
    SCOPED char *note = FORMATTED(format);
    device_info_set_text(verdict.note, sizeof verdict.note, note, strlen(note));
    return verdict;
}

size_t block_bytes(const Argument *argument) {
    return argument_bytes(argument) + 2 * CHECK_GUARD_BYTES;
}

/* Each buffer has its own guard value, or a copy from one guard to another would not show. As a real number
 * it is huge but finite, so that a read out of bounds shows too, unless it is multiplied by zero. */
unsigned char *snapshot_add(Snapshot *snapshot, size_t index, const Argument *argument) {
    unsigned char *block = snapshot->blocks[index] = allocate(block_bytes(argument), 1);
    int guard = 0x7a - (int)(index % 32);
    memset(block, guard, CHECK_GUARD_BYTES);
    memset(block + CHECK_GUARD_BYTES + argument_bytes(argument), guard, CHECK_GUARD_BYTES);
    return block + CHECK_GUARD_BYTES;
}

void snapshot_free(Snapshot *snapshot) {
    for (size_t i = 0; i < ARGUMENTS_MAX; i++)
        free(snapshot->blocks[i]);
    *snapshot = (Snapshot){0};
}

BufferValues buffer_values(const Launched *launched, const Arguments *arguments, size_t index) {
    return (BufferValues){
        arguments->data[index], launched->by, launched->before.blocks[index] + CHECK_GUARD_BYTES,
        launched->after.blocks[index] + CHECK_GUARD_BYTES,
        launched->marked.blocks[index] ? launched->marked.blocks[index] + CHECK_GUARD_BYTES : NULL};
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

bool snapshot_mark(const Launched *launched, Snapshot *marks) {
    const Arguments *arguments = &launched->by->arguments;
    bool any_change = false, any_mark = false;
    for (size_t i = 0; i < arguments->data_count; i++) {
        BufferValues values = buffer_values(launched, arguments, i);
        any_change =
            any_change || (values.argument->written && !is_unchanged(&values, 0, values.argument->count));
    }
    /* With atomics, integers may be locks or a table's empty places, and a mark would make the kernel hang.
     */
    bool may_hang =
        any_change && (strstr(launched->by->source, "atom") || strstr(launched->by->source, "include"));
    for (size_t i = 0; i < arguments->data_count; i++) {
        const Argument *argument = arguments->data[i];
        if (argument->read || (may_hang && !argument->type->precision))
            continue;
        Error ignored;
        size_t size = argument->type->bytes;
        unsigned char *values = snapshot_add(marks, i, argument);
        (void)element_store(argument->type, mark_of(argument), values, &ignored);
        for (uint64_t j = 1; j < argument->count; j++)
            memcpy(values + j * size, values, size);
        any_mark = true;
    }
    return any_mark;
}
