package tenant

import "encoding/json"

// storedImport is an ImportFile between its preview and its confirmation, which another replica may take.
type storedImport struct {
	Ignored []string          `json:"ignored,omitempty"`
	Rows    []storedImportRow `json:"rows"`
}

type storedImportRow struct {
	Number     int          `json:"row"`
	ID         string       `json:"id"`
	Name       string       `json:"name,omitempty"`
	Plan       string       `json:"plan,omitempty"`
	Language   string       `json:"language,omitempty"`
	Kind       Kind         `json:"kind,omitempty"`
	BillingDay int          `json:"day,omitempty"`
	KeyColumn  importColumn `json:"column,omitempty"`
	Digest     []byte       `json:"digest,omitempty"`
	KeyName    string       `json:"key_name,omitempty"`
	User       string       `json:"user,omitempty"`
	Test       string       `json:"test,omitempty"`
	Contact    string       `json:"contact,omitempty"`
}

// MarshalJSON refuses a file with problems, which would otherwise come back as its good rows alone.
func (f *ImportFile) MarshalJSON() ([]byte, error) {
	if f.problems.Total > 0 {
		return nil, &f.problems
	}
	stored := storedImport{Ignored: f.ignored, Rows: make([]storedImportRow, len(f.rows))}
	for i := range f.rows {
		r := &f.rows[i]
		stored.Rows[i] = storedImportRow{r.number, r.id, r.name, r.plan, r.language, r.kind, r.billingDay, r.keyColumn, nil, r.keyName, r.user, r.test, r.contact}
		if r.digest != (Digest{}) {
			stored.Rows[i].Digest = r.digest[:]
		}
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (f *ImportFile) UnmarshalJSON(data []byte) error {
	var stored storedImport
	err := json.Unmarshal(data, &stored)
	*f = ImportFile{ignored: stored.Ignored, rows: make([]importRow, len(stored.Rows))}
	for i, r := range stored.Rows {
		f.rows[i] = importRow{r.Number, r.ID, r.Name, r.Plan, r.Language, r.Kind, r.BillingDay, r.KeyColumn, Digest{}, r.KeyName, r.User, r.Test, r.Contact}
		copy(f.rows[i].digest[:], r.Digest)
	}
	return err
}
