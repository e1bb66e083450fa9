/* Nsight Compute's units and numbers, gathered launch by launch. */
#include "base/hash.h"
#include "base/units.h"
#include "import/ncu/ncu.h"
#include <math.h>
#include <string.h>

const LaunchSource ncu_source = {
    "Nsight Compute",
    "collect them with rafter profile RESULT -- PROGRAM, or with ncu --set full --clock-control none --csv "
    "--page raw PROGRAM > profile.csv",
    .vendor = VENDOR_NVIDIA};

/* One word of a unit: "Kbyte", "usecond", "Ghz", "cycle". Prefixes are decimal. */
static double word_factor(const char *word) {
    double factor = 1;
    if (!*word || is_one_of(word, "inst|byte|cycle|sector|sectors|thread|block|register|warp|SM"))
        return 1;
    if (strcmp(word, "%") == 0)
        return 0.01;
    if (unit_factor(word, "s", &factor) || unit_factor(word, "B", &factor) ||
        unit_factor(word, "Hz", &factor))
        return factor;
    const char *prefix = strchr("KMGT", *word);
    if (prefix && is_one_of(word + 1, "inst|cycle|sector"))
        return pow(1000, (double)(5 - strlen(prefix)));
    return NAN;
}

static double unit_value(const char *unit) {
    char words[48];
    if (snprintf(words, sizeof words, "%s", unit) >= (int)sizeof words)
        return NAN;
    char *below = strchr(words, '/');
    if (below)
        *below++ = '\0';
    return word_factor(words) / (below ? word_factor(below) : 1);
}

/* Nsight Compute prints two or six decimals, never three, so 659,062 and 659.062 are both whole. Only a
 * spreadsheet drops zeros to make three; the file's grouped numbers then tell its decimal mark. */
static double number_in_locale(Ncu *ncu, const char *text, Number number) {
    if (number.decimal && strchr(text, number.decimal == '.' ? ',' : '.'))
        ncu->decimal = number.decimal;
    return number_value(number, ncu->decimal);
}

void ncu_store(Ncu *ncu, NcuSlot slot, const char *unit, const char *value) {
    if (slot == NCU_NO_SLOT)
        return;
    ncu->metrics += slot < NCU_WORK ? hash_bytes(HASH_START, &slot, sizeof slot)
                                    : hash_string(HASH_START, ncu->work[slot - NCU_WORK].name);
    Number number = number_scan(value);
    const char *instances = *number.rest == '(' || *number.rest == '{' ? number.rest : NULL;
    if (isnan(number.value) || (*number.rest && !instances)) {
        if (!number_is_absent(value) && !strstr(value, "nan") && !strstr(value, "inf"))
            lines_fail(&ncu->rows->lines, "'%.40s' is not a number; export the file again", value);
        return;
    }
    double factor = (slot == NCU_SECONDS || slot == NCU_ACTIVE_SECONDS) && !*unit ? NAN : unit_value(unit);
    if (isnan(factor))
        lines_fail(&ncu->rows->lines, "the unit '%.40s' is not known; export with --print-units base", unit);
    else if (number.value >= 0) /* a difference between two replays can fall below zero */
        ncu->values[slot] = fmax(number_in_locale(ncu, value, number) * factor,
                                 slot == NCU_TENSOR_BUSY ? ncu->values[slot] : 0);
}

void ncu_store_named(Ncu *ncu, const char *metric, const char *unit, const char *value) {
    if (strcmp(metric, "device__attribute_display_name") == 0)
        chip_set_name(&ncu->import->chip, value);
    else
        ncu_store(ncu, ncu_slot(ncu, metric, unit), unit, value);
}

void ncu_start_launch(Ncu *ncu, const char *kernel, const char *grid, const char *block,
                      const char *capability) {
    if (ncu->kernel.length && !ncu->rows->lines.failed) {
        Totals totals = ncu_totals(ncu);
        totals_scale(&totals, ncu->launches);
        totals.pass = ncu->pass = ncu->pass ? ncu->pass : ncu->metrics;
        reader_add(ncu->import, ncu->rows, &ncu_source, ncu->kernel.data, &totals);
        if (ncu->values[NCU_UNITS] > 0)
            ncu->import->chip.compute_units = ncu->values[NCU_UNITS];
    }
    text_set(&ncu->kernel, kernel);
    ncu->launches = 1;
    ncu->metrics = 0;
    for (size_t i = 0; i < NCU_SLOTS; i++)
        ncu->values[i] = NAN;
    ncu->values[NCU_GROUPS] = number_product(grid);
    ncu->values[NCU_GROUP_SIZE] = number_product(block);
    double version = number_scan(capability).value;
    if (version > 0 && version < 100)
        ncu->import->chip.capability = (int)lround(10 * version);
}

void ncu_start_run(Ncu *ncu) {
    ncu_start_launch(ncu, "", "", "", "");
    ncu->pass = 0;
}

void ncu_close(Ncu *ncu) {
    ncu_start_launch(ncu, "", "", "", "");
    map_free(&ncu->slots);
    text_free(&ncu->kernel);
}
