#include "job/mesh.h"

#include "config/conf_file.h"
#include "config/values.h"
#include "support/notice.h"
#include "support/text_file.h"
#include <errno.h>
#include <strings.h>

enum { LARGEST_MESH_FILE = 64 << 20 };

/* Either name may lack the domain. */
static bool is_same_host(const char *one, const char *other) {
    size_t length = strcspn(one, ".");
    bool has_short_name = !one[length] || !strchr(other, '.');
    return strcasecmp(one, other) == 0 ||
           (has_short_name && length == strcspn(other, ".") && strncasecmp(one, other, length) == 0);
}

static void look_up(const char *path, const char *host, mesh_numbers *coordinates) {
    buffer text = {0};
    if (!text_file_read(path, LARGEST_MESH_FILE, &text) || !text_file_normalize(&text)) {
        notice_hold("cannot read the mesh_file %s: %s", path, strerror(errno));
        buffer_free(&text);
        return;
    }
    char *rest = (char *)text.bytes;
    conf_line line = {0};
    bool found = false;
    while (!found && conf_file_next(&rest, &line))
        found = is_same_host(line.key, host);
    if (!found)
        notice_hold("%s has no line for the host %s; add one such as '%s 1 3 0'", path, host, host);
    else if (!value_mesh(line.value, coordinates))
        notice_hold("%s:%u: expected up to 16 whole numbers after the host's name", path, line.number);
    buffer_free(&text);
}

void mesh_describe(prologue *head) {
    mesh_numbers coordinates = configured.mesh_coordinates;
    const mesh_numbers *size = &configured.mesh_size;
    if (!coordinates.count && configured.mesh_file)
        look_up(configured.mesh_file, head->host, &coordinates);
    else if (!coordinates.count && size->count)
        notice_hold("mesh_size is ignored without mesh_coordinates or mesh_file");
    if (!coordinates.count)
        return;
    if (coordinates.count != size->count) {
        notice_hold("the mesh is ignored: there are %u coordinates, and mesh_size has %u numbers",
                    coordinates.count, size->count);
        return;
    }
    head->mesh_dimensions = size->count;
    memcpy(head->mesh_coordinates, coordinates.numbers, sizeof coordinates.numbers);
    memcpy(head->mesh_size, size->numbers, sizeof size->numbers);
}
