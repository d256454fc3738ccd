// Package repository reads some files of a remote git repository, at one tag.
//
// It fetches one commit without its files' contents, and then only the contents that are wanted.
// Nothing is checked out, so no hook or filter has anything to run on. Git itself reaches only a
// relay on this machine, which sends each request through package fetch, with its tiers and address guard.
package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/git"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// maxBytes bounds the files that are read of one repository, unpacked.
const maxBytes = 256 << 20

// ErrNone says that an address answers, but not as a git repository.
var ErrNone = errors.New("no git repository is served there")

// CutTag parts URL@TAG. An @ that begins a name in the path, as in /@scope/name, is no tag's.
func CutTag(address string) (remote, tag string, found bool) {
	scheme, rest, _ := strings.Cut(address, "://")
	for i := strings.IndexByte(rest, '/') + 1; i > 0 && i < len(rest)-1 && strings.HasPrefix(scheme, "http"); i++ {
		if rest[i] == '@' && rest[i-1] != '/' {
			return scheme + "://" + rest[:i], rest[i+1:], !strings.HasSuffix(rest, "/") && !strings.Contains(rest, "?")
		}
	}
	return "", "", false
}

// Snapshot is a repository at one commit. Close it when done.
type Snapshot struct {
	Commit string
	// Files are the paths of its regular files, in order of name.
	Files []string

	blobs map[string]string
	repo  git.Repo
	relay *relay
}

// Open lists the files at a tag, a branch or a commit.
func Open(ctx context.Context, client *fetch.Client, remote, tag string) (_ *Snapshot, err error) {
	if strings.ContainsAny(tag, ":*^~ ") || strings.ContainsAny(tag[:1], "-+") {
		return nil, library.WithHint(fmt.Errorf("%q is no name of a tag", tag), "Write the repository's address, an @ and the tag, as in https://host/owner/name@v1.2.0.")
	}
	dir, err := os.MkdirTemp("", "refshelf-repository-")
	if err != nil {
		return nil, err
	}
	s := &Snapshot{repo: git.Isolated(dir), blobs: map[string]string{}}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if s.relay, err = startRelay(ctx, client, remote); err != nil {
		return nil, err
	}
	s.repo = s.repo.With("remote.origin.url=" + s.relay.address)
	if _, err := s.repo.Line(ctx, "init", "--bare", "--quiet", "--template="); err != nil {
		return nil, err
	}
	if err := s.fetch(ctx, "", "--depth=1", "origin", tag); err != nil {
		if errors.Is(err, errRefused) {
			err = library.WithHint(fmt.Errorf("%s has no tag, branch or commit %q to give", remote, tag), "See its tags with `git ls-remote --tags`.")
		}
		return nil, err
	}
	if s.Commit, err = s.repo.Line(ctx, "rev-parse", "FETCH_HEAD^{commit}"); err != nil {
		return nil, err
	}
	listing, err := s.repo.Run(ctx, "", "ls-tree", "-r", "-z", s.Commit)
	for _, entry := range git.Split(listing) {
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); strings.HasPrefix(about, "100") { // Neither a link nor a submodule.
			s.Files, s.blobs[name] = append(s.Files, name), fields[2]
		}
	}
	return s, err
}

// errRefused stands for git's own message, which may quote the server.
var errRefused = errors.New("the repository did not give what was asked for")

func (s *Snapshot) fetch(ctx context.Context, input string, args ...string) error {
	_, err := s.repo.With("fetch.negotiationAlgorithm=noop").Run(ctx, input, append([]string{"fetch", "--quiet", "--no-tags", "--recurse-submodules=no", "--filter=blob:none"}, args...)...)
	switch {
	case err == nil, errors.Is(err, context.Canceled), ctx.Err() != nil:
		return err
	case s.relay.failure() != nil:
		return s.relay.failure()
	}
	return errRefused
}

// Read returns the contents of some of Files. One that is too large is left out.
func (s *Snapshot) Read(ctx context.Context, names []string) (map[string][]byte, error) {
	// A server that cannot filter has sent everything already.
	missing, err := s.repo.Run(ctx, "", "rev-list", "--objects", "--quiet", "--missing=print", s.Commit)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	if missing != "" {
		if err := s.fetch(ctx, s.lines(names), "--stdin", "origin"); err != nil {
			return nil, err
		}
	}
	sizes, err := s.repo.Run(ctx, s.lines(names), "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return nil, err
	}
	var fitting []string
	var lengths []int
	total := 0
	for i, line := range strings.Split(strings.TrimSpace(sizes), "\n") {
		if size, err := strconv.Atoi(line); err == nil && size <= fetch.MaxBytes && total+size <= maxBytes {
			fitting, lengths, total = append(fitting, names[i]), append(lengths, size), total+size
		}
	}
	output, err := s.repo.Run(ctx, s.lines(fitting), "cat-file", "--batch=")
	if err != nil || len(output) != total+2*len(fitting) {
		return nil, cmp.Or(err, errRefused)
	}
	contents := map[string][]byte{}
	for i, name := range fitting { // Each stands between two line breaks.
		contents[name], output = []byte(output[1:1+lengths[i]]), output[lengths[i]+2:]
	}
	return contents, nil
}

func (s *Snapshot) lines(names []string) string {
	var ids strings.Builder
	for _, name := range names {
		ids.WriteString(s.blobs[name] + "\n")
	}
	return ids.String()
}

// Close removes what was fetched.
func (s *Snapshot) Close() {
	if s.relay != nil {
		_ = s.relay.server.Close() // Git has ended.
	}
	_ = os.RemoveAll(s.repo.Dir) // It is a temporary folder.
}
