#include "convert/paraver_model.h"

#include <inttypes.h>

static const char *const state_names[] = {"Idle",
                                          "Running",
                                          "Not created",
                                          "Waiting a message",
                                          "Blocking Send",
                                          "Synchronization",
                                          "Test/Probe",
                                          "Scheduling and Fork/Join",
                                          "Wait/WaitAll",
                                          "Blocked",
                                          "Immediate Send",
                                          "Immediate Receive",
                                          "I/O",
                                          "Group Communication",
                                          "Tracing Disabled",
                                          "Others",
                                          "Send Receive"};

static const struct {
    uint32_t type;
    const char *title;
} span_types[] = {{TYPE_POINT_TO_POINT, "MPI Point-to-point"},
                  {TYPE_COLLECTIVE, "MPI Collective Comm"},
                  {TYPE_OTHER, "MPI Other"},
                  {TYPE_ONE_SIDED, "MPI One-sided"},
                  {TYPE_IO, "MPI I/O"},
                  {TYPE_REGION, "User function"}};

uint32_t paraver_type_of(const dumpi_signature *call) {
    if (!call)
        return TYPE_REGION;
    if (call->role >= DUMPI_ROLE_SEND && call->role <= DUMPI_ROLE_CANCEL)
        return TYPE_POINT_TO_POINT;
    if (call->role == DUMPI_ROLE_COLLECTIVE || call->role == DUMPI_ROLE_NEIGHBOR)
        return TYPE_COLLECTIVE;
    if (call->role == DUMPI_ROLE_TRANSFER || call->role == DUMPI_ROLE_EPOCH)
        return TYPE_ONE_SIDED;
    return call->role == DUMPI_ROLE_IO ? TYPE_IO : TYPE_OTHER;
}

uint32_t paraver_state_of(const dumpi_signature *call) {
    if (!call)
        return STATE_RUNNING;
    bool is_immediate = call->flags & DUMPI_SIGNATURE_NONBLOCKING;
    switch (call->flags & DUMPI_SIGNATURE_PERSISTENT ? DUMPI_ROLE_LOCAL : call->role) {
    case DUMPI_ROLE_SEND:
        return is_immediate ? STATE_ISEND : STATE_SEND;
    case DUMPI_ROLE_RECEIVE:
        return is_immediate ? STATE_IRECV : STATE_RECEIVE;
    case DUMPI_ROLE_SENDRECV:
        return STATE_SENDRECV;
    case DUMPI_ROLE_PROBE:
    case DUMPI_ROLE_COMPLETION:
        return call->role == DUMPI_ROLE_PROBE || call->flags & DUMPI_SIGNATURE_POLL ? STATE_POLL : STATE_WAIT;
    case DUMPI_ROLE_COLLECTIVE:
    case DUMPI_ROLE_NEIGHBOR:
        return call->pattern == DUMPI_PATTERN_BARRIER ? STATE_BARRIER : STATE_COLLECTIVE;
    case DUMPI_ROLE_EPOCH:
        return STATE_BARRIER;
    case DUMPI_ROLE_IO:
        return STATE_IO;
    default:
        return STATE_OTHER;
    }
}

void paraver_print_pcf(output *out, const region_list *regions, const groups *counters) {
    output_text(out, "DEFAULT_OPTIONS\n\nLEVEL THREAD\nUNITS NANOSEC\n\nSTATES\n");
    for (size_t state = 0; state < COUNT_OF(state_names); state++)
        output_printf(out, "%zu %s\n", state, state_names[state]);
    for (size_t i = 0; i < COUNT_OF(span_types); i++) {
        output_printf(out, "\nEVENT_TYPE\n0 %u %s\nVALUES\n0 End\n", span_types[i].type, span_types[i].title);
        for (size_t id = 0; id < regions->all.count; id++) {
            const timeline_region *region = regions->all.items[id];
            if (paraver_type_of(region->signature) == span_types[i].type)
                output_printf(out, "%" PRId64 " %s\n", region_value(region), region->name);
        }
    }
    output_printf(out, "\nEVENT_TYPE\n0 %d Bytes sent by a collective or one-sided call\n", TYPE_BYTES_SENT);
    output_printf(out, "0 %d Bytes received by a collective or one-sided call\n", TYPE_BYTES_RECEIVED);
    for (size_t i = 0; i < counters->list.count; i++) {
        output_printf(out, "\nEVENT_TYPE\n0 %zu ", TYPE_FIRST_COUNTER + i);
        escape_plain(out, counters->list.items[i].text);
        output_char(out, '\n');
    }
    output_char(out, '\n');
}
