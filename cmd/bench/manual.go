package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/refshelf/refshelf/library"
)

// manualQuestions are asked of PostgreSQL's manual: in its own words, in other words, a symbol and a message.
var manualQuestions = []string{
	"advisory locks", "how do I add an index without blocking writes to the table", "find out which queries are running right now",
	"pg_auth_members", "could not serialize access due to concurrent update",
}

func manualSuite(flags *flag.FlagSet) suite {
	runs := flags.Int("manual-runs", 30, "runs of each question in the manual suite")
	release := flags.String("manual-release", "", "an earlier refshelf `binary`, whose library add the manual suite times")
	return suite{name: "manual", run: func(ctx context.Context, b *bench) error {
		if _, err := exec.LookPath("sqlite3"); err != nil || b.sites["postgresql"] == "" {
			return fmt.Errorf("%w: it needs sqlite3, and -site postgresql=FOLDER", errSkipped)
		}
		refshelf, err := b.refshelf(ctx)
		if err != nil {
			return err
		}
		m := manualBench{bench: b, refshelf: refshelf, dir: filepath.Join(b.workDir, "manual"), runs: *runs}
		defer setEnvironment("XDG_CACHE_HOME", m.dir)()
		if err := m.firstQuestion(ctx, cmp.Or(*release, refshelf)); err != nil {
			return err
		}
		if err := m.laterQuestions(ctx); err != nil {
			return err
		}
		return m.growth(ctx)
	}}
}

type manualBench struct {
	*bench
	// dir holds the cache and the library.
	refshelf, dir string
	runs          int
}

func (m manualBench) line(arguments ...string) []string {
	return append([]string{m.refshelf, "--library", filepath.Join(m.dir, "library"), "--allow-host", "127.0.0.1"}, arguments...)
}

// afresh runs each line three times with an empty cache and library, and returns its median time and its most memory.
func (m manualBench) afresh(ctx context.Context, lines ...[]string) (times []time.Duration, peaks []int64, err error) {
	samples, peaks := make([][]time.Duration, len(lines)), make([]int64, len(lines))
	for range 3 {
		for i, line := range lines {
			removed := os.RemoveAll(m.dir)
			took, peak, err := runMeasured(ctx, line...)
			if err = cmp.Or(removed, err); err != nil {
				return nil, nil, err
			}
			samples[i], peaks[i] = append(samples[i], took), max(peaks[i], peak)
		}
	}
	for _, some := range samples {
		times = append(times, median(some))
	}
	return times, peaks, nil
}

func (m manualBench) firstQuestion(ctx context.Context, release string) error {
	folder := m.sites["postgresql"]
	add := append([]string{release}, m.line("library", "add", folder)[1:]...)
	times, peaks, err := m.afresh(ctx, m.line("ask", "--site", folder, manualQuestions[0]), add)
	if err != nil {
		return err
	}
	m.ratio("a first ask on PostgreSQL's folder, over library add", times[0], times[1], 0.5)
	m.target("  its memory", fmt.Sprint(peaks[0]>>20, " MB"), "under 300", peaks[0] < 300<<20)
	return nil
}

func (m manualBench) laterQuestions(ctx context.Context) error {
	site := serveSite(m.sites["postgresql"], 0)
	defer site.Close()
	removed := os.RemoveAll(m.dir)
	if _, _, err := runMeasured(ctx, m.line("manual", "add", site.URL+"/")...); cmp.Or(removed, err) != nil {
		return cmp.Or(removed, err)
	}
	table, err := newPassageTable(ctx, filepath.Join(m.dir, "refshelf"))
	if err != nil {
		return err
	}
	server := m.line("mcp", "--project", m.dir)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, &mcp.CommandTransport{Command: exec.CommandContext(ctx, server[0], server[1:]...)}, nil)
	if err != nil {
		return err
	}
	defer session.Close()

	var rows [][]string
	var mean [4]time.Duration
	for _, question := range manualQuestions {
		times, err := medianTimes(ctx, m.runs, m.line("ask", "--site", site.URL+"/", question), []string{m.refshelf, "--version"}, table.command(question))
		if err != nil {
			return err
		}
		called, err := m.medianCall(ctx, session, site.URL+"/", question)
		if err != nil {
			return err
		}
		row := []string{question}
		for i, took := range append(times, called) {
			row, mean[i] = append(row, milliseconds(took)), mean[i]+took/time.Duration(len(manualQuestions))
		}
		rows = append(rows, row)
	}
	m.table([]string{"a later question, median ms", "ask", "--version", "sqlite3 FTS5", "MCP ask"}, rows)
	m.ratio("a later ask on a site's manual, over --version", mean[0], mean[1], 2)
	m.ratio("that over MCP, over sqlite3", mean[3], mean[2], 1)
	return nil
}

func (m manualBench) medianCall(ctx context.Context, session *mcp.ClientSession, site, question string) (time.Duration, error) {
	arguments := struct {
		Question string   `json:"question"`
		Sites    []string `json:"sites"`
	}{question, []string{site}}
	var samples []time.Duration
	for range m.runs {
		start := time.Now()
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "ask", Arguments: arguments})
		if err != nil || result.IsError {
			return 0, cmp.Or(err, fmt.Errorf("the tool ask failed on %q", question))
		}
		samples = append(samples, time.Since(start))
	}
	return median(samples), nil
}

// growth compares 1,000 generated pages with 10,000, as a site and as a folder. A question on a folder checks every file's size and time.
func (m manualBench) growth(ctx context.Context) error {
	question := fmt.Sprint(corpusWord(80), " ", corpusWord(600), " ", corpusWord(9000))
	var reading, asking [2][2]time.Duration
	for size, pages := range []int{1000, 10_000} {
		root := filepath.Join(m.workDir, fmt.Sprint("pages-", pages))
		folder := filepath.Join(root, "pages")
		if err := madeOnce(root, func() error {
			return cmp.Or(writeCorpus(ctx, root, pages), os.Rename(filepath.Join(root, library.ReferencesDir), folder))
		}); err != nil {
			return err
		}
		site := serveSite(folder, 0)
		defer site.Close()
		for kind, address := range []string{site.URL + "/", folder} {
			times, _, err := m.afresh(ctx, m.line("manual", "add", address))
			if err != nil {
				return err
			}
			reading[kind][size] = times[0]
			if times, err = medianTimes(ctx, m.runs, m.line("ask", "--site", address, question)); err != nil {
				return err
			}
			asking[kind][size] = times[0]
		}
	}
	for kind, name := range []string{"site", "folder"} {
		m.ratio("reading a "+name+" of 10,000 pages, over 1,000", reading[kind][1], reading[kind][0], 12)
		m.ratio("  a question on it", asking[kind][1], asking[kind][0], 3)
	}
	return nil
}
