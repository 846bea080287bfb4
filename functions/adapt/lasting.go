package adapt

// go-geos's contexts live as long as the process, and only Go's heap points to them. The leak sanitizer
// does not search that heap, so in a worker that runs under it they have to be declared. The default context,
// which go-geos makes as it starts, is beyond reach; docs/extending.md gives the suppression for that one.

/*
#ifdef __ELF__
__attribute__((weak)) void __lsan_disable(void), __lsan_enable(void);
static void pause_leak_check(void) { if (__lsan_disable) __lsan_disable(); }
static void resume_leak_check(void) { if (__lsan_enable) __lsan_enable(); }
#else
static void pause_leak_check(void) {}
static void resume_leak_check(void) {}
#endif
*/
import "C"

import (
	"runtime"

	"github.com/twpayne/go-geos"
)

// newLastingContext returns a context that already has the WKB reader and writer that it keeps.
func newLastingContext() *geos.Context {
	runtime.LockOSThread() // the pause is one thread's
	defer runtime.UnlockOSThread()
	C.pause_leak_check()
	defer C.resume_leak_check()
	context := geos.NewContext()
	point := context.NewPointFromXY(0, 0)
	defer point.Destroy()
	if copied, err := context.NewGeomFromWKB(point.ToWKB()); err == nil {
		copied.Destroy()
	}
	return context
}
