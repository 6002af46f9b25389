/* How the functions of the dumpi libraries report failure. */
#ifndef DUMPI_RESULT_H
#define DUMPI_RESULT_H

#if defined(__GNUC__)
#define DUMPI_API __attribute__((visibility("default")))
#define DUMPI_MUST_USE __attribute__((warn_unused_result))
/* Keeps -Wpedantic quiet about an anonymous union in C99 and C++. */
#define DUMPI_UNNAMED __extension__
#else
#define DUMPI_UNNAMED
#define DUMPI_API
#define DUMPI_MUST_USE
#endif

typedef enum dumpi_result {
    DUMPI_OK = 0,
    DUMPI_END,      /**< an iterator has no more items; not a failure */
    DUMPI_EIO,      /**< the system refused to open, read or write a file */
    DUMPI_EFORMAT,  /**< not a file of the expected kind, or one from a later release */
    DUMPI_EDAMAGED, /**< a checksum or a structure is wrong */
    DUMPI_ECUT,     /**< the file ends too early */
    DUMPI_ENOMEM,
    DUMPI_EINVAL, /**< the caller's arguments are wrong */
    DUMPI_EBUSY   /**< the job is still writing the file */
} dumpi_result;

/** The reason for a failure: the file, the place and the cause. Functions accept NULL in its place. */
typedef struct dumpi_error {
    dumpi_result result;
    char message[4604];
} dumpi_error;

#endif
