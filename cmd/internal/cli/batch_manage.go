package cli

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/pipeline/batch"
)

const batchNameHelp = "NAME is a batch's file, a batch as `refshelf batch status` names it, or a topic. Without one, all are meant."

// onQueue calls do with the queue. Where nothing was ever queued, it makes no queue and returns empty.
func onQueue[Result any](a *app, command *cobra.Command, mode batch.Mode, names []string, empty Result,
	do func(context.Context, *batch.Queue, ...string) (Result, error),
) (Result, error) {
	if mode != batch.ReadOnly {
		if err := a.requireWritable(command); err != nil {
			return empty, err
		}
	}
	q, err := openQueue(a, command, mode)
	if errors.Is(err, batch.ErrNoQueue) {
		return empty, nil
	}
	if err != nil {
		return empty, err
	}
	defer q.Close()
	return do(command.Context(), q, names...)
}

func newBatchStatusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "status [NAME...]",
		Short: "Count the queue's topics, and say why any failed",
		Long:  "Status changes nothing. " + batchNameHelp,
		Example: `  refshelf batch status
  refshelf batch status topics.csv --json`,
		Args: refuseQueueAddress,
		RunE: func(command *cobra.Command, names []string) error {
			empty := batch.Status{Batches: []batch.BatchStatus{}, Topics: []batch.TopicStatus{}}
			status, err := onQueue(a, command, batch.ReadOnly, names, empty, batch.Inspect)
			if err != nil {
				return err
			}
			return emit(a, status, func(out *term.Stream, status batch.Status) { printBatchStatus(a, out, command, status) })
		},
	}
}

func printBatchStatus(a *app, out *term.Stream, command *cobra.Command, status batch.Status) {
	if status.Total == 0 {
		out.Println("The queue is empty.")
		return
	}
	columns := []term.Column{{Title: "batch", Keep: true}}
	for _, title := range []string{"topics", "waiting", "running", "retrying", "done", "failed", "cancelled"} {
		columns = append(columns, term.Column{Title: title, Right: true, Keep: true})
	}
	workDir, _ := os.Getwd() // Without one, the names stay whole.
	var rows [][]string
	for _, b := range status.Batches {
		row := []string{strings.TrimPrefix(b.Name, workDir+string(os.PathSeparator))}
		for _, count := range []int{b.Total, b.Waiting, b.Running, b.Retrying, b.Done, b.Failed, b.Cancelled} {
			row = append(row, strconv.Itoa(count))
		}
		rows = append(rows, row)
	}
	out.Table(columns, rows)

	const faultsShown = 20
	faults := 0
	for _, topic := range status.Topics {
		if topic.State != batch.Failed && topic.State != batch.Retrying {
			continue
		}
		if faults++; faults > faultsShown && !a.verbose {
			continue
		}
		label := paintStatus(out, topic.Status)
		if topic.State == batch.Retrying {
			label = out.Paint(term.Warning, string(topic.State))
		}
		out.Printf("\n%s  %s\n%s\n", label, out.Paint(term.Bold, topic.Topic), out.Wrap("  ", topic.Reason))
		if topic.Suggestion != "" {
			out.Println(out.Wrap("  ", topic.Suggestion))
		}
	}
	if faults > faultsShown && !a.verbose {
		out.Printf("\nand %d more; --verbose lists them all\n", faults-faultsShown)
	}
	switch {
	case status.Waiting+status.Running+status.Retrying > 0:
		out.Printf("\nNext: unless a worker is running, carry on with\n  %s\n", queueCommandLine(a, command, "batch", "run"))
	case status.Failed+status.Cancelled > 0:
		out.Printf("\nNext: queue what failed or was cancelled again with\n  %s\n", queueCommandLine(a, command, "batch", "retry"))
	}
}

func newBatchRetryCommand(a *app) *cobra.Command {
	type retried struct {
		Retried int `json:"retried"`
	}
	return &cobra.Command{
		Use:   "retry [NAME...]",
		Short: "Queue failed and cancelled topics again",
		Long:  batchNameHelp,
		Example: `  refshelf batch retry && refshelf batch run
  refshelf batch retry "advisory locks"`,
		Args: refuseQueueAddress,
		RunE: func(command *cobra.Command, names []string) error {
			count, err := onQueue(a, command, batch.Existing, names, 0, batch.Retry)
			if err != nil {
				return err
			}
			return emit(a, retried{count}, func(out *term.Stream, _ retried) {
				if count == 0 {
					out.Println("Nothing has failed or been cancelled.")
					return
				}
				out.Printf("Queued %s again.\nNext: unless a worker is running, work them with\n  %s\n",
					term.Count(count, "topic", "topics"), queueCommandLine(a, command, "batch", "run"))
			})
		},
	}
}

func newBatchCancelCommand(a *app) *cobra.Command {
	type cancelled struct {
		Cancelled int `json:"cancelled"`
	}
	return &cobra.Command{
		Use:   "cancel [NAME...]",
		Short: "Stop waiting and running topics",
		Long:  "What is stored stays, and `refshelf batch retry` undoes a cancel.\n" + batchNameHelp,
		Example: `  refshelf batch cancel
  refshelf batch cancel topics.csv`,
		Args: refuseQueueAddress,
		RunE: func(command *cobra.Command, names []string) error {
			count, err := onQueue(a, command, batch.Existing, names, 0, batch.Cancel)
			if err != nil {
				return err
			}
			return emit(a, cancelled{count}, func(out *term.Stream, _ cancelled) {
				out.Printf("Cancelled %s.\n", term.Count(count, "topic", "topics"))
			})
		},
	}
}
