#include "convert/converter.h"

dumpi_trace *conversion_open_first(const conversion *job) {
    dumpi_trace *trace;
    for (size_t i = 0; i < job->in->rank_count; i++)
        if (dumpi_run_open_rank(job->in->run, job->in->ranks[i], DUMPI_VIEW_TRUE, &trace, NULL) == DUMPI_OK)
            return trace;
    return NULL;
}

void conversion_serialise(serialiser *data, conversion **job, run_input *in) {
    static conversion own;
    if (data->is_read) {
        own.in = in;
        *job = &own;
    }
    destination_serialise(data, &(*job)->out);
}
