package api

import (
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// policyDocument is a policy inside a JSON body: an object, or in a request also a file's text.
type policyDocument struct{ json.RawMessage }

func documentOf(settings policyrecord.Settings) policyDocument {
	return policyDocument{settings.JSON()}
}

func (policyDocument) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Description: "A policy file, as an object. A request may give its YAML as a string instead."}
}

func (d policyDocument) parse() (*policyrecord.File, error) {
	var text string
	if json.Unmarshal(d.RawMessage, &text) == nil {
		return parsePolicy([]byte(text))
	}
	return parsePolicy(d.RawMessage)
}

func parsePolicy(data []byte) (*policyrecord.File, error) {
	file, problems := policyrecord.Parse("", data)
	return file, problems.Err()
}
