package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
)

const (
	directDependencies = 50
	largePackageBytes  = 30 << 20
)

func packagesSuite(flags *flag.FlagSet) suite {
	runs := flags.Int("packages-runs", 50, "runs of each question in the packages suite")
	project := flags.String("packages-project", "", "a project `folder` in which the packages of -packages-questions are installed")
	questions := flags.String("packages-questions", "testdata/research/questions-packages.json", "`file` of questions about packages")
	return suite{name: "packages", run: func(ctx context.Context, b *bench) error {
		refshelf, err := b.refshelf(ctx)
		if err != nil {
			return err
		}
		// Manuals go to a cache of the suite's own, which starts empty.
		dir := filepath.Join(b.workDir, "packages")
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		defer setEnvironment("XDG_CACHE_HOME", filepath.Join(dir, "cache"))()
		asker := packageAsker{refshelf, filepath.Join(dir, "library"), filepath.Join(dir, "project")}
		if *runs > 0 {
			if err := measurePackageSpeed(ctx, b, asker, *runs); err != nil {
				return err
			}
		}
		if asker.project = *project; *project == "" {
			return fmt.Errorf("%w: the questions need -packages-project", errSkipped)
		}
		return scorePackageQuestions(ctx, b, asker, *questions)
	}}
}

func setEnvironment(name, value string) (restore func()) {
	before := os.Getenv(name)
	_ = os.Setenv(name, value) // The name is well-formed.
	return func() { _ = os.Setenv(name, before) }
}

type packageAsker struct{ refshelf, library, project string }

type packageAnswer struct {
	Confidence, Text string
	Searched         []struct{ Name string }
}

func (a packageAsker) line(arguments ...string) []string {
	return append([]string{a.refshelf, "ask", "--offline", "--json", "--library", a.library, "--project", a.project}, arguments...)
}

func (a packageAsker) ask(ctx context.Context, arguments ...string) (answer packageAnswer, err error) {
	line := a.line(arguments...)
	output, err := exec.CommandContext(ctx, line[0], line[1:]...).Output()
	if err != nil {
		return answer, fmt.Errorf("%q: %w\n%s", line, err, output)
	}
	return answer, json.Unmarshal(output, &answer)
}

func measurePackageSpeed(ctx context.Context, b *bench, a packageAsker, runs int) error {
	if err := generateProject(a.project); err != nil {
		return err
	}
	const named, unnamed = "zorb7 retry delay", "how long to wait between retries of a request"
	first, err := a.ask(ctx, named)
	if err != nil {
		return err
	}
	b.target("packages read for a first question that names one", strconv.Itoa(len(first.Searched)), "1", len(first.Searched) == 1)
	_, peak, err := runMeasured(ctx, a.line("zorb0 retry delay")...)
	if err != nil {
		return err
	}
	b.target("memory for reading 30 MB of declarations", fmt.Sprintf("%d MB", peak>>20), "under 500 MB", peak < 500<<20)
	times, err := medianTimes(ctx, runs, []string{a.refshelf, "--version"}, a.line(named), a.line(unnamed))
	if err != nil {
		return err
	}
	for i, what := range []string{"a later question that names its package", "a later question over all 50 dependencies"} {
		ratio := float64(times[i+1]) / float64(times[0])
		b.target(what, fmt.Sprintf("%s ms, %.1f times --version", milliseconds(times[i+1]), ratio), "at most 3", ratio <= 3)
	}
	return nil
}

// generateProject writes an npm project whose packages have 200 KB of documented declarations each.
// One more, zorb0, is the large one, which the project does not list.
func generateProject(dir string) error {
	random := rand.New(rand.NewPCG(15, 0))
	common := strings.Fields("the a of to is for request retry delay wait between long value option client stream cache key returns when set default error connection")
	words := rand.NewZipf(random, 1.1, 8, 20_000)
	sentence := func() (text string) {
		for range 8 + random.IntN(30) {
			if n := words.Uint64(); n < uint64(len(common)) {
				text += " " + common[n]
			} else {
				text += " w" + strconv.FormatUint(n*7919, 36)
			}
		}
		return text + "."
	}
	files, declared, locked := map[string]string{".git/HEAD": ""}, []string{}, []string{}
	for n := range directDependencies + 1 {
		name, size, index := "zorb"+strconv.Itoa(n), 200<<10, ""
		if n == 0 {
			size = largePackageBytes
		} else {
			declared, locked = append(declared, fmt.Sprintf(`%q:"^1.0.0"`, name)), append(locked, fmt.Sprintf(`"node_modules/%s":{"version":"1.2.3"}`, name))
		}
		for file := 0; size > 0; file++ {
			var source strings.Builder
			for class := range 10 {
				fmt.Fprintf(&source, "/**%s */\nexport declare class Part%dx%d {\n", sentence(), file, class)
				for method := range 10 {
					fmt.Fprintf(&source, "  /**\n   *%s\n   * @param key -%s\n   */\n  step%d(key: string, limit?: number): Promise<void>;\n", sentence(), sentence(), method)
				}
				source.WriteString("}\n")
			}
			files[fmt.Sprintf("node_modules/%s/part%d.d.ts", name, file)], size = source.String(), size-source.Len()
			index += fmt.Sprintf("export * from './part%d'\n", file)
		}
		files["node_modules/"+name+"/index.d.ts"] = index
		files["node_modules/"+name+"/package.json"] = fmt.Sprintf(`{"name":%q,"version":"1.2.3","exports":"./index.d.ts"}`, name)
	}
	dependencies := `"dependencies":{` + strings.Join(declared, ",") + "}"
	files["package.json"] = "{" + dependencies + "}"
	files["package-lock.json"] = `{"lockfileVersion":3,"packages":{"":{` + dependencies + "}," + strings.Join(locked, ",") + "}}"
	for name, content := range files {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// scorePackageQuestions asks each question with its package's name before it, and without.
func scorePackageQuestions(ctx context.Context, b *bench, a packageAsker, file string) error {
	var questions []struct {
		Package string
		labelledQuestion
	}
	content, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(content, &questions)
	}
	if err != nil {
		return err
	}
	var answered [2]int
	for _, q := range questions {
		_, name, _ := strings.Cut(q.Package, ":")
		for i, wording := range []string{path.Base(deps.WithoutMajor(name)) + " " + q.Question, q.Question} {
			answer, err := a.ask(ctx, wording)
			if err != nil {
				return err
			}
			if q.isAnsweredBy(answer.Text) {
				answered[i]++
			} else if i == 0 {
				b.out.Printf("missed (%s): %s\n", answer.Confidence, wording)
			}
		}
	}
	b.target("answered in 2,000 tokens, the package named", fmt.Sprintf("%d of %d", answered[0], len(questions)), "75%", 4*answered[0] >= 3*len(questions))
	b.out.Printf("with no package named: %d of %d\n", answered[1], len(questions))
	return nil
}
