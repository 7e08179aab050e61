package table

import (
	"fmt"
	"strconv"
	"strings"
)

// A CRS is the EPSG code of a horizontal coordinate reference system, or 0 for none.
type CRS int

// WGS84 is longitude and latitude, as GPS gives them.
const WGS84 CRS = 4326

// UnmarshalText reads a code such as EPSG:32633, with or without its prefix.
func (c *CRS) UnmarshalText(text []byte) error {
	code, err := strconv.Atoi(strings.TrimPrefix(strings.ToUpper(string(text)), "EPSG:"))
	if err != nil {
		return fmt.Errorf("%q is not an EPSG code, such as EPSG:32633", text)
	}
	*c = CRS(code)
	return c.check()
}

func (c CRS) check() error {
	if !c.IsGeographic() && !c.isAmong(projectedCodes) {
		return fmt.Errorf("EPSG:%d is not known as a projected or a 2D geographic system; give the horizontal system's code, or assign it in your GIS", c)
	}
	return nil
}

// IsGeographic reports whether the coordinates are angles.
func (c CRS) IsGeographic() bool { return c.isAmong(geographicCodes) }

// isAmong searches a list of codes and of ranges first-last.
func (c CRS) isAmong(codes string) bool {
	for span := range strings.FieldsSeq(codes) {
		ends := strings.Split(span, "-")
		first, _ := strconv.Atoi(ends[0])
		last, _ := strconv.Atoi(ends[len(ends)-1])
		if first <= int(c) && int(c) <= last {
			return true
		}
	}
	return false
}
