/* Opening one run of what Instruments saved. */
#ifndef APPLE_INSTRUMENTS_OPEN_H
#define APPLE_INSTRUMENTS_OPEN_H

#include "apple/instruments/recording.h"

struct recording_options {
    uint32_t run; /* 0: the one that the bundle's path names, or else the last with data */
    const char *const *symbols;
    size_t symbol_count;
    void *user;
    void (*on_warning)(void *user, const tks_warning *warning);
    bool (*on_progress)(void *user, uint64_t done, uint64_t total);
};

/* Sets `*run` to the run that recording_open() would read, or fails as that would for want of one. It reads little, and
 * gives no warning. XML has to be read whole to know, so there it sets `*run` to the one asked for. */
bool recording_choose_run(const struct bundle *bundle, uint32_t asked_for, uint32_t *run, tks_error *error);

/* `bundle` must outlive it. NULL with an error. */
struct recording *recording_open(const struct bundle *bundle, const struct recording_options *options,
                                 tks_error *error);
/* Gives the warnings that only the end of a read can, and hands over the recording's error. */
bool recording_finish(struct recording *recording, tks_error *error);
/* Takes NULL. */
void recording_close(struct recording *recording);

#endif
