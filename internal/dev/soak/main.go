// Command soak calls every function many times over, with errors and cancellations among the calls, and
// fails if the process's memory grows. With -stopping it measures instead how soon cancelled statements stop.
// It reads /proc, and so needs Linux.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/geos"
)

const (
	readings = 10
	// Caches and the allocators' pools fill during the first readings.
	warmReadings = 2
	// allowedGrowth is about a byte for each call of a whole soak.
	allowedGrowth = 8 << 20
)

var declared = functions.Registry().With(extra.Functions()...)

func main() {
	calls := flag.Int("calls", 10_000_000, "the number of calls, each one row through one function")
	stopping := flag.String("stopping", "", "time the cancellation of the statements whose names match this `pattern`")
	flag.Parse()
	log.SetFlags(0)
	folder, err := os.MkdirTemp("", "rhumb-soak-")
	if err != nil {
		log.Fatal(err)
	}
	if *stopping != "" {
		err = timeStopping(*stopping, folder)
	} else {
		err = soak(context.Background(), *calls, folder)
	}
	_ = os.RemoveAll(folder) // it is only a temporary one
	if err != nil {
		log.Fatal(err)
	}
}

// tally counts the work so far.
type tally struct{ calls, failedCalls, statements, failedStatements, cancellations int }

func soak(ctx context.Context, calls int, folder string) error {
	sites, err := newCallSites(ctx)
	if err != nil {
		return err
	}
	statements, err := newStatements(ctx, folder)
	if err != nil {
		return err
	}
	var done tally
	var warm, last reading
	fmt.Printf("%d scalar functions and %d statements\n", len(sites), len(statements))
	fmt.Println("     calls     failed statements     failed  cancelled  resident MB  goroutines  files")
	for taken, turn := 1, 0; taken <= readings; taken++ {
		for ; done.calls < calls*taken/readings; turn++ {
			if err := sites[turn%len(sites)].call(ctx, &done); err != nil {
				return err
			}
			if err := statements[turn%len(statements)].run(ctx, &done); err != nil {
				return err
			}
		}
		if last, err = read(); err != nil {
			return err
		}
		if taken == warmReadings {
			warm = last
		}
		fmt.Printf("%10d %10d %10d %10d %10d %12.1f %11d %6d\n", done.calls, done.failedCalls, done.statements,
			done.failedStatements, done.cancellations, float64(last.resident)/(1<<20), last.goroutines, last.files)
	}
	for _, site := range sites {
		site.close()
	}
	switch {
	case geos.Live() != 0:
		return fmt.Errorf("%d GEOS objects are left", geos.Live())
	case last.resident-warm.resident > allowedGrowth || last.goroutines > warm.goroutines || last.files > warm.files:
		return fmt.Errorf("the process grew from %+v to %+v", warm, last)
	}
	return nil
}

// reading is what the process holds.
type reading struct{ resident, goroutines, files int }

func read() (reading, error) {
	runtime.GC() // the first collection only demotes what pools hold
	debug.FreeOSMemory()
	files, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return reading{}, err
	}
	memory, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return reading{}, err
	}
	var pages, residentPages int
	_, err = fmt.Sscan(string(memory), &pages, &residentPages)
	return reading{residentPages * os.Getpagesize(), runtime.NumGoroutine(), len(files)}, err
}
