package endpoint

import (
	"errors"
	"testing"
)

func TestResolve(t *testing.T) {
	for _, test := range []struct {
		base, want string
		offline    error
	}{
		{"http://localhost:11434", "http://localhost:11434/v1/embeddings", nil},
		{"http://127.0.0.1:1/v1/", "http://127.0.0.1:1/v1/embeddings", nil},
		{"http://[::1]:1/embeddings", "http://[::1]:1/embeddings", nil},
		{"https://models.example/v1beta/openai", "https://models.example/v1beta/openai/embeddings", ErrRemote},
		{"https://localhost.example/vectors?version=2", "https://localhost.example/vectors/v1/embeddings?version=2", ErrRemote},
		{"localhost:11434", "", ErrInvalid},
	} {
		got, _ := Resolve(test.base, "/embeddings", false)
		if _, err := Resolve(test.base, "/embeddings", true); got != test.want || !errors.Is(err, test.offline) {
			t.Errorf("want %+v, got %q, and offline %v", test, got, err)
		}
	}
}
