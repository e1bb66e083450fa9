/* A dry copy's loads find the memory as it was before the launch. That is what the kernel itself finds,
 * unless a load comes after a write, competes with other threads' writes, or waits for one. Such a value is
 * unsure, and so is all that is computed from it. If no branch, guard or address is unsure, the copy does
 * exactly the kernel's work: it ends, and touches nothing that the kernel would not. */
#include "base/memory.h"
#include "trace/ptx/ptx.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    PtxStatement statement;
    PtxEffect effect;
    bool may_see_others; /* what other threads write while the launch runs */
} Instruction;

/* What a register's value is made from: a bit for each pointer among the parameters and variables, and these.
 */
enum { POINTER_BITS = 60 };
#define FROM_POINTERS ((UINT64_C(1) << POINTER_BITS) - 1)
#define FROM_THREAD (UINT64_C(1) << POINTER_BITS)
#define FROM_GROUP (FROM_THREAD << 1)
#define FROM_MEMORY (FROM_THREAD << 2)

typedef struct {
    uint64_t sources;
    size_t first_set, last_set; /* by the numbers of instructions, from 1 */
} Origin;

typedef struct {
    Map unsure; /* registers, and the memories "shared" and "local", each as a whole */
    Map labels; /* to the number of the instruction that follows */
    Map origins;
    unsigned pointer_count;
    Instruction *instructions;
    size_t count;
    size_t first_unsure; /* loads from here on may follow a write */
} Flow;

static const Slice shared_memory = {"<shared>", 8}, local_memory = {"<local>", 7}, carry = {"<carry>", 7};

static bool is_unsure(const Flow *flow, Slice words) {
    for (Slice token; slice_token(&words, &token);)
        if (map_get(&flow->unsure, slice_hash(token)) || ptx_is_clock(token) ||
            slice_among(token, "%smid %warpid"))
            return true;
    return false;
}

static void make_unsure(Flow *flow, Slice words) {
    for (Slice token; slice_token(&words, &token);)
        if (!strchr("{}(),|", *token.at))
            map_put(&flow->unsure, slice_hash(token), flow);
}

static bool holds_unsure(const Flow *flow, PtxSpace space) {
    return ((space == SPACE_SHARED || space == SPACE_GENERIC) &&
            map_get(&flow->unsure, slice_hash(shared_memory))) ||
           ((space == SPACE_LOCAL || space == SPACE_GENERIC) &&
            map_get(&flow->unsure, slice_hash(local_memory)));
}

static bool is_named(const Instruction *instruction, const char *names) {
    Slice rest = instruction->statement.opcode, name = rest;
    slice_split(&rest, '.', &name);
    return slice_among(name, names);
}

static bool has_qualifier(const Instruction *instruction, const char *qualifier) {
    return slice_has(instruction->statement.opcode, qualifier);
}

/* The compiler has proved that the kernel does not write what it loads with .nc. */
static bool reads_what_may_change(const Instruction *instruction) {
    const PtxEffect *effect = &instruction->effect;
    for (unsigned i = 0; i < effect->request_count; i++)
        if (effect->requests[i].use & USE_READ && effect->requests[i].space != SPACE_SHARED)
            return !has_qualifier(instruction, ".nc");
    return is_named(instruction, "tex tld4");
}

/* A write through a generic address cannot be left out, since it may be to shared memory. */
static bool has_other_effects(const Instruction *instruction) {
    const PtxEffect *effect = &instruction->effect;
    return (ptx_writes_global(effect) && effect->space == SPACE_GENERIC) || effect->cost.unknown_flops ||
           (effect->cost.unknown_bytes && !is_named(instruction, "tex tld4")) ||
           is_named(instruction, "discard tensormap tcgen05") ||
           (is_named(instruction, "call") &&
            slice_among(ptx_callee(&instruction->statement), "vprintf malloc free"));
}

static bool is_barrier(const Instruction *instruction) {
    return is_named(instruction, "bar barrier") && !has_qualifier(instruction, ".warp");
}

/* After these a thread may see a write that stands later in the text. */
static bool orders_threads(const Instruction *instruction) {
    return is_named(instruction, "mbarrier fence membar") ||
           (is_barrier(instruction) && !has_qualifier(instruction, ".red") &&
            !slice_is(instruction->statement.operands[0], "0"));
}

/* False if the body has no end, or does what a dry copy must not. */
static bool read_body(Flow *flow, const char *at) {
    for (int depth = 1; depth;) {
        const PtxStatement statement = ptx_statement(&at);
        depth += (statement.kind == STATEMENT_OPEN) - (statement.kind == STATEMENT_CLOSE);
        if (statement.kind == STATEMENT_BROKEN)
            return false;
        if (statement.kind == STATEMENT_LABEL && !map_get(&flow->labels, slice_hash(statement.opcode)))
            *(size_t *)map_obtain(&flow->labels, slice_hash(statement.opcode), sizeof(size_t)) = flow->count;
        if (statement.kind != STATEMENT_INSTRUCTION)
            continue;
        Instruction *instruction = APPEND(flow->instructions, flow->count);
        *instruction = (Instruction){statement, .effect = ptx_effect(&statement)};
        if (has_other_effects(instruction))
            return false;
    }
    return true;
}

/* The first write in the text, or the earliest place that a later branch leads back to. A barrier after that
 * write may be the one at which other warps wait earlier in the text. */
static void find_first_unsure(Flow *flow) {
    const Instruction *all = flow->instructions;
    size_t first = 0, first_barrier = 0;
    while (first < flow->count && !ptx_writes_global(&all[first].effect) && !orders_threads(&all[first]))
        first++;
    while (first_barrier < first && !is_barrier(&all[first_barrier]))
        first_barrier++;
    for (size_t i = first; i < flow->count; i++)
        first = is_barrier(&all[i]) ? first_barrier : first;
    for (size_t i = flow->count; i-- > first;) {
        const size_t *target = map_get(&flow->labels, slice_hash(all[i].statement.operands[0]));
        if (is_named(&all[i], "brx"))
            first = 0;
        else if (is_named(&all[i], "bra") && target && *target < first)
            first = *target;
    }
    flow->first_unsure = first;
}

/* A name that no instruction sets is a variable's or a parameter's. */
static Origin *origin_of(Flow *flow, Slice name) {
    Origin *origin = map_obtain(&flow->origins, slice_hash(name), sizeof *origin);
    if (!origin->sources && !origin->first_set)
        origin->sources = slice_is(name, "%tid")     ? FROM_THREAD
                          : slice_is(name, "%ctaid") ? FROM_GROUP
                          : *name.at == '%'          ? 0
                                                     : UINT64_C(1) << flow->pointer_count++ % POINTER_BITS;
    return origin;
}

static bool is_value_name(Slice token) {
    return !strchr("{}()[],|+-!.0123456789", *token.at);
}

static uint64_t sources_of(Flow *flow, Slice words) {
    uint64_t sources = 0;
    for (Slice token; slice_token(&words, &token);)
        sources |= is_value_name(token) ? origin_of(flow, token)->sources : 0;
    return sources;
}

/* What is multiplied or narrower than 64 bits is an index, and no pointer. */
static uint64_t result_sources(Flow *flow, const Instruction *instruction) {
    const PtxStatement *statement = &instruction->statement;
    const bool may_point = has_qualifier(instruction, "64") || has_qualifier(instruction, ".wide");
    if (instruction->effect.space == SPACE_FIXED && is_named(instruction, "ld") &&
        statement->operands[1].length)
        return may_point ? origin_of(flow, statement->operands[1])->sources : 0;
    uint64_t sources = is_named(instruction, "ld ldu atom call") ? FROM_MEMORY : 0;
    for (int i = 1; i < PTX_OPERANDS_MAX; i++)
        sources |= sources_of(flow, statement->operands[i]);
    return may_point && !is_named(instruction, "mul shl shr div rem setp") ? sources
                                                                           : sources & ~FROM_POINTERS;
}

/* The first pass only notes where each register is set. */
static void find_origins(Flow *flow) {
    for (bool is_first = true, has_grown = true; has_grown; is_first = false) {
        has_grown = is_first;
        for (size_t i = 0; i < flow->count; i++) {
            Slice result = flow->instructions[i].statement.operands[0];
            const uint64_t sources = is_first ? 0 : result_sources(flow, &flow->instructions[i]);
            if (slice_starts(result, "["))
                continue;
            for (Slice token; slice_token(&result, &token);) {
                if (!is_value_name(token))
                    continue;
                Origin *origin = map_obtain(&flow->origins, slice_hash(token), sizeof *origin);
                has_grown |= (sources & ~origin->sources) != 0;
                *origin =
                    (Origin){origin->sources | sources, origin->first_set ? origin->first_set : i + 1, i + 1};
            }
        }
    }
}

/* An address that is computed from a thread's place in the grid alone is taken to be that thread's own. The
 * others are open to all. */
typedef struct {
    uint64_t all, open;
} Pointers;

static Pointers pointers_used(Flow *flow, const Instruction *instruction, unsigned use) {
    Pointers used = {0};
    for (unsigned i = 0; i < instruction->effect.request_count; i++) {
        const PtxRequest *request = &instruction->effect.requests[i];
        if (!(request->use & use) || request->space == SPACE_SHARED)
            continue;
        const uint64_t sources = sources_of(flow, request->address),
                       pointers = sources & FROM_POINTERS ? sources & FROM_POINTERS : FROM_POINTERS;
        used.all |= pointers;
        used.open |= (sources & ~FROM_POINTERS) == (FROM_THREAD | FROM_GROUP) ? 0 : pointers;
    }
    return used;
}

/* As in "if (!visited[v]) visited[v] = true". */
static void find_competing_loads(Flow *flow) {
    Pointers written = {0};
    FOR_EACH (each, flow->instructions, flow->count) {
        const Pointers own = pointers_used(flow, each, USE_WRITE);
        written = (Pointers){written.all | own.all, written.open | own.open};
    }
    FOR_EACH (each, flow->instructions, flow->count) {
        const Pointers read = pointers_used(flow, each, USE_READ);
        each->may_see_others |= (read.open & written.all) || (read.all & written.open);
    }
}

/* A loop that loads one address again and again may be waiting for a write. */
static void find_polling_loads(Flow *flow) {
    for (size_t end = 0; end < flow->count; end++) {
        const size_t *start =
            map_get(&flow->labels, slice_hash(flow->instructions[end].statement.operands[0]));
        for (size_t i = start ? *start : end; i < end; i++) {
            const char *address = flow->instructions[i].effect.requests[0].address.at;
            if (!flow->instructions[i].effect.request_count || !address)
                continue;
            const Origin *base = origin_of(flow, ptx_token(&address));
            flow->instructions[i].may_see_others |= !(base->first_set > *start && base->first_set <= end) &&
                                                    !(base->last_set > *start && base->last_set <= end);
        }
    }
}

static void follow_values(Flow *flow, size_t index) {
    const Instruction *instruction = &flow->instructions[index];
    const PtxStatement *statement = &instruction->statement;
    const PtxEffect *effect = &instruction->effect;
    const Slice result = statement->operands[0];
    const bool is_load = is_named(instruction, "ld ldu ldmatrix atom wmma wgmma"),
               is_store = is_named(instruction, "st stmatrix atom red cp") || slice_starts(result, "[");
    if (!is_unsure(flow, statement->arguments) && !is_unsure(flow, statement->guard) &&
        !(reads_what_may_change(instruction) &&
          (effect->is_ordered || instruction->may_see_others || index >= flow->first_unsure)) &&
        !(is_named(instruction, "addc subc madc") && map_get(&flow->unsure, slice_hash(carry))) &&
        !(is_load && holds_unsure(flow, effect->space)))
        return;
    if (is_store && (effect->space == SPACE_SHARED || effect->space == SPACE_LOCAL))
        map_put(&flow->unsure, slice_hash(effect->space == SPACE_SHARED ? shared_memory : local_memory),
                flow);
    if (has_qualifier(instruction, ".cc"))
        map_put(&flow->unsure, slice_hash(carry), flow);
    if (!slice_starts(result, "["))
        make_unsure(flow, result);
}

/* A function that it calls may read local memory through an argument. */
static bool depends_on_unsure(const Flow *flow, const Instruction *instruction) {
    const PtxStatement *statement = &instruction->statement;
    const PtxEffect *effect = &instruction->effect;
    const bool steers = is_named(instruction, "bra brx call ret exit trap bar barrier mbarrier cp alloca") ||
                        (is_named(instruction, "st") && effect->space == SPACE_FIXED);
    if (steers && (is_unsure(flow, statement->arguments) ||
                   (is_named(instruction, "call") && holds_unsure(flow, SPACE_LOCAL))))
        return true;
    if ((steers || effect->request_count || effect->cost.flops || effect->cost.local_bytes ||
         has_qualifier(instruction, ".sync")) &&
        is_unsure(flow, statement->guard))
        return true;
    Slice last = {"", 0};
    for (int i = 0; i < PTX_OPERANDS_MAX && statement->operands[i].length; i++)
        if (slice_starts(last = statement->operands[i], "[") && is_unsure(flow, last))
            return true;
    /* Those that lanes run together end with the mask of those lanes, and a matrix with its pitch. */
    return (is_named(instruction, "shfl vote match redux") || effect->requests[0].rows) &&
           is_unsure(flow, last);
}

static bool runs_dry(const char *body, bool is_kernel, bool writes_shared) {
    Flow flow = {0};
    if (!writes_shared)
        map_put(&flow.unsure, slice_hash(shared_memory), &flow);
    bool is_dry = read_body(&flow, body);
    if (is_dry && is_kernel && flow.count) {
        find_first_unsure(&flow);
        find_origins(&flow);
        find_competing_loads(&flow);
        find_polling_loads(&flow);
    }
    for (size_t known = SIZE_MAX; is_dry && known != flow.unsure.count;) {
        known = flow.unsure.count;
        for (size_t i = 0; i < flow.count; i++)
            follow_values(&flow, i);
    }
    /* What a function returns, or leaves in memory, is taken to be sure. */
    for (const Instruction *each = flow.instructions; is_dry && each < flow.instructions + flow.count; each++)
        is_dry = is_kernel ? !depends_on_unsure(&flow, each)
                           : !flow.unsure.count && !ptx_writes_global(&each->effect) &&
                                 !orders_threads(each) && each->effect.space != SPACE_SHARED;
    map_free(&flow.unsure);
    map_free(&flow.labels);
    map_free(&flow.origins);
    free(flow.instructions);
    return is_dry;
}

bool ptx_runs_dry(const char *body, bool is_kernel) {
    return runs_dry(body, is_kernel, true);
}

bool ptx_runs_without_shared(const char *kernel_body) {
    return runs_dry(kernel_body, true, false);
}
