/* Uses the library through dlopen alone, twice, since it must outlive dlclose. The host's own handler
 * of faults is installed first, and must still get the host's faults. */
#include <dlfcn.h>
#include <rhumb.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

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

static char *guarded_page;

static void unguard(int signal) {
  (void)signal;
  mprotect(guarded_page, 1, PROT_READ);
}

int main(int argc, char **argv) {
  guarded_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = unguard, .sa_flags = SA_ONSTACK}, NULL);
  for (int round = 0; round < 2; round++) {
    void *library = dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL);
    if (!library) fprintf(stderr, "%s\n", dlerror());
    if (!library || !works(library) || dlclose(library)) return 1;
  }
  return *(volatile char *)guarded_page;
}
