package limit

import (
	"sync"
	"sync/atomic"
)

// ruleIndex numbers the rules that counters are kept under, so that a slot names its rule in a
// few bits. It grows only when an admin states a new limit, and starts afresh with the process.
type ruleIndex struct {
	mu      sync.RWMutex
	indexes map[ruleKey]uint32
	// rules is only appended to. Its first element is nil, for counters that have only slots.
	rules atomic.Pointer[[]*Rule]
}

func (x *ruleIndex) init() {
	x.indexes = map[ruleKey]uint32{}
	x.rules.Store(&[]*Rule{nil})
}

func (x *ruleIndex) of(s *slot) *Rule { return (*x.rules.Load())[s.ruleIndex()] }

// assign records that a slot is now kept under rule.
func (x *ruleIndex) assign(s *slot, rule *Rule) {
	if kept := x.of(s); kept == nil || !kept.equal(rule) {
		s.setRuleIndex(x.intern(rule))
	}
}

func (x *ruleIndex) intern(rule *Rule) uint32 {
	key := rule.key()
	x.mu.RLock()
	index, known := x.indexes[key]
	x.mu.RUnlock()
	if known {
		return index
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if index, known = x.indexes[key]; !known {
		rules := append(*x.rules.Load(), rule)
		index = uint32(len(rules) - 1)
		x.indexes[key] = index
		x.rules.Store(&rules)
	}
	return index
}
