#include "convert/ctf/import/library.h"

#include "base/library.h"
#include "lib/memory.h"
#include "lib/message.h"
#include <stdlib.h>

babeltrace_library bt;

#define AND_FIND(name) &&library_find(library, "bt_" #name, &bt.name)

bool babeltrace_load(void) {
    /* Looking for the CTF plugin would otherwise start a Python interpreter. */
    setenv("LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS", "1", 1);
    void *library = library_open(DUMPI_BABELTRACE_PATH);
    if (!(library BT_FUNCTIONS(AND_FIND))) {
        message_say("libbabeltrace2 cannot be loaded: %s", dlerror());
        return false;
    }
    bt.logging_set_global_level(BT_LOGGING_LEVEL_NONE);
    return true;
}

char *babeltrace_take_failure(bool is_certain) {
    const bt_error *error = bt.current_thread_take_error();
    if (!error && !is_certain)
        return NULL;
    bool has_cause = error && bt.error_get_cause_count(error);
    char *text =
        memory_copy_text(has_cause ? bt.error_cause_get_message(bt.error_borrow_cause_by_index(error, 0))
                                   : "libbabeltrace2 gives no reason");
    if (error)
        bt.error_release(error);
    /* The addresses of its own objects follow. */
    char *details = strstr(text, ": msg-it-addr=");
    if (details)
        *details = '\0';
    return text;
}
