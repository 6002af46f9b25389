#include "support/helper_thread.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

bool helper_thread_start(void *(*run)(void *)) {
    pthread_t thread;
    sigset_t all, own;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &own);
    int failure = pthread_create(&thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    if (failure) {
        errno = failure;
        return false;
    }
    pthread_setname_np(thread, HELPER_THREAD_NAME);
    pthread_detach(thread);
    return true;
}
