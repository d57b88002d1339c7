package evidence

import (
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Load is an amount of work. A nil member is not stated: in a demand it is unlimited, and in a
// capacity not shown.
type Load struct {
	// Rate counts units of weight, as limits do.
	Rate        *policyrecord.Rate `json:"rate,omitempty"`
	Concurrency *int64             `json:"concurrency,omitempty"`
}

// Source is where evidence of capacity comes from.
type Source string

// The sources.
const (
	// Observed is the peak that the upstream was seen to serve within the class's objective.
	Observed Source = "observed"
	Probed   Source = "probe"
	// Noted is a person's note or attached report.
	Noted Source = "note"
	// Recorded is the class's own evidence, in the policy.
	Recorded Source = "record"
)

// Capacity is evidence that what stands behind a class can take some load.
type Capacity struct {
	// ID is zero for a class's own evidence, which is stored only in the policy.
	ID uint64 `json:"id,omitempty"`
	// Class is empty for evidence about all classes together.
	Class    string    `json:"class"`
	Source   Source    `json:"source"`
	Supports Load      `json:"supports"`
	Note     string    `json:"note,omitempty"`
	By       string    `json:"by,omitempty"`
	At       time.Time `json:"at,omitzero"`
	// ObjectiveMillis is the p95 that a probe or an observed peak was judged by.
	ObjectiveMillis int64 `json:"objective_ms,omitempty"`
	// Target and Steps are a probe's. Target is its method and URL, with no query.
	Target     string      `json:"target,omitempty"`
	Steps      []Step      `json:"steps,omitempty"`
	Attachment *Attachment `json:"attachment,omitempty"`
}

// Step is one level of a probe's ramp.
type Step struct {
	// PerSecond counts requests.
	PerSecond int64 `json:"per_second"`
	Sent      int64 `json:"sent"`
	Failed    int64 `json:"failed"`
	P95Micros int64 `json:"p95_us"`
	// Held says that the step was served within the objective.
	Held bool `json:"held"`
	// Lagged says that the probe could not send that fast, so the step shows nothing.
	Lagged bool `json:"lagged,omitempty"`
	// Millis is how long the step's requests took to send or to be answered, whichever is longer.
	Millis int64 `json:"ms"`
	// InProgress is how many served requests were under way at a time, on average.
	InProgress int64 `json:"in_progress,omitempty"`
}

// Attachment describes a file, whose content is stored under its digest.
type Attachment struct {
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Raise is how a change loosens the enforced limits of one class, with the capacity shown for it.
type Raise struct {
	// Class is empty where the deployment's evidence answers for several classes together.
	Class string `json:"class"`
	// Paths are the settings that loosen them.
	Paths []string `json:"paths"`
	// Before and After are the demand that the limits allow, from all callers together.
	Before Load `json:"before"`
	After  Load `json:"after"`
	// Shown is the evidence that counts, and Supported says whether it covers the raise.
	Shown     []Capacity `json:"shown,omitempty"`
	Supported bool       `json:"supported"`
	// Shortfall says why it does not.
	Shortfall Shortfall `json:"shortfall,omitempty"`
	// Reweighed says that requests become lighter, and that After counts them at their former weight.
	Reweighed bool `json:"reweighed,omitempty"`
}

// Shortfall is why the capacity shown does not cover a demand.
type Shortfall string

// The shortfalls.
const (
	// NoLimit is for a demand that no evidence could cover.
	NoLimit          Shortfall = "unlimited"
	NoEvidence       Shortfall = "no_evidence"
	ShortRate        Shortfall = "rate"
	ShortConcurrency Shortfall = "concurrency"
)

// Most is the highest rate and the highest concurrency that any of the evidence supports.
func Most(shown []Capacity) (most Load) {
	for _, each := range shown {
		if rate := each.Supports.Rate; rate != nil && (most.Rate == nil || rate.Faster(*most.Rate)) {
			most.Rate = rate
		}
		if slots := each.Supports.Concurrency; slots != nil && (most.Concurrency == nil || *slots > *most.Concurrency) {
			most.Concurrency = slots
		}
	}
	return most
}

// Holds says whether some requests were served within an objective: at most 1% failed, and at most
// 5% either failed or began later than it.
func Holds(sent, failed, slow int64) bool {
	return sent > 0 && 100*failed <= sent && 20*(failed+slow) <= sent
}
