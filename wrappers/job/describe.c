#include "job/describe.h"

#include "config/settings.h"
#include "job/host.h"
#include "job/mesh.h"
#include "recorder/store.h"
#include "support/linkage.h"
#include "support/notice.h"
#include "support/secret.h"
#include "support/shell_word.h"
#include "support/text_file.h"
#include <inttypes.h>
#include <mpi.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_COMMAND = 32 << 10 };

/* The environment comes first, to spare a directory server one question from every rank. */
static void find_user(char *name, size_t size) {
    const char *found = getenv("LOGNAME") ? getenv("LOGNAME") : getenv("USER");
    struct passwd account, *result = NULL;
    char storage[4096];
    if (!found && getpwuid_r(getuid(), &account, storage, sizeof storage, &result) == 0 && result)
        found = account.pw_name;
    snprintf(name, size, "%s", found ? found : "unknown");
}

static void describe_command(void) {
    buffer words = {0}, line = {0};
    text_file_read("/proc/self/cmdline", LONGEST_COMMAND, &words);
    const char *previous = "";
    for (size_t at = 0; at < words.length; at += strlen(previous) + 1) {
        const char *word = (char *)words.bytes + at;
        char *masked = secret_masked_copy(word, secret_follows(previous, word));
        shell_word_append(&line, masked ? masked : SECRET_MASK);
        free(masked);
        previous = word;
    }
    if (line.length)
        store_property("command", "%s", (char *)line.bytes);
    buffer_free(&words);
    buffer_free(&line);
    char *directory = getcwd(NULL, 0);
    if (directory)
        store_property("directory", "%s", directory);
    free(directory);
    store_property("pid", "%ld", (long)getpid());
}

/* Its first line or clause, with single spaces. */
static void describe_mpi(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
    int length = 0;
    PMPI_Get_library_version(version, &length);
    size_t kept = 0;
    for (const char *at = version; *at && !strchr(",\n", *at); at++)
        if (!strchr(" \t", *at))
            version[kept++] = *at;
        else if (kept && version[kept - 1] != ' ')
            version[kept++] = ' ';
    store_property("mpi", "%.*s", (int)kept, version);
}

static void describe_coverage(void) {
    store_property(PROPERTY_TRACER_MPI, DUMPI_TRACER_NAME);
    module mpi;
    if (!module_holding(linkage_mpi_address(), &mpi))
        return;
    symbols exported = symbols_of(&mpi);
    buffer names = {0};
    size_t lacking = coverage_of(&exported, wrapped_calls, &names).lacking;
    const char *list = (char *)names.bytes;
    if (list && !names.failed) {
        char *advice = linkage_advice(&exported), *path = module_shown_path(&mpi);
        store_property(PROPERTY_TRACER_LACKS, "%s", list);
        notice_hold("the tracer for " DUMPI_TRACER_NAME
                    " does not record %zu call%s of %s, such as %.*s; 'dumpi "
                    "info' lists them. %s",
                    lacking, lacking == 1 ? "" : "s", path ? path : mpi.path, (int)strcspn(list, " "), list,
                    advice ? advice : "");
        free(advice);
        free(path);
    }
    buffer_free(&names);
}

static void describe_settings(void) {
    const buffer *chosen = &configured.chosen;
    for (size_t at = 0; !chosen->failed && at < chosen->length;) {
        const char *key = (char *)chosen->bytes + at, *value = key + strlen(key) + 1;
        char name[96];
        snprintf(name, sizeof name, "setting.%s", key);
        store_property(name, "%s", value);
        if (configured.debug & DEBUG_LIBDUMPI)
            notice_hold("%s is %s", name, value);
        at += strlen(key) + strlen(value) + 2;
    }
}

void describe_process(prologue *head) {
    static char host[HOST_NAME_MAX + 1], user[256];
    gethostname(host, sizeof host - 1);
    find_user(user, sizeof user);
    head->host = host;
    head->user = user;
    head->start_time = time(NULL);
    head->cpu_bias = clocks.cpu_bias;
    head->wall_bias = clocks.wall_bias;
    mesh_describe(head);
    store_property("tracer", "dumpi " DUMPI_RELEASE);
    describe_mpi();
    describe_coverage();
    describe_command();
    describe_settings();
    store_property("clock.source", clocks.uses_counter ? "tsc" : "clock_gettime");
    store_property(PROPERTY_CLOCK_ID, "%016" PRIx64, (uint64_t)host_identity());
    describe_epoch(clock_epoch_ns());
}

void describe_epoch(int64_t epoch_ns) {
    store_property(PROPERTY_CLOCK_EPOCH, "%" PRId64, epoch_ns);
}
