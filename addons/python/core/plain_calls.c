/* The short way into the engine: a call whose every argument already is what the method takes.
 *
 * The engine is handed pointers to the bare values, and no Variant is made. Anything else, every
 * mistake included, goes the long way, through arguments.c.
 */
#include "binding.h"

/* Returns NULL, with no exception, unless `value` is exactly of the parameter's type. */
static const void *point_to(PyObject *value, const Parameter *parameter, PlainScalar *spare) {
    int overflow;
    switch (parameter->type) {
    case TYPE(BOOL):
        spare->truth = value == Py_True;
        return PyBool_Check(value) ? spare : NULL;
    case TYPE(INT):
        if (!PyLong_CheckExact(value)) return NULL;
        spare->integer = PyLong_AsLongLongAndOverflow(value, &overflow);
        return overflow ? NULL : spare;
    case TYPE(FLOAT):
        if (!PyFloat_CheckExact(value)) return NULL;
        spare->real = PyFloat_AsDouble(value);
        return spare;
    case TYPE(OBJECT):
        /* The class is known once a call has gone the long way. */
        if (!parameter->required_class ||
            !PyObject_TypeCheck(value, (PyTypeObject *)parameter->required_class)) {
            return NULL;
        }
        spare->object = engine.object_get_instance_from_id(((Wrapper *)value)->id);
        return spare->object ? spare : NULL;
    default:
        return inline_contents(value, parameter->type);
    }
}

bool plain_arguments(PlainArguments *out, PyObject *const *given, const Parameter *parameters,
                     Py_ssize_t count) {
    for (Py_ssize_t index = 0; index < count; index++) {
        out->pointers[index] = point_to(given[index], &parameters[index], &out->scalars[index]);
        if (!out->pointers[index]) return false;
    }
    return true;
}

bool is_plain_result(int type) {
    return type == NO_RESULT || type == TYPE(BOOL) || type == TYPE(INT) || type == TYPE(FLOAT) ||
           is_inline(type);
}
