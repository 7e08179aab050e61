# Writes the CSV files of this folder: synthetic samples and targets, and what
# gstat predicts from them. The covariances are those of gstat_test.go.
#
#   Rscript gstat.R

library(gstat)
set.seed(1)

places <- function(n) {
  data.frame(x = round(runif(n, 0, 100), 2), y = round(runif(n, 0, 100), 2), z = round(runif(n, 0, 30), 2))
}
samples <- places(60)
samples$value <- with(samples, round(sin(x / 20) + cos(y / 15 + z / 10) + rnorm(60, sd = 0.3), 3))
targets <- places(20)

# gstat's range is a scale, which these factors make of a practical range.
nugget <- vgm(0.1, "Nug", 0)
cases <- list(
  spherical2 = list(~ x + y, vgm(0.9, "Sph", 80, anis = c(30, 0.4), add.to = nugget)),
  gaussian2 = list(~ x + y, vgm(0.9, "Gau", 50 / sqrt(3), anis = c(120, 0.5), add.to = nugget)),
  simple2 = list(~ x + y, vgm(0.9, "Mat", 60 / 5.924462618951796, kappa = 2.5, anis = c(75, 0.5), add.to = nugget), 0.5),
  exponential3 = list(~ x + y + z, vgm(0.9, "Exp", 120 / 3, anis = c(40, 340, 25, 0.5, 0.2), add.to = nugget)),
  nested3 = list(~ x + y + z, vgm(0.3, "Sph", 50, anis = c(0, 0, 0, 1, 0.2),
    add.to = vgm(0.6, "Mat", 150 / 4.749031386012701, kappa = 1.5, anis = c(250, 15, 320, 0.6, 0.3), add.to = nugget)
  ))
)

for (name in names(cases)) {
  case <- cases[[name]]
  mean <- if (length(case) > 2) case[[3]]
  result <- krige(value ~ 1, case[[1]], samples, targets, case[[2]], beta = mean, debug.level = 0)
  targets[paste0(name, c("_mean", "_variance"))] <- signif(result[c("var1.pred", "var1.var")], 10)
}
write.csv(samples, "gstat_samples.csv", row.names = FALSE, quote = FALSE)
write.csv(targets, "gstat_targets.csv", row.names = FALSE, quote = FALSE)
