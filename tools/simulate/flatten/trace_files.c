#include "simulate/flatten/trace_files.h"

#include "container/writer.h"
#include "pass/loop.h"
#include "simulate/flatten/calls.h"
#include <stdlib.h>

enum { ID_BYTE = 5, ID_BITWISE_OR = 9 };

typedef struct rank_file {
    const plan *flat;
    uint32_t rank;
    char *path;
    prologue head;
    writer *out;
    dumpi_result result;
    dumpi_error err;
    ARRAY_OF(int64_t) requests;
    ARRAY_OF(dumpi_call_status) statuses;
    int64_t *offsets; /* room for two vectors of displacements */
} rank_file;

/* The flat run has an id of its own, which is the same whenever and wherever it is made. */
static prologue prologue_of(const plan *flat, const dumpi_run_info *original) {
    uint64_t id =
        (original->run_id ^ (uint64_t)original->start_time) * UINT64_C(0x9e3779b97f4a7c15) + flat->messages;
    return (prologue){.run_id = id | 1,
                      .size = flat->size,
                      .start_time = original->start_time,
                      .host = original->host,
                      .user = original->user};
}

static const dumpi_signature *signature_of(const flat_call *call) {
    static const uint16_t plain[] = {
        [FLAT_INIT] = DUMPI_CALL_Init, [FLAT_FINALIZE] = DUMPI_CALL_Finalize, [FLAT_SEND] = DUMPI_CALL_Send,
        [FLAT_RECV] = DUMPI_CALL_Recv, [FLAT_ISEND] = DUMPI_CALL_Isend,       [FLAT_IRECV] = DUMPI_CALL_Irecv,
        [FLAT_WAIT] = DUMPI_CALL_Wait};
    static const uint16_t collective[][2] = {
        [DUMPI_PATTERN_BARRIER] = {DUMPI_CALL_Barrier},
        [DUMPI_PATTERN_BROADCAST] = {DUMPI_CALL_Bcast},
        [DUMPI_PATTERN_GATHER] = {DUMPI_CALL_Gather, DUMPI_CALL_Gatherv},
        [DUMPI_PATTERN_SCATTER] = {DUMPI_CALL_Scatter, DUMPI_CALL_Scatterv},
        [DUMPI_PATTERN_ALLGATHER] = {DUMPI_CALL_Allgather, DUMPI_CALL_Allgatherv},
        [DUMPI_PATTERN_ALLTOALL] = {DUMPI_CALL_Alltoall, DUMPI_CALL_Alltoallv},
        [DUMPI_PATTERN_REDUCE] = {DUMPI_CALL_Reduce},
        [DUMPI_PATTERN_ALLREDUCE] = {DUMPI_CALL_Allreduce},
        [DUMPI_PATTERN_REDUCE_SCATTER] = {[1] = DUMPI_CALL_Reduce_scatter},
        [DUMPI_PATTERN_SCAN] = {DUMPI_CALL_Scan},
        [DUMPI_PATTERN_EXSCAN] = {DUMPI_CALL_Exscan}};
    if (call->kind == FLAT_COLLECTIVE)
        return dumpi_signature_of(collective[call->pattern][call->outward != NULL]);
    return dumpi_signature_of(call->message_count > 1 ? DUMPI_CALL_Waitall : plain[call->kind]);
}

static dumpi_value requests_of(rank_file *self, const flat_call *call) {
    self->requests.count = 0;
    for (size_t i = 0; i < call->message_count; i++)
        *ARRAY_ADD(self->requests) = call->messages[i].request;
    return (dumpi_value){.number = (int64_t)call->message_count, .numbers = self->requests.items};
}

static dumpi_value statuses_of(rank_file *self, const flat_call *call) {
    self->statuses.count = 0;
    for (const flat_message *message = call->messages; message < call->messages + call->message_count;
         message++)
        *ARRAY_ADD(self->statuses) =
            message->outward
                ? (dumpi_call_status){.source = DUMPI_RANK_ANY, .tag = DUMPI_TAG_ANY}
                : (dumpi_call_status){.bytes = message->bytes, .source = message->peer, .tag = message->tag};
    return (dumpi_value){.number = (int64_t)call->message_count, .statuses = self->statuses.items};
}

/* These three give false for an argument that the call leaves out. */
static bool message_argument(rank_file *self, const flat_call *call, const dumpi_param *param,
                             dumpi_value *value) {
    const flat_message *first = call->messages;
    if (param->kind == DUMPI_KIND_STATUS)
        *value = statuses_of(self, call);
    else if (param->shape == DUMPI_SHAPE_VECTOR)
        *value = requests_of(self, call);
    else if (param->kind == DUMPI_KIND_REQUEST)
        value->number = first->request;
    else if (param->kind == DUMPI_KIND_COUNT)
        value->number = call->kind == FLAT_WAIT ? (int64_t)call->message_count : first->bytes;
    else if (param->kind == DUMPI_KIND_TAG)
        value->number = first->tag;
    else if (param->kind == DUMPI_KIND_SOURCE || param->kind == DUMPI_KIND_DEST)
        value->number = first->peer;
    else
        return false;
    return true;
}

static dumpi_value vector_of(rank_file *self, const flat_call *call, const dumpi_param *param) {
    size_t size = self->flat->size;
    bool outward = param->name[0] == 's' || call->pattern == DUMPI_PATTERN_SCATTER ||
                   call->pattern == DUMPI_PATTERN_REDUCE_SCATTER;
    const int64_t *counts = outward ? call->outward : call->inward;
    if (param->kind == DUMPI_KIND_COUNT)
        return (dumpi_value){.number = (int64_t)size, .numbers = counts};
    if (!self->offsets)
        self->offsets = memory_zeroed(2 * size, sizeof(int64_t));
    int64_t *offsets = self->offsets + (outward ? size : 0);
    for (size_t i = 1; i < size; i++)
        offsets[i] = (int64_t)((uint64_t)offsets[i - 1] + (uint64_t)counts[i - 1]);
    return (dumpi_value){.number = (int64_t)size, .numbers = offsets};
}

static bool collective_argument(rank_file *self, const flat_call *call, const dumpi_param *param,
                                dumpi_value *value) {
    if (param->shape == DUMPI_SHAPE_VECTOR)
        *value = vector_of(self, call, param);
    else if (param->flags & DUMPI_PARAM_HIDDEN)
        value->number = param->kind == DUMPI_KIND_RANK ? self->rank : self->flat->size;
    else if (param->kind == DUMPI_KIND_COUNT)
        value->number = call->bytes;
    else if (param->kind == DUMPI_KIND_ROOT)
        value->number = call->root;
    else if (param->kind == DUMPI_KIND_OP)
        value->number = ID_BITWISE_OR;
    else
        return false;
    return true;
}

static bool is_only_for_root(const flat_call *call, const dumpi_param *param) {
    if (call->pattern != DUMPI_PATTERN_GATHER && call->pattern != DUMPI_PATTERN_SCATTER)
        return false;
    return param->shape == DUMPI_SHAPE_VECTOR ||
           strncmp(param->name, call->pattern == DUMPI_PATTERN_GATHER ? "recv" : "send", 4) == 0;
}

static bool argument(rank_file *self, const flat_call *call, const dumpi_param *param, dumpi_value *value) {
    *value = (dumpi_value){0};
    if (is_only_for_root(call, param) && call->root != (int32_t)self->rank)
        return false;
    if (param->kind == DUMPI_KIND_COMM || param->kind == DUMPI_KIND_DATATYPE) {
        value->number = param->kind == DUMPI_KIND_COMM ? DUMPI_ID_COMM_WORLD : ID_BYTE;
        return true;
    }
    if (call->kind == FLAT_COLLECTIVE)
        return collective_argument(self, call, param, value);
    return call->kind == FLAT_INIT || message_argument(self, call, param, value);
}

static int32_t bias_of(int64_t ns) {
    return (int32_t)(ns / NS_PER_SECOND - (ns < 0));
}

/* The file's times count from its first call, so it is opened only now. */
static dumpi_result open_file(rank_file *self, const flat_call *first) {
    self->head.wall_bias = bias_of(first->spans[CLOCK_WALL].start);
    self->head.cpu_bias = bias_of(first->spans[CLOCK_CPU].start);
    dumpi_result result = writer_open(self->path, &self->head, NULL, &self->out, &self->err);
    dumpi_definition byte = {.kind = DUMPI_KIND_DATATYPE, .id = ID_BYTE, .name = "", .datatype.size = 1};
    return result == DUMPI_OK ? writer_define(self->out, &byte, &self->err) : result;
}

static void write_call(void *context, const flat_call *call) {
    rank_file *self = context;
    if (call->kind == FLAT_INIT)
        self->result = open_file(self, call);
    if (self->result != DUMPI_OK)
        return;
    const plan_rank *own = &self->flat->ranks[self->rank];
    dumpi_value args[DUMPI_MAX_ARGS];
    dumpi_call made = {.signature = signature_of(call),
                       .args = args,
                       .mask = own->clocks | DUMPI_HAS_THREAD | DUMPI_HAS_STATUSES,
                       .start_ns = call->spans[CLOCK_WALL].start,
                       .end_ns = call->spans[CLOCK_WALL].end,
                       .cpu_start_ns = call->spans[CLOCK_CPU].start,
                       .cpu_end_ns = call->spans[CLOCK_CPU].end};
    for (unsigned i = 0; i < made.signature->param_count; i++)
        made.present |= (uint32_t)argument(self, call, &made.signature->params[i], &args[i]) << i;
    self->result = writer_call(self->out, &made, &self->err);
}

static void copy_placement(prologue *head, const plan_rank *own) {
    size_t dimensions = own->mesh.count / 2;
    head->host = own->host ? own->host : head->host;
    head->mesh_dimensions = dimensions <= LIMIT_MESH ? (uint32_t)dimensions : 0;
    for (size_t i = 0; i < head->mesh_dimensions; i++) {
        head->mesh_coordinates[i] = own->mesh.items[i];
        head->mesh_size[i] = own->mesh.items[dimensions + i];
    }
}

/* ---- All files ---- */

static void write_rank(plan *flat, const destination *out, loop_piece *piece) {
    uint32_t rank = (uint32_t)piece->index;
    char *rest = memory_printf("-%04u" TRACE_SUFFIX, rank);
    rank_file self = {.flat = flat,
                      .rank = rank,
                      .path = destination_path(out, rest),
                      .head = prologue_of(flat, piece->in->about)};
    self.head.rank = rank;
    copy_placement(&self.head, &flat->ranks[rank]);
    calls_emit(flat, rank, write_call, &self, piece);
    if (self.result == DUMPI_OK)
        self.result = writer_close(self.out, "finalize", &self.err);
    else if (self.out)
        writer_discard(self.out);
    if (self.result != DUMPI_OK) {
        destination_rename_in(out, &self.err);
        piece->error = self.err;
    }
    free(rest);
    free(self.path);
    free(self.requests.items);
    free(self.statuses.items);
    free(self.offsets);
}

bool trace_files_write(plan *flat, run_input *in, destination *out) {
    static const plan_writer traces = {write_rank};
    prologue head = prologue_of(flat, in->about);
    return plan_write(flat, in, &traces) && destination_write_meta(out, &head, &out->error);
}
