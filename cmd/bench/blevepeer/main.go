// Command blevepeer is the bleve program that the search suite times.
//
//	blevepeer index INDEX FOLDER
//	blevepeer search INDEX QUERY
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
)

func main() {
	var err error
	switch {
	case len(os.Args) == 4 && os.Args[1] == "index":
		err = index(os.Args[2], os.Args[3])
	case len(os.Args) == 4 && os.Args[1] == "search":
		err = search(os.Args[2], os.Args[3])
	default:
		err = errors.New("usage: blevepeer index INDEX FOLDER | search INDEX QUERY")
	}
	if err != nil {
		log.Fatal(err)
	}
}

// index stores one field and no positions, the setting in which bleve searches
// fastest. It so prints no snippets.
func index(path, folder string) error {
	text := bleve.NewTextFieldMapping()
	text.Analyzer, text.Store, text.IncludeTermVectors, text.IncludeInAll, text.DocValues = en.AnalyzerName, false, false, false, false
	mapping := bleve.NewIndexMapping()
	mapping.DefaultMapping.AddFieldMappingsAt("text", text)
	index, err := bleve.New(path, mapping)
	if err != nil {
		return err
	}
	files, err := filepath.Glob(filepath.Join(folder, "[^.]*.md"))
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(files, 5000) {
		batch := index.NewBatch()
		for _, file := range chunk {
			content, err := os.ReadFile(file)
			if err = errors.Join(err, batch.Index(filepath.Base(file), map[string]string{"text": string(content)})); err != nil {
				return err
			}
		}
		if err := index.Batch(batch); err != nil {
			return err
		}
	}
	return index.Close()
}

func search(path, words string) error {
	index, err := bleve.OpenUsing(path, map[string]any{"read_only": true})
	if err != nil {
		return err
	}
	query := bleve.NewMatchQuery(words)
	query.SetField("text")
	result, err := index.Search(bleve.NewSearchRequest(query))
	if err != nil {
		return err
	}
	if len(result.Hits) == 0 {
		return errors.New("no match")
	}
	for _, hit := range result.Hits {
		fmt.Println(hit.ID, hit.Score)
	}
	return nil
}
