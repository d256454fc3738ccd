// Command baseline only imports refshelf's five required packages. Its run time
// is the yardstick for refshelf's start-up.
package main

import (
	_ "github.com/PuerkitoBio/goquery"
	_ "github.com/gocolly/colly/v2"
	_ "github.com/gofrs/flock"
	_ "github.com/microcosm-cc/bluemonday"
	_ "github.com/spf13/cobra"
)

func main() {}
