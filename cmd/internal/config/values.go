package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/sanitize/trust"
)

// Duration is a positive length of time, written as 30s, 2m or a number of seconds.
// It serves as a flag's value too.
type Duration time.Duration

// Set reads the duration from text.
func (d *Duration) Set(text string) error {
	withUnit := text
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		withUnit += "s"
	}
	value, err := time.ParseDuration(withUnit)
	if err != nil || value <= 0 {
		return fmt.Errorf("%q is not a length of time such as 30s or 2m", text)
	}
	*d = Duration(value)
	return nil
}

func (d *Duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

// Type names the value in a command's help.
func (*Duration) Type() string { return "duration" }

// UnmarshalYAML reads the duration from a setting.
func (d *Duration) UnmarshalYAML(node *yaml.Node) error { return d.Set(node.Value) }

// Tiers is a YAML mapping from hosts to their tiers.
type Tiers []trust.Override

// UnmarshalYAML reads the mapping.
func (t *Tiers) UnmarshalYAML(node *yaml.Node) error {
	var tiers map[string]string
	if err := node.Decode(&tiers); err != nil {
		return err
	}
	for _, host := range slices.Sorted(maps.Keys(tiers)) {
		override, err := trust.NewOverride(host, tiers[host])
		if err != nil {
			return err
		}
		*t = append(*t, override)
	}
	return nil
}

// Size is a positive number of bytes, written as 500MB or 2GB.
type Size int64

// Set reads the size from text.
func (s *Size) Set(text string) error {
	number := strings.TrimRight(strings.ToUpper(text), "KMGTIB ")
	unit := strings.Trim(strings.ToUpper(text)[len(number):], "IB ")
	value, err := strconv.ParseFloat(number, 64)
	if power := slices.Index([]string{"", "K", "M", "G", "T"}, unit); err == nil && power >= 0 && value > 0 && value*float64(int64(1)<<(10*power)) < 1<<60 {
		*s = Size(value * float64(int64(1)<<(10*power)))
		return nil
	}
	return fmt.Errorf("%q is not a size such as 500MB or 2GB", text)
}

// UnmarshalYAML reads the size from a setting.
func (s *Size) UnmarshalYAML(node *yaml.Node) error {
	if err := s.Set(node.Value); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

// List is a YAML sequence, or its items separated by commas.
type List []string

// UnmarshalYAML reads either form.
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = splitList(node.Value)
		return nil
	}
	*l = List{}
	return node.Decode((*[]string)(l))
}

func splitList(text string) List {
	return append(List{}, strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })...)
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}
