#include "job/launcher.h"

#include "container/launch.h"
#include "support/basics.h"
#include "support/text_file.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static uint64_t hash_variables(const char *const *names) {
    uint64_t hash = 0;
    for (; *names; names++)
        if (getenv(*names))
            hash = hash_text(hash, getenv(*names));
    return hash;
}

/* Hydra, MPICH's launcher, names no job. But the proxy at the other end of a rank's socket has the launcher's
 * address and the job's number on its command line. Intel's has neither, and sets a variable. */
static uint64_t hydra_identity(void) {
    const char *fd = getenv("PMI_FD");
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    if (!fd || getsockopt((int)strtol(fd, NULL, 10), SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return 0;
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/cmdline", (long)proxy.pid);
    buffer words = {0};
    uint64_t identity = 0;
    const char *previous = "";
    text_file_read(path, 1 << 16, &words);
    for (size_t at = 0; at < words.length; at += strlen(previous) + 1) {
        const char *word = (char *)words.bytes + at;
        if (strcmp(previous, "--control-port") == 0 || strcmp(previous, "--pgid") == 0)
            identity = hash_text(identity, word);
        previous = word;
    }
    static const char *const intel[] = {"I_MPI_HYDRA_UUID", "PMI_SPAWNED", NULL};
    if (!identity && words.length && strstr((char *)words.bytes, "hydra") && getenv(intel[0]))
        identity = hash_variables(intel);
    buffer_free(&words);
    return identity;
}

/* A launcher inside an allocation may give its ranks on different hosts different steps, so the innermost
 * launcher alone decides. */
uint64_t launcher_job_identity(const char *host) {
    static const char *const pmix[] = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
                                       "OMPI_MCA_orte_precondition_transports", NULL};
    static const char *const flux[] = {"FLUX_JOB_ID", "FLUX_JOB_ID_PATH", NULL};
    static const char *const others[] = {"SLURM_JOB_ID", "SLURM_STEP_ID", "PMI_JOBID",
                                         "PALS_APID",    "ALPS_APP_ID",   "MPIRUN_ID",
                                         "PBS_JOBID",    "LSB_JOBID",     NULL};
    const char *token = getenv(LAUNCH_TOKEN_VARIABLE);
    uint64_t identity = hydra_identity();
    if (!identity && getenv("FLUX_TASK_RANK") && !getenv("OMPI_COMM_WORLD_RANK"))
        identity = hash_variables(flux);
    if (!identity)
        identity = hash_variables(pmix);
    if (!identity)
        identity = hash_variables(others);
    return identity || token ? hash_text(identity, token) : hash_text((uint64_t)getppid(), host);
}

bool launcher_is_first_on_host(void) {
    static const char *const local_ranks[] = {
        "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "FLUX_TASK_LOCAL_ID",
        "PALS_LOCAL_RANKID",          "SLURM_LOCALID",   NULL};
    const char *value = NULL;
    for (const char *const *name = local_ranks; *name && !value; name++)
        value = getenv(*name);
    return !value || strcmp(value, "0") == 0;
}
