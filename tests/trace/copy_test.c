/* Which kernels can be copied and which run dry, and the model of the cache, which runs in machine.c. */
#include "base/memory.h"
#include "tests/support/support.h"
#include "tests/trace/machine.h"
#include "trace/ptx/instrument.h"
#include <math.h>

#define HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"
#define STORE "st.global.u32 [p], a; "
#define OWN "mov.u32 i, %tid.x; mad.lo.u32 i, %ctaid.x, %ntid.x, i; mad.wide.u32 own, i, 4, p; "
#define UNLESS "setp.eq.u32 t, a, 0; @t ret; "

static uint64_t find(void *context, const char *name) {
    (void)context;
    return strcmp(name, "hidden") == 0 ? 0 : 0x7000;
}

static bool copy_of(Arena *arena, const char *module, const char *body, PtxCopy *copy, Error *error) {
    return ptx_copy_kernel(arena, arena_format(arena, HEADER "%s .entry k() { %s ret; }", module, body), "k",
                           find, NULL, copy, error);
}

START_TEST(a_kernel_runs_dry_only_if_its_writes_cannot_steer_it) {
    static const struct {
        bool is_dry;
        const char *body, *module;
    } cases[] = {
        {true, "ld.global.u32 a, [q]; ld.global.u32 b, [a]; " STORE, ""},
        {false, "ld.global.u32 a, [p]; " UNLESS STORE, ""},
        {true, OWN "ld.global.u32 a, [own]; " UNLESS "st.global.u32 [own], a;", ""},
        {false, OWN "ld.global.u32 a, [own]; " UNLESS STORE, ""},
        {false,
         OWN "ld.global.u32 v, [q]; mad.wide.u32 at, v, 4, own; ld.global.u32 a, [at]; " UNLESS
             "st.global.u32 [at], a;",
         ""},
        {false,
         "ld.param.u64 x, [in+8]; ld.param.u64 y, [in+8]; ld.global.u32 a, [x]; " UNLESS
         "st.global.u32 [y], a;",
         ""},
        {true,
         "ld.param.u64 x, [in]; ld.param.u64 y, [in+8]; ld.global.u32 a, [x]; " UNLESS
         "st.global.u32 [y], a;",
         ""},
        {false, "L: ld.global.cg.u32 a, [q]; setp.eq.u32 t, a, 0; @t bra L;", ""},
        {true, "mov.u64 at, q; L: ld.global.u64 at, [at]; setp.ne.u64 t, at, 0; @t bra L;", ""},
        {false, "atom.global.add.u32 b, [p], 1; add.cc.u32 c, b, 1; addc.u32 a, 0, 0; " UNLESS, ""},
        {false,
         OWN "@t bra L; bar.sync 0; ld.global.u32 a, [own]; " UNLESS
             "L: st.global.u32 [own+4], a; bar.sync 0;",
         ""},
        {false, STORE "ld.global.u32 b, [q]; ld.global.u32 c, [b+4];", ""},
        {true, STORE "ld.global.nc.u32 b, [q]; ld.global.u32 c, [b];", ""},
        {true, "L: ld.global.u32 a, [q]; add.u32 a, a, 1; " STORE "@t bra L;", ""},
        {false, "L: ld.global.u32 a, [q]; setp.eq.u32 t, a, 1; " STORE "@t bra L;", ""},
        {false, "L: ld.global.u32 b, [q]; ld.global.u32 c, [b]; M: @t bra L; " STORE "@u bra M;", ""},
        {false, "L: ld.volatile.global.u32 a, [p]; setp.eq.u32 t, a, 0; @t bra L;", ""},
        {false, "L: ld.acquire.gpu.u32 a, [p]; setp.eq.u32 t, a, 0; @t bra L;", ""},
        {true, "atom.global.add.u32 a, [p], 1;", ""},
        {false, "atom.global.add.u32 a, [p], 1; st.global.u32 [a], b;", ""},
        {false,
         "atom.global.add.u32 a, [p], 1; st.shared.u32 [s], a; ld.shared.u32 b, [z]; ld.global.u32 c, [b];",
         ""},
        {false, "atom.global.add.u32 a, [p], 1; st.local.u32 [s], a; ld.u32 b, [z]; ld.const.u32 c, [b];",
         ""},
        {false, "atom.global.add.u32 a, [p], 1; shfl.sync.idx.b32 b|t, a, 0, 31, -1; @t ret;", ""},
        {false, "atom.global.add.u32 a, [p], 1; setp.eq.u32 t, a, 0; @t mov.u32 b, 1; ld.global.u32 c, [b];",
         ""},
        {false, STORE "cp.async.ca.shared.global [s], [q], 4; ld.shared.u32 b, [s]; ld.global.u32 c, [b];",
         ""},
        {false, "bar.sync 1, 64; ld.global.u32 b, [q]; ld.global.u32 c, [b]; " STORE, ""},
        {true, "bar.sync 0; ld.global.u32 b, [q]; ld.global.u32 c, [b]; " STORE, ""},
        {false, "L: nanosleep.u32 9; mov.u64 a, %globaltimer; setp.lt.u64 t, a, b; @t bra L;", ""},
        {true, "mov.u64 a, %clock64; " STORE, ""},
        {false, "st.u32 [p], a;", ""},
        {false, "sust.b.1d.b32.trap [s, {x}], {a};", ""},
        {false, "discard.global.L2 [p], 128;", ""},
        {false, "call (r), vprintf, (a, b);", ".extern .func vprintf();"},
        {true, "call f; " STORE, ".func f() { ld.global.nc.u32 a, [p]; st.local.u32 [s], a; ret; }"},
        {false, "call f;", ".func g() { " STORE "ret; } .func f() { call g; ret; }"},
        {false, STORE "call f;", ".func f() { ld.global.u32 a, [p]; ret; }"},
        {false, STORE "ld.global.u32 b, [q]; st.param.u32 [in], b; call f, (in);", ".func f() { ret; }"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ScopedArena arena = {0};
        PtxCopy copy;
        Error error;
        ck_assert_msg(copy_of(&arena, cases[i].module, cases[i].body, &copy, &error), "%s", error.message);
        ck_assert_msg(copy.is_dry == cases[i].is_dry, "%s", cases[i].body);
    }
}

START_TEST(a_dry_copy_stores_to_shared_memory_only_what_steers_it) {
    static const struct {
        bool is_kept;
        const char *store, *rest;
    } cases[] = {
        {false, "st.shared.u32 [s], b;", "ld.shared.u32 a, [s]; " STORE},
        {false, "cp.async.ca.shared.global [s], [q], 4;", "ld.shared.u32 a, [s]; " STORE},
        {true, "st.shared.u32 [s], b;", "ld.shared.u32 a, [s]; " UNLESS STORE},
        {true, "st.shared.u32 [s], b;", "ld.u32 a, [z]; ld.global.nc.u32 c, [a];"},
        {true, "st.shared.u32 [s], b;", "atom.shared.add.u32 a, [s], 1; " UNLESS},
        {true, "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [s], b, [z];", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ScopedArena arena = {0};
        ScopedText out = {0};
        PtxCode code = {0};
        PtxCopy copy;
        Error error;
        const char *body = arena_format(&arena, "%s %s", cases[i].store, cases[i].rest);
        ck_assert_msg(copy_of(&arena, "", body, &copy, &error) && copy.is_dry, "%s", body);
        ck_assert(ptx_instrument(copy.ptx, &(PtxOptions){&(PtxKernel){.name = copy.name}, 1, .is_dry = true},
                                 &code, &out, &error));
        ck_assert_msg((strstr(out.data, cases[i].store) != NULL) == cases[i].is_kept, "%s", body);
        map_free(&code.files);
    }
}

START_TEST(a_copy_shares_variables_and_leaves_other_kernels_out) {
    ScopedArena arena = {0};
    PtxCopy copy;
    Error error;
    ck_assert(copy_of(
        &arena,
        ".global .u32 sum = 5; .const .b8 table[2] = {1, 2}; .global .b8 $str[1] = {7}; .global .u32 hidden;"
        ".entry other() { ld.global.u32 a, [hidden]; }",
        ".local .b8 depot[24]; ld.global.u32 a, [sum+4]; ld.const.u8 b, [table]; mov.u64 c, $str;", &copy,
        &error));
    ck_assert_contains(copy.ptx, ".entry k_rafter_dry() {\n.reg .b64 sum;\nmov.b64 sum, 0x7000;");
    ck_assert_contains(copy.ptx, ".const .b8 table[2];");
    ck_assert_contains(copy.ptx, "$str[1] = {7};");
    ck_assert(!strstr(copy.ptx, "other") && !strstr(copy.ptx, "hidden") && !strstr(copy.ptx, ".u32 sum"));
    ck_assert(copy.constant_count == 1 && strcmp(copy.constants[0], "table") == 0 &&
              copy.declared_local_bytes == 24);
}

START_TEST(what_cannot_be_copied_is_refused_with_the_cause) {
    static const char *const cases[][3] = {
        {".global .u32 hidden;", "ld.global.u32 a, [hidden];", "the variable hidden"},
        {".global .attribute(.managed) .u32 sum;", "ld.global.u32 a, [sum];", "the variable sum"},
        {".func f() { ret; }", "mov.u64 a, f;", "address of a function"},
        {"", "type: .callprototype ()_ (); call a, type;", "through a pointer"},
        {".extern .func cudaLaunchDevice();", "call cudaLaunchDevice;", "another module"},
        {"", "L: mov.u64 a, %clock64; setp.lt.u64 t, a, b; @t bra L;", "reads a clock"},
        {".func g(); .func f() { call g; } .func g() { call f; }", "call f;", "recursive"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ScopedArena arena = {0};
        PtxCopy copy;
        Error error;
        ck_assert(!copy_of(&arena, cases[i][0], cases[i][1], &copy, &error) && !copy.ptx && !copy.is_dry);
        ck_assert_contains(error.message, cases[i][2]);
    }
}

START_TEST(reads_the_kinds_and_sizes_of_parameters) {
    ScopedArena arena = {0};
    PtxParameter *read = NULL;
    size_t count = 0;
    static const char ptx[] =
        ".entry k2(.param .u8 a) {} .entry k(.param .u8 a);\n"
        ".entry k(.param .u64 .ptr .global .align 1 a, .param .f32 b, .param .align 8 .b8 c[24]) {}";
    ck_assert(ptx_parameters(&arena, ptx, "k", &read, &count) && count == 3);
    ck_assert(read[0].kind == PARAMETER_INTEGER && read[0].bytes == 8 && read[1].kind == PARAMETER_FLOAT);
    ck_assert(read[2].kind == PARAMETER_STRUCTURE && read[2].bytes == 24);
    ck_assert(!ptx_parameters(&arena, ptx, "k3", &read, &count));
}

/* As rafter_sketch in hooks.ptx. */
static uint64_t sector_hash(uint64_t sector) {
    uint64_t hash = sector * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
    return (hash ^ hash >> 27) * 0x94d049bb133111eb;
}

/* What DRAM moves again, over the distinct bytes, for `passes` over each of `tiles` parts of some memory,
 * with a cache of 8 MiB. To be quick the kernel visits only the sectors that the model takes, and the sketch
 * is filled here. */
static double repeated_share(uint64_t bytes, uint64_t tiles, uint64_t passes) {
    static const char ptx[] =
        HEADER ".entry k(.param .u64 list) { .reg .b64 at, to; .reg .b32 a; .reg .pred p;"
               "ld.param.u64 at, [list]; L: ld.const.u64 to, [at]; setp.eq.u64 p, to, 0; @p ret;"
               "st.global.u32 [to], a; add.u64 at, at, 8; bra L; }";
    SCOPED PtxSample *sample = allocate(1, sizeof *sample);
    SCOPED uint64_t *list = NULL;
    size_t count = 0;
    const uint64_t sectors = bytes / PTX_SECTOR_BYTES / tiles;
    for (uint64_t i = 0; i < tiles * passes * sectors; i++) {
        const uint64_t sector = 1000 + i / (passes * sectors) * sectors + i % sectors,
                       hash = sector_hash(sector);
        uint32_t *bucket = &sample->written[hash >> (64 - PTX_SKETCH_BITS)];
        *bucket = (uint32_t)(hash >> 16) > *bucket ? (uint32_t)(hash >> 16) : *bucket;
        if (hash % PTX_CACHE_SAMPLING == 0)
            *APPEND(list, count) = sector * PTX_SECTOR_BYTES;
    }
    *APPEND(list, count) = 0;
    ScopedText out = {0};
    PtxCode code = {0};
    PtxResult result = {0};
    ck_assert(ptx_instrument(
        ptx, &(PtxOptions){&(PtxKernel){.name = "k"}, 1, .is_dry = true, .cache_bytes = 8 << 20}, &code, &out,
        &(Error){0}));
    Machine *machine = machine_load(out.data);
    machine_launch(machine, "k", 1, 1, (void *[]){&list, &sample});
    ck_assert(ptx_sample_decode(sample, &code, 1, &result));
    ck_assert_double_eq_tol(result.counts.written_bytes / (double)bytes, 1, 0.02);
    machine_free(machine);
    map_free(&code.files);
    return result.counts.repeated_bytes / (double)bytes;
}

START_TEST(data_crosses_dram_again_only_if_the_cache_has_not_kept_it) {
    ck_assert_double_eq_tol(repeated_share(32 << 20, 1, 4), 3, 0.3);
    ck_assert_double_eq(repeated_share(32 << 20, 1, 1), 0);
    ck_assert_double_eq(repeated_share(32 << 20, 8, 4), 0);
    ck_assert_double_eq(repeated_share(4 << 20, 1, 4), 0);
}

START_TEST(a_late_loop_stops_counting_and_goes_on_working) {
    static const char ptx[] =
        HEADER ".entry k(.param .u64 to) { .reg .b64 at; .reg .b32 a, b; .reg .pred p; mov.u32 a, 0;"
               "L: add.u32 a, a, 1; setp.lt.u32 p, a, 9000; @p bra L;"
               "ld.param.u64 at, [to]; st.global.u32 [at], a; ret; }";
    SCOPED PtxSample *sample = allocate(1, sizeof *sample);
    ScopedText out = {0};
    PtxCode code = {0};
    uint32_t turns = 0, *to = &turns;
    ck_assert(ptx_instrument(ptx, &(PtxOptions){&(PtxKernel){.name = "k"}, 1, .limit_ns = 25}, &code, &out,
                             &(Error){0}));
    Machine *machine = machine_load(out.data);
    machine_tick_ns = 10;
    machine_launch(machine, "k", 1, 1, (void *[]){&to, &sample});
    ck_assert(turns == 9000 && ptx_sample_total(sample).is_late);
    const PtxBlockCounter *loop = (const PtxBlockCounter *)sample->counters + 1;
    ck_assert(loop->warps > 1000 && loop->warps < 4000);
    machine_free(machine);
    map_free(&code.files);
}

START_TEST(no_hook_stands_between_a_carry_and_its_use) {
    ScopedText out = {0};
    PtxCode code = {0};
    const PtxOptions options = {&(PtxKernel){.name = "k"}, .kernel_count = 1};
    ck_assert(ptx_instrument(
        HEADER ".entry k() { add.cc.u32 a, a, 1; ld.global.u32 b, [p]; addc.u32 b, b, 0; ret; }", &options,
        &code, &out, &(Error){0}));
    const char *sum = strstr(out.data, "add.cc.u32");
    ck_assert(strstr(sum, "addc.u32") < strstr(sum, "call "));
    map_free(&code.files);
}

START_TEST(parameters_that_never_end_are_no_fault) {
    ScopedText out = {0};
    PtxCode code = {0};
    const PtxOptions options = {&(PtxKernel){.name = "k"}, .kernel_count = 1};
    ptx_instrument(HEADER ".entry k() { ret; } .entry k(.param .u32 a \n\n", &options, &code, &out,
                   &(Error){0});
    ck_assert_uint_lt(out.length, 100000);
    map_free(&code.files);
}

Suite *test_suite(void) {
    return SUITE_OF("copies", a_kernel_runs_dry_only_if_its_writes_cannot_steer_it,
                    a_dry_copy_stores_to_shared_memory_only_what_steers_it,
                    a_copy_shares_variables_and_leaves_other_kernels_out,
                    what_cannot_be_copied_is_refused_with_the_cause, reads_the_kinds_and_sizes_of_parameters,
                    data_crosses_dram_again_only_if_the_cache_has_not_kept_it,
                    a_late_loop_stops_counting_and_goes_on_working,
                    no_hook_stands_between_a_carry_and_its_use, parameters_that_never_end_are_no_fault);
}
