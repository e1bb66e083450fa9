#include "base/file.h"
#include "base/clock.h"
#include "base/units.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *path_in_folder(const char *folder, const char *name) {
    return string_format("%s%s%s", folder, *folder && folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

/* The functions that return an int give 0 or an errno value. */
static int read_all(int descriptor, size_t limit_bytes, Text *contents) {
    struct stat status;
    /* Small sizes prove nothing: a sysfs attribute claims a page, whatever it holds. */
    if (fstat(descriptor, &status) == 0 && status.st_size > 65536 && (uint64_t)status.st_size > limit_bytes)
        return EFBIG;
    char block[65536];
    text_add(contents, "");
    for (size_t total = 0; total <= limit_bytes;) {
        ssize_t count = read(descriptor, block, sizeof block);
        if (count == 0)
            return 0;
        if (count < 0 && errno != EINTR)
            return errno;
        if (count > 0) {
            text_add_bytes(contents, block, (size_t)count);
            total += (size_t)count;
        }
    }
    return EFBIG;
}

bool file_read(const char *path, size_t limit_bytes, Text *contents, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    int failure = read_all(descriptor, limit_bytes, contents);
    close(descriptor);
    if (failure == EFBIG)
        return FAIL(error, "%s is larger than the limit of %s", path,
                    quantity_bytes((double)limit_bytes).text);
    return !failure || FAIL(error, "cannot read %s: %s", path, strerror(failure));
}

char *file_first_line(const char *path) {
    ScopedText contents = {0};
    Error ignored;
    if (!file_read(path, 65536, &contents, &ignored))
        return NULL;
    return utf8_clean(contents.data, strcspn(contents.data, "\n"));
}

static int write_and_close(int descriptor, const char *bytes, size_t length) {
    int failure = 0;
    while (length && !failure) {
        ssize_t count = write(descriptor, bytes, length);
        if (count >= 0)
            bytes += count, length -= (size_t)count;
        else if (errno != EINTR)
            failure = errno;
    }
    if (!failure && fsync(descriptor) != 0 && errno != EINVAL && errno != EROFS)
        failure = errno;
    if (close(descriptor) != 0 && !failure)
        failure = errno;
    return failure;
}

/* Unlike mkstemp, this gives the file the permissions that the umask asks for. */
static int create_beside(const char *path, Text *name) {
    const char *slash = strrchr(path, '/');
    int descriptor;
    do {
        text_clear(name);
        text_printf(name, "%.*s.rafter-%ld-%.0f.tmp", slash ? (int)(slash + 1 - path) : 0, path,
                    (long)getpid(), clock_seconds() * 1e9);
        descriptor = open(name->data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

static int publish(const char *temporary, const char *path, FileWriteMode mode) {
    if (mode == FILE_KEEP_EXISTING) {
        if (link(temporary, path) == 0)
            return 0;
        /* FAT and Android's shared storage have no links, so there the name is claimed first. */
        int claim = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (claim < 0)
            return errno;
        close(claim);
    }
    return rename(temporary, path) == 0 ? 0 : errno;
}

static int write_atomically(const char *path, const void *bytes, size_t length, FileWriteMode mode) {
    ScopedText temporary = {0};
    int descriptor = create_beside(path, &temporary);
    if (descriptor < 0)
        return errno;
    struct stat old;
    if (stat(path, &old) == 0)
        fchmod(descriptor, old.st_mode & 0777);
    int failure = write_and_close(descriptor, bytes, length);
    if (!failure)
        failure = publish(temporary.data, path, mode);
    unlink(temporary.data);
    return failure;
}

/* A device or a pipe is written to, and a symbolic link is followed: neither is replaced. */
static int replace(const char *path, const void *bytes, size_t length) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return descriptor < 0 ? errno : write_and_close(descriptor, bytes, length);
    }
    SCOPED char *target = realpath(path, NULL);
    return write_atomically(target ? target : path, bytes, length, FILE_REPLACE);
}

bool file_write(const char *path, const void *bytes, size_t length, FileWriteMode mode, Error *error) {
    int failure =
        mode == FILE_REPLACE ? replace(path, bytes, length) : write_atomically(path, bytes, length, mode);
    if (failure == ENOENT)
        return FAIL(error, "cannot write %s: its folder does not exist", path);
    return !failure || FAIL(error, "cannot write %s: %s", path, strerror(failure));
}

static int make_folders(const char *path) {
    SCOPED char *partial = string_format("%s/", path);
    int failure = 0;
    for (char *slash = strchr(partial + 1, '/'); slash && !failure; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int refusal = mkdir(partial, 0777) == 0 ? 0 : errno;
        if (refusal && !path_is_folder(partial))
            failure = refusal == EEXIST ? ENOTDIR : refusal;
        *slash = '/';
    }
    return failure;
}

bool folder_prepare(const char *path, Error *error) {
    if (!*path)
        return FAIL(error, "the folder's name is empty");
    int failure = make_folders(path);
    if (failure)
        return FAIL(error, "cannot make the folder %s: %s", path, strerror(failure));
    ScopedText probe = {0};
    SCOPED char *inside = string_format("%s/", path);
    int descriptor = create_beside(inside, &probe);
    failure = descriptor < 0 ? errno : write_and_close(descriptor, "\n", 1); /* a full disk shows here */
    unlink(probe.data);
    return !failure || FAIL(error, "cannot write in the folder %s: %s", path, strerror(failure));
}
