#include "analysis/inquiry.h"

#include "lib/message.h"
#include "lib/progress.h"

void inquiry_parse(inquiry *ask, const command *self) {
    ask->style = (print_style){(sheet_format)command_choice(self, "format", SHEET_FORMATS, ask->format),
                               ask->all != NULL};
    selection_parse(&ask->choice, self);
}

unsigned inquiry_tables(const inquiry *ask, const command *self, const char *names, const char *list) {
    unsigned chosen = command_choices(self, "by", names, list);
    if (ask->style.format == SHEET_CSV && chosen & (chosen - 1))
        command_misused(self, "CSV holds one table, so --by cannot be '%s'", list);
    return chosen;
}

bool inquiry_open(inquiry *ask, const char *path) {
    tour *in = &ask->in;
    if (!tour_open(in, path, &ask->choice))
        return false;
    if (in->about->single && in->about->size > 1)
        message_say("%s is one rank of %u; name the .meta file to see them all", path, in->about->size);
    tour_survey(in, false);
    progress_begin("reading", false);
    if ((in->has_origin || !selection_by_time(&ask->choice)) && feed_open(&ask->from, in))
        return true;
    tour_close(in);
    return false;
}

int inquiry_close(inquiry *ask) {
    feed_close(&ask->from);
    return tour_close(&ask->in);
}
