// Package model asks an optional language model for topics, a task's type and
// the text of a target's stages.
//
// The model gets no tools, and only text that has passed the sanitizer. Its
// reply is outside text like any other: topics and types are sanitized here, and
// a filled form by whoever asked for it. Every method returns an error where the reply can't
// be used, and the caller goes on without the model.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/endpoint"
	"github.com/refshelf/refshelf/sanitize"
)

// The providers.
const (
	OpenAI    = "openai" // and whatever speaks its protocol: Ollama, llama.cpp, vLLM
	Anthropic = "anthropic"
	Command   = "command" // reads the prompt on stdin and prints the reply
)

// DefaultTimeout bounds one question, retries included.
const DefaultTimeout = 2 * time.Minute

// Config names a model. The zero value is no model.
type Config struct {
	// Provider may be left out where Command or URL says which it is.
	Provider string
	URL      string
	Name     string
	Key      string
	Command  string
	Timeout  time.Duration
	// Offline allows only a command or an endpoint on this machine.
	Offline bool
}

// Why a reply was not used.
var (
	ErrRefused = errors.New("the model refused")
	ErrCutOff  = errors.New("the model's reply was cut off")
	ErrBadJSON = errors.New("the model's reply is not the JSON that was asked for")
	ErrTimeout = errors.New("the model timed out")
	// ErrGivenUp is returned at once after a timeout or a failure to connect,
	// so that one run does not wait for a dead endpoint five times.
	ErrGivenUp = errors.New("the model failed earlier in this run")
	// ErrOffline is returned by New for a remote endpoint when Config.Offline is set.
	ErrOffline = errors.New("the model is not on this machine, and research is offline")
)

// backend sends one prompt and returns the reply's text.
type backend interface {
	complete(ctx context.Context, p prompt) (string, error)
}

// Client asks one model. It is safe for concurrent use.
type Client struct {
	// Memory, if set, keeps the topics and types that the model gave.
	Memory Memory

	config    Config
	backend   backend
	sanitizer *sanitize.Sanitizer
	givenUp   atomic.Bool
}

// Memory keeps checked answers by their prompt's hash. A model seldom answers the same
// way twice, and new topics on every run would never let a task be covered.
type Memory interface {
	Recall(key string) (reply []byte, ok bool)
	Remember(key string, reply []byte)
}

// New returns a client, or nil where config names no model. It sends nothing.
func New(config Config, sanitizer *sanitize.Sanitizer) (*Client, error) {
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	config.Provider = strings.ToLower(config.Provider)
	if config.Provider == "" && config.Command != "" {
		config.Provider = Command
	} else if config.Provider == "" && config.URL != "" {
		config.Provider = OpenAI
	}
	client := &Client{config: config, sanitizer: sanitizer}
	var err error
	switch config.Provider {
	case "", "none":
		return nil, nil
	case Command:
		if config.Command == "" {
			return nil, settingError("the model's provider is command, but no command is set", "command")
		}
		client.backend = commandBackend{config.Command}
	case OpenAI:
		backend := openAIBackend{name: config.Name, key: config.Key}
		backend.url, err = addressOf(config, "https://api.openai.com", "/chat/completions")
		client.backend = backend
	case Anthropic:
		backend := anthropicBackend{name: config.Name, key: config.Key}
		backend.url, err = addressOf(config, "https://api.anthropic.com", "/messages")
		client.backend = backend
	default:
		return nil, settingError(fmt.Sprintf("the model's provider %q is not openai, anthropic or command", config.Provider), "provider")
	}
	if err != nil {
		return nil, err
	}
	return client, nil
}

func settingError(message, setting string) error {
	return library.WithHint(errors.New(message), fmt.Sprintf("Set model.%s in the settings file, or REFSHELF_MODEL_%s.", setting, strings.ToUpper(setting)))
}

func addressOf(config Config, standard, method string) (string, error) {
	address, err := endpoint.Resolve(cmp.Or(config.URL, standard), method, config.Offline)
	switch {
	case errors.Is(err, endpoint.ErrRemote):
		return "", ErrOffline
	case err != nil:
		return "", settingError("the model's address is not an http or https URL", "url")
	case config.URL == "" && config.Name == "":
		return "", settingError("the model has no name", "name")
	}
	return address, nil
}

// Name says which model wrote a text. It never holds a key or a command line.
func (c *Client) Name() string {
	return c.sanitizer.Line(cmp.Or(c.config.Name, "the configured "+c.config.Provider+" model")).String()
}

// ask sends a prompt and returns the reply's text.
func (c *Client) ask(ctx context.Context, p prompt) (string, error) {
	if c.givenUp.Load() {
		return "", ErrGivenUp
	}
	bounded, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	reply, err := c.backend.complete(bounded, p)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && bounded.Err() != nil:
		c.givenUp.Store(true)
		return "", fmt.Errorf("%w after %s", ErrTimeout, c.config.Timeout)
	case errors.Is(err, ErrRefused) || errors.Is(err, ErrCutOff) || errors.Is(err, ErrBadJSON):
		return "", err
	case err != nil:
		c.givenUp.Store(true)
		return "", c.printable(err)
	}
	return reply, nil
}

// printable rids an error, which may quote the server, of the key and of anything addressed to the reader.
func (c *Client) printable(err error) error {
	const longest = 300
	message := err.Error()
	if c.config.Key != "" {
		message = strings.ReplaceAll(message, c.config.Key, "[key]")
	}
	return errors.New(c.sanitizer.Line(clip(message, longest)).String())
}
