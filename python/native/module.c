#include "native.h"

PyObject *text_from(const char *text)
{
    if (!text)
        Py_RETURN_NONE;
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "surrogateescape");
}

int take_numbers(PyObject *packed, void *numbers)
{
    if (!PyArg_Parse(packed, "Y", &packed))
        return false;
    size_t count = (size_t)PyByteArray_Size(packed) / sizeof(uint64_t);
    *(struct numbers *)numbers = (struct numbers){count ? (void *)PyByteArray_AsString(packed) : NULL, count};
    return true;
}

int take_text(PyObject *bytes_or_none, void *text)
{
    *(const char **)text = NULL;
    return bytes_or_none == Py_None || PyArg_Parse(bytes_or_none, "y", text);
}

PyObject *raise_error(const tks_error *error)
{
    PyObject *errors = PyErr_Occurred() ? NULL : PyImport_ImportModule("tickscope.errors");
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "_raise", "iN", (int)error->status, text_from(error->message)));
    Py_XDECREF(errors);
    return NULL;
}

static PyMethodDef *const function_lists[] = {
    trace_functions,
    arrow_functions,
#ifdef TICKSCOPE_GPU
    gpu_functions,
#endif
#ifdef TICKSCOPE_KDEBUG
    kdebug_functions,
#endif
#ifdef TICKSCOPE_AIE
    aie_functions,
#endif
    NULL,
};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "tickscope._native", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    bool ok = module && PyModule_AddStringConstant(module, "VERSION", tks_version()) == 0;
    for (PyMethodDef *const *list = function_lists; ok && *list; list++)
        ok = PyModule_AddFunctions(module, *list) == 0;
    if (!ok)
        Py_CLEAR(module);
    return module;
}
