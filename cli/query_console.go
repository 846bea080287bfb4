package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
)

const (
	// maxWarnings keeps a folder of a thousand files with one flaw from flooding the screen.
	maxWarnings = 50
	// Work that ends within progressDelay shows no bar, which would only flicker. Ten updates a second look smooth.
	progressDelay    = 700 * time.Millisecond
	progressInterval = 100 * time.Millisecond
)

// console is standard error, which warnings and the progress bar share. It is safe for concurrent use.
type console struct {
	out    io.Writer
	mutex  sync.Mutex
	warned map[string]bool
	bar    *progressbar.ProgressBar // nil unless one is showing
}

func newConsole(out io.Writer) *console { return &console{out: out, warned: map[string]bool{}} }

// warn prints a message unless it has been printed before.
func (c *console) warn(message string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.warned[message] || len(c.warned) > maxWarnings {
		return
	}
	c.warned[message] = true
	if len(c.warned) > maxWarnings {
		message = "further warnings are not shown"
	}
	c.clearBar()
	_, _ = fmt.Fprintln(c.out, "rhumb: warning:", render.Harmless(message))
}

func (c *console) println(line string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.clearBar()
	_, _ = fmt.Fprintln(c.out, line)
}

func (c *console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
	}
}

// showProgress draws the share of rows read or written, if the console is a terminal, until stop is called.
// stop erases the bar, and may be called again.
func (c *console) showProgress(stats *table.Stats) (stop func()) {
	if terminalWidth(c.out) == 0 {
		return func() {}
	}
	return c.drawProgress(stats, progressDelay)
}

func (c *console) drawProgress(stats *table.Stats, delay time.Duration) (stop func()) {
	stopping, started := make(chan struct{}), time.Now()
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for wait := delay; ; wait = progressInterval {
			select {
			case <-stopping:
				return
			case <-time.After(wait):
				c.drawBar(stats, time.Since(started))
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopping)
		drawing.Wait()
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.clearBar()
		c.bar = nil
	})
}

// drawBar never reaches 100%, because work goes on after the last row is read.
func (c *console) drawBar(stats *table.Stats, elapsed time.Duration) {
	verb, done, expected := "read", stats.RowsRead.Load(), stats.RowsExpected.Load()
	if written := stats.RowsWritten.Load(); written > 0 {
		verb, done, expected = "written", written, stats.RowsHeld.Load()
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.bar == nil {
		c.bar = progressbar.NewOptions(100, progressbar.OptionSetWriter(c.out), progressbar.OptionSetWidth(24),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd())
	}
	_ = c.bar.Set64(min(99, 100*done/max(expected, 1)))
	c.bar.Describe(fmt.Sprintf("%d of %d rows %s, %s", done, max(done, expected), verb, elapsed.Round(time.Second)))
}

// terminalWidth returns 0 for a writer that is not a terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return cmp.Or(max(width, 0), 80) // the customary width, for a terminal that gives none
}
