// Command pgo records the profile that guides the compiler's inlining. Run it through `make profile`.
//
// It takes the file to write. Standard input is a JSON array of statements with the paths of their
// tables. They all get the same time.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/registry"
)

const timeForEach = time.Second

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pgo OUTPUT < STATEMENTS")
	}
	if err := record(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func record(output string) error {
	var statements []struct {
		SQL    string
		Tables map[string]string
	}
	if err := json.NewDecoder(os.Stdin).Decode(&statements); err != nil {
		return err
	}
	all := functions.Registry().With(extra.Functions()...)
	var recorded bytes.Buffer
	if err := pprof.StartCPUProfile(&recorded); err != nil {
		return err
	}
	for _, statement := range statements {
		options := rhumb.Options{Tables: map[string]rhumb.Table{}}
		for name, path := range statement.Tables {
			options.Tables[name] = rhumb.File(path)
		}
		if err := repeat(all, statement.SQL, options); err != nil {
			return fmt.Errorf("%s: %w", statement.SQL, err)
		}
	}
	pprof.StopCPUProfile()
	return save(recorded.Bytes(), output)
}

func repeat(all *registry.Registry, statement string, options rhumb.Options) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeForEach)
	defer cancel()
	for {
		result, err := rhumb.Query(ctx, all, statement, options)
		if err == nil {
			for result.Next() {
				continue
			}
			err = result.Err()
			result.Release()
		}
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// save writes the profile without the paths of this machine, which the compiler does not read.
func save(recorded []byte, output string) error {
	p, err := profile.ParseData(recorded)
	if err != nil {
		return err
	}
	for _, mapping := range p.Mapping {
		mapping.File = filepath.Base(mapping.File)
	}
	for _, function := range p.Function {
		function.Filename = filepath.Base(function.Filename)
	}
	var saved bytes.Buffer
	if err := p.Compact().Write(&saved); err != nil {
		return err
	}
	return os.WriteFile(output, saved.Bytes(), 0o600)
}
