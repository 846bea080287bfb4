package main

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	gogeos "github.com/twpayne/go-geos"
)

// literals draws the SQL for each placeholder. Numbers reach a little beyond what functions accept.
var literals = map[string]func(*drawer) string{
	"{wkt}":   func(d *drawer) string { return quote(d.valid()) },
	"{any}":   func(d *drawer) string { return quote(d.perhapsInvalid()) },
	"{point}": func(d *drawer) string { return quote(d.mostly("POINT")) },
	"{line}":  func(d *drawer) string { return quote(d.mostly(pick(d, "LINESTRING", "LINESTRING", "MULTILINESTRING"))) },
	"{area}":  func(d *drawer) string { return quote(d.validOf(pick(d, "POLYGON", "POLYGON", "MULTIPOLYGON"))) },
	"{wkb}": func(d *drawer) string {
		return quote(hex.EncodeToString(mustRead(d.validOf(pick(d, kinds...))).ToWKB()))
	},
	"{geojson}": func(d *drawer) string { return quote(mustRead(d.validOf(pick(d, kinds...))).ToGeoJSON(-1)) },
	"{pattern}": func(d *drawer) string {
		return quote(pick(d, "T********", "T*F**F***", "FF*FF****", "****T****", "0********", "1*T***T**", "212101212",
			"*T*******", "***T*****", "**T******", "******T**", "*****0***", "F***0****", "**F*****2"))
	},
	"{distance}":   func(d *drawer) string { return double(pick(d, 0, -1, 0.01, 0.1, 0.5, 1, 2, 2.5, 10, d.between(0, 3))) },
	"{fraction}":   func(d *drawer) string { return double(pick(d, 0, 1, 0.5, d.between(0, 1), d.between(-0.2, 1.2))) },
	"{kilometres}": func(d *drawer) string { return double(pick(d, 0, 1, d.between(0, 50), d.between(-20, 1050))) },
	"{latitude}":   func(d *drawer) string { return double(d.degrees(90, 85.05112878)) },
	"{longitude}":  func(d *drawer) string { return double(d.degrees(180, 90)) },
	"{double}": func(d *drawer) string {
		return double(pick(d, d.NormFloat64(), d.between(-9, 9), 1, -5) * math.Pow10(d.IntN(44)-22))
	},
	"{index}":   func(d *drawer) string { return strconv.Itoa(d.IntN(7) - 1) },
	"{few}":     func(d *drawer) string { return strconv.Itoa(d.IntN(7)) },
	"{shallow}": func(d *drawer) string { return strconv.Itoa(d.IntN(10)) },
	"{zoom}":    func(d *drawer) string { return strconv.Itoa(d.IntN(26) - 1) },
	"{quadkey}": func(d *drawer) string {
		digits := make([]byte, d.IntN(25))
		for i := range digits {
			digits[i] = byte('0' + d.IntN(4))
		}
		return quote(string(digits))
	},
	"{packed}": func(d *drawer) string {
		zoom := d.Int64N(25)
		side := int64(1)<<zoom + 1
		return strconv.FormatInt(d.Int64N(side)<<32|zoom<<26|d.Int64N(side)|pick[int64](d, 0, 0, 1)<<d.IntN(63), 10)
	},
	"{tree}": func(d *drawer) string {
		return quote(`{"root":` + d.node([4]float64{math.Inf(-1), math.Inf(-1), math.Inf(1), math.Inf(1)}, 0, new(int)) + "}")
	},
}

func quote(text string) string { return "'" + text + "'" }

func unquote(literal string) string { return strings.Trim(literal, "'") }

// double has an exponent, without which Presto would read a decimal.
func double(value float64) string { return strconv.FormatFloat(value, 'e', -1, 64) }

func mustRead(wkt string) *gogeos.Geom {
	g, err := gogeos.NewGeomFromWKT(wkt)
	if err != nil {
		panic(fmt.Sprintf("drew %s: %v", wkt, err))
	}
	return g
}

// degrees is mostly within the limit, and now and then on a line where tiles meet or the map ends.
func (d *drawer) degrees(limit, edge float64) float64 {
	if d.IntN(6) == 0 {
		return pick(d, 0, limit, edge, limit+1) * pick(d, 1.0, -1)
	}
	return d.between(-limit, limit)
}

// node writes a KDB tree whose splits pass through the frame's vertices.
func (d *drawer) node(box [4]float64, depth int, leaves *int) string {
	extent := strings.NewReplacer("+Inf", `"Infinity"`, "-Inf", `"-Infinity"`).Replace(
		fmt.Sprintf(`{"extent":{"xmin":%g,"ymin":%g,"xmax":%g,"ymax":%g}`, box[0], box[1], box[2], box[3]))
	axis := depth % 2
	split := d.vertex()[axis]
	if depth == 3 || split <= box[axis] || split >= box[axis+2] {
		*leaves++
		return fmt.Sprintf(`%s,"leafId":%d}`, extent, *leaves-1)
	}
	left, right := box, box
	left[axis+2], right[axis] = split, split
	return fmt.Sprintf(`%s,"left":%s,"right":%s}`, extent, d.node(left, depth+1, leaves), d.node(right, depth+1, leaves))
}
