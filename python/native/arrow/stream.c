/* A Python iterator of batches as an Arrow stream, in the capsule that `__arrow_c_stream__` returns. */
#include "arrow/batch.h"
#include "arrow/foreign.h"
#include "arrow/schema.h"

#include <errno.h>

static const char CAPSULE_NAME[] = "arrow_array_stream";

struct source {
    struct ArrowSchema schema;
    struct loan *batches;
    int failure; /* it stays, so that a consumer that asks again does not take the table for complete */
    char message[2048];
};

static int fail_stream(struct source *source, int failure, const char *message)
{
    size_t length = strnlen(message, sizeof source->message - 1);
    /* Consumers decode this strictly, so a cut must not split a character. */
    while (length > 0 && (message[length] & 0xC0) == 0x80)
        length--;
    memcpy(source->message, message, length);
    source->message[length] = '\0';
    source->failure = failure;
    return failure;
}

/* An exception cannot pass through the consumer, so it becomes a number and a text. */
static void fail_with_exception(struct source *source)
{
    bool is_interrupt = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt);
    int failure = PyErr_ExceptionMatches(PyExc_MemoryError) ? ENOMEM : EIO;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    PyObject *name = PyObject_GetAttrString(type, "__name__");
    PyObject *text = name ? PyUnicode_FromFormat("%S: %S", name, value) : NULL;
    PyObject *bytes = text ? PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace") : NULL;
    fail_stream(source, is_interrupt ? EINTR : failure, bytes ? PyBytes_AsString(bytes) : "the read failed");
    PyErr_Clear();
    PyObject *const references[] = {bytes, text, name, traceback, value, type};
    for (size_t i = 0; i < sizeof references / sizeof *references; i++)
        Py_XDECREF(references[i]);
    /* The consumer raises an ordinary error, which a program may catch. Ctrl+C must still stop that program. */
    if (is_interrupt)
        PyErr_SetInterrupt();
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
    struct source *source = stream->private_data;
    return schema_copy(&source->schema, schema) ? 0 : fail_stream(source, ENOMEM, "out of memory");
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch)
{
    struct source *source = stream->private_data;
    *batch = (struct ArrowArray){0}; /* stands for the end */
    if (source->failure)
        return source->failure;
    PyGILState_STATE lock;
    if (!enter_python(&lock))
        return fail_stream(source, ECANCELED, "Python is shutting down");
    PyObject *description = PyIter_Next(source->batches->object);
    bool failed = description ? !batch_from_columns(description, batch) : PyErr_Occurred() != NULL;
    if (failed)
        fail_with_exception(source);
    Py_XDECREF(description);
    leave_python(lock);
    return source->failure;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    const struct source *source = stream->private_data;
    return source->failure ? source->message : NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    struct source *source = stream->private_data;
    if (source->schema.release)
        source->schema.release(&source->schema);
    if (source->batches)
        loan_end(source->batches);
    free(source);
    stream->release = NULL;
}

static void free_capsule(PyObject *capsule)
{
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (stream->release)
        stream->release(stream);
    free(stream);
}

static PyObject *arrow_stream(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *fields, *batches;
    if (!PyArg_ParseTuple(arguments, "O!O", &PyTuple_Type, &fields, &batches))
        return NULL;
    struct source *source = calloc(1, sizeof *source);
    struct ArrowArrayStream *stream = malloc(sizeof *stream);
    PyObject *capsule = source && stream ? PyCapsule_New(stream, CAPSULE_NAME, free_capsule) : NULL;
    if (!capsule) {
        free(source);
        free(stream);
        return PyErr_NoMemory();
    }
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, source};
    PyObject *iterator = schema_from_fields(fields, &source->schema) ? PyObject_GetIter(batches) : NULL;
    source->batches = iterator ? loan_begin(iterator) : NULL;
    Py_XDECREF(iterator);
    if (!source->batches)
        Py_CLEAR(capsule);
    return capsule;
}

static PyObject *arrow_close(PyObject *module, PyObject *unused)
{
    (void)module;
    (void)unused;
    return PyBool_FromLong(close_python());
}

PyMethodDef arrow_functions[] = {
    {"arrow_stream", arrow_stream, METH_VARARGS, NULL},
    {"arrow_close", arrow_close, METH_NOARGS, NULL},
    {0},
};
