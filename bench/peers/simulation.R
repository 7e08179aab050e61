# Sequential Gaussian simulation of Walker Lake with gstat: read the samples, fit
# the best of three variograms, draw 50 realizations of 78,000 nodes, write a CSV.
#
#   Rscript simulation.R SAMPLES OUTPUT
suppressPackageStartupMessages({
  library(sp)
  library(gstat)
})
paths <- commandArgs(trailingOnly = TRUE)

samples <- read.csv(paths[1])
coordinates(samples) <- ~ X + Y
model <- fit.variogram(variogram(V ~ 1, samples), vgm(c("Sph", "Exp", "Mat")))

# A node on a sample makes gstat's system singular, and most of its output NA.
nodes <- expand.grid(X = 1:260 + 0.01, Y = 1:300)
coordinates(nodes) <- ~ X + Y
set.seed(1)
drawn <- krige(V ~ 1, samples, nodes, model, nmax = 30, nsim = 50, debug.level = 0)
write.csv(as.data.frame(drawn), paths[2], row.names = FALSE)
