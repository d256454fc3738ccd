package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this test binary on PATH under the name refshelf.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"refshelf": main})
}

// TestScripts runs testdata/script. Besides testscript's own commands, scripts have:
//
//	serve DIR VAR        serve DIR on loopback, and set $VAR to its address
//	requests VAR N       that server has had N requests since it was last asked; N may be "some"
//	exits CODE ARG...    run a program and check its exit code
//	isjson FILE          the file (or stdout) is exactly one JSON object
//	snapshot DIR FILE    write each file's name, time and hash, for cmp
//	capture VAR PATTERN  set $VAR to the pattern's first group in stdout
//	repeat VAR N TEXT    set $VAR to N times the text
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolatedVariables(filepath.Join(env.WorkDir, ".home"))...)
			env.Values[requestCounts{}] = map[string]*atomic.Int64{}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": scriptServe, "requests": scriptRequests, "exits": scriptExits,
			"isjson": scriptIsJSON, "snapshot": scriptSnapshot, "capture": scriptCapture, "repeat": scriptRepeat,
		},
	})
}

type requestCounts struct{}

func scriptServe(ts *testscript.TestScript, _ bool, args []string) {
	count := new(atomic.Int64)
	files := http.FileServer(http.Dir(ts.MkAbs(args[0])))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count.Add(1)
		files.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Value(requestCounts{}).(map[string]*atomic.Int64)[args[1]] = count
	ts.Setenv(args[1], server.URL)
}

func scriptRequests(ts *testscript.TestScript, _ bool, args []string) {
	got := ts.Value(requestCounts{}).(map[string]*atomic.Int64)[args[0]].Swap(0)
	if args[1] != strconv.FormatInt(got, 10) && (args[1] != "some" || got == 0) {
		ts.Fatalf("%s had %d requests, want %s", args[0], got, args[1])
	}
}

func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func scriptIsJSON(ts *testscript.TestScript, _ bool, args []string) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(ts.ReadFile(args[0])), &object); err != nil {
		ts.Fatalf("%s is not one JSON object: %v", args[0], err)
	}
}

func scriptSnapshot(ts *testscript.TestScript, _ bool, args []string) {
	lines, err := snapshot(ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Check(writeFile(ts.MkAbs(args[1]), fmt.Sprintln(strings.Join(lines, "\n"))))
}

func scriptCapture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s in stdout", args[1])
	}
	ts.Setenv(args[0], match[1])
}

func scriptRepeat(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Setenv(args[0], strings.Repeat(args[2], count))
}
