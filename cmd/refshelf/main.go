// Command refshelf researches a topic once and keeps the answer in a local
// Markdown library.
package main

import (
	"os"

	"github.com/refshelf/refshelf/cmd/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
