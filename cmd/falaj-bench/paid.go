package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/falaj-gateway/falaj/store"
)

// ledgerSetup is where the operations of the paid part go.
type ledgerSetup struct {
	name, title  string
	full, shared bool
}

const (
	emptyLedger = "empty"
	fullLedger  = "full"
)

var ledgerSetups = []ledgerSetup{
	{name: emptyLedger, title: "Embedded, empty"},
	{name: fullLedger, title: "Embedded, full", full: true},
	{name: "postgres", title: "PostgreSQL and Redis", shared: true},
}

// paidResult is one setup's showing. It exists only if the ledger then had all that was sent.
type paidResult struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Before is the operations in the ledger at the start, and Verified those that were sent and found.
	Before   int           `json:"operations_before"`
	Verified int           `json:"operations_verified"`
	Median   paidFigures   `json:"median"`
	Rounds   []paidFigures `json:"rounds"`
}

type paidFigures struct {
	PerSecond     float64 `json:"operations_per_second"`
	CPUMicros     float64 `json:"cpu_us_per_operation"`
	P99Millis     float64 `json:"p99_ms"`
	ReadP99Millis float64 `json:"read_p99_ms"`
}

// shop is a running Falaj with a paid class. It lasts for all rounds.
type shop struct {
	*rig
	stores store.Options
	// sent has the tenant of each Idempotency-Key that was answered.
	sent   map[string]int
	result paidResult
}

// paidTimeout bounds the whole part but its rounds.
const paidTimeout = 20 * time.Minute

func (b *bench) measurePaid(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, paidTimeout+b.round*time.Duration(b.Rounds*len(ledgerSetups)))
	defer cancel()
	a, err := b.prepare(ctx, taskset, nginx)
	if err != nil {
		return err
	}
	a = a.onBothCores()
	requests, err := a.writeScript(workloads[0])
	if err != nil {
		return err
	}
	var shops []*shop
	for _, setup := range ledgerSetups {
		if !slices.Contains(b.Ledgers, setup.name) {
			continue
		}
		s := &shop{rig: &rig{arena: a, workload: workloads[0], script: requests}, sent: map[string]int{}, result: paidResult{Name: setup.name, Title: setup.title}}
		defer s.stop()
		if err := b.openShop(ctx, s, setup); err != nil {
			return fmt.Errorf("%s: %w", setup.name, err)
		}
		shops = append(shops, s)
	}
	for round := range b.Rounds {
		for _, s := range shops {
			figures, err := s.play(ctx)
			if err != nil {
				return errors.Join(fmt.Errorf("%s: %w", s.result.Name, err), s.lastWords())
			}
			b.say("paid, round %d, %s: %.0f a second", round+1, s.result.Name, figures.PerSecond)
			s.result.Rounds = append(s.result.Rounds, figures)
		}
	}
	for _, s := range shops {
		if err := s.close(ctx); err != nil {
			return fmt.Errorf("%s: %w", s.result.Name, err)
		}
		b.report.Paid = append(b.report.Paid, s.result)
	}
	return nil
}

func (b *bench) openShop(ctx context.Context, s *shop, setup ledgerSetup) (err error) {
	if setup.shared {
		if missing := b.lookFor(ctx, sharedStores()); missing != "" {
			return errors.New(missing)
		}
	}
	s.contender = contender{name: setup.name, ours: true, redis: setup.shared, command: func(ctx context.Context, r *rig) ([]string, error) {
		file, err := policyFile(r.upstream, r.workload.limits(), paidClass)
		if err == nil {
			s.stores, err = r.seedStores(ctx, *file, setup.shared)
		}
		if err == nil && setup.full {
			b.say("filling a ledger with %d operations", b.Operations)
			s.result.Before, err = b.Operations, fillLedger(ctx, s.stores, r.tenants, b.Operations, r.workload.reply)
		}
		return append(r.serveCommand(s.stores), patientStores), err
	}}
	if err := s.open(ctx); err != nil {
		return err
	}
	if err = s.prime(ctx); err == nil {
		_, err = s.pay(ctx, warmUp)
	}
	return errors.Join(err, pause(ctx, settle))
}

func (s *shop) play(ctx context.Context) (figures paidFigures, err error) {
	defer s.profile()()
	before, err := s.usage()
	if err != nil {
		return figures, err
	}
	got, err := s.pay(ctx, s.round)
	if err := errors.Join(err, pause(ctx, settle)); err != nil {
		return figures, err
	}
	after, err := s.usage()
	return paidFigures{
		PerSecond: float64(len(got.paid)) / got.elapsed.Seconds(),
		CPUMicros: float64((after.own.cpu - before.own.cpu).Microseconds()) / float64(len(got.paid)),
		P99Millis: p99Millis(got.paid), ReadP99Millis: p99Millis(got.reads),
	}, err
}

// close stops Falaj, and sums up the rounds if its ledger is right.
func (s *shop) close(ctx context.Context) error {
	if err := errors.Join(verifyFalaj(ctx, s.rig), s.server.cmd.Process.Signal(syscall.SIGTERM)); err != nil {
		return err
	}
	<-s.server.exited
	if err := verifyLedger(ctx, s.stores, s.result.Before, s.sent); err != nil {
		return err
	}
	rounds := s.result.Rounds
	s.result.Verified, s.result.Median = len(s.sent), paidFigures{
		PerSecond:     median(rounds, func(f paidFigures) float64 { return f.PerSecond }),
		CPUMicros:     median(rounds, func(f paidFigures) float64 { return f.CPUMicros }),
		P99Millis:     median(rounds, func(f paidFigures) float64 { return f.P99Millis }),
		ReadP99Millis: median(rounds, func(f paidFigures) float64 { return f.ReadP99Millis }),
	}
	return nil
}
