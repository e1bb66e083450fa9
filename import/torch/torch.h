/* What the reader of PyTorch's traces is made of. */
#pragma once

#include "import/readers.h"

/* events.c: the events of a Chrome trace, one in memory at a time. Most of a trace's events are not needed,
 * and parsing each with jansson would take several times as long as all the rest, so single values are looked
 * up in an event's text. */
typedef struct {
    Text event;  /* the current one's JSON */
    bool failed; /* reading stopped early, and `error` says why */
    Error *error;

    FILE *stream;
    char block[65536 + 1];
    size_t position, length;
    unsigned depth, event_depth;
    bool in_string, escaped, in_list;
    bool awaits_value; /* a string may begin here */
} Events;

/* Starts, or starts again. `events` must be zeroed or used before; the caller frees its `event`. */
void events_rewind(Events *events, FILE *stream, Error *error);

/* The next object in any list at the top of the document. False at the end, or on failure. */
bool events_next(Events *events);

/* These take a key with its quotes, at any depth. */
const char *event_value(const Events *events, const char *key); /* the text from the value on; "" if absent */
double event_number(const Events *events, const char *key);     /* it may be quoted; NaN if absent */
bool event_is(const char *value, const char *words);            /* a string among "a|b", in any letter case */
void event_string(const Events *events, const char *key, Text *string);

/* launches.c. Times are in microseconds, as in the trace. */
#define NO_STREAM UINT32_MAX
#define MOST_PROCESSES 4096 /* that are told apart */

/* A call of the runtime that may have launched something. */
typedef struct {
    double correlation, start;
    float duration;
    bool is_of_driver, replays_graph;
    HostThread where;
} RuntimeCall;

typedef struct {
    const char *name, *range;
    const RuntimeCall *launched_by; /* NULL if it is not known */
    double start, correlation, external_id;
    float duration, groups, group_size, registers;
    uint32_t device, stream, call;
    uint32_t process; /* of the host's last event before it in the file */
    bool is_mistimed, in_optimizer;
    bool is_captured, is_replayed; /* into a graph, so that it did not run then; by a graph */
} KernelEvent;

/* Starts as {0}. */
typedef struct {
    KernelEvent *kernels;
    RuntimeCall *calls;
    uint32_t *processes; /* in the file's order */
    size_t count, call_count, process_count;
    bool is_interleaved; /* the processes' events are mixed */
} Launches;

void launches_see_process(Arena *arena, Launches *launches, uint32_t process); /* at each event of the host */
size_t launches_link(Launches *launches);       /* once all are read; returns how many are mistimed */
bool launches_repeat(const Launches *launches); /* after linking: many correlations recur in one process */
bool launches_precede_trace(const Launches *launches, const KernelEvent *kernel); /* its launch did */
bool launches_trust_external_id(const Launches *launches, const KernelEvent *kernel);

/* inputs.c: an operator's inputs, as PyTorch's profiler records them with record_shapes=True. */
#define MOST_DIMENSIONS 12

typedef struct {
    const char *names; /* in traces, and in XLA's HLO */
    const char *label; /* "bf16" */
    double bytes;
    bool floating;
} DataType;

typedef struct {
    const DataType *type; /* NULL if the input is absent, or is not a tensor */
    size_t rank;
    double dims[MOST_DIMENSIONS];
    double elements; /* NaN if it is not a tensor */
    double bytes;    /* of its distinct elements, fewer where it is broadcast; 0 if it is not a tensor */
    double last_stride;
} Tensor;

typedef struct Operator Operator;

/* One call of an operator, as its rule sees it. The arrays of its inputs stay the event's. */
typedef struct {
    const Operator *op; /* NULL if the table lacks it */
    const char *name;
    const json_t *dims, *types, *strides, *values;
    size_t input_count;
    const char *settings; /* of a Triton kernel: "XBLOCK=128,YBLOCK=8"; may be NULL */

    /* What its kernels tell that its inputs do not. */
    const char *kernel; /* the name of the one that ran longest */
    double groups;      /* of all of them together; NaN if it is not known */
} Call;

const DataType *data_type_find(const char *name); /* NULL if it is not known */

void inputs_read(Call *call, const json_t *arguments);
Tensor input_tensor(const Call *call, size_t position);
bool input_is_list(const Call *call, size_t position); /* of tensors */

/* Of all the tensors in a list. NaN where the profiler left them out, as it does for over 30. */
double input_list_elements(const Call *call, size_t position);

/* A scalar, or the items of a list of them, with True as 1. Returns how many there are, up to
 * MOST_DIMENSIONS; 0 if the trace does not give them. The rest of `numbers` is NaN. */
size_t input_numbers(const Call *call, size_t position, double numbers[MOST_DIMENSIONS]);

bool input_is_flag(const Call *call, size_t position); /* True or False */

/* Item `index` of such a list. A single one stands for all. */
double input_number(const Call *call, size_t position, size_t index);

/* Appends what tells this call from others, " 8x64 64x32 bf16": up to three shapes, and the first type. */
void inputs_describe(const Call *call, Text *text);

/* The rules that the table of operators refers to. Each counts every distinct element of the inputs as read
 * once, and every element of the output as written once. Positions are those of an operator's arguments. */
typedef struct {
    double flops, read_bytes, written_bytes; /* NaN where the inputs do not tell */
    const DataType *type;                    /* of its arithmetic; NULL for none */
    bool estimated;                          /* the bytes may be more than it needs */
} Work;

#define WORK_UNKNOWN ((Work){NAN, NAN, NAN, NULL, false})

typedef Work Rule(const Call *call);

struct Operator {
    const char *names;
    KernelKind kind;
    Rule *rule;
    size_t first, operands; /* the positions of the tensors that it reads; a later tensor is an `out=` */
    double flops;           /* per element */
    double output_bytes;    /* per element, where that is not the operands' type's */
    double extra_bytes;     /* per element, of a second output such as a mask */
    size_t output_type;     /* the position of a product's out_dtype, if it has one; see also count_rewrite */
    size_t outputs;         /* how many of its lists or tensors it writes; its rule says which */

    size_t stride, padding,
        dilation;                  /* of a convolution or a pooling; a dilation of 0 means that it has none */
    size_t output_padding, groups; /* of a transposed convolution; `groups` also of a product's offsets */

    size_t causal, window; /* of attention; a window of 0 means that it has none */
    size_t mask;           /* the position of a tensor that is added to the scores; 0 if it has none */
    size_t packing;        /* the starts of packed sequences; 0 where the query's rank shows them */
    bool mask_number; /* `causal` is not a flag, but 0 for no mask, 1 for a causal one, 2 for `align_last` */
    bool heads_first; /* batch, heads, tokens, features; else tokens come before heads */
    bool align_last;  /* with fewer queries than keys, the last query sees them all */
};

/* In products.c. */
Rule count_product, count_grouped_product, count_convolution, count_transposed_convolution,
    count_convolution_backward, count_attention, count_triton_template;

/* In elementwise.c. */
Rule count_pointwise, count_like_first, count_overwrite, count_reduction, count_concatenation,
    count_selection, count_pooling, count_resizing, count_spreading, count_lists, count_rewrite, count_bags;

/* In inductor.c. */
Rule count_triton;

/* operators.c: the one table of PyTorch's operators: the useful FLOPs and the compulsory bytes of a call. */
const Operator *operator_find(const char *name); /* NULL if the table lacks it */
Work operator_work(const Call *call);

/* trace.c: a trace as it is read. */
#define OPERATOR_CATEGORIES "cpu_op|Operator"

typedef struct {
    double id;
    uint32_t op;
} ExternalId;

/* A call of an operator that launched kernels. */
typedef struct {
    const char *longest; /* the name of the kernel that ran longest */
    double duration, longest_duration, groups;
    uint32_t kernel_count;
    const char *name;  /* NULL if its kernels keep their own names */
    bool lacks_kernel; /* one was left out, so the others did not do all its work */
    bool is_fused;     /* an optimizer that is already one pass */
    bool is_masked, is_channels_first, is_captured;
    bool was_added; /* one of its kernels is in the import */
    KernelKind kind;
    Work work;
} OperatorCall;

void call_add_kernel(OperatorCall *call, const KernelEvent *kernel); /* in launches.c */

typedef enum { HOST_OPERATOR, HOST_CALL, HOST_COPY, HOST_WAIT, HOST_OVERHEAD } HostWork;

typedef struct {
    struct HostEvent *events;
    size_t count;
    double unit;    /* of the profiler's cost; 0 where that is not to be estimated */
    bool is_summed; /* and sorted */
} HostEvents;

typedef struct TorchTrace {
    Import *import;
    Arena *arena;
    Events events;
    Text scratch;
    Map names; /* each string once */
    size_t shaped_names;
    bool has_shapes, lacks_attention, turns_images, is_of_xla;

    Launches launches;
    HostEvents host;
    uint32_t process; /* of the host's last event */
    ExternalId *external_ids;
    OperatorCall *calls; /* the first is that of kernels with none */
    size_t external_id_count, call_count;
    Spans operators; /* an operator's id is its number in the file */
    Spans steps, optimizer_steps;
    Spans backward; /* from the end of each operator of a backward pass on */
    uint32_t operator_count, *call_of_operator;
    double origin;
} TorchTrace;

TorchTrace *torch_trace_new(Arena *arena, Import *import); /* the arena owns it */
bool torch_trace_read(TorchTrace *trace, FILE *stream, Error *error);

/* calls.c: gives each kernel its operator's call, once the launches are linked. It reads the stream again. */
bool calls_count(TorchTrace *trace, FILE *stream, Error *error);

/* graphs.c: a replayed kernel takes the operator of the same one run eagerly, or at capture, in the trace of
 * --counts or else in this one. */
void graphs_count(TorchTrace *trace);

/* steps.c. Once all is read, the optimizers' steps that follow one backward pass get one id. */
void steps_add_backward(TorchTrace *trace, uint32_t process, double end);
void steps_group_optimizers(TorchTrace *trace);
bool steps_in_optimizer(TorchTrace *trace, HostThread where, double time);
void steps_count(TorchTrace *trace);

/* host.c: what held the host up. */
void host_add(TorchTrace *trace, HostWork work, uint32_t process, double start, double duration);
void host_add_profiler(TorchTrace *trace); /* an estimate of its cost, once all events are added */
HostDelays host_delays_before(TorchTrace *trace, const RuntimeCall *call); /* which may be NULL */
