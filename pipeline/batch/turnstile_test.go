package batch

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

func TestStuckHostsLeaveRoomForAFreeOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := newTurnstile(32)
		ctx, cancel := context.WithCancel(t.Context())
		var fetching, turnedAway atomic.Int64
		const stuckHosts, topicsEach = 7, 100
		for i := range stuckHosts * topicsEach {
			go func() {
				leave, err := gate.enter(ctx, fmt.Sprint("stuck", i%stuckHosts))
				if errors.Is(err, errLineFull) {
					turnedAway.Add(1)
				}
				if err == nil {
					fetching.Add(1)
					<-ctx.Done()
					leave()
				}
			}()
		}
		synctest.Wait()
		if held := stuckHosts*topicsEach - int(turnedAway.Load()); fetching.Load() != stuckHosts*fetch.MaxPerHost || held >= gate.slots() {
			t.Errorf("%d fetch, and %d hold one of %d slots", fetching.Load(), held, gate.slots())
		}
		if stuck, free := gate.room("stuck0"), gate.room("free"); stuck != 0 || free != fetch.MaxPerHost {
			t.Errorf("room for %d more at a stuck host, and %d at a free one", stuck, free)
		}
		leave, err := gate.enter(ctx, "free")
		if err != nil {
			t.Fatal(err)
		}
		leave()

		cancel()
		synctest.Wait()
		if !gate.idle() || gate.room("stuck0") != longestLine || len(gate.fetching) != 0 {
			t.Errorf("places were not given back: %+v", gate)
		}
	})
}
