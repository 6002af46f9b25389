/* One rank. Constants keep their names, and wide values read back right. */
#include "expect.h"

#include <inttypes.h>

#define SELF MPI_COMM_SELF
#define EACH(list, item)                                                                                     \
    for (const __typeof__(*(list)) *(item) = (list); (item) < (list) + sizeof(list) / sizeof *(list);        \
         (item)++)
#define NAMED(name)                                                                                          \
    { MPI_##name, #name }

static const struct {
    MPI_Datatype handle;
    const char *name;
} types[] = {NAMED(CHAR),
             NAMED(SIGNED_CHAR),
             NAMED(UNSIGNED_CHAR),
             NAMED(BYTE),
             NAMED(WCHAR),
             NAMED(SHORT),
             NAMED(UNSIGNED_SHORT),
             NAMED(INT),
             NAMED(UNSIGNED),
             NAMED(LONG),
             NAMED(UNSIGNED_LONG),
             NAMED(FLOAT),
             NAMED(DOUBLE),
             NAMED(LONG_DOUBLE),
             NAMED(UNSIGNED_LONG_LONG),
             NAMED(LONG_LONG),
             NAMED(PACKED),
             NAMED(FLOAT_INT),
             NAMED(DOUBLE_INT),
             NAMED(LONG_INT),
             NAMED(SHORT_INT),
             NAMED(2INT),
             NAMED(LONG_DOUBLE_INT),
             NAMED(INT8_T),
             NAMED(INT16_T),
             NAMED(INT32_T),
             NAMED(INT64_T),
             NAMED(UINT8_T),
             NAMED(UINT16_T),
             NAMED(UINT32_T),
             NAMED(UINT64_T),
             NAMED(C_BOOL),
             NAMED(C_FLOAT_COMPLEX),
             NAMED(C_DOUBLE_COMPLEX),
             NAMED(C_LONG_DOUBLE_COMPLEX),
             NAMED(AINT),
             NAMED(OFFSET),
             NAMED(COUNT),
             NAMED(CXX_BOOL),
             NAMED(CXX_FLOAT_COMPLEX),
             NAMED(CXX_DOUBLE_COMPLEX),
             NAMED(CXX_LONG_DOUBLE_COMPLEX),
             NAMED(CHARACTER),
             NAMED(LOGICAL),
             NAMED(INTEGER),
             NAMED(REAL),
             NAMED(DOUBLE_PRECISION),
             NAMED(COMPLEX),
             NAMED(DOUBLE_COMPLEX),
             NAMED(2INTEGER),
             NAMED(2REAL),
             NAMED(2DOUBLE_PRECISION),
             NAMED(INTEGER1),
             NAMED(INTEGER2),
             NAMED(INTEGER4),
             NAMED(INTEGER8),
             NAMED(REAL4),
             NAMED(REAL8),
             NAMED(COMPLEX8),
             NAMED(COMPLEX16),
             {MPI_LONG_LONG_INT, "LONG_LONG"},
             {MPI_C_COMPLEX, "C_FLOAT_COMPLEX"}};

static const struct {
    MPI_Op handle;
    const char *name;
} operations[] = {NAMED(MAX),    NAMED(MIN),    NAMED(SUM),     NAMED(PROD), NAMED(LAND),
                  NAMED(BAND),   NAMED(LOR),    NAMED(BOR),     NAMED(LXOR), NAMED(BXOR),
                  NAMED(MINLOC), NAMED(MAXLOC), NAMED(REPLACE), NAMED(NO_OP)};

typedef struct named_number {
    int value;
    const char *name;
} named_number;

static const named_number comm_keys[] = {NAMED(TAG_UB), NAMED(IO), NAMED(WTIME_IS_GLOBAL),
                                         NAMED(LASTUSEDCODE), NAMED(APPNUM)};
static const named_number window_keys[] = {NAMED(WIN_BASE), NAMED(WIN_SIZE), NAMED(WIN_DISP_UNIT),
                                           NAMED(WIN_CREATE_FLAVOR), NAMED(WIN_MODEL)};
static const named_number errors[] = {
    NAMED(SUCCESS),      NAMED(ERR_BUFFER),   NAMED(ERR_COUNT),   NAMED(ERR_TYPE),      NAMED(ERR_TAG),
    NAMED(ERR_COMM),     NAMED(ERR_RANK),     NAMED(ERR_REQUEST), NAMED(ERR_ROOT),      NAMED(ERR_GROUP),
    NAMED(ERR_OP),       NAMED(ERR_TOPOLOGY), NAMED(ERR_DIMS),    NAMED(ERR_ARG),       NAMED(ERR_UNKNOWN),
    NAMED(ERR_TRUNCATE), NAMED(ERR_OTHER),    NAMED(ERR_INTERN),  NAMED(ERR_IN_STATUS), NAMED(ERR_PENDING),
    NAMED(ERR_ACCESS),   NAMED(ERR_AMODE),    NAMED(ERR_IO),      NAMED(ERR_KEYVAL),    NAMED(ERR_NO_MEM),
    NAMED(ERR_RMA_SYNC), NAMED(ERR_SPAWN),    NAMED(ERR_WIN),     NAMED(ERR_RMA_RANGE)};

static void tables(void) {
    int number;
    void *value;
    EACH(types, type) {
        MPI_Type_size(type->handle, &number);
        expect_only("Type_size datatype=%s size=%d", type->name, number);
    }
    EACH(operations, operation) {
        MPI_Op_commutative(operation->handle, &number);
        expect_only("Op_commutative op=%s", operation->name);
    }
    EACH(comm_keys, key) {
        MPI_Comm_get_attr(MPI_COMM_WORLD, key->value, &value, &number);
        expect_only("Comm_get_attr comm=COMM_WORLD comm_keyval=%s flag=%d", key->name, number);
    }
    EACH(errors, error) {
        MPI_Error_class(error->value, &number);
        expect_only("Error_class errorcode=%s errorclass=%s", error->name, error->name);
    }
}

static void handles_and_choices(void) {
    section();
    int number, first = 0;
    MPI_Errhandler handler;
    MPI_Comm comm;
    MPI_Group group, again;
    MPI_Comm_get_errhandler(SELF, &handler);
    MPI_Errhandler_free(&handler);
    MPI_Info_get_nkeys(MPI_INFO_ENV, &number);
    MPI_Comm_get_parent(&comm);
    MPI_Comm_split(SELF, MPI_UNDEFINED, 0, &comm);
    MPI_Comm_compare(SELF, MPI_COMM_WORLD, &number);
    MPI_Topo_test(SELF, &number);
    MPI_Query_thread(&number);
    expect_only("Comm_get_errhandler comm=COMM_SELF errhandler=ERRORS_RETURN; Errhandler_free "
                "errhandler=ERRORS_RETURN; "
                "Info_get_nkeys info=INFO_ENV; Comm_get_parent parent=COMM_NULL; "
                "Comm_split color=UNDEFINED newcomm=COMM_NULL; Comm_compare result=CONGRUENT; "
                "Topo_test status=UNDEFINED; Query_thread provided=THREAD_SINGLE");
    MPI_Comm_split_type(SELF, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    MPI_Comm_group(comm, &group);
    MPI_Comm_group(comm, &again);
    MPI_Group_free(&again);
    MPI_Group_translate_ranks(group, 1, &first, MPI_GROUP_EMPTY, &number);
    expect_only("Comm_split_type split_type=COMM_TYPE_SHARED; Comm_group group=g1; Comm_group; Group_free; "
                "Group_translate_ranks group1=g1 group2=GROUP_EMPTY ranks2=[UNDEFINED]");
}

static void flag_sets(void) {
    section();
    MPI_File file;
    MPI_Win window;
    void *memory;
    int number;
    MPI_File_open(SELF, "scratch",
                  MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE |
                      MPI_MODE_UNIQUE_OPEN | MPI_MODE_APPEND,
                  MPI_INFO_NULL, &file);
    expect_only(
        "File_open amode=MODE_RDWR|MODE_CREATE|MODE_EXCL|MODE_DELETE_ON_CLOSE|MODE_UNIQUE_OPEN|MODE_APPEND");
    MPI_File_seek(file, INT64_C(5) << 32, MPI_SEEK_SET);
    MPI_File_close(&file);
    expect_only("File_seek offset=21474836480 whence=SEEK_SET; File_close");
    MPI_Win_allocate(64, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOPRECEDE, window);
    MPI_Win_fence(MPI_MODE_NOPUT | MPI_MODE_NOSUCCEED, window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, MPI_MODE_NOCHECK, window);
    MPI_Win_unlock(0, window);
    expect("Win_fence assert=MODE_NOSTORE|MODE_NOPRECEDE win=w1; Win_fence assert=MODE_NOPUT|MODE_NOSUCCEED; "
           "Win_lock lock_type=LOCK_EXCLUSIVE assert=MODE_NOCHECK; Win_unlock");
    EACH(window_keys, key) {
        MPI_Win_get_attr(window, key->value, &memory, &number);
        expect_only("Win_get_attr win_keyval=%s", key->name);
    }
    MPI_Win_free(&window);
}

static void wide_values(void) {
    section();
    MPI_Datatype gigabytes, spread;
    MPI_Aint address, bound, extent;
    MPI_Count size;
    int narrow;
    MPI_Get_address(&narrow, &address);
    expect_only("Get_address address=%" PRIdPTR, (intptr_t)address);
    MPI_Type_contiguous(1 << 30, MPI_DOUBLE, &gigabytes);
    MPI_Type_size_x(gigabytes, &size);
    MPI_Type_size(gigabytes, &narrow);
    MPI_Type_get_extent(gigabytes, &bound, &extent);
    expect_only("Type_contiguous newtype=t1; Type_size_x size=8589934592; Type_size size=UNDEFINED; "
                "Type_get_extent lb=0 extent=8589934592");
    MPI_Type_create_hindexed(2, (int[]){1, 2}, (MPI_Aint[]){-(INT64_C(1) << 33), INT64_C(3) << 31}, MPI_INT,
                             &spread);
    expect_only("Type_create_hindexed displacements=[-8589934592,6442450944] newtype=t2");
    MPI_Status status = {0};
    MPI_Status_set_elements_x(&status, MPI_BYTE, INT64_C(5) << 30);
    MPI_Get_elements_x(&status, MPI_BYTE, &size);
    expect_only("Status_set_elements_x count=5368709120; "
                "Get_elements_x status=ANY_SOURCE/ANY_TAG/5368709120 count=5368709120");
#if MPI_VERSION >= 4 && !defined(OPEN_MPI)
    MPI_Send_c(&narrow, INT64_C(3) << 31, MPI_BYTE, MPI_PROC_NULL, 0, SELF);
    MPI_Type_contiguous_c(INT64_C(3) << 31, MPI_BYTE, &spread);
    expect_only("Send_c count=6442450944; Type_contiguous_c count=6442450944 newtype=t3");
#endif
}

int main(void) {
    start_job();
    MPI_Comm_set_errhandler(SELF, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    section();
    tables();
    handles_and_choices();
    flag_sets();
    wide_values();
    return MPI_Finalize();
}
