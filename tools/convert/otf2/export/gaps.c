/* What a rank's events do not tell, so that an import does not take them for the whole truth. */
#include "container/format.h"
#include "convert/otf2/export.h"
#include "convert/otf2/export/archive.h"

#include <stdlib.h>

static void add_text(archive_rank *to, const char *property, const char *text) {
    *ARRAY_ADD(to->gaps) =
        (archive_gap){to->of->rank, memory_copy_text(property), .text = memory_copy_text(text)};
}

static void add_lacks(archive_rank *to) {
    const char *inherited = dumpi_trace_property(to->trace, PROPERTY_LACKS);
    const char *const lacks[] = {inherited,
                                 to->lacks_sends ? "sends" : NULL,
                                 to->lacks_receives ? "receives" : NULL,
                                 to->lacks_collectives ? "collectives" : NULL,
                                 to->whole->doubts & DUMPI_DOUBT_CLOCKS ? "clocks" : NULL,
                                 dumpi_trace_describe(to->trace)->first_call ? "start" : NULL};
    output text = output_in_memory();
    for (size_t i = 0; i < COUNT_OF(lacks); i++)
        if (lacks[i])
            output_printf(&text, "%s%s", output_length(&text) ? " " : "", lacks[i]);
    if (output_length(&text))
        add_text(to, OTF2_PROPERTY_LACKS, output_string(&text));
    output_free(&text);
}

void archive_find_gaps(archive_rank *to) {
    add_lacks(to);
    const char *ending = dumpi_trace_property(to->trace, "ending");
    if (ending && strcmp(ending, "finalize") != 0)
        add_text(to, OTF2_PROPERTY_ENDING, ending);
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *call = dumpi_signature_of(label);
        uint64_t made = call && !is_region_edge(call) ? dumpi_trace_calls_made(to->trace, label) : 0;
        if (made > to->calls[label])
            *ARRAY_ADD(to->gaps) =
                (archive_gap){to->of->rank, memory_printf(OTF2_PROPERTY_UNRECORDED "%s", call->name),
                              .calls = made - to->calls[label]};
    }
}

void archive_free_gaps(archive_gaps *gaps) {
    for (size_t i = 0; i < gaps->count; i++) {
        free(gaps->items[i].property);
        free(gaps->items[i].text);
    }
    free(gaps->items);
}
