#include "trace/ptx/ptx.h"
#include <stdlib.h>
#include <string.h>

enum { WARP_THREADS = 32, QUALIFIERS_MAX = 24, SHAPE_SIDE_MAX = 256 };

/* Every instruction that does no FLOPs and asks nothing of global or shared memory, as Nsight Compute counts
 * those. One that is in no list here makes the counts unknown. */
static const char uncounted[] =
    "abs activemask addc alloca and applypriority bar barrier bfe bfi bfind bmsk bra brev brkpt brx call "
    "clz clusterlaunchcontrol cnot copysign createpolicy cvt cvta discard dp2a dp4a elect exit fence fns "
    "getctarank griddepcontrol isspacep istypep lop3 mad24 madc mapa match max mbarrier membar min mov "
    "movmatrix mul24 nanosleep neg not or pmevent popc prefetch prefetchu prmt redux rem ret sad selp set "
    "setmaxnreg setp shf shfl shl shr slct stackrestore stacksave subc suq szext tensormap testp trap txq "
    "vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 "
    "vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 xor";

typedef struct {
    const PtxStatement *statement;
    Slice name, qualifiers[QUALIFIERS_MAX];
    int count;
} Opcode;

static Opcode split_opcode(const PtxStatement *statement) {
    Opcode opcode = {.statement = statement, .name = statement->opcode};
    Slice rest = statement->opcode;
    slice_split(&rest, '.', &opcode.name);
    while (opcode.count < QUALIFIERS_MAX && slice_split(&rest, '.', &opcode.qualifiers[opcode.count]))
        opcode.count++;
    return opcode;
}

static bool has(const Opcode *opcode, const char *words) {
    for (int i = 0; i < opcode->count; i++)
        if (slice_among(opcode->qualifiers[i], words))
            return true;
    return false;
}

unsigned ptx_type_bits(Slice type) {
    static const struct {
        const char *types;
        unsigned bits;
    } sizes[] = {{"b1", 1},
                 {"s4 u4 e2m1", 4},
                 {"b8 s8 u8 e4m3 e5m2 e3m2 e2m3", 8},
                 {"b16 s16 u16 f16 bf16", 16},
                 {"b32 s32 u32 f32 tf32 f16x2 bf16x2 s16x2 u16x2", 32},
                 {"b64 s64 u64 f64 f32x2", 64},
                 {"b128", 128}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (slice_among(type, sizes[i].types))
            return sizes[i].bits;
    return 0;
}

/* The opcode's type of that index; empty if it has fewer. */
static Slice type_at(const Opcode *opcode, int index) {
    for (int i = 0; i < opcode->count; i++)
        if (ptx_type_bits(opcode->qualifiers[i]) && index-- == 0)
            return opcode->qualifiers[i];
    return (Slice){"", 0};
}

static PtxSpace space_at(const Opcode *opcode, int index) {
    for (int i = 0; i < opcode->count; i++) {
        Slice word = opcode->qualifiers[i];
        PtxSpace space = slice_is(word, "global")                                 ? SPACE_GLOBAL
                         : slice_starts(word, "shared")                           ? SPACE_SHARED
                         : slice_is(word, "local")                                ? SPACE_LOCAL
                         : slice_starts(word, "param") || slice_is(word, "const") ? SPACE_FIXED
                                                                                  : SPACE_GENERIC;
        if (space != SPACE_GENERIC && index-- == 0)
            return space;
    }
    return SPACE_GENERIC;
}

typedef struct {
    unsigned m, n, k;
} Shape;

static unsigned read_side(const char **cursor, char letter) {
    if (**cursor != letter || (*cursor)[1] < '1' || (*cursor)[1] > '9')
        return 0;
    char *end = NULL;
    unsigned long side = strtoul(*cursor + 1, &end, 10);
    *cursor = end;
    return side <= SHAPE_SIDE_MAX ? (unsigned)side : 0;
}

/* As in "m16n8k16"; zeros if there is none. */
static Shape shape_of(const Opcode *opcode) {
    for (int i = 0; i < opcode->count; i++) {
        const char *at = opcode->qualifiers[i].at;
        Shape shape;
        if ((shape.m = read_side(&at, 'm')) && (shape.n = read_side(&at, 'n')) &&
            (shape.k = read_side(&at, 'k')))
            return shape;
    }
    return (Shape){0};
}

static void count_arithmetic(const Opcode *opcode, PtxEffect *effect) {
    static const struct {
        const char *type;
        PtxPrecision precision;
        unsigned lanes;
    } types[] = {{"f64", PTX_FP64, 1},   {"f32", PTX_FP32, 1},  {"f32x2", PTX_FP32, 2}, {"f16", PTX_FP16, 1},
                 {"f16x2", PTX_FP16, 2}, {"bf16", PTX_BF16, 1}, {"bf16x2", PTX_BF16, 2}};
    Slice type = type_at(opcode, 0);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (slice_is(type, types[i].type)) {
            effect->cost.precision = types[i].precision;
            effect->binds_later = slice_is(opcode->name, "mul") && !has(opcode, "rn rz rm rp");
            effect->cost.flops = types[i].lanes * (slice_among(opcode->name, "fma mad") ? 2 : 1);
            return;
        }
    effect->cost.unknown_flops = !slice_starts(type, "s") && !slice_starts(type, "u");
}

static void count_matrix_product(const Opcode *opcode, PtxEffect *effect) {
    static const struct {
        const char *types;
        PtxPrecision precision;
    } inputs[] = {{"f64", PTX_TENSOR_FP64}, {"tf32", PTX_TENSOR_TF32},     {"bf16", PTX_TENSOR_BF16},
                  {"f16", PTX_TENSOR_FP16}, {"e4m3 e5m2", PTX_TENSOR_FP8}, {"s8 u8", PTX_TENSOR_INT8}};
    Shape shape = shape_of(opcode);
    /* The result's type comes first. A product of halves by wmma names only its sums' types. */
    bool halves = slice_is(opcode->name, "wmma") && !type_at(opcode, 2).length;
    Slice input = halves ? (Slice){"f16", 3} : type_at(opcode, 1);
    unsigned flops = 2 * shape.m * shape.n * shape.k / WARP_THREADS;
    if (slice_is(opcode->name, "wgmma"))
        flops /= 4; /* four warps share it */
    else if (shape.k == 4 && slice_is(input, "f16"))
        flops *= 4; /* Volta's: each warp does four */
    if (has(opcode, "sp sp::ordered_metadata"))
        flops /= 2; /* its shape includes the zeros */
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (slice_among(input, inputs[i].types)) {
            effect->cost.precision = inputs[i].precision;
            effect->cost.flops = flops;
        }
    if (effect->cost.precision == PTX_TENSOR_FP16 && slice_is(type_at(opcode, 0), "f16"))
        effect->cost.precision = PTX_TENSOR_FP16_ACC16;
    effect->cost.unknown_flops = !effect->cost.flops;
}

/* The request at the instruction's address operand of that index. */
static PtxRequest *add_request(const Opcode *opcode, PtxEffect *effect, int index, unsigned use) {
    PtxRequest *request = &effect->requests[effect->request_count];
    *request = (PtxRequest){.space = space_at(opcode, index), .use = use};
    for (int i = 0; i < PTX_OPERANDS_MAX && !request->address.length; i++) {
        Slice operand = opcode->statement->operands[i];
        const char *close =
            slice_starts(operand, "[") ? memchr(operand.at, ']', (size_t)operand.length) : NULL;
        if (close && index-- == 0)
            request->address = slice_between(operand.at + 1, close);
    }
    if (request->space < SPACE_LOCAL && request->address.length)
        effect->request_count++;
    else if (request->space < SPACE_LOCAL)
        effect->cost.unknown_bytes = true;
    return request;
}

static void count_access(const Opcode *opcode, PtxEffect *effect) {
    unsigned use = slice_among(opcode->name, "ld ldu") ? USE_READ
                   : slice_is(opcode->name, "st")      ? USE_WRITE
                                                       : USE_READ | USE_WRITE;
    if (has(opcode, "bulk")) /* zeroes shared memory */
        return;
    PtxRequest *request = add_request(opcode, effect, 0, use);
    unsigned width = has(opcode, "v2") ? 2 : has(opcode, "v4") ? 4 : has(opcode, "v8") ? 8 : 1;
    request->bytes = ptx_type_bits(type_at(opcode, 0)) / 8 * width;
    effect->cost.unknown_bytes |= effect->request_count && !request->bytes;
    effect->cost.local_bytes = request->space == SPACE_LOCAL ? request->bytes : 0;
    effect->cost.is_atomic = use == (USE_READ | USE_WRITE) && request->space != SPACE_SHARED;
}

/* Each of the first lanes names a row of 16 bytes. */
static void count_matrix_rows(const Opcode *opcode, PtxEffect *effect) {
    PtxRequest *request =
        add_request(opcode, effect, 0, slice_is(opcode->name, "ldmatrix") ? USE_READ : USE_WRITE);
    request->bytes = 16;
    request->lanes = (has(opcode, "m16n16") ? 16U : 8U) * (has(opcode, "x4")   ? 4U
                                                           : has(opcode, "x2") ? 2U
                                                                               : 1U);
}

static void count_matrix_access(const Opcode *opcode, PtxEffect *effect) {
    Shape shape = shape_of(opcode);
    unsigned height = has(opcode, "b") ? shape.k : shape.m, width = has(opcode, "a") ? shape.k : shape.n;
    PtxRequest *request = add_request(opcode, effect, 0, has(opcode, "load") ? USE_READ : USE_WRITE);
    request->element_bits = ptx_type_bits(type_at(opcode, 0));
    request->rows = has(opcode, "col") ? width : height;
    request->row_bytes = (has(opcode, "col") ? height : width) * request->element_bits / 8;
    request->size = opcode->statement->operands[2];
    effect->cost.unknown_bytes |= !request->row_bytes || request->rows > 32 || request->row_bytes > 256;
}

static void count_copy(const Opcode *opcode, PtxEffect *effect) {
    const Slice *operands = opcode->statement->operands;
    if (has(opcode, "commit_group wait_group wait_all mbarrier prefetch"))
        return;
    if (has(opcode, "tensor")) { /* its extent is in a descriptor whose layout is not published */
        effect->cost.unknown_bytes = true;
        effect->name = (Slice){"TMA copies", 10};
    } else if (has(opcode, "bulk")) {
        unsigned written = has(opcode, "reduce") ? USE_READ | USE_WRITE : USE_WRITE;
        for (int i = 0; i < 2; i++)
            if (space_at(opcode, i) == SPACE_GLOBAL)
                add_request(opcode, effect, i, i ? USE_READ : written)->size = operands[2];
        effect->cost.unknown_bytes |= !operands[2].length;
    } else {
        unsigned bytes = slice_is(operands[2], "4") ? 4 : slice_is(operands[2], "8") ? 8 : 16;
        add_request(opcode, effect, 0, USE_WRITE)->bytes = bytes;
        PtxRequest *source = add_request(opcode, effect, 1, USE_READ);
        source->bytes = bytes;
        if (operands[4].length || !has(opcode, "L2::cache_hint"))
            source->fill = operands[3];
    }
}

/* What ptxas makes of the instructions that are not one ordinary machine instruction. The first row that fits
 * holds. A divisor that stays the same is inverted only once, so an integer division has its least cost. */
static void count_pipes(const Opcode *opcode, PtxCost *cost) {
    static const struct {
        const char *names, *types, *form;
        uint8_t pipes[PTX_PIPES]; /* issue, fp32, fp64, special, multiply */
    } rows[] = {
        {"mov cvta", NULL, NULL, {0}},
        {"ld", NULL, "param const", {0}},
        {"div sqrt", "f64", NULL, {12, 0, 8, 1, 0}},
        {"rcp rsqrt", "f64", "ftz", {1, 0, 0, 1, 0}},
        {"rcp rsqrt", "f64", NULL, {8, 0, 5, 1, 0}},
        {"add sub mul fma mad setp min max", "f64", NULL, {1, 0, 1, 0, 0}},
        {"div rcp sqrt", "f32", "rn rz rm rp", {8, 4, 0, 1, 0}},
        {"div rcp sqrt rsqrt sin cos lg2 ex2 tanh", "f32 f16 f16x2 bf16 bf16x2", NULL, {1, 0, 0, 1, 0}},
        {"add sub mul fma mad", "f32", NULL, {1, 1, 0, 0, 0}},
        {"popc clz bfind brev", NULL, NULL, {1, 0, 0, 1, 0}},
        {"cvt", NULL, "f64 rni rzi rmi rpi", {1, 0, 0, 1, 0}},
        {"cvt", NULL, "s64 u64", {0}},
        {"div rem", NULL, NULL, {8, 0, 0, 0, 2}},
        {"mul mad", "s64 u64", NULL, {3, 0, 0, 0, 3}},
        {"mul mad", "s32 u32", "lo hi", {1, 0, 0, 0, 1}},
    };
    const Slice type = type_at(opcode, 0);
    if (slice_among(opcode->name, "add sub mul mad div rem and or xor not shl shr shf lop3 popc clz brev") &&
        type.length && !cost->flops)
        cost->integer_ops = slice_is(opcode->name, "mad") ? 2 : 1;
    cost->pipes[PIPE_ISSUE] = 1;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (slice_among(opcode->name, rows[i].names) &&
            (!rows[i].types || slice_among(type, rows[i].types)) &&
            (!rows[i].form || has(opcode, rows[i].form))) {
            memcpy(cost->pipes, rows[i].pipes, sizeof cost->pipes);
            return;
        }
}

bool ptx_writes_global(const PtxEffect *effect) {
    for (unsigned i = 0; i < effect->request_count; i++)
        if (effect->requests[i].use & USE_WRITE && effect->requests[i].space != SPACE_SHARED)
            return true;
    return false;
}

Slice ptx_callee(const PtxStatement *call) {
    return call->operands[slice_starts(call->operands[0], "(")];
}

bool ptx_is_clock(Slice name) {
    return slice_starts(name, "%clock") || slice_starts(name, "%globaltimer");
}

PtxEffect ptx_effect(const PtxStatement *instruction) {
    const Opcode opcode = split_opcode(instruction);
    const Slice name = opcode.name;
    PtxEffect effect = {.name = name,
                        .space = space_at(&opcode, 0),
                        .is_ordered = slice_is(name, "atom") || has(&opcode, "volatile relaxed acquire cv")};
    if (slice_among(name, "add sub mul fma mad div rcp sqrt rsqrt sin cos lg2 ex2 tanh"))
        count_arithmetic(&opcode, &effect);
    else if (slice_among(name, "ld ldu st atom red"))
        count_access(&opcode, &effect);
    else if (slice_is(name, "mma") || (slice_among(name, "wmma wgmma") && has(&opcode, "mma mma_async")))
        count_matrix_product(&opcode, &effect);
    else if (slice_is(name, "wmma"))
        count_matrix_access(&opcode, &effect);
    else if (slice_among(name, "ldmatrix stmatrix"))
        count_matrix_rows(&opcode, &effect);
    else if (slice_is(name, "cp"))
        count_copy(&opcode, &effect);
    else if (slice_is(name, "wgmma"))
        effect.cost.unknown_flops = !has(&opcode, "fence commit_group wait_group");
    else if (slice_is(name, "tcgen05")) /* a product's shape is in a register */
        effect.cost.unknown_flops = has(&opcode, "mma");
    else if (slice_among(name, "tex tld4 suld sust sured multimem"))
        effect.cost.unknown_bytes = true;
    else if (!slice_among(name, uncounted))
        effect.cost.unknown_flops = effect.cost.unknown_bytes = true;
    if (slice_among(name, "tex tld4 suld sust sured"))
        effect.name = (Slice){"texture access", 14};
    if (effect.cost.unknown_bytes)
        effect.request_count = 0;
    effect.binds_later |= has(&opcode, "cc");
    count_pipes(&opcode, &effect.cost);
    return effect;
}
