package files

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/secrets"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// Tables returns what opens the tables of a statement: a quoted path, or a name among paths, in
// any letter case.
func (o Opener) Tables(ctx context.Context, paths map[string]string) func(string, bool, table.Choose) (table.Source, error) {
	return func(name string, isPath bool, choose table.Choose) (table.Source, error) {
		o.Choose = choose
		if isPath {
			return o.Open(ctx, name)
		}
		names := slices.Sorted(maps.Keys(paths))
		if i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
			return o.Open(ctx, paths[names[i]])
		}
		known, name := "", secrets.Path(name)
		if len(names) > 0 {
			known = " (the tables are " + strings.Join(names, ", ") + ")"
		}
		return nil, types.Errorf(types.SyntaxError,
			"table %s does not exist%s; name it with --table %s=PATH, or write a path in single quotes", name, known, name)
	}
}
