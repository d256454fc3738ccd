package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/words"
)

func sqlString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// anyWordOf is an FTS5 query for a question's words, less the stop words.
func anyWordOf(question string) string {
	terms := strings.FieldsFunc(strings.ToLower(question), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return sqlString(`"` + strings.Join(slices.DeleteFunc(terms, words.IsStop), `" OR "`) + `"`)
}

func runSQL(ctx context.Context, database, sql string) (string, error) {
	command := exec.CommandContext(ctx, "sqlite3", "-bail", database)
	command.Stdin = strings.NewReader(sql)
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("sqlite3: %w\n%s", err, output)
	}
	return string(output), nil
}

// passageTable is a database in which FTS5 has a manual's passages: plain BM25, with the headings counted twice.
type passageTable string

// newPassageTable copies the passages of the largest manual in a cache. A question on Go may have brought in a module too.
func newPassageTable(ctx context.Context, cache string) (passageTable, error) {
	files, err := filepath.Glob(filepath.Join(cache, "manuals", "*"))
	var content []byte
	for _, file := range files {
		other, readErr := os.ReadFile(file)
		if err = cmp.Or(err, readErr); len(other) > len(content) && filepath.Ext(file) != ".vectors" {
			content = other
		}
	}
	if err != nil {
		return "", err
	}
	manual := index.Open(bytes.NewReader(content), int64(len(content)))
	var sql strings.Builder
	sql.WriteString("DROP TABLE IF EXISTS passages; CREATE VIRTUAL TABLE passages USING fts5(headings, text, tokenize='porter unicode61'); BEGIN;\n")
	for number := range manual.Shape().Passages {
		passage, _ := manual.Passage(number)
		fmt.Fprintf(&sql, "INSERT INTO passages VALUES(%s, %s);\n", sqlString(strings.Join(passage.Headings, " › ")), sqlString(passage.Text))
	}
	sql.WriteString("COMMIT; INSERT INTO passages(passages) VALUES('optimize'); INSERT INTO passages(passages, rank) VALUES('rank', 'bm25(2, 1)');")
	database := filepath.Join(cache, "passages.db")
	_, err = runSQL(ctx, database, sql.String())
	return passageTable(database), cmp.Or(manual.Err(), err)
}

// command is the line that prints a question's best passages.
func (t passageTable) command(question string) []string {
	return []string{"sqlite3", "-readonly", string(t), "SELECT headings, text FROM passages WHERE passages MATCH " + anyWordOf(question) + " ORDER BY rank LIMIT 30"}
}

// answer returns the first size bytes of the best passages.
func (t passageTable) answer(ctx context.Context, question string, size int) (string, error) {
	line := t.command(question)
	output, err := exec.CommandContext(ctx, line[0], line[1:]...).Output()
	return string(output[:min(len(output), size)]), err
}
