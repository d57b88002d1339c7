package node

import (
	"context"
	"errors"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// Source is the policy as the operator gives it on the command line. Each part counts only for
// what has changed in it since it was last given, so a restart undoes no edit made elsewhere.
type Source struct {
	// File is optional, and Name is how the audit log calls it.
	File *policyrecord.File
	Name string
	// Upstream is optional, and replaces the file's.
	Upstream string
}

// ErrNoPolicy is returned for an empty Source when the store has no policy either.
var ErrNoPolicy = errors.New("there is no policy yet: give your API's address with --upstream URL, or a policy file with --config FILE")

const (
	upstreamPath = "deployment.upstream"
	modePath     = "deployment.mode"
	// lastUpstreamKey holds the Source.Upstream that was last given without a file.
	lastUpstreamKey = "upstream-flag"
)

// Apply publishes what has changed in a source. If it fails, the live policy stays as it was. So it
// does if the gate holds the file, which is logged and is no error.
func (n *Node) Apply(ctx context.Context, source Source) error {
	switch {
	case source.File != nil:
		return n.applyFile(ctx, source)
	case source.Upstream != "":
		return n.applyUpstream(ctx, source.Upstream)
	case n.Publisher.Live() == nil:
		return ErrNoPolicy
	}
	return nil
}

// applyAtStart gives a node that needs no upstream, and has no policy, one that only observes.
func (n *Node) applyAtStart(ctx context.Context, options Options) error {
	if err := n.Publisher.ExpireEmergencies(ctx); err != nil {
		return err
	}
	err := n.Apply(ctx, options.Policy)
	if errors.Is(err, ErrNoPolicy) && options.UpstreamOptional {
		_, err = n.Publisher.Publish(ctx, records.Actor{Kind: records.ActorCLI, Name: "first start"}, observeOnly())
	}
	return err
}

// observeOnly is the policy of a server that was given none. Its mode ends with the first file, or
// that file's limits would enforce nothing unless it stated the default.
func observeOnly() publish.Edit {
	return publish.Edit{Settings: policyrecord.Settings{modePath: {Text: string(policyrecord.Observe)}}, Assumed: []string{modePath}}
}

func (n *Node) applyFile(ctx context.Context, source Source) error {
	file := *source.File
	if source.Upstream != "" {
		file.Settings = file.Settings.Clone()
		if problems := file.Settings.Set(upstreamPath, source.Upstream); problems != nil {
			return problems
		}
	}
	result, err := n.Publisher.ApplyFile(ctx, records.Actor{Kind: records.ActorFile, Name: source.Name}, &file)
	if held, is := errors.AsType[*publish.Held](err); is {
		n.LogHeld(held)
		return nil
	}
	if _, invalid := errors.AsType[policyrecord.Problems](err); invalid && n.Publisher.Live() != nil {
		n.Log.Warn("the file is applied over the stored policy, which keeps what was set in the console: " +
			"to see that policy, serve without --config and run falaj export")
	}
	for _, kept := range result.Kept {
		n.Log.Info("a setting changed elsewhere differs from the file, and stays", "setting", kept.Path)
	}
	for _, warning := range phrase.Warnings(n.Catalogue.Printer(locales.English), result.Warnings) {
		n.Log.Warn(warning)
	}
	for _, path := range result.Conflicts {
		n.Log.Warn("the file's new value replaces one that was set elsewhere", "setting", path)
	}
	return err
}

// applyUpstream changes the upstream and nothing else. With no policy yet, it starts one that
// only observes.
func (n *Node) applyUpstream(ctx context.Context, upstream string) error {
	last, err := records.Read(ctx, n.Records, func(r records.Reader) ([]byte, error) { return r.Get(lastUpstreamKey) })
	if err == nil {
		err = n.feed.CatchUp(ctx) // A replica that started beside this one may have just published it.
	}
	if err != nil || string(last) == upstream {
		return err
	}
	edit := observeOnly()
	if live := n.Publisher.Live(); live != nil {
		edit.Base, edit.Settings = live.Number, live.Settings.Clone()
	}
	if problems := edit.Settings.Set(upstreamPath, upstream); problems != nil {
		return problems
	}
	if _, err := n.Publisher.Publish(ctx, records.Actor{Kind: records.ActorCLI, Name: "--upstream"}, edit); err != nil {
		return err
	}
	return n.Records.Update(ctx, []string{lastUpstreamKey}, func(tx records.Tx) error {
		return tx.Put(lastUpstreamKey, []byte(upstream))
	})
}
