package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const variablePrefix = "REFSHELF_"

// ownVariables returns the non-empty REFSHELF_* variables by the rest of their name.
func ownVariables(environ []string) map[string]string {
	variables := map[string]string{}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		if name, ours := strings.CutPrefix(name, variablePrefix); ours && strings.TrimSpace(value) != "" {
			variables[name] = strings.TrimSpace(value)
		}
	}
	return variables
}

func (s *Settings) applyVariables(variables map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if err := s.applyVariable(name, variables[name]); err != nil {
			return fmt.Errorf("%s%s: %w", variablePrefix, name, err)
		}
	}
	return nil
}

func (s *Settings) applyVariable(name, value string) (err error) {
	switch name {
	case "READ_ONLY":
		s.ReadOnly, err = parseBool(value)
	case "OFFLINE":
		s.Offline, err = parseBool(value)
	case "COMMIT":
		s.Commit, err = parseBool(value)
	case "TIMEOUT":
		err = s.Timeout.Set(value)
	case "LOCK_TIMEOUT":
		err = s.LockTimeout.Set(value)
	case "BUDGET":
		if s.Budget, err = strconv.Atoi(value); err != nil {
			err = fmt.Errorf("%q is not a number of tokens", value)
		}
	case "ALLOW_HOSTS":
		s.AllowHosts = splitList(value)
	case "PROVIDERS":
		s.Providers = splitList(value)
	case "CHROMIUM":
		s.Chromium = value
	case "CONTACT":
		s.Contact = value
	case "QUEUE":
		s.Queue = value
	case "CACHE_LIMIT":
		err = s.CacheLimit.Set(value)
	case "EMBEDDINGS_URL":
		s.Embeddings.URL = value
	case "EMBEDDINGS_NAME":
		s.Embeddings.Model = value
	case "EMBEDDINGS_KEY":
		s.Embeddings.Key = value
	case "MODEL_PROVIDER":
		s.Model.Provider = value
	case "MODEL_URL":
		s.Model.URL = value
	case "MODEL_NAME":
		s.Model.Name = value
	case "MODEL_KEY":
		s.Model.Key = value
	case "MODEL_COMMAND":
		s.Model.Command = value
	case "MODEL_TIMEOUT":
		err = s.Model.Timeout.Set(value)
	default:
		s.applyProviderVariable(name, value)
	}
	return err
}

// applyProviderVariable reads REFSHELF_<PROVIDER>_URL and REFSHELF_<PROVIDER>_KEY.
func (s *Settings) applyProviderVariable(name, value string) {
	set := func(byProvider *map[string]string, provider string) {
		if *byProvider == nil {
			*byProvider = map[string]string{}
		}
		(*byProvider)[strings.ReplaceAll(strings.ToLower(provider), "_", "-")] = value
	}
	if provider, ok := strings.CutSuffix(name, "_URL"); ok {
		set(&s.ProviderURLs, provider)
	} else if provider, ok := strings.CutSuffix(name, "_KEY"); ok {
		set(&s.Keys, provider)
	}
}
