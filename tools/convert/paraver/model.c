#include "convert/paraver/model.h"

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

paraver_call paraver_event_of(const timeline_region *region) {
    return region->signature ? paraver_calls()[region->signature->label]
                             : (paraver_call){TYPE_REGION, (uint32_t)region_value(region), region->name};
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

static void print_values(output *out, const region_list *regions, uint32_t type) {
    table listed = TABLE_OF(bool);
    for (size_t id = 0; id < regions->all.count; id++) {
        paraver_call event = paraver_event_of(regions->all.items[id]);
        if (event.type != type || table_find(&listed, TABLE_KEY(event.value)))
            continue;
        (void)table_at(&listed, TABLE_KEY(event.value));
        output_printf(out, "%u %s\n", event.value, event.name);
    }
    table_free(&listed);
}

void paraver_print_pcf(output *out, const region_list *regions, const groups *counters) {
    output_text(out, "DEFAULT_OPTIONS\n\nLEVEL THREAD\nUNITS NANOSEC\n\nSTATES\n");
    for (size_t state = 0; state < COUNT_OF(state_names); state++)
        output_printf(out, "%zu %s\n", state, state_names[state]);
    for (size_t i = 0; i < COUNT_OF(span_types); i++) {
        output_printf(out, "\nEVENT_TYPE\n0 %u %s\nVALUES\n0 End\n", span_types[i].type, span_types[i].title);
        print_values(out, regions, span_types[i].type);
    }
    output_printf(out, "\nEVENT_TYPE\n0 %d Bytes sent by a collective or one-sided call\n", TYPE_BYTES_SENT);
    output_printf(out, "0 %d Bytes received by a collective or one-sided call\n", TYPE_BYTES_RECEIVED);
    output_printf(out, "0 %d The root of a collective\n0 %d The communicator of a collective\n", TYPE_ROOT,
                  TYPE_COMM);
    output_printf(out, "0 %d The number of folded calls that a span stands for\n", TYPE_FOLDED);
    for (size_t i = 0; i < counters->list.count; i++) {
        output_printf(out, "\nEVENT_TYPE\n0 %zu ", TYPE_FIRST_COUNTER + i);
        escape_plain(out, counters->list.items[i].text);
        output_char(out, '\n');
    }
    output_char(out, '\n');
}
