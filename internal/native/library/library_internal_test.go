package library

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/types"
)

func TestEachLibraryLoadsWithItsData(t *testing.T) {
	for library, symbol := range map[*Library]string{PROJ: "proj_create", GDAL: "GDALOpenEx", H3: "latLngToCell"} {
		var pointer *[0]byte
		require.NoError(t, library.Resolve(Symbols{symbol: &pointer}))
		require.True(t, pointer != nil)
		require.ErrorContains(t, library.Resolve(Symbols{"absent": &pointer}), "has no function absent")
	}
	require.FileExists(t, filepath.Join(PROJ.Data("proj"), "proj.db"))
	require.DirExists(t, GDAL.Data("gdal"))
}

func TestAMissingOrDamagedLibrarySaysHowToGetIt(t *testing.T) {
	folder := t.TempDir()
	t.Setenv(prefixVariable, folder)
	err := (&Library{name: "H3", file: H3.file}).Resolve(nil)
	require.ErrorContains(t, err, "the H3 library is needed, and is not in "+folder+": run scripts/install-native.sh")
	require.Equal(t, types.NotSupported, types.CodeOf(err, types.GenericInternalError))

	require.NoError(t, os.Mkdir(filepath.Join(folder, "lib"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "lib", H3.file), []byte("not a library"), 0o644))
	err = (&Library{name: "H3", file: H3.file}).Resolve(nil)
	require.ErrorContains(t, err, "the H3 library cannot be loaded")
	require.ErrorIs(t, err, ErrUnavailable)
}
