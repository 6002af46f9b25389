#include "analysis/findings.h"

#include "lib/output.h"
#include "lib/units.h"
#include <stdlib.h>

void ranking_add_at(ranking *all, int64_t cost_ns, char *text, finding_spot spot) {
    if (!text)
        return;
    costed_finding *place = ARRAY_ADD(*all);
    for (; place > all->items && place[-1].cost_ns < cost_ns; place--)
        *place = place[-1];
    spot.text = text;
    *place = (costed_finding){cost_ns, .spot = spot};
    place->text = text;
}

void ranking_add(ranking *all, int64_t cost_ns, char *text) {
    ranking_add_at(all, cost_ns, text, (finding_spot){0});
}

void ranking_move(ranking *all, words *into, finding_spots *spots) {
    for (const costed_finding *one = all->items; one < ARRAY_END(*all); one++) {
        words_take(into, one->text);
        if (moment_is_known(one->spot.worst) || one->spot.before.file)
            *ARRAY_ADD(*spots) = one->spot;
    }
    free(all->items);
    *all = (ranking){0};
}

const finding_spot *finding_spot_of(const finding_spots *spots, const char *text) {
    for (size_t i = 0; i < spots->count; i++)
        if (spots->items[i].text == text)
            return &spots->items[i];
    return NULL;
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
