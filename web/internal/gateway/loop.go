package gateway

import (
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"
)

// loopHeader is RFC 8586's. An upstream that leads back to the gateway would otherwise turn one
// request into as many connections as the machine allows.
const loopHeader = "Cdn-Loop"

var errLoop = errors.New("the upstream's address leads back to this gateway")

func newMark() string { return "falaj-" + rand.Text()[:10] }

func (g *Gateway) passedBefore(r *http.Request) bool {
	return slices.ContainsFunc(r.Header[loopHeader], func(line string) bool { return strings.Contains(line, g.mark) })
}

func (x *exchange) markPassed(header http.Header) {
	if earlier := header[loopHeader]; earlier != nil {
		header[loopHeader] = append(earlier, x.gateway.mark)
	} else {
		x.set(header, loopHeader, x.gateway.mark)
	}
}
