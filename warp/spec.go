package warp

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Spec describes a warping exactly. It is plain data, fit for encoding/json.
type Spec struct {
	Kind string `json:"kind"`
	// Options holds what the user stated, written as in [Parse].
	Options map[string]string `json:"options,omitempty"`
	// Learned is empty before Initialize. Afterwards it has one entry per column
	// for an elementwise link, and one in all for a mixing link.
	Learned []Values `json:"learned,omitempty"`
	// Links holds the parts of a [Chain] or a [PerColumn].
	Links []Spec `json:"links,omitempty"`
}

// Values holds a link's learned numbers by name.
type Values map[string][]float64

// String returns the chain in the syntax of [Parse], without what it learned.
func (s Spec) String() string {
	var parts []string
	for _, link := range s.Links {
		parts = append(parts, link.String())
	}
	if s.Kind == chainKind {
		return strings.Join(parts, " | ")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Options)) {
		parts = append(parts, name+"="+s.Options[name])
	}
	if len(parts) == 0 {
		return s.Kind
	}
	return s.Kind + "(" + strings.Join(parts, ", ") + ")"
}

// clone returns a copy that shares nothing with s.
func (s Spec) clone() Spec {
	c := Spec{Kind: s.Kind, Options: maps.Clone(s.Options)}
	for _, values := range s.Learned {
		copied := make(Values, len(values))
		for name, value := range values {
			copied[name] = slices.Clone(value)
		}
		c.Learned = append(c.Learned, copied)
	}
	for _, link := range s.Links {
		c.Links = append(c.Links, link.clone())
	}
	return c
}

// with returns the spec with other learned values.
func (s Spec) with(learned ...Values) Spec {
	s.Learned = learned
	return s
}

// A Kind is a sort of link that [Parse] and [Load] know.
type Kind struct {
	// Name, in lower case, is the one in a [Spec]. [Parse] also takes the Aliases.
	Name    string
	Aliases []string
	// Options names the options, in the order in which they may be given unnamed.
	Options []string
	// Nested means that the arguments are chains, not options.
	Nested bool
	// Build makes the warping of a spec, which it may keep.
	Build func(Spec) (Warping, error)
}

var kinds = map[string]*Kind{}

// Register adds a kind. Call it from an init function. It panics if a name is taken.
func Register(kind Kind) {
	for _, name := range append([]string{kind.Name}, kind.Aliases...) {
		if kinds[name] != nil {
			panic("warp: kind " + name + " is registered twice")
		}
		kinds[name] = &kind
	}
}

// Kinds returns the names of the registered kinds, sorted.
func Kinds() []string {
	var names []string
	for name, kind := range kinds {
		if name == kind.Name {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func findKind(name string) (*Kind, error) {
	if kind := kinds[strings.ToLower(name)]; kind != nil {
		return kind, nil
	}
	return nil, fmt.Errorf("unknown warping %q; the warpings are %s", name, strings.Join(Kinds(), ", "))
}

// Load builds the warping that a spec describes.
func Load(spec Spec) (Warping, error) {
	kind, err := findKind(spec.Kind)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Options)) {
		if !slices.Contains(kind.Options, name) {
			return nil, kind.unknownOption(name)
		}
	}
	if len(spec.Links) > 0 && !kind.Nested {
		return nil, fmt.Errorf("%s cannot hold other links", kind.Name)
	}
	spec = spec.clone()
	spec.Kind = kind.Name
	return kind.Build(spec)
}

func (k *Kind) unknownOption(name string) error {
	switch {
	case name == "size" || name == "n_dim":
		return fmt.Errorf("%s: leave out %s, as widths are inferred from the data", k.Name, name)
	case name == "step" && slices.Contains(k.Options, "n_steps"):
		return fmt.Errorf("%s: leave out step, which geoML ignores too; the solver chooses its own", k.Name)
	case len(k.Options) == 0:
		return fmt.Errorf("%s takes no options", k.Name)
	}
	return fmt.Errorf("%s has no option %q; its options are %s", k.Name, name, strings.Join(k.Options, ", "))
}

// build is [Load] for callers that cannot return an error: the warping keeps it
// for its first use.
func build(spec Spec) Warping {
	w, err := Load(spec)
	if err != nil {
		return broken(spec, err)
	}
	return w
}

// construct builds a kind from the options of a constructor.
func construct(kind string, options []Option) Warping {
	spec := Spec{Kind: kind}
	if len(options) > 0 {
		spec.Options = make(map[string]string)
	}
	for _, o := range options {
		spec.Options[o.name] = o.text
	}
	return build(spec)
}
