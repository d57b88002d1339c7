package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

const (
	// MaxApplied is how many differences one call of Apply comes to, so that it ends in seconds.
	MaxApplied = 5000
	// appliedAtOnce lets changes share their commits.
	appliedAtOnce = 256
)

// Applied is what one call of Apply did.
type Applied struct {
	// Remaining is how many differences of those kinds are left for a further call.
	Applied, Skipped, Remaining int64
}

// Apply settles the OpenCharged, corrects the OtherAmount or releases the OpenAbsent differences of a
// statement, as kinds says. It goes on from where it last stopped, so it is safe to repeat.
func Apply(ctx context.Context, n *node.Node, actor records.Actor, number uint64, kinds []Kind, note string) (done Applied, err error) {
	if len(kinds) == 0 || slices.ContainsFunc(kinds, func(k Kind) bool { return !k.Applicable() }) {
		return done, records.Invalid("statement_kinds", nil)
	}
	if note, err = tenant.CleanReason(note); err != nil {
		return done, err
	}
	s, err := Find(ctx, n.Records, number)
	if err != nil {
		return done, err
	}
	why := ledger.Resolution{Cause: ledger.ByStatement, Note: cmp.Or(note, strings.TrimSpace("#"+strconv.FormatUint(number, 10)+" "+s.Name))}
	for _, kind := range slices.Compact(slices.Sorted(slices.Values(kinds))) {
		before := s.Differences[kind]
		list, err := differences(ctx, n.Records, s, kind, before.Applied+before.Skipped, MaxApplied-done.Applied-done.Skipped)
		if err != nil {
			return done, err
		}
		var applied atomic.Int64
		group, running := errgroup.WithContext(ctx)
		group.SetLimit(appliedAtOnce)
		for _, d := range list {
			group.Go(func() error {
				inLine, err := applyOne(running, n.Ledger, actor, kind, d, why)
				if inLine {
					applied.Add(1)
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return done, err
		}
		step := Applied{Applied: applied.Load(), Skipped: int64(len(list)) - applied.Load()}
		if len(list) > 0 {
			if err := noteApplied(ctx, n, actor, number, kind, before, step, note); err != nil {
				return done, err
			}
		}
		done = Applied{done.Applied + step.Applied, done.Skipped + step.Skipped, done.Remaining + before.Remaining() - int64(len(list))}
	}
	return done, nil
}

// applyOne reports whether the operation now agrees with the statement.
func applyOne(ctx context.Context, l *ledger.Ledger, actor records.Actor, kind Kind, d Difference, why ledger.Resolution) (bool, error) {
	var err error
	switch why.ReservedAt = d.ReservedAt; kind {
	case OpenCharged:
		_, err = l.Settle(ctx, actor, d.Tenant, d.ID, d.Theirs, why)
	case OpenAbsent:
		why.UnlessReserved = true
		_, err = l.Release(ctx, actor, d.Tenant, d.ID, why)
	default:
		why.Replacing = &d.Ours
		_, err = l.Correct(ctx, actor, d.Tenant, d.ID, d.Theirs, why)
	}
	if errors.Is(err, records.ErrConflict) || errors.Is(err, records.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// noteApplied records a step, unless a call that ran beside this one has.
func noteApplied(ctx context.Context, n *node.Node, actor records.Actor, number uint64, kind Kind, before Tally, step Applied, note string) error {
	now := n.Clock.Now()
	return n.Records.Update(ctx, []string{statementLock, records.AuditLock}, func(tx records.Tx) error {
		s, err := statementIn(tx, number)
		if err != nil || s.Differences[kind] != before {
			return err
		}
		after := before
		after.Applied, after.Skipped = before.Applied+step.Applied, before.Skipped+step.Skipped
		s.Differences[kind] = after
		return errors.Join(records.Put(tx, statementKey(number), s), records.Audit(tx, records.Entry{
			Time: now, Actor: actor, Action: "statement_applied", Subject: "statement/" + strconv.FormatUint(number, 10), Detail: map[string]string{
				"statement_name": s.Name, "statement_kind": string(kind), "note": note,
				"statement_applied": strconv.FormatInt(step.Applied, 10), "statement_skipped": strconv.FormatInt(step.Skipped, 10),
			},
		}))
	})
}
