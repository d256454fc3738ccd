package discover

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
)

// manualOf reads a package of these files, in which ´ stands for a backtick.
func manualOf(ecosystem string, files map[string]string) Lead {
	archive := fstest.MapFS{}
	for name, content := range files {
		archive[name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(content, "´", "`"))}
	}
	if ecosystem == deps.PyPI {
		d := openDistribution(&apidoc.Package{Files: archive}, "kit-4.1.0.dist-info")
		d.Name = "kit"
		return d.lead("", nil)
	}
	l := lookup{candidate: candidate{Dependency: deps.Dependency{Ecosystem: ecosystem, Name: "kit"}}}
	return archiveLead(l, "4.1.0", archive, "https://registry.test/kit")
}

// wantSymbols compares what the manual's documents define, as "title symbol", in order.
func wantSymbols(t *testing.T, lead Lead, want ...string) {
	t.Helper()
	var got []string
	for _, part := range lead.Parts() {
		body, _, _ := part.Load()
		for _, p := range document.Parse(document.Origin{URL: part.URL, Title: part.Title}, string(body)).Passages {
			if p.Symbol != "" && p.Lead > 0 {
				got = append(got, part.Title+" "+p.Symbol)
			}
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got symbols\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// wantText looks for each piece once, and for one that starts with "!" in vain.
func wantText(t *testing.T, lead Lead, pieces ...string) {
	t.Helper()
	text := textOf(lead)
	for _, piece := range pieces {
		piece, absent := strings.CutPrefix(strings.ReplaceAll(piece, "´", "`"), "!")
		if count := strings.Count(text, piece); absent && count > 0 || !absent && count != 1 {
			t.Fatalf("%q stands %d times in%s", piece, count, text)
		}
	}
}

var typeScriptPackage = map[string]string{
	"package.json": `{"exports":{".":{"import":{"types":"./dist/index.d.ts","default":"./dist/index.js"},"require":"./dist/index.cjs"},
		"./extra/*":"./dist/extra/*.js","./v3":"./v3/index.js"}}`,
	"dist/index.d.ts": "export { a as connect, Client } from './chunk.js'\nexport * from './loop'",
	"dist/loop.d.ts":  "export * from './index.js'",
	"dist/chunk.d.ts": `interface Options {
  /** How long to wait. @default 500 */
  timeout?: number
  retries?: Map<string, number>,
  /** @internal */
  secret: string
}
declare function connect$1(url: string): Client;
/**
 * Opens a {@link Client}, as a Promise<Client>
 * would.
 * @param url - Where to.
 * @deprecated Use the class.
 * @example
 * connect("a")
 */
declare function connect$1(url: string, options: Options): Client;
declare class Client { private socket; send(data: string): void; close(): void }
export declare function unused(): void;
export { connect$1 as a, Client }`,
	"dist/index.js":         "export class Client {\n  /** Sends the data. */\n  send(data) {\n    if (!data) throw new Error('nothing to send')\n  }\n  /** Not declared. */\n  flush() {}\n}",
	"dist/index.cjs":        "throw new Error('a second copy')",
	"dist/index.d.cts":      "export declare function copy(): void",
	"dist/extra/cache.d.ts": "/** Keeps replies. */\nexport default function (size: number): void",
	"dist/extra/cache.js":   "",
	"v3/index.d.ts":         "export declare function ip(): void",
}

func TestTypeScriptDeclarations(t *testing.T) {
	lead := manualOf(deps.NPM, typeScriptPackage)
	wantSymbols(t, lead, "kit Options", "kit Options.timeout", "kit connect", "kit Client", "kit Client.close",
		"kit/extra/cache cache", "kit Client.send")
	wantText(t, lead, "https://registry.test/kit?file=dist/chunk.d.ts\n", `## function connect {#L17}

´´´ts
function connect(url: string, options: Options): Client
function connect(url: string): Client
´´´

> **Warning:** Deprecated. Use the class.

Opens a ´Client´, as a Promise\<Client> would.

- ´url´: Where to.

´´´ts
connect("a")
´´´`, "interface Options {\n    retries?: Map<string, number>\n}", "How long to wait.\n\nDefault: ´500´",
		"send(data: string): void\n´´´\n\nSends the data.", "## nothing to send {#L4}\n\nIn ´Client.send´. Sends the data.", "!second copy", "!secret", "!Not declared")
}

func TestAFileIsTitledByTheEntryThatExportsIt(t *testing.T) {
	wantSymbols(t, manualOf(deps.NPM, map[string]string{
		"package.json": `{"exports":{"./adapter":"./adapter.js","./core":"./core.js"}}`,
		"adapter.d.ts": "import { Table } from './core.js'\nexport declare function adapt(t: Table): void",
		"core.d.ts":    "export declare class Table {}",
	}), "kit/adapter adapt", "kit/core Table")
}

func TestASourcesCommentGoesToItsOwnDeclaration(t *testing.T) {
	wantText(t, manualOf(deps.NPM, map[string]string{
		"package.json":  `{"exports":"./index.js"}`,
		"index.d.ts":    "export declare function host(): Schema\nexport * as patterns from './patterns.js'",
		"index.js":      "export * as patterns from './patterns.js'",
		"patterns.d.ts": "export declare const host: RegExp",
		"patterns.js":   "// Hosts //////////\n// Takes a final dot.\n// export const host = /old/;\nexport const host = /new/",
	}), "function host(): Schema\n´´´", "´´´ts\nconst host: RegExp\n´´´\n\nTakes a final dot.\n", "!old", "!Hosts")
}

func TestAModuleExportedWholeNamesItsSymbols(t *testing.T) {
	wantSymbols(t, manualOf(deps.NPM, map[string]string{
		"package.json": `{"exports":"./index.js"}`,
		"index.d.ts":   "import * as k from './all.js'\nexport * from './all.js'\nexport { k }",
		"all.d.ts":     "export declare function size(): Strict\nexport * as loose from './loose.js'",
		"loose.d.ts":   "export declare function size(): Loose",
	}), "kit size", "kit loose.size")
}

func TestAGuideInADocstringKeepsItsSections(t *testing.T) {
	wantText(t, manualOf(deps.PyPI, map[string]string{
		"kit-4.1.0.dist-info/METADATA": "Name: kit\nVersion: 4.1.0\n",
		"kit/__init__.py": "'''A store.\n\nUpserts\n-------\nOne row.\n\nTargets\n^^^^^^^\nAn index.\n\nDates\n-----\nAs text.\n'''\n" +
			"def put():\n    '''Stores.\n\n    Notes\n    -----\n    Slow.\n    '''\n",
	}), "\n## Upserts\n\nOne row.", "\n### Targets\n", "\n## Dates\n", "Stores.\n\nNotes:\n\nSlow.")
}

func TestWellDocumentedFilesComeFirst(t *testing.T) {
	parts := manualOf(deps.NPM, map[string]string{
		"package.json": `{"exports":"./index.js"}`,
		"index.d.ts":   "export * from './alias.js'\nexport * from './query.js'",
		"alias.d.ts":   "export declare class Alias {}",
		"query.d.ts":   "export interface Query {\n" + strings.Repeat("/** Narrows. */\nwhere(): this\n", 8) + "}",
	}).Parts()
	if !strings.HasSuffix(parts[0].URL, "query.d.ts") {
		t.Errorf("%s is first", parts[0].URL)
	}
}

func TestAnAnnotatedAttributeKeepsItsName(t *testing.T) {
	wantText(t, manualOf(deps.PyPI, map[string]string{
		"kit-4.1.0.dist-info/METADATA": "Name: kit\nVersion: 4.1.0\n",
		"kit/__init__.py":              "class App:\n    def __init__(self):\n        self.overrides: Annotated[dict, Doc('For tests.')] = {}\n",
	}), "self.overrides: dict = {}\n´´´\n\nFor tests.")
}

var javaScriptPackage = map[string]string{
	"package.json": `{"main":"lib"}`,
	"lib/index.js": "var Pool = require('./pool')\nmodule.exports = { Pool, open: open }\nfunction open(path) { helper() }\nfunction helper() {}\n",
	"lib/pool.js": `/*! Copyright someone */
;(function () {
  /** Lends. */
  function Pool() {}
  /**
   * Borrows one.
   * @param {number} [wait=5] Seconds.
   */
  Pool.prototype.get = function (wait) {}
  /** Inner. @private */
  function grow() {}
  module.exports = Pool
})()`,
}

func TestJavaScriptWithoutDeclarations(t *testing.T) {
	lead := manualOf(deps.NPM, javaScriptPackage)
	wantSymbols(t, lead, "kit open", "kit Pool", "kit Pool.get")
	wantText(t, lead, "- ´wait´: Seconds. Default: ´5´", "!Copyright")
}

var pythonPackage = map[string]string{
	"kit-4.1.0.dist-info/METADATA": "Name: kit\nVersion: 4.1.0\n\nRead me.",
	"kit/__init__.py":              "'''Pools.'''\nfrom ._pool import Pool\n#: The most there may be.\nLIMIT = 3\nTEXT = '''\ndef not_code(): pass\n'''",
	"kit/_pool.py": `class Pool(Base):  # "comment
    """Lends.

    Attributes:
        size: How many.
    """
    size: int = 1
    name: str
    def __init__(self, wait: Annotated[float, Doc("Seconds to wait.")] = 5):
        self.busy = 0  #: How many are out.
    @overload
    async def get(self) -> int: ...
    async def get(self,
                  sep=":#") -> int:
        r"""Borrow \d."""
        def inner():
            "no"
    def old(self):
        warnings.warn("use get " "instead", DeprecationWarning)
    def _private(self):
        "no"
def unexported():
    "no"
`,
	"kit/fast.pyi":        "@deprecated('too slow')\ndef run(a: int) -> None: ...",
	"kit/long.py":         "def f(a, b):\n    '''F.\n\n    :param a: " + strings.Repeat("word ", 100) + "\n    :param b: Second.\n    '''",
	"kit/v3/old.py":       "def former(): pass",
	"kit/tests/test_a.py": "def test_a(): pass",
}

func TestPythonSource(t *testing.T) {
	lead := manualOf(deps.PyPI, pythonPackage)
	wantSymbols(t, lead, "kit LIMIT", "kit Pool", "kit Pool.size", "kit Pool.busy", "kit Pool.get", "kit Pool.old", "kit.fast run", "kit.long f", "kit.long f.a", "kit.long f.b")
	wantText(t, lead, "Read me.", "class Pool(Base):\n    def __init__(self, wait: float = 5)\n    name: str\n´´´\n\nLends.\n\n- ´wait´: Seconds to wait.",
		"size: int = 1\n´´´\n\nHow many.", "async def get(self, sep=\":#\") -> int\nasync def get(self) -> int\n´´´\n\nBorrow \\d.",
		"Deprecated. use get instead", "Deprecated. too slow")
}

var crate = map[string]string{
	"src/lib.rs":      "//! A kit.\n//! ´´´\n//! # use hidden;\n//! run();\n//! ´´´\n#![no_std]\npub mod sync;\nmod util;\n/// Picks.\n#[macro_export]\nmacro_rules! pick { () => {} }",
	"src/sync/mod.rs": "cfg_sync! {\n    mod lock;\n    pub use lock::Lock;\n}",
	"src/sync/lock.rs": `/// A [´Lock´] for [tasks][t].
///
/// # Panics
///
/// Never.
///
/// [t]: crate::task
#[derive(Debug)]
pub struct Lock<T> { /** Shown. */ pub fair: bool, state: u8 }
impl<T> Lock<T> where T: Send, T: Sync {
    #[doc = include_str!("take.md")]
    #[deprecated(since = "1", note = "wait")]
    pub async fn take(&self) -> Map<u8, T> { todo!() }
    pub(crate) fn inner() {}
    #[doc(hidden)]
    pub fn hidden() {}
}
impl<T> Drop for Lock<T> { fn drop(&mut self) {} }`,
	"src/sync/take.md": "Takes it.",
	"src/util.rs":      "/// Not reachable.\npub fn helper() {}",
}

func TestRustSource(t *testing.T) {
	lead := manualOf(deps.Crates, crate)
	wantSymbols(t, lead, "kit pick", "kit::sync Lock", "kit::sync Lock::fair", "kit::sync Lock::take")
	wantText(t, lead, "A kit.\n\n´´´rust\nrun();\n´´´", "pub struct Lock<T>\n´´´\n\nA ´Lock´ for tasks.\n\nPanics:\n\nNever.\n\n### field",
		"pub async fn take(&self) -> Map<u8, T>\n´´´\n\n> **Warning:** Deprecated. wait\n\nTakes it.")
}

func TestDocumentsAreThoseForUsers(t *testing.T) {
	files := map[string]string{}
	for name := range strings.FieldsSeq(`README.md CHANGELOG FAQ.txt docs/guide.html docs/security.md guides/migrating.mdx dist/README.md README.zh-CN.md
		LICENSE.md CONTRIBUTING.md AGENTS.md data/words.txt test/README.md .github/notes.md node_modules/a/guide.md`) {
		files[name] = "Text."
	}
	var got []string
	for _, part := range manualOf(deps.NPM, files).Parts() {
		got = append(got, strings.TrimPrefix(part.URL, "https://registry.test/kit?file="))
	}
	if want := strings.Fields("README.md CHANGELOG CHANGELOG FAQ.txt docs/guide.html docs/security.md guides/migrating.mdx"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheMajorReleaseIsAlsoAGuideToMoving(t *testing.T) {
	parts := manualOf(deps.NPM, map[string]string{"CHANGELOG.md": "# 4.1.0\n\nNew.\n\nv4.0.0 (2030)\n===\n\n## Removed\n\nThe ip check.\n\n# 4.0.0-rc.1\n\nOld.\n"}).Parts()
	got, _, _ := parts[1].Load()
	if text := strings.Join(strings.Fields(string(got)), " "); text != "# Migrating from v3 to v4 {#v400-2030} What changed from v3 to v4: Removed. ## Removed {#removed} The ip check." {
		t.Errorf("got %q", text)
	}
}

func TestACopiedCommentIsGivenOnce(t *testing.T) {
	const method = "{\n/**\n * Adds a filter. " + "It is joined to the others, and may be called any number of times.\n */\nwhere(): this }\n"
	lead := manualOf(deps.NPM, map[string]string{"index.d.ts": "export interface Select " + method + "export interface Update " + method})
	wantText(t, lead, "It is joined", "Adds a filter. See ´Select.where´.")
}

func TestReadersTakeDamagedSource(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	marks := strings.Fields(`( ) [ ] { } < > " ' ´ """ /* */ /** // # #[ @ \ = => : , ; * . $ export class def impl pub fn import from @param {@link ´´´ :param Args:`)
	marks = append(marks, "\n", "\n    ", " ", "é", "\x00")
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("ROUNDS"), "60"))
	for _, files := range []map[string]string{typeScriptPackage, javaScriptPackage, pythonPackage, crate} {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			for range rounds {
				source := files[name]
				for range 1 + random.IntN(6) {
					from := random.IntN(len(source) + 1)
					to := min(len(source), from+random.IntN(1<<random.IntN(10)))
					source = source[:from] + marks[random.IntN(len(marks))] + source[to:]
				}
				for ecosystem, damaged := range map[string]map[string]string{
					deps.NPM: {"index.js": source, "index.d.ts": source}, deps.PyPI: {"kit/__init__.py": source}, deps.Crates: {"src/lib.rs": source}, deps.Go: {"kit.go": source},
				} {
					for _, part := range manualOf(ecosystem, damaged).Parts() {
						if body, contentType, err := part.Load(); err != nil || contentType == "" && len(body) > 0 && !strings.HasPrefix(string(body), "# ") {
							t.Fatalf("%s: %q gave %q, %v", ecosystem, source, body, err)
						}
					}
				}
			}
		}
	}
}
