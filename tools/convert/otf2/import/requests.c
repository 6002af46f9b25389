#include "convert/otf2/import/requests.h"

#include "lib/memory.h"

#include <stdlib.h>

enum { ACTIONS_PER_PAGE = 4096 };

static size_t page_bytes(const otf2_requests *all) {
    size_t left = all->count - all->first;
    return (left < ACTIONS_PER_PAGE ? left : ACTIONS_PER_PAGE) * sizeof *all->page;
}

static void write_page(otf2_requests *all) {
    all->has_file = true;
    scratch_write(&all->file, all->first * sizeof *all->page, all->page, page_bytes(all));
}

void otf2_requests_set(otf2_requests *all, size_t index, const otf2_action *action) {
    if (!all->page)
        all->page = memory_resize(NULL, ACTIONS_PER_PAGE, sizeof *all->page);
    if (index == all->first + ACTIONS_PER_PAGE) {
        write_page(all);
        all->first = index;
    }
    all->count += index == all->count;
    if (index >= all->first)
        all->page[index - all->first] = *action;
    else
        scratch_write(&all->file, index * sizeof *action, action, sizeof *action);
}

const otf2_action *otf2_requests_get(otf2_requests *all, size_t index) {
    if (index >= all->count)
        return NULL;
    if (all->has_file && !all->is_reading)
        write_page(all);
    all->is_reading = true;
    if (index - all->first >= ACTIONS_PER_PAGE) {
        all->first = index;
        scratch_read(&all->file, index * sizeof *all->page, all->page, page_bytes(all));
    }
    return all->file.error ? NULL : &all->page[index - all->first];
}

int otf2_requests_free(otf2_requests *all) {
    free(all->page);
    scratch_close(&all->file);
    return all->file.error;
}
