#include "cli/terminal.h"
#include "base/escape.h"
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"
#define BAR_COLUMNS 20
#define PIPE_COLUMNS 80 /* that tables fit in a pipe */

static int stdout_errno = EIO; /* of the last write that failed */

static bool takes_control_sequences(FILE *stream) {
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

bool terminal_has_colour(FILE *stream) {
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && takes_control_sequences(stream);
}

size_t terminal_columns(FILE *stream) {
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 100;
}

static Screen screen_of(FILE *stream) {
    bool is_terminal = isatty(fileno(stream));
    return (Screen){is_terminal ? terminal_columns(stream) : PIPE_COLUMNS, is_terminal,
                    terminal_has_colour(stream)};
}

void print_text(Text *text) {
    if (fputs(text_string(text), stdout) == EOF)
        stdout_errno = errno;
    text_free(text);
}

int terminal_flush(void) {
    if (fflush(stdout) != 0)
        return errno;
    return ferror(stdout) ? stdout_errno : 0;
}

void print_line(Style style, const char *format, ...) {
    SCOPED char *words = FORMATTED(format);
    Text line = {0};
    terminal_add_words(&line, screen_of(stdout), 0, style, words);
    text_add(&line, "\n");
    print_text(&line);
}

void print_json(const json_t *document) {
    Text text = {0};
    json_render(&text, document);
    print_text(&text);
}

void print_warnings(Report *report) {
    for (size_t i = 0; i < report->block_count; i++)
        if (report->blocks[i]->kind == BLOCK_WARNING)
            print_warning("%s", report->blocks[i]->text);
    report_free(report);
}

void print_report(Report *report) {
    Text text = {0};
    terminal_render(&text, report, screen_of(stdout));
    print_text(&text);
    print_warnings(report);
}

static void print_aside(const char *lead, const char *words) {
    ScopedText line = {0};
    terminal_add_words(&line, (Screen){.colour = terminal_has_colour(stderr)}, 0, STYLE_WARN, lead);
    escape_terminal(&line, words);
    fflush(stdout); /* the two streams often share a file */
    progress_clear();
    fprintf(stderr, "%s\n", line.data);
}

void print_note(const char *format, ...) {
    SCOPED char *words = FORMATTED(format);
    print_aside("", words);
}

void print_warning(const char *format, ...) {
    SCOPED char *words = FORMATTED(format);
    print_aside("warning: ", words);
}

void progress_show(double fraction, const char *activity) {
    if (!takes_control_sequences(stderr))
        return;
    double done = fmin(fmax(fraction, 0), 1);
    ScopedText line = {0};
    for (int i = 0; i < BAR_COLUMNS; i++)
        text_add(&line, i + 0.5 < done * BAR_COLUMNS ? "━" : "·");
    text_printf(&line, " %3.0f%%  %s", 100 * done, activity);
    SCOPED char *shown = utf8_shorten(line.data, terminal_columns(stderr) - 1);
    fprintf(stderr, "\r%s\033[K", shown);
}

void progress_clear(void) {
    if (takes_control_sequences(stderr))
        fputs(ERASE_LINE, stderr);
}

bool ask_user(const char *question) {
    char answer[16] = "";
    if (!isatty(STDERR_FILENO) || tcgetpgrp(STDIN_FILENO) != getpgrp())
        return false;
    tcflush(STDIN_FILENO, TCIFLUSH); /* what was typed for the program is no answer */
    (void)fprintf(stderr, "%s [y/N] ", question);
    return fgets(answer, sizeof answer, stdin) && (*answer == 'y' || *answer == 'Y');
}
