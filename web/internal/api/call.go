package api

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

// Who may make a call. An admin may call whatever support may.
const (
	support = access.Support
	admin   = access.Admin
)

const (
	securityScheme = "token"
	// A body that is larger gets 413, and one that takes longer to arrive 408.
	maxBodyBytes = policyrecord.MaxFileBytes
	bodyTimeout  = time.Minute
)

// call is one request as its handler sees it, and that request's context.
type call struct {
	context.Context
	token   access.Token
	printer *locales.Printer
	now     time.Time
	log     *slog.Logger
}

type callKey struct{}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

func (c *call) actor() records.Actor { return c.token.Actor() }

// operation describes a call. The route is a method and a path below the prefix.
func operation(route string, who access.Role, id, summary string) huma.Operation {
	method, path, _ := strings.Cut(route, " ")
	group, _, _ := strings.Cut(path[1:], "/")
	return huma.Operation{
		Method: method, Path: path, OperationID: id, Summary: summary, Tags: []string{group},
		Security:     []map[string][]string{{securityScheme: {string(who)}}},
		MaxBodyBytes: maxBodyBytes, BodyReadTimeout: bodyTimeout,
	}
}

// forApplications opens a call to tokens of the application role as well.
func forApplications(op huma.Operation) huma.Operation {
	op.Security = append(op.Security, map[string][]string{securityScheme: {string(access.Application)}})
	return op
}

// creating makes a call answer 201.
func creating(op huma.Operation) huma.Operation {
	op.DefaultStatus = http.StatusCreated
	return op
}

// answer adds a call whose handler returns the body. In has huma's tags and Body field. Any error
// may be returned: problemOf words it.
func answer[In, Body any](a *api, op huma.Operation, handle func(*call, *In) (Body, error)) {
	register(a, op, func(c *call, in *In) (*struct{ Body Body }, error) {
		body, err := handle(c, in)
		return &struct{ Body Body }{body}, err
	})
}

// perform adds a call that answers 204.
func perform[In any](a *api, op huma.Operation, handle func(*call, *In) error) {
	register(a, op, func(c *call, in *In) (*struct{}, error) { return nil, handle(c, in) })
}

// register adds a call whose Out has huma's header, Status and Body fields.
func register[In, Out any](a *api, op huma.Operation, handle func(*call, *In) (*Out, error)) {
	op.Middlewares = append(op.Middlewares, func(ctx huma.Context, next func(huma.Context)) {
		c := callOf(ctx.Context())
		r, w := humago.Unwrap(ctx)
		if !slices.ContainsFunc(op.Security, func(way map[string][]string) bool { return c.token.Role.Covers(access.Role(way[securityScheme][0])) }) {
			writeJSON(w, http.StatusForbidden, problemType, c.refuse(http.StatusForbidden, "forbidden", nil))
			return
		}
		leave, err := a.uploads.Await(r, op.MaxBodyBytes)
		if err != nil {
			writeJSON(w, http.StatusRequestTimeout, problemType, c.refuse(http.StatusRequestTimeout, "body_incomplete", nil))
			return
		}
		defer leave()
		next(ctx)
	})
	huma.Register(a.huma, op, func(ctx context.Context, in *In) (*Out, error) {
		c := callOf(ctx)
		out, err := handle(c, in)
		if err != nil {
			return nil, c.problemOf(err)
		}
		return out, nil
	})
	describeHeld(op)
}

// streamed is the answer of a call that writes its own headers and body.
func streamed(serve func(http.ResponseWriter)) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		_, w := humago.Unwrap(ctx)
		serve(w)
	}}
}
