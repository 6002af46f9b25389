#include <dumpi/resolve.h>

const char *dumpi_doubt_text(dumpi_doubt doubt) {
    switch (doubt) {
    case DUMPI_DOUBT_ABSENT:
        return "a rank's trace is missing or was not read";
    case DUMPI_DOUBT_EXTERNAL:
        return "the partner belongs to another job";
    case DUMPI_DOUBT_FILTERED:
        return "some calls were not recorded";
    case DUMPI_DOUBT_DROPPED:
        return "the flight recorder dropped the start";
    case DUMPI_DOUBT_DAMAGED:
        return "calls were lost to damage";
    case DUMPI_DOUBT_ENDED:
        return "a trace ends before MPI_Finalize";
    case DUMPI_DOUBT_THREADS:
        return "threads used the same peer and tag at once";
    case DUMPI_DOUBT_STATUS:
        return "no status tells how a wildcard or cancelled request ended";
    case DUMPI_DOUBT_SCOPE:
        return "a communicator or its members are unknown";
    case DUMPI_DOUBT_NEW_CALLS:
        return "sst-dumpi records no call newer than MPI-2";
    case DUMPI_DOUBT_CLOCKS:
        return "the ranks' times are missing or not on one clock";
    case DUMPI_DOUBT_IMPORTED:
        return "the source of this import did not describe some calls";
    case DUMPI_DOUBT_NO_ARGUMENTS:
        return "the source of this import has no arguments";
    case DUMPI_DOUBT_OVERTAKING:
        return "mpi_assert_allow_overtaking lets messages with the same peer and tag arrive in any order";
    case DUMPI_DOUBT_IN_PLACE:
        return "Score-P's sizes do not tell which collectives used MPI_IN_PLACE";
    case DUMPI_DOUBT_REGIONS:
        return "in the source of this import, some regions end under another name or never began";
    }
    return "the cause is unknown";
}
