package publish

import (
	"context"
	"errors"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// maxRuns bounds the subjects whose run is kept; the one run longest ago goes. A version keeps its own.
const maxRuns = 2 * MaxDrafts

// StoreRun keeps a run of the acceptance suite, in place of any earlier one on its subject. Only
// what ran the suite calls it: the gate believes what is stored.
func (p *Publisher) StoreRun(ctx context.Context, actor records.Actor, run evidence.Run) error {
	return p.feed.Update(ctx, actor, p.clock.Now(), func(c *records.Change) error {
		kept, _, err := records.Get[[]string](c, runsKey)
		if err != nil {
			return err
		}
		kept = append(slices.DeleteFunc(kept, func(digest string) bool { return digest == run.Subject }), run.Subject)
		if len(kept) > maxRuns {
			err, kept = c.Delete(runPrefix+kept[0]), kept[1:]
		}
		action := "suite_failed"
		if run.Passed() {
			action = "suite_passed"
		}
		return errors.Join(err, records.Put(c, runsKey, kept), records.Put(c, runPrefix+run.Subject, run),
			c.Audit(action, Subject, map[string]string{"suite_subject": run.Subject[:min(len(run.Subject), 12)]}))
	})
}

// RunOn returns the latest run on the subject with that digest, or nil.
func (p *Publisher) RunOn(ctx context.Context, digest string) (*evidence.Run, error) {
	return records.Read(ctx, p.feed.Store(), func(r records.Reader) (*evidence.Run, error) { return runOn(r, digest) })
}

func runOn(r records.Reader, digest string) (*evidence.Run, error) {
	run, _, err := records.Get[*evidence.Run](r, runPrefix+digest)
	return run, err
}
