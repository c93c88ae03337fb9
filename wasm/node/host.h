/* What the command line asks of Node. imports.js passes each to main.ts. */
#ifndef WASM_NODE_HOST_H
#define WASM_NODE_HOST_H

#include <stdbool.h>
#include <stddef.h>

/* 0 if it is no terminal. */
int host_terminal_columns(int descriptor);
int host_process_id(void);
bool host_process_exists(int process);
void host_wait_briefly(void);

bool host_is_windows(void);
/* The path made absolute and without links, which the caller frees. NULL, with `*problem` as errno, on failure. */
char *host_resolve(const char *path, int *problem);

/* Starts to listen once main() has returned. */
void host_listen(unsigned port, bool opens_browser);
/* `headers` has a line for each. */
void host_respond(unsigned status, const char *headers, const char *body, size_t size);

#endif
