/* Some rows of a table: a struct array whose children point into memory that Python objects own. */
#ifndef NATIVE_ARROW_BATCH_H
#define NATIVE_ARROW_BATCH_H

#include "arrow/interface.h"
#include "native.h"

/* From the `Batch` of _native.pyi. False with an exception. Any thread may release the result. */
bool batch_from_columns(PyObject *description, struct ArrowArray *batch);

#endif
