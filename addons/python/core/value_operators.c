/* Arithmetic, comparison, hashing and printing of built-in values, all done by the engine. */
#include "binding.h"

#define OPERATOR(name) GDEXTENSION_VARIANT_OP_##name

static bool is_operand(PyObject *object) {
    return object == Py_None || is_value(object) || PyNumber_Check(object);
}

static PyObject *evaluate(GDExtensionVariantOperator operator, PyObject *left, PyObject *right) {
    if (!is_operand(left) || !is_operand(right)) return Py_NewRef(Py_NotImplemented);
    Variant first, second, result;
    if (!to_variant(left, TYPE_ANY, &first)) return NULL;
    if (!to_variant(right, TYPE_ANY, &second)) {
        engine.variant_destroy(&first);
        return NULL;
    }
    GDExtensionBool valid;
    engine.variant_evaluate(operator, &first, &second, &result, &valid);
    engine.variant_destroy(&first);
    engine.variant_destroy(&second);
    if (valid) return consume_variant(&result);

    /* An integer division by zero leaves its complaint in the result. */
    bool divided_by_zero = engine.variant_get_type(&result) == TYPE(STRING);
    engine.variant_destroy(&result);
    if (!divided_by_zero) return Py_NewRef(Py_NotImplemented);
    PyErr_SetString(PyExc_ZeroDivisionError, "integer vector division by zero");
    return NULL;
}

static PyObject *add(PyObject *a, PyObject *b) { return evaluate(OPERATOR(ADD), a, b); }
static PyObject *subtract(PyObject *a, PyObject *b) { return evaluate(OPERATOR(SUBTRACT), a, b); }
static PyObject *multiply(PyObject *a, PyObject *b) { return evaluate(OPERATOR(MULTIPLY), a, b); }
static PyObject *divide(PyObject *a, PyObject *b) { return evaluate(OPERATOR(DIVIDE), a, b); }
static PyObject *modulo(PyObject *a, PyObject *b) { return evaluate(OPERATOR(MODULE), a, b); }

static PyObject *evaluate_unary(GDExtensionVariantOperator operator, PyObject *self) {
    PyObject *result = evaluate(operator, self, Py_None);
    if (result != Py_NotImplemented) return result;
    Py_DECREF(result);
    raise_wrong_type(self, "a value that has a sign");
    return NULL;
}

static PyObject *negative(PyObject *self) { return evaluate_unary(OPERATOR(NEGATE), self); }
static PyObject *positive(PyObject *self) { return evaluate_unary(OPERATOR(POSITIVE), self); }

static PyObject *compare(PyObject *self, PyObject *other, int comparison) {
    static const GDExtensionVariantOperator operators[] = {
        [Py_LT] = OPERATOR(LESS),    [Py_LE] = OPERATOR(LESS_EQUAL),
        [Py_EQ] = OPERATOR(EQUAL),   [Py_NE] = OPERATOR(NOT_EQUAL),
        [Py_GT] = OPERATOR(GREATER), [Py_GE] = OPERATOR(GREATER_EQUAL),
    };
    if (!is_value(other)) return Py_NewRef(Py_NotImplemented);
    return evaluate(operators[comparison], self, other);
}

static int truth(PyObject *self) {
    Variant variant;
    value_to_variant((Value *)self, &variant);
    bool is_true = engine.variant_booleanize(&variant);
    engine.variant_destroy(&variant);
    return is_true;
}

static Py_hash_t hash(PyObject *self) {
    ((Value *)self)->is_key = true;
    Variant variant;
    value_to_variant((Value *)self, &variant);
    Py_hash_t code = engine.variant_hash(&variant) & INT32_MAX; /* Never -1, Python's error. */
    engine.variant_destroy(&variant);
    return code;
}

static PyObject *describe(PyObject *self) {
    Variant variant;
    String string = {NULL};
    value_to_variant((Value *)self, &variant);
    engine.variant_stringify(&variant, &string);
    PyObject *text = string_to_python(&string);
    engine.destroy[TYPE(STRING)](&string);
    engine.variant_destroy(&variant);
    return text;
}

PyType_Slot value_operator_slots[] = {
    {Py_nb_add, add},           {Py_nb_subtract, subtract},
    {Py_nb_multiply, multiply}, {Py_nb_true_divide, divide},
    {Py_nb_remainder, modulo},  {Py_nb_negative, negative},
    {Py_nb_positive, positive}, {Py_tp_richcompare, compare},
    {Py_nb_bool, truth},        {Py_tp_hash, hash},
    {Py_tp_str, describe},      {Py_tp_setattro, value_set_member},
    {0, NULL},
};
