/* Placeholder instances, which hold a script's values in the editor without running it. */
#include "binding.h"

PyObject *py_create_placeholder(PyObject *module, PyObject *arguments) {
    PyObject *wrappers[3];
    GDExtensionObjectPtr language, script, owner;
    if (!PyArg_ParseTuple(arguments, "OOO", &wrappers[0], &wrappers[1], &wrappers[2]) ||
        !(language = unwrap(wrappers[0])) || !(script = unwrap(wrappers[1])) ||
        !(owner = unwrap(wrappers[2]))) {
        return NULL;
    }
    return PyLong_FromVoidPtr(engine.placeholder_script_instance_create(language, script, owner));
}

PyObject *py_update_placeholder(PyObject *module, PyObject *tuple) {
    PyObject *address, *properties, *defaults;
    if (!PyArg_ParseTuple(tuple, "O!O!O!", &PyLong_Type, &address, &PyList_Type, &properties,
                          &PyDict_Type, &defaults)) {
        return NULL;
    }
    Arguments converted;
    if (!arguments_convert(&converted, (PyObject *[]){properties, defaults}, 2, NULL, 0, NULL)) {
        return NULL;
    }
    engine.placeholder_script_instance_update(
        PyLong_AsVoidPtr(address), engine.contents[TYPE(ARRAY)](&converted.values[0]),
        engine.contents[TYPE(DICTIONARY)](&converted.values[1]));
    arguments_destroy(&converted);
    return Py_NewRef(Py_None);
}
