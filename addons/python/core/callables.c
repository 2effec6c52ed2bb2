/* Python callables as engine Callables.
 *
 * A method that the engine knows by name becomes the engine's own Callable, which is what the
 * Signals dock and GDScript make: see `as_callable` in godot_bridge/calls/bound_methods.py. Any
 * other method of an engine object is kept as its function and the object's id. So it too does not
 * keep the object alive, and the engine disconnects it when the object is freed.
 */
#include "binding.h"

typedef struct {
    PyObject *function;          /* Owned. */
    GDObjectInstanceID owner_id; /* 0 unless `function` takes that object as its first argument. */
    Signature *signature;        /* Owned. NULL until the first call. */
    bool is_opaque;              /* `function` is any object, which the engine only carries. */
    uint32_t hash;
} PythonCallable;

static PyObject *bind(const PythonCallable *callable) {
    if (!callable->owner_id) return Py_NewRef(callable->function);
    return PyObject_CallFunction(bound_method_type, "ON", callable->function,
                                 wrap_id(callable->owner_id));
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
    if (newest_link) reconcile_links();
    PythonCallable *callable = data;
    PyObject *function = bind(callable), *arguments = NULL;
    if (function && !callable->signature) {
        callable->signature =
            signature_from(PyObject_CallFunctionObjArgs(hooks.signature_of, function, NULL));
    }
    /* The call may disconnect this Callable, and so free it. */
    Signature signature = callable->signature ? *callable->signature : (Signature){0};
    Py_XINCREF(signature.source);
    if (function && signature.source) {
        arguments = take_arguments(callable->signature, variants, count, borrow, error);
    }
    PyObject *returned =
        arguments ? call_taken(callable->signature, function, arguments, variants, 0) : NULL;
    if (returned && Py_IS_TYPE(returned, (PyTypeObject *)coroutine_type)) {
        returned = start_if_coroutine(returned, signature.give_result);
        signature.give_result = Py_None;
    }
    if (!returned && !error->error) report_exception();
    if (returned) give_result(&signature, returned, result);
    /* The engine words a refusal. And a lambda returns its last value whether or not anyone wants
     * it, which signals don't. */
    PyErr_Clear();
    Py_XDECREF(signature.source);
    Py_XDECREF(returned);
    Py_XDECREF(arguments);
    Py_XDECREF(function);
    if (newest_link) reconcile_links();
    PyGILState_Release(gil);
}

static void release(void *data) {
    PythonCallable *callable = data;
    if (python_is_running) {
        PyGILState_STATE gil = PyGILState_Ensure();
        Py_DECREF(callable->function);
        if (callable->signature) Py_DECREF(callable->signature->source);
        PyGILState_Release(gil);
    }
    free(callable->signature);
    free(callable);
}

static uint32_t hash(void *data) { return ((PythonCallable *)data)->hash; }

static GDExtensionBool equal(void *first_data, void *second_data) {
    const PythonCallable *first = first_data, *second = second_data;
    if (first->owner_id != second->owner_id || first->hash != second->hash) return false;
    if (first->function == second->function) return true;
    if (!python_is_running || first->is_opaque || second->is_opaque) return false;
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

/* Steals `fields.function`. */
static bool make_custom(PythonCallable fields, Variant *out) {
    PythonCallable *callable = malloc(sizeof *callable);
    if (!callable) {
        Py_DECREF(fields.function);
        return PyErr_NoMemory();
    }
    *callable = fields;
    Py_hash_t function_hash = fields.is_opaque ? 0 : PyObject_Hash(fields.function);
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

static bool from_method(PyObject *method, PyObject *owner, Variant *out) {
    PyObject *named =
        unwrap(owner) ? PyObject_CallFunctionObjArgs(hooks.as_callable, method, NULL) : NULL;
    if (!named) return false;
    bool is_named = named != Py_None;
    bool is_made = is_named && to_variant(named, TYPE(CALLABLE), out);
    Py_DECREF(named);
    if (is_named) return is_made;
    PythonCallable fields = {.function = PyObject_GetAttrString(method, "__func__"),
                             .owner_id = ((Wrapper *)owner)->id};
    return fields.function && make_custom(fields, out);
}

bool to_callable(PyObject *function, Variant *out) {
    bool is_bound = Py_IS_TYPE(function, (PyTypeObject *)bound_method_type);
    PyObject *owner = is_bound ? PyObject_GetAttrString(function, "__self__") : Py_NewRef(Py_None);
    if (!owner) return false;
    bool is_made = is_wrapper(owner)
                       ? from_method(function, owner, out)
                       : make_custom((PythonCallable){.function = Py_NewRef(function)}, out);
    Py_DECREF(owner);
    return is_made;
}

PyObject *py_opaque(PyObject *module, PyObject *value) {
    Variant carrier;
    PythonCallable fields = {.function = Py_NewRef(value), .is_opaque = true};
    return make_custom(fields, &carrier) ? consume_variant(&carrier) : NULL;
}

PyObject *opaque_contents(const Variant *variant) {
    const PythonCallable *callable = engine.callable_custom_get_userdata(
        engine.contents[TYPE(CALLABLE)]((Variant *)variant), engine.library);
    return callable && callable->is_opaque ? Py_NewRef(callable->function) : NULL;
}
