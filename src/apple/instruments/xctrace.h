/* The XML that `xctrace export --xpath` writes. */
#ifndef APPLE_INSTRUMENTS_XCTRACE_H
#define APPLE_INSTRUMENTS_XCTRACE_H

#include "apple/instruments/recording.h"
#include "os/window.h"

/* Adds the tables of all runs. A fault after the first row is a warning, and the rows before it stay. */
void xctrace_read(struct recording *recording);
/* XML allows none before its declaration, but text that was pasted often has some. */
void xctrace_skip_blanks(struct window *window);
/* The run that a node's attribute "xpath" names, or else 1. Takes NULL. */
uint32_t xctrace_run_of_query(const char *xpath);

#endif
