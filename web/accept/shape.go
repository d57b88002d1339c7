package accept

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/route"
)

const (
	// fieldValue is what a field limit meters.
	fieldValue = "acceptance"
	// mostWork bounds the records, or the complexity, of a request that is made to weigh double.
	mostWork = 2000
	// routesTried bounds the search for a class's lightest and heaviest route.
	routesTried = 20
)

// shape is a request that the record puts in one class, and admits as far as its bounds go.
type shape struct {
	// worker is set for work that is asked for, with no request.
	worker             bool
	method, host, path string
	query              string
	header             http.Header
	body               []byte
	// credential is empty for a caller who proves no tenant.
	credential policyrecord.Credential
	// route is nil for a request that matches none.
	route *policyrecord.Route
	// weight is what it takes of each rate, and price what it reserves and then costs.
	weight int64
	price  policyrecord.Money
}

func workerShape(class *policyrecord.Class) *shape {
	work := &shape{worker: true, credential: policyrecord.CredentialKey, weight: 1}
	if class.Spend != nil {
		work.price = max(1, class.Spend.Reserve)
	}
	return work
}

// shapesOf returns a class's lightest request and its heaviest, or one if they weigh the same.
func (s *side) shapesOf(class *policyrecord.Class, credentials []policyrecord.Credential) []*shape {
	routes := make([]*policyrecord.Route, len(class.Routes))
	for i := range routes {
		routes[i] = &class.Routes[i]
	}
	slices.SortStableFunc(routes, func(a, b *policyrecord.Route) int { return cmp.Compare(a.Weight, b.Weight) })
	if class.Name == policyrecord.DefaultClass {
		routes = slices.Insert(routes, 0, nil)
	}
	first := func(doubled bool) *shape {
		for _, stated := range routes[:min(len(routes), routesTried)] {
			if found := s.address(class, stated, credentials); found != nil && (found.fill(class, doubled) || found.fill(class, false)) {
				return found
			}
		}
		return nil
	}
	lightest := first(false)
	if lightest == nil {
		return nil
	}
	slices.Reverse(routes)
	if heaviest := first(true); heaviest != nil && heaviest.weight > lightest.weight {
		return []*shape{lightest, heaviest}
	}
	return []*shape{lightest}
}

// address finds a method, host, path and credential that lead to a route, which may be nil, and
// nowhere else.
func (s *side) address(class *policyrecord.Class, stated *policyrecord.Route, credentials []policyrecord.Credential) *shape {
	wanted := cmp.Or(stated, &policyrecord.Route{Match: "/{a}/{b}/{c}/{rest...}"})
	methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodPatch}
	method, pattern, _ := strings.Cut(wanted.Match, "/")
	if method != "" {
		methods = []string{strings.TrimSpace(method)}
	} else if class.Inspects() {
		methods[0], methods[1] = methods[1], methods[0]
	}
	for _, credential := range credentials {
		for _, method := range methods {
			for _, filler := range []string{"sample", "sample-7301"} {
				found := &shape{method: method, path: fillPath(pattern, filler), credential: credential, route: stated}
				found.host = strings.Replace(cmp.Or(wanted.Host, "*.invalid"), "*", filler, 1)
				if method != http.MethodConnect && !strings.HasPrefix(found.path, "/.falaj/") && s.leads(found, credential) {
					return found
				}
			}
		}
	}
	return nil
}

func fillPath(pattern, filler string) string {
	segments := strings.Split(pattern, "/")
	for i, segment := range segments {
		switch literal, _ := url.PathUnescape(segment); {
		case strings.HasSuffix(segment, "...}"):
			segments[i] = filler + "/" + filler
		case strings.HasPrefix(segment, "{"):
			segments[i] = filler
		default:
			segments[i] = url.PathEscape(literal)
		}
	}
	return "/" + strings.Join(segments, "/")
}

// leads says whether a request with that kind of credential has its route as its only reading.
func (s *side) leads(request *shape, credential policyrecord.Credential) bool {
	found, err := s.routes.Match(route.Where{Host: request.host, Credential: string(credential)}, []string{request.method}, request.path, nil)
	if err != nil || len(found) != 1 || found[0] == nil {
		return err == nil && len(found) == 1 && request.route == nil
	}
	return found[0].Value == request.route
}

// fill gives the request what its class reads, and its weight and price. If doubled, it holds enough
// work to weigh twice its route. It returns false if the class's bounds leave no way to.
func (s *shape) fill(class *policyrecord.Class, doubled bool) bool {
	bounds, spend := &class.Bounds, cmp.Or(class.Spend, &policyrecord.Spend{})
	work := map[policyrecord.Bound]int64{policyrecord.BoundRecords: 1, policyrecord.BoundComplexity: 1}
	s.weight, s.body, s.query, s.header = 1, nil, "", http.Header{}
	if s.route != nil {
		s.weight = s.route.Weight
	}
	if weigh := class.Weigh; weigh != nil && doubled {
		if work[weigh.By], s.weight = weigh.Per+1, 2*s.weight; weigh.Per >= mostWork {
			return false
		}
	}
	records, complexity, members := work[policyrecord.BoundRecords], work[policyrecord.BoundComplexity], map[string]any{}
	if bounds.Records != nil && records > bounds.Records.Max || bounds.GraphQL != nil && complexity > bounds.GraphQL.Complexity {
		return false
	}
	if bounds.GraphQL != nil {
		members["query"] = fmt.Sprintf("{items(first: %d)}", complexity)
	}
	if len(spend.Models) > 0 {
		members["model"], members["max_tokens"] = strings.Replace(spend.Models[0].Model, "*", "sample", 1), 1
	}
	if !s.fillField(class, members) || !s.fillBody(bounds.Records, records, members) {
		return false
	}
	s.price = s.estimate(spend, records)
	return bounds.BodyBytes == nil || int64(len(s.body)) <= *bounds.BodyBytes
}

func (s *shape) fillField(class *policyrecord.Class, members map[string]any) bool {
	switch field, records := class.Field, class.Bounds.Records; {
	case field == nil:
	case field.In == "header":
		name := http.CanonicalHeaderKey(field.Name)
		s.header.Set(name, fieldValue)
		// The suite needs these for itself, and changes them between requests.
		return !slices.Contains([]string{"Authorization", "X-Api-Key", "Cookie", "Idempotency-Key", "Accept-Language", flightHeader}, name)
	case field.In == "query", records != nil && records.Path == "":
		s.query = url.Values{field.Name: {fieldValue}}.Encode()
	default:
		return put(members, field.Name, fieldValue)
	}
	return true
}

func (s *shape) fillBody(bound *policyrecord.RecordsBound, records int64, members map[string]any) bool {
	var document any = members
	switch {
	case bound == nil && len(members) == 0:
		return true
	case bound == nil:
	case bound.Path == "" && len(members) == 0:
		document = make([]int, records)
	case bound.Path == "", !put(members, bound.Path, make([]int, records)):
		return false
	}
	s.body, _ = json.Marshal(document) // It holds nothing that cannot be.
	s.header.Set("Content-Type", "application/json")
	return true
}

// put returns false if another value is in the way.
func put(members map[string]any, path string, value any) bool {
	name, rest, nested := strings.Cut(path, ".")
	if members[name] == nil && !nested {
		members[name] = value
		return true
	}
	if members[name] == nil {
		members[name] = map[string]any{}
	}
	inner, isObject := members[name].(map[string]any)
	return nested && isObject && put(inner, rest, value)
}

// estimate follows docs/policy/spending.md#the-estimate: a token for each byte at the dearest price of input, and one of output.
func (s *shape) estimate(spend *policyrecord.Spend, records int64) policyrecord.Money {
	const tokensPerPrice = 1_000_000
	total := product(int64(spend.Reserve), 1)
	if spend.PerRecord {
		total = product(int64(spend.Reserve), records)
	}
	if len(spend.Models) > 0 {
		price := spend.Price(strings.Replace(spend.Models[0].Model, "*", "sample", 1))
		tokens := product(int64(len(s.body)), int64(max(price.Input, price.CacheRead, price.CacheWrite)))
		if !strings.HasSuffix(s.path, "/embeddings") {
			tokens.Add(tokens, big.NewInt(int64(price.Output)))
		}
		if tokens.Div(tokens.Add(tokens, big.NewInt(tokensPerPrice-1)), big.NewInt(tokensPerPrice)); tokens.Cmp(total) > 0 {
			total = tokens
		}
	}
	if total.Cmp(big.NewInt(int64(policyrecord.MaxMoney))) > 0 {
		return policyrecord.MaxMoney
	}
	return policyrecord.Money(total.Int64())
}
