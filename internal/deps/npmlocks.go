package deps

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An entry of these lockfiles has for its key the folder in which Node would
// find it, such as "packages/web/node_modules/zod", or in Yarn's the line of a
// manifest that it answers, "zod@^4". A copy that only one dependency sees is left out.

// npmLocked reads a version as lockfiles write it, and the address of its archive.
func npmLocked(key, name, version, archive string) locked {
	if target, aliased := strings.CutPrefix(version, "npm:"); aliased {
		if version = target; strings.Contains(target, "@") {
			name, version = cutNPMName(target)
		}
	}
	entry := locked{key: key, name: name, version: Dependency{Ecosystem: NPM}.Wanting(version).Version}
	// A registry keeps its archives at {registry}/{name}/-/{file}. Some choose another path, which still holds the name.
	archive = strings.NewReplacer("%2f", "/", "%2F", "/").Replace(archive)
	if registry, _, ok := strings.Cut(archive, "/"+name+"/"); ok && strings.HasPrefix(archive, "http") && !strings.Contains(archive, "/tar.gz/") {
		entry.origin = withoutLogin(strings.TrimSuffix(registry, "/download"))
	} else if archive != "" || entry.version == "" {
		entry.origin = noRegistry
	}
	return entry
}

// parseNPMLock reads package-lock.json. Version 1 has Dependencies, by name; version 3 has Packages, by folder; version 2 has both.
func parseNPMLock(content string) (entries []locked, err error) {
	type installed map[string]struct{ Name, Version, Resolved string }
	var lock struct{ Packages, Dependencies installed }
	if err := json.Unmarshal([]byte(content), &lock); err != nil {
		return nil, err
	}
	if lock.Packages == nil {
		lock.Packages = installed{}
		for name, p := range lock.Dependencies {
			lock.Packages["node_modules/"+name] = p
		}
	}
	for folder, p := range lock.Packages {
		if _, alias, ok := strings.Cut(folder, "node_modules/"); ok && !strings.Contains(alias, "/node_modules/") {
			entries = append(entries, npmLocked(folder, cmp.Or(p.Name, alias), p.Version, p.Resolved))
		}
	}
	return entries, nil
}

// pnpmUses is what one folder depends on. From format 6 on, a version stands beside its specifier.
type pnpmUses struct {
	Dependencies map[string]pnpmVersion
	Dev          map[string]pnpmVersion `yaml:"devDependencies"`
	Optional     map[string]pnpmVersion `yaml:"optionalDependencies"`
}

type pnpmVersion struct{ Version string }

func (v *pnpmVersion) UnmarshalYAML(node *yaml.Node) error {
	type fields pnpmVersion
	if v.Version = node.Value; node.Kind == yaml.ScalarNode {
		return nil
	}
	return node.Decode((*fields)(v))
}

// parsePNPMLock reads formats 5 to 9. Of the long list of packages only the keys are needed, so that is not parsed as YAML.
func parsePNPMLock(content string) (entries []locked, err error) {
	// An earlier document locks pnpm's own plug-ins.
	content = content[strings.LastIndex(content, "\n---\n")+1:]
	head, packages, _ := strings.Cut(content, "\npackages:\n")
	var lock struct {
		Version   string   `yaml:"lockfileVersion"`
		Root      pnpmUses `yaml:",inline"`
		Importers map[string]pnpmUses
	}
	if err := yaml.Unmarshal([]byte(head), &lock); err != nil || lock.Version == "" {
		return nil, cmp.Or(err, errors.New("it has no lockfileVersion"))
	}
	if lock.Importers == nil {
		lock.Importers = map[string]pnpmUses{".": lock.Root}
	}
	// entry reads "1.0.0(peer@2.0.0)" and "/name@1.0.0", and format 5's "1.0.0_peer@2.0.0" and "/name/1.0.0".
	entry := func(key, name, id string) locked {
		id, _, _ = strings.Cut(strings.TrimPrefix(id, "/"), "(")
		if at := strings.LastIndex(id, "/") + 1; lock.Version[0] == '5' {
			version, _, _ := strings.Cut(id[at:], "_")
			return npmLocked(key, cmp.Or(id[:max(at-1, 0)], name), version, "")
		}
		if other, version := cutNPMName(id); version != "" && !strings.Contains(other, ":") {
			name, id = other, version
		}
		return npmLocked(key, name, id, "")
	}
	for folder, uses := range lock.Importers {
		for _, group := range []map[string]pnpmVersion{uses.Dependencies, uses.Dev, uses.Optional} {
			for alias, used := range group {
				entries = append(entries, entry(path.Join(folder, "node_modules", alias), alias, used.Version))
			}
		}
	}
	packages, _, _ = strings.Cut(packages, "\nsnapshots:\n")
	for line := range strings.Lines(packages) {
		if id, ok := strings.CutSuffix(line, ":\n"); ok && len(id) > 2 && id[2] != ' ' {
			entries = append(entries, entry("", "", strings.Trim(id, ` '"`)))
		}
	}
	return entries, nil
}

// parseYarnLock reads both formats: `version "1.0.0"` in the first, which is not YAML, and `version: 1.0.0` since.
func parseYarnLock(content string) (entries []locked, err error) {
	var asked string
	fields := map[string]string{}
	finish := func() {
		for key := range strings.SplitSeq(asked, ",") {
			key = strings.Trim(key, ` "`)
			name, spec := cutNPMName(cmp.Or(fields["resolution"], key))
			if target, ok := strings.CutPrefix(spec, "npm:"); ok && strings.Contains(target, "@") {
				name, _ = cutNPMName(target)
			}
			entry := npmLocked(key, name, fields["version"], fields["resolved"])
			if protocol, _, ok := strings.Cut(spec, ":"); ok && protocol != "npm" && protocol != "patch" {
				entry.origin = noRegistry
			}
			if spec != "" && spec != "workspace:." {
				entries = append(entries, entry)
			}
		}
		clear(fields)
	}
	for line := range strings.Lines(content) {
		switch line = strings.TrimRight(line, " \n"); {
		case line == "" || line[0] == '#' || strings.HasPrefix(line, "   "):
		case line[0] == ' ':
			name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
			fields[strings.TrimSuffix(name, ":")] = strings.Trim(value, `"`)
		case strings.HasSuffix(line, ":"):
			finish()
			asked = line[:len(line)-1]
		default:
			return nil, errors.New("it is no Yarn lockfile, or holds a merge conflict")
		}
	}
	finish()
	return entries, nil
}

// parseBunLock reads bun.lock: JSON with trailing commas, where a package is ["name@version", registry, ...].
func parseBunLock(content string) (entries []locked, err error) {
	var lock struct {
		Workspaces map[string]struct{ Name string }
		Packages   map[string][]json.RawMessage
	}
	lines := strings.Split(content, "\n")
	for i := 1; i < len(lines); i++ {
		if strings.IndexAny(strings.TrimSpace(lines[i]), "}]") == 0 {
			lines[i-1] = strings.TrimSuffix(lines[i-1], ",")
		}
	}
	if err := json.Unmarshal([]byte(strings.Join(lines, "\n")), &lock); err != nil {
		return nil, err
	}
	folders := map[string]string{"": ""}
	for folder, member := range lock.Workspaces {
		folders[member.Name] = folder
	}
	for key, fields := range lock.Packages {
		var id, archive string
		if len(fields) == 0 || json.Unmarshal(fields[0], &id) != nil {
			continue
		}
		if len(fields) > 1 {
			_ = json.Unmarshal(fields[1], &archive) // Only a registry's package has a string here.
		}
		// The key is the alias, after the name of whoever needs a copy of its own.
		at := strings.LastIndex(key, "/")
		if scope := strings.LastIndex(key[:max(at, 0)], "/"); at > 0 && key[scope+1] == '@' {
			at = scope
		}
		if folder, member := folders[key[:max(at, 0)]]; member {
			name, version := cutNPMName(id)
			entries = append(entries, npmLocked(path.Join(folder, "node_modules", key[at+1:]), name, version, archive))
		}
	}
	return entries, nil
}
