package table

import (
	"fmt"
	"strconv"
	"strings"
)

// A CRS is the EPSG code of a coordinate reference system, or 0 for none.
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
	return nil
}
