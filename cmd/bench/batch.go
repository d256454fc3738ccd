package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/refshelf/refshelf/pipeline"
)

// batchRun is one measured `refshelf batch run` into a new library.
type batchRun struct {
	topics        int
	wall, cpu     time.Duration
	peakMegabytes int64
	requests      int64
	busiestHost   int64
}

func (r batchRun) row(name string) []string {
	return []string{
		name, strconv.Itoa(r.topics), fmt.Sprintf("%.1f", r.wall.Seconds()), milliseconds(r.cpu / time.Duration(r.topics)),
		fmt.Sprint(r.peakMegabytes), fmt.Sprint(r.requests), fmt.Sprint(r.busiestHost),
	}
}

func batchSuite(flags *flag.FlagSet) suite {
	topics := flags.Int("batch-topics", 1000, "topics in the batch suite's first run")
	large := flags.Bool("batch-large", true, "also run ten times as many topics")
	serial := flags.Bool("batch-serial", true, "also run the topics one after another, which takes 200 ms each")
	return suite{name: "batch", run: func(ctx context.Context, b *bench) error {
		first, err := runBatch(ctx, b, *topics)
		if err != nil {
			return err
		}
		rows := [][]string{first.row("batch run")}
		var tenfold, oneByOne batchRun
		if *large {
			if tenfold, err = runBatch(ctx, b, 10**topics); err != nil {
				return err
			}
			rows = append(rows, tenfold.row("batch run"))
		}
		if *serial {
			if oneByOne, err = runBatch(ctx, b, *topics, "--concurrency", "1"); err != nil {
				return err
			}
			rows = append(rows, oneByOne.row("one after another"))
		}

		b.out.Printf("%d loopback hosts, %s a reply, one generated page of about %d KB a topic\n\n", batchHosts, batchDelay, len(batchPage(0))/1000)
		b.table([]string{"run", "topics", "seconds", "CPU ms a topic", "peak MB", "requests", "most at one host"}, rows)
		b.target("memory", fmt.Sprintf("%d MB", first.peakMegabytes), "under 500 MB", first.peakMegabytes < 500)
		if *serial {
			speedUp := oneByOne.wall.Seconds() / first.wall.Seconds()
			b.target("speed", fmt.Sprintf("%.1f times one after another", speedUp), "at least 15", speedUp >= 15)
		}
		if *large {
			growth := tenfold.wall.Seconds() / first.wall.Seconds()
			b.target("ten times the topics", fmt.Sprintf("%.1f times as long", growth), "at most 12", growth <= 12)
		}
		return nil
	}}
}

func runBatch(ctx context.Context, b *bench, topics int, flags ...string) (batchRun, error) {
	refshelf, err := b.refshelf(ctx)
	if err != nil {
		return batchRun{}, err
	}
	dir, err := os.MkdirTemp(b.workDir, "batch")
	if err != nil {
		return batchRun{}, err
	}
	defer os.RemoveAll(dir)
	hosts := startBatchHosts()
	defer hosts.close()
	if err := os.WriteFile(filepath.Join(dir, "topics.csv"), hosts.topicFile(topics), 0o644); err != nil {
		return batchRun{}, err
	}

	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, refshelf, append([]string{"batch", "run", "topics.csv", "--library", "library", "--allow-host", "127.0.0.1", "--json"}, flags...)...)
	command.Dir, command.Stdout, command.Stderr = dir, &stdout, &stderr
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir,
		"GIT_AUTHOR_NAME=bench", "GIT_AUTHOR_EMAIL=bench@example.com", "GIT_COMMITTER_NAME=bench", "GIT_COMMITTER_EMAIL=bench@example.com",
	}
	start := time.Now()
	if err := command.Run(); err != nil {
		return batchRun{}, fmt.Errorf("batch run: %w\n%s%.2000s", err, &stderr, &stdout)
	}
	state := command.ProcessState
	run := batchRun{topics, time.Since(start), state.UserTime() + state.SystemTime(), peakMemory(state) >> 20, hosts.requests.Load(), hosts.busiest.Load()}

	var report pipeline.Report
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil {
		return batchRun{}, err
	}
	for _, topic := range report.Topics {
		if topic.Status != pipeline.StatusCollected {
			return batchRun{}, fmt.Errorf("%q is %s: %s", topic.Topic, topic.Status, topic.Reason)
		}
	}
	if len(report.Topics) != topics {
		return batchRun{}, fmt.Errorf("%d of %d topics are reported", len(report.Topics), topics)
	}
	return run, nil
}
