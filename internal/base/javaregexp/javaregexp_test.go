package javaregexp

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestTheMatcherAgreesWithGoWhereTheirRulesDo(t *testing.T) {
	pieces := strings.Fields(`a b é . \s [ab] [^a] * + ? *? +? | (a|ab) (b*) (a)? (?:a|b) (?i:A) {2} ^ $ \b \B (?m:^) (?m:$)`)
	rapid.Check(t, func(t *rapid.T) {
		r, err := Compile(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 5).Draw(t, "pattern"), ""))
		if err != nil {
			return
		}
		for _, text := range rapid.SliceOfN(rapid.StringOfN(rapid.SampledFrom([]rune("aab é\n")), 0, 8, -1), 10, 10).Draw(t, "texts") {
			if r.needsExact(text) {
				continue
			}
			require.NoError(t, r.exact.begin(text))
			var found [][]int
			end := -1
			for match := range r.exact.all {
				if isEmptyAfterAnother := match[1] == end; isEmptyAfterAnother {
					require.True(t, r.canBeEmpty)
				} else {
					found = append(found, slices.Clone(match))
				}
				end = match[1]
			}
			require.Equal(t, r.usual.FindAllStringSubmatchIndex(text, -1), found, "%q", text)
		}
	})
}

func TestWhatGoLacksIsNamed(t *testing.T) {
	for pattern, want := range map[string]string{
		`a(?=b)`: "looking ahead or behind", `(?<!a)b`: "looking ahead or behind", `(a)\1`: `the back reference \1`,
		`a*+`: "possessive quantifier *+", `(?>a)`: "atomic group", `[a-z&&[^b]]`: "a class within a class", `[a[b]]`: "a class within a class",
		`[\P{Alpha}]`: "inside brackets", `a$|b\z`: `\z is not supported beside $`, `(?x)a`: "unsupported Perl syntax: (?x", `(a`: "missing closing )",
		`a\`: "trailing backslash",
	} {
		_, err := Compile(pattern)
		assert.ErrorContains(t, err, want, pattern)
	}
}

func TestAHopelessSearchEnds(t *testing.T) {
	r, err := Compile(`(é*)*\bx`)
	require.NoError(t, err)
	found, err := r.Matches(strings.Repeat("é", 100_000))
	require.NoError(t, err)
	assert.False(t, found)
	_, err = r.Matches(strings.Repeat("é", 1<<22))
	assert.ErrorContains(t, err, "beyond this pattern's limit")
}
