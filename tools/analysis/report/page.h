/* The HTML file: the markup, styles and scripts of page/, which the build embeds, around a run's data. */
#ifndef DUMPI_ANALYSIS_REPORT_PAGE_H
#define DUMPI_ANALYSIS_REPORT_PAGE_H

#include "lib/output.h"

/* What comes before and after the data, in the report and in a comparison. embed.cmake makes them. */
extern const unsigned char report_head[], report_tail[], compare_head[], compare_tail[];

void page_write_between(output *out, const unsigned char *head, const char *data, const unsigned char *tail);

/* `data` is the JSON that page/data.js describes. */
static inline void page_write(output *out, const char *data) {
    page_write_between(out, report_head, data, report_tail);
}

/* How many bytes of the page this much of the data takes. */
size_t page_size_of(const char *data);

#endif
