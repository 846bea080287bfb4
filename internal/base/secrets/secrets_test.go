package secrets

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyThePlaceOfAFileIsShown(t *testing.T) {
	for path, shown := range map[string]string{
		"a?.csv":                                "a?.csv",
		"https://host:8080/a@b.csv#layer":       "https://host:8080/a@b.csv#layer",
		"https://[::1]:80/a@b.csv":              "https://[::1]:80/a@b.csv",
		"https://host/a.csv?sig=x&by=a@b#layer": "https://host/a.csv",
		"https://host?token":                    "https://host",
		"https://token@host/a.csv":              "https://host/a.csv",
		"https://me:p@ss@host:1/a.csv?x":        "https://host:1/a.csv",
		"https://me:pa/s?s#@host/a.csv":         "https://host/a.csv",
		"s3://KEY:/se/cret@bucket/a.csv":        "s3://bucket/a.csv",
		"s3://bucket/a?/year=1/*.csv":           "s3://bucket/a?/year=1/*.csv",
		"s3://bucket/a.csv?secret_key=x":        "s3://bucket/a.csv",
	} {
		assert.Equal(t, shown, Path(path))
		assert.Equal(t, `open "`+shown+`" failed`, Text(`open "`+path+`" failed`))
	}
}
