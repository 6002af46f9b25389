#include "convert/paraver/calls.h"

#include "base/compiler.h"
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_OWN_VALUE = 1000, LONGEST_NAME = 64 };

/* In the order of Extrae's values, from 1. */
static const char *const numbered[] = {"Send",
                                       "Recv",
                                       "Isend",
                                       "Irecv",
                                       "Wait",
                                       "Waitall",
                                       "Bcast",
                                       "Barrier",
                                       "Reduce",
                                       "Allreduce",
                                       "Alltoall",
                                       "Alltoallv",
                                       "Gather",
                                       "Gatherv",
                                       "Scatter",
                                       "Scatterv",
                                       "Allgather",
                                       "Allgatherv",
                                       "Comm_rank",
                                       "Comm_size",
                                       "Comm_create",
                                       "Comm_dup",
                                       "Comm_split",
                                       "Comm_group",
                                       "Comm_free",
                                       "Comm_remote_group",
                                       "Comm_remote_size",
                                       "Comm_test_inter",
                                       "Comm_compare",
                                       "Scan",
                                       "Init",
                                       "Finalize",
                                       "Bsend",
                                       "Ssend",
                                       "Rsend",
                                       "Ibsend",
                                       "Issend",
                                       "Irsend",
                                       "Test",
                                       "Cancel",
                                       "Sendrecv",
                                       "Sendrecv_replace",
                                       "Cart_create",
                                       "Cart_shift",
                                       "Cart_coords",
                                       "Cart_get",
                                       "Cart_map",
                                       "Cart_rank",
                                       "Cart_sub",
                                       "Cartdim_get",
                                       "Dims_create",
                                       "Graph_get",
                                       "Graph_map",
                                       "Graph_create",
                                       "Graph_neighbors",
                                       "Graphdims_get",
                                       "Graph_neighbors_count",
                                       "Topo_test",
                                       "Waitany",
                                       "Waitsome",
                                       "Probe",
                                       "Iprobe",
                                       "Win_create",
                                       "Win_free",
                                       "Put",
                                       "Get",
                                       "Accumulate",
                                       "Win_fence",
                                       "Win_start",
                                       "Win_complete",
                                       "Win_post",
                                       "Win_wait",
                                       "Win_test",
                                       "Win_lock",
                                       "Win_unlock",
                                       "Pack",
                                       "Unpack",
                                       "Op_create",
                                       "Op_free",
                                       "Reduce_scatter",
                                       "Attr_delete",
                                       "Attr_get",
                                       "Attr_put",
                                       "Group_difference",
                                       "Group_excl",
                                       "Group_free",
                                       "Group_incl",
                                       "Group_intersection",
                                       "Group_rank",
                                       "Group_range_excl",
                                       "Group_range_incl",
                                       "Group_size",
                                       "Group_translate_ranks",
                                       "Group_union",
                                       "Group_compare",
                                       "Intercomm_create",
                                       "Intercomm_merge",
                                       "Keyval_free",
                                       "Keyval_create",
                                       "Abort",
                                       "Error_class",
                                       "Errhandler_create",
                                       "Errhandler_free",
                                       "Errhandler_get",
                                       "Error_string",
                                       "Errhandler_set",
                                       "Get_processor_name",
                                       "Initialized",
                                       "Wtick",
                                       "Wtime",
                                       "Address",
                                       "Bsend_init",
                                       "Buffer_attach",
                                       "Buffer_detach",
                                       "Request_free",
                                       "Recv_init",
                                       "Send_init",
                                       "Get_count",
                                       "Get_elements",
                                       "Pack_size",
                                       "Rsend_init",
                                       "Ssend_init",
                                       "Start",
                                       "Startall",
                                       "Testall",
                                       "Testany",
                                       "Test_cancelled",
                                       "Testsome",
                                       "Type_commit",
                                       "Type_contiguous",
                                       "Type_extent",
                                       "Type_free",
                                       "Type_hindexed",
                                       "Type_hvector",
                                       "Type_indexed",
                                       "Type_lb",
                                       "Type_size",
                                       "Type_struct",
                                       "Type_ub",
                                       "Type_vector",
                                       "File_open",
                                       "File_close",
                                       "File_read",
                                       "File_read_all",
                                       "File_write",
                                       "File_write_all",
                                       "File_read_at",
                                       "File_read_at_all",
                                       "File_write_at",
                                       "File_write_at_all",
                                       "Comm_spawn",
                                       "Comm_spawn_multiple",
                                       "Request_get_status",
                                       "Ireduce",
                                       "Iallreduce",
                                       "Ibarrier",
                                       "Ibcast",
                                       "Ialltoall",
                                       "Ialltoallv",
                                       "Iallgather",
                                       "Iallgatherv",
                                       "Igather",
                                       "Igatherv",
                                       "Iscatter",
                                       "Iscatterv",
                                       "Ireduce_scatter",
                                       "Iscan",
                                       "Reduce_scatter_block",
                                       "Ireduce_scatter_block",
                                       "Alltoallw",
                                       "Ialltoallw",
                                       "Get_accumulate",
                                       "Dist_graph_create",
                                       "Neighbor_allgather",
                                       "Ineighbor_allgather",
                                       "Neighbor_allgatherv",
                                       "Ineighbor_allgatherv",
                                       "Neighbor_alltoall",
                                       "Ineighbor_alltoall",
                                       "Neighbor_alltoallv",
                                       "Ineighbor_alltoallv",
                                       "Neighbor_alltoallw",
                                       "Ineighbor_alltoallw",
                                       "Fetch_and_op",
                                       "Compare_and_swap",
                                       "Win_flush",
                                       "Win_flush_all",
                                       "Win_flush_local",
                                       "Win_flush_local_all",
                                       "Mprobe",
                                       "Improbe",
                                       "Mrecv",
                                       "Imrecv",
                                       "Comm_split_type",
                                       "File_write_all_begin",
                                       "File_write_all_end",
                                       "File_read_all_begin",
                                       "File_read_all_end",
                                       "File_write_at_all_begin",
                                       "File_write_at_all_end",
                                       "File_read_at_all_begin",
                                       "File_read_at_all_end",
                                       "File_read_ordered",
                                       "File_read_ordered_begin",
                                       "File_read_ordered_end",
                                       "File_read_shared",
                                       "File_write_ordered",
                                       "File_write_ordered_begin",
                                       "File_write_ordered_end",
                                       "File_write_shared",
                                       "Comm_dup_with_info",
                                       "Dist_graph_create_adjacent",
                                       "Comm_create_group",
                                       "Exscan",
                                       "Iexscan"};

static paraver_call by_label[DUMPI_LABEL_LIMIT];

static uint32_t type_of(const dumpi_signature *call) {
    bool tests = call->role == DUMPI_ROLE_COMPLETION && call->flags & DUMPI_SIGNATURE_POLL;
    bool makes_or_frees = call->role == DUMPI_ROLE_CONSTRUCTOR || call->role == DUMPI_ROLE_DESTRUCTOR;
    if (tests || call->role == DUMPI_ROLE_START)
        return TYPE_OTHER;
    if (call->role >= DUMPI_ROLE_SEND && call->role <= DUMPI_ROLE_CANCEL)
        return TYPE_POINT_TO_POINT;
    if (call->role == DUMPI_ROLE_COLLECTIVE || call->role == DUMPI_ROLE_NEIGHBOR)
        return TYPE_COLLECTIVE;
    if (call->role == DUMPI_ROLE_TRANSFER || call->role == DUMPI_ROLE_EPOCH ||
        (makes_or_frees && strstr(call->name, "_Win_")))
        return TYPE_ONE_SIDED;
    return call->role == DUMPI_ROLE_IO || (makes_or_frees && strstr(call->name, "_File_")) ? TYPE_IO
                                                                                           : TYPE_OTHER;
}

static void give_value(const dumpi_signature *call, const dumpi_signature *shown_as, uint32_t value) {
    if (call)
        by_label[call->label] = (paraver_call){type_of(shown_as), value, shown_as->name};
}

static void number_calls(void) {
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++)
        give_value(dumpi_signature_of(label), dumpi_signature_of(label), FIRST_OWN_VALUE + label);
    for (uint32_t i = 0; i < COUNT_OF(numbered); i++) {
        const dumpi_signature *call = dumpi_signature_named(numbered[i]);
        char large[LONGEST_NAME];
        (void)snprintf(large, sizeof large, "%s_c", numbered[i]);
        give_value(call, call, i + 1);
        give_value(dumpi_signature_named(large), call, i + 1);
    }
    by_label[DUMPI_CALL_Init_thread] = by_label[DUMPI_CALL_Init];
}

const paraver_call *paraver_calls(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, number_calls);
    return by_label;
}
