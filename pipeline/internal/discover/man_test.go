package discover

import (
	"testing"

	"github.com/refshelf/refshelf/internal/question"
)

func TestManPages(t *testing.T) {
	t.Setenv("MANPATH", writeProject(t, map[string]string{
		"man1/git.1":        ".SH NAME\ngit \\- has interactive rebase among its commands",
		"man1/git-rebase.1": ".SH NAME\ngit-rebase \\- also interactive",
		"man1/git-reset.1":  ".SH NAME\ngit-reset \\- goes back",
		"man1/find.1":       ".SH NAME\nfind \\- files by mtime or by size",
		"man1/test.1":       ".SH NAME\ntest \\- coverage of conditions",
		"man1/python.1":     ".SH NAME\npython \\- mentions asyncio",
		"man2/creat.2":      ".so man2/open.2\n",
		"man2/open.2":       ".SH NAME\nopen \\- a file",
	}))
	f := newFinder(t, Options{Providers: []string{"man"}})
	for topic, want := range map[string][]string{
		"git interactive rebase": {"/git.1||also interactive"},
		"find files by mtime":    {"/find.1||"},
		"linux find by size":     {"/find.1||"},
		"creat(2)":               {"/creat.2||a file"},
		"test coverage":          nil,
		"python asyncio":         nil,
		"git undo a commit":      {"/git.1||goes back"},
		"../man1/git":            nil,
	} {
		wantLeads(t, f.Local(t.Context(), Query{Question: question.Parse(topic)}), want...)
	}
}
