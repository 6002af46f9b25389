/* Which ranks belong to one job, under launchers that are not at hand. This program stands in for Intel's
 * proxy, so its name has "hydra" in it. */
#include "job/launcher.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#include <cmocka.h>

static uint64_t identity_with(const char *name, const char *value, const char *host) {
    setenv(name, value, 1);
    return launcher_job_identity(host);
}

static void flux_inside_slurm(void **state) {
    (void)state;
    clearenv();
    setenv("FLUX_TASK_RANK", "0", 1);
    setenv("PMIX_NAMESPACE", "slurm.pmix.7.0", 1);
    uint64_t first = identity_with("FLUX_JOB_ID", "f1", "here");
    assert_true(identity_with("SLURM_STEP_ID", "3", "there") == first);
    assert_true(identity_with("FLUX_JOB_ID", "f2", "here") != first);

    setenv("SLURM_LOCALID", "0", 1);
    setenv("FLUX_TASK_LOCAL_ID", "1", 1);
    assert_false(launcher_is_first_on_host());
}

static void intel_inside_slurm(void **state) {
    (void)state;
    int ends[2];
    char number[16];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    snprintf(number, sizeof number, "%d", ends[0]);
    clearenv();
    setenv("PMI_FD", number, 1);
    setenv("SLURM_JOB_ID", "7", 1);
    uint64_t first = identity_with("I_MPI_HYDRA_UUID", "a", "here");
    assert_true(identity_with("SLURM_STEP_ID", "3", "there") == first);
    assert_true(identity_with("I_MPI_HYDRA_UUID", "b", "here") != first);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(flux_inside_slurm),
                                       cmocka_unit_test(intel_inside_slurm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
