package gp

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// leadingPart matches a name, any arguments, and the plus before another part.
var leadingPart = regexp.MustCompile(`^\s*(\w+)\s*(?:\(([^()]*)\))?\s*(\+|$)`)

// ParseCovariance reads structures, noise, mean, local share, outliers and spike,
// joined by plus signs:
//
//	spherical(sill=0.8, range=100, minor=20, azimuth=30) + noise(0.2) + mean(0)
//
// A number is [Fixed], ~100 is [From](100), free is [Free], and minor=range is
// [Tied]. What is left out takes its default. The word anisotropic is short for
// minor=free, and isotropic for minor=range, vertical=range.
func ParseCovariance(text string) (Covariance, error) {
	var c Covariance
	for rest, more := strings.ToLower(text), true; more; {
		part := leadingPart.FindStringSubmatch(rest)
		if part == nil {
			return Covariance{}, fmt.Errorf("the covariance has %q where a part such as spherical(range=100) or noise(0.2) should be", strings.TrimSpace(rest))
		}
		if err := c.parsePart(part[1], part[2]); err != nil {
			return Covariance{}, fmt.Errorf("in the covariance, %w", err)
		}
		rest, more = rest[len(part[0]):], part[3] != ""
	}
	return c, c.check(3)
}

func (c *Covariance) parsePart(name, arguments string) error {
	switch name {
	case "noise", "nugget":
		return c.Noise.parse(noiseTerm, arguments)
	case "mean":
		return c.Mean.parse(meanTerm, arguments)
	case "local":
		return c.Local.parse(localTerm, arguments)
	case "outliers":
		return c.Outliers.parse(outliersTerm, arguments)
	case "spike":
		return c.Spike.parse(spikeTerm, arguments)
	}
	s := Structure{Kind: Kind(slices.Index(kindNames(), name))}
	if !s.Kind.valid() {
		return fmt.Errorf("%q is unknown; the parts are %s, noise, mean, local, outliers and spike", name, strings.Join(kindNames(), ", "))
	}
	if strings.TrimSpace(arguments) != "" {
		for argument := range strings.SplitSeq(arguments, ",") {
			if err := s.parseArgument(strings.TrimSpace(argument)); err != nil {
				return err
			}
		}
	}
	c.Structures = append(c.Structures, s)
	return nil
}

func (s *Structure) parseArgument(argument string) error {
	switch argument {
	case "anisotropic":
		return s.Minor.parse(minorTerm, "free")
	case "isotropic":
		return errors.Join(s.Minor.parse(minorTerm, "range"), s.Vertical.parse(verticalTerm, "range"))
	}
	name, value, named := strings.Cut(argument, "=")
	names := termNames[:structureTerms]
	t := term(slices.Index(names, strings.TrimSpace(name)))
	if t < 0 || !named {
		return fmt.Errorf("%v takes isotropic, anisotropic, or name=value for %s; not %q", s.Kind, strings.Join(names, ", "), argument)
	}
	return s.param(t).parse(t, value)
}

func (p *Param) parse(t term, text string) error {
	if p.role != unstated {
		return fmt.Errorf("%v is given twice", t)
	}
	switch text = strings.TrimSpace(text); text {
	case "free", "":
		*p = Free()
		return nil
	case "range":
		*p = Tied()
		return nil
	}
	number, isStart := strings.CutPrefix(text, "~")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil {
		return fmt.Errorf("%v must be a number, a start such as ~1, or free; not %q", t, text)
	}
	if *p = Fixed(value); isStart {
		*p = From(value)
	}
	return nil
}

// String returns the text that [ParseCovariance] reads back exactly.
func (c Covariance) String() string { return c.Text(-1) }

// Text is String with numbers rounded to so many significant digits.
func (c Covariance) Text(digits int) string {
	var parts []string
	for _, s := range c.withStructure().Structures {
		var arguments []string
		for t := range structureTerms {
			if p := s.param(t); p.role != unstated {
				arguments = append(arguments, t.String()+"="+p.text(digits))
			}
		}
		parts = append(parts, strings.TrimSuffix(s.Kind.String()+"("+strings.Join(arguments, ", ")+")", "()"))
	}
	for _, t := range []term{noiseTerm, meanTerm, localTerm, outliersTerm, spikeTerm} {
		if p := c.param(slot{term: t}); p.role != unstated {
			parts = append(parts, t.String()+"("+p.text(digits)+")")
		}
	}
	return strings.Join(parts, " + ")
}

// withStructure returns a copy that has the default structure if it had none.
func (c Covariance) withStructure() Covariance {
	if len(c.Structures) == 0 {
		c.Structures = []Structure{{}}
	}
	return c.clone()
}

func (p Param) text(digits int) string {
	// Rounding first keeps 52000 from being written as 5.2e+04.
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(p.value, 'g', digits, 64), 64)
	number := fmt.Sprint(rounded)
	return [...]string{fixed: number, fitted: "~" + number, free: "free", tied: "range"}[p.role]
}

// MarshalText returns String.
func (c Covariance) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText is [ParseCovariance].
func (c *Covariance) UnmarshalText(text []byte) (err error) {
	*c, err = ParseCovariance(string(text))
	return err
}
