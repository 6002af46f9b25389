/* Emits <dumpi/common/constants.h>: the constants that sst-dumpi knows, under its names. */
#include "classic.h"

typedef struct enumeration {
    const char *kind, *tag;
    const char *lowest; /* the enumerators that have no name in MPI, and come first */
    const char *next;   /* the one after MPI's, or NULL */
} enumeration;

static const enumeration enumerations[] = {
    {"topology", "topologies", "DUMPI_TOPOLOGY_ERROR", NULL},
    {"combiner", "combiners", "DUMPI_COMBINER_ERROR", NULL},
    {"datatype", "datatypes", "DUMPI_DATATYPE_ERROR", "FIRST_USER_DATATYPE"},
    {"file", "files", NULL, "FIRST_USER_FILE"},
    {"info", "infos", NULL, "FIRST_USER_INFO"},
    {"keyval", "keyvals", NULL, "FIRST_USER_KEYVAL"},
    {"op", "ops", "DUMPI_OP_ERROR", "FIRST_USER_OP"},
    {"comparison", "comparisons", "DUMPI_COMPARISON_ERROR", NULL},
    {"group", "groups", "DUMPI_GROUP_ERROR", "FIRST_USER_GROUP"},
    {"comm", "comms", "DUMPI_COMM_ERROR", "FIRST_USER_COMM"},
    {"request", "requests", "DUMPI_REQUEST_ERROR", "FIRST_USER_REQUEST"},
    {"distribution", "distributions", "DUMPI_DISTRIBUTION_ERROR", "DISTRIBUTE_DFLT_DARG"},
    {"errhandler", "errhandlers", "DUMPI_ERRHANDLER_ERROR", "FIRST_USER_ERRHANDLER"},
    {"amode", "filemode", "DUMPI_FILEMODE_ERROR", NULL},
    {"lock_type", "locktypes", "DUMPI_LOCKTYPE_ERROR", NULL},
    {"order", "orderings", "DUMPI_ORDERING_ERROR", NULL},
    {"thread_level", "threadlevels", "DUMPI_THREADLEVEL_ERROR", NULL},
    {"type_class", "typeclasses", "DUMPI_TYPECLASS_ERROR", NULL},
    {"win", "wins", NULL, "FIRST_USER_WIN"},
    {"whence", "whence", "DUMPI_WHENCE_ERROR", NULL},
    {"assert", "win_assert", "DUMPI_MODE_ERROR = -1,\n    DUMPI_MODE_NONE", NULL},
};

static void emit_enumeration(const kind *type, const enumeration *names) {
    emit("typedef enum dumpi_native_%s {", names->tag);
    const char *separator = "";
    if (names->lowest) {
        emit("\n    %s = 0", names->lowest);
        separator = ",";
    }
    long long highest = 0;
    for (int i = 0; i < type->constant_count; i++) {
        const named_value *named = &type->constants[i];
        if (!named->name || named->newer)
            continue;
        /* File modes are stored by the position of their flag. */
        long long value = kind_is(type, "amode") ? i + 1 : named->value;
        emit("%s\n    DU%s = %lld", separator, named->name, value);
        separator = ",";
        highest = value > highest ? value : highest;
    }
    if (names->next)
        emit(",\n    DUMPI_%s = %lld", names->next, highest + 1);
    emit("\n} dumpi_native_%s;\n\n", names->tag);
    const char *name = classic_kind_name(type);
    if (!kind_is(type, "distribution"))
        emit("DUMPI_API const char *dumpi_get_%s_name(dumpi_%s value);\n\n", name, name);
}

void emit_classic_constants(const schema *all, const char *directory) {
    classic_header_open(directory, "common", "constants", "#include <dumpi/common/types.h>\n");
    emit("#define DUMPI_ANY_SOURCE (-1)\n#define DUMPI_ANY_TAG (-1)\n"
         "#define DUMPI_ROOT (-2) /**< as a source or destination, this is MPI_PROC_NULL */\n"
         "#define DUMPI_STATUS_IGNORE NULL\n#define DUMPI_STATUSES_IGNORE NULL\n\n"
         "/* Each name function gives a constant: what dumpi2ascii prints for the value. */\n\n");
    for (size_t i = 0; i < sizeof enumerations / sizeof *enumerations; i++)
        emit_enumeration(kind_named(all, enumerations[i].kind), &enumerations[i]);
    emit("typedef enum dumpio_native_requests {\n    DUMPIO_REQUEST_ERROR,\n    DUMPIO_REQUEST_NULL,\n"
         "    DUMPIO_FIRST_USER_REQUEST\n} dumpio_native_requests;\n\n"
         "/** By dumpi_function; the entry of DUMPI_END_OF_STREAM is NULL. */\n"
         "DUMPI_API extern const char *dumpi_function_names[];\n"
         "/** \"DUMPI_NO_SUCH_FUNCTION\" above DUMPI_ALL_FUNCTIONS. */\n"
         "DUMPI_API const char *dumpi_get_function_name(int function);\n");
    classic_header_close();
}
