package history

import (
	"reflect"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

func TestTrialTalliesAddUpByTenantAndClass(t *testing.T) {
	count := func(refused, admitted int64) enforce.TrialCount {
		return enforce.TrialCount{NewlyRefused: refused, NewlyAdmitted: admitted}
	}
	row := func(tenant, class string, refused, admitted int64) enforce.TrialRow {
		return enforce.TrialRow{Tenant: tenant, Class: class, TrialCount: count(refused, admitted)}
	}
	sum := TrialTally{Since: boundsOrigin.Add(time.Hour), Replicas: 1, Requests: 10, TrialCount: count(5, 1), Rows: []enforce.TrialRow{
		row("a", "reads", 3, 0), row("b", "reads", 2, 1),
	}}
	sum.add(TrialTally{Since: boundsOrigin, Replicas: 1, Requests: 20, TrialCount: count(6, 1), Rows: []enforce.TrialRow{
		row("a", "writes", 4, 0), row("b", "reads", 2, 1),
	}})
	want := TrialTally{Since: boundsOrigin, Replicas: 2, Requests: 30, TrialCount: count(11, 2), Rows: []enforce.TrialRow{
		row("b", "reads", 4, 2), row("a", "writes", 4, 0), row("a", "reads", 3, 0),
	}}
	if !reflect.DeepEqual(sum, want) {
		t.Errorf("got %+v", sum)
	}
}
