package discover

import (
	"os"
	"strings"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isWanted reports whether an installed version will do, and warns where it is not the pinned one.
func (f *Finder) isWanted(c candidate, installed string) bool {
	if c.Allows(installed) {
		return true
	}
	if c.certainty == certain && isVersion(installed) {
		f.warn("%s %s is wanted but %s is installed, so the installed documentation is not used", c.Name, c.Version+c.Range, installed)
	}
	return false
}

func isVersion(text string) bool {
	return text != "" && len(text) < 100 && strings.Trim(strings.ToLower(text), "0123456789abcdefghijklmnopqrstuvwxyz.+-_!") == ""
}
