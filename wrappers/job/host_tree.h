/* Finds out which ranks share a host. MPI_Comm_split would gather a value from every rank on every rank; here
 * a rank's messages follow the logarithm of the job's size, and the number of ranks on one host. */
#ifndef DUMPI_JOB_HOST_TREE_H
#define DUMPI_JOB_HOST_TREE_H

#include <mpi.h>
#include <stdbool.h>

enum { HOSTS_MOST_CHILDREN = 31, HOSTS_FREE_TAG = 8 };

/* One rank's place among the hosts, in ranks of the communicator. The leaders form a binomial tree. */
typedef struct host_place {
    bool is_only_host;
    int leader; /* the lowest rank on this host */
    /* On a leader: */
    int followers; /* the other ranks there */
    int parent;    /* MPI_PROC_NULL on rank 0 */
    int child_count;
    int children[HOSTS_MOST_CHILDREN]; /* the one with the most below it first */
} host_place;

/* All ranks call it. It uses the tags below HOSTS_FREE_TAG. */
host_place host_tree_find(MPI_Comm comm);

#endif
