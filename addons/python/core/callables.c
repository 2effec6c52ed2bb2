/* Python callables as engine Callables.
 *
 * A method of an engine object is kept as its function and the object's id. So, as in GDScript,
 * it does not keep the object alive, and the engine disconnects it when the object is freed.
 */
#include "binding.h"

typedef struct {
    PyObject *function;          /* Owned. */
    GDObjectInstanceID owner_id; /* 0 unless `function` takes that object as its first argument. */
    PyObject *owner_class;       /* Owned. The object's class when `function` was taken from it. */
    uint32_t hash;
} PythonCallable;

static PyObject *bind(const PythonCallable *callable) {
    if (!callable->owner_id) return Py_NewRef(callable->function);
    PyObject *owner = wrap_id(callable->owner_id), *method = NULL;
    if (owner && !Py_IS_TYPE(owner, (PyTypeObject *)callable->owner_class)) {
        /* Its script was edited, so prefer the new method of that name. */
        PyObject *name = PyObject_GetAttrString(callable->function, "__name__");
        if (!name || !(method = PyObject_GetAttr(owner, name))) PyErr_Clear();
        Py_XDECREF(name);
    }
    if (owner && !method) {
        method = PyObject_CallFunctionObjArgs(bound_method_type, callable->function, owner, NULL);
    }
    Py_XDECREF(owner);
    return method;
}

static GDExtensionBool is_valid(void *data) {
    GDObjectInstanceID owner_id = ((PythonCallable *)data)->owner_id;
    return python_is_running && (!owner_id || engine.object_get_instance_from_id(owner_id));
}

static void call(void *data, const GDExtensionConstVariantPtr *variants, GDExtensionInt count,
                 GDExtensionVariantPtr result, GDExtensionCallError *error) {
    error->error = is_valid(data) ? GDEXTENSION_CALL_OK : GDEXTENSION_CALL_ERROR_INSTANCE_IS_NULL;
    if (error->error) return;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *function = bind(data);
    PyObject *arguments = function ? tuple_from_variants(variants, count) : NULL;
    PyObject *returned = arguments ? PyObject_Call(function, arguments, NULL) : NULL;
    returned = start_if_coroutine(returned);
    if (!returned) {
        report_exception();
    } else if (!store_variant(returned, result)) {
        /* A lambda returns its last value whether or not anyone wants it, and signals don't. */
        PyErr_Clear();
    }
    Py_XDECREF(returned);
    Py_XDECREF(arguments);
    Py_XDECREF(function);
    PyGILState_Release(gil);
}

static void release(void *data) {
    if (python_is_running) {
        PyGILState_STATE gil = PyGILState_Ensure();
        Py_DECREF(((PythonCallable *)data)->function);
        Py_XDECREF(((PythonCallable *)data)->owner_class);
        PyGILState_Release(gil);
    }
    free(data);
}

static uint32_t hash(void *data) { return ((PythonCallable *)data)->hash; }

static GDExtensionBool equal(void *first_data, void *second_data) {
    const PythonCallable *first = first_data, *second = second_data;
    if (first->owner_id != second->owner_id || first->hash != second->hash) return false;
    if (first->function == second->function) return true;
    if (!python_is_running) return false;
    /* Every `thing.method` is a new object, equal to the others. */
    PyGILState_STATE gil = PyGILState_Ensure();
    int same = PyObject_RichCompareBool(first->function, second->function, Py_EQ);
    if (same < 0) report_exception();
    PyGILState_Release(gil);
    return same > 0;
}

static void describe(void *data, GDExtensionBool *described, GDExtensionStringPtr empty_string) {
    *described = false;
    if (!python_is_running) return;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *text = PyObject_Repr(((PythonCallable *)data)->function);
    *described = text && string_from_python(text, empty_string);
    if (!*described) report_exception();
    Py_XDECREF(text);
    PyGILState_Release(gil);
}

static bool split(PyObject *function, PythonCallable *callable) {
    bool is_bound = Py_IS_TYPE(function, (PyTypeObject *)bound_method_type);
    PyObject *owner = is_bound ? PyObject_GetAttrString(function, "__self__") : Py_NewRef(Py_None);
    if (!owner) return false;
    if (!is_wrapper(owner)) {
        callable->function = Py_NewRef(function);
    } else if (unwrap(owner)) {
        callable->owner_id = ((Wrapper *)owner)->id;
        callable->function = PyObject_GetAttrString(function, "__func__");
        if (callable->function) callable->owner_class = Py_NewRef((PyObject *)Py_TYPE(owner));
    }
    Py_DECREF(owner);
    return callable->function != NULL;
}

bool to_callable(PyObject *function, Variant *out) {
    PythonCallable *callable = calloc(1, sizeof *callable);
    if (!callable) return PyErr_NoMemory();
    if (!split(function, callable)) {
        free(callable);
        return false;
    }
    Py_hash_t function_hash = PyObject_Hash(callable->function);
    if (function_hash == -1) PyErr_Clear(); /* Unhashable callables share one hash. */
    callable->hash = (uint32_t)(function_hash ^ callable->owner_id);

    GDExtensionCallableCustomInfo2 info = {
        .callable_userdata = callable, /* The engine's from here on, until it calls `release`. */
        .token = engine.library,
        .object_id = callable->owner_id,
        .call_func = call,
        .is_valid_func = is_valid,
        .free_func = release,
        .hash_func = hash,
        .equal_func = equal,
        .to_string_func = describe,
    };
    uint64_t engine_callable[2];
    engine.callable_custom_create2(engine_callable, &info);
    engine.box[TYPE(CALLABLE)](out, engine_callable);
    engine.destroy[TYPE(CALLABLE)](engine_callable);
    return true;
}
