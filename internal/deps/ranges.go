package deps

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

// Allows reports whether a version is the one that the project pins, or else lies within its range.
func (d Dependency) Allows(version string) bool {
	if d.Version != "" {
		return CompareVersions(d.Version, version) == 0
	}
	for alternative := range strings.SplitSeq(d.Range, "||") {
		if !slices.ContainsFunc(comparators(alternative), func(c comparator) bool { return !c.admits(d.Ecosystem, parseVersion(version)) }) {
			return true
		}
	}
	return false
}

// Newest returns the highest of versions that d allows, a release before any pre-release; "" if there is none.
func (d Dependency) Newest(versions []string) (newest string) {
	for _, version := range versions {
		candidate, best := parseVersion(version), parseVersion(newest)
		better := cmp.Or(cmp.Compare(min(candidate.phase, final), min(best.phase, final)), candidate.compare(best)) > 0
		if d.Allows(version) && (newest == "" || better) {
			newest = version
		}
	}
	return newest
}

// CompareVersions orders semantic versions, with or without a "v", and Python's.
func CompareVersions(a, b string) int { return parseVersion(a).compare(parseVersion(b)) }

// The phases of one release, in order.
const (
	early = iota
	final
	post
)

type version struct {
	release []int
	// wild says that an x or a * followed the numbers.
	wild   bool
	phase  int
	suffix string
}

func parseVersion(text string) version {
	text, _, _ = strings.Cut(strings.TrimPrefix(strings.ToLower(text), "v"), "+")
	v := version{phase: final}
	for {
		rest := strings.TrimLeft(text, "0123456789")
		number, err := strconv.Atoi(text[:len(text)-len(rest)])
		if err != nil {
			break
		}
		v.release = append(v.release, number)
		if text = strings.TrimPrefix(rest, "."); text == rest {
			break
		}
	}
	switch v.suffix = strings.TrimLeft(text, "-_."); {
	case strings.Trim(text, "x*.") == "":
		v.wild, v.suffix = text != "", ""
	case strings.HasPrefix(v.suffix, "post"):
		v.phase = post
	default:
		v.phase = early
	}
	return v
}

func (v version) at(i int) int {
	if i < len(v.release) {
		return v.release[i]
	}
	return 0
}

// compareFirst compares the first n numbers.
func (v version) compareFirst(other version, n int) int {
	for i := range n {
		if order := cmp.Compare(v.at(i), other.at(i)); order != 0 {
			return order
		}
	}
	return 0
}

func (v version) compare(other version) int {
	if order := cmp.Or(v.compareFirst(other, max(len(v.release), len(other.release))), cmp.Compare(v.phase, other.phase)); order != 0 || v.suffix == other.suffix {
		return order
	}
	return cmp.Or(semver.Compare("v0.0.0-"+v.suffix, "v0.0.0-"+other.suffix), cmp.Compare(v.suffix, other.suffix))
}

type comparator struct {
	operator string
	bound    version
}

// comparators reads ">= 1.2, <2", "^1 !=1.3" and "1.2 - 1.4". All must hold.
func comparators(text string) (all []comparator) {
	if low, high, ok := strings.Cut(text, " - "); ok {
		text = ">=" + low + " <=" + high
	}
	operator := ""
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t,()", r) }) {
		bound := strings.TrimLeft(field, "<>=!~^")
		if operator += field[:len(field)-len(bound)]; bound != "" {
			all, operator = append(all, comparator{operator, parseVersion(bound)}), ""
		}
	}
	return all
}

func (c comparator) admits(ecosystem string, v version) bool {
	given := len(c.bound.release)
	if given == 0 { // "*", or a tag such as "latest"
		return true
	}
	order := v.compare(c.bound)
	// Python's 1.2 is 1.2.0; elsewhere it is any 1.2.x.
	if c.bound.wild || given < 3 && ecosystem != PyPI {
		order = v.compareFirst(c.bound, given)
	}
	operator := c.operator
	if operator == "" && ecosystem == Crates && !c.bound.wild {
		operator = "^"
	}
	var shared int
	switch operator {
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "<": // 2.0.0-rc1 is not below 2.
		return order < 0 && (c.bound.phase == early || v.compareFirst(c.bound, max(given, len(v.release))) < 0)
	case "<=":
		return order <= 0
	case "!=":
		return order != 0
	case "^":
		if shared = 1 + slices.IndexFunc(c.bound.release, func(n int) bool { return n != 0 }); shared == 0 {
			shared = given
		}
	case "~", "~>":
		shared = min(given, 2)
	case "~=":
		shared = max(given-1, 1)
	default:
		return order == 0
	}
	return order >= 0 && v.compareFirst(c.bound, shared) == 0
}

// Wanting returns d with what a manifest or a person asks for: one version, or a range.
func (d Dependency) Wanting(spec string) Dependency {
	d.Version, d.Range = "", strings.Trim(spec, "() \t")
	all := comparators(spec)
	if !slices.ContainsFunc(all, func(c comparator) bool { return len(c.bound.release) > 0 }) {
		d.Range = ""
	}
	if len(all) != 1 || d.Range == "" || all[0].bound.wild {
		return d
	}
	// A bare "1.2.3" is a range to Cargo.
	equals := strings.Trim(all[0].operator, "=") == "" && (all[0].operator != "" || d.Ecosystem != Crates)
	if equals && (d.Ecosystem == PyPI || len(all[0].bound.release) >= 3) {
		if d.Version, d.Range = strings.TrimLeft(d.Range, "=v \t"), ""; d.Ecosystem == Go {
			d.Version = "v" + d.Version
		}
	}
	return d
}
