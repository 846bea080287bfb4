package crosscheck

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// jtsCase is an element of the XML files of the JTS Topology Suite's tests.
type jtsCase struct {
	Description string         `xml:"desc"`
	A           string         `xml:"a"`
	B           string         `xml:"b"`
	Assertions  []jtsAssertion `xml:"test>op"`
}

type jtsAssertion struct {
	Operation string `xml:"name,attr"`
	First     string `xml:"arg1,attr"`
	Second    string `xml:"arg2,attr"`
	Pattern   string `xml:"arg3,attr"`
	Answer    string `xml:",chardata"`
}

var jtsFunctions = map[string]string{
	"relate": "ST_Relate", "contains": "ST_Contains", "within": "ST_Within", "covers": "ST_Covers", "coveredby": "ST_CoveredBy",
	"crosses": "ST_Crosses", "disjoint": "ST_Disjoint", "equalstopo": "ST_Equals", "intersects": "ST_Intersects",
	"overlaps": "ST_Overlaps", "touches": "ST_Touches", "isvalid": "ST_IsValid", "issimple": "ST_IsSimple",
}

func TestTheAssertionsOfJTSHold(t *testing.T) {
	paths, err := filepath.Glob(geomtest.DataPath(t, "public/jts/*/*.xml"))
	require.NoError(t, err)
	checked := 0
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		var file struct {
			Cases []jtsCase `xml:"case"`
		}
		require.NoError(t, xml.Unmarshal(text, &file), path)
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, c := range file.Cases {
				for _, assertion := range c.Assertions {
					if name, ok := jtsFunctions[strings.ToLower(assertion.Operation)]; ok && c.applies(name) {
						c.check(t, name, assertion)
						checked++
					}
				}
			}
		})
	}
	t.Logf("%d assertions were checked", checked)
	assert.Greater(t, checked, 6500)
}

// applies is false for the validity of what Presto reads as something else: a point with a NaN is
// empty, and a ring by itself is a line, which may cross itself.
func (c jtsCase) applies(name string) bool {
	return name != "ST_IsValid" || !regexp.MustCompile(`(?s)POINT.*NaN|LINEARRING`).MatchString(c.A)
}

func (c jtsCase) check(t *testing.T, name string, assertion jtsAssertion) {
	want, args := strings.TrimSpace(assertion.Answer), types.Batch{Rows: 1}
	for _, which := range slices.DeleteFunc([]string{assertion.First, assertion.Second}, func(s string) bool { return s == "" }) {
		g, err := serde.ReadWKT(new(types.Arena), map[string]string{"A": c.A, "B": c.B}[strings.ToUpper(which)])
		require.NoError(t, err, c.Description)
		args.Columns = append(args.Columns, types.ColumnOf(g))
	}
	if name == "ST_Relate" {
		args.Columns = append(args.Columns, types.ColumnOf(assertion.Pattern))
	}
	var parameters []*types.Type
	for _, column := range args.Columns {
		parameters = append(parameters, column.Type())
	}
	f, err := everything.Resolve(name, parameters...)
	require.NoError(t, err)
	// A geometry is prepared once it is met again, so the second call may take another path.
	caller := newCaller(t, f)
	got := slices.Concat(caller.texts(args, types.AllRows(1)), caller.texts(args, types.AllRows(1)))
	assert.Equal(t, []string{want, want}, got, "%s: %s%s", c.Description, name, describe(args, 0))
}
