/* Makes a host replace the handler of faults between loading the plug-in and calling it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

void *dlopen(const char *path, int flags) {
  void *library = ((__typeof__(&dlopen))dlsym(RTLD_NEXT, "dlopen"))(path, flags);
  if (path && strstr(path, "librhumb_velox")) signal(SIGSEGV, _exit);
  return library;
}
