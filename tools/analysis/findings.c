#include "analysis/findings.h"

#include "lib/output.h"
#include "lib/units.h"
#include <stdlib.h>

enum { MANY_ACCESSES = 100, SMALL_ACCESS = 64 << 10 };

void ranking_add(ranking *all, int64_t cost_ns, char *text) {
    if (!text)
        return;
    costed_finding *place = ARRAY_ADD(*all);
    for (; place > all->items && place[-1].cost_ns < cost_ns; place--)
        *place = place[-1];
    place->cost_ns = cost_ns;
    place->text = text;
}

void ranking_move(ranking *all, words *into) {
    for (size_t i = 0; i < all->count; i++)
        words_take(into, all->items[i].text);
    free(all->items);
    *all = (ranking){0};
}

const finding_spot *finding_spot_of(const finding_spots *spots, const char *text) {
    for (size_t i = 0; i < spots->count; i++)
        if (spots->items[i].text == text)
            return &spots->items[i];
    return NULL;
}

char *finding_of_small_accesses(const dumpi_signature *signature, uint64_t count, int64_t bytes,
                                int64_t time_ns) {
    if (signature->role != DUMPI_ROLE_IO || !signature->pattern ||
        signature->flags & DUMPI_SIGNATURE_COLLECTIVE || count < MANY_ACCESSES || bytes <= 0 ||
        (uint64_t)bytes / count >= SMALL_ACCESS)
        return NULL;
    return memory_printf(
        "%s small independent %s with %s, of %s on average, take %s; fewer and larger ones, or "
        "collective ones, cost less",
        units_count(count).text, signature->pattern == DUMPI_PATTERN_READ ? "reads" : "writes",
        signature->name, units_bytes((uint64_t)bytes / count).text, units_duration(time_ns).text);
}

char *finding_of_polling(polling_sums sums) {
    output text = output_in_memory();
    int64_t own_ns = span_of(sums.flush_ns, sums.all_ns);
    bool is_doubtful = sums.doubtful_ns > own_ns / 10;
    output_printf(&text, "the ranks %s %s between polls that find nothing",
                  is_doubtful ? "spend" : "are idle for", units_duration(sums.all_ns).text);
    if (sums.flush_ns > sums.all_ns / 10)
        output_printf(&text, "; the tracer takes %s of that to write them down",
                      units_duration(sums.flush_ns).text);
    if (is_doubtful)
        output_printf(&text, "; %s is in gaps that may be idle or work",
                      units_duration(sums.doubtful_ns).text);
    return output_release(&text);
}
