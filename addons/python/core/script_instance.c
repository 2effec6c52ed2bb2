/* Calls from the engine into a script's instance, and that instance's lifetime. */
#include "script_instance.h"

static PyObject *abandoned; /* A list of objects that wait for the end of the frame. */

PyObject *py_release_at_frame_end(PyObject *module, PyObject *object) {
    if (!abandoned) abandoned = PyList_New(0);
    return !abandoned || PyList_Append(abandoned, object) ? NULL : Py_NewRef(Py_None);
}

static PyObject *hold(const ScriptInstance *instance, PyGILState_STATE *gil) {
    if (!python_is_running) return NULL;
    *gil = PyGILState_Ensure();
    PyObject *self = (PyObject *)instance->wrapper;
    if (self && Py_REFCNT(self)) {
        instance->wrapper->calls_in_progress++;
        return Py_NewRef(self);
    }
    PyGILState_Release(*gil);
    return NULL;
}

PyObject *script_instance_enter(const ScriptInstance *instance, PyGILState_STATE *gil) {
    PyObject *self = hold(instance, gil);
    if (self && newest_link) reconcile_links();
    return self;
}

/* Steals `self`. If this is its last reference, its death would destroy a RefCounted that the
 * engine is using further up the stack, so that waits for the end of the frame. */
static void let_go(PyObject *self) {
    if (Py_REFCNT(self) == 1 && ((Wrapper *)self)->owns_reference) {
        PyObject *kept = py_release_at_frame_end(NULL, self);
        if (!kept) {
            report_exception();
            return; /* A leak is better than a crash. */
        }
        Py_DECREF(kept);
    }
    Py_DECREF(self);
}

void release_abandoned_instances(void) {
    while (abandoned) Py_CLEAR(abandoned);
}

static void release(PyObject *self, PyGILState_STATE gil) {
    ((Wrapper *)self)->calls_in_progress--;
    let_go(self);
    PyGILState_Release(gil);
}

void script_instance_leave(PyObject *self, PyGILState_STATE gil) {
    if (newest_link) reconcile_links();
    release(self, gil);
}

/* A RefCounted and its Python object would keep each other alive. So the instance owns the Python
 * object only while something besides that object refers to the RefCounted. */
static void balance(void *data) {
    ScriptInstance *instance = data;
    PyGILState_STATE gil;
    /* No links are compared: this can be half-way through an Array's change of contents. */
    PyObject *self = hold(instance, &gil);
    if (!self) return;
    int64_t references = 0;
    engine.object_method_bind_ptrcall(engine.get_reference_count, instance->owner, NULL,
                                      &references);
    bool should_own = references > 1;
    if (should_own && !instance->owns_wrapper) Py_INCREF(self);
    if (!should_own && instance->owns_wrapper) Py_DECREF(self);
    instance->owns_wrapper = should_own;
    release(self, gil);
}

static GDExtensionBool reference_dropped(void *instance) {
    balance(instance);
    return true; /* No objection to the object's death at zero. */
}

static void free_instance(void *data) {
    ScriptInstance *instance = data;
    if (python_is_running) {
        PyGILState_STATE gil = PyGILState_Ensure();
        Wrapper *wrapper = instance->wrapper;
        instance->wrapper = NULL;
        if (wrapper) {
            wrapper->script_instance = NULL;
            wrapper->retired = true;
            if (instance->owns_wrapper) let_go((PyObject *)wrapper);
        }
        Py_DECREF(instance->script_wrapper);
        free_cells(instance);
        PyGILState_Release(gil);
    }
    free(instance);
}

static GDExtensionBool has_method(void *instance, GDExtensionConstStringNamePtr name) {
    const Member *member = find_member(instance, name);
    return member && member->kind == MEMBER_METHOD;
}

/* Hands the current exception to a method of the ScriptClass, which may report it. */
static void blame(const MemberTable *table, const char *fault, const Member *member) {
    PyObject *exception = take_exception();
    PyObject *done = PyObject_CallMethod(table->description, fault, "ON", member->name, exception);
    if (!done) report_exception();
    Py_XDECREF(done);
}

/* Steals `returned`, which may be NULL. Returns whether there is a result. */
static bool deliver(const MemberTable *table, const Member *member, PyObject *returned,
                    Variant *result) {
    if (!returned || Py_IS_TYPE(returned, (PyTypeObject *)coroutine_type)) {
        return deliver_result(start_if_coroutine(returned, member->signature->give_result), result);
    }
    bool is_given = give_result(member->signature, returned, result);
    if (!is_given) blame(table, "refuse_result", member);
    Py_DECREF(returned);
    return is_given;
}

/* Linking costs ten times what copying does, and a peer chooses how many containers it sends. */
static bool has_peers_container(const MemberTable *table, PyObject *self,
                                const GDExtensionConstVariantPtr *variants, GDExtensionInt count) {
    bool has_container = false;
    for (GDExtensionInt index = 0; index < count; index++) {
        VariantType type = engine.variant_get_type(variants[index]);
        has_container |= type == TYPE(ARRAY) || type == TYPE(DICTIONARY);
    }
    if (!has_container) return false;
    PyObject *answer = PyObject_CallMethod(table->description, "is_called_by_peer", "O", self);
    if (!answer) report_exception();
    Py_XDECREF(answer);
    return answer == Py_True;
}

static bool run_method(const MemberTable *table, Member *member, PyObject *self,
                       const GDExtensionConstVariantPtr *variants, GDExtensionInt count,
                       Variant *result, GDExtensionCallError *error) {
    const Signature *signature = member->signature;
    bool is_copied = signature->is_rpc && has_peers_container(table, self, variants, count);
    PyObject *arguments =
        take_arguments(signature, variants, count, is_copied ? from_variant : borrow, error);
    if (!arguments) {
        blame(table, "refuse_arguments", member);
        return false;
    }
    PyObject *method = PyObject_GetAttr(self, member->name);
    PyObject *returned = method ? call_taken(signature, method, arguments, variants, 0) : NULL;
    bool has_result = deliver(table, member, returned, result);
    Py_XDECREF(method);
    Py_DECREF(arguments);
    return has_result;
}

static void call_method(void *instance, GDExtensionConstStringNamePtr name,
                        const GDExtensionConstVariantPtr *variants, GDExtensionInt count,
                        GDExtensionVariantPtr result, GDExtensionCallError *error) {
    error->error = GDEXTENSION_CALL_OK;
    if (answer_from_cell(instance, name, variants, count, result)) return;
    const MemberTable *table = ((ScriptInstance *)instance)->table;
    Member *member = find_member(instance, name);
    PyGILState_STATE gil;
    PyObject *self =
        member && member->kind == MEMBER_METHOD ? script_instance_enter(instance, &gil) : NULL;
    error->error = self ? GDEXTENSION_CALL_OK : GDEXTENSION_CALL_ERROR_INVALID_METHOD;
    if (!self) return;
    if (!member->signature) {
        member->signature =
            signature_from(PyObject_CallMethod(table->description, "signature", "O", member->name));
    }
    if (!member->signature) {
        report_exception();
    } else if (!run_method(table, member, self, variants, count, result, error)) {
        /* GDScript reads a result as its declared type without looking. */
        VariantType type = member->signature->result_type;
        engine.variant_destroy(result);
        variant_new_default(result, type == TYPE(OBJECT) ? TYPE(NIL) : type);
    }
    script_instance_leave(self, gil);
}

static void notify(void *data, int32_t what, GDExtensionBool reversed) {
    const ScriptInstance *instance = data;
    PyGILState_STATE gil;
    PyObject *self =
        instance->table->has_notification ? script_instance_enter(instance, &gil) : NULL;
    if (!self) return;
    PyObject *result =
        start_if_coroutine(PyObject_CallMethod(self, "_notification", "i", what), Py_None);
    if (!result) report_exception();
    Py_XDECREF(result);
    script_instance_leave(self, gil);
}

/* Whether the object has an attribute that its class does not declare, for a tween to drive. */
static bool has_attribute(const MemberTable *table, PyObject *self, PyObject *name) {
    PyObject *answer = PyObject_CallMethod(table->description, "has_attribute", "OO", self, name);
    Py_XDECREF(answer);
    return answer == Py_True;
}

static GDExtensionBool set_property(void *data, GDExtensionConstStringNamePtr name,
                                    GDExtensionConstVariantPtr value) {
    const ScriptInstance *instance = data;
    const MemberTable *table = instance->table;
    const Member *member = find_member(instance, name);
    bool is_ours = member && member->kind == MEMBER_PROPERTY;
    bool may_be_ours = !member && !is_base_property(table, name);
    PyGILState_STATE gil;
    PyObject *self =
        is_ours || may_be_ours || table->has_set ? script_instance_enter(instance, &gil) : NULL;
    if (!self) return false;
    PyObject *text = is_ours ? Py_NewRef(member->name) : name_to_python(name);
    bool handled = false;
    if (text && !is_ours && table->has_set) {
        PyObject *answer = PyObject_CallMethod(self, "_set", "ON", text, borrow_outermost(value));
        handled = answer == Py_True;
        Py_XDECREF(answer);
    }
    if (!handled && !PyErr_Occurred() &&
        (is_ours || (may_be_ours && has_attribute(table, self, text)))) {
        /* A scene gives each of its instances a new Array, with the same Arrays inside. */
        Py_XDECREF(PyObject_CallMethod(table->description, "write", "OON", self, text,
                                       borrow_outermost(value)));
        handled = true;
    }
    if (PyErr_Occurred()) report_exception();
    Py_XDECREF(text);
    script_instance_leave(self, gil);
    return handled;
}

static GDExtensionBool get_property(void *data, GDExtensionConstStringNamePtr name,
                                    GDExtensionVariantPtr destination) {
    const ScriptInstance *instance = data;
    const MemberTable *table = instance->table;
    const Member *member = find_member(instance, name);
    bool may_be_ours = !member && !is_base_property(table, name);
    PyGILState_STATE gil;
    PyObject *self =
        member || may_be_ours || table->has_get ? script_instance_enter(instance, &gil) : NULL;
    if (!self) return false;
    PyObject *text = member ? Py_NewRef(member->name) : name_to_python(name), *result = NULL;
    if (text && !member && table->has_get) {
        result = PyObject_CallMethod(self, "_get", "(O)", text);
        if (result == Py_None) Py_CLEAR(result); /* It declined. */
    }
    if (!result && !PyErr_Occurred() &&
        (member || (may_be_ours && has_attribute(table, self, text)))) {
        attributes_being_read++;
        result = PyObject_CallMethod(table->description, "read", "OO", self, text);
        attributes_being_read--;
    }
    bool handled = result && give_result(&(Signature){.give_result = Py_None}, result, destination);
    if (PyErr_Occurred()) report_exception();
    Py_XDECREF(result);
    Py_XDECREF(text);
    script_instance_leave(self, gil);
    return handled;
}

static VariantType property_type(void *instance, GDExtensionConstStringNamePtr name,
                                 GDExtensionBool *exists) {
    const Member *member = find_member(instance, name);
    *exists = member && member->kind == MEMBER_PROPERTY;
    return *exists ? member->type : TYPE(NIL);
}

static void describe(void *data, GDExtensionBool *described, GDExtensionStringPtr empty_string) {
    const ScriptInstance *instance = data;
    PyGILState_STATE gil;
    *described = false;
    PyObject *self = script_instance_enter(instance, &gil);
    if (!self) return;
    PyObject *text = PyObject_CallMethod(instance->table->description, "text_of", "O", self);
    *described = text && text != Py_None && string_from_python(text, empty_string);
    if (PyErr_Occurred()) report_exception();
    Py_XDECREF(text);
    script_instance_leave(self, gil);
}

static GDExtensionObjectPtr get_owner(void *data) { return ((ScriptInstance *)data)->owner; }
static GDExtensionObjectPtr get_script(void *data) { return ((ScriptInstance *)data)->script; }
static GDExtensionObjectPtr get_language(void *data) { return ((ScriptInstance *)data)->language; }

static const GDExtensionScriptInstanceInfo3 CALLBACKS = {
    .set_func = set_property,
    .get_func = get_property,
    .get_property_list_func = list_properties,
    .free_property_list_func = free_property_list,
    .get_owner_func = get_owner,
    .get_method_list_func = list_methods,
    .free_method_list_func = free_method_list,
    .get_property_type_func = property_type,
    .has_method_func = has_method,
    .call_func = call_method,
    .notification_func = notify,
    .to_string_func = describe,
    .refcount_incremented_func = balance,
    .refcount_decremented_func = reference_dropped,
    .get_script_func = get_script,
    .get_language_func = get_language,
    .free_func = free_instance,
};

PyObject *py_attach(PyObject *module, PyObject *arguments) {
    PyObject *self, *script, *language, *capsule;
    ScriptInstance fields = {.owns_wrapper = true};
    if (!PyArg_ParseTuple(arguments, "OOOO", &self, &script, &language, &capsule) ||
        !(fields.owner = unwrap(self)) || !(fields.script = unwrap(script)) ||
        !(fields.language = unwrap(language)) ||
        !(fields.table = PyCapsule_GetPointer(capsule, TABLE_CAPSULE))) {
        return NULL;
    }
    ScriptInstance *instance = malloc(sizeof *instance);
    if (!instance) return PyErr_NoMemory();
    *instance = fields;
    instance->wrapper = (Wrapper *)Py_NewRef(self);
    instance->script_wrapper = Py_NewRef(script);
    instance->wrapper->script_instance = instance;
    /* The object owns the instance from here on, and ends it through `free_instance`. */
    void *engine_instance = engine.script_instance_create3(&CALLBACKS, instance);
    instance->in_engine = engine_instance;
    engine.object_set_script_instance(instance->owner, engine_instance);
    if (instance->wrapper->owns_reference) balance(instance);
    return PyLong_FromVoidPtr(engine_instance);
}

PyObject *py_replace_members(PyObject *module, PyObject *arguments) {
    Wrapper *wrapper;
    PyObject *capsule;
    if (!PyArg_ParseTuple(arguments, "O!O", wrapper_type, &wrapper, &capsule)) return NULL;
    const MemberTable *table = PyCapsule_GetPointer(capsule, TABLE_CAPSULE);
    if (!table) return NULL;
    if (wrapper->script_instance) wrapper->script_instance->table = table;
    return Py_NewRef(Py_None);
}
