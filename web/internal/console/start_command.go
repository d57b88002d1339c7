package console

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
)

const (
	// keyVariable lets a later step use the key, which is shown only once.
	keyVariable = "API_KEY"
	keyHeader   = `-H "Authorization: Bearer $` + keyVariable + `"`
	// maxStartCalls bounds the calls that the first run's loop makes.
	maxStartCalls = 1000
)

var routePlaceholder = regexp.MustCompile(`\{[^}]*\}`)

// exampleOf gives a request that a route matches.
func exampleOf(route policyrecord.Route) (method, escapedPath string) {
	method, path, _ := strings.Cut(route.Match, "/")
	example := url.URL{RawPath: "/" + routePlaceholder.ReplaceAllString(path, "1")}
	example.Path, _ = url.PathUnescape(example.RawPath) // A route's escapes are well formed.
	return cmp.Or(strings.TrimSpace(method), http.MethodGet), example.EscapedPath()
}

// startRoute chooses the route to try, and the limit that it meets: of the routes with a tenant's
// rate, a GET if there is one, since the calls reach the real API. The limit is nil if there is none.
func startRoute(policy *policyrecord.Policy) (chosen policyrecord.Route, limit *policyrecord.Effective) {
	chosen = policyrecord.Route{Match: "/", Weight: 1}
	for _, name := range policy.ClassNames() {
		applying := policy.Applying(policy.Classes[name], "", nil)
		if len(applying) == 0 || applying[0].Scope != policyrecord.ScopeTenant || !applying[0].HasRate {
			continue
		}
		for _, route := range policy.Classes[name].Routes {
			if method, _ := exampleOf(route); method == http.MethodGet {
				return route, &applying[0]
			} else if limit == nil {
				chosen, limit = route, &applying[0]
			}
		}
	}
	return chosen, limit
}

// curl calls a route through the gateway.
func (c *console) curl(options string, route policyrecord.Route) page.StartCommand {
	method, path := exampleOf(route)
	switch method {
	case http.MethodGet:
	case http.MethodHead:
		options += " -I"
	default:
		options += " -X " + shellWord(method)
	}
	return page.StartCommand{
		Text:      "curl " + options + " " + shellWord(cmp.Or(c.GatewayURL, "http://GATEWAY")+path),
		NoAddress: c.GatewayURL == "", Unsafe: method != http.MethodGet && method != http.MethodHead,
	}
}

var plainShellWord = regexp.MustCompile(`^[\w./:%-]+$`)

func shellWord(text string) string {
	if plainShellWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func (c *console) firstCall() page.StartCommand {
	return c.curl("-i", policyrecord.Route{Match: "/"})
}

func (c *console) keyedCall(policy *policyrecord.Policy, secret string) page.StartCommand {
	route, _ := startRoute(policy)
	command := c.curl("-i "+keyHeader+" \\\n ", route)
	command.Text = keyVariable + "=" + shellWord(secret) + "\n" + command.Text
	return command
}

// overLimitCalls is empty while no route has an enforced limit.
func (c *console) overLimitCalls(policy *policyrecord.Policy) page.StartCommand {
	route, limit := startRoute(policy)
	if limit == nil || limit.Observed {
		return page.StartCommand{}
	}
	fit := limit.Burst / route.Weight
	calls := min(fit+fit/4+2, maxStartCalls) // The allowance refills while the loop runs.
	command := c.curl(`-s -o /dev/null -w '%{http_code}\n'`+" \\\n    "+keyHeader+" \\\n   ", route)
	command.Text = fmt.Sprintf("for i in $(seq %d); do\n  %s\ndone", calls, command.Text)
	return command
}
