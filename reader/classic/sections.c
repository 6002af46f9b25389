/* sst-dumpi's readers of sections. They copy what the trace read when it was opened. */
#include "classic/profile.h"

#include <limits.h>
#include <time.h>
#include <unistd.h>

static int no_memory(void) {
    return profile_complain("out of memory");
}

/* NULL if there are none, or without memory. */
static int *copy_numbers(const int32_t *numbers, size_t count) {
    int *copy = count ? malloc(count * sizeof *copy) : NULL;
    return copy ? memcpy(copy, numbers, count * sizeof *copy) : NULL;
}

int dumpi_read_header(dumpi_profile *profile, dumpi_header *header) {
    *header = (dumpi_header){0};
    const dumpi_trace *trace = profile_trace(profile);
    if (!trace)
        return 0;
    const dumpi_trace_info *info = &trace->info;
    memcpy(header->version, info->classic_version, sizeof header->version);
    header->starttime = (uint64_t)info->start_time;
    header->hostname = strdup(info->host);
    header->username = strdup(info->user);
    header->meshdim = (int)info->mesh_dimensions;
    header->meshcrd = copy_numbers(info->mesh_coordinates, info->mesh_dimensions);
    header->meshsize = copy_numbers(info->mesh_size, info->mesh_dimensions);
    bool has_mesh = !header->meshdim || (header->meshcrd && header->meshsize);
    return header->hostname && header->username && has_mesh ? 1 : no_memory();
}

dumpi_header *undumpi_read_header(dumpi_profile *profile) {
    dumpi_header *header = malloc(sizeof *header);
    if (header && dumpi_read_header(profile, header))
        return header;
    dumpi_free_header(header);
    return NULL;
}

dumpi_header *dumpi_build_header(void) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    const char *user = getenv("LOGNAME");
    dumpi_header *header = malloc(sizeof *header);
    if (!header)
        return NULL;
    *header = (dumpi_header){.version = {DUMPI_VERSION, DUMPI_SUBVERSION, DUMPI_SUBSUBVERSION},
                             .starttime = (uint64_t)time(NULL),
                             .hostname = strdup(host),
                             .username = strdup(user ? user : "<none>")};
    if (header->hostname && header->username)
        return header;
    dumpi_free_header(header);
    return NULL;
}

void dumpi_free_header(dumpi_header *header) {
    if (!header)
        return;
    free(header->hostname);
    free(header->username);
    free(header->meshcrd);
    free(header->meshsize);
    free(header);
}

int dumpi_read_footer(dumpi_profile *profile, dumpi_footer *footer) {
    *footer = (dumpi_footer){0};
    const dumpi_trace *trace = profile_trace(profile);
    if (trace && trace->info.footer_called) {
        memcpy(footer->call_count, trace->info.footer_called, sizeof footer->call_count);
        memcpy(footer->ignored_count, trace->info.footer_ignored, sizeof footer->ignored_count);
    }
    return trace != NULL;
}

dumpi_footer *undumpi_read_footer(dumpi_profile *profile) {
    dumpi_footer *footer = malloc(sizeof *footer);
    if (footer)
        dumpi_read_footer(profile, footer);
    return footer;
}

void dumpi_free_footer(dumpi_footer *footer) {
    free(footer);
}

int dumpi_read_keyval_record(dumpi_profile *profile, dumpi_keyval_record *keyvals) {
    const dumpi_trace *trace = profile_trace(profile);
    if (!trace)
        return 0;
    int before = keyvals->count;
    for (size_t i = 0; i < trace->info.keyval_count; i++)
        dumpi_push_keyval_entry(keyvals, trace->info.keyvals[i].name, trace->info.keyvals[i].value);
    return (size_t)(keyvals->count - before) == trace->info.keyval_count;
}

dumpi_keyval_record *undumpi_read_keyval_record(dumpi_profile *profile) {
    dumpi_keyval_record *keyvals = dumpi_alloc_keyval_record();
    if (keyvals)
        dumpi_read_keyval_record(profile, keyvals);
    return keyvals;
}

int dumpi_read_datatype_sizes(dumpi_profile *profile, dumpi_sizeof *sizes) {
    *sizes = (dumpi_sizeof){0};
    dumpi_trace *trace = profile_trace(profile);
    const int32_t *table;
    size_t count;
    dumpi_error err;
    if (!trace)
        return 0;
    if (dumpi_trace_type_sizes(trace, &table, &count, &err) != DUMPI_OK)
        return profile_complain("%s", err.message);
    count = count < LIMIT_CLASSIC_TYPES ? count : LIMIT_CLASSIC_TYPES;
    sizes->size = copy_numbers(table, count);
    if (count && !sizes->size)
        return no_memory();
    sizes->count = (dumpi_datatype)count;
    return 1;
}

dumpi_sizeof undumpi_read_datatype_sizes(dumpi_profile *profile) {
    dumpi_sizeof sizes;
    dumpi_read_datatype_sizes(profile, &sizes);
    return sizes;
}

void dumpi_read_perfctr_labels(dumpi_profile *profile, int *counters, dumpi_perflabel_t *labels,
                               int maxlabels) {
    const dumpi_trace *trace = profile_trace(profile);
    int count = 0;
    for (; trace && count < maxlabels && (size_t)count < trace->info.counter_count; count++)
        snprintf(labels[count], sizeof labels[count], "%s", trace->info.counter_names[count]);
    *counters = count;
}

int dumpi_read_function_addresses(dumpi_profile *profile, int *count, uint64_t **addresses, char ***names) {
    *count = 0;
    *addresses = NULL;
    *names = NULL;
    const dumpi_trace *trace = profile_trace(profile);
    if (!trace || !trace->info.name_count)
        return trace != NULL;
    const dumpi_trace_info *info = &trace->info;
    *addresses = malloc(info->name_count * sizeof **addresses);
    *names = (char **)malloc(info->name_count * sizeof **names);
    for (; (size_t)*count < info->name_count; ++*count) {
        char *name = *addresses && *names ? strdup(info->names[*count].name) : NULL;
        if (!name)
            return no_memory();
        (*addresses)[*count] = info->names[*count].key;
        (*names)[*count] = name;
    }
    return 1;
}
