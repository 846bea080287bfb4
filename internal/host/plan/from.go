package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/secrets"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// relation is an element of FROM with the names of its columns.
type relation struct {
	node  *Node
	scope *scope
}

// relation binds r. outer is the enclosing query's names, or nil.
func (b *binder) relation(r *sql.Relation, outer *names) (bound relation, err error) {
	if err := b.countRelation(r.Position); err != nil {
		return bound, err
	}
	b.handDown(r)
	switch r.Kind {
	case sql.Table, sql.Path:
		bound, err = b.table(r, outer)
	case sql.Derived:
		var q Query
		q, err = b.query(r.Query, outer)
		bound = relation{q.Root, newScope(q.Output, q.Fields)}
	case sql.Values:
		bound, err = b.values(r, outer)
	case sql.Unnest:
		bound, err = b.unnest(r, relation{oneRow(), &scope{}}, outer)
	case sql.Combined:
		bound, err = b.setOperation(r, outer)
	case sql.Joined:
		bound, err = b.join(r, outer)
	}
	if err != nil {
		return bound, err
	}
	return bound, rename(bound.scope, r)
}

// rename applies r's alias, if it has one.
func rename(s *scope, r *sql.Relation) error {
	if r.Alias == "" {
		return nil
	}
	s.columns, s.byName = slices.DeleteFunc(s.columns, func(c scopeColumn) bool { return c.merged }), nil
	if r.Columns != nil && len(r.Columns) != len(s.columns) {
		return r.Errorf("%s names %d columns, but has %d", r.Alias, len(r.Columns), len(s.columns))
	}
	for i := range s.columns {
		s.columns[i].table = r.Alias
		if r.Columns != nil {
			s.columns[i].name = r.Columns[i]
		}
	}
	return nil
}

func (b *binder) table(r *sql.Relation, outer *names) (relation, error) {
	expected := b.takeExpected(r)
	for named := b.with; named != nil && r.Kind == sql.Table; named = named.previous {
		if strings.EqualFold(named.Alias, r.Name) {
			defer b.restoreWith(b.with)
			b.with = named.previous
			b.expect(named.Relation, expected...)
			return b.relation(named.Relation, outer)
		}
	}
	name := sourceName{r.Name, r.Kind == sql.Path}
	source := b.sources[name]
	if source == nil {
		if b.open == nil {
			return relation{}, r.Errorf("table %s does not exist", r.Name)
		}
		var err error
		isWhole := true
		choose := func(keys []types.Field, values types.Batch) []int32 {
			files := b.filesWhere(expected, keys, values)
			isWhole = len(files) == values.Rows
			return files
		}
		if source, err = b.open(name.name, name.isPath, choose); errors.Is(err, types.SyntaxError) {
			return relation{}, r.Locate(err)
		} else if err != nil {
			return relation{}, types.Errorf(types.CodeOf(err, types.GenericUserError), "%w", err)
		}
		if isWhole {
			b.sources[name] = source
		} else {
			b.hasLeftFilesOut = true
		}
	}
	scan := &Scan{Name: secrets.Path(r.Name), Source: source, First: len(b.plan.columns)}
	ids := b.addColumns(source.Fields())
	b.placeDegrees(ids)
	bound := relation{&Node{Operator: scan, Columns: ids}, newScope(ids, source.Fields())}
	if name.isPath {
		return bound, nil
	}
	return bound, rename(bound.scope, &sql.Relation{Alias: r.Name})
}

func (b *binder) values(r *sql.Relation, outer *names) (relation, error) {
	constants := &names{input: &scope{}, outer: outer, clause: "VALUES"}
	rows := make([][]*registry.Expr, len(r.Exprs))
	for i, row := range r.Exprs {
		cells := []*sql.Expr{row}
		if row.Kind == sql.Call && strings.EqualFold(row.Text, "row") {
			cells = row.Args
		}
		var err error
		if rows[i], err = b.expressions(cells, constants); err != nil {
			return relation{}, err
		}
		if len(rows[i]) != len(rows[0]) {
			return relation{}, row.Errorf("this row of VALUES has %d columns, and the first has %d", len(cells), len(rows[0]))
		}
	}
	fields, cells := make([]types.Field, len(rows[0])), make([]*registry.Expr, len(rows))
	origins := make([]origin, len(fields))
	for column := range fields {
		for i, row := range rows {
			cells[i] = row[column]
		}
		unified, err := b.functions.Unify("the values of a column", cells...)
		if err != nil {
			return relation{}, r.Locate(err)
		}
		for i, row := range rows {
			row[column] = unified[i]
		}
		fields[column].Type = unified[0].Type
		if origins[column], err = b.sharedOrigin(unified); err != nil {
			return relation{}, r.Locate(err)
		}
	}
	ids := b.addPlaced(fields, origins)
	return relation{&Node{Operator: &Values{ids, rows}, Columns: ids}, newScope(ids, fields)}, nil
}

// unnest binds r over the rows of input. The result's scope has only the new columns.
func (b *binder) unnest(r *sql.Relation, input relation, outer *names) (relation, error) {
	unnest := &Unnest{Ordinality: r.Ordinality}
	var fields []types.Field
	var origins []origin
	for _, e := range r.Exprs {
		array, err := b.checked(e, &names{input: input.scope, outer: outer, clause: "UNNEST"})
		if err != nil {
			return relation{}, err
		}
		whole, _ := b.originOf(array)
		element := array.Type.Physical().Element() // a map is stored as an array of rows
		if element == nil {
			return relation{}, types.Errorf(types.InvalidFunctionArgument, "%w",
				e.Errorf("UNNEST needs an array or a map, not %s", array.Type))
		}
		parts, facts := element.Fields(), b.factsOf(array)
		if parts == nil {
			parts = []types.Field{{Type: element}}
		} else if !array.Type.IsMap() {
			facts = facts.Part(0)
		}
		for i, part := range parts {
			own := origin{name: part.Name, crs: part.CRS}
			if own.crs == "" && holdsGeometry(part.Type) == holdsGeometry(array.Type) {
				own = whole
			}
			origins = append(origins, own)
			fields = append(fields, provenance.With(part, facts.Part(i).Optional()))
		}
		unnest.Arrays = append(unnest.Arrays, array)
	}
	if r.Ordinality {
		fields = append(fields, types.Field{Type: types.Bigint})
	}
	unnest.IDs = b.addPlaced(fields, origins)
	return relation{above(input.node, unnest, unnest.IDs...), newScope(unnest.IDs, fields)}, nil
}
