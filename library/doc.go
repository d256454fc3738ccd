// Package library finds a library on disk and reads its entries. It never
// writes, takes no lock and starts no process: writing is library/write's job.
//
// A library is a folder of plain files. A reference that refshelf wrote looks
// like this, less some keys:
//
//	---
//	format: 1
//	title: Advisory locks
//	topic: postgresql advisory locks
//	last_verified_at: 2026-03-01T09:00:00Z
//	staleness_threshold_days: 90
//	content_hash_sanitized: sha256:…
//	provenance:
//	  - topic: postgresql advisory locks
//	    url: https://www.postgresql.org/docs/15/explicit-locking.html
//	---
//	# Advisory locks
//
//	## Overview
//
// Other tools' stores open in place: YAML references, prompt libraries, skill
// and agent folders, and any folder of Markdown. Start with [Locate] and [Open],
// list with [Library.Walk] and read with [Library.Read].
//
// Everything is returned as it is stored. A library may be a stranger's clone, so
// text must pass [Library.Sanitizer] before it is shown, and no read follows a
// path or a symbolic link out of the library.
package library
