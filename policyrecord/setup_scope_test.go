package policyrecord

import (
	"fmt"
	"testing"
)

func TestOnlyWhatDeploymentsNameAlikeIsCountedGlobally(t *testing.T) {
	for scope, refused := range map[string]bool{"tenant: {": false, "user: {": false, "ip: {": false, "deployment: {": false, "key: {": true, "field: {from: query.to, ": true} {
		file, problems := Parse("policy.yaml", fmt.Appendf(nil, "classes: {a: {routes: [/a], limits: {%srate: 1/s, counted: global}}}}", scope))
		if problems != nil {
			t.Fatal(problems)
		}
		if unkept := file.Policy.On(Setup{GlobalCounters: true}).Unkept(); (len(unkept) == 1 && unkept[0].Code == "never_global") != refused {
			t.Errorf("%s: %v", scope, unkept)
		}
		if problems := file.Policy.CheckOverride("a", "", Limits{ScopeKey: {Counted: Global}}); len(problems) != 1 || problems[0].Code != "never_global" {
			t.Errorf("an override of the key's limit: %v", problems)
		}
	}
}
