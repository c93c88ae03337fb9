/* Reading XML as a stream of elements, with expat. */
#ifndef TEXT_XML_READ_H
#define TEXT_XML_READ_H

#include "os/window.h"

enum { XML_MAX_DEPTH = 64, XML_MAX_PIECE_BYTES = 16 << 20 /* of one tag, or of the text between two */ };

/* Each returns false to stop the reading, which is no failure. What they are passed is gone after the call. */
struct xml_visitor {
    /* `depth` is 0 for the outermost element. */
    bool (*begin)(void *user, const char *name, const char **attributes, unsigned depth);
    /* `text` is what stands after the element's last child, without white space at its ends. May be NULL. */
    bool (*end)(void *user, const char *name, const char *text, unsigned depth);
};

/* Reads the rest of the window. For a fault in the XML the message goes on from a subject: "is cut off at line 7". */
bool xml_read(struct window *window, const struct xml_visitor *visitor, void *user, tks_error *error);

/* NULL if there is none of that name. */
const char *xml_attribute(const char **attributes, const char *name);

#endif
