package policyrecord

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// DefaultMaxOutput is the tokens reserved for a request that states no maximum, unless its
// model's row says.
const DefaultMaxOutput = 32768

// Price returns the row for a model: the one with its exact name, else the longest prefix that
// matches. It is nil for a model that has no price.
func (s *Spend) Price(model string) *ModelPrice {
	var best *ModelPrice
	for i := range s.Models {
		row := &s.Models[i]
		prefix, open := strings.CutSuffix(row.Model, "*")
		switch {
		case !open && row.Model == model:
			return row
		case open && strings.HasPrefix(model, prefix) && (best == nil || len(row.Model) > len(best.Model)):
			best = row
		}
	}
	return best
}

// priceColumns describes what a row of a price table states beside its model.
var priceColumns = fieldsIn("",
	Field{Path: "input", Type: TypeMoney, Required: true, Key: "price_input"},
	Field{Path: "output", Type: TypeMoney, Required: true, Key: "price_output"},
	Field{Path: "cache_read", Type: TypeMoney, Key: "price_cache_read"},
	Field{Path: "cache_write", Type: TypeMoney, Key: "price_cache_write"},
	Field{Path: "cache_write_1h", Type: TypeMoney, Key: "price_cache_write_1h"},
	Field{Path: "max_output", Type: TypeCount, Min: 1, Max: MaxUnits, Default: strconv.Itoa(DefaultMaxOutput), Key: "price_max_output"},
)

var priceSchema = newSchema(priceColumns)

// PriceColumns returns the columns of a price table, each with its name alone as its path.
func PriceColumns() []Field { return slices.Clone(priceColumns) }

// PriceRow is a row of a price table as it is written, with no defaults filled in.
type PriceRow struct {
	Model string
	// Cells holds the text of each of PriceColumns that the row states.
	Cells map[string]string
}

// String writes the row as an item of Settings: "gpt-4o* input=2.50 output=10.00".
func (r PriceRow) String() string {
	text := r.Model
	for _, column := range priceColumns {
		if cell := r.Cells[column.Path]; cell != "" {
			text += " " + column.Path + "=" + cell
		}
	}
	return text
}

var cellStart = regexp.MustCompile(`[,،]?\s+(\w+)\s*=`)

// SplitPriceRow undoes PriceRow.String, whether or not the cells are valid.
func SplitPriceRow(item string) PriceRow {
	parts := cellStart.Split(item, -1)
	row := PriceRow{Model: parts[0], Cells: map[string]string{}}
	for i, name := range cellStart.FindAllStringSubmatch(item, -1) {
		row.Cells[name[1]] = parts[i+1]
	}
	return row
}

func checkModel(name string) *Problem {
	if !validPart(name) || strings.Contains(strings.TrimSuffix(name, "*"), "*") {
		return problem("bad_model", Args{"Value": quoted(name)})
	}
	return nil
}

func parsePriceRow(text string) (string, *Problem) {
	row := SplitPriceRow(text)
	if p := checkModel(row.Model); p != nil {
		return "", p
	}
	stated := map[string]bool{}
	for _, start := range cellStart.FindAllStringSubmatch(text, -1) {
		name := start[1]
		column, p := priceSchema.enter("", name)
		if stated[name] {
			p = problem("price_twice", Args{"Name": name})
		}
		if stated[name] = true; p == nil {
			row.Cells[name], p = column.field.parseOne(row.Cells[name])
		}
		if p != nil {
			return "", p
		}
	}
	if row.Cells["input"] == "" || row.Cells["output"] == "" {
		return "", problem("needs_prices", Args{"Model": row.Model})
	}
	return row.String(), nil
}

// addPriceRow keeps a table in the order of its models, which a map in a file does not have.
func addPriceRow(table *Value, row string) *Problem {
	modelOf := func(item string) string { return item[:strings.IndexByte(item, ' ')] }
	model := modelOf(row)
	at, listed := slices.BinarySearchFunc(table.List, model, func(item, model string) int { return cmp.Compare(modelOf(item), model) })
	if listed {
		return problem("duplicate_model", Args{"Model": model})
	}
	table.List = slices.Insert(table.List, at, row)
	return nil
}

// Price types a row of Settings, and fills in its defaults.
func (r PriceRow) Price() ModelPrice {
	first := func(columns ...string) Money {
		for _, column := range columns {
			if price, p := parseAmount(r.Cells[column]); p == nil {
				return price.Money
			}
		}
		return 0
	}
	maxOutput, _ := parseCount(r.Cells["max_output"], 1, MaxUnits)
	return ModelPrice{
		Model: r.Model, Input: first("input"), Output: first("output"), MaxOutput: cmp.Or(maxOutput, DefaultMaxOutput),
		CacheRead: first("cache_read", "input"), CacheWrite: first("cache_write", "input"),
		CacheWriteHour: first("cache_write_1h", "cache_write", "input"),
	}
}

// readPrices reads a map from each model to its prices. A model's name may hold dots, so it is no
// part of any path.
func (r *reader) readPrices(field Field, table member) Value {
	var value Value
	if !r.expect(field.Path, table, section) {
		return value
	}
	for _, m := range table.value.members {
		p := checkModel(m.name)
		if p == nil {
			if cells, ok := r.readItem(priceSchema, field.Path, m); ok {
				p = field.addItem(&value, PriceRow{Model: m.name, Cells: cells}.String())
			}
		}
		if p != nil {
			r.found.reject(field.Path, m.line, p)
		}
	}
	return value
}
