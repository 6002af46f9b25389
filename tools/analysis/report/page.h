/* The HTML file: the markup, styles and scripts of page/, which the build embeds, around a run's data. */
#ifndef DUMPI_ANALYSIS_REPORT_PAGE_H
#define DUMPI_ANALYSIS_REPORT_PAGE_H

#include "lib/output.h"

/* What comes before and after the data. embed.cmake makes them. */
extern const unsigned char page_head[], page_tail[];

/* `data` is the JSON that page/data.js describes. */
void page_write(output *out, const char *data);
/* How many bytes of the page this much of the data takes. */
size_t page_size_of(const char *data);

#endif
