package explain_test

import (
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
)

func TestAShedRequestSaysWhy(t *testing.T) {
	for priority, why := range map[string]string{"normal": "shed because of its share", "low": "shed because of its priority"} {
		r := newRig(t)
		r.Set("classes.shared.limits.deployment.burst", "10", "classes.shared.priority", priority)
		r.call(20, r.key, "/shared")
		r.pass(time.Second)
		id := r.call(10, r.key, "/shared")
		r.ask(id).is(history.FoundRefusals, why).replies("too busy").neverReplies("shed")
	}
}
