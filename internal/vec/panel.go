package vec

import "math"

// A panel is a run of columns of n values each, one after another. The kernels
// here multiply panels by small matrices. Their outputs must not overlap an input.

// Padded rounds n up to the column length at which panels run fastest.
func Padded(n int) int { return (n + 7) &^ 7 }

// A Matrix is a view of a slice as a small matrix.
type Matrix struct {
	data             []float64
	rows, cols       int
	rowStep, colStep int
}

// Dense views the start of data as a matrix, row after row.
func Dense(data []float64, rows, cols int) Matrix {
	return Matrix{data[:rows*cols], rows, cols, cols, 1}
}

// Row views data as a matrix of one row.
func Row(data []float64) Matrix { return Dense(data, 1, len(data)) }

// T returns the transpose.
func (a Matrix) T() Matrix { return Matrix{a.data, a.cols, a.rows, a.colStep, a.rowStep} }

// Combine sets column i of the panel dst to Σⱼ aᵢⱼ·(column j of x). Either panel
// may have more columns than a needs.
func Combine(dst []float64, a Matrix, x []float64, n int) {
	combine(dst[:a.rows*n], a.data, x[:a.cols*n], a.rows, a.cols, a.rowStep, a.colStep, n)
}

func combineGo(dst, a, x []float64, rows, cols, rowStep, colStep, n int) {
	clear(dst)
	for i := range rows {
		to, j := dst[i*n:][:n], 0
		for ; j+4 <= cols; j += 4 {
			w := a[i*rowStep+j*colStep:]
			addFour(to, x[j*n:], w[0], w[colStep], w[2*colStep], w[3*colStep])
		}
		for ; j < cols; j++ {
			weight := a[i*rowStep+j*colStep]
			for k, v := range x[j*n:][:n] {
				to[k] += weight * v
			}
		}
	}
}

// addFour adds a weighted sum of the first four columns of the panel x to dst.
func addFour(dst, x []float64, w0, w1, w2, w3 float64) {
	n := len(dst)
	x0, x1, x2, x3 := x[:n], x[n:][:n], x[2*n:][:n], x[3*n:][:n]
	for k := range dst {
		dst[k] += w0*x0[k] + w1*x1[k] + w2*x2[k] + w3*x3[k]
	}
}

// CombineExp2 is [Combine] followed by 2ˣ, for sums below 1023. It gives up the last
// two digits for speed, and may flush results below 2⁻¹⁰²² to zero.
func CombineExp2(dst []float64, a Matrix, x []float64, n int) {
	combineExp2(dst[:a.rows*n], a.data, x[:a.cols*n], a.rows, a.cols, a.rowStep, a.colStep, n)
}

func combineExp2Go(dst, a, x []float64, rows, cols, rowStep, colStep, n int) {
	combineGo(dst, a, x, rows, cols, rowStep, colStep, n)
	for i, v := range dst {
		dst[i] = v * math.Ln2
	}
	expGo(dst, dst)
}

// Bells is a row of Gaussian curves 2^(−rate·(x − node)²) at evenly spaced nodes.
// The ratios of neighbours form a geometric series, so all take two exponentials.
type Bells struct {
	count                    int
	first, step, rate, decay float64
}

// NewBells returns the curves at the nodes first, first + step, and so on. It fails
// if they are so narrow that the first one underflows where the last still counts.
func NewBells(count int, first, step, rate float64) (b Bells, ok bool) {
	span := float64(count-1) * step
	return Bells{count, first, step, rate, math.Exp2(-2 * rate * step * step)}, math.Sqrt(rate)*span < 24
}

// At sets the panel dst to the curves at x, to about 12 digits. Values under 2⁻⁶⁰ may come as 0.
func (b *Bells) At(dst, x []float64) {
	bells(dst[:b.count*len(x)], x, b.count, b.first, b.step, b.rate, b.decay)
}

func bellsGo(dst, x []float64, count int, first, step, rate, decay float64) {
	var p piece
	for lo, n := 0, len(x); lo < n; lo += len(p) {
		ratios, x := p.beside(x, lo)
		bell := dst[lo:][:len(x)]
		for i, v := range x {
			v -= first
			bell[i], ratios[i] = -rate*math.Ln2*v*v, math.Ln2*atMost(rate*step*(2*v-step), 1022)
		}
		expGo(bell, bell)
		expGo(ratios, ratios)
		for g := 1; g < count; g++ {
			next := dst[g*n+lo:][:len(x)]
			for i, ratio := range ratios {
				next[i], ratios[i] = bell[i]*ratio, ratio*decay
			}
			bell = next
		}
	}
}

// AddDots adds to the matrix dst, row after row, the dot product of each column of
// the panel x with each column of the panel y.
func AddDots(dst, x, y []float64, n int) {
	rows, cols := len(x)/n, len(y)/n
	sameLength(len(dst), rows*cols)
	addDots(dst, x, y, rows, cols, n)
}

func addDotsGo(dst, x, y []float64, rows, cols, n int) {
	for i := range rows {
		for j := range cols {
			dst[i*cols+j] += dotGo(x[i*n:][:n], y[j*n:][:n])
		}
	}
}
