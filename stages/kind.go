package stages

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/xp/xp/stages/driver"
)

// Kind is a declared stage: what a spec names with `use`.
type Kind struct {
	Name string
	Doc  string

	in        reflect.Type
	signature func() *signature
	run       func(context.Context, *Work, any) (map[string]Value, error)
}

// signature is what a stage's two structs declare.
type signature struct {
	fields   []driver.Field
	declared []declaredField // the struct's field for each of those
	outputs  []Output
}

// Define declares a stage. In and Out are examined when it is first used, since most runs use few of all stages.
// That panics if they break the rules in the package's documentation.
func Define[In, Out any](name, doc string, run func(context.Context, *Work, In) (Out, error)) *Kind {
	return &Kind{
		Name: name,
		Doc:  doc,
		in:   reflect.TypeFor[In](),
		signature: sync.OnceValue(func() *signature {
			checkMethods(reflect.TypeFor[*In]())
			fields, declared := fieldsOf(reflect.TypeFor[In]())
			return &signature{fields, declared, outputsOf(reflect.TypeFor[Out]())}
		}),
		run: func(ctx context.Context, w *Work, in any) (map[string]Value, error) {
			out, err := run(ctx, w, *in.(*In))
			if err != nil {
				return nil, err
			}
			return valuesOf(reflect.ValueOf(out)), nil
		},
	}
}

// A Checker refuses settings that make no sense together, before any work. Inputs that the spec gives are
// non-nil placeholders then: test them against nil, and no more. Return a [SettingError] to point at one setting.
type Checker interface {
	Check() error
}

// A Declarer has outputs that depend on its settings, which replace any fixed ones of the same names.
// One without a Type only withdraws the fixed one. Inputs are placeholders, as for a [Checker].
type Declarer interface {
	Declare() ([]Output, error)
}

// A Reshaper makes one table from another. Given the names that its input's columns may have, it returns those that
// its output's may have, so that what reads a summary's tables is checked before any work.
// Inputs are placeholders, as for a [Checker].
type Reshaper interface {
	Reshape(columns []string) []string
}

// A Graceful stage needs time to end once it is asked to, which a cluster must allow before a time limit.
type Graceful interface {
	GracePeriod() time.Duration
}

// An Identifier says what its implementation is, as labelled facts. They replace the identity of the xp binary
// in the key, so its results outlive an upgrade of xp. Inputs are placeholders, as for a [Checker].
type Identifier interface {
	Identity(ctx context.Context, host Host) (map[string]string, error)
}

// Host helps an [Identifier] to look at the machine cheaply.
type Host interface {
	// HashFile returns the hash of a file's content.
	HashFile(path string) (string, error)
	// Once calls find the first time that a run asks for name, and repeats its answer afterwards.
	// Errors call the answer by its name, as far as any NUL in that.
	Once(name string, find func() (string, error)) (string, error)
	// Probe is Once for a question that only the machine where the stage runs can answer,
	// such as what is installed there.
	// Its error must be returned, or wrapped, since on a cluster's login node it means "not yet".
	Probe(name string, find func() (string, error)) (string, error)
}

// SettingError is a complaint about one setting, which the runner shows at its place in the spec.
type SettingError struct {
	Setting string
	Message string
}

func (e *SettingError) Error() string { return e.Message }

// BadSetting returns a [SettingError].
func BadSetting(setting, format string, args ...any) error {
	return &SettingError{setting, fmt.Sprintf(format, args...)}
}

// Fields returns the stage's inputs and settings, which must not be changed.
func (k *Kind) Fields() []driver.Field { return k.signature().fields }

// Outputs returns those that do not depend on the settings. They must not be changed.
func (k *Kind) Outputs() []Output { return k.signature().outputs }

// Field returns the input or setting of that name, or nil.
func (k *Kind) Field(name string) *driver.Field {
	fields := k.Fields()
	for i := range fields {
		if fields[i].Name == name {
			return &fields[i]
		}
	}
	return nil
}

// Declares reports whether the stage has outputs that depend on its settings.
func (k *Kind) Declares() bool {
	return reflect.PointerTo(k.in).Implements(reflect.TypeFor[Declarer]())
}
