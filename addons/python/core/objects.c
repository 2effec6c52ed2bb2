/* Wrappers for engine objects, and the table that gives each object one wrapper at a time.
 *
 * A wrapper keeps its object's id and not its address, so using a freed object is an exception.
 */
#include "script_instance.h"

/* An id's low bits are its slot in the engine's own table, so they spread evenly. */
#define BUCKET_COUNT 16384
#define ID_IS_REF_COUNTED (UINT64_C(1) << 63)
#define RECENT_CLASS_COUNT 61

PyTypeObject *wrapper_type;
PyObject *freed_object_error;
static Wrapper *buckets[BUCKET_COUNT]; /* Borrowed: a wrapper leaves when it dies. */

/* Both fields outlive the cache: ClassDB keeps the name, and the `godot` package the class. */
static struct {
    void *name;
    PyObject *python_class;
} recent_classes[RECENT_CLASS_COUNT];

static bool call_for_bool(GDExtensionMethodBindPtr method, GDExtensionObjectPtr object) {
    GDExtensionBool result = false;
    engine.object_method_bind_ptrcall(method, object, NULL, &result);
    return result;
}

static PyObject *allocate(PyObject *python_class, GDExtensionObjectPtr object,
                          GDObjectInstanceID id) {
    Wrapper *wrapper = (Wrapper *)PyType_GenericAlloc((PyTypeObject *)python_class, 0);
    if (!wrapper) return NULL;
    wrapper->id = id;
    wrapper->next_in_bucket = buckets[wrapper->id % BUCKET_COUNT];
    buckets[wrapper->id % BUCKET_COUNT] = wrapper;
    /* init_ref refuses an object that is already being destroyed. */
    wrapper->owns_reference =
        (wrapper->id & ID_IS_REF_COUNTED) && call_for_bool(engine.init_ref, object);
    return (PyObject *)wrapper;
}

static PyObject *new_wrapper(PyObject *python_class, GDExtensionObjectPtr object) {
    if (!PyType_Check(python_class) ||
        !PyType_IsSubtype((PyTypeObject *)python_class, wrapper_type)) {
        raise_wrong_type(python_class, "a subclass of Object");
        return NULL;
    }
    return allocate(python_class, object, engine.object_get_instance_id(object));
}

static void release_reference(Wrapper *wrapper) {
    GDExtensionObjectPtr object = engine.object_get_instance_from_id(wrapper->id);
    wrapper->owns_reference = false;
    if (object && call_for_bool(engine.unreference, object)) engine.object_destroy(object);
}

static void wrapper_dealloc(PyObject *self) {
    Wrapper *wrapper = (Wrapper *)self, **link = &buckets[wrapper->id % BUCKET_COUNT];
    while (*link != wrapper) link = &(*link)->next_in_bucket;
    *link = wrapper->next_in_bucket;
    if (wrapper->script_instance && python_is_running) wrapper->script_instance->wrapper = NULL;
    if (wrapper->owns_reference) {
        /* A destructor can call scripts, which must not see an exception in flight. */
        PyObject *type, *value, *traceback;
        PyErr_Fetch(&type, &value, &traceback);
        release_reference(wrapper);
        PyErr_Restore(type, value, traceback);
    }
    PyTypeObject *python_class = Py_TYPE(self);
    ((freefunc)PyType_GetSlot(python_class, Py_tp_free))(self);
    Py_DECREF((PyObject *)python_class);
}

/* Returns a borrowed reference. */
static PyObject *class_of(GDExtensionObjectPtr object) {
    StringName name;
    engine.object_get_class_name(object, engine.library, &name);
    size_t slot = (uintptr_t)name.interned % RECENT_CLASS_COUNT;
    PyObject *python_class = recent_classes[slot].python_class;
    if (recent_classes[slot].name != name.interned) {
        python_class = PyObject_CallFunction(hooks.class_named, "N", name_to_python(&name));
        recent_classes[slot].name = python_class ? name.interned : NULL;
        recent_classes[slot].python_class = python_class;
        Py_XDECREF(python_class);
    }
    engine.destroy[TYPE(STRING_NAME)](&name);
    return python_class;
}

PyObject *wrap_id(GDObjectInstanceID id) {
    GDExtensionObjectPtr object = engine.object_get_instance_from_id(id);
    if (!object) return Py_NewRef(Py_None);
    /* Newest first, so a script's instance hides the plain wrapper that came before it. */
    for (Wrapper *known = buckets[id % BUCKET_COUNT]; known; known = known->next_in_bucket) {
        PyObject *wrapper = (PyObject *)known;
        if (known->id == id && !known->retired && Py_REFCNT(wrapper)) return Py_NewRef(wrapper);
    }
    PyObject *python_class = Py_XNewRef(class_of(object));
    if (python_class && object_has_script(object)) {
        python_class = PyObject_CallFunction(hooks.foreign_class, "N", python_class);
    }
    PyObject *wrapper = python_class ? allocate(python_class, object, id) : NULL;
    Py_XDECREF(python_class);
    return wrapper;
}

PyObject *wrap_object(GDExtensionObjectPtr object) {
    return object ? wrap_id(engine.object_get_instance_id(object)) : Py_NewRef(Py_None);
}

void *raise_freed(PyObject *wrapper) {
    PyObject *class_name = PyType_GetName(Py_TYPE(wrapper));
    if (class_name) PyErr_Format(freed_object_error, "this %U has been freed", class_name);
    Py_XDECREF(class_name);
    return NULL;
}

GDExtensionObjectPtr unwrap(PyObject *wrapper) {
    if (!is_wrapper(wrapper)) {
        raise_wrong_type(wrapper, "an engine object");
        return NULL;
    }
    GDExtensionObjectPtr object = engine.object_get_instance_from_id(((Wrapper *)wrapper)->id);
    return object ? object : raise_freed(wrapper);
}

void release_object_references(void) {
    for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        Wrapper *wrapper = buckets[bucket];
        while (wrapper) {
            if (wrapper->owns_reference) {
                release_reference(wrapper);
                wrapper = buckets[bucket]; /* That may have freed any other wrapper. */
            } else {
                wrapper = wrapper->next_in_bucket;
            }
        }
    }
}

PyObject *py_construct(PyObject *module, PyObject *arguments) {
    PyObject *python_class, *text;
    if (!PyArg_ParseTuple(arguments, "OU", &python_class, &text)) return NULL;
    const StringName *name = lasting_name(text);
    if (!name) return NULL;
    GDExtensionObjectPtr object =
        engine.classdb_get_class_tag(name) ? engine.classdb_construct_object2(name) : NULL;
    if (!object) return PyErr_Format(PyExc_TypeError, "this engine cannot make a %U", text);
    object_finish_construction(object);
    PyObject *wrapper = new_wrapper(python_class, object);
    if (!wrapper) engine.object_destroy(object);
    return wrapper;
}

PyObject *py_wrap_as(PyObject *module, PyObject *arguments) {
    PyObject *python_class, *existing;
    if (!PyArg_ParseTuple(arguments, "OO", &python_class, &existing)) return NULL;
    GDExtensionObjectPtr object = unwrap(existing);
    return object ? new_wrapper(python_class, object) : NULL;
}

PyObject *py_retire(PyObject *module, PyObject *wrapper) {
    if (!unwrap(wrapper)) return NULL;
    ((Wrapper *)wrapper)->retired = true;
    return Py_NewRef(Py_None);
}

PyObject *py_current(PyObject *module, PyObject *wrapper) {
    return is_wrapper(wrapper) ? wrap_id(((Wrapper *)wrapper)->id) : Py_NewRef(Py_None);
}

PyObject *py_singleton(PyObject *module, PyObject *text) {
    const StringName *name = lasting_name(text);
    return name ? wrap_object(engine.global_get_singleton(name)) : NULL;
}

static int wrapper_is_alive(PyObject *self) {
    return engine.object_get_instance_from_id(((Wrapper *)self)->id) != NULL;
}

PyObject *py_is_alive(PyObject *module, PyObject *object) {
    return PyBool_FromLong(is_wrapper(object) && wrapper_is_alive(object));
}

static PyObject *list_scripted(int calls_in_progress_min) {
    PyObject *list = PyList_New(0);
    for (size_t bucket = 0; list && bucket < BUCKET_COUNT; bucket++) {
        for (Wrapper *known = buckets[bucket]; list && known; known = known->next_in_bucket) {
            bool is_wanted = known->script_instance && Py_REFCNT((PyObject *)known) &&
                             known->calls_in_progress >= calls_in_progress_min;
            if (is_wanted && PyList_Append(list, (PyObject *)known)) Py_CLEAR(list);
        }
    }
    return list;
}

PyObject *py_scripted_objects(PyObject *module, PyObject *unused) { return list_scripted(0); }

PyObject *py_objects_being_called(PyObject *module, PyObject *unused) { return list_scripted(1); }

static Py_hash_t wrapper_hash(PyObject *self) {
    return (Py_hash_t)(((Wrapper *)self)->id & PY_SSIZE_T_MAX);
}

static PyObject *wrapper_compare(PyObject *self, PyObject *other, int comparison) {
    if (!is_wrapper(other) || (comparison != Py_EQ && comparison != Py_NE)) {
        return Py_NewRef(Py_NotImplemented);
    }
    bool same = ((Wrapper *)self)->id == ((Wrapper *)other)->id;
    return PyBool_FromLong(same == (comparison == Py_EQ));
}

bool objects_init(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_dealloc, wrapper_dealloc},
        {Py_tp_hash, wrapper_hash},
        {Py_tp_richcompare, wrapper_compare},
        {Py_nb_bool, wrapper_is_alive},
        {0, NULL},
    };
    unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION;
    PyType_Spec spec = {"_godot.Wrapper", sizeof(Wrapper), 0, flags, slots};
    wrapper_type = (PyTypeObject *)PyType_FromSpec(&spec);
    freed_object_error = PyErr_NewException("godot.FreedObjectError", PyExc_ReferenceError, NULL);
    return wrapper_type && freed_object_error && PyModule_AddType(module, wrapper_type) == 0 &&
           PyModule_AddObjectRef(module, "FreedObjectError", freed_object_error) == 0;
}
