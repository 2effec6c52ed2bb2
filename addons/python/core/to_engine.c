/* Python values to Variants. A value of the wrong type is a TypeError, never a silent zero. */
#include "binding.h"

bool raise_wrong_type(PyObject *value, const char *expected) {
    PyObject *actual = PyType_GetName(Py_TYPE(value));
    if (actual) PyErr_Format(PyExc_TypeError, "expected %s, got %U", expected, actual);
    Py_XDECREF(actual);
    return false;
}

static bool box_bool(GDExtensionBool truth, Variant *out) {
    engine.box[TYPE(BOOL)](out, &truth);
    return true;
}

static bool to_int(PyObject *value, Variant *out) {
    int overflow;
    int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow) {
        /* The engine carries unsigned 64-bit values in the same bits. */
        PyObject *integer = PyNumber_Index(value);
        if (integer) number = (int64_t)PyLong_AsUnsignedLongLong(integer);
        Py_XDECREF(integer);
    }
    if (number == -1 && PyErr_Occurred()) return false;
    engine.box[TYPE(INT)](out, &number);
    return true;
}

static bool to_float(PyObject *value, Variant *out) {
    double number = PyFloat_AsDouble(value);
    if (number == -1.0 && PyErr_Occurred()) return false;
    engine.box[TYPE(FLOAT)](out, &number);
    return true;
}

static bool to_text(PyObject *text, VariantType type, Variant *out) {
    if (type == TYPE(STRING_NAME)) {
        PyObject *exact = PyUnicode_FromObject(text); /* It may be a StrEnum. */
        const StringName *name = exact ? recent_name(exact) : NULL;
        if (name) engine.box[type](out, (void *)name);
        Py_XDECREF(exact);
        return name;
    }
    /* The engine turns a String into a NodePath wherever it needs one. */
    String string;
    if (!string_from_python(text, &string)) return false;
    engine.box[TYPE(STRING)](out, &string);
    engine.destroy[TYPE(STRING)](&string);
    return true;
}

static bool to_object(PyObject *value, Variant *out) {
    GDExtensionObjectPtr object = NULL;
    if (value != Py_None && !(object = unwrap(value))) return false;
    engine.box[TYPE(OBJECT)](out, &object);
    return true;
}

/* `slot` holds nil, which needs no destroying; it holds nil again after a failure. */
static bool fill_slot(PyObject *value, VariantType type, ToEngine convert, Variant *slot) {
    if (Py_EnterRecursiveCall(" while converting a value for the engine")) return false;
    bool filled = convert(value, type, slot);
    Py_LeaveRecursiveCall();
    if (!filled) engine.variant_new_nil(slot);
    return filled;
}

static bool from_sequence(PyObject *sequence, VariantType element_type, ToEngine convert,
                          Variant *out) {
    /* A snapshot, since converting an element can run code that changes a list. */
    PyObject *items = PySequence_Tuple(sequence);
    if (!items) return false;
    Py_ssize_t count = PyTuple_Size(items);
    variant_new_default(out, TYPE(ARRAY));
    void *array = engine.contents[TYPE(ARRAY)](out);
    bool filled = container_resize(TYPE(ARRAY), array, count) || PyErr_NoMemory();
    for (Py_ssize_t index = 0; filled && index < count; index++) {
        Variant *slot = engine.array_operator_index(array, index);
        filled = fill_slot(PyTuple_GetItem(items, index), element_type, convert, slot);
    }
    Py_DECREF(items);
    if (!filled) engine.variant_destroy(out);
    return filled;
}

static bool from_mapping(PyObject *mapping, VariantType value_type, ToEngine convert,
                         Variant *out) {
    PyObject *snapshot = PyDict_Copy(mapping), *key, *value;
    if (!snapshot) return false;
    variant_new_default(out, TYPE(DICTIONARY));
    void *dictionary = engine.contents[TYPE(DICTIONARY)](out);
    bool filled = true;
    for (Py_ssize_t position = 0; filled && PyDict_Next(snapshot, &position, &key, &value);) {
        Variant engine_key;
        if (!(filled = to_variant(key, TYPE_ANY, &engine_key))) break;
        int64_t count = container_size(TYPE(DICTIONARY), dictionary);
        Variant *slot = engine.dictionary_operator_index(dictionary, &engine_key);
        if (container_size(TYPE(DICTIONARY), dictionary) == count) {
            PyErr_Format(PyExc_ValueError, "to the engine, the key %R equals an earlier one", key);
            filled = false;
        } else {
            filled = fill_slot(value, value_type, convert, slot);
        }
        engine.variant_destroy(&engine_key);
    }
    Py_DECREF(snapshot);
    if (!filled) engine.variant_destroy(out);
    return filled;
}

bool to_container(PyObject *container, VariantType item_type, ToEngine convert_item, Variant *out) {
    return (PyDict_Check(container) ? from_mapping : from_sequence)(container, item_type,
                                                                    convert_item, out);
}

/* numpy's scalars and arrays, paths and the like are first made plain, in Python. */
static bool to_simplified(PyObject *value, VariantType expected, Variant *out) {
    PyObject *plain = PyObject_CallFunctionObjArgs(hooks.simplify, value, NULL);
    if (!plain) return false;
    const char *wanted =
        expected == TYPE_ANY ? "a value the engine can hold" : type_names[expected];
    bool done = plain == value ? raise_wrong_type(value, wanted) : to_variant(plain, expected, out);
    Py_DECREF(plain);
    return done;
}

bool to_array(PyObject *sequence, VariantType element_type, Variant *out) {
    if (!PyList_Check(sequence) && !PyTuple_Check(sequence)) {
        return to_simplified(sequence, TYPE(ARRAY), out);
    }
    return from_sequence(sequence, element_type, to_variant, out);
}

static bool to_any(PyObject *value, Variant *out) {
    if (value == Py_None) {
        engine.variant_new_nil(out);
        return true;
    }
    if (PyBool_Check(value)) return box_bool(value == Py_True, out);
    if (PyLong_Check(value)) return to_int(value, out);
    if (PyFloat_Check(value)) return to_float(value, out);
    if (PyUnicode_Check(value)) return to_text(value, TYPE(STRING), out);
    if (PyBytes_Check(value)) return to_packed(value, TYPE(PACKED_BYTE_ARRAY), out);
    if (is_wrapper(value)) return to_object(value, out);
    if (PyList_Check(value) || PyTuple_Check(value)) return to_array(value, TYPE_ANY, out);
    if (PyDict_Check(value)) return from_mapping(value, TYPE_ANY, to_variant, out);
    if (PyCallable_Check(value) && !PyType_Check(value)) return to_callable(value, out);
    return to_simplified(value, TYPE_ANY, out);
}

static bool is_text(VariantType type) {
    return type == TYPE(STRING) || type == TYPE(STRING_NAME) || type == TYPE(NODE_PATH);
}

/* An integer vector is accepted as its real counterpart, which comes just before it. */
static bool widens_to(VariantType actual, VariantType expected) {
    return actual == expected + 1 && (actual == TYPE(VECTOR2I) || actual == TYPE(RECT2I) ||
                                      actual == TYPE(VECTOR3I) || actual == TYPE(VECTOR4I));
}

static bool from_value(PyObject *value, VariantType expected, Variant *out) {
    VariantType actual = ((Value *)value)->type;
    if (expected == TYPE_ANY || expected == actual || widens_to(actual, expected)) {
        value_to_variant((Value *)value, out);
        return true;
    }
    if (!is_text(actual) || !is_text(expected))
        return raise_wrong_type(value, type_names[expected]);
    PyObject *text = PyObject_Str(value);
    bool converted = text && to_text(text, expected, out);
    Py_XDECREF(text);
    return converted;
}

bool to_variant(PyObject *value, VariantType expected, Variant *out) {
    if (is_value(value)) return from_value(value, expected, out);
    if (is_packed(expected)) return to_packed(value, expected, out);
    if (is_text(expected) && PyUnicode_Check(value)) return to_text(value, expected, out);
    switch (expected) {
    case TYPE_ANY:
        return to_any(value, out);
    case TYPE(BOOL):
        if (PyLong_Check(value)) return box_bool(PyObject_IsTrue(value), out);
        break;
    case TYPE(INT):
        if (PyIndex_Check(value)) return to_int(value, out);
        break;
    case TYPE(FLOAT):
        if (PyFloat_Check(value) || PyNumber_Check(value)) return to_float(value, out);
        break;
    case TYPE(OBJECT):
        return to_object(value, out);
    case TYPE(CALLABLE):
        if (PyCallable_Check(value)) return to_callable(value, out);
        break;
    case TYPE(ARRAY):
        return to_array(value, TYPE_ANY, out);
    case TYPE(DICTIONARY):
        if (PyDict_Check(value)) return from_mapping(value, TYPE_ANY, to_variant, out);
        break;
    default:
        break;
    }
    return to_simplified(value, expected, out);
}

bool deliver_result(PyObject *result, Variant *destination) {
    Variant converted;
    bool delivered = result && to_variant(result, TYPE_ANY, &converted);
    if (delivered) variant_replace(destination, converted);
    else report_exception();
    Py_XDECREF(result);
    return delivered;
}
