/* Standard output and standard error: reports, warnings and progress. */
#pragma once

#include "report/report.h"
#include <stdio.h>

/* Colour only on a terminal, and not under NO_COLOR. */
bool terminal_has_colour(FILE *stream);
size_t terminal_columns(FILE *stream); /* 100 if it is no terminal */

/* On standard output. A report's warnings follow it on standard error. */
void print_report(Report *report); /* frees it */
void print_line(Style style, const char *format, ...) PRINTF_LIKE(2, 3);
void print_json(const json_t *document);
void print_text(Text *text); /* which is already escaped; frees it */

/* 0 if all was written to standard output, else the errno that says why not. */
int terminal_flush(void);

/* One line each on standard error; a progress bar gives way to it. */
void print_note(const char *format, ...) PRINTF_LIKE(1, 2);
void print_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void print_warnings(Report *report); /* frees it */

/* A bar on standard error, if that is a terminal. */
void progress_show(double fraction, const char *activity);
void progress_clear(void);

/* Whether the answer is yes. False at once unless Rafter is in the foreground of a terminal. */
bool ask_user(const char *question);
