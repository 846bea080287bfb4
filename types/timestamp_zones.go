package types

import (
	_ "embed" // for the zones' names
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	_ "time/tzdata" // so that a machine needs no zone files
)

// Presto's zone keys: UTC, then the offsets from -14:00 to +14:00 by the minute, then named zones.
const (
	utcKey           = 0
	maxOffsetMinutes = 14 * 60
	firstNamedKey    = 2*maxOffsetMinutes + 1
	zoneBits         = 12
)

// zoneNames has a line for each key from firstNamedKey on. An empty line is a key that Presto has retired.
//
//go:embed timestamp_zones.txt
var zoneNames string

type zoneTable struct {
	names     []string       // by key - firstNamedKey
	keys      map[string]int // by name in lower case
	locations [1 << zoneBits]atomic.Pointer[time.Location]
}

var zones = sync.OnceValue(func() *zoneTable {
	table := &zoneTable{keys: map[string]int{}}
	for line := range strings.Lines(zoneNames) {
		name := strings.TrimSpace(line)
		if name != "" {
			table.keys[strings.ToLower(name)] = firstNamedKey + len(table.names)
		}
		table.names = append(table.names, name)
	}
	for _, name := range []string{"utc", "uct", "ut", "gmt", "gmt0", "greenwich", "universal", "zulu", "z"} {
		table.keys[name], table.keys["etc/"+name] = utcKey, utcKey
	}
	return table
})

var offsetPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(etc/gmt|(?:etc/)?utc?|gmt)?([+-])(\d\d?)(?::?([0-5]\d))?$`)
})

// zoneKey returns the key of a zone's name or offset, in any letter case.
func zoneKey(zone string) (int, error) {
	name := strings.ToLower(zone)
	if key, ok := zones().keys[name]; ok {
		return key, nil
	}
	parts := offsetPattern().FindStringSubmatch(name)
	if parts == nil {
		return 0, fmt.Errorf("time zone %q is not known", zone)
	}
	minutes := 60*digits(parts[3]) + digits(parts[4])
	switch {
	case minutes > maxOffsetMinutes:
		return 0, fmt.Errorf("time zone %q is more than 14 hours from UTC", zone)
	case (parts[2] == "-") != (parts[1] == "etc/gmt"): // the sign of Etc/GMT+5 is POSIX's: it lies west
		minutes = -minutes
	}
	return offsetKey(minutes), nil
}

func offsetKey(minutes int) int {
	switch {
	case minutes == 0:
		return utcKey
	case minutes < 0:
		return maxOffsetMinutes + 1 + minutes
	}
	return maxOffsetMinutes + minutes
}

// digits returns the number that a pattern has matched, and 0 for a part that was left out.
func digits(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// zoneLocation returns the rules of a key's zone, under Presto's name for it.
func zoneLocation(key int) (*time.Location, error) {
	if key == utcKey {
		return time.UTC, nil
	}
	cached := &zones().locations[key]
	if location := cached.Load(); location != nil {
		return location, nil
	}
	location, err := loadZone(key)
	if err == nil {
		cached.Store(location)
	}
	return location, err
}

func loadZone(key int) (*time.Location, error) {
	if key < firstNamedKey {
		if minutes := key - maxOffsetMinutes; minutes > 0 {
			return time.FixedZone(fmt.Sprintf("+%02d:%02d", minutes/60, minutes%60), minutes*60), nil
		}
		minutes := maxOffsetMinutes + 1 - key
		return time.FixedZone(fmt.Sprintf("-%02d:%02d", minutes/60, minutes%60), -minutes*60), nil
	}
	names := zones().names
	if key-firstNamedKey >= len(names) || names[key-firstNamedKey] == "" {
		return nil, fmt.Errorf("time zone key %d is not known", key)
	}
	return time.LoadLocation(names[key-firstNamedKey])
}
