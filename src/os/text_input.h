/* Inputs that hold text. Text is UTF-8, unless a byte-order mark says that it is UTF-16 or UTF-32; readers always get
 * UTF-8 without the mark. Single bytes that are not valid UTF-8, as in a comment or a path, are passed on. */
#ifndef OS_TEXT_INPUT_H
#define OS_TEXT_INPUT_H

#include "os/window.h"

/* As window_open(). Text that had to be converted is held whole. What is not text in one of the encodings above fails
 * with TKS_ERROR_INPUT. */
bool window_open_text(struct window *window, struct input input, tks_error *error);

/* The whole text, of at most `limit` bytes, as a new string. */
char *input_read_text(struct input input, size_t limit, size_t *length, tks_error *error);
/* The same, but any zero byte is an error. `*had_mark`, unless NULL, tells of a byte-order mark. */
char *input_read_lines(struct input input, size_t limit, bool *had_mark, tks_error *error);

#endif
