// Package release makes releases and exports them, for the console, the admin API and the demo
// alike. It is not a supported Go API.
//
// Invariants:
//   - A bundle is made from its release and the signing key alone, so one binary always exports the
//     same bytes for it.
//   - Nothing is sent until the bundle is whole.
package release

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/records"
	shelved "github.com/falaj-gateway/falaj/enforce/release"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/views/report"
	"github.com/falaj-gateway/falaj/web/internal/approval"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// ContentType is that of a bundle.
const ContentType = "application/zip"

// Request asks for a release of the live version.
type Request = shelved.Request

// Desk is a node's releases.
type Desk struct {
	shelved.Shelf
	node *node.Node
}

// Of returns a node's desk.
func Of(n *node.Node) Desk {
	return Desk{shelved.Shelf{Store: n.Records, Clock: n.Clock, Publisher: n.Publisher}, n}
}

// Make makes a release, and runs the acceptance suite for it if need be.
func (d Desk) Make(ctx context.Context, actor records.Actor, request Request) (evidence.Release, error) {
	suite := func(ctx context.Context, subject evidence.Subject) (*evidence.Run, error) {
		runner := approval.Of(d.node)
		done, err := runner.Start(actor, subject)
		if err != nil {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-done:
		}
		progress, run, err := runner.Suite(ctx, subject)
		if progress.State == approval.Broken {
			return nil, errors.New(progress.Cause)
		}
		return run, err
	}
	return d.Shelf.Make(ctx, actor, request, shelved.Means{Binary: d.node.Version, Census: d.node.Census(), Secrets: d.node.Secrets(), Suite: suite})
}

// Bundle returns a release as a signed zip.
func (d Desk) Bundle(ctx context.Context, r evidence.Release) ([]byte, error) {
	key, err := d.Key(ctx)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	packer := evidence.Pack(&out, r, key)
	add := func(name string, content []byte, failure error) {
		if err = cmp.Or(err, failure); err == nil {
			err = packer.Add(name, content)
		}
	}
	for _, language := range locales.Languages() {
		html, failure := report.HTML(ctx, d.node.Catalogue.Printer(language), r, evidence.PublicKeyOf(key))
		add(report.FileName(language), html, failure)
	}
	encoded, failure := json.MarshalIndent(r, "", "  ")
	add("release.json", append(encoded, '\n'), failure)
	add("policy.yaml", r.Settings.YAML(), nil)
	for _, shown := range r.Attached() {
		if file := shown.Attachment; err == nil && !slices.Contains(r.Absent, file.Path()) {
			content, failure := records.Read(ctx, d.Store, func(r records.Reader) ([]byte, error) { return capacity.Attachment(r, file.SHA256) })
			add(file.Path(), content, failure)
		}
	}
	if err == nil {
		err = packer.Sign()
	}
	return out.Bytes(), err
}

// Send answers with the bundle of a release. If it returns an error, it has written nothing.
func (d Desk) Send(ctx context.Context, w http.ResponseWriter, number uint64) error {
	r, err := d.Get(ctx, number)
	if err != nil {
		return err
	}
	bundle, err := d.Bundle(ctx, r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", ContentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(bundle)))
	w.Header().Set("Content-Disposition", `attachment; filename="`+r.FileName()+`"`)
	_, _ = w.Write(bundle) // The reader learns of a failure from the length.
	return nil
}
