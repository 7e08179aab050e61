package vec

import (
	"math"
	"unsafe"
)

// Batch is the number of small, equal problems that the batch kernels work on
// at once, one in each lane. No lane affects another.
//
// A batch of vectors is a []Lanes. So is a batch of symmetric or lower
// triangular matrices, which holds the lower triangle row by row. Outputs of
// the batch kernels overlap no input.
const Batch = 8

// Lanes holds one number of each problem in a batch.
type Lanes = [Batch]float64

// Flat returns the same memory as plain numbers, for the other kernels.
func Flat(x []Lanes) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*Batch)
}

// Triangle returns the number of entries in the first n rows of a triangle.
func Triangle(n int) int { return n * (n + 1) / 2 }

// BatchDistances sets the triangle dst to the squared distances between the
// points (x, y, z).
func BatchDistances(dst, x, y, z []Lanes) {
	sameLength(len(x), len(y), len(z))
	sameLength(len(dst), Triangle(len(x)))
	batchDistances(dst, x, y, z)
}

func batchDistancesGo(dst, x, y, z []Lanes) {
	for i := range x {
		batchDistancesToGo(dst[Triangle(i):Triangle(i+1)], x, y, z, []Lanes{x[i], y[i], z[i]})
	}
}

// BatchDistancesTo sets dst to the squared distances from the points (x, y, z)
// to one more.
func BatchDistancesTo(dst, x, y, z []Lanes, to *[3]Lanes) {
	sameLength(len(dst), len(x), len(y), len(z))
	batchDistancesTo(dst, x, y, z, to[:])
}

func batchDistancesToGo(dst, x, y, z, to []Lanes) {
	x, y, z = x[:len(dst)], y[:len(dst)], z[:len(dst)]
	for l := range Batch {
		toX, toY, toZ := to[0][l], to[1][l], to[2][l]
		for i := range dst {
			dx, dy, dz := x[i][l]-toX, y[i][l]-toY, z[i][l]-toZ
			dst[i][l] = dx*dx + dy*dy + dz*dz
		}
	}
}

// BatchDot returns Σ x·y in each lane.
func BatchDot(x, y []Lanes) Lanes {
	sameLength(len(x), len(y))
	var sum [1]Lanes
	batchDot(sum[:], x, y)
	return sum[0]
}

func batchDotGo(dst, x, y []Lanes) { dst[0] = dotLanes(x, y) }

func dotLanes(x, y []Lanes) Lanes {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64 // An array would not stay in registers.
	y = y[:len(x)]
	for i := range x {
		a, b := &x[i], &y[i]
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
		s4, s5, s6, s7 = s4+a[4]*b[4], s5+a[5]*b[5], s6+a[6]*b[6], s7+a[7]*b[7]
	}
	return Lanes{s0, s1, s2, s3, s4, s5, s6, s7}
}

// BatchCholesky turns the symmetric a, of an order n that is a multiple of 4,
// into its factor L, with a = LLᵀ. The diagonal holds the reciprocals of L's. A
// lane that is not positive definite ends in NaN or an infinity.
func BatchCholesky(a []Lanes, n int) {
	sameLength(len(a), Triangle(n))
	sameLength(0, n%4)
	batchCholesky(a, n/4)
}

// batchCholeskyGo takes four rows at a time: first their columns to the left of
// the diagonal block, all at once, and then that block.
func batchCholeskyGo(a []Lanes, blocks int) {
	for first := 0; first < 4*blocks; first += 4 {
		rows := [4][]Lanes{a[Triangle(first):], a[Triangle(first+1):], a[Triangle(first+2):], a[Triangle(first+3):]}
		substitute(&rows, a, first)
		for k, row := range rows {
			for j := first; j <= first+k; j++ {
				above, to := rows[j-first], &row[j]
				known, reciprocal := dotLanes(row[:j], above), &above[j]
				for l := range Batch {
					if to[l] -= known[l]; to == reciprocal {
						to[l] = 1 / math.Sqrt(to[l])
					} else {
						to[l] *= reciprocal[l]
					}
				}
			}
		}
	}
}

// substitute sets the first n entries of four vectors to L⁻¹ times themselves, for
// an even n. Two entries of each are found at once, in one lane, so that six loads
// serve eight products.
func substitute(x *[4][]Lanes, factor []Lanes, n int) {
	for j := 0; j < n; j += 2 {
		end := (j + 2) * Batch
		p, q := Flat(factor[Triangle(j):])[:end], Flat(factor[Triangle(j+1):])[:end]
		x0, x1, x2, x3 := Flat(x[0])[:end], Flat(x[1])[:end], Flat(x[2])[:end], Flat(x[3])[:end]
		for l := range uint(Batch) {
			solvePair(x0, x1, x2, x3, p, q, l)
		}
	}
}

// solvePair finds the last two entries in lane l, given the factor's rows p and q.
func solvePair(x0, x1, x2, x3, p, q []float64, l uint) {
	x0, x1, x2, x3, q = x0[:len(p)], x1[:len(p)], x2[:len(p)], x3[:len(p)], q[:len(p)]
	last := uint(len(p)) - Batch + l
	var p0, p1, p2, p3, q0, q1, q2, q3 float64
	for ; l < last-Batch && l < uint(len(p)); l += Batch {
		u, v := p[l], q[l]
		p0, q0 = p0+u*x0[l], q0+v*x0[l]
		p1, q1 = p1+u*x1[l], q1+v*x1[l]
		p2, q2 = p2+u*x2[l], q2+v*x2[l]
		p3, q3 = p3+u*x3[l], q3+v*x3[l]
	}
	u, v, w := p[l], q[l], q[last]
	p0, p1, p2, p3 = (x0[l]-p0)*u, (x1[l]-p1)*u, (x2[l]-p2)*u, (x3[l]-p3)*u
	x0[l], x0[last] = p0, (x0[last]-q0-v*p0)*w
	x1[l], x1[last] = p1, (x1[last]-q1-v*p1)*w
	x2[l], x2[last] = p2, (x2[last]-q2-v*p2)*w
	x3[l], x3[last] = p3, (x3[last]-q3-v*p3)*w
}

// BatchSolve sets each vector in x to L⁻¹ times itself, given a factor of order
// n from [BatchCholesky]. The number of vectors is a multiple of 4.
func BatchSolve(x, factor []Lanes, n int) {
	sameLength(len(factor), Triangle(n))
	for ; len(x) > 0; x = x[4*n:] {
		batchSolve(x[:4*n:len(x)], factor, n)
	}
}

func batchSolveGo(x, factor []Lanes, n int) {
	substitute(&[4][]Lanes{x, x[n:], x[2*n:], x[3*n:]}, factor, n)
}

// BatchSolveTransposed sets the one vector x to L⁻ᵀx.
func BatchSolveTransposed(x, factor []Lanes) {
	sameLength(len(factor), Triangle(len(x)))
	batchSolveTransposed(x, factor)
}

func batchSolveTransposedGo(x, factor []Lanes) {
	for i := len(x) - 1; i >= 0; i-- {
		row := factor[Triangle(i):]
		for l := range Batch {
			x[i][l] *= row[i][l]
		}
		for j := range i {
			for l := range Batch {
				x[j][l] -= row[j][l] * x[i][l]
			}
		}
	}
}

// BatchAddProduct adds a·x to dst, for a symmetric a.
func BatchAddProduct(dst, a, x []Lanes) {
	sameLength(len(dst), len(x))
	sameLength(len(a), Triangle(len(x)))
	batchAddProduct(dst, a, x)
}

func batchAddProductGo(dst, a, x []Lanes) {
	for i := range x {
		row := a[Triangle(i):]
		for j := range i {
			for l := range Batch {
				dst[j][l] += row[j][l] * x[i][l]
			}
		}
		for l, sum := range dotLanes(x[:i+1], row) {
			dst[i][l] += sum
		}
	}
}

// BatchAddLagProduct adds Σⱼ aᵢⱼ(uᵢ − uⱼ)(vᵢ − vⱼ)xⱼ to dstᵢ, for a symmetric a.
func BatchAddLagProduct(dst, a, x, u, v []Lanes) {
	sameLength(len(dst), len(x), len(u), len(v))
	sameLength(len(a), Triangle(len(x)))
	batchAddLagProduct(dst, a, x, u, v)
}

func batchAddLagProductGo(dst, a, x, u, v []Lanes) {
	for i := range x {
		row := Flat(a[Triangle(i):][:i])
		to, xs, us, vs := Flat(dst)[:len(row)], Flat(x)[:len(row)], Flat(u)[:len(row)], Flat(v)[:len(row)]
		for l := range uint(Batch) {
			xi, ui, vi, sum := x[i][l], u[i][l], v[i][l], 0.0
			for j := l; j < uint(len(row)); j += Batch {
				entry := row[j] * (ui - us[j]) * (vi - vs[j])
				sum += entry * xs[j]
				to[j] += entry * xi
			}
			dst[i][l] += sum
		}
	}
}

// BatchWeightedSum sets dst = Σ weights·table[index], with the same weights in
// every lane. Their number is a multiple of 4, and dst may be in the table.
func BatchWeightedSum(dst *Lanes, table []Lanes, index []int32, weights []float32) {
	sameLength(len(index), len(weights))
	sameLength(0, len(index)%4)
	_ = &table[0]
	batchWeightedSum(unsafe.Slice(dst, 1), table, index, weights, len(index)/4)
}

func batchWeightedSumGo(dst, table []Lanes, index []int32, weights []float32, _ int) {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for j, i := range index {
		a, w := &table[min(uint(uint32(i)), uint(len(table)-1))], float64(weights[j])
		s0, s1, s2, s3 = s0+w*a[0], s1+w*a[1], s2+w*a[2], s3+w*a[3]
		s4, s5, s6, s7 = s4+w*a[4], s5+w*a[5], s6+w*a[6], s7+w*a[7]
	}
	dst[0] = Lanes{s0, s1, s2, s3, s4, s5, s6, s7}
}
