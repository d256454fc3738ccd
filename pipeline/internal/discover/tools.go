package discover

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// tools holds what the user's own tools are set to. Each is found out once, when first needed.
type tools struct {
	goEnv       func() goEnv
	python      func() string
	npmRegistry func() string
}

type goEnv struct{ GOROOT, GOMODCACHE, GOPROXY, GONOPROXY string }

func newTools() tools {
	return tools{goEnv: sync.OnceValue(readGoEnv), python: sync.OnceValue(findPythonLibrary), npmRegistry: sync.OnceValue(readNPMRegistry)}
}

// installation returns where a program on PATH really lies; "" if there is none.
func installation(program string) string {
	file, err := exec.LookPath(program)
	if err == nil {
		file, err = filepath.EvalSymlinks(file)
	}
	if err != nil {
		return ""
	}
	return file
}

// setting returns the value of a "key = value" line in a tool's file.
func setting(content, key string) (found string) {
	for line := range strings.Lines(content) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == key {
			found = strings.TrimSpace(value)
		}
	}
	return found
}

// readSmall returns one of a tool's own files as text, or "".
func readSmall(elements ...string) string {
	content, _ := fetch.ReadFile(filepath.Join(elements...))
	return text.Decode(content)
}

// output runs a tool outside the project, whose files must not steer it, and returns "" on any fault.
func output(name string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, name, args...)
	command.Dir = filepath.VolumeName(os.TempDir()) + string(filepath.Separator)
	command.WaitDelay = time.Second
	// Neither tool may go to the network for a question about its settings.
	command.Env = append(os.Environ(), "GOTOOLCHAIN=local", "npm_config_update_notifier=false", "npm_config_logs_max=0")
	text, err := command.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(text))
}

// readGoEnv reads what "go env" would: the variables, the user's file, and the installation's.
func readGoEnv() (env goEnv) {
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	users := readSmall(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	value := func(name string) string { return cmp.Or(os.Getenv(name), setting(users, name)) }
	if env.GOROOT = value("GOROOT"); env.GOROOT == "" {
		if program := installation("go"); program != "" && exists(filepath.Join(program, "..", "..", "src", "fmt")) {
			env.GOROOT = filepath.Join(program, "..", "..")
		} else if program != "" { // a version manager's stand-in
			env.GOROOT = output("go", "env", "GOROOT")
		}
	}
	gopath, _, _ := strings.Cut(value("GOPATH"), string(filepath.ListSeparator))
	env.GOMODCACHE = cmp.Or(value("GOMODCACHE"), filepath.Join(cmp.Or(gopath, filepath.Join(home, "go")), "pkg", "mod"))
	env.GONOPROXY = cmp.Or(value("GONOPROXY"), value("GOPRIVATE"))
	if env.GOPROXY = value("GOPROXY"); env.GOPROXY == "" && env.GOROOT != "" {
		env.GOPROXY = setting(readSmall(env.GOROOT, "go.env"), "GOPROXY")
	}
	return env
}

func npmRegistryVariable() string {
	return cmp.Or(os.Getenv("npm_config_registry"), os.Getenv("NPM_CONFIG_REGISTRY"))
}

func readNPMRegistry() string {
	if registry := npmRegistryVariable(); registry != "" {
		return registry
	}
	return output("npm", "config", "get", "registry")
}
