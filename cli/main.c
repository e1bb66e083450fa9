#include "cli/command.h"
#include "cli/terminal.h"
#include "record/measurements.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ExitStatus give_help(const char *topic, Error *error) {
    if (!topic || id_matches("help,--help,-h", topic)) {
        help_print_overview();
        return EXIT_FINE;
    }
    const Command *command = command_find(topic, error);
    if (command)
        help_print_command(command);
    return command ? EXIT_FINE : EXIT_CANNOT;
}

static ExitStatus run_command(const Command *command, const char *const *words, Error *error) {
    Args args;
    ExitStatus status = args_parse(command, words, &args, error) ? command->run(&args, error) : EXIT_CANNOT;
    arena_free(&args.arena);
    return status;
}

static ExitStatus dispatch(const char *const *words, Error *error) {
    if (!words[0]) {
        help_print_overview();
        return CANNOT(error, "no command was given");
    }
    if (id_matches("help,--help,-h", words[0]))
        return give_help(words[1], error);
    if (id_matches("version,--version,-V", words[0])) {
        puts("rafter " RAFTER_VERSION);
        return EXIT_FINE;
    }
    if (words[0][0] == '-')
        return CANNOT(error, "a command must come before %s; 'rafter --help' lists them", words[0]);
    if (args_ask_for_help(words + 1))
        return give_help(words[0], error);
    const Command *command = command_find(words[0], error);
    return command ? run_command(command, words + 1, error) : EXIT_CANNOT;
}

static void end_for_lack_of_memory(void) {
    fputs("rafter: out of memory; raise this process's limit, or give it a smaller input\n", stderr);
    _exit(EXIT_CANNOT);
}

int main(int argc, char **argv) {
    if (argc < 1)
        return EXIT_CANNOT;
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error like a full disk, and is cleaned up */
    memory_on_exhaustion(end_for_lack_of_memory);
    Error error = {0};
    ExitStatus status = dispatch((const char *const *)argv + 1, &error);
    int failure = terminal_flush();
    if (failure && status != EXIT_CANNOT)
        status = CANNOT(&error, "cannot write the standard output: %s", strerror(failure));
    if (status == EXIT_CANNOT && error.message[0])
        print_note("rafter: %s", error.message);
    return (int)status;
}
