package stages

// This file is how the runner calls a stage. The author of a stage needs none of it.

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/xp/xp/stages/driver"
)

// Call is a kind with its settings and inputs filled in.
type Call struct {
	kind *Kind
	in   any // a pointer to the In struct, which has the methods of both kinds of receiver
}

// Bind fills in the kind's fields from arguments, which have the Go types that their [driver.Form] lists.
func (k *Kind) Bind(arguments map[string]any) (Call, error) {
	in := reflect.New(k.in)
	for i, field := range k.Fields() {
		argument, given := arguments[field.Name]
		if !given {
			continue
		}
		declared := k.signature().declared[i]
		if err := refuseMixed(argument); err != nil && !declared.tag.hasOption("mixed") {
			return Call{}, BadSetting(field.Name, "%v", err)
		}
		if err := assign(in.Elem().FieldByIndex(declared.Index), argument); err != nil {
			return Call{}, BadSetting(field.Name, "%s: %v", field.Name, err)
		}
	}
	return Call{k, in.Interface()}, nil
}

// Check runs the stage's own checks, and returns all its outputs.
func (c Call) Check() (outputs []Output, err error) {
	defer recoverInto(&err)
	if checker, ok := c.in.(Checker); ok {
		if err := checker.Check(); err != nil {
			return nil, err
		}
	}
	return c.Outputs()
}

// Outputs returns all the stage's outputs, for settings that are known to pass Check.
func (c Call) Outputs() (outputs []Output, err error) {
	defer recoverInto(&err)
	declarer, ok := c.in.(Declarer)
	if !ok {
		return c.kind.Outputs(), nil
	}
	declared, err := declarer.Declare()
	fixed := slices.DeleteFunc(slices.Clone(c.kind.Outputs()), func(output Output) bool {
		return slices.ContainsFunc(declared, func(other Output) bool {
			return other.Name == output.Name || other.Name == output.CountOf
		})
	})
	outputs = slices.DeleteFunc(slices.Concat(fixed, declared), func(output Output) bool { return output.Type == nil })
	return withCount(outputs), err
}

// Reshape returns the names that the columns of the stage's table may have, or nil if it does not say.
func (c Call) Reshape(columns []string) []string {
	if reshaper, ok := c.in.(Reshaper); ok {
		return reshaper.Reshape(columns)
	}
	return nil
}

// GracePeriod returns how long the stage may take to end once it is asked to, or 0 if it does not say.
func (c Call) GracePeriod() time.Duration {
	if graceful, ok := c.in.(Graceful); ok {
		return graceful.GracePeriod()
	}
	return 0
}

// Identity returns what the stage says of its implementation, or nil if that is the xp binary.
func (c Call) Identity(ctx context.Context, host Host) (facts map[string]string, err error) {
	defer recoverInto(&err)
	if identifier, ok := c.in.(Identifier); ok {
		return identifier.Identity(ctx, host)
	}
	return nil, nil
}

// Run runs the stage and returns those of outputs, which came from Check, that it has. A panic comes back as an error.
func (c Call) Run(ctx context.Context, w *Work, outputs []Output) (values map[string]Value, err error) {
	defer recoverInto(&err)
	values, err = c.kind.run(ctx, w, c.in)
	if err != nil {
		return nil, err
	}
	return values, complete(values, outputs)
}

// Launcher returns the settings of a stage that runs a user's program, and nil for any other. It is for the runner.
func (c Call) Launcher() driver.Launcher {
	launcher, _ := c.in.(driver.Launcher)
	return launcher
}
