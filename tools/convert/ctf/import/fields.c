#include "convert/ctf/import/fields.h"

#include <stdio.h>

static bool is_a(const bt_field *field, bt_field_class_type type) {
    return field && bt_field_class_type_is(bt.field_get_class_type(field), type);
}

static const bt_field *member(const bt_field *structure, const char *name) {
    return is_a(structure, BT_FIELD_CLASS_TYPE_STRUCTURE)
               ? bt.field_structure_borrow_member_field_by_name_const(structure, name)
               : NULL;
}

static bool read_number(const bt_field *field, int64_t *out) {
    if (is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
        *out = bt.field_integer_signed_get_value(field);
    else if (is_a(field, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
        *out = (int64_t)bt.field_integer_unsigned_get_value(field);
    else
        return false;
    return true;
}

bool ctf_number_named(const bt_field *structure, const char *name, int64_t *out) {
    return read_number(member(structure, name), out);
}

static bool read_text(const bt_field *field, dumpi_value *out) {
    if (!is_a(field, BT_FIELD_CLASS_TYPE_STRING))
        return false;
    const char *text = bt.field_string_get_value(field);
    *out = (dumpi_value){.number = (int64_t)strlen(text), .text = text};
    return true;
}

static bool read_status(const bt_field *field, dumpi_call_status *out) {
    int64_t peer = 0, tag = 0, bytes = 0, error = 0, cancelled = 0;
    bool is_whole = ctf_number_named(field, "source", &peer) && ctf_number_named(field, "tag", &tag) &&
                    ctf_number_named(field, "bytes", &bytes) && ctf_number_named(field, "error", &error) &&
                    ctf_number_named(field, "cancelled", &cancelled);
    *out = (dumpi_call_status){bytes, (int32_t)peer, (int32_t)tag, (int32_t)error, (int32_t)cancelled};
    return is_whole;
}

static bool read_list(restorer *from, const bt_field *field, dumpi_shape shape, dumpi_value *out) {
    if (!is_a(field, BT_FIELD_CLASS_TYPE_ARRAY) || bt.field_array_get_length(field) > LIMIT_VECTOR)
        return false;
    size_t count = bt.field_array_get_length(field),
           size = shape == DUMPI_SHAPE_STATUSES ? sizeof *out->statuses
                  : shape == DUMPI_SHAPE_TEXTS  ? sizeof *out->items
                                                : sizeof *out->numbers;
    void *items = restorer_take(from, count, size);
    *out = (dumpi_value){.number = (int64_t)count, .numbers = items};
    for (size_t i = 0; i < count; i++) {
        const bt_field *element = bt.field_array_borrow_element_field_by_index_const(field, i);
        if (!(shape == DUMPI_SHAPE_STATUSES ? read_status(element, (dumpi_call_status *)items + i)
              : shape == DUMPI_SHAPE_TEXTS  ? read_text(element, (dumpi_value *)items + i)
                                            : read_number(element, (int64_t *)items + i)))
            return false;
    }
    return true;
}

static bool read_text_lists(restorer *from, const bt_field *structure, const char *name, dumpi_value *out) {
    char lengths_name[128];
    snprintf(lengths_name, sizeof lengths_name, "%s_lengths", name);
    dumpi_value lengths, all;
    return read_list(from, member(structure, lengths_name), DUMPI_SHAPE_VECTOR, &lengths) &&
           read_list(from, member(structure, name), DUMPI_SHAPE_TEXTS, &all) &&
           restorer_divide(from, lengths, all, out);
}

static bool read_value(restorer *from, const bt_field *field, dumpi_shape shape, dumpi_value *out) {
    if (shape == DUMPI_SHAPE_SCALAR)
        return read_number(field, &out->number);
    if (shape == DUMPI_SHAPE_TEXT)
        return read_text(field, out);
    if (shape != DUMPI_SHAPE_STATUS)
        return read_list(from, field, shape, out);
    dumpi_call_status *status = restorer_take(from, 1, sizeof *status);
    *out = (dumpi_value){.number = 1, .statuses = status};
    return read_status(field, status);
}

static bool read_structure(restorer *from, const bt_field *structure, const dumpi_param *params, size_t count,
                           dumpi_value *values, uint32_t *present) {
    for (size_t i = 0; i < count; i++) {
        const bt_field *field = member(structure, params[i].name);
        if (!field || restorer_means_namesake(params, count, i, is_a(field, BT_FIELD_CLASS_TYPE_ARRAY)))
            continue;
        *present |= 1U << i;
        if (!(params[i].shape == DUMPI_SHAPE_TEXT_LISTS
                  ? read_text_lists(from, structure, params[i].name, &values[i])
                  : read_value(from, field, params[i].shape, &values[i])))
            return false;
    }
    return true;
}

bool ctf_read_fields(restorer *from, const bt_event *event) {
    export_entry *item = &from->item;
    const bt_field *context = bt.event_borrow_specific_context_field_const(event);
    int64_t duration_ns = 0;
    ctf_number_named(context, "duration_ns", &duration_ns);
    item->end_ns = (int64_t)((uint64_t)item->start_ns + (uint64_t)duration_ns);
    return read_structure(from, context, entry_details, DETAIL_COUNT, item->details,
                          &item->details_present) &&
           read_structure(from, bt.event_borrow_payload_field_const(event), item->signature->params,
                          item->signature->param_count, from->args, &item->present);
}
