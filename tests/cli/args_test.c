#include "base/memory.h"
#include "cli/command.h"
#include "tests/support/support.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const themes[] = {"light", "dark", "auto"};
static const Option options[] = {
    {"output", 'o', "DIR", "", INTO(output)},
    {"only", 0, "GLOB", "", INTO(request.only), .excludes = "force"},
    {"force", 'f', NULL, "", INTO(force)},
    {"rounds", 0, "N", "", INTO(request.rounds), RANGE(1, 9), .usual = "3"},
    {"skip", 0, "N", "", INTO(profile.skip), RANGE(0, 0x1p40)},
    {"soak", 0, "SECONDS", "", INTO(request.soak_seconds), RANGE(0.5, 60), .unit = "s"},
    {"variant", 0, "SETTINGS", "", INTO(request.variants)},
    {"theme", 0, "THEME", "", INTO(plot.theme), RANGE(THEME_DARK, THEME_AUTO), .choices = themes},
    {0},
};
static const Command plain = {.name = "demo", .operands = "FILE [FILE]", .options = options};

START_TEST(every_spelling_gives_the_value) {
    const char *const *const lines[] = {WORDS("a", "-o", "x=y"), WORDS("-ox=y", "a"),
                                        WORDS("--output=x=y", "a"),
                                        WORDS("-o", "first", "a", "--output", "x=y")};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        Args args;
        Error error;
        ck_assert(args_parse(&plain, lines[i], &args, &error));
        ck_assert_str_eq(args.output, "x=y");
        ck_assert(args.operand_count == 1 && !args.force && !args.request.only && args.request.rounds == 3);
        arena_free(&args.arena);
    }
}

START_TEST(each_type_reaches_its_field) {
    Args args;
    Error error;
    ck_assert(args_parse(&plain,
                         WORDS("a", "--rounds=9", "--skip=2^40", "--soak=1500ms", "--variant=A",
                               "--theme=auto", "--variant=B", "-f"),
                         &args, &error));
    ck_assert(args.force && args.request.rounds == 9 && args.profile.skip == UINT64_C(1) << 40);
    ck_assert(args.request.soak_seconds == 1.5 && args.plot.theme == THEME_AUTO);
    ck_assert_str_eq(args.request.variants[0], "A");
    ck_assert_str_eq(args.request.variants[1], "B");
    ck_assert_ptr_null(args.request.variants[2]);
    arena_free(&args.arena);
}

static bool has_option(const Command *command, const char *name) {
    const Option *option = command->options;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    return option->name;
}

START_TEST(every_row_of_every_command_is_sound) {
    for (const Command *const *command = commands; *command; command++) {
        for (const Option *option = (*command)->options; option->name; option++) {
            ck_assert_msg((option->type == OPTION_FLAG) == !option->value, "--%s", option->name);
            ck_assert_msg((option->type == OPTION_QUANTITY) == !!option->unit, "--%s", option->name);
            bool is_whole = option->type == OPTION_UNSIGNED || option->type == OPTION_COUNT;
            ck_assert_msg(!is_whole || option->most > option->least, "--%s has no range", option->name);
            ck_assert_uint_lt(strlen(option_help(option).text) + 1, sizeof(OptionHelp));
            SCOPED char **excluded = list_split(option->excludes ? option->excludes : "", ',', NULL);
            for (char **name = excluded; *name && **name; name++) /* `report` shares `plot`'s rows */
                ck_assert_msg(has_option(*command, *name) || has_option(command_find("plot", NULL), *name),
                              "%s", *name);
        }
    }
}

START_TEST(two_dashes_end_the_options) {
    const char *const *words = WORDS("-f", "a", "--", "--help");
    Command wrapper = plain;
    wrapper.operands = "FILE [FILE] -- COMMAND...";
    Args args;
    Error error;
    ck_assert(!args_ask_for_help(words));
    ck_assert(args_parse(&plain, words, &args, &error) && args.operand_count == 2 && !args.rest);
    arena_free(&args.arena);
    ck_assert(args_parse(&wrapper, words, &args, &error) && args.operand_count == 1 &&
              args.rest == words + 3);
    arena_free(&args.arena);
}

START_TEST(each_slip_gets_its_fix) {
    const struct {
        const char *const *words;
        const char *message;
    } cases[] = {{WORDS("a", "--ouptut=x"), "did you mean --output?"},
                 {WORDS("a", "-only", "x"), "did you mean --only?"},
                 {WORDS("a", "-z"), "'rafter demo --help'"},
                 {WORDS("a", "-o"), "needs a value"},
                 {WORDS("a", "-o", "--force"), "needs a value"},
                 {WORDS("a", "--force=no"), "takes no value"},
                 {WORDS("a", "--rounds=10"), "--rounds: '10' is out of range; give a number from 1 to 9"},
                 {WORDS("a", "--soak=61"), "--soak: give at most 60 s"},
                 {WORDS("a", "--soak=1ms"), "--soak: '1ms' is under 500 ms"},
                 {WORDS("a", "--theme=light"), "choose from dark, auto"},
                 {WORDS("a", "-f", "--only=x"), "only one of --only and --force"},
                 {WORDS("-f"), "usage: rafter demo FILE"},
                 {WORDS("a", "b", "c"), "unexpected argument 'c'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Args args;
        Error error;
        ck_assert(!args_parse(&plain, cases[i].words, &args, &error));
        ck_assert_contains(error.message, cases[i].message);
        arena_free(&args.arena);
    }
}

Suite *test_suite(void) {
    return SUITE_OF("args", every_spelling_gives_the_value, each_type_reaches_its_field,
                    every_row_of_every_command_is_sound, two_dashes_end_the_options, each_slip_gets_its_fix);
}
