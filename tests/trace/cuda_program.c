/* A program for the stand-in driver, which does what its arguments say, in order. */
#include "tests/trace/stand_in_nvidia.h"
#include "trace/inject/nvtx_api.h"
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define KERNEL "_Z5scalePfi"

/* Its 50 threads do 100 FLOPs in each of n rounds. */
static const char ptx[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                          ".visible .entry " KERNEL "(.param .u64 x, .param .u32 n) {\n"
                          ".reg .b64 at; .reg .b32 left, thread; .reg .f32 v; .reg .pred p;\n"
                          "ld.param.u64 at, [x]; ld.param.u32 left, [n]; mov.u32 thread, %tid.x;\n"
                          "mad.wide.u32 at, thread, 32, at; ld.global.f32 v, [at];\n"
                          "again: fma.rn.f32 v, v, 0f3F000000, 0f3F800000; sub.u32 left, left, 1;\n"
                          "setp.ne.u32 p, left, 0; @p bra again;\n"
                          "st.global.f32 [at], v; ret; }\n";

static float *memory;

static NvtxFunction nvtx[16];

static int get_functions(int module, NvtxFunction ***table, unsigned *size) {
    static NvtxFunction *slots[16];
    for (int i = 0; i < 16; i++)
        slots[i] = &nvtx[i];
    *table = slots;
    *size = 16;
    return module == NVTX_CORE;
}

static const void *get_table(uint32_t id) {
    static const NvtxCallbacks callbacks = {sizeof callbacks, get_functions};
    return id == NVTX_CALLBACKS ? &callbacks : NULL;
}

static long next_number(char ***word) {
    return strtol(*++*word, NULL, 10);
}

static void multiply(int side, int depth, float beta) {
    float one = 1, matrix = 0;
    if (cublasSgemm_v2(&one, 0, 0, side, side, depth, &one, &one, side, &one, depth, &beta, &matrix, side))
        exit(4);
}

static void multiply_batch(int side, int depth, int batch) {
    int (*call)(void *, int, int, int, int, int, float *, float **, int, float **, int, float *, float **,
                int, int) = dlsym(RTLD_DEFAULT, "cublasSgemmBatched");
    float one = 1, zero = 0, *a[64], *b[64];
    for (int i = 0; i < batch; i++) { /* every A is one of two */
        a[i] = memory + i % 2;
        b[i] = memory + i;
    }
    if (call(&one, 0, 0, side, 8, depth, &one, a, side, b, depth, &zero, b, side, batch))
        exit(4);
}

static void load_file(const char *path) {
    static char image[1 << 20];
    FILE *file = fopen(path, "rb");
    image[file ? fread(image, 1, sizeof image - 1, file) : 0] = '\0';
    if (file)
        (void)fclose(file);
    stand_in_load(image);
}

/* NAME TIMES GROUPS THREADS N NANOSECONDS */
static void run(char ***word, void *x) {
    const char *name = *++*word;
    const long times = next_number(word), groups = next_number(word), threads = next_number(word),
               n = next_number(word), nanoseconds = next_number(word);
    for (long i = 0; i < times; i++)
        stand_in_run(name, (uint32_t)groups, (uint32_t)threads, x, (int)n, (uint64_t)nanoseconds);
}

static void print_sum(void) {
    const float *total = stand_in_variable("total");
    double sum = total ? *total : 0;
    for (size_t i = 0; i < STAND_IN_BYTES / sizeof *memory; i++)
        sum += memory[i] * (double)(1 + i % 7);
    printf("sum %.17g\n", sum);
}

static void exit_on_signal(int number) {
    exit(number != SIGUSR1); // NOLINT(bugprone-signal-handler,cert-sig30-c): programs do so
}

int main(int argc, char **argv) {
    const char *library = getenv("NVTX_INJECTION64_PATH");
    int (*start_nvtx)(const void *(*)(uint32_t)) =
        library ? dlsym(dlopen(library, RTLD_NOW), "InitializeInjectionNvtx2") : NULL;
    int has_nvtx = start_nvtx && start_nvtx(get_table);
    (void)signal(SIGUSR1, exit_on_signal);
    /* Distinct sectors are estimated from their addresses' hashes, so those are the same in every run. */
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    memory = mmap((void *)0x200000000000, STAND_IN_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                  -1, 0);
    stand_in_start();
    stand_in_load(ptx);
    puts("started");
    (void)fflush(stdout);
    for (char **word = argv + 1; word < argv + argc; word++) {
        if (strcmp(*word, "launch") == 0) { /* TIMES WORK */
            for (long times = next_number(&word), work = next_number(&word); times--;)
                stand_in_run(KERNEL, 1, 50, memory, (int)work / 100, (uint64_t)work);
        } else if (strcmp(*word, "ask") == 0) { /* one launch, whose work is on standard input */
            char line[16] = "";
            stand_in_run(KERNEL, 1, 50, memory,
                         fgets(line, sizeof line, stdin) ? (int)strtol(line, NULL, 10) : 1, 1000);
        } else if (strcmp(*word, "load") == 0) {
            load_file(*++word);
        } else if (strcmp(*word, "run") == 0 || strcmp(*word, "run-pinned") == 0) {
            run(&word, strcmp(*word, "run") == 0 ? memory : memset(stand_in_pinned(), 0, STAND_IN_BYTES));
        } else if (strcmp(*word, "set") == 0) { /* VARIABLE VALUE */
            int *variable = stand_in_variable(*++word);
            *variable = (int)next_number(&word);
        } else if (strcmp(*word, "idle") == 0) { /* NANOSECONDS; under 0, what follows overlaps */
            stand_in_idle((uint64_t)next_number(&word));
        } else if (strcmp(*word, "sum") == 0) {
            print_sum();
        } else if (strcmp(*word, "hold") == 0 || strcmp(*word, "release") == 0) {
            stand_in_hold(strcmp(*word, "hold") == 0);
        } else if (strcmp(*word, "batch") == 0) { /* SIDE DEPTH BATCH */
            const int side = (int)next_number(&word), depth = (int)next_number(&word);
            multiply_batch(side, depth, (int)next_number(&word));
        } else if (strcmp(*word, "exec") == 0) {
            word++;
            execlp(*word, *word, (char *)NULL);
        } else if (strcmp(*word, "execle") == 0) {
            execle("/bin/sh", "sh", "-c", "test \"$GIVEN\" = 1", (char *)NULL, (char *[]){"GIVEN=1", NULL});
        } else if (strcmp(*word, "_Exit") == 0) {
            _Exit(0);
        } else if (strcmp(*word, "quick_exit") == 0) {
            quick_exit(0);
        } else if (strcmp(*word, "kill") == 0) {
            usleep(500000); /* its log is saved meanwhile */
            (void)raise(SIGKILL);
        } else if (strcmp(*word, "gemm") == 0) { /* DEPTH BETA */
            int depth = (int)next_number(&word);
            multiply(100, depth, (float)next_number(&word));
        } else if (strcmp(*word, "push") == 0) {
            word++;
            if (has_nvtx)
                ((int (*)(const char *))nvtx[NVTX_PUSH])(*word);
        } else if (strcmp(*word, "pop") == 0 && has_nvtx) {
            ((int (*)(void))nvtx[NVTX_POP])();
        } else if (strcmp(*word, "library") == 0) {
            stand_in_launch("no_ptx", 4, 1000);
        } else if (strcmp(*word, "copy") == 0) {
            stand_in_copy(50000);
        } else if (strcmp(*word, "capture") == 0) {
            stand_in_capture();
        } else if (strcmp(*word, "replay") == 0) {
            stand_in_replay((int)next_number(&word));
        } else if (strcmp(*word, "crash") == 0) {
            (void)raise(SIGSEGV);
        } else {
            stand_in_call(*word);
        }
    }
    return 0;
}
