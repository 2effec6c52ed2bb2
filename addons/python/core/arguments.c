/* A Python call's arguments, checked against the engine's parameters and converted. */
#include "binding.h"

/* A release build of the engine casts without looking, so this check is all there is. */
static bool check_class(PyObject *value, Parameter *parameter) {
    if (!parameter->required_class) {
        parameter->required_class =
            PyObject_CallFunctionObjArgs(hooks.class_named, parameter->class_name, NULL);
        if (!parameter->required_class) return false;
    }
    return PyObject_TypeCheck(value, (PyTypeObject *)parameter->required_class) ||
           raise_wrong_type(value, PyUnicode_AsUTF8AndSize(parameter->class_name, NULL));
}

static bool convert(PyObject *value, Parameter *parameter, Variant *out) {
    if (parameter->type == TYPE(ARRAY)) return to_array(value, parameter->element_type, out);
    if (parameter->type == TYPE(OBJECT) && value != Py_None && !check_class(value, parameter)) {
        return false;
    }
    return to_variant(value, parameter->type, out);
}

static void name_the_parameter(PyObject *callee_name, const Parameter *parameter) {
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) return;
    PyObject *cause = take_exception();
    PyErr_Format(PyExc_TypeError, "%U() argument '%U': %S", callee_name, parameter->name, cause);
    Py_DECREF(cause);
}

bool arguments_convert(Arguments *out, PyObject *const *given, Py_ssize_t count,
                       Parameter *parameters, Py_ssize_t parameter_count, PyObject *callee_name) {
    if (count > ARGUMENTS_MAX) {
        PyErr_Format(PyExc_TypeError, "an engine call takes at most %d arguments", ARGUMENTS_MAX);
        return false;
    }
    for (out->count = 0; out->count < count; out->count++) {
        PyObject *value = given[out->count];
        Parameter *parameter = out->count < parameter_count ? &parameters[out->count] : NULL;
        Variant *slot = &out->values[out->count];
        if (!(parameter ? convert(value, parameter, slot) : to_variant(value, TYPE_ANY, slot))) {
            if (parameter) name_the_parameter(callee_name, parameter);
            arguments_destroy(out);
            return false;
        }
        out->pointers[out->count] = slot;
    }
    return true;
}

bool arguments_from_tuple(Arguments *out, PyObject *tuple) {
    PyObject *given[ARGUMENTS_MAX] = {NULL};
    Py_ssize_t count = PyTuple_Size(tuple);
    for (Py_ssize_t index = 0; index < count && index < ARGUMENTS_MAX; index++) {
        given[index] = PyTuple_GetItem(tuple, index);
    }
    return arguments_convert(out, given, count, NULL, 0, NULL);
}

void arguments_destroy(Arguments *arguments) {
    for (int index = 0; index < arguments->count; index++) {
        engine.variant_destroy(&arguments->values[index]);
    }
}
