/* A process that becomes another program runs no handlers, so its log is brought up to date first. The C
 * library's forms of exec do not call each other by name. A child of vfork may call them, so they allocate
 * nothing. */
#include "trace/inject/inject.h"
#include <dlfcn.h>
#include <stdarg.h>
#include <unistd.h>

static __typeof__(execve) *next_execve, *next_execvpe;

/* Another library's constructor may exec before this one has run. */
__attribute__((constructor)) static void find_next(void) {
    if (!next_execve || !next_execvpe) {
        next_execve = dlsym(RTLD_NEXT, "execve");
        next_execvpe = dlsym(RTLD_NEXT, "execvpe");
    }
}

static int execute(bool searches, const char *file, char *const argv[], char *const envp[]) {
    find_next();
    log_before_exec();
    return (searches ? next_execvpe : next_execve)(file, argv, envp);
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[]) {
    return execute(false, path, argv, envp);
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[]) {
    return execute(true, file, argv, envp);
}

EXPORTED int execv(const char *path, char *const argv[]) {
    return execute(false, path, argv, environ);
}

EXPORTED int execvp(const char *file, char *const argv[]) {
    return execute(true, file, argv, environ);
}

/* An environment may follow the NULL that ends the words. */
static int execute_list(bool searches, bool has_environment, const char *file, const char *first,
                        va_list rest) {
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    const char *argv[count];
    for (size_t i = 0; i < count; i++)
        argv[i] = i ? va_arg(rest, const char *) : first;
    return execute(searches, file, (char *const *)argv,
                   has_environment ? va_arg(rest, char *const *) : environ);
}

#define EXECUTE_LIST(name, searches, has_environment)                                                        \
    EXPORTED int name(const char *file, const char *arg, ...) {                                              \
        va_list rest;                                                                                        \
        va_start(rest, arg);                                                                                 \
        const int result = execute_list(searches, has_environment, file, arg, rest);                         \
        va_end(rest);                                                                                        \
        return result;                                                                                       \
    }

EXECUTE_LIST(execl, false, false)
EXECUTE_LIST(execle, false, true)
EXECUTE_LIST(execlp, true, false)
