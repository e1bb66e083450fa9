#include "cli/command.h"
#include "cli/terminal.h"
#include "record/record_io.h"
#include <string.h>

#define HELP_COLUMNS_MAX 100

const char help_tagline[] = "measure what a GPU can really do, and place kernels under its roofline";
const char help_on_results[] = "RESULT is a result.json, its folder, the name of a stored board, another "
                               "tool's roofs, or typed roofs such as dram=10GB/s,fp32=20GFLOP/s.";
const char help_on_exit_status[] = "0 is fine; 1 is a finding (a regression, an outlier, a failed "
                                   "measurement); 2 means that the job could not be done; 3 is inconclusive.";

void help_add_usage(Text *out, const Command *command) {
    text_printf(out, "rafter %s [OPTION...]%s%s", command->name, *command->operands ? " " : "",
                command->operands);
}

void help_add_spelling(Text *out, const Option *option) {
    if (option->letter)
        text_printf(out, "-%c, ", option->letter);
    text_printf(out, "--%s", option->name);
    if (option->value)
        text_printf(out, " %s", option->value);
}

OptionHelp option_help(const Option *option) {
    OptionHelp help;
    snprintf(help.text, sizeof help.text, option->usual ? "%s (default %s)" : "%s", option->help,
             option->usual);
    return help;
}

/* `lead` starts the first line, and the text hangs at `indent`. */
static void print_hanging(const char *lead, size_t indent, const char *text) {
    size_t columns = terminal_columns(stdout);
    Screen screen = {.columns = columns < HELP_COLUMNS_MAX ? columns : HELP_COLUMNS_MAX, .wraps = true};
    ScopedText out = {0};
    if (indent && strlen(lead) >= indent)
        text_printf(&out, "%s\n%*s", lead, (int)indent, "");
    else
        text_printf(&out, "%-*s", (int)indent, lead);
    terminal_add_words(&out, screen, indent, STYLE_PLAIN, text);
    puts(text_string(&out));
}

static void print_paragraph(const char *text) {
    putchar('\n');
    print_hanging("", 0, text);
}

static void print_result_forms(void) {
    ScopedText boards = {0};
    record_list_boards(&boards, ", ");
    print_paragraph(help_on_results);
    if (boards.length)
        print_hanging("Stored boards:", strlen("Stored boards: "), boards.data);
}

void help_print_overview(void) {
    print_line(STYLE_BOLD, "rafter: %s", help_tagline);
    puts("\nUsage: rafter COMMAND [OPTION...] [ARGUMENT...]\n\nCommands:");
    for (const Command *const *command = commands; *command; command++) {
        SCOPED char *lead = string_format("  %s", (*command)->name);
        print_hanging(lead, 12, (*command)->summary);
    }
    print_result_forms();
    putchar('\n');
    print_hanging("Exit status:", strlen("Exit status: "), help_on_exit_status);
    print_paragraph("Start with 'rafter run --quick'. 'rafter help COMMAND' gives a command's options, and "
                    "'rafter --version' the version.");
}

static void print_option(const Option *option) {
    ScopedText lead = {0};
    text_add(&lead, option->letter ? "  " : "      ");
    help_add_spelling(&lead, option);
    print_hanging(lead.data, 28, option_help(option).text);
}

void help_print_command(const Command *command) {
    ScopedText usage = {0};
    help_add_usage(&usage, command);
    print_line(STYLE_BOLD, "Usage: %s", usage.data);
    print_paragraph(command->description);
    puts("\nOptions:");
    for (const Option *option = command->options; option->name; option++)
        print_option(option);
    print_option(&(Option){"help", 'h', .help = "show this help"});
    if (strstr(usage.data, "RESULT"))
        print_result_forms();
}
