package files

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
)

// listing is the files under a root folder that make a table.
type listing struct {
	root  string
	paths []string
	// others are visible files that a folder holds in no format of ours.
	others []string
	// unnamed has those of the paths that have no extension, and so only belong if they turn out to be Parquet.
	unnamed  map[string]bool
	isRemote bool
	// find returns the file at one of the paths.
	find func(path string) (storage.File, error)
}

func (o Opener) openFolder(ctx context.Context, folder string) (opened, error) {
	found := listing{root: folder, find: findLocal}
	if err := found.addFolder(ctx, folder); err != nil {
		return opened{}, err
	}
	if len(found.paths) == 0 {
		return opened{}, holdsNothing(folder)
	}
	return o.openAll(ctx, folder, found)
}

func holdsNothing(folder string) error {
	return userError("%s: the folder holds no file that ends in %s", folder, readExtensions())
}

func (o Opener) openGlob(ctx context.Context, pattern string) (opened, error) {
	matches, err := doublestar.FilepathGlob(pattern, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if err != nil {
		return opened{}, userError("%s: %w", pattern, err)
	}
	root, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	found := listing{root: root, find: findLocal}
	for _, match := range matches {
		if !asksForHidden(rest) && slices.ContainsFunc(found.steps(match), isHidden) {
			continue
		}
		if info, err := os.Stat(match); err == nil && info.IsDir() {
			if err := found.addFolder(ctx, match); err != nil {
				return opened{}, err
			}
		} else {
			found.add(match, !strings.HasSuffix(pattern, "*"))
		}
	}
	if len(found.paths) == 0 {
		return opened{}, userError("%s: the pattern matches no file that ends in %s", pattern, readExtensions())
	}
	return o.openAll(ctx, pattern, found)
}

func (l *listing) addFolder(ctx context.Context, folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		switch hidden := name != "." && isHidden(filepath.Base(name)); {
		case err != nil:
			return fileError(path, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir():
			l.add(path, false)
		}
		return ctx.Err()
	})
}

func (l *listing) add(path string, isAskedFor bool) {
	switch {
	case isAskedFor || isDataFile(path):
		l.paths = append(l.paths, path)
	case extensionOf(path) == "":
		if l.unnamed == nil {
			l.unnamed = map[string]bool{}
		}
		l.paths, l.unnamed[path] = append(l.paths, path), true
	case !isSidecar(path):
		l.others = append(l.others, path)
	}
}

// asksForHidden is for a pattern such as _*.csv.
func asksForHidden(pattern string) bool {
	return slices.ContainsFunc(strings.Split(pattern, "/"), isHidden)
}

// isHidden follows Hive and Spark, whose _SUCCESS, _metadata and _temporary are not data.
func isHidden(name string) bool {
	return name != "." && strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}

// steps returns the names on the way from the root to a path.
func (l *listing) steps(path string) []string {
	if l.isRemote {
		return strings.Split(strings.TrimPrefix(path, l.root), "/")
	}
	relative, _ := filepath.Rel(l.root, path) // the path was found under the root
	return strings.Split(filepath.ToSlash(relative), "/")
}

func (l *listing) warnOfOthers(name string, warn table.Warn) {
	slices.Sort(l.others)
	l.others = slices.Compact(l.others)
	switch len(l.others) {
	case 0:
	case 1:
		warn(fmt.Sprintf("%s: %s is left out, for its extension", name, l.others[0]))
	default:
		warn(fmt.Sprintf("%s: %s and %d more are left out, for their extensions", name, l.others[0], len(l.others)-1))
	}
}
