// Package index keeps a library's search index, and reads a library through it. Start
// with [Reader.Read] and its [View]; a writer calls [Update].
//
// The index lives in .refshelf/index and is derived: the files are the truth.
// It is a manifest, replaced by rename, and the immutable segments it names. A
// write adds one small segment and marks the entries it replaces as dead; four
// segments of about one size are merged into one. Readers take no lock.
//
// A segment is a sorted table (see internal/index/table) over entries numbered in the
// order of their paths. The first byte of a key says what it holds:
//
//	1 number         the [Entry]: what a result shows, already sanitized
//	2 number         the entry's sanitized [Text]
//	3 number/32      32 [Row] values: what filters and ranking need
//	t term           postings, each with the term's count in each field
//	p folder 0 name  one posting, with the file's size and time
//	v word           nothing: the word occurs, in this spelling
//	other [Key]      postings
//
// A [Reader] compares the index with the files. Whatever differs, or everything
// if the index is missing or corrupt, goes into segments held in memory, so an
// answer is the same in every state and a read never writes.
package index
