add_executable(list_events list_events.c promises.c)
target_link_libraries(list_events PRIVATE undumpi)
