/* form.template, which says what a run recorded, names its processes, and places their images. */
#ifndef APPLE_INSTRUMENTS_FORM_H
#define APPLE_INSTRUMENTS_FORM_H

#include "apple/instruments/keyed.h"
#include "apple/instruments/recording.h"

/* Fills in the recording's facts, processes and address spaces. It warns if the file is missing or damaged. */
void form_read(struct recording *recording);
/* Whether a line of a run's summary says anything that form_read() takes. */
bool form_line_has_fact(const char *line);

/* From form_images.c. `run` is the run's own dictionary. */
void form_read_images(struct recording *recording, struct keyed *form, const struct kdebug_value *run);

#endif
