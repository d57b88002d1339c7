package background

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
)

func TestTasksOutliveTheirStarterAndEndWithStop(t *testing.T) {
	starter, leave := context.WithCancel(t.Context())
	clock, tasks, rounds, ended := clockwork.NewFakeClock(), NewTasks(starter), make(chan error), false
	tasks.Every(clock, time.Minute, func(ctx context.Context) { rounds <- ctx.Err() })
	tasks.Go(func(ctx context.Context) { ended = Sleep(ctx, time.Hour) != nil })
	leave()
	for range 2 {
		clock.Advance(time.Minute)
		if err := <-rounds; err != nil {
			t.Fatalf("a round ran with %v", err)
		}
	}
	if tasks.Stop(); !ended {
		t.Fatal("Stop returned before its tasks")
	}
}

func TestARunOfFailuresBeginsOnce(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	failed := errors.New("failed")
	var f Failures
	var begins []bool
	for _, err := range []error{failed, failed, nil, failed, nil} {
		begins = append(begins, f.Begin(t.Context(), err))
	}
	if begins = append(begins, f.Begin(stopped, failed)); !slices.Equal(begins, []bool{true, false, false, true, false, false}) {
		t.Fatalf("runs began at %v", begins)
	}
}
