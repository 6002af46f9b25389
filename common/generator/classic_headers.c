/* Emits the public headers of sst-dumpi's API that name each call. */
#include "classic.h"

#include <string.h>

void classic_header_open(const char *directory, const char *folder, const char *name, const char *includes) {
    const char *guard = upper_case(text_of("DUMPI_%s_%s_H", folder, name));
    output_open(directory, text_of("dumpi/%s/%s.h", folder, name));
    emit("#ifndef %s\n#define %s\n\n%s\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n", guard, guard,
         includes);
}

void classic_header_close(void) {
    emit("\n#ifdef __cplusplus\n}\n#endif\n#endif\n");
    output_close();
}

static void emit_function_labels(const schema *all, const char *directory) {
    classic_header_open(directory, "common", "funclabels", "#include <dumpi/result.h>\n");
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
    classic_header_close();
}

static void emit_member(const param *recorded) {
    const char *type = classic_member_type(recorded), *name = classic_member_name(recorded);
    if (recorded->direction == DIRECTION_INOUT)
        emit("    struct {\n        %sin;\n        %sout;\n    } %s;\n", type, type, name);
    else
        emit("    %s%s;\n", type, name);
}

static void emit_structure(const call *described) {
    if (same(described->role, "exit")) /* it shares that of entering */
        return;
    const char *name = classic_names_of(described).structure;
    emit("typedef struct %s {\n", name);
    for (int i = 0; i < described->slot_count; i++)
        if (described->slots[i].use == SLOT_VALUE)
            emit_member(described->slots[i].param);
    if (described->slot_count == 0)
        emit(line_option(described->source, "returns", NULL) ? "    uint64_t psec; /**< always 0 */\n"
                                                             : "    int dummy;\n");
    emit("} %s;\n\n", name);
}

static void emit_structures(const schema *all, const char *directory) {
    classic_header_open(directory, "common", "argtypes",
                        "#include <dumpi/common/constants.h>\n#include <dumpi/common/types.h>\n");
    emit("/* The arguments of each call. What was not recorded is 0, and an empty array is NULL. */\n\n");
    classic_each_call(all, emit_structure);
    classic_header_close();
}

static void emit_codec_prototypes(const call *described) {
    classic_names names = classic_names_of(described);
    emit("DUMPI_API int %s(%s *prm, uint16_t *thread, dumpi_time *cpu, dumpi_time *wall,\n"
         "    dumpi_perfinfo *perf, dumpi_profile *profile);\n",
         names.reader, names.structure);
    emit("DUMPI_API int %s(const %s *prm, uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,\n"
         "    const dumpi_perfinfo *perf, const dumpi_outputs *output, dumpi_profile *profile);\n",
         names.writer, names.structure);
}

static void emit_codecs(const schema *all, const char *directory) {
    classic_header_open(directory, "common", "dumpiio", "#include <dumpi/common/argtypes.h>\n");
    emit(
        "/* A reader takes the record that dumpi_read_next_function() announced. The caller frees its "
        "arrays\n"
        " * and strings. A writer appends a record if `output` enables its call. Both return 1, or 0 with a\n"
        " * message on stderr. */\n\n");
    classic_each_call(all, emit_codec_prototypes);
    classic_header_close();
}

static void emit_callback_type(const call *described) {
    classic_names names = classic_names_of(described);
    emit("typedef int (*%s)(const %s *prm, uint16_t thread, const dumpi_time *cpu,\n"
         "    const dumpi_time *wall, const dumpi_perfinfo *perf, void *userarg);\n",
         names.callback_type, names.structure);
}

static void emit_callback_member(const call *described) {
    classic_names names = classic_names_of(described);
    emit("    %s %s;\n", names.callback_type, names.callback);
}

static void emit_callbacks(const schema *all, const char *directory) {
    classic_header_open(directory, "libundumpi", "callbacks", "#include <dumpi/common/argtypes.h>\n");
    emit("/* What a callback gets lives until it returns. Its result is ignored. */\n\n"
         "typedef int (*dumpi_generic_call)(const void *prm, uint16_t thread, const dumpi_time *cpu,\n"
         "    const dumpi_time *wall, const dumpi_perfinfo *perf, void *userarg);\n");
    classic_each_call(all, emit_callback_type);
    emit("\n/** A NULL member skips its records. The caller allocates this struct, so it never grows. */\n"
         "typedef struct libundumpi_callbacks {\n");
    classic_each_call(all, emit_callback_member);
    emit("} libundumpi_callbacks;\n\n"
         "DUMPI_API void libundumpi_clear_callbacks(libundumpi_callbacks *callbacks);\n"
         "DUMPI_API void libundumpi_set_callbacks(libundumpi_callbacks *callbacks, dumpi_generic_call "
         "call);\n");
    classic_header_close();
}

static void emit_grabber_prototype(const call *described) {
    emit("DUMPI_API int %s(dumpi_profile *profile, libundumpi_unsafe_fun callout, void *userarg);\n",
         classic_names_of(described).grabber);
}

static void emit_handlers(const schema *all, const char *directory) {
    classic_header_open(directory, "libundumpi", "bindings", "#include <dumpi/libundumpi/callbacks.h>\n");
    emit("typedef dumpi_generic_call libundumpi_unsafe_fun;\n"
         "typedef int (*libdumpi_do_callback)(dumpi_profile *profile, libundumpi_unsafe_fun callout,\n"
         "    void *userarg);\n\n"
         "/** `handler` takes the announced record and passes it to `callout`, if that is not NULL. */\n"
         "typedef struct libundumpi_cbpair {\n    libdumpi_do_callback handler;\n"
         "    libundumpi_unsafe_fun callout;\n} libundumpi_cbpair;\n\n"
         "/* These fill both members, or one, of `callarr[DUMPI_END_OF_STREAM]`. */\n");
    static const char *const parts[] = {"callbacks", "handlers", "callouts"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        emit("DUMPI_API void libundumpi_populate_%s(const libundumpi_callbacks *callbacks,\n"
             "    libundumpi_cbpair *callarr);\n",
             parts[i]);
    emit(
        "\n/* The handlers. The first takes a record of any call. */\n"
        "DUMPI_API int libundumpi_grab_all_functions(dumpi_profile *profile, libundumpi_unsafe_fun callout,\n"
        "    void *userarg);\n");
    classic_each_call(all, emit_grabber_prototype);
    classic_header_close();
}

void emit_classic_headers(const schema *all, const char *directory) {
    emit_function_labels(all, directory);
    emit_structures(all, directory);
    emit_codecs(all, directory);
    emit_callbacks(all, directory);
    emit_handlers(all, directory);
}
