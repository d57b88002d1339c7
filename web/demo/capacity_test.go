package demo

import (
	"slices"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// checkCapacity wants each kind of evidence but the probe, which runs after the start.
func checkCapacity(t *testing.T, n *node.Node) {
	var sources []evidence.Source
	for _, standing := range must(n.SurveyCapacity(t.Context())) {
		for _, shown := range standing.Shown {
			sources = append(sources, shown.Source)
		}
	}
	for _, source := range []evidence.Source{evidence.Recorded, evidence.Observed, evidence.Noted} {
		if !slices.Contains(sources, source) {
			t.Errorf("no evidence is from %s: %v", source, sources)
		}
	}
}
