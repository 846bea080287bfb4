package files

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/gisfile"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// cutLayer parts a path such as a.gpkg#roads at the # that follows the extension of a format with layers,
// unless a file has that very name.
func cutLayer(path string) (file, layer string) {
	if _, err := os.Stat(path); err == nil {
		return path, ""
	}
	for at, c := range path {
		if c == '#' && formatByName(path[:at]).hasLayers {
			return path[:at], path[at+1:]
		}
	}
	return path, ""
}

func openGIS(format gisfile.Format) openFunc {
	return func(ctx context.Context, file storage.File, o Opener) (table.Source, error) {
		main, err := o.local(ctx, file)
		if err != nil {
			return nil, err
		}
		gis := gisfile.File{
			Format: format, Name: file.Name(), Spelling: spelling(file.Name()), Path: main.Path(), Layer: o.layer, Warn: o.Warn,
			Parts: map[string]*storage.Local{format.Extension: main},
		}
		if err := o.gather(ctx, file, &gis); err != nil {
			return nil, fileError(file.Name(), err)
		}
		return gisfile.Open(ctx, gis)
	}
}

// gather finds a file's other parts, and puts copies where GDAL looks for them.
func (o Opener) gather(ctx context.Context, file storage.File, gis *gisfile.File) (err error) {
	isCopy := gis.Path != file.Name()
	if gis.Format == gisfile.Shapefile || !isCopy { // nobody edits a GeoPackage on a server
		if err := o.addSidecars(ctx, file, gis); err != nil {
			return err
		}
	}
	if gis.HasLog() {
		if gis.Parts, err = o.Inputs.copies.Snapshot(ctx, gis.Parts); err != nil {
			return err
		}
	}
	if isCopy || gis.HasLog() { // GDAL goes by extensions, which copies lack
		gis.Path, err = o.Inputs.copies.Gather(gis.Parts)
		gis.Path += gis.Extension
	}
	return err
}

func (o Opener) addSidecars(ctx context.Context, main storage.File, gis *gisfile.File) error {
	for _, extension := range gis.Sidecars() {
		sidecar, err := main.Sibling(ctx, extension)
		if errors.Is(err, fs.ErrNotExist) {
			// SQLite adds to the name as it is.
			before, after, _ := strings.Cut(extension, "-")
			sidecar, err = main.Sibling(ctx, strings.TrimSuffix(strings.ToUpper(before)+"-"+after, "-"))
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			gis.Parts[extension], err = o.Inputs.copies.Local(ctx, sidecar)
		}
		if err != nil {
			return fmt.Errorf("its %s: %w", extension, err)
		}
	}
	return nil
}

// isSidecar reports whether a file in a folder is a part of a GIS file, or an index or a note that programs leave beside one.
func isSidecar(name string) bool {
	others := []string{".qix", ".sbn", ".sbx", ".qmd", ".qpj", ".gpkg-shm"}
	return slices.Contains(slices.Concat(gisfile.Shapefile.Sidecars(), gisfile.GeoPackage.Sidecars(), others), extensionOf(name)) ||
		strings.HasSuffix(strings.ToLower(name), ".shp.xml")
}

// openZip unpacks the one GIS file of an archive, or the chosen one, which also tests its checksums.
func openZip(ctx context.Context, file storage.File, o Opener) (table.Source, error) {
	local, err := o.local(ctx, file)
	if err != nil {
		return nil, err
	}
	gis, err := o.unzip(ctx, local)
	if err != nil {
		return nil, fileError(file.Name(), err)
	}
	return gisfile.Open(ctx, gis)
}

func (o Opener) unzip(ctx context.Context, file *storage.Local) (gis gisfile.File, err error) {
	reader, err := file.Open(ctx)
	if err != nil {
		return gis, err
	}
	defer reader.Close()
	archive, err := zip.NewReader(reader, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name in it becomes a path
		return gis, fmt.Errorf("it is not a zip archive, or is cut short: %w", err)
	}
	main, gis, err := chooseMember(spelling(file.Name()), archive.File, o.layer)
	if err != nil {
		return gis, err
	}
	gis.Name, gis.Warn, gis.Parts = file.Name(), o.Warn, map[string]*storage.Local{}
	for _, member := range archive.File {
		extension := extensionOf(member.Name)
		isSidecar := slices.Contains(gis.Sidecars(), extension) && strings.EqualFold(stem(member.Name), stem(main.Name))
		if member != main && !isSidecar || gis.Parts[extension] != nil {
			continue
		}
		if gis.Parts[extension], err = o.unpackMember(ctx, member); err != nil {
			return gis, fmt.Errorf("%s in it: %w", member.Name, err)
		}
	}
	gis.Path, err = o.Inputs.copies.Gather(gis.Parts)
	gis.Path += gis.Extension
	return gis, err
}

// chooseMember takes each GIS file for a layer, unless the only one is a GeoPackage, which has its own. Among others, those follow a second #.
func chooseMember(archive string, all []*zip.File, layer string) (*zip.File, gisfile.File, error) {
	kinds := map[string]gisfile.Format{".shp": gisfile.Shapefile, ".gpkg": gisfile.GeoPackage, ".fgb": gisfile.FlatGeobuf}
	members := slices.DeleteFunc(slices.Clone(all), func(member *zip.File) bool {
		_, isGIS := kinds[extensionOf(member.Name)]
		return !isGIS || strings.HasPrefix(path.Base(member.Name), "._") // macOS's notes on a file
	})
	if len(members) == 0 {
		return nil, gisfile.File{}, errors.New("it holds no .shp, .gpkg or .fgb; for other formats, unpack it first")
	}
	if len(members) == 1 && extensionOf(members[0].Name) == ".gpkg" {
		return members[0], gisfile.File{Format: gisfile.GeoPackage, Spelling: archive, Layer: layer}, nil
	}
	names, counts := make([]string, len(members)), map[string]int{}
	for i, member := range members {
		names[i] = stem(path.Base(member.Name))
		counts[names[i]]++
	}
	for i, member := range members {
		if counts[names[i]] > 1 {
			names[i] = member.Name
		}
	}
	outer, inner, _ := strings.Cut(layer, "#")
	chosen, err := gisfile.ChooseLayer(archive, names, outer)
	if err != nil || extensionOf(members[chosen].Name) != ".gpkg" {
		inner = ""
		chosen, err = gisfile.ChooseLayer(archive, names, layer)
	}
	return members[chosen], gisfile.File{Format: kinds[extensionOf(members[chosen].Name)], Spelling: archive + "#" + names[chosen], Layer: inner}, err
}

func (o Opener) unpackMember(ctx context.Context, member *zip.File) (*storage.Local, error) {
	const isEncrypted = 1
	if member.Flags&isEncrypted != 0 {
		return nil, errors.New("it has a password; unpack it first")
	}
	content, err := member.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, errors.New("it is packed by another method than Deflate; unpack it first")
	}
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return o.Inputs.copies.Keep(ctx, member.Name, content)
}

// checkNoLog refuses to replace a GeoPackage under a program that has it open, since SQLite would apply the old file's log to the new.
func checkNoLog(output string) error {
	for _, extension := range gisfile.GeoPackage.Sidecars() {
		log := output + strings.TrimPrefix(extension, gisfile.GeoPackage.Extension)
		if file, err := storage.Find(log); err == nil && file.Size() > 0 {
			return userError("%s: %s lies beside it; close the program that has it open, or remove that", output, log)
		}
	}
	return nil
}

func gisSink(format gisfile.Format) sinkFunc {
	return func(w io.Writer, fields []types.Field, o WriteOptions) (table.Sink, error) {
		o.Columnar.Warn = o.Warn
		return gisfile.NewWriter(w, format, o.layer, fields, o.Columnar)
	}
}
