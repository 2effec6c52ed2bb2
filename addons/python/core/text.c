/* Strings and StringNames, to and from Python's str. */
#include "binding.h"

#define REPLACEMENT_CHARACTER 0xFFFD
#define SHORT_TEXT_MAX 24
#define RECENT_TEXT_COUNT 256
#define RECENT_NAME_COUNT 251

/* The same few keys and names cross all the time: a ray's result alone has seven. */
static struct {
    PyObject *text;
    int64_t length;
    char32_t characters[SHORT_TEXT_MAX];
} recent_texts[RECENT_TEXT_COUNT];

/* And so do the same few names of methods, signals and actions, which are dear to look up. */
static struct {
    PyObject *text; /* Owned, so that no other str can come to have its address. */
    StringName name;
} recent_names[RECENT_NAME_COUNT];

static PyObject *lasting_names; /* str -> address of a StringName */

bool string_from_python(PyObject *text, String *uninitialized) {
    if (!PyUnicode_Check(text)) return raise_wrong_type(text, "str");
    Py_ssize_t length = PyUnicode_GetLength(text);
    Py_UCS4 *characters = PyUnicode_AsUCS4Copy(text);
    if (!characters) return false;
    /* The engine would end the text at a NUL, and print an error for half a surrogate pair. */
    for (Py_ssize_t index = 0; index < length; index++) {
        Py_UCS4 character = characters[index];
        if (!character || (character >= 0xD800 && character <= 0xDFFF)) {
            characters[index] = REPLACEMENT_CHARACTER;
        }
    }
    engine.string_new_with_utf32_chars_and_len(uninitialized, characters, length);
    PyMem_Free(characters);
    return true;
}

bool name_from_python(PyObject *text, StringName *uninitialized) {
    String string;
    if (!string_from_python(text, &string)) return false;
    engine.name_from_string(uninitialized, (const void *[]){&string});
    engine.destroy[TYPE(STRING)](&string);
    return true;
}

const StringName *recent_name(PyObject *text) {
    size_t slot = (uintptr_t)text % RECENT_NAME_COUNT;
    if (recent_names[slot].text != text) {
        StringName name;
        if (!name_from_python(text, &name)) return NULL;
        engine.destroy[TYPE(STRING_NAME)](&recent_names[slot].name);
        Py_XDECREF(recent_names[slot].text);
        recent_names[slot].text = Py_NewRef(text);
        recent_names[slot].name = name;
    }
    return &recent_names[slot].name;
}

static PyObject *decode(const char32_t *characters, int64_t length) {
    int little_endian = -1; /* Stated, so that a leading byte-order mark is kept as text. */
    return PyUnicode_DecodeUTF32((const char *)characters, length * sizeof *characters, "replace",
                                 &little_endian);
}

PyObject *string_to_python(const String *string) {
    int64_t length = engine.string_to_utf32_chars(string, NULL, 0);
    if (!length) return PyUnicode_FromString("");
    const char32_t *characters = engine.string_operator_index_const(string, 0);
    if (length > SHORT_TEXT_MAX) return decode(characters, length);

    size_t bytes = length * sizeof *characters, slot = 0;
    for (int64_t index = 0; index < length; index++) slot = slot * 33 + characters[index];
    slot %= RECENT_TEXT_COUNT;
    if (recent_texts[slot].length != length ||
        memcmp(recent_texts[slot].characters, characters, bytes)) {
        PyObject *text = decode(characters, length);
        if (!text) return NULL;
        Py_XDECREF(recent_texts[slot].text);
        recent_texts[slot].text = text;
        recent_texts[slot].length = length;
        memcpy(recent_texts[slot].characters, characters, bytes);
    }
    return Py_NewRef(recent_texts[slot].text);
}

PyObject *name_to_python(const StringName *name) {
    String string;
    engine.string_from_name(&string, (const void *[]){name});
    PyObject *text = string_to_python(&string);
    engine.destroy[TYPE(STRING)](&string);
    return text;
}

const StringName *lasting_name(PyObject *text) {
    if (!lasting_names && !(lasting_names = PyDict_New())) return NULL;
    PyObject *known = PyDict_GetItem(lasting_names, text);
    if (known) return PyLong_AsVoidPtr(known);

    StringName *name = malloc(sizeof *name);
    if (!name) return (void *)PyErr_NoMemory();
    if (!name_from_python(text, name)) {
        free(name);
        return NULL;
    }
    PyObject *address = PyLong_FromVoidPtr(name);
    bool stored = address && PyDict_SetItem(lasting_names, text, address) == 0;
    Py_XDECREF(address);
    return stored ? name : NULL;
}

const StringName *lasting_name_from_utf8(const char *utf8) {
    PyObject *text = PyUnicode_FromString(utf8);
    const StringName *name = text ? lasting_name(text) : NULL;
    Py_XDECREF(text);
    return name;
}

void release_names(void) {
    for (size_t slot = 0; slot < RECENT_NAME_COUNT; slot++) {
        engine.destroy[TYPE(STRING_NAME)](&recent_names[slot].name);
        recent_names[slot].name.interned = NULL;
    }
    PyObject *address;
    for (Py_ssize_t position = 0; PyDict_Next(lasting_names, &position, NULL, &address);) {
        /* Left as the empty name, in case a finaliser still uses it. */
        StringName *name = PyLong_AsVoidPtr(address);
        engine.destroy[TYPE(STRING_NAME)](name);
        name->interned = NULL;
    }
}
