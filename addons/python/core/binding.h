/* What the core's files share.
 *
 * Unless a comment says otherwise: the caller holds the GIL; a returned PyObject is a new
 * reference; NULL or false means that a Python exception is set; and a Variant passed as `out` is
 * uninitialised before the call, and the caller's to destroy only after a successful one.
 */
#pragma once

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine.h"

/* module.c */

/* False before start-up and after shutdown, when the engine may still call us. Needs no GIL. */
extern atomic_bool python_is_running;

/* The functions of `_godot`, and how each takes its arguments. _godot.pyi says what they do. */
#define MODULE_FUNCTIONS(X)                                                                        \
    X(as_property, VARARGS)                                                                        \
    X(add_cell, VARARGS)                                                                           \
    X(attach, VARARGS)                                                                             \
    X(cast_rays, VARARGS)                                                                          \
    X(construct, VARARGS)                                                                          \
    X(convert, VARARGS)                                                                            \
    X(create_placeholder, VARARGS)                                                                 \
    X(current, O)                                                                                  \
    X(get_item, VARARGS)                                                                           \
    X(get_rest_infos, VARARGS)                                                                     \
    X(get_transforms, VARARGS)                                                                     \
    X(install_hooks, NOARGS)                                                                       \
    X(instance_address, O)                                                                         \
    X(interrupt_main_thread, O)                                                                    \
    X(is_alive, O)                                                                                 \
    X(lend, VARARGS)                                                                               \
    X(member_table, VARARGS)                                                                       \
    X(objects_being_called, NOARGS)                                                                \
    X(opaque, O)                                                                                   \
    X(print_script_error, VARARGS)                                                                 \
    X(register_class, VARARGS)                                                                     \
    X(release_at_frame_end, O)                                                                     \
    X(release_references, NOARGS)                                                                  \
    X(replace_members, VARARGS)                                                                    \
    X(retire, O)                                                                                   \
    X(scripted_objects, NOARGS)                                                                    \
    X(set_item, VARARGS)                                                                           \
    X(singleton, O)                                                                                \
    X(update_placeholder, VARARGS)                                                                 \
    X(value_constant, VARARGS)                                                                     \
    X(watch_packed, VARARGS)                                                                       \
    X(wrap_as, VARARGS)                                                                            \
    X(write_profile_row, VARARGS)
#define DECLARE(name, takes) PyObject *py_##name(PyObject *module, PyObject *given);
MODULE_FUNCTIONS(DECLARE)
#undef DECLARE

/* The parts that are written in Python: a module of godot_bridge, and a function in it. */
#define HOOKS(X)                                                                                   \
    X("calls.bound_methods", as_callable)                                                          \
    X("calls.bound_methods", suit_arguments)                                                       \
    X("calls.links", apply_edit)                                                                   \
    X("calls.links", repack)                                                                       \
    X("calls.signatures", explain_refusal)                                                         \
    X("calls.signatures", signature_of)                                                            \
    X("engine.classes", class_named)                                                               \
    X("engine.conversion", as_packed)                                                              \
    X("engine.conversion", empty_packed)                                                           \
    X("engine.conversion", simplify)                                                               \
    X("engine.coroutines", run_for_engine)                                                         \
    X("engine.errors", report)                                                                     \
    X("engine.foreign", foreign_class)                                                             \
    X("engine.keywords", by_position)
typedef struct {
#define DECLARE(module, name) PyObject *name;
    HOOKS(DECLARE)
#undef DECLARE
} Hooks;
extern Hooks hooks;
extern PyObject *bound_method_type, *coroutine_type;

/* Steals what a call from the engine returned, which may be NULL. A coroutine is started, and
 * gives way to its result or to a Signal for that, after `give` unless that is None. Anything else
 * comes back as it is. */
PyObject *start_if_coroutine(PyObject *returned, PyObject *give);

/* Returns the current exception, and clears it. Python has this from 3.12 on. */
PyObject *take_exception(void);
/* Hands the current exception to the engine's error channel, and clears it. */
void report_exception(void);

/* text.c */

bool string_from_python(PyObject *text, String *uninitialized);
bool name_from_python(PyObject *text, StringName *uninitialized);
PyObject *string_to_python(const String *string);
PyObject *name_to_python(const StringName *name);
/* A name that lasts until shutdown. Only for names from source code, whose number is bounded. */
const StringName *lasting_name(PyObject *text);
const StringName *lasting_name_from_utf8(const char *text);
/* For an exact str. Valid only until the next call. */
const StringName *recent_name(PyObject *text);
void release_names(void);

/* to_engine.c and from_engine.c */

typedef bool (*ToEngine)(PyObject *value, VariantType expected, Variant *out);
typedef PyObject *(*FromEngine)(const Variant *variant);

bool to_variant(PyObject *value, VariantType expected, Variant *out);
/* For a list, a tuple or a dict. */
bool to_container(PyObject *container, VariantType item_type, ToEngine convert_item, Variant *out);
bool to_array(PyObject *sequence, VariantType element_type, Variant *out);
bool raise_wrong_type(PyObject *value, const char *expected);
PyObject *from_variant(const Variant *variant);
/* For a bare value of a type that `is_plain_result`. */
PyObject *from_plain(int type, const void *contents);
/* For an Array or a Dictionary. */
PyObject *from_container(const Variant *container, FromEngine convert_item);
/* For a Dictionary from a source that, unless it is empty, always gives the same keys in the same
 * order. They are converted once, into `*blank`, which starts as NULL and is the caller's. */
PyObject *from_record(void *dictionary, PyObject **blank);
/* Converts, then destroys the Variant whatever the outcome. */
PyObject *consume_variant(Variant *variant);
PyObject *tuple_from_variants(const GDExtensionConstVariantPtr *variants, int64_t count);
/* Converts a Python call's result, which it steals, over an initialised Variant.
 * Reports the exception, and leaves none set, if the call or the conversion failed. */
bool deliver_result(PyObject *result, Variant *destination);

/* container_edits.c */

/* For a method of one argument or none. `out` may be NULL if it returns nothing. */
void call_on(const Variant *container, const char *method, const Variant *argument, Variant *out);
int64_t size_of(const Variant *container);
/* Returns the slice of `before` that was replaced, and the items that took its place. */
PyObject *edit_of_array(const Variant *before, const Variant *now);
/* Returns a dict of the entries that were removed or replaced, and one of those that are new. */
PyObject *edit_of_dictionary(const Variant *before, const Variant *now);
/* Gives a shallow copy packed arrays of its own, so that an edit to one shows, and returns how many
 * elements they have. `own` is its twin in Python. `*types` starts as NULL, and if there are any,
 * becomes a dict from the id of each one's twin to its Variant type. */
int64_t detach_packed_items(Variant *snapshot, PyObject *own, PyObject **types);
/* `copy` was made of `packed` when that equalled `before`. */
bool copy_edit_back(PyObject *copy, const Variant *before, Variant *packed);

/* links.c */

extern struct Link *newest_link; /* NULL nearly always, and then there is nothing to reconcile. */
extern bool has_lent;            /* Set by each loan, for whoever wants to clear it. */
extern int attributes_being_read; /* A tuple in one is lent read-only: an edit would be lost. */

bool links_init(void);
/* As `to_variant` and `from_variant`, but a container stays linked to its counterpart. `kind` gives
 * the Array or Dictionary its type, and may be None. */
bool lend(PyObject *value, PyObject *kind, Variant *out);
PyObject *borrow(const Variant *variant);
/* The containers inside it are copied. */
PyObject *borrow_outermost(const Variant *variant);
/* For whenever control passes between Python and the engine. Reports its own exceptions. */
void reconcile_links(void);
void reconcile_links_at_frame_end(void);
void release_links(void);

/* signatures.c */

typedef struct {
    VariantType type;
    int allows_none;
    PyObject *take; /* Checks and converts what `type` cannot say, or is None. */
} TypedParameter;

/* A Signature of godot_bridge/calls/signatures.py, unpacked. */
typedef struct {
    PyObject *source; /* Owned. The other objects are borrowed from it. */
    int required_count, count_max;
    VariantType result_type;
    PyObject *give_result;
    int is_rpc;
    Py_ssize_t count;
    TypedParameter parameters[]; /* The last also stands for any after it. */
} Signature;

/* Steals `source`, which may be NULL. The result is from malloc. */
Signature *signature_from(PyObject *source);
/* Returns a tuple. A refusal sets `error`, as well as an exception. `fetch` is `borrow`, or
 * `from_variant` if nobody could see an edit. */
PyObject *take_arguments(const Signature *signature, const GDExtensionConstVariantPtr *variants,
                         int64_t count, FromEngine fetch, GDExtensionCallError *error);
/* Calls with what `take_arguments` returned, and copies back any edit to a packed array among
 * them, from `first` on. The signature is not read once the call has begun. */
PyObject *call_taken(const Signature *signature, PyObject *function, PyObject *arguments,
                     const GDExtensionConstVariantPtr *variants, Py_ssize_t first);
/* By GDScript's rules. Leaves `*variant` destroyed if it fails. */
bool convert_in_place(Variant *variant, VariantType type);
/* Converts over an initialised Variant. */
bool give_result(const Signature *signature, PyObject *returned, Variant *destination);

/* packed.c */

bool to_packed(PyObject *value, VariantType type, Variant *out);
PyObject *from_packed(VariantType type, const void *array);

/* values.c, value_operators.c and value_changes.c */

/* A math type, stored inline, or an engine value that owns memory, kept boxed in a Variant. */
typedef struct Value {
    PyObject_HEAD VariantType type;
    bool is_key; /* It has been hashed, and so may not change. */
    /* Where it was read: that `member` of the value `whole`, or else of an object. Both are owned.
     * If `member` is NULL, the others are uninitialised. */
    PyObject *member, *whole;
    GDObjectInstanceID owner_id;
    union {
        float reals[16];
        int32_t integers[4];
        struct {
            Variant variant;
            struct Value *previous, *next;
        } boxed;
    };
} Value;

extern PyTypeObject *value_base_type;
extern PyType_Slot value_operator_slots[];
static inline bool is_value(PyObject *object) {
    return PyObject_TypeCheck(object, value_base_type);
}
bool values_init(PyObject *module);
PyObject *value_from_variant(const Variant *variant, VariantType type);
bool is_inline(VariantType type);
/* The numbers inside a value of an inline type. NULL, with no exception, for anything else. */
const void *inline_contents(PyObject *value, VariantType type);
PyObject *value_from_contents(const void *contents, VariantType inline_type);
void value_to_variant(const Value *value, Variant *out);
void release_boxed_values(void);
/* Python's own function, which it has from 3.14 on and outside the limited API. */
extern int (*is_unique_temporary)(PyObject *);
/* For a new `part`. Does nothing unless that is a value with members. */
void remember_origin(PyObject *part, PyObject *holder, PyObject *member);
int value_set_member(PyObject *self, PyObject *member, PyObject *given);

/* objects.c */

typedef struct ScriptInstance ScriptInstance;

/* Python's view of an engine Object. It owns one reference to a RefCounted, and nothing else. */
typedef struct Wrapper {
    PyObject_HEAD GDObjectInstanceID id;
    bool owns_reference;
    bool retired;          /* Its script is gone, so look-ups by id pass over it. */
    int calls_in_progress; /* From the engine, which will use the object again on return. */
    ScriptInstance *script_instance;
    struct Wrapper *next_in_bucket;
} Wrapper;

extern PyTypeObject *wrapper_type;
extern PyObject *freed_object_error;
static inline bool is_wrapper(PyObject *object) { return PyObject_TypeCheck(object, wrapper_type); }
bool objects_init(PyObject *module);
/* None for an id that names no living object. */
PyObject *wrap_id(GDObjectInstanceID id);
PyObject *wrap_object(GDExtensionObjectPtr object);
void *raise_freed(PyObject *wrapper);
/* Raises TypeError for a non-wrapper, and FreedObjectError if the object is gone. */
GDExtensionObjectPtr unwrap(PyObject *wrapper);
void release_object_references(void);

/* arguments.c */

#define ARGUMENTS_MAX 32

typedef struct {
    VariantType type, element_type;
    PyObject *name, *class_name; /* Borrowed from the method's description. */
    PyObject *required_class;    /* Looked up on first use. */
} Parameter;

typedef struct {
    int count;
    Variant values[ARGUMENTS_MAX];
    GDExtensionConstVariantPtr pointers[ARGUMENTS_MAX];
} Arguments;

/* Those beyond the parameters may be of any type. */
bool arguments_convert(Arguments *out, PyObject *const *given, Py_ssize_t count,
                       Parameter *parameters, Py_ssize_t parameter_count, PyObject *callee_name);
bool arguments_from_tuple(Arguments *out, PyObject *tuple);
void arguments_destroy(Arguments *arguments);

/* plain_calls.c */

typedef union {
    GDExtensionBool truth;
    int64_t integer;
    double real;
    GDExtensionObjectPtr object;
} PlainScalar;

typedef struct {
    PlainScalar scalars[ARGUMENTS_MAX];
    GDExtensionConstTypePtr pointers[ARGUMENTS_MAX];
} PlainArguments;

/* Sets no exception: false only means that the arguments need converting. */
bool plain_arguments(PlainArguments *out, PyObject *const *given, const Parameter *parameters,
                     Py_ssize_t count);
bool is_plain_result(int type);

/* methods.c */

bool methods_init(PyObject *module);

/* callables.c */

bool to_callable(PyObject *function, Variant *out);
/* What `py_opaque` was given. NULL, with no exception, for any other Callable. */
PyObject *opaque_contents(const Variant *variant);

/* script_instance.c */

void release_abandoned_instances(void);

/* extension_classes.c */

void unregister_classes(void);
