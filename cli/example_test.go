package cli

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualsWorkedExampleGivesItsResult(t *testing.T) {
	example := regexp.MustCompile("(?s)## A worked example.*?rhumb query --format csv \"(.*?)\".*?```csv\n(.*?)```").
		FindStringSubmatch(contentOf(t, "../docs/files.md"))
	require.NotNil(t, example)
	workWithAdditionsIn(t)
	assert.Equal(t, ending{0, example[2], ""}, invoke(t, "", "query", "--format", "csv", example[1]))
}
