#include "native.h"

static PyObject *aie_report(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct handle *handle;
    tks_aie_report_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&II", begin_read, &handle, &options.grouping, &options.stream_bits))
        return NULL;
    tks_aie_format format = options.grouping == TKS_AIE_RUNS_ONLY ? TKS_AIE_JSON_RUNS : TKS_AIE_JSON;
    tks_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tks_aie_report *report = tks_aie_report_read(handle->trace, &options, &error);
    tks_status status = report ? tks_aie_report_write(report, format, post_output, handle, &error) : error.status;
    tks_aie_report_free(report);
    return end_read(thread, status, &error);
}

static PyObject *aie_is_event_trace(PyObject *module, PyObject *read)
{
    (void)module;
    struct handle *handle;
    return begin_read(read, (void *)&handle) ? PyBool_FromLong(tks_aie_is_event_trace(handle->trace)) : NULL;
}

PyMethodDef aie_functions[] = {
    {"aie_is_event_trace", aie_is_event_trace, METH_O, NULL},
    {"aie_report", aie_report, METH_VARARGS, NULL},
    {0},
};
