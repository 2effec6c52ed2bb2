/* Everything that differs between Linux, macOS and Windows. All paths are UTF-8. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define PATH_BYTES_MAX 4096

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

typedef void (*AnyFunction)(void);

/* Writes the folder that holds this shared library. */
bool platform_own_folder(char folder[PATH_BYTES_MAX]);
bool platform_is_absolute(const char *path);
/* Spells a path as Python does in UTF-8 mode, whatever the locale. */
bool platform_widen(const char *path, wchar_t wide[PATH_BYTES_MAX]);
FILE *platform_open_for_reading(const char *path);

/* Libraries stay loaded for good, and lend their symbols to those loaded later. */
void *platform_load_library(const char *path);
const char *platform_load_error(void);
void *platform_find_variable(void *library, const char *name);
AnyFunction platform_find_function(void *library, const char *name);
