#include "container/plain.h"

#include "codec/classic_encode.h"
#include <errno.h>

static uint64_t position(const plain_file *out) {
    return out->written + out->pending.length;
}

void plain_begin_body(plain_file *out, int32_t cpu_bias, int32_t wall_bias) {
    if (position(out) == 0)
        buffer_u64(&out->pending, CLASSIC_MAGIC);
    out->index[INDEX_BODY] = position(out);
    out->in_body = true;
    buffer_u32(&out->pending, (uint32_t)cpu_bias);
    buffer_u32(&out->pending, (uint32_t)wall_bias);
}

/* Old files hold argc twice, or only the first element of a vector. */
static uint8_t *put_old_field(uint8_t *at, const field *place, const record *call, bool *exact) {
    const dumpi_value *value = &call->args[place->param];
    if (place->shape == DUMPI_SHAPE_SCALAR) {
        uint32_t count = (uint32_t)classic_scalar(place, call->args, call->present, exact);
        return put_u32(put_u32(at, count), count);
    }
    bool filled = call->present >> place->param & 1 && value->number > 0;
    for (int64_t i = 1; filled && i < value->number; i++)
        *exact &= value->numbers[i] == 0;
    return put_u32(at, filled ? (uint32_t)classic_narrow(place, value->numbers[0], exact) : 0);
}

/* Takes the tags out of the statuses that were just written at `start`. */
static uint8_t *drop_tags(uint8_t *start, const uint8_t *end) {
    enum { UNTAGGED = CLASSIC_STATUS_SIZE - sizeof(int32_t) };
    uint8_t *at = start + sizeof(uint32_t);
    for (const uint8_t *from = at; from < end; from += CLASSIC_STATUS_SIZE, at += UNTAGGED)
        memmove(at, from, UNTAGGED);
    return at;
}

/* A stored status may hold what no true one does, such as a negative size. */
static bool statuses_fit(const dumpi_value *value, bool tagged) {
    for (int64_t i = 0; i < value->number; i++) {
        dumpi_call_status status = value->statuses[i];
        if (status.bytes != (int32_t)status.bytes || status.error != (int8_t)status.error ||
            status.cancelled != (int8_t)status.cancelled || (!tagged && status.tag != DUMPI_TAG_ANY))
            return false;
    }
    return true;
}

static uint8_t *put_field(uint8_t *at, field place, const record *call, uint32_t version, bool *exact) {
    /* The numbers need no translation. */
    place.wire = place.wire == WIRE_AMODE ? WIRE_U8 : place.wire == WIRE_ERRCODE ? WIRE_I32 : place.wire;
    if (version < place.changed_in)
        return put_old_field(at, &place, call, exact);
    uint32_t seen = 0;
    bool fits = true;
    uint8_t *end = classic_put_field(at, &place, call->mask, call->args, call->present, &seen, &fits);
    bool tagged = version >= FIRST_TAGGED_VERSION;
    if (place.kind != DUMPI_KIND_STATUS) {
        *exact &= fits;
        return end;
    }
    *exact &= !seen || statuses_fit(&call->args[place.param], tagged);
    return tagged || end == at ? end : drop_tags(at, end);
}

bool plain_put_record(plain_file *out, const record *call, uint32_t version) {
    const layout *fields = layout_of(call->label);
    size_t bound = record_prefix_bound(call) + classic_bound(fields, call->args, call->present);
    uint8_t *start = buffer_reserve(&out->pending, bound + sizeof(int32_t));
    if (!start)
        return true;
    uint8_t *at = record_put_start(start, call);
    bool exact = true, root = fields->rank_param >= 0 && classic_is_root(fields, call->args, call->present);
    for (unsigned i = 0; i < fields->field_count; i++)
        if (!fields->fields[i].root_only || root)
            at = put_field(at, fields->fields[i], call, version, &exact);
    out->pending.length += (size_t)(at - start);
    return exact;
}

static void end_body(plain_file *out) {
    if (out->in_body)
        buffer_u16(&out->pending, CLASSIC_END_OF_STREAM);
    out->in_body = false;
}

static void begin_section(plain_file *out, unsigned slot) {
    end_body(out);
    out->index[slot] = position(out);
}

static void put_numbers(buffer *out, const int32_t *numbers, uint32_t count) {
    buffer_u32(out, count);
    for (uint32_t i = 0; i < count; i++)
        buffer_u32(out, numbers ? (uint32_t)numbers[i] : 0);
}

void plain_put_header(plain_file *out, const plain_header *header) {
    begin_section(out, INDEX_HEADER);
    buffer_append(&out->pending, header->version, sizeof header->version);
    buffer_u64(&out->pending, (uint64_t)header->start_time);
    buffer_str16(&out->pending, header->host ? header->host : "");
    buffer_str16(&out->pending, header->user ? header->user : "");
    put_numbers(&out->pending, header->mesh_coordinates, header->mesh_dimensions);
    put_numbers(&out->pending, header->mesh_size, header->mesh_dimensions);
}

void plain_put_footer(plain_file *out, const uint32_t *called, const uint32_t *ignored) {
    begin_section(out, INDEX_FOOTER);
    buffer_u64(&out->pending, FOOTER_MAGIC);
    for (unsigned label = 0; label <= CLASSIC_LABELS; label++)
        buffer_u32(&out->pending, called[label]);
    for (unsigned label = 0; label <= CLASSIC_LABELS; label++)
        buffer_u32(&out->pending, ignored[label]);
}

void plain_put_sizes(plain_file *out, const int32_t *sizes, uint32_t count) {
    begin_section(out, INDEX_SIZES);
    put_numbers(&out->pending, sizes, count);
}

void plain_begin_list(plain_file *out, unsigned slot, uint32_t count) {
    begin_section(out, slot);
    if (slot == INDEX_KEYVALS && count == 0)
        out->index[slot] = 0;
    buffer_u32(&out->pending, count);
}

void plain_put_index(plain_file *out) {
    end_body(out);
    buffer_u64(&out->pending, CLASSIC_MAGIC);
    for (size_t slot = 0; slot < COUNT_OF(out->index); slot++)
        buffer_u64(&out->pending, out->index[slot]);
}

bool plain_drain(plain_file *out, FILE *to, size_t least) {
    size_t length = out->pending.length;
    if (out->pending.failed && !out->error)
        out->error = ENOMEM;
    if (length > 0 && length >= least) {
        if (!out->error && fwrite(out->pending.bytes, 1, length, to) != length)
            out->error = errno ? errno : EIO;
        out->written += length;
        buffer_clear(&out->pending);
    }
    if (out->error)
        errno = out->error;
    return !out->error;
}
