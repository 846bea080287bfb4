/* Uses the library through dlopen alone, twice, since it must outlive dlclose. */
#include <dlfcn.h>
#include <rhumb.h>
#include <stdio.h>
#include <string.h>

#define FIND(name) ((__typeof__(&name))dlsym(library, #name))

static int works(void *library) {
  const rhumb_options options = {.version = RHUMB_VERSION};
  char *json = NULL;
  rhumb_error *error = FIND(rhumb_start)(&options);
  if (!error) error = FIND(rhumb_catalogue)(RHUMB_CATALOGUE_JSON, &json);
  const int listed = !error && strstr(json, "ST_Area");
  if (!listed) fprintf(stderr, "%s\n", error ? error->message : "ST_Area is not in the catalogue");
  FIND(rhumb_free)(error);
  FIND(rhumb_free)(json);
  return listed;
}

int main(int argc, char **argv) {
  for (int round = 0; round < 2; round++) {
    void *library = dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL);
    if (!library) fprintf(stderr, "%s\n", dlerror());
    if (!library || !works(library) || dlclose(library)) return 1;
  }
  return 0;
}
