#include "simulate/replay/cluster.h"

#include <ctype.h>
#include <stdlib.h>

enum { SWITCH_CHILDREN = 16, NODES_PER_ROUTER = 4 };

static const char *const names[] = {"flat", "fat-tree", "torus", "dragonfly"};

/* "fat tree", "fat_tree" and "FatTree" are all "fat-tree". */
static bool is_named(const char *name, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        name += *name == '-';
        if (!strchr("-_ ", text[i]) && tolower((unsigned char)text[i]) != *name++)
            return false;
    }
    return !*name;
}

static const char *parse_shape(cluster *machine, const char *text) {
    uint64_t nodes = 1;
    for (char *end;; text = end + 1) {
        unsigned long size = strtoul(text, &end, 10);
        if (!isdigit((unsigned char)*text) || !size || (*end && *end != 'x'))
            return "a shape is positive numbers joined by x";
        if (size > CLUSTER_MOST_NODES || (nodes *= size) > CLUSTER_MOST_NODES)
            return "that is too many nodes";
        if (machine->dimensions == CLUSTER_MOST_DIMENSIONS)
            return "that is too many dimensions";
        machine->shape[machine->dimensions++] = (uint32_t)size;
        if (!*end)
            return NULL;
    }
}

const char *cluster_parse_topology(cluster *machine, const char *text) {
    size_t length = strcspn(text, ":"), form = 0;
    while (form < COUNT_OF(names) && !is_named(names[form], text, length))
        form++;
    if (form == COUNT_OF(names))
        return "the topologies are flat, fat-tree, torus and dragonfly";
    machine->form = (topology)form;
    if (!text[length])
        return NULL;
    const char *fault = parse_shape(machine, text + length + 1);
    if (!fault && form == TOPOLOGY_FLAT && machine->dimensions != 1)
        return "a flat cluster's shape is its number of nodes";
    if (!fault && form == TOPOLOGY_DRAGONFLY &&
        (machine->dimensions != 3 || machine->shape[2] > machine->shape[1]))
        return "a dragonfly's shape is NODESxROUTERSxGROUPS, with no more groups than routers in each";
    return fault;
}

static uint32_t divided_up(uint32_t count, uint32_t by) {
    return count / by + (count % by != 0);
}

static uint32_t root_up(uint32_t count, int degree) {
    uint64_t root = 1;
    while (root * (degree > 1 ? root : 1) * (degree > 2 ? root : 1) < count)
        root++;
    return (uint32_t)root;
}

/* Returns how many of that size are needed. */
static uint32_t add_dimension(cluster *machine, uint32_t size, uint32_t count) {
    machine->shape[machine->dimensions++] = size;
    return divided_up(count, size);
}

static void choose_shape(cluster *machine, uint32_t left) {
    if (machine->form == TOPOLOGY_FAT_TREE)
        while (left > SWITCH_CHILDREN)
            left = add_dimension(machine, SWITCH_CHILDREN, left);
    if (machine->form == TOPOLOGY_TORUS)
        for (int degree = 3; degree > 1 && root_up(left, degree) < left; degree--)
            left = add_dimension(machine, root_up(left, degree), left);
    if (machine->form == TOPOLOGY_DRAGONFLY) {
        left = add_dimension(machine, NODES_PER_ROUTER, left);
        left = add_dimension(machine, root_up(left, 2), left);
    }
    add_dimension(machine, left, left);
}

bool cluster_fit(cluster *machine, uint32_t nodes) {
    if (!machine->dimensions)
        choose_shape(machine, nodes);
    return cluster_nodes(machine) >= nodes;
}

uint32_t cluster_nodes(const cluster *machine) {
    uint32_t nodes = 1;
    for (size_t i = 0; i < machine->dimensions; i++)
        nodes *= machine->shape[i];
    return nodes;
}

static void print_list(output *out, const uint32_t *numbers, size_t count, const char *between) {
    for (size_t i = 0; i < count; i++)
        output_printf(out, "%s%u", i ? between : "", numbers[i]);
}

void cluster_print_topology(output *out, const cluster *machine) {
    output_printf(out, "%s:", names[machine->form]);
    print_list(out, machine->shape, machine->dimensions, "x");
}

/* A switch has as many links up as down, so the tree has the full bisection bandwidth. */
static void print_fat_tree(output *out, const cluster *machine) {
    output_printf(out, "FAT_TREE\" topo_parameters=\"%zu;", machine->dimensions);
    print_list(out, machine->shape, machine->dimensions, ",");
    output_text(out, machine->dimensions > 1 ? ";1," : ";1");
    print_list(out, machine->shape, machine->dimensions - 1, ",");
    for (size_t i = 0; i < machine->dimensions; i++)
        output_text(out, i ? ",1" : ";1");
}

static void print_network(output *out, const cluster *machine) {
    const uint32_t *shape = machine->shape;
    output_text(out, "\n           topology=\"");
    if (machine->form == TOPOLOGY_FAT_TREE) {
        print_fat_tree(out, machine);
    } else if (machine->form == TOPOLOGY_TORUS) {
        output_text(out, "TORUS\" topo_parameters=\"");
        print_list(out, shape, machine->dimensions, ",");
    } else if (machine->form == TOPOLOGY_DRAGONFLY) {
        output_printf(out, "DRAGONFLY\" topo_parameters=\"%u,1;1,1;%u,1;%u", shape[2], shape[1], shape[0]);
    } else {
        output_text(out, "FLAT");
    }
    output_char(out, '"');
}

void cluster_print_platform(output *out, const cluster *machine) {
    /* Nearest nodes have a switch, and so two links, between them, except in a torus. */
    double link_latency = machine->latency / (machine->form == TOPOLOGY_TORUS ? 1 : 2);
    output_printf(out,
                  "<?xml version=\"1.0\"?>\n"
                  "<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
                  "<platform version=\"4.1\">\n"
                  "  <cluster id=\"cluster\" prefix=\"" CLUSTER_NODE_PREFIX
                  "\" suffix=\"\" radical=\"0-%u\" speed=\"1Gf\"\n"
                  "           bw=\"%.15gBps\" lat=\"%.15gs\" loopback_bw=\"10GBps\" loopback_lat=\"200ns\"",
                  cluster_nodes(machine) - 1, machine->bandwidth, link_latency);
    print_network(out, machine);
    output_text(out, "/>\n</platform>\n");
}
