/* Engine classes whose virtual methods are written in Python: the script language, the script
 * resource, its loader and its saver. Each engine object owns one plain Python object. */
#include "binding.h"

#define CLASSES_MAX 8

/* Its objects are borrowed from the row that describes it, which is kept for good. */
typedef struct {
    void *engine_name;
    PyObject *name;
    int is_implemented, is_frame, result_type;
    const char *parameter_types;
    Py_ssize_t parameter_count;
} Virtual;

typedef struct {
    const StringName *name, *parent;
    PyObject *factory;
    Py_ssize_t virtual_count;
    Virtual *virtuals;
} ExtensionClass;

static ExtensionClass classes[CLASSES_MAX];
static int class_count;

static GDExtensionObjectPtr create_instance(void *data, GDExtensionBool finish) {
    const ExtensionClass *class = data;
    GDExtensionObjectPtr object = engine.classdb_construct_object2(class->parent);
    PyGILState_STATE gil = PyGILState_Ensure();
    long long id = (long long)engine.object_get_instance_id(object);
    PyObject *implementation = PyObject_CallFunction(class->factory, "L", id);
    if (implementation) {
        /* The object takes the reference, and gives it up in `free_instance`. */
        engine.object_set_instance(object, class->name, implementation);
    } else {
        report_exception();
    }
    PyGILState_Release(gil);
    if (finish) object_finish_construction(object);
    return object;
}

static void free_instance(void *class, GDExtensionClassInstancePtr implementation) {
    if (!python_is_running) return;
    PyGILState_STATE gil = PyGILState_Ensure();
    Py_DECREF((PyObject *)implementation);
    PyGILState_Release(gil);
}

static void *find_virtual(void *data, GDExtensionConstStringNamePtr name, uint32_t hash) {
    const ExtensionClass *class = data;
    for (Py_ssize_t index = 0; index < class->virtual_count; index++) {
        Virtual *virtual = &class->virtuals[index];
        if (virtual->engine_name == ((const StringName *)name)->interned) return virtual;
    }
    return NULL;
}

static PyObject *from_pointer(int type, const void *pointer) {
    if (type == TYPE_ANY) return from_variant(pointer);
    if (type == TYPE(OBJECT)) return wrap_object(pointer ? *(void *const *)pointer : NULL);
    Variant variant;
    engine.box[type](&variant, (void *)pointer);
    return consume_variant(&variant);
}

/* The slot holds an empty value if its type has a destructor, and rubbish if not. */
static void write_result(int type, Variant *result, void *slot) {
    if (type == REFERENCE_RESULT || type == TYPE(OBJECT)) {
        GDExtensionObjectPtr object;
        engine.unbox[TYPE(OBJECT)](&object, result);
        if (type == REFERENCE_RESULT) {
            engine.ref_set_object(slot, object);
        } else {
            *(GDExtensionObjectPtr *)slot = object;
        }
    } else if (type == TYPE_ANY) {
        engine.variant_new_copy(slot, result);
    } else if (type != NO_RESULT) {
        if (engine.destroy[type]) engine.destroy[type](slot);
        engine.unbox[type](slot, result);
    }
}

static bool run_virtual(PyObject *implementation, const Virtual *virtual, VariantType result_type,
                        const GDExtensionConstTypePtr *pointers, Variant *out) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *arguments = PyTuple_New(virtual->parameter_count);
    for (int index = 0; arguments && index < virtual->parameter_count; index++) {
        PyObject *argument = from_pointer(virtual->parameter_types[index], pointers[index]);
        if (!argument || PyTuple_SetItem(arguments, index, argument)) Py_CLEAR(arguments);
    }
    PyObject *method = arguments ? PyObject_GetAttr(implementation, virtual->name) : NULL;
    PyObject *result = method ? PyObject_Call(method, arguments, NULL) : NULL;
    bool succeeded = result && to_variant(result, result_type, out);
    if (!succeeded) report_exception();
    Py_XDECREF(result);
    Py_XDECREF(method);
    Py_XDECREF(arguments);
    PyGILState_Release(gil);
    return succeeded;
}

/* Python runs signal handlers only between bytecodes, and a frame may have run none. */
static void end_frame(void) {
    PyGILState_STATE gil = PyGILState_Ensure();
    if (PyErr_CheckSignals()) report_exception();
    reconcile_links_at_frame_end();
    release_abandoned_instances();
    PyGILState_Release(gil);
}

static void call_virtual(GDExtensionClassInstancePtr implementation,
                         GDExtensionConstStringNamePtr name, void *data,
                         const GDExtensionConstTypePtr *arguments, GDExtensionTypePtr slot) {
    const Virtual *virtual = data;
    if (virtual->is_frame && python_is_running) end_frame();
    VariantType type = virtual->result_type == NO_RESULT ? TYPE_ANY
                       : virtual->result_type == REFERENCE_RESULT
                           ? TYPE(OBJECT)
                           : (VariantType)virtual->result_type;
    Variant result;
    if (!virtual->is_implemented || !python_is_running ||
        !run_virtual(implementation, virtual, type, arguments, &result)) {
        variant_new_default(&result, type);
    }
    write_result(virtual->result_type, &result, slot);
    engine.variant_destroy(&result);
}

static bool read_virtual(Virtual *virtual, PyObject *row) {
    const StringName *name;
    if (!PyArg_ParseTuple(row, "Upiy#", &virtual->name, &virtual->is_implemented,
                          &virtual->result_type, &virtual->parameter_types,
                          &virtual->parameter_count) ||
        !(name = lasting_name(virtual->name))) {
        return false;
    }
    Py_INCREF(row);
    virtual->engine_name = name->interned;
    virtual->is_frame = !PyUnicode_CompareWithASCIIString(virtual->name, "_frame");
    return true;
}

static void call_new(void *unused, GDExtensionClassInstancePtr implementation,
                     const GDExtensionConstVariantPtr *variants, GDExtensionInt count,
                     GDExtensionVariantPtr result, GDExtensionCallError *error) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *arguments = tuple_from_variants(variants, count);
    deliver_result(PyObject_CallMethod(implementation, "new", "(N)", arguments), result);
    error->error = GDEXTENSION_CALL_OK;
    PyGILState_Release(gil);
}

/* Lets GDScript write `preload("res://thing.py").new(...)`. */
static bool register_new(const ExtensionClass *class) {
    StringName no_name = {NULL};
    String no_text = {NULL};
    const uint32_t any_type_usage = 1 << 17; /* PROPERTY_USAGE_NIL_IS_VARIANT */
    GDExtensionPropertyInfo result = {TYPE(NIL), &no_name, &no_name, 0, &no_text, any_type_usage};
    GDExtensionClassMethodInfo method = {
        .name = (void *)lasting_name_from_utf8("new"),
        .call_func = call_new,
        .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
        .has_return_value = true,
        .return_value_info = &result,
    };
    if (!method.name) return false;
    engine.classdb_register_extension_class_method(engine.library, class->name, &method);
    return true;
}

PyObject *py_register_class(PyObject *module, PyObject *arguments) {
    PyObject *name, *parent, *factory, *rows;
    if (!PyArg_ParseTuple(arguments, "UUOO!", &name, &parent, &factory, &PyList_Type, &rows)) {
        return NULL;
    }
    if (class_count == CLASSES_MAX) return PyErr_Format(PyExc_ValueError, "too many classes");
    ExtensionClass *class = &classes[class_count];
    if (!(class->name = lasting_name(name)) || !(class->parent = lasting_name(parent))) return NULL;
    class->virtual_count = PyList_Size(rows);
    class->virtuals = calloc(class->virtual_count, sizeof(Virtual));
    if (!class->virtuals) return PyErr_NoMemory();
    for (Py_ssize_t index = 0; index < class->virtual_count; index++) {
        if (!read_virtual(&class->virtuals[index], PyList_GetItem(rows, index))) return NULL;
    }
    class->factory = Py_NewRef(factory);
    GDExtensionClassCreationInfo5 info = {
        .is_exposed = true,
        .create_instance_func = create_instance,
        .free_instance_func = free_instance,
        .get_virtual_call_data_func = find_virtual,
        .call_virtual_with_data_func = call_virtual,
        .class_userdata = class,
    };
    engine.classdb_register_extension_class5(engine.library, class->name, class->parent, &info);
    class_count++;
    if (PyObject_HasAttrString(factory, "new") && !register_new(class)) return NULL;
    return Py_NewRef(Py_None);
}

void unregister_classes(void) {
    while (class_count) {
        engine.classdb_unregister_extension_class(engine.library, classes[--class_count].name);
    }
}
