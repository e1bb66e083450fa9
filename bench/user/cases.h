/* What the files of this folder share: the cases of a sweep, their data, and the steps before the timing. */
#pragma once

#include "base/expression.h"
#include "bench/harness/trial.h"
#include "bench/user/user.h"
#include "trace/ptx/sample.h"
#include <stdio.h>

/* description.c */

static inline const char *chosen_text(const Statement *statement) {
    return statement->choices[statement->chosen];
}

/* The index of the name that `text` starts with, or else the count of names. */
size_t variable_index(const Description *description, const char *text);

/* The chosen value of the macro that `text` starts with, or NULL. */
const char *macro_text(const Description *description, const char *text);

/* elements.c: the types of a user's buffers and scalars, and values of each. */

typedef enum { ELEMENT_SIGNED, ELEMENT_UNSIGNED, ELEMENT_FLOAT, ELEMENT_BFLOAT } ElementKind;

typedef struct {
    const char *name;
    ElementKind kind;
    size_t bytes;
    const char *precision; /* the roof of its arithmetic; NULL for an integer */
} ElementType;

const ElementType *element_type(const char *name, size_t length, Error *error);

/* Writes `value` in the type's bytes. It refuses one that the type cannot hold. */
bool element_store(const ElementType *type, double value, void *to, Error *error);

/* Element `index` of an array. An integer past 2^53 is rounded. */
double element_load(const ElementType *type, const void *array, uint64_t index);

/* Writes elements `first` onwards of a random array: real numbers of either sign and of magnitude 1/4 to 1,
 * or integers from 0 to `below` - 1, or of any value if `below` is 0. */
void elements_random(const ElementType *type, uint32_t seed, uint64_t below, uint64_t first, size_t count,
                     void *to);

/* values_file.c: a file of numbers. It is NumPy's .npy, or else raw little-endian values of the wanted type.
 */

typedef struct {
    const char *path; /* borrowed */
    FILE *stream;
    const ElementType *stored, *wanted;
    uint64_t count;
} ValuesFile;

/* Reads the header alone. If this fails there is nothing to close. */
bool values_open(ValuesFile *file, const char *path, const ElementType *wanted, Error *error);
void values_close(ValuesFile *file);

/* The next `count` values, converted to the wanted type. It refuses one that the type cannot hold. */
bool values_read(ValuesFile *file, size_t count, void *to, Error *error);

/* The type and count that the dictionary at the head of a .npy file gives. */
bool npy_header_read(const char *header, const ElementType **type, uint64_t *count, Error *error);

/* arguments.c: "in float[n]", "in int[n] below m sorted", "local float[group]" and the others that
 * docs/kernel.md lists. */

enum { ARGUMENTS_MAX = 64, STRUCT_BYTES_MAX = 1024 }; /* each member of a structure is an argument */

typedef enum {
    ARGUMENT_SCALAR,
    ARGUMENT_BUFFER,
    ARGUMENT_IMAGE,
    ARGUMENT_LOCAL,
    ARGUMENT_SAMPLER
} ArgumentKind;
typedef enum { FILL_RANDOM, FILL_SORTED, FILL_RAMP, FILL_FILE } Fill;

typedef struct {
    ArgumentKind kind;
    const ElementType *type; /* NULL for a sampler */
    bool read, written;      /* one or both, for a buffer or an image */
    uint64_t count;          /* of elements; an image has one for each channel of each pixel */
    Fill fill;
    uint32_t seed;    /* of its random values */
    uint64_t below;   /* its integers are under this; 0 for no limit */
    double step;      /* of a ramp */
    const char *path; /* of FILL_FILE */
    ImageShape image;
    unsigned sampler; /* SAMPLER_ bits */
    Arg scalar;

    size_t parameter;            /* which of the kernel's, from 0 */
    size_t offset, struct_bytes; /* of a member, and of the structure that it is in; else 0 */
} Argument;

typedef struct {
    Argument list[ARGUMENTS_MAX];
    size_t count, parameter_count;
    const Argument *data[ARGUMENTS_MAX]; /* those of `list` that are buffers or images, in order */
    size_t data_count;
} Arguments;

/* What one case's statements are read with. */
typedef struct {
    const Description *description;
    Scope scope;
} CaseContext;

/* Adds the kernel's next parameter. */
bool arguments_read(Arguments *arguments, const char *text, const CaseContext *context, Error *error);

/* Whether it is a buffer or an image, and how large. */
bool argument_has_data(const Argument *argument);
uint64_t argument_bytes(const Argument *argument);

/* An expression, rounded up to a whole number from `least` to `most`. */
bool count_read(const char **cursor, const Scope *scope, double least, double most, uint64_t *count,
                Error *error);

/* "256", "16x16" or "n x n / 4". Returns how many axes it has, or 0. */
size_t shape_read(const char **cursor, const Scope *scope, double most, uint64_t shape[3], Error *error);

/* inputs.c: the values of an input, which are the same in every process. */

/* Passes them to `put` in order, some at a time, until the trial fails. */
typedef void InputWriter(Trial *trial, void *to, uint64_t first_byte, const void *values, size_t bytes);
void input_generate(Trial *trial, const Argument *argument, InputWriter *put, void *to);

/* Equal for two arguments that hold the same values. */
uint64_t input_hash(const Argument *argument);

/* snapshots.c: a case's buffers on the host, around one launch. */

enum { CHECK_GUARD_BYTES = 64 << 10 }; /* on each side of a buffer; a multiple of any device's alignment */

/* Plain data, so that it can cross a pipe. */
typedef struct {
    OutputState state;
    bool has_gaps;    /* so agreeing with it does not show a whole output to be right */
    bool writes_more; /* or more that is finite, than what it was compared with, which has gaps */
    char note[400];   /* where it differs, or why it is unchecked; may be empty */
} OutputVerdict;

OutputVerdict output_verdict(OutputState state, const char *format, ...) PRINTF_LIKE(2, 3);

/* One buffer's values before a launch and after it, each between guards. */
typedef struct {
    const Argument *argument;
    const KernelCase *by; /* NULL for a file of values, which fills `after` */
    unsigned char *before, *after;
    unsigned char *marked; /* after a second launch, on the marks of launched_mark; or NULL */
} BufferValues;

/* Starts as {0}. */
typedef struct {
    Arena arena; /* holds all but the inputs */
    BufferValues buffers[ARGUMENTS_MAX];
    size_t count;
    OutputVerdict gaps; /* outputs_judge keeps what find_gaps said here; OUTPUT_UNKNOWN until then */
} Launched;

/* Zeros between guards, for the buffer with this index. */
unsigned char *guarded_values(Arena *arena, const Argument *argument, size_t index);

/* Forgets any earlier launch. `inputs` has guarded values for each buffer. */
void launched_begin(Launched *launched, const KernelCase *by, const Arguments *arguments,
                    unsigned char *const *inputs);

/* An `out` buffer starts as zeros, so a written zero looks like no write. This gives such buffers `marked`,
 * full of a mark. False if a second launch would tell nothing. */
bool launched_mark(Launched *launched);

bool is_unchanged(const BufferValues *values, uint64_t first, uint64_t count);
bool is_unwritten(const BufferValues *values, uint64_t index); /* with no marks, any that is unchanged */
bool is_all_unwritten(const BufferValues *values);
bool is_added_to(const BufferValues *values, uint64_t index); /* as the marks show; it relies on the zeros */

/* Some elements of a buffer. */
typedef struct {
    uint64_t count, first;
} Elements;

static inline void count_element(Elements *elements, uint64_t index) {
    if (elements->count++ == 0)
        elements->first = index;
}

/* outputs.c: judges what one launch left in its buffers. It needs no device. */

typedef struct {
    const char *name; /* for messages */
    Launched *launched;
    double tolerance; /* NaN for each type's own */
} Expected;

/* With no `expected`, a launch that shows no fault is OUTPUT_SAME if others can be compared with it. */
OutputVerdict outputs_judge(Launched *launched, const Expected *expected);

/* differences.c: one output against the expected one. OUTPUT_UNCHECKED if that cannot be told from rounding.
 */
OutputVerdict find_difference(const BufferValues *own, const BufferValues *other, const Expected *expected);

/* gaps.c: elements that an output cannot vouch for, since they are unwritten or not finite. The note, if
 * there are any, has no subject: "leaves 3 of...". An even border is noted, but is no gap. */
OutputVerdict find_gaps(const BufferValues *values);

/* plan.c: a description worked out. */

enum { CASES_MAX = 256 };

struct KernelCase {
    const char *name; /* the kernel's, then the swept values: "saxpy PER=4 group=256" */
    const char *kernel;
    const char *symbol;    /* by which the driver knows it: in C++, first_build finds the mangled name */
    const char *source;    /* the file, after its macros */
    const char *precision; /* NULL with no FLOPs */
    json_t *values;        /* of every name, for the record */
    uint64_t group[3], groups[3], shared_bytes;
    Arguments arguments;
    double flops, bytes; /* per launch; `flops` is NaN until it is counted, if it was not declared */
    double read_share;   /* NaN unless the bytes are those of the buffers */
    double buffer_bytes;

    uint64_t code;         /* from code_hash */
    uint64_t lets;         /* a hash of what was chosen for them */
    size_t problem;        /* the first case that should give the same output, which may be this one */
    KernelCase *reference; /* the kernel that gives the right output; may be NULL */

    OutputVerdict output;
    CountedBy counted_by; /* of its FLOPs, or with none of its bytes */
    Counted counted;
    Evidence evidence; /* from the counter, as are */
    const SourceLine *lines;
    size_t line_count;
};

/* Makes the sweep's cases. */
bool plan_cases(KernelSweep *sweep, Error *error);

static inline double case_threads(const KernelCase *own) {
    double threads = 1;
    for (size_t axis = 0; axis < 3; axis++)
        threads *= (double)own->group[axis] * (double)own->groups[axis];
    return threads;
}

static inline double case_work(const KernelCase *own) {
    return own->flops > 0 ? own->flops : own->bytes;
}

/* Equal for two cases whose buffers have the same sizes and inputs; for two with the same scalars. */
uint64_t case_data_hash(const KernelCase *own);
uint64_t case_scalar_hash(const KernelCase *own);

/* code_hash.c: equal for two kernels that, with their macros and their own headers, differ only in their
 * names, comments and spacing. */
uint64_t code_hash(const Description *description, const char *kernel, const char *short_name);

/* lint.c: signs that a description does not fit its kernel. Macros and headers can hide the truth from so
 * plain a reading of the source, so these are warnings. */
void lint_description(const KernelSweep *sweep);

/* Warns of each comment that seems meant for Rafter, and from which no statement was read. */
void lint_comments(Record *record, const Description *description);

/* case_benchmark.c: a case as a benchmark for the harness, which times it. Both arguments must outlive it. */
Benchmark case_benchmark(const KernelCase *kernel_case, const char *path);

/* The launch of `kernel` on `data`, which has a buffer for each of the case's buffers and images, in order.
 * Each of an image is replaced by the image that is made from it. */
Launch case_launch(Trial *trial, const KernelCase *own, Kernel kernel, const Buffer **data);

/* case_workers.c: one step that each case takes before the timing, in workers, since a kernel may crash. */
typedef struct {
    const char *name; /* for the progress bar */
    void *context;    /* a worker has a copy, as it stood when the worker started */
    /* In the worker, on a trial of the case's benchmark. A trial that fails gets the next case a new worker.
     */
    void (*examine)(void *context, size_t index, Trial *trial, Text *answer);
    /* In the parent. `answer` is NULL if the worker crashed, as `loss` then says. */
    void (*take)(void *context, size_t index, const Text *answer, const Error *loss);
} CaseStep;

/* For each open task, in `order` if that is not NULL. A case that hangs is closed, so that the rounds do not
 * wait for it again. A device that cannot be opened is left for the rounds to report. */
void case_step_run(const CaseStep *step, KernelSweep *sweep, const size_t *order);

/* first_build.c: builds the programs first, so that the compiler's messages are shown once. It finds each
 * case's symbol, and closes each task whose program does not build or lacks its kernel. Fails if a reference
 * does not build. */
bool first_build(KernelSweep *sweep, Error *error);

/* checking.c: launches each case on fresh inputs, between guards, and sets its `output`. Without a reference,
 * the right output is that of the first case of each problem that shows no fault by itself. */
void check_outputs(KernelSweep *sweep);

/* That there is a file for each output of each case, of its size, or a kernel other than its own. */
bool check_references(const KernelSweep *sweep, Error *error);

/* counting.c: on NVIDIA's chips, counts each case's FLOPs and bytes by one launch of its PTX with counters
 * added. It gives each case what its description leaves out, warns where the two disagree, and closes a case
 * whose FLOPs are still unknown. */
void count_cases(KernelSweep *sweep);
bool device_can_count(const DeviceInfo *info);

/* The same for one case's counts. */
void case_take_counts(KernelCase *own, const PtxCounts *counts, const Description *description,
                      Record *record);
