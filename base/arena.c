#include "base/arena.h"
#include "base/memory.h"
#include <stdlib.h>
#include <string.h>

struct Owned {
    void *thing;
    void (*release)(void *thing);
};

/* Stands before a growing array, so that its entry can follow it when it moves. */
typedef union {
    size_t entry;
    max_align_t alignment;
} ArrayHeader;

void arena_free(Arena *arena) {
    for (size_t i = arena->count; i-- > 0;)
        arena->owned[i].release(arena->owned[i].thing);
    free(arena->owned);
    *arena = (Arena){0};
}

void *arena_adopt(Arena *arena, void *thing, void (*release)(void *thing)) {
    if (thing)
        *APPEND(arena->owned, arena->count) = (struct Owned){thing, release};
    return thing;
}

void *arena_keep(Arena *arena, void *allocated) {
    return arena_adopt(arena, allocated, free);
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    void *memory = allocate(count, size);
    arena_keep(arena, memory);
    return memory;
}

char *arena_copy(Arena *arena, const char *text) {
    return arena_keep(arena, string_copy(text));
}

char *arena_format(Arena *arena, const char *format, ...) {
    char *string = FORMATTED(format);
    arena_keep(arena, string);
    return string;
}

void *arena_grow(Arena *arena, void *array, size_t count, size_t size) {
    ArrayHeader *header = array ? (ArrayHeader *)array - 1 : NULL;
    if (!header) {
        header = arena_allocate(arena, 1, sizeof *header + size);
        header->entry = arena->count - 1;
    } else if (count && (count & (count - 1)) == 0) { /* capacities are powers of two */
        header = resize(header, 2, sizeof *header / 2 + count * size);
        arena->owned[header->entry].thing = header;
    }
    memset((char *)(header + 1) + count * size, 0, size);
    return header + 1;
}
