/* Finds the files of a capture at a path: the trace, and the design and programs near it. */
#ifndef NPU_EVENTS_LOCATE_H
#define NPU_EVENTS_LOCATE_H

#include "npu/events/source.h"

/* These two judge by content. If they cannot look, they say why. */
bool event_path_is_trace(const char *path, tks_error *error);
bool event_folder_holds_trace(const char *folder, tks_error *error);

struct event_source *event_source_open(const char *path, const tks_options *options, tks_error *error);
/* Takes NULL. */
void event_source_close(struct event_source *source);
void event_source_list_files(const struct event_source *source, void (*visit)(void *user, const char *path),
                             void *user);

#endif
