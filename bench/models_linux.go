package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/anamorph/anamorph/gp"
)

// The sizes of a survey, in rows.
const small, usual, large = 200, 2000, 20_000

var (
	byProcessor = flag.Bool("cpu", false, "in the models group, time processes by the processor and not the clock, for a busy machine")
	mostSamples = flag.Int("samples", large, "in the models group, skip the surveys with more rows")
)

func init() {
	groups["models"] = group{jobs: func(b *bench) error {
		return inWorkshop(b, func(w *workshop) error { return modelShop{w, map[string]cost{}, map[string]string{}}.tables() })
	}}
}

// A modelShop is a workshop that runs no command twice, and writes no file twice.
type modelShop struct {
	*workshop
	costs map[string]cost
	files map[string]string
}

// An outcome is a job's costs at one size. Those that were not measured are 0.
type outcome struct {
	ours, peer           cost
	library, peerLibrary float64
}

// tables prints two Markdown tables: of whole processes, and of calls of the library.
func (s modelShop) tables() (err error) {
	const sizes = "| Job | Peer | 200 rows | 2,000 rows | 20,000 rows |"
	s.report.out.Print("\n" + sizes + " Peak memory | Growth: time, memory |\n|---|---|---|---|---|---|---|")
	library := "\n" + sizes + "\n|---|---|---|---|---|"
	for _, j := range modelJobs {
		if !s.filter.MatchString(j.name) {
			continue
		}
		var costs []cost
		whole := fmt.Sprintf("| %s | %s |", j.name, j.peers())
		inner := whole
		for _, rows := range []int{small, usual, large} {
			o, failure := s.measure(j, rows)
			if failure != nil {
				err = errors.Join(err, fmt.Errorf("%s, %d rows: %w", j.name, rows, failure))
			}
			if o.ours.seconds > 0 {
				costs = append(costs, o.ours)
			}
			whole, inner = whole+s.cell(o.ours.seconds, o.peer.seconds), inner+s.cell(o.library, o.peerLibrary)
		}
		if n := len(costs); n > 1 {
			last, before := costs[n-1], costs[n-2]
			whole += fmt.Sprintf(" %.0f MB | %.1f, %.1f |", last.megabytes, last.seconds/before.seconds, last.megabytes/before.megabytes)
		}
		s.report.out.Print(whole)
		if j.library != nil {
			library += "\n" + inner
		}
	}
	s.report.out.Print(library)
	return err
}

// cell gives our time and the peer's over it, in bold if that is under 2.
func (s modelShop) cell(ours, peer float64) string {
	switch {
	case ours == 0:
		return " |"
	case peer == 0:
		return fmt.Sprintf(" %s |", duration(ours, 0))
	case peer >= 2*ours:
		s.report.met++
		return fmt.Sprintf(" %s, %.1f× |", duration(ours, 0), peer/ours)
	}
	s.report.missed++
	return fmt.Sprintf(" %s, **%.2f×** |", duration(ours, 0), peer/ours)
}

func (j modelJob) peers() string {
	python := map[string]string{"decluster": "numpy", "choose": "scikit-learn", "censored": "scipy", "plots": "matplotlib"}[j.python]
	if j.gstat == "" {
		return python
	}
	return strings.TrimSuffix("gstat: "+strings.ReplaceAll(j.gstat, ",", ", ")+"; "+python, "; ")
}

// file returns the path for a key, and whether the key is new.
func (s modelShop) file(key ...any) (path string, fresh bool) {
	name := fmt.Sprintln(key...)
	if s.files[name] == "" {
		s.files[name], fresh = s.path(fmt.Sprint("file", len(s.files))), true
	}
	return s.files[name], fresh
}

// cost runs a command, unless it has been run. One that takes under 0.1 s gets three tries.
func (s modelShop) cost(words []string) (cost, error) {
	key := strings.Join(words, " ")
	for try := 0; try < 3 && s.costs[key].seconds < 0.1; try++ {
		c, err := runProcesses(words)
		if err != nil {
			return c, err
		}
		if *byProcessor {
			c.seconds = c.processor
		}
		if least, ok := s.costs[key]; !ok || c.seconds < least.seconds {
			s.costs[key] = c
		}
	}
	return s.costs[key], nil
}

func (s modelShop) measure(j modelJob, rows int) (o outcome, err error) {
	if rows > min(*mostSamples, cmp.Or(j.rows, large)) {
		return o, nil
	}
	stem, fresh := s.file(j.survey, rows)
	samples, targets := stem+".csv", stem+"-targets.csv"
	if fresh {
		if err := j.survey.write(samples, targets, rows); err != nil {
			return o, err
		}
	}
	model, _ := s.file(j.survey, rows, j.fit)
	fill := strings.NewReplacer("COORDS", j.survey.coords(), "SAMPLES", samples, "TARGETS", targets, "MODEL", model, "OUT", s.path("out"))
	for _, command := range []string{"fit SAMPLES -o MODEL --vars " + j.survey.names() + " " + j.fit, j.then} {
		words := []string{s.path("anamorph")}
		for word := range strings.FieldsSeq(command) {
			words = append(words, fill.Replace(word))
		}
		if len(words) == 1 {
			break
		}
		if !j.whole {
			o.ours = cost{}
		}
		c, err := s.cost(words)
		if err != nil {
			return outcome{}, err
		}
		o.ours.seconds, o.ours.megabytes = o.ours.seconds+c.seconds, max(o.ours.megabytes, c.megabytes)
	}
	if j.library != nil {
		o.library, err = s.timeLibrary(j, model, targets)
	}
	if rows <= cmp.Or(j.peerRows, large) {
		err = errors.Join(err, s.addPeer(&o, "gstat.R", j.gstat, samples, targets), s.addPeer(&o, "models.py", j.python, samples, targets))
	}
	return o, err
}

// addPeer adds the time of a script's process, and the time that it says its steps took.
func (s modelShop) addPeer(o *outcome, script, steps, samples, targets string) error {
	if steps == "" {
		return nil
	}
	c, err := s.cost(s.script(script, steps, samples, targets, s.path("theirs.csv")))
	if err != nil {
		return err
	}
	lines := strings.Split(strings.TrimSpace(c.output), "\n")
	inner, err := strconv.ParseFloat(lines[len(lines)-1], 64)
	o.peer.seconds, o.peerLibrary = o.peer.seconds+c.seconds, o.peerLibrary+inner
	return err
}

func (s modelShop) timeLibrary(j modelJob, model, targets string) (float64, error) {
	var saved struct{ Spatial struct{ Process gp.Spec } }
	text, err := os.ReadFile(model)
	if err == nil {
		err = json.Unmarshal(text, &saved)
	}
	if err != nil {
		return 0, err
	}
	m, err := gp.Load(saved.Spatial.Process)
	if err != nil {
		return 0, err
	}
	var places [][]float64
	for axis := range strings.SplitSeq(j.survey.coords(), ",") {
		column, err := readColumn(targets, axis)
		if err != nil {
			return 0, err
		}
		places = append(places, column)
	}
	return bestTime(s.budget, func() error { return j.library(context.Background(), m, places) })
}
