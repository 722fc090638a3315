package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// This file makes the points of an inner sweep from the rows of an outer table.

// tablePoints makes a point of each row. An empty cell is null, but leaves a key of a map as it is.
func (e *expander) tablePoints(section spec.Entry, table []any) {
	from := e.base.param(section.Refs()[0].Name).round
	split := map[string]bool{}
	var rows []eval.Map
	var columns []string
	for _, whole := range table {
		e.checkKeysAgree(section, whole.(eval.Map))
		row := e.plan.withoutDerived(whole.(eval.Map), from, split)
		rows = append(rows, row)
		for name := range row.All() {
			if !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	listed := axis{length: len(rows)}
	for _, name := range e.paramsAmong(section, columns) {
		written := e.plan.paramNamed[name]
		holdsJSON := written != nil && (written.Kind == spec.Map || written.Kind == spec.List)
		setKeys := e.keysSetOf(name)
		var derived map[string]bool
		if e.plan.derivesUnlessSwept(name, from) && slices.Contains(from.plan.Swept, name) {
			derived = from.onlyDerived(name)
		}
		at := func(step int) (any, bool) {
			cell, present := rows[step].Get(name)
			if len(derived) > 0 && derived[eval.Canonical(cell)] {
				return nil, false
			}
			if split[name] {
				return cell, present
			}
			if text, isText := cell.(string); isText && holdsJSON {
				if value, err := eval.FromJSON(text); err == nil {
					for key, item := range setKeys.All() {
						value, _ = withKey(value, []string{key}, item)
					}
					return value, true
				}
			}
			return cell, cell != nil || written != nil
		}
		section.Key = name
		column := newColumn(section, at)
		column.round = from
		listed.columns = append(listed.columns, column)
	}
	e.add(listed)
}

// checkKeysAgree refuses a row that has a map, and another value for one of its keys in a column of its own.
func (e *expander) checkKeysAgree(section spec.Entry, row eval.Map) {
	for name, cell := range row.All() {
		keys := strings.Split(name, ".")
		whole, _ := row.Get(keys[0])
		text, _ := whole.(string)
		if len(keys) == 1 || cell == nil || text == "" || e.plan.paramNamed[keys[0]] == nil {
			continue
		}
		inMap, _ := eval.FromJSON(text) // what is no map has no keys
		for _, key := range keys[1:] {
			entries, _ := inMap.(eval.Map)
			inMap, _ = entries.Get(key)
		}
		if !sameCell(cell, inMap) {
			const message = "in %s, the column %s has %s, and %s has %s for that key"
			e.fail(section.Errorf(message, section.Text, name, eval.Text(cell), keys[0], eval.Describe(inMap)).
				WithHint("leave one of the two out, with `columns` in a `rows` stage"))
			return
		}
	}
}

// sameCell reports whether a cell stands for a value. A column may have made a float of an integer.
func sameCell(cell, value any) bool {
	x, isNumber := stages.Number(cell)
	y, isAlsoNumber := stages.Number(value)
	return isNumber && isAlsoNumber && x == y || eval.Text(cell) == eval.Text(value)
}

// keysSetOf returns the keys of a parameter that `set` has given values, which hold over those of a table's map.
func (e *expander) keysSetOf(name string) (keys eval.Map) {
	for _, set := range e.plan.Spec.SetParams {
		if set.Name == name && set.Key != "" {
			whole, _ := e.base.param(name).value.(eval.Map)
			value, _ := whole.Get(set.Key)
			keys.Set(set.Key, value)
		}
	}
	return keys
}

// unknownPoints stands for points that are not known yet, with one whose values are all unknown.
func (e *expander) unknownPoints(section spec.Entry) {
	var names []string
	for _, point := range section.AsList() {
		names = append(names, point.Keys()...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) == 0 {
		columns := slices.Collect(maps.Keys(e.plan.paramNamed))
		if section.NamesTable {
			if known := e.base.param(section.Refs()[0].Name).columns; known != nil {
				columns = known
			}
		}
		names = e.paramsAmong(section, columns)
	}
	listed := axis{length: 1}
	for _, name := range names {
		section.Key = name
		listed.columns = append(listed.columns, unknownColumn(section))
	}
	e.add(listed)
}

// paramsAmong returns the columns that set parameters: those that name one, or else a key of one, that neither `set`
// nor another part of the sweep has given a value.
func (e *expander) paramsAmong(section spec.Entry, columns []string) (names []string) {
	s := e.plan.Spec
	taken := slices.Concat(s.Sweep.Names, setNames(s))
	isFree := func(column string) bool {
		return !slices.ContainsFunc(slices.Concat(taken, names), func(other string) bool {
			return isWithin(column, other)
		})
	}
	columns = slices.Sorted(slices.Values(columns)) // which puts a map before its keys
	for _, param := range s.Params {
		for _, column := range columns {
			if spec.RootOf(column) == param.Key && isFree(column) {
				names = append(names, column)
			}
		}
	}
	e.checkSweptAreKept(section, columns)
	if len(names) == 0 {
		e.fail(section.Errorf("no column of %s sets a parameter of %s", section.Text, s.Name).
			WithHint("the columns are %s; a column sets the parameter of its name, if `params` declares that",
				joinWords(columns, "and")))
	}
	return names
}

// checkSweptAreKept refuses a column that an earlier sweep has tried values of, if it sets no parameter. The points
// would lack a setting that their rows were chosen for.
func (e *expander) checkSweptAreKept(section spec.Entry, columns []string) {
	if !section.NamesTable {
		return
	}
	from := e.base.param(section.Refs()[0].Name).round
	if from.plan == nil { // the table is no sweep's
		return
	}
	for _, column := range columns {
		if slices.Contains(from.plan.Swept, column) && e.plan.paramNamed[spec.RootOf(column)] == nil {
			const message = "the sweep has tried %s, but that column of %s sets no parameter of %s"
			e.fail(section.Errorf(message, column, section.Text, e.plan.Spec.Name).
				WithHint("in a `rows` stage, `compute` a parameter's column from it, and leave it out of `columns`"))
			return
		}
	}
}
