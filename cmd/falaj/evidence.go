package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

type evidenceCommand struct {
	Release evidenceReleaseCommand `cmd:"" help:"Pin the live policy and its evidence under a name, for good; exit 3 if the suite did not pass."`
	List    evidenceListCommand    `cmd:"" help:"List a running server's releases, newest first."`
	Export  evidenceExportCommand  `cmd:"" help:"Save a release as a signed zip, with its reports."`
	Key     evidenceKeyCommand     `cmd:"" help:"Print the public key that checks a running server's bundles."`
	Verify  evidenceVerifyCommand  `cmd:"" help:"Check a bundle against a public key, offline; exit 1 unless it is intact."`
}

type evidenceReleaseCommand struct {
	Name          string `arg:"" help:"The release's name, in any script."`
	Note          string `placeholder:"TEXT" help:"What it is for."`
	PolicyVersion uint64 `placeholder:"N" help:"Release nothing unless this version is the live one."`
	remote
}

func (c *evidenceReleaseCommand) Run(ctx context.Context) error {
	body, _ := json.Marshal(map[string]any{"name": c.Name, "note": c.Note, "policy_version": c.PolicyVersion})
	fmt.Fprintln(os.Stderr, "Making the release, which may run the acceptance suite.")
	data, err := c.send(ctx, remoteCall{method: http.MethodPost, path: "/releases", body: body})
	if err != nil {
		return err
	}
	var made struct {
		evidence.Summary
		Headline string
		Points   []struct{ Label, Text string }
	}
	switch {
	case json.Unmarshal(data, &made) != nil:
		return c.errUnreadable()
	case c.JSON:
		err = printJSON(json.RawMessage(data))
	default:
		fmt.Printf("Released policy version %d as %s.\n%s\n", made.Version, made.Name, made.Headline)
		for _, point := range made.Points {
			fmt.Printf("  %s: %s\n", point.Label, point.Text)
		}
	}
	if err == nil && made.Outcome != evidence.SuitePassed {
		return exitStatus(3)
	}
	return err
}

type releaseList struct {
	Items []evidence.Summary `json:"items"`
	Next  string             `json:"next,omitempty"`
}

func (r *remote) releases(ctx context.Context, query url.Values) (listed releaseList, err error) {
	err = r.decode(ctx, &listed, remoteCall{path: "/releases", query: query})
	return listed, err
}

type evidenceListCommand struct{ remote }

func (c *evidenceListCommand) Run(ctx context.Context) error {
	all := releaseList{Items: []evidence.Summary{}}
	for query := (url.Values{"limit": {"1000"}}); ; {
		listed, err := c.releases(ctx, query)
		if err != nil {
			return err
		}
		if all.Items = append(all.Items, listed.Items...); listed.Next == "" {
			break
		}
		query.Set("cursor", listed.Next)
	}
	if c.JSON {
		return printJSON(all)
	}
	if len(all.Items) == 0 {
		fmt.Println(errNoRelease)
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NUMBER\tMADE\tPOLICY\tSUITE\tEMERGENCY\tNAME")
	for _, r := range all.Items {
		emergency := map[bool]string{true: "yes", false: "no"}[r.Emergency]
		fmt.Fprintf(table, "%d\t%s\t%d\t%s\t%s\t%s\n", r.Number, r.Made.Format(backupTime), r.Version, outcomeWords(r.Outcome), emergency, r.Name)
	}
	return table.Flush()
}

func outcomeWords(outcome evidence.Outcome) string {
	return strings.ReplaceAll(string(outcome), "_", " ")
}

var errNoRelease = errors.New("no release has been made: make one with falaj evidence release NAME")

type evidenceExportCommand struct {
	Name   string `arg:"" optional:"" help:"The release's name. By default the latest is exported."`
	Output string `short:"o" placeholder:"FILE" help:"The file to write, or - for standard output. By default falaj-release-NUMBER.zip."`
	remote
}

func (c *evidenceExportCommand) Run(ctx context.Context) error {
	listed, err := c.releases(ctx, url.Values{"name": {c.Name}, "limit": {"1"}})
	switch {
	case err != nil:
		return err
	case len(listed.Items) == 0 && c.Name == "":
		return errNoRelease
	case len(listed.Items) == 0:
		return fmt.Errorf("no release is named %q: falaj evidence list has their names", c.Name)
	}
	r := listed.Items[0]
	var bundle bytes.Buffer
	if _, err := c.exchange(ctx, remoteCall{path: fmt.Sprintf("/releases/%d/bundle", r.Number)}, &bundle); err != nil {
		return err
	}
	file := cmp.Or(c.Output, r.FileName())
	if file == "-" {
		_, err := bundle.WriteTo(os.Stdout)
		return err
	}
	if err := writeUnlessOther(file, bundle.Bytes()); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(map[string]any{"file": file, "sha256": fmt.Sprintf("%x", sha256.Sum256(bundle.Bytes())), "release": r})
	}
	fmt.Printf("Wrote %s: release %s, of policy version %d. Acceptance suite: %s.\n", file, r.Name, r.Version, outcomeWords(r.Outcome))
	return nil
}

// writeUnlessOther replaces nothing: a file of that name may be another deployment's release.
func writeUnlessOther(name string, content []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		if info, err := os.Stat(name); err == nil && info.Size() == int64(len(content)) {
			if existing, _ := os.ReadFile(name); bytes.Equal(existing, content) {
				return nil
			}
		}
		return fmt.Errorf("%s exists and holds something else: name another file with --output", name)
	}
	if err == nil {
		_, err = file.Write(content)
		if err = errors.Join(err, file.Close()); err != nil {
			_ = os.Remove(name)
		}
	}
	if err != nil {
		return fmt.Errorf("%s cannot be written (%w): name another file with --output", name, rootCause(err))
	}
	return nil
}

type evidenceKeyCommand struct{ remote }

func (c *evidenceKeyCommand) Run(ctx context.Context) error {
	return report(ctx, &c.remote, remoteCall{path: "/releases/key"}, func(key struct{ PEM string }) { fmt.Print(key.PEM) })
}
