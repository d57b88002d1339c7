package policyrecord

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// limitReview judges limits as they apply. A stated value may serve one plan and be moot for
// another, so it is refused only if it takes effect for nobody.
type limitReview struct {
	found *findings
	// only, if set, confines the review to what that level states.
	only Level
	// passUnverified is set if callers with no tenant get into every class.
	passUnverified bool
	// moot holds, for each stated value, why it has had no effect so far; nil once it has had one.
	moot     map[string]*Problem
	reported map[string]bool
}

func newLimitReview(found *findings) *limitReview {
	return &limitReview{found: found, moot: map[string]*Problem{}, reported: map[string]bool{}}
}

// visit reviews the limits of one kind of caller, and returns the room that they leave a request.
func (r *limitReview) visit(class *Class, stacks iter.Seq[stack]) room {
	var tightest room
	var applying []Effective
	judged := r.only == "" && r.found.intact("classes."+class.Name+".limits") && r.found.intact("classes."+class.Name+".outage")
	for s := range stacks {
		e := s.effective()
		applying = append(applying, e)
		intact := !slices.ContainsFunc(s.layers[:], func(l layer) bool { return l.level != "" && !r.found.intact(s.section(l.level)) })
		r.noteEffects(s, e, intact)
		switch path := r.burstPath(s, e); {
		case !intact || e.Rate.Units == 0 || path == "":
		case e.Burst == 0:
			r.once(path, problem("zero_burst", nil))
		case e.Burst > e.Rate.maxBurst():
			r.once(path, problem("slow_refill", Args{"Burst": e.Burst, "Rate": e.Rate, "Max": e.Rate.maxBurst()}))
		case e.Level == LevelDeployment && e.Scope == ScopeIP && !class.Public && !r.passUnverified:
			// It meets only callers with no tenant, whom the class does not serve.
		default:
			tightest = tightest.least(room{e.Burst, path})
		}
	}
	if ceiling, capped := class.Ceiling(applying); capped && judged && class.Outage.Action == Fallback {
		tightest = tightest.least(room{ceiling.Units, "classes." + class.Name + ".outage.ceiling"})
	}
	return tightest
}

// burstPath is the setting to change for a burst that does not suit; empty if the level under
// review has no part in it.
func (r *limitReview) burstPath(s stack, e Effective) string {
	for _, l := range slices.Backward(s.layers[:]) {
		switch {
		case l.level != cmp.Or(r.only, e.BurstFrom):
		case l.Burst != nil && !e.Algorithm.IsWindow():
			return s.path(l.level, "burst")
		case l.Rate != nil:
			return s.path(l.level, "rate")
		case l.Algorithm != "":
			return s.path(l.level, "algorithm")
		}
	}
	return ""
}

// noteEffects records, for the highest level that states each field, whether the field matters.
func (r *limitReview) noteEffects(s stack, e Effective, intact bool) {
	note := func(name string, stated func(Limit) bool, moot bool, code string) {
		for _, l := range slices.Backward(s.layers[:]) {
			if !stated(l.Limit) {
				continue
			}
			path := s.path(l.level, name)
			if _, seen := r.moot[path]; !moot || !intact || r.only != "" && l.level != r.only {
				r.moot[path] = nil
			} else if !seen {
				r.moot[path] = problem(code, nil)
			}
			return
		}
	}
	burstCode := "needs_bucket"
	if !e.HasRate {
		burstCode = "needs_rate"
	}
	note("burst", func(l Limit) bool { return l.Burst != nil }, !e.HasRate || e.Algorithm.IsWindow(), burstCode)
	note("algorithm", func(l Limit) bool { return l.Algorithm != "" }, !e.HasRate, "needs_rate")
	note("max_wait", func(l Limit) bool { return l.MaxWait != nil }, e.Algorithm != LeakyBucket, "needs_leaky_bucket")
	note("counted", func(l Limit) bool { return l.Counted != "" }, !e.HasRate && !e.HasConcurrency, "needs_limit")
}

func (r *limitReview) once(path string, p *Problem) {
	if !r.reported[path] {
		r.reported[path] = true
		r.found.report(path, p)
	}
}

// finish reports the values that had no effect for anybody.
func (r *limitReview) finish() {
	for _, path := range slices.SortedFunc(maps.Keys(r.moot), ComparePaths) {
		if p := r.moot[path]; p != nil {
			r.once(path, p)
		}
	}
}

// room is the most that one request can ever spend, and the setting that says so. Zero units set
// no bound: a zero rate refuses everything on purpose.
type room struct {
	units int64
	path  string
}

func (r room) least(other room) room {
	if r.units == 0 || other.units != 0 && other.units < r.units {
		return other
	}
	return r
}

func (r room) holds(weight int64) bool { return r.units == 0 || weight <= r.units }

func (r room) refuses(route Route) *Problem {
	if r.holds(route.Weight) {
		return nil
	}
	return problem("weight_never_fits", Args{"Route": route.Match, "Weight": route.Weight, "Room": r.units, "Limit": r.path})
}
