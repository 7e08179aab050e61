package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/anamorph/anamorph/gp"
)

// sphereFlags say whether coordinates are longitude and latitude.
type sphereFlags struct {
	LonLat *bool `name:"lonlat" negatable:"" help:"The coordinates are longitude and latitude, in degrees. Their names settle it by default."`
}

// These match lon, LONG_DD, Longitude (°), gps_lat and decimalLatitude, but not along or flat.
var (
	longitudeName = regexp.MustCompile(`(?i)longitud|(^|\PL)(lon|long|lng)(dd|deg)?($|\PL)`)
	latitudeName  = regexp.MustCompile(`(?i)latitud|(^|\PL)lat(dd|deg)?($|\PL)`)
)

// settle sets the flag from the coordinates' names, unless it is set.
func (f *sphereFlags) settle(coords []string) error {
	named := func(lon, lat int) bool {
		return len(coords) > 1 && longitudeName.MatchString(coords[lon]) && latitudeName.MatchString(coords[lat])
	}
	f.LonLat = cmp.Or(f.LonLat, new(named(0, 1) || named(1, 0)))
	switch {
	case *f.LonLat && len(coords) < 2:
		return usagef("--lonlat needs a longitude and a latitude in --coords")
	case *f.LonLat && named(1, 0):
		return usagef("longitude comes first, so write --coords %s,%s", coords[1], coords[0])
	}
	return nil
}

// adviseFlat says how to fit coordinates that are not degrees after all.
func adviseFlat(err error) error {
	if e, ok := errors.AsType[*gp.PlaceError](err); ok && errors.Is(e, gp.ErrDegrees) {
		e.Err = fmt.Errorf("%w; check the order of --coords, or give --no-lonlat if they are projected", e.Err)
	}
	return err
}
