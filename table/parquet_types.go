package table

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	logical "github.com/parquet-go/parquet-go/format"
)

// A leafType says what a Parquet column's values mean (parquet-format, LogicalTypes.md).
type leafType struct {
	kind kind
	// The one that suits the physical type makes a cell. Without it, values are as they are stored.
	fromInteger func(int64) cell
	fromBytes   func(string) cell
	// binary marks bytes without a stated meaning.
	binary bool
}

func typeOfLeaf(leaf *parquet.Column, element *logical.SchemaElement) leafType {
	// The library derives a logical type from a legacy converted type.
	annotation, physical := element.LogicalType.Value, parquet.Kind(element.Type.V)
	if derived := leaf.Type().LogicalType(); annotation == nil && derived != nil {
		annotation = derived.Value
	}
	switch t := annotation.(type) {
	case *logical.StringType, *logical.EnumType, *logical.JsonType:
		return leafType{kind: kindText}
	case *logical.DecimalType:
		return decimalLeaf(int(t.Scale))
	case *logical.DateType:
		return timeLeaf(kindDate, time.DateOnly, func(days int64) time.Time { return time.Unix(days*secondsADay, 0) })
	case *logical.TimeType:
		return timeLeaf(kindText, clockLayout, since1970(t.Unit.Value.Duration()))
	case *logical.TimestampType:
		if t.IsAdjustedToUTC {
			return timeLeaf(kindTimestamp, time.RFC3339Nano, since1970(t.Unit.Value.Duration()))
		}
		return timeLeaf(kindTimestamp, timestampLayout, since1970(t.Unit.Value.Duration()))
	case *logical.UUIDType:
		return leafType{kind: kindText, fromBytes: uuidCell}
	case *logical.Float16Type:
		return leafType{kind: kindNumber, fromBytes: halfCell}
	case *logical.IntType:
		if !t.IsSigned {
			return unsignedLeaf(physical)
		}
	}
	switch physical {
	case parquet.Boolean:
		return leafType{kind: kindBool}
	case parquet.Int32, parquet.Int64:
		return leafType{kind: kindInteger, fromInteger: integerCell}
	case parquet.Int96:
		return leafType{kind: kindTimestamp}
	case parquet.Float:
		return leafType{kind: kindFloat32}
	case parquet.Double:
		return leafType{kind: kindNumber}
	default:
		return leafType{kind: kindText, fromBytes: binaryCell, binary: true}
	}
}

// convert makes cells of so many values, and keeps none of their memory.
func (t leafType) convert(values encoding.Values, count int) cellColumn {
	c := cellColumn{kinds: slices.Repeat([]kind{t.kind}, count)}
	switch values.Kind() {
	case encoding.Double:
		c.numbers = slices.Clone(values.Double()[:count])
	case encoding.Float:
		c.numbers = make([]float64, count)
		for i, v := range values.Float()[:count] {
			c.numbers[i] = float64(v)
		}
	case encoding.Int32:
		for i, v := range values.Int32()[:count] {
			c.set(i, t.fromInteger(int64(v)))
		}
	case encoding.Int64:
		for i, v := range values.Int64()[:count] {
			c.set(i, t.fromInteger(v))
		}
	case encoding.Int96:
		const julian1970 = 2_440_588
		for i, v := range values.Int96()[:count] {
			instant := time.Unix((int64(v[2])-julian1970)*secondsADay, int64(v[1])<<32|int64(v[0]))
			c.set(i, cell{kind: kindTimestamp, text: instant.UTC().Format(timestampLayout)})
		}
	case encoding.Boolean:
		for i, packed := 0, values.Boolean(); i < count; i++ {
			c.set(i, cell{kind: kindBool, text: strconv.FormatBool(packed[i/8]>>(i%8)&1 == 1)})
		}
	case encoding.ByteArray:
		data, offsets := values.ByteArray()
		for i, text := 0, string(data); i < count; i++ {
			c.set(i, t.bytesCell(text[offsets[i]:offsets[i+1]]))
		}
	default:
		data, size := values.FixedLenByteArray()
		for i, text := 0, string(data); i < count; i++ {
			c.set(i, t.bytesCell(text[i*size:][:size]))
		}
	}
	return c
}

func (t leafType) bytesCell(data string) cell {
	if t.fromBytes == nil {
		return cell{kind: kindText, text: data}
	}
	return t.fromBytes(data)
}

func integerCell(v int64) cell {
	if v < -1<<53 || v > 1<<53 {
		return cell{kind: kindInteger, text: strconv.FormatInt(v, 10)}
	}
	return cell{kind: kindInteger, number: float64(v)}
}

func unsignedLeaf(physical parquet.Kind) leafType {
	if physical == parquet.Int32 {
		return leafType{kind: kindInteger, fromInteger: func(v int64) cell { return integerCell(v & math.MaxUint32) }}
	}
	return leafType{kind: kindInteger, fromInteger: func(v int64) cell {
		if v < 0 {
			return cell{kind: kindDecimal, text: strconv.FormatUint(uint64(v), 10)}
		}
		return integerCell(v)
	}}
}

func decimalLeaf(scale int) leafType {
	const maxScale = 100
	withPoint := func(unscaled string) cell {
		if scale < 0 || scale > maxScale {
			panic("a decimal's scale is out of range") // guarded reports it
		}
		digits := strings.TrimPrefix(unscaled, "-")
		sign := unscaled[:len(unscaled)-len(digits)]
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		point := len(digits) - scale
		return cell{kind: kindDecimal, text: strings.TrimSuffix(sign+digits[:point]+"."+digits[point:], ".")}
	}
	return leafType{
		kind:        kindDecimal,
		fromInteger: func(v int64) cell { return withPoint(strconv.FormatInt(v, 10)) },
		fromBytes: func(twosComplement string) cell {
			v := new(big.Int).SetBytes([]byte(twosComplement))
			if twosComplement != "" && twosComplement[0] >= 0x80 {
				v.Sub(v, new(big.Int).Lsh(big.NewInt(1), uint(8*len(twosComplement))))
			}
			if v.IsInt64() {
				return withPoint(strconv.FormatInt(v.Int64(), 10))
			}
			return withPoint(v.String())
		},
	}
}

const secondsADay = 86_400

func timeLeaf(k kind, layout string, instant func(int64) time.Time) leafType {
	return leafType{kind: k, fromInteger: func(v int64) cell { return cell{kind: k, text: instant(v).UTC().Format(layout)} }}
}

func since1970(unit time.Duration) func(int64) time.Time {
	perSecond := int64(time.Second / unit)
	return func(v int64) time.Time { return time.Unix(v/perSecond, v%perSecond*int64(unit)) }
}

func uuidCell(data string) cell {
	h := hex.EncodeToString([]byte(data))
	return cell{kind: kindText, text: strings.Join([]string{h[:8], h[8:12], h[12:16], h[16:20], h[20:]}, "-")}
}

// halfCell reads IEEE 754's binary16.
func halfCell(data string) cell {
	half := binary.LittleEndian.Uint16([]byte(data))
	exponent, fraction := int(half>>10&31), float64(half&1023)
	v := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		v = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		v = math.Inf(1)
	case exponent == 31:
		v = math.NaN()
	}
	if half>>15 == 1 {
		v = -v
	}
	return cell{kind: kindNumber, number: v}
}

// binaryCell gives bytes, such as a geometry's, in hexadecimal. Older programs
// store text in this way, and that stays text.
func binaryCell(data string) cell {
	if !utf8.ValidString(data) || strings.ContainsFunc(data, isControl) {
		data = hex.EncodeToString([]byte(data))
	}
	return cell{kind: kindText, text: data}
}
