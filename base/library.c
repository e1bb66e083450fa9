#include "base/library.h"
#include <dlfcn.h>
#include <string.h>

/* Returns the name of a required symbol that is missing, and then leaves the table alone. */
static const char *bind_symbols(void *library, const LibrarySymbol *symbols, size_t count, void *table) {
    for (size_t i = 0; i < count; i++)
        if (!symbols[i].optional && !dlsym(library, symbols[i].name))
            return symbols[i].name;
    for (size_t i = 0; i < count; i++)
        *(void **)((char *)table + symbols[i].offset) = dlsym(library, symbols[i].name);
    return NULL;
}

static bool means_absent(const char *reason, const char *name) {
    return !reason ||
           (strstr(reason, name) && (strstr(reason, "No such file") || strstr(reason, "not found")));
}

bool library_open(const char *const *names, const LibrarySymbol *symbols, size_t count, void *table,
                  Error *error) {
    /* A library that is there but unusable says more than the names that are absent. */
    error_set(error, ERROR_UNSUPPORTED, "%s was not found", names[0] ? names[0] : "the library");
    for (; *names; names++) {
        void *library = dlopen(*names, RTLD_NOW | RTLD_LOCAL);
        if (!library) {
            const char *reason = dlerror();
            if (!means_absent(reason, *names))
                error_set(error, ERROR_UNSUPPORTED, "%s cannot be loaded: %s", *names, reason);
            continue;
        }
        const char *missing = bind_symbols(library, symbols, count, table);
        if (!missing)
            return true;
        error_set(error, ERROR_UNSUPPORTED, "%s is too old: it lacks %s", *names, missing);
        dlclose(library);
    }
    return false;
}

const char *library_preloaded(const char *symbol) {
    void *address = dlsym(RTLD_DEFAULT, symbol);
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fname : NULL;
}
