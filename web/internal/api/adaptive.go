package api

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/web/internal/explain"
)

func (a *api) adaptiveCalls() {
	answer(a, operation("GET /multipliers", support, "list-multipliers", "How the limits of each class that adapts stand, and why"), a.listMultipliers)
	answer(a, operation("GET /multipliers/{class}/steps", support, "list-multiplier-steps", "A class's steps, oldest first"), a.listSteps)
	answer(a, operation("GET /signals", support, "list-signals", "The policy's signals, with their latest readings"), a.listSignals)
	perform(a, forApplications(operation("PUT /signals/{name}", admin, "report-signal", "Report a signal's reading")), a.reportSignal)
	answer(a, operation("GET /circuits", support, "list-circuits", "The circuits of the replica that answers"), a.listCircuits)
}

type multiplierReasonView struct {
	Cause           string   `json:"cause" enum:"slow,errors,signal,near,healthy,demand,caution,stale,quiet,silent,bounds"`
	Signal          string   `json:"signal,omitempty"`
	Value           *float64 `json:"value,omitempty" doc:"A signal's reading, or a share of requests from 0 to 1."`
	Mark            *float64 `json:"mark,omitempty" doc:"What the value was held against."`
	ObjectiveMillis int64    `json:"objective_ms,omitempty"`
}

func viewMultiplierReason(r pressure.Reason) multiplierReasonView {
	view := multiplierReasonView{Cause: string(r.Cause), Signal: r.Signal, ObjectiveMillis: r.Objective.Milliseconds()}
	if r.Cause == pressure.CauseSlow || r.Cause == pressure.CauseErrors || r.Cause == pressure.CauseSignal {
		view.Value, view.Mark = &r.Value, &r.Mark
	}
	return view
}

type multiplierView struct {
	Class      string                 `json:"class"`
	Multiplier float64                `json:"multiplier"`
	JudgedAt   time.Time              `json:"judged_at,omitzero"`
	Reasons    []multiplierReasonView `json:"reasons" nullable:"false" doc:"Those of the latest judgement."`
	Text       string                 `json:"text" doc:"The reasons, in the language of Accept-Language."`
}

type multiplierStepView struct {
	Time    time.Time              `json:"time"`
	From    float64                `json:"from"`
	To      float64                `json:"to"`
	Reasons []multiplierReasonView `json:"reasons" nullable:"false"`
}

func viewMultiplierStep(step pressure.Step) multiplierStepView {
	return multiplierStepView{step.At.UTC(), step.From.Float(), step.To.Float(), each(step.Reasons, viewMultiplierReason)}
}

type adaptationView struct {
	Multiplier float64             `json:"multiplier"`
	Step       *multiplierStepView `json:"step,omitempty" doc:"The step that brought it there."`
}

func viewAdaptation(a *explain.Adaptation) *adaptationView {
	if a == nil {
		return nil
	}
	view := &adaptationView{Multiplier: a.Multiplier.Float()}
	if a.Step != nil {
		view.Step = new(viewMultiplierStep(*a.Step))
	}
	return view
}

func (a *api) listMultipliers(c *call, _ *struct{}) (list[multiplierView], error) {
	return listOf(a.Adapter.Standings(c.now), "", func(s pressure.Standing) multiplierView {
		return multiplierView{
			s.Class, s.Multiplier.Float(), s.Judged.UTC(), each(s.Reasons, viewMultiplierReason), explain.Reasons(c.printer, s.Reasons).Text(c.printer),
		}
	}), nil
}

func (a *api) listSteps(c *call, in *struct {
	Class string    `path:"class"`
	Since time.Time `query:"since" doc:"An RFC 3339 time. Without it, every step that is kept."`
}) (list[multiplierStepView], error) {
	if a.Publisher.Live().Policy.Classes[in.Class] == nil {
		return list[multiplierStepView]{}, errNoSuchClass(in.Class)
	}
	if _, adapts := a.Adapter.Standing(c.now, in.Class); !adapts {
		return list[multiplierStepView]{}, records.NotFound("not_adaptive", records.Args{"Class": in.Class})
	}
	steps, err := a.Adapter.Steps(c, in.Class, in.Since, c.now)
	return listOf(steps, "", viewMultiplierStep), err
}

type signalView struct {
	Name   string    `json:"name"`
	Polled bool      `json:"polled"`
	Value  *float64  `json:"value,omitempty" doc:"Absent if there has been no reading."`
	Time   time.Time `json:"time,omitzero"`
	Stale  bool      `json:"stale"`
	Fault  string    `json:"fault,omitempty" enum:"unreachable,status,too_large,no_number" doc:"Why the latest poll gave no reading."`
}

func (a *api) listSignals(c *call, _ *struct{}) (list[signalView], error) {
	signals, err := a.Adapter.Signals(c, c.now)
	return listOf(signals, "", func(s pressure.SignalStatus) signalView {
		view := signalView{Name: s.Name, Polled: s.URL != "", Time: s.At, Stale: !s.Fresh, Fault: string(s.Fault)}
		if !s.At.IsZero() {
			view.Value = &s.Value
		}
		return view
	}), err
}

type signalReadingView struct {
	Value float64 `json:"value" doc:"In the unit of the marks that classes give the signal."`
}

func (a *api) reportSignal(c *call, in *struct {
	Name string `path:"name"`
	Body signalReadingView
}) error {
	return a.Adapter.Report(c, c.now, in.Name, in.Body.Value)
}

type circuitView struct {
	Upstream string    `json:"upstream"`
	Open     bool      `json:"open"`
	Since    time.Time `json:"since,omitzero" doc:"When it last opened or closed."`
	Openings uint64    `json:"openings" doc:"Since this replica started, or the breaker's settings changed."`
}

func (a *api) listCircuits(*call, *struct{}) (list[circuitView], error) {
	return listOf(a.Gate.Circuits.List(), "", func(c pressure.CircuitStatus) circuitView {
		return circuitView{c.Upstream, c.Open, c.Since.UTC(), c.Openings}
	}), nil
}
