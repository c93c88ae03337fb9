#include "gpu/records.h"

static PyObject *gpu_records(PyObject *module, PyObject *read)
{
    (void)module;
    struct handle *handle;
    if (!begin_read(read, &handle))
        return NULL;
    tks_error error;
    PyThreadState *thread = PyEval_SaveThread();
    return end_read(thread, post_records(handle, &error), &error);
}

static PyObject *gpu_dispatches(PyObject *module, PyObject *read)
{
    (void)module;
    struct handle *handle;
    if (!begin_read(read, (void *)&handle))
        return NULL;
    bool go_on = true;
    for (size_t i = 0; go_on && i < tks_gpu_dispatch_count(handle->trace); i++) {
        const tks_gpu_dispatch *dispatch = tks_gpu_dispatch_at(handle->trace, i);
        go_on = post_message(handle, "(s(yyKKKi))", "output", dispatch->path, dispatch->process,
                             (unsigned long long)dispatch->agent, (unsigned long long)dispatch->number,
                             (unsigned long long)dispatch->bytes, dispatch->form == TKS_GPU_RAW);
    }
    Py_RETURN_NONE;
}

static const tks_gpu_report_options AS_JSON = {.size = sizeof AS_JSON, .format = TKS_GPU_JSON};

static tks_status post_document(struct handle *handle, const char *name, tks_error *error)
{
    if (strcmp(name, "info") == 0)
        return tks_gpu_info_json(handle->trace, post_output, handle, error);
    if (strcmp(name, "explain") == 0)
        return tks_gpu_explain(handle->trace, &AS_JSON, post_output, handle, error);
    if (strcmp(name, "loop") == 0)
        return tks_gpu_loops(handle->trace, &AS_JSON, post_output, handle, error);
    tks_gpu_grouping by = strcmp(name, "line") == 0       ? TKS_GPU_BY_LINE
                          : strcmp(name, "function") == 0 ? TKS_GPU_BY_FUNCTION
                                                          : TKS_GPU_BY_INSTRUCTION;
    return tks_gpu_stats_json(handle->trace, by, post_output, handle, error);
}

static PyObject *gpu_document(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct handle *handle;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&s", begin_read, &handle, &name))
        return NULL;
    tks_error error;
    PyThreadState *thread = PyEval_SaveThread();
    return end_read(thread, post_document(handle, name, &error), &error);
}

static PyObject *gpu_diff(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct handle *before, *after;
    if (!PyArg_ParseTuple(arguments, "O&O&", begin_read, &before, begin_read, &after))
        return NULL;
    tks_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tks_status status = tks_gpu_diff(before->trace, after->trace, &AS_JSON, post_output, before, NULL, &error);
    return end_read(thread, status, &error);
}

static PyObject *gpu_category_name(PyObject *module, PyObject *number)
{
    (void)module;
    unsigned category;
    return PyArg_Parse(number, "I", &category) ? text_from(tks_gpu_category_name(category)) : NULL;
}

PyMethodDef gpu_functions[] = {
    {"gpu_dispatches", gpu_dispatches, METH_O, NULL},       {"gpu_records", gpu_records, METH_O, NULL},
    {"gpu_document", gpu_document, METH_VARARGS, NULL},     {"gpu_diff", gpu_diff, METH_VARARGS, NULL},
    {"gpu_category_name", gpu_category_name, METH_O, NULL}, {0},
};
