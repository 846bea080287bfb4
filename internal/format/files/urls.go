package files

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rhumb-geo/rhumb/internal/base/secrets"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
)

func (o Opener) openURL(ctx context.Context, url string) (opened, error) {
	in := o.Inputs
	if in.remote == nil {
		in.remote = storage.Connect(in.Network, &in.copies)
	}
	if in.remote == nil {
		return opened{}, userError("%s: this program does not open URLs; a Go program allows them with Options.Network, "+
			"and a C program with rhumb_query_allow_urls", secrets.Path(url))
	}
	if !strings.EqualFold(url[:len("s3:")], "s3:") {
		url, o.layer, _ = strings.Cut(url, "#")
		file, err := in.remote.Find(ctx, url)
		if err != nil {
			return opened{}, urlError(url, o.layer, err)
		}
		return o.openByContent(ctx, file)
	}
	url, o.layer = cutLayer("s3" + url[len("s3"):])
	_, key, _ := strings.Cut(url[len("s3://"):], "/")
	if secrets.Path(url) == url && (key == "" || strings.HasSuffix(key, "/") || strings.ContainsAny(key, wildcards)) {
		return o.openObjects(ctx, url)
	}
	file, err := in.remote.Find(ctx, url)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && isFolderMark(file):
		return o.openObjects(ctx, url)
	case err != nil:
		return opened{}, urlError(url, "", err)
	}
	return o.openByContent(ctx, file)
}

func urlError(url, fragment string, err error) error {
	name := secrets.Path(url)
	if strings.Contains(fragment, "@") { // the # was in a password
		name = secrets.Path(url + "#" + fragment)
	}
	if errors.Is(err, fs.ErrNotExist) && strings.Contains(name, "*") {
		return userError("%s: %w; only s3:// URLs can be globs", name, err)
	}
	return fileError(name, err)
}

// isFolderMark reports whether an object is one that tools make to stand for a folder.
func isFolderMark(file storage.File) bool {
	return file.Size() == 0 && (extensionOf(file.Name()) == "" || strings.HasSuffix(file.Name(), "_$folder$"))
}

// openObjects opens a folder or a glob on S3, by the rules for local ones.
func (o Opener) openObjects(ctx context.Context, url string) (opened, error) {
	prefix, pattern := strings.TrimSuffix(url, "/")+"/", "*"
	if at := strings.IndexAny(url, wildcards); at >= 0 {
		prefix, pattern = url[:at], strings.TrimSuffix(url[strings.LastIndex(url[:at], "/")+1:], "/")
	}
	objects, err := o.Inputs.remote.List(ctx, prefix)
	if err != nil {
		return opened{}, fileError(url, err)
	}
	if i := slices.IndexFunc(objects, func(file storage.File) bool { return file.Name() == url && !isFolderMark(file) }); i >= 0 {
		return o.openByContent(ctx, objects[i])
	}
	byName := map[string]storage.File{}
	found := listing{
		root: prefix[:strings.LastIndex(prefix, "/")+1], isRemote: true,
		find: func(name string) (storage.File, error) { return byName[name], nil },
	}
	for _, file := range objects {
		if !isFolderMark(file) {
			byName[file.Name()] = file
			found.addObject(file.Name(), pattern)
		}
	}
	switch {
	case len(found.paths) > 0:
		return o.openAll(ctx, url, found)
	case strings.ContainsAny(url, wildcards):
		return opened{}, userError("%s: the pattern matches no file that ends in %s", url, readExtensions())
	case len(objects) == 0:
		return opened{}, userError("%s: no such file or folder", url)
	}
	return opened{}, holdsNothing(url)
}

// addObject adds an object if it matches a pattern, or lies in a folder that does.
func (l *listing) addObject(name, pattern string) {
	steps := l.steps(name)
	for matched := len(steps); matched > 0; matched-- {
		if isMatch, _ := doublestar.Match(pattern, path.Join(steps[:matched]...)); !isMatch {
			continue
		}
		if !slices.ContainsFunc(steps[matched:], isHidden) && (asksForHidden(pattern) || !slices.ContainsFunc(steps[:matched], isHidden)) {
			l.add(name, matched == len(steps) && !strings.HasSuffix(pattern, "*"))
		}
		return
	}
}
