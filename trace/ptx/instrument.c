/* A module's own level: its header, the hooks that it gains, and the heads of its functions. */
#include "trace/ptx/instrument.h"
#include "base/embedded.h"
#include "base/hash.h"
#include "base/memory.h"
#include "trace/ptx/ptx.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    PTX_BYTES_MAX = 256 << 20,
    FOREIGN_MAX = 4096,
    CACHE_BYTES_MAX = (PTX_SECTOR_BYTES * PTX_CACHE_SAMPLING / 2)
                      << PTX_CACHE_BITS, /* half the model's entries */
    LEAST_REGISTERS = 32,                /* any occupancy leaves a thread this many */
    LARGEST_GROUP_REGISTERS = 64,
    MOST_REGISTERS = 255,
};

/* PTX gives a thread no variable that its functions share, so a kernel leaves its sample for them in a table
 * with a place for each warp of the chip. */
#define WARP_TABLE ".weak .global .align 8 .u64 rafter_warp_samples[16384];\n"
#define FIND_WARP                                                                                            \
    "{\n.reg .b32 unit, warp;\n.reg .b64 at;\nmov.u32 unit, %smid;\nmov.u32 warp, %warpid;\n"                \
    "mad.lo.u32 warp, unit, 64, warp;\nand.b32 warp, warp, 16383;\n"                                         \
    "mov.u64 at, rafter_warp_samples;\nmad.wide.u32 at, warp, 8, at;\n"

static const PtxKernel *listed_kernel(const PtxModule *module, const PtxItem *item) {
    const PtxOptions *options = module->options;
    for (size_t i = 0; i < options->kernel_count && item->kind == ITEM_KERNEL; i++)
        if (slice_is(item->name, options->kernels[i].name))
            return &options->kernels[i];
    return NULL;
}

static bool is_counted(const PtxKernel *kernel) {
    return kernel && !kernel->counts_nothing;
}

/* The files of a toolkit, of the system and of Rafter's own dialect are left out: nobody edits those. */
static void read_file_name(PtxCode *code, const char *at) {
    static const char *const not_users[] = {"/targets/", "/usr/include/", "/cuda/include/", "-packages/",
                                            "/prelude.cu"};
    const uint64_t number = strtoul(ptx_token(&at).at, NULL, 10);
    const Slice quoted = ptx_token(&at);
    if (quoted.length <= 2)
        return;
    char *path = arena_format(&code->files.arena, "%.*s", quoted.length - 2, quoted.at + 1);
    for (size_t i = 0; i < COUNT_OF(not_users); i++)
        if (strstr(path, not_users[i]))
            return;
    map_put(&code->files, number, path);
}

/* A function that is declared and never defined is foreign, unless it is one of the driver's services. */
static void survey(PtxModule *module, const char *at) {
    for (PtxItem item; ptx_item(&at, &item);) {
        if (slice_starts(item.text, ".file"))
            read_file_name(module->code, item.text.at + strlen(".file"));
        module->has_counted_kernel |= item.body && is_counted(listed_kernel(module, &item));
        module->has_functions |= item.body && item.kind == ITEM_FUNCTION;
        const uint64_t name = slice_hash(item.name);
        if (item.body && map_get(&module->foreign, name))
            map_put(&module->foreign, name, NULL);
        else if (!item.body && item.kind == ITEM_FUNCTION && !slice_among(item.name, PTX_SERVICES))
            map_put(&module->foreign, name, module);
    }
}

static void add_hooks(const PtxModule *module, Text *out, const char *path) {
    const PtxCode *code = module->code;
    const struct {
        const char *name;
        uint64_t value;
    } constants[] = {
        {"SPACE_SHARED", SPACE_SHARED},
        {"HOOK_GENERIC", HOOK_GENERIC},
        {"HOOK_GLOBAL", HOOK_GLOBAL},
        {"HOOK_SHARED", HOOK_SHARED},
        {"HOOK_MATRIX", HOOK_MATRIX},
        {"HOOK_BULK", HOOK_BULK},
        {"BATCH_ENTRY_BYTES", BATCH_ENTRY_BYTES},
        {"BATCH_HOOK_SHIFT", BATCH_HOOK_SHIFT},
        {"STRIPE_MASK", PTX_STRIPES - 1},
        {"STRIPE_BYTES", sizeof(PtxStripe)},
        {"HOST_SECTORS", offsetof(PtxStripe, host_sectors)},
        {"DEADLINE", offsetof(PtxStripe, deadline_ns)},
        {"IS_LATE", offsetof(PtxStripe, is_late)},
        {"LIMIT_NS", module->options->limit_ns},
        {"HOST_RANGES", offsetof(PtxSample, host_ranges)},
        {"COUNTERS", offsetof(PtxSample, counters)},
        {"COUNTERS_MASK", ptx_stripe_count(code) - 1},
        {"COUNTERS_BYTES", ptx_stripe_bytes(code)},
        {"REQUEST_MASK", PTX_REQUESTS_MAX - 1},
        {"REQUEST_BYTES", sizeof(PtxRequestCounter)},
        {"LEAST_SECTORS", ptx_first_request(code) + offsetof(PtxRequestCounter, least_sectors)},
        {"LEAST_PASSES", ptx_first_request(code) + offsetof(PtxRequestCounter, least_passes)},
        {"CACHE", offsetof(PtxSample, cache)},
        {"CACHE_SHIFT", 64 - PTX_CACHE_BITS},
        {"CACHE_SAMPLING_MASK", PTX_CACHE_SAMPLING - 1},
        {"CACHE_ENTRIES", code->cache_bytes / PTX_SECTOR_BYTES / PTX_CACHE_SAMPLING},
        {"MISSES", offsetof(PtxSample, misses)},
        {"SKETCH_SHIFT", 64 - PTX_SKETCH_BITS},
        {"READ_SKETCH", offsetof(PtxSample, read)},
        {"WRITTEN_SKETCH", offsetof(PtxSample, written)},
        {"SAMPLE_BYTES", sizeof(PtxSample)},
        {"KEY_FACTOR", PLAN_KEY_FACTOR},
        {"SLOT_MASK", PLAN_SLOTS - 1},
        {"SLOT_BYTES", sizeof(PlanShape)},
        {"WARPS_SEEN", offsetof(PlanShape, warps_seen)},
        {"FIRST_SAMPLE", offsetof(PlanShape, first_sample)},
        {"SAMPLE_COUNT", offsetof(PlanShape, sample_count)},
        {"LAST_LAUNCH", offsetof(PlanShape, last_launch)},
        {"LAUNCHES", offsetof(PlanShape, launches)},
    };
    SCOPED char *text = code_without_comments(embedded_text(path));
    const char *at = text, *copied = text;
    for (Slice token; (token = ptx_token(&at)).length;)
        for (size_t i = 0; i < COUNT_OF(constants); i++)
            if (slice_is(token, constants[i].name)) {
                text_printf(out, "%.*s0x%" PRIx64, (int)(token.at - copied), copied, constants[i].value);
                copied = at;
            }
    text_add(out, copied);
}

/* The hooks need activemask, which came with PTX 6.2. */
static bool rewrite_header(const char **cursor, Text *out, long *architecture, Error *error) {
    char *end = NULL;
    if (!slice_is(ptx_token(cursor), ".version"))
        return FAIL(error, "it is not PTX: it does not start with .version");
    long major = strtol(*cursor, &end, 10), minor = *end == '.' ? strtol(end + 1, &end, 10) : 0;
    bool too_old = major < 6 || (major == 6 && minor < 2);
    const char *target = *cursor = end;
    bool has_target = slice_is(ptx_token(cursor), ".target");
    Slice token = ptx_token(cursor);
    *architecture = slice_starts(token, "sm_") ? strtol(token.at + 3, NULL, 10) : 0;
    while (token.length && *token.at != '.')
        token = ptx_token(cursor);
    if (!has_target || *architecture < 30 || !slice_is(token, ".address_size") ||
        !slice_is(ptx_token(cursor), "64"))
        return FAIL(error, "its PTX is not for 64-bit addresses on sm_30 or later");
    text_printf(out, ".version %ld.%ld%.*s\n", too_old ? 6 : major, too_old ? 2 : minor,
                (int)(*cursor - target), target);
    return true;
}

/* Registers are given out in eights. */
static unsigned register_limit(const PtxKernel *kernel) {
    unsigned limit = kernel->registers ? (kernel->registers + 7) / 8 * 8 : LARGEST_GROUP_REGISTERS;
    return limit < LEAST_REGISTERS ? LEAST_REGISTERS : limit > MOST_REGISTERS ? MOST_REGISTERS : limit;
}

/* Appends a function up to its opening brace, or the whole of a declaration. */
static void rewrite_head(const PtxModule *module, const PtxItem *item, const PtxKernel *kernel, Text *out) {
    const char *copied = item->text.at, *end = item->body ? item->body - 1 : copied + item->text.length;
    if (is_counted(kernel) && module->options->sampling == PTX_SAMPLE_AS_ARGUMENT) {
        const Slice before = item->parameters.at ? item->parameters : item->name;
        const char *split = before.at + before.length;
        text_add_bytes(out, copied, (size_t)(split - copied));
        text_printf(out, "%s\n.param .u64 .ptr .global .align 16 %.*s_rafter_sample\n%s",
                    !item->parameters.at                     ? "("
                    : slice_between(before.at, split).length ? ","
                                                             : "",
                    SLICE(item->name), item->parameters.at ? "" : ")");
        copied = split;
    }
    text_add_bytes(out, copied, (size_t)(end - copied));
    if (item->body && kernel && !item->limits_registers)
        text_printf(out, "\n.maxnreg %u\n", register_limit(kernel));
    text_add(out, item->body ? "{" : "\n");
}

/* The caller frees it. */
static char *find_sample(const PtxModule *module, const PtxItem *item, const PtxKernel *kernel) {
    Text code = {0};
    if (item->kind == ITEM_FUNCTION)
        text_add(&code, FIND_WARP "ld.volatile.global.u64 %rafter_sample, [at];\n}\n");
    else if (!is_counted(kernel))
        text_add(&code, "mov.b64 %rafter_sample, 0;\n");
    else if (module->options->sampling == PTX_SAMPLE_AS_ARGUMENT)
        text_printf(&code, "ld.param.u64 %%rafter_sample, [%s_rafter_sample];\n", kernel->name);
    else
        text_printf(&code,
                    "mov.b64 %%rafter_at, 0x%" PRIx64
                    ";\ncall (%%rafter_sample), rafter_find_sample, (%%rafter_at);\n",
                    hash_string(HASH_START, kernel->name));
    if (item->kind == ITEM_KERNEL && module->has_functions)
        text_add(&code, FIND_WARP "st.volatile.global.u64 [at], %rafter_sample;\n}\n");
    return text_take(&code);
}

/* A kernel whose address is taken is declared first, and the two heads must agree. */
static bool rewrite_items(const PtxModule *module, const char *at, Text *out, Error *error) {
    for (PtxItem item; ptx_item(&at, &item);) {
        const PtxKernel *kernel = listed_kernel(module, &item);
        rewrite_head(module, &item, kernel, out);
        if (!item.body)
            continue;
        SCOPED char *code = find_sample(module, &item, kernel);
        if (item.kind == ITEM_KERNEL &&
            !is_counted(kernel)) /* the functions that it calls must count nothing */
            text_printf(out, "\n.reg .b64 %%rafter_sample;\n%s%.*s\n", code, (int)(at - item.body),
                        item.body);
        else if (!ptx_instrument_body(module, &item, code, out))
            return FAIL(error, "its PTX ends within %.*s", item.name.length < 200 ? item.name.length : 200,
                        item.name.at);
    }
    return module->code->block_count <= PTX_BLOCKS_MAX ||
           FAIL(error, "its PTX has over %d basic blocks", PTX_BLOCKS_MAX);
}

bool ptx_instrument(const char *ptx, const PtxOptions *options, PtxCode *code, Text *out, Error *error) {
    if (strnlen(ptx, PTX_BYTES_MAX) == PTX_BYTES_MAX)
        return FAIL(error, "its PTX is over the limit of %d MiB", PTX_BYTES_MAX >> 20);
    code->id = (uint32_t)hash_string(HASH_START, ptx);
    code->cache_bytes = options->cache_bytes < CACHE_BYTES_MAX ? options->cache_bytes : CACHE_BYTES_MAX;
    PtxModule module = {.options = options, .code = code};
    SCOPED char *text = code_without_comments(ptx);
    ScopedText items = {0};
    const char *at = text;
    long architecture = 0;
    survey(&module, text);
    bool done = (module.foreign.count <= FOREIGN_MAX ||
                 FAIL(error, "its PTX declares over %d functions", FOREIGN_MAX)) &&
                (module.has_counted_kernel || UNSUPPORTED(error, "its PTX has no such kernel")) &&
                rewrite_header(&at, out, &architecture, error) && rewrite_items(&module, at, &items, error);
    map_free(&module.foreign);
    if (!done)
        return false;
    /* The hooks come first, but depend on how many counters the functions have taken. */
    add_hooks(&module, out, architecture >= 70 ? "trace/ptx/peers_match.ptx" : "trace/ptx/peers_shuffle.ptx");
    add_hooks(&module, out, "trace/ptx/hooks.ptx");
    if (options->sampling == PTX_SAMPLE_FROM_PLAN)
        add_hooks(&module, out, "trace/ptx/find_sample.ptx");
    text_add(out, module.has_functions ? WARP_TABLE : "");
    text_add(out, text_string(&items));
    return true;
}
