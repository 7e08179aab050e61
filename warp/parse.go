package warp

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// maxChainText bounds the work and the depth of nesting that a text can ask for.
const maxChainText = 10_000

// Parse reads a chain, such as
//
//	log | zscore | spline(knots_per_arm=4, backbone=rq)
//
// Links apply from left to right, and names are in any letter case. An option is
// a number, a word, or a list with one number per column, as in
// zscore(mean=[1, 50]), or None for its default. Leading options may go unnamed,
// as in sigmoid(0, 100), unless the first could be geoML's width, as in Log(1).
func Parse(text string) (Warping, error) {
	if len(text) > maxChainText {
		return nil, fmt.Errorf("the chain is longer than the limit of %d bytes", maxChainText)
	}
	p := parser{tokens: tokenPattern.FindAllString(strings.ToLower(text), -1)}
	spec, err := p.chain()
	if err == nil && len(p.tokens) > 0 {
		err = p.expected(`"|" between links`)
	}
	if err != nil {
		return nil, err
	}
	return Load(spec)
}

const punctuation = "|(),=[]"

var tokenPattern = regexp.MustCompile(`[|(),=\[\]]|[^|(),=\[\]\s]+`)

type parser struct{ tokens []string }

// accept consumes the next token if it is the given one.
func (p *parser) accept(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expected(what string) error {
	if len(p.tokens) == 0 {
		return fmt.Errorf("the chain ends where %s should follow", what)
	}
	return fmt.Errorf("the chain has %q where %s should be", p.tokens[0], what)
}

// word consumes a name or a number, and drops quotes around it.
func (p *parser) word(what string) (string, error) {
	if len(p.tokens) == 0 || strings.Contains(punctuation, p.tokens[0]) {
		return "", p.expected(what)
	}
	word := strings.Trim(p.tokens[0], `'"`)
	p.tokens = p.tokens[1:]
	return word, nil
}

// list reads items, separated by commas, up to the closing token.
func (p *parser) list(closing string, item func(position int) error) error {
	for position := 0; !p.accept(closing); position++ {
		if position > 0 && !p.accept(",") {
			return p.expected(fmt.Sprintf(`"," or %q`, closing))
		}
		if err := item(position); err != nil {
			return err
		}
	}
	return nil
}

// chain = link { "|" link }
func (p *parser) chain() (Spec, error) {
	var links []Spec
	for len(links) == 0 || p.accept("|") {
		link, err := p.link()
		if err != nil {
			return Spec{}, err
		}
		links = append(links, link)
	}
	if len(links) == 1 {
		return links[0], nil
	}
	return Spec{Kind: chainKind, Links: links}, nil
}

// link = name [ "(" ( chain { "," chain } | option { "," option } ) ")" ]
func (p *parser) link() (Spec, error) {
	name, err := p.word("a warping's name")
	if err != nil {
		return Spec{}, err
	}
	kind, err := findKind(name)
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{Kind: kind.Name}
	if p.accept("(") {
		err = p.list(")", func(position int) error {
			if !kind.Nested {
				return p.option(&spec, kind, position)
			}
			inner, err := p.chain()
			spec.Links = append(spec.Links, inner)
			return err
		})
	}
	return spec, err
}

// option = [ name "=" ] value
func (p *parser) option(spec *Spec, kind *Kind, position int) error {
	var name string
	switch {
	case slices.Index(p.tokens, "=") == 1:
		name, p.tokens = p.tokens[0], p.tokens[2:]
	case len(p.tokens) == 0:
		return p.expected(`an option or ")"`)
	case position < len(kind.Options):
		name = kind.Options[position]
		if position == 0 && p.mayBeWidth(name) {
			return fmt.Errorf("%s: leave out the %s if it is the number of columns, or else name it, as in %s=%[2]s", kind.Name, p.tokens[0], name)
		}
	default:
		return kind.unknownOption(p.tokens[0])
	}
	if _, twice := spec.Options[name]; twice {
		return fmt.Errorf("%s: %s is given twice", kind.Name, name)
	}
	if slices.Contains(kind.Options, name) && p.accept("none") {
		return nil
	}
	if spec.Options == nil {
		spec.Options = make(map[string]string)
	}
	var err error
	spec.Options[name], err = p.value("a value of " + name)
	return err
}

var widthPattern = regexp.MustCompile(`^[1-9]\d?$`)

// mayBeWidth reports whether the next value, meant for the named option, could
// instead be what geoML's classes take first: the number of columns. As a number
// of components it means the same, and a pair of bounds is plain.
func (p *parser) mayBeWidth(name string) bool {
	pair := name == "lower" && slices.Index(p.tokens, ",") == 1
	return name != "n_components" && !pair && widthPattern.MatchString(p.tokens[0])
}

// value = word | "[" word { "," word } "]"
func (p *parser) value(what string) (string, error) {
	if !p.accept("[") {
		return p.word(what)
	}
	var items []string
	err := p.list("]", func(int) error {
		item, err := p.word(what)
		items = append(items, item)
		return err
	})
	return joinList(items), err
}
