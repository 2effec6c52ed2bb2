/* Methods of a script's instance that only read or write a number, answered without Python. */
#include "script_instance.h"

PyObject *py_add_cell(PyObject *module, PyObject *arguments) {
    Wrapper *wrapper;
    PyObject *text, *view;
    if (!PyArg_ParseTuple(arguments, "O!UO!", wrapper_type, &wrapper, &text, &PyMemoryView_Type,
                          &view)) {
        return NULL;
    }
    ScriptInstance *instance = wrapper->script_instance;
    if (!instance) return PyErr_Format(PyExc_TypeError, "only a script's instance has cells");
    const StringName *name = lasting_name(text);
    Cell *cell = name ? malloc(sizeof *cell) : NULL;
    if (!cell) return name ? PyErr_NoMemory() : NULL;
    if (PyObject_GetBuffer(view, &cell->number, PyBUF_WRITABLE)) {
        free(cell);
        return NULL;
    }
    cell->engine_name = name->interned;
    cell->next = instance->cells;
    instance->cells = cell; /* It owns the buffer until `free_cells`. */
    return Py_NewRef(Py_None);
}

bool answer_from_cell(const ScriptInstance *instance, const StringName *name,
                      const GDExtensionConstVariantPtr *variants, int64_t count, Variant *result) {
    const Cell *cell = instance->cells;
    while (cell && cell->engine_name != name->interned) cell = cell->next;
    if (!cell || cell->number.len != sizeof(int64_t) || !python_is_running) return false;
    if (count == 0) {
        Variant number;
        engine.box[TYPE(INT)](&number, cell->number.buf);
        variant_replace(result, number);
        return true;
    }
    if (count != 1 || engine.variant_get_type(variants[0]) != TYPE(INT)) return false;
    engine.unbox[TYPE(INT)](cell->number.buf, (Variant *)variants[0]);
    return true;
}

void free_cells(ScriptInstance *instance) {
    for (Cell *cell; (cell = instance->cells); free(cell)) {
        instance->cells = cell->next;
        PyBuffer_Release(&cell->number);
    }
}
