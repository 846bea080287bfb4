/* Prints the catalogue as a native worker would see it. */
#include <rhumb.h>
#include <stdio.h>

int main(void) {
  rhumb_options options = {.version = RHUMB_VERSION};
  char *json;
  rhumb_error *error = rhumb_start(&options);
  if (!error) error = rhumb_catalogue(RHUMB_CATALOGUE_JSON, &json);
  if (error) {
    fprintf(stderr, "%s\n", error->message);
    rhumb_free(error);
    return 1;
  }
  puts(json);
  rhumb_free(json);
  return 0;
}
