package types

import (
	"encoding/csv"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestZoneKeysArePrestos(t *testing.T) {
	file, err := os.Open("../conformance/vectors/zone_keys.csv")
	require.NoError(t, err)
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	require.Greater(t, len(records), 2000)
	for _, record := range records[1:] {
		key, err := strconv.ParseInt(record[0], 10, 64)
		require.NoError(t, err)
		value, err := NewZonedTimestamp(-5, record[1])
		require.NoError(t, err)
		assert.Equal(t, -5<<12|key, int64(value), record[1])
		assert.Equal(t, record[1], value.Zone())
	}
}

func TestParseTimestamp(t *testing.T) {
	for text, millis := range map[string]int64{
		"1970-01-01":                         0,
		"1969-12-31 23:59:59.9999 UTC":       -1,
		"1970-01-01 05:45 +05:45":            0,
		"1969-12-31 19:00 america/new_york":  0,
		"2024-11-03 01:30 America/New_York":  1_730_611_800_000, // the first of the two
		"2024-04-10 10:00:00.5 Europe/Paris": 1_712_736_000_500,
	} {
		value, _, err := ParseTimestamp(text)
		require.NoError(t, err)
		assert.Equal(t, millis, value.Millis(), text)
	}
	for text, cause := range map[string]string{
		"2024-03-10 02:30 America/New_York": "skip that time",
		"2024-04-10 24:00":                  "no such time of day",
		"2024-04-10 10:00 Mars/Olympus":     "is not known",
		"2024-04-10 10:00 +14:01":           "more than 14 hours",
		"noon":                              "expected YYYY-MM-DD",
	} {
		_, _, err := ParseTimestamp(text)
		assert.ErrorContains(t, err, cause)
	}
}

func TestAnInstantNeedsToFit52Bits(t *testing.T) {
	for millis, fits := range map[int64]bool{1<<51 - 1: true, -1 << 51: true, 1 << 51: false, -1<<51 - 1: false} {
		_, err := NewZonedTimestamp(millis, "UTC")
		assert.Equal(t, fits, err == nil, millis)
	}
}
