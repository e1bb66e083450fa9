/* Each basic block counts the warps that enter it and their idle lanes. With what each instruction costs,
 * that gives the FLOPs and all else, line by line. Each request to memory calls a hook of hooks.ptx. */
#include "trace/ptx/instrument.h"
#include "trace/ptx/ptx.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WARP_THREADS = 32, WAITING_MAX = 64 };
enum { UNBATCHED_REQUESTS_MAX = 128, TURNS_PER_LOOK = 1024 };

typedef struct {
    const PtxModule *module;
    PtxCode *code;
    Text *out;
    bool is_kernel, in_block;
    uint32_t block;
    const char *file;
    uint32_t line;

    /* ptxas may fuse a multiply with a later add, but not across a call, and the result would then be rounded
     * differently. Nor does the carry outlive a call. So after either, the hooks wait for the block's end. */
    bool hooks_wait;
    Text waiting_calls;
    int waiting_count;

    /* The time that ptxas takes grows faster than the number of calls. So a kernel with many requests lists
     * them in local memory, and calls once for each batch. A function does not, since it may be recursive. */
    bool batches;

    /* ptxas drops the loads whose values a dry copy never uses. So it stages no data in shared memory that it
     * does not need, which would also leave that data in L2, and speed up the launch that is timed next. */
    bool skips_shared_stores;

    Map registers; /* by register_key, whether each is a predicate */
    Map labels;    /* those so far */
} Body;

/* One declaration may be of many that differ only in their numbers. */
static uint64_t register_key(Slice name) {
    while (name.length && name.at[name.length - 1] >= '0' && name.at[name.length - 1] <= '9')
        name.length--;
    return slice_hash(name);
}

/* Inline assembly may name its registers as it likes, and a later declaration hides an earlier one. */
static void declare_registers(Body *body, Slice declaration) {
    bool is_predicate = false;
    for (Slice token; slice_token(&declaration, &token);) {
        is_predicate |= slice_is(token, ".pred");
        if (!strchr(".,<>;0123456789", *token.at))
            *(bool *)map_obtain(&body->registers, register_key(token), sizeof(bool)) = is_predicate;
    }
}

static bool is_register(const Body *body, Slice name) {
    return slice_starts(name, "%") || map_get(&body->registers, register_key(name));
}

static void call_hooks(Body *body) {
    if (body->batches && body->waiting_count)
        text_printf(body->out,
                    "mov.u64 %%rafter_at, rafter_list;\n"
                    "call rafter_batch, (%%rafter_sample, %u, %%rafter_at, %d);\n",
                    body->code->request_count - (unsigned)body->waiting_count, body->waiting_count);
    text_add(body->out, text_string(&body->waiting_calls));
    text_clear(&body->waiting_calls);
    body->waiting_count = 0;
}

static void end_block(Body *body) {
    call_hooks(body);
    body->hooks_wait = body->in_block = false;
}

/* The warp's first active lane counts for all. */
static void begin_block(Body *body) {
    body->in_block = true;
    body->block = body->code->block_count++;
    const size_t at = body->block * sizeof(PtxBlockCounter);
    text_printf(body->out,
                "activemask.b32 %%rafter_lanes;\nmov.u32 %%rafter_index, %%lanemask_lt;\n"
                "and.b32 %%rafter_index, %%rafter_index, %%rafter_lanes;\n"
                "setp.eq.and.u32 %%rafter_if, %%rafter_index, 0, %%rafter_counts;\n"
                "@%%rafter_if red.global.add.u64 [%%rafter_counters+%zu], 1;\n"
                "not.b32 %%rafter_lanes, %%rafter_lanes;\npopc.b32 %%rafter_index, %%rafter_lanes;\n"
                "setp.ne.and.u32 %%rafter_if, %%rafter_index, 0, %%rafter_if;\n"
                "cvt.u64.u32 %%rafter_at, %%rafter_index;\n"
                "@%%rafter_if red.global.add.u64 [%%rafter_counters+%zu], %%rafter_at;\n",
                at + offsetof(PtxBlockCounter, warps), at + offsetof(PtxBlockCounter, idle_lanes));
}

/* At a thread's start, and now and then in its loops. Once it is late it counts nothing more. It must still
 * do its work, since others may wait for it. */
static void look_at_clock(Body *body) {
    if (body->module->options->limit_ns)
        text_printf(
            body->out,
            "and.b32 %%rafter_index, %%rafter_turns, %d;\nadd.u32 %%rafter_turns, %%rafter_turns, 1;\n"
            "setp.eq.u32 %%rafter_if, %%rafter_index, 0;\n"
            "@%%rafter_if call (%%rafter_index), rafter_stops, (%%rafter_sample);\n"
            "setp.ne.and.u32 %%rafter_if, %%rafter_index, 0, %%rafter_if;\n"
            "@%%rafter_if mov.b64 %%rafter_sample, 0;\nsetp.ne.u64 %%rafter_counts, %%rafter_sample, 0;\n",
            TURNS_PER_LOOK - 1);
}

/* Sets %rafter_if: this launch is counted, and this thread runs the instruction. */
static void test_guard(Body *body, Slice guard) {
    text_printf(body->out, "setp.ne%s.u64 %%rafter_if, %%rafter_sample, 0%s%.*s;\n",
                guard.length ? ".and" : "", guard.length ? ", " : "", SLICE(guard));
}

static uint32_t count_guard(Body *body, Slice guard) {
    test_guard(body, guard);
    text_printf(body->out, "@%%rafter_if red.global.add.u64 [%%rafter_counters+%zu], 1;\n",
                body->code->block_count * sizeof(PtxBlockCounter));
    return body->code->block_count++;
}

/* A thread that exits from a called function is never seen to finish, so its launch stays uncounted. */
static void finish_thread(Body *body, Slice guard) {
    end_block(body);
    if (!body->is_kernel)
        return;
    test_guard(body, guard);
    text_printf(body->out,
                "mov.u32 %%rafter_index, %%smid;\nand.b32 %%rafter_index, %%rafter_index, %d;\n"
                "mad.wide.u32 %%rafter_at, %%rafter_index, %zu, %%rafter_sample;\n"
                "@%%rafter_if st.global.u32 [%%rafter_at+%zu], %" PRIu32 ";\n"
                "@%%rafter_if red.global.add.u64 [%%rafter_at+%zu], 1;\n",
                PTX_STRIPES - 1, sizeof(PtxStripe), offsetof(PtxStripe, code), body->code->id,
                offsetof(PtxStripe, finished_threads));
}

/* An address is a register, a variable or a number, and perhaps an offset. */
static void load_address(Body *body, const PtxRequest *request, int slot) {
    const char *at = request->address.at;
    Slice base = ptx_token(&at), offset = slice_between(at, request->address.at + request->address.length);
    /* A register that points into shared memory has 32 bits or 64, and cvt takes either. */
    bool narrow = request->space == SPACE_SHARED && is_register(body, base);
    text_printf(body->out, "%s %%rafter_address%d, %.*s;\n", narrow ? "cvt.u64.u32" : "mov.u64", slot,
                SLICE(base));
    if (offset.length)
        text_printf(body->out, "add.s64 %%rafter_address%d, %%rafter_address%d, 0%.*s;\n", slot, slot,
                    SLICE(offset));
}

/* Whether this lane takes part. */
static void load_participation(Body *body, Slice guard, const PtxRequest *request, int slot) {
    Text *out = body->out;
    const bool *is_predicate = map_get(&body->registers, register_key(request->fill));
    text_printf(out, "mov.b32 %%rafter_on%d, %d;\n", slot, !guard.length);
    if (guard.length)
        text_printf(out, "@%.*s mov.b32 %%rafter_on%d, 1;\n", SLICE(guard), slot);
    if (slice_starts(request->fill, "!") || (request->fill.length && is_predicate && *is_predicate))
        text_printf(out, "@%.*s mov.b32 %%rafter_on%d, 0;\n", SLICE(request->fill), slot);
    else if (request->fill.length)
        text_printf(out, "setp.eq.u32 %%rafter_if, %.*s, 0;\n@%%rafter_if mov.b32 %%rafter_on%d, 0;\n",
                    SLICE(request->fill), slot);
    if (request->lanes && request->lanes < WARP_THREADS)
        text_printf(out,
                    "mov.u32 %%rafter_index, %%laneid;\nsetp.ge.u32 %%rafter_if, %%rafter_index, %u;\n"
                    "@%%rafter_if mov.b32 %%rafter_on%d, 0;\n",
                    request->lanes, slot);
}

static void call_later(Body *body, PtxHook hook, unsigned form, int slot) {
    static const char *const names[] = {[HOOK_GENERIC] = "generic",
                                        [HOOK_GLOBAL] = "global",
                                        [HOOK_SHARED] = "shared",
                                        [HOOK_MATRIX] = "matrix",
                                        [HOOK_BULK] = "bulk"};
    text_printf(
        &body->waiting_calls,
        "call rafter_%s, (%%rafter_sample, %u, %%rafter_address%d, %%rafter_size%d, %u, %%rafter_on%d);\n",
        names[hook], body->code->request_count, slot, slot, form, slot);
}

/* As rafter_batch unpacks it. A lane that takes no part has no use. A launch that is not counted stores too,
 * since a guard on each store would nearly double the time to compile. */
static void add_to_batch(Body *body, PtxHook hook, unsigned form, int slot) {
    text_printf(body->out,
                "mul.lo.u32 %%rafter_index, %%rafter_on%d, %u;\n"
                "or.b32 %%rafter_index, %%rafter_index, %u;\n"
                "mov.b64 %%rafter_at, {%%rafter_size%d, %%rafter_index};\n"
                "st.local.v2.u64 [rafter_list+%d], {%%rafter_address%d, %%rafter_at};\n",
                slot, form & (USE_READ | USE_WRITE), (unsigned)hook << BATCH_HOOK_SHIFT | (form & ~3U), slot,
                slot * BATCH_ENTRY_BYTES, slot);
}

static void count_request(Body *body, Slice guard, const PtxRequest *request) {
    int slot = body->waiting_count++;
    load_address(body, request, slot);
    load_participation(body, guard, request, slot);
    unsigned form = request->use, size = request->bytes;
    if (request->rows) { /* as rafter_matrix unpacks it */
        form |=
            request->space << 2 | request->element_bits << 4 | request->rows << 12 | request->row_bytes << 20;
        size = request->row_bytes * 8 / request->element_bits;
    }
    if (request->size.length)
        text_printf(body->out, "mov.b32 %%rafter_size%d, %.*s;\n", slot, SLICE(request->size));
    else
        text_printf(body->out, "mov.b32 %%rafter_size%d, %u;\n", slot, size);
    PtxHook hook = request->rows                    ? HOOK_MATRIX
                   : request->size.length           ? HOOK_BULK
                   : request->space == SPACE_GLOBAL ? HOOK_GLOBAL
                   : request->space == SPACE_SHARED ? HOOK_SHARED
                                                    : HOOK_GENERIC;
    (body->batches ? add_to_batch : call_later)(body, hook, form, slot);
    body->code->request_count++;
    if (!(body->hooks_wait || body->batches) || body->waiting_count == WAITING_MAX)
        call_hooks(body);
}

/* A store that also signals a barrier does more. */
static bool only_stores_to_shared(const PtxStatement *instruction, const PtxEffect *effect) {
    const PtxRequest *request = effect->requests;
    return effect->request_count && request->space == SPACE_SHARED && request->use == USE_WRITE &&
           !slice_has(instruction->opcode, "mbarrier");
}

/* False if the instruction is to be left out. */
static bool count_instruction(Body *body, const PtxStatement *instruction) {
    PtxEffect effect = ptx_effect(instruction);
    const Slice guard = instruction->guard;
    if (slice_is(effect.name, "call") && map_get(&body->module->foreign, slice_hash(ptx_callee(instruction))))
        effect = (PtxEffect){{.unknown_flops = true, .unknown_bytes = true}, .name = {"external calls", 14}};
    if (!body->in_block)
        begin_block(body);
    const PtxCost *cost = &effect.cost;
    const bool guard_matters = guard.length && (cost->flops || cost->local_bytes || cost->is_atomic ||
                                                cost->unknown_flops || cost->unknown_bytes);
    PtxCode *code = body->code;
    PtxStep *step = ARENA_APPEND(&code->files.arena, code->steps, code->step_count);
    *step = (PtxStep){.cost = *cost,
                      .block = body->block,
                      .guard_block = guard_matters ? count_guard(body, guard) : body->block,
                      .first_request = code->request_count,
                      .request_count = effect.request_count,
                      .file = body->file,
                      .line = body->line};
    (void)snprintf(step->name, sizeof step->name, "%.*s", SLICE(effect.name));
    for (unsigned i = 0; i < effect.request_count; i++)
        count_request(body, guard, &effect.requests[i]);

    body->hooks_wait |= effect.binds_later;
    if (slice_among(effect.name, "ret exit"))
        finish_thread(body, guard);
    else if (slice_among(effect.name, "bra brx"))
        end_block(body);
    if (slice_is(effect.name, "bra") && map_get(&body->labels, slice_hash(instruction->operands[0])))
        look_at_clock(body);
    return !(body->module->options->is_dry && ptx_writes_global(&effect)) &&
           !(body->skips_shared_stores && only_stores_to_shared(instruction, &effect));
}

/* `at` is at a file's number, a line and a column. False for a file that is not the user's. */
static bool move_to_line(Body *body, const char *at) {
    char *end = NULL;
    const char *file = map_get(&body->code->files, strtoul(at, &end, 10));
    const uint32_t line = (uint32_t)strtoul(end, NULL, 10);
    if (!file || !line)
        return false;
    body->file = file;
    body->line = line;
    return true;
}

/* A toolkit's function, such as atomicAdd, counts at the line that calls it. What follows the column names
 * sections that a copy of a kernel lacks, so it is dropped. */
static void follow_source(Body *body, Slice *directive) {
    const char *inlined =
        memmem(directive->at, (size_t)directive->length, "inlined_at", strlen("inlined_at"));
    if (!move_to_line(body, directive->at + strlen(".loc")) && inlined)
        move_to_line(body, inlined + strlen("inlined_at"));
    Slice rest = *directive;
    slice_split(&rest, ',', directive);
}

/* Reads ahead for what the body's start must declare. False if it has no end. */
static bool look_ahead(Body *body, const char *at) {
    size_t requests = 0;
    for (int depth = 1; depth;) {
        PtxStatement statement = ptx_statement(&at);
        if (statement.kind == STATEMENT_BROKEN)
            return false;
        depth += (statement.kind == STATEMENT_OPEN) - (statement.kind == STATEMENT_CLOSE);
        requests += statement.kind == STATEMENT_INSTRUCTION ? ptx_effect(&statement).request_count : 0;
    }
    body->batches = body->is_kernel && requests > UNBATCHED_REQUESTS_MAX;
    return true;
}

/* Such a label is no place to jump to, and may stand within the sequence of a call. */
static bool names_directive(const char *after_label) {
    return slice_among(ptx_token(&after_label), ".callprototype .calltargets .branchtargets");
}

static void begin(Body *body, const char *find_sample) {
    if (body->batches)
        text_printf(body->out, "\n.local .align 16 .b8 rafter_list[%d];", WAITING_MAX * BATCH_ENTRY_BYTES);
    text_printf(
        body->out,
        "\n.reg .b64 %%rafter_sample, %%rafter_counters, %%rafter_at, %%rafter_address<%d>;\n"
        ".reg .b32 %%rafter_index, %%rafter_lanes, %%rafter_turns, %%rafter_size<%d>, %%rafter_on<%d>;\n"
        ".reg .pred %%rafter_if, %%rafter_counts;\n%s"
        "setp.ne.u64 %%rafter_counts, %%rafter_sample, 0;\nmov.b32 %%rafter_turns, 0;\n"
        "call (%%rafter_counters), rafter_counters, (%%rafter_sample);\n",
        WAITING_MAX, WAITING_MAX, WAITING_MAX, find_sample);
    look_at_clock(body);
}

bool ptx_instrument_body(const PtxModule *module, const PtxItem *function, const char *find_sample,
                         Text *out) {
    Body body = {module, module->code, out, .is_kernel = function->kind == ITEM_KERNEL};
    const char *at = function->body;
    if (!look_ahead(&body, at))
        return false;
    body.skips_shared_stores = module->options->is_dry && body.is_kernel && ptx_runs_without_shared(at);
    begin(&body, find_sample);
    for (int depth = 1; depth;) {
        PtxStatement statement = ptx_statement(&at);
        depth += (statement.kind == STATEMENT_OPEN) - (statement.kind == STATEMENT_CLOSE);
        if (statement.kind == STATEMENT_INSTRUCTION && !count_instruction(&body, &statement))
            continue;
        if (statement.kind == STATEMENT_LABEL)
            map_put(&body.labels, slice_hash(statement.opcode), &body);
        if (statement.kind == STATEMENT_LABEL && !names_directive(at))
            end_block(&body);
        else if (slice_is(statement.opcode, ".reg"))
            declare_registers(&body, statement.arguments);
        else if (slice_is(statement.opcode, ".loc"))
            follow_source(&body, &statement.text);
        else if (!depth) /* a function may end with no ret */
            finish_thread(&body, statement.guard);
        text_add_bytes(out, statement.text.at, (size_t)statement.text.length);
        text_add(out, "\n");
    }
    map_free(&body.registers);
    map_free(&body.labels);
    text_free(&body.waiting_calls);
    return true;
}
