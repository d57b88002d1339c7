package tenant

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/spreadsheet"
)

type importColumn string

const (
	columnID         importColumn = "id"
	columnName       importColumn = "name"
	columnPlan       importColumn = "plan"
	columnKey        importColumn = "key"
	columnDigest     importColumn = "key_sha256"
	columnLanguage   importColumn = "language"
	columnContact    importColumn = "contact"
	columnKind       importColumn = "kind"
	columnBillingDay importColumn = "billing_day"
	columnKeyName    importColumn = "key_name"
	columnUser       importColumn = "user"
	columnTest       importColumn = "test"
)

// columnTitles has each column under every title that it answers to, as plainWord writes them.
var columnTitles = byWord(map[importColumn]string{
	columnID:         "id, tenant id, المعرف, معرف, معرف الجهة",
	columnName:       "name, tenant name, الاسم, اسم, اسم الجهة",
	columnPlan:       "plan, plan name, الباقة, باقة, اسم الباقة, الخطة",
	columnKey:        "key, api key, المفتاح, مفتاح, مفتاح API",
	columnDigest:     "key_sha256, sha256, api key sha256, بصمة المفتاح, البصمة, بصمة SHA-256",
	columnLanguage:   "language, lang, اللغة, لغة, لغة رسائل الرفض",
	columnContact:    "contact, contact email, بريد التواصل",
	columnKind:       "kind, النوع, نوع الجهة",
	columnBillingDay: "billing_day, يوم الفوترة",
	columnKeyName:    "key_name, اسم المفتاح",
	columnUser:       "user, user id, المستخدم, معرف المستخدم",
	columnTest:       "test, اختبار, مفتاح اختبار, تجريبي",
})

// byWord turns lists of spellings into a table of what each one means.
func byWord[T comparable](spellings map[T]string) map[string]T {
	meanings := map[string]T{}
	for meaning, list := range spellings {
		for word := range strings.SplitSeq(list, ",") {
			meanings[plainWord(word)] = meaning
		}
	}
	return meanings
}

// plainWord is a title or a keyword without its letter case, spacing, signs and Arabic spelling.
func plainWord(text string) string {
	return string(slices.DeleteFunc(fold(nil, text), func(b byte) bool { return strings.IndexByte("_-.:*#\t\n", b) >= 0 }))
}

const (
	// maxTitleRows is how many rows that are not blank may stand above the header.
	maxTitleRows = 30
	// maxTitleBytes is above the longest title that a column answers to.
	maxTitleBytes = 80
	// maxIgnored is how many of the columns that are not read a result names.
	maxIgnored = 20
)

// importHeader is the row that names the columns.
type importHeader struct {
	row       int
	separator rune
	titles    []string
	// columns has an entry for each title, which is empty for one that is not read.
	columns []importColumn
	known   int
	// width also counts the empty cells at the end.
	width int
}

// findHeader takes the row and separator that give the most known titles.
func findHeader(text, separators string) (best importHeader, err error) {
	var fault spreadsheet.Row
	for _, separator := range separators {
		above := 0
		for row := range spreadsheet.Rows(text, separator) {
			if row.Fault != "" && row.Fault != "import_quotes" && fault.Fault == "" { // Quotes depend on the separator.
				fault = row
			}
			if header := readHeader(row, separator); header.known > best.known {
				best = header
			}
			if above++; above > maxTitleRows {
				break
			}
		}
	}
	switch {
	case fault.Fault != "" && (best.known == 0 || fault.Number == best.row):
		return best, refuseFile(fault.Number, fault.Fault, nil)
	case best.known == 0:
		return best, refuseFile(0, "import_no_header", nil)
	}
	return best, best.check()
}

func readHeader(row spreadsheet.Row, separator rune) importHeader {
	header := importHeader{row: row.Number, separator: separator, width: len(row.Cells)}
	for _, cell := range row.Cells[:spreadsheet.Filled(row.Cells)] {
		title := strings.ToValidUTF8(cell[:min(len(cell), maxTitleBytes)], "")
		column := columnTitles[plainWord(title)]
		if column != "" && !header.has(column) {
			header.known++
		}
		header.titles, header.columns = append(header.titles, title), append(header.columns, column)
	}
	return header
}

func (h importHeader) has(column importColumn) bool { return slices.Contains(h.columns, column) }

// keySlipped reports whether a separator in unquoted text may have pushed a row's key into the
// next column. If that one was empty, the row's extra cell is empty too, and shows nothing amiss.
func (h importHeader) keySlipped(cells []string) bool {
	at := slices.Index(h.columns, columnKey)
	return len(cells) > h.width && at > 0 && trim(cells[at+1]) != "" &&
		slices.Contains([]importColumn{columnName, columnKeyName, ""}, h.columns[at-1])
}

func (h importHeader) check() error {
	var found ImportError
	needsID := !h.has(columnID)
	for i, column := range h.columns {
		if column != "" {
			if first := slices.Index(h.columns, column); first < i {
				args := records.Args{"First": spreadsheet.ColumnLetter(first), "Second": spreadsheet.ColumnLetter(i)}
				found.add(ImportProblem{Row: h.row, Column: string(column), Code: "import_column_twice", Args: args})
			}
		} else if meant := h.nearMiss(h.titles[i]); meant != "" {
			needsID = needsID && meant != columnID
			found.add(ImportProblem{Row: h.row, Code: "import_near_miss", Args: records.Args{"Letter": spreadsheet.ColumnLetter(i), "Column": string(meant)}})
		}
		if found.Total > maxImportProblems {
			break
		}
	}
	if needsID {
		found.add(ImportProblem{Row: h.row, Code: "import_no_id"})
	}
	if found.Total > 0 {
		return &found
	}
	return nil
}

// nearMiss returns the column, of those that the file lacks, that a title was probably meant to be.
// To pass over such a column would import tenants without their plans or keys.
func (h importHeader) nearMiss(title string) (meant importColumn) {
	word := plainWord(title)
	for known, column := range columnTitles {
		if column != columnContact && !h.has(column) && isSlipFor(word, known) { // A "contract" is no slip.
			meant = min(cmp.Or(meant, column), column) // The same answer in any order of the map.
		}
	}
	holds := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(word, part) })
	}
	keyless := !h.has(columnKey) && !h.has(columnDigest)
	switch {
	case meant != "":
		return meant
	case keyless && holds("sha256", "hash", "digest", "بصمه"):
		return columnDigest
	case keyless && holds("key", "secret", "token", "مفتاح", "مفاتيح"):
		return columnKey
	case !h.has(columnPlan) && holds("plan", "tier", "باقه"):
		return columnPlan
	case !h.has(columnBillingDay) && holds("billingdate", "billingcycle"):
		return columnBillingDay
	case !h.has(columnTest) && holds("istest", "testkey", "testmode", "sandbox"):
		return columnTest
	}
	return ""
}

// isSlipFor allows one wrong letter or two that changed places, and two wrong ones in a long title.
func isSlipFor(word, known string) bool {
	letters := len([]rune(known))
	if letters < 3 {
		return false
	}
	distance := levenshtein.ComputeDistance(word, known)
	return distance == 1 || distance == 2 &&
		(letters >= 8 || bytes.Equal(slices.Sorted(slices.Values([]byte(word))), slices.Sorted(slices.Values([]byte(known)))))
}

// ignored returns the titles of the columns that are not read.
func (h importHeader) ignored() (titles []string) {
	for i, column := range h.columns {
		if title, _ := cleanName(spreadsheet.WithoutMarks(h.titles[i])); column == "" && title != "" && len(titles) < maxIgnored {
			titles = append(titles, strings.Clone(title))
		}
	}
	return titles
}
