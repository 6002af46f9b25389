/* `dumpi convert --to dumpi`: finds the source's format and has its importer read it. */
#include "convert/import.h"

#include "convert/importer.h"
#include "lib/message.h"
#include <errno.h>
#include <unistd.h>

static const importer *const importers[] = {&heph_importer, &ctf_importer, &otf2_importer, &ovni_importer};

static const importer *importer_for(const char *path) {
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        if (importers[i]->recognizes(path))
            return importers[i];
    return NULL;
}

void import_advise(const char *path) {
    const importer *format = access(path, R_OK) == 0 ? importer_for(path) : NULL;
    if (format)
        message_say("it is in %s; import it first: dumpi convert --to dumpi %s -o DIR/NAME", format->name,
                    path);
}

static const importer *detect(const char *path) {
    if (access(path, R_OK) != 0) {
        message_say("%s: %s", path, strerror(errno));
        return NULL;
    }
    const importer *format = importer_for(path);
    if (format)
        return format;
    dumpi_run *run;
    if (dumpi_run_open(path, &run, NULL) == DUMPI_OK) {
        dumpi_run_close(run);
        message_say("%s is a DUMPI trace already; dumpi2dumpi copies and filters those", path);
    } else {
        message_say("%s is not a trace in OTF2, CTF, ovni or Heph", path);
    }
    return NULL;
}

/* Selected times count from the run's first call, which may be anywhere in the source. */
static bool find_origin(const conversion *job, const importer *format, int64_t *origin_ns) {
    target survey = target_for(job->source, format->name, &job->in->choice, job->out);
    survey.is_survey = true;
    survey.origin_ns = INT64_MAX;
    format->read(&survey);
    *origin_ns = survey.origin_ns;
    target_free(&survey);
    return !survey.failed;
}

static bool write_dumpi(conversion *job) {
    const importer *format = detect(job->source);
    if (!format)
        return false;
    if (!format->read)
        return !message_fail("%s is %s, and this dumpi was built without %s", job->source, format->name,
                             format->library);
    target to = target_for(job->source, format->name, &job->in->choice, job->out);
    if (selection_by_time(&job->in->choice) && !find_origin(job, format, &to.origin_ns))
        return false;
    format->read(&to);
    if (!to.ranks_written)
        target_fail(&to,
                    job->in->choice.ranks_text ? "it has none of the selected ranks" : "it has no events");
    job->is_damaged = to.is_damaged && !to.failed;
    job->advice = target_summary(&to);
    target_free(&to);
    return !to.failed;
}

const converter dumpi_converter = {
    .name = "dumpi",
    .summary = "PATH.meta and its ranks' files, from a TRACE in OTF2, CTF, ovni or Heph",
    .shape = {.patterns = DESTINATION_RUN_FILES},
    .imports = true,
    .write = write_dumpi,
};
