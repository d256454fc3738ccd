package deps

func monorepo(lockfile, content string) tree {
	files := tree{
		"package.json":            `{"workspaces": ["apps/**"], "dependencies": {"left": "^1", "old": "npm:right@^3"}}`,
		"apps/web/package.json":   `{"name": "web", "dependencies": {"left": "^2", "@s/ui": "^2", "api": "workspace:*"}}`,
		"apps/a/api/package.json": `{"name": "api"}`,
		lockfile:                  content,
	}
	if lockfile == "pnpm-lock.yaml" {
		files["pnpm-workspace.yaml"] = "packages:\n  - 'apps/**'\n  - '!**/test/**'\n"
	}
	return files
}

const wholeMonorepo = "@s/ui@2.1.4 api@!api left@2.2.0 left@1.1.0 right@3.2.0 (deep@0.1.0) (web@!web)"

const pnpm9 = `---
lockfileVersion: '9.0'
importers:
  .:
    configDependencies: {}
---
lockfileVersion: '9.0'

importers:

  .:
    dependencies:
      left:
        specifier: ^1
        version: 1.1.0
      old:
        specifier: npm:right@^3
        version: right@3.2.0

  apps/a/api: {}

  apps/web:
    dependencies:
      '@s/ui':
        specifier: ^2
        version: 2.1.4(left@2.2.0)
      api:
        specifier: workspace:*
        version: link:../a/api
      left:
        specifier: ^2
        version: 2.2.0

packages:

  '@s/ui@2.1.4':
    resolution: {integrity: sha512-a}
    peerDependencies:
      left: '*'

  deep@0.1.0:
    resolution: {integrity: sha512-b}

snapshots:

  '@s/ui@2.1.4(left@2.2.0)':
    dependencies:
      deep: 0.1.0
`

const pnpm5 = `lockfileVersion: 5.4

dependencies:
  '@s/ui': 2.1.4_left@2.2.0
  old: /right/3.2.0

packages:

  /@s/ui/2.1.4_left@2.2.0:
    dev: false

  /deep/0.1.0:
    dev: false
`

const yarn1 = `# yarn lockfile v1


"@s/ui@^2":
  version "2.1.4"
  resolved "https://mirror.yarnpkg.com/@s/ui/-/ui-2.1.4.tgz#aa"
  dependencies:
    deep "*"
    version "1"

deep@*:
  version "0.1.0"

left@^1, left@~1.1:
  version "1.1.0"

left@^2:
  version "2.2.0"

"old@npm:right@^3":
  version "3.2.0"
`

const yarn4 = `__metadata:
  version: 8

"@s/ui@npm:^2":
  version: 2.1.4
  resolution: "@s/ui@npm:2.1.4"

"api@workspace:*, api@workspace:apps/a/api":
  version: 0.0.0-use.local
  resolution: "api@workspace:apps/a/api"

"deep@npm:*":
  version: 0.1.0
  resolution: "deep@npm:0.1.0"

"left@npm:^1, left@npm:~1.1":
  version: 1.1.0
  resolution: "left@npm:1.1.0"

"left@npm:^2":
  version: 2.2.0
  resolution: "left@npm:2.2.0"

"old@npm:right@^3":
  version: 3.2.0
  resolution: "right@npm:3.2.0"

"root-workspace@workspace:.":
  version: 0.0.0-use.local
  resolution: "root-workspace@workspace:."
`

const bunLock = `{
  "lockfileVersion": 1,
  "workspaces": {
    "": {
      "name": "root",
    },
    "apps/web": {
      "name": "web",
    },
  },
  "packages": {
    "@s/ui": ["@s/ui@2.1.4", "", { "dependencies": { "deep": "*" } }, "sha512-a"],

    "api": ["api@workspace:apps/a/api"],

    "deep": ["deep@0.1.0", "", {}, "sha512-b"],

    "left": ["left@1.1.0", "", {}, "sha512-c"],

    "old": ["right@3.2.0", "", {}, "sha512-d"],

    "@s/ui/deep": ["deep@9.0.0", "", {}, "sha512-e"],

    "web/left": ["left@2.2.0", "", {}, "sha512-f"],
  }
}
`

var goWork = tree{
	"go.work":    "go 1.22\nuse (\n./app\n./lib\n)\n",
	"app/go.mod": "module corp.example/app\nrequire a.example/a v1.2.0\nrequire corp.example/lib v0.0.0\n",
	"lib/go.mod": "module corp.example/lib\nrequire a.example/a v1.3.0\n",
}

var uvWorkspace = tree{
	"pyproject.toml": `[project]
name = "app"
dependencies = ["HTTPish[fast]>=0.27", "Corp_Kit", "forked", "numb>=2"]
[project.optional-dependencies]
all = ["app[more]"]
[dependency-groups]
lint = ["linter>=1"]
dev = [{include-group = "lint"}]
[tool.uv.workspace]
members = ["libs/*"]
[tool.uv.sources]
corp_kit = { index = "corp" }
core = { workspace = true }
[[tool.uv.index]]
name = "corp"
url = "https://index.corp.example/simple"
explicit = true
`,
	"libs/core/pyproject.toml":   "[project]\nname = 'core'\n",
	"libs/worker/pyproject.toml": "[project]\nname = 'worker'\ndependencies = ['core']\n",
	"uv.lock": `version = 1
package = [
  { name = "app", version = "0.1.0", source = { virtual = "." } },
  { name = "anyish", version = "4.0", source = { registry = "https://pypi.org/simple" } },
  { name = "core", source = { editable = "libs/core" } },
  { name = "corp-kit", version = "3.0", source = { registry = "https://index.corp.example/simple" } },
  { name = "forked", version = "0.2", source = { git = "https://git.example/forked#aa" } },
  { name = "httpish", version = "0.28.1", source = { registry = "https://pypi.org/simple" } },
  { name = "numb", version = "1.26.4", source = { registry = "https://pypi.org/simple" } },
  { name = "numb", version = "2.3.0", source = { registry = "https://pypi.org/simple" } },
]
`,
}

var poetry = tree{
	"pyproject.toml": `[tool.poetry.dependencies]
python = "^3.11"
HTTPish = { version = "^0.28", extras = ["fast"] }
exact = "1.2"
corp-kit = [{ version = "^2", python = "<3.9" }, { version = "^3", python = ">=3.9" }]
near = { path = "../near", develop = true }
[tool.poetry.group.test.dependencies]
tester = "^8"
`,
	"poetry.lock": `[[package]]
name = "anyish"
version = "4.0"
[[package]]
name = "HTTPish"
version = "0.28.1"
[[package]]
name = "corp_kit"
version = "3.0"
[package.source]
type = "legacy"
url = "https://index.corp.example/simple"
[metadata]
content-hash = "aa"
`,
}
