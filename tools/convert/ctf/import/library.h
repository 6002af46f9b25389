/* libbabeltrace2, loaded only when it is needed, so that `dumpi` runs where it is not installed. */
#ifndef DUMPI_CONVERT_CTF_IMPORT_LIBRARY_H
#define DUMPI_CONVERT_CTF_IMPORT_LIBRARY_H

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

// clang-format off
#define BT_FUNCTIONS(each) \
    each(plugin_find) each(plugin_borrow_source_component_class_by_name_const) \
    each(value_map_create) each(value_map_insert_empty_array_entry) each(value_array_append_string_element) \
    each(value_put_ref) each(graph_create) each(graph_put_ref) each(graph_add_source_component) \
    each(graph_add_sink_component_with_initialize_method_data) each(graph_connect_ports) each(graph_run) \
    each(component_class_sink_create) each(component_class_sink_put_ref) \
    each(component_class_sink_set_initialize_method) each(self_component_sink_add_input_port) \
    each(self_component_set_data) each(self_component_get_data) \
    each(self_component_sink_borrow_input_port_by_index) each(component_source_get_output_port_count) \
    each(component_source_borrow_output_port_by_index_const) each(component_sink_borrow_input_port_by_index_const) \
    each(message_iterator_create_from_sink_component) each(message_iterator_next) each(message_iterator_put_ref) \
    each(message_get_type) each(message_put_ref) each(message_event_borrow_event_const) \
    each(message_event_borrow_default_clock_snapshot_const) each(message_discarded_events_get_count) \
    each(message_packet_beginning_borrow_packet_const) each(packet_borrow_context_field_const) \
    each(clock_snapshot_get_value) each(clock_snapshot_borrow_clock_class_const) each(clock_class_get_offset) \
    each(message_event_borrow_stream_class_default_clock_class_const) \
    each(event_borrow_class_const) each(event_class_get_name) each(event_borrow_common_context_field_const) \
    each(event_borrow_specific_context_field_const) each(event_borrow_payload_field_const) \
    each(field_get_class_type) each(field_structure_borrow_member_field_by_name_const) \
    each(field_integer_signed_get_value) each(field_integer_unsigned_get_value) each(field_string_get_value) \
    each(field_array_get_length) each(field_array_borrow_element_field_by_index_const) \
    each(current_thread_take_error) each(error_get_cause_count) each(error_borrow_cause_by_index) \
    each(error_cause_get_message) each(error_release) each(logging_set_global_level)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define BT_POINTER(name) __typeof__(bt_##name) *name;

typedef struct babeltrace_library {
    BT_FUNCTIONS(BT_POINTER)
} babeltrace_library;

/* Its functions, less their prefix. */
extern babeltrace_library bt;

/* Prints the error if it returns false. */
bool babeltrace_load(void);

/* The root cause of the library's last failure, which it then forgets. The caller frees it. NULL if there was
 * none, unless the caller `is_certain`. */
char *babeltrace_take_failure(bool is_certain);

#endif
