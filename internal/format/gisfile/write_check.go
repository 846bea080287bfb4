package gisfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// checker turns rows into the types that a format has, and refuses each value that GDAL would change.
type checker struct {
	Format
	// stored has the fields as they are written.
	stored []types.Field
	rows   int64
}

func newChecker(format Format, fields []types.Field, warn table.Warn) (*checker, error) {
	c, taken, geometry := &checker{Format: format}, table.Names{}, ""
	for _, field := range fields {
		stored := storedType(field.Type)
		switch {
		case taken.Claim(field.Name) != field.Name:
			return nil, fmt.Errorf("two columns are named %s: rename one with AS", field.Name)
		case field.Name == "" || strings.ContainsRune(field.Name, 0):
			return nil, fmt.Errorf("a column cannot be named %q: rename it with AS", field.Name)
		case stored == nil:
			return nil, fmt.Errorf("it has no type for column %s, which is %s; leave that out, select its parts or cast it", field.Name, field.Type)
		case field.IsSpatial() && geometry != "":
			return nil, fmt.Errorf("it holds one geometry column, not both %s and %s; leave one out or take its ST_AsText", geometry, field.Name)
		case field.IsSpatial():
			geometry = field.Name
		case field.Type == types.DateType && format == FlatGeobuf:
			warn(fmt.Sprintf("column %s will be read as timestamp, since FlatGeobuf has no dates", field.Name))
		case field.Type.IsDecimal():
			warn(fmt.Sprintf("column %s is written as %s, since %s has no decimals", field.Name, stored, format.Title))
		}
		if field.Type == types.SphericalGeographyType {
			warn(fmt.Sprintf("column %s will be read as planar, since %s cannot say that edges are spherical", field.Name, format.Title))
		}
		c.stored = append(c.stored, types.Field{Name: field.Name, Type: stored, CRS: field.CRS})
	}
	if geometry == "" && format == FlatGeobuf {
		return nil, errors.New("it needs a geometry column")
	}
	return c, nil
}

// storedType returns nil for a type that neither format has.
func storedType(t *types.Type) *types.Type {
	switch {
	case t == types.Unknown:
		return types.Varchar
	case t == types.Tinyint:
		return types.Smallint
	case t.IsDecimal() && t.Scale() == 0:
		return types.Bigint
	case t.IsDecimal():
		return types.Double
	case t.IsPrecise() && t.WithPrecision(types.Milliseconds) != types.TimeType:
		return t.WithPrecision(types.Milliseconds)
	case slices.Contains([]*types.Type{
		types.Boolean, types.Smallint, types.Integer, types.Bigint, types.Real, types.Double, types.Varchar, types.Varbinary,
		types.DateType, types.TimestampType, types.ZonedTimestampType, types.GeometryType, types.SphericalGeographyType,
	}, t):
		return t
	}
	return nil
}

func (c *checker) convert(batch types.Batch) (_ types.Batch, err error) {
	columns := make([]*types.Column, len(batch.Columns))
	for i, column := range batch.Columns {
		if columns[i], err = c.convertColumn(column, c.stored[i]); err != nil {
			return batch, err
		}
	}
	c.rows += int64(batch.Rows)
	return types.Batch{Columns: columns, Rows: batch.Rows}, nil
}

func (c *checker) convertColumn(column *types.Column, to types.Field) (*types.Column, error) {
	switch from := column.Type(); {
	case from == types.Unknown:
		return types.NullColumn(to.Type, column.Len()), nil
	case from == types.Tinyint:
		return each(c, column, to, func(row int32) (int16, error) { return int16(types.At[int8](column, row)), nil })
	case from.IsDecimal() && to.Type == types.Bigint:
		return each(c, column, to, func(row int32) (int64, error) { return wholeDecimal(types.DecimalAt(column, row)) })
	case from.IsDecimal():
		return each(c, column, to, func(row int32) (float64, error) { return exactDecimal(types.DecimalAt(column, row)) })
	case to.Type == types.TimestampType || to.Type == types.ZonedTimestampType:
		return each(c, column, to, func(row int32) (int64, error) { return storedTime(column, row, to.Type) })
	case from == types.DateType:
		return column, check(c, column, to, func(days int32) error { return checkYear(types.Date(days).Time()) })
	case from == types.Varchar:
		return column, check(c, column, to, checkText)
	case from == types.Double && c.Format == GeoPackage:
		return column, check(c, column, to, checkNumber[float64])
	case from == types.Real && c.Format == GeoPackage:
		return column, check(c, column, to, checkNumber[float32])
	case to.IsSpatial() && c.Format == FlatGeobuf:
		return column, check(c, column, to, checkNotEmpty)
	}
	return column, nil
}

// each makes a column from the rows that are not NULL.
func each[T any](c *checker, column *types.Column, to types.Field, value func(row int32) (T, error)) (_ *types.Column, err error) {
	values, nulls := make([]T, column.Len()), make([]bool, column.Len())
	for row := range int32(column.Len()) {
		if nulls[row] = column.IsNull(row); nulls[row] {
			continue
		}
		if values[row], err = value(row); err != nil {
			return nil, fmt.Errorf("row %d, column %s: %w", c.rows+int64(row)+1, to.Name, err)
		}
	}
	return types.NewColumn(to.Type, values, nulls), nil
}

func check[T any](c *checker, column *types.Column, to types.Field, test func(T) error) error {
	to.Type = types.Unknown
	_, err := each(c, column, to, func(row int32) (struct{}, error) { return struct{}{}, test(types.At[T](column, row)) })
	return err
}

func wholeDecimal(d types.Decimal) (int64, error) {
	whole, err := strconv.ParseInt(d.String(), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is too large for an integer; cast the column to varchar or double", d)
	}
	return whole, nil
}

// exactDecimal returns the double that prints as the decimal does.
func exactDecimal(d types.Decimal) (float64, error) {
	nearest := d.Float64()
	if strings.TrimSuffix(strings.TrimRight(d.String(), "0"), ".") != strconv.FormatFloat(nearest, 'f', -1, 64) {
		return 0, fmt.Errorf("%s has too many digits for a double; cast the column to varchar or double", d)
	}
	return nearest, nil
}

func storedTime(column *types.Column, row int32, to *types.Type) (int64, error) {
	var t time.Time
	switch {
	case column.Type().IsPrecise():
		t = types.At[types.PreciseTimestamp](column, row).Time()
	case to == types.ZonedTimestampType:
		t = types.ZonedTimestamp(types.At[int64](column, row)).Time()
	default:
		t = types.Timestamp(types.At[int64](column, row)).Time()
	}
	if t.Nanosecond()%int(time.Millisecond) != 0 {
		return 0, fmt.Errorf("%s is finer than milliseconds; cast the column to %s or varchar", t.Format("2006-01-02 15:04:05.999999999"), to)
	}
	if err := checkYear(t.UTC()); err != nil || to == types.TimestampType {
		return t.UnixMilli(), err
	}
	zoned, err := types.NewZonedTimestamp(t.UnixMilli(), "UTC")
	return int64(zoned), err
}

func checkYear(t time.Time) error {
	if t.Year() < 1 || t.Year() > 9999 {
		return fmt.Errorf("the year %d is not from 1 to 9999; cast the column to varchar", t.Year())
	}
	return nil
}

func checkText(text string) error {
	if strings.IndexByte(text, 0) >= 0 {
		return fmt.Errorf("%s would end at its zero character; remove that, or write Parquet", textfile.Quote(text))
	}
	return nil
}

func checkNumber[T float32 | float64](number T) error {
	if math.IsNaN(float64(number)) {
		return errors.New("NaN would become NULL; make it so with if(is_nan(…), NULL, …), or write FlatGeobuf or Parquet")
	}
	return nil
}

func checkNotEmpty(g types.Geometry) error {
	isEmpty := g.IsEmpty()
	for _, member := range g.Members() {
		isEmpty = isEmpty || checkNotEmpty(member) != nil
	}
	// An empty part ends where the one before it does.
	for _, ends := range [][]int32{g.PathEnds(), g.PolygonEnds()} {
		for i, end := range ends {
			isEmpty = isEmpty || end == 0 || i > 0 && end == ends[i-1]
		}
	}
	if isEmpty {
		return errors.New("an empty geometry or part would be lost; leave out such rows, or write a GeoPackage")
	}
	return nil
}
