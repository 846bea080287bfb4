package conformance

import (
	"bytes"
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Options are the settings of a [Local] engine. The zero value runs the recorded cases.
type Options struct {
	// Tables gives, by name, the path of each file or folder that statements may read.
	Tables map[string]string
	// Partitions makes spatial joins run in that many partitions.
	Partitions int
}

// Local returns rhumb, with the given functions, as an engine.
func Local(functions *registry.Registry, options Options) Engine {
	return func(ctx context.Context, sql string) (answer Answer, err error) {
		opener := files.Opener{Inputs: &files.Inputs{}}
		defer opener.Inputs.Close()
		config := host.Config{Registry: functions, Partitions: options.Partitions, Open: opener.Tables(ctx, options.Tables)}
		var text bytes.Buffer
		statement, err := host.Prepare(ctx, trimStatement(sql), config)
		if err == nil {
			defer statement.Close()
			answer.calls = statement.Functions()
			sink := render.NewJSON(&text, statement.Fields(), nil)
			if err = statement.Run(ctx, sink.Write); err == nil {
				err = sink.Finish()
			}
		}
		if err != nil {
			answer.Error = &Failure{Code: string(types.CodeOf(err, types.GenericInternalError)), Message: err.Error()}
			return answer, ctx.Err()
		}
		err = decodeJSON(text.Bytes(), &answer)
		return answer, err
	}
}

// Passes counts the cases that call a declared function on a [Local] engine, and those of them that pass.
func (r Report) Passes(declared *registry.Function) (passed, total int) {
	for i := range r {
		if slices.ContainsFunc(r[i].Got.calls, func(called *registry.Function) bool { return isCallOf(declared, called) }) {
			total++
			if r[i].Problem == nil && r[i].Known == "" {
				passed++
			}
		}
	}
	return passed, total
}

// isCallOf knows a function by its texts where each call binds a copy, with its own types or CRS.
func isCallOf(declared, called *registry.Function) bool {
	return called == declared || ((declared.Impl.Returns() == nil || declared.BindCRS != nil) && called.Name == declared.Name &&
		called.Description == declared.Description && called.Example == declared.Example)
}
