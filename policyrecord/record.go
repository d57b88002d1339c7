package policyrecord

import (
	"fmt"
	"slices"
)

// Record states what a class promises, from the settings that really apply. It is data, for each
// language to put into words. A tenant's override is no part of it.
type Record struct {
	Class  string
	Topics []Topic
}

// Topic is one heading of a record. Every record has the same topics, in the same order.
type Topic struct {
	// Key names the heading's message, such as "record.burst".
	Key        string
	Statements []Statement
}

// Statement is one sentence of a record.
type Statement struct {
	// Key names the message, such as "record.burst.bucket".
	Key  string
	Args Args
	// Plans lists the plans for which the statement holds, with "" for callers that have no plan.
	// It is empty if the statement holds for everyone.
	Plans []string
}

// Subject names one of a request's limits in a statement.
type Subject struct {
	Level Level
	Scope Scope
}

// caller is a class as the tenants of one plan meet it.
type caller struct {
	policy *Policy
	class  *Class
	// plan is empty for tenants that have none.
	plan   *Plan
	limits []Effective
	// enforcing is set if the deployment or any class enforces.
	enforcing bool
}

// Record returns the record of one of the policy's classes.
func (p *Policy) Record(class *Class) Record {
	topics := []struct {
		name  string
		state func(caller) []Statement
	}{
		{"mode", caller.mode}, {"metered", caller.metered}, {"algorithm", caller.algorithms},
		{"burst", caller.bursts}, {"rate", caller.rates}, {"concurrency", caller.concurrency},
		{"bounds", caller.bounds}, {"unit", caller.unit}, {"spending", caller.spending}, {"settlement", caller.settlement},
		{"idempotency", caller.idempotency}, {"billing", caller.billing}, {"test_keys", caller.testKeys}, {"counter", caller.counters},
		{"outage", caller.outage}, {"shortage", caller.shortage}, {"adaptation", caller.adaptation}, {"upstream", caller.upstream}, {"check_endpoint", caller.checkEndpoint},
		{"responses", caller.responses}, {"retry", caller.retry},
		{"capacity", caller.capacity}, {"owner", caller.owner}, {"approximations", caller.approximations},
	}
	plans := append([]string{""}, p.PlanNames()...)
	enforcing := p.Deployment.Mode == Enforce
	for _, other := range p.Classes {
		enforcing = enforcing || other.Mode == Enforce
	}
	callers := make([]caller, len(plans))
	for i, plan := range p.plansAndNone() {
		callers[i] = caller{p, class, plan, p.Applying(class, plan.Name, nil), enforcing}
		if class.Background { // A worker always has a tenant, so the limit on unverified addresses never meets it.
			callers[i].limits = slices.DeleteFunc(callers[i].limits, func(e Effective) bool { return e.Level == LevelDeployment && e.Scope == ScopeIP })
		}
	}
	record := Record{Class: class.Name}
	for _, t := range topics {
		byPlan := make([][]Statement, len(plans))
		for i := range plans {
			if byPlan[i] = t.state(callers[i]); len(byPlan[i]) == 0 {
				byPlan[i] = []Statement{say("none", nil)}
			}
		}
		record.Topics = append(record.Topics, gather("record."+t.name, plans, byPlan))
	}
	return record
}

// gather says each thing once, with the plans that it holds for. A statement that only some plans
// make goes just before whatever those plans say next, so that like stays with like.
func gather(key string, plans []string, byPlan [][]Statement) Topic {
	var order []*Statement
	known := map[string]*Statement{}
	for i, statements := range byPlan {
		next := len(order)
		for _, s := range slices.Backward(statements) {
			identity := fmt.Sprint(s.Key, s.Args)
			if known[identity] == nil {
				known[identity] = &Statement{Key: key + "." + s.Key, Args: s.Args}
				order = slices.Insert(order, next, known[identity])
			}
			gathered := known[identity]
			if !slices.Contains(gathered.Plans, plans[i]) {
				gathered.Plans = append(gathered.Plans, plans[i])
			}
			next = slices.Index(order, gathered)
		}
	}
	topic := Topic{Key: key}
	for _, s := range order {
		if len(s.Plans) == len(plans) {
			s.Plans = nil
		}
		topic.Statements = append(topic.Statements, *s)
	}
	return topic
}
