# usage: rsparse.R FOLDER FEEDBACK SOLVER RANK LAMBDAS SWEEPS
# Prints "lambda sweeps seconds error" for each combination. The error is the held-out RMSE for
# explicit feedback, and the training objective, with confidence 9, for implicit feedback.
suppressMessages({ library(rsparse); library(Matrix) })
lgr::get_logger("rsparse")$set_threshold("error")
options(rsparse_omp_threads = 1)
arguments <- commandArgs(trailingOnly = TRUE)
numbers <- function(text) as.numeric(strsplit(text, ",")[[1]])
read <- function(name, what) { path <- file.path(arguments[1], name); readBin(path, what, file.size(path) / 4, size = 4) }
part <- function(name) list(i = read(paste0(name, "-rows"), "integer") + 1L, j = read(paste0(name, "-columns"), "integer") + 1L, x = read(paste0(name, "-values"), "double"))
train <- part("train"); test <- part("test")
explicit <- arguments[2] == "explicit"
centre <- mean(train$x)
dots <- function(users, items, cells) {
  blocks <- split(seq_along(cells$i), (seq_along(cells$i) - 1) %/% 20000)
  unlist(lapply(blocks, function(n) colSums(users[, cells$i[n]] * items[, cells$j[n]])), use.names = FALSE)
}
for (lambda in numbers(arguments[5])) for (sweeps in numbers(arguments[6])) {
  set.seed(1)
  seconds <- system.time({
    x <- sparseMatrix(train$i, train$j, x = if (explicit) train$x - centre else 9)
    model <- WRMF$new(rank = as.integer(arguments[4]), lambda = lambda, dynamic_lambda = FALSE, feedback = arguments[2], solver = arguments[3], precision = "float")
    users <- model$fit_transform(x, n_iter = sweeps, convergence_tol = -1)
  })[["elapsed"]]
  users <- t(float::dbl(users)); items <- float::dbl(model$components)
  error <- if (explicit) sqrt(mean((centre + dots(users, items, test) - test$x)^2)) else {
    fitted <- dots(users, items, train)
    sum(tcrossprod(users) * tcrossprod(items)) + sum(9 * (1 - fitted)^2 - fitted^2) + lambda * (sum(users^2) + sum(items^2))
  }
  cat(lambda, sweeps, seconds, format(error, digits = 10), "\n")
}
