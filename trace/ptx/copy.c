/* A copy holds the kernel and the functions that it calls. It uses the module's own variables: in place of
 * each it has a register of the same name, which holds that variable's address. */
#include "trace/ptx/instrument.h"
#include "trace/ptx/ptx.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Of a declaration such as ".param .align 8 .b8 name[24]". */
static PtxParameter read_declaration(Slice declaration) {
    PtxParameter declared = {0};
    for (Slice token; slice_token(&declaration, &token);) {
        const Slice type = {token.at + 1, token.length - 1};
        if (*token.at == '.' && ptx_type_bits(type))
            declared = (PtxParameter){*type.at == 'f' ? PARAMETER_FLOAT : PARAMETER_INTEGER,
                                      ptx_type_bits(type) / 8};
        else if (*token.at == '[')
            declared =
                (PtxParameter){PARAMETER_STRUCTURE, declared.bytes * strtoul(declaration.at, NULL, 10)};
    }
    return declared;
}

static bool defines_kernel(const PtxItem *item, const char *kernel) {
    return item->kind == ITEM_KERNEL && item->body && slice_is(item->name, kernel);
}

bool ptx_parameters(Arena *arena, const char *ptx, const char *kernel, PtxParameter **parameters,
                    size_t *count) {
    PtxItem item = {0};
    for (const char *at = strstr(ptx, kernel) ? ptx : ""; !defines_kernel(&item, kernel);)
        if (!ptx_item(&at, &item))
            return false;
    *parameters = NULL;
    *count = 0;
    for (Slice declaration; slice_split(&item.parameters, ',', &declaration) && declaration.length;)
        *ARENA_APPEND(arena, *parameters, *count) = read_declaration(declaration);
    return true;
}

typedef struct {
    PtxItem item; /* its definition, if the module has one */
    bool is_used, is_being_read;
    uint64_t address; /* of a variable that the copy shares with the module */
} Symbol;

typedef struct {
    Arena *arena;
    PtxCopy *copy;
    PtxVariableFinder *find;
    void *context;
    Map symbols;
    unsigned depth;           /* of calls */
    bool reads_clock, sleeps; /* one that does both only waits, as cuda::barrier does */
    Text addresses;           /* PTX that sets the registers which stand for variables */
} Copying;

/* The compiler's own tables and strings never change, so the copy may have its own. */
static bool never_changes(const Copying *copying, const PtxItem *item) {
    const Slice name = item->name;
    return (item->kind == ITEM_CONSTANT && !copying->find) || slice_starts(name, "$str") ||
           slice_starts(name, "_$_str") || slice_starts(name, "__cudart_") ||
           slice_starts(name, "__unnamed_") || slice_starts(name, "__const_$");
}

static bool use_variable(Copying *copying, Symbol *symbol, Error *error) {
    const PtxItem *item = &symbol->item;
    const char *name = arena_format(copying->arena, "%.*s", SLICE(item->name));
    const bool is_managed = slice_has(item->text, ".managed");
    const uint64_t address = is_managed || !copying->find ? 0 : copying->find(copying->context, name);
    if (!address)
        return FAIL(error, "a copy of it cannot share the variable %.100s", name);
    if (item->kind == ITEM_CONSTANT) {
        *ARENA_APPEND(copying->arena, copying->copy->constants, copying->copy->constant_count) = name;
    } else {
        symbol->address = address;
        text_printf(&copying->addresses, "\n.reg .b64 %s;\nmov.b64 %s, 0x%" PRIx64 ";\n", name, name,
                    address);
    }
    return true;
}

static bool use_body(Copying *copying, const char *at, Error *error);

/* Counters enlarge each frame, so a recursion that fitted the program's stack might overrun it. */
static bool use_function(Copying *copying, Symbol *symbol, Error *error) {
    enum { DEPTH_MAX = 64 };
    if (symbol->is_being_read || copying->depth == DEPTH_MAX)
        return FAIL(error, "its calls are recursive, or over %d deep", DEPTH_MAX);
    const char *body = symbol->item.body;
    symbol->is_being_read = true;
    copying->depth++;
    const bool is_done = use_body(copying, body, error);
    copying->depth--;
    symbol->is_being_read = false;
    copying->copy->is_dry &= is_done && ptx_runs_dry(body, copying->depth == 0);
    return is_done;
}

static bool use_symbol(Copying *copying, Symbol *symbol, bool is_called, Error *error) {
    const PtxItem *item = &symbol->item;
    const bool is_variable = item->kind == ITEM_GLOBAL || item->kind == ITEM_CONSTANT,
               was_used = symbol->is_used;
    symbol->is_used = true;
    if (is_variable)
        return was_used || never_changes(copying, item) || use_variable(copying, symbol, error);
    if (!is_called)
        return FAIL(error, "it takes the address of a function");
    if (item->body && (!was_used || symbol->is_being_read))
        return use_function(copying, symbol, error);
    return item->body || slice_among(item->name, PTX_SERVICES) ||
           FAIL(error, "it calls %.100s, which is in another module",
                arena_format(copying->arena, "%.*s", SLICE(item->name)));
}

static bool use_body(Copying *copying, const char *at, Error *error) {
    for (int depth = 1; depth;) {
        PtxStatement statement = ptx_statement(&at);
        depth += (statement.kind == STATEMENT_OPEN) - (statement.kind == STATEMENT_CLOSE);
        if (statement.kind == STATEMENT_BROKEN)
            return FAIL(error, "its PTX ends within a function");
        if (slice_among(statement.opcode, ".callprototype .calltargets"))
            return FAIL(error, "it calls through a pointer, as a virtual function does");
        if (slice_is(statement.opcode, ".local"))
            copying->copy->declared_local_bytes += read_declaration(statement.arguments).bytes;
        copying->sleeps |= slice_starts(statement.opcode, "nanosleep");
        for (Slice token;
             statement.kind == STATEMENT_INSTRUCTION && slice_token(&statement.arguments, &token);) {
            Symbol *symbol = map_get(&copying->symbols, slice_hash(token));
            copying->reads_clock |= ptx_is_clock(token);
            if (symbol && !use_symbol(copying, symbol, slice_starts(statement.opcode, "call"), error))
                return false;
        }
    }
    return true;
}

/* Sections are for debuggers, and name code that the copy lacks. A constant gets its value from the module.
 */
static void write_item(const Copying *copying, const PtxItem *item, Text *out) {
    const Symbol *symbol = item->kind ? map_get(&copying->symbols, slice_hash(item->name)) : NULL;
    const char *start = item->text.at, *end = start + item->text.length,
               *name_end = item->name.at + item->name.length;
    Slice rest = item->text, part = rest;
    if (item->kind != ITEM_OTHER && (!symbol || !symbol->is_used || symbol->address))
        return;
    if (item->body)
        text_printf(out, "%.*s%s%.*s%s%.*s\n", (int)(name_end - start), start,
                    item->kind == ITEM_KERNEL ? copying->copy->name + item->name.length : "",
                    (int)(item->body - name_end), name_end, text_string(&copying->addresses),
                    (int)(end - item->body), item->body);
    else if (item->kind == ITEM_CONSTANT && !never_changes(copying, item) && slice_split(&rest, '=', &part))
        text_printf(out, "%.*s%s\n", SLICE(part), rest.length ? ";" : "");
    else if (slice_starts(item->text, ".target") && slice_split(&rest, ',', &part)) /* with no "debug" */
        text_printf(out, "%.*s%s\n", SLICE(part),
                    slice_has(rest, "texmode_i") ? ", texmode_independent" : "");
    else if (item->kind != ITEM_KERNEL)
        text_printf(out, "%.*s\n", SLICE(item->text));
}

static bool find_needs(Copying *copying, const char *ptx, const char *kernel, Error *error) {
    Symbol *found = NULL;
    for (PtxItem item; ptx_item(&ptx, &item);) {
        if (item.kind == ITEM_OTHER || item.kind == ITEM_SECTION)
            continue;
        Symbol *symbol = map_obtain(&copying->symbols, slice_hash(item.name), sizeof *symbol);
        symbol->item = symbol->item.body ? symbol->item : item;
        found = defines_kernel(&item, kernel) ? symbol : found;
    }
    if (!found)
        return UNSUPPORTED(error, "its PTX has no such kernel");
    copying->copy->is_dry = true;
    return use_symbol(copying, found, true, error) &&
           (copying->copy->is_dry || !copying->reads_clock || copying->sleeps ||
            FAIL(error, "it reads a clock, so counters would change what it does"));
}

bool ptx_copy_kernel(Arena *arena, const char *ptx, const char *kernel, PtxVariableFinder *find,
                     void *context, PtxCopy *copy, Error *error) {
    *copy = (PtxCopy){0};
    Copying copying = {arena, copy, find, .context = context};
    const bool can_copy = find_needs(&copying, ptx, kernel, error);
    Text out = {0};
    copy->is_dry &= can_copy;
    copy->name = arena_format(arena, "%s%s", kernel, copy->is_dry ? PTX_DRY_SUFFIX : PTX_COPY_SUFFIX);
    for (PtxItem item; can_copy && ptx_item(&ptx, &item);)
        write_item(&copying, &item, &out);
    copy->ptx = can_copy ? arena_keep(arena, text_take(&out)) : NULL;
    map_free(&copying.symbols);
    text_free(&copying.addresses);
    return can_copy;
}
