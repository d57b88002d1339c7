package tenant

import (
	"context"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	noticePrefix   = "plan-notice/" // + number: a PlanNotice that is yet to be passed on
	noticeCountKey = "count/plan-notice"
)

// PlanEvent is what became of a tenant's plan. Its values are stored.
type PlanEvent string

// The events.
const (
	PlanChanged   PlanEvent = "changed"
	PlanScheduled PlanEvent = "scheduled"
	// PlanApplied is a scheduled change whose moment has come.
	PlanApplied   PlanEvent = "applied"
	PlanCancelled PlanEvent = "cancelled"
)

// PlanNotice is what a tenant's contact is to be told. It is stored by the transaction that it
// tells of.
type PlanNotice struct {
	Number   uint64    `json:"number"`
	Made     time.Time `json:"made"`
	Event    PlanEvent `json:"event"`
	Tenant   string    `json:"tenant"`
	Name     string    `json:"name,omitempty"`
	Contact  string    `json:"contact"`
	Language string    `json:"language,omitempty"`
	// Plan applies from At. It is empty for no plan.
	Plan string    `json:"plan,omitempty"`
	At   time.Time `json:"at"`
}

func cleanContact(text string) (string, error) {
	if trim(text) == "" {
		return "", nil
	}
	address, ok := policyrecord.ReadMailbox(text)
	if !ok {
		return "", records.Invalid("tenant_contact", nil)
	}
	return address, nil
}

// leaveNotice stores one notice at most, of how the edit leaves the plan.
func (e *edit) leaveNotice() (err error) {
	if e.isNew || e.Contact == "" {
		return nil
	}
	n := PlanNotice{Made: e.change.Time, Tenant: e.ID, Name: e.Name, Contact: e.Contact, Language: e.Language, Plan: e.Plan, At: e.change.Time}
	for _, step := range e.done { // A cancellation comes before the change that caused it.
		switch moved := step.Detail["plan"] != step.Detail["old_plan"]; {
		case step.Action == "plan_change_cancelled":
			n.Event = PlanCancelled
		case step.Action == "plan_change_scheduled":
			n.Event, n.Plan, n.At = PlanScheduled, e.pending.Plan, e.pending.At
		case step.Action == "plan_change_applied":
			n.Event = PlanApplied
			n.At, err = time.Parse(time.RFC3339, step.Detail["effective"])
		case step.Action == "plan_change_forced", step.Action == "tenant_changed" && moved:
			n.Event = PlanChanged
		}
	}
	if n.Event == "" || err != nil {
		return err
	}
	if n.Number, err = records.Next(e.change, noticeCountKey); err != nil {
		return err
	}
	return records.Put(e.change, records.Numbered(noticePrefix, n.Number), n)
}

// PlanNotices returns the oldest notices that have not been forgotten.
func (d *Directory) PlanNotices(ctx context.Context, limit int) (records.Page[PlanNotice], error) {
	return records.Read(ctx, d.feed.Store(), func(r records.Reader) (records.Page[PlanNotice], error) {
		return records.List(r, records.Span{Prefix: noticePrefix}, records.PageRequest{Limit: limit}, records.Decode[PlanNotice])
	})
}

// ForgetPlanNotices deletes notices that have been passed on.
func (d *Directory) ForgetPlanNotices(ctx context.Context, notices []PlanNotice) error {
	return d.feed.Store().Update(ctx, []string{noticePrefix}, func(tx records.Tx) (err error) {
		for _, n := range notices {
			err = errors.Join(err, tx.Delete(records.Numbered(noticePrefix, n.Number)))
		}
		return err
	})
}
