/* `target[key]` as GDScript has it: a member of an object's script, or an element of an Array or a
 * Dictionary that stays in the engine. For the bridge's foreign.py and shared_containers.py. */
#include "binding.h"

static PyObject *without_copying(const Variant *variant) {
    VariantType type = engine.variant_get_type(variant);
    bool is_container = type == TYPE(ARRAY) || type == TYPE(DICTIONARY);
    return is_container ? value_from_variant(variant, type) : from_variant(variant);
}

PyObject *py_get_item(PyObject *module, PyObject *tuple) {
    PyObject *target, *key, *result = NULL;
    Arguments given;
    if (!PyArg_ParseTuple(tuple, "OO", &target, &key) || !arguments_from_tuple(&given, tuple)) {
        return NULL;
    }
    Variant item;
    GDExtensionBool exists;
    engine.variant_get(&given.values[0], &given.values[1], &item, &exists);
    if (exists) {
        result = without_copying(&item);
    } else {
        PyErr_SetString(PyExc_LookupError, "no such item");
    }
    engine.variant_destroy(&item);
    arguments_destroy(&given);
    if (result && is_wrapper(target)) remember_origin(result, target, key);
    return result;
}

PyObject *py_set_item(PyObject *module, PyObject *tuple) {
    PyObject *target, *key, *item;
    Arguments given;
    if (!PyArg_ParseTuple(tuple, "OOO", &target, &key, &item) ||
        !arguments_from_tuple(&given, tuple)) {
        return NULL;
    }
    GDExtensionBool accepted;
    engine.variant_set(&given.values[0], &given.values[1], &given.values[2], &accepted);
    arguments_destroy(&given);
    return PyBool_FromLong(accepted);
}
