package crowd

import (
	"net/http"
	"testing"
	"testing/synctest"
)

func TestLongUploadsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		uploads, begun := NewUploads(), make(chan func(), 4)
		// Two of no stated length fill the room. A long one then waits, and a short one does not.
		for i, step := range []struct{ length, begun int }{{-1, 1}, {-1, 2}, {2 << 20, 2}, {1 << 20, 3}} {
			go func() {
				if leave, err := uploads.Await(&http.Request{ContentLength: int64(step.length)}, 64<<20); err == nil {
					begun <- leave
				}
			}()
			if synctest.Wait(); len(begun) != step.begun {
				t.Fatalf("after upload %d, %d have begun", i+1, len(begun))
			}
		}
		(<-begun)()
		if synctest.Wait(); len(begun) != 3 {
			t.Error("the room that was left went to nobody")
		}
	})
}
