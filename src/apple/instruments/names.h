/* What a run's own tables say of its threads, processes and images. An error stays in the recording's source. */
#ifndef APPLE_INSTRUMENTS_NAMES_H
#define APPLE_INSTRUMENTS_NAMES_H

#include "apple/instruments/recording.h"

void recording_name_threads(struct recording *recording);
/* For a bundle whose form.template places no images: dyld's kdebug records do so too. */
void recording_place_images(struct recording *recording);

/* The texts that kdebug records name by id. `texts` must be freed. */
void recording_read_kdebug_strings(struct recording *recording, struct id_map *texts);

#endif
