/* Stands in for the catalogue of a later rhumb, which has more types. Only the last signature can cross. */
#include <rhumb.h>
#include <string.h>

#define LATER(argument, result)                                                                             \
  "{\"name\": \"later\", \"kind\": \"scalar\", \"called_on_null\": false, \"join\": \"\", \"arguments\": [\"" \
  argument "\"], \"returns\": \"" result "\"}"

rhumb_error *rhumb_catalogue(int32_t format, char **json) {
  (void)format;
  *json = strdup(
      "{\"types\": {\"Celsius\": \"bigint\", \"date\": \"integer\", \"timestamp\": \"bigint\", \"ipaddress\": \"varbinary\","
      " \"decimal(10,2)\": \"bigint\", \"interval day to second\": \"bigint\"}, \"functions\": ["
      LATER("date", "double") "," LATER("timestamp", "double") "," LATER("ipaddress", "double") ","
      LATER("decimal(10,2)", "double") "," LATER("interval day to second", "double") ","
      LATER("double", "map(varchar,bigint)") "," LATER("array(no such type)", "double") "," LATER("<?>", "double") ","
      LATER("array(Celsius)", "row(x bigint)") "]}");
  return NULL;
}
