/* The `python` of a Linux build. conda-forge's own holds a second copy of all that is in libpython.
 *
 * LIBPYTHON is that library's place in the build's Python.
 */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments) {
    void *python = dlopen("$ORIGIN/../" LIBPYTHON, RTLD_NOW | RTLD_GLOBAL);
    if (!python) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    return ((int (*)(int, char **))dlsym(python, "Py_BytesMain"))(count, arguments);
}
