package library

// Hinted is an error that knows the next step. Any package's error may be one.
type Hinted interface {
	error
	Suggestion() string
}

// WithHint adds the next step to an error.
func WithHint(err error, suggestion string) error { return &hinted{err, suggestion} }

type hinted struct {
	error
	suggestion string
}

func (h *hinted) Suggestion() string { return h.suggestion }
func (h *hinted) Unwrap() error      { return h.error }
