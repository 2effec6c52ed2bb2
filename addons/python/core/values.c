/* The Python types for the engine's built-in values: their storage, construction and members.
 * Their methods and constants are added from the API data, in godot_bridge/engine/values.py. */
#include "binding.h"

#include <stddef.h>
#include <structmember.h>

#define MEMBERS_MAX 14

typedef struct {
    size_t inline_bytes; /* 0 for a boxed type. */
    int scalar_count;    /* The first members that are plain numbers, in memory order. */
    int field_count;     /* The first members that make up the value, for iteration. */
    bool is_integer;
    const char *members[MEMBERS_MAX];
} Layout;

static const Layout LAYOUTS[TYPE_COUNT] = {
    [TYPE(VECTOR2)] = {8, 2, 2, false, {"x", "y"}},
    [TYPE(VECTOR2I)] = {8, 2, 2, true, {"x", "y"}},
    [TYPE(RECT2)] = {16, 0, 2, false, {"position", "size", "end"}},
    [TYPE(RECT2I)] = {16, 0, 2, true, {"position", "size", "end"}},
    [TYPE(VECTOR3)] = {12, 3, 3, false, {"x", "y", "z"}},
    [TYPE(VECTOR3I)] = {12, 3, 3, true, {"x", "y", "z"}},
    [TYPE(TRANSFORM2D)] = {24, 0, 3, false, {"x", "y", "origin"}},
    [TYPE(VECTOR4)] = {16, 4, 4, false, {"x", "y", "z", "w"}},
    [TYPE(VECTOR4I)] = {16, 4, 4, true, {"x", "y", "z", "w"}},
    [TYPE(PLANE)] = {16, 4, 4, false, {"x", "y", "z", "d", "normal"}},
    [TYPE(QUATERNION)] = {16, 4, 4, false, {"x", "y", "z", "w"}},
    [TYPE(AABB)] = {24, 0, 2, false, {"position", "size", "end"}},
    [TYPE(BASIS)] = {36, 0, 3, false, {"x", "y", "z"}},
    [TYPE(TRANSFORM3D)] = {48, 0, 2, false, {"basis", "origin"}},
    [TYPE(PROJECTION)] = {64, 0, 4, false, {"x", "y", "z", "w"}},
    [TYPE(COLOR)] = {16,
                     4,
                     4,
                     false,
                     {"r", "g", "b", "a", "r8", "g8", "b8", "a8", "h", "s", "v", "ok_hsl_h",
                      "ok_hsl_s", "ok_hsl_l"}},
    [TYPE(RID)] = {8, 0, 0, false, {NULL}},
};

typedef struct {
    PyObject *text;
    const StringName *engine_name;
} MemberName;

/* Python keeps pointers into these for as long as the types live. */
static struct {
    PyTypeObject *type;
    char name[32];
    PyMemberDef scalars[MEMBERS_MAX + 1];
    PyGetSetDef computed[MEMBERS_MAX + 1];
    MemberName names[MEMBERS_MAX];
} classes[TYPE_COUNT];

PyTypeObject *value_base_type;
static Value *boxed_values; /* A list of all that are alive, to empty them at shutdown. */

static Value *allocate(VariantType type) {
    Value *value = PyObject_Malloc(sizeof *value);
    if (!value) return (Value *)PyErr_NoMemory();
    PyObject_Init((PyObject *)value, classes[type].type);
    value->type = type;
    value->is_key = false;
    value->member = NULL;
    return value;
}

PyObject *value_from_variant(const Variant *variant, VariantType type) {
    Value *value = allocate(type);
    if (!value) return NULL;
    if (LAYOUTS[type].inline_bytes) {
        engine.unbox[type](value->reals, (Variant *)variant);
    } else {
        engine.variant_new_copy(&value->boxed.variant, variant);
        value->boxed.previous = NULL;
        value->boxed.next = boxed_values;
        if (boxed_values) boxed_values->boxed.previous = value;
        boxed_values = value;
    }
    return (PyObject *)value;
}

bool is_inline(VariantType type) { return LAYOUTS[type].inline_bytes; }

const void *inline_contents(PyObject *value, VariantType type) {
    bool matches = is_inline(type) && Py_IS_TYPE(value, classes[type].type);
    return matches ? ((Value *)value)->reals : NULL;
}

PyObject *value_from_contents(const void *contents, VariantType type) {
    Value *value = allocate(type);
    if (value) memcpy(value->reals, contents, LAYOUTS[type].inline_bytes);
    return (PyObject *)value;
}

void value_to_variant(const Value *value, Variant *out) {
    if (LAYOUTS[value->type].inline_bytes) {
        engine.box[value->type](out, (void *)value->reals);
    } else {
        engine.variant_new_copy(out, &value->boxed.variant);
    }
}

static void value_dealloc(PyObject *self) {
    Value *value = (Value *)self;
    if (!LAYOUTS[value->type].inline_bytes) {
        Value *previous = value->boxed.previous, *next = value->boxed.next;
        *(previous ? &previous->boxed.next : &boxed_values) = next;
        if (next) next->boxed.previous = previous;
        engine.variant_destroy(&value->boxed.variant);
    }
    if (value->member) {
        Py_DECREF(value->member);
        Py_XDECREF(value->whole);
    }
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF((PyObject *)type);
}

void release_boxed_values(void) {
    /* Emptying one value can free others, so each is held while it is visited. */
    for (Value *value = (Value *)Py_XNewRef((PyObject *)boxed_values); value;) {
        Variant contents = value->boxed.variant;
        variant_new_default(&value->boxed.variant, value->type);
        engine.variant_destroy(&contents);
        Value *next = (Value *)Py_XNewRef((PyObject *)value->boxed.next);
        Py_DECREF((PyObject *)value);
        value = next;
    }
}

/* The common case, Vector3(x, y, z), needs no help from the engine. */
static PyObject *new_from_scalars(VariantType type, PyObject *scalars) {
    Value *value = allocate(type);
    for (int index = 0; value && index < LAYOUTS[type].scalar_count; index++) {
        PyObject *scalar = PyTuple_GetItem(scalars, index);
        double number =
            PyLong_CheckExact(scalar) ? PyLong_AsDouble(scalar) : PyFloat_AsDouble(scalar);
        if (number == -1.0 && PyErr_Occurred()) {
            Py_CLEAR(value);
        } else if (!LAYOUTS[type].is_integer) {
            value->reals[index] = (float)number;
        } else if (number >= INT32_MIN && number <= INT32_MAX) {
            value->integers[index] = (int32_t)number;
        } else {
            PyErr_Format(PyExc_OverflowError, "%s holds 32-bit integers", type_names[type]);
            Py_CLEAR(value);
        }
    }
    return (PyObject *)value;
}

static bool construct(VariantType type, PyObject *tuple, Variant *out) {
    if (is_packed(type) && PyTuple_Size(tuple) == 1) {
        return to_variant(PyTuple_GetItem(tuple, 0), type, out);
    }
    Arguments arguments;
    if (!arguments_from_tuple(&arguments, tuple)) return false;
    GDExtensionCallError error = {0};
    engine.variant_construct(type, out, arguments.pointers, arguments.count, &error);
    arguments_destroy(&arguments);
    if (error.error)
        PyErr_Format(PyExc_TypeError, "no %s is made from %R", type_names[type], tuple);
    return !error.error;
}

static PyObject *value_new(PyTypeObject *python_type, PyObject *tuple, PyObject *keywords) {
    if (keywords && PyDict_Size(keywords)) {
        PyObject *ordered =
            PyObject_CallFunctionObjArgs(hooks.by_position, python_type, tuple, keywords, NULL);
        PyObject *value = ordered ? value_new(python_type, ordered, NULL) : NULL;
        Py_XDECREF(ordered);
        return value;
    }
    VariantType type = TYPE(VECTOR2);
    while (classes[type].type != python_type) type++; /* These types have no subclasses. */
    int scalar_count = LAYOUTS[type].scalar_count;
    if (scalar_count && PyTuple_Size(tuple) == scalar_count) return new_from_scalars(type, tuple);
    Variant variant;
    if (!construct(type, tuple, &variant)) return NULL;
    PyObject *value = value_from_variant(&variant, type);
    engine.variant_destroy(&variant);
    return value;
}

static PyObject *get_computed(PyObject *self, void *closure) {
    const MemberName *name = closure;
    Variant whole, member;
    GDExtensionBool valid;
    value_to_variant((Value *)self, &whole);
    engine.variant_get_named(&whole, name->engine_name, &member, &valid);
    engine.variant_destroy(&whole);
    PyObject *part = consume_variant(&member);
    if (part) remember_origin(part, self, name->text);
    return part;
}

static int set_computed(PyObject *self, PyObject *new_value, void *name) {
    Value *value = (Value *)self;
    Variant whole, member;
    GDExtensionBool valid;
    if (!new_value) {
        PyErr_SetString(PyExc_TypeError, "a member cannot be deleted");
        return -1;
    }
    if (!to_variant(new_value, TYPE_ANY, &member)) return -1;
    value_to_variant(value, &whole);
    engine.variant_set_named(&whole, ((MemberName *)name)->engine_name, &member, &valid);
    engine.unbox[value->type](value->reals, &whole);
    engine.variant_destroy(&whole);
    engine.variant_destroy(&member);
    return valid || raise_wrong_type(new_value, "a value of the member's own type") ? 0 : -1;
}

static Py_ssize_t value_length(PyObject *self) {
    Value *value = (Value *)self;
    if (!is_packed(value->type)) return LAYOUTS[value->type].field_count;
    return container_size(value->type, engine.contents[value->type](&value->boxed.variant));
}

static PyObject *value_item(PyObject *self, Py_ssize_t index) {
    Value *value = (Value *)self;
    const Layout *layout = &LAYOUTS[value->type];
    if (index < 0 || index >= value_length(self)) {
        PyErr_SetString(PyExc_IndexError, "index out of range");
        return NULL;
    }
    if (layout->scalar_count) {
        return layout->is_integer ? PyLong_FromLong(value->integers[index])
                                  : PyFloat_FromDouble(value->reals[index]);
    }
    if (layout->field_count) return get_computed(self, &classes[value->type].names[index]);
    Variant element;
    GDExtensionBool valid, out_of_bounds;
    engine.variant_get_indexed(&value->boxed.variant, index, &element, &valid, &out_of_bounds);
    return consume_variant(&element);
}

static int value_set_item(PyObject *self, Py_ssize_t index, PyObject *given) {
    VariantType type = ((Value *)self)->type;
    if (!is_inline(type)) {
        PyErr_Format(PyExc_TypeError, "a %s cannot be changed by index", type_names[type]);
    } else if (index < 0 || index >= value_length(self)) {
        PyErr_SetString(PyExc_IndexError, "index out of range");
    } else {
        return value_set_member(self, classes[type].names[index].text, given);
    }
    return -1;
}

PyObject *py_value_constant(PyObject *module, PyObject *arguments) {
    int type;
    PyObject *text;
    if (!PyArg_ParseTuple(arguments, "iU", &type, &text)) return NULL;
    const StringName *name = lasting_name(text);
    if (!name) return NULL;
    Variant constant;
    engine.variant_get_constant_value(type, name, &constant);
    return consume_variant(&constant);
}

static bool define_class(PyObject *module, VariantType type) {
    const Layout *layout = &LAYOUTS[type];
    for (int index = 0; index < MEMBERS_MAX && layout->members[index]; index++) {
        const char *member = layout->members[index];
        MemberName *name = &classes[type].names[index];
        if (!(name->text = PyUnicode_InternFromString(member))) return false;
        if (index < layout->scalar_count) {
            Py_ssize_t offset = offsetof(Value, reals) + index * sizeof(float);
            classes[type].scalars[index] =
                (PyMemberDef){member, layout->is_integer ? T_INT : T_FLOAT, offset, 0, NULL};
            continue;
        }
        if (!(name->engine_name = lasting_name(name->text))) return false;
        classes[type].computed[index - layout->scalar_count] =
            (PyGetSetDef){member, get_computed, set_computed, NULL, name};
    }
    bool is_sequence = layout->field_count || is_packed(type);
    PyType_Slot slots[] = {
        {Py_tp_new, value_new},
        {Py_tp_dealloc, value_dealloc},
        {Py_tp_members, classes[type].scalars},
        {Py_tp_getset, classes[type].computed},
        {is_sequence ? Py_sq_length : 0, value_length}, /* A zero ends the list here. */
        {Py_sq_item, value_item},
        {Py_sq_ass_item, value_set_item},
        {Py_tp_iter, PySeqIter_New},
        {0, NULL},
    };
    /* Containers cross as lists and dicts. These two classes hold one that stays the engine's. */
    const char *name = type == TYPE(ARRAY)        ? "Array"
                       : type == TYPE(DICTIONARY) ? "Dictionary"
                                                  : type_names[type];
    snprintf(classes[type].name, sizeof classes[type].name, "godot.%s", name);
    PyType_Spec spec = {classes[type].name, sizeof(Value), 0, Py_TPFLAGS_DEFAULT, slots};
    classes[type].type =
        (PyTypeObject *)PyType_FromSpecWithBases(&spec, (PyObject *)value_base_type);
    return classes[type].type && PyModule_AddType(module, classes[type].type) == 0;
}

bool values_init(PyObject *module) {
    unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION;
    PyType_Spec spec = {"_godot.Value", sizeof(Value), 0, flags, value_operator_slots};
    value_base_type = (PyTypeObject *)PyType_FromSpec(&spec);
    if (!value_base_type || PyModule_AddType(module, value_base_type)) return false;
    for (VariantType type = TYPE(VECTOR2); type < TYPE_COUNT; type++) {
        if (type != TYPE(OBJECT) && !define_class(module, type)) return false;
    }
    return true;
}
