# Spatial jobs with gstat, as a user would script them, with 30 neighbours.
#
#   Rscript gstat.R STEP,... SAMPLES TARGETS OUTPUT
#
# The coordinates are X, Y and any Z, the variables' names start with V, and rock
# and height are covariates. TARGETS is a CSV file, or a grid as anamorph takes it.
# The script prints the seconds that the steps took, without reading and writing.
suppressPackageStartupMessages({
  library(sp)
  library(gstat)
})
words <- commandArgs(trailingOnly = TRUE)
steps <- strsplit(words[1], ",")[[1]]

samples <- read.csv(words[2])
axes <- intersect(c("X", "Y", "Z"), names(samples))
variables <- grep("^V", names(samples), value = TRUE)
terms <- c("1", intersect(c("rock", "height"), names(samples)))
# gstat has no detection limits, so a value below one counts as half of it.
for (v in Filter(function(v) is.character(samples[[v]]), variables)) {
  samples[[v]] <- as.numeric(sub("<", "", samples[[v]])) / (1 + startsWith(samples[[v]], "<"))
}
coordinates(samples) <- axes

if (any(c("krige", "blocks", "simulate", "cokrige") %in% steps)) {
  if (file.exists(words[3])) {
    targets <- read.csv(words[3])
  } else {
    spans <- lapply(strsplit(strsplit(words[3], ",")[[1]], ":"), as.numeric)
    targets <- expand.grid(setNames(lapply(spans, function(s) seq(s[1], s[2], s[3])), axes))
  }
  coordinates(targets) <- axes
}

having <- function(v) samples[!is.na(samples[[v]]), ]
start <- function(values, shape = "Exp") vgm(0.8 * var(values), shape, 100, 0.2 * var(values))
# A fit that fails can leave a negative range, which kriging refuses.
fitted <- function(formula, known, guess) {
  model <- fit.variogram(variogram(formula, known), guess)
  if (all(model$range >= 0)) model else guess
}
missed <- function(formula, known, model) {
  mean(krige.cv(formula, known, model, nmax = 30, nfold = 10, verbose = FALSE)$residual^2)
}
# Three shapes for the values and three for their logarithms, each on ten folds.
# The best for the values is returned.
compared <- function(v, known) {
  for (values in list(log(known[[v]] + 0.01), known[[v]])) {
    known$y <- values
    formula <- reformulate(terms, "y")
    models <- lapply(c("Sph", "Exp", "Mat"), function(shape) fitted(formula, known, start(values, shape)))
    errors <- sapply(models, function(model) missed(formula, known, model))
  }
  models[[which.min(errors)]]
}
results <- list()
set.seed(1)
began <- proc.time()

for (v in if ("cokrige" %in% steps) NULL else variables) {
  formula <- reformulate(terms, v)
  known <- having(v)
  model <- start(known[[v]])
  around <- function(...) krige(formula, known, targets, model, nmax = 30, debug.level = 0, ...)@data
  for (step in steps) {
    switch(step,
      fit = model <- fitted(formula, known, model),
      choose = model <- fit.variogram(variogram(formula, known), vgm(c("Sph", "Exp", "Mat"))),
      validate = missed(formula, known, model),
      compare = model <- compared(v, known),
      krige = results[[v]] <- setNames(around(), paste0(v, c("_mean", "_var"))),
      blocks = results[[v]] <- around(block = rep(10, length(axes))),
      simulate = results[[v]] <- around(nsim = 50),
      stop("no step ", step)
    )
  }
}

if ("cokrige" %in% steps) {
  system <- NULL
  for (v in variables) system <- gstat(system, v, reformulate(terms, v), having(v), nmax = 30)
  system <- gstat(system, model = start(having(variables[1])[[variables[1]]]), fill.all = TRUE)
  lags <- variogram(system)
  system <- fit.lmc(lags[lags$dist > 0, ], system, correct.diagonal = 1.01)
  results$all <- predict(system, targets, debug.level = 0)@data
}

cat((proc.time() - began)[["elapsed"]], "\n")
if (length(results) > 0) {
  write.csv(do.call(data.frame, c(list(coordinates(targets)), unname(results))), words[4], row.names = FALSE)
}
