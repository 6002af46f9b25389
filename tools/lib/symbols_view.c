/* The part of symbols.h that every tool links, also those without libdw. */
#include "lib/symbols.h"

#include "lib/names_file.h"

enum { MOST_COMPLAINTS = 3 };

static char *names_of_run;

void symbols_prepare(void) {
    unsetenv("DEBUGINFOD_URLS");
}

void symbols_set_run(const dumpi_run *run) {
    free(names_of_run);
    names_of_run = memory_printf("%s" NAMES_SUFFIX, dumpi_run_describe(run)->prefix);
}

const char *symbols_names_of_run(void) {
    return names_of_run;
}

void symbols_free(symbols *known) {
    table_free(&known->places);
    table_free(&known->wrappers);
    words_free(&known->complaints);
    *known = (symbols){0};
}

void symbols_finish(symbols *known) {
    static words said;
    static bool has_hinted;
    for (size_t i = 0; i < known->complaints.count && said.count <= MOST_COMPLAINTS; i++) {
        size_t before = said.count;
        words_add_unique(&said, known->complaints.items[i]);
        if (said.count > before)
            message_say("%s", before < MOST_COMPLAINTS
                                  ? said.items[before]
                                  : "code in other files is shown by its offset too; 'dumpi "
                                    "pack' keeps the names where the programs are");
    }
    if (known->unnamed && !has_hinted)
        message_say("some functions of %s have no name: build it with -g and do not strip it, or install its "
                    "-dbgsym package",
                    known->unnamed);
    has_hinted |= known->unnamed != NULL;
    symbols_free(known);
}
