/* The least that a program does to evaluate an expression. It prints 4. See docs/c.md. */
#include <rhumb.h>
#include <rhumb_arrow.h> /* or your Arrow library's definitions */
#include <stdio.h>
#include <stdlib.h>

static void check(rhumb_error *error) {
  if (!error) return;
  fprintf(stderr, "%s: %s\n", error->code, error->message);
  exit(1);
}

static void keep_schema(struct ArrowSchema *schema) { schema->release = NULL; }
static void keep_array(struct ArrowArray *array) { array->release = NULL; }

int main(void) {
  rhumb_handle expression, evaluator;
  check(rhumb_start(&(rhumb_options){.version = RHUMB_VERSION, .threads = 4}));
  check(rhumb_bind_expression("ST_Area(expand_envelope(ST_Point(0, 0), 1))", NULL, 0, &expression));
  check(rhumb_open_evaluator(expression, RHUMB_PRESTO_BYTES, &evaluator));

  /* One row and no columns. A worker exports these two from its own vectors. */
  struct ArrowSchema schema = {.format = "+s", .release = keep_schema};
  struct ArrowArray rows = {.length = 1, .n_buffers = 1, .buffers = (const void *[]){NULL}, .release = keep_array};
  struct ArrowArray areas;
  check(rhumb_evaluate(evaluator, &(rhumb_batch){.schema = &schema, .array = &rows}, RHUMB_FAIL, NULL, &areas));
  printf("%g\n", ((const double *)areas.buffers[1])[0]);

  areas.release(&areas);
  check(rhumb_close(evaluator));
  check(rhumb_close(expression));
}
