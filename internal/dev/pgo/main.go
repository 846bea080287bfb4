// Command pgo records the profile that guides the compiler's inlining. Run it through `make profile`.
//
// It takes a folder of tables, each NAME/NAME.parquet, and the file to write. Standard input is a
// JSON array of statements, which all get the same time.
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

const timeForEach = 2 * time.Second

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: pgo TABLE_FOLDER OUTPUT < STATEMENTS")
	}
	if err := record(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func record(folder, output string) error {
	var statements []string
	if err := json.NewDecoder(os.Stdin).Decode(&statements); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	options := rhumb.Options{Tables: map[string]rhumb.Table{}}
	for _, entry := range entries {
		options.Tables[entry.Name()] = rhumb.File(filepath.Join(folder, entry.Name(), entry.Name()+".parquet"))
	}
	all := functions.Registry().With(extra.Functions()...)
	var recorded bytes.Buffer
	if err := pprof.StartCPUProfile(&recorded); err != nil {
		return err
	}
	for _, statement := range statements {
		if err := repeat(all, statement, options); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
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
