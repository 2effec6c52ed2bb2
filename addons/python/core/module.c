/* The `_godot` module, and the core's start and end. The loader has already started Python. */
#include "binding.h"
#include "platform.h"

atomic_bool python_is_running;
Hooks hooks;
PyObject *bound_method_type, *coroutine_type;

static PyObject *lifecycle;        /* The module godot_bridge.lifecycle. */
static PyThreadState *main_thread; /* Parked here, so that the GIL is free between calls. */

PyObject *take_exception(void) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback) PyException_SetTraceback(exception, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return exception;
}

void report_exception(void) {
    PyObject *exception = take_exception();
    PyObject *result =
        hooks.report ? PyObject_CallFunctionObjArgs(hooks.report, exception, NULL) : NULL;
    if (!result) {
        /* Too early for the engine's channel, or the report itself failed. */
        PyErr_Clear();
        PyErr_Display(NULL, exception, NULL);
    }
    Py_XDECREF(result);
    Py_XDECREF(exception);
}

PyObject *start_if_coroutine(PyObject *returned, PyObject *give) {
    if (!returned || !Py_IS_TYPE(returned, (PyTypeObject *)coroutine_type)) return returned;
    return PyObject_CallFunction(hooks.run_for_engine, "NO", returned, give);
}

static PyObject *import_from(const char *module_name, const char *name) {
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *member = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return member;
}

PyObject *py_install_hooks(PyObject *module, PyObject *unused) {
#define INSTALL(home, name)                                                                        \
    if (!(hooks.name = import_from("godot_bridge." home, #name))) return NULL;
    HOOKS(INSTALL)
#undef INSTALL
    return Py_NewRef(Py_None);
}

PyObject *py_print_script_error(PyObject *module, PyObject *arguments) {
    const char *message, *function, *file;
    int line;
    if (!PyArg_ParseTuple(arguments, "sssi", &message, &function, &file, &line)) return NULL;
    /* Another thread may hold the logger's lock while it waits to run a Python logger. */
    PyThreadState *suspended = PyEval_SaveThread();
    engine.print_script_error(message, function, file, line, false);
    PyEval_RestoreThread(suspended);
    return Py_NewRef(Py_None);
}

PyObject *py_release_references(PyObject *module, PyObject *unused) {
    release_links();
    release_abandoned_instances();
    release_boxed_values();
    release_object_references();
    return Py_NewRef(Py_None);
}

#define ENTRY(name, takes) {#name, py_##name, METH_##takes, NULL},
static PyMethodDef functions[] = {MODULE_FUNCTIONS(ENTRY){NULL, NULL, 0, NULL}};

static bool create_module(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_godot", .m_size = -1,
                                     .m_methods = functions};
    bound_method_type = import_from("types", "MethodType");
    coroutine_type = bound_method_type ? import_from("types", "CoroutineType") : NULL;
    PyObject *module = coroutine_type ? PyModule_Create(&definition) : NULL;
    bool created = module && values_init(module) && objects_init(module) && methods_init(module) &&
                   links_init() &&
                   PyDict_SetItemString(PyImport_GetModuleDict(), "_godot", module) == 0;
    Py_XDECREF(module);
    return created;
}

static bool start_package(const char *package_folder, const char *record_folder) {
    PyObject *paths = PyImport_ImportModule("os.path");
    if (!paths) return false;
    PyObject *folder =
        PyObject_CallMethod(paths, "abspath", "N", PyUnicode_DecodeFSDefault(package_folder));
    Py_DECREF(paths);
    bool on_path = folder && PyList_Append(PySys_GetObject("path"), folder) == 0;
    Py_XDECREF(folder);
    if (!on_path || !(lifecycle = PyImport_ImportModule("godot_bridge.lifecycle"))) return false;
    PyObject *result =
        PyObject_CallMethod(lifecycle, "start", "N", PyUnicode_DecodeFSDefault(record_folder));
    Py_XDECREF(result);
    return result != NULL;
}

EXPORTED bool python_core_start(GDExtensionInterfaceGetProcAddress find,
                                GDExtensionClassLibraryPtr library, const char *package_folder,
                                const char *record_folder, AnyFunction temporary_test) {
    is_unique_temporary = (int (*)(PyObject *))temporary_test;
    const char *missing = engine_connect(find, library);
    if (missing) PyErr_Format(PyExc_RuntimeError, "this engine lacks %s", missing);
    python_is_running = !missing;
    if (missing || !create_module() || !start_package(package_folder, record_folder)) {
        report_exception();
        unregister_classes();
        python_is_running = false;
    }
    main_thread = PyEval_SaveThread();
    return python_is_running;
}

EXPORTED void python_core_stop(void) {
    PyEval_RestoreThread(main_thread);
    PyObject *result = PyObject_CallMethod(lifecycle, "stop", NULL);
    if (!result) report_exception();
    Py_XDECREF(result);
    unregister_classes();
    python_is_running = false;
    release_names();
    Py_FinalizeEx();
}
