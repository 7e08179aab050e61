package gp

import (
	"context"
	"fmt"
	"math"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/anamorph/anamorph/internal/shared"
	"github.com/anamorph/anamorph/warp"
)

func load(t testing.TB, name string) Samples {
	spec := map[string][]string{"walker": {"X,Y", "V"}, "jura": {"Xloc,Yloc", "Cd,Co,Cr,Cu,Ni,Pb,Zn"}, "windarling": {"Easting,Northing", "Fe,SiO2,Al2O3,Mn,P"}, "oilsands": {"x,y,z", "bitumen,fines,chlorides"}, "heaton": {"x,y", "temp"}}[name]
	p := shared.Path(t, "data/"+name+"_train.csv")
	return Samples{Coords: shared.Columns(t, p, strings.Split(spec[0], ",")...), Values: shared.Columns(t, p, strings.Split(spec[1], ",")...)}
}

func TestZZ(t *testing.T) {
	if os.Getenv("D") == "" {
		t.Skip()
	}
	for _, name := range strings.Split(os.Getenv("D"), ",") {
		s := load(t, name)
		for _, ws := range strings.Split(os.Getenv("W"), ";") {
			for _, cs := range strings.Split(os.Getenv("C"), ";") {
				w, err := warp.Parse(ws)
				if err != nil {
					t.Fatal(err)
				}
				c, err := ParseCovariance(cs)
				if err != nil {
					t.Fatal(err)
				}
				t0 := time.Now()
				m, err := Fit(context.Background(), s, Options{Warping: w, Covariances: []Covariance{c}})
				if err != nil {
					t.Fatal(err)
				}
				r := m.Report()
				fmt.Printf("%s %s %s: %v ll %.2f\n", name, ws, cs, time.Since(t0).Round(time.Millisecond), r.LogLikelihood)
				if os.Getenv("Q") != "" {
					fmt.Print("    ")
					for _, c := range r.Columns {
						fmt.Print(c.Passes, c.Converged, " ")
					}
					fmt.Println()
					continue
				}
				for k, c := range m.Covariances() {
					fmt.Println("   ", r.Columns[k].Passes, r.Columns[k].Converged, c.Text(3))
				}
				for _, n := range r.Notices {
					fmt.Println("   !", n)
				}
			}
		}
	}
}

func TestCV(t *testing.T) {
	if os.Getenv("D") == "" {
		t.Skip()
	}
	for _, name := range strings.Split(os.Getenv("D"), ",") {
		s := load(t, name)
		fold := make([]int, s.Len())
		K := 5
		switch name {
		case "heaton":
			K = 2
			// gaps: the training file's own holes, mirrored
			have := map[[2]int]bool{}
			b := boundingBox(s.Coords)
			key := func(i int, sx, sy float64) [2]int {
				p := b.place(s.Coords, i)
				return [2]int{int(math.Floor(sx * p[0] / 0.009274)), int(math.Floor(sy * p[1] / 0.009274))}
			}
			for i := range fold {
				have[key(i, 1, 1)] = true
			}
			for i := range fold {
				fold[i] = -1
				if !have[key(i, 1, -1)] {
					fold[i] = 0
				} else if !have[key(i, -1, -1)] {
					fold[i] = 1
				}
			}
		case "oilsands":
			h := shared.Columns(t, shared.Path(t, "data/oilsands_train.csv"), "hole")[0]
			c := 0
			for i := range fold {
				if i > 0 && h[i] != h[i-1] {
					c++
				}
				fold[i] = c % K
			}
		default:
			for i := range fold {
				fold[i] = i % K
			}
		}
		for _, cs := range strings.Split(os.Getenv("C"), ";") {
			m := fit(t, s, options(os.Getenv("W"), cs))
			for _, cfg := range [][2]float64{{24, 3}, {32, 3}, {48, 3}, {64, 3}, {64, 1000}, {64, 1.5}, {128, 3}} {

				var qs []float64
				for i := range 20 {
					qs = append(qs, (float64(i)+.5)/20)
				}
				crps, se, cnt, cov := make([]float64, len(s.Values)), make([]float64, len(s.Values)), make([]float64, len(s.Values)), make([]float64, len(s.Values))
				t0 := time.Now()
				for k := range K {
					var in, out []int
					for i, f := range fold {
						if f == k {
							out = append(out, i)
						} else {
							in = append(in, i)
						}
					}
					te := s.Subset(out)
					for j, p := range predict(t, must(m.Subset(in)), te.Coords, Query{Quantiles: append(qs, .05, .95), Neighbors: int(cfg[0])}) {
						for i, v := range te.Values[j] {
							if v != v {
								continue
							}
							cnt[j]++
							se[j] += (v - p.Mean[i]) * (v - p.Mean[i])
							if v >= p.Quantiles[20][i] && v <= p.Quantiles[21][i] {
								cov[j]++
							}
							for q, pr := range qs {
								d := v - p.Quantiles[q][i]
								crps[j] += max(pr*d, (pr-1)*d) / 10
							}
						}
					}
				}
				g, r, c := 0.0, 0.0, 0.0
				J := float64(len(cnt))
				for j := range cnt {
					g += math.Log(crps[j]/cnt[j]) / J
					r += math.Log(se[j]/cnt[j]) / 2 / J
					c += cov[j] / cnt[j] / J
				}
				fmt.Printf("%s %s %v crps %.5g rmse %.5g cover %.3f n %v %v\n", name, cs, cfg, math.Exp(g), math.Exp(r), c, cnt[0], time.Since(t0).Round(time.Millisecond))
			}
		}
	}
}
func cpu() float64 {
	var r syscall.Rusage
	syscall.Getrusage(0, &r)
	return float64(r.Utime.Nano()+r.Stime.Nano()) / 1e9
}
func TestTime(t *testing.T) {
	if os.Getenv("D") == "" {
		t.Skip()
	}
	name := os.Getenv("D")
	s := load(t, name)
	ax := map[string][]string{"heaton": {"x", "y"}, "walker": {"X", "Y"}}[name]
	targets := shared.Columns(t, shared.Path(t, "data/"+name+"_test.csv"), ax...)
	for _, cs := range strings.Split(os.Getenv("C"), ";") {
		c0, t0 := cpu(), time.Now()
		m := fit(t, s, options("boxcox", cs))
		c1, t1 := cpu(), time.Now()
		predict(t, m, targets, Query{Quantiles: []float64{.1, .5, .9}})
		var r syscall.Rusage
		syscall.Getrusage(0, &r)
		fmt.Println(name, cs, "fit cpu", c1-c0, t1.Sub(t0), "predict cpu", cpu()-c1, time.Since(t1), "MB", r.Maxrss/1024)
	}
}
