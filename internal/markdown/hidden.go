package markdown

// Hidden is text that a source holds and a person would not see, such as a comment.
type Hidden struct {
	Text string
	// Line is where it starts in the source, counting from 1, or 0 where the source has no lines.
	Line int
}
