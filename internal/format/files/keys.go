package files

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// folderKeys is the columns that key=value folders give to the files of a listing.
type folderKeys struct {
	fields []types.Field
	// values has, for each path, one row for each field, or nil where the path has no such folder.
	values map[string][]*types.Column
}

// keys makes a key a bigint if that changes none of its values, and otherwise text.
func (l *listing) keys() folderKeys {
	const null = "__HIVE_DEFAULT_PARTITION__"
	k, texts := folderKeys{values: map[string][]*types.Column{}}, map[string]map[int]string{}
	for _, path := range l.paths {
		steps := l.steps(path)
		texts[path] = map[int]string{}
		for _, step := range steps[:len(steps)-1] {
			name, text, isKey := strings.Cut(step, "=")
			if !isKey || name == "" {
				continue
			}
			i := k.field(unescape(name))
			texts[path][i] = unescape(text)
			switch number, _ := strconv.ParseInt(texts[path][i], 10, 64); {
			case text == null:
			case strconv.FormatInt(number, 10) != texts[path][i]:
				k.fields[i].Type = types.Varchar
			case k.fields[i].Type == types.Unknown:
				k.fields[i].Type = types.Bigint
			}
		}
	}
	for path, ofPath := range texts {
		k.values[path] = make([]*types.Column, len(k.fields))
		for i, text := range ofPath {
			switch number, _ := strconv.ParseInt(text, 10, 64); {
			case text == null:
				k.values[path][i] = types.NullColumn(types.Unknown, 1)
			case k.fields[i].Type == types.Varchar:
				k.values[path][i] = types.ColumnOf(text)
			default:
				k.values[path][i] = types.ColumnOf(number)
			}
		}
	}
	for i := range k.fields {
		k.markTimes(i)
	}
	return k
}

// markTimes lets a key serve as a date or a time if all its values spell one, as a column of CSV does.
func (k *folderKeys) markTimes(key int) {
	if k.fields[key].Type != types.Varchar {
		return
	}
	var times calendar.Form
	for _, values := range k.values {
		if values[key] == nil || values[key].IsNull(0) {
			continue
		}
		stamp, ok := calendar.ReadStamp(types.At[string](values[key], 0))
		if times = cmp.Or(times, stamp.Form).Union(stamp.Form); !ok || times == 0 {
			return
		}
	}
	k.fields[key] = provenance.With(k.fields[key], provenance.Facts{SQL: types.Varchar, Times: times}.Optional())
}

// field returns the number of the field of a name, in any letter case, and adds it if it is new.
func (k *folderKeys) field(name string) int {
	if i := slices.IndexFunc(k.fields, func(f types.Field) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		return i
	}
	k.fields = append(k.fields, types.Field{Name: name, Type: types.Unknown})
	return len(k.fields) - 1
}

func unescape(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// choose returns the paths that a statement may need.
func (k folderKeys) choose(paths []string, choose table.Choose) (chosen []string) {
	if choose == nil || len(k.fields) == 0 {
		return paths
	}
	values := types.Batch{Rows: len(paths)}
	for i, field := range k.fields {
		column := types.NewBuilder(field.Type)
		for _, path := range paths {
			if value := k.values[path][i]; value == nil || value.IsNull(0) {
				column.AppendNull()
			} else {
				column.Append(value, types.AllRows(1))
			}
		}
		values.Columns = append(values.Columns, column.Column())
	}
	for _, i := range choose(k.fields, values) {
		chosen = append(chosen, paths[i])
	}
	return chosen
}

// isOverruled reports whether a file has a column of its own with a key's name, which then wins.
func (k folderKeys) isOverruled(m *member) bool {
	return slices.ContainsFunc(m.source.Fields(), func(own types.Field) bool {
		return slices.ContainsFunc(k.fields, func(key types.Field) bool { return strings.EqualFold(key.Name, own.Name) })
	})
}

func (u *union) addFolderKeys(keys folderKeys) error {
	for key, field := range keys.fields {
		name := strings.ToLower(field.Name)
		if _, isKnown := u.byName[name]; !isKnown { // also if only files that were not opened have it
			if _, err := u.merge(field, "the folders' names"); err != nil {
				return err
			}
		}
		for _, m := range u.members {
			value := keys.values[m.path][key]
			if _, isOwn := m.own[u.byName[name]]; isOwn || value == nil {
				continue
			}
			ofFile := field
			if value.IsNull(0) {
				ofFile = types.Field{Name: field.Name, Type: types.Unknown}
			}
			i, err := u.merge(ofFile, m.path)
			if err != nil {
				return err
			}
			m.constants[i] = value
		}
	}
	return nil
}
