/* The rows that take several devices. One worker opens them all and makes a whole round, since a context for
 * each pair would take far longer than its rows. */
#include "bench/node/node.h"

#include "base/memory.h"
#include "record/node.h"
#include <math.h>
#include <stdlib.h>

/* A device that has failed with this many others is the one at fault. */
enum { PARTNERS_TO_BLAME = 2 };

typedef uint64_t Set; /* a bit for each member */
#define ONLY(member) ((Set)1 << (member))

/* One device's part in a transfer. Its task becomes one row. */
typedef struct {
    size_t member;
    Set sources;
    Task task;
} Part;

/* Parts that run at once. */
typedef struct {
    const NodeProbe *probe;
    Part *parts;
    size_t count;
} Transfer;

/* The worker and the parent each advance their own copy. */
typedef struct {
    Arena arena;
    Node *node;
    const Supervisor *supervisor;
    Stage stage;
    Transfer *transfers;
    size_t count, next;
    Set silent;                   /* members that have hung */
    Set failed[NODE_DEVICES_MAX]; /* for each member, those from which it could not take data */
    unsigned hangs[NODE_DEVICES_MAX];

    /* In the worker, each is opened when it is first needed. */
    Session *sessions[NODE_DEVICES_MAX];
    Remote *remotes; /* for each member, one for each other */
} Links;

/* Of one transfer. */
typedef struct {
    Switch direct; /* between the two of a pair */
    Outcome outcomes[NODE_DEVICES_MAX];
} Answer;

static size_t first_of(Set set) {
    return (size_t)__builtin_ctzll(set);
}

static bool is_of_pair(const Transfer *transfer) {
    return transfer->probe->shape <= BOTH_WAYS;
}

/* What is known to fail stays out of later transfers, where it would cost time and the others' figures. */
static Set left_out(const Links *links, const Transfer *transfer) {
    Set members = links->silent;
    for (size_t i = 0; !is_of_pair(transfer) && i < links->node->count; i++) {
        Set partners = links->failed[i];
        for (size_t j = 0; j < links->node->count; j++)
            partners |= (links->failed[j] >> i & 1) << j;
        members |= __builtin_popcountll(partners) >= PARTNERS_TO_BLAME ? ONLY(i) : 0;
    }
    return members;
}

static Set live_sources(const Links *links, const Transfer *transfer, const Part *part) {
    return part->sources & ~left_out(links, transfer) & ~links->failed[part->member];
}

/* Fills `parts` with those of the next transfer that can run, after passing over transfers that have too few.
 * 0 at the round's end. */
static size_t next_parts(Links *links, Part *parts[NODE_DEVICES_MAX]) {
    for (; links->next < links->count; links->next++) {
        const Transfer *transfer = &links->transfers[links->next];
        size_t count = 0;
        FOR_EACH (part, transfer->parts, transfer->count)
            if (task_is_open(&part->task) && !(left_out(links, transfer) & ONLY(part->member)) &&
                (!part->sources || live_sources(links, transfer, part)))
                parts[count++] = part;
        if (count > (transfer->probe->shape != ONE_WAY))
            return count;
    }
    return 0;
}

static Neighbour *source_of(const Links *links, const Part *part) {
    const size_t source = first_of(part->sources);
    return &links->node->members[part->member].record->node->neighbours[source - (source > part->member)];
}

/* False if a part failed, after which a driver cannot be trusted. */
static bool advance(Links *links, const Answer *answer) {
    Part *parts[NODE_DEVICES_MAX];
    const size_t count = next_parts(links, parts);
    const Transfer *transfer = &links->transfers[links->next++];
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        const bool failed = answer->outcomes[i].status == STATUS_FAILED;
        task_add_round(&parts[i]->task, &answer->outcomes[i]);
        if (is_of_pair(transfer) && failed)
            links->failed[parts[i]->member] |= parts[i]->sources;
        if (is_of_pair(transfer) && answer->direct != SWITCH_UNKNOWN)
            source_of(links, parts[i])->direct = answer->direct;
        ok = ok && !failed;
    }
    return ok;
}

static Session *session_of(Links *links, size_t member, SessionListener listener, Error *error) {
    const DeviceInfo *info = &links->node->members[member].info;
    if (links->sessions[member])
        return links->sessions[member];
    worker_show_life();
    if (!(links->sessions[member] = session_open(info, listener, error)))
        error_prefix(error, "%s", info->id);
    return links->sessions[member];
}

/* The sources follow the member round the node, so that no two members start with the same one. */
static bool join_sources(Links *links, const Part *part, Job *job, Switch *direct, SessionListener listener,
                         Error *error) {
    const size_t count = links->node->count;
    const Set sources = live_sources(links, &links->transfers[links->next], part);
    Remote **remotes = arena_allocate(&links->arena, count, sizeof(Remote *));
    const Session *own = session_of(links, part->member, listener, error);
    *job = part->task.job;
    job->remotes = remotes;
    for (size_t step = 1; own && step < count; step++) {
        const size_t source = (part->member + step) % count;
        if (!(sources & ONLY(source)))
            continue;
        Session *other = session_of(links, source, listener, error);
        if (!other)
            return false;
        Remote *remote = remotes[job->remote_count++] = &links->remotes[part->member * count + source];
        if (!remote->session)
            *remote = (Remote){other, {other->device, .budget_bytes = other->pool.budget_bytes}};
        const Backend *backend = own->device->backend;
        if (backend->reach)
            *direct = switch_of(backend->reach(own->device, other->device) &&
                                backend->reach(other->device, own->device));
    }
    return own;
}

/* As in link.both, the figure is that of both directions. */
static void add_directions(Outcome outcomes[2]) {
    const double sum = outcomes[0].value + outcomes[1].value;
    FOR_EACH (outcome, outcomes, 2)
        if (sum > 0)
            outcome->value = sum;
        else if (isnan(sum) && outcome->status == STATUS_OK)
            *outcome = outcome_without_value(STATUS_SKIPPED, "the other direction gave no figure");
}

static bool measure_transfers(void *context, Session *session, Error *error) {
    Links *links = context;
    Part *parts[NODE_DEVICES_MAX];
    size_t count = next_parts(links, parts);
    links->sessions[parts[0]->member] = session;
    for (; count; count = next_parts(links, parts)) {
        const NodeProbe *probe = links->transfers[links->next].probe;
        Session *sessions[NODE_DEVICES_MAX];
        Job *jobs = arena_allocate(&links->arena, count, sizeof *jobs);
        Answer answer = {0};
        for (size_t i = 0; i < count; i++) {
            if (!join_sources(links, parts[i], &jobs[i], &answer.direct, session->listener, error))
                return false;
            sessions[i] = links->sessions[parts[i]->member];
        }
        if (probe->needs_direct_path && answer.direct != SWITCH_ON)
            answer.outcomes[0] = outcome_without_value(STATUS_UNSUPPORTED,
                                                       "a kernel cannot address the other device's memory");
        else if (count == 1)
            answer.outcomes[0] = harness_measure(sessions[0], jobs);
        else
            harness_measure_together(sessions, jobs, count, answer.outcomes);
        if (probe->shape == BOTH_WAYS)
            add_directions(answer.outcomes);
        worker_answer(&answer, sizeof answer);
        if (!advance(links, &answer))
            break;
    }
    return true;
}

static void take_answer(void *context, const Text *answer) {
    Links *links = context;
    advance(links, (const Answer *)answer->data);
    stage_report(links->supervisor, links->stage, links->next, links->count,
                 links->transfers[links->next - 1].probe->benchmark->id);
}

/* Each hang costs a whole timeout, so its pair is not tried the other way, nor a device that hangs with
 * several. */
static void note_hang(Links *links, const Part *part) {
    const size_t ends[] = {part->member, first_of(part->sources)};
    links->failed[ends[1]] |= ONLY(ends[0]);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        links->silent |= ++links->hangs[ends[i]] >= PARTNERS_TO_BLAME ? ONLY(ends[i]) : 0;
}

static void run_round(Links *links) {
    Part *parts[NODE_DEVICES_MAX];
    for (links->next = 0; next_parts(links, parts) && !supervisor_interrupted(links->supervisor);) {
        Worker worker = {measure_transfers, take_answer, links, sizeof(Answer),
                         .device = &links->node->members[parts[0]->member].info};
        const bool is_done = workers_run(&worker, 1, links->supervisor) || worker.end == WORKER_INTERRUPTED;
        const size_t count = is_done ? 0 : next_parts(links, parts);
        if (!count)
            continue;
        const bool pair_hung = worker.end == WORKER_HUNG && is_of_pair(&links->transfers[links->next]);
        Answer failure = {0};
        FOR_EACH (outcome, failure.outcomes, count)
            *outcome = outcome_without_value(status_of_error(&worker.error), worker.error.message);
        advance(links, &failure);
        if (pair_hung)
            note_hang(links, parts[0]);
    }
}

static Transfer *add_transfer(Links *links, const NodeProbe *probe) {
    Transfer *transfer = ARENA_APPEND(&links->arena, links->transfers, links->count);
    transfer->probe = probe;
    return transfer;
}

static void add_part(Links *links, Transfer *transfer, size_t member, Set sources) {
    *ARENA_APPEND(&links->arena, transfer->parts, transfer->count) =
        (Part){member, sources, {.job = {.benchmark = transfer->probe->benchmark, .tries = 1}}};
}

static void plan_pairs(Links *links, const NodeProbe *probe, Set family, const Request *request) {
    const Member *members = links->node->members;
    for (Set takers = family; takers; takers &= takers - 1) {
        for (Set givers = (probe->shape == BOTH_WAYS ? takers : family) & ~ONLY(first_of(takers)); givers;
             givers &= givers - 1) {
            const size_t taker = first_of(takers), giver = first_of(givers);
            if (!request_wants_of_node(request, probe, members[giver].info.id) &&
                !(probe->shape == BOTH_WAYS && request_wants_of_node(request, probe, members[taker].info.id)))
                continue;
            Transfer *transfer = add_transfer(links, probe);
            add_part(links, transfer, taker, ONLY(giver));
            if (probe->shape == BOTH_WAYS)
                add_part(links, transfer, giver, ONLY(taker));
        }
    }
}

static void plan_all(Links *links, const NodeProbe *probe, Set family) {
    Transfer *transfer = add_transfer(links, probe);
    for (Set rest = family; rest; rest &= rest - 1) {
        const size_t member = first_of(rest);
        if (!benchmark_why_unsupported(probe->benchmark, &links->node->members[member].info))
            add_part(links, transfer, member, probe->shape == ALL_PAIRS ? family & ~ONLY(member) : 0);
    }
}

static void part_to_record(const Links *links, const Transfer *transfer, const Part *part) {
    const Member *member = &links->node->members[part->member];
    const NodeFacts *facts = member->record->node;
    const Neighbour *source = is_of_pair(transfer) ? source_of(links, part) : NULL;
    const char *base_id = transfer->probe->benchmark->id;
    SCOPED char *id = source ? pair_id(base_id, source->id) : string_copy(base_id);
    Measurement *row = task_to_measurement(member->record, id, &part->task, &member->info, NULL);
    field_set(&row->peer, source ? source->identity : NULL);
    FOR_EACH (other, facts->neighbours, facts->neighbour_count) {
        if (row->status == STATUS_OK && (!source || other == source) &&
            strings_equal(other->path, PATH_SAME_DEVICE)) {
            field_set(&row->note, "within one device, so not the rate of a link");
            record_warn(
                member->record,
                "it shares its hardware with another of the devices, so their rows are not those of a link");
        }
    }
}

/* A family is the members that one worker can open. */
static void measure_family(Node *node, Set family, const Request *request, const Supervisor *supervisor) {
    Links links = {.node = node, .supervisor = supervisor};
    links.remotes = arena_allocate(&links.arena, node->count * node->count, sizeof *links.remotes);
    for (const NodeProbe *probe = node_probes; probe->benchmark; probe++)
        if (probe->shape <= BOTH_WAYS)
            plan_pairs(&links, probe, family, request);
        else if (request_wants_of_node(request, probe, NULL))
            plan_all(&links, probe, family);
    const unsigned rounds = request_rounds(request);
    for (unsigned round = 0; round < rounds; round++) {
        links.stage = (Stage){"the links", (double)round / rounds, (round + 1.0) / rounds};
        run_round(&links);
    }
    FOR_EACH (transfer, links.transfers, links.count) {
        FOR_EACH (part, transfer->parts, transfer->count) {
            if (part->task.round_count)
                part_to_record(&links, transfer, part);
            free(part->task.rounds);
        }
    }
    arena_free(&links.arena);
}

static bool has_only_failed(const Record *record) {
    bool failed = false;
    for (size_t i = 0; i < record->measurement_count; i++) {
        if (record->measurements[i].status == STATUS_OK)
            return false;
        failed = failed || record->measurements[i].status == STATUS_FAILED;
    }
    return failed;
}

void node_measure_links(Node *node, const Request *request, const Supervisor *supervisor) {
    Set silent = 0;
    for (size_t i = 0; i < node->count; i++)
        silent |= has_only_failed(node->members[i].record) ? ONLY(i) : 0;
    for (size_t i = 0; i < node->count; i++) {
        Member *member = &node->members[i];
        Set family = 0;
        for (size_t j = 0; j < node->count; j++) {
            const DeviceInfo *other = &node->members[j].info;
            if (j != i && silent & ONLY(j))
                record_warn(member->record, "every row of %s failed, so the link to it was not measured",
                            other->id);
            if (devices_share_driver(&member->info, other) && !(silent & ONLY(j)) &&
                other->device_index < NODE_DEVICES_MAX) {
                family |= ONLY(j);
                member->info.sharers |= ONLY(other->device_index);
            }
        }
        if (family >> i == 1) /* its last member, so all know their sharers */
            measure_family(node, family, request, supervisor);
    }
}
