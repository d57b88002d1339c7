package api

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/lease"
	"github.com/falaj-gateway/falaj/web/internal/billing"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
)

const defaultLeaseSeconds = 30

func (a *api) workerCalls() {
	const oneLease = " /tenants/{id}/leases/{lease}"
	admit := operation("POST /tenants/{id}/admissions", admin, "admit-work", "Ask to do work for a tenant: 200 to go, or the gateway's refusal and its wait")
	register(a, forApplications(admit), a.admitWork)
	for _, status := range []string{"409", "429", "503"} {
		responses := a.huma.OpenAPI().Paths[admit.Path].Post.Responses
		responses[status] = &huma.Response{Description: "Refused", Content: responses["200"].Content}
	}
	answer(a, forApplications(operation("POST"+oneLease+"/renew", admin, "renew-lease", "Keep a worker's slots for another term")), a.renewLease)
	perform(a, forApplications(operation("DELETE"+oneLease, admin, "release-lease", "Free a worker's slots")), a.releaseLease)
	answer(a, operation("GET /leases", support, "list-leases", "The slots that workers hold"), a.listLeases)
	answer(a, operation("GET /queues", support, "list-queues", "Each class's queue, at this replica since it started"), a.listQueues)
}

type askedWork struct {
	Class        string     `json:"class"`
	Units        int64      `json:"units,omitempty" minimum:"1" maximum:"1000000000" doc:"What it takes of each rate. 1 by default."`
	User         string     `json:"user,omitempty" maxLength:"256" doc:"Whose limits by user it meets."`
	Worker       string     `json:"worker,omitempty" maxLength:"200" doc:"A name to show beside the lease."`
	LeaseSeconds int64      `json:"lease_seconds,omitempty" minimum:"1" maximum:"3600" doc:"How long a lease lasts unless it is renewed. 30 by default."`
	Operation    string     `json:"operation,omitempty" doc:"The id to reserve it under. A paid class needs one."`
	Records      int64      `json:"records,omitempty" minimum:"1" maximum:"1000000000" doc:"For a class that is priced by the record. The units by default."`
	Amount       sentAmount `json:"amount,omitempty" doc:"What to reserve, in place of the class's estimate."`
}

type admissionView struct {
	Go            bool             `json:"go"`
	Code          string           `json:"code,omitempty" doc:"Why not, as the gateway would say."`
	Title         string           `json:"title,omitempty"`
	Detail        string           `json:"detail,omitempty"`
	WaitSeconds   float64          `json:"wait_seconds,omitempty" doc:"How long until the rates have room. Absent if no wait can be promised."`
	ResetsAt      time.Time        `json:"resets_at,omitzero" doc:"For a quota or a budget."`
	PauseSeconds  float64          `json:"pause_seconds,omitempty" doc:"With go: how long from now until as many units again would fit."`
	Lease         *leaseView       `json:"lease,omitempty" doc:"With go, if the class limits concurrency."`
	Operation     *reservationView `json:"operation,omitempty" doc:"With go, if one was named. Settle or release it."`
	RequestID     string           `json:"request_id"`
	PolicyVersion uint64           `json:"policy_version"`
}

type reservationView struct {
	ID       string    `json:"id"`
	Reserved string    `json:"reserved"`
	Deadline time.Time `json:"deadline" doc:"It becomes uncertain if it is still open a minute after this."`
}

type admittedWork struct {
	Status     int
	RetryAfter string `header:"Retry-After"`
	Body       admissionView
}

// secondsUp never promises less than a wait.
func secondsUp(wait time.Duration) float64 {
	return float64((wait+time.Microsecond-1)/time.Microsecond) / 1e6
}

func (a *api) admitWork(c *call, in *struct {
	TenantPath
	Body askedWork
}) (*admittedWork, error) {
	of, err := a.Tenants.Require(in.ID)
	if err != nil {
		return nil, err
	}
	asked, currency := &in.Body, a.Publisher.Live().Policy.Deployment.Currency
	work := gateway.Work{
		Tenant: of, Work: enforce.Work{Class: asked.Class, Units: max(1, asked.Units)}, User: asked.User,
		Worker: asked.Worker, Term: time.Duration(cmp.Or(asked.LeaseSeconds, defaultLeaseSeconds)) * time.Second,
		Operation: asked.Operation, Records: asked.Records, Language: c.printer.Language,
	}
	if asked.Amount != "" {
		amount, err := asked.Amount.read(c, currency)
		if err != nil {
			return nil, err
		}
		work.Amount = &amount
	}
	got, err := a.Gateway.Admit(c, &work)
	if err != nil {
		return nil, err
	}
	out := &admittedWork{Status: http.StatusOK, Body: admissionView{
		Go: got.Reason == enforce.Admitted, Code: string(got.Reason), Title: got.Title, Detail: got.Detail,
		WaitSeconds: secondsUp(got.Wait), ResetsAt: got.ResetsAt.UTC(), PauseSeconds: secondsUp(got.Pause),
		RequestID: got.RequestID, PolicyVersion: got.Version,
	}}
	if !out.Body.Go {
		out.Status = gateway.Status(got.Reason)
	}
	if got.Wait > 0 {
		out.RetryAfter = strconv.Itoa(int(math.Ceil(got.Wait.Seconds())))
	}
	if got.Lease != nil {
		out.Body.Lease = new(viewLease(*got.Lease))
	}
	if got.Reserved {
		out.Body.Operation = &reservationView{asked.Operation, billing.AmountText(got.Estimate, currency), got.Deadline.UTC()}
	}
	return out, nil
}

type leaseView struct {
	ID      string    `json:"id"`
	Tenant  string    `json:"tenant"`
	User    string    `json:"user,omitempty"`
	Class   string    `json:"class"`
	Worker  string    `json:"worker,omitempty"`
	Units   int64     `json:"units"`
	Seconds float64   `json:"seconds" doc:"How long it lasts from each renewal."`
	Since   time.Time `json:"since"`
	Expires time.Time `json:"expires"`
}

func viewLease(l lease.Lease) leaseView {
	return leaseView{l.ID, l.Tenant, l.User, l.Class, l.Worker, l.Units, l.Term.Seconds(), l.Since.UTC(), l.Expires.UTC()}
}

// LeasePath is the input of a call on one lease.
type LeasePath struct {
	TenantPath
	Lease string `path:"lease" maxLength:"100" doc:"The lease's id, which begins with lse_."`
}

func (a *api) renewLease(c *call, in *LeasePath) (leaseView, error) {
	if _, err := a.Tenants.Require(in.ID); err != nil {
		return leaseView{}, err
	}
	renewed, err := a.Leases.Renew(c, in.ID, in.Lease)
	return viewLease(renewed), err
}

func (a *api) releaseLease(c *call, in *LeasePath) error {
	if _, err := a.Tenants.Require(in.ID); err != nil {
		return err
	}
	return a.Leases.Release(c, in.ID, in.Lease)
}

func (a *api) listLeases(c *call, in *struct {
	Tenant string `query:"tenant"`
	Class  string `query:"class"`
	Paging
}) (list[leaseView], error) {
	page, err := a.Leases.List(c, in.Tenant, in.Class, in.request())
	return listOf(page.Items, page.Next, viewLease), err
}

type queueView struct {
	Class         string  `json:"class"`
	Length        int64   `json:"length"`
	Waiting       int64   `json:"waiting"`
	Admitted      int64   `json:"admitted" doc:"Requests that got a slot after waiting."`
	WaitedSeconds float64 `json:"waited_seconds" doc:"How long those waited, in all."`
	Refused       int64   `json:"refused" doc:"Requests that got none."`
}

func (a *api) listQueues(*call, *struct{}) (list[queueView], error) {
	policy := a.Gate.Live().Policy
	var queued []string
	for _, name := range policy.ClassNames() {
		if policy.Classes[name].Queue != nil {
			queued = append(queued, name)
		}
	}
	return listOf(queued, "", func(name string) queueView {
		tally := a.Gate.Queues().Tally(name)
		return queueView{name, policy.Classes[name].Queue.Length, tally.Waiting, tally.Served, tally.ServedWait.Seconds(), tally.Unserved}
	}), nil
}
