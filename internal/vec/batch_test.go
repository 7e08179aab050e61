package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func randomBatch(rng *rand.Rand, n int) []Lanes {
	x := make([]Lanes, n)
	copy(Flat(x), uniform(rng, n*Batch, -1, 1))
	return x
}

func laneVector(x []Lanes, lane int) *mat.VecDense {
	v := mat.NewVecDense(len(x), nil)
	for i := range x {
		v.SetVec(i, x[i][lane])
	}
	return v
}

func symmetric(n int, entry func(i, j int) float64) *mat.SymDense {
	a := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			a.SetSym(i, j, entry(i, j))
		}
	}
	return a
}

func laneMatrix(a []Lanes, n, lane int) *mat.SymDense {
	return symmetric(n, func(i, j int) float64 { return a[Triangle(i)+j][lane] })
}

// onBatches runs a test on each path with a few orders, and gives it a check
// that compares every lane with dense algebra.
func onBatches(t *testing.T, test func(rng *rand.Rand, n int, check func(name string, pair func(lane int) (got, want mat.Matrix)))) {
	onEachPath(t, func(t *testing.T) {
		for _, n := range []int{4, 12, 32} {
			test(rand.New(rand.NewPCG(1, uint64(n))), n, func(name string, pair func(int) (got, want mat.Matrix)) {
				for lane := range Batch {
					if got, want := pair(lane); !mat.EqualApprox(got, want, 1e-12) {
						t.Fatalf("%s, order %d, lane %d:\n%v\nwant\n%v", name, n, lane, mat.Formatted(got), mat.Formatted(want))
					}
				}
			})
		}
	})
}

func TestBatchDistances(t *testing.T) {
	onBatches(t, func(rng *rand.Rand, n int, check func(string, func(int) (got, want mat.Matrix))) {
		x, y, z := randomBatch(rng, n), randomBatch(rng, n), randomBatch(rng, n)
		all, toFirst := randomBatch(rng, Triangle(n)), randomBatch(rng, n)
		BatchDistances(all, x, y, z)
		BatchDistancesTo(toFirst, x, y, z, &[3]Lanes{x[0], y[0], z[0]})
		want := func(l int) *mat.SymDense {
			return symmetric(n, func(i, j int) float64 {
				return math.Pow(floats.Distance([]float64{x[i][l], y[i][l], z[i][l]}, []float64{x[j][l], y[j][l], z[j][l]}, 2), 2)
			})
		}
		check("between", func(l int) (_, _ mat.Matrix) { return laneMatrix(all, n, l), want(l) })
		check("to", func(l int) (_, _ mat.Matrix) {
			return laneVector(toFirst, l), mat.NewVecDense(n, mat.Col(nil, 0, want(l)))
		})
	})
}

func TestBatchFactorAndSolves(t *testing.T) {
	onBatches(t, func(rng *rand.Rand, n int, check func(string, func(int) (got, want mat.Matrix))) {
		a, x := randomBatch(rng, Triangle(n)), randomBatch(rng, 8*n)
		for i := range n {
			Fill(a[Triangle(i)+i][:], float64(n+i))
		}
		factor, solved := slices.Clone(a), slices.Clone(x)
		BatchCholesky(factor, n)
		BatchSolve(solved, factor, n)
		for at := 0; at < len(x); at += n {
			BatchSolveTransposed(solved[at:at+n], factor)
			check("a·a⁻¹x", func(l int) (_, _ mat.Matrix) {
				var back mat.VecDense
				back.MulVec(laneMatrix(a, n, l), laneVector(solved[at:at+n], l))
				return &back, laneVector(x[at:at+n], l)
			})
		}
	})
}

func TestBatchProducts(t *testing.T) {
	onBatches(t, func(rng *rand.Rand, n int, check func(string, func(int) (got, want mat.Matrix))) {
		a, x, u, v := randomBatch(rng, Triangle(n)), randomBatch(rng, n), randomBatch(rng, n), randomBatch(rng, n)
		sum := slices.Clone(u)
		BatchAddProduct(sum, a, x)
		BatchAddLagProduct(sum, a, x, u, v)
		check("products", func(l int) (_, _ mat.Matrix) {
			var want mat.VecDense
			want.MulVec(symmetric(n, func(i, j int) float64 {
				return a[Triangle(i)+j][l] * (1 + (u[i][l]-u[j][l])*(v[i][l]-v[j][l]))
			}), laneVector(x, l))
			want.AddVec(&want, laneVector(u, l))
			return laneVector(sum, l), &want
		})
		check("dot", func(l int) (_, _ mat.Matrix) {
			var want mat.Dense
			want.Mul(laneVector(u, l).T(), laneVector(v, l))
			return laneVector([]Lanes{BatchDot(u, v)}, l), &want
		})
	})
}

func TestBatchWeightedSum(t *testing.T) {
	index, weights := []int32{3, 0, 99, 1, 2, 2, -1, 4}, []float32{0.5, -2, 0.1, 3, 1, 7, -0.3, 0.25}
	for _, path := range Paths() {
		restore := Use(path)
		table := randomBatch(rand.New(rand.NewPCG(1, 2)), 6)
		var want Lanes
		for j, i := range []int{3, 0, 5, 1, 2, 2, 5, 4} {
			floats.AddScaled(want[:], float64(weights[j]), table[i][:])
		}
		if BatchWeightedSum(&table[4], table, index, weights); !floats.EqualApprox(table[4][:], want[:], 1e-14) {
			t.Errorf("%v: got %v, want %v", path, table[4], want)
		}
		restore()
	}
}
