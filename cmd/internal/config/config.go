// Package config reads the user's settings: refshelf/config.yaml in the user's
// config folder, overridden by REFSHELF_* variables. Nothing here comes from a
// library, which may be a stranger's clone.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/refshelf/refshelf/internal/text"
)

// Settings are the values in effect before flags are applied.
type Settings struct {
	// File is where the settings file is looked for; Found says whether it is there.
	File  string `yaml:"-"`
	Found bool   `yaml:"-"`

	ReadOnly    bool     `yaml:"read_only"`
	Offline     bool     `yaml:"offline"`
	Commit      bool     `yaml:"commit"`
	Timeout     Duration `yaml:"timeout"`
	LockTimeout Duration `yaml:"lock_timeout"`
	Budget      int      `yaml:"budget"`
	AllowHosts  List     `yaml:"allow_hosts"`
	// Tiers raise or lower the built-in tiers of hosts.
	Tiers Tiers `yaml:"tiers"`
	// Providers limits which providers may be asked; nil means all.
	Providers    List              `yaml:"providers"`
	ProviderURLs map[string]string `yaml:"provider_urls"`
	Keys         map[string]string `yaml:"keys"`
	// Headers are sent to a private documentation host, and only to it.
	Headers map[string]map[string]string `yaml:"headers"`
	// Converters maps a file ending to the command that converts such a file.
	Converters map[string]string `yaml:"converters"`
	Chromium   string            `yaml:"chromium"`
	Queue      string            `yaml:"queue"`
	Contact    string            `yaml:"contact"`
	Model      Model             `yaml:"model"`
	Embeddings Embeddings        `yaml:"embeddings"`
	CacheLimit Size              `yaml:"cache_limit"`
}

// Embeddings names the optional endpoint that reorders passages by meaning.
type Embeddings struct {
	URL   string `yaml:"url"`
	Model string `yaml:"name"`
	Key   string `yaml:"key"`
}

// Model names the optional language model.
type Model struct {
	// Provider is openai, anthropic or command; empty means no model.
	Provider string   `yaml:"provider"`
	URL      string   `yaml:"url"`
	Name     string   `yaml:"name"`
	Key      string   `yaml:"key"`
	Command  string   `yaml:"command"`
	Timeout  Duration `yaml:"timeout"`
}

// Load reads the settings file, if there is one, and then environ, a list of NAME=value.
func Load(environ []string) (Settings, error) {
	settings := Settings{Commit: true, Timeout: Duration(30 * time.Second), LockTimeout: Duration(time.Minute)}
	variables := ownVariables(environ)
	if err := settings.readFile(variables["CONFIG"]); err != nil {
		return settings, err
	}
	return settings, settings.applyVariables(variables)
}

func (s *Settings) readFile(named string) error {
	s.File = named
	if named == "" {
		folder, err := os.UserConfigDir()
		if err != nil {
			return nil // No home folder, so no settings.
		}
		s.File = filepath.Join(folder, "refshelf", "config.yaml")
	}
	data, err := os.ReadFile(s.File)
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot read the settings: %w", err)
	}
	s.Found = true
	if err := s.parse(text.Decode(data)); err != nil {
		return fmt.Errorf("%s: %w", s.File, err)
	}
	return nil
}

// CacheDir is refshelf's folder in the user's cache, or "" where there is none.
func CacheDir() string {
	folder, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(folder, "refshelf")
}
