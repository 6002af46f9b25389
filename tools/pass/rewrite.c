#include "pass/rewrite.h"

#include "lib/message.h"

static bool is_too_damaged(const rewrite *job) {
    return job->in.status != STATUS_SUCCESS && !job->salvage;
}

static int close_input(rewrite *job) {
    int status = job->reads_run ? tour_close(&job->in) : job->in.status;
    ranges_free(&job->choice.ranks);
    if (is_too_damaged(job))
        message_say("nothing was written; --salvage writes what can be read");
    return status;
}

static sources inputs_of(const rewrite *job, const char *source) {
    sources inputs = {0};
    if (job->reads_run)
        sources_add_run(&inputs, job->in.run);
    else
        sources_add_foreign(&inputs, source);
    return inputs;
}

bool rewrite_begin(rewrite *job, const command *self, const char *source, bool is_foreign,
                   destination_shape shape) {
    if (!job->path || !*job->path)
        command_misused(self, "name the output with -o");
    selection_parse(&job->choice, self);
    job->reads_run = !is_foreign;
    if (job->reads_run) {
        if (!tour_open(&job->in, source, &job->choice))
            return false;
        tour_survey(&job->in, true);
    }
    if (!is_too_damaged(job) &&
        destination_begin(&job->out, job->path, shape, job->force != NULL, inputs_of(job, source)))
        return true;
    close_input(job);
    return false;
}

int rewrite_end(rewrite *job, bool written) {
    bool wanted = written && !is_too_damaged(job);
    int status = close_input(job);
    job->published = destination_end(&job->out, wanted ? STATUS_SUCCESS : STATUS_FAILURE) == STATUS_SUCCESS;
    return job->published ? status : STATUS_FAILURE;
}
