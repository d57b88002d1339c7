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
	// rules is only appended to. Its first element has no rule, for counters that have only slots.
	rules atomic.Pointer[[]indexedRule]
}

type indexedRule struct {
	rule  *Rule
	slice int64
}

func (x *ruleIndex) init() {
	x.indexes = map[ruleKey]uint32{}
	x.rules.Store(&[]indexedRule{{}})
}

func (x *ruleIndex) of(s *slot) *Rule { return (*x.rules.Load())[s.ruleIndex()].rule }

// sliceOf is the Slice of the rule that a slot is kept under.
func (x *ruleIndex) sliceOf(s *slot) int64 { return (*x.rules.Load())[s.ruleIndex()].slice }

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
		rules := append(*x.rules.Load(), indexedRule{rule, rule.Slice()})
		index = uint32(len(rules) - 1)
		x.indexes[key] = index
		x.rules.Store(&rules)
	}
	return index
}
