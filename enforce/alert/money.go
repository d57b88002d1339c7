package alert

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// discrepancyLasts ends the alert of differences that nothing here can correct.
const discrepancyLasts = 30 * 24 * time.Hour

func (e *evaluation) judgeUncertain(ctx context.Context) error {
	backlog, err := e.options.Ledger.Backlog(ctx)
	if err != nil {
		return err
	}
	open, old := backlog.Uncertain, time.Duration(e.Setting(UncertainOld).Threshold)*time.Hour
	v := verdict{holds: func(*Alert) bool { return open.Count > 0 && e.now.Sub(open.Oldest) >= old/2 }}
	if open.Count > 0 && e.now.Sub(open.Oldest) >= old {
		currency := e.options.Gate.Live().Policy.Deployment.Currency
		if open.Held == 0 && len(open.Others) > 0 { // An alert has one amount.
			open.Held, currency = open.Others[0].Money, open.Others[0].Currency
		}
		v.found = []Alert{{Subject: "deployment", Facts: Facts{Count: open.Count, Part: int64(open.Held), Currency: currency, Since: open.Oldest.UTC()}}}
	}
	e.verdicts[UncertainOld] = v
	return nil
}

// Statement is a provider's statement that was compared with the ledger.
type Statement struct {
	Number         uint64
	Name, Currency string
	Classes        []string
	// It covers From up to To.
	Compared, From, To time.Time
	Unresolved         int64
	Theirs, Ours       policyrecord.Money
}

// Statements returns the latest, newest first.
type Statements func(context.Context) ([]Statement, error)

// WatchStatements gives the rule Discrepancy its source.
func (w *Watcher) WatchStatements(source Statements) { w.statements.Store(&source) }

func (s *Statement) covers(earlier *Statement) bool {
	return !s.From.After(earlier.From) && !s.To.Before(earlier.To) &&
		!slices.ContainsFunc(earlier.Classes, func(class string) bool { return !slices.Contains(s.Classes, class) })
}

func (e *evaluation) judgeStatements(ctx context.Context) error {
	source := e.statements.Load()
	if source == nil {
		return nil
	}
	statements, err := (*source)(ctx)
	if err != nil {
		return err
	}
	var v verdict
	for i, s := range statements {
		replaced := slices.ContainsFunc(statements[:i], func(later Statement) bool { return later.covers(&s) })
		if s.Unresolved > 0 && !replaced && e.now.Sub(s.Compared) < discrepancyLasts {
			facts := Facts{Name: s.Name, Classes: s.Classes, Count: s.Unresolved, Part: int64(s.Theirs), Whole: int64(s.Ours), Currency: s.Currency}
			v.found = append(v.found, Alert{Subject: strconv.FormatUint(s.Number, 10), Facts: facts})
		}
	}
	e.verdicts[Discrepancy] = v
	return nil
}
