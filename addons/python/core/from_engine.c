/* Variants to Python values. Containers are copied. */
#include "binding.h"

typedef struct {
    void *opaque;
} Array;

static PyObject *from_typed(const Variant *variant, VariantType type);

static PyObject *from_element(const void *array, int64_t index, FromEngine convert) {
    const Variant *variant = engine.array_operator_index_const(array, index);
    VariantType type = engine.variant_get_type(variant);
    if (type != TYPE(ARRAY) && type != TYPE(DICTIONARY)) return from_typed(variant, type);
    /* A container can hold itself. */
    if (Py_EnterRecursiveCall(" while converting a value from the engine")) return NULL;
    PyObject *element = convert(variant);
    Py_LeaveRecursiveCall();
    return element;
}

static PyObject *from_array(const void *array, FromEngine convert_item) {
    int64_t count = container_size(TYPE(ARRAY), array);
    PyObject *list = PyList_New(count);
    for (int64_t index = 0; list && index < count; index++) {
        PyObject *element = from_element(array, index, convert_item);
        if (!element || PyList_SetItem(list, index, element)) Py_CLEAR(list);
    }
    return list;
}

/* A key must be hashable, which lists and numpy's arrays are not. */
static PyObject *from_key(const void *array, int64_t index) {
    const Variant *variant = engine.array_operator_index_const(array, index);
    VariantType type = engine.variant_get_type(variant);
    if (is_packed(type) && type != TYPE(PACKED_BYTE_ARRAY)) return value_from_variant(variant, type);
    if (type == TYPE(DICTIONARY)) {
        return PyErr_Format(PyExc_TypeError, "a Dictionary with a Dictionary in a key cannot "
                                             "become a dict");
    }
    if (type != TYPE(ARRAY)) return from_variant(variant);
    if (Py_EnterRecursiveCall(" while converting a key from the engine")) return NULL;
    const void *parts = engine.contents[type]((Variant *)variant);
    int64_t count = container_size(type, parts);
    PyObject *tuple = PyTuple_New(count);
    for (int64_t place = 0; tuple && place < count; place++) {
        PyObject *part = from_key(parts, place);
        if (!part || PyTuple_SetItem(tuple, place, part)) Py_CLEAR(tuple);
    }
    Py_LeaveRecursiveCall();
    return tuple;
}

static PyObject *from_dictionary(void *dictionary, FromEngine convert_item) {
    PyObject *mapping = PyDict_New();
    if (!container_size(TYPE(DICTIONARY), dictionary)) return mapping;
    Array keys, values;
    engine.new_array(&keys, NULL);
    engine.new_array(&values, NULL);
    engine.dictionary_keys(dictionary, NULL, &keys, 0);
    engine.dictionary_values(dictionary, NULL, &values, 0);
    int64_t count = container_size(TYPE(ARRAY), &keys);
    for (int64_t index = 0; mapping && index < count; index++) {
        PyObject *key = from_key(&keys, index);
        PyObject *value = key ? from_element(&values, index, convert_item) : NULL;
        if (!value || PyDict_SetItem(mapping, key, value)) Py_CLEAR(mapping);
        if (mapping && PyDict_Size(mapping) <= index) {
            PyErr_Format(PyExc_ValueError,
                         "this Dictionary cannot become a dict: to Python, its key %R equals an "
                         "earlier one, as 1, 1.0 and True do",
                         key);
            Py_CLEAR(mapping);
        }
        Py_XDECREF(key);
        Py_XDECREF(value);
    }
    engine.destroy[TYPE(ARRAY)](&keys);
    engine.destroy[TYPE(ARRAY)](&values);
    return mapping;
}

PyObject *from_container(const Variant *container, FromEngine convert_item) {
    VariantType type = engine.variant_get_type(container);
    void *contents = engine.contents[type]((Variant *)container);
    return type == TYPE(ARRAY) ? from_array(contents, convert_item)
                               : from_dictionary(contents, convert_item);
}

PyObject *from_record(void *dictionary, PyObject **blank) {
    int64_t count = container_size(TYPE(DICTIONARY), dictionary);
    if (!count) return PyDict_New();
    if (!*blank) {
        PyObject *first = from_dictionary(dictionary, from_variant);
        if (first) *blank = PyObject_CallMethod(first, "fromkeys", "(O)", first);
        if (!*blank) Py_CLEAR(first);
        return first;
    }
    if (count != PyDict_Size(*blank)) return from_dictionary(dictionary, from_variant);

    Array values;
    engine.new_array(&values, NULL);
    engine.dictionary_values(dictionary, NULL, &values, 0);
    PyObject *mapping = PyDict_Copy(*blank), *key;
    Py_ssize_t position = 0;
    for (int64_t index = 0; mapping && PyDict_Next(*blank, &position, &key, NULL); index++) {
        PyObject *value = from_element(&values, index, from_variant);
        if (!value || PyDict_SetItem(mapping, key, value)) Py_CLEAR(mapping);
        Py_XDECREF(value);
    }
    engine.destroy[TYPE(ARRAY)](&values);
    return mapping;
}

PyObject *from_plain(int type, const void *contents) {
    switch (type) {
    case NO_RESULT:
        return Py_NewRef(Py_None);
    case TYPE(BOOL):
        return PyBool_FromLong(*(const GDExtensionBool *)contents);
    case TYPE(INT):
        return PyLong_FromLongLong(*(const int64_t *)contents);
    case TYPE(FLOAT):
        return PyFloat_FromDouble(*(const double *)contents);
    default:
        return value_from_contents(contents, type);
    }
}

static PyObject *from_typed(const Variant *variant, VariantType type) {
    if (type == TYPE(NIL)) return Py_NewRef(Py_None);
    /* By id, because a Variant can outlive the object it points to. */
    if (type == TYPE(OBJECT)) return wrap_id(engine.variant_get_object_instance_id(variant));
    void *contents = engine.contents[type]((Variant *)variant);
    switch (type) {
    case TYPE(STRING):
        return string_to_python(contents);
    case TYPE(STRING_NAME):
        return name_to_python(contents);
    case TYPE(ARRAY):
    case TYPE(DICTIONARY):
        return from_container(variant, from_variant);
    default:
        if (type <= TYPE(FLOAT) || is_inline(type)) return from_plain(type, contents);
        return is_packed(type) ? from_packed(type, contents) : value_from_variant(variant, type);
    }
}

PyObject *from_variant(const Variant *variant) {
    return from_typed(variant, engine.variant_get_type(variant));
}

PyObject *consume_variant(Variant *variant) {
    PyObject *value = from_variant(variant);
    engine.variant_destroy(variant);
    return value;
}

PyObject *tuple_from_variants(const GDExtensionConstVariantPtr *variants, int64_t count) {
    PyObject *tuple = PyTuple_New(count);
    for (int64_t index = 0; tuple && index < count; index++) {
        PyObject *value = from_variant(variants[index]);
        if (!value || PyTuple_SetItem(tuple, index, value)) Py_CLEAR(tuple);
    }
    return tuple;
}
