/* What a player on Windows starts. It runs runtime/start.py on the build's own Python.
 *
 * LIBPYTHON is the name of that Python's library. The export gives this program the game's icon,
 * and for a game marks it as one that opens no console.
 */
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#define PATH_CHARS_MAX 32768

typedef int (*PythonMain)(int, wchar_t **);

static wchar_t folder[PATH_CHARS_MAX], caller[PATH_CHARS_MAX];

static wchar_t *in_folder(const wchar_t *place) {
    wchar_t *path = calloc(wcslen(folder) + wcslen(place) + 1, sizeof *path);
    return wcscat(wcscat(path, folder), place);
}

static int complain(int was_double_clicked) {
    const wchar_t *message = L"The folder named runtime, beside this program, is missing or "
                             L"damaged. Extract the whole archive, then start the program there.";
    fwprintf(stderr, L"%ls\n", message);
    if (was_double_clicked) MessageBoxW(NULL, message, L"Cannot start", MB_ICONERROR);
    return 1;
}

int wmain(int count, wchar_t **given) {
    GetCurrentDirectoryW(PATH_CHARS_MAX, caller);
    GetModuleFileNameW(NULL, folder, PATH_CHARS_MAX);
    wcsrchr(folder, L'\\')[1] = L'\0';
    HMODULE python = LoadLibraryExW(in_folder(L"runtime\\python\\" LIBPYTHON), NULL,
                                    LOAD_WITH_ALTERED_SEARCH_PATH);
    if (!python) return complain(count == 1);

    wchar_t *own[] = {in_folder(L"runtime\\python\\python.exe"), L"-I", L"-S", L"-X", L"utf8",
                      in_folder(L"runtime\\start.py"), caller};
    int own_count = sizeof own / sizeof *own;
    wchar_t **arguments = calloc(own_count + count, sizeof *arguments);
    memcpy(arguments, own, sizeof own);
    memcpy(arguments + own_count, given + 1, (count - 1) * sizeof *given);
    PythonMain run = (PythonMain)(void (*)(void))GetProcAddress(python, "Py_Main");
    return run(own_count + count - 1, arguments);
}
