/* What the parts of the PTX counter share. */
#pragma once

#include "base/text.h"
#include "trace/ptx/sample.h"

/* syntax.c: PTX's words and statements, as slices of a text that has had its comments blanked. */
typedef struct {
    const char *at;
    int length;
} Slice;

/* For "%.*s". */
#define SLICE(slice) (slice).length, (slice).at

Slice slice_between(const char *start, const char *end); /* without the white space at its ends */
bool slice_is(Slice slice, const char *text);
uint64_t slice_hash(Slice slice);
bool slice_starts(Slice slice, const char *text);
bool slice_has(Slice slice, const char *text);
bool slice_among(Slice slice, const char *words); /* which have a space between them */

/* Takes what comes before the first `separator` that is in no brackets. False once `rest` is empty. */
bool slice_split(Slice *rest, char separator, Slice *part);

/* The next name, number, directive, string or single other character. Its length is 0 at the end. */
Slice ptx_token(const char **cursor);
bool slice_token(Slice *rest, Slice *token); /* takes one, as slice_split does */

typedef enum {
    STATEMENT_BROKEN, /* the text ends first */
    STATEMENT_OPEN,
    STATEMENT_CLOSE,
    STATEMENT_LABEL,
    STATEMENT_DIRECTIVE,
    STATEMENT_INSTRUCTION,
} PtxStatementKind;

enum { PTX_OPERANDS_MAX = 8 };

typedef struct {
    PtxStatementKind kind;
    Slice text;
    Slice guard;                      /* "%p1" or "!%p1"; empty if it always runs */
    Slice opcode;                     /* "ld.global.f32", or a directive's name */
    Slice operands[PTX_OPERANDS_MAX]; /* the first ones; the rest are empty */
    Slice arguments;                  /* all that follows the opcode */
} PtxStatement;

/* The next statement of a function's body. */
PtxStatement ptx_statement(const char **cursor);

/* What a module consists of. */
typedef enum { ITEM_OTHER, ITEM_KERNEL, ITEM_FUNCTION, ITEM_GLOBAL, ITEM_CONSTANT, ITEM_SECTION } PtxItemKind;

typedef struct {
    PtxItemKind kind;
    Slice text, name;
    bool limits_registers;
    Slice parameters; /* between their brackets; its `at` is NULL if it has no brackets */
    const char *body; /* after the opening brace; NULL in a declaration */
} PtxItem;

#define PTX_SERVICES "vprintf malloc free __assertfail" /* the driver's own functions */

/* False at the end of the module. */
bool ptx_item(const char **cursor, PtxItem *item);

/* instruction.c: what a PTX instruction does that is counted: its cost, and its requests to memory.
 * docs/tracing.md gives the rules. */
/* SPACE_FIXED is that of constants and parameters. */
typedef enum { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_FIXED } PtxSpace;
enum { USE_READ = 1, USE_WRITE = 2 };

typedef struct {
    PtxSpace space;
    unsigned use;
    Slice address;  /* within its brackets */
    unsigned bytes; /* per lane */
    unsigned lanes; /* the first so many take part; 0: all */
    Slice size;     /* the bytes of a bulk copy, or the elements between a matrix's rows */
    Slice fill; /* an asynchronous copy reads nothing where this is a number that is 0, or a true predicate */

    unsigned rows, row_bytes, element_bits; /* of a matrix that a warp moves */
} PtxRequest;

typedef struct {
    PtxCost cost;
    bool binds_later; /* it sets the carry, or is a multiply that ptxas may fuse with a later add */
    PtxRequest requests[2];
    unsigned request_count; /* those to local or fixed memory are not among them */
    PtxSpace space;         /* the first that it names */
    bool is_ordered;        /* it may see what other threads have just written */
    Slice name;             /* for telling the user what is unknown */
} PtxEffect;

PtxEffect ptx_effect(const PtxStatement *instruction);
bool ptx_writes_global(const PtxEffect *effect); /* or memory that may be global */
unsigned ptx_type_bits(Slice type);              /* "f32"; 0 if it is no type */
Slice ptx_callee(const PtxStatement *call);
bool ptx_is_clock(Slice name);

/* dry.c: whether a kernel takes the same path and touches the same addresses if it writes nothing to global
 * memory. It takes the text after a body's opening brace. */
bool ptx_runs_dry(const char *body, bool is_kernel);
bool ptx_runs_without_shared(const char *kernel_body); /* if it stores nothing to shared memory either */

/* body.c: adds counters to the body of one PTX function. */

/* The hooks of hooks.ptx, and the entries of the lists that rafter_batch reads. */
typedef enum { HOOK_GENERIC, HOOK_GLOBAL, HOOK_SHARED, HOOK_MATRIX, HOOK_BULK } PtxHook;
enum { BATCH_ENTRY_BYTES = 16, BATCH_HOOK_SHIFT = 29 };

typedef struct {
    const struct PtxOptions *options;
    PtxCode *code;
    Map foreign; /* by slice_hash, the functions whose code is not in it */
    bool has_functions, has_counted_kernel;
} PtxModule;

/* Appends what follows the function's opening brace with counters, and adds what they stand for to the
 * module's code. `find_sample` is PTX that sets %rafter_sample, to 0 if this launch is not counted. False if
 * the text ends first. */
bool ptx_instrument_body(const PtxModule *module, const PtxItem *function, const char *find_sample,
                         Text *out);
