package policyrecord

import (
	"slices"
	"strings"
)

// Field describes one setting: how to read it, label it and judge a change to it.
type Field struct {
	// Path is dotted, with * for a name that the user chooses: "classes.*.limits.tenant.rate".
	// FieldAt and FieldsUnder fill the names in.
	Path string
	Type Type
	Unit Unit
	// Default is the canonical value that an absent setting has; empty if there is none, or if it
	// comes from another setting. Settings.InForce follows those.
	Default  string
	Required bool
	// Feature is set in a section that is off until the policy states it, such as identity.jwt.
	// Default and Required hold only while it is on.
	Feature bool
	// Allowed lists a choice's values.
	Allowed []string
	// Min and Max bound a count, a size in bytes, a duration in nanoseconds, or a text's length in characters.
	Min, Max int64
	// Key names the messages Key+".label" and Key+".help", and Key+".value."+v for a choice.
	Key string
	// Scope is set on the fields of a limit.
	Scope   Scope
	Loosens Direction
}

// Type says what a field holds.
type Type string

// The types.
const (
	// TypeEntry marks that a class or plan exists. Its value is empty.
	TypeEntry    Type = "entry"
	TypeText     Type = "text"
	TypeChoice   Type = "choice"
	TypeBool     Type = "bool"
	TypeCount    Type = "count"
	TypeDuration Type = "duration"
	TypeRate     Type = "rate"
	TypeURL      Type = "url"
	TypeZone     Type = "zone"
	TypeCurrency Type = "currency"
	TypeRoutes   Type = "routes"
	TypeNetworks Type = "networks"
	TypeOrigins  Type = "origins"
	TypeSize     Type = "size"
	// TypeEndpoint is a URL that is fetched as it is, so it keeps its query and last slash.
	TypeEndpoint   Type = "endpoint"
	TypeHost       Type = "host"
	TypeRegion     Type = "region"
	TypeSource     Type = "source"
	TypeBodyPath   Type = "body_path"
	TypeParameter  Type = "parameter"
	TypeCookies    Type = "cookies"
	TypeAlgorithms Type = "algorithms"
	// TypeChoices is any number of the values in Allowed.
	TypeChoices Type = "choices"
	// TypeKeys is a tenant's keys, which only a file holds.
	TypeKeys   Type = "keys"
	TypeMoney  Type = "money"
	TypeBudget Type = "budget"
	TypeQuota  Type = "quota"
	// TypePrices is a price table, with a PriceRow in each item.
	TypePrices Type = "prices"
	// TypeStatuses is HTTP statuses and classes of them, or NoStatuses.
	TypeStatuses  Type = "statuses"
	TypeStatusURL Type = "status_url"
	// TypeNumber is a decimal. TypeMultiplier has two decimals at most, and TypeShare is in percent;
	// the Min and Max of both are in hundredths.
	TypeNumber     Type = "number"
	TypeMultiplier Type = "multiplier"
	TypeShare      Type = "share"
)

// IsList reports whether values of the type are lists.
func (t Type) IsList() bool {
	return slices.Contains([]Type{TypeNetworks, TypeOrigins, TypeCookies, TypeAlgorithms, TypeChoices, TypeStatuses}, t) || t.hasRows()
}

// hasRows reports whether each item is a line, with spaces and commas of its own.
func (t Type) hasRows() bool { return t == TypeRoutes || t == TypePrices }

// IsDecimal reports whether NumberIn reads values of the type.
func (t Type) IsDecimal() bool { return t == TypeNumber || t == TypeMultiplier || t == TypeShare }

// HoldsMoney reports whether values of the type are in the deployment's currency.
func (t Type) HoldsMoney() bool { return t == TypeMoney || t == TypeBudget || t == TypePrices }

// Unit says what a count or rate counts; empty where the value names its own unit or has none.
type Unit string

// The units.
const (
	// UnitWeight is requests, each counted at its route's weight.
	UnitWeight   Unit = "weight"
	UnitRequests Unit = "requests"
	UnitAttempts Unit = "attempts"
)

// Direction says which change to a field lets more through.
type Direction string

// The directions. Every field states one; a change to one that does not is taken to loosen.
const (
	// Never is for a field that lets nothing more through. A class or plan is judged by its settings.
	Never Direction = "never"
	// Higher values loosen, and a value that nothing supplies is unlimited.
	Higher Direction = "higher"
	// Lower amounts loosen, and an amount that nothing supplies is zero.
	Lower Direction = "lower"
	// LowerPrices loosen: a model that gains a price, or has less reserved or charged for it.
	LowerPrices Direction = "lower_prices"
	// MoreStatuses loosen, however they are grouped.
	MoreStatuses Direction = "more_statuses"
	// LaterChoice loosens: Allowed runs from the strictest value to the loosest.
	LaterChoice Direction = "later_choice"
	// MoreItems in the list loosen.
	MoreItems Direction = "more_items"
	// AnyChange may loosen, as its values have no order.
	AnyChange Direction = "any_change"
)

// Name is the last part of the field's path, such as "rate".
func (f Field) Name() string { return f.Path[strings.LastIndexByte(f.Path, '.')+1:] }

// Section is the path of the section that holds the field.
func (f Field) Section() string { return parent(f.Path) }

// Fields returns the whole table, in the order of the policy file.
func Fields() []Field { return slices.Clone(table) }

// FieldAt returns the field of a path such as "classes.reads.mode".
func FieldAt(path string) (Field, bool) {
	place := placeAt(path)
	if place == nil || place.field == nil {
		return Field{}, false
	}
	field := *place.field
	field.Path = path
	return field, true
}

// FieldsUnder returns the fields of a form for a section such as "deployment", "classes.reads" or
// "classes.reads.plans.pro": those that need no further name.
func FieldsUnder(section string) []Field {
	var fields []Field
	if place := placeAt(section); place != nil {
		for _, name := range place.names {
			if name == anyName {
				continue
			}
			if field, ok := FieldAt(section + "." + name); ok {
				fields = append(fields, field)
			}
			fields = append(fields, FieldsUnder(section+"."+name)...)
		}
	}
	return fields
}

const anyName = "*"

// place is a position in the table seen as a tree, which is how a file is laid out.
type place struct {
	field    *Field
	names    []string
	children map[string]*place
	// anyChild is the child of every name, where the user names them.
	anyChild *place
	// required has the Required ones among the place's FieldsUnder, by their paths from it.
	required []Field
}

var schema = newSchema(table)

func newSchema(fields []Field) *place {
	root := &place{children: map[string]*place{}}
	for i := range fields {
		at := root
		for name := range strings.SplitSeq(fields[i].Path, ".") {
			if at.children[name] == nil {
				at.children[name] = &place{children: map[string]*place{}}
				at.names = append(at.names, name)
			}
			at.anyChild, at = at.children[anyName], at.children[name]
		}
		at.field = &fields[i]
	}
	root.listRequired()
	return root
}

func (p *place) listRequired() {
	for _, name := range p.names {
		child := p.children[name]
		if child.listRequired(); name == anyName {
			continue
		}
		if child.field != nil && child.field.Required {
			field := *child.field
			field.Path = name
			p.required = append(p.required, field)
		}
		for _, field := range child.required {
			field.Path = name + "." + field.Path
			p.required = append(p.required, field)
		}
	}
}

// placeAt returns nil if the table has no such path.
func placeAt(path string) *place {
	at := schema
	for name := range strings.SplitSeq(path, ".") {
		if at = at.child(name); at == nil {
			break
		}
	}
	return at
}

// named reports whether the user names the place's children.
func (p *place) named() bool { return p.anyChild != nil }

func (p *place) child(name string) *place {
	if p.named() {
		return p.anyChild
	}
	return p.children[name]
}

// enter steps from the section p to one of its children, or says why a policy cannot.
func (p *place) enter(section, name string) (*place, *Problem) {
	child := p.child(name)
	switch {
	case p.named():
		return child, checkKeyOf(section, name)
	case child == nil:
		return nil, unknownField(name, p.names)
	}
	return child, nil
}

func unknownField(name string, known []string) *Problem {
	if near, ok := nearMiss(name, known); ok {
		return problem("unknown_field_near", Args{"Name": quoted(name), "Near": near})
	}
	return problem("unknown_field", Args{"Name": quoted(name), "Known": known})
}
