/* print_ledger FILE...: prints a line of JSON for each of the poller's ledgers. */
#include "ledger.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const names[FUNCTIONS] = {
    "Test",  "Testany",   "Testall", "Testsome", "Request_get_status", "Iprobe", "Improbe", "Win_test",
    "Wtime", "Comm_size", "Isend",   "Wait",     "Sendrecv_replace"};

static void print_sums(const char *name, const ledger_sums *sums) {
    printf(",\"%s\":{\"count\":%" PRId64 ",\"empty_polls\":%" PRId64 ",\"time_ns\":%" PRId64
           ",\"cpu_ns\":%" PRId64 "}",
           name, sums->count, sums->empty_polls, sums->time_ns, sums->cpu_ns);
}

static void print(const ledger *kept) {
    printf("{\"pid\":%" PRId64 ",\"stalled_threads\":%" PRId64 ",\"rows\":[", kept->pid,
           (int64_t)kept->stalled_threads);
    for (int thread = 0; thread < MOST_THREADS; thread++) {
        for (int i = 0; i < FUNCTIONS; i++) {
            const ledger_row *row = &kept->rows[thread][i];
            printf("%s{\"thread\":%d,\"call\":\"MPI_%s\",\"entered\":%" PRId64 ",\"left\":%" PRId64,
                   thread || i ? "," : "", thread, names[i], row->entered, row->left);
            print_sums("begun", &row->begun);
            print_sums("returned", &row->returned);
            putchar('}');
        }
    }
    puts("]}");
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        ledger kept;
        FILE *file = fopen(argv[i], "rb");
        if (!file || fread(&kept, sizeof kept, 1, file) != 1) {
            fprintf(stderr, "print_ledger: cannot read %s\n", argv[i]);
            return 1;
        }
        fclose(file);
        print(&kept);
    }
    return 0;
}
