package reconcile

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Spending is where the deployment's money stands.
type Spending struct {
	Currency   string
	Deployment ledger.Standing
	Backlog    ledger.Backlog
	// Classes are the paid ones, in the policy's order.
	Classes []Class
}

// Class is a paid class's budget, and how its estimate fits its costs.
type Class struct {
	Name      string
	Spend     *policyrecord.Spend
	Standing  ledger.Standing
	Estimates ledger.Estimates
	Advice    Advice
	// Proposed is a better spend.reserve, for the advice Raise or Lower.
	Proposed policyrecord.Money
}

// Advice says what to do about an estimate. It names the message "spending.advice.<advice>".
type Advice string

// The advice. A class that is priced by tokens has no one estimate to propose.
const (
	TooFew    Advice = "too_few"
	Fits      Advice = "fits"
	Raise     Advice = "raise"
	Lower     Advice = "lower"
	ModelLow  Advice = "model_low"
	ModelHigh Advice = "model_high"
)

// EnoughCosts is how many reported costs it takes to judge an estimate.
const EnoughCosts = 30

// Take gathers the spending at one moment.
func Take(ctx context.Context, n *node.Node, now time.Time) (s Spending, err error) {
	policy := n.Publisher.Live().Policy
	s.Currency = policy.Deployment.Currency
	if s.Deployment, err = n.Ledger.DeploymentStanding(ctx, now, policy.Deployment.Budget); err != nil {
		return s, err
	}
	for _, name := range PaidClasses(policy) {
		class, err := judge(ctx, n, policy, name)
		if err == nil {
			class.Standing, err = n.Ledger.ClassStanding(ctx, now, name, class.Spend.Budget)
		}
		if err != nil {
			return s, err
		}
		s.Classes = append(s.Classes, class)
	}
	s.Backlog, err = n.Ledger.Backlog(ctx)
	return s, err
}

// PaidClasses names the classes that spend.
func PaidClasses(policy *policyrecord.Policy) []string {
	return slices.DeleteFunc(policy.ClassNames(), func(name string) bool { return policy.Classes[name].Spend == nil })
}

// judge aims for an estimate that covers 95 in 100 costs, and leaves one within a tenth above that alone.
func judge(ctx context.Context, n *node.Node, policy *policyrecord.Policy, name string) (c Class, err error) {
	c = Class{Name: name, Spend: policy.Classes[name].Spend, Advice: TooFew}
	if c.Estimates, err = n.Ledger.Estimates(ctx, name); err != nil || c.Estimates.Count < EnoughCosts {
		return c, err
	}
	covering := c.Estimates.Cost.P95
	switch {
	case len(c.Spend.Models) > 0:
		c.Advice = modelAdvice(c.Estimates)
		return c, nil
	case c.Spend.PerRecord:
		costs, err := recordCosts(ctx, n, name, c.Estimates.Since)
		if err != nil || len(costs) < EnoughCosts {
			return c, err
		}
		slices.Sort(costs)
		covering = costs[(len(costs)*95+99)/100-1]
	}
	switch proposed := roundUp(covering); {
	case covering > c.Spend.Reserve:
		c.Advice, c.Proposed = Raise, proposed
	case proposed > 0 && proposed < c.Spend.Reserve-c.Spend.Reserve/10:
		c.Advice, c.Proposed = Lower, proposed
	default:
		c.Advice = Fits
	}
	return c, nil
}

func modelAdvice(e ledger.Estimates) Advice {
	switch {
	case e.Ratio.P95 > 1:
		return ModelLow
	case e.Ratio.P95 < 0.5:
		return ModelHigh
	}
	return Fits
}

// roundUp keeps three significant digits.
func roundUp(amount policyrecord.Money) policyrecord.Money {
	step := policyrecord.Money(1)
	for amount/step >= 1000 {
		step *= 10
	}
	return min((amount+step-1)/step*step, policyrecord.MaxMoney)
}

var errSampled = errors.New("the sample is full")

// recordCosts returns what a record cost in a class's latest operations. An operation's records are
// its estimate over the price in its own policy version, which need not be today's.
func recordCosts(ctx context.Context, n *node.Node, class string, since time.Time) (costs []policyrecord.Money, err error) {
	prices, seen := map[uint64]policyrecord.Money{}, 0
	err = n.Ledger.EachOperation(ctx, ledger.Filter{State: ledger.Settled, Class: class, From: since}, func(o ledger.Operation) error {
		price, known := prices[o.PolicyVersion]
		if !known {
			version, err := n.Publisher.Version(ctx, o.PolicyVersion)
			if errors.Is(err, records.ErrNotFound) || err == nil && version.Time.After(o.ReservedAt.Add(time.Minute)) {
				return nil // Its version was pruned, or lost to a restore and its number used again.
			} else if err != nil {
				return err
			}
			if version.Settings.InForce("classes."+class+".spend.per").Text == "record" {
				price, _ = policyrecord.ParseMoney(version.Settings.InForce(reservePath(class)).Text) // Without one, it is no sample.
			}
			prices[o.PolicyVersion] = price
		}
		if reported := o.Cause != ledger.CostAsReserved || o.Corrected; reported && price > 0 && o.Estimate >= price {
			count := o.Estimate / price
			costs = append(costs, (o.Cost+count-1)/count)
		}
		if seen++; len(costs) == ledger.EstimateSample || seen == 5*ledger.EstimateSample {
			return errSampled
		}
		return nil
	})
	if errors.Is(err, errSampled) {
		err = nil
	}
	return costs, err
}

func reservePath(class string) string { return "classes." + class + ".spend.reserve" }

// ProposeEstimate saves a draft that gives a class its Proposed estimate, with a note in the
// printer's language. If there is such a draft already, it returns that one.
func ProposeEstimate(ctx context.Context, n *node.Node, actor records.Actor, p *locales.Printer, name string) (publish.Draft, error) {
	live := n.Publisher.Live()
	if !slices.Contains(PaidClasses(live.Policy), name) {
		return publish.Draft{}, records.NotFound("spending_no_class", records.Args{"Class": name})
	}
	class, err := judge(ctx, n, live.Policy, name)
	if err != nil {
		return publish.Draft{}, err
	}
	if class.Proposed == 0 {
		return publish.Draft{}, records.Conflict("spending_no_proposal", records.Args{"Class": name})
	}
	draft := publish.Draft{Base: live.Number, Settings: live.Settings.Clone(), Note: p.Text("spending.draft_note", locales.Args{"Class": name})}
	if err := draft.Settings.Set(reservePath(name), class.Proposed.String()).Err(); err != nil {
		return draft, err
	}
	drafts, err := n.Publisher.Drafts(ctx)
	if err != nil {
		return draft, err
	}
	if at := slices.IndexFunc(drafts, func(d publish.Draft) bool { return d.Base == draft.Base && d.Settings.Equal(draft.Settings) }); at >= 0 {
		return drafts[at], nil
	}
	return n.Publisher.SaveDraft(ctx, actor, draft)
}

// minorUnit is the least amount that a currency's decimals can write.
func minorUnit(currency string) policyrecord.Money {
	return policyrecord.Money(math.Pow10(6 - policyrecord.Decimals(currency)))
}
