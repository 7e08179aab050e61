package main

import "gonum.org/v1/gonum/stat"

// given lists, for some data sets, the variables that are known at the test sites
// in a second scoring.
var given = map[string][]string{"jura": {"Ni", "Zn"}}

// A dataSet has a fixed training and test part. Its peers' figures were measured
// on those parts beforehand.
type dataSet struct {
	name         string
	coords, vars []string
	targets      func(run) []figure
}

var dataSets = []dataSet{
	{"walker", []string{"X", "Y"}, []string{"V"}, func(r run) []figure {
		return []figure{
			atMost("CRPS", r.scores[0].Model.CRPS, 76.5, "gstat 86.2, geoML 87.5"),
			atMost("RMSE", r.scores[0].Model.RMSE, 146, "gstat 146.0, geoML 160.3"),
		}
	}},
	{"jura", []string{"Xloc", "Yloc"}, []string{"Cd", "Co", "Cr", "Cu", "Ni", "Pb", "Zn"}, func(r run) []figure {
		return []figure{
			atMost("mean of CRPS over the test's sd", stat.Mean(r.crpsOver(r.testDeviations()...), nil), 0.450, "gstat 0.477, geoML 0.455"),
			atMost("MAE of Cd, given Ni and Zn", r.informed[0].Model.MAE, 0.3996, "Requeima et al. 0.3996"),
		}
	}},
	{"windarling", []string{"Easting", "Northing"}, []string{"Fe", "SiO2", "Al2O3", "Mn", "P"}, func(r run) []figure {
		ratios := r.crpsOver(0.02265, 0.02074, 0.008474, 0.002378, 0.0002079)
		return []figure{atMost("CRPS over gstat's, geometric mean", stat.GeometricMean(ratios, nil), 0.72, "")}
	}},
	{"oilsands", []string{"x", "y", "z"}, []string{"bitumen", "fines", "chlorides"}, func(r run) []figure {
		return []figure{atMost("CRPS over GpGp's, geometric mean", stat.GeometricMean(r.crpsOver(1.642, 8.274, 100.4), nil), 0.85, "")}
	}},
	{"heaton", []string{"x", "y"}, []string{"temp"}, func(r run) []figure {
		return []figure{
			atMost("RMSE", r.scores[0].Model.RMSE, 1.45, "GpGp 1.450"),
			atMost("CRPS", r.scores[0].Model.CRPS, 0.749, "GpGp 0.749"),
		}
	}},
}
