package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

const (
	// MaxEmergency is the longest that an emergency raise lasts without being renewed.
	MaxEmergency = 24 * time.Hour
	// maxEmergencies bounds those in force at once; one more is refused.
	maxEmergencies = 50
)

// Urgency is why a raise cannot wait for its evidence, and how long it is needed.
type Urgency struct {
	Reason string
	// For is a duration as a person typed it, or empty for MaxEmergency.
	For string
}

// term is an Urgency that has been read.
type term struct {
	reason string
	lasts  time.Duration
}

func (u Urgency) read() (t term, err error) {
	var problems policyrecord.Problems
	t.lasts, problems = policyrecord.ParseDuration(cmp.Or(u.For, policyrecord.FormatDuration(MaxEmergency)))
	switch t.reason, err = tenant.CleanReason(u.Reason); {
	case err != nil:
		return t, err
	case t.reason == "":
		return t, records.Invalid("emergency_reason", nil)
	case problems != nil || t.lasts < time.Second || t.lasts > MaxEmergency:
		return t, records.Invalid("emergency_length", nil)
	}
	return t, nil
}

// An Option changes how a publication passes the gate. A nil one does nothing.
type Option func(*publication) error

// InEmergency lets a raise go live without evidence, until it expires.
func InEmergency(urgency Urgency) Option {
	return func(p *publication) error {
		asked, err := urgency.read()
		p.urgency = &asked
		return err
	}
}

// Emergency is a raise that is live without its evidence.
type Emergency struct {
	ID uint64 `json:"id"`
	// Version is the one that it made; zero if it changed only overrides.
	Version uint64        `json:"version,omitempty"`
	Actor   records.Actor `json:"actor"`
	// Reason is the latest that was given.
	Reason   string    `json:"reason"`
	Declared time.Time `json:"declared"`
	// Renewed is zero until it is.
	Renewed time.Time `json:"renewed,omitzero"`
	Expires time.Time `json:"expires"`
	// Paths and Overrides are what its end undoes.
	Paths     []string   `json:"paths,omitempty"`
	Overrides []Borrowed `json:"overrides,omitempty"`
}

// Borrowed is an override that stands only through an emergency.
type Borrowed struct {
	Tenant string `json:"tenant"`
	Class  string `json:"class"`
	// Earlier is nil if the tenant had none.
	Earlier *tenant.Override `json:"earlier,omitempty"`
}

// Undoes lists the settings and overrides that the emergency's end undoes, as a file's paths.
func (e Emergency) Undoes() []string {
	paths := slices.Clone(e.Paths)
	for _, o := range e.Overrides {
		paths = append(paths, overridePath(o.Tenant, o.Class))
	}
	return paths
}

func overridePath(id, class string) string { return "tenants." + id + ".overrides." + class }

func (e Emergency) audit(c *records.Change, action string) error {
	detail := map[string]string{"emergency": strconv.FormatUint(e.ID, 10), "reason": e.Reason}
	if action == "emergency_declared" || action == "emergency_renewed" {
		detail["expires"] = e.Expires.Format(time.RFC3339)
	}
	return c.Audit(action, Subject, detail)
}

// end also discards the draft that would have kept it.
func (e Emergency) end(c *records.Change, action string) error {
	var stale []Draft
	err := records.Each(c, records.Span{Prefix: draftPrefix}, func(_ string, draft Draft) error {
		if draft.Keeps == e.ID {
			stale = append(stale, draft)
		}
		return nil
	})
	for _, draft := range stale {
		err = errors.Join(err, draft.remove(c, "draft_discarded"))
	}
	return errors.Join(err, e.audit(c, action))
}

// RenewEmergency makes an emergency last from now for as long as the urgency says.
func (p *Publisher) RenewEmergency(ctx context.Context, actor records.Actor, id uint64, urgency Urgency) (renewed Emergency, err error) {
	asked, err := urgency.read()
	if err != nil {
		return renewed, err
	}
	_, err = p.run(ctx, actor, nil, func(attempt *publication) error {
		e, err := attempt.emergencies.find(id)
		if err != nil {
			return err
		}
		e.Reason, e.Renewed, e.Expires = asked.reason, attempt.tx.Time, attempt.tx.Time.Add(asked.lasts)
		renewed = *e
		return errors.Join(renewed.audit(attempt.tx, "emergency_renewed"), attempt.emergencies.store(attempt.tx))
	})
	return renewed, err
}

// KeepEmergency saves the draft whose publication makes an emergency's raise permanent, or returns
// the one that there is. The gate judges it as if the emergency had not happened.
func (p *Publisher) KeepEmergency(ctx context.Context, actor records.Actor, id uint64) (Draft, error) {
	drafts, err := p.Drafts(ctx)
	if at := slices.IndexFunc(drafts, func(d Draft) bool { return d.Keeps == id }); at >= 0 && id != 0 {
		return drafts[at], nil
	}
	if err != nil {
		return Draft{}, err
	}
	e, err := (&emergencies{List: p.Pending().Emergencies}).find(id)
	if err != nil {
		return Draft{}, err
	}
	live := p.Live()
	return p.SaveDraft(ctx, actor, Draft{Base: live.Number, Settings: live.Settings, Note: e.Reason, Keeps: id})
}

// EndEmergency undoes an emergency's raise now.
func (p *Publisher) EndEmergency(ctx context.Context, actor records.Actor, id uint64) (Result, error) {
	return p.run(ctx, actor, nil, func(attempt *publication) error { return attempt.undo(id, "emergency_ended") })
}

// ExpireEmergencies undoes those whose time has come. Any replica may call it at any time.
func (p *Publisher) ExpireEmergencies(ctx context.Context) error {
	for _, e := range p.Pending().Emergencies {
		if p.clock.Now().Before(e.Expires) {
			continue
		}
		_, err := p.run(ctx, records.Actor{Kind: records.ActorSystem}, nil, func(attempt *publication) error {
			// Another replica may have ended or renewed it.
			if stored, _ := attempt.emergencies.find(e.ID); stored == nil || attempt.tx.Time.Before(stored.Expires) {
				return nil
			}
			return attempt.undo(e.ID, "emergency_expired")
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// undo passes no gate, and no check of tenants or the setup: nothing may keep a raise from ending.
func (p *publication) undo(id uint64, action string) error {
	state := p.emergencies
	found, err := state.find(id)
	if err != nil {
		return err
	}
	ended, target := *found, state.without(id, p.before.Policy)
	if err := p.stagePolicy(Version{Undoes: id}, target.On(p.setup), "policy_reverted"); err != nil {
		return err
	}
	p.result.Verdict.Ground = evidence.Return
	for _, o := range ended.Overrides {
		raises, err := state.stillRaises(p.tx, o)
		if err == nil && raises {
			var done tenant.Edited
			done, err = tenant.UndoOverrideIn(p.tx, o.Tenant, o.Class, o.Earlier)
			p.edited(done)
		}
		if err != nil {
			return err
		}
	}
	found.Paths, found.Overrides = nil, nil
	state.assign(target)
	return errors.Join(p.forgetInFile(), state.close(p.tx, id, action), p.storeVersion())
}

// startFromUndone makes the attempt a raise from where the emergency that it keeps began.
func (p *publication) startFromUndone() error {
	kept, err := p.emergencies.find(p.keeps)
	if err != nil {
		return err
	}
	p.from = p.emergencies.without(p.keeps, p.before.Policy)
	for _, o := range kept.Overrides {
		move, err := o.move(p.tx)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(p.moves, func(m tenant.Move) bool { return m.Tenant == o.Tenant }); at >= 0 {
			p.moves[at].Was = o.undone(p.moves[at].Was)
		} else {
			p.moves = append(p.moves, move)
		}
	}
	return nil
}

func (o Borrowed) undone(terms tenant.Terms) tenant.Terms {
	terms.Overrides = slices.DeleteFunc(slices.Clone(terms.Overrides), func(other tenant.Override) bool { return other.Class == o.Class })
	if o.Earlier != nil {
		terms.Overrides = append(terms.Overrides, *o.Earlier)
	}
	return terms
}

// move is from the tenant as it would be without the borrowed override, to the tenant as it is.
func (o Borrowed) move(r records.Reader) (tenant.Move, error) {
	terms, err := tenant.TermsOf(r, o.Tenant)
	return tenant.Move{Tenant: o.Tenant, Was: o.undone(terms), Is: terms}, err
}

func rebuilt(settings policyrecord.Settings) *policyrecord.Policy {
	policy, _ := policyrecord.Build(settings)
	return policy
}
