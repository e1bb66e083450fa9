/* Allocations that end together. A report, a judgement, an import or a plan holds an Arena, takes all its
 * memory from it, and needs no function of its own to free it. An Arena starts as {0}, and is for one thread
 * at a time. */
#pragma once

#include "base/macros.h"
#include <stddef.h>

typedef struct {
    struct Owned *owned;
    size_t count;
} Arena;

/* Releases everything, newest first, and leaves the arena empty. It must not lie in its own memory. */
void arena_free(Arena *arena);

/* A local Arena that is freed when its scope ends. */
#define ScopedArena __attribute__((cleanup(arena_free))) Arena

void *arena_allocate(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
char *arena_copy(Arena *arena, const char *text); /* NULL stays NULL */
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3) __attribute__((returns_nonnull));

/* Each takes over what was made elsewhere, and returns it. arena_keep is for what free() releases. */
void *arena_keep(Arena *arena, void *allocated);
void *arena_adopt(Arena *arena, void *thing, void (*release)(void *thing));

/* As `grow` and APPEND in memory.h, for an array that only this arena has grown. */
void *arena_grow(Arena *arena, void *array, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_APPEND(arena, array, count)                                                                    \
    ((array) = arena_grow((arena), (array), (count), sizeof *(array)), &(array)[(count)++])
