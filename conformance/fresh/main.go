// Command fresh draws seeded statements over every signature of Presto, and saves them with a
// server's answers as cases for `rhumb conformance DIR`.
//
//	go run ./conformance/fresh -server http://127.0.0.1:18080 -seed 1 -statements 20000 DIR
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rhumb-geo/rhumb/conformance"
)

const requestsAtOnce = 4

func main() {
	server := flag.String("server", "", "the `URL` of a Presto coordinator")
	seed := flag.Uint64("seed", 1, "the same seed gives the same statements")
	statements := flag.Int("statements", 20_000, "draw at least this many different statements")
	flag.Parse()
	if err := run(*server, *seed, *statements, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "fresh:", err)
		os.Exit(1)
	}
}

func run(server string, seed uint64, statements int, args []string) error {
	if len(args) != 1 || statements < 1 {
		return errors.New("usage: fresh -server URL [-seed N] [-statements N] DIR")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	presto, err := conformance.Server{URL: server, User: "rhumb", Timeout: 10 * time.Minute}.Connect(ctx)
	if err != nil {
		return err
	}
	drawn, err := drawStatements(seed, statements)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(args[0], 0o750); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for i, ofForm := range drawn {
		group.Go(func() error {
			cases, err := record(ctx, presto, ofForm)
			if err != nil {
				return err
			}
			return save(args[0], fmt.Sprintf("%03d-%s", i, forms[i].name()), cases)
		})
	}
	return group.Wait()
}

// save writes a family, and says how often and why Presto's answer was set aside.
func save(folder, family string, cases []conformance.Case) error {
	var text bytes.Buffer
	encoder, reasons := json.NewEncoder(&text), map[string]int{}
	for i, c := range cases {
		c.ID = fmt.Sprintf("%s-%d", family, i+1)
		if err := encoder.Encode(c); err != nil {
			return err
		}
		if c.Why != "" {
			reasons[c.Why]++
		}
	}
	for _, why := range slices.Sorted(maps.Keys(reasons)) {
		fmt.Printf("%s, %d of %d: %s\n", family, reasons[why], len(cases), why)
	}
	return os.WriteFile(filepath.Join(folder, family+".jsonl"), text.Bytes(), 0o600)
}
