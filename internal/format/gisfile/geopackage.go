package gisfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/native/gdal"
	"github.com/rhumb-geo/rhumb/types"
)

// HasLog reports whether a GeoPackage's latest changes lie beside it, as while QGIS has it open or after a crash. To read those is to write the file.
func (f File) HasLog() bool {
	return slices.ContainsFunc(GeoPackage.Sidecars(), func(extension string) bool {
		return f.Parts[extension] != nil && f.Parts[extension].Size() > 0
	})
}

// prepareGeoPackage keeps SQLite from making or removing files beside the user's.
func (s *source) prepareGeoPackage() {
	if !s.HasLog() && !strings.Contains(s.Path, "%") { // which GDAL would not escape in SQLite's URI
		s.openOptions = []string{"IMMUTABLE=YES"}
	}
}

// usualKey matches the names that GDAL and rhumb make up for a GeoPackage's key.
var usualKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^fid(_\d+)?$`) })

// hasKey reports whether a GeoPackage's primary key is data, by its name or by doing more than number the rows.
func (s *source) hasKey(dataset *gdal.Dataset, layer gdal.Layer) (bool, error) {
	key := layer.KeyColumn()
	if s.Format != GeoPackage || key == "" || !usualKey().MatchString(key) {
		return s.Format == GeoPackage && key != "", nil
	}
	differs, err := dataset.Texts(fmt.Sprintf("SELECT 'differs' WHERE (SELECT min(%s) FROM %s) <> 1 OR (SELECT max(%[1]s) FROM %[2]s) <> %d",
		key, quoteName(layer.Name()), s.rows))
	return len(differs) > 0, err
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
func quoteText(text string) string { return `'` + strings.ReplaceAll(text, `'`, `''`) + `'` }

// isOfUnknownType knows GDAL's warnings of what [source.warnOfLostColumns] says, which take such a column for geometry.
func isOfUnknownType(warning string) bool {
	return strings.HasPrefix(warning, "Field format '") || strings.HasPrefix(warning, "geometry column '")
}

func (s *source) warnOfLostColumns(dataset *gdal.Dataset, layer gdal.Layer, read []arrow.Field) error {
	if s.Format != GeoPackage {
		return nil
	}
	names := []string{quoteText(layer.KeyColumn()), quoteText(layer.GeometryColumn())}
	for _, field := range read {
		names = append(names, quoteText(field.Name))
	}
	lost, err := dataset.Texts(fmt.Sprintf("SELECT name || ' ' || type FROM pragma_table_info(%s) WHERE name COLLATE NOCASE NOT IN (%s)",
		quoteText(layer.Name()), strings.Join(names, ", ")))
	if len(lost) > 0 {
		s.warn("these columns are left out, since GeoPackage has no such types: " + strings.Join(lost, ", "))
	}
	return err
}

// indexCondition asks a GeoPackage's R-tree. GDAL's own filter would give the rows in the tree's order.
func indexCondition(layer gdal.Layer, box types.Box) string {
	number := func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
	return fmt.Sprintf("%s IN (SELECT id FROM %s WHERE maxx >= %s AND minx <= %s AND maxy >= %s AND miny <= %s)",
		quoteName(layer.KeyColumn()), quoteName("rtree_"+layer.Name()+"_"+layer.GeometryColumn()),
		number(box.XMin), number(box.XMax), number(box.YMin), number(box.YMax))
}

// numberGuard is a statement that tells of the first value which is not of its column's type, or is empty.
// SQLite stores anything in any column, and GDAL would read 'n/a' as 0 and 1.5 as 1.
type numberGuard string

// guardNumbers makes a GeoPackage's pass fail at such a value.
func (p *pass) guardNumbers(layer gdal.Layer, selection *gdal.Selection) numberGuard {
	var cases string
	for _, i := range p.read {
		if misfit := misfitCondition(quoteName(p.columns[i].name), p.schema.Field(i).Type); misfit != "" && !p.columns[i].isKey {
			cases += fmt.Sprintf(" WHEN %s THEN %s || substr(quote(%s), 1, 60) || %s", misfit, quoteText("column "+p.fields[i].Name+" has "),
				quoteName(p.columns[i].name), quoteText(", which is no "+p.fields[i].Type.String()))
		}
	}
	if p.Format != GeoPackage || cases == "" {
		return ""
	}
	message, wanted := "CASE"+cases+" END", cmp.Or(selection.Condition, "1")
	// Outside a trigger, an overflow is how a statement can fail.
	selection.Condition = fmt.Sprintf("%s AND CASE WHEN %s IS NULL THEN 1 ELSE abs(%d) END", wanted, message, int64(math.MinInt64))
	if key := layer.KeyColumn(); key != "" {
		message = fmt.Sprintf("%s || %s || ', ' || %s", quoteText(key+" "), quoteName(key), message)
	}
	return numberGuard(fmt.Sprintf("SELECT %s FROM %s WHERE %s AND %[1]s IS NOT NULL LIMIT 1", message, quoteName(layer.Name()), wanted))
}

func misfitCondition(column string, t arrow.DataType) string {
	outside := func(least, most int64) string {
		return fmt.Sprintf("%s <> CAST(%[1]s AS INTEGER) OR %[1]s NOT BETWEEN %d AND %d", column, least, most)
	}
	switch t.ID() { //nolint:exhaustive // GDAL changes no other without a word
	case arrow.BOOL:
		return outside(0, 1)
	case arrow.INT16:
		return outside(math.MinInt16, math.MaxInt16)
	case arrow.INT32:
		return outside(math.MinInt32, math.MaxInt32)
	case arrow.INT64:
		return fmt.Sprintf("%s <> CAST(%[1]s AS INTEGER)", column)
	case arrow.FLOAT32, arrow.FLOAT64:
		return fmt.Sprintf("%s <> CAST(%[1]s AS REAL)", column)
	}
	return ""
}

// explain returns nil if a pass has failed for another reason.
func (g numberGuard) explain(dataset *gdal.Dataset) error {
	if g == "" {
		return nil
	}
	if found, _ := dataset.Texts(string(g)); len(found) > 0 {
		return errors.New(strings.ToValidUTF8(found[0], "?"))
	}
	return nil
}
