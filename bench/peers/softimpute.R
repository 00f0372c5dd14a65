# usage: softimpute.R FOLDER
# Tunes softImpute on the joined tables along its lambda path, on a tenth of the cells, then refits.
# The path stops as soon as the held-out error rises. Prints the seconds.
suppressMessages(library(softImpute))
paths <- list.files(commandArgs(trailingOnly = TRUE)[1], full.names = TRUE)
x <- scale(do.call(cbind, lapply(paths, function(path) as.matrix(read.csv(path)[, -1]))))
set.seed(1)
seconds <- system.time({
  seen <- which(!is.na(x)); held <- sample(seen, length(seen) / 10); places <- arrayInd(held, dim(x))
  train <- as(replace(x, held, NA), "Incomplete")
  top <- lambda0(train); best <- list(error = Inf); rank <- 10
  for (lambda in exp(seq(log(0.8 * top), log(top / 30), length.out = 10))) {
    model <- softImpute(train, rank.max = rank, lambda = lambda, warm.start = best$model, type = "als")
    error <- sqrt(mean((impute(model, places[, 1], places[, 2]) - x[held])^2))
    if (error > best$error) break
    best <- list(error = error, model = model, lambda = lambda, rank = rank)
    rank <- sum(model$d > 1e-4) + 20
  }
  softImpute(as(x, "Incomplete"), rank.max = best$rank, lambda = best$lambda, warm.start = best$model, type = "als")
})[["elapsed"]]
cat(seconds, "\n")
