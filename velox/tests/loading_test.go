package tests

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/internal/host/listing"
	"github.com/rhumb-geo/rhumb/registry"
)

var withAdditions = functions.Registry().With(extra.Functions()...)

// signatures lists what Velox has under a name, as "(geometry,double) -> geometry".
func (v *velox) signatures(name string) (all []string) {
	for _, row := range v.ask(map[string]string{"function": name}).Rows {
		all = append(all, strings.ToLower(strings.ReplaceAll(row[0].(string), `"`, "")))
	}
	return all
}

func TestEverySignatureIsRegisteredOnce(t *testing.T) {
	t.Parallel()
	plain, extended := startVelox(t), startVelox(t, "RHUMB_VELOX_ADDITIONS=true")
	for _, e := range listing.Entries(withAdditions, listing.Geospatial) {
		if e.Name == registry.CastName {
			continue // the recorded cases have these
		}
		arguments := strings.ToLower("(" + strings.Join(e.Arguments, ",") + ") -> ")
		count := func(v *velox) (n int) {
			for _, signature := range v.signatures(prefix + e.Name) {
				if strings.HasPrefix(signature, arguments) {
					n++
				}
			}
			return n
		}
		if e.Origin != registry.Rhumb {
			assert.Equal(t, 1, count(plain), e.Name+arguments)
		} else {
			assert.Zero(t, count(plain), e.Name+arguments)
		}
		assert.Equal(t, 1, count(extended), e.Name+arguments)
	}
	assert.Empty(t, plain.signatures("st_area"))
}

func TestAdditionsLoadTheirLibraries(t *testing.T) {
	t.Parallel()
	const disk = "cardinality(h3_grid_disk(h3_latlng_to_cell(st_point(2.35e0, 48.86e0), 7), 1))"
	found := startVelox(t, "RHUMB_VELOX_ADDITIONS=true")
	const easting = "round(st_x(st_transform(st_point(1e0, 0e0), 4326, 3857)))"
	assert.Equal(t, "[7 111319]", fmt.Sprint(found.rows(selectList(disk+", "+easting, "flat"))[0]))

	missing := startVelox(t, "RHUMB_VELOX_ADDITIONS=true", "RHUMB_NATIVE_PREFIX="+t.TempDir())
	// A CRS that is a constant is looked up before any row is.
	for _, p := range []plan{selectList("try("+disk+")", "flat"), selectList("try("+easting+")", "literal")} {
		failed := missing.attempt(query{Plan: p})
		require.NotNil(t, failed.Error)
		assert.Regexp(t, "^NOT_SUPPORTED: .*install-native.sh", failed.Error.Message)
	}
}

func TestThePrefixCanBeSet(t *testing.T) {
	t.Parallel()
	v := startVelox(t, "RHUMB_VELOX_PREFIX=Geo.Default.")
	assert.NotEmpty(t, v.signatures("geo.default.st_area"))
	assert.Empty(t, v.signatures(prefix+"st_area"))
}

// preload compiles a file of testdata, and returns the setting that puts it into a host.
func preload(t *testing.T, name string) string {
	t.Helper()
	fromMake(t, "RHUMB_VELOX_HOST")
	library := filepath.Join(t.TempDir(), "preloaded.so")
	output, err := exec.Command("cc", "-shared", "-fPIC", "-I../../capi", "-o", library, filepath.Join("testdata", name), "-ldl").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return "LD_PRELOAD=" + library
}

func TestSignaturesWithOtherTypesArePassedOver(t *testing.T) {
	t.Parallel()
	v := startVelox(t, preload(t, "catalogue.c"))
	assert.Equal(t, []string{"(array(celsius)) -> row(x bigint)"}, v.signatures(prefix+"later"))
}

// refusal returns what a host says as it fails to load the plug-in.
func refusal(t *testing.T, environment ...string) string {
	t.Helper()
	command := hostCommand(t, environment...)
	output, _ := command.CombinedOutput()
	require.Equal(t, 1, command.ProcessState.ExitCode(), "%s", output)
	return string(output)
}

func TestABadSettingIsRefused(t *testing.T) {
	t.Parallel()
	assert.Contains(t, refusal(t, "RHUMB_VELOX_JOINS=perhaps"), "RHUMB_VELOX_JOINS must be true or false: perhaps")
}

// Every other test has a handler that was installed before the plug-in.
func TestASignalHandlerThatWouldCrashGoIsRefused(t *testing.T) {
	t.Parallel()
	assert.Regexp(t, "give it SA_ONSTACK.* Signal: 11", refusal(t, preload(t, "late_handler.c")))
}

// A preloaded library's symbols come first, as those that a worker exports do, and its name is that of rhumb's GEOS.
func TestAHostMayHaveItsOwnGEOS(t *testing.T) {
	t.Parallel()
	v := startVelox(t, "LD_PRELOAD="+filepath.Join(fromMake(t, "RHUMB_HOST_GEOS"), "lib", "libgeos_c.so.1"))
	const line = "st_geometryfromtext('LINESTRING (0 0, 10 0, 10 10)')"
	rows := v.rows(selectList("st_isvalid(st_buffer("+line+", 1)), st_relate(st_buffer("+line+", 1), "+line+", '102FF1FF2')", "flat"))
	assert.Equal(t, "[true true]", fmt.Sprint(rows[0]))
	assert.Contains(t, v.procFile("maps"), "libgeos-3.7.1.so")
}
