package gateway_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/inspect"
)

// timedCaller counts the bytes that were written to it with no deadline of their own.
type timedCaller struct {
	*httptest.ResponseRecorder
	deadline time.Time
	untimed  int
}

func (c *timedCaller) SetWriteDeadline(deadline time.Time) error {
	c.deadline = deadline
	return nil
}

func (c *timedCaller) Write(data []byte) (int, error) {
	if c.deadline.IsZero() {
		c.untimed += len(data)
	}
	c.deadline = time.Time{}
	return c.ResponseRecorder.Write(data)
}

func (s *shop) answeredWith(body, id string) *timedCaller {
	caller := &timedCaller{ResponseRecorder: httptest.NewRecorder()}
	s.Gateway.Wrap(reply(http.StatusOK, body)).ServeHTTP(caller, s.Request(s.key, "POST", "/sms", "Idempotency-Key", id))
	return caller
}

func TestACallerHasLimitedTimeToReadAHeldAnswer(t *testing.T) {
	t.Parallel()
	s, long := openShop(t, quarter, nil), strings.Repeat("x", ledger.MaxAnswerBytes)
	for _, replayed := range []string{"", "true"} {
		caller := s.answeredWith(long, "id")
		if s.has(caller.ResponseRecorder, "Idempotent-Replayed", replayed); caller.Body.String() != long || caller.untimed > 0 {
			t.Errorf("got %d bytes, %d of them with no deadline", caller.Body.Len(), caller.untimed)
		}
	}
}

func TestAnswersInMemoryAreBoundedTogether(t *testing.T) {
	t.Parallel()
	const roomBytes, uncountedBytes, stranger = 1 << 10, 16 << 10, 1
	s, long, room := openShop(t, quarter, nil), strings.Repeat("x", uncountedBytes+roomBytes), inspect.NewBudget(roomBytes)
	s.Gateway.HoldAnswersIn(room)
	s.answeredWith(long, "kept")
	s.has(s.answeredWith(long, "kept").ResponseRecorder, "Idempotent-Replayed", "true")
	if !room.Take(stranger, roomBytes) {
		t.Fatal("answers that were delivered still take room")
	}

	s.refused(s.answeredWith(long, "kept").ResponseRecorder, 503, "capacity_exhausted")
	if passed := s.answeredWith(long, "passed"); passed.Body.String() != long {
		t.Errorf("with no room, the caller got %d and %d bytes", passed.Code, passed.Body.Len())
	}
	s.ends("passed", "settled as_reserved 0.25")
	s.answeredWith("short", "small")
	s.has(s.answeredWith("short", "small").ResponseRecorder, "Idempotent-Replayed", "true")

	room.GiveBack(stranger, roomBytes)
	s.has(s.answeredWith(long, "kept").ResponseRecorder, "Idempotent-Replayed", "true")
	s.refused(s.answeredWith(long, "passed").ResponseRecorder, 409, "operation_completed")
}

func TestWhatIsSaidToBeKeptIsWhatTheLedgerKeeps(t *testing.T) {
	t.Parallel()
	catalogue, err := locales.Load()
	if err != nil {
		t.Fatal(err)
	}
	days, hours := fmt.Sprint(ledger.OperationLife.Hours()/24), fmt.Sprint(ledger.AnswerLife.Hours())
	mebibytes := fmt.Sprint(float64(ledger.MaxAnswerBytes) / (1 << 20))
	for key, want := range map[string][]string{
		"record.idempotency.kept": {days, mebibytes, hours},
		"limits.idempotency.kept": {days, hours, mebibytes},
	} {
		for _, language := range []locales.Language{locales.English, locales.Arabic} {
			text := catalogue.Printer(language).Text(key, nil)
			if !slices.Equal(regexp.MustCompile(`\d+`).FindAllString(text, -1), want) {
				t.Errorf("%s says %q, and the ledger's figures are %v", key, text, want)
			}
		}
	}
}
