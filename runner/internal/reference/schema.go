package reference

import (
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/publish"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

type schema = jsonschema.Schema

// Schema returns a JSON Schema of specs, for editors. It requires no setting, since a spec may inherit any of them.
func Schema(kinds []*stages.Kind) *jsonschema.Schema {
	stageMap := func() *schema { return mapOf(&schema{Ref: "#/definitions/stage"}) }
	sections := map[string]*schema{
		"xp":          {Enum: []any{spec.Format}},
		"extends":     single(),
		"name":        single(),
		"title":       single(),
		"description": single(),
		"params":      mapOf(&schema{}),
		"stages":      stageMap(),
		"branches":    mapOf(listOf(single())),
		"summary":     stageMap(),
		"metrics":     mapOf(single()),
		"findings":    mapOf(single()),
		"sweep":       sweep(),
		"expect":      expectations(),
		"publish":     mapOf(published()),
		"documents":   listOf(single()),
		"globs":       mapOf(listOf(single())),
		"slurm":       closed(nil),
	}
	for _, section := range spec.Sections {
		sections[section.Label].Description = section.Value
	}
	sections["slurm"].Properties = map[string]*schema{}
	for _, option := range spec.SlurmOptions {
		sections["slurm"].Properties[option.Label] = &schema{Description: option.Value}
	}
	root := closed(sections)
	root.Schema = "http://json-schema.org/draft-07/schema#"
	root.Title = "An xp experiment"
	root.Definitions = map[string]*schema{"stage": stage(kinds), "expectation": expectation(), "member": member()}
	return root
}

// Wherever a spec that extends another may write null, to remove something, the schema allows it.
func single() *schema { return &schema{Types: []string{"string", "number", "boolean", "null"}} }

func mapOf(item *schema) *schema {
	return &schema{Types: []string{"object", "null"}, AdditionalProperties: item}
}

// listOf also allows one item in place of the list.
func listOf(item *schema) *schema {
	return &schema{AnyOf: []*schema{{Type: "array", Items: item}, item.CloneSchemas()}}
}

func closed(properties map[string]*schema) *schema {
	nothing := &schema{Not: &schema{}}
	return &schema{Types: []string{"object", "null"}, Properties: properties, AdditionalProperties: nothing}
}

// computed also allows ${…} in place of a value.
func computed(literal *schema) *schema {
	return &schema{AnyOf: []*schema{literal, {Types: []string{"string", "null"}, Pattern: `\$\{`}}}
}

func expectations() *schema { return listOf(&schema{Ref: "#/definitions/expectation"}) }

func expectation() *schema {
	conditional := closed(map[string]*schema{"if": single(), "that": expectations()})
	return &schema{AnyOf: []*schema{single(), conditional}}
}

// ranges describes a random sweep or a search, whose own settings are single values.
func ranges(settings ...string) *schema {
	distributions := map[string]*schema{}
	for _, name := range plan.Distributions {
		distributions[name] = computed(&schema{Type: "array"})
	}
	section := mapOf(closed(distributions))
	section.Properties = map[string]*schema{"params": mapOf(section.AdditionalProperties.CloneSchemas())}
	for _, name := range settings {
		section.Properties[name] = single()
	}
	return section
}

// member describes one sweep of a union.
func member() *schema {
	return closed(map[string]*schema{
		"grid":    mapOf(&schema{}),
		"zip":     mapOf(&schema{}),
		"points":  {AnyOf: []*schema{listOf(mapOf(&schema{})), {Type: "string"}}},
		"random":  ranges("count", "seed"),
		"search":  ranges("count", "seed", "parallel"),
		"union":   {Types: []string{"array", "null"}, Items: &schema{Ref: "#/definitions/member"}},
		"exclude": listOf(single()),
	})
}

func sweep() *schema {
	whole := member()
	whole.Properties["replicates"] = mapOf(&schema{})
	for _, name := range []string{"minimize", "maximize", "allow_failures"} {
		whole.Properties[name] = single()
	}
	return whole
}

// nestedSettings describes a stage that is a spec.
func nestedSettings() map[string]*schema {
	settings := commonSettings()
	delete(settings, "resources")
	settings["path"] = single()
	settings["set"] = mapOf(&schema{})
	settings["inputs"] = mapOf(single())
	settings["sweep"] = sweep()
	settings["spec"] = &schema{Ref: "#"}
	for _, setting := range spec.NestedSettings {
		settings[setting.Label].Description = setting.Value
	}
	for _, name := range spec.InnerSections {
		settings[name] = &schema{Ref: "#/properties/" + name}
	}
	return settings
}

func published() *schema {
	settings := map[string]*schema{}
	for _, setting := range publish.Settings {
		settings[setting.Label] = &schema{Description: setting.Value}
	}
	return &schema{AnyOf: []*schema{listOf(single()), closed(settings)}}
}

func commonSettings() map[string]*schema {
	resources := map[string]*schema{}
	for _, name := range spec.ResourceNames {
		resources[name] = single()
	}
	settings := map[string]*schema{
		"use":       single(),
		"if":        single(),
		"caption":   single(),
		"save":      listOf(single()),
		"resources": computed(closed(resources)),
	}
	for _, setting := range spec.CommonSettings {
		settings[setting.Label].Description = setting.Value
	}
	return settings
}

func stage(kinds []*stages.Kind) *schema {
	anyStage := &schema{Types: []string{"object", "null"}, Properties: commonSettings()}
	for _, kind := range append(slices.Clip(kinds), spec.NestedKind) {
		use := anyStage.Properties["use"]
		use.AnyOf = append(use.AnyOf, &schema{Const: new(any(kind.Name)), Description: kind.Doc})
		settings := commonSettings()
		if kind == spec.NestedKind {
			settings = nestedSettings()
		}
		for _, field := range kind.Fields() {
			setting := settingSchema(field.Syntax)
			setting.Description = field.Doc
			if json.Valid([]byte(field.Default)) {
				setting.Default = json.RawMessage(field.Default)
			} else if field.Default != "" {
				setting.Default, _ = json.Marshal(field.Default) // text cannot fail
			}
			settings[field.Name] = setting
		}
		uses := &schema{Type: "object", Required: []string{"use"}}
		uses.Properties = map[string]*schema{"use": {Const: new(any(kind.Name))}}
		then := closed(settings)
		then.AdditionalProperties = &schema{Type: "null"}
		anyStage.AllOf = append(anyStage.AllOf, &schema{If: uses, Then: then})
	}
	return anyStage
}

func number(kind string, syntax *driver.Syntax) *schema {
	return computed(&schema{Type: kind, Minimum: syntax.Min, Maximum: syntax.Max, ExclusiveMinimum: syntax.Above})
}

func settingSchema(syntax *driver.Syntax) *schema {
	switch syntax.Form {
	case driver.IntForm:
		return number("integer", syntax)
	case driver.FloatForm:
		return number("number", syntax)
	case driver.BoolForm:
		return computed(&schema{Type: "boolean"})
	case driver.DataForm:
		return &schema{}
	case driver.ListForm:
		return listOf(settingSchema(syntax.Item))
	case driver.MapForm, driver.LabelledForm:
		if syntax.Single {
			return &schema{AnyOf: []*schema{mapOf(settingSchema(syntax.Item)), settingSchema(syntax.Item)}}
		}
		return computed(mapOf(settingSchema(syntax.Item)))
	}
	if len(syntax.Choices) == 0 {
		return single()
	}
	choices := new(schema)
	for _, choice := range syntax.Choices {
		choices.Enum = append(choices.Enum, choice)
	}
	return computed(choices)
}
