/* The loops behind godot/batch.py, which checks the objects' classes and makes the arrays. */
#include "binding.h"

#include <float.h>

#define HASH_TAKES_VECTOR3 3460891852
#define HASH_RETURNS_VECTOR3 3360562783
#define HASH_TAKES_TRANSFORM3D 2952846383
#define HASH_RETURNS_TRANSFORM3D 3229777777
#define HASH_FORCE_RAYCAST_UPDATE 3218959716
#define HASH_IS_COLLIDING 36873697
#define HASH_GET_REST_INFO 1376751592

typedef double Row[3];

typedef struct {
    float basis[9], origin[3];
} Transform3D;

/* The arrays of a `Hits`. */
typedef struct {
    Py_buffer found, points, normals;
} Hits;

static bool has_rows(const Py_buffer *array, Py_ssize_t row_bytes, const Hits *hits) {
    Py_ssize_t rows = hits->found.len, bytes = rows * (Py_ssize_t)sizeof(Row);
    return (array->len == rows * row_bytes && hits->points.len == bytes &&
            hits->normals.len == bytes) ||
           PyErr_Format(PyExc_ValueError, "the arrays differ in length");
}

static void record_hit(Hits *hits, Py_ssize_t row, const float *point, const float *normal) {
    ((bool *)hits->found.buf)[row] = true;
    for (int axis = 0; axis < 3; axis++) {
        ((Row *)hits->points.buf)[row][axis] = point[axis];
        ((Row *)hits->normals.buf)[row][axis] = normal[axis];
    }
}

static void release_hits(Hits *hits) {
    PyBuffer_Release(&hits->found);
    PyBuffer_Release(&hits->points);
    PyBuffer_Release(&hits->normals);
}

/* How far from `start` to `end` a hit lies: at least 0, and under 1. */
static double fraction_at(const float *point, const Row start, const Row end) {
    double along = 0, whole = 0;
    for (int axis = 0; axis < 3; axis++) {
        double step = end[axis] - start[axis];
        along += (point[axis] - start[axis]) * step;
        whole += step * step;
    }
    double share = along / (whole > 1e-18 ? whole : 1e-18);
    return share <= 0 ? 0 : share < 1 ? share : 1 - DBL_EPSILON / 2;
}

/* Returns false if the ray has been freed: it may have a script, which hears of every move. */
static bool cast_each(PyObject *wrapper, Row *starts, Row *ends, double *fractions, Hits *hits) {
    static GDExtensionMethodBindPtr place, aim, cast, has_hit, get_point, get_normal;
    if (!place) {
        place = class_method("Node3D", "set_position", HASH_TAKES_VECTOR3);
        aim = class_method("RayCast3D", "set_target_position", HASH_TAKES_VECTOR3);
        cast = class_method("RayCast3D", "force_raycast_update", HASH_FORCE_RAYCAST_UPDATE);
        has_hit = class_method("RayCast3D", "is_colliding", HASH_IS_COLLIDING);
        get_point = class_method("RayCast3D", "get_collision_point", HASH_RETURNS_VECTOR3);
        get_normal = class_method("RayCast3D", "get_collision_normal", HASH_RETURNS_VECTOR3);
    }
    for (Py_ssize_t row = 0; row < hits->found.len; row++) {
        GDExtensionObjectPtr ray = unwrap(wrapper);
        if (!ray) return false;
        float start[3], step[3], point[3], normal[3];
        for (int axis = 0; axis < 3; axis++) {
            start[axis] = (float)starts[row][axis];
            step[axis] = (float)(ends[row][axis] - starts[row][axis]);
        }
        GDExtensionBool found = false;
        engine.object_method_bind_ptrcall(place, ray, (const void *[]){start}, NULL);
        engine.object_method_bind_ptrcall(aim, ray, (const void *[]){step}, NULL);
        engine.object_method_bind_ptrcall(cast, ray, NULL, NULL);
        engine.object_method_bind_ptrcall(has_hit, ray, NULL, &found);
        fractions[row] = 1;
        if (!found) continue;
        engine.object_method_bind_ptrcall(get_point, ray, NULL, point);
        engine.object_method_bind_ptrcall(get_normal, ray, NULL, normal);
        record_hit(hits, row, point, normal);
        fractions[row] = fraction_at(point, starts[row], ends[row]);
    }
    return true;
}

PyObject *py_cast_rays(PyObject *module, PyObject *arguments) {
    PyObject *ray;
    Py_buffer starts, ends, fractions;
    Hits hits;
    if (!PyArg_ParseTuple(arguments, "Oy*y*w*w*w*w*", &ray, &starts, &ends, &hits.found,
                          &hits.points, &hits.normals, &fractions)) {
        return NULL;
    }
    bool done = has_rows(&starts, sizeof(Row), &hits) && has_rows(&ends, sizeof(Row), &hits) &&
                has_rows(&fractions, sizeof(double), &hits) &&
                cast_each(ray, starts.buf, ends.buf, fractions.buf, &hits);
    PyBuffer_Release(&starts);
    PyBuffer_Release(&ends);
    PyBuffer_Release(&fractions);
    release_hits(&hits);
    return done ? Py_NewRef(Py_None) : NULL;
}

static const float *vector_at(Variant *dictionary, const Variant *key) {
    void *entries = engine.contents[TYPE(DICTIONARY)](dictionary);
    return engine.contents[TYPE(VECTOR3)](engine.dictionary_operator_index(entries, key));
}

static void rest_each(GDExtensionObjectPtr space, GDExtensionObjectPtr query, Row *origins,
                      const Variant *point_key, const Variant *normal_key, Hits *hits) {
    static GDExtensionMethodBindPtr get_place, place, ask;
    if (!place) {
        const char *parameters = "PhysicsShapeQueryParameters3D";
        get_place = class_method(parameters, "get_transform", HASH_RETURNS_TRANSFORM3D);
        place = class_method(parameters, "set_transform", HASH_TAKES_TRANSFORM3D);
        ask = class_method("PhysicsDirectSpaceState3D", "get_rest_info", HASH_GET_REST_INFO);
    }
    Transform3D transform;
    engine.object_method_bind_ptrcall(get_place, query, NULL, &transform);
    Variant answer;
    variant_new_default(&answer, TYPE(DICTIONARY));
    void *entries = engine.contents[TYPE(DICTIONARY)](&answer);
    for (Py_ssize_t row = 0; row < hits->found.len; row++) {
        for (int axis = 0; axis < 3; axis++) transform.origin[axis] = (float)origins[row][axis];
        engine.object_method_bind_ptrcall(place, query, (const void *[]){&transform}, NULL);
        engine.object_method_bind_ptrcall(ask, space, (const void *[]){&query}, entries);
        if (container_size(TYPE(DICTIONARY), entries)) {
            record_hit(hits, row, vector_at(&answer, point_key), vector_at(&answer, normal_key));
        }
    }
    engine.variant_destroy(&answer);
}

PyObject *py_get_rest_infos(PyObject *module, PyObject *arguments) {
    static const StringName *point_name, *normal_name;
    if ((!point_name && !(point_name = lasting_name_from_utf8("point"))) ||
        (!normal_name && !(normal_name = lasting_name_from_utf8("normal")))) {
        return NULL;
    }
    PyObject *space_wrapper, *query_wrapper;
    Py_buffer origins;
    Hits hits;
    if (!PyArg_ParseTuple(arguments, "OOy*w*w*w*", &space_wrapper, &query_wrapper, &origins,
                          &hits.found, &hits.points, &hits.normals)) {
        return NULL;
    }
    GDExtensionObjectPtr space = unwrap(space_wrapper);
    GDExtensionObjectPtr query = space ? unwrap(query_wrapper) : NULL;
    bool is_sound = query && has_rows(&origins, sizeof(Row), &hits);
    if (is_sound) {
        Variant point_key, normal_key;
        engine.box[TYPE(STRING_NAME)](&point_key, (void *)point_name);
        engine.box[TYPE(STRING_NAME)](&normal_key, (void *)normal_name);
        rest_each(space, query, origins.buf, &point_key, &normal_key, &hits);
        engine.variant_destroy(&point_key);
        engine.variant_destroy(&normal_key);
    }
    PyBuffer_Release(&origins);
    release_hits(&hits);
    return is_sound ? Py_NewRef(Py_None) : NULL;
}

PyObject *py_get_transforms(PyObject *module, PyObject *arguments) {
    static GDExtensionMethodBindPtr get;
    if (!get) get = class_method("Node3D", "get_transform", HASH_RETURNS_TRANSFORM3D);
    PyObject *nodes;
    Py_buffer out;
    if (!PyArg_ParseTuple(arguments, "O!w*", &PyTuple_Type, &nodes, &out)) return NULL;
    Py_ssize_t count = PyTuple_Size(nodes);
    bool is_sound = out.len == count * (Py_ssize_t)sizeof(Transform3D) ||
                    PyErr_Format(PyExc_ValueError, "the arrays differ in length");
    for (Py_ssize_t row = 0; is_sound && row < count; row++) {
        GDExtensionObjectPtr node = unwrap(PyTuple_GetItem(nodes, row));
        is_sound = node != NULL;
        if (node) engine.object_method_bind_ptrcall(get, node, NULL, (Transform3D *)out.buf + row);
    }
    PyBuffer_Release(&out);
    return is_sound ? Py_NewRef(Py_None) : NULL;
}
