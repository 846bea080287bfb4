package main

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/types"
)

// trials is the number of moments, evenly spread over its run, at which a statement is cancelled.
const trials = 4

// scattered is SQL for the given number of thousands of points, in no order.
func scattered(thousands int) string {
	return fmt.Sprintf(`(SELECT i, ST_Point(i * 7919 %% 100003, i * 104729 %% 100019) AS g FROM
		(SELECT a * 1000 + b AS i FROM UNNEST(sequence(1, %d)) x (a) CROSS JOIN UNNEST(sequence(1, 1000)) y (b)))`, thousands)
}

// timeStopping prints the longest that each statement ran on after a cancellation. It counts processor
// time, which other programs on the machine change little.
func timeStopping(pattern, folder string) error {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	query := func(sql string) func(context.Context) error {
		return statement{sql: sql, options: rhumb.Options{Threads: 1}}.drain
	}
	for _, job := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"index of 10 million points", query("SELECT count(*) FROM " + scattered(1) + " a JOIN " + scattered(10_000) +
			" b ON ST_KNN(a.g, b.g, 1)")},
		{"sort of 10 million rows", query("SELECT count(i) FROM (SELECT i FROM " + scattered(10_000) + " ORDER BY ST_X(g), ST_Y(g) LIMIT 9999999)")},
		{"aggregation of 10 million groups", query("SELECT max(n) FROM (SELECT count(*) AS n FROM " + scattered(10_000) + " GROUP BY i)")},
		{"union of 50,000 circles", query("SELECT ST_Area(geometry_union_agg(ST_Buffer(g, 150))) FROM " + scattered(50))},
		{"sorted native Parquet of 2 million points", func(ctx context.Context) error {
			options := files.WriteOptions{Columnar: columnfile.WriterOptions{Native: true, Sort: true}}
			return write(ctx, "SELECT * FROM "+scattered(2000), filepath.Join(folder, "points.parquet"), options)
		}},
	} {
		if !wanted.MatchString(job.name) {
			continue
		}
		start := processorTime()
		if err := job.run(context.Background()); err != nil {
			return fmt.Errorf("%s: %w", job.name, err)
		}
		whole, longest := processorTime()-start, time.Duration(0)
		for trial := range time.Duration(trials) {
			overrun, err := cancelAfter(whole*(trial+1)/(trials+1), job.run)
			if err != nil && types.CodeOf(err, "") != types.UserCanceled {
				return fmt.Errorf("%s: %w", job.name, err)
			}
			longest = max(longest, overrun)
		}
		fmt.Printf("%-45s takes %5.1f s, and stops within %.2f s\n", job.name, whole.Seconds(), longest.Seconds())
	}
	return nil
}

func cancelAfter(delay time.Duration, run func(context.Context) error) (overrun time.Duration, _ error) {
	debug.FreeOSMemory()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	deadline, done := processorTime()+delay, make(chan error, 1)
	go func() { done <- run(ctx) }()
	for processorTime() < deadline && len(done) == 0 {
		time.Sleep(5 * time.Millisecond)
	}
	cancelled := processorTime()
	cancel()
	err := <-done
	return processorTime() - cancelled, err
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
