package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/refshelf/refshelf/library"
)

const (
	corpusEntryBytes = 4096
	corpusVocabulary = 200_000
)

// corpusWord returns the made-up word of a rank; commoner words are shorter.
func corpusWord(rank int) string {
	const consonants, vowels = "bdfgklmnprtvz", "aiou"
	var word []byte
	for n := rank + len(consonants)*len(vowels); n > 0; n /= len(consonants) * len(vowels) {
		word = append(word, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return string(word) + "k"
}

// corpusEntry returns a reference whose words follow Zipf's law, as a
// language's do, and that names two others as related.
func corpusEntry(number int) string {
	random := rand.New(rand.NewPCG(uint64(number), 1))
	ranks := rand.NewZipf(random, 1.15, 20, corpusVocabulary-1)
	stopWords := strings.Fields("the of a to is in and for that with")
	phrase := func(words int, separator string) string {
		picked := make([]string, words)
		for i := range picked {
			picked[i] = corpusWord(int(ranks.Uint64()))
		}
		return strings.Join(picked, separator)
	}
	title := phrase(4, " ")
	var text strings.Builder
	fmt.Fprintf(&text, "---\nformat: 1\ntitle: %s\ntopic: %[1]s\nkeywords: [%s]\nfetched_at: 2026-01-01T00:00:00Z\nstaleness_threshold_days: 36500\n", title, phrase(5, ", "))
	fmt.Fprintf(&text, "related_references: [entry-%06d, entry-%06d]\n---\n# %s\n\n## Overview\n\n", number/2, random.IntN(number+1), title)
	for text.Len() < corpusEntryBytes {
		for range 3 + random.IntN(4) {
			text.WriteString(phrase(1, "") + " " + stopWords[random.IntN(len(stopWords))] + " ")
		}
		text.WriteString(phrase(2, " ") + []string{". ", ". ", ". ", ".\n\n"}[random.IntN(4)])
	}
	return text.String()
}

// madeOnce calls build unless an earlier run finished it for this path.
func madeOnce(path string, build func() error) error {
	if _, err := os.Stat(path + ".done"); err == nil {
		return nil
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	if err := build(); err != nil {
		return err
	}
	return os.WriteFile(path+".done", nil, 0o644)
}

func writeCorpus(ctx context.Context, root string, entries int) error {
	folder := filepath.Join(root, library.ReferencesDir)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for number := 0; number < entries && ctx.Err() == nil; number++ {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("entry-%06d.md", number)), []byte(corpusEntry(number)), 0o644); err != nil {
			return err
		}
	}
	return ctx.Err()
}
