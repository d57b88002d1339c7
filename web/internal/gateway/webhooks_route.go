package gateway

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	webhooksPath = OwnPrefix + "webhooks"
	// A pace is a few bytes, which have this long to arrive.
	maxPaceBodyBytes = 1 << 10
	paceBodyTimeout  = 10 * time.Second
)

// callersDestination leaves out the URL's path and an attempt's detail, since any of the tenant's
// users may ask.
type callersDestination struct {
	ID          string            `json:"id"`
	Name        string            `json:"name,omitempty"`
	Address     string            `json:"address"`
	Pace        policyrecord.Rate `json:"pace"`
	MaxPace     policyrecord.Rate `json:"max_pace"`
	Health      delivery.Health   `json:"health"`
	Waiting     int64             `json:"waiting"`
	Failed      int64             `json:"failed"`
	LastAttempt time.Time         `json:"last_attempt,omitzero"`
	LastStatus  int               `json:"last_status,omitempty"`
	LastCause   delivery.Cause    `json:"last_cause,omitempty"`
}

func describeDestination(r delivery.Report) callersDestination {
	return callersDestination{r.ID, r.Name, r.Address(), r.Pace, r.MaxPace, r.Health, r.Waiting, r.Failed, r.Last.At, r.Last.Status, r.Last.Cause}
}

func (g *Gateway) routeWebhooks(queue *delivery.Queue) {
	serve := func(answer func(*exchange, *delivery.Queue) (any, error)) echo.HandlerFunc {
		return echo.WrapHandler(g.forCaller(func(x *exchange) { x.answerWebhooks(queue, answer) }))
	}
	preflight := func(c echo.Context) error {
		c.Response().Header().Set("Access-Control-Allow-Methods", "GET, PUT")
		return g.allowPreflight(c)
	}
	g.own.GET(webhooksPath, serve((*exchange).listDestinations))
	g.own.PUT(webhooksPath+"/:id", serve((*exchange).setPace))
	g.own.OPTIONS(webhooksPath, preflight)
	g.own.OPTIONS(webhooksPath+"/:id", preflight)
}

func (x *exchange) listDestinations(queue *delivery.Queue) (any, error) {
	page, err := queue.DestinationsOf(x.request.Context(), x.asked.Caller.Tenant.ID, records.PageRequest{Limit: records.MaxPageSize})
	items := make([]callersDestination, len(page.Items))
	for i, report := range page.Items {
		items[i] = describeDestination(report)
	}
	return map[string]any{"items": items}, err
}

func (x *exchange) setPace(queue *delivery.Queue) (any, error) {
	r := x.request
	// A browser sends cookies, and a saved Basic password, whichever page asks it to.
	listed := slices.Contains(x.asked.Version.Policy.Deployment.CORSOrigins, first(r.Header, "Origin"))
	scheme, _, _ := strings.Cut(first(r.Header, "Authorization"), " ")
	ambient := x.proof.Credential == policyrecord.CredentialCookie || r.Header["X-Api-Key"] == nil && !strings.EqualFold(scheme, "Bearer")
	if ambient && !listed && new(http.CrossOriginProtection).Check(r) != nil {
		return nil, &records.Error{Kind: errNotForCaller, Code: "cross_site"}
	}
	x.limitReading(time.Now().Add(paceBodyTimeout))
	var body struct{ Pace string }
	decoder := json.NewDecoder(io.LimitReader(r.Body, maxPaceBodyBytes))
	if decoder.DisallowUnknownFields(); decoder.Decode(&body) != nil {
		return nil, records.Invalid("pace_body", nil)
	}
	changed, err := queue.SetOwnPace(r.Context(), x.asked.Caller.Tenant.ID, strings.TrimPrefix(r.URL.Path, webhooksPath+"/"), body.Pace)
	if err != nil {
		return nil, err
	}
	report, err := queue.Report(r.Context(), changed)
	if err != nil {
		return nil, err
	}
	return describeDestination(report), nil
}

var errNotForCaller = errors.New("not for this caller")

func (x *exchange) answerWebhooks(queue *delivery.Queue, answer func(*exchange, *delivery.Queue) (any, error)) {
	x.setAnswerHeaders()
	status := http.StatusOK
	var body any
	var err error = &records.Error{Kind: errNotForCaller, Code: "test_key_forbidden"}
	if !x.asked.Caller.Test {
		body, err = answer(x, queue)
	}
	if err != nil {
		status, body = x.webhooksProblem(err)
	}
	x.ResponseWriter.WriteHeader(status)
	_ = json.NewEncoder(x.ResponseWriter).Encode(body) // A caller who has left needs no answer.
}

func (x *exchange) webhooksProblem(err error) (status int, problem map[string]any) {
	header := x.Header()
	coded, isCoded := errors.AsType[*records.Error](err)
	tooSoon, isTooSoon := errors.AsType[*delivery.TooSoonError](err)
	switch {
	case isTooSoon:
		status, coded = http.StatusTooManyRequests, &records.Error{Code: "pace_too_often"}
		header.Set("Retry-After", strconv.FormatInt(wholeSeconds(tooSoon.Wait), 10))
	case !isCoded:
		status, coded = http.StatusServiceUnavailable, &records.Error{Code: "webhooks_unavailable"}
		if x.request.Context().Err() == nil {
			x.gateway.log.Warn("a customer's call about its webhooks failed", "cause", err)
		}
	case errors.Is(err, errNotForCaller):
		status = http.StatusForbidden
	case errors.Is(err, records.ErrNotFound):
		status = http.StatusNotFound
	default:
		status = http.StatusUnprocessableEntity
	}
	language := x.language()
	printer, args := x.gateway.wording.catalogue.Printer(language), locales.Args{}
	for name, value := range coded.Args {
		if text, isText := value.(string); isText && language.Direction() == "rtl" {
			value = locales.IsolateLTR(text)
		}
		args[name] = value
	}
	header.Set("Content-Type", "application/problem+json")
	header.Set("Content-Language", string(language))
	header.Set(reasonHeader, coded.Code)
	return status, map[string]any{
		"status": status, "code": coded.Code, "title": printer.Text("webhooks.refused", nil), "detail": printer.Text(coded.MessageKey(), args),
	}
}
