/* What the engine's debugger takes as bare pointers. The rest is in godot_bridge/debugger/. */
#include "script_instance.h"

/* ScriptLanguage::ProfilingInfo. The API dump leaves out its last member, so check this against
 * core/object/script_language.h with each new Godot. */
typedef struct {
    StringName signature;
    uint64_t call_count, total_us, self_us, internal_us;
} ProfilingInfo;

PyObject *py_write_profile_row(PyObject *module, PyObject *arguments) {
    unsigned long long address, call_count, total_us, self_us;
    Py_ssize_t index;
    PyObject *text;
    StringName signature;
    if (!PyArg_ParseTuple(arguments, "KnUKKK", &address, &index, &text, &call_count, &total_us,
                          &self_us) ||
        !name_from_python(text, &signature)) {
        return NULL;
    }
    ProfilingInfo *row = (ProfilingInfo *)(uintptr_t)address + index;
    /* The engine owns each row's name, and the row still has the one from an earlier frame. */
    engine.destroy[TYPE(STRING_NAME)](&row->signature);
    *row = (ProfilingInfo){signature, call_count, total_us, self_us, 0};
    return Py_NewRef(Py_None);
}

PyObject *py_instance_address(PyObject *module, PyObject *value) {
    const ScriptInstance *instance = is_wrapper(value) ? ((Wrapper *)value)->script_instance : NULL;
    return PyLong_FromVoidPtr(instance ? instance->in_engine : NULL);
}

/* Steals `function`. */
static int run_pending_call(void *function) {
    PyObject *result = PyObject_CallNoArgs(function);
    Py_DECREF((PyObject *)function);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

PyObject *py_interrupt_main_thread(PyObject *module, PyObject *function) {
    bool is_queued = Py_AddPendingCall(run_pending_call, Py_NewRef(function)) == 0;
    if (!is_queued) Py_DECREF(function);
    return PyBool_FromLong(is_queued);
}
