package standard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func maps() []registry.Function {
	const example = "MAP(ARRAY['a', 'b'], ARRAY[1, 2])"
	return []registry.Function{{
		Name: "map", Description: "Makes an empty map.", Example: "MAP()", Result: "{}",
		Impl: columnar(func(_ *env, _ []*types.Column, _ []int32, out *types.Column) { clear(types.Values[types.Map](out)) },
			types.MapType(types.Unknown, types.Unknown)),
	}, {
		Name: "map", Parameters: "keys, values", Description: "Makes a map. A key that repeats or is NULL is an error.",
		Example: example, Result: "{a=1, b=2}", Impl: generic("array(K), array(V) -> map(K,V)", mapConstructor), Passes: true,
	}, {
		Name: "subscript", Parameters: "map, key", Description: "Returns a key's value, written map[key]. A key that is absent is an error.",
		Example: example + "['b']", Result: "2", Impl: generic("map(K,V), K -> V", lookUp(true)), Passes: true,
	}, {
		Name: "element_at", Parameters: "map, key", Description: "Returns a key's value, or NULL if it is absent.",
		Example: "element_at(" + example + ", 'b')", Result: "2", Impl: generic("map(K,V), K -> V", lookUp(false)), Passes: true,
	}, {
		Name: "cardinality", Parameters: "map", Description: "Counts the entries.",
		Example: "cardinality(" + example + ")", Result: "2", Impl: generic("map(K,V) -> bigint", ofMap(func(t *types.Type) implementation {
			return columnar(countElements, types.Bigint, t)
		})),
	}, {
		Name: "map_keys", Parameters: "map", Description: "Returns the keys.",
		Example: "map_keys(" + example + ")", Result: "[a, b]", Impl: generic("map(K,V) -> array(K)", mapPart(0)), Passes: true,
	}, {
		Name: "map_values", Parameters: "map", Description: "Returns the values, in the order of the keys.",
		Example: "map_values(" + example + ")", Result: "[1, 2]", Impl: generic("map(K,V) -> array(V)", mapPart(1)), Passes: true,
	}, {
		Name: "map_entries", Parameters: "map", Description: "Returns each key with its value.",
		Example: "map_entries(" + example + ")", Result: "[{a, 1}, {b, 2}]", Impl: generic("map(K,V) -> array(row(K,V))", ofMap(mapEntries)),
		Passes: true,
	}}
}

// ofMap specializes a function of one map, or of a bare NULL.
func ofMap(implement func(t *types.Type) implementation) specializer {
	return func(args []*types.Type) (implementation, error) {
		t := args[0]
		if t == types.Unknown {
			t = types.MapType(t, t)
		}
		if !t.IsMap() {
			return noMatch()
		}
		return implement(t), nil
	}
}

// mapTypeOf returns map(key, value), unless the key has no equality or the type is too large.
func mapTypeOf(key, value *types.Type) (*types.Type, error) {
	if err := errors.Join(keys.Check(key, "a map's key"), checkNesting(key, value)); err != nil {
		return nil, err
	}
	return types.MapType(key, value), nil
}

func mapConstructor(args []*types.Type) (implementation, error) {
	key, value := elementType(args[0]), elementType(args[1])
	if key == nil || value == nil {
		return noMatch()
	}
	t, err := mapTypeOf(key, value)
	if err != nil {
		return implementation{}, err
	}
	return registry.Columnar([]*types.Type{types.ArrayType(key), types.ArrayType(value)}, t, func() registry.Kernel {
		maker := newMapMaker(t)
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			maker.reset(env)
			keyArrays, keyAt := open[types.Array](args[0])
			valueArrays, valueAt := open[types.Array](args[1])
			for _, row := range rows {
				if k, v := keyArrays[keyAt[row]], valueArrays[valueAt[row]]; k.Len() != v.Len() {
					env.Fail(out, row, fmt.Errorf("there are %d keys for %d values", k.Len(), v.Len()))
				} else {
					maker.values.add(v.Elements())
					keyColumn, keyRows := k.Elements()
					maker.addKeys(row, keyColumn, keyRows)
				}
			}
			maker.finish(env, maker.keys.column(), maker.values.column(), rows, out)
		}
	}), nil
}

// mapMaker gathers the entries of a batch's maps, and checks their keys.
type mapMaker struct {
	keys, values *collector
	owners       []int32 // each entry's row
	groups       []int32
}

func newMapMaker(t *types.Type) *mapMaker {
	return &mapMaker{keys: newCollector(t.Parts()[0]), values: newCollector(t.Parts()[1])}
}

func (m *mapMaker) reset(env *env) {
	m.keys.reset(env)
	m.values.reset(env)
	m.owners = m.owners[:0]
}

func (m *mapMaker) addKeys(owner int32, column *types.Column, rows []int32) {
	m.keys.add(column, rows)
	for range rows {
		m.owners = append(m.owners, owner)
	}
}

// copyEntries starts a batch with the entries of some maps, each owned by owners[row].
func (m *mapMaker) copyEntries(env *env, column *types.Column, rows, owners []int32) {
	m.reset(env)
	all, at := open[types.Map](column)
	for _, row := range rows {
		keyColumn, values, entries := all[at[row]].Entries()
		m.values.add(values, entries)
		m.addKeys(owners[row], keyColumn, entries)
	}
}

// finish sets out's rows to their maps, given a key and a value for each entry that has been added.
func (m *mapMaker) finish(env *env, keyColumn, valueColumn *types.Column, rows []int32, out *types.Column) {
	entries, results, end := types.MapEntries(out.Type(), keyColumn, valueColumn), types.Values[types.Map](out), int32(0)
	for _, row := range rows {
		start := end
		for int(end) < len(m.owners) && m.owners[end] == row {
			end++
		}
		results[row] = types.NewMap(entries, start, end)
	}
	all, pair := types.AllRows(len(m.owners)), []*types.Column{types.ColumnOf(m.owners...), keyColumn}
	definite := keys.NewHasher(types.Integer, keyColumn.Type()).Definite(pair, all)
	fresh := keys.NewTable(types.Integer, keyColumn.Type()).Insert(pair, definite, reuse.Sized(&m.groups, len(all)))
	for _, entry := range all {
		_, isDefinite := slices.BinarySearch(definite, entry)
		switch owner := m.owners[entry]; {
		case len(fresh) > 0 && fresh[0] == entry:
			fresh = fresh[1:]
		case out.IsNull(owner):
		case isDefinite:
			env.Fail(out, owner, fmt.Errorf("%s is in the map twice", keyText(keyColumn, entry)))
		default:
			env.Fail(out, owner, errors.New("a map's key is NULL, or holds a NULL"))
		}
	}
}

// keyText names a key in an error.
func keyText(column *types.Column, row int32) string {
	if len(column.Type().Parts()) > 0 {
		return "a key"
	}
	return fmt.Sprintf("the key %.100q", fmt.Sprint(column.Value(row)))
}

func lookUp(mustFind bool) specializer {
	return func(args []*types.Type) (implementation, error) {
		if !args[0].IsMap() {
			return noMatch()
		}
		key, err := keyType(types.NullsInEquality, args[0].Parts()[0], args[1])
		if err != nil {
			return implementation{}, err
		}
		value := args[0].Parts()[1]
		return registry.Columnar([]*types.Type{types.MapType(key, value), key}, value, func() registry.Kernel {
			finder, picked := &keyFinder{keys: types.NewKeys(key)}, newCollector(value)
			return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
				picked.reset(env)
				all, at := open[types.Map](args[0])
				for i, entry := range finder.find(args[0], args[1], rows) {
					switch row := rows[i]; {
					case entry != keys.Absent:
						_, values, _ := all[at[row]].Entries()
						picked.add(values, oneRow(entry))
					case mustFind:
						env.Fail(out, row, fmt.Errorf("%s is not in the map; element_at gives NULL for that", keyText(args[1], row)))
					default:
						out.SetNull(row)
					}
				}
				picked.scatter(env, rows, out)
			}
		}), nil
	}
}

// keyFinder looks keys up in maps.
type keyFinder struct {
	keys                  *types.Keys
	found, sought, groups []int32
	outcomes              []int8
}

// find returns, for each of rows in turn, the first row in its map's [types.Map.Entries] that has its key, or [keys.Absent].
func (f *keyFinder) find(mapColumn, keyColumn *types.Column, rows []int32) []int32 {
	// A hash table costs some ten comparisons for each entry and each row, so it pays where both are more.
	const fewestForTable = 32
	all, at := open[types.Map](mapColumn)
	f.found = f.found[:0]
	for len(rows) > 0 {
		m, run := all[at[rows[0]]], 1
		for run < len(rows) && all[at[rows[run]]] == m {
			run++
		}
		if min(run, m.Len()) >= fewestForTable {
			f.findByTable(m, keyColumn, rows[:run])
		} else {
			f.findByComparing(m, keyColumn, rows[:run])
		}
		rows = rows[run:]
	}
	return f.found
}

func (f *keyFinder) findByComparing(m types.Map, keyColumn *types.Column, rows []int32) {
	held, _, entries := m.Entries()
	sought, outcomes := reuse.Sized(&f.sought, len(entries)), reuse.Sized(&f.outcomes, len(entries))
	for _, row := range rows {
		for i := range sought {
			sought[i] = row
		}
		if len(entries) > 0 {
			f.keys.Compare(held, entries, keyColumn, sought, types.NullsLast, outcomes)
		}
		entry := int32(keys.Absent)
		if i := slices.Index(outcomes, 0); i >= 0 {
			entry = entries[i]
		}
		f.found = append(f.found, entry)
	}
}

func (f *keyFinder) findByTable(m types.Map, keyColumn *types.Column, rows []int32) {
	held, _, entries := m.Entries()
	table, groups := keys.NewTable(held.Type()), reuse.Sized(&f.groups, max(held.Len(), keyColumn.Len()))
	firsts := table.Insert([]*types.Column{held}, entries, groups)
	entryOf := reuse.Sized(&f.sought, len(firsts))
	for _, entry := range firsts {
		entryOf[groups[entry]] = entry
	}
	table.NewFinder().Find([]*types.Column{keyColumn}, rows, groups)
	for _, row := range rows {
		entry := groups[row]
		if entry != keys.Absent {
			entry = entryOf[entry]
		}
		f.found = append(f.found, entry)
	}
}

// mapPart returns the keys for 0 and the values for 1, without copying them.
func mapPart(part int) specializer {
	return ofMap(func(t *types.Type) implementation {
		return columnar(func(_ *env, args []*types.Column, rows []int32, out *types.Column) {
			all, at := open[types.Map](args[0])
			results := types.Values[types.Array](out)
			for _, row := range rows {
				results[row] = types.Array{}
				if keyColumn, values, entries := all[at[row]].Entries(); len(entries) > 0 {
					results[row] = types.NewArray([2]*types.Column{keyColumn, values}[part], entries[0], entries[0]+int32(len(entries)))
				}
			}
		}, types.ArrayType(t.Parts()[part]), t)
	})
}

func mapEntries(t *types.Type) implementation {
	entry := types.RowType(types.Field{Type: t.Parts()[0]}, types.Field{Type: t.Parts()[1]})
	return registry.Columnar([]*types.Type{t}, types.ArrayType(entry), func() registry.Kernel {
		maker := newMapMaker(t)
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			maker.copyEntries(env, args[0], rows, types.AllRows(out.Len()))
			entries, end := rowsOf(entry, nil, maker.keys.column(), maker.values.column()), int32(0)
			all, at := open[types.Map](args[0])
			results := types.Values[types.Array](out)
			for _, row := range rows {
				start := end
				end += int32(all[at[row]].Len())
				results[row] = types.NewArray(entries, start, end)
			}
		}
	})
}

func castMap(r *registry.Registry, args []*types.Type, to *types.Type) (implementation, error) {
	from := args[0]
	if !from.IsMap() || to == nil || !to.IsMap() || !to.Parts()[0].Comparable() {
		return noMatch()
	}
	keyCast, keyErr := r.Cast(registry.Column(0, from.Parts()[0]), to.Parts()[0])
	valueCast, valueErr := r.Cast(registry.Column(0, from.Parts()[1]), to.Parts()[1])
	if keyErr != nil || valueErr != nil {
		return noMatch()
	}
	return registry.Columnar(args, to, func() registry.Kernel {
		maker, keyConverter, valueConverter := newMapMaker(from), converter{cast: keyCast}, converter{cast: valueCast}
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			maker.copyEntries(env, args[0], rows, types.AllRows(out.Len()))
			entries, fail := types.AllRows(len(maker.owners)), func(entry int32, err error) { env.Fail(out, maker.owners[entry], err) }
			maker.finish(env, keyConverter.convert(env, maker.keys.column(), entries, fail),
				valueConverter.convert(env, maker.values.column(), entries, fail), rows, out)
		}
	}), nil
}
