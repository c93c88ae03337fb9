/* Opening a trace, and the reads that every kind has. Each lets other Python threads run meanwhile. */
#include "native.h"

static const char CAPSULE_NAME[] = "tickscope.trace";

int begin_read(PyObject *read, void *result)
{
    PyObject *capsule, *post;
    struct handle *handle =
        PyArg_ParseTuple(read, "OO", &capsule, &post) ? PyCapsule_GetPointer(capsule, CAPSULE_NAME) : NULL;
    if (handle)
        handle->post = post;
    *(struct handle **)result = handle;
    return handle != NULL;
}

PyObject *end_read(PyThreadState *thread, tks_status status, const tks_error *error)
{
    PyEval_RestoreThread(thread);
    if (status != TKS_OK)
        return raise_error(error);
    Py_RETURN_NONE;
}

bool post_message(const struct handle *handle, const char *format, ...)
{
    PyGILState_STATE lock = PyGILState_Ensure();
    va_list values;
    va_start(values, format);
    PyObject *message = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *answer = message ? PyObject_CallObject(handle->post, message) : NULL;
    bool go_on = answer == Py_True;
    if (!answer) /* only when memory runs out, and this thread has no caller to raise it in */
        PyErr_WriteUnraisable(handle->post);
    Py_XDECREF(answer);
    Py_XDECREF(message);
    PyGILState_Release(lock);
    return go_on;
}

bool post_output(void *handle, const char *bytes, size_t length)
{
    return length == 0 || post_message(handle, "(sy#)", "output", bytes, (Py_ssize_t)length);
}

static void post_warning(void *handle, const tks_warning *warning)
{
    post_message(handle, "(s(sO&))", "warning", warning->code, text_from, warning->message);
}

static bool post_progress(void *handle, uint64_t done, uint64_t total)
{
    return post_message(handle, "(s(KK))", "progress", (unsigned long long)done, (unsigned long long)total);
}

struct texts {
    const char **items; /* they point into the tuple */
    size_t count;
};

static bool take_texts(PyObject *tuple, struct texts *texts)
{
    texts->count = (size_t)PyTuple_Size(tuple);
    texts->items = calloc(texts->count + 1, sizeof *texts->items);
    if (!texts->items)
        return PyErr_NoMemory();
    for (size_t i = 0; i < texts->count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "y", &texts->items[i]))
            return false;
    return true;
}

static void close_trace(PyObject *capsule)
{
    struct handle *handle = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    tks_close(handle->trace);
    free(handle);
}

static tks_trace *open_paths(const struct texts *paths, const tks_options *options, tks_error *error)
{
#ifdef TICKSCOPE_AIE
    if (paths->count > 1)
        return tks_aie_open(paths->items, paths->count, options, error);
#endif
    if (paths->count == 1)
        return tks_open(paths->items[0], options, error);
    *error = (tks_error){TKS_ERROR_ARGUMENT, "give one path, or several of NPU results"};
    return NULL;
}

static PyObject *open_handle(PyObject *post, const struct texts *paths, tks_options options)
{
    struct handle *handle = options.user = calloc(1, sizeof *handle);
    if (!handle)
        return PyErr_NoMemory();
    handle->post = post;
    tks_error error = {0};
    PyThreadState *thread = PyEval_SaveThread();
    handle->trace = open_paths(paths, &options, &error);
    PyEval_RestoreThread(thread);
    PyObject *capsule = handle->trace ? PyCapsule_New(handle, CAPSULE_NAME, close_trace) : NULL;
    if (capsule)
        return Py_BuildValue("Ns", capsule, tks_kind_name(handle->trace));
    tks_close(handle->trace);
    free(handle);
    return raise_error(&error);
}

static PyObject *open_trace(PyObject *module, PyObject *arguments)
{
    (void)module;
    tks_options options = {.size = sizeof options, .on_warning = post_warning, .on_progress = post_progress};
    PyObject *post, *given_paths, *given_folders, *given_listings, *given_symbols, *given_processes;
    struct numbers dispatches, agents, engines;
    if (!PyArg_ParseTuple(arguments, "OO!IO&O&O!O!IO&O&O&O&O&dIO!(II)O&O&O!O&", &post, &PyTuple_Type, &given_paths,
                          &options.threads, take_numbers, &dispatches, take_text, &options.kernel, &PyTuple_Type,
                          &given_folders, &PyTuple_Type, &given_listings, &options.rules, take_text, &options.llvm,
                          take_text, &options.chip, take_text, &options.codes, take_text, &options.ct, take_text,
                          &options.elf, &options.clock_mhz, &options.run, &PyTuple_Type, &given_symbols,
                          &options.timebase_numerator, &options.timebase_denominator, take_text, &options.design,
                          take_numbers, &agents, &PyTuple_Type, &given_processes, take_numbers, &engines))
        return NULL;
    struct texts paths = {0}, folders = {0}, listings = {0}, symbols = {0}, processes = {0};
    PyObject *result = NULL;
    if (take_texts(given_paths, &paths) && take_texts(given_folders, &folders) &&
        take_texts(given_listings, &listings) && take_texts(given_symbols, &symbols) &&
        take_texts(given_processes, &processes)) {
        options.agents = agents.items;
        options.agent_count = agents.count;
        options.processes = processes.items;
        options.process_count = processes.count;
        options.engines = engines.items;
        options.engine_count = engines.count;
        options.symbols = symbols.items;
        options.symbol_count = symbols.count;
        options.dispatches = dispatches.items;
        options.dispatch_count = dispatches.count;
        options.code_object_folders = folders.items;
        options.code_object_folder_count = folders.count;
        options.listings = listings.items;
        options.listing_count = listings.count;
        result = open_handle(post, &paths, options);
    }
    free(paths.items);
    free(folders.items);
    free(listings.items);
    free(symbols.items);
    free(processes.items);
    return result;
}

static PyObject *dump(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct handle *handle;
    const char *table;
    if (!PyArg_ParseTuple(arguments, "O&s", begin_read, &handle, &table))
        return NULL;
    tks_error error;
    PyThreadState *thread = PyEval_SaveThread();
    return end_read(thread, tks_dump(handle->trace, table, post_output, handle, &error), &error);
}

static PyObject *report(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct handle *handle;
    const char *name, *by;
    if (!PyArg_ParseTuple(arguments, "O&sz", begin_read, &handle, &name, &by))
        return NULL;
    tks_error error;
    PyThreadState *thread = PyEval_SaveThread();
    return end_read(thread, tks_report(handle->trace, name, by, post_output, handle, &error), &error);
}

/* The first read takes the output. */
static PyObject *compare(PyObject *module, PyObject *reads)
{
    (void)module;
    size_t count = (size_t)PyTuple_Size(reads);
    tks_trace **traces = (tks_trace **)calloc(count + 1, sizeof *traces);
    if (!traces)
        return PyErr_NoMemory();
    struct handle *handle = NULL;
    for (size_t i = count; i-- > 0 && begin_read(PyTuple_GetItem(reads, (Py_ssize_t)i), (void *)&handle);)
        traces[i] = handle->trace;
    PyObject *result = NULL;
    if (!PyErr_Occurred()) {
        tks_error error;
        PyThreadState *thread = PyEval_SaveThread();
        result = end_read(thread, tks_compare(traces, count, post_output, handle, &error), &error);
    }
    free((void *)traces);
    return result;
}

static PyObject *export(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct handle *handle;
    const char *path, *format;
    tks_export_options options = {.size = sizeof options, .write = post_output};
    if (!PyArg_ParseTuple(arguments, "O&O&szzI(II)", begin_read, &handle, take_text, &path, &format, &options.from,
                          &options.to, &options.stacks, &options.timebase_numerator, &options.timebase_denominator))
        return NULL;
    options.user = handle;
    tks_error error;
    PyThreadState *thread = PyEval_SaveThread();
    options.format = tks_export_format_named(format, &error);
    tks_status status = options.format ? tks_export(handle->trace, path, &options, &error) : error.status;
    return end_read(thread, status, &error);
}

PyMethodDef trace_functions[] = {
    {"open_trace", open_trace, METH_VARARGS, NULL}, {"dump", dump, METH_VARARGS, NULL},
    {"report", report, METH_VARARGS, NULL},         {"compare", compare, METH_VARARGS, NULL},
    {"export", export, METH_VARARGS, NULL},         {0},
};
