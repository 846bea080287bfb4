package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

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
	// unopened counts the files that their folders' keys ruled out.
	unopened int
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
	for _, path := range found.paths {
		if err := o.CheckInput(path); err != nil { // it may be a link to the output
			return opened{}, err
		}
	}
	slices.Sort(found.paths)
	found.paths = slices.Compact(found.paths)
	keys := found.keys()
	members, unopened, err := o.openChosen(ctx, &found, keys)
	if err != nil {
		return opened{}, err
	}
	if len(members) == 0 {
		return opened{}, holdsNothing(name)
	}
	found.warnOfOthers(name, o.Warn)
	agreeOnText(members, o.Warn)
	u := &union{members: members, byName: map[string]int{}, unopened: unopened}
	for _, m := range members {
		if err := u.addOwnFields(m); err != nil {
			return opened{}, err
		}
	}
	if err := u.addFolderKeys(keys); err != nil {
		return opened{}, err
	}
	if err := u.checkUnknownCRSs(); err != nil {
		return opened{}, err
	}
	u.noteGaps(o.Warn)
	return opened{source: u}, nil
}

// openChosen opens the files that the statement may need, or if it needs none then one, for its columns.
func (o Opener) openChosen(ctx context.Context, found *listing, keys folderKeys) (members []*member, unopened int, err error) {
	paths := keys.choose(found.paths, o.Choose)
	members, err = o.openMembers(ctx, found, paths)
	for i := 0; err == nil && len(members) == 0 && i < len(found.paths); i++ {
		paths = found.paths[i : i+1]
		members, err = o.openMembers(ctx, found, paths)
	}
	if len(paths) < len(found.paths) && slices.ContainsFunc(members, keys.isOverruled) {
		paths = found.paths
		members, err = o.openMembers(ctx, found, paths)
	}
	return members, len(found.paths) - len(paths), err
}

// openMembers reports the error of the first bad file, whichever is found first.
func (o Opener) openMembers(ctx context.Context, found *listing, paths []string) ([]*member, error) {
	const waitingAtOnce = 16 // files on a server, whose opening is mostly round trips
	members, errs := make([]*member, len(paths)), make([]error, len(paths))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(o.Threads)
	if found.isRemote {
		group.SetLimit(max(o.Threads, waitingAtOnce))
	}
	o.Threads = max(1, o.Threads/max(len(paths), 1))
	for i := 0; i < len(paths) && running.Err() == nil; i++ {
		group.Go(func() error {
			members[i], errs[i] = o.openMember(ctx, found, paths[i])
			return errs[i]
		})
	}
	if group.Wait() != nil {
		return nil, errs[slices.IndexFunc(errs, func(err error) bool { return err != nil })]
	}
	for i, m := range members {
		if m == nil {
			found.others = append(found.others, paths[i])
		}
	}
	return slices.DeleteFunc(members, func(m *member) bool { return m == nil }), ctx.Err()
}

// openMember returns nil for a file without an extension that is not Parquet.
func (o Opener) openMember(ctx context.Context, found *listing, path string) (*member, error) {
	m := &member{path: path, own: map[int]int{}, constants: map[int]*types.Column{}}
	file, err := found.find(path)
	if err == nil {
		m.opened, err = o.openFile(ctx, file)
	}
	if found.unnamed[path] && (file == nil || errors.Is(err, errNoFormat)) {
		return nil, nil
	}
	return m, err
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

// checkUnknownCRSs keeps a file's rows from taking on the CRS of other files. A geography's can only be degrees.
func (u *union) checkUnknownCRSs() error {
	for _, m := range u.members {
		rows, _ := m.source.Estimate()
		for _, field := range m.source.Fields() {
			i := u.byName[strings.ToLower(field.Name)]
			known := u.fields[i].CRS
			if rows > 0 && field.IsSpatial() && field.CRS == "" && known != "" && (field.Type == types.GeometryType || !crs.Same(known, types.CRS84)) {
				return userError("column %q has the CRS %s in %s but an unknown one in %s; query them apart, and give that one with ST_SetSRID",
					field.Name, crs.Name(known), u.origins[i], m.path)
			}
		}
	}
	return nil
}

func optional(field types.Field) types.Field {
	return provenance.With(field, provenance.Of(field).Optional())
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
