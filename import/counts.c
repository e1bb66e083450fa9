/* The work that the table of --counts states for a kernel. */
#include "import/readers.h"
#include <math.h>
#include <string.h>

/* The row that gives most of the kernel's name, or NULL. --per-launch adds " #1" to names. */
static const Point *find_row(const Record *table, const char *kernel) {
    const char *bare = string_starts_with(kernel, "void ") ? kernel + strlen("void ") : kernel;
    const Point *best = NULL;
    FOR_EACH (row, table->points, table->point_count) {
        size_t length = strlen(row->name);
        bool fits = strcmp(row->name, kernel) == 0 ||
                    (strncmp(row->name, bare, length) == 0 &&
                     (strchr("(<", bare[length]) || string_starts_with(bare + length, " #")));
        if (fits && (!best || length >= strlen(best->name)))
            best = row;
    }
    return best;
}

void import_state_counts(const Import *import, const char *kernel, Totals *totals) {
    const Point *row =
        import->counts && !totals->per_second ? find_row(import->counts->record, kernel) : NULL;
    if (!row)
        return;
    const double scale = totals->launches / fmax(row->launches, 1);
    if (!totals_have_flops(totals) && !isnan(row->flops)) {
        totals_set_flops(totals, roof_type_find(row->precision ? row->precision : "fp32"),
                         scale * row->flops);
        totals->flops_by = COUNTED_BY_DECLARED;
    }
    if (isnan(totals->bytes[LEVEL_DRAM]) && !isnan(row->bytes[LEVEL_DRAM])) {
        totals->bytes[LEVEL_DRAM] = scale * row->bytes[LEVEL_DRAM];
        totals->bytes_by = COUNTED_BY_DECLARED;
        totals->counted = COUNTED_DECLARED;
    }
}
