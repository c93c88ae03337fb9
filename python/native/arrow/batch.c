#include "arrow/batch.h"

#include "arrow/foreign.h"

enum { MAX_BUFFERS = 3 }; /* of text: validity, offsets and bytes */

/* A consumer may move a child out and keep it longer than its parent, so each has its own. */
struct column_memory {
    struct loan *owner;
    const void *buffers[MAX_BUFFERS];
};

struct batch_memory {
    const void *validity; /* a struct's only buffer. NULL says that no row is missing */
    struct ArrowArray columns[];
};

static void release_column(struct ArrowArray *column)
{
    struct column_memory *memory = column->private_data;
    if (memory->owner)
        loan_end(memory->owner);
    free(memory);
    column->release = NULL;
}

static void release_batch(struct ArrowArray *batch)
{
    for (int64_t i = 0; i < batch->n_children; i++)
        if (batch->children[i]->release)
            batch->children[i]->release(batch->children[i]);
    free((void *)batch->children);
    free(batch->private_data);
    batch->release = NULL;
}

static bool fill_column(PyObject *description, int64_t length, struct ArrowArray *column)
{
    PyObject *owner, *addresses[MAX_BUFFERS] = {0};
    long long null_count;
    if (!PyArg_ParseTuple(description, "OLOO|O", &owner, &null_count, &addresses[0], &addresses[1], &addresses[2]))
        return false;
    struct column_memory *memory = calloc(1, sizeof *memory);
    if (!memory) {
        PyErr_NoMemory();
        return false;
    }
    *column = (struct ArrowArray){.length = length,
                                  .null_count = null_count,
                                  .n_buffers = addresses[2] ? 3 : 2,
                                  .buffers = memory->buffers,
                                  .release = release_column,
                                  .private_data = memory};
    for (int64_t i = 0; i < column->n_buffers; i++) {
        memory->buffers[i] = PyLong_AsVoidPtr(addresses[i]);
        if (PyErr_Occurred())
            return false;
    }
    memory->owner = loan_begin(owner);
    return memory->owner != NULL;
}

bool batch_from_columns(PyObject *description, struct ArrowArray *batch)
{
    long long length;
    PyObject *columns;
    if (!PyArg_ParseTuple(description, "LO!", &length, &PyTuple_Type, &columns))
        return false;
    size_t count = (size_t)PyTuple_Size(columns);
    struct batch_memory *memory = calloc(1, sizeof *memory + count * sizeof *memory->columns);
    struct ArrowArray **children = (struct ArrowArray **)calloc(count + 1, sizeof *children);
    if (!memory || !children) {
        free(memory);
        free((void *)children);
        PyErr_NoMemory();
        return false;
    }
    *batch = (struct ArrowArray){.length = length,
                                 .n_buffers = 1,
                                 .buffers = &memory->validity,
                                 .children = children,
                                 .release = release_batch,
                                 .private_data = memory};
    for (size_t i = 0; i < count; i++) {
        batch->children[batch->n_children++] = &memory->columns[i];
        if (!fill_column(PyTuple_GetItem(columns, (Py_ssize_t)i), length, &memory->columns[i])) {
            release_batch(batch);
            return false;
        }
    }
    return true;
}
