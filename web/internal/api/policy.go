package api

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
)

func (a *api) policyCalls() {
	register(a, givingFile(operation("GET /policy", support, "get-policy", "The live policy, as a policy file")), a.getPolicy)
	register(a, holdable(takingFile(operation("PUT /policy", admin, "put-policy", "Make the live policy what the body says"))), a.putPolicy)
	register(a, holdable(takingFile(operation("POST /policy/apply", admin, "apply-policy",
		"Change only what has changed in a policy file since one was last applied"))), a.applyPolicy)
}

const yamlType = "application/yaml"

func fileContent() map[string]*huma.MediaType {
	return map[string]*huma.MediaType{
		"application/json": {Schema: &huma.Schema{Type: huma.TypeObject}},
		yamlType:           {Schema: &huma.Schema{Type: huma.TypeString}},
	}
}

// takingFile leaves the body to the policy's own parser, which knows the line of each problem.
func takingFile(op huma.Operation) huma.Operation {
	op.RequestBody, op.SkipValidateBody = &huma.RequestBody{Description: "A policy file.", Content: fileContent()}, true
	return op
}

func givingFile(op huma.Operation) huma.Operation {
	op.Responses = map[string]*huma.Response{"200": {Description: "A policy file.", Content: fileContent()}}
	return op
}

func entityTag(version uint64) string { return fmt.Sprintf(`"%d"`, version) }

type getPolicyInput struct {
	Format  string `query:"format" enum:"json,yaml" doc:"By default YAML if Accept asks for it, and otherwise JSON."`
	Tenants bool   `query:"tenants" doc:"Add the tenants as the last file listed them, so that applying the answer changes none. Their key digests need the admin role."`
	Accept  string `header:"Accept" hidden:"true"`
}

type fileOutput struct {
	ETag        string `header:"ETag" doc:"The live version, for If-Match."`
	ContentType string `header:"Content-Type" hidden:"true"`
	Body        []byte
}

func (a *api) getPolicy(c *call, in *getPolicyInput) (_ *fileOutput, err error) {
	live := a.Publisher.Live()
	var tenants []policyrecord.TenantEntry
	if in.Tenants {
		if tenants, err = a.Tenants.FileEntries(c); err != nil {
			return nil, err
		}
	}
	// Leaving the digests out would give a file that revokes every key.
	if !c.token.Role.Covers(admin) && slices.ContainsFunc(tenants, func(t policyrecord.TenantEntry) bool { return len(t.Keys) > 0 }) {
		return nil, c.refuse(http.StatusForbidden, "digests_forbidden", nil)
	}
	if in.Format == "yaml" || in.Format == "" && strings.Contains(in.Accept, "yaml") {
		return &fileOutput{entityTag(live.Number), yamlType, exportYAML(live.Settings, tenants)}, nil
	}
	data, err := exportJSON(live.Settings, tenants)
	return &fileOutput{entityTag(live.Number), "application/json", data}, err
}

// FileInput is the input of a call that takes a policy file.
type FileInput struct {
	IfMatch string `header:"If-Match" doc:"An ETag of the policy. If that version is no longer live, the answer is 412."`
	DryRun  bool   `query:"dry_run" doc:"Say what would change, and change nothing."`
	RawBody []byte `contentType:"application/yaml"`
	Urgent
}

// Resolve refuses a safeguard that is present and empty, as an unset shell variable leaves it.
// Taken for absent, it would let the change through.
func (in *FileInput) Resolve(ctx huma.Context) (faults []error) {
	r, _ := humago.Unwrap(ctx)
	faults = in.Urgent.Resolve(ctx)
	if slices.Contains(r.URL.Query()["dry_run"], "") && !in.DryRun {
		faults = append(faults, &huma.ErrorDetail{Location: "query.dry_run", Message: "empty"})
	}
	if slices.Contains(r.Header.Values("If-Match"), "") {
		faults = append(faults, &huma.ErrorDetail{Location: "header.If-Match", Message: "empty"})
	}
	return faults
}

// readFile parses the body, and returns the version that the change starts from. If the change is
// strict, that version must still be live when it is stored.
func (a *api) readFile(in FileInput) (file *policyrecord.File, base uint64, strict bool, err error) {
	base, strict = a.Publisher.Live().Number, in.IfMatch != "" && in.IfMatch != "*"
	if strict {
		// A proxy that compresses may weaken the tag, and a shell may take its quotes.
		expected, err := strconv.ParseUint(strings.Trim(strings.TrimPrefix(in.IfMatch, "W/"), `"`), 10, 64)
		if err != nil {
			return nil, 0, false, records.Invalid("if_match_invalid", nil)
		}
		if expected != base {
			return nil, 0, false, records.Conflict("version_changed", records.Args{"Base": expected, "Version": base})
		}
	}
	file, err = parsePolicy(in.RawBody)
	return file, base, strict, err
}

func (a *api) applyPolicy(c *call, in *FileInput) (*publicationOutput, error) {
	file, base, strict, err := a.readFile(*in)
	if err != nil {
		return nil, err
	}
	if in.DryRun {
		result, err := a.Publisher.PreviewFile(c, c.actor(), file, in.option())
		return a.published(c, result, true, err)
	}
	return a.submit(c, func() (publish.Result, error) {
		if strict {
			return a.Publisher.ApplyFileAt(c, c.actor(), file, base, in.option())
		}
		return a.Publisher.ApplyFile(c, c.actor(), file, in.option())
	})
}

type putPolicyInput struct {
	FileInput
	Noting
}

// putPolicy is an edit, like one made in the console: it does not count as applying a file, so
// the next apply of an unchanged file does not undo it.
func (a *api) putPolicy(c *call, in *putPolicyInput) (*publicationOutput, error) {
	file, base, strict, err := a.readFile(in.FileInput)
	if err != nil {
		return nil, err
	}
	if len(file.Tenants) > 0 {
		if result, err := a.putTenants(c, file, base, in.FileInput); err != nil || len(result.Tenants) > 0 {
			return a.published(c, result, in.DryRun, err)
		}
	}
	edit := publish.Edit{Base: base, Settings: file.Settings, Note: in.Note, Strict: strict}
	if in.DryRun {
		result, err := a.Publisher.Preview(c, c.actor(), edit, in.option())
		return a.published(c, result, true, err)
	}
	return a.submit(c, func() (publish.Result, error) { return a.Publisher.Publish(c, c.actor(), edit, in.option()) })
}

// putTenants applies a body as a file if it changes tenants, since only a file changes them
// together with the policy. It does nothing otherwise. Tenants that the body omits stay as they are.
func (a *api) putTenants(c *call, file *policyrecord.File, base uint64, in FileInput) (publish.Result, error) {
	earlier, err := a.Tenants.FileEntries(c)
	if err != nil {
		return publish.Result{}, err
	}
	listed := map[string]bool{}
	for _, entry := range file.Tenants {
		listed[entry.ID] = true
	}
	file.Tenants = append(file.Tenants, slices.DeleteFunc(earlier, func(t policyrecord.TenantEntry) bool { return listed[t.ID] })...)
	preview, err := a.Publisher.PreviewFile(c, c.actor(), file, in.option())
	switch {
	case err != nil || len(preview.Tenants) == 0:
		return preview, err
	case len(preview.Kept) > 0:
		paths := each(preview.Kept, func(kept change.Change) string { return kept.Path })
		return preview, records.Conflict("tenants_with_edits", records.Args{"Fields": strings.Join(paths, ", ")})
	case in.DryRun:
		return preview, nil
	}
	return a.desk().Submit(c, c.actor(), func() (publish.Result, error) { return a.Publisher.ApplyFileAt(c, c.actor(), file, base, in.option()) })
}
