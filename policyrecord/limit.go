package policyrecord

import "time"

// Bounds on what a policy may ask of a counter. Within them its arithmetic cannot overflow.
const (
	// MaxUnits bounds a rate's count, a burst, a weight and a concurrency.
	MaxUnits = 1_000_000_000
	// MinPeriod and MaxPeriod bound a rate's period, which is a whole number of milliseconds.
	MinPeriod = time.Millisecond
	MaxPeriod = 31 * 24 * time.Hour
	// MaxRefill bounds the time that an empty bucket takes to fill.
	MaxRefill = 366 * 24 * time.Hour
)

// SlidingSteps is how many moments of use a sliding window remembers. A window of at most this
// many units is exact. A larger one never admits more than its count in any period either, but
// may free a unit up to 1/SlidingSteps of a period late.
const SlidingSteps = 60

// Scope says who shares an allowance.
type Scope string

// The scopes.
const (
	ScopeTenant     Scope = "tenant"
	ScopeUser       Scope = "user"
	ScopeKey        Scope = "key"
	ScopeIP         Scope = "ip"
	ScopeField      Scope = "field"
	ScopeDeployment Scope = "deployment"
)

// Algorithm says how a rate is counted.
type Algorithm string

// The algorithms.
const (
	TokenBucket   Algorithm = "token_bucket"
	FixedWindow   Algorithm = "fixed_window"
	SlidingWindow Algorithm = "sliding_window"
	LeakyBucket   Algorithm = "leaky_bucket"
)

// Counted says across what an allowance is one.
type Counted string

// The places where an allowance can be counted.
const (
	PerDeployment Counted = "deployment"
	PerInstance   Counted = "instance"
	Global        Counted = "global"
)

// Rate is a number of units in a period. Zero units refuse everything.
type Rate struct {
	Units  int64
	Period time.Duration
}

// Limit is a limit as one level of the policy states it. A nil or empty field is left to the
// level below: override, then the class's entry for the plan, then the class.
type Limit struct {
	Rate        *Rate
	Burst       *int64
	Algorithm   Algorithm
	MaxWait     *time.Duration
	Concurrency *int64
	Counted     Counted
}

// Limits holds at most one limit for each scope.
type Limits map[Scope]Limit

// Level names the part of the policy that a limit belongs to, or that a value came from.
type Level string

// The levels.
const (
	LevelDeployment Level = "deployment"
	LevelPlan       Level = "plan"
	LevelClass      Level = "class"
	LevelClassPlan  Level = "class_plan"
	LevelOverride   Level = "override"
	// LevelTest is the one limit that a tenant's test keys share, across classes.
	LevelTest Level = "test"
)

// Effective is a limit as it really applies to a caller: levels merged, defaults filled in.
type Effective struct {
	// Level is LevelClass for a class's own limit, whichever level supplied its values, and
	// LevelPlan or LevelDeployment for a limit across classes.
	Level Level
	// Class is empty for a limit across classes.
	Class string
	Scope Scope
	// Observed limits record what they would refuse. A class's limits follow the class's mode,
	// limits across classes the deployment's.
	Observed bool
	Counted  Counted

	HasRate   bool
	Rate      Rate
	Algorithm Algorithm
	// Burst is the most that can be spent at once: Rate.Units for a window, zero for a zero rate.
	Burst int64
	// MaxWait is the longest that a leaky bucket delays a request; zero for other algorithms.
	MaxWait time.Duration

	HasConcurrency bool
	Concurrency    int64

	// RateFrom, BurstFrom and ConcurrencyFrom name the level that supplied each value.
	RateFrom, BurstFrom, ConcurrencyFrom Level
}
