package adapt

/*
#include <stdint.h>
#include <stdlib.h>

static struct lasting { uintptr_t address; struct lasting *next; } *volatile all_lasting;

static void note_lasting(uintptr_t address) {
  struct lasting *entry = malloc(sizeof *entry);
  if (entry) *entry = (struct lasting){address, all_lasting}, all_lasting = entry;
}
*/
import "C"

import (
	"reflect"

	"github.com/twpayne/go-geos"
)

func init() { lasting(geos.DefaultContext) }

// lasting notes in C's memory the address of a context that lives as long as the process. A worker's
// leak checker does not search Go's heap, and would otherwise report it. Calls must not overlap.
func lasting(context *geos.Context) *geos.Context {
	if handle := reflect.ValueOf(context).Elem().FieldByName("cHandle"); handle.Kind() == reflect.Pointer {
		C.note_lasting(C.uintptr_t(handle.Pointer()))
	}
	return context
}
