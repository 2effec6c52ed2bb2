/* A Python object acting as an engine object's script instance.
 *
 * The engine asks an instance about every method, property and notification of its object. The
 * member table answers "not mine" without the GIL; Python is entered only for a script's own.
 */
#pragma once

#include "binding.h"

#define TABLE_CAPSULE "_godot.MemberTable"

typedef enum { MEMBER_METHOD, MEMBER_PROPERTY, MEMBER_SIGNAL, MEMBER_BASE_PROPERTY } MemberKind;

typedef struct {
    void *engine_name;
    PyObject *name; /* The attribute's. */
    MemberKind kind;
    VariantType type;     /* A property's. */
    Signature *signature; /* A method's, from its first call on. Needs the GIL. */
} Member;

/* Never freed, and any thread may search it. One is made each time a class is defined. */
typedef struct {
    PyObject *description; /* The ScriptClass of godot_bridge/language/script_class.py. */
    bool has_notification, has_get, has_set;
    Py_ssize_t count; /* Of the script's own members. */
    Member members[]; /* Those, then the engine class's properties, then one that is all zero. */
} MemberTable;

typedef struct Cell {
    void *engine_name; /* Of the method that reads or writes it. */
    Py_buffer number;
    struct Cell *next;
} Cell;

struct ScriptInstance {
    /* Owned, unless the wrapper holds the last reference to a RefCounted: see `balance`. */
    Wrapper *wrapper;
    bool owns_wrapper;
    GDExtensionObjectPtr owner, script, language;
    GDExtensionScriptInstancePtr in_engine;
    PyObject *script_wrapper; /* Owned: the script must outlive its instances. */
    const MemberTable *_Atomic table;
    Cell *_Atomic cells;
};

/* Needs no GIL. NULL, with no exception, if the script has no such member. */
Member *find_member(const ScriptInstance *instance, const StringName *name);
bool is_base_property(const MemberTable *table, const StringName *name);

/* Needs no GIL. False if no cell answers that call. */
bool answer_from_cell(const ScriptInstance *instance, const StringName *name,
                      const GDExtensionConstVariantPtr *variants, int64_t count, Variant *result);
void free_cells(ScriptInstance *instance);

/* Takes the GIL and returns the instance's Python object. If that is gone, returns NULL and does
 * not hold the GIL. The instance itself may be freed by any Python code that runs before `leave`.
 */
PyObject *script_instance_enter(const ScriptInstance *instance, PyGILState_STATE *gil);
void script_instance_leave(PyObject *self, PyGILState_STATE gil);

const GDExtensionPropertyInfo *list_properties(void *instance, uint32_t *count);
void free_property_list(void *instance, const GDExtensionPropertyInfo *list, uint32_t count);
const GDExtensionMethodInfo *list_methods(void *instance, uint32_t *count);
void free_method_list(void *instance, const GDExtensionMethodInfo *list, uint32_t count);
