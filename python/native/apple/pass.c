/* One pass over an Apple trace. It runs on the caller's thread and reads only when asked for more, so a live stream is
 * never touched behind its owner's back. A callback's exception stops the pass and reaches the caller. */
#include "native.h"

static const char CAPSULE_NAME[] = "tickscope.kdebug";

struct pass {
    tks_kdebug *kdebug;
    PyObject *hooks; /* borrowed from the running call, which makes the pass busy; see `enum hook` */
};

enum hook { READ, LARGEST_READ, ON_WARNING, ON_PROGRESS };

static ptrdiff_t call_read(void *user, void *bytes, size_t capacity)
{
    const struct pass *pass = user;
    if (PyErr_Occurred())
        return -1;
    Py_ssize_t size = PyLong_AsSsize_t(PyTuple_GetItem(pass->hooks, LARGEST_READ));
    size = size < (Py_ssize_t)capacity ? size : (Py_ssize_t)capacity;
    PyObject *given = PyObject_CallFunction(PyTuple_GetItem(pass->hooks, READ), "n", size), *piece = NULL;
    if (given == Py_None)
        PyErr_SetString(PyExc_BlockingIOError, "the stream has no data yet; it must be one that waits");
    else if (given)
        piece = PyBytes_FromObject(given);
    Py_ssize_t length = piece ? PyBytes_Size(piece) : -1;
    if (length > size)
        PyErr_Format(PyExc_ValueError, "the stream gave %zd bytes when asked for %zd", length, size);
    else if (length > 0)
        memcpy(bytes, PyBytes_AsString(piece), (size_t)length);
    Py_XDECREF(piece);
    Py_XDECREF(given);
    return length > size ? -1 : length;
}

static void call_on_warning(void *user, const tks_warning *warning)
{
    const struct pass *pass = user;
    if (!PyErr_Occurred())
        Py_XDECREF(PyObject_CallFunction(PyTuple_GetItem(pass->hooks, ON_WARNING), "sN", warning->code,
                                         text_from(warning->message)));
}

static bool call_on_progress(void *user, uint64_t done, uint64_t total)
{
    const struct pass *pass = user;
    PyEval_RestoreThread(PyEval_SaveThread()); /* gives other threads a turn during a long step */
    if (PyErr_Occurred() || PyErr_CheckSignals() != 0)
        return false;
    PyObject *hook = PyTuple_GetItem(pass->hooks, ON_PROGRESS);
    if (hook != Py_None)
        Py_XDECREF(PyObject_CallFunction(hook, "KK", (unsigned long long)done, (unsigned long long)total));
    return !PyErr_Occurred();
}

static void close_pass(PyObject *capsule)
{
    struct pass *pass = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    tks_kdebug_close(pass->kdebug);
    free(pass);
}

static void set_events(tks_kdebug_options *options, struct numbers classes, struct numbers subclasses,
                       struct numbers event_ids)
{
    options->classes = classes.items;
    options->class_count = classes.count;
    options->subclasses = subclasses.items;
    options->subclass_count = subclasses.count;
    options->event_ids = event_ids.items;
    options->event_id_count = event_ids.count;
}

static bool append_name(void *list, uint32_t event_id, const char *name)
{
    PyObject *item = Py_BuildValue("IO&", (unsigned)event_id, text_from, name);
    bool ok = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return ok;
}

static PyObject *kdebug_list_events(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *group;
    struct numbers classes, subclasses, event_ids;
    if (!PyArg_ParseTuple(arguments, "zO&O&O&", &group, take_numbers, &classes, take_numbers, &subclasses, take_numbers,
                          &event_ids))
        return NULL;
    tks_kdebug_options options = {.size = sizeof options, .groups = &group, .group_count = group != NULL};
    set_events(&options, classes, subclasses, event_ids);
    tks_error error;
    PyObject *names = PyList_New(0);
    if (!names || tks_kdebug_list_events(&options, append_name, names, &error) == TKS_OK)
        return names;
    Py_DECREF(names);
    return raise_error(&error);
}

static PyObject *kdebug_open(PyObject *module, PyObject *arguments)
{
    (void)module;
    tks_kdebug_options options = {
        .size = sizeof options, .on_warning = call_on_warning, .on_progress = call_on_progress};
    PyObject *hooks;
    const char *path;
    int all;
    struct numbers tid, classes, subclasses, event_ids;
    if (!PyArg_ParseTuple(arguments, "O!O&O&pO&O&O&O&zz(II)zO&I", &PyTuple_Type, &hooks, take_text, &path, take_text,
                          &options.codes, &all, take_numbers, &tid, take_text, &options.process, take_numbers, &classes,
                          take_numbers, &subclasses, &options.from, &options.to, &options.timebase_numerator,
                          &options.timebase_denominator, &options.start_time, take_numbers, &event_ids, &options.run))
        return NULL;
    options.all = all;
    options.has_tid = tid.count > 0;
    options.tid = tid.count > 0 ? tid.items[0] : 0;
    set_events(&options, classes, subclasses, event_ids);
    struct pass *pass = options.user = calloc(1, sizeof *pass);
    if (!pass)
        return PyErr_NoMemory();
    tks_error error = {0};
    pass->hooks = hooks;
    pass->kdebug =
        path ? tks_kdebug_open(path, &options, &error) : tks_kdebug_open_stream(call_read, pass, &options, &error);
    pass->hooks = NULL;
    PyObject *capsule = pass->kdebug && !PyErr_Occurred() ? PyCapsule_New(pass, CAPSULE_NAME, close_pass) : NULL;
    if (capsule)
        return capsule;
    tks_kdebug_close(pass->kdebug);
    free(pass);
    return raise_error(&error);
}

/* `read` is (capsule, hooks). */
static struct pass *begin_step(PyObject *read)
{
    PyObject *capsule = PyTuple_GetItem(read, 0), *hooks = capsule ? PyTuple_GetItem(read, 1) : NULL;
    struct pass *pass = hooks ? PyCapsule_GetPointer(capsule, CAPSULE_NAME) : NULL;
    if (pass && pass->hooks)
        return (void *)PyErr_Format(PyExc_RuntimeError, "this reader is in the middle of another read");
    if (pass)
        pass->hooks = hooks;
    return pass;
}

static bool end_step(struct pass *pass, tks_status status, const tks_error *error)
{
    pass->hooks = NULL;
    return (status == TKS_OK && !PyErr_Occurred()) || raise_error(error);
}

static PyObject *kdebug_next_records(PyObject *module, PyObject *read)
{
    (void)module;
    struct pass *pass = begin_step(read);
    const tks_kdebug_record *records;
    size_t count;
    tks_error error;
    if (!pass || !end_step(pass, tks_kdebug_next_records(pass->kdebug, &records, &count, &error), &error))
        return NULL;
    return PyBytes_FromStringAndSize((const char *)records, (Py_ssize_t)(count * sizeof *records));
}

static PyObject *record_from(const tks_kdebug_record *record)
{
    if (!record)
        Py_RETURN_NONE;
    return PyBytes_FromStringAndSize((const char *)record, sizeof *record);
}

static PyObject *frame_from(const tks_kdebug_frame *frame)
{
    if (!frame)
        Py_RETURN_NONE;
    return Py_BuildValue("Ky#KN", (unsigned long long)frame->address, frame->has_image ? frame->uuid : NULL,
                         (Py_ssize_t)sizeof frame->uuid, (unsigned long long)frame->offset,
                         PyBool_FromLong(frame->in_kernel));
}

/* The frames, and the word that follows them. */
static PyObject *stack_from(const tks_kdebug_event *event)
{
    if (!event->has_stack)
        Py_RETURN_NONE;
    PyObject *frames = PyList_New((Py_ssize_t)event->frame_count);
    for (size_t i = 0; frames && i < event->frame_count; i++) {
        PyObject *item = frame_from(&event->frames[i]);
        if (!item || PyList_SetItem(frames, (Py_ssize_t)i, item) != 0)
            Py_CLEAR(frames);
    }
    return Py_BuildValue("NO&", frames, frame_from, event->user_extra);
}

static PyObject *kdebug_next_event(PyObject *module, PyObject *read)
{
    (void)module;
    struct pass *pass = begin_step(read);
    const tks_kdebug_event *event;
    tks_error error;
    if (!pass || !end_step(pass, tks_kdebug_next_event(pass->kdebug, &event, &error), &error))
        return NULL;
    if (!event)
        Py_RETURN_NONE;
    const tks_kdebug_record *first = event->first;
    int32_t pid;
    const char *process = tks_kdebug_process_of(pass->kdebug, first->tid, &pid);
    return Py_BuildValue("KKiO&O&O&O&O&", (unsigned long long)first->timestamp, (unsigned long long)first->tid,
                         (int)pid, text_from, process, text_from, event->text, record_from, first, record_from,
                         event->last, stack_from, event);
}

static PyObject *kdebug_next_log(PyObject *module, PyObject *read)
{
    (void)module;
    struct pass *pass = begin_step(read);
    const tks_kdebug_log *log;
    tks_error error;
    if (!pass || !end_step(pass, tks_kdebug_next_log(pass->kdebug, &log, &error), &error))
        return NULL;
    if (!log)
        Py_RETURN_NONE;
    return Py_BuildValue("KLiiKIssssss", (unsigned long long)log->timestamp, (long long)log->microseconds,
                         (int)log->minutes_west, (int)log->pid, (unsigned long long)log->tid, (unsigned)log->level,
                         log->message, log->process, log->sender, log->subsystem, log->category, log->format);
}

static bool append_output(void *list, const char *bytes, size_t length)
{
    PyObject *piece = PyErr_Occurred() ? NULL : PyBytes_FromStringAndSize(bytes, (Py_ssize_t)length);
    bool ok = piece && PyList_Append(list, piece) == 0;
    Py_XDECREF(piece);
    return ok;
}

static PyObject *kdebug_report(PyObject *module, PyObject *arguments)
{
    (void)module;
    tks_kdebug_report_options options = {.size = sizeof options, .format = TKS_KDEBUG_JSON};
    PyObject *read, *pieces;
    struct pass *pass =
        PyArg_ParseTuple(arguments, "OIO!", &read, &options.kind, &PyList_Type, &pieces) ? begin_step(read) : NULL;
    tks_error error;
    if (!pass || !end_step(pass, tks_kdebug_report(pass->kdebug, &options, append_output, pieces, &error), &error))
        return NULL;
    Py_RETURN_NONE;
}

struct question {
    const tks_kdebug *kdebug;
    unsigned long long number;
};

static bool take_question(PyObject *arguments, struct question *question)
{
    PyObject *capsule;
    const struct pass *pass = PyArg_ParseTuple(arguments, "OK", &capsule, &question->number)
                                  ? PyCapsule_GetPointer(capsule, CAPSULE_NAME)
                                  : NULL;
    question->kdebug = pass ? pass->kdebug : NULL;
    return pass != NULL;
}

static PyObject *kdebug_name_of(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct question asked;
    return take_question(arguments, &asked) ? text_from(tks_kdebug_event_name(asked.kdebug, (uint32_t)asked.number))
                                            : NULL;
}

static PyObject *kdebug_process_of(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct question asked;
    if (!take_question(arguments, &asked))
        return NULL;
    int32_t pid;
    const char *name = tks_kdebug_process_of(asked.kdebug, asked.number, &pid);
    return Py_BuildValue("iO&", (int)pid, text_from, name);
}

static PyObject *kdebug_nanoseconds(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct question asked;
    uint64_t nanoseconds;
    if (!take_question(arguments, &asked))
        return NULL;
    if (!tks_kdebug_nanoseconds(asked.kdebug, asked.number, &nanoseconds))
        Py_RETURN_NONE;
    return PyLong_FromUnsignedLongLong(nanoseconds);
}

static PyObject *kdebug_wall_time(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct question asked;
    int64_t microseconds;
    if (!take_question(arguments, &asked))
        return NULL;
    if (!tks_kdebug_wall_time(asked.kdebug, asked.number, &microseconds))
        Py_RETURN_NONE;
    return PyLong_FromLongLong(microseconds);
}

static PyObject *kdebug_is_recording(PyObject *module, PyObject *read)
{
    (void)module;
    struct handle *handle;
    return begin_read(read, (void *)&handle) ? PyBool_FromLong(tks_kdebug_is_recording(handle->trace)) : NULL;
}

PyMethodDef kdebug_functions[] = {
    {"kdebug_is_recording", kdebug_is_recording, METH_O, NULL},
    {"kdebug_open", kdebug_open, METH_VARARGS, NULL},
    {"kdebug_list_events", kdebug_list_events, METH_VARARGS, NULL},
    {"kdebug_next_records", kdebug_next_records, METH_O, NULL},
    {"kdebug_next_event", kdebug_next_event, METH_O, NULL},
    {"kdebug_next_log", kdebug_next_log, METH_O, NULL},
    {"kdebug_report", kdebug_report, METH_VARARGS, NULL},
    {"kdebug_name_of", kdebug_name_of, METH_VARARGS, NULL},
    {"kdebug_process_of", kdebug_process_of, METH_VARARGS, NULL},
    {"kdebug_nanoseconds", kdebug_nanoseconds, METH_VARARGS, NULL},
    {"kdebug_wall_time", kdebug_wall_time, METH_VARARGS, NULL},
    {0},
};
