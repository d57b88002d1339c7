package approval

import (
	"errors"
	"fmt"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

func TestRunsWaitInABoundedLineAndEndWithTheNode(t *testing.T) {
	rig := nodetest.Open(t, nodetest.Policy)
	desk := Of(rig.Node)
	// A job that never ends stands first, so that the others must wait however fast the machine is.
	first := &job{done: make(chan struct{})}
	desk.jobs = append(desk.jobs, first)
	var last evidence.Subject
	var done <-chan struct{}
	for i := 1; i < maxJobs; i++ {
		last = evidence.Subject{Settings: desk.Live().Settings.Clone()}
		last.Settings["deployment.name"] = policyrecord.Value{Text: fmt.Sprint("number-", i)}
		done, _ = desk.Start(nodetest.Actor(), last)
	}
	if again, err := desk.Start(nodetest.Actor(), last); again != done || err != nil || desk.Progress(last.Digest()).State != Waiting {
		t.Fatalf("a second start did not join the first: %v", err)
	}
	if _, err := desk.Start(nodetest.Actor(), desk.Live()); !errors.Is(err, records.ErrConflict) {
		t.Fatalf("one too many gave %v", err)
	}
	go func() {
		<-desk.open.Done()
		desk.finish(first, nil)
	}()
	rig.Restart()
	<-done
	if run, err := rig.Publisher.RunOn(t.Context(), last.Digest()); run != nil || err != nil || desk.Progress(last.Digest()).State != Broken {
		t.Errorf("a run that was cut short is stored as %+v (%v)", run, err)
	}
}
