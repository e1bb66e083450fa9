/* A build tool: prints a template, with its @NAME@ marks filled from the commands' tables.
 * Usage: rafter-reference FORMAT TEMPLATE */
#include "base/escape.h"
#include "base/file.h"
#include "cli/command.h"
#include "record/record_io.h"
#include <stdio.h>
#include <string.h>

/* A command's section in the man page and in docs/commands.md. */

/* One or more lines of roff, none of which can be taken for a request. */
static void add_roff(Text *out, const char *text) {
    text_add(out, "\\&");
    for (; *text; text++) {
        if (strncmp(text, "\n\n", 2) == 0)
            text_add(out, "\n.sp");
        else if (*text == '\n')
            text_add(out, "\n\\&");
        else if (*text == '-')
            text_add(out, "\\-");
        else if (*text == '\\')
            text_add(out, "\\e");
        else if (*text == '\'')
            text_add(out, "\\(aq");
        else
            text_add_bytes(out, text, 1);
    }
    text_add(out, "\n");
}

static void add_man(Text *out, const Command *command) {
    ScopedText words = {0};
    help_add_usage(&words, command);
    text_add(out, ".SS ");
    add_roff(out, words.data);
    add_roff(out, command->description);
    for (const Option *option = command->options; option->name; option++) {
        text_clear(&words);
        help_add_spelling(&words, option);
        text_add(out, ".TP\n.B ");
        add_roff(out, words.data);
        add_roff(out, option_help(option).text);
    }
}

static void add_escaped(Text *out, const char *text, const char *special) {
    for (; *text; text++)
        text_printf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
}

static void add_markdown(Text *out, const Command *command) {
    static const char special[] = "*|<\\";
    text_printf(out, "\n## %s\n\n    ", command->name);
    help_add_usage(out, command);
    text_add(out, "\n\n");
    add_escaped(out, command->description, special);
    text_add(out, "\n\n| Option | Meaning |\n|---|---|\n");
    for (const Option *option = command->options; option->name; option++) {
        text_add(out, "| `");
        help_add_spelling(out, option);
        text_add(out, "` | ");
        add_escaped(out, option_help(option).text, special);
        text_add(out, " |\n");
    }
}

/* A command's lines in the completion scripts. */

static bool takes_path(const Option *option) {
    return option->value && (strstr(option->value, "FILE") || strstr(option->value, "DIR"));
}

static void add_bash(Text *out, const Command *command) {
    ScopedText all = {0}, valued = {0};
    for (const Option *option = command->options; option->name; option++) {
        text_printf(&all, " --%s", option->name);
        if (option->value && !takes_path(option))
            text_printf(&valued, option->letter ? " --%s -%c" : " --%s", option->name, option->letter);
    }
    text_printf(out, "    %s) options='--help%s' take_words='%s ' ;;\n", command->name, text_string(&all),
                text_string(&valued));
}

static void add_zsh_option(Text *out, const Option *option, const char *dashes, const char *name) {
    ScopedText spec = {0};
    text_printf(&spec, "*%s%s[", dashes, name);
    add_escaped(&spec, option_help(option).text, "[]\\:");
    text_add(&spec, "]");
    if (option->value)
        text_printf(&spec, ":%.*s:%s", (int)strcspn(option->value, ":"), option->value,
                    takes_path(option) ? "_files" : " ");
    text_add(out, "        ");
    escape_shell(out, spec.data);
    text_add(out, "\n");
}

static void add_zsh(Text *out, const Command *command) {
    text_printf(out, "    %s) options=(\n", command->name);
    for (const Option *option = command->options; option->name; option++) {
        add_zsh_option(out, option, "--", option->name);
        if (option->letter)
            add_zsh_option(out, option, "-", (const char[]){option->letter, '\0'});
    }
    text_add(out, "    ) ;;\n");
}

static void add_fish(Text *out, const Command *command) {
    text_printf(out, "complete -c rafter -n __fish_use_subcommand -f -a %s -d ", command->name);
    escape_shell(out, command->summary);
    text_add(out, "\n");
    for (const Option *option = command->options; option->name; option++) {
        text_printf(out, "complete -c rafter -n '__fish_seen_subcommand_from %s' -l %s", command->name,
                    option->name);
        if (option->letter)
            text_printf(out, " -s %c", option->letter);
        if (option->value)
            text_add(out, takes_path(option) ? " -r" : " -x");
        text_add(out, " -d ");
        escape_shell(out, option_help(option).text);
        text_add(out, "\n");
    }
}

/* Appends one command's part. */
typedef void Writer(Text *out, const Command *command);

static const struct {
    const char *format;
    Writer *write;
} writers[] = {
    {"man", add_man}, {"markdown", add_markdown}, {"bash", add_bash}, {"zsh", add_zsh}, {"fish", add_fish}};

static void print_filled(const char *cursor, Writer *write) {
    ScopedText parts = {0}, names = {0}, boards = {0};
    for (const Command *const *command = commands; *command; command++) {
        write(&parts, *command);
        list_printf(&names, " ", "%s", (*command)->name);
    }
    record_list_boards(&boards, " ");
    const char *const marks[][2] = {
        {"@COMMANDS@\n", text_string(&parts)}, {"@NAMES@", text_string(&names)},
        {"@BOARDS@", text_string(&boards)},    {"@TAGLINE@", help_tagline},
        {"@RESULTS@", help_on_results},        {"@EXIT_STATUS@", help_on_exit_status},
        {"@VERSION@", RAFTER_VERSION}};
    while (*cursor) {
        size_t mark = 0;
        while (mark < COUNT_OF(marks) && strncmp(cursor, marks[mark][0], strlen(marks[mark][0])) != 0)
            mark++;
        if (mark == COUNT_OF(marks)) {
            putchar(*cursor++);
            continue;
        }
        fputs(marks[mark][1], stdout);
        cursor += strlen(marks[mark][0]);
    }
}

int main(int argc, char **argv) {
    Writer *write = NULL;
    for (size_t i = 0; argc == 3 && i < COUNT_OF(writers); i++)
        if (strcmp(writers[i].format, argv[1]) == 0)
            write = writers[i].write;
    ScopedText contents = {0};
    Error error = {.message = "usage: rafter-reference man|markdown|bash|zsh|fish TEMPLATE"};
    bool ready = write && file_read(argv[2], 1 << 20, &contents, &error);
    if (ready)
        print_filled(text_string(&contents), write);
    else
        fprintf(stderr, "%s\n", error.message);
    return ready && fflush(stdout) == 0 ? EXIT_FINE : EXIT_CANNOT;
}
