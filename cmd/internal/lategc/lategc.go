// Package lategc puts off the first garbage collection. Import it for its effect.
//
// The imported libraries allocate nearly 4 MB as they start, which is where the
// runtime first collects, so even `refshelf --version` would pay for a collection.
// main runs too late to prevent that. This package imports almost nothing, and
// therefore starts before those libraries do.
package lategc

import (
	"runtime"
	"runtime/debug"
)

const (
	defaultPercent = 100
	// startPercent moves the first collection from 4 MB to 32 MB.
	startPercent = 800
)

func init() { //nolint:gochecknoinits // See the package's comment.
	if chosen := debug.SetGCPercent(startPercent); chosen != defaultPercent {
		debug.SetGCPercent(chosen) // The user has set GOGC.
		return
	}
	// The first collection finds this unreachable, and the default returns.
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, defaultPercent)
}
