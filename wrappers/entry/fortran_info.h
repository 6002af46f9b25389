/* Open MPI 5 serves these Fortran calls without their C functions. They have texts, whose lengths follow the
 * other arguments, so the generator has no stubs for them. Each lets the binding serve the program, and then
 * asks again in C for the record. definitions.h includes this. */

#define INFO_PARAMETERS                                                                                      \
    MPI_Fint *info, char *key, MPI_Fint *size, char *value, MPI_Fint *flag, MPI_Fint *ierror,                \
        size_t key_length, size_t value_length
#define INFO_ARGUMENTS info, key, size, value, flag, ierror, key_length, value_length
#define KEY_PARAMETERS MPI_Fint *info, MPI_Fint *n, char *key, MPI_Fint *ierror, size_t key_length
#define KEY_ARGUMENTS info, n, key, ierror, key_length

// NOLINTBEGIN(bugprone-macro-parentheses)
#define INFO_ENTRIES(name, symbol, parameters, arguments)                                                    \
    FORTRAN_ENTRY(name, symbol##_, parameters, arguments)                                                    \
    FORTRAN_ENTRY(name, symbol##__, parameters, arguments)                                                   \
    FORTRAN_ENTRY(name, symbol##_f08_, parameters, arguments)
// NOLINTEND(bugprone-macro-parentheses)

typedef void fortran_Info_get(INFO_PARAMETERS);
typedef void fortran_Info_get_string(INFO_PARAMETERS);
typedef void fortran_Info_get_nthkey(KEY_PARAMETERS);

/* Without the blanks around it. */
static void copy_key(char copy[MPI_MAX_INFO_KEY + 1], const char *key, size_t length) {
    for (length = (uint32_t)length; length && *key == ' '; length--)
        key++;
    while (length && key[length - 1] == ' ')
        length--;
    *(char *)mempcpy(copy, key, length < MPI_MAX_INFO_KEY ? length : MPI_MAX_INFO_KEY) = '\0';
}

static int serve_value(void) {
    const fortran_call *call = this_thread.fortran_call;
    void *const *given = call->arguments;
    MPI_Fint code = MPI_SUCCESS;
    ((fortran_Info_get *)call->real)(given[0], given[1], given[2], given[3], given[4], &code,
                                     (size_t)given[5], (size_t)given[6]);
    return code;
}

static void end_info_call(MPI_Fint *ierror, int code) {
    this_thread.fortran_call = NULL;
    if (ierror)
        *ierror = code;
}

static int forward_Info_get(MPI_Info info, const char *key, int valuelen, char *value, int *flag) {
    int code = serve_value();
    if (code == MPI_SUCCESS)
        PMPI_Info_get(info, key, valuelen < MPI_MAX_INFO_VAL ? valuelen : MPI_MAX_INFO_VAL, value, flag);
    return code;
}

static void stub_Info_get(INFO_PARAMETERS, fortran_Info_get *real, call_origin origin) {
    char c_key[MPI_MAX_INFO_KEY + 1], c_value[MPI_MAX_INFO_VAL + 1] = "";
    int c_flag = 0;
    copy_key(c_key, key, key_length);
    this_thread.fortran_call = &(fortran_call){
        (any_function *)real, {info, key, size, value, flag, (void *)key_length, (void *)value_length}};
    end_info_call(ierror, trace_Info_get(MPI_Info_f2c(*info), c_key, *size, c_value, &c_flag,
                                         forward_Info_get, &origin));
}
INFO_ENTRIES(Info_get, mpi_info_get, (INFO_PARAMETERS), (INFO_ARGUMENTS))

static int forward_Info_get_nthkey(MPI_Info info, int n, char *key) {
    const fortran_call *call = this_thread.fortran_call;
    void *const *given = call->arguments;
    MPI_Fint code = MPI_SUCCESS;
    ((fortran_Info_get_nthkey *)call->real)(given[0], given[1], given[2], &code, (size_t)given[3]);
    if (code == MPI_SUCCESS)
        PMPI_Info_get_nthkey(info, n, key);
    return code;
}

static void stub_Info_get_nthkey(KEY_PARAMETERS, fortran_Info_get_nthkey *real, call_origin origin) {
    char c_key[MPI_MAX_INFO_KEY + 1] = "";
    this_thread.fortran_call = &(fortran_call){(any_function *)real, {info, n, key, (void *)key_length}};
    end_info_call(ierror,
                  trace_Info_get_nthkey(MPI_Info_f2c(*info), *n, c_key, forward_Info_get_nthkey, &origin));
}
INFO_ENTRIES(Info_get_nthkey, mpi_info_get_nthkey, (KEY_PARAMETERS), (KEY_ARGUMENTS))

#ifdef HAVE_MPI_Info_get_string
static int forward_Info_get_string(MPI_Info info, const char *key, int *buflen, char *value, int *flag) {
    int code = serve_value();
    *buflen = *buflen <= MPI_MAX_INFO_VAL ? *buflen : MPI_MAX_INFO_VAL + 1;
    if (code == MPI_SUCCESS)
        PMPI_Info_get_string(info, key, buflen, value, flag);
    return code;
}

/* In C the length counts the NUL. */
static void stub_Info_get_string(INFO_PARAMETERS, fortran_Info_get_string *real, call_origin origin) {
    char c_key[MPI_MAX_INFO_KEY + 1], c_value[MPI_MAX_INFO_VAL + 1] = "";
    int c_flag = 0, c_size = *size + (*size > 0 && *size < INT32_MAX);
    copy_key(c_key, key, key_length);
    this_thread.fortran_call = &(fortran_call){
        (any_function *)real, {info, key, size, value, flag, (void *)key_length, (void *)value_length}};
    end_info_call(ierror, trace_Info_get_string(MPI_Info_f2c(*info), c_key, &c_size, c_value, &c_flag,
                                                forward_Info_get_string, &origin));
}
INFO_ENTRIES(Info_get_string, mpi_info_get_string, (INFO_PARAMETERS), (INFO_ARGUMENTS))
#endif
