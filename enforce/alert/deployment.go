package alert

import (
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/replica"
)

func (e *evaluation) judgeRestores() {
	var v verdict
	for _, r := range e.options.Restores.Waiting() {
		v.found = append(v.found, Alert{Subject: r.ID, Facts: Facts{Name: r.File, Paused: r.Pauses(), Since: r.From, Until: r.To}})
	}
	e.verdicts[Restored] = v
}

// lostFor is how long a replica that nothing of its name has replaced is an alert.
const lostFor = time.Hour

// judgeReplicas keeps an outage's alerts for as long as any replica is in it.
func (e *evaluation) judgeReplicas(ctx context.Context) error {
	members, err := e.options.Replicas.List(ctx)
	if err != nil {
		return err
	}
	countersDown := e.options.Gate.Outage(e.now) != nil
	_, ledgerDown := e.options.Ledger.Outage()
	var lost verdict
	for _, m := range members {
		if m.State == replica.Live {
			countersDown, ledgerDown = countersDown || !m.CountersDownSince.IsZero(), ledgerDown || m.LedgerDown
		}
		replaced := slices.ContainsFunc(members, func(next replica.Member) bool { return next.Name == m.Name && next.Started.After(m.Started) })
		if m.State == replica.Lost && !replaced && e.now.Sub(m.Heard) < lostFor {
			lost.found = append(lost.found, Alert{Subject: m.Name, Facts: Facts{Since: m.Heard}})
		}
	}
	counters := verdict{holds: func(*Alert) bool { return countersDown }}
	e.verdicts[Fallback], e.verdicts[FallbackExpiring], e.verdicts[ReplicaLost] = counters, counters, lost
	e.verdicts[LedgerDown] = verdict{holds: func(*Alert) bool { return ledgerDown }}
	return nil
}

// judgeCircuits sees only the leader's, since each replica judges an upstream by its own requests.
func (e *evaluation) judgeCircuits() {
	var v verdict
	for _, circuit := range e.options.Gate.Circuits.List() {
		if circuit.Open {
			v.found = append(v.found, Alert{Subject: circuit.Upstream, Facts: Facts{Since: circuit.Since.UTC()}})
		}
	}
	e.verdicts[CircuitOpen] = v
}
