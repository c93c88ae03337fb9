/* The two halves of `tickscope view`: the command, and the server of the platform that it runs on. */
#ifndef CLI_VIEW_H
#define CLI_VIEW_H

#include "cli/command.h"

/* Serves the first operand. Natively that is view_server.c, and under Node wasm/node/view.c. */
enum exit_status view_serve(const struct arguments *arguments, uint16_t port, bool opens_browser);

/* Tells the user where the viewer is, and whether a browser has been asked to open it. */
void view_announce(const char *url, bool is_opening);

#endif
