package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// tools holds what the user's own tools say about themselves. Each is asked once, when first needed.
type tools struct {
	goEnv       func() goEnv
	goLibrary   func() *goSource
	goModules   func() map[string][]string
	python      func() pythonInstall
	npmRegistry func() string
}

type goEnv struct{ GOROOT, GOMODCACHE, GOPROXY, GONOPROXY string }

func newTools() tools {
	env := sync.OnceValue(readGoEnv)
	return tools{
		goEnv:       env,
		goLibrary:   sync.OnceValue(func() *goSource { return openGoLibrary(env().GOROOT) }),
		goModules:   sync.OnceValue(func() map[string][]string { return cachedModules(env().GOMODCACHE) }),
		python:      sync.OnceValue(findPython),
		npmRegistry: sync.OnceValue(readNPMRegistry),
	}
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

func readGoEnv() goEnv {
	env := goEnv{os.Getenv("GOROOT"), os.Getenv("GOMODCACHE"), os.Getenv("GOPROXY"), cmp.Or(os.Getenv("GONOPROXY"), os.Getenv("GOPRIVATE"))}
	// Without the go command, the variables stand.
	_ = json.Unmarshal([]byte(output("go", "env", "-json", "GOROOT", "GOMODCACHE", "GOPROXY", "GONOPROXY")), &env)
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
