# Writes gstat_variogram.csv: gstat's experimental variograms of gstat_samples.csv,
# for the cases of variogram_test.go.
#
#   Rscript variogram.R

library(gstat)
samples <- read.csv("gstat_samples.csv")
lags <- function(case, data, reach, scale = 1, ...) {
  v <- variogram(value ~ 1, ~ x + y, data, boundaries = seq(0, reach, length.out = 16), ...)
  data.frame(case = case, distance = v$dist * scale, semivariance = v$gamma, pairs = v$np)
}

# Ranges of 20 along azimuth 30 and 10 across it become a circle, with y along it.
angle <- 30 * pi / 180
turned <- with(samples, data.frame(
  x = (x * cos(angle) - y * sin(angle)) / 10, y = (x * sin(angle) + y * cos(angle)) / 20, value = value
))
write.csv(rbind(
  lags(0, samples, 40),
  lags(1, turned, 2, 20, alpha = 0, tol.hor = 22.5),
  lags(2, turned, 2, 10, alpha = 90, tol.hor = 22.5)
), "gstat_variogram.csv", row.names = FALSE, quote = FALSE)
