#include "xrt/files.h"

#include "base/text.h"
#include "npu/setup/ct_write.h"
#include "os/atomic_file.h"
#include "os/folder.h"
#include "xrt/shim.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_NAME_TRIES = 10000 };

void plugin_warn(const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    text_format_clean(text, sizeof text, format, arguments);
    va_end(arguments);
    shim_warn(text);
}

/* Slot and uid start again in each process. An empty file claims the name, as the FAT of an SD card has no link(). */
static const char *claim_name(const char *folder, struct plugin_owner owner, struct arena *arena, tks_error *error)
{
    const char *path = folder;
    for (int tries = 0; tries < MAX_NAME_TRIES; tries++) {
        char suffix[48] = "";
        if (tries > 0)
            snprintf(suffix, sizeof suffix, tries > 1 ? "pid%ld_%d" : "pid%ld", (long)getpid(), tries);
        const char *name = owner.kernel ? aie_ct_inference_name(arena, owner.slot, owner.kernel, owner.number, suffix)
                                        : aie_ct_name(arena, TKS_AIE_DIALECT_HEAD, owner.slot, owner.number, suffix);
        path = name ? path_join(arena, folder, name) : NULL;
        if (!path) {
            fail_memory(error);
            return NULL;
        }
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            close(descriptor);
            return path;
        }
        if (errno != EEXIST)
            break;
    }
    fail_errno(error, "write", path);
    return NULL;
}

const char *plugin_save_script(const char *text, struct plugin_owner owner, struct arena *arena, tks_error *error)
{
    const char *folder = path_resolve(arena, ".");
    if (!folder) {
        fail_errno(error, "find", "the working folder");
        return NULL;
    }
    const char *path = claim_name(folder, owner, arena, error);
    if (!path || file_save(path, text, strlen(text), error))
        return path;
    unlink(path);
    return NULL;
}

static struct aie_time_text first_time;

static void note_first_time(void)
{
    first_time = aie_time_now();
}

/* Opened anew each time, so that it follows the working folder as XRT's results do. One appending write is a whole
 * line, whatever other threads do. */
void plugin_record(const struct aie_log_entry *entry)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_flag complained = ATOMIC_FLAG_INIT;
    pthread_once(&once, note_first_time);
    char name[128];
    snprintf(name, sizeof name, AIE_LOG_PREFIX "%s_pid%ld" AIE_LOG_SUFFIX, first_time.text, (long)getpid());
    struct out line = {0};
    aie_log_write(&line, entry);
    int descriptor = line.failed ? -1 : open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool was_written =
        descriptor >= 0 && write(descriptor, line.text.items, line.text.count) == (ssize_t)line.text.count;
    if (!was_written && !atomic_flag_test_and_set(&complained)) {
        tks_error error;
        fail_errno(&error, "write", name);
        plugin_warn("%s; the report will not know how the runs ended", error.message);
    }
    if (descriptor >= 0)
        close(descriptor);
    out_free(&line);
}
