// Package failure gives each error that a person can act on its HTTP status, for the console and
// the admin API alike.
package failure

import (
	"errors"
	"net/http"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

// Status returns the status for an error: 500 if it is a fault of ours.
func Status(err error) int {
	_, coded := errors.AsType[*records.Error](err)
	_, invalid := errors.AsType[policyrecord.Problems](err)
	_, throttled := errors.AsType[*access.ThrottledError](err)
	switch {
	case throttled:
		return http.StatusTooManyRequests
	case errors.Is(err, access.ErrBusy), errors.Is(err, records.ErrOutcomeUnknown), errors.Is(err, records.ErrUnreachable):
		return http.StatusServiceUnavailable
	case !coded && !invalid:
		return http.StatusInternalServerError
	case errors.Is(err, records.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, records.ErrConflict):
		return http.StatusConflict
	}
	return http.StatusUnprocessableEntity
}
