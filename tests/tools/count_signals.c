/* Creates the file "ready", waits for SIGTERM, and exits with the number of SIGRTMIN that came before. Those
 * are queued, so two never merge into one. */
#include <signal.h>
#include <stdio.h>

int main(void) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGRTMIN);
    sigaddset(&awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    FILE *log = fopen("ready", "w");
    int count = 0;
    while (log && sigwaitinfo(&awaited, NULL) != SIGTERM) {
        fprintf(log, "%d\n", ++count);
        fflush(log);
    }
    return log && fclose(log) == 0 ? count : 99;
}
