/* Calls from Python into the engine: methods of classes and of values, and utility functions.
 *
 * Methods are called with Variants, which lets the engine fill in its own default arguments,
 * unless plain_calls.c has a shorter way.
 */
#include "binding.h"

#include <stddef.h>
#include <structmember.h>

/* Python 3.11 has vectorcall as later ones do, but only 3.12 put its names in the limited API. */
#define HAS_VECTORCALL (1UL << 11)
#define VECTORCALL_COUNT_MASK (SIZE_MAX >> 1)
typedef PyObject *(*Vectorcall)(PyObject *, PyObject *const *, size_t, PyObject *);

/* For the long ways round, whose registers and stack would otherwise cost every plain call. */
#define OUT_OF_LINE __attribute__((noinline))

/* Keep in step with MethodFlag in godot_bridge/api_format.py. */
enum { IS_STATIC = 1, IS_VARARG = 2, MAY_WAIT = 4, RETURNS_RECORD = 8, FORWARDS = 16 };

typedef enum { OF_CLASS, OF_VALUE, UTILITY } MethodKind;

typedef struct {
    PyObject_HEAD PyObject *owner; /* The class; None for a utility function. */
    PyObject *description;         /* A MethodData tuple, which is unpacked on the first call. */
    MethodKind kind;
    VariantType value_type;
    Vectorcall vectorcall;
    PyObject *property; /* Owned. The name of the property that this is the getter of, or NULL. */

    bool is_resolved, may_be_plain;
    PyObject *name; /* Borrowed from the description. */
    int flags, required_count, result_type;
    Py_ssize_t parameter_count;
    Parameter *parameters;
    const StringName *engine_name;
    GDExtensionMethodBindPtr bind;
    GDExtensionPtrUtilityFunction utility;
    PyObject *blank_record;
} Method;

static bool read_parameters(Method *method, PyObject *descriptions) {
    if (method->parameters) return true;
    Py_ssize_t count = PyTuple_Size(descriptions);
    Parameter *parameters = PyMem_Calloc(count + 1, sizeof *parameters);
    if (!parameters) return PyErr_NoMemory();
    for (Py_ssize_t index = 0; index < count; index++) {
        Parameter *parameter = &parameters[index];
        if (!PyArg_ParseTuple(PyTuple_GetItem(descriptions, index), "UiiU", &parameter->name,
                              &parameter->type, &parameter->element_type, &parameter->class_name)) {
            PyMem_Free(parameters);
            return false;
        }
    }
    method->parameters = parameters;
    method->parameter_count = count;
    return true;
}

OUT_OF_LINE static bool resolve(Method *method) {
    long long hash;
    PyObject *parameters, *defaults;
    if (!PyArg_ParseTuple(method->description, "ULiiiO!O", &method->name, &hash, &method->flags,
                          &method->required_count, &method->result_type, &PyTuple_Type,
                          &parameters, &defaults) ||
        !read_parameters(method, parameters) ||
        !(method->engine_name = lasting_name(method->name))) {
        return false;
    }
    if (method->kind == OF_CLASS) {
        PyObject *text = PyType_GetName((PyTypeObject *)method->owner);
        const StringName *class_name = text ? lasting_name(text) : NULL;
        Py_XDECREF(text);
        if (!class_name) return false;
        method->bind = engine.classdb_get_method_bind(class_name, method->engine_name, hash);
    } else if (method->kind == UTILITY) {
        method->utility = engine.variant_get_ptr_utility_function(method->engine_name, hash);
    }
    method->may_be_plain = method->kind == OF_CLASS && !(method->flags & IS_VARARG) &&
                           method->parameter_count <= ARGUMENTS_MAX &&
                           (is_plain_result(method->result_type) || method->flags & RETURNS_RECORD);
    method->is_resolved = method->kind == OF_VALUE || method->bind || method->utility;
    if (!method->is_resolved) {
        PyErr_Format(PyExc_NotImplementedError, "this engine has no %U()", method->name);
    }
    return method->is_resolved;
}

static bool check_count(const Method *method, Py_ssize_t given) {
    bool too_few = given < method->required_count;
    if (!too_few && (given <= method->parameter_count || (method->flags & IS_VARARG))) return true;
    PyErr_Format(PyExc_TypeError, "%U() takes at %s %zd argument(s), got %zd", method->name,
                 too_few ? "least" : "most",
                 too_few ? (Py_ssize_t)method->required_count : method->parameter_count, given);
    return false;
}

static PyObject *raise_call_error(const Method *method, GDExtensionCallError error) {
    switch (error.error) {
    case GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT:
        return PyErr_Format(PyExc_TypeError, "%U(): argument %d should be %s", method->name,
                            error.argument + 1, type_names[(unsigned)error.expected % TYPE_COUNT]);
    case GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS:
    case GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS:
        return PyErr_Format(PyExc_TypeError, "%U(): the target takes %d argument(s)", method->name,
                            error.expected);
    case GDEXTENSION_CALL_ERROR_INVALID_METHOD:
        return PyErr_Format(PyExc_AttributeError, "%U(): the target has no such method, or refused",
                            method->name);
    default:
        return PyErr_Format(PyExc_ReferenceError, "%U(): the target is null or freed",
                            method->name);
    }
}

/* Utility functions take pointers to bare values, so point inside the Variants. */
static void call_utility(const Method *method, Arguments *arguments, Variant *result) {
    const void *pointers[ARGUMENTS_MAX];
    for (int index = 0; index < arguments->count; index++) {
        VariantType type =
            index < method->parameter_count ? method->parameters[index].type : TYPE_ANY;
        Variant *argument = &arguments->values[index];
        pointers[index] = type == TYPE_ANY ? argument : engine.contents[type](argument);
    }
    if (method->result_type == TYPE(OBJECT)) {
        GDExtensionObjectPtr object = NULL;
        method->utility(&object, pointers, arguments->count);
        engine.box[TYPE(OBJECT)](result, &object);
        return;
    }
    VariantType type = method->result_type == NO_RESULT ? TYPE_ANY : method->result_type;
    variant_new_default(result, type);
    method->utility(type == TYPE_ANY ? result : engine.contents[type](result), pointers,
                    arguments->count);
}

/* `target` is the object, or a Variant of the value; NULL for a static method. Needs no GIL. */
static GDExtensionCallError invoke(const Method *method, void *target, Arguments *arguments,
                                   Variant *result) {
    GDExtensionCallError error = {0};
    const GDExtensionConstVariantPtr *pointers = arguments->pointers;
    int count = arguments->count;
    if (method->kind == OF_CLASS) {
        engine.object_method_bind_call(method->bind, target, pointers, count, result, &error);
    } else if (method->kind == UTILITY) {
        call_utility(method, arguments, result);
    } else if (target) {
        engine.variant_call(target, method->engine_name, pointers, count, result, &error);
    } else {
        engine.variant_call_static(method->value_type, method->engine_name, pointers, count, result,
                                   &error);
    }
    return error;
}

/* A call that may wait may also run a GDScript. Any other is taken to, if something was lent. */
static inline void before_call(const Method *method) {
    if (newest_link && method->flags & MAY_WAIT) reconcile_links();
    has_lent = false;
}

static inline void after_call(const Method *method) {
    if (newest_link && (has_lent || method->flags & MAY_WAIT)) reconcile_links();
}

static PyObject *call_with(Method *method, PyObject *self, Arguments *arguments) {
    Variant value, result;
    void *target = NULL;
    before_call(method);
    /* Only now, since converting the arguments can run code that frees the object. */
    if (self && method->kind == OF_CLASS && !(target = unwrap(self))) return NULL;
    if (self && method->kind == OF_VALUE) value_to_variant((Value *)self, target = &value);

    /* A call that waits for a thread which needs Python would otherwise never end. */
    PyThreadState *suspended = method->flags & MAY_WAIT ? PyEval_SaveThread() : NULL;
    GDExtensionCallError error = invoke(method, target, arguments, &result);
    if (suspended) PyEval_RestoreThread(suspended);

    after_call(method);
    if (target == &value) engine.variant_destroy(&value);
    PyObject *returned = error.error ? raise_call_error(method, error) : from_variant(&result);
    engine.variant_destroy(&result);
    return returned;
}

static PyObject *convert_and_call(Method *method, PyObject *self, PyObject *const *given,
                                  Py_ssize_t count) {
    Arguments arguments;
    if (!arguments_convert(&arguments, given, count, method->parameters, method->parameter_count,
                           method->name)) {
        return NULL;
    }
    PyObject *result = call_with(method, self, &arguments);
    arguments_destroy(&arguments);
    return result;
}

/* `call`, `emit` and the like hand their arguments on, and a list must suit whoever gets it.
 * `connect` may hand a method's bound arguments on to a scene. */
OUT_OF_LINE static PyObject *check_and_call(Method *method, PyObject *self, PyObject *const *given,
                                            Py_ssize_t count) {
    if (!check_count(method, count)) return NULL;
    bool may_not_suit = false;
    for (Py_ssize_t index = 0; method->flags & FORWARDS && index < count; index++) {
        PyObject *value = given[index];
        may_not_suit |= PyList_Check(value) || PyTuple_Check(value) || PyDict_Check(value) ||
                        Py_IS_TYPE(value, (PyTypeObject *)bound_method_type);
    }
    if (!may_not_suit || count > ARGUMENTS_MAX) {
        return convert_and_call(method, self, given, count);
    }
    PyObject *list = PyList_New(count), *suited[ARGUMENTS_MAX], *result = NULL;
    if (!list) return NULL;
    for (Py_ssize_t index = 0; index < count; index++) {
        PyList_SetItem(list, index, Py_NewRef(given[index]));
    }
    PyObject *done =
        PyObject_CallFunctionObjArgs(hooks.suit_arguments, self, method->name, list, NULL);
    for (Py_ssize_t index = 0; index < count; index++) suited[index] = PyList_GetItem(list, index);
    if (done) result = convert_and_call(method, self, suited, count);
    Py_XDECREF(done);
    Py_DECREF(list);
    return result;
}

static PyObject *call_plainly(Method *method, PyObject *self, const PlainArguments *arguments) {
    GDExtensionObjectPtr target = NULL;
    before_call(method);
    if (self && !(target = engine.object_get_instance_from_id(((Wrapper *)self)->id))) {
        return raise_freed(self);
    }
    uint64_t result[8] = {0}; /* Room for the largest, a Projection. */
    bool is_record = method->flags & RETURNS_RECORD;
    if (is_record) engine.new_dictionary(&result, NULL);

    PyThreadState *suspended = method->flags & MAY_WAIT ? PyEval_SaveThread() : NULL;
    engine.object_method_bind_ptrcall(method->bind, target, arguments->pointers, &result);
    if (suspended) PyEval_RestoreThread(suspended);

    after_call(method);
    if (!is_record) return from_plain(method->result_type, &result);
    PyObject *record = from_record(&result, &method->blank_record);
    engine.destroy[TYPE(DICTIONARY)](&result);
    return record;
}

OUT_OF_LINE static PyObject *call_with_keywords(Method *method, PyObject *const *given,
                                                Py_ssize_t count, PyObject *names) {
    PyObject *tuple = PyTuple_New(count), *keywords = tuple ? PyDict_New() : NULL;
    for (Py_ssize_t index = 0; keywords && index < count + PyTuple_Size(names); index++) {
        if (index < count) {
            PyTuple_SetItem(tuple, index, Py_NewRef(given[index]));
        } else if (PyDict_SetItem(keywords, PyTuple_GetItem(names, index - count), given[index])) {
            Py_CLEAR(keywords);
        }
    }
    PyObject *ordered = keywords ? PyObject_CallFunctionObjArgs(
                                       hooks.by_position, method->description, tuple, keywords, NULL)
                                 : NULL;
    PyObject *result = ordered ? PyObject_Call((PyObject *)method, ordered, NULL) : NULL;
    Py_XDECREF(ordered);
    Py_XDECREF(keywords);
    Py_XDECREF(tuple);
    return result;
}

static PyObject *method_vectorcall(PyObject *callable, PyObject *const *given, size_t flagged_count,
                                   PyObject *keywords) {
    Method *method = (Method *)callable;
    if (!python_is_running) return PyErr_Format(PyExc_RuntimeError, "the engine has shut down");
    if (!method->is_resolved && !resolve(method)) return NULL;
    Py_ssize_t count = flagged_count & VECTORCALL_COUNT_MASK;
    if (keywords && PyTuple_Size(keywords)) {
        return call_with_keywords(method, given, count, keywords);
    }
    PyObject *self = NULL;
    if (!(method->flags & IS_STATIC)) {
        if (!count || !PyObject_TypeCheck(*given, (PyTypeObject *)method->owner)) {
            return PyErr_Format(PyExc_TypeError, "%U() needs an instance of %R", method->name,
                                method->owner);
        }
        self = *given++;
        count--;
    }
    PlainArguments plain;
    if (method->may_be_plain && count == method->parameter_count &&
        plain_arguments(&plain, given, method->parameters, count)) {
        return call_plainly(method, self, &plain);
    }
    return check_and_call(method, self, given, count);
}

static PyObject *getter_vectorcall(PyObject *callable, PyObject *const *given, size_t flagged_count,
                                   PyObject *keywords) {
    PyObject *result = method_vectorcall(callable, given, flagged_count, keywords);
    if (result) remember_origin(result, *given, ((Method *)callable)->property);
    return result;
}

static PyObject *method_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    PyObject *owner, *description;
    int value_type = TYPE(OBJECT);
    if (!PyArg_ParseTuple(arguments, "OO!|i", &owner, &PyTuple_Type, &description, &value_type)) {
        return NULL;
    }
    Method *method = (Method *)PyType_GenericAlloc(type, 0);
    if (!method) return NULL;
    method->owner = Py_NewRef(owner);
    method->description = Py_NewRef(description);
    method->name = PyTuple_GetItem(description, 0);
    method->value_type = value_type;
    method->vectorcall = method_vectorcall;
    method->kind = owner == Py_None ? UTILITY : value_type == TYPE(OBJECT) ? OF_CLASS : OF_VALUE;
    return (PyObject *)method;
}

static PyObject *method_as_getter(PyObject *self, PyObject *property) {
    const Method *method = (Method *)self;
    long type = PyLong_AsLong(PyTuple_GetItem(method->description, 4)); /* Its result's. */
    if (type == NO_RESULT || (type != TYPE_ANY && !is_inline(type))) return Py_NewRef(self);
    PyObject *getter = PyObject_CallFunction((PyObject *)Py_TYPE(self), "OO", method->owner,
                                             method->description);
    if (!getter) return NULL;
    ((Method *)getter)->property = Py_NewRef(property);
    ((Method *)getter)->vectorcall = getter_vectorcall;
    return getter;
}

static void method_dealloc(PyObject *self) {
    Method *method = (Method *)self;
    for (Py_ssize_t index = 0; index < method->parameter_count; index++) {
        Py_XDECREF(method->parameters[index].required_class);
    }
    PyMem_Free(method->parameters);
    Py_XDECREF(method->blank_record);
    Py_XDECREF(method->property);
    Py_DECREF(method->owner);
    Py_DECREF(method->description);
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF((PyObject *)type);
}

static PyObject *method_bind(PyObject *self, PyObject *instance, PyObject *owner) {
    if (!instance || instance == Py_None) return Py_NewRef(self);
    return PyObject_CallFunctionObjArgs(bound_method_type, self, instance, NULL);
}

bool methods_init(PyObject *module) {
    static PyMethodDef functions[] = {{"as_getter", method_as_getter, METH_O, NULL}, {0}};
    static PyMemberDef members[] = {
        {"__name__", T_OBJECT, offsetof(Method, name), READONLY, NULL},
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(Method, vectorcall), READONLY, NULL},
        {0},
    };
    /* Only `method.__call__(...)` comes through `tp_call`, which sends it on to vectorcall. */
    PyType_Slot slots[] = {
        {Py_tp_new, method_new},     {Py_tp_dealloc, method_dealloc},
        {Py_tp_call, PyObject_Call}, {Py_tp_descr_get, method_bind},
        {Py_tp_members, members},    {Py_tp_methods, functions},
        {0, NULL},
    };
    /* With these flags, `node.method()` makes no bound method or tuple on the way. */
    unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_METHOD_DESCRIPTOR | Py_TPFLAGS_IMMUTABLETYPE |
                     HAS_VECTORCALL;
    PyType_Spec spec = {"_godot.Method", sizeof(Method), 0, flags, slots};
    PyObject *type = PyType_FromSpec(&spec);
    bool added = type && PyModule_AddType(module, (PyTypeObject *)type) == 0;
    Py_XDECREF(type);
    return added;
}
