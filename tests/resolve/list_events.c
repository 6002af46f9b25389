/* list_events WHAT[,WHAT]... TRACE [RANK]... prints what the resolved reader finds, a line for each thing,
 * and checks its promises. WHAT is scopes, calls, operations, messages, arrows, collectives, needs, truth,
 * horizon or totals, or a flag for the stream: entries, sizes, pending, untimed, eager, own, threaded or
 * nomatch. An operation is shown as RANK#ID. */
#include "promises.h"
#include "truth.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *wanted;
static const char *const matches[] = {"open", "found", "none", "unknown"};

static bool wants(const char *word) {
    return strstr(wanted, word);
}

static void print_bits(uint32_t bits, const char *const *names) {
    for (; bits; bits &= bits - 1)
        printf(" %s", names[__builtin_ctz(bits)]);
}

static void print_doubts(uint32_t doubts) {
    print_bits(doubts, (const char *[]){"absent", "external", "filtered", "dropped", "damaged", "ended",
                                        "threads", "status", "scope", "new_calls", "clocks"});
}

static void print_rank(const char *before, int32_t rank) {
    const char *names[] = {NULL, "any", "null", "", "root", "?", "external", "-"};
    if (rank < 0)
        printf("%s%s", before, names[-rank]);
    else
        printf("%s%d", before, rank);
}

static void print_scope(const char *before, const dumpi_scope *scope) {
    if (scope)
        printf("%s%s%u", before,
               scope->kind == DUMPI_KIND_COMM  ? "comm"
               : scope->kind == DUMPI_KIND_WIN ? "win"
                                               : "file",
               scope->id);
    else
        printf("%s?", before);
}

static const char *name_of(const dumpi_signature *signature) {
    return signature ? signature->name + (strncmp(signature->name, "MPI_", 4) == 0 ? 4 : 0) : "?";
}

static void list_scopes(const dumpi_atlas *atlas, dumpi_kind kind) {
    const dumpi_scope *scope;
    for (size_t id = 0; (scope = dumpi_atlas_scope(atlas, kind, id)); id++) {
        if (!scope->parent && !scope->origin)
            continue;
        print_scope("", scope);
        printf(" %s", name_of(scope->origin));
        print_scope(" of ", scope->parent);
        for (unsigned side = 0; side < 2; side++)
            for (uint32_t rank = 0; rank < scope->sizes[side]; rank++)
                print_rank(rank ? "," : side ? " | " : ": ", dumpi_scope_member(scope, side, rank));
        printf(*scope->name ? " \"%s\"\n" : "%s\n", scope->name);
    }
}

static void print_operation(const dumpi_operation *op) {
    static const char *const kinds[] = {"send",  "receive", "probe", "collective", "transfer",
                                        "epoch", "io",      "local", "unknown"};
    static const char *const outcomes[] = {" pending", "", " cancelled", " freed", " failed"};
    printf("%d#%" PRIu64 " %s %s", op->rank, op->id, kinds[op->kind], name_of(op->origin));
    print_rank(" peer=", op->peer);
    printf(" %" PRId64 "/%" PRId64 " by %s%s", op->sent_bytes + op->file_bytes, op->received_bytes,
           name_of(op->completed.signature), outcomes[op->outcome]);
    print_bits(op->flags & ~3U, (const char *[]){"", "", "at_most", "size_unknown", "cancel_asked", "setup",
                                                 "inherited", "polled", "may_be_met", "exclusive"});
    if (wants("own"))
        print_doubts(op->doubts);
    if (op->kind == DUMPI_OPERATION_PROBE && op->partner)
        printf(" saw %d#%" PRIu64, op->partner->rank, op->partner->id);
    bool has_shares = op->kind == DUMPI_OPERATION_COLLECTIVE || op->kind == DUMPI_OPERATION_EPOCH;
    for (dumpi_direction way = DUMPI_OUTWARD; has_shares && way <= DUMPI_INWARD; way++) {
        for (size_t i = 0; i < dumpi_operation_share_count(op, way); i++) {
            dumpi_share share = dumpi_operation_share(op, way, i);
            print_rank(i ? "," : way == DUMPI_OUTWARD ? " to " : " from ", share.peer);
            printf(":%" PRId64, share.bytes);
        }
    }
    putchar('\n');
}

static void print_end(const char *before, const dumpi_operation *op) {
    if (op)
        printf("%s%d#%" PRIu64, before, op->rank, op->id);
    else
        printf("%s-", before);
}

static void print_message(const dumpi_event *event) {
    print_end("", event->send);
    print_end(" > ", event->receive);
    printf(" %" PRId64 "/%" PRId64 " %s", event->send ? event->send->sent_bytes : 0,
           event->receive ? event->receive->received_bytes : 0, matches[event->match]);
    print_doubts(event->doubts);
    putchar('\n');
}

/* The sender, the receiver, the tag, the times of posting and arrival, and the id of the send. */
static void print_arrow(const dumpi_operation *send, const dumpi_operation *receive) {
    if (send->posted.signature && receive->completed.signature)
        printf("%d %d %d %" PRId64 " %" PRId64 " %" PRIu64 "\n", send->rank, receive->rank, send->tag,
               send->posted.start_ns, receive->completed.end_ns, send->id);
}

static int by_rank(const void *left, const void *right) {
    return (*(dumpi_operation *const *)left)->rank - (*(dumpi_operation *const *)right)->rank;
}

static void print_collective(const dumpi_event *event) {
    const dumpi_collective *all = event->collective;
    dumpi_operation **members = calloc(all->member_count, sizeof(dumpi_operation *));
    memcpy(members, all->members, all->member_count * sizeof(dumpi_operation *));
    qsort(members, all->member_count, sizeof(dumpi_operation *), by_rank);
    printf("%s", name_of(members[0]->origin));
    print_scope(" on ", all->scope);
    for (size_t i = 0; i < all->member_count; i++)
        print_end(i ? "," : " ", members[i]);
    printf(" %s", matches[event->match]);
    print_bits(all->mismatches, (const char *[]){"call", "root", "size", "reduction", "missing"});
    print_doubts(event->doubts);
    putchar('\n');
    free(members);
}

typedef struct totals {
    uint64_t messages[4], collectives[4], mismatches;
    int64_t sent, received;
} totals;

static void add_up(totals *sum, const dumpi_event *event) {
    sum->messages[event->match] += event->kind == DUMPI_EVENT_MESSAGE;
    sum->collectives[event->match] += event->kind == DUMPI_EVENT_COLLECTIVE;
    sum->mismatches += event->collective && event->collective->mismatches;
    for (size_t i = 0; event->kind != DUMPI_EVENT_ENTRY && i < event->completed_count; i++) {
        const dumpi_operation *op = event->completed[i];
        sum->sent += op->kind == DUMPI_OPERATION_SEND ? op->sent_bytes : 0;
        sum->received += op->kind == DUMPI_OPERATION_RECEIVE ? op->received_bytes : 0;
    }
}

static void print_event(const dumpi_event *event) {
    if (wants("truth"))
        truth_print(event);
    if (wants("calls") && event->call)
        printf("%u %s%s gap=%" PRId64 "\n", event->rank, event->kind == DUMPI_EVENT_ENTRY ? "enters " : "",
               name_of(event->call->signature), event->gap_ns);
    for (size_t i = 0; event->kind != DUMPI_EVENT_ENTRY && i < event->completed_count && wants("operations");
         i++)
        print_operation(event->completed[i]);
    static const char *const needs[] = {"nobody", "root", "lower", "neighbors", "some", "all"};
    for (size_t i = 0; i < event->posted_count && wants("needs"); i++)
        if (event->posted[i]->kind == DUMPI_OPERATION_COLLECTIVE)
            puts(needs[dumpi_operation_need(event->posted[i])]);
    if (event->kind == DUMPI_EVENT_MESSAGE && wants("messages"))
        print_message(event);
    if (event->call && !event->number && wants("arrows"))
        printf("first %" PRId64 "\n", event->call->start_ns);
    if (event->send && event->receive && wants("arrows"))
        print_arrow(event->send, event->receive);
    if (event->kind == DUMPI_EVENT_COLLECTIVE && wants("collectives"))
        print_collective(event);
}

typedef struct horizon_watch {
    int64_t horizon_ns, lead_ns; /* the most that a call was ahead of it */
    uint64_t late_calls;
} horizon_watch;

static void follow_horizon(horizon_watch *watch, const dumpi_event *event, int64_t horizon_ns) {
    watch->late_calls += event->call->end_ns < watch->horizon_ns;
    watch->horizon_ns = horizon_ns;
    if (event->call->start_ns - horizon_ns > watch->lead_ns)
        watch->lead_ns = event->call->start_ns - horizon_ns;
}

static void list_stream(dumpi_stream *stream, uint32_t flags) {
    promises kept = {.flags = flags};
    totals sum = {0};
    horizon_watch ahead = {.horizon_ns = INT64_MIN};
    dumpi_error err;
    const dumpi_event *event;
    for (dumpi_result result; (result = dumpi_stream_next(stream, &event, &err)) != DUMPI_END;) {
        if (result == DUMPI_ENOMEM)
            exit(1);
        if (result) {
            fprintf(stderr, "%s\n", err.message);
            continue;
        }
        promises_check(&kept, event);
        add_up(&sum, event);
        if (wants("horizon") && event->call)
            follow_horizon(&ahead, event, dumpi_stream_horizon(stream));
        if (strcmp(wanted, "totals") != 0)
            print_event(event);
    }
    promises_check_end(&kept);
    if (wants("horizon"))
        printf("late %" PRIu64 " lead %" PRId64 "\n", ahead.late_calls, ahead.lead_ns);
    if (wants("totals"))
        printf("messages %" PRIu64 " none %" PRIu64 " unknown %" PRIu64 " sent %" PRId64 " received %" PRId64
               " collectives %" PRIu64 " mismatched %" PRIu64 " unknown %" PRIu64 "\n",
               sum.messages[DUMPI_MATCH_FOUND], sum.messages[DUMPI_MATCH_NONE],
               sum.messages[DUMPI_MATCH_UNKNOWN], sum.sent, sum.received, sum.collectives[DUMPI_MATCH_FOUND],
               sum.mismatches, sum.collectives[DUMPI_MATCH_UNKNOWN]);
}

int main(int argc, char **argv) {
    enum { MOST_RANKS = 16 };
    if (argc < 3 || argc > 3 + MOST_RANKS)
        return 2;
    wanted = argv[1];
    uint32_t ranks[MOST_RANKS];
    for (int i = 3; i < argc; i++)
        ranks[i - 3] = (uint32_t)strtoul(argv[i], NULL, 10);
    uint32_t flags = (wants("nomatch") ? 0 : DUMPI_STREAM_MATCH) |
                     (wants("entries") ? DUMPI_STREAM_ENTRIES : 0) |
                     (wants("sizes") ? DUMPI_STREAM_FORESEE_SIZES : 0) |
                     (wants("pending") ? DUMPI_STREAM_KEEP_PENDING : 0);
    flags |= wants("untimed") ? DUMPI_STREAM_UNTIMED : 0;
    flags |= wants("eager") ? DUMPI_STREAM_EAGER | DUMPI_STREAM_ENTRIES | DUMPI_STREAM_FEW_ENTRIES : 0;
    flags |= wants("own") ? DUMPI_STREAM_OWN_DOUBTS : 0;
    dumpi_error err;
    dumpi_run *run = NULL;
    dumpi_atlas *atlas = NULL;
    dumpi_stream *stream = NULL;
    bool failed = dumpi_run_open(argv[2], &run, &err) || dumpi_atlas_open(run, &atlas, &err) ||
                  dumpi_stream_open_threaded(atlas, argc > 3 ? ranks : NULL, (size_t)argc - 3, flags,
                                             wants("threaded") ? 3 : 1, &stream, &err);
    if (failed) {
        fprintf(stderr, "%s\n", err.message);
    } else {
        promises_check_atlas(atlas);
        if (wants("scopes")) {
            list_scopes(atlas, DUMPI_KIND_COMM);
            list_scopes(atlas, DUMPI_KIND_WIN);
            list_scopes(atlas, DUMPI_KIND_FILE);
        }
        list_stream(stream, flags);
    }
    dumpi_stream_close(stream);
    dumpi_atlas_close(atlas);
    dumpi_run_close(run);
    return failed;
}
