/* The schema of a table: a struct with a child for each column. */
#ifndef NATIVE_ARROW_SCHEMA_H
#define NATIVE_ARROW_SCHEMA_H

#include "arrow/interface.h"
#include "native.h"

/* From a tuple of (name, format), both bytes. False with an exception. */
bool schema_from_fields(PyObject *fields, struct ArrowSchema *schema);

/* Copies a schema that schema_from_fields() made, without Python. False when memory runs out. */
bool schema_copy(const struct ArrowSchema *original, struct ArrowSchema *copy);

#endif
