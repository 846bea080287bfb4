package columnfile

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADamagedByteNeverCrashesOrHangs(t *testing.T) {
	batch := numbered(parse(t, "POLYGON ((0 0, 4 0, 0 3, 0 0))", "MULTIPOLYGON (((1 1, 2 1, 1 5, 1 1)))"), nil)
	for _, options := range []WriterOptions{{}, {Format: ArrowFile, Native: true}, {Format: ArrowStream}} {
		path := store(t, t.TempDir(), shapeFields, batch, options)
		whole, err := os.ReadFile(path)
		require.NoError(t, err)
		refused := 0
		for i := range whole {
			content := slices.Clone(whole)
			content[i] ^= 0x50 // which, in its high byte, makes a count vast
			if _, err := readBytes(t, path, content); err != nil {
				require.ErrorContains(t, err, path+": ")
				refused++
			}
		}
		require.Positive(t, refused)
	}
}
