package calendar

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Presto's recorded answers hold the rest of the package to account.

func TestTheQuickReaderAgreesWithTheFullOne(t *testing.T) {
	nearStamps := rapid.StringMatching(`[12]\d{3}-[01]\d-[0-3]\d(T[0-2]\d:[0-6]\d(:[0-6]\d(\.\d{0,10})?)?(Z|[+-][01]\d(:?[0-6]\d?)?)?)?`)
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(nearStamps, 20, 20).Draw(t, "texts") {
			quick, ok := ReadStamp(text)
			full, err := parseAnyISO(text)
			require.Equal(t, err == nil, ok, text)
			quick.Form &= HasTime | HasOffset
			if ok {
				require.Equal(t, full, quick, text)
			}
		}
	})
}

func TestStampsOfFiles(t *testing.T) {
	const moment = HasDate | HasTime
	for text, want := range map[string]Form{
		"2024-02-29": HasDate, "23:59": HasTime, "00:00:00.1234": HasTime | HasMicros, "2024-02-29 10:00": moment | HasSpace,
		"2024-02-29T10:00:00.1234567Z": moment | HasOffset | HasNanos, "2024-02-29 10:00:00 UTC": moment | HasOffset | HasSpace,
		"2024-02-29 10:00:00 -0800": moment | HasOffset | HasSpace,
	} {
		stamp, ok := ReadStamp(text)
		assert.True(t, ok && MayBeStamp(text), text)
		assert.Equal(t, want, stamp.Form, text)
		for end := range len(text) {
			assert.NotPanics(t, func() { ReadStamp(text[:end]) })
		}
	}
	for _, text := range strings.Split("|2023-02-29|20x4-01-01|2024-01-01T|2024-01-01 |24:00|10:00Z|10:00 |10:00:0|2024-01-01 10:00 |2024-01-01T10:00UTC", "|") {
		_, ok := ReadStamp(text)
		assert.False(t, ok, text)
	}
}

func TestALayoutReadsWhatItWrites(t *testing.T) {
	formats := []string{"%Y-%m-%d %T.%f", "%W, %e %M %Y %r %f", "%x-%v %a %k:%i:%S %f", "%Y%j %l%p%i%s%f"}
	rapid.Check(t, func(t *rapid.T) {
		wall := Wall(rapid.Int64Range(int64(startOf(1, 2, 1)), int64(startOf(9999, 1, 1))).Draw(t, "wall"))
		layout, err := NewLayout(rapid.SampledFrom(formats).Draw(t, "format"))
		require.NoError(t, err)
		read, err := layout.Parse(string(layout.Append(nil, wall.Time())))
		require.NoError(t, err)
		require.Equal(t, wall, read)
	})
}

func TestBetweenUndoesAdd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit, from := Unit(rapid.IntRange(0, int(Year)).Draw(t, "unit")), rapid.Int64Range(-1<<50, 1<<50).Draw(t, "from")
		count := rapid.Int64Range(0, 1<<20).Draw(t, "count")
		to, err := unit.Add(from, time.UTC, count)
		require.NoError(t, err)
		counted, err := unit.Between(from, to, time.UTC)
		require.NoError(t, err)
		require.Equal(t, count, counted)
	})
}
