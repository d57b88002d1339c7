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
	ID       uint64    `json:"id,omitempty"`
	Class    string    `json:"class"`
	Source   Source    `json:"source"`
	Supports Load      `json:"supports"`
	Note     string    `json:"note,omitempty"`
	By       string    `json:"by,omitempty"`
	At       time.Time `json:"at,omitzero"`
	// Steps are a probe's.
	Steps      []Step      `json:"steps,omitempty"`
	Attachment *Attachment `json:"attachment,omitempty"`
}

// Step is one level of a probe's ramp.
type Step struct {
	PerSecond int64 `json:"per_second"`
	Sent      int64 `json:"sent"`
	Failed    int64 `json:"failed"`
	P95Micros int64 `json:"p95_us"`
	// Held says that the step was served within the objective.
	Held bool `json:"held"`
}

// Attachment describes a file, whose content is stored under its digest.
type Attachment struct {
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Raise is how a change loosens the enforced limits of one class, with the capacity shown for it.
type Raise struct {
	Class string `json:"class"`
	// Paths are the settings that loosen them.
	Paths []string `json:"paths"`
	// Before and After are the demand that the limits allow, from all callers together.
	Before Load `json:"before"`
	After  Load `json:"after"`
	// Shown is the evidence that counts, and Supported says whether it covers the raise.
	Shown     []Capacity `json:"shown,omitempty"`
	Supported bool       `json:"supported"`
}
