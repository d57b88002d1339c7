package tenant

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/spreadsheet"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// A file is one transaction, which is held in memory, so a larger one is refused.
const (
	MaxImportRows  = 200_000
	MaxImportBytes = 64 << 20
)

// ImportFile is a file of tenants that has been read. It has the digests of its keys and nothing
// of the keys themselves. It is never changed, so it may be previewed and then imported.
type ImportFile struct {
	rows    []importRow
	ignored []string
	// problems are those of the rows that are left out of rows.
	problems ImportError
}

// importRow is what a row says. A field is zero where its cell is empty.
type importRow struct {
	number                   int
	id, name, plan, language string
	kind                     Kind
	billingDay               int
	// keyColumn is the column that gave the digest.
	keyColumn     importColumn
	digest        Digest
	keyName, user string
	test          string
	contact       string
}

// ReadImport reads CSV as spreadsheets save it. Its error is an *ImportError, for a file that is
// no table of tenants. Problems in single rows wait for Import, which reports them with its own.
func ReadImport(data []byte) (*ImportFile, error) {
	if len(data) > MaxImportBytes {
		return nil, refuseFile(0, "import_too_large", records.Args{"MiB": MaxImportBytes >> 20})
	}
	text, separators, err := spreadsheet.Text(data)
	if unread, ok := errors.AsType[*records.Error](err); ok {
		return nil, refuseFile(0, unread.Code, nil)
	}
	header, err := findHeader(text, separators)
	if err != nil {
		return nil, err
	}
	reader := rowReader{ImportFile: &ImportFile{ignored: header.ignored()}, header: header, rounded: map[importColumn]*rounding{}}
	count := 0
	for row := range spreadsheet.Rows(text, header.separator) {
		switch {
		case row.Number <= header.row:
		case row.Fault == "import_code_page" || row.Fault == "import_row_too_long":
			return nil, refuseFile(row.Number, row.Fault, nil)
		case count == MaxImportRows:
			return nil, refuseFile(0, "import_too_many_rows", records.Args{"Max": int64(MaxImportRows)})
		case !slices.Equal(row.Cells[:spreadsheet.Filled(row.Cells)], header.titles): // Files that were joined repeat it.
			reader.read(row)
			count++
		}
	}
	if count == 0 {
		return nil, refuseFile(0, "import_no_rows", nil)
	}
	for _, column := range header.columns {
		if seen := reader.rounded[column]; seen != nil && seen.isCertain() {
			reader.problems.add(ImportProblem{Row: seen.firstRow, Column: string(column), Code: "import_rounded"})
		}
	}
	return reader.ImportFile, nil
}

type rowReader struct {
	*ImportFile
	header  importHeader
	rounded map[importColumn]*rounding
}

func (r *rowReader) read(source spreadsheet.Row) {
	filled := spreadsheet.Filled(source.Cells)
	switch {
	case source.Fault != "":
	case filled > len(r.header.columns) || r.header.keySlipped(source.Cells):
		source.Fault = "import_extra_cells"
	case len(source.Cells) == 1 && len(r.header.columns) > 1:
		source.Fault = "import_one_cell"
	}
	if source.Fault != "" {
		r.problems.add(ImportProblem{Row: source.Number, Code: source.Fault})
		return
	}
	row, before := importRow{number: source.Number}, r.problems.Total
	var secret string
	for i, column := range r.header.columns {
		var cell string
		if i < filled && column != "" {
			cell = spreadsheet.Plain(source.Cells[i])
		}
		if cell == "" && column != columnID {
			continue
		}
		if column == columnKey {
			secret = cell
		}
		_ = r.problems.note(row.number, column, r.readCell(&row, column, cell)) // All of its errors have codes.
	}
	if r.problems.Total > before {
		return
	}
	if column, code := row.fault(secret); code != "" {
		r.problems.add(ImportProblem{Row: row.number, Column: string(column), Code: code})
		return
	}
	r.rows = append(r.rows, row)
}

var (
	spreadsheetError = regexp.MustCompile(`^#(?:N/A|NAME\?|(?:REF|VALUE|NUM|NULL|DIV/0|SPILL|CALC)!|##+)$`)

	languageWords = byWord(map[string]string{
		"en": "en, en-US, en-GB, English, الإنجليزية, إنجليزي, الإنكليزية",
		"ar": "ar, ar-SA, ar-AE, Arabic, العربية, عربي",
	})
	kindWords = byWord(map[Kind]string{KindCustomer: "customer, tenant, عميل, جهة", KindService: "service, خدمة, خدمة داخلية"})
	testWords = byWord(map[string]string{"yes": "yes, y, true, 1, test, نعم, صواب, اختبار, تجريبي", "no": "no, n, false, 0, live, لا, خطأ"})
	totalIDs  = byWord(map[bool]string{true: "total, totals, sum, subtotal"})
)

func (r *rowReader) readCell(row *importRow, column importColumn, cell string) (err error) {
	if strings.HasPrefix(cell, "#") && spreadsheetError.MatchString(cell) {
		return records.Invalid("import_spreadsheet_error", nil)
	}
	switch column {
	case columnName:
		row.name, err = readName(cell)
	case columnKeyName:
		row.keyName, err = readName(cell)
	case columnPlan:
		row.plan = strings.Clone(cell)
	case columnLanguage:
		row.language, err = readWord(languageWords, cell, "tenant_language")
	case columnContact:
		row.contact, err = cleanContact(cell)
	case columnKind:
		row.kind, err = readWord(kindWords, cell, "import_kind")
	case columnTest:
		row.test, err = readWord(testWords, cell, "import_test")
	case columnBillingDay:
		row.billingDay, err = readDay(cell)
	default:
		err = r.readIdentifier(row, column, latinDigits(cell))
	}
	return err
}

// readIdentifier reads the cells in which every character counts.
func (r *rowReader) readIdentifier(row *importRow, column importColumn, cell string) error {
	if spreadsheet.Scientific(cell) {
		return records.Invalid("import_scientific", nil)
	}
	if len(cell) > exactDigits && strings.Trim(cell, "0123456789") == "" {
		r.rounded[column] = r.rounded[column].with(row.number, cell)
	}
	switch {
	case column == columnKey || column == columnDigest:
		return row.readKey(column, cell)
	case cell == "":
		return records.Invalid("import_id_missing", nil)
	case !policyrecord.ValidID(cell) && column == columnID:
		return records.Invalid("tenant_id", records.Args{"Max": policyrecord.MaxIDBytes})
	case column == columnID:
		row.id = strings.Clone(cell) // The cell shares its memory with the row's key.
		return nil
	}
	spec, err := KeySpec{User: strings.Clone(cell)}.clean()
	row.user = spec.User
	return err
}

func (row *importRow) readKey(column importColumn, cell string) error {
	read := DigestOf
	if column == columnDigest {
		read = ParseDigest
	}
	digest, err := read(cell)
	if err == nil && row.keyColumn != "" && digest != row.digest {
		return records.Invalid("import_digest_differs", nil)
	}
	if err == nil {
		row.keyColumn, row.digest = column, digest
	}
	return err
}

// fault says what is wrong with a row whose cells are each sound.
func (row *importRow) fault(secret string) (column importColumn, code string) {
	for _, shown := range [...]struct {
		column importColumn
		text   string
	}{{columnID, row.id}, {columnName, row.name}, {columnKeyName, row.keyName}, {columnUser, row.user}} {
		switch {
		case shown.text == "":
		case secret != "" && strings.Contains(shown.text, secret),
			row.keyColumn == columnDigest && sum(shown.text) == row.digest,
			strings.HasPrefix(shown.text, IssuedPrefix) && len(shown.text) >= len(IssuedPrefix)+secretLength:
			return shown.column, "import_key_exposed"
		}
	}
	switch {
	case row.keyColumn != "":
	case row.keyName != "" || row.user != "" || row.test == "yes":
		return columnKey, "import_key_missing"
	case row.name == "" && row.plan == "" && totalIDs[plainWord(row.id)]:
		return "", "import_totals"
	}
	return "", ""
}

func readWord[T ~string](meanings map[string]T, cell, code string) (T, error) {
	if meaning, ok := meanings[plainWord(cell)]; ok {
		return meaning, nil
	}
	return "", records.Invalid(code, nil)
}

// readDay also takes 15.0 and 1.5E+01, as a column of numbers may be written.
func readDay(cell string) (int, error) {
	day, err := strconv.ParseFloat(strings.NewReplacer("٫", ".", ",", ".").Replace(latinDigits(cell)), 64)
	if err != nil || day < 1 || day > MaxBillingDay || day != math.Trunc(day) {
		return 0, ErrBillingDay()
	}
	return int(day), nil
}

// readName refuses what is left of a name that went through the wrong code page: question marks,
// or its UTF-8 read as Western letters.
func readName(cell string) (string, error) {
	garbled := strings.Contains(cell, "???") || strings.ContainsRune(cell, utf8.RuneError)
	if strings.ContainsAny(cell, "ØÙÃ") {
		original, err := charmap.Windows1252.NewEncoder().String(cell)
		garbled = garbled || err == nil && utf8.ValidString(original)
	}
	if garbled {
		return "", records.Invalid("import_garbled", nil)
	}
	if strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return "", records.Invalid("import_control", nil)
	}
	name, err := cleanName(norm.NFC.String(cell))
	return strings.Clone(name), err
}

// exactDigits is how many digits of a number a spreadsheet keeps. It writes the rest as zeros.
const exactDigits = 15

// rounding gathers the signs that a column's long numbers have lost their last digits.
type rounding struct {
	firstRow, zeros int
	intact          bool
}

func (r *rounding) with(row int, digits string) *rounding {
	r = cmp.Or(r, &rounding{firstRow: row})
	rest := digits[exactDigits:]
	r.zeros += len(rest)
	r.intact = r.intact || digits[0] == '0' || strings.Trim(rest, "0") != ""
	return r
}

// isCertain leaves one chance in a thousand, at most, that real numbers end that way.
func (r *rounding) isCertain() bool { return !r.intact && r.zeros >= 3 }
