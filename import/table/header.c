#include "import/table/header.h"
#include "base/memory.h"
#include "base/units.h"
#include <ctype.h>
#include <math.h>
#include <string.h>

#define HEADING_BYTES 64

/* Labels are compared without their spaces and punctuation. A weak one counts only where no column has the
 * role by a plain label. */
static const struct {
    const char *key, *name, *unit, *labels, *weak_labels;
} roles[ROLE_COUNT] = {
    [ROLE_FLOPS] = {"flops", "flops", "FLOP", "flops|flop|flopcount|totalflops|ops|operations|work",
                    "theoreticalflops|numflops"},
    [ROLE_BYTES] = {"bytes", "bytes", "B",
                    "bytes|dram|drambytes|hbm|hbmbytes|totalbytes|bytesmoved|traffic|dramtraffic|"
                    "memory|memorytraffic|memorybytes|data|datamoved",
                    "theoreticalbytes|measuredbytes|bytesaccessed|membytes"},
    [ROLE_READ_BYTES] = {"read_bytes", "bytes read", "B", "bytesread|readbytes|read|dramread", ""},
    [ROLE_WRITTEN_BYTES] = {"written_bytes", "bytes written", "B",
                            "byteswritten|writtenbytes|writebytes|written|write|dramwrite", ""},
    [ROLE_L2_BYTES] = {"l2_bytes", "l2_bytes", "B", "l2|l2bytes|bytesl2|l2traffic", ""},
    [ROLE_L1_BYTES] = {"l1_bytes", "l1_bytes", "B", "l1|l1bytes|bytesl1|l1traffic", ""},
    [ROLE_SECONDS] = {"seconds", "time", "s",
                      "time|duration|runtime|elapsed|elapsedtime|totaltime|kerneltime|gputime|"
                      "executiontime|exectime|latency",
                      "mean|median|avg|average|meantime|mediantime|avgtime|averagetime"},
    [ROLE_INTENSITY] = {"intensity", "intensity", NULL,
                        "intensity|arithmeticintensity|operationalintensity|ai|oi", "arithintensity"},
    [ROLE_FLOP_RATE] = {"flop_rate", "FLOP rate", "FLOP/s",
                        "performance|perf|rate|throughput|achieved|attained|flops",
                        "measured|effective|actual"},
    [ROLE_BYTE_RATE] = {"bandwidth", "bandwidth", "B/s",
                        "bandwidth|bw|drambandwidth|rate|throughput|achieved|dram|drambw|hbm|hbmbw|"
                        "hbmbandwidth|mem|membw|memory|memorybandwidth",
                        "measured|effective|actual"},
    [ROLE_LAUNCHES] = {"launches", "launches", NULL, "launches|calls|invocations", ""},
    [ROLE_NAME] = {"name", "name", NULL,
                   "name|kernel|kernelname|function|label|workload|benchmark|routine|operator",
                   "layer|layername|op|opname|operation|test|case"},
    [ROLE_PRECISION] = {"precision", "precision", NULL, "precision", ""},
    [ROLE_DTYPE] = {"dtype", "dtype", NULL, "dtype|datatype", ""},
    [ROLE_SERIES] = {"series", "series", NULL, "series|ladder", ""},
    [ROLE_VARIANT] =
        {"variant", "variant", NULL,
         "variant|version|impl|implementation|config|configuration|algorithm|method|backend|size|"
         "problemsize|shape|m|n|k|batch|batchsize|seqlen|gpu|device|model",
         ""},
    [ROLE_NOTES] = {"notes", "notes", NULL, "notes|note|comment|comments|id|index|run|trial|iteration|date",
                    ""},
};

const char *table_role_key(Role role) {
    return roles[role].key;
}

const char *table_role_name(Role role) {
    return roles[role].name;
}

double table_unit(Role role, const char *unit) {
    double factor = NAN;
    if (role == ROLE_INTENSITY)
        return is_one_of(unit, "FLOP/B|FLOPs/B|FLOP/byte|FLOPs/byte|F/B|OP/B|OPs/byte") ? 1 : NAN;
    if (!roles[role].unit || unit_factor(unit, roles[role].unit, &factor))
        return factor;
    if (role == ROLE_FLOP_RATE && strchr(unit, '/') && unit_factor(unit, "OP/s", &factor))
        return factor;
    char whole[16]; /* a prefix alone: 2.5G; or a name in code, which has no slash: hbm_gbs */
    if (role != ROLE_SECONDS && is_one_of(unit, role == ROLE_BYTE_RATE ? "k|M|G|T|MBs|GBs|TBs" : "k|M|G|T") &&
        snprintf(whole, sizeof whole, "%c%s", *unit, roles[role].unit) > 0 &&
        unit_factor(whole, roles[role].unit, &factor))
        return factor;
    return NAN;
}

typedef struct {
    Role role; /* ROLE_COUNT for a column that is not read */
    double factor;
    bool bad_unit, weak;
} Heading;

static const Heading not_read = {ROLE_COUNT, NAN, false, false};

/* Other figures are in their base unit unless they name one. */
static bool needs_unit(Role role) {
    return role == ROLE_SECONDS || role == ROLE_FLOP_RATE || role == ROLE_BYTE_RATE;
}

static void squeeze(const char *text, size_t length, char label[HEADING_BYTES]) {
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        if (!strchr(" _-.#:,\n", text[i]))
            label[count++] = text[i];
    label[count] = '\0';
}

/* "(ms)", "in ms", "/ ms" and "gflop_per_s" as plain units. */
static void plain_unit(const char *text, char unit[HEADING_BYTES]) {
    size_t count = 0;
    text += strspn(text, " _-,/([\n");
    if (strncasecmp(text, "in ", 3) == 0 || strncasecmp(text, "in_", 3) == 0)
        text += 3;
    for (; *text; text++) {
        bool per = strncasecmp(text, "_per_", 5) == 0 || strncasecmp(text, " per ", 5) == 0;
        if (per || *text == '_')
            unit[count++] = '/';
        else if (!strchr(" ()[]", *text))
            unit[count++] = *text;
        text += per ? 4 : 0;
    }
    unit[count] = '\0';
}

/* With the label ending at `split`. */
static Heading heading_split_at(const char *text, size_t split) {
    char label[HEADING_BYTES], unit[HEADING_BYTES];
    squeeze(text, split, label);
    plain_unit(text + split, unit);
    Heading labelled = not_read;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        bool weak = *label && is_one_of(label, roles[role].weak_labels);
        if (*label && !weak && !is_one_of(label, roles[role].labels))
            continue;
        double factor = *unit ? table_unit(role, unit) : NAN;
        /* Alone, M is a size and GBS a global batch size. */
        bool needs_label = (strlen(unit) == 1 && role != ROLE_SECONDS) || is_one_of(unit, "MBs|GBs|TBs");
        if (!isnan(factor) && (*label || !needs_label))
            return (Heading){role, factor, false, weak};
        if (*label && labelled.role == ROLE_COUNT && !(weak && (*unit || needs_unit(role))) &&
            (!*unit || strpbrk(text + split, "([")))
            labelled = (Heading){role, NAN, *unit && role < ROLE_LAUNCHES, weak};
    }
    return labelled;
}

/* East Asian keyboards type full-width brackets and letters. A heading too long to be known becomes "". */
static size_t narrow(const char *cell, char text[HEADING_BYTES]) {
    size_t count = 0, length = strnlen(cell, HEADING_BYTES);
    for (const char *end = cell + (length < HEADING_BYTES ? length : 0); cell < end;) {
        const char *start = cell;
        uint32_t codepoint = utf8_next(&cell, end);
        if (codepoint > 0xff00 && codepoint < 0xff5f)
            text[count++] = (char)(codepoint - 0xff00 + ' ');
        else
            while (start < cell)
                text[count++] = *start++;
    }
    text[count] = '\0';
    return count;
}

/* A heading is a label, a unit, or one and then the other. */
static Heading heading_of(const char *cell) {
    char text[HEADING_BYTES] = "";
    size_t length = narrow(cell, text);
    Heading best = not_read;
    for (size_t split = 0; split <= length; split++) {
        if (split && split < length && !strchr(" _-,/([\n", text[split]))
            continue;
        Heading heading = heading_split_at(text, split);
        if (!isnan(heading.factor))
            return heading;
        if (heading.role != ROLE_COUNT && (best.role == ROLE_COUNT || best.bad_unit))
            best = heading;
    }
    if (!best.bad_unit && !needs_unit(best.role))
        best.factor = 1;
    return best;
}

static bool has(const TableHeader *header, Role role) {
    return header->columns[role] != NO_COLUMN;
}

bool table_header_uses(const TableHeader *header, size_t column) {
    bool used = false;
    for (Role role = 0; role < ROLE_COUNT; role++)
        used = used || header->columns[role] == column;
    for (size_t i = 0; i < header->variant_count; i++)
        used = used || header->variants[i] == column;
    return used;
}

PRINTF_LIKE(2, 3) static void set_problem(TableHeader *header, const char *format, ...) {
    SCOPED char *problem = FORMATTED(format);
    (void)snprintf(header->problem, sizeof header->problem, "%s", problem);
}

static void take_column(TableHeader *header, const Rows *row, size_t column, Heading heading) {
    const char *text = rows_cell(row, column), *key = roles[heading.role].key;
    if (heading.bad_unit)
        set_problem(header,
                    "the unit in the heading '%s' is not known; give one like ms, GFLOP, MB or GFLOP/s with "
                    "--columns '%s=%s:UNIT'",
                    text, key, text);
    if (heading.role == ROLE_VARIANT ||
        (heading.role == ROLE_NAME && has(header, ROLE_NAME) && heading.weak)) {
        if (header->variant_count < MOST_VARIANTS)
            header->variants[header->variant_count++] = column;
    } else if (!has(header, heading.role)) {
        header->columns[heading.role] = column;
        header->factors[heading.role] = heading.factor;
    } else if (heading.role < NUMERIC_ROLES && !heading.weak) {
        set_problem(header, "both '%s' and '%s' give the %s; choose one, as with --columns '%s=%s'",
                    rows_cell(row, header->columns[heading.role]), text, roles[heading.role].name, key, text);
    }
}

/* "GFLOPS" is a count to some and a rate to others. */
static bool is_count_or_rate(const char *text, Heading heading) {
    const char *word = strcasestr(text, "flops");
    return heading.role == ROLE_FLOPS && heading.factor > 1 && word == text + 1 && !word[strlen("flops")];
}

/* It is a rate unless the table needs a count. Then the spelling "GFLOPs" says that it is one, and bytes that
 * are given only as a rate say that it is not. */
static void take_count_or_rate(TableHeader *header, const Rows *row, size_t column) {
    const char *text = rows_cell(row, column);
    Heading heading = heading_of(text);
    bool beside_rate = has(header, ROLE_BYTE_RATE) && !has(header, ROLE_BYTES) && !strstr(text, "FLOPs");
    if (!has(header, ROLE_FLOP_RATE) &&
        (has(header, ROLE_FLOPS) || !has(header, ROLE_SECONDS) || beside_rate))
        heading.role = ROLE_FLOP_RATE;
    else if (!has(header, ROLE_FLOP_RATE) && !strstr(text, "FLOPs"))
        set_problem(
            header,
            "'%s' may be a count or a rate; say which with --columns 'flops=%s:%cFLOP' or 'flop_rate=%s'",
            text, text, toupper((unsigned char)*text), text);
    take_column(header, row, column, heading);
}

static size_t find_heading(const Rows *row, const char *text) {
    for (size_t i = 0; i < row->count; i++)
        if (strcasecmp(rows_cell(row, i), text) == 0)
            return i;
    return NO_COLUMN;
}

/* The unit that ends a heading such as "wall_ms", or what its role has without one. */
static double unit_in_heading(Role role, const char *cell) {
    char text[HEADING_BYTES] = "", unit[HEADING_BYTES];
    size_t length = narrow(cell, text);
    for (size_t split = 0; split < length; split++) {
        plain_unit(text + split, unit);
        if ((!split || strchr(" _-,/([", text[split])) &&
            (strlen(unit) > 1 || role == ROLE_SECONDS || strpbrk(text + split, "([")) &&
            !isnan(table_unit(role, unit)))
            return table_unit(role, unit);
    }
    return needs_unit(role) || (role < ROLE_LAUNCHES && strpbrk(cell, "([")) ? NAN : 1;
}

static void refuse_choice(TableHeader *header, const char *choice) {
    ScopedText keys = {0};
    for (Role role = 0; role < ROLE_NOTES; role++)
        text_add_item(&keys, roles[role].key);
    set_problem(header, "'%.40s' in --columns is not KEY=HEADING; the keys are %s", choice, keys.data);
}

/* Takes "KEY=HEADING", "KEY=HEADING:UNIT", or "KEY=" for none. False if the row lacks the heading. */
static bool take_choice(TableHeader *header, const Rows *row, char *choice, bool chosen[ROLE_COUNT]) {
    char *text = strchr(choice, '=');
    Role role = 0;
    while (text && role < ROLE_NOTES &&
           (strncmp(choice, roles[role].key, (size_t)(text - choice)) != 0 || roles[role].key[text - choice]))
        role++;
    if (!text || role == ROLE_NOTES) {
        refuse_choice(header, choice);
        return true;
    }
    chosen[role] = true;
    text++;
    char *unit = find_heading(row, text) == NO_COLUMN ? strrchr(text, ':') : NULL;
    if (unit)
        *unit++ = '\0';
    size_t column = find_heading(row, text);
    if (!*text || column == NO_COLUMN)
        return !*text;
    double factor = unit ? table_unit(role, unit) : unit_in_heading(role, text);
    if (unit && isnan(factor))
        set_problem(header, "'%.40s' in --columns is not a unit of %s", unit, roles[role].key);
    take_column(header, row, column, (Heading){role, factor, false, false});
    return true;
}

static bool take_choices(TableHeader *header, const Rows *row, const char *list, bool chosen[ROLE_COUNT]) {
    SCOPED char **choices = list_split(list, ',', NULL);
    bool found = true;
    for (char **choice = choices; found && *choice; choice++)
        found = take_choice(header, row, *choice, chosen);
    return found;
}

/* Returns the first column whose heading is not known. */
static size_t take_known_columns(TableHeader *header, const Rows *row, const bool chosen[ROLE_COUNT]) {
    Heading headings[256];
    size_t count = row->count < COUNT_OF(headings) ? row->count : COUNT_OF(headings);
    size_t undecided = NO_COLUMN, first_unknown = NO_COLUMN;
    for (size_t i = 0; i < count; i++) {
        headings[i] = not_read;
        if (table_header_uses(header, i))
            continue;
        Heading heading = heading_of(rows_cell(row, i));
        if (heading.role == ROLE_COUNT) {
            first_unknown = header->unknown++ ? first_unknown : i;
        } else if (undecided == NO_COLUMN && !chosen[ROLE_FLOP_RATE] &&
                   is_count_or_rate(rows_cell(row, i), heading)) {
            undecided = i;
        } else if (!chosen[heading.role]) {
            headings[i] = heading;
            if (!heading.weak)
                take_column(header, row, i, heading);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (headings[i].weak)
            take_column(header, row, i, headings[i]);
    if (undecided != NO_COLUMN)
        take_count_or_rate(header, row, undecided);
    return first_unknown;
}

/* A title in prose may hold such words too, so only real separators can do without a name heading. */
static void guess_name(TableHeader *header, const Rows *row, size_t first_unknown) {
    size_t column = first_unknown == NO_COLUMN ? 0 : first_unknown;
    for (Role role = 0; role < NUMERIC_ROLES; role++) { /* a name comes before the figures */
        if (header->columns[role] == 0)
            return;
        column = header->columns[role] < column ? 0 : column;
    }
    bool variant_first = header->variant_count && header->variants[0] == 0 && column == 0;
    if (row->separator == SEPARATOR_SPACES || (header->unknown > 2 && !variant_first))
        return;
    header->columns[ROLE_NAME] = column;
    header->name_guessed = true;
    header->unknown -= column == first_unknown;
}

/* Beside a count of launches, figures are totals, unless their heading or the time's says otherwise. */
static void find_means(TableHeader *header, const Rows *row, bool has_choices) {
    static const char mean[] = "mean|avg|average|median|p50|per call|per_call|/call|per launch|per_launch";
    bool mean_time = string_mentions(rows_cell(row, header->columns[ROLE_SECONDS]), mean);
    for (size_t i = 0; mean_time && !has_choices && i < row->count; i++)
        if (!table_header_uses(header, i) && string_mentions(rows_cell(row, i), "total"))
            set_problem(header,
                        "beside '%s' and '%s', the counts may be totals or means; choose the time that goes "
                        "with them, with --columns seconds=HEADING:UNIT",
                        rows_cell(row, header->columns[ROLE_SECONDS]), rows_cell(row, i));
    for (Role role = 0; role <= ROLE_SECONDS; role++) {
        const char *heading = rows_cell(row, header->columns[role]);
        header->per_launch[role] =
            has(header, role) &&
            (string_mentions(heading, mean) || (mean_time && !string_mentions(heading, "total|sum")));
    }
}

bool table_header_read(const Rows *row, const char *choices, TableHeader *header) {
    *header = (TableHeader){.width = row->count};
    for (Role role = 0; role < ROLE_COUNT; role++)
        header->columns[role] = NO_COLUMN;
    bool chosen[ROLE_COUNT] = {false};
    if (choices && !take_choices(header, row, choices, chosen))
        return false;
    if (header->problem[0])
        return true;
    size_t first_unknown = take_known_columns(header, row, chosen), figures = 0;
    for (Role role = 0; role < ROLE_LAUNCHES; role++)
        figures += has(header, role);
    if (figures < (choices || header->problem[0] ? 1 : 2))
        return false;
    if (has(header, ROLE_LAUNCHES))
        find_means(header, row, chosen[ROLE_SECONDS]);
    header->may_find_dtype = !chosen[ROLE_DTYPE] && !chosen[ROLE_PRECISION] && !has(header, ROLE_DTYPE) &&
                             !has(header, ROLE_PRECISION);
    if (!has(header, ROLE_NAME))
        guess_name(header, row, first_unknown);
    if (row->separator == SEPARATOR_SPACES && header->unknown && header->columns[ROLE_NAME] != 0 && !choices)
        return false;
    return has(header, ROLE_NAME);
}

void table_header_describe(const Rows *row, const TableHeader *header, Text *text) {
    bool obvious = true;
    for (size_t column = 0; column < header->width; column++) {
        Role role = 0;
        while (role < ROLE_VARIANT && header->columns[role] != column)
            role++;
        if (!table_header_uses(header, column) ||
            (role == ROLE_VARIANT && header->columns[ROLE_NOTES] == column))
            continue;
        obvious = obvious && strcasecmp(rows_cell(row, column), roles[role].key) == 0;
        list_printf(text, ",", "%s=%.64s", roles[role].key, rows_cell(row, column));
    }
    if (obvious)
        text_clear(text);
}
