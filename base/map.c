#include "base/map.h"
#include "base/hash.h"
#include "base/text.h"
#include <stdlib.h>
#include <string.h>

/* A slot holds the index of its entry plus 1, or 0 if it is free. */
static uint32_t *find_slot(const Map *map, uint64_t key, const char *name) {
    for (size_t index = key * UINT64_C(0x9e3779b97f4a7c15) >> 32;; index++) {
        uint32_t *slot = &map->slots[index & (map->slot_count - 1)];
        const MapEntry *entry = *slot ? &map->entries[*slot - 1] : NULL;
        if (!entry || (entry->key == key && (!name || strings_equal(entry->name, name))))
            return slot;
    }
}

static void *value_of(const Map *map, uint64_t key, const char *name) {
    uint32_t number = map->count ? *find_slot(map, key, name) : 0;
    return number ? map->entries[number - 1].value : NULL;
}

static MapEntry *entry_for(Map *map, uint64_t key, const char *name) {
    if (2 * map->count >= map->slot_count) {
        free(map->slots);
        map->slot_count = map->slot_count ? 2 * map->slot_count : 16;
        map->slots = allocate(map->slot_count, sizeof *map->slots);
        for (uint32_t i = 0; i < map->count; i++)
            *find_slot(map, map->entries[i].key, map->entries[i].name) = i + 1;
    }
    uint32_t *slot = find_slot(map, key, name);
    if (!*slot) {
        *ARENA_APPEND(&map->arena, map->entries, map->count) =
            (MapEntry){key, arena_copy(&map->arena, name), NULL};
        *slot = (uint32_t)map->count;
        map->name_bytes += name ? strlen(name) : 0;
    }
    return &map->entries[*slot - 1];
}

static void *obtain(Map *map, MapEntry *entry, size_t bytes) {
    return entry->value ? entry->value : (entry->value = arena_allocate(&map->arena, 1, bytes));
}

void map_free(Map *map) {
    arena_free(&map->arena);
    free(map->slots);
    *map = (Map){0};
}

void *map_get(const Map *map, uint64_t key) {
    return value_of(map, key, NULL);
}

void *map_get_named(const Map *map, const char *name) {
    return value_of(map, hash_string(HASH_START, name), name);
}

void map_put(Map *map, uint64_t key, void *value) {
    entry_for(map, key, NULL)->value = value;
}

void *map_obtain(Map *map, uint64_t key, size_t bytes) {
    return obtain(map, entry_for(map, key, NULL), bytes);
}

void *map_obtain_named(Map *map, const char *name, size_t bytes) {
    return obtain(map, entry_for(map, hash_string(HASH_START, name), name), bytes);
}

const char *map_intern(Map *map, const char *name) {
    MapEntry *entry = entry_for(map, hash_string(HASH_START, name), name);
    entry->value = entry->value ? entry->value : (char *)entry->name;
    return entry->name;
}
