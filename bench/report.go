package main

import (
	"fmt"
	"io"
	"log"
	"runtime"
	"strings"

	"github.com/anamorph/anamorph/internal/vec"
)

// freshColumn holds our time on the widest path with newly allocated outputs.
const freshColumn = "fresh"

// A report prints a line for each comparison, as it is made.
type report struct {
	out         *log.Logger
	columns     []string
	met, missed int
}

func newReport(w io.Writer) *report {
	r := &report{out: log.New(w, "", 0)}
	for _, path := range vec.Paths() {
		r.columns = append(r.columns, path.String())
	}
	r.columns = append(r.columns, freshColumn)
	r.out.Printf("%s, %d threads. Times are per value where marked /v. × is the peer's time over ours.",
		runtime.Version(), runtime.GOMAXPROCS(0))
	r.out.Printf("Targets are judged on %s.", r.columns[0])
	return r
}

func (r *report) line(name string, ours []string, peer, verdict, others string) {
	text := fmt.Sprintf("%-40s", name)
	for _, cell := range ours {
		text += fmt.Sprintf(" %18s", cell)
	}
	r.out.Print(strings.TrimRight(fmt.Sprintf("%s  %-26s %-11s %s", text, peer, verdict, others), " "))
}

func (r *report) heading(group string) {
	r.out.Print()
	r.line(strings.ToUpper(group), r.columns, "against", "target", "other peers")
}

func (r *report) job(j job, ours map[string]float64, rival result, peers []result) {
	var others []string
	for _, peer := range peers {
		if peer.name != rival.name {
			others = append(others, peer.name+" "+duration(peer.seconds, j.values))
		}
	}
	r.comparison(j, ours, baseline{rival.name, rival.seconds, j.target}, strings.Join(others, ", "))
	for _, stated := range j.baselines {
		r.comparison(j, ours, stated, "a stated time, from another machine")
	}
}

func (r *report) comparison(j job, ours map[string]float64, against baseline, note string) {
	cells := make([]string, len(r.columns))
	for i, column := range r.columns {
		if seconds, ok := ours[column]; ok {
			cells[i] = fmt.Sprintf("%s %5.1f×", duration(seconds, j.values), against.seconds/seconds)
		}
	}
	verdict := r.judge(against.seconds/ours[r.columns[0]] >= against.target)
	r.line(j.name, cells, against.peer+" "+duration(against.seconds, j.values), fmt.Sprintf("%g× %s", against.target, verdict), note)
}

// limit reports a figure that has no peer, and should not exceed a bound.
func (r *report) limit(name string, figure, bound float64, note string) {
	cells := make([]string, len(r.columns))
	cells[0] = fmt.Sprintf("%.3g", figure)
	r.line(name, cells, "", fmt.Sprintf("≤ %g %s", bound, r.judge(figure <= bound)), note)
}

func (r *report) judge(met bool) string {
	if met {
		r.met++
		return "met"
	}
	r.missed++
	return "MISSED"
}

func (r *report) summary() { r.out.Printf("\n%d targets met, %d missed.", r.met, r.missed) }

// duration writes a time to three digits, per value unless values is 0.
func duration(seconds float64, values int) string {
	amount, units := 1e9*seconds/float64(max(values, 1)), []string{"ns", "µs", "ms", "s"}
	for amount >= 999.5 && len(units) > 1 {
		amount, units = amount/1000, units[1:]
	}
	if values > 0 {
		return fmt.Sprintf("%.3g %s/v", amount, units[0])
	}
	return fmt.Sprintf("%.3g %s", amount, units[0])
}

// tableRow prints a row of a Markdown table.
func (r *report) tableRow(cells ...string) { r.out.Print("| " + strings.Join(cells, " | ") + " |") }

func (r *report) tableHead(cells ...string) {
	r.out.Print()
	r.tableRow(cells...)
	r.out.Print(strings.Repeat("|---", len(cells)) + "|")
}

// marked puts a figure in bold if it misses its target.
func (r *report) marked(figure string, met bool) string {
	if r.judge(met); met {
		return figure
	}
	return "**" + figure + "**"
}
