/* The engine's C interface, looked up once. Nothing here touches Python. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "gdextension_interface.h"

typedef GDExtensionVariantType VariantType;
#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name
#define TYPE_COUNT TYPE(VARIANT_MAX)
/* As a parameter's type, NIL means that any value will do. */
#define TYPE_ANY TYPE(NIL)
/* As a result's type. Keep in step with godot_bridge/api_format.py. */
enum { NO_RESULT = -1, REFERENCE_RESULT = -2 };

/* Opaque engine values, sized for a single-precision build. */
typedef struct {
    uint64_t opaque[3];
} Variant;
typedef struct {
    void *opaque;
} String;
typedef struct {
    void *interned;
} StringName; /* Equal names share one pointer. */

#define ENGINE_FUNCTIONS(X)                                                                        \
    X(array_operator_index, ArrayOperatorIndex)                                                    \
    X(array_operator_index_const, ArrayOperatorIndexConst)                                         \
    X(callable_custom_create2, CallableCustomCreate2)                                              \
    X(callable_custom_get_userdata, CallableCustomGetUserData)                                     \
    X(classdb_construct_object2, ClassdbConstructObject2)                                          \
    X(classdb_get_class_tag, ClassdbGetClassTag)                                                   \
    X(classdb_get_method_bind, ClassdbGetMethodBind)                                               \
    X(classdb_register_extension_class5, ClassdbRegisterExtensionClass5)                           \
    X(classdb_register_extension_class_method, ClassdbRegisterExtensionClassMethod)                \
    X(classdb_unregister_extension_class, ClassdbUnregisterExtensionClass)                         \
    X(dictionary_operator_index, DictionaryOperatorIndex)                                          \
    X(get_variant_from_type_constructor, GetVariantFromTypeConstructor)                            \
    X(get_variant_to_type_constructor, GetVariantToTypeConstructor)                                \
    X(global_get_singleton, GlobalGetSingleton)                                                    \
    X(object_destroy, ObjectDestroy)                                                               \
    X(object_get_class_name, ObjectGetClassName)                                                   \
    X(object_get_instance_from_id, ObjectGetInstanceFromId)                                        \
    X(object_get_instance_id, ObjectGetInstanceId)                                                 \
    X(object_method_bind_call, ObjectMethodBindCall)                                               \
    X(object_method_bind_ptrcall, ObjectMethodBindPtrcall)                                         \
    X(object_set_instance, ObjectSetInstance)                                                      \
    X(object_set_script_instance, ObjectSetScriptInstance)                                         \
    X(placeholder_script_instance_create, PlaceHolderScriptInstanceCreate)                         \
    X(placeholder_script_instance_update, PlaceHolderScriptInstanceUpdate)                         \
    X(print_script_error, PrintScriptError)                                                        \
    X(ref_set_object, RefSetObject)                                                                \
    X(script_instance_create3, ScriptInstanceCreate3)                                              \
    X(string_name_new_with_utf8_chars, StringNameNewWithUtf8Chars)                                 \
    X(string_new_with_utf32_chars_and_len, StringNewWithUtf32CharsAndLen)                          \
    X(string_operator_index_const, StringOperatorIndexConst)                                       \
    X(string_to_utf32_chars, StringToUtf32Chars)                                                   \
    X(string_to_utf8_chars, StringToUtf8Chars)                                                     \
    X(variant_booleanize, VariantBooleanize)                                                       \
    X(variant_call, VariantCall)                                                                   \
    X(variant_call_static, VariantCallStatic)                                                      \
    X(variant_can_convert_strict, VariantCanConvertStrict)                                         \
    X(variant_construct, VariantConstruct)                                                         \
    X(variant_destroy, VariantDestroy)                                                             \
    X(variant_evaluate, VariantEvaluate)                                                           \
    X(variant_get, VariantGet)                                                                     \
    X(variant_get_constant_value, VariantGetConstantValue)                                         \
    X(variant_get_indexed, VariantGetIndexed)                                                      \
    X(variant_get_named, VariantGetNamed)                                                          \
    X(variant_get_object_instance_id, VariantGetObjectInstanceId)                                  \
    X(variant_get_ptr_builtin_method, VariantGetPtrBuiltinMethod)                                  \
    X(variant_get_ptr_constructor, VariantGetPtrConstructor)                                       \
    X(variant_get_ptr_destructor, VariantGetPtrDestructor)                                         \
    X(variant_get_ptr_internal_getter, GetVariantGetInternalPtrFunc)                               \
    X(variant_get_ptr_utility_function, VariantGetPtrUtilityFunction)                              \
    X(variant_get_type, VariantGetType)                                                            \
    X(variant_get_type_name, VariantGetTypeName)                                                   \
    X(variant_hash, VariantHash)                                                                   \
    X(variant_hash_compare, VariantHashCompare)                                                    \
    X(variant_new_copy, VariantNewCopy)                                                            \
    X(variant_new_nil, VariantNewNil)                                                              \
    X(variant_set, VariantSet)                                                                     \
    X(variant_set_named, VariantSetNamed)                                                          \
    X(variant_stringify, VariantStringify)

typedef void *(*PackedElement)(const void *array, GDExtensionInt index);

typedef struct {
#define DECLARE(name, Type) GDExtensionInterface##Type name;
    ENGINE_FUNCTIONS(DECLARE)
#undef DECLARE
    GDExtensionClassLibraryPtr library;

    /* By Variant type. `contents` points into a Variant, without copying. */
    GDExtensionVariantFromTypeConstructorFunc box[TYPE_COUNT];
    GDExtensionTypeFromVariantConstructorFunc unbox[TYPE_COUNT];
    GDExtensionVariantGetInternalPtrFunc contents[TYPE_COUNT];
    GDExtensionPtrDestructor destroy[TYPE_COUNT];
    GDExtensionPtrBuiltInMethod size[TYPE_COUNT], resize[TYPE_COUNT];
    PackedElement element_to_read[TYPE_COUNT], element_to_write[TYPE_COUNT];

    GDExtensionPtrConstructor new_array, new_dictionary, string_from_name, name_from_string;
    GDExtensionPtrBuiltInMethod dictionary_keys, dictionary_values;
    GDExtensionMethodBindPtr notification, get_script, init_ref, unreference, get_reference_count;
} Engine;

extern Engine engine;
extern char type_names[TYPE_COUNT][32]; /* As Python knows them. */

/* Returns the name of a function that the engine lacks, or NULL if all is well. */
const char *engine_connect(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr);

GDExtensionMethodBindPtr class_method(const char *owner, const char *name, int64_t hash);
void variant_new_default(Variant *uninitialized, VariantType type);
int64_t container_size(VariantType type, const void *container);
bool container_resize(VariantType type, void *container, int64_t size);
void object_finish_construction(GDExtensionObjectPtr object);
bool object_has_script(GDExtensionObjectPtr object);

static inline bool is_packed(VariantType type) { return type >= TYPE(PACKED_BYTE_ARRAY); }

/* Ownership moves with the bytes. */
static inline void variant_replace(Variant *destination, Variant moved) {
    engine.variant_destroy(destination);
    *destination = moved;
}
