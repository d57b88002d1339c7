package publish

import (
	"context"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	// prunedKey holds the highest number that pruning has passed. Up to it, only pinned versions are left.
	prunedKey = "policy-pruned"
	// keptVersions is how many of the latest stay, however old they are.
	keptVersions = 100
)

// Pins returns a test of the versions that something else needs.
type Pins func(records.Reader) (pinned func(number uint64) bool, err error)

// Prune deletes the versions that had been replaced before a time. The first stays, as do the
// latest, those that a draft or an emergency in force starts from, those that such an emergency made
// or a stored version restores, and those that are pinned.
func (p *Publisher) Prune(ctx context.Context, before time.Time, pins Pins) error {
	restored, err := records.Read(ctx, p.feed.Store(), restoredVersions)
	var after uint64
	for more := true; more && err == nil; {
		var reached uint64
		err = p.feed.Store().Update(ctx, []string{records.AuditLock}, func(tx records.Tx) error {
			needed, errNeeded := neededVersions(tx)
			pinned, errPins := pins(tx)
			err := errors.Join(errNeeded, errPins)
			if err == nil {
				reached, more, err = pruneAfter(tx, after, before, func(number uint64) bool { return restored[number] || needed[number] || pinned(number) })
			}
			return err
		})
		after = reached
	}
	if err != nil {
		return err
	}
	return p.pruneReturns(ctx, before)
}

// pruneReturns forgets when settings were last live, long after a return to them has needed evidence.
func (p *Publisher) pruneReturns(ctx context.Context, before time.Time) error {
	return records.Prune(ctx, p.feed.Store(), records.AuditLock, func(tx records.Tx) (bool, error) {
		var expired []string
		err := tx.Scan(records.Span{Prefix: liveUntilPrefix}, func(key string, value []byte) (bool, error) {
			until, err := records.Decode[time.Time](key, value)
			if err == nil && until.Before(before) {
				expired = append(expired, key)
			}
			return len(expired) < records.PruneStep, err
		})
		return len(expired) == records.PruneStep, errors.Join(err, records.DeleteAll(tx, expired))
	})
}

// restoredVersions reads every version, and so is called outside a transaction. A restore that it
// misses loses only its link, since it has the settings itself.
func restoredVersions(r records.Reader) (map[uint64]bool, error) {
	type link struct {
		Restores uint64 `json:"restores"`
	}
	restored := map[uint64]bool{}
	return restored, records.Each(r, records.Span{Prefix: versionPrefix}, func(_ string, version link) error {
		restored[version.Restores] = true
		return nil
	})
}

func neededVersions(r records.Reader) (map[uint64]bool, error) {
	needed := map[uint64]bool{1: true}
	open, _, err := records.Get[emergencies](r, emergencyKey)
	for _, e := range open.List {
		needed[e.Version], needed[max(e.Version, 1)-1] = true, true
	}
	return needed, errors.Join(err, records.Each(r, records.Span{Prefix: draftPrefix}, func(_ string, draft Draft) error {
		needed[draft.Base] = true
		return nil
	}))
}

// pruneAfter looks at some of the versions after a number, and returns the last that it judged.
func pruneAfter(tx records.Tx, after uint64, before time.Time, stays func(number uint64) bool) (reached uint64, more bool, err error) {
	const step = 50
	live, _, errLive := records.Get[uint64](tx, liveKey)
	pruned, _, errPruned := records.Get[uint64](tx, prunedKey)
	if err := errors.Join(errLive, errPruned); err != nil {
		return 0, false, err
	}
	var expired []string
	var previous uint64
	judged := 0
	err = tx.Scan(records.Span{Prefix: versionPrefix, After: records.Numbered(versionPrefix, after)}, func(key string, value []byte) (bool, error) {
		// A version was replaced no later than the next one that is left was made.
		next, err := records.Decode[Version](key, value)
		if err != nil || !next.Time.Before(before) || previous+keptVersions > live {
			return false, err
		}
		if previous != 0 {
			if reached, judged = previous, judged+1; !stays(previous) {
				expired, pruned = append(expired, records.Numbered(versionPrefix, previous)), max(pruned, previous)
			}
		}
		previous = next.Number
		return judged < step, nil
	})
	if err != nil || expired == nil {
		return reached, judged == step, err
	}
	return reached, judged == step, errors.Join(records.DeleteAll(tx, expired), records.Put(tx, prunedKey, pruned))
}
