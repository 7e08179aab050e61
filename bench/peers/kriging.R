# Ordinary kriging of Walker Lake with gstat, as a user would script it: read the
# samples, fit the best of three variograms, predict 78,000 nodes, write a CSV.
#
#   Rscript kriging.R SAMPLES OUTPUT
suppressPackageStartupMessages({
  library(sp)
  library(gstat)
})
paths <- commandArgs(trailingOnly = TRUE)

samples <- read.csv(paths[1])
coordinates(samples) <- ~ X + Y
model <- fit.variogram(variogram(V ~ 1, samples), vgm(c("Sph", "Exp", "Mat")))

nodes <- expand.grid(X = 1:260, Y = 1:300)
coordinates(nodes) <- ~ X + Y
kriged <- krige(V ~ 1, samples, nodes, model, nmax = 30, debug.level = 0)
write.csv(
  data.frame(coordinates(nodes), V_mean = kriged$var1.pred, V_var = kriged$var1.var),
  paths[2],
  row.names = FALSE
)
