// Command release builds refshelf's archives for Linux, macOS and Windows on
// amd64 and arm64, with a SHA256SUMS file. Run it from the root of a checkout:
//
//	go run ./cmd/release [-version v1.2.3] [-out dist] [OS/ARCH...]
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const versionVariable = "github.com/refshelf/refshelf/cmd/internal/cli.releaseVersion"

func main() {
	version := flag.String("version", "", "the release's `name` (default: what git describes)")
	out := flag.String("out", "dist", "`folder` for the archives")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: go run ./cmd/release [flags] [OS/ARCH...]\nName a platform, such as linux/amd64, to build only its archive.")
		flag.PrintDefaults()
	}
	flag.Parse()
	platforms := flag.Args()
	if len(platforms) == 0 {
		platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	}
	if *version == "" {
		*version = describeCheckout()
	}
	if err := release(*version, *out, platforms); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func describeCheckout() string {
	description, err := exec.Command("git", "describe", "--tags", "--always", "--dirty").Output()
	if err != nil {
		return "devel"
	}
	return strings.TrimSpace(string(description))
}

func release(version, out string, platforms []string) error {
	manual, err := readManual(os.DirFS("."))
	if err != nil {
		return fmt.Errorf("run this from the root of the checkout: %w", err)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums strings.Builder
	for _, platform := range platforms {
		goos, goarch, ok := strings.Cut(platform, "/")
		if !ok {
			return fmt.Errorf("%q is not a platform such as linux/amd64", platform)
		}
		program, err := compile(version, goos, goarch)
		if err != nil {
			return err
		}
		name, archive, err := pack(fmt.Sprintf("refshelf_%s_%s_%s", version, goos, goarch), goos, append([]member{program}, manual...))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums.String()), 0o644)
}

func compile(version, goos, goarch string) (member, error) {
	scratch, err := os.MkdirTemp("", "refshelf-release")
	if err != nil {
		return member{}, err
	}
	defer os.RemoveAll(scratch)
	program := member{name: "refshelf", mode: 0o755}
	if goos == "windows" {
		program.name += ".exe"
	}
	path := filepath.Join(scratch, program.name)
	build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X "+versionVariable+"="+version, "-o", path, "./cmd/refshelf")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	if output, err := build.CombinedOutput(); err != nil {
		return member{}, fmt.Errorf("building for %s/%s: %w\n%s", goos, goarch, err, output)
	}
	program.content, err = os.ReadFile(path)
	return program, err
}
