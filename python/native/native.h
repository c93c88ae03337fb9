/* tickscope._native: the public C API, as thinly as Python can take it. _native.pyi describes each function. */
#ifndef NATIVE_NATIVE_H
#define NATIVE_NATIVE_H

/* One binary serves every CPython from 3.9 on. */
#define Py_LIMITED_API 0x03090000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <tickscope/tickscope.h>

/* Raises the exception for `error`, unless a callback has raised one already. Returns NULL. */
PyObject *raise_error(const tks_error *error);

/* Text of the library's that may hold a path's bytes. NULL gives None. */
PyObject *text_from(const char *text);

/* "O&" converters. The results point into the object. */
struct numbers {
    const uint64_t *items;
    size_t count;
};
int take_numbers(PyObject *packed, void *numbers); /* from a bytearray, whose memory is aligned */
int take_text(PyObject *bytes_or_none, void *text);

/* A read of a trace tells its `post` function of warnings, progress and output. */
struct handle {
    tks_trace *trace;
    PyObject *post; /* borrowed from the running call */
};

/* An "O&" converter from (capsule, post) to a `struct handle *`. */
int begin_read(PyObject *read, void *result);
/* Takes the interpreter's lock again. Gives None, or raises. */
PyObject *end_read(PyThreadState *thread, tks_status status, const tks_error *error);

/* Calls `post` from any thread, with a tuple in Py_BuildValue()'s format. False means stop. */
bool post_message(const struct handle *handle, const char *format, ...);
tks_write_fn post_output;

/* Each ends with an empty entry. Those of a reader exist only in a build that has it. */
extern PyMethodDef trace_functions[], arrow_functions[], gpu_functions[], kdebug_functions[], aie_functions[];

#endif
