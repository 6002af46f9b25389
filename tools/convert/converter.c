#include "convert/converter.h"

#include "lib/message.h"

dumpi_trace *conversion_open_first(const conversion *job) {
    dumpi_trace *trace;
    for (size_t i = 0; i < job->in->files_selected; i++)
        if (dumpi_run_open_rank(job->in->run, tour_file(job->in, i)->rank, DUMPI_VIEW_TRUE, &trace, NULL) ==
            DUMPI_OK)
            return trace;
    return NULL;
}

bool conversion_check_scratch(const conversion *job, int error) {
    if (error)
        message_say("cannot write in %s: %s", job->out->directory, strerror(error));
    return !error;
}
