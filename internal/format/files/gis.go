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
			Format: format, Name: file.Name(), Path: main.Path(), Layer: o.layer, Warn: o.Warn,
			Parts: map[string]*storage.Local{format.Extension: main},
		}
		if format == gisfile.Shapefile {
			if err := o.addSidecars(ctx, file, gis.Parts); err != nil {
				return nil, fileError(file.Name(), err)
			}
		}
		if main.Path() != file.Name() { // GDAL goes by extensions, which copies lack
			if gis.Path, err = o.Inputs.copies.Gather(gis.Parts); err != nil {
				return nil, fileError(file.Name(), err)
			}
			gis.Path += format.Extension
		}
		return gisfile.Open(ctx, gis)
	}
}

func (o Opener) addSidecars(ctx context.Context, shapes storage.File, parts map[string]*storage.Local) error {
	for _, extension := range gisfile.Sidecars {
		sidecar, err := shapes.Sibling(ctx, extension)
		if errors.Is(err, fs.ErrNotExist) {
			sidecar, err = shapes.Sibling(ctx, strings.ToUpper(extension))
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			parts[extension], err = o.Inputs.copies.Local(ctx, sidecar)
		}
		if err != nil {
			return fmt.Errorf("its %s: %w", extension, err)
		}
	}
	return nil
}

// isSidecar reports whether a file in a folder is a part of a Shapefile, or an index or a note that GIS programs leave beside one.
func isSidecar(name string) bool {
	extension := extensionOf(name)
	return slices.Contains(gisfile.Sidecars, extension) || slices.Contains([]string{".qix", ".sbn", ".sbx", ".qmd", ".qpj"}, extension) ||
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
	main, gis, err := chooseMember(file.Name(), archive.File, o.layer)
	if err != nil {
		return gis, err
	}
	gis.Name, gis.Warn, gis.Parts = file.Name(), o.Warn, map[string]*storage.Local{}
	for _, member := range archive.File {
		extension := extensionOf(member.Name)
		isSidecar := gis.Format == gisfile.Shapefile && slices.Contains(gisfile.Sidecars, extension) &&
			strings.EqualFold(stem(member.Name), stem(main.Name))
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

// chooseMember takes each GIS file for a layer, unless the only one is a GeoPackage, which has its own.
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
		return members[0], gisfile.File{Format: gisfile.GeoPackage, Layer: layer}, nil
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
	chosen, err := gisfile.ChooseLayer(archive, names, layer)
	return members[chosen], gisfile.File{Format: kinds[extensionOf(members[chosen].Name)]}, err
}

func (o Opener) unpackMember(ctx context.Context, member *zip.File) (*storage.Local, error) {
	const isEncrypted = 1
	if member.Flags&isEncrypted != 0 {
		return nil, errors.New("it has a password; unpack it first")
	}
	content, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return o.Inputs.copies.Keep(ctx, member.Name, content)
}

func gisSink(format gisfile.Format) sinkFunc {
	return func(w io.Writer, fields []types.Field, o WriteOptions) (table.Sink, error) {
		o.Columnar.Warn = o.Warn
		return gisfile.NewWriter(w, format, o.layer, fields, o.Columnar)
	}
}
