package capacity

import (
	"math/big"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// terms are the settings of a class on which a measurement of it depends.
type terms struct {
	Upstream  string        `json:"upstream"`
	Objective time.Duration `json:"objective_ns"`
	Weights   weights       `json:"weights"`
}

func termsOf(class *policyrecord.Class) terms {
	return terms{upstreamOf(class), class.Objective.P95, weightsOf(class)}
}

func upstreamOf(class *policyrecord.Class) string {
	if class.Upstream == nil {
		return ""
	}
	return class.Upstream.String()
}

// holdFor says whether a measurement still speaks for a class, in the units of the class as it is live.
func (t terms) holdFor(live, class *policyrecord.Class) bool {
	return t.Upstream == upstreamOf(class) && (class.Objective.P95 == 0 || t.Objective <= class.Objective.P95) &&
		!exceeds(t.Weights.lighterBy(weightsOf(live)), big.NewRat(1, 1))
}
