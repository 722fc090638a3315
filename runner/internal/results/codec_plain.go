package results

import (
	"fmt"

	"github.com/xp/xp/runner/internal/wire"
)

// plainKind tags plain data in a record.
type plainKind int

const (
	nilKind plainKind = iota
	intKind
	floatKind
	boolKind
	textKind
	listKind
	mapKind
)

func kindOf(value any) plainKind {
	switch value.(type) {
	case nil:
		return nilKind
	case int:
		return intKind
	case float64:
		return floatKind
	case bool:
		return boolKind
	case string:
		return textKind
	case []any:
		return listKind
	}
	if _, isMap := entriesOf(value); !isMap {
		panic(fmt.Sprintf("results: a %T is not plain data", value))
	}
	return mapKind
}

func codePlain(c *wire.Coder, value *any) {
	kind := kindOf(*value)
	wire.Int(c, &kind)
	switch kind {
	case intKind:
		codeAs(c, value, wire.Int[int])
	case floatKind:
		codeAs(c, value, (*wire.Coder).Float)
	case boolKind:
		codeAs(c, value, (*wire.Coder).Bool)
	case textKind:
		codeAs(c, value, wire.Text[string])
	case listKind:
		codeAs(c, value, func(c *wire.Coder, items *[]any) {
			wire.List(c, items, codePlain)
			if *items == nil {
				*items = []any{}
			}
		})
	case mapKind:
		entries, _ := entriesOf(*value)
		codePairs(c, &entries, codePlain)
		if c.Decoding() {
			*value = mapOf(entries)
		}
	}
}

// codeAs codes a value that is a T, or is to become one.
func codeAs[T any](c *wire.Coder, value *any, code func(*wire.Coder, *T)) {
	typed, _ := (*value).(T)
	code(c, &typed)
	if c.Decoding() {
		*value = typed
	}
}
