package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
	"github.com/falaj-gateway/falaj/web/internal/identity"
)

// Identity is a caller whom the service has verified. Only Tenant is required.
type Identity struct {
	// Tenant is an id of printable ASCII with no space, slash or brace. A tenant is created when
	// it is first seen, with Name as what the console calls it.
	Tenant, Name string
	// User meets the limits by user.
	User string
	// Plan moves the tenant to that plan of the policy whenever it differs from the one last given.
	// A new tenant with none gets identity.default_plan.
	Plan string
	// Credential is what proved the caller, for the routes that name a kind. The default is Key.
	Credential Credential
}

// Credential is a kind of proof.
type Credential string

// The kinds of proof.
const (
	Key    Credential = "key"
	JWT    Credential = "jwt"
	Cookie Credential = "cookie"
)

// WithIdentity returns the request as one from a verified caller. Use it in the service's own
// authentication, outside the middleware, which then asks neither the policy's JWT issuer nor its
// lookup. With an empty Tenant it returns r, whose caller the policy then identifies as usual.
func WithIdentity(r *http.Request, verified Identity) *http.Request {
	if verified.Tenant == "" {
		return r
	}
	proof := identity.Stated(verified.Tenant, verified.User, verified.Plan, verified.Name, policyrecord.Credential(cmp.Or(verified.Credential, Key)))
	return r.WithContext(gateway.Vouch(r.Context(), proof))
}

// Caller is whom a request was admitted for.
type Caller struct {
	// Tenant, Plan and User are empty where the caller has none, as in a public class.
	Tenant, Plan, User string
	// Class is the request's operation class, and RequestID its Falaj-Request-Id.
	Class, RequestID string
	// Test is set for a test key, and Service for one of the deployment's own services.
	Test, Service bool
}

// CallerFrom returns the caller of the request that ctx comes from. admitted is false if that
// request did not pass the middleware.
func CallerFrom(ctx context.Context) (caller Caller, admitted bool) {
	a := gateway.AdmittedIn(ctx)
	if a == nil {
		return Caller{}, false
	}
	caller = Caller{User: a.User, Class: a.Class, RequestID: a.ID, Test: a.Test}
	if of := a.Tenant; of != nil {
		caller.Tenant, caller.Plan, caller.Service = of.ID, of.Plan, of.Service
	}
	return caller, true
}

// Pending is the cost of work that ends later. It keeps the hold until the operation is settled
// through the admin API.
const Pending = "pending"

// ReportCost states what the request's work really cost: a decimal such as "0.30" in the deployment's
// currency, or Pending. Call it at any time before the handler returns; the last call stands. It has
// no effect in a class that does not spend. An amount that cannot be read is an error, and leaves the
// operation uncertain, with its hold.
func ReportCost(ctx context.Context, amount string) error {
	a := gateway.AdmittedIn(ctx)
	if a == nil {
		return errors.New("no cost can be reported: the context is not that of a request that passed Falaj's middleware")
	}
	if _, err := policyrecord.ParseMoney(amount); err != nil && amount != Pending {
		a.ReportCost("unreadable")
		return fmt.Errorf("the cost %q cannot be read: give a decimal such as 0.30, with no sign or currency", amount)
	}
	a.ReportCost(amount)
	return nil
}
