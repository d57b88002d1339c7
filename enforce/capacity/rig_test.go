package capacity_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/store/bolt"
)

// rig is a shelf on a real file, whose live policy a test may replace.
type rig struct {
	*capacity.Shelf
	t      *testing.T
	store  records.Store
	clock  *clockwork.FakeClock
	policy *policyrecord.Policy
}

func newRig(t *testing.T) *rig {
	store := must(bolt.OpenRecords(filepath.Join(t.TempDir(), "records.db")))
	t.Cleanup(func() { _ = store.Close() })
	r := &rig{t: t, store: store, clock: clockwork.NewFakeClockAt(time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)), policy: edited("")}
	r.Shelf = &capacity.Shelf{Feed: records.NewFeed(store), Clock: r.clock, Policy: func(records.Reader) (*policyrecord.Policy, error) { return r.policy, nil }}
	return r
}

func actor() records.Actor { return records.Actor{Kind: records.ActorUser, Name: "ops"} }

// edited is twoPlans with settings changed, each as path=value. ~ stands for the class reads, and + for a space.
func edited(edits string) *policyrecord.Policy {
	file, problems := policyrecord.Parse("policy.yaml", []byte(twoPlans))
	settings := must(file, problems.Err()).Policy.Settings.Clone()
	for edit := range strings.FieldsSeq(strings.ReplaceAll(edits, "~", "classes.reads.")) {
		path, value, _ := strings.Cut(strings.ReplaceAll(edit, "+", " "), "=")
		must(0, settings.Set(path, value).Err())
	}
	policy, problems := policyrecord.Build(settings)
	return must(policy, problems.Err())
}

// spell writes a rate and a concurrency, with a hyphen for one that is absent.
func spell(load evidence.Load) string {
	rate, slots := "-", "-"
	if load.Rate != nil {
		rate = load.Rate.String()
	}
	if load.Concurrency != nil {
		slots = fmt.Sprint(*load.Concurrency)
	}
	return rate + " " + slots
}

// shows checks all the evidence that counts.
func (r *rig) shows(want string) {
	r.t.Helper()
	var got []string
	for _, each := range must(records.Read(r.t.Context(), r.store, func(reader records.Reader) ([]evidence.Capacity, error) {
		return capacity.InForce(reader, r.clock.Now(), r.policy)
	})) {
		got = append(got, fmt.Sprint(each.Class, " ", each.Source, " ", spell(each.Supports)))
	}
	equal(r.t, strings.Join(got, ", "), want)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func codeOf(_ any, err error) string {
	if coded, ok := errors.AsType[*records.Error](err); ok {
		return coded.Code
	}
	return fmt.Sprint(err)
}
