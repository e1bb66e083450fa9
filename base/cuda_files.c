#include "base/cuda_files.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_TOOLKIT "/usr/local/cuda"
#define OTHER_TOOLKITS "{/opt/cuda*," USUAL_TOOLKIT "-*}"
#define IN_TOOLKIT "/{,extras/CUPTI/,targets/*/}{lib64,lib}"
#define IN_PACKAGES "/{nvidia/*,torch}/lib"
#define IN_PREFIX "/{lib,lib64}/python3*/*-packages" IN_PACKAGES

/* `root` is taken as it is spelled, and `folders` as a glob. Later versions sort last, and so come first. */
static void add_matches(Text *paths, const char *root, const char *folders, const char *name) {
    if (!root)
        return;
    ScopedText pattern = {0};
    for (; *root; root++)
        text_printf(&pattern, "%s%c", strchr("\\*?[]{},", *root) ? "\\" : "", *root);
    text_printf(&pattern, "%s/%s", folders, name);
    glob_t found = {0};
    if (glob(pattern.data, GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = found.gl_pathc; i-- > 0;)
            text_printf(paths, "%s\n", found.gl_pathv[i]);
    globfree(&found);
}

/* Relative folders are left out, so that the working folder never supplies a library by accident. */
static void add_for_each(Text *paths, const char *variable, const char *folders, const char *name) {
    const char *value = getenv(variable);
    SCOPED char *list = string_copy(value ? value : "");
    for (char *rest = list, *root; (root = strsep(&rest, ":"));)
        if (root[0] == '/')
            add_matches(paths, root, folders, name);
}

static const char *named_toolkit(void) {
    const char *home = getenv("CUDA_HOME"), *path = getenv("CUDA_PATH");
    return home && home[0] ? home : path && path[0] ? path : NULL;
}

const char *cuda_toolkit(void) {
    const char *named = named_toolkit();
    return named ? named : USUAL_TOOLKIT;
}

void cuda_files_in_toolkits(Text *paths, const char *name) {
    add_matches(paths, cuda_toolkit(), IN_TOOLKIT, name);
    if (named_toolkit())
        return;
    add_matches(paths, "", OTHER_TOOLKITS IN_TOOLKIT, name);
    add_matches(paths, "/usr/lib", "/*-linux-gnu", name); /* Debian's, whose CUPTI has no short name */
}

char *cuda_program(const char *name, const char *own_folders) {
    ScopedText paths = {0};
    add_matches(&paths, cuda_toolkit(), "/bin", name);
    add_matches(&paths, "", "{" OTHER_TOOLKITS "," USUAL_TOOLKIT "}/bin", name);
    add_matches(&paths, "", own_folders, name);
    return paths.length ? string_format("%.*s", (int)strcspn(paths.data, "\n"), paths.data) : NULL;
}

void cuda_files_in_packages(Text *paths, const char *packages, const char *name) {
    add_matches(paths, packages, IN_PACKAGES, name);
}

void cuda_files_in_pythons(Text *paths, const char *name) {
    SCOPED char *program = realpath("/proc/self/exe", NULL);
    /* Only from a bin folder: above a copy of the program may be a folder that anyone can write in. */
    char *folder = program ? dirname(program) : NULL;
    const char *prefix = folder && strcmp(strrchr(folder, '/'), "/bin") == 0 ? dirname(folder) : NULL;
    add_matches(paths, prefix, IN_PREFIX, name);
    cuda_files_in_packages(paths, prefix, name); /* pip install --target */
    add_for_each(paths, "PYTHONPATH", IN_PACKAGES, name);
    add_for_each(paths, "PATH", "/.." IN_PREFIX, name);
    add_for_each(paths, "CONDA_PREFIX", "/lib", name);
    add_for_each(paths, "HOME", "/.local" IN_PREFIX, name);
}
