/* A command is a table and a function. Each row of the table says what an option means, and where in Args its
 * value goes. The parser, help, the man page and shell completion all work from these rows. */
#pragma once

#include "base/arena.h"
#include "bench/run/options.h"
#include "import/import.h"
#include "plot/plot.h"
#include "trace/profile.h"

typedef enum { EXIT_FINE = 0, EXIT_FINDING = 1, EXIT_CANNOT = 2, EXIT_INCONCLUSIVE = 3 } ExitStatus;

#define CANNOT(error, ...) (error_set((error), ERROR_FAILED, __VA_ARGS__), EXIT_CANNOT) /* as FAIL */

typedef struct {
    const struct Option *option;
    const char *value;
} GivenOption;

/* A parsed command line. Its strings are argv's. What is not given, and has no default, is zero. */
typedef struct {
    Arena arena;        /* also holds all that the command keeps until it ends */
    GivenOption *given; /* in the order given; an option may repeat */
    size_t given_count;
    const char **operands;
    size_t operand_count;
    const char *const *rest; /* what follows "--", NULL-terminated, if the command takes it; else NULL */

    /* Where the output goes, and in what form. */
    const char *output, *label, *junit, *html;
    bool force, json, csv, prometheus, findings, all_rows, list;

    /* Measuring. --only and --limit are in `request` for every command. */
    const char *device;
    bool quick, full, verbose;
    double timeout_seconds, program_timeout_seconds;
    Request request;

    /* Judging. */
    const char *const *thresholds;
    const char *baseline, *hosts;
    unsigned gpus;

    /* The user's kernels. */
    const char *project_to, *roofs, *tolerance;
    const char *const *references;
    bool check, no_check;
    ImportOptions import;
    ProfileOptions profile;

    /* Drawing. plotting_open gives the plot its records, its legend and its ranges. */
    Plot plot;
    const char *legend, *x_range, *y_range;
} Args;

typedef enum {
    OPTION_OWN, /* its `read` takes it, or else the command finds it in `given` */
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_LIST,     /* each value that was given, then NULL; NULL if none was */
    OPTION_UNSIGNED, /* a whole number, or an enum with `choices` */
    OPTION_COUNT,
    OPTION_QUANTITY,
} OptionType;

typedef struct Option {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* its placeholder, such as "DIR"; NULL for a flag */
    const char *help;
    OptionType type;
    size_t offset;              /* of its field in Args */
    double least, most;         /* of a number */
    const char *unit;           /* of a quantity */
    const char *const *choices; /* each value's name, from `least` to `most` */
    bool (*read)(Args *args, const char *text, Error *error);
    const char *usual;    /* the default, as it would be typed */
    const char *excludes; /* the options that cannot go with it, with commas between */
} Option;

/* In a row: the field that takes the value, whose type is the option's. */
#define INTO(field)                                                                                          \
    .type = _Generic(((Args *)0)->field, bool: OPTION_FLAG, const char *: OPTION_TEXT,                       \
                     const char *const *: OPTION_LIST, unsigned: OPTION_UNSIGNED, uint64_t: OPTION_COUNT,    \
                     double: OPTION_QUANTITY),                                                               \
    .offset = offsetof(Args, field)
#define RANGE(from, to) .least = (from), .most = (to)

typedef struct {
    const char *name;
    const char
        *operands; /* as in the usage line, which the parser obeys: "RESULT FILE...", "[-- COMMAND...]" */
    const char *summary;     /* one line */
    const char *description; /* a paragraph or two */
    const Option *options;   /* ends with a NULL name */
    /* On EXIT_CANNOT, main prints the error's message. */
    ExitStatus (*run)(Args *args, Error *error);
} Command;

/* Each file cli/commands/NAME.c defines `const Command NAME_command`. Ends with NULL. */
extern const Command *const commands[];

/* args.c: reads a command line against a command's table. */

/* The error suggests the command that was probably meant. */
const Command *command_find(const char *name, Error *error);

/* `words` follow the command's name and end with NULL. Free the arena of `args` whatever the outcome. */
bool args_parse(const Command *command, const char *const *words, Args *args, Error *error);

/* The name of the first option given that matches `globs`, or NULL. */
const char *args_given(const Args *args, const char *globs);

/* Whether -h or --help stands among the words before "--". */
bool args_ask_for_help(const char *const *words);

/* help.c: the man page and the manual's reference use the same words. */

extern const char help_tagline[], help_on_results[], help_on_exit_status[];

void help_print_overview(void);
void help_print_command(const Command *command);

/* These append "rafter show [OPTION...] RESULT" and "-o, --output DIR". */
void help_add_usage(Text *out, const Command *command);
void help_add_spelling(Text *out, const Option *option);

typedef struct {
    char text[200];
} OptionHelp;

/* Its row's words, and its default. */
OptionHelp option_help(const Option *option);
