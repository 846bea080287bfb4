/* Links librhumb.a with the flags of `pkg-config --static`. */
#include <rhumb.h>
#include <stdio.h>

int main(void) {
  const rhumb_options options = {.version = RHUMB_VERSION};
  rhumb_error *error = rhumb_start(&options);
  if (error) fprintf(stderr, "%s\n", error->message);
  return error || rhumb_version() != RHUMB_VERSION;
}
