package topicfile

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/lazy"
	"golang.org/x/text/unicode/norm"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

const longestTTL = 36500

// field is a cell or a key's value, under its name as the file spells it.
type field struct {
	name   string
	values []string
}

// fieldName returns the field that a column or a key stands for, or "".
func fieldName(name string) string {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
	switch singular := strings.TrimSuffix(letters, "s"); singular {
	case "topic", "source", "site", "scope", "domain", "ttl", "tag":
		return singular
	case "url", "sourceurl":
		return "source"
	case "ttlday":
		return "ttl"
	}
	return ""
}

// add checks one record and keeps it as a row.
func (p *parser) add(line int, fields []field) {
	row := Row{Line: line}
	before := len(p.problems)
	for _, f := range fields {
		name := fieldName(f.name)
		if name == "" {
			p.ignore(f.name)
			continue
		}
		for _, value := range f.values {
			if value = printed(value); value == "" {
				continue
			}
			if err := p.set(&row, name, value); err != nil {
				p.problem(line, "%v", err)
			}
		}
	}
	switch {
	case len(p.problems) > before:
	case row.Topic == "":
		p.problem(line, "the topic is missing")
	default:
		p.file.Rows = append(p.file.Rows, row)
	}
}

func (p *parser) ignore(name string) {
	if name = oneLine(printed(name)); name != "" && !p.ignored[name] {
		p.ignored[name] = true
		p.warn("%q is ignored: the fields are topic, source, site, scope, tags, domain and ttl", name)
	}
}

func (p *parser) set(row *Row, name, value string) (err error) {
	switch name {
	case "topic":
		if row.Topic != "" {
			return errors.New("there is more than one topic: give each its own row")
		}
		row.Topic, err = topic(value)
	case "source":
		row.Sources, err = p.appendPlaces(row.Sources, name, value)
	case "site":
		row.Sites, err = p.appendPlaces(row.Sites, name, value)
	case "scope":
		if row.Scope = pipeline.Scope(strings.ToLower(value)); row.Scope != pipeline.Gap && row.Scope != pipeline.Deep {
			return fmt.Errorf("scope is %.40q, not gap or deep", value)
		}
	case "tag":
		for tag := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(",;|\n，、", r) }) {
			if tag = oneLine(tag); tag != "" && !slices.Contains(row.Tags, tag) {
				row.Tags = append(row.Tags, tag)
			}
		}
	case "domain":
		row.Domain = oneLine(value)
	case "ttl":
		row.TTLDays, err = days(value)
	}
	return err
}

var colourCodes = lazy.Pattern(`\x1b\[[0-9;]*[A-Za-z]`)

// printed drops what nobody sees: colour codes, control characters and the space around a value.
func printed(value string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '\u200b' || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, colourCodes().ReplaceAllString(value, "")))
}

func oneLine(value string) string {
	return norm.NFC.String(strings.Join(strings.Fields(value), " "))
}

func topic(value string) (string, error) {
	if slices.Contains([]string{"#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!"}, value) {
		return "", fmt.Errorf("the topic is the spreadsheet error %s", value)
	}
	value = oneLine(value)
	return value, pipeline.Request{Topic: value}.Validate()
}

// days reads "30", also as a spreadsheet writes it ("30.0", "30,0", "3E+01") or a person ("30d", "30 days").
func days(value string) (int, error) {
	number := strings.ToLower(norm.NFKC.String(value))
	for _, unit := range []string{"days", "day", "d"} {
		number = strings.TrimSpace(strings.TrimSuffix(number, unit))
	}
	// "1,000" and "1.000" are one to some people and a thousand to others.
	whole, fraction, _ := strings.Cut(strings.Replace(number, ",", ".", 1), ".")
	n, err := strconv.ParseFloat(strings.TrimSuffix(whole+"."+fraction, "."), 64)
	if err != nil || fraction == "000" || n != math.Trunc(n) || n < 1 || n > longestTTL {
		return 0, fmt.Errorf("ttl is %.40q, not a whole number of days from 1 to %d", value, longestTTL)
	}
	return int(n), nil
}

// placeBreak finds where a cell goes on to its next address. A bare space or
// comma does not do, as paths and URLs hold those.
var placeBreak = lazy.Pattern(`[\s,;|]+((?i:https?|file)://)|\s*(?:\n|\s\|)\s*`)

func (p *parser) appendPlaces(places []string, name, value string) ([]string, error) {
	for place := range strings.SplitSeq(placeBreak().ReplaceAllString(value, "\n$1"), "\n") {
		if place == "" {
			continue
		}
		address, err := fetch.Spell(p.besideFile(place))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if !slices.Contains(places, address) {
			places = append(places, address)
		}
	}
	return places, nil
}

// besideFile returns the path of place in the topic file's folder, if it is there.
func (p *parser) besideFile(place string) string {
	if filepath.IsAbs(place) || strings.Contains(place, "://") {
		return place
	}
	beside := filepath.Join(p.folder, place)
	if _, err := os.Stat(beside); err != nil {
		return place
	}
	return beside
}
