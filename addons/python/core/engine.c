#include "engine.h"

#include "platform.h"

/* A hash names a method's signature. Godot 4 keeps old signatures callable. */
#define HASH_SIZE 3173160232
#define HASH_RESIZE 848867239
#define HASH_KEYS_OR_VALUES 4144163970
#define HASH_NOTIFICATION 4023243586
#define HASH_GET_SCRIPT 1214101251
#define HASH_RETURNS_BOOL 2240911060
#define HASH_GET_REFERENCE_COUNT 3905245786

Engine engine;

/* The engine names the rest. */
char type_names[TYPE_COUNT][32] = {
    [TYPE_ANY] = "Variant",
    [TYPE(STRING)] = "str",
    [TYPE(DICTIONARY)] = "dict",
    [TYPE(ARRAY)] = "list",
};

static void learn_name(VariantType type) {
    String name;
    engine.variant_get_type_name(type, &name);
    engine.string_to_utf8_chars(&name, type_names[type], sizeof *type_names - 1);
    engine.destroy[TYPE(STRING)](&name);
}

static GDExtensionPtrBuiltInMethod builtin_method(VariantType type, const char *text,
                                                  int64_t hash) {
    StringName name;
    engine.string_name_new_with_utf8_chars(&name, text);
    GDExtensionPtrBuiltInMethod method = engine.variant_get_ptr_builtin_method(type, &name, hash);
    engine.destroy[TYPE(STRING_NAME)](&name);
    return method;
}

GDExtensionMethodBindPtr class_method(const char *owner, const char *text, int64_t hash) {
    StringName class_name, name;
    engine.string_name_new_with_utf8_chars(&class_name, owner);
    engine.string_name_new_with_utf8_chars(&name, text);
    GDExtensionMethodBindPtr method = engine.classdb_get_method_bind(&class_name, &name, hash);
    engine.destroy[TYPE(STRING_NAME)](&class_name);
    engine.destroy[TYPE(STRING_NAME)](&name);
    return method;
}

static void connect_containers(GDExtensionInterfaceGetProcAddress find) {
    static const char *const packed_names[] = {"byte",    "int32",  "int64",   "float32",
                                               "float64", "string", "vector2", "vector3",
                                               "color",   "vector4"};
    for (VariantType type = TYPE(ARRAY); type < TYPE_COUNT; type++) {
        engine.size[type] = builtin_method(type, "size", HASH_SIZE);
        engine.resize[type] = builtin_method(type, "resize", HASH_RESIZE);
        if (!is_packed(type)) continue;
        const char *element = packed_names[type - TYPE(PACKED_BYTE_ARRAY)];
        char name[64];
        snprintf(name, sizeof name, "packed_%s_array_operator_index", element);
        engine.element_to_write[type] = (PackedElement)(AnyFunction)find(name);
        snprintf(name, sizeof name, "packed_%s_array_operator_index_const", element);
        engine.element_to_read[type] = (PackedElement)(AnyFunction)find(name);
    }
    engine.size[TYPE(DICTIONARY)] = builtin_method(TYPE(DICTIONARY), "size", HASH_SIZE);
    engine.dictionary_keys = builtin_method(TYPE(DICTIONARY), "keys", HASH_KEYS_OR_VALUES);
    engine.dictionary_values = builtin_method(TYPE(DICTIONARY), "values", HASH_KEYS_OR_VALUES);
}

const char *engine_connect(GDExtensionInterfaceGetProcAddress find,
                           GDExtensionClassLibraryPtr library) {
#define LOOK_UP(name, Type)                                                                        \
    if (!(engine.name = (GDExtensionInterface##Type)(AnyFunction)find(#name))) return #name;
    ENGINE_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
    engine.library = library;
    for (VariantType type = TYPE(BOOL); type < TYPE_COUNT; type++) {
        engine.box[type] = engine.get_variant_from_type_constructor(type);
        engine.unbox[type] = engine.get_variant_to_type_constructor(type);
        engine.contents[type] = engine.variant_get_ptr_internal_getter(type);
        engine.destroy[type] = engine.variant_get_ptr_destructor(type);
    }
    for (VariantType type = TYPE(BOOL); type < TYPE_COUNT; type++) {
        if (!*type_names[type]) learn_name(type);
    }
    connect_containers(find);
    /* Constructors go by their index in the API dump. */
    engine.new_array = engine.variant_get_ptr_constructor(TYPE(ARRAY), 0);
    engine.new_dictionary = engine.variant_get_ptr_constructor(TYPE(DICTIONARY), 0);
    engine.string_from_name = engine.variant_get_ptr_constructor(TYPE(STRING), 2);
    engine.name_from_string = engine.variant_get_ptr_constructor(TYPE(STRING_NAME), 2);
    engine.notification = class_method("Object", "notification", HASH_NOTIFICATION);
    engine.get_script = class_method("Object", "get_script", HASH_GET_SCRIPT);
    engine.init_ref = class_method("RefCounted", "init_ref", HASH_RETURNS_BOOL);
    engine.unreference = class_method("RefCounted", "unreference", HASH_RETURNS_BOOL);
    engine.get_reference_count =
        class_method("RefCounted", "get_reference_count", HASH_GET_REFERENCE_COUNT);
    bool complete = engine.notification && engine.init_ref && engine.unreference &&
                    engine.get_reference_count && engine.get_script && engine.dictionary_keys;
    return complete ? NULL : "a method of Object, RefCounted or Dictionary";
}

void variant_new_default(Variant *uninitialized, VariantType type) {
    GDExtensionCallError error;
    engine.variant_construct(type, uninitialized, NULL, 0, &error);
}

int64_t container_size(VariantType type, const void *container) {
    int64_t size = 0;
    engine.size[type]((void *)container, NULL, &size, 0);
    return size;
}

bool container_resize(VariantType type, void *container, int64_t size) {
    int64_t error = 0;
    engine.resize[type](container, (const void *[]){&size}, &error, 1);
    return error == 0;
}

bool object_has_script(GDExtensionObjectPtr object) {
    Variant script = {{0}}; /* All zero is nil. */
    engine.object_method_bind_ptrcall(engine.get_script, object, NULL, &script);
    if (engine.variant_get_type(&script) == TYPE(NIL)) return false;
    bool has_script = engine.variant_booleanize(&script);
    engine.variant_destroy(&script);
    return has_script;
}

void object_finish_construction(GDExtensionObjectPtr object) {
    int64_t postinitialize = 0;
    GDExtensionBool reversed = false;
    const void *arguments[] = {&postinitialize, &reversed};
    engine.object_method_bind_ptrcall(engine.notification, object, arguments, NULL);
}
