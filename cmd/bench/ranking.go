package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/query"
)

func rankingSuite(flags *flag.FlagSet) suite {
	folder := flags.String("cranfield", "", "the `folder` of a judged collection: docs.jsonl, queries.jsonl and qrels.tsv")
	return suite{name: "ranking", run: func(ctx context.Context, b *bench) error {
		if *folder == "" {
			return fmt.Errorf("%w: name a collection with -cranfield", errSkipped)
		}
		collection, err := readCollection(*folder)
		if err != nil {
			return err
		}
		reader, err := collection.library(ctx, filepath.Join(b.workDir, "ranking"))
		if err != nil {
			return err
		}
		var figures [2]float64
		for i, expand := range []bool{false, true} {
			rankings := map[string][]string{}
			for _, q := range collection.queries {
				result, err := reader.Search(ctx, query.SearchRequest{Query: q.Text, Expand: expand})
				if err != nil {
					return err
				}
				for _, match := range result.Matches {
					number, _ := strconv.Atoi(strings.TrimPrefix(match.ID, "doc")) // library named it.
					rankings[q.ID] = append(rankings[q.ID], collection.docs[number].ID)
				}
			}
			figures[i] = collection.ndcg(rankings)
		}
		rows := [][]string{{"refshelf", fmt.Sprintf("%.3f", figures[0])}, {"refshelf --expand", fmt.Sprintf("%.3f", figures[1])}}
		if _, err := exec.LookPath("sqlite3"); err == nil {
			rankings, err := collection.rankWithFTS5(ctx)
			if err != nil {
				return err
			}
			rows = append(rows, []string{"sqlite3 FTS5, porter, stop words", fmt.Sprintf("%.3f", collection.ndcg(rankings))})
		}
		b.table([]string{fmt.Sprintf("%d documents, %d queries", len(collection.docs), len(collection.queries)), "nDCG@10"}, rows)
		b.target("nDCG@10", rows[0][1], "at least 0.378 on Cranfield", figures[0] >= 0.378)
		b.target("nDCG@10 with --expand", rows[1][1], "at least 0.40 on Cranfield", figures[1] >= 0.40)
		return nil
	}}
}

type judgedText struct{ ID, Title, Text string }

type judgedCollection struct {
	docs, queries []judgedText
	grades        map[string]map[string]float64 // by query, then by document
}

func readJSONLines[Record any](path string) (records []Record, err error) {
	data, err := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		var record Record
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		records = append(records, record)
	}
	return records, err
}

func readCollection(folder string) (c judgedCollection, err error) {
	if c.docs, err = readJSONLines[judgedText](filepath.Join(folder, "docs.jsonl")); err != nil {
		return c, err
	}
	if c.queries, err = readJSONLines[judgedText](filepath.Join(folder, "queries.jsonl")); err != nil {
		return c, err
	}
	data, err := os.ReadFile(filepath.Join(folder, "qrels.tsv"))
	c.grades = map[string]map[string]float64{}
	for line := range strings.Lines(string(data)) {
		var q, doc string
		var grade float64
		if _, err := fmt.Sscan(line, &q, &doc, &grade); err != nil || grade <= 0 {
			continue
		}
		if c.grades[q] == nil {
			c.grades[q] = map[string]float64{}
		}
		c.grades[q][doc] = grade
	}
	return c, err
}

// library writes the documents as a plain Markdown folder.
func (c judgedCollection) library(ctx context.Context, root string) (*query.Reader, error) {
	if err := cmp.Or(os.RemoveAll(root), os.MkdirAll(root, 0o755)); err != nil {
		return nil, err
	}
	for i, doc := range c.docs {
		if err := os.WriteFile(filepath.Join(root, fmt.Sprintf("doc%d.md", i)), []byte("# "+doc.Title+"\n\n"+doc.Text+"\n"), 0o644); err != nil {
			return nil, err
		}
	}
	lib, err := library.Open(root)
	if err != nil {
		return nil, err
	}
	return query.Open(lib, query.Options{RequireIndex: true}), index.Rebuild(ctx, lib, nil)
}

func (c judgedCollection) rankWithFTS5(ctx context.Context) (map[string][]string, error) {
	var sql strings.Builder
	sql.WriteString("CREATE VIRTUAL TABLE docs USING fts5(id UNINDEXED, title, text, tokenize='porter unicode61');\n")
	for _, doc := range c.docs {
		fmt.Fprintf(&sql, "INSERT INTO docs VALUES(%s, %s, %s);\n", sqlString(doc.ID), sqlString(doc.Title), sqlString(doc.Text))
	}
	for _, q := range c.queries {
		fmt.Fprintf(&sql, "SELECT %s, id FROM docs WHERE docs MATCH %s ORDER BY rank LIMIT 10;\n", sqlString(q.ID), anyWordOf(q.Text))
	}
	output, err := runSQL(ctx, ":memory:", sql.String())
	rankings := map[string][]string{}
	for line := range strings.Lines(output) {
		q, doc, _ := strings.Cut(strings.TrimSpace(line), "|")
		rankings[q] = append(rankings[q], doc)
	}
	return rankings, err
}

// ndcg returns the mean nDCG@10 of the judged queries, with the grade as the gain.
func (c judgedCollection) ndcg(rankings map[string][]string) (mean float64) {
	gain := func(grades []float64) (sum float64) {
		for place, grade := range grades[:min(len(grades), 10)] {
			sum += grade / math.Log2(float64(place+2))
		}
		return sum
	}
	for q, grades := range c.grades {
		ideal := slices.Sorted(maps.Values(grades))
		slices.Reverse(ideal)
		var found []float64
		for _, doc := range rankings[q] {
			found = append(found, grades[doc])
		}
		mean += gain(found) / gain(ideal) / float64(len(c.grades))
	}
	return mean
}
