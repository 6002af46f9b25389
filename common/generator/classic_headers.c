/* Emits the public headers of sst-dumpi's API that name each call. */
#include "classic.h"

#include <string.h>

enum { ALL_FUNCTIONS_LABEL = 290 };

static void header_open(const char *directory, const char *folder, const char *name, const char *includes) {
    const char *guard = upper_case(text_of("DUMPI_%s_%s_H", folder, name));
    output_open(directory, text_of("dumpi/%s/%s.h", folder, name));
    emit("#ifndef %s\n#define %s\n\n%s\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n", guard, guard,
         includes);
}

static void header_close(void) {
    emit("\n#ifdef __cplusplus\n}\n#endif\n#endif\n");
    output_close();
}

static void emit_function_labels(const schema *all, const char *directory) {
    header_open(directory, "common", "funclabels", "#include <dumpi/result.h>\n");
    emit("/** The number of each call that has a classic record. <dumpi/labels.h> numbers every call. */\n"
         "typedef enum dumpi_function {\n");
    for (int i = 0; all->by_label[i]->label < FIRST_NEW_LABEL; i++) {
        const call *next = all->by_label[i];
        if (next->label == ALL_FUNCTIONS_LABEL + 1)
            emit("    DUMPI_ALL_FUNCTIONS = %d,\n", ALL_FUNCTIONS_LABEL);
        emit("    DUMPI%s = %d,\n",
             strncmp(next->name, "MPIO_", 5) == 0 ? next->name + 3 : text_of("_%s", next->name), next->label);
    }
    emit("    DUMPI_END_OF_STREAM = %d\n} dumpi_function;\n\n", FIRST_NEW_LABEL - 1);
    emit("/** \"MPI_Send\" for DUMPI_Send. Part of libundumpi. */\n"
         "DUMPI_API const char *dumpi_function_label(dumpi_function function);\n");
    header_close();
}

void emit_classic_headers(const schema *all, const char *directory) {
    emit_function_labels(all, directory);
}
