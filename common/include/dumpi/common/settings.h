/* Switches for what is recorded, with the names and numbers that sst-dumpi gave them. */
#ifndef DUMPI_COMMON_SETTINGS_H
#define DUMPI_COMMON_SETTINGS_H

/** Whether a call, or its statuses, are recorded. */
typedef enum dumpi_setting {
    DUMPI_DISABLE = 0,
    DUMPI_SUCCESS = 1, /**< only when a poll finds something */
    DUMPI_ALWAYS = 2,
    DUMPI_ENABLE = 3
} dumpi_setting;

/** Which clocks are recorded. */
typedef enum dumpi_timestamps {
    DUMPI_TIME_NONE = 0,
    DUMPI_TIME_CPU = 4,
    DUMPI_TIME_WALL = 8,
    DUMPI_TIME_FULL = 12
} dumpi_timestamps;

#endif
