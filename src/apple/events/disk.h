/* Disk I/O, subclass DBG_DKRW. xnu writes one record when it hands a buffer to the device (spec_strategy), and one
 * when the device is done (buf_biodone), often on another thread. The buffer's address pairs the two. */
#ifndef APPLE_EVENTS_DISK_H
#define APPLE_EVENTS_DISK_H

#include "apple/names/signature.h"
#include "tickscope/kdebug.h"

enum { KDEBUG_DISK_SUBCLASS = KDEBUG_DISK_IO >> 16 };

/* The bits of the event's code. */
enum {
    KDEBUG_DISK_DONE = 0x01,
    KDEBUG_DISK_READ = 0x02,
};

struct kdebug_disk_io {
    bool is_completion;
    bool is_read;    /* the NFS client does not set it on a completion */
    uint64_t buffer; /* used again once the request is complete */
    /* Only a request has these: */
    uint32_t device;
    uint64_t block, bytes;
    /* Only a completion has this: */
    uint64_t vnode; /* as in the first argument of a lookup; 0 if there is none */
};

/* False if the record is of another kind. The walk gives each disk record as an event of its own, in `pair->first`. */
static inline bool kdebug_disk_io_of(const tks_kdebug_record *record, struct kdebug_disk_io *io)
{
    if (record->debugid >> 16 != KDEBUG_DISK_SUBCLASS)
        return false;
    uint32_t code = record->debugid >> 2;
    const uint64_t *arguments = record->arguments;
    *io = (struct kdebug_disk_io){
        .is_completion = code & KDEBUG_DISK_DONE, .is_read = code & KDEBUG_DISK_READ, .buffer = arguments[0]};
    if (io->is_completion) {
        io->vnode = arguments[1];
    } else {
        io->device = (uint32_t)arguments[1];
        io->block = arguments[2];
        io->bytes = arguments[3];
    }
    return true;
}

#endif
