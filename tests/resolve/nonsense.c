#include "nonsense.h"

#include "container/writer.h"
#include <stdio.h>
#include <stdlib.h>

enum { RANKS = 3, MOST_ITEMS = 6 };

typedef struct chooser {
    const uint8_t *at, *end;
    uint32_t rank;
    uint32_t odd_rank; /* makes other choices than the rest in this call */
} chooser;

static unsigned choose(chooser *from, unsigned limit) {
    unsigned byte = from->at < from->end ? *from->at++ : 0;
    return (from->rank == from->odd_rank ? byte * 7 / 3 : byte) % limit;
}

static int64_t choose_number(chooser *from, dumpi_kind kind) {
    static const int64_t extremes[] = {0,         -1,        -2,        -4,        -32766,
                                       INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN, 1 << 24};
    unsigned choice = choose(from, 256);
    if (choice >= 246)
        return extremes[choice - 246];
    switch (kind) {
    case DUMPI_KIND_SOURCE:
    case DUMPI_KIND_DEST:
        return choice % 5 == 4 ? -1 : (int64_t)((from->rank + choice % 5) % RANKS);
    case DUMPI_KIND_TAG:
        return choice % 8 == 7 ? -1 : (int64_t)(choice % 2);
    case DUMPI_KIND_COMM:
        return choice % 2 ? 2 : 3 + choice / 2 % 3;
    case DUMPI_KIND_DATATYPE:
        return choice % 4 ? 9 : 28;
    case DUMPI_KIND_REQUEST:
    case DUMPI_KIND_GROUP:
    case DUMPI_KIND_MESSAGE:
        return 1 + choice % 4;
    case DUMPI_KIND_WIN:
    case DUMPI_KIND_FILE:
        return 1;
    default:
        return choice % 4;
    }
}

/* Those that the layer has to do with; requests and messages several times. */
static const dumpi_signature *choose_signature(chooser *from) {
    static const dumpi_signature *known[4 * DUMPI_LABEL_LARGE];
    static unsigned count;
    for (unsigned label = 0, is_first = !count; is_first && label < DUMPI_LABEL_LARGE; label++) {
        const dumpi_signature *one = dumpi_signature_of(label);
        bool is_usual = one && ((one->role >= DUMPI_ROLE_SEND && one->role <= DUMPI_ROLE_CANCEL) ||
                                one->role == DUMPI_ROLE_CONSTRUCTOR || label == DUMPI_CALL_Request_free);
        for (int i = is_usual ? 4 : one && (one->role || one->pattern); i > 0; i--)
            known[count++] = one;
    }
    unsigned high = choose(from, 256);
    return count ? known[(high << 8 | choose(from, 256)) % count] : NULL;
}

typedef struct argument_room {
    int64_t numbers[MOST_ITEMS];
    dumpi_call_status statuses[MOST_ITEMS];
} argument_room;

static dumpi_value choose_value(chooser *from, const dumpi_param *param, argument_room *room) {
    if (param->shape == DUMPI_SHAPE_SCALAR)
        return (dumpi_value){.number = choose_number(from, param->kind)};
    if (param->kind == DUMPI_KIND_STRING)
        return (dumpi_value){.text = ""};
    dumpi_value list = {param->shape == DUMPI_SHAPE_STATUS    ? 1
                        : param->shape == DUMPI_SHAPE_TRIPLES ? 3
                                                              : 3 - choose(from, 6) / 2,
                        .numbers = room->numbers};
    for (int64_t i = 0; i < list.number; i++) {
        unsigned bits = (unsigned)(room->numbers[i] = choose_number(from, param->kind)) +
                        (unsigned)(from->end - from->at);
        room->statuses[i] = (dumpi_call_status){bits % 9, (int32_t)(bits % 4), (int32_t)(bits % 2),
                                                bits % 13 ? 0 : 19, bits % 7 == 0};
    }
    if (param->kind == DUMPI_KIND_STATUS)
        list.statuses = room->statuses;
    return list;
}

static void define_made(chooser *from, writer *out, const dumpi_call *call) {
    for (unsigned i = 0; i < call->signature->param_count; i++) {
        const dumpi_param *param = &call->signature->params[i];
        dumpi_definition made = {param->kind, call->args[i].number, "n",
                                 .fields = {choose(from, 8), DUMPI_ID_COMM_WORLD}};
        bool is_inter = made.comm.key == 7;
        if (param->kind == DUMPI_KIND_COMM) {
            made.comm.origin = call->signature->label;
            made.comm.parent = call->args[0].number;
            made.comm.rank = is_inter ? from->rank / 2 : (from->rank + made.comm.key) % RANKS;
            made.comm.size = !is_inter ? RANKS : from->rank == 1 ? 1 : 2;
            made.comm.remote_size = is_inter ? RANKS - made.comm.size : 0;
            made.comm.leader = is_inter && from->rank == 1;
            made.comm.remote_leader = !made.comm.leader;
        }
        if (param->flags & DUMPI_PARAM_OUTPUT && param->kind != DUMPI_KIND_STATUS)
            writer_define(out, &made, NULL);
    }
}

static void write_call(chooser *from, writer *out, int64_t *now_ns) {
    static argument_room rooms[DUMPI_MAX_ARGS];
    from->odd_rank = UINT32_MAX;
    from->odd_rank = choose(from, 8 * RANKS);
    chooser own = *from;
    from->at += from->end - from->at < 24 ? from->end - from->at : 24;
    dumpi_value args[DUMPI_MAX_ARGS];
    unsigned oddity = choose(&own, 64);
    *now_ns += 100 + 10 * own.rank;
    dumpi_call call = {choose_signature(&own),
                       args,
                       oddity < 4 ? ~(1U << choose(&own, 8)) : ~0U,
                       .thread = oddity % 5 == 4,
                       .mask = 0x4f,
                       .flags = oddity == 5 ? DUMPI_IS_UNFINISHED : 0,
                       .start_ns = *now_ns - (oddity % 3 ? 50 : 500),
                       .end_ns = *now_ns,
                       .error_class = oddity == 6   ? 15
                                      : oddity == 7 ? 18
                                                    : 0};
    for (unsigned i = 0; call.signature && i < call.signature->param_count; i++)
        args[i] = choose_value(&own, &call.signature->params[i], &rooms[i]);
    if (!call.signature)
        abort();
    if (call.signature->role == DUMPI_ROLE_CONSTRUCTOR)
        define_made(&own, out, &call);
    writer_call(out, &call, NULL);
    if (oddity == 8)
        writer_count_skipped(out, call.signature->label, own.rank == own.odd_rank);
}

void nonsense_write(const char *directory, const uint8_t *choices, size_t size) {
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        chooser from = {choices, choices + size, rank, UINT32_MAX};
        unsigned style = choose(&from, 256);
        char path[4096];
        snprintf(path, sizeof path, "%s/t-%04u.bin", directory, rank);
        prologue head = {.flags = style % 3 ? 0 : PROLOGUE_CLASSIC_VALUES,
                         .run_id = 1,
                         .rank = rank,
                         .size = RANKS,
                         .host = "",
                         .user = ""};
        writer *out;
        if (writer_open(path, &head, &(writer_options){4096, style % 7 == rank ? 16384 : 0, .packed = false},
                        &out, NULL) != DUMPI_OK)
            abort();
        for (int64_t now_ns = 1000; from.at < from.end;)
            write_call(&from, out, &now_ns);
        writer_close(out, style & 16U << rank ? "killed" : "finalize", NULL);
    }
}
