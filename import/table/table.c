#include "base/memory.h"
#include "base/stats.h"
#include "import/readers.h"
#include "import/table/header.h"
#include "record/measurements.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CONTRADICTION 1.5 /* a ratio that rounding does not explain */

static const LaunchSource source = {"table", "fill in the columns flops, bytes and seconds",
                                    .counted = COUNTED_DECLARED, .counted_by = COUNTED_BY_DECLARED};

typedef struct {
    Import *import;
    Rows *rows;
    TableHeader header;
    Arena arena; /* of the headings */
    char *headings[ROLE_COUNT], *variant_headings[MOST_VARIANTS];
    Text variant;
    double rates[ROOFS_MAX]; /* of the record's roofs */
    size_t row_count, first_kernel;
    double seconds;                /* of the rows so far */
    double (*above)[KERNEL_LIMIT]; /* by role, the figures of the rows since the last summary */
    size_t above_count[NUMERIC_ROLES];
    bool after_summary;
    char decimal;     /* the table's decimal mark, or 0 if no number shows it */
    Map units, roofs; /* by a cell's text: rows tend to repeat them, and looking one up is slow */
} TypedTable;

bool table_starts_at(const Import *import, const Rows *row) {
    TableHeader header;
    return table_header_read(row, import->options.columns, &header);
}

static const char *cell_of(const TypedTable *table, Role role) {
    return rows_cell(table->rows, table->header.columns[role]);
}

/* Looks ahead for a number such as 0,5 or 1.25, which says how to read 1,234 and 1.234. */
static void find_decimal_mark(TypedTable *table) {
    Lines *lines = &table->rows->lines;
    size_t header_line = lines->number;
    while (!table->decimal && rows_next(table->rows))
        for (Role role = 0; role < NUMERIC_ROLES && !table->decimal; role++)
            table->decimal = number_scan(cell_of(table, role)).decimal;
    if (!lines->failed)
        lines_return_to(lines, header_line);
}

static double refuse_cell(TypedTable *table, Role role, const char *reason) {
    lines_fail(&table->rows->lines, "'%.40s' in the %s column %s", cell_of(table, role),
               table_role_name(role), reason);
    return NAN;
}

static double cell_unit(TypedTable *table, Role role, const char *unit) {
    double *factors = map_obtain_named(&table->units, unit, NUMERIC_ROLES * sizeof *factors);
    return factors[role] > 0 ? factors[role] : (factors[role] = table_unit(role, unit));
}

static double read_figure(TypedTable *table, Role role) {
    const char *cell = cell_of(table, role);
    if (!*cell)
        return NAN;
    Number number = number_scan(cell);
    if (isnan(number.value))
        return number_is_absent(cell) ? NAN
                                      : refuse_cell(table, role, "is not a number; write it like 1.5e9");
    if (number.ambiguous && !table->decimal && (number.ambiguous == ',' || table->rows->separator == ';'))
        return refuse_cell(table, role, "may have decimals or thousands; write it like 1234 or 1.2340");
    if (role == ROLE_FLOPS && *number.rest && strcmp(number.rest + 1, "FLOPS") == 0)
        return refuse_cell(
            table, role,
            "looks like a rate; write a count like 15 TFLOP, or give --columns flop_rate=HEADING");
    double factor = *number.rest ? cell_unit(table, role, number.rest) : table->header.factors[role];
    if (isnan(factor))
        return refuse_cell(table, role,
                           *number.rest
                               ? "has a unit that does not fit; use one like ms, GFLOP, MB or GFLOP/s"
                               : "has no unit; put one in the heading, like time (ms), or in --columns, like "
                                 "seconds=HEADING:ms");
    double value = number_value(number, table->decimal ? table->decimal : '.') * factor;
    bool may_be_zero = role != ROLE_SECONDS && role != ROLE_LAUNCHES;
    if (value < 0 || isinf(value) || (value == 0 && !may_be_zero))
        return refuse_cell(table, role, "must be a finite number above zero");
    return value;
}

/* Of a type as code names it, such as torch.float16; or NULL. */
static const char *past_module(const char *cell) {
    const char *dot = strrchr(cell, '.');
    return dot && strncasecmp(cell, "tensor.", 7) != 0 && !roof_type_find(cell) ? dot + 1 : NULL;
}

/* NULL if it is not known. */
static const RoofType *find_roof(const char *cell) {
    static const struct {
        const char *roof, *names;
    } aliases[] = {{"fp32", "float|single|f32|float32|sp"},
                   {"fp64", "double|f64|float64|dp"},
                   {"fp16", "half|f16|float16|hp"},
                   {"bf16", "bfloat16"},
                   {"int32", "int|i32"},
                   {"int8", "i8"},
                   {"tensor.fp8", "float8|float8_e4m3fn|float8_e4m3fnuz|float8_e5m2|e4m3|e5m2"},
                   {"tensor.fp4", "nvfp4|mxfp4"}};
    cell = past_module(cell) ? past_module(cell) : cell;
    for (size_t i = 0; roof_type_at(i); i++) { /* a tensor roof may go by its type: tf32 */
        const char *name = roof_type_at(i)->name, *dot = strchr(name, '.');
        if (roof_type_at(i)->kind == ROOF_COMPUTE &&
            (is_one_of(cell, name) || (dot && is_one_of(cell, dot + 1))))
            return roof_type_at(i);
    }
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (is_one_of(cell, aliases[i].names))
            return roof_type_find(aliases[i].roof);
    return NULL;
}

static const RoofType *named_roof(TypedTable *table, Role role) {
    const RoofType **roof = map_obtain_named(&table->roofs, cell_of(table, role), sizeof *roof);
    if (!*roof)
        *roof = find_roof(number_is_absent(cell_of(table, role)) ? "fp32" : cell_of(table, role));
    if (!*roof)
        refuse_cell(table, role, "is not known; use one like fp64, fp32, fp16 or tensor.bf16");
    return *roof ? *roof : roof_type_find("fp32");
}

/* Under a heading such as "type", only a cell such as torch.float16 tells a data type from anything else. */
static void find_dtype_column(TypedTable *table) {
    TableHeader *header = &table->header;
    for (size_t i = 0; i < header->width && header->may_find_dtype; i++) {
        const char *cell = rows_cell(table->rows, i);
        if (table_header_uses(header, i) || !past_module(cell) || !find_roof(cell))
            continue;
        header->columns[ROLE_DTYPE] = i;
        header->may_find_dtype = false;
        record_warn(table->import->record,
                    "column %zu is read as the data's type; to leave it out, give --columns dtype=", i + 1);
    }
    header->may_find_dtype = false;
}

/* A precision names a roof. A dtype says only what the data are, so it takes that type's highest roof. */
static const RoofType *read_precision(TypedTable *table) {
    Role role = *cell_of(table, ROLE_PRECISION) || !*cell_of(table, ROLE_DTYPE) ? ROLE_PRECISION : ROLE_DTYPE;
    const RoofType *type = named_roof(table, role);
    if (role == ROLE_PRECISION && !past_module(cell_of(table, role)))
        return type;
    char name[48];
    (void)snprintf(name, sizeof name, "tensor.%s", type->name);
    const RoofType *tensor = roof_type_find(name);
    return tensor && table->rates[roof_type_index(tensor)] > fmax(table->rates[roof_type_index(type)], 0)
               ? tensor
               : type;
}

/* `product` should be `a` times `b`. */
static void check_product(TypedTable *table, const double *f, Role product, Role a, Role b) {
    double ratio = f[product] / (f[a] * f[b]);
    if (ratio > 0 && isfinite(ratio) && (ratio > CONTRADICTION || ratio < 1 / CONTRADICTION))
        lines_fail(&table->rows->lines,
                   "'%s' is %.3g times what '%s' and '%s' make it; check their units, or leave one out, as "
                   "with --columns %s=",
                   table->headings[product], ratio, table->headings[a], table->headings[b],
                   table_role_key(a));
}

static void fill(double *figure, double value) {
    if (isnan(*figure) && isfinite(value))
        *figure = value;
}

/* Each figure follows from two others; a second round reaches those that need a derived one. */
static void derive(double *f) {
    fill(&f[ROLE_BYTES], f[ROLE_READ_BYTES] + f[ROLE_WRITTEN_BYTES]);
    for (int round = 0; round < 2; round++) {
        fill(&f[ROLE_FLOPS], f[ROLE_FLOP_RATE] * f[ROLE_SECONDS]);
        fill(&f[ROLE_FLOPS], f[ROLE_INTENSITY] * f[ROLE_BYTES]);
        fill(&f[ROLE_BYTES], f[ROLE_BYTE_RATE] * f[ROLE_SECONDS]);
        fill(&f[ROLE_BYTES], f[ROLE_FLOPS] / f[ROLE_INTENSITY]);
        fill(&f[ROLE_SECONDS], f[ROLE_FLOPS] / f[ROLE_FLOP_RATE]);
        fill(&f[ROLE_SECONDS], f[ROLE_BYTES] / f[ROLE_BYTE_RATE]);
    }
}

/* Two tables that give the same main figures hold more launches, whatever other columns each has. */
static uint64_t pass_of(const TableHeader *header) {
    double f[NUMERIC_ROLES];
    for (Role role = 0; role < NUMERIC_ROLES; role++)
        f[role] = header->columns[role] == NO_COLUMN ? NAN : 1;
    derive(f);
    return (isnan(f[ROLE_SECONDS]) ? 1U : 0) | (isnan(f[ROLE_FLOPS]) ? 2U : 0) |
           (isnan(f[ROLE_BYTES]) ? 4U : 0);
}

static void take_figures(TypedTable *table, const double *given, const RoofType *roof, Totals *totals) {
    double f[NUMERIC_ROLES];
    for (Role role = 0; role < NUMERIC_ROLES; role++)
        f[role] = given[role] * (table->header.per_launch[role] ? fmax(given[ROLE_LAUNCHES], 1) : 1);
    check_product(table, f, ROLE_FLOPS, ROLE_FLOP_RATE, ROLE_SECONDS);
    check_product(table, f, ROLE_BYTES, ROLE_BYTE_RATE, ROLE_SECONDS);
    check_product(table, f, ROLE_FLOPS, ROLE_INTENSITY, ROLE_BYTES);
    check_product(table, f, ROLE_FLOP_RATE, ROLE_INTENSITY, ROLE_BYTE_RATE);
    totals->per_second = isnan(f[ROLE_SECONDS]) && isnan(f[ROLE_FLOPS]) && isnan(f[ROLE_BYTES]) &&
                         fmax(f[ROLE_FLOP_RATE], f[ROLE_BYTE_RATE]) > 0;
    if (totals->per_second)
        f[ROLE_SECONDS] = 1;
    derive(f);
    totals_set_flops(totals, roof, f[ROLE_FLOPS]);
    totals->bytes[LEVEL_DRAM] = f[ROLE_BYTES];
    totals->evidence.read_share = f[ROLE_READ_BYTES] / (f[ROLE_READ_BYTES] + f[ROLE_WRITTEN_BYTES]);
    totals->bytes[LEVEL_L2] = f[ROLE_L2_BYTES];
    totals->bytes[LEVEL_L1] = f[ROLE_L1_BYTES];
    totals->seconds = f[ROLE_SECONDS];
    totals->launches = fmax(f[ROLE_LAUNCHES], 1);
}

/* A row that has only units, under the header. */
static bool read_units(TypedTable *table) {
    bool found = false;
    Role unknown = NUMERIC_ROLES;
    for (Role role = 0; role < NUMERIC_ROLES; role++)
        if (!isnan(number_scan(cell_of(table, role)).value))
            return false;
    for (Role role = 0; role < NUMERIC_ROLES; role++) {
        char unit[32];
        const char *cell = cell_of(table, role);
        cell += strspn(cell, "([");
        (void)snprintf(unit, sizeof unit, "%.*s", (int)strcspn(cell, ")]"), cell);
        double factor = *unit ? table_unit(role, unit) : NAN;
        if (!isnan(factor))
            table->header.factors[role] = factor;
        else if (!number_is_absent(cell) && unknown == NUMERIC_ROLES)
            unknown = role;
        found = found || !isnan(factor);
    }
    if (unknown < NUMERIC_ROLES && (found || !*cell_of(table, ROLE_NAME)))
        return !lines_fail(&table->rows->lines,
                           "the unit '%.40s' under '%s' is not known; write one like ms, GFLOP or MB, or "
                           "remove the row and give --columns '%s=%s:UNIT'",
                           cell_of(table, unknown), table->headings[unknown], table_role_key(unknown),
                           table->headings[unknown]);
    return found;
}

/* Comments, footnotes and rules, as in a Markdown table. */
static bool is_remark(const TypedTable *table) {
    const char *line = text_string(&table->rows->lines.line);
    if (table->rows->count == 1 || !line[strspn(line, "|-:=+,; \t")])
        return true;
    for (Role role = 0; role < NUMERIC_ROLES && *line == '#'; role++)
        if (!isnan(number_scan(cell_of(table, role)).value))
            return false;
    return *line == '#';
}

static bool check_width(TypedTable *table) {
    Rows *rows = table->rows;
    bool by_spaces = rows->separator == SEPARATOR_GAP || rows->separator == SEPARATOR_SPACES;
    if (rows->count == table->header.width || (rows->count < table->header.width && !by_spaces))
        return true;
    return lines_fail(&rows->lines,
                      "%zu cells under %zu headings; put quotes round a name or number that holds %s",
                      rows->count, table->header.width, by_spaces ? "a space" : "the separator");
}

/* "Sum" may be a kernel, so it is a row of totals only if it adds up. */
static bool adds_up_rows(const TypedTable *table, const Totals *totals) {
    const char *name = cell_of(table, ROLE_NAME);
    bool adds_up = table->row_count > 1 && fabs(totals->seconds / table->seconds - 1) < 0.01;
    return adds_up && (is_one_of(name, "|sum|sum:|all|overall") || strcasestr(name, "total"));
}

/* The statistic that a row's name may stand for, or NaN. */
static double statistic(const char *name, const double *values, size_t count) {
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    if (is_one_of(name, "mean|avg|average"))
        return stats_mean(values, count);
    if (is_one_of(name, "median"))
        return stats_median(values, count);
    return is_one_of(name, "min|minimum") ? least : is_one_of(name, "max|maximum") ? most : NAN;
}

/* "Max" and "mean" may be kernels, so each figure must be that statistic of the rows above, which must
 * differ. */
static bool summarises_rows(const TypedTable *table, const char *name, const double *f) {
    double rounding = is_one_of(name, "mean|avg|average|median") ? 0.02 : 1e-9;
    bool differ = false;
    for (Role role = 0; role < ROLE_LAUNCHES; role++) {
        const double *values = table->above[role];
        size_t count = table->above_count[role];
        if (isnan(f[role]) || !count)
            continue;
        if (!(fabs(f[role] - statistic(name, values, count)) <= rounding * f[role]))
            return false;
        differ = differ || statistic("max", values, count) > 1.05 * statistic("min", values, count);
    }
    return differ;
}

/* Reads the row's figures into `f`, unless it is a summary of other rows. */
static bool read_figures(TypedTable *table, double *f) {
    char name[16];
    const char *cell = cell_of(table, ROLE_NAME) + strspn(cell_of(table, ROLE_NAME), "*");
    size_t length = strcspn(cell, "*:");
    if (length >= sizeof name || cell[length + strspn(cell + length, "*:")])
        length = 0;
    memcpy(name, cell, length);
    name[length] = '\0';
    /* Kernels are named as in code, and a spreadsheet's summaries with a capital. */
    bool may_be = is_one_of(name, "mean|avg|average|median|min|minimum|max|maximum|std"),
         has_capital = *name >= 'A' && *name <= 'Z';
    if ((may_be && table->after_summary && (has_capital || is_one_of(name, "std"))) ||
        (table->row_count && has_capital && is_one_of(name, "average")) ||
        (table->row_count &&
         is_one_of(name, "total|totals|grand total|subtotal|geomean|geometric mean|stdev|stddev|std dev")))
        return false; /* such a row may hold anything */
    for (Role role = 0; role < NUMERIC_ROLES; role++)
        f[role] = table->header.columns[role] == NO_COLUMN ? NAN : read_figure(table, role);
    if (may_be && (has_capital || table->row_count > 2) && summarises_rows(table, name, f))
        return false;
    for (Role role = 0; role < NUMERIC_ROLES; role++) {
        table->above_count[role] *= !table->after_summary;
        if (!isnan(f[role]) && table->above_count[role] < KERNEL_LIMIT)
            table->above[role][table->above_count[role]++] = f[role];
    }
    return true;
}

/* What keeps rows of one name apart, one line for each. */
static const char *variant_of(TypedTable *table, const RoofType *roof) {
    Text *variant = &table->variant;
    text_set(variant, roof->name);
    text_add(variant, "\n");
    text_add(variant, cell_of(table, ROLE_SERIES));
    for (size_t i = 0; i < table->header.variant_count; i++) {
        const char *cell = rows_cell(table->rows, table->header.variants[i]);
        bool numeric = *cell >= '0' && *cell <= '9';
        text_printf(variant, "\n%s%s%.*s", numeric ? table->variant_headings[i] : "", numeric ? "=" : "",
                    (int)strcspn(cell, "\n"), cell);
    }
    return variant->data;
}

/* A column that is not known may be the one that tells the rows apart. */
static void check_name(TypedTable *table, bool repeated) {
    const char *name = cell_of(table, ROLE_NAME);
    if (!table->header.unknown)
        return;
    if (table->header.name_guessed && (repeated || !name[strspn(name, "0123456789.,")]))
        lines_fail(
            &table->rows->lines,
            "'%.40s' under '%s' %s, so that may not be the column of names; give --columns name=HEADING",
            name, table->headings[ROLE_NAME], repeated ? "comes again" : "is a number");
    else if (repeated)
        record_warn(table->import->record, "rows of one name are summed; if another column tells them apart, "
                                           "give --columns variant=HEADING");
}

static void add_row(TypedTable *table, const Totals *blank) {
    Import *import = table->import;
    const RoofType *roof = NULL;
    Totals totals = *blank;
    double figures[NUMERIC_ROLES];
    find_dtype_column(table);
    bool is_kernel = read_figures(table, figures);
    if (is_kernel)
        take_figures(table, figures, roof = read_precision(table), &totals);
    table->after_summary = !is_kernel || adds_up_rows(table, &totals);
    if (table->after_summary) {
        record_warn(import->record,
                    "the row '%.40s' is left out, as a total or a statistic; rename it if it is a kernel",
                    cell_of(table, ROLE_NAME));
        return;
    }
    Error error;
    const Pass *pass =
        import_add(import, &source, cell_of(table, ROLE_NAME), variant_of(table, roof), &totals, &error);
    if (!pass) {
        lines_fail(&table->rows->lines, "%s", error.message);
        return;
    }
    check_name(table, pass->kernel->number >= table->first_kernel && pass->totals.launches > totals.launches);
    if (!pass->kernel->series && *cell_of(table, ROLE_SERIES))
        pass->kernel->series = arena_copy(&import->kernels.arena, cell_of(table, ROLE_SERIES));
    if (totals.per_second)
        record_warn(import->record,
                    "the table gives rates but no times, so its counts are those of one second");
    table->row_count++;
    table->seconds += totals.seconds;
}

static void read_header(TypedTable *table) {
    arena_free(&table->arena);
    table_header_read(table->rows, table->import->options.columns, &table->header);
    for (Role role = 0; role < ROLE_COUNT; role++)
        table->headings[role] = arena_copy(&table->arena, cell_of(table, role));
    for (size_t i = 0; i < table->header.variant_count; i++)
        table->variant_headings[i] =
            arena_copy(&table->arena, rows_cell(table->rows, table->header.variants[i]));
    if (table->header.problem[0])
        lines_fail(&table->rows->lines, "%s", table->header.problem);
    if (table->header.per_launch[ROLE_SECONDS])
        record_warn(table->import->record,
                    "'%.40s' is the time of one launch, so FLOPs and bytes are read as those of one launch "
                    "too; put 'total' in the heading of any that is not",
                    table->headings[ROLE_SECONDS]);
}

/* Where a main column is absent, it may be there under a heading that is not known. */
static void warn_of_skipped_headings(const TypedTable *table) {
    const size_t *columns = table->header.columns;
    if (columns[ROLE_FLOPS] != NO_COLUMN && columns[ROLE_SECONDS] != NO_COLUMN &&
        (columns[ROLE_BYTES] != NO_COLUMN || columns[ROLE_READ_BYTES] != NO_COLUMN))
        return;
    ScopedText list = {0};
    for (size_t i = 0; i < table->header.width && list.length < 140; i++) {
        SCOPED char *heading = utf8_shorten(rows_cell(table->rows, i), 40);
        if (*heading && !table_header_uses(&table->header, i))
            list_printf(&list, ", ", "'%s'", heading);
    }
    if (list.length)
        record_warn(table->import->record,
                    "these columns were skipped: %s; to read one, give --columns KEY=HEADING", list.data);
}

static void read_table(Import *import, Rows *rows) {
    TypedTable table = {import, rows, .first_kernel = import->kernels.count};
    Totals blank = totals_unknown();
    table.above = allocate(NUMERIC_ROLES, sizeof *table.above);
    for (size_t i = 0; roof_type_at(i); i++)
        table.rates[i] = record_value(import->record, roof_probe_id(roof_type_at(i)));
    read_header(&table);
    blank.pass = pass_of(&table.header);
    table_header_describe(rows, &table.header, &import->columns_taken);
    warn_of_skipped_headings(&table);
    find_decimal_mark(&table);
    for (bool first = true; rows_next(rows);) {
        if (is_remark(&table))
            continue;
        if (strcmp(cell_of(&table, ROLE_NAME), table.headings[ROLE_NAME]) == 0 &&
            table_starts_at(import, rows))
            read_header(&table);
        else if (!(first && read_units(&table)) && check_width(&table))
            add_row(&table, &blank);
        first = false;
    }
    arena_free(&table.arena);
    free(table.above);
    text_free(&table.variant);
    map_free(&table.units);
    map_free(&table.roofs);
}

const Reader table_reader = {&source, .read = read_table};
