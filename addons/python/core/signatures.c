/* Calls from the engine into a Python function, whose annotations hold as GDScript's types do.
 *
 * Every such call comes this way, be it from GDScript, a signal, a tween or a peer. A value that
 * already has its parameter's type runs no Python on its way.
 */
#include "binding.h"

Signature *signature_from(PyObject *source) {
    Signature fields = {.source = source};
    PyObject *parameters;
    if (!source || !PyArg_ParseTuple(source, "iiO!iOp", &fields.required_count, &fields.count_max,
                                     &PyTuple_Type, &parameters, &fields.result_type,
                                     &fields.give_result, &fields.is_rpc)) {
        Py_XDECREF(source);
        return NULL;
    }
    fields.count = PyTuple_Size(parameters);
    Signature *signature = malloc(sizeof fields + fields.count * sizeof *fields.parameters);
    bool is_read = signature || PyErr_NoMemory();
    if (signature) *signature = fields;
    for (Py_ssize_t index = 0; is_read && index < fields.count; index++) {
        TypedParameter *parameter = &signature->parameters[index];
        is_read = PyArg_ParseTuple(PyTuple_GetItem(parameters, index), "ipO", &parameter->type,
                                   &parameter->allows_none, &parameter->take);
    }
    if (is_read) return signature;
    Py_DECREF(source);
    free(signature);
    return NULL;
}

/* The engine's own rules, which GDScript follows: 10 is `true`, and text is no number. */
static bool convert_implicitly(const Variant *given, VariantType type, Variant *out) {
    VariantType actual = engine.variant_get_type(given);
    if (engine.variant_can_convert_strict(actual, type)) {
        GDExtensionCallError error = {0};
        engine.variant_construct(type, out, (const void *[]){given}, 1, &error);
        if (!error.error) return true;
    }
    PyErr_Format(PyExc_TypeError, "expected %s, got %s", type_names[type],
                 actual == TYPE(NIL) ? "None" : type_names[actual]);
    return false;
}

static PyObject *receive(const Variant *given, VariantType type, FromEngine fetch) {
    if (type == TYPE_ANY || type == engine.variant_get_type(given)) return fetch(given);
    Variant converted;
    return convert_implicitly(given, type, &converted) ? consume_variant(&converted) : NULL;
}

static PyObject *take_argument(const Variant *given, const TypedParameter *parameter,
                               FromEngine fetch) {
    VariantType actual = engine.variant_get_type(given);
    if (actual == TYPE(NIL) && parameter->allows_none) return Py_NewRef(Py_None);
    PyObject *value = actual == TYPE(CALLABLE) ? opaque_contents(given) : NULL;
    if (value) return value;
    value = receive(given, parameter->type, fetch);
    if (!value || parameter->take == Py_None) return value;
    PyObject *taken = PyObject_CallFunctionObjArgs(parameter->take, value, NULL);
    Py_DECREF(value);
    return taken;
}

static const TypedParameter *parameter_at(const Signature *signature, int64_t index) {
    return &signature->parameters[index < signature->count ? index : signature->count - 1];
}

/* The caller words a refusal from two Variant types. Where those say nothing, as in "from int to
 * int" for an Enum or "to Nil" for a union, the exception is printed first. It stays set. */
static void explain_refusal(const Variant *given, VariantType expected, int64_t index) {
    bool looks_right = engine.variant_can_convert_strict(engine.variant_get_type(given), expected);
    if (expected == TYPE(OBJECT) || !(looks_right || expected == TYPE_ANY)) return;
    PyObject *exception = take_exception();
    Py_XDECREF(PyObject_CallFunction(hooks.explain_refusal, "iO", (int)index, exception));
    PyErr_Restore(PyObject_Type(exception), exception, PyException_GetTraceback(exception));
}

PyObject *take_arguments(const Signature *signature, const GDExtensionConstVariantPtr *variants,
                         int64_t count, FromEngine fetch, GDExtensionCallError *error) {
    bool too_few = count < signature->required_count;
    if (too_few || count > signature->count_max) {
        error->error = too_few ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                               : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS;
        error->expected = too_few ? signature->required_count : signature->count_max;
        return PyErr_Format(PyExc_TypeError, "it takes %d argument(s), and was given %d",
                            error->expected, (int)count);
    }
    PyObject *tuple = PyTuple_New(count);
    for (int64_t index = 0; tuple && index < count; index++) {
        const TypedParameter *parameter = parameter_at(signature, index);
        PyObject *value = take_argument(variants[index], parameter, fetch);
        if (!value || PyTuple_SetItem(tuple, index, value)) {
            explain_refusal(variants[index], parameter->type, index);
            *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, (int32_t)index,
                                            parameter->type};
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

/* Calls itself once for each packed array from `first` on, to keep a copy of it on the stack. */
PyObject *call_taken(const Signature *signature, PyObject *function, PyObject *arguments,
                     const GDExtensionConstVariantPtr *variants, Py_ssize_t first) {
    for (Py_ssize_t index = first; index < PyTuple_Size(arguments); index++) {
        VariantType type = engine.variant_get_type(variants[index]);
        if (!is_packed(type) || type == TYPE(PACKED_BYTE_ARRAY)) continue; /* Bytes are fixed. */
        VariantType declared = parameter_at(signature, index)->type;
        PyObject *copy = PyTuple_GetItem(arguments, index);
        bool is_in_usual_form =
            type == TYPE(PACKED_STRING_ARRAY) ? PyList_Check(copy) : PyObject_CheckBuffer(copy);
        if (!is_in_usual_form || (declared != type && declared != TYPE_ANY)) continue;
        Variant packed, before;
        engine.variant_new_copy(&packed, variants[index]);
        call_on(&packed, "duplicate", NULL, &before);
        PyObject *returned = call_taken(signature, function, arguments, variants, index + 1);
        if (returned && !copy_edit_back(copy, &before, &packed)) report_exception();
        engine.variant_destroy(&before);
        engine.variant_destroy(&packed);
        return returned;
    }
    return PyObject_Call(function, arguments, NULL);
}

bool convert_in_place(Variant *variant, VariantType type) {
    if (type == TYPE_ANY || engine.variant_get_type(variant) == type) return true;
    Variant given = *variant;
    bool is_converted = convert_implicitly(&given, type, variant);
    engine.variant_destroy(&given);
    return is_converted;
}

bool give_result(const Signature *signature, PyObject *returned, Variant *destination) {
    bool is_bytes = signature->result_type == TYPE(PACKED_BYTE_ARRAY);
    bool is_plain = signature->give_result == Py_None || (is_bytes && PyBytes_CheckExact(returned));
    PyObject *value = is_plain
                          ? Py_NewRef(returned)
                          : PyObject_CallFunctionObjArgs(signature->give_result, returned, NULL);
    VariantType type = signature->result_type;
    if (type == TYPE(OBJECT) && value == Py_None) type = TYPE_ANY; /* Plain null, as GDScript's. */
    Variant result;
    bool is_given = value && (type == TYPE_ANY ? lend(value, Py_None, &result)
                                               : to_variant(value, type, &result) &&
                                                     convert_in_place(&result, type));
    Py_XDECREF(value);
    if (is_given) variant_replace(destination, result);
    return is_given;
}

PyObject *py_convert(PyObject *module, PyObject *arguments) {
    PyObject *value;
    VariantType type;
    Variant variant;
    if (!PyArg_ParseTuple(arguments, "Oi", &value, &type)) return NULL;
    /* A numpy array does not say which packed type it is. */
    VariantType known_type = is_packed(type) && !is_value(value) ? type : TYPE_ANY;
    if (!to_variant(value, known_type, &variant) || !convert_in_place(&variant, type)) return NULL;
    return consume_variant(&variant);
}
