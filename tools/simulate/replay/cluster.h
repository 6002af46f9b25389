/* The built-in machine of a simulation, as one of SimGrid's platform files. */
#ifndef DUMPI_SIMULATE_REPLAY_CLUSTER_H
#define DUMPI_SIMULATE_REPLAY_CLUSTER_H

#include "lib/output.h"

typedef enum topology { TOPOLOGY_FLAT, TOPOLOGY_FAT_TREE, TOPOLOGY_TORUS, TOPOLOGY_DRAGONFLY } topology;

enum { CLUSTER_MOST_DIMENSIONS = 8, CLUSTER_MOST_NODES = 1 << 24 };

typedef struct cluster {
    topology form;
    uint32_t shape[CLUSTER_MOST_DIMENSIONS]; /* its product is the number of nodes */
    size_t dimensions;                       /* 0 until the shape is chosen */
    double bandwidth;                        /* of a link in each direction, in bytes a second */
    double latency;                          /* between nearest nodes, in seconds */
} cluster;

#define CLUSTER_DEFAULT ((cluster){.bandwidth = 12.5e9, .latency = 1e-6})
#define CLUSTER_NODE_PREFIX "node"

/* Reads "torus" or "torus:4x4x2". Returns NULL, or what is wrong with it. */
const char *cluster_parse_topology(cluster *machine, const char *text);
/* Chooses a shape if there is none. False if the one that there is has too few nodes. */
bool cluster_fit(cluster *machine, uint32_t nodes);

uint32_t cluster_nodes(const cluster *machine);
/* As cluster_parse_topology() reads it. */
void cluster_print_topology(output *out, const cluster *machine);
void cluster_print_platform(output *out, const cluster *machine);

#endif
