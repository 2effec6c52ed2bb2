#define _GNU_SOURCE /* dladdr */
#include "platform.h"

#include <string.h>

static bool drop_file_name(char *path, char separator) {
    char *last = strrchr(path, separator);
    if (last) *last = '\0';
    return last != NULL;
}

#ifdef _WIN32

#include <windows.h>

bool platform_widen(const char *path, wchar_t wide[PATH_BYTES_MAX]) {
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, PATH_BYTES_MAX)) return false;
    /* LoadLibraryEx finds a library's neighbours only through backslashes. */
    for (wchar_t *character = wide; *character; character++) {
        if (*character == L'/') *character = L'\\';
    }
    return true;
}

bool platform_own_folder(char folder[PATH_BYTES_MAX]) {
    static const wchar_t marker = 0;
    HMODULE module;
    wchar_t wide[PATH_BYTES_MAX];
    DWORD flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    return GetModuleHandleExW(flags, &marker, &module) &&
           GetModuleFileNameW(module, wide, PATH_BYTES_MAX) &&
           WideCharToMultiByte(CP_UTF8, 0, wide, -1, folder, PATH_BYTES_MAX, NULL, NULL) &&
           drop_file_name(folder, '\\');
}

bool platform_is_absolute(const char *path) {
    return path[0] == '\\' || path[0] == '/' || (path[0] && path[1] == ':');
}

FILE *platform_open_for_reading(const char *path) {
    wchar_t wide[PATH_BYTES_MAX];
    return platform_widen(path, wide) ? _wfopen(wide, L"rb") : NULL;
}

void *platform_load_library(const char *path) {
    wchar_t wide[PATH_BYTES_MAX];
    if (!platform_widen(path, wide)) return NULL;
    return LoadLibraryExW(wide, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
}

const char *platform_load_error(void) {
    static char message[256];
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
    FormatMessageA(flags, NULL, GetLastError(), 0, message, sizeof message, NULL);
    return message;
}

void *platform_find_variable(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}

#else

#include <dlfcn.h>

bool platform_own_folder(char folder[PATH_BYTES_MAX]) {
    static const char marker = 0;
    Dl_info library;
    bool found = dladdr(&marker, &library) &&
                 snprintf(folder, PATH_BYTES_MAX, "%s", library.dli_fname) < PATH_BYTES_MAX &&
                 drop_file_name(folder, '/');
#ifdef __APPLE__
    /* A signed app may keep only code in Frameworks, so the files of ours are in Resources. */
    char *last = found ? strrchr(folder, '/') : NULL;
    if (last && !strcmp(last, "/Frameworks")) strcpy(last, "/Resources");
#endif
    return found;
}

bool platform_is_absolute(const char *path) { return path[0] == '/'; }

/* Returns the length of the UTF-8 sequence that starts here, or 0 if it is not a valid one. */
static int read_character(const unsigned char *bytes, wchar_t *character) {
    static const wchar_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    *character = bytes[0];
    if (bytes[0] < 0x80) return 1;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8) return 0;
    int length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    *character &= 0x7F >> length;
    for (int index = 1; index < length; index++) {
        if ((bytes[index] & 0xC0) != 0x80) return 0;
        *character = *character << 6 | (bytes[index] & 0x3F);
    }
    bool is_surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character >= least[length] && *character <= 0x10FFFF && !is_surrogate ? length : 0;
}

/* Py_DecodeLocale would go by the locale until Python has started, and that may be ASCII. */
bool platform_widen(const char *path, wchar_t wide[PATH_BYTES_MAX]) {
    if (strlen(path) >= PATH_BYTES_MAX) return false;
    for (const unsigned char *bytes = (const unsigned char *)path; *bytes; wide++) {
        int length = read_character(bytes, wide);
        if (!length) *wide = 0xDC00 + *bytes; /* Python's `surrogateescape`. */
        bytes += length ? length : 1;
    }
    *wide = L'\0';
    return true;
}

FILE *platform_open_for_reading(const char *path) { return fopen(path, "rb"); }

/* Global, because extension modules such as numpy's take Python's symbols from the process. */
void *platform_load_library(const char *path) { return dlopen(path, RTLD_NOW | RTLD_GLOBAL); }

const char *platform_load_error(void) { return dlerror(); }

void *platform_find_variable(void *library, const char *name) { return dlsym(library, name); }

#endif

AnyFunction platform_find_function(void *library, const char *name) {
    return (AnyFunction)platform_find_variable(library, name);
}
