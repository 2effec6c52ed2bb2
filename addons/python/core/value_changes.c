/* Changing a value in place: `v.x = 3`, and `node.position.x = 3`.
 *
 * A value that was read from a property, or from a member of another value, remembers which. If it
 * is changed while nothing holds it but the expression being evaluated, it is written back there.
 * One that a variable holds is a copy, as in GDScript.
 */
#include "binding.h"

int (*is_unique_temporary)(PyObject *);

/* Up to Python 3.13 the interpreter's stack owns a reference, so a variable would make two. Since
 * then it may borrow a variable's, and only the interpreter can tell. */
static bool is_temporary(PyObject *object) {
    return Py_REFCNT(object) == 1 && (!is_unique_temporary || is_unique_temporary(object));
}

void remember_origin(PyObject *part, PyObject *holder, PyObject *member) {
    if (!is_value(part) || !is_inline(((Value *)part)->type)) return;
    Value *value = (Value *)part;
    value->member = Py_NewRef(member);
    /* An object by its id: the collector cannot see through a value, and `self.start =
     * self.position` would be a cycle. */
    bool is_object = is_wrapper(holder);
    value->owner_id = is_object ? ((Wrapper *)holder)->id : 0;
    value->whole = is_object ? NULL : Py_NewRef(holder);
}

PyObject *py_as_property(PyObject *module, PyObject *arguments) {
    PyObject *given, *owner, *name;
    if (!PyArg_ParseTuple(arguments, "OOU", &given, &owner, &name)) return NULL;
    Value *value = (Value *)given;
    if (!is_wrapper(owner) || !is_value(given) || !is_inline(value->type)) return Py_NewRef(given);
    PyObject *copy = value_from_contents(value->reals, value->type);
    if (copy) remember_origin(copy, owner, name);
    return copy;
}

static int set_unless_key(Value *value, PyObject *member, PyObject *given) {
    if (!value->is_key) return PyObject_GenericSetAttr((PyObject *)value, member, given);
    const char *name = type_names[value->type];
    PyErr_Format(PyExc_TypeError,
                 "this %s has been used as a key of a dict or a set, which would lose it if it "
                 "changed; change a copy, as in `v = %s(v)`",
                 name, name);
    return -1;
}

static int write_back(Value *part) {
    if (!part->member) {
        PyErr_Format(PyExc_TypeError,
                     "this would change a copy of a %s that nothing keeps; put it in a variable, "
                     "change that, and assign it back",
                     type_names[part->type]);
        return -1;
    }
    if (part->whole) {
        if (set_unless_key((Value *)part->whole, part->member, (PyObject *)part)) return -1;
        return Py_REFCNT(part->whole) == 1 ? write_back((Value *)part->whole) : 0;
    }
    PyObject *owner = wrap_id(part->owner_id);
    int failed = -1;
    if (owner == Py_None) {
        PyErr_Format(freed_object_error, "the object with this %U has been freed", part->member);
    } else if (owner) {
        failed = PyObject_SetAttr(owner, part->member, (PyObject *)part);
    }
    Py_XDECREF(owner);
    return failed;
}

int value_set_member(PyObject *self, PyObject *member, PyObject *given) {
    bool goes_back = is_temporary(self);
    if (set_unless_key((Value *)self, member, given)) return -1;
    return goes_back ? write_back((Value *)self) : 0;
}
