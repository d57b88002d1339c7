package graphql

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// MaxBytes is the longest body that Measure reads, variables included.
	MaxBytes = 1 << 20
	// Unbounded is where counting stops: the largest whole number that every JSON reader keeps exact.
	Unbounded = 1<<53 - 1
)

// Cost is how deep a request's fields go, and how many values its answer can hold.
type Cost struct{ Depth, Complexity int64 }

// beside is the cost of doing both.
func (c Cost) beside(other Cost) Cost {
	return Cost{max(c.Depth, other.Depth), min(c.Complexity+other.Complexity, Unbounded)}
}

// or is the cost of doing either.
func (c Cost) or(other Cost) Cost {
	return Cost{max(c.Depth, other.Depth), max(c.Complexity, other.Complexity)}
}

var errNoQuery = errors.New("the request has no query")

// Measure counts a request, whose body is already decompressed. It does not hold the cost to the
// bound, which is only what a persisted query with no text is taken to cost. An error means that
// the request cannot be counted; it may quote the request, so it is not for a log.
//
// A GET, HEAD or OPTIONS that carries no GraphQL at all, such as one for an explorer's page, costs
// nothing.
func Measure(method string, query url.Values, contentType string, body []byte, bound policyrecord.GraphQLBound) (Cost, error) {
	if len(body) > MaxBytes {
		return Cost{}, fmt.Errorf("the body is longer than %d bytes", MaxBytes)
	}
	calls, err := readCalls(query, contentType, body)
	if err != nil {
		return Cost{}, err
	}
	var total Cost
	tokensLeft := maxTokens
	for _, c := range calls {
		cost, err := c.cost(bound, &tokensLeft)
		if errors.Is(err, errNoQuery) && len(body) == 0 && onlyReads(method) {
			return Cost{}, nil
		}
		if err != nil {
			return Cost{}, err
		}
		total = total.beside(cost)
	}
	return total, nil
}

func onlyReads(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// cost is that of the dearest text that the server might run.
func (c *call) cost(bound policyrecord.GraphQLBound, tokensLeft *int) (Cost, error) {
	if len(c.texts) == 0 {
		if !c.persisted {
			return Cost{}, errNoQuery
		}
		// Only the names of the variables hint at what the stored text does with them.
		var all sizes
		for name, value := range c.variables {
			all.hold(name, value)
		}
		return Cost{bound.Depth, max(bound.Complexity, all.page)}, nil
	}
	var worst Cost
	for _, text := range c.texts {
		document, err := parse(text, tokensLeft)
		if err != nil {
			return Cost{}, err
		}
		cost, err := count(document, c)
		if err != nil {
			return Cost{}, err
		}
		worst = worst.or(cost)
	}
	return worst, nil
}
