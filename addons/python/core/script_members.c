/* What a script class declares, in the forms that the engine asks for. */
#include "script_instance.h"

PyObject *py_member_table(PyObject *module, PyObject *arguments) {
    PyObject *description, *members, *text;
    if (!PyArg_ParseTuple(arguments, "OO!", &description, &PyList_Type, &members)) return NULL;
    Py_ssize_t count = PyList_Size(members);
    MemberTable *table = calloc(1, sizeof *table + (count + 1) * sizeof(Member));
    if (!table) return PyErr_NoMemory();
    for (Py_ssize_t index = 0; index < count; index++) {
        Member *member = &table->members[index];
        const StringName *name = NULL;
        if (!PyArg_ParseTuple(PyList_GetItem(members, index), "UUii", &text, &member->name,
                              &member->kind, &member->type) ||
            !(name = lasting_name(text))) {
            free(table);
            return NULL;
        }
        Py_INCREF(member->name);
        member->engine_name = name->interned;
        table->count += member->kind != MEMBER_BASE_PROPERTY;
        if (member->kind != MEMBER_METHOD) continue;
        table->has_notification |= !PyUnicode_CompareWithASCIIString(member->name, "_notification");
        table->has_get |= !PyUnicode_CompareWithASCIIString(member->name, "_get");
        table->has_set |= !PyUnicode_CompareWithASCIIString(member->name, "_set");
    }
    table->description = Py_NewRef(description);
    return PyCapsule_New(table, TABLE_CAPSULE, NULL);
}

Member *find_member(const ScriptInstance *instance, const StringName *name) {
    MemberTable *table = (MemberTable *)instance->table;
    for (Py_ssize_t index = 0; index < table->count; index++) {
        if (table->members[index].engine_name == name->interned) return &table->members[index];
    }
    return NULL;
}

bool is_base_property(const MemberTable *table, const StringName *name) {
    const Member *known = &table->members[table->count];
    while (known->engine_name && known->engine_name != name->interned) known++;
    return known->engine_name;
}

/* The strings that one GDExtensionPropertyInfo points to. All zero is a valid, empty state. */
typedef struct {
    StringName name, class_name;
    String hint;
} PropertyTexts;

static bool fill_property(GDExtensionPropertyInfo *info, PropertyTexts *texts, PyObject *row) {
    PyObject *name, *class_name, *hint;
    info->name = &texts->name;
    info->class_name = &texts->class_name;
    info->hint_string = &texts->hint;
    return PyArg_ParseTuple(row, "UiUIUI", &name, &info->type, &class_name, &info->hint, &hint,
                            &info->usage) &&
           name_from_python(name, &texts->name) &&
           name_from_python(class_name, &texts->class_name) &&
           string_from_python(hint, &texts->hint);
}

const GDExtensionPropertyInfo *list_properties(void *data, uint32_t *count) {
    const ScriptInstance *instance = data;
    PyGILState_STATE gil;
    *count = 0;
    PyObject *self = script_instance_enter(instance, &gil);
    if (!self) return NULL;
    PyObject *rows = PyObject_CallMethod(instance->table->description, "property_rows", "O", self);
    Py_ssize_t total = rows ? PyList_Size(rows) : 0;
    /* One block: the infos, then their texts. */
    GDExtensionPropertyInfo *list = calloc(total + 1, sizeof *list + sizeof(PropertyTexts));
    for (; list && *count < total && !PyErr_Occurred(); ++*count) {
        PropertyTexts *texts = (PropertyTexts *)(list + total) + *count;
        fill_property(&list[*count], texts, PyList_GetItem(rows, *count));
    }
    if (PyErr_Occurred()) report_exception();
    Py_XDECREF(rows);
    script_instance_leave(self, gil);
    return list;
}

void free_property_list(void *instance, const GDExtensionPropertyInfo *list, uint32_t count) {
    for (uint32_t index = 0; index < count; index++) {
        engine.destroy[TYPE(STRING_NAME)](list[index].name);
        engine.destroy[TYPE(STRING_NAME)](list[index].class_name);
        engine.destroy[TYPE(STRING)](list[index].hint_string);
    }
    free((void *)list);
}

/* Names only: the script resource has the signatures. */
const GDExtensionMethodInfo *list_methods(void *data, uint32_t *count) {
    static StringName no_name;
    static String no_text;
    const MemberTable *table = ((ScriptInstance *)data)->table;
    GDExtensionMethodInfo *list = calloc(table->count + 1, sizeof *list);
    *count = 0;
    for (Py_ssize_t index = 0; list && index < table->count; index++) {
        if (table->members[index].kind != MEMBER_METHOD) continue;
        list[(*count)++] = (GDExtensionMethodInfo){
            .name = (void *)&table->members[index].engine_name,
            .return_value = {.name = &no_name, .class_name = &no_name, .hint_string = &no_text},
            .flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
        };
    }
    return list;
}

void free_method_list(void *instance, const GDExtensionMethodInfo *list, uint32_t count) {
    free((void *)list);
}
