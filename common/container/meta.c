#include "container/meta.h"

#include <inttypes.h>
#include <string.h>

/* A value must stay on its line. */
static void append_line(buffer *out, const char *key, const char *value) {
    buffer_printf(out, "%s=%.*s\n", key, (int)strcspn(value, "\r\n"), value);
}

void meta_encode(const prologue *head, const char *prefix, const char *launch, buffer *out) {
    append_line(out, "hostname", head->host);
    buffer_printf(out, "numprocs=%" PRIu32 "\n", head->size);
    append_line(out, "username", head->user);
    buffer_printf(out, "startime=%" PRId64 "\n", head->start_time);
    append_line(out, "fileprefix", prefix);
    buffer_printf(out, "version=%d\nsubversion=0\nsubsubversion=0\n", CLASSIC_MAJOR);
    if (head->run_id)
        buffer_printf(out, "runid=%016" PRIx64 "\n", head->run_id);
    if (launch)
        append_line(out, "launch", launch);
}
