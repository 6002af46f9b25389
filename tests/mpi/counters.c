/* Two ranks. It defines two PAPI events whose values it controls: one for the process, one for each thread.
 */
#include "expect.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sde_lib.h>

static _Atomic long long steps;
static _Thread_local long long own_steps;

static long long read_steps(void *unused) {
    (void)unused;
    return steps;
}

static long long read_own_steps(void *unused) {
    (void)unused;
    return own_steps;
}

static void take_steps(long long count) {
    steps += count;
    own_steps += count;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static void step_inside(void *in, void *out, int *count, MPI_Datatype *type) {
    (void)in, (void)out, (void)type;
    take_steps(*count);
}

static void *work(void *operation) {
    int in[7] = {0}, out[7] = {0};
    MPI_Wtime();
    take_steps(INT64_C(5000000000));
    MPI_Reduce_local(in, out, 7, MPI_INT, *(MPI_Op *)operation);
    take_steps(1);
    MPI_Wtick();
    return NULL;
}

/* As a program that counts events of its own. */
static void shut_papi_down(const char *library) {
    void (*shut_down)(void);
    *(void **)&shut_down = dlsym(dlopen(library, RTLD_LAZY | RTLD_NOLOAD), "PAPI_shutdown");
    require(shut_down);
    shut_down();
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    papi_handle_t library = papi_sde_init("TEST");
    papi_sde_register_counter_cb(library, "steps", PAPI_SDE_RO | PAPI_SDE_INSTANT, PAPI_SDE_long_long,
                                 read_steps, NULL);
    papi_sde_register_counter_cb(library, "own", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                                 read_own_steps, NULL);
    int provided;
    MPI_Op operation;
    pthread_t thread;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    MPI_Op_create(step_inside, 1, &operation);
    work(&operation);
    require(pthread_create(&thread, NULL, work, &operation) == 0);
    pthread_join(thread, NULL);
    if (argc > 1)
        shut_papi_down(argv[1]);
    return MPI_Finalize();
}
