package files

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// union is several files as one table, their columns matched by name in any letter case.
type union struct {
	fields  []types.Field
	members []*member
	// byName finds a field, and origins names the file that each field has its type from.
	byName  map[string]int
	origins []string
}

type member struct {
	opened
	path string
	// own maps a field of the union to the file's, and constants to a key=value folder's value.
	// A field in neither is NULL.
	own       map[int]int
	constants map[int]*types.Column
}

func (o Opener) openAll(ctx context.Context, name string, found listing) (opened, error) {
	found.warnOfOthers(name, o.Warn)
	for _, path := range found.paths {
		if err := o.CheckInput(path); err != nil { // it may be a link to the output
			return opened{}, err
		}
	}
	slices.Sort(found.paths)
	members, err := o.openMembers(ctx, slices.Compact(found.paths), found.find)
	if err != nil {
		return opened{}, err
	}
	agreeOnText(members, o.Warn)
	u := &union{members: members, byName: map[string]int{}}
	for _, m := range members {
		if err := u.addOwnFields(m); err != nil {
			return opened{}, err
		}
	}
	if err := u.addFolderKeys(&found); err != nil {
		return opened{}, err
	}
	u.noteGaps(o.Warn)
	return opened{source: u}, nil
}

// openMembers reports the error of the first bad file, whichever is found first.
func (o Opener) openMembers(ctx context.Context, paths []string, find func(string) (storage.File, error)) ([]*member, error) {
	members, errs := make([]*member, len(paths)), make([]error, len(paths))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(o.Threads)
	o.Threads = max(1, o.Threads/len(paths))
	for i := 0; i < len(paths) && running.Err() == nil; i++ {
		members[i] = &member{path: paths[i], own: map[int]int{}, constants: map[int]*types.Column{}}
		group.Go(func() error {
			file, err := find(paths[i])
			if err == nil {
				members[i].opened, err = o.openFile(ctx, file)
			}
			errs[i] = err
			return err
		})
	}
	if group.Wait() != nil {
		return nil, errs[slices.IndexFunc(errs, func(err error) bool { return err != nil })]
	}
	return members, ctx.Err()
}

// agreeOnText gives a CSV column that is text in one file that type in all, as one long file would have.
func agreeOnText(members []*member, warn table.Warn) {
	textIn := map[string]string{}
	for _, m := range slices.Backward(members) {
		for _, field := range m.source.Fields() {
			if field.Type == types.Varchar {
				textIn[strings.ToLower(field.Name)] = m.path
			}
		}
	}
	warned := map[string]bool{}
	for _, m := range members {
		csv, isCSV := m.source.(interface{ ReadAsText(field int) bool })
		for i, field := range m.source.Fields() {
			name := strings.ToLower(field.Name)
			if isCSV && textIn[name] != "" && csv.ReadAsText(i) && !warned[name] {
				warn(fmt.Sprintf("column %q is read as text, because it is so in %s", field.Name, textIn[name]))
				warned[name] = true
			}
		}
	}
}

func (u *union) addOwnFields(m *member) error {
	for own, field := range m.source.Fields() {
		i, err := u.merge(field, m.path)
		if err != nil {
			return err
		}
		if _, twice := m.own[i]; twice {
			return userError("%s has two columns named %q, so it cannot be matched with other files", m.path, field.Name)
		}
		m.own[i] = own
	}
	return nil
}

// merge returns the union's field of that name, added or widened to hold the file's.
func (u *union) merge(field types.Field, path string) (int, error) {
	i, ok := u.byName[strings.ToLower(field.Name)]
	if !ok {
		u.byName[strings.ToLower(field.Name)] = len(u.fields)
		u.fields, u.origins = append(u.fields, field), append(u.origins, path)
		return len(u.fields) - 1, nil
	}
	known := &u.fields[i]
	switch wider := widerType(known.Type, field.Type); {
	case field.Type == types.Unknown:
		*known = optional(*known)
	case known.Type == types.Unknown:
		field.Name = known.Name
		*known, u.origins[i] = optional(field), path
	case wider == nil:
		return 0, userError("column %q is %s in %s but %s in %s; files that make one table must agree, "+
			"so mend one or query them apart", known.Name, known.Type, u.origins[i], field.Type, path)
	case crs.Check(*known, field) != nil:
		return 0, userError("column %q has the CRS %s in %s but %s in %s; reproject one of them",
			known.Name, crs.Name(known.CRS), u.origins[i], crs.Name(field.CRS), path)
	default:
		facts, err := provenance.Stack(provenance.Of(*known), provenance.Of(field), wider)
		if err != nil {
			return 0, userError("column %q differs in %s and %s: %w", known.Name, u.origins[i], path, err)
		}
		*known = provenance.With(*known, facts)
		if !wider.Equal(known.Type) || known.CRS == "" && field.CRS != "" {
			known.Type, known.CRS, u.origins[i] = wider, cmp.Or(field.CRS, known.CRS), path
		}
		known.Kinds = known.Kinds.Union(field.Kinds)
	}
	return i, nil
}

func optional(field types.Field) types.Field {
	return provenance.With(field, provenance.Of(field).Optional())
}

// addFolderKeys makes a key a bigint if that changes none of its values, and otherwise text.
// A file's own column of the same name wins.
func (u *union) addFolderKeys(found *listing) error {
	isText := map[string]bool{}
	for _, m := range u.members {
		for _, key := range found.keysOf(m.path) {
			if number, _ := strconv.ParseInt(key.value, 10, 64); !key.isNull && strconv.FormatInt(number, 10) != key.value {
				isText[strings.ToLower(key.name)] = true
			}
		}
	}
	for _, m := range u.members {
		for _, key := range found.keysOf(m.path) {
			if i, ok := u.byName[strings.ToLower(key.name)]; ok {
				if _, isOwn := m.own[i]; isOwn {
					continue
				}
			}
			value := key.column(isText[strings.ToLower(key.name)])
			i, err := u.merge(types.Field{Name: key.name, Type: value.Type()}, m.path)
			if err != nil {
				return err
			}
			m.constants[i] = value
		}
	}
	return nil
}

func (k folderKey) column(isText bool) *types.Column {
	switch number, _ := strconv.ParseInt(k.value, 10, 64); {
	case k.isNull:
		return types.NullColumn(types.Unknown, 1)
	case isText:
		return types.ColumnOf(k.value)
	default:
		return types.ColumnOf(number)
	}
}

// noteGaps is for the columns that some files lack.
func (u *union) noteGaps(warn table.Warn) {
	for i, field := range u.fields {
		at := slices.IndexFunc(u.members, func(m *member) bool {
			_, isOwn := m.own[i]
			rows, _ := m.source.Estimate()
			return !isOwn && m.constants[i] == nil && rows > 0
		})
		if at >= 0 {
			u.fields[i] = optional(field)
			warn(fmt.Sprintf("column %q is NULL for the files that lack it, such as %s", field.Name, u.members[at].path))
		}
	}
}

func (u *union) Fields() []types.Field { return u.fields }

// IsDerived implements [table.Deriver]. A column is derived if it is in every file that has it.
func (u *union) IsDerived(field int) bool {
	return !slices.ContainsFunc(u.members, func(m *member) bool {
		own, isOwn := m.own[field]
		return isOwn && !isDerived(m.source, own) || m.constants[field] != nil
	})
}

func (u *union) Estimate() (rows, bytes int64) {
	for _, m := range u.members {
		memberRows, memberBytes := m.source.Estimate()
		rows, bytes = rows+memberRows, bytes+memberBytes
	}
	return rows, bytes
}

// Keys implements [table.Keyed], with the fields that no file has as a column of its own.
func (u *union) Keys() (fields []int, values types.Batch) {
	values.Rows = len(u.members)
	for i, field := range u.fields {
		if slices.ContainsFunc(u.members, func(m *member) bool { _, isOwn := m.own[i]; return isOwn }) {
			continue
		}
		column := types.NewBuilder(field.Type)
		for _, m := range u.members {
			column.Append(m.constant(i, field), types.AllRows(1))
		}
		fields, values.Columns = append(fields, i), append(values.Columns, column.Column())
	}
	return fields, values
}

// Only implements [table.Keyed].
func (u *union) Only(files []int32) table.Source {
	some := *u
	some.members = make([]*member, len(files))
	for i, file := range files {
		some.members[i] = u.members[file]
	}
	return &some
}
