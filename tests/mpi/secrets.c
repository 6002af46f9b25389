/* Hands secrets to MPI in every way that is recorded. Each has "HUSH" in it, and the program gets them back.
 */
#include "expect.h"

#include <dumpi/libdumpi/libdumpi.h>
#include <string.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    expect_begin("../claims", MPI_COMM_WORLD);
    require(strcmp(argv[1], "--db-password=HUSH1") == 0);
    MPI_Info info;
    MPI_File file;
    char value[64];
    int flag;
    MPI_Info_create(&info);
    MPI_Info_set(info, "s3_secret_access_key", argv[3]);
    MPI_Info_get(info, "s3_secret_access_key", 63, value, &flag);
    require(strcmp(value, "HUSH2") == 0);
    expect("Info_set key=s3_secret_access_key value=***; Info_get value=*** flag=1");
    MPI_Info_set(info, "endpoint", "https://me:HUSH5@store/");
    MPI_Info_set(info, "access_style", "read_once");
    expect("Info_set value=https://me:***@store/; Info_set value=read_once");
    MPI_File_open(MPI_COMM_SELF, "missing/token=HUSH6", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    expect("File_open filename=missing/token=***");
    MPI_Pcontrol(LIBDUMPI_PCONTROL_KEYVAL, "api_token", "HUSH7");
    return MPI_Finalize();
}
