/* Packed arrays, to and from bytes and numpy arrays in one copy. */
#include "binding.h"

static const size_t ELEMENT_BYTES[TYPE_COUNT] = {
    [TYPE(PACKED_BYTE_ARRAY)] = 1,     [TYPE(PACKED_INT32_ARRAY)] = 4,
    [TYPE(PACKED_INT64_ARRAY)] = 8,    [TYPE(PACKED_FLOAT32_ARRAY)] = 4,
    [TYPE(PACKED_FLOAT64_ARRAY)] = 8,  [TYPE(PACKED_VECTOR2_ARRAY)] = 8,
    [TYPE(PACKED_VECTOR3_ARRAY)] = 12, [TYPE(PACKED_COLOR_ARRAY)] = 16,
    [TYPE(PACKED_VECTOR4_ARRAY)] = 16,
};

bool to_packed(PyObject *value, VariantType type, Variant *out) {
    if (type == TYPE(PACKED_STRING_ARRAY)) {
        return to_array(value, TYPE(STRING), out) && convert_in_place(out, type);
    }
    PyObject *source = type == TYPE(PACKED_BYTE_ARRAY) && PyBytes_Check(value)
                           ? Py_NewRef(value)
                           : PyObject_CallFunction(hooks.as_packed, "Oi", value, (int)type);
    Py_buffer buffer;
    bool readable = source && PyObject_GetBuffer(source, &buffer, PyBUF_SIMPLE) == 0;
    Py_XDECREF(source); /* The buffer holds its own reference. */
    if (!readable) return false;

    variant_new_default(out, type);
    void *array = engine.contents[type](out);
    size_t count = buffer.len / ELEMENT_BYTES[type];
    bool resized = container_resize(type, array, count);
    if (resized && count) {
        memcpy(engine.element_to_write[type](array, 0), buffer.buf, count * ELEMENT_BYTES[type]);
    }
    PyBuffer_Release(&buffer);
    if (!resized) {
        engine.variant_destroy(out);
        PyErr_NoMemory();
    }
    return resized;
}

static PyObject *from_packed_strings(const String *strings, int64_t count) {
    PyObject *list = PyList_New(count);
    for (int64_t index = 0; list && index < count; index++) {
        PyObject *text = string_to_python(&strings[index]);
        if (!text || PyList_SetItem(list, index, text)) Py_CLEAR(list);
    }
    return list;
}

PyObject *from_packed(VariantType type, const void *array) {
    int64_t count = container_size(type, array);
    const void *elements = count ? engine.element_to_read[type](array, 0) : "";
    if (type == TYPE(PACKED_STRING_ARRAY)) return from_packed_strings(elements, count);
    if (type == TYPE(PACKED_BYTE_ARRAY)) return PyBytes_FromStringAndSize(elements, count);

    PyObject *copy = PyObject_CallFunction(hooks.empty_packed, "iL", (int)type, (long long)count);
    Py_buffer buffer;
    if (!copy || PyObject_GetBuffer(copy, &buffer, PyBUF_WRITABLE)) {
        Py_XDECREF(copy);
        return NULL;
    }
    memcpy(buffer.buf, elements, count * ELEMENT_BYTES[type]);
    PyBuffer_Release(&buffer);
    return copy;
}
