#include "base/units.h"
#include "cli/command.h"
#include "record/measurements.h"
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#define WORD_MAX 40

/* The word that a typing slip was meant to be. `best` is the nearest candidate so far, or NULL if none was
 * near. */
typedef struct {
    const char *typed, *best;
    size_t distance;
} Suggestion;

/* Insertions, deletions, changes and swaps of neighbours, whatever the letter case. */
static size_t edit_distance(const char *typed, size_t rows, const char *candidate, size_t columns) {
    size_t cost[WORD_MAX + 1][WORD_MAX + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)typed[i - 1]) != candidate[j - 1];
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && typed[i - 1] == candidate[j - 2] && typed[i - 2] == candidate[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

static void suggestion_consider(Suggestion *suggestion, const char *candidate) {
    size_t length = strlen(suggestion->typed);
    if (length < 2 || length > WORD_MAX || strlen(candidate) > WORD_MAX)
        return;
    size_t distance = edit_distance(suggestion->typed, length, candidate, strlen(candidate));
    if (strncmp(suggestion->typed, candidate, length) == 0)
        distance = MIN(distance, 1);
    if (distance <= (length + 1) / 3 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const Command *command_find(const char *name, Error *error) {
    Suggestion suggestion = {.typed = name};
    for (const Command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        suggestion_consider(&suggestion, (*command)->name);
    }
    if (suggestion.best)
        return FAIL_NULL(error, "there is no command '%s'; did you mean '%s'?", name, suggestion.best);
    return FAIL_NULL(error, "there is no command '%s'; 'rafter --help' lists them", name);
}

static bool refuse_option(const Command *command, const char *word, Error *error) {
    const char *bare = word + strspn(word, "-");
    SCOPED char *name = string_format("%.*s", (int)strcspn(bare, "="), bare);
    Suggestion suggestion = {.typed = name};
    for (const Option *option = command->options; option->name; option++)
        suggestion_consider(&suggestion, option->name);
    int length = (int)strcspn(word, "=");
    if (suggestion.best)
        return FAIL(error, "%s has no option %.*s; did you mean --%s?", command->name, length, word,
                    suggestion.best);
    return FAIL(error, "%s has no option %.*s; 'rafter %s --help' lists them", command->name, length, word,
                command->name);
}

/* `attached` is the value written in the same word, as in --output=DIR or -oDIR, or NULL. */
static const Option *find_option(const Command *command, const char *word, const char **attached) {
    const char *name = word + 1 + (word[1] == '-');
    size_t length = strcspn(name, "=");
    for (const Option *option = command->options; option->name; option++) {
        if (strlen(option->name) == length && strncmp(option->name, name, length) == 0 && length > 1) {
            *attached = name[length] ? name + length + 1 : NULL;
            return word[1] == '-' ? option : NULL; /* -only is a slip, not -o with the value "nly" */
        }
    }
    for (const Option *option = command->options; option->name; option++) {
        if (option->letter == word[1] && (option->value || !word[2])) {
            *attached = word[2] ? word + 2 + (word[2] == '=') : NULL;
            return option;
        }
    }
    return NULL;
}

/* Leaves `cursor` on the option's last word. */
static bool take_option(const Command *command, const char *const **cursor, Args *args, Error *error) {
    const char *word = **cursor, *next = (*cursor)[1], *value = NULL;
    const Option *option = find_option(command, word, &value);
    if (!option)
        return refuse_option(command, word, error);
    if (!option->value && value)
        return FAIL(error, "--%s takes no value", option->name);
    if (option->value && !value) {
        if (!next || strncmp(next, "--", 2) == 0)
            return FAIL(error, "%s needs a value: --%s %s", word, option->name, option->value);
        value = *++*cursor;
    }
    *ARENA_APPEND(&args->arena, args->given, args->given_count) = (GivenOption){option, value};
    return true;
}

/* In a usage line, a word in brackets may be left out, and one with dots repeated. */
static bool check_operands(const Command *command, const Args *args, Error *error) {
    const char *operands = command->operands;
    SCOPED char **words = list_split(operands, ' ', NULL);
    size_t least = 0, most = 0;
    for (char **word = words; *word && **word && !strstr(*word, "--"); word++) {
        least += **word != '[';
        most = strstr(*word, "...") ? SIZE_MAX : most + 1;
    }
    if (args->operand_count < least)
        return FAIL(error, "too few arguments; usage: rafter %s %s", command->name, operands);
    if (args->operand_count > most)
        return FAIL(error, "unexpected argument '%s'; usage: rafter %s [OPTION...]%s%s", args->operands[most],
                    command->name, *operands ? " " : "", operands);
    return true;
}

const char *args_given(const Args *args, const char *globs) {
    FOR_EACH (given, args->given, args->given_count)
        if (id_matches(globs, given->option->name))
            return given->option->name;
    return NULL;
}

static bool check_exclusions(const Args *args, Error *error) {
    FOR_EACH (given, args->given, args->given_count) {
        const char *excluded = given->option->excludes ? args_given(args, given->option->excludes) : NULL;
        if (excluded)
            return FAIL(error, "give only one of --%s and --%s", given->option->name, excluded);
    }
    return true;
}

static bool read_quantity(const Option *option, const char *text, double *value, Error *error) {
    if (!quantity_parse(text, option->unit, value, error))
        return false;
    if (*value < option->least)
        return FAIL(error, "'%s' is under %s; give its unit", text,
                    quantity(option->least, option->unit).text);
    return option->most <= 0 || *value <= option->most ||
           FAIL(error, "give at most %g %s", option->most, option->unit);
}

static void add_to_list(Args *args, const char ***list, const char *text) {
    if (!*list)
        *list = (const char **)arena_allocate(&args->arena, args->given_count + 2, sizeof **list);
    const char **end = *list;
    while (*end)
        end++;
    *end = text;
}

static bool read_whole(const Option *option, const char *text, uint64_t *number, Error *error) {
    if (!option->choices)
        return count_parse(text, (uint64_t)option->least, (uint64_t)option->most, number, error);
    ScopedText names = {0};
    for (*number = (uint64_t)option->least; *number <= (uint64_t)option->most; ++*number) {
        if (strcmp(text, option->choices[*number]) == 0)
            return true;
        text_add_item(&names, option->choices[*number]);
    }
    return FAIL(error, "'%.40s' is unknown; choose from %s", text, names.data);
}

static bool store_value(const Option *option, const char *text, Args *args, Error *error) {
    void *field = (char *)args + option->offset;
    uint64_t number = 0;
    switch (option->type) {
    case OPTION_OWN:
        return !option->read || option->read(args, text, error);
    case OPTION_QUANTITY:
        return read_quantity(option, text, field, error);
    case OPTION_COUNT:
        return read_whole(option, text, field, error);
    case OPTION_UNSIGNED:
        if (!read_whole(option, text, &number, error))
            return false;
        *(unsigned *)field = (unsigned)number;
        break;
    case OPTION_FLAG:
        *(bool *)field = true;
        break;
    case OPTION_TEXT:
        *(const char **)field = text;
        break;
    case OPTION_LIST:
        add_to_list(args, (const char ***)field, text);
    }
    return true;
}

/* The defaults, and then what was given, so that the last value stays. */
static bool store_values(const Command *command, Args *args, Error *error) {
    for (const Option *option = command->options; option->name; option++)
        if (option->usual && !store_value(option, option->usual, args, error))
            return FAIL_WITHIN(error, "the default of --%s", option->name);
    FOR_EACH (given, args->given, args->given_count)
        if (!store_value(given->option, given->value, args, error))
            return FAIL_WITHIN(error, "--%s", given->option->name);
    return true;
}

bool args_parse(const Command *command, const char *const *words, Args *args, Error *error) {
    *args = (Args){0};
    bool options_ended = false;
    for (; *words && !args->rest; words++) {
        const char *word = *words;
        if (options_ended || word[0] != '-' || !word[1])
            *ARENA_APPEND(&args->arena, args->operands, args->operand_count) = word;
        else if (strcmp(word, "--") == 0 && strstr(command->operands, "--"))
            args->rest = words + 1;
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (!take_option(command, &words, args, error))
            return false;
    }
    return check_operands(command, args, error) && check_exclusions(args, error) &&
           store_values(command, args, error);
}

bool args_ask_for_help(const char *const *words) {
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)
            return true;
    return false;
}
