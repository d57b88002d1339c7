package publish

import (
	"context"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Version is a policy as it was published.
type Version struct {
	Number uint64        `json:"number"`
	Time   time.Time     `json:"time"`
	Actor  records.Actor `json:"actor"`
	Note   string        `json:"note,omitempty"`
	// Restores is the number of the version that this one brought back, or zero.
	Restores uint64                `json:"restores,omitempty"`
	Settings policyrecord.Settings `json:"settings"`
	// Basis is what let it go live.
	Basis evidence.Basis `json:"basis,omitzero"`
	// Provisional is set if it holds an emergency's raise, whether or not it made it.
	Provisional bool `json:"provisional,omitempty"`
	// Undoes is the emergency whose end made it, or zero.
	Undoes uint64 `json:"undoes,omitempty"`
	// Assumed lists the settings that the server chose for want of a policy, and that nobody has
	// changed since. A file replaces them, also by not stating them.
	Assumed []string `json:"assumed,omitempty"`
}

// Version returns the version with that number.
func (p *Publisher) Version(ctx context.Context, number uint64) (Version, error) {
	return records.Read(ctx, p.feed.Store(), func(r records.Reader) (Version, error) { return getVersion(r, number) })
}

// Versions lists the versions, newest first.
func (p *Publisher) Versions(ctx context.Context, request records.PageRequest) (records.Page[Version], error) {
	return records.Read(ctx, p.feed.Store(), func(r records.Reader) (records.Page[Version], error) {
		return records.List(r, records.Span{Prefix: versionPrefix, Reverse: true}, request, records.Decode[Version])
	})
}

// Headings is Versions without their settings, which take most of the time to read.
func (p *Publisher) Headings(ctx context.Context, request records.PageRequest) (records.Page[Version], error) {
	type heading struct {
		Version
		Settings struct{} `json:"settings"`
	}
	return records.Read(ctx, p.feed.Store(), func(r records.Reader) (records.Page[Version], error) {
		return records.List(r, records.Span{Prefix: versionPrefix, Reverse: true}, request, func(key string, value []byte) (Version, error) {
			read, err := records.Decode[heading](key, value)
			return read.Version, err
		})
	})
}

// VersionAt returns the version that was live at a time.
func (p *Publisher) VersionAt(ctx context.Context, at time.Time) (Version, error) {
	return records.Read(ctx, p.feed.Store(), func(r records.Reader) (found Version, err error) {
		highest, _, err := records.Get[uint64](r, liveKey)
		lowest, _, unread := records.Get[uint64](r, prunedKey)
		err = errors.Join(err, unread)
		// Most questions are about the present, so the newest is tried first.
		for next := highest; err == nil && lowest < highest; next = (lowest + highest + 1) / 2 {
			var middle Version
			if middle, err = getVersion(r, next); middle.Time.After(at) {
				highest = middle.Number - 1
			} else {
				found, lowest = middle, middle.Number
			}
		}
		if err == nil && found.Number == 0 {
			err = records.NotFound("no_version_then", nil)
		}
		return found, err
	})
}

func getVersion(r records.Reader, number uint64) (Version, error) {
	version, found, err := records.Get[Version](r, records.Numbered(versionPrefix, number))
	if err == nil && !found {
		err = records.NotFound("version_not_found", records.Args{"Version": number})
	}
	return version, err
}
