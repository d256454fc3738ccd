package write

import (
	"context"

	"github.com/refshelf/refshelf/library"
)

// Until there is a search index, readers answer from the files.

func indexUpdate(context.Context, *library.Library, []string) error { return nil }

func indexRebuild(context.Context, *library.Library, func(done, total int)) error { return nil }
